"""Take out of a block what is headed like a day and is none, or is hidden and not in use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, product, takewhile

from unwritten.formats.sheets.calendar.headings import step_between
from unwritten.formats.sheets.read.blocks import Block, Lines
from unwritten.formats.sheets.words import OFF, WEEKDAYS, WEEKS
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
        while doubtful and _continues(block, doubtful[-1], {*doubtful}, coded):
            doubtful.pop()
        block.days = {p: day for p, day in block.days.items() if p not in doubtful}


def _may_be_total(block: Block, position: int, coded: Lines, usual: Collection[str]) -> bool:
    if position not in block.days or block.days[position].kind in ("date", "day"):
        return False
    cells = [line[position] for line in coded]
    return not any(map(_is_code, cells)) and bool({*map(key_of, cells)} - {*usual, ""})


def _continues(block: Block, position: int, doubtful: Collection[int], people: Lines) -> bool:
    """Whether a heading is the next day after those that are sure, or the day before them."""
    sure = [p for p in block.days if p not in doubtful]
    if len(sure) < 2:
        return False
    p, q = (sure[-1], position) if position > sure[-1] else (position, sure[0])
    days, a, b = [block.days[k] for k in sure], block.days[p], block.days[q]
    numbers = [day.parts.day or 0 for day in days]
    if a.parts.day is None or b.parts.day is None:
        follows = _is_next_weekday(a.weekday, b.weekday, [day.weekday for day in days])
    else:
        steps = {1, *map(step_between, numbers, numbers[1:])} - {0}
        follows = step_between(a.parts.day, b.parts.day) in steps
        if b.parts.day > a.parts.day:
            return follows
        # Beside a whole month, a count that starts anew is of weeks or of codes.
        follows &= a.parts.day >= _SHORTEST_MONTH and (numbers[0] > 1 or position < sure[0])
    # Totals headed `1, 2` or `M, T` may go on from the last day by chance.
    beside = q - p <= max(after - before for before, after in pairwise(sure))
    return follows and beside and not _counts_a_code(position, sure, people)


def _is_next_weekday(one: str, other: str, week: Sequence[str]) -> bool:
    """Where the days of a `week` come round again, they show which follows which."""
    if len(week) > len(WEEKDAYS):
        return (one, other) in pairwise(week)
    named = (pair for names in WEEKS for pair in product(names.get(one, ()), names.get(other, ())))
    return any((a + 1) % len(WEEKDAYS) == b for a, b in named)


def _counts_a_code(position: int, days: Sequence[int], people: Lines) -> bool:
    """Whether most figures here are how often each person has one code, or will be."""
    uses = [Counter(key_of(line[p]) for p in days) for line in people]
    cells = [line[position] for line in people]
    if all(cell == UNCALCULATED or OPEN in used for cell, used in zip(cells, uses, strict=True)):
        return all(cell != OPEN and cell != "" for cell in cells)
    fits = Counter(
        code
        for cell, used in zip(cells, uses, strict=True)
        for code, times in used.items()
        if key_of(cell) == str(times)
    )
    return 2 * max(fits.values(), default=0) > max(sum(key_of(c) not in OFF for c in cells), 2)


def _is_code(cell: Cell) -> bool:
    return bool(text_of(cell)) and cell != UNCALCULATED and not is_figure(cell)


def _drop_restart(block: Block, people: Lines) -> None:
    """Among codes that are numbers, totals start a new count after a gap, or hold other numbers."""
    numbers = [(p, day.parts.day or 0) for p, day in block.days.items()]
    for (p, a), (q, b) in pairwise(numbers[len(numbers) // 2 :]):
        if b >= a or _continues(block, q, {k for k in block.days if k >= q}, people):
            continue
        codes = {key_of(line[k]) for line in people for k in block.days if k <= p}
        later = [key for line in people for k in block.days if k > p and (key := key_of(line[k]))]
        if q - p > numbers[1][0] - numbers[0][0] or 2 * sum(k in codes for k in later) < len(later):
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
