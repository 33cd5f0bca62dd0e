"""The days of a grid, from the headings of its blocks."""

from __future__ import annotations

from calendar import monthrange
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import Calendar, calendar_of, to_date
from unwritten.formats.sheets.calendar.headings import LONGEST_MONTH, heading
from unwritten.formats.sheets.calendar.titles import months_in, over_a_month
from unwritten.formats.sheets.layouts import require_sound
from unwritten.formats.sheets.read.blocks import Block, Lines
from unwritten.formats.sheets.words import OFF, UNITS, plain
from unwritten.formats.tables import Cell, Spot, Table, column_letters, key_of, text_of
from unwritten.formats.tables.profile import is_figure

_LONGEST_CODE = 3
"""In a legend, a longer text is a meaning."""
_THREE_WEEKS = 21
"""Days that rise over more than this are a month, though it may lack its weekends."""
LONGEST_PAUSE = 180
"""A season may have a summer's break. A longer gap is a mistyped year."""
_LONGEST_SHUFFLED_PAUSE = 14
"""Among days that are out of order too, a longer gap is a mistyped month."""


@dataclass
class Dating:
    """A table, seen as lines: its rows, or its columns where days run down."""

    table: Table
    lines: Lines
    down: bool
    options: ReadOptions

    def spot(self, line: int, position: int) -> Spot:
        return (position, line) if self.down else (line, position)

    def called(self, line: int) -> str:
        return f"column {column_letters(line)}" if self.down else f"row {line + 1}"

    def require_headings(self, block: Block, names: Sequence[int], stride: int) -> None:
        """A day whose heading is missing or mistyped must not vanish."""
        codes = {key for person in block.people for key in person.keys if not is_figure(key)}
        ends = range(max(min(block.days) - 1, 0), min(max(block.days) + 2, len(self.lines[0])))
        taken = {*names, *(p + k for p in block.days for k in range(stride))}
        for position in sorted({*ends} - taken - {*self.table.hidden[not self.down]}):
            keys = [key for p in block.people if (key := key_of(self.lines[p.number][position]))]
            known = sum(key in codes for key in keys)
            spots = [self.spot(k, position) for k in block.headers]
            texts = [text_of(self.table.rows[r][c]) for r, c in spots]
            inside = min(block.days) < position < max(block.days)
            datelike = any(t[:1].isdigit() or t[:1] == "#" or heading(t) for t in texts)
            unheaded = position > max(block.days) and not any(texts)
            # In a legend beside the grid, each code stands once and is followed by its meaning.
            after = [self.lines[p.number][position + 1 : position + 2] for p in block.people]
            meanings = sum(len(text_of(cell)) > _LONGEST_CODE for cells in after for cell in cells)
            legend = len(set(keys)) == len(keys) == meanings
            if known > len(keys) / 2 and (inside or datelike or (unheaded and not legend)):
                for spot in spots:
                    require_sound(self.table, spot, "Enter the day.")
                spot, text = max(zip(spots, texts, strict=True), key=lambda pair: pair[1])
                held = f"holds {text}, which is not a day like those beside it" if text else ""
                raise InputError(f"{self.table.place(*spot)} {held or 'is empty'}. Enter the day.")

    def _title(self, block: Block) -> list[Cell]:
        """All that stands before the first day, and last the name of the sheet."""
        (top, left), rows = self.spot(block.top, min(block.days)), self.table.rows
        cells = [cell for row in rows[:top] for cell in row] + rows[top][:left]
        cells = [*(cell for cell in cells if cell != ""), self.table.sheet or ""]
        numbers = [day.parts.day or 0 for day in block.days.values()]
        monthly = numbers == sorted(numbers) and numbers[-1] - numbers[0] > _THREE_WEEKS
        return over_a_month(cells) if monthly else cells

    def drop_overhang(self, block: Block) -> None:
        """A form may have room for 31 days, and leave the last empty in a shorter month."""
        first = block.days[min(block.days)].parts
        if first.day != 1 or len(block.days) > LONGEST_MONTH:
            return
        if self.options.start:
            start = to_date(self.options.start, "--start")
            months = [(start.year, start.month)]
        elif first.year and first.month:
            months = [(first.year, first.month)]
        else:
            months = next(months_in(self._title(block)), [])
        length = max((monthrange(*month)[1] for month in months), default=LONGEST_MONTH)
        days = list(block.days.items())
        whole = [day.parts.day for _, day in days[:length]] == list(range(1, length + 1))
        if whole and all(key_of(cell) in OFF for p in block.people for cell in p.cells[length:]):
            block.days = dict(days[:length])

    def _require_one_month(
        self, dated: Callable[[Sequence[Cell]], Calendar], title: Sequence[Cell], tab: Cell
    ) -> None:
        """In a sheet that was copied from an earlier one, the title or the name may be stale."""
        titled, named = dated(title), dated([tab])
        months = [{date.month for date in calendar.dates} for calendar in (titled, named)]
        if all(months) and months[0].isdisjoint(months[1]):
            raise InputError(
                f"{self.table.source} starts on {titled.start} by its title, but on {named.start} "
                "by its name. Correct one of them, or give the first day with --start."
            )

    def calendar(self, blocks: Sequence[Block]) -> tuple[Calendar, list[int], str]:
        """The days in the order of time, where each stands among the headings, and any repeat."""
        days = [(block, position) for block in blocks for position in block.days]

        def place(k: int) -> str:
            return self.table.place(*self.spot(days[k][0].top, days[k][1]))

        written = [" ".join(text_of(self.lines[k][p]) for k in b.headers).strip() for b, p in days]
        headings = [block.days[position] for block, position in days]
        unit = UNITS.get(plain(self.lines[blocks[0].top][min(blocks[0].days) - 1]))
        if self.down and unit and headings[0].kind == "number":
            headings[0] = headings[0]._replace(unit=unit)
        *title, tab = self._title(blocks[0])
        calendar = calendar_of(headings, written, [*title, tab], self.options, place)
        if tab and calendar.start and headings[0].kind != "date" and not self.options.start:
            year = calendar.start.year
            self._require_one_month(
                lambda cells: calendar_of(headings, written, [*cells, year], self.options, place),
                title,
                tab,
            )
        offsets = calendar.offsets
        order = sorted(range(len(days)), key=offsets.__getitem__)
        shuffled = order not in (sorted(order), sorted(order, reverse=True))
        twice = ""
        for a, b in pairwise(order):
            if offsets[a] == offsets[b]:
                if written[a] != written[b] and ":" in written[a] + written[b]:
                    continue
                twice = twice or (
                    f"{place(b)} holds {written[b]} a second time. For a table with a row for "
                    "each duty, say what its columns hold: --roles date=A,person=B,shift=C."
                )
                # Two events on one date stand together. A date that comes back later is a slip.
                if abs(a - b) > 1 or _is_slip(offsets):
                    raise InputError(twice)
            if offsets[b] - offsets[a] > (_LONGEST_SHUFFLED_PAUSE if shuffled else LONGEST_PAUSE):
                k = a if 2 * order.index(a) < len(order) - 1 else b
                raise InputError(
                    f"{place(k)} holds {written[k]}, which is far from the other days."
                )
        return calendar.select(order), order, twice


def _is_slip(offsets: Sequence[int]) -> bool:
    """Whether one date stands twice, in the place of the only one that is missing."""
    return max(offsets) - min(offsets) + 1 == len(offsets) == len(set(offsets)) + 1
