"""Turn a column of records into a variable and its values, or say why it is none."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Variable
from unwritten.formats.records.cells import FEW_CODES, TRUTHS, Cells
from unwritten.formats.records.layout import MISSING
from unwritten.formats.records.units import Unit
from unwritten.formats.tables import OPEN, Broken, key_of, text_of
from unwritten.language.signature import Symbol

LARGEST_WHOLE = 2**26
"""Larger numbers count as real, since products of whole ones must stay exact."""

_IDENTIFYING = re.compile(r"(?:.*[\W_])?(?:id|no|nr|index|key|serial|number|row)\.?|#|unnamed: 0")
_ALSO_MEASURES = re.compile(r"(?:number|index)$", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A variable, and its value in each record of each sheet. NaN stands for an open cell."""

    variable: Variable
    values: list[Array]
    new_labels: tuple[str, ...] = ()
    units: list[Unit] = field(default_factory=list)
    """For a column of numbers, how each sheet spells their unit."""


def why_left_out(name: str, parts: Sequence[Cells]) -> str | None:
    """What the column holds, if that cannot be what makes a design good."""
    numbers = np.concatenate([part.numbers for part in parts])
    if any(part.dated for part in parts):
        return "dates or times"
    if _holds_numbers(parts):
        return "identifiers" if _numbers_the_rows(name, numbers, parts[0]) else None
    keys = [key for part in parts for key in part.keys if key not in ("", OPEN)]
    kinds = len(set(keys))
    alone = kinds == len(keys) > 5 or (kinds > 2 * FEW_CODES and kinds > len(keys) / 4)
    return "identifiers" if alone else None


def _numbers_the_rows(name: str, numbers: Array, first: Cells) -> bool:
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) < 2 or (numbers % 1).any():
        return False
    kinds = len(np.unique(numbers))
    if _IDENTIFYING.fullmatch(key_of(re.sub(r"(?<=[a-z])(?=I[Dd])", " ", name))):
        # A Reynolds number or a melt index is a quantity: it has no order and no fixed length.
        steps, lengths = np.sign(np.diff(numbers)), np.floor(np.log10(np.abs(numbers) + 0.5))
        issued = np.ptp(steps) == 0 or np.ptp(lengths) == 0 or np.ptp(numbers) < 10 * kinds
        return kinds > max(0.9 * len(numbers), 1) and bool(
            issued or not _ALSO_MEASURES.search(name)
        )
    columns = first.layout.columns
    # A running number, perhaps sampled and shuffled since. With the label alone it is the subject.
    running = kinds == len(numbers) >= FEW_CODES and np.ptp(numbers) < 2 * kinds
    placed = first.key == next(iter(columns)) or bool((np.diff(numbers) > 0).all())
    return bool(running and placed and len(columns) > 2)


def _holds_numbers(parts: Sequence[Cells]) -> bool:
    numbers = np.concatenate([part.numbers for part in parts])
    numbers = numbers[~np.isnan(numbers)]
    words = sum(
        not (part.is_infinite(record) or isinstance(part.raw[record], Broken))
        for part in parts
        for record in part.words
    )
    kinds = np.unique(numbers)
    measured = np.count_nonzero(kinds % 1)
    mostly = len(numbers) > words and (len(kinds) > FEW_CODES or 2 * measured > FEW_CODES)
    return bool(not words or mostly or measured > FEW_CODES)


def new_column(name: str, parts: Sequence[Cells]) -> Column:
    """A column whose kind follows from its cells."""
    for part in parts:
        part.require_sound()
    if _holds_numbers(parts):
        return _numeric(name, parts, _unit_of(parts), None)
    spellings = Counter(text_of(cell) for part in parts for cell in part.raw)
    labels: dict[str, str] = {}
    for text, _ in spellings.most_common():
        labels.setdefault(key_of(text), text)
    stated = labels.keys() - MISSING
    if stated <= TRUTHS.keys() and len({TRUTHS[key] for key in stated}) == 2:
        no, yes = (next(labels[k] for k in labels if TRUTHS.get(k) is t) for t in (False, True))
        return _labelled(name, parts, (no, yes))
    labels.pop(OPEN, None)
    return _labelled(name, parts, tuple(labels[key] for key in sorted(labels)))


def known_column(symbol: Symbol, cells: Cells) -> Column:
    """A column read as the model's own was."""
    cells.require_sound()
    if symbol.labels is None:
        unit = symbol.unit or cells.unit_beside(max(map(abs, symbol.seen or (0,))))
        return _numeric(symbol.name, [cells], unit, symbol)
    return _labelled(symbol.name, [cells], symbol.labels)


def _unit_of(parts: Sequence[Cells]) -> str:
    """The first unit that is typed, unless plain numbers beside it may be in another."""
    typed = next((part for part in parts if part.unit.name), parts[0])
    plain = any((~np.isnan(part.plain)).any() for part in parts)
    return typed.unit_beside(0) if plain else typed.unit.name


def _numeric(name: str, parts: Sequence[Cells], unit: str, symbol: Symbol | None) -> Column:
    values = [part.quantities(unit) for part in parts]
    variable = replace(numeric_variable(name, np.concatenate(values), symbol), unit=unit or None)
    return Column(variable, values, units=[part.unit for part in parts])


def numeric_variable(name: str, values: Array, symbol: Symbol | None = None) -> Variable:
    """A variable wide enough for these values, and for those that a model's symbol has seen."""
    seen = symbol.seen if symbol and symbol.seen else ()
    stated = np.concatenate([values[~np.isnan(values)], seen])
    low, high = (float(stated.min()), float(stated.max())) if len(stated) else (0.0, 0.0)
    real = (symbol and symbol.real) or (stated % 1).any() or max(-low, high) > LARGEST_WHOLE
    # The model may divide by a column that was never 0, which only real numbers can take.
    real = real or (seen and low <= 0 <= high and not seen[0] <= 0 <= seen[1])
    return Variable(name, (), low, high) if real else Variable(name, (), int(low), int(high))


def _labelled(name: str, parts: Sequence[Cells], known: tuple[str, ...]) -> Column:
    labels = list(known)
    codes: dict[str, float] = {key_of(label): code for code, label in enumerate(labels)}
    if [TRUTHS.get(key) for key in codes] == [False, True]:
        codes = dict.fromkeys(MISSING, np.nan) | {key: int(so) for key, so in TRUTHS.items()}
    codes = {"": np.nan, OPEN: np.nan} | codes
    for part in parts:
        for key, cell in zip(part.keys, part.raw, strict=True):
            if key not in codes:
                codes[key] = len(labels)
                labels.append(text_of(cell))
    values = [np.array([codes[key] for key in part.keys], dtype=np.float64) for part in parts]
    variable = Variable(name, (), 0, len(labels) - 1, labels=tuple(labels))
    return Column(variable, values, tuple(labels[len(known) :]))
