"""Take out of a block what is headed like a day and is none, or is hidden and not in use."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise, product, takewhile

from unwritten.formats.sheets.calendar.headings import step_between
from unwritten.formats.sheets.read.blocks import Block, Lines
from unwritten.formats.sheets.words import OFF, WEEKDAYS, WEEKS, plain
from unwritten.formats.tables import OPEN, Cell, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

_NOTHING = OFF | {OPEN}
_SHORTEST_MONTH = 28


def drop_corner(lines: Lines, block: Block) -> None:
    """A date above the names says which month it is, and heads no day."""
    first, *others = block.days
    if not others or block.days[first].kind != "date":
        return
    body = [lines[k] for k in block.body]
    below = {key_of(line[first]) for line in body} - {""}
    codes = {key_of(cell) for line in body for cell in set(line[others[0] : others[-1] + 1])}
    margin = any(text_of(cell) for line in body for cell in line[:first])
    if not margin and 2 * len(below & codes) < len(below):
        del block.days[first]


def drop_summaries(lines: Lines, block: Block, name: int) -> None:
    """Totals at either end may be headed like days: `1, 2, 3`, or `M, T` after their codes."""
    days = list(block.days)
    if len(days) < 5:
        return
    middle = days[len(days) // 4 : len(days) // 2 + 1]
    named = (lines[k] for k in block.body if text_of(lines[k][name]))
    coded = [line for line in named if any(_is_code(line[p]) for p in middle)]
    usual = {key_of(line[p]) for line in coded for p in middle}
    if len(coded) < 2 or any(is_figure(key) for key in usual - {"0"}):
        if block.days[days[-1]].kind == "number":
            _drop_restart(block, [lines[k] for k in block.body if text_of(lines[k][name])])
        return
    for end in (days[::-1], days):
        # From the outside in, as far as the first that holds codes.
        doubtful = list(takewhile(lambda p: _may_be_total(block, p, coded, usual), end))
        while doubtful and _continues(block, doubtful[-1], {*doubtful}):
            if _counts_its_code(block, doubtful[-1], coded):
                break
            doubtful.pop()
        block.days = {p: day for p, day in block.days.items() if p not in doubtful}


def _may_be_total(block: Block, position: int, coded: Lines, usual: Collection[str]) -> bool:
    if position not in block.days or block.days[position].kind in ("date", "day"):
        return False
    cells = [line[position] for line in coded]
    return not any(map(_is_code, cells)) and bool({*map(key_of, cells)} - {*usual, ""})


def _continues(block: Block, position: int, doubtful: Collection[int]) -> bool:
    """Whether a heading is the next day after those that are sure, or the day before them."""
    sure = [day for p, day in block.days.items() if p not in doubtful]
    if len(sure) < 2:
        return False
    day, last = block.days[position], any(p < position for p in block.days.keys() - doubtful)
    a, b = (sure[-1], day) if last else (day, sure[0])
    if a.parts.day is None or b.parts.day is None:
        pairs = {(one.weekday, other.weekday) for one, other in pairwise(sure)}
        named = (product(week.get(a.weekday, ()), week.get(b.weekday, ())) for week in WEEKS)
        # Where the days come round again, they show which follows which.
        if len(sure) > len(WEEKDAYS):
            return (a.weekday, b.weekday) in pairs
        return any((x + 1) % len(WEEKDAYS) == y for ways in named for x, y in ways)
    numbers = [other.parts.day or 0 for other in sure]
    # Beside a whole month, a count that starts anew is of weeks or of codes.
    anew = b.parts.day < a.parts.day and numbers[0] == 1 and numbers[-1] >= _SHORTEST_MONTH
    steps = {1, *map(step_between, numbers, numbers[1:])} - {0}
    return not anew and step_between(a.parts.day, b.parts.day) in steps


def _counts_its_code(block: Block, position: int, coded: Lines) -> bool:
    """`M` after a Sunday is no Monday if it has a figure for just those who work `M`."""
    code = block.days[position].weekday
    working = [any(plain(line[p]) == code for p in block.days) for line in coded]
    figures = [key_of(line[position]) not in ("", "0") for line in coded]
    return bool(code) and working == figures


def _is_code(cell: Cell) -> bool:
    return bool(text_of(cell)) and cell != UNCALCULATED and not is_figure(cell)


def _drop_restart(block: Block, people: Lines) -> None:
    """Among codes that are numbers, totals start a new count after a gap, or hold other numbers."""
    numbers = [(p, day.parts.day or 0) for p, day in block.days.items()]
    for (p, a), (q, b) in pairwise(numbers[len(numbers) // 2 :]):
        apart = q - p > numbers[1][0] - numbers[0][0]
        if b >= a or (not apart and _continues(block, q, {k for k in block.days if k >= q})):
            continue
        codes = {key_of(line[k]) for line in people for k in block.days if k <= p}
        later = [key for line in people for k in block.days if k > p and (key := key_of(line[k]))]
        if apart or 2 * sum(k in codes for k in later) < len(later):
            block.days = {k: day for k, day in block.days.items() if k <= p}


def drop_hidden(blocks: Sequence[Block], lines: Collection[int], days: Collection[int]) -> bool:
    """Nothing is to go where it is not seen. Returns whether a hidden line with shifts stays."""
    hidden = [person for block in blocks for person in block.people if person.number in lines]
    busy = {key_of(person.name) for person in hidden if person.keys.keys() - _NOTHING}
    for block in blocks:
        block.people = [p for p in block.people if p not in hidden or key_of(p.name) in busy]
        block.days = {
            position: day
            for k, (position, day) in enumerate(block.days.items())
            if position not in days or {key_of(p.cells[k]) for p in block.people} - _NOTHING
        }
    return bool(busy)
