"""Test a roster that was read against what no roster looks like, before anybody relies on it."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.headings import heading
from unwritten.formats.sheets.folds import is_clock
from unwritten.formats.sheets.layouts import Rota, require_sound
from unwritten.formats.sheets.names import Spellings
from unwritten.formats.sheets.words import OFF
from unwritten.formats.tables import OPEN, Cell, Table, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

_WEEK = 7


def require_plausible(rota: Rota, options: ReadOptions) -> None:
    table, entries = rota.table, Counter(chain(*rota.cells))
    keys = {key_of(cell) for cell in entries} - OFF - {OPEN}
    stated = set(map(key_of, (*options.shifts, *options.inputs, *options.off, *options.aliases())))

    def place(cell: Cell) -> str:
        pairs = zip(chain(*rota.spots), chain(*rota.cells), strict=True)
        return next((table.place(*s) for s, held in pairs if s and held == cell), table.source)

    for cell in (cell for cell in entries if key_of(cell) in keys - stated):
        if _is_date(cell):
            raise InputError(
                f"{place(cell)} holds a date, {text_of(cell)}, among the shifts. If a spreadsheet "
                "made it of a code such as 8-4, type that again as text. If it is no part of the "
                "roster, name the roster's cells with --range."
            )
        if "to" in rota.fold.parts and is_clock(cell):
            raise InputError(
                f"{place(cell)}: this shift has one time, {text_of(cell)}, where others have a "
                "start and an end. Enter both."
            )
    people = sorted(keys) if rota.content == "names" else list(rota.lines)
    said = f"{table.source}: the people would be {listed_briefly(people, 3)}"
    if not (options.cells or "person" in options.role_columns()):
        remedy = "Name their column with --roles person=B, or add --cells codes if that is right."
        counted = rota.content == "codes" and all(name.isdecimal() for name in people)
        if _most([_is_date(name) or (is_figure(name) and not counted) for name in people]):
            raise InputError(f"{said}, which are figures or dates. {remedy}")
        if (
            rota.content == "codes"
            and not rota.heading
            and _most([key_of(name) in keys for name in people])
        ):
            raise InputError(f"{said}, which stand among the shifts too. {remedy}")
    spellings, seen = Spellings((), options.aliases()), dict[str, str]()
    for name in rota.lines:
        if (other := seen.setdefault(key_of(spellings[name]), name)) != name:
            raise InputError(
                f"{table.source}: {other} and {name} have a line each, so --same cannot make "
                "them one. Put their shifts on one line."
            )


def _most(facts: Sequence[bool]) -> bool:
    return sum(facts) > max(len(facts) / 2, 1)


def _is_date(cell: Cell) -> bool:
    """`7-15` may be a date too, but without a year it is far more often a shift."""
    found = None if key_of(cell).isdecimal() else heading(cell)
    return isinstance(cell, dt.date) or bool(found and found.parts.year and ":" not in str(cell))


def require_days_calculated(table: Table) -> None:
    """A date that a week of formulas follows, across or down, starts a line of days."""
    for down, lines in enumerate((table.rows, zip(*table.rows, strict=True))):
        for k, line in enumerate(lines):
            for p in (p for p, cell in enumerate(line) if isinstance(cell, dt.date)):
                if line[p + 1 : p + _WEEK].count(UNCALCULATED) == _WEEK - 1:
                    require_sound(table, (p + 1, k) if down else (k, p + 1), "")


def require_no_roster(table: Table, codes: Collection[str]) -> None:
    """A sheet in which no schedule was found is passed over, unless it is full of shifts."""
    keys = set(map(key_of, codes)) - OFF
    keys = {key for key in keys if not is_figure(key)}
    lines = 0
    for row in table.rows:
        texts = [key for cell in row if (key := key_of(cell)) and not is_figure(cell)]
        found = [key for key in texts if key in keys]
        lines += len(found) > max(len(set(found)), len(texts) / 2, 2)
    if lines > 1:
        raise InputError(
            f"{table.source} holds shifts, but no line of days that could be read. Head the days, "
            "or name the names and shifts with --range and the first day with --start. To leave "
            "the sheet out, name the others with --sheet."
        )
