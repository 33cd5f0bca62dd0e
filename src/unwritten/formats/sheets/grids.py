"""Find a grid in a table: its days, its names, and whether its cells hold codes or names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.blocks import (
    CERTAINTY,
    Block,
    Lines,
    anchor_in,
    blocks_in,
    headings_by_line,
    periods_of,
)
from unwritten.formats.sheets.calendars import Calendar, calendar_of
from unwritten.formats.sheets.contents import content_of
from unwritten.formats.sheets.headings import Heading, Parts, heading
from unwritten.formats.sheets.layouts import (
    Content,
    Frame,
    Rota,
    column_called,
    require_sound,
    within,
)
from unwritten.formats.sheets.lines import Line, is_figure, sort_out
from unwritten.formats.sheets.words import ROLES, UNITS, is_split_name, plain, says
from unwritten.formats.tables import Cell, Spot, Table, area_of, column_letters, key_of, text_of

_MARGIN = 60
"""Names stand within this many cells of the days."""


def find_grid(table: Table, options: ReadOptions, content: Content | None) -> Rota | None:
    if options.range is None:
        return _grid_in(table, table.rows, options, content)
    rows, columns = area_of(options.range, table)
    inside = within(table, rows, columns)
    if rota := _grid_in(table, inside, options, content):
        return rota
    # The range may leave out the headings and the names, or its headings may be no days.
    with_margins = within(table, range(rows.stop), range(columns.stop))
    if rota := _grid_in(table, with_margins, options, content, (rows, columns)):
        return rota
    slots = dict.fromkeys(columns[1:], Heading((Parts(),), unit="slot"))
    blocks = [Block([rows.start], slots, rows[1:])] if slots else []
    return _Grid(table, inside, False, options).read(blocks, content)


def _grid_in(
    table: Table,
    rows: Lines,
    options: ReadOptions,
    content: Content | None,
    area: tuple[range, range] | None = None,
) -> Rota | None:
    found = []
    for down, lines in enumerate((rows, list(zip(*rows, strict=True)))):
        if anchor := anchor_in(lines, bool(down)):
            certainty = CERTAINTY[next(iter(anchor[1].values())).kind]
            found.append((len(anchor[1]) >= 5, certainty, -down, lines, anchor))
    for _, _, up, lines, anchor in sorted(found, key=lambda way: way[:3], reverse=True):
        blocks = blocks_in(lines, *anchor)
        if up and len(blocks) == 1:
            # Columns come in any order, so the dates need not be the first.
            blocks[0].body = range(len(lines))
        if area:
            wanted, days = area[::-1] if up else area
            for block in blocks:
                block.days = {k: day for k, day in block.days.items() if k in days}
                block.body = range(max(block.body.start, wanted.start), block.body.stop)
        blocks = [block for block in blocks if block.days]
        if rota := _Grid(table, lines, bool(up), options).read(blocks, content):
            return rota
    return None


@dataclass
class _Grid:
    table: Table
    lines: Lines
    down: bool
    options: ReadOptions

    def spot(self, line: int, position: int) -> Spot:
        return (position, line) if self.down else (line, position)

    def called(self, line: int) -> str:
        return f"column {column_letters(line)}" if self.down else f"row {line + 1}"

    def read(self, blocks: list[Block], content: Content | None) -> Rota | None:
        for block in blocks:
            self._drop_corner(block)
        names = self._name_positions(blocks) if blocks else ()
        if not names:
            return None
        notes = list(self._find_people(blocks, names))
        filled = [block for block in blocks if block.people]
        if not filled:
            return None
        for block in filled:
            self._require_headings(block, names)
        periods = periods_of(filled)
        calendar, order = self._calendar([period[0] for period in periods])
        lines, spots = self._spots(periods, notes)
        spots = [[row[k] for k in order] for row in spots]
        cells = self._cells(spots)
        above = [self.lines[k][names[0]] for k in range(filled[0].people[0].number)][::-1]
        title = next((c for c in above[:3] if says(c, ROLES["person"] | ROLES["role"])), "")
        corner = title or self.lines[filled[0].headers[-1]][names[0]]
        headings = headings_by_line(blocks, periods, order)
        frame = Frame(self.down, tuple(headings.values()), tuple(headings), names)
        rota = Rota(self.table, frame, calendar, lines, title, "codes", cells, spots, (*notes,))
        return replace(rota, content=content or content_of(rota, corner, self.down, self.options))

    def _drop_corner(self, block: Block) -> None:
        """A date above the names says which month it is, and heads no day."""
        first, *others = block.days
        if self.down or not others or block.days[first].kind != "date":
            return
        body = [self.lines[k] for k in block.body]
        below = {key_of(line[first]) for line in body} - {""}
        codes = {key_of(cell) for line in body for cell in set(line[others[0] : others[-1] + 1])}
        margin = any(text_of(cell) for line in body for cell in line[:first])
        if not margin and 2 * len(below & codes) < len(below):
            del block.days[first]

    def _name_positions(self, blocks: Sequence[Block]) -> tuple[int, ...]:
        block = max(blocks, key=lambda block: len(block.body))
        first, last = min(block.days), max(block.days)
        headers = [self.lines[k] for k in block.headers]
        roles = self.options.role_columns()
        chosen = roles.get("person") or roles.get("role")
        if chosen and not self.down:
            return (column_called(chosen, headers, self.table.source),)
        body = [self.lines[k] for k in block.body if k not in block.headers]
        busy = [line for line in body if any(cell != "" for cell in line[first : last + 1])] or body

        def merit(position: int) -> tuple[float, ...]:
            names = {key_of(line[position]) for line in busy} - {""}
            worded = [name for name in names if not is_figure(name)]
            headed = any(says(line[position], ROLES["person"]) for line in headers)
            digits = sum(any(map(str.isdigit, name)) for name in worded) > len(worded) / 2
            fit = len(worded) * (1.5 if headed else 1)
            return fit, headed, len(names), -digits, position if worded else -position

        beside = (
            range(max(first - _MARGIN, 0), first) or range(last + 1, len(self.lines[0]))[:_MARGIN]
        )
        best = max(beside, key=merit, default=None)
        if best is None or not merit(best)[2]:
            return ()
        for other in (best - 1, best + 1):
            filled = other in beside and merit(other)[0]
            if filled and any(is_split_name(line[best], line[other]) for line in headers):
                return min(best, other), max(best, other)
        return (best,)

    def _find_people(self, blocks: Sequence[Block], names: tuple[int, ...]) -> Iterator[str]:
        banners = {
            first[self.down]
            for first, last in self.table.merged
            if first[not self.down] <= names[0] and last[not self.down] >= min(blocks[0].days)
        }
        left_out: list[Line] = []
        for block in blocks:
            lines = []
            for k in (k for k in block.body if k not in block.headers):
                line = self.lines[k]
                filled = sum(text_of(cell) != "" for cell in line if cell != "")
                if filled:
                    name = " ".join(text_of(line[p]) for p in names).strip()
                    cells = [line[p] for p in block.days]
                    lines.append(Line(k, name, cells, filled, k in banners))
            block.people, others = sort_out(lines, [p for b in blocks for p in b.people])
            left_out += others
            for person in block.people:
                spot = self.spot(person.number, names[0])
                require_sound(self.table, spot, "Enter a name.")
                if not person.name:
                    raise InputError(
                        f"{self.table.place(*spot)} is empty, though {self.called(person.number)} "
                        "is filled in. Enter a name, or leave it out with --range."
                    )
        listed = [
            self.called(line.number) + (f" ({line.name[:30]})" if line.name else "")
            for line in left_out
            if (line.name or line.keys) and not line.plainly_nobody
        ]
        busy = {key_of(p.name) for block in blocks for p in block.people if p.keys or p.broken}
        idle = dict.fromkeys(p.name for b in blocks for p in b.people if key_of(p.name) not in busy)
        if busy and idle:
            yield (
                f"{self.table.source}: nothing is entered for {listed_briefly(list(idle), 6)}. "
                "Such a line counts like the others, with every cell empty."
            )
        if listed:
            yield f"{self.table.source}: left out {listed_briefly(listed, 6)}."

    def _require_headings(self, block: Block, names: Sequence[int]) -> None:
        """A day whose heading is missing or mistyped must not vanish."""
        codes = {key for person in block.people for key in person.keys if not is_figure(key)}
        ends = range(max(min(block.days) - 1, 0), min(max(block.days) + 2, len(self.lines[0])))
        for position in (p for p in ends if p not in block.days and p not in names):
            keys = [key for p in block.people if (key := key_of(self.lines[p.number][position]))]
            known = sum(key in codes for key in keys)
            spots = [self.spot(k, position) for k in block.headers]
            texts = [text_of(self.table.rows[r][c]) for r, c in spots]
            inside = min(block.days) < position < max(block.days)
            datelike = any(t[:1].isdigit() or t[:1] == "#" or heading(t) for t in texts)
            unheaded = position > max(block.days) and not any(texts)
            if known > len(keys) / 2 and (inside or datelike or unheaded):
                for spot in spots:
                    require_sound(self.table, spot, "Enter the day.")
                spot, text = max(zip(spots, texts, strict=True), key=lambda pair: pair[1])
                held = f"holds {text}, which is not a day like those beside it" if text else ""
                raise InputError(f"{self.table.place(*spot)} {held or 'is empty'}. Enter the day.")

    def _calendar(self, blocks: Sequence[Block]) -> tuple[Calendar, list[int]]:
        """The days in the order of time, and where each stands among the headings."""
        days = [(block, position) for block in blocks for position in block.days]

        def place(k: int) -> str:
            return self.table.place(*self.spot(days[k][0].headers[-1], days[k][1]))

        written = [" ".join(text_of(self.lines[k][p]) for k in b.headers).strip() for b, p in days]
        headings = [block.days[position] for block, position in days]
        unit = UNITS.get(plain(self.lines[blocks[0].headers[-1]][min(blocks[0].days) - 1]))
        if self.down and unit and headings[0].kind == "number":
            headings[0] = headings[0]._replace(unit=unit)
        first = self.spot(blocks[0].headers[-1], min(blocks[0].days))
        rows = self.table.rows
        title = [cell for row in rows[: first[0]] for cell in row] + rows[first[0]][: first[1]]
        title = [cell for cell in (*title, self.table.sheet or "") if cell != ""]
        calendar = calendar_of(headings, written, title, self.options, place)
        offsets = calendar.offsets
        order = sorted(range(len(days)), key=offsets.__getitem__)
        shuffled = order not in (sorted(order), sorted(order, reverse=True))
        for a, b in pairwise(order):
            if offsets[a] == offsets[b]:
                raise InputError(
                    f"{place(b)} holds {written[b]} a second time. For a table with a row for "
                    "each duty, say what its columns hold: --roles date=A,person=B,shift=C."
                )
            if offsets[b] - offsets[a] > (14 if shuffled else 180):
                k = a if 2 * order.index(a) < len(order) - 1 else b
                raise InputError(
                    f"{place(k)} holds {written[k]}, which is far from the other days."
                )
        return calendar.select(order), order

    def _spots(
        self, periods: Sequence[Sequence[Block]], notes: list[str]
    ) -> tuple[tuple[str, ...], list[list[Spot | None]]]:
        names: dict[str, str] = {}
        spots: dict[str, list[Spot | None]] = {}
        first, total = 0, sum(len(period[0].days) for period in periods)
        for period in periods:
            seen: Counter[str] = Counter()
            for block, person in ((b, person) for b in period for person in b.people):
                name = person.name
                seen[key_of(name)] += 1
                if (times := seen[key_of(name)]) > 1:
                    name = f"{name} ({times})"
                    notes.append(
                        f"{self.table.source}: {person.name} stands again in "
                        f"{self.called(person.number)}, which is read as another, {name}."
                    )
                names.setdefault(key_of(name), name)
                row = spots.setdefault(key_of(name), [None] * total)
                row[first : first + len(block.days)] = [
                    self.spot(person.number, position) for position in block.days
                ]
            first += len(period[0].days)
        return tuple(names.values()), list(spots.values())

    def _cells(self, spots: Sequence[Sequence[Spot | None]]) -> list[list[Cell]]:
        rows = self.table.rows
        corners = {
            (r, c): rows[top][left]
            for (top, left), (bottom, right) in self.table.merged
            for r in range(top, min(bottom + 1, len(rows)))
            for c in range(left, min(right + 1, self.table.width))
        }
        return [[corners.get(s, rows[s[0]][s[1]]) if s else "" for s in line] for line in spots]
