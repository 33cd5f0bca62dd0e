"""Refit a grid to other days and other people, keeping its look and what stands around it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product

from unwritten.formats.sheets.calendars import Calendar
from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.lines import Line
from unwritten.formats.sheets.respelling import Speller, retitled
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Stretch, Table, key_of, text_of


def regridded(old: Rota, frame: Frame, calendar: Calendar, names: Sequence[str]) -> Edit | None:
    """The edit that leaves every cell open. `None` if the days stand in blocks and do not fit."""
    table, down = old.table, int(frame.down)
    more = len(calendar) - len(old.calendar)
    positions = list(frame.headings[0].values())
    running = positions == list(range(positions[0], positions[0] + len(old.calendar)))
    if more and not (running and all(h == frame.headings[0] for h in frame.headings)):
        return None
    edit, people = _staffed(old, frame, names)
    headings = list(frame.headings)
    if more:
        stretch = Stretch(1 - down, _spare(table, frame, positions, -more), more)
        edit = replace(edit, stretches=[*edit.stretches, stretch])
        headings = [dict(enumerate(range(positions[0], positions[-1] + 1 + more)))] * len(headings)
    changes, styles, cleared = dict[Spot, Cell](), dict[Spot, Spot](), set[Spot]()

    def at(line: int, position: int) -> Cell:
        row, column = frame.spot(line, position)
        return table.rows[row][column]

    def beside(line: int, position: int) -> Spot:
        return frame.spot(line, edit.moved(1 - down, position) or 0)

    extent = len(table.rows) if down else table.width
    margins = [p for p in range(extent) if not any(p in h.values() for h in frame.headings)]
    language, end = 0, table.width if down else len(table.rows)
    ends = [*frame.headers[1:], end]
    for header, stop, before, after in zip(
        frame.headers, ends, frame.headings, headings, strict=True
    ):
        speller = Speller({day: at(header, p) for day, p in before.items()}, old.calendar)
        language = speller.language or language
        for day, position in after.items() if calendar is not old.calendar else ():
            spot = frame.spot(edit.moved(down, header) or 0, position)
            changes[spot] = speller.spell(calendar, day)
        looks = _looks(old.calendar, calendar, before, after)
        for was, line in _lines(
            edit, down, range(0 if down and header == frame.headers[0] else header, stop)
        ):
            styles |= {frame.spot(line, p): frame.spot(was, like) for p, like in looks.items()}
            cells = [frame.spot(line, position) for position in after.values()]
            if line in people:
                changes |= dict.fromkeys(cells, OPEN)
            elif was != header and calendar is not old.calendar and _daily(old, frame, was, before):
                cleared |= {*cells}
    for line, name in people.items():
        if name is not None:
            cleared |= {beside(line, position) for position in margins}
            changes[beside(line, frame.names[0])] = name
    top, left = frame.spot(frame.headers[0], positions[0])
    title = [*product(range(top), range(table.width)), *product([top], range(left))]
    for spot, cell in retitle(old, title, calendar, language).items():
        if moved := edit.moved_spot(spot):
            changes.setdefault(moved, cell)
    return replace(edit, changes=changes, styles=styles, cleared=cleared)


def _spare(table: Table, frame: Frame, positions: Sequence[int], count: int) -> int:
    """The last of `count` positions that can go without taking a part of the title along."""
    spots = ((p, frame.spot(line, p)) for line in range(frame.headers[0]) for p in positions)
    titled = {p for p, (r, c) in spots if table.rows[r][c] != ""}
    ends = reversed(positions[max(count, 1) :])
    free = (end for end in ends if titled.isdisjoint(range(end - count + 1, end + 1)))
    return next(free, positions[-1])


def _staffed(old: Rota, frame: Frame, names: Sequence[str]) -> tuple[Edit, dict[int, str | None]]:
    """The stretches, and the lines of people afterwards: each with its name, if that is new.

    Those who stay keep their lines. Newcomers take the lines of those who left, and then new ones.
    """
    down, wanted, known = int(frame.down), set(map(key_of, names)), set(map(key_of, old.lines))
    newcomers = [name for name in names if key_of(name) not in known]
    lasts = {max(s[down] for s in day if s) for day in zip(*old.spots, strict=True) if any(day)}
    kept: dict[int, str | None] = {}
    changes: dict[int, int] = {}
    for name, spots in zip(old.lines, old.spots, strict=True):
        lines = {spot[down] for spot in spots if spot}
        if key_of(name) in wanted or newcomers:
            kept |= dict.fromkeys(lines, None if key_of(name) in wanted else newcomers.pop(0))
        else:
            changes |= dict.fromkeys(lines, -1)
    changes |= dict.fromkeys(lasts if newcomers else (), len(newcomers))
    edit = Edit(old.table, stretches=[Stretch(down, *c) for c in sorted(changes.items())[::-1]])
    people = {edit.moved(down, line) or 0: name for line, name in kept.items()}
    for last in lasts:
        people |= dict(enumerate(newcomers, (edit.moved(down, last) or 0) + 1))
    return edit, people


def _lines(edit: Edit, axis: int, lines: range) -> Iterable[tuple[int, int]]:
    """Each line that there will be among these, after the one that it was or is modelled on."""
    added = {s.at: s.by for s in edit.stretches if s.axis == axis and s.by > 0}
    for line in lines:
        if (moved := edit.moved(axis, line)) is not None:
            yield from ((line, moved + k) for k in range(added.get(line, 0) + 1))


def _daily(old: Rota, frame: Frame, line: int, positions: Mapping[int, int]) -> bool:
    """Whether a line holds notes or totals of the old days, as a legend below them does not."""
    cells = [old.table.rows[r][c] for r, c in (frame.spot(line, p) for p in positions.values())]
    row, column = frame.spot(line, frame.names[0])
    found = Line(line, text_of(old.table.rows[row][column]), cells, 0, False)
    last = max(spot[frame.down] for spot in old.spots[-1] if spot)
    daily = line <= last + 1 or 2 * found.keys.total() > len(cells)
    return daily and (found.aside or not found.name)


def _looks(
    old: Calendar, new: Calendar, before: Mapping[int, int], after: Mapping[int, int]
) -> dict[int, int]:
    """For each new position, an old one on the same weekday, so that weekends keep their shade."""
    if new is old or not (old.weekdays and new.weekdays):
        return {}
    was, now = old.weekdays, new.weekdays
    # The outermost days often carry the grid's border, so they come last.
    inner = sorted(before, key=lambda day: day not in (min(before), max(before)))
    models = {was[day]: before[day] for day in inner}
    return {p: models[now[day]] for day, p in after.items() if now[day] in models}


def retitle(old: Rota, spots: Iterable[Spot], new: Calendar, language: int) -> dict[Spot, Cell]:
    """The changes to those cells that name the old month or year."""
    cells = {(r, c): cell for r, c in spots if (cell := old.table.rows[r][c]) != ""}
    renamed = {spot: retitled(cell, old.calendar, new, language) for spot, cell in cells.items()}
    return {spot: cell for spot, cell in renamed.items() if cell != cells[spot]}


def plain_grid(old: Rota, calendar: Calendar, names: Sequence[str]) -> Table:
    days: Sequence[Cell] = calendar.dates or calendar.names
    rows: list[list[Cell]] = [[old.heading, *days]]
    rows += [[name, *[OPEN] * len(calendar)] for name in names]
    return Table(old.table.file, rows, dialect=old.table.dialect, typed=frozenset(names))
