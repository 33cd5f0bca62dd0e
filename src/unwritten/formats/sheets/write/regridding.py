"""Refit a grid to other days and other people, keeping its look and what stands around it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product, takewhile

from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.calendar.headings import LONGEST_MONTH, heading
from unwritten.formats.sheets.calendar.respelling import Speller, retitled
from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.read.lines import Line
from unwritten.formats.sheets.words import OFF, words_in
from unwritten.formats.sheets.write.labels import relabelled
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Stretch, Table, copied, key_of, text_of
from unwritten.formats.tables.profile import is_figure


def regridded(old: Rota, frame: Frame, calendar: Calendar, names: Sequence[str]) -> Edit | None:
    """The edit that leaves every cell open. `None` if the days stand in blocks and do not fit."""
    if not frame.headers:
        return None
    grid, down = _Grid(old, frame), int(frame.down)
    headings, positions, stride = frame.headings, list(frame.headings[0].values()), grid.stride
    unused = [] if calendar is old.calendar else grid.overhang()
    grid.taken.update(unused)
    more = len(calendar) - len(old.calendar) - len(unused)

    def places(days: int) -> dict[int, int]:
        return {day: positions[0] + day * stride for day in range(days)}

    if (more or unused) and any(days != places(len(old.calendar)) for days in headings):
        return None
    edit, people = _staffed(old, frame, names, grid.depth)
    if more:
        at = max(grid.taken)
        if stride == 1:
            at = _spare(old.table, frame, positions + unused, -more)
        stretch = Stretch(1 - down, at, more * stride, stride)
        edit = replace(edit, stretches=[*edit.stretches, stretch])
    if more or unused:
        headings = (places(len(calendar)),) * len(headings)
    cells = _Cells()
    for block, days in enumerate(headings):
        grid.refill(block, days, calendar, edit, people, cells)
    for line, name in people.items():
        if name is not None:
            grid.introduce(line, name, edit, cells)
    top, left = frame.spot(frame.headers[0], positions[0])
    title = [*product(range(top), range(old.table.width)), *product([top], range(left))]
    language = max(grid.speller(block).language for block in range(len(headings)))
    if calendar is not old.calendar:
        grid.relabel(headings[0], calendar, edit, language, cells)
    for spot, cell in retitle(old, title, calendar, language).items():
        if moved := edit.moved_spot(spot):
            cells.changes.setdefault(moved, cell)
    # A day that was hidden because it was over is a new day now.
    over = (edit.moved(1 - down, p) for p in grid.taken if p in old.table.hidden[1 - down])
    shown = [position for position in over if position is not None]
    edit = replace(edit, shown=(shown, ()) if down else ((), shown))
    was = {edit.moved_spot(spot): spot for spot in grid.spots_of_people()}
    rehomed = dict.fromkeys(was[spot] for spot in cells.vacated if spot in was)
    return replace(
        edit, changes=cells.changes, styles=cells.styles, cleared=cells.cleared, rehomed=rehomed
    )


@dataclass
class _Cells:
    """The fields of an `Edit` that are gathered cell by cell."""

    changes: dict[Spot, Cell] = field(default_factory=dict)
    styles: dict[Spot, Spot] = field(default_factory=dict)
    cleared: set[Spot] = field(default_factory=set)
    vacated: set[Spot] = field(default_factory=set)
    """Their notes and links were about another person or another day."""


class _Grid:
    """The old grid, by lines and positions along them."""

    def __init__(self, old: Rota, frame: Frame) -> None:
        self.old, self.frame, size = old, frame, len(old.fold)
        self.depth, self.stride = (size, 1) if old.fold.axis == frame.down else (1, size)
        sharing = Counter(spot for line in old.spots for spot in line if spot)
        self.starts = {spot[frame.down]: times for spot, times in sharing.items()}
        """The first line of each person or role, and how many entries share one of its cells."""
        self.owned = {line + k for line in self.starts for k in range(self.depth)}
        self.taken = {p + k for h in frame.headings for p in h.values() for k in range(self.stride)}
        self.height, self.width = frame.spot(len(old.table.rows), old.table.width)

    def at(self, line: int, position: int) -> Cell:
        r, c = self.frame.spot(line, position)
        return self.old.table.rows[r][c] if line < self.height and position < self.width else ""

    def spots_of_people(self) -> list[Spot]:
        return [self.frame.spot(*pair) for pair in product(self.owned, range(self.width))]

    def overhang(self) -> list[int]:
        """In a form with room for 31 days, the places of those that the old month did not have."""
        days = list(self.frame.headings[0].values())
        room = range(days[-1] + 1, days[0] + LONGEST_MONTH)

        def is_unused(p: int) -> bool:
            headed = any(heading(self.at(k, p)) for k in self.frame.headers)
            return headed and all(key_of(self.at(k, p)) in OFF for k in self.owned)

        return list(takewhile(is_unused, room)) if self.stride == 1 else []

    def relabel(
        self, after: Mapping[int, int], calendar: Calendar, edit: Edit, language: int, cells: _Cells
    ) -> None:
        """Above the days, the names of months and the numbers of weeks move to their new days."""
        frame = self.frame
        for was, line in _lines(edit, frame.down, range(frame.headers[0])):
            labels = {day: self.at(was, p) for day, p in frame.headings[0].items()}
            new = relabelled(labels, self.old.calendar, calendar, language) or {}
            cells.changes |= {frame.spot(line, after[day]): cell for day, cell in new.items()}

    def speller(self, block: int) -> Speller:
        header, days = self.frame.headers[block], self.frame.headings[block]
        return Speller({day: self.at(header, p) for day, p in days.items()}, self.old.calendar)

    def refill(
        self,
        block: int,
        after: Mapping[int, int],
        calendar: Calendar,
        edit: Edit,
        people: Collection[int],
        cells: _Cells,
    ) -> None:
        """One line of headings, and the lines as far as the next, with their days at `after`."""
        old, frame, other_days = self.old, self.frame, calendar is not self.old.calendar
        header, before, speller = frame.headers[block], frame.headings[block], self.speller(block)
        stop = [*frame.headers, max(self.height, max(self.owned) + 1)][block + 1]
        top = header
        if block == 0 and (frame.down or (header and self._by_weekday(header - 1, before))):
            top = 0 if frame.down else header - 1
        looks = _looks(old.calendar, calendar, before, after)
        for was, line in _lines(edit, frame.down, range(top, stop)):
            spots = {day: frame.spot(line, position) for day, position in after.items()}
            for (position, like), k in product(looks.items(), range(self.stride)):
                cells.styles[frame.spot(line, position + k)] = frame.spot(was, like + k)
            if was in self.starts:
                entry = old.between.join([OPEN] * self.starts[was]) if line in people else ""
                for spot in spots.values():
                    typed, following = old.fold.written(spot, entry)
                    cells.changes |= dict.fromkeys(old.fold.spots(spot), "") | typed
                    cells.vacated.update(old.fold.spots(spot))
                    for place in following:
                        del cells.changes[place]
                        cells.cleared.add(place)
            elif was in self.owned or not other_days:
                continue
            elif was == header:
                cells.changes |= {s: speller.spell(calendar, day) for day, s in spots.items()}
            elif words := self._by_weekday(was, before):
                weekdays = calendar.weekdays or [0] * len(calendar)
                for (day, position), k in product(after.items(), range(self.stride)):
                    cells.changes[frame.spot(line, position + k)] = words.get(
                        (weekdays[day], k), ""
                    )
            elif was > header and _daily(old, frame, was, before):
                cells.cleared.update(spots.values())

    def _by_weekday(self, line: int, positions: Mapping[int, int]) -> dict[tuple[int, int], Cell]:
        """By weekday and part, the words of a line that repeats each week, in whatever language.

        So does one that repeats each day, as `from, to` does.
        """
        weekdays = self.old.calendar.weekdays or [0] * len(self.old.calendar)
        parts = product(positions.items(), range(self.stride))
        pairs = [((weekdays[day], k), self.at(line, p + k)) for (day, p), k in parts]
        words = dict(pairs)
        named = {key_of(w) for w in words.values() if isinstance(w, str) and not is_figure(w)} - {
            ""
        }
        if len(pairs) == len(words) or any(words[key] != cell for key, cell in pairs):
            return {}
        if len(named) == self.stride > 1:
            return {(day, k): word for (_, k), word in words.items() for day in range(7)}
        # The initials of five weekdays may be as few as four letters.
        return words if len(named) >= 4 else {}

    def introduce(self, line: int, name: str, edit: Edit, cells: _Cells) -> None:
        """Beside the days, a newcomer's lines get the name, and keep only what is nobody's own."""
        frame, last = self.frame, max(self.taken)
        lines = (*frame.headers, *self.starts)
        gaps = (
            p for p in range(last + 1, self.width) if not any(self.at(k, p) != "" for k in lines)
        )
        gap = next(gaps, self.width)
        for k, position in product(range(self.depth), sorted({*range(self.width)} - self.taken)):
            spot = frame.spot(line + k, edit.moved(not frame.down, position) or 0)
            said = [self.at(start + k, position) for start in self.starts]
            # What stands apart under no heading, as a legend does, only happens to be on this line.
            apart = position > gap and not any(self.at(h, position) != "" for h in frame.headers)
            personal = not apart or all(map(is_figure, said))
            if personal or position in frame.names:
                cells.vacated.add(spot)
            if position == frame.names[0] and said == [self.at(s, position) for s in self.starts]:
                cells.changes[spot] = name
            elif self.depth > 1 and len(set(said)) == 1 and words_in(said[0]):
                cells.changes[spot] = said[0]  # A label that everybody has, such as `hours`.
            elif personal:
                cells.cleared.add(spot)


def _spare(table: Table, frame: Frame, positions: Sequence[int], count: int) -> int:
    """The last of `count` positions that can go without taking a part of the title along."""
    spots = ((p, frame.spot(line, p)) for line in range(frame.headers[0]) for p in positions)
    titled = {p for p, (r, c) in spots if table.rows[r][c] != ""}
    ends = reversed(positions[max(count, 1) :])
    free = (end for end in ends if titled.isdisjoint(range(end - count + 1, end + 1)))
    return next(free, positions[-1])


def _staffed(
    old: Rota, frame: Frame, names: Sequence[str], depth: int
) -> tuple[Edit, dict[int, str | None]]:
    """The stretches, and the lines of people afterwards: each with its name, if that is new.

    Those who stay keep their lines. Newcomers take the lines of those who left, and then new ones.
    A hidden line stays where it is, and is nobody's.
    """
    down, wanted, known = int(frame.down), set(map(key_of, names)), set(map(key_of, old.lines))
    newcomers, shown = [name for name in names if key_of(name) not in known], old.shown
    lasts = {max(s[down] for s in day if s) for day in zip(*old.spots, strict=True) if any(day)}
    kept: dict[int, str | None] = {}
    changes: dict[int, int] = {}
    for name, spots in zip(old.lines, old.spots, strict=True):
        lines = {spot[down] for spot in spots if spot and name in shown}
        if lines and (key_of(name) in wanted or newcomers):
            kept |= dict.fromkeys(lines, None if key_of(name) in wanted else newcomers.pop(0))
        else:
            changes |= dict.fromkeys(lines, -1)
    changes |= dict.fromkeys(lasts if newcomers else (), len(newcomers))
    stretches = [
        Stretch(down, k + depth - 1, by * depth, depth) for k, by in sorted(changes.items())
    ]
    edit = Edit(old.table, stretches=stretches[::-1])
    people = {edit.moved(down, line) or 0: name for line, name in kept.items()}
    for last, (k, name) in product(lasts, enumerate(newcomers, 1)):
        people[(edit.moved(down, last) or 0) + k * depth] = name
    return edit, people


def _lines(edit: Edit, axis: int, lines: range) -> Iterable[tuple[int, int]]:
    """Each line that there will be among these, after the one that it was or is modelled on."""
    added = [pair for s in edit.stretches if s.axis == axis for pair in s.added()]
    for line in lines:
        if (moved := edit.moved(axis, line)) is not None:
            yield line, moved
            yield from ((line, moved + new - line) for new, model in added if model == line)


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
    renamed = {
        s: retitled(c, old.calendar, new, language, s == min(cells)) for s, c in cells.items()
    }
    return {spot: cell for spot, cell in renamed.items() if cell != cells[spot]}


def plain_grid(old: Rota, calendar: Calendar, names: Sequence[str], sheet: str) -> Edit:
    """Names and days and nothing else: in a workbook on a new sheet, and otherwise alone."""
    days: Sequence[Cell] = calendar.dates or calendar.names
    rows: list[list[Cell]] = [[old.heading, *days]]
    rows += [[name, *[OPEN] * len(calendar)] for name in names]
    if old.table.workbook is None:
        return Edit(Table(old.table.file, rows, dialect=old.table.dialect, typed=frozenset(names)))
    cells = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
    return Edit(copied(old.table, sheet, bare=True), cells)
