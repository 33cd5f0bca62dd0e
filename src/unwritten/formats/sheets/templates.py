"""Make a sheet for another period, other people or other teams out of one that the user has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendars import Calendar
from unwritten.formats.sheets.companions import companions_of
from unwritten.formats.sheets.fixtures import continued, read_fixtures
from unwritten.formats.sheets.layouts import Columns, Frame, League, Rota, Tally, require_cells
from unwritten.formats.sheets.listing import Row, named_rows, relisted, rows_of
from unwritten.formats.sheets.names import annotated
from unwritten.formats.sheets.periods import following, period_called
from unwritten.formats.sheets.reading import schedule_in, schedules_in, to_instances
from unwritten.formats.sheets.regridding import plain_grid, regridded, retitle
from unwritten.formats.sheets.respelling import Speller, retitled, season_after
from unwritten.formats.sheets.side_tables import SideTable
from unwritten.formats.sheets.tallies import moved, outdated, spots_of, tallies_of
from unwritten.formats.sheets.words import OFF
from unwritten.formats.tables import (
    OPEN,
    SUFFIXES,
    Edit,
    Spot,
    Table,
    area_of,
    column_letters,
    edited,
    key_of,
    read_tables,
    tables_in,
    text_of,
    write_tables,
)
from unwritten.formats.tables.table import Dialect
from unwritten.theory import Theory


@dataclass(frozen=True)
class Wish:
    """How the new schedule differs from the file's. Every cell of it is open."""

    next: bool = False
    period: str | None = None
    people: tuple[str, ...] = ()
    teams: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Template:
    instance: Instance
    schedule: Rota | League
    before: Instance | None = None
    """The file's own period, if the new one follows it at once."""

    def write(self, suffix: str) -> bytes:
        schedule = self.schedule
        layout = schedule.layout
        if isinstance(schedule, League) or (isinstance(layout, Columns) and layout.duty is None):
            raise InputError(
                f"{schedule.table.source} has no cells that could hold {OPEN}. Use solve, with "
                "the same options."
            )
        return write_tables([Edit(schedule.table)], suffix)


def names_in(given: Any, option: str) -> tuple[str, ...]:
    """Names from a list, from a text with commas, or from the first column of a file."""
    if given is None:
        return ()
    if isinstance(given, list | tuple | set):
        names = [text_of(str(name)) for name in given]
    elif isinstance(given, str) and not given.lower().endswith(SUFFIXES):
        names = [text_of(name) for name in given.split(";" if ";" in given else ",")]
    else:
        names = SideTable(read_tables(given)[0], {}).names()
    names = [name for name in names if name]
    keys = [key_of(name) for name in names]
    if not names or len(set(keys)) < len(keys):
        twice = next((name for name in names if keys.count(key_of(name)) > 1), None)
        raise InputError(f"{option} names {f'{twice} twice' if twice else 'nobody'}.")
    return tuple(names)


def template_for(source: Any, wish: Wish, options: ReadOptions, theory: Theory | None) -> Template:
    """Without a source, a league is written as `round, home, away`."""
    signature = theory.signature if theory else None
    if wish.next and wish.period:
        raise InputError("Give --next or --period, not both.")
    if source is None:
        table = Table("the league", [["round", "home", "away"], [OPEN] * 3], dialect=Dialect())
        layout = Columns(0, (1,), {"round": 0, "home": 1, "away": 2})
        reading = {"meetings": int(theory.reading.get("meetings", 2)) if theory else 2}
        found: list[Rota | League] = [League(table, layout, (), (), (), (), reading)]
    else:
        found = schedules_in(source, options, signature)
    old = _latest(found)
    if isinstance(old, League):
        if wish.period or wish.people:
            raise InputError(f"{old.table.source} is a league. It takes --teams, or --next.")
        league = _season(_year_on(old) if wish.next else old, wish.teams or old.teams, options)
        return Template(to_instances([league], options, signature)[0], league)
    if wish.teams:
        raise InputError(f"{old.table.source} is a roster. It takes --people, and not --teams.")
    calendar = following(old.calendar)
    follows = wish.next
    if wish.period:
        asked = period_called(wish.period, old.calendar)
        calendar, follows = asked, asked.start == calendar.start
    elif not wish.next:
        calendar = old.calendar
    new = _period(old, calendar, wish.people, options, apart=len(found) > 1)
    before = (
        to_instances([old], structs.replace(options, data=()), signature)[0] if follows else None
    )
    return Template(to_instances([new], options, signature)[0], new, before)


def _latest(found: Sequence[Rota | League]) -> Rota | League:
    starts = [s.calendar.start for s in found if isinstance(s, Rota) and s.calendar.start]
    return found[starts.index(max(starts))] if len(starts) == len(found) else found[-1]


def _year_on(old: League) -> League:
    """The league under the next season's title, on a sheet of its own if sheets are so named."""
    table = old.table
    if table.sheet and (name := season_after(table.sheet)) != table.sheet:
        table = _copied(table, name)
    titles = {
        (r, c): season_after(cell)
        for r, row in enumerate(table.rows[: old.layout.header or 0])
        for c, cell in enumerate(row)
        if isinstance(cell, str) and season_after(cell) != cell
    }
    return replace(old, table=edited(Edit(table, derived=titles)) if titles else table)


def _season(old: League, teams: Sequence[str], options: ReadOptions) -> League:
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


def _period(
    old: Rota, calendar: Calendar, people: Sequence[str], options: ReadOptions, apart: bool
) -> Rota:
    source = old.table.source
    lines = people if people and old.content == "codes" else old.lines
    require_cells(old.table, lines=len(lines), days=len(calendar))
    if calendar is not old.calendar:
        old = replace(old, table=_new_sheet(old, calendar, apart))
    layout, notes = old.layout, list[str]()
    tallies, emptied = tuple[Tally, ...](), set[Spot]()
    if isinstance(layout, Columns):
        edit = _relisted(old, layout, calendar, lines)
    elif (fitted := regridded(old, layout, calendar, lines)) is not None:
        before = tallies_of(old, OFF | set(map(key_of, options.off)))
        stale = outdated(old, layout, before, same_days=calendar is old.calendar)
        emptied = set(filter(None, map(fitted.moved_spot, stale)))
        edit, tallies = fitted, moved(before, layout, fitted)
    else:
        edit = Edit(plain_grid(old, calendar, lines))
        notes.append(f"The new days do not fit the blocks of {source}: it is one grid now.")
    start = calendar.start and str(calendar.start)
    reading = structs.replace(options, start=start, cells=old.content, dates=calendar.order)
    reading = structs.replace(reading, range=None if notes else _moved(options.range, edit))
    if isinstance(layout, Columns):
        roles = tuple(f"{role}={column_letters(c)}" for role, c in layout.roles.items())
        reading = structs.replace(reading, roles=roles)
    # A line of totals that is left empty may pass for a person who is off. One of zeros does not.
    for nothing in ("", 0):
        blanks = {**edit.derived, **dict.fromkeys(emptied, nothing)}
        new = schedule_in(edited(replace(edit, derived=blanks)), reading, None)
        if isinstance(new, Rota) and len(new.lines) == len(lines):
            break
    else:
        raise InputError(
            f"{source} could not be laid out anew. Copy it, and put {OPEN} in the cells "
            "to be decided."
        )
    if isinstance(new.layout, Frame):
        emptied -= spots_of(new, new.layout, tallies)
    if lost := [Table.address(r, c) for r, c in sorted(emptied) if new.table.rows[r][c] == nothing]:
        notes.append(
            f"{new.table.source}: it is unclear what the figures in {listed_briefly(lost, 3)} "
            f"counted, so they are left {'empty' if nothing == '' else 'at 0'}. "
            "A formula there would be kept."
        )
    used = [text_of(cell) for line in old.cells for cell in set(line)]
    nobody = {OPEN, *annotated(used)}
    offer = people or (() if options.data else [name for name in used if name not in nobody])
    return replace(
        new,
        cells=[[OPEN if spot else "" for spot in line] for line in new.spots],
        notes=tuple(notes),
        sparse=old.sparse,
        tallies=tallies,
        companions=companions_of(old),
        people=tuple(offer) if old.content == "names" else (),
    )


def _relisted(old: Rota, layout: Columns, calendar: Calendar, lines: Sequence[str]) -> Edit:
    """A row for each line and day, sorted as the table was."""
    table, roles = old.table, layout.roles
    date, value = roles["date"], layout.value_column(old.content)
    rows = rows_of(table, layout, [date])
    days = [day for _, day in old.listed]
    speller = Speller(
        {d: rows[r][date] for r, d in zip(layout.rows, days, strict=True)}, old.calendar
    )
    dates = [speller.spell(calendar, day) for day in range(len(calendar))]
    pairs = list(product(range(len(lines)), range(len(calendar))))
    new: list[Row] = []
    named = named_rows(old, layout, lines)
    for line, day in sorted(pairs, key=lambda pair: pair[1]) if days == sorted(days) else pairs:
        new.append(list(named[line]))
        new[-1][date] = dates[day]
        if value is not None:
            new[-1][value] = OPEN
    edit = relisted(table, layout, range(layout.rows[0], layout.rows[-1] + 1), new)
    title = product(range(layout.header or 0), range(table.width))
    return replace(
        edit, changes={**edit.changes, **retitle(old, title, calendar, speller.language)}
    )


def _new_sheet(old: Rota, calendar: Calendar, apart: bool) -> Table:
    """Where a workbook keeps a sheet for each period, the new one gets its own."""
    table = old.table
    if table.workbook is None or table.sheet is None:
        return table
    name = str(retitled(table.sheet, old.calendar, calendar, 0))
    if name == table.sheet and not apart:
        return table
    return _copied(table, str(calendar.start or "Next") if name == table.sheet else name)


def _copied(table: Table, name: str) -> Table:
    from unwritten.formats.tables.workbook import with_copy

    data, name = with_copy(table, name)
    return replace(tables_in(data, table.file, [name])[0], decimal=table.decimal)


def _moved(area: str | None, edit: Edit) -> str | None:
    """A range, grown or shrunk with the table."""
    if area is None:
        return None
    rows, columns = area_of(area, edit.table)
    down, across = (sum(s.by for s in edit.stretches if s.axis == axis) for axis in (0, 1))
    corner = f"{column_letters(columns[-1] + across)}{rows.stop + down}"
    return f"{Table.address(rows.start, columns.start)}:{corner}"
