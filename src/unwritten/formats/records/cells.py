"""What the cells of one column of records say: numbers, truth values, words or nothing."""

from __future__ import annotations

import datetime as dt
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.formats.records.layout import MISSING, Layout
from unwritten.formats.tables import Broken, Cell, key_of, text_of

TRUTHS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "ja", "oui", "wahr", "vrai"), True),
    **dict.fromkeys(("0", "no", "n", "false", "f", "nein", "non", "falsch", "faux"), False),
}

_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞|[\d.]+e\+?\d{3,})")
_PLAIN = re.compile(r"(?:-?\d{1,15}(?:\.\d{1,30})?(?:[eE][+-]?\d\d?)?\n)*+", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"(?:-?(?:[1-9]\d{0,2}\.\d{3}|\d+)\n)*+", re.ASCII)
_OWED = re.compile(r"^\((.*\d.*)\)$|^(.*\d)-$")
"""A negative number as accounts write it."""
_WITH_UNIT = re.compile(r"([+-]?)([$€£¥]?) ?([+-]?\d[\d.,' ]*?) ?(%|[$€£¥]|(?<= )\D{1,8})?")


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
    def numbers(self) -> Array:
        """NaN stands where a cell is no number."""
        if all(type(cell) in (int, float) for cell in self.raw):
            numbers = np.array(self.raw, dtype=np.float64)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        if self._is_plain():
            return np.array(self.raw, dtype=np.float64)
        table, column = self.layout.table, self.layout.columns[self.key]
        found = np.array([table.number(row, column) for row in self.layout.rows], dtype=np.float64)
        return self._less_a_unit(found) if np.isnan(found).any() else found

    def _is_plain(self) -> bool:
        """Whether all cells are written as programs write numbers, and can be read in one go."""
        if self.layout.table.decimal == "," or not all(type(cell) is str for cell in self.raw):
            return False
        text = "\n".join([*map(str, self.raw), ""])
        if text.count("\n") != len(self.raw) or not _PLAIN.fullmatch(text):
            return False
        return "." not in text or not _MAYBE_THOUSANDS.fullmatch(text)

    def _less_a_unit(self, found: Array) -> Array:
        """The numbers, with those like `12 mm`, `($5)` or `40%` if they all have the same unit."""
        parts = {
            record: match
            for record in np.flatnonzero(np.isnan(found)).tolist()
            if (match := _WITH_UNIT.fullmatch(_OWED.sub(r"-\1\2", text_of(self.raw[record]))))
        }
        units = {(match[2], match[4]) for match in parts.values()}
        if len(units) != 1:
            return found
        table, column = self.layout.table, self.layout.columns[self.key]
        rows: list[list[Cell]] = [[]] * len(table.rows)
        for record, match in parts.items():
            rows[self.layout.rows[record]] = [*[""] * column, match[1] + match[3]]
        bare = replace(table, rows=rows, decimal=table.decimal_mark)
        numbers = np.array([bare.number(self.layout.rows[k], column) for k in parts], dtype=float)
        found[list(parts)] = (numbers / 100).round(14) if units == {("", "%")} else numbers
        return found

    @cached_property
    def words(self) -> list[int]:
        """The records whose cell says something that is no number."""
        others = np.flatnonzero(np.isnan(self.numbers)).tolist()
        return [record for record in others if key_of(self.raw[record]) not in MISSING]

    @property
    def dated(self) -> bool:
        return any(isinstance(self.raw[k], dt.date | dt.time | dt.timedelta) for k in self.words)

    def is_infinite(self, record: int) -> bool:
        return bool(_INFINITE.fullmatch(key_of(self.raw[record])))

    def require_sound(self) -> None:
        for record in self.words:
            if isinstance(self.raw[record], Broken):
                raise self.error(record, "Enter its value, or ? if that is unknown.")

    def quantities(self) -> Array:
        """The cells of a column that must hold numbers. Truth values count as 0 and 1."""
        numbers = self.numbers.copy()
        for record in self.words:
            truth = TRUTHS.get(key_of(self.raw[record]))
            if truth is None:
                kind = "finite numbers" if self.is_infinite(record) else "numbers"
                raise self.error(
                    record,
                    f'The column "{self.layout.name(self.key)}" takes {kind}: enter one, '
                    "or ? if it is unknown.",
                )
            numbers[record] = truth
        return numbers

    def error(self, record: int, remedy: str) -> InputError:
        place = self.layout.place(self.key, record)
        return InputError(f"{place} holds {text_of(self.raw[record]):.60}. {remedy}")
