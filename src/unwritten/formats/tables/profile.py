"""The profile of a table: which rows are filled, how wide they are, and which one heads them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from unwritten.formats.tables.table import Cell, Table, area_of, key_of, text_of

_FIGURE = re.compile(r"[-+(]?[.,]?\d[\d.,:' ]*(?:e[-+]?\d+)?(?: ?[-)%h])?|true|false")
_TOP = 50
"""Headings stand within this many filled rows of the top."""


def is_figure(cell: Cell) -> bool:
    """Whether a cell is a number, a time or a truth value, however it is written."""
    return _FIGURE.fullmatch(key_of(cell)) is not None


def within(table: Table, rows: range, columns: range) -> list[list[Cell]]:
    """The table's cells, with those outside some rows and columns left empty."""
    margin: list[Cell] = [""] * columns.start
    return [
        margin + row[columns.start : columns.stop] if r in rows else [""] * columns.stop
        for r, row in enumerate(table.rows[: rows.stop])
    ]


class Profile:
    """Of a whole table, or of a range such as `B3:AG22`."""

    def __init__(self, table: Table, area: str | None = None) -> None:
        self.rows = within(table, *area_of(area, table)) if area else table.rows
        self.filled = [r for r, row in enumerate(self.rows) if any(map(text_of, row))]
        self.top = self.filled[:_TOP]

    def columns(self, row: int) -> list[int]:
        """Those in which a row holds something."""
        return [c for c, cell in enumerate(self.rows[row]) if text_of(cell)]

    @cached_property
    def first_column(self) -> int:
        return min((self.columns(r)[0] for r in self.filled), default=0)

    def header(self, known: Callable[[Sequence[Cell]], int] = lambda row: 0) -> int:
        """The first row that has most of the headings that a reader expects, and spans the table.

        A row of figures does not head others, if one of words stands close below it.
        """
        first = self.first_column
        widths = {r: sum(c > first for c in self.columns(r)) for r in self.filled[: 2 * _TOP]}
        usual = Counter(widths.values()).most_common(1)[0][0] or max(widths.values())
        near = [r for r in self.top if widths[r] >= usual][:3]

        def merit(r: int) -> tuple[int, bool, bool]:
            worded = r in near and not any(map(is_figure, self.rows[r]))
            return known(self.rows[r]), widths[r] >= usual, worded

        return max(self.top, key=merit)

    def below(self, header: int) -> list[int]:
        """The filled rows under the headings, but for those that repeat them."""
        keys = [*map(key_of, self.rows[header])]
        first = self.columns(header)[0]
        return [
            r
            for r in self.filled
            if r > header
            and (key_of(self.rows[r][first]) != keys[first] or [*map(key_of, self.rows[r])] != keys)
        ]
