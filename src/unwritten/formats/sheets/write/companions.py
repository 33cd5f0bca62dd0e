"""The further columns of a long table that follow from its others, as a venue does from a host."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping

from unwritten.formats.sheets.layouts import Columns, Companion, League, Rota
from unwritten.formats.sheets.words import RESULTS, says
from unwritten.formats.tables import Broken, Cell, Table, key_of

Facts = Mapping[str, Hashable]
"""What a row is about: its host and guest, or its weekday, line and entry."""

_TIME = re.compile(r"\d\d?:\d\d(?::00)?(?: ?[ap]m)?")
_SCORE = re.compile(r"\d{1,3} ?- ?\d{1,3}|\d ?: ?\d")


def match_facts(league: League, home: int | None, away: int | None) -> Facts:
    sides = {"home": home, "away": away}
    return {"": ""} | {side: key_of(league.teams[k]) for side, k in sides.items() if k is not None}


def duty_facts(rota: Rota, line: int, day: int, entry: Cell) -> Facts:
    first = rota.calendar.weekday
    weekday = {} if first is None else {"weekday": (first + rota.calendar.offsets[day]) % 7}
    return {"": "", **weekday, "line": key_of(rota.lines[line]), "entry": key_of(entry)}


def companions_of(schedule: League | Rota) -> tuple[Companion, ...]:
    layout = schedule.layout
    if schedule.companions or not isinstance(layout, Columns):
        return schedule.companions
    if isinstance(schedule, League):
        rows = {m.row: match_facts(schedule, m.home, m.away) for m in schedule.matches}
    else:
        rows = {
            r: duty_facts(schedule, line, day, schedule.cells[line][day])
            for r, (line, day) in zip(layout.rows, schedule.listed, strict=True)
        }
    found = (_companion(schedule.table, c, rows) for c in layout.others(schedule.table))
    return tuple(filter(None, found))


def _companion(table: Table, column: int, rows: Mapping[int, Facts]) -> Companion | None:
    cells = {r: cell for r in rows if key_of(cell := table.rows[r][column])}
    keys = set(map(key_of, cells.values()))
    # One value throughout may be of this period alone, as its month is. A kick-off is not.
    lasting = len(keys) > 1 or all(map(_TIME.fullmatch, keys))
    if 2 * len(cells) <= len(rows) or not lasting or Broken in map(type, cells.values()):
        return None
    for fact in dict.fromkeys(fact for facts in rows.values() for fact in facts):
        pairs = [(rows[r].get(fact), cell) for r, cell in cells.items()]
        values = dict(pairs)
        if 2 * len(values) <= len(pairs) and all(key_of(values[k]) == key_of(c) for k, c in pairs):
            return Companion(column, fact, values)
    return None


def accompany(row: list[Cell], facts: Facts, companions: Iterable[Companion]) -> None:
    """Fill in what follows from these facts. A newcomer's cells are left empty."""
    for column, fact, values in companions:
        row[column] = values.get(facts.get(fact), "")


def result_columns(league: League) -> list[int]:
    """Those that say how a match ended, and so belong to it rather than to its row."""
    table, layout = league.table, league.layout

    def tells(column: int) -> bool:
        keys = [key for r in layout.rows if (key := key_of(table.rows[r][column]))]
        headed = layout.header is not None and says(table.rows[layout.header][column], RESULTS)
        return headed or 2 * sum(bool(_SCORE.fullmatch(key)) for key in keys) > len(keys)

    return list(filter(tells, layout.others(table)))
