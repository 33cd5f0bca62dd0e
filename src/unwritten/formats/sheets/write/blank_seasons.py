"""A league's sheet, laid out for another season or other teams."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.respelling import season_after
from unwritten.formats.sheets.layouts import League, require_cells
from unwritten.formats.sheets.read.fixtures import continued, read_fixtures
from unwritten.formats.sheets.write.companions import companions_of
from unwritten.formats.sheets.write.listing import Row, relisted
from unwritten.formats.tables import (
    OPEN,
    Edit,
    copied,
    edited,
)


def year_on(old: League) -> League:
    """The league under the next season's title, on a sheet of its own if sheets are so named."""
    table = old.table
    if table.sheet and (name := season_after(table.sheet)) != table.sheet:
        table = copied(table, name)
    titles = {
        (r, c): season_after(cell)
        for r, row in enumerate(table.rows[: old.layout.header or 0])
        for c, cell in enumerate(row)
        if isinstance(cell, str) and season_after(cell) != cell
    }
    return replace(old, table=edited(Edit(table, derived=titles)) if titles else table)


def blank_season(old: League, teams: Sequence[str], options: ReadOptions) -> League:
    """A row for each match of each round, with both sides open."""
    if len(teams) < 2:
        raise InputError("A league needs at least two teams.")
    roles, table = old.layout.roles, old.table
    count = int(old.reading["meetings"]) * (len(teams) - 1 + len(teams) % 2)
    require_cells(table, rounds=count, hosts=len(teams), guests=len(teams))
    first = str(old.reading.get("first_round", options.first_round or 1))
    # In a column of dates, a bare number would show as a date.
    first = first if "round" in roles else "Round 1"
    rows: list[Row] = []
    for name, _ in product(continued((), count, first, table), range(len(teams) // 2)):
        rows.append([""] * table.width)
        rows[-1][old.layout.round] = name
        rows[-1][roles["home"]] = rows[-1][roles["away"]] = OPEN
    # Rows between the matches, such as byes, were about the old season.
    places = range(old.layout.rows[0], old.layout.rows[-1] + 1)
    layout = replace(old.layout, rows=tuple(range(places.start, places.start + len(rows))))
    new = read_fixtures(edited(relisted(table, layout, places, rows)), layout, options, teams)
    undated = [f"{table.source}: the new rounds have no dates yet."] if "date" in roles else []
    return replace(new, companions=companions_of(old), notes=(*new.notes, *undated))
