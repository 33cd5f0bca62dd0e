"""Find the header of a table of records, and the rows that hold them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.tables import OPEN, Cell, Table, area_of, column_letters, key_of, text_of
from unwritten.formats.tables.profile import Profile, is_figure

MISSING = frozenset({"", OPEN, "na", "n/a", "n.a.", "nan", "null", "none", "-", "--", "."})
"""Where a number or a truth value is expected, these say that there is none."""

_RULED = re.compile(r"[-=_*~]{3,}|```\w*")
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|average|mean|mittelwert):?")


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the records of one sheet stand."""

    table: Table
    header: int
    columns: dict[str, int]
    """The position of each column, under the key of its name."""
    rows: list[int]
    notes: tuple[str, ...]
    frame: Any = None
    """The DataFrame that the table was made from, if it was."""

    def name(self, key: str) -> str:
        return text_of(self.table.rows[self.header][self.columns[key]])

    @cached_property
    def row_names(self) -> tuple[str, ...]:
        return tuple(f"row {row + 1}" for row in self.rows)

    def cells(self, key: str) -> list[Cell]:
        rows, column = self.table.rows, self.columns[key]
        return [rows[row][column] for row in self.rows]

    def place(self, key: str, record: int) -> str:
        return self.table.place(self.rows[record], self.columns[key])

    def listing(self) -> str:
        return listed_briefly([self.name(key) for key in self.columns], 20)


def layout_of(table: Table, wanted: Collection[str], area: str | None) -> Layout:
    """The header is the row that has most of the `wanted` keys."""
    profile, columns = Profile(table, area), area_of(area or ":", table)[1]
    if not profile.filled:
        raise InputError(f"{table.source} holds nothing in {area}.")
    header = profile.header(lambda row: len({*map(key_of, row)} & {*wanted}))
    named = _named(table, header, profile.columns(header))
    body: list[int] = []
    skipped: dict[str, list[int]] = {"remarks": [], "units": [], "totals": []}
    for row in profile.below(header):
        cells = [table.rows[row][c] for c in named.values()]
        if _is_remark(cells):
            skipped["remarks"].append(row)
        elif {*map(key_of, cells)} - {"", "-"}:
            body.append(row)
    while len(body) > 2 and _is_summary(table, body, columns):
        skipped["totals"].insert(0, body.pop())
    if _holds_units(table, body, named.values()):
        skipped["units"].append(body.pop(0))
    nameless = [
        column_letters(c)
        for c in columns
        if c not in named.values() and any(text_of(table.rows[row][c]) for row in body)
    ]
    return Layout(table, header, named, body, tuple(_notes(table, skipped, nameless)))


def _named(table: Table, header: int, columns: list[int]) -> dict[str, int]:
    if len(columns) > limits.RECORD_COLUMNS:
        raise TooLargeError(
            f"{table.source} has {len(columns):,} columns, and a table of records may have "
            f"{limits.RECORD_COLUMNS}. Choose some with --range."
        )
    named: dict[str, int] = {}
    for column in columns:
        title = table.rows[header][column]
        if (first := named.setdefault(key_of(title), column)) != column:
            raise InputError(
                f"{table.source}: columns {column_letters(first)} and {column_letters(column)} "
                f'are both called "{text_of(title)}". Give each column a name of its own in one '
                "row above the records."
            )
    return named


def _is_remark(cells: list[Cell]) -> bool:
    """A line of words alone in a row of a wider table, such as a footnote."""
    if len(cells) < 3 or cells[1] != "" or any(cell != "" for cell in cells[2:]):
        return False
    text = text_of(cells[0]).replace(OPEN, "")
    return len(text.split()) > 1 or bool(_RULED.fullmatch(text))


def _holds_units(table: Table, body: list[int], columns: Collection[int]) -> bool:
    """Whether the first row has no number, and its words stand over columns of numbers alone."""
    if len(body) < 3 or len(columns) < 2:
        return False
    first, *below = (table.rows[row] for row in body)
    stated = [c for c in columns if key_of(first[c]) not in MISSING]
    return bool(stated) and all(
        isinstance(first[c], str)
        and not is_figure(first[c])
        and all(is_figure(row[c]) or key_of(row[c]) in MISSING for row in below)
        for c in stated
    )


def _is_summary(table: Table, body: list[int], columns: range) -> bool:
    """Whether the last row opens with a word such as "Total" that no record has in that place."""
    last = table.rows[body[-1]]
    column = next(c for c in columns if text_of(last[c]))
    key = key_of(last[column])
    return bool(_SUMMARY.fullmatch(key)) and all(
        key_of(table.rows[row][column]) != key for row in body[:-1]
    )


def _notes(table: Table, skipped: dict[str, list[int]], nameless: list[str]) -> Iterator[str]:
    for kind, rows in skipped.items():
        if names := [f"row {row + 1}" for row in rows]:
            yield f"{table.source}: skipped as {kind}: {listed_briefly(names)}."
    if nameless:
        yield f"{table.source}: left out for want of a name: column {listed_briefly(nameless)}."
