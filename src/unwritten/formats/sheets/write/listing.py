"""Write answers into long tables, where a change may add a row or take one away."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from unwritten.formats.sheets.calendar.respelling import Speller
from unwritten.formats.sheets.layouts import Columns, League, Match, Rota
from unwritten.formats.sheets.read.columns import filled_down
from unwritten.formats.sheets.write.companions import (
    accompany,
    companions_of,
    duty_facts,
    match_facts,
    result_columns,
)
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Stretch, Table, key_of, text_of

Row = list[Cell]


def relisted(
    table: Table,
    layout: Columns,
    old: Sequence[int],
    rows: Sequence[Row],
    sources: Sequence[int | None] = (),
) -> Edit:
    """The table with these rows in the place of the `old` ones. What stands below moves along.

    `sources` has the old row that each one is, if any. The notes and links of others are dropped.
    """
    more, last = len(rows) - len(old), old[-1]
    places = [*old, *range(last + 1, last + 1 + more)][: len(rows)]
    gone = old[len(rows) :]
    closed = bool(gone) and gone[0] == last + 1 - len(gone)
    changes: dict[Spot, Cell] = {}
    for r, row in zip(places, rows, strict=True):
        before: Row = table.rows[r] if r <= last else [""] * table.width
        changes |= {(r, c): cell for c, cell in enumerate(row) if cell != before[c]}
    if not closed:
        changes |= {(r, c): "" for r in gone for c in range(table.width)}
    others = set(layout.others(table))
    derived = {spot: changes.pop(spot) for spot in list(changes) if spot[1] in others}
    stretches = [Stretch(0, last, more)] if more > 0 or closed else []
    # A filter hid a row for what it held. Nothing new is put out of sight.
    shown = {r for r, _ in changes if r in table.hidden[0] and r in old[: len(rows)]}
    homes = dict(zip(sources, places, strict=False))
    rehomed = {
        (r, c): (homes[r], c) if r in homes else None
        for r in old
        if table.workbook is not None and homes.get(r) != r
        for c in range(table.width)
    }
    return Edit(
        table, changes, stretches=stretches, derived=derived, shown=(shown, ()), rehomed=rehomed
    )


def rows_of(table: Table, layout: Columns, keys: Sequence[int]) -> dict[int, Row]:
    """Copies of the rows that can stand anywhere: each says what the one above said for it."""
    rows = {r: list(table.rows[r]) for r in layout.rows}
    span = range(layout.header + 1 if layout.header is not None else 0, layout.rows[-1] + 1)
    for column in keys:
        for r, cell in zip(span, filled_down(table, span, column), strict=True):
            if r in rows:
                rows[r][column] = cell
    return rows


def named_rows(rota: Rota, layout: Columns, names: Sequence[str]) -> list[Row]:
    """For each name, a row that holds nothing else. A name in two parts is split as it was."""
    columns = layout.name_columns(rota.content)
    rows = rows_of(rota.table, layout, columns)
    known = {rota.lines[k]: rows[r] for r, (k, _) in zip(layout.rows, rota.listed, strict=True)}
    made = []
    for name in names:
        parts: Sequence[Cell] = name.rsplit(" ", len(columns) - 1)
        if len(columns) > 1 and name in known:
            parts = [known[name][c] for c in columns]
        cells = dict(zip(columns, parts, strict=False))
        made.append([cells.get(c, "") for c in range(rota.table.width)])
    return made


def duties_edit(
    rota: Rota, layout: Columns, entries: Mapping[tuple[int, int], Cell | None], blank: Cell
) -> Edit:
    """`entries` has the new label, or `None` for off, by line and day."""
    table, roles = rota.table, layout.roles
    date, value = roles["date"], layout.value_column(rota.content)
    rows = rows_of(table, layout, (date, *layout.name_columns(rota.content)))
    places = dict(zip(layout.rows, rota.listed, strict=True))
    dates = {day: rows[r][date] for r, (_, day) in places.items()}
    listed: list[tuple[tuple[int, int], Row, int | None]] = []
    pending, companions = dict(entries), companions_of(rota)
    seen = [r for r in layout.rows if r not in table.hidden[0]] or layout.rows
    typed = {text_of(cell) for r in layout.rows for cell in table.rows[r]}
    seconds: list[tuple[tuple[int, int], Cell]] = []

    def enter(row: Row, place: tuple[int, int], entry: Cell) -> None:
        if value is not None:
            for (_, column), cell in rota.fold.written((0, value), entry)[0].items():
                row[column] = cell
        accompany(row, duty_facts(rota, *place, entry), companions)

    def duties(label: Cell) -> Sequence[Cell]:
        """Two shifts in a day have a row each, unless the list writes them as one."""
        whole = value is None or not isinstance(label, str) or label in typed
        return [label] if whole else [*filter(None, text_of(label).split("+"))] or [label]

    def was_open(place: tuple[int, int]) -> bool:
        return key_of(rota.cells[place[0]][place[1]]) == OPEN

    for r in seen:
        if (place := places[r]) in entries:
            if place not in pending or (pending.pop(place) is None and rota.sparse):
                continue
            if value is not None:
                first, *others = duties(blank if (label := entries[place]) is None else label)
                enter(rows[r], place, first)
                seconds += ((place, duty) for duty in others)
        # Where the entry is a name, the row is now another person's.
        taken_over = place in entries and rota.content == "names"
        listed.append((place, rows[r], None if taken_over and not was_open(place) else r))
    speller, named = Speller(dates, rota.calendar), named_rows(rota, layout, rota.lines)
    new = [(p, duty) for p, label in pending.items() if label is not None for duty in duties(label)]
    for (line, day), duty in (*seconds, *new):
        row = list(named[line])
        row[date] = dates[day] if day in dates else speller.spell(rota.calendar, day)
        enter(row, (line, day), duty)
        listed.append(((line, day), row, None))
    for axis in (1, 0):
        order = [place[axis] for place in places.values()]
        if order == sorted(order):
            listed.sort(key=lambda entry: entry[0][axis])
            break
    return relisted(table, layout, seen, [e[1] for e in listed], [e[2] for e in listed])


def fixtures_edit(league: League, played: Sequence[Sequence[int]]) -> Edit:
    """Each match takes the row that is most like it, so that dates and notes stay beside theirs."""
    table, roles = league.table, league.layout.roles
    columns = league.layout.round, roles["home"], roles["away"]
    texts: tuple[Sequence[Cell], ...] = league.rounds, league.teams, league.teams
    rows = rows_of(table, league.layout, columns[:1])
    taken, left = _assigned(league.matches, [tuple(match) for match in played])
    moved = len(taken) < len(rows)
    companions, results = companions_of(league), result_columns(league)
    sources = {(match.home, match.away): table.rows[match.row] for match in league.matches}

    def introduce(row: Row, home: int, away: int) -> None:
        """A match brings its venue and its result into the row that it takes."""
        accompany(row, match_facts(league, home, away), companions)
        for column in results:
            row[column] = sources[home, away][column] if (home, away) in sources else ""

    listed, kept = [], list[int | None]()
    for match in league.matches:
        before, row = _fields(match), rows[match.row] if moved else list(table.rows[match.row])
        for k, value in enumerate(taken.get(match.row, ())):
            if value != before[k]:
                row[columns[k]] = texts[k][value]
        if match.row in taken and taken[match.row][1:] != before[1:]:
            introduce(row, *taken[match.row][1:])
        # A match that is still to be placed is never dropped. One whose sides were open is.
        if match.row in taken or before[0] is None:
            listed.append(row)
            sides = zip(before[1:], taken.get(match.row, before)[1:], strict=True)
            kept.append(match.row if all(was in (None, now) for was, now in sides) else None)
    for fields in left:
        listed.append([""] * table.width)
        for k, value in enumerate(fields):
            listed[-1][columns[k]] = texts[k][value]
        introduce(listed[-1], *fields[1:])
    return relisted(table, league.layout, league.layout.rows, listed, kept)


def _fields(match: Match) -> tuple[int | None, ...]:
    return match.round, match.home, match.away


def _assigned(
    matches: Sequence[Match], played: Sequence[tuple[int, ...]]
) -> tuple[dict[int, tuple[int, ...]], list[tuple[int, ...]]]:
    """The new match for each row, and those that found none."""
    taken: dict[int, tuple[int, ...]] = {}
    left = dict.fromkeys(played)
    likenesses = [(0, 1, 2), (1, 2), (0, 1), (0, 2), (1,), (2,), (0,), ()]
    # First, rows get what they say in full; then what is left, in their own round if possible.
    passes = [(True, kept) for kept in likenesses]
    passes += [(False, kept) for kept in [(0, 1), (0, 2), (0,), (1, 2), ()]]
    for exact, kept in passes:
        waiting = defaultdict(list)
        for fields in reversed(left):
            waiting[tuple(fields[k] for k in kept)].append(fields)
        for match in matches:
            said = _fields(match)
            known = tuple(k for k in range(3) if said[k] is not None)
            found = waiting[tuple(said[k] for k in kept)]  # type: ignore[misc]
            fits = known == kept if exact else said[0] is not None
            if found and fits and match.row not in taken:
                taken[match.row] = found.pop()
                del left[taken[match.row]]
    return taken, list(left)
