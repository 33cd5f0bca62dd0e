"""One entry that takes several cells: from, to and hours, or a second line under the shift."""

from __future__ import annotations

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from unwritten.formats.sheets.words import ASIDES, FROM, HOURS, UNTIL, says
from unwritten.formats.tables import OPEN, Broken, Cell, Spot, key_of, text_of
from unwritten.formats.tables.profile import is_figure

Part: TypeAlias = Literal["code", "from", "to", "follows", "remark"]
"""The first three make up the entry. Hours follow from it, and a remark is about it."""

_OWN = ("code", "from", "to")
_CLOCK = re.compile(r"(?:[01]?\d|2[0-4])(?:[:.,h]?[0-5]\d?)?(?::00)?(?: ?[ap]m)?")
_MOST = 0.6
"""The share of its cells that tells what a part is. Others may hold a word such as `leave`."""


def is_clock(cell: Cell) -> bool:
    return _CLOCK.fullmatch(key_of(cell)) is not None


@dataclass(frozen=True)
class Fold:
    """The cells of an entry stand side by side along `axis`, or else one under another."""

    axis: int = 0
    parts: tuple[Part, ...] = ("code",)
    seen: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    """By the key of each entry, how the sheet most often spreads it over the cells."""

    def __len__(self) -> int:
        return len(self.parts)

    def spots(self, first: Spot) -> list[Spot]:
        r, c = first
        return [(r, c + k) if self.axis else (r + k, c) for k in range(len(self))]

    def joined(self, cells: Sequence[Cell]) -> Cell:
        """`8-16` for two times, and `E+C` for two codes."""
        said = [(p, c) for p, c in zip(self.parts, cells, strict=True) if p in _OWN]
        said = [(part, cell) for part, cell in said if text_of(cell)]
        for _, cell in said:
            if isinstance(cell, Broken) or key_of(cell) == OPEN:
                return cell
        said = (
            said[:1]
            if len({key_of(cell) for _, cell in said}) == 1 and not is_clock(said[0][1])
            else said
        )
        if len(said) < 2:
            return said[0][1] if said else ""
        return "".join(f"{'-' if part == 'to' else '+'}{_shown(cell)}" for part, cell in said)[1:]

    def spread(self, entry: Cell) -> list[Cell]:
        """The inverse of `joined`, with what follows from the entry."""
        if len(self) == 1:
            return [entry]
        if key_of(entry) in self.seen:
            return list(self.seen[key_of(entry)])
        cells: list[Cell] = [""] * len(self)
        places = [k for k, part in enumerate(self.parts) if part in _OWN]
        times = text_of(entry).split("-")
        if "to" in self.parts and (
            entry == OPEN or (len(times) == 2 and all(map(is_clock, times)))
        ):
            start = self.parts.index("from")
            cells[start], cells[start + 1] = times[0], times[-1]
        else:
            cells[places[0]] = entry
        return cells

    def written(self, first: Spot, entry: Cell) -> tuple[dict[Spot, Cell], dict[Spot, Cell]]:
        """The cells that make up an entry, and those that follow from it."""
        parts = list(zip(self.spots(first), self.parts, self.spread(entry), strict=True))
        own = {spot: cell for spot, part, cell in parts if part in _OWN}
        return own, {spot: cell for spot, part, cell in parts if part == "follows"}


def _shown(cell: Cell) -> str:
    return f"{cell:%H:%M}" if isinstance(cell, dt.time) else text_of(cell)


def fold_of(axis: int, entries: Iterable[Sequence[Cell]], labels: Sequence[Cell]) -> Fold:
    """What each cell of an entry is, by what it holds and by its label, which may be empty."""
    counted = Counter(map(tuple, entries))
    keys = [[key_of(cell) for cell in entry] for entry in counted.elements()]

    def mostly(facts: Iterable[bool]) -> bool:
        found = list(facts)
        return sum(found) > _MOST * len(found)

    def filled(k: int) -> list[list[str]]:
        return [entry for entry in keys if entry[k] not in ("", OPEN)]

    def ends(k: int) -> bool:
        """Whether part `k` is the time at which what starts in the part before it ends."""
        if k == len(labels) or any(says(label, HOURS) for label in labels[k - 1 : k + 1]):
            return False
        named = says(labels[k - 1], FROM) and says(labels[k], UNTIL)
        return named or mostly(is_clock(e[k - 1]) and is_clock(e[k]) for e in filled(k))

    parts: list[Part] = []
    for k, label in enumerate(labels):
        own, main = (
            [entry[k] for entry in filled(k)],
            next((j for j, p in enumerate(parts) if p in ("code", "from")), None),
        )
        numeric = mostly(map(is_figure, own)) or says(label, HOURS)
        worded_later = any(
            mostly(not is_figure(e[j]) for e in filled(j)) for j in range(k + 1, len(labels))
        )
        if parts[-1:] == ["from"]:
            parts.append("to")
        elif "code" not in parts and ends(k + 1):
            parts.append("from")
        elif main is None:
            parts.append("follows" if numeric and worded_later else "code")
        elif numeric or mostly(entry[k] == entry[main] for entry in filled(k)):
            parts.append("follows")
        else:
            wordy = mostly(len(key) > 4 and own.count(key) < 3 for key in own)
            parts.append("remark" if wordy or says(label, ASIDES) else "code")
    fold, spreads = Fold(axis, tuple(parts)), defaultdict[str, Counter[tuple[Cell, ...]]](Counter)
    for entry, times in counted.items():
        bare = tuple(
            "" if p == "remark" or isinstance(c, Broken) else c
            for p, c in zip(parts, entry, strict=True)
        )
        spreads[key_of(fold.joined(entry))][bare] += times
    return Fold(axis, fold.parts, {key: ways.most_common(1)[0][0] for key, ways in spreads.items()})
