"""Find a grid in a table: its days, its names, and whether its cells hold codes or names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.headings import Heading, Parts
from unwritten.formats.sheets.folds import Fold
from unwritten.formats.sheets.layouts import (
    Content,
    Frame,
    Rota,
    column_called,
    require_sound,
)
from unwritten.formats.sheets.read.blocks import (
    CERTAINTY,
    Block,
    Lines,
    anchor_in,
    blocks_in,
    headings_by_line,
    periods_of,
)
from unwritten.formats.sheets.read.contents import content_of
from unwritten.formats.sheets.read.dating import Dating
from unwritten.formats.sheets.read.lines import Line, sort_out
from unwritten.formats.sheets.read.people import Reader, name_positions
from unwritten.formats.sheets.read.sharing import with_a_line_for_each
from unwritten.formats.sheets.read.trimming import drop_corner, drop_hidden, drop_summaries
from unwritten.formats.sheets.words import ROLES, says, says_only
from unwritten.formats.tables import (
    Cell,
    Spot,
    Table,
    area_of,
    key_of,
)
from unwritten.formats.tables.profile import within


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
    return _unheaded(table, inside, rows, columns, options, content)


def _unheaded(
    table: Table,
    lines: Lines,
    rows: range,
    columns: range,
    options: ReadOptions,
    content: Content | None,
) -> Rota | None:
    """A range with names in its first column. Its first row may be a person's, or head slots."""
    first, *others = ([key for c in columns[1:] if (key := key_of(lines[r][c]))] for r in rows)
    codes = {key for keys in others for key in keys}
    headed = len(first) == len(columns) - 1 and 2 * sum(key in codes for key in first) < len(first)
    unit = "slot" if headed and not options.start else "day"
    days = dict.fromkeys(columns[1:], Heading((Parts(),), unit=unit))
    blocks = [Block([rows.start] * headed, days, rows[headed:])] if days else []
    return _Grid(table, lines, False, options).read(blocks, content)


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


class _Grid(Dating):
    def read(self, blocks: list[Block], content: Content | None) -> Rota | None:
        for block in blocks:
            if not self.down:
                drop_corner(self.lines, block)
        names = self._name_positions(blocks) if blocks else ()
        if not names:
            return None
        for block in blocks:
            drop_summaries(self.lines, block, names[0])
        banners = frozenset(
            first[self.down]
            for first, last in self.table.merged
            if first[not self.down] <= names[0] and last[not self.down] >= min(blocks[0].days)
        )
        reader = Reader(self.lines, self.down, names, banners)
        fold = reader.fold(blocks)
        if len(fold) > 1 and "code" in fold.parts:
            # The first cells tell whether these are names, of which each has a line of its own.
            main = fold.parts.index("code")
            first = Fold(
                fold.axis, tuple("code" if k == main else "remark" for k in range(len(fold)))
            )
            trial = self._rota(deepcopy(blocks), reader, first, content)
            if trial and trial.content == "names":
                return self._rota(blocks, reader, Fold(), "names", inherit=True)
        return self._rota(blocks, reader, fold, content or ("codes" if len(fold) > 1 else None))

    def _rota(
        self,
        blocks: list[Block],
        reader: Reader,
        fold: Fold,
        content: Content | None,
        inherit: bool = False,
    ) -> Rota | None:
        names = reader.names
        notes = list(self._find_people(blocks, reader, fold, inherit))
        filled = [block for block in blocks if block.people and block.days]
        if not filled:
            return None
        for block in filled:
            self.drop_overhang(block)
            self.require_headings(block, names, len(fold) if fold.axis != self.down else 1)
        if len(fold) > 1 and fold.parts[-1] != "to":
            parts = ", ".join(part.replace("follows", "not read") for part in fold.parts)
            notes.append(f"{self.table.source}: each entry has {len(fold)} cells ({parts}).")
        periods = periods_of(filled)
        calendar, order, twice = self.calendar([period[0] for period in periods])
        lines, spots, again = self._spots(periods)
        spots = [[row[k] for k in order] for row in spots]
        cells = self._cells(spots, fold)
        above = [self.lines[k][names[0]] for k in range(filled[0].people[0].number)][::-1]
        title = next((c for c in above[:3] if says(c, ROLES["person"] | ROLES["role"])), "")
        corner = title or next((self.lines[k][names[0]] for k in filled[0].headers[-1:]), "")
        headings = headings_by_line(blocks, periods, order) if blocks[0].headers else {}
        frame = Frame(self.down, tuple(headings.values()), tuple(headings), names)
        rota = Rota(self.table, frame, calendar, lines, title, "codes", cells, spots, (*notes,))
        rota = replace(
            rota, fold=fold, content=content or content_of(rota, corner, self.down, self.options)
        )
        if twice:
            rota = _of_events(rota, twice)
        if again and rota.content == "codes":
            raise InputError(again)
        return with_a_line_for_each(rota) if rota.content == "names" else rota

    def _name_positions(self, blocks: Sequence[Block]) -> tuple[int, ...]:
        block = max(blocks, key=lambda block: len(block.body))
        roles = self.options.role_columns()
        chosen = roles.get("person") or roles.get("role")
        if chosen and not self.down:
            headers = [self.lines[k] for k in block.headers] or [[""] * len(self.lines[0])]
            return (column_called(chosen, headers, self.table.source),)
        return name_positions(self.lines, block)

    def _find_people(
        self, blocks: Sequence[Block], reader: Reader, fold: Fold, inherit: bool
    ) -> Iterator[str]:
        left_out: list[Line] = []
        depth = len(fold) if fold.axis == self.down else 1
        for block in blocks:
            earlier = [person for other in blocks for person in other.people]
            block.people, others = sort_out(reader.read(block, fold, inherit), earlier, depth)
            left_out += others
        if drop_hidden(blocks, *self.table.hidden[:: -1 if self.down else 1]):
            yield (
                f"{self.table.source}: the shifts in hidden lines count, and are never changed. "
                "A new period has none there."
            )
        for person in (person for block in blocks for person in block.people):
            spot = self.spot(person.number, reader.names[0])
            require_sound(self.table, spot, "Enter a name.")
            if not person.name:
                raise InputError(
                    f"{self.table.place(*spot)} is empty, though {self.called(person.number)} "
                    "is filled in. Enter a name, or leave it out with --range."
                )
            if person.size < len(fold):
                raise InputError(
                    f"{self.table.place(*spot)}: {person.name} has fewer lines than others, who "
                    f"have {depth}. Give everybody as many."
                )
        listed = [
            self.called(line.number) + (f" ({line.name[:30]})" if line.name else "")
            for line in left_out
            if (line.name or line.keys) and not line.plainly_nobody
        ]
        if listed:
            yield f"{self.table.source}: left out {listed_briefly(listed, 6)}."

    def _spots(
        self, periods: Sequence[Sequence[Block]]
    ) -> tuple[tuple[str, ...], list[list[Spot | None]], str]:
        """The names, the spots of each, and what is wrong if these are people and one recurs."""
        again, namesakes = "", set(map(key_of, self.options.namesakes))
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
                if times > 1 and not again and key_of(person.name) not in namesakes:
                    again = (
                        f"{self.table.source}: {person.name} stands again in "
                        f"{self.called(person.number)}. If that is one person, put the shifts on "
                        f'one line. If they are two, add --namesakes "{person.name}".'
                    )
                names.setdefault(key_of(name), name)
                row = spots.setdefault(key_of(name), [None] * total)
                row[first : first + len(block.days)] = [
                    self.spot(person.number, position) for position in block.days
                ]
            first += len(period[0].days)
        return tuple(names.values()), list(spots.values()), again

    def _cells(self, spots: Sequence[Sequence[Spot | None]], fold: Fold) -> list[list[Cell]]:
        rows = self.table.rows
        corners = {
            (r, c): rows[top][left]
            for (top, left), (bottom, right) in self.table.merged
            for r in range(top, min(bottom + 1, len(rows)))
            for c in range(left, min(right + 1, self.table.width))
        }

        def at(spot: Spot) -> Cell:
            inside = spot[0] < len(rows) and spot[1] < len(rows[0])
            return corners.get(spot, rows[spot[0]][spot[1]]) if inside else ""

        def joined(spot: Spot) -> Cell:
            return fold.joined([*map(at, fold.spots(spot))])

        entry = joined if len(fold) > 1 else at
        return [[entry(spot) if spot else "" for spot in line] for line in spots]


def _of_events(rota: Rota, twice: str) -> Rota:
    """A date may stand twice over roles. A line that says which event is which is no role."""
    captions = {k for k, name in enumerate(rota.lines) if says_only(name, ROLES["shift"])}
    kept = [k for k in range(len(rota.lines)) if k not in captions]
    duties = any(says_only(name, ROLES["person"]) for name in rota.lines)
    down = isinstance(rota.layout, Frame) and rota.layout.down
    if duties or rota.content != "names" or not down or (captions and len(kept) < 2):
        raise InputError(twice)
    lines, cells = tuple(rota.lines[k] for k in kept), [rota.cells[k] for k in kept]
    return replace(rota, lines=lines, cells=cells, spots=[rota.spots[k] for k in kept])
