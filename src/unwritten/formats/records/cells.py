"""What the cells of one column of records say: numbers, truth values, words or nothing."""

from __future__ import annotations

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.formats.records.layout import MISSING, Layout
from unwritten.formats.records.units import PERCENT, Unit, measure_in, unit_in_title
from unwritten.formats.tables import Broken, Cell, key_of, text_of

TRUTHS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "ja", "oui", "wahr", "vrai"), True),
    **dict.fromkeys(("0", "no", "n", "false", "f", "nein", "non", "falsch", "faux"), False),
}
FEW_CODES = 10
"""Up to this many different numbers beside some words are codes (2, 3, 4, "more"), not slips."""

_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞|[\d.]+e\+?\d{3,})")
_PLAIN = re.compile(r"(?:-?\d{1,15}(?:\.\d{1,30})?(?:[eE][+-]?\d\d?)?\n)*+", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"(?:-?(?:[1-9]\d{0,2}\.\d{3}|\d+)\n)*+", re.ASCII)
_DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d)(?:[ t]\d\d?:.+)?"
    r"|\d\d?:\d\d:\d\d"
)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column of one sheet."""

    layout: Layout
    key: str

    @cached_property
    def raw(self) -> list[Cell]:
        return self.layout.cells(self.key)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.raw))

    @cached_property
    def plain(self) -> Array:
        """NaN stands where a cell is anything but a number alone."""
        if all(type(cell) in (int, float) for cell in self.raw):
            numbers = np.array(self.raw, dtype=np.float64)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        if self._is_plain():
            return np.array(self.raw, dtype=np.float64)
        table, column = self.layout.table, self.layout.columns[self.key]
        found = np.array([table.number(row, column) for row in self.layout.rows], dtype=np.float64)
        return np.where([isinstance(cell, bool) for cell in self.raw], np.nan, found)

    def _is_plain(self) -> bool:
        """Whether all cells are written as programs write numbers, and can be read in one go."""
        if self.layout.table.decimal == "," or not all(type(cell) is str for cell in self.raw):
            return False
        text = "\n".join([*map(str, self.raw), ""])
        if text.count("\n") != len(self.raw) or not _PLAIN.fullmatch(text):
            return False
        return "." not in text or not _MAYBE_THOUSANDS.fullmatch(text)

    @cached_property
    def _measures(self) -> dict[int, tuple[str, Unit]]:
        others = np.flatnonzero(np.isnan(self.plain)).tolist()
        return {k: measure for k in others if (measure := measure_in(text_of(self.raw[k])))}

    @cached_property
    def unit(self) -> Unit:
        """The commonest unit, unless the cells look like codes (304L, 316L) or part numbers."""
        measures = self._measures.values()
        for unit, _ in Counter(unit for _, unit in measures if unit.name).most_common(1):
            digits = [digits for digits, other in measures if other.name == unit.name]
            varied = len({*digits, *self.plain[~np.isnan(self.plain)]}) > FEW_CODES
            measured = len(digits) > 0.8 * len(measures) or not all(map(str.isdigit, digits))
            if not unit.may_be_code or (varied and measured):
                return unit
        return Unit()

    def numbers_in(self, unit: str) -> Array:
        """The plain numbers and those in this unit. NaN stands for all else."""
        table, column = self.layout.table, self.layout.columns[self.key]
        numbers = self.plain.copy()
        taken = {
            k: measure for k, measure in self._measures.items() if measure[1].name in ("", unit)
        }
        if not taken:
            return numbers
        rows: list[list[Cell]] = [[]] * len(table.rows)
        for record, (digits, _) in taken.items():
            rows[self.layout.rows[record]] = [*[""] * column, digits]
        bare = replace(table, rows=rows, decimal=table.decimal_mark)
        for record, (_, own) in taken.items():
            if (number := bare.number(self.layout.rows[record], column)) is not None:
                numbers[record] = round(number / 100, 14) if own.name == PERCENT else number
        return numbers

    @cached_property
    def numbers(self) -> Array:
        return self.numbers_in(self.unit.name)

    @cached_property
    def words(self) -> list[int]:
        """The records whose cell says something that is no number."""
        return self._stated_beyond(self.numbers)

    def _stated_beyond(self, numbers: Array) -> list[int]:
        others = np.flatnonzero(np.isnan(numbers)).tolist()
        return [record for record in others if key_of(self.raw[record]) not in MISSING]

    @property
    def dated(self) -> bool:
        """Whether most cells are dates or times, be they typed as such or written as text."""
        dates = sum(
            isinstance(cell, dt.date | dt.time | dt.timedelta)
            or bool(_DATE.fullmatch(key_of(cell)))
            for cell in (self.raw[record] for record in self.words)
        )
        return 2 * dates > len(self.words) + int((~np.isnan(self.numbers)).sum())

    def is_infinite(self, record: int) -> bool:
        return bool(_INFINITE.fullmatch(key_of(self.raw[record])))

    def require_sound(self) -> None:
        for record in self.words:
            if isinstance(self.raw[record], Broken):
                raise self.error(record, "Enter its value, or ? if that is unknown.")

    def quantities(self, unit: str) -> Array:
        """The cells of a column that must hold numbers. Truth values count as 0 and 1."""
        numbers = self.numbers_in(unit)
        for record in self._stated_beyond(numbers):
            truth = TRUTHS.get(key_of(self.raw[record]))
            if truth is None:
                kind = "finite numbers" if self.is_infinite(record) else "numbers"
                within = f"in {unit}" if unit else "without a unit"
                raise self.error(
                    record,
                    f'The column "{self.layout.name(self.key)}" takes {kind}'
                    f"{f' {within}' if record in self._measures else ''}: enter one, "
                    "or ? if it is unknown.",
                )
            numbers[record] = truth
        for record in np.flatnonzero(np.abs(self.plain) > 1).tolist() if unit == PERCENT else ():
            if isinstance(self.raw[record], str):
                name = self.layout.name(self.key)
                raise self.error(record, f'The column "{name}" is in percent: add the % sign.')
        return numbers

    def unit_beside(self, largest: float) -> str:
        """The unit that plain numbers up to this size can be taken to share with these cells."""
        name, title = self.unit.name, self.layout.name(self.key)
        if name == PERCENT:
            return name if largest <= 1 else ""
        if (stated := unit_in_title(title)) and self.unit.after:
            return name if key_of(name) == key_of(stated) else stated
        common = len(self._measures) > np.count_nonzero(~np.isnan(self.plain))
        return name if common or self.unit.before or name in re.split(r"[\W_]+", title) else ""

    def error(self, record: int, remedy: str) -> InputError:
        place = self.layout.place(self.key, record)
        return InputError(f"{place} holds {text_of(self.raw[record]):.60}. {remedy}")
