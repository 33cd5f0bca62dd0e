"""The references to cells in a formula, and what becomes of them when cells move."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from unwritten.formats.tables.edits import Stretch
from unwritten.formats.tables.table import EXTENT, Spot, column_letters, column_number

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_REFERENCE = re.compile(
    # Texts, the columns of Excel tables and other workbooks hold nothing that moves.
    r""""[^"]*"|\[(?:[^][]|\[[^][]*\])*\](?:[\w.]+![\w$:]+)?|(?<![\w.$])"""
    rf"(?:(?P<sheet>'(?:[^']|'')+'|(?!{_CELL}:)[\w.]+(?::[\w.]+)?|[\w.]+)!)?"
    rf"(?P<area>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w(\[!])"
)
_COORDINATE = (re.compile(r"(\$?)(\d+)"), re.compile(r"(\$?)([A-Z]+)"))
LOST = "#REF!"


class Reference(NamedTuple):
    """A cell or an area, perhaps on a named sheet. `Jan:Mar` names several."""

    sheet: str | None
    area: str

    def ends(self, axis: int) -> list[int]:
        """Its one row or column, or its first and last. Whole columns name no row."""
        found = _COORDINATE[axis].findall(self.area)
        return [column_number(end) if axis else int(end) - 1 for _, end in found]

    def span(self, axis: int) -> range:
        ends = self.ends(axis) or [0, EXTENT[axis] - 1]
        return range(min(ends), max(ends) + 1)

    def is_fixed(self, axis: int) -> bool:
        """Whether its rows, or its columns, stay when the formula is copied."""
        return all(dollar for dollar, _ in _COORDINATE[axis].findall(self.area))

    def spots(self) -> list[Spot]:
        return list(product(self.span(0), self.span(1)))

    def at(self, axis: int, ends: list[int], fixed_too: bool = True) -> Reference:
        """With other ends. Without `fixed_too`, one that has a `$` stays."""
        lines = iter(ends)

        def spelled(found: re.Match[str]) -> str:
            line = next(lines)
            text = column_letters(line) if axis else str(line + 1)
            return found[1] + text if fixed_too or not found[1] else found[0]

        return self._replace(area=_COORDINATE[axis].sub(spelled, self.area))

    def __str__(self) -> str:
        if self.sheet is None:
            return self.area
        # A name that could pass for a cell, in either notation, needs its quotes.
        bare = re.fullmatch(r"[A-Za-z]{3,}", self.sheet)
        quoted = self.sheet.replace("'", "''")
        return f"{self.sheet}!{self.area}" if bare else f"'{quoted}'!{self.area}"


def _reference(found: re.Match[str]) -> Reference:
    sheet = found["sheet"]
    if sheet and sheet[0] == "'":
        sheet = sheet[1:-1].replace("''", "'")
    return Reference(sheet, found["area"])


def references_in(formula: str) -> list[Reference]:
    return [_reference(found) for found in _REFERENCE.finditer(formula) if found["area"]]


def rewritten(formula: str, change: Callable[[Reference], Reference | str]) -> str:
    def changed(found: re.Match[str]) -> str:
        if not found["area"]:
            return found[0]
        old = _reference(found)
        return found[0] if (new := change(old)) == old else str(new)

    return _REFERENCE.sub(changed, formula)


def translated(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads when copied so far down and to the right."""

    def change(reference: Reference) -> Reference:
        for axis, step in enumerate((rows, columns)):
            ends = [(end + step) % EXTENT[axis] for end in reference.ends(axis)]
            reference = reference.at(axis, ends, fixed_too=False)
        return reference

    return rewritten(formula, change)


def renamed(formula: str, old: str, new: str) -> str:
    return rewritten(formula, lambda r: r._replace(sheet=new) if r.sheet == old else r)


def moved(formula: str, home: str, sheet: str, stretch: Stretch, grow: bool = False) -> str:
    """A formula that stands on `home`, after a stretch of `sheet`.

    An area that ends where lines are added takes them in. With `grow`, so does a single cell.
    """

    def change(reference: Reference) -> Reference | str:
        ends = reference.ends(stretch.axis)
        if (reference.sheet or home) != sheet or not ends:
            return reference
        first, last = stretch.moved(ends[0]), stretch.moved(ends[-1])
        if first is None and last is None:
            return LOST
        edge = stretch.at + stretch.by
        across = grow or ends[0] <= stretch.at - stretch.group
        if last is None or (across and ends[-1] == stretch.at):
            last = edge
        first = edge + 1 if first is None else first
        if len(ends) == 1 and first != last:
            reference = reference._replace(area=f"{reference.area}:{reference.area}")
        return reference.at(stretch.axis, [min(k, EXTENT[stretch.axis] - 1) for k in (first, last)])

    return rewritten(formula, change)
