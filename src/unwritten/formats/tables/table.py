"""A rectangle of cells as a file holds them, and what a cell says as text or as a number."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

from unwritten import limits
from unwritten.errors import InputError, TooLargeError


@dataclass(frozen=True)
class Broken:
    """A cell whose value is unknown: an error such as `#REF!`, or a formula never worked out."""

    text: str


UNCALCULATED = Broken("a formula that was never calculated")

Cell: TypeAlias = str | int | float | bool | dt.date | dt.time | dt.timedelta | Broken
"""An empty cell is `""`. Every sound cell of a CSV file is text."""

Spot: TypeAlias = tuple[int, int]
"""A row and a column, counted from 0."""

OPEN = "?"
MARK = "FF9C9C"
"""The colour of a cell that breaks a rule."""
EXTENT = (2**20, 2**14)
"""The rows and columns of a sheet in Excel."""

FAR = (1000, 200)
"""No table has so many empty rows, or columns, within it."""
_MOST_STRAYS = 20

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\u2060\ufeff\xad"))
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u2212", "''\"\"-----")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("+"), ord("9") + 1)}
_SHIELDED = re.compile(r"^'(?=[=+\-@])")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d{1,3})?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


@lru_cache(maxsize=2**16, typed=True)
def text_of(cell: Cell) -> str:
    """What the cell shows, without padding or invisible characters."""
    match cell:
        case str():
            text = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
            return _SHIELDED.sub("", text)
        case Broken():
            return cell.text
        case float():
            return f"{cell:.15g}"
        case _:
            return str(cell)


@lru_cache(maxsize=2**16, typed=True)
def key_of(cell: Cell) -> str:
    """The text under which cells count as equal, whatever their case and typography."""
    key = unicodedata.normalize("NFKC", text_of(cell)).translate(_PLAIN).casefold()
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", key.replace("i\u0307", "i"))


def column_letters(column: int) -> str:
    """A, B, ..., Z, AA, ..."""
    before, letter = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + letter)


@lru_cache(maxsize=2**14)
def column_number(letters: str) -> int:
    """The inverse of `column_letters`."""
    return sum(26**k * (ord(c) - ord("A") + 1) for k, c in enumerate(letters.upper()[::-1])) - 1


def spot_at(address: str) -> Spot:
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :]) - 1, column_number(letters)


def extent_of(filled: Collection[Spot]) -> tuple[int, int]:
    """The height and width of what a sheet holds, but for a few stray cells far from the rest."""
    extent = []
    for axis, far in enumerate(FAR):
        lines = sorted(spot[axis] for spot in filled)
        outer = pairwise(lines[max(len(lines) - _MOST_STRAYS - 1, len(lines) // 2) :])
        extent.append(next((a for a, b in outer if b - a > far), lines[-1] if lines else -1) + 1)
        filled = [spot for spot in filled if spot[axis] < extent[axis]]
    return max((r + 1 for r, _ in filled), default=0), extent[1]


def require_size(source: str, height: int, width: int) -> None:
    if height * width > limits.SHEET_CELLS:
        raise TooLargeError(
            f"{source} reaches to cell {column_letters(width - 1)}{height}, which makes more than "
            f"{limits.SHEET_CELLS:,} cells. Delete what stands far outside the table."
        )


@dataclass(frozen=True)
class Dialect:
    """How a text file was saved."""

    delimiter: str = ","
    newline: str = "\n"
    encoding: str = "utf-8"
    preamble: str = ""
    """Excel's `sep=;` line."""


@dataclass(frozen=True, eq=False)
class Table:
    """One sheet, from cell A1 on. All rows are equally long."""

    file: str
    rows: list[list[Cell]]
    sheet: str | None = None
    merged: tuple[tuple[Spot, Spot], ...] = ()
    """The first and last cell of each merged range. The value stands in the first alone."""
    dialect: Dialect | None = None
    workbook: bytes | None = None
    """The whole file, for a sheet of a workbook."""
    decimal: str | None = None
    """The decimal mark of numbers written as text, if the user named it."""
    typed: frozenset[Cell] = frozenset()
    """What an edit put in, and the file did not hold."""
    state: str = "visible"
    """Or `hidden`, or `veryHidden`."""
    hidden: tuple[Collection[int], Collection[int]] = ((), ())
    """Rows, and columns."""
    fills: Mapping[Spot, str] = field(default_factory=dict)
    """The colour of each cell that has one."""
    strays: Mapping[Spot, Cell] = field(default_factory=dict)
    """Cells far outside `rows`, unless the workbook's own XML keeps them."""
    notes: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return self.file if self.sheet is None else f'{self.file}, sheet "{self.sheet}"'

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    @staticmethod
    def address(row: int, column: int) -> str:
        return f"{column_letters(column)}{row + 1}"

    def place(self, row: int, column: int) -> str:
        """How a message names a cell."""
        return f"{self.source}, cell {self.address(row, column)}"

    def number(self, row: int, column: int) -> int | float | None:
        """The cell as a finite number, if it is one, whichever decimal mark the file uses."""
        cell = self.rows[row][column]
        if isinstance(cell, int | float):
            return cell if abs(cell) < float("inf") else None
        if not isinstance(cell, str):
            return None
        readings = _readings(cell)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if self.decimal_mark is not None:
            return readings[self.decimal_mark]
        if "." in cell and (self.dialect is None or self.dialect.delimiter != ";"):
            return readings["."]
        raise InputError(
            f"{self.place(row, column)} holds {text_of(cell)}, which may be {readings['.']} or "
            f"{readings[',']}. Say which with --decimal . or --decimal ,"
        )

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that most of the numbers which leave no doubt use."""
        if self.decimal:
            return self.decimal
        texts = {c for row in self.rows for c in row if isinstance(c, str)}
        readings = (_readings(text) for text in texts if "," in text or "." in text)
        marks = [next(iter(found)) for found in readings if len(found) == 1]
        return max(".,", key=marks.count) if marks else None


def _readings(text: str) -> dict[str, int | float]:
    """The number that a text spells under each decimal mark that fits it."""
    text = text.strip().replace("\u2212", "-")
    if not text.isascii():
        text = text_of(text).translate(_PLAIN | _FULL_WIDTH)
    found: dict[str, int | float] = {}
    for mark, pattern in _NUMBER.items():
        if len(text) < 100 and pattern.fullmatch(text):
            digits = re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", ".")
            number = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
            if abs(number) < float("inf"):
                found[mark] = number
    return found


def area_of(text: str, table: Table) -> tuple[range, range]:
    """The rows and columns of a range such as `B3:AG22`, `B:AG` or `3:22`."""
    found = re.fullmatch(
        r"([A-Z]{0,3})(\d{0,7}):([A-Z]{0,3})(\d{0,7})", text.strip().upper().replace("$", "")
    )
    if found is None:
        raise InputError(f"--range takes two corners, such as B3:AG22, not {text}.")
    left, top, right, bottom = found.groups()
    rows = range(max(int(top or 1) - 1, 0), min(int(bottom or 2**31), len(table.rows)))
    columns = range(
        column_number(left or "A"), min(column_number(right or "ZZZZ") + 1, table.width)
    )
    if not rows or not columns:
        raise InputError(f"{table.source} has nothing in the range {text}.")
    return rows, columns
