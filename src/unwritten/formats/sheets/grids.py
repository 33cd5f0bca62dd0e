"""Find a grid in a table: its days, its names, and whether its cells hold codes or names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendars import Calendar, calendar_of
from unwritten.formats.sheets.headings import Heading, Parts, run_in
from unwritten.formats.sheets.layouts import (
    Content,
    Frame,
    Rota,
    column_called,
    require_sound,
    within,
)
from unwritten.formats.sheets.lines import Line, is_figure, sort_out
from unwritten.formats.sheets.words import OFF, ROLES, SHIFTS, says, says_only
from unwritten.formats.tables import (
    OPEN,
    Cell,
    Spot,
    Table,
    area_of,
    column_letters,
    key_of,
    text_of,
)

Lines = Sequence[Sequence[Cell]]
Run = dict[int, Heading]

_TOP = 60
"""The first headings stand within this many filled lines of the edge."""
_CERTAINTY = {"date": 2, "day": 2, "weekday": 1, "number": 0}


@dataclass
class _Block:
    """Headings, and the lines under them as far as the next headings."""

    headers: list[int]
    days: Run
    body: range = range(0)
    people: list[Line] = field(default_factory=list)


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
    blocks = [_Block([rows.start], slots, rows[1:])] if slots else []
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
        if anchor := _anchor(lines, bool(down)):
            certainty = _CERTAINTY[next(iter(anchor[1].values())).kind]
            found.append((len(anchor[1]) >= 5, certainty, -down, lines, anchor))
    for _, _, up, lines, anchor in sorted(found, key=lambda way: way[:3], reverse=True):
        blocks = _blocks(lines, *anchor)
        if area:
            wanted, days = area[::-1] if up else area
            for block in blocks:
                block.days = {k: day for k, day in block.days.items() if k in days}
                block.body = range(max(block.body.start, wanted.start), block.body.stop)
        blocks = [block for block in blocks if block.days]
        if rota := _Grid(table, lines, bool(up), options).read(blocks, content):
            return rota
    return None


def _anchor(lines: Lines, down: bool) -> tuple[int, Run] | None:
    """The line with the fullest run of days."""
    runs: list[tuple[int, Run]] = []
    filled = (k for k, line in enumerate(lines) if any(cell != "" for cell in line))
    for k, _ in zip(filled, range(_TOP), strict=False):
        run = run_in(enumerate(lines[k]))
        if len(run) < 2 or not _heads(run, lines[k], down):
            continue
        runs.append((k, run))
        if len(runs) == 4:
            break
    longest = max((len(run) for _, run in runs), default=0)
    full = [(k, run) for k, run in runs if len(run) >= 0.8 * longest]
    return max(full, key=lambda r: _CERTAINTY[next(iter(r[1].values())).kind], default=None)


def _heads(run: Run, line: Sequence[Cell], down: bool) -> bool:
    """Whether a run is more than chance, and more than a count of the people."""
    start = min(run)
    if run[start].kind == "number":
        above = line[start - 1] if start else ""
        spelled = run[start].unit and len(text_of(line[start])) > 3
        if down and not (spelled or says_only(above, ROLES["date"] | ROLES["round"])):
            return False
        if len(run) < 5 and (run[start].parts.day or 0) > 1:
            return False
    short = len(run) < 5 and run[start].kind in ("number", "weekday")
    return _fills(run, line, range(start, len(line) if short else max(run) + 1), 0.6)


def _fills(run: Run, line: Sequence[Cell], positions: Sequence[int], share: float) -> bool:
    return len(run) >= share * sum(text_of(line[k]) != "" for k in positions)


def _blocks(lines: Lines, anchor: int, days: Run) -> list[_Block]:
    """Headings may take several lines, and may come again: the same, or those of later days."""
    span, kind = range(min(days), max(days) + 1), next(iter(days.values())).kind
    blocks: list[_Block] = []
    for k, line in enumerate(lines):
        cells = line[span.start : span.stop]
        repeats = len(set(cells) - {""}) < min(4, len(cells) - cells.count(""))
        run = days if k == anchor else {} if repeats else run_in((p, line[p]) for p in span)
        if not run or (k != anchor and not _heads_again(run, line, days)):
            continue
        found = next(iter(run.values())).kind
        if found == kind and k != anchor and len(days) > 7:
            run = max(run, run_in(enumerate(line)), key=len)
        between = lines[blocks[-1].headers[-1] + 1 : k] if blocks else ()
        if blocks and not any(cell != "" for other in between for cell in other[span.start :]):
            block = blocks[-1]
            kinds = {day.kind for day in (*block.days.values(), *run.values())}
            if len(between) < 3 and (len(kinds) > 1 or not any(map(any, between))):
                block.headers.append(k)
                shared = run.keys() & block.days.keys()
                fuller = max(
                    block.days, run, key=lambda r: next(iter(r.values())).kind != "weekday"
                )
                block.days = {
                    p: block.days[p].with_(run[p]) if p in shared else day
                    for p, day in fuller.items()
                }
                continue
        if found != "number" or kind == "number" or abs(k - anchor) < 3 or _counts(run, blocks):
            blocks.append(_Block([k], dict(run)))
    for block, end in zip(blocks, [*(b.headers[0] for b in blocks[1:]), len(lines)], strict=True):
        block.body = range(block.headers[-1] + 1, end)
    return blocks


def _heads_again(run: Run, line: Sequence[Cell], days: Run) -> bool:
    """Codes can look like days (`M`, `7-15`), but a person's line has gaps between them."""
    spanned = [k for k in days if min(run) <= k <= max(run)]
    if len(run) < 0.85 * len(spanned) or not _fills(run, line, list(days), 0.8):
        return False
    if len(run) >= min(5, len(days)):
        return len(set(run.values())) >= min(len(run) - 2, 5)
    # The last block, or the first, may hold the few days that are left over.
    day, model = run[min(run)], days[min(days)]
    alike = day.kind == model.kind and bool(day.parts.year) == bool(model.parts.year)
    flush = min(run) == min(days) or max(run) == max(days)
    sure = day.kind == "day" or (day.kind == "date" and (len(run) > 1 or bool(day.parts.year)))
    return alike and flush and sure


def _counts(run: Run, blocks: Sequence[_Block]) -> bool:
    """Whether these numbers are those of days, in a sheet whose days have numbers."""
    return len(run) >= 7 and any(day.parts.day for b in blocks for day in b.days.values())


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

    def read(self, blocks: list[_Block], content: Content | None) -> Rota | None:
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
        periods = _periods(filled)
        calendar, order = self._calendar([period[0] for period in periods])
        lines, spots = self._spots(periods, notes)
        spots = [[row[k] for k in order] for row in spots]
        cells = self._cells(spots)
        above = [self.lines[k][names[0]] for k in range(filled[0].people[0].number)][::-1]
        heading = next((c for c in above[:3] if says(c, ROLES["person"] | ROLES["role"])), "")
        corner = heading or self.lines[filled[0].headers[-1]][names[0]]
        content = content or self._content(corner, lines, cells)
        headings = _headings(blocks, periods, order)
        frame = Frame(self.down, tuple(headings.values()), tuple(headings), names)
        return Rota(self.table, frame, calendar, lines, heading, content, cells, spots, (*notes,))

    def _drop_corner(self, block: _Block) -> None:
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

    def _name_positions(self, blocks: Sequence[_Block]) -> tuple[int, ...]:
        block = max(blocks, key=lambda block: len(block.body))
        first, last = min(block.days), max(block.days)
        headers = [self.lines[k] for k in range(block.headers[0], block.body.start + 1)[:-1]]
        chosen = self.options.role_columns().get("person") or self.options.role_columns().get(
            "role"
        )
        if chosen and not self.down:
            return (column_called(chosen, headers, self.table.source),)
        body = [self.lines[k] for k in block.body]
        busy = [line for line in body if any(cell != "" for cell in line[first : last + 1])] or body

        def merit(position: int) -> tuple[float, ...]:
            names = {key_of(line[position]) for line in busy} - {""}
            worded = [name for name in names if not is_figure(name)]
            headed = any(says(line[position], ROLES["person"]) for line in headers)
            digits = sum(any(map(str.isdigit, name)) for name in worded) > len(worded) / 2
            fit = len(worded) * (1.5 if headed else 1)
            return fit, headed, len(names), -digits, position if worded else -position

        beside = range(max(first - _TOP, 0), first) or range(last + 1, len(self.lines[0]))[:_TOP]
        best = max(beside, key=merit, default=None)
        if best is None or not merit(best)[2]:
            return ()
        for other in (best - 1, best + 1):
            # A first name and a surname.
            if other in beside and all(merit(k)[1] and merit(k)[0] for k in (best, other)):
                titles = [line[k] for line in headers for k in (best, other)]
                if sum("name" in key_of(title) for title in titles) == 2:
                    return min(best, other), max(best, other)
        return (best,)

    def _find_people(self, blocks: Sequence[_Block], names: tuple[int, ...]) -> Iterator[str]:
        banners = {
            first[self.down]
            for first, last in self.table.merged
            if first[not self.down] <= names[0] and last[not self.down] >= min(blocks[0].days)
        }
        left_out: list[Line] = []
        for block in blocks:
            lines = []
            for k in block.body:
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
        if listed:
            more = f" and {len(listed) - 6} more" if len(listed) > 6 else ""
            yield f"{self.table.source}: left out {', '.join(listed[:6])}{more}."

    def _require_headings(self, block: _Block, names: Sequence[int]) -> None:
        """A day whose heading is missing or mistyped must not vanish."""
        codes = {key for person in block.people for key in person.keys if not is_figure(key)}
        ends = range(max(min(block.days) - 1, 0), min(max(block.days) + 2, len(self.lines[0])))
        for position in (p for p in ends if p not in block.days and p not in names):
            keys = [key for p in block.people if (key := key_of(self.lines[p.number][position]))]
            known = sum(key in codes for key in keys)
            spots = [self.spot(k, position) for k in block.headers]
            texts = [text_of(self.table.rows[r][c]) for r, c in spots]
            inside = min(block.days) < position < max(block.days)
            datelike = any(text[:1].isdigit() or text[:1] == "#" for text in texts)
            unheaded = position > max(block.days) and not any(texts)
            if known > len(keys) / 2 and (inside or datelike or unheaded):
                for spot in spots:
                    require_sound(self.table, spot, "Enter the day.")
                spot, text = max(zip(spots, texts, strict=True), key=lambda pair: pair[1])
                held = f"holds {text}, which is not a day like those beside it" if text else ""
                raise InputError(f"{self.table.place(*spot)} {held or 'is empty'}. Enter the day.")

    def _calendar(self, blocks: Sequence[_Block]) -> tuple[Calendar, list[int]]:
        """The days in the order of time, and where each stands among the headings."""
        days = [(block, position) for block in blocks for position in block.days]

        def place(k: int) -> str:
            return self.table.place(*self.spot(days[k][0].headers[-1], days[k][1]))

        written = [" ".join(text_of(self.lines[k][p]) for k in b.headers).strip() for b, p in days]
        headings = [block.days[position] for block, position in days]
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
        self, periods: Sequence[Sequence[_Block]], notes: list[str]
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

    def _content(self, corner: Cell, lines: Sequence[str], cells: list[list[Cell]]) -> Content:
        if says(corner, ROLES["person"]) and not self.down:
            return "codes"
        idle = OFF | {OPEN, *map(key_of, (*self.options.off, *self.options.inputs))}
        days = [
            [k for c in day if (k := key_of(c)) not in idle] for day in zip(*cells, strict=True)
        ]
        keys = [key for day in days for key in day]
        values = set(keys)
        if _most([says(name, SHIFTS | ROLES["role"] | ROLES["person"]) for name in lines]) and (
            len(lines) == 1 or _most([says(name, SHIFTS) for name in lines])
        ):
            return "names"
        if says_only(corner, ROLES["role"] | ROLES["shift"]):
            return "names"
        if not keys:
            return "names" if self.down else "codes"
        if _most([len(k) == 1 or says(k, SHIFTS) or k[:1].isdigit() for k in keys]):
            return "codes"
        # A person is seldom in two places on one day, whereas several people share a shift.
        if sum(len(day) - len(set(day)) for day in days) > 0.15 * len(keys):
            return "codes"
        short = _most([len(key) <= 3 for key in keys])
        if len(values) > len(lines) and (self.down or not short):
            return "names"
        if short and not self.down:
            return "codes"
        raise InputError(
            f"{self.table.source}: the cells hold {', '.join(sorted(values)[:3])}, which may be "
            "shifts or people. Say which with --cells codes or --cells names."
        )


def _most(facts: Sequence[bool]) -> bool:
    return sum(facts) > len(facts) / 2


def _headings(
    blocks: Sequence[_Block], periods: Sequence[Sequence[_Block]], order: Sequence[int]
) -> dict[int, dict[int, int]]:
    """For each line of headings, where its days stand. Headings over nobody repeat those above."""
    days = sorted(range(len(order)), key=order.__getitem__)
    firsts: dict[int, int] = {}
    headings: dict[int, dict[int, int]] = {}
    first = 0
    for period in periods:
        firsts |= {block.headers[0]: first for block in period}
        first += len(period[0].days)
    first = 0
    for block in blocks:
        first = firsts.get(block.headers[0], first)
        headings |= {k: dict(zip(days[first:], block.days, strict=False)) for k in block.headers}
    return headings


def _periods(blocks: Sequence[_Block]) -> list[list[_Block]]:
    """The blocks, grouped by their days. The same headings over the same names are later days."""
    periods: list[list[_Block]] = []
    for block in blocks:
        earlier = periods[-1] if periods else []
        known = {key_of(person.name) for other in earlier for person in other.people}
        again = _most([key_of(person.name) in known for person in block.people])
        mine = [day.readings for day in block.days.values()]
        if earlier and not again and mine == [day.readings for day in earlier[0].days.values()]:
            earlier.append(block)
        else:
            periods.append([block])
    return periods
