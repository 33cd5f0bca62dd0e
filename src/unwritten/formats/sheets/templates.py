"""Make a sheet for another period, other people or other teams out of one that the user has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Columns, League, Rota
from unwritten.formats.sheets.periods import following, period_called
from unwritten.formats.sheets.read.finding import schedules_in
from unwritten.formats.sheets.read.side_tables import SideTable
from unwritten.formats.sheets.reading import to_instances
from unwritten.formats.sheets.write.blank_periods import blank_period
from unwritten.formats.sheets.write.blank_seasons import blank_season, year_on
from unwritten.formats.tables import (
    OPEN,
    SUFFIXES,
    Edit,
    Table,
    key_of,
    read_tables,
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


def names_in(given: Any, option: str, encoding: str | None = None) -> tuple[str, ...]:
    """Names from a list, from a text with commas, or from the first column of a file."""
    if given is None:
        return ()
    if isinstance(given, list | tuple | set):
        names = [text_of(str(name)) for name in given]
    elif isinstance(given, str) and not given.lower().endswith(SUFFIXES):
        names = [text_of(name) for name in given.split(";" if ";" in given else ",")]
    else:
        names = SideTable(read_tables(given, (), encoding)[0], {}).names()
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
        league = blank_season(year_on(old) if wish.next else old, wish.teams or old.teams, options)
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
    new = blank_period(old, calendar, wish.people, options, len(found) > 1, _before(old, found))
    before = (
        to_instances([old], structs.replace(options, data=()), signature)[0] if follows else None
    )
    return Template(to_instances([new], options, signature)[0], new, before)


def _before(last: Rota, found: Sequence[Rota | League]) -> list[Rota]:
    rotas = [rota for rota in found if isinstance(rota, Rota) and rota is not last]
    dated = all(rota.calendar.start for rota in rotas)
    return sorted(rotas, key=lambda rota: str(rota.calendar.start)) if dated else rotas


def _latest(found: Sequence[Rota | League]) -> Rota | League:
    starts = [s.calendar.start for s in found if isinstance(s, Rota) and s.calendar.start]
    return found[starts.index(max(starts))] if len(starts) == len(found) else found[-1]
