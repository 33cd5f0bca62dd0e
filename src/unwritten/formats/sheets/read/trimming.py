"""Take out of a block what is headed like a day and is none, or is hidden and not in use."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from unwritten.formats.sheets.read.blocks import Block, Lines
from unwritten.formats.sheets.words import OFF
from unwritten.formats.tables import OPEN, Cell, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

_NOTHING = OFF | {OPEN}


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
    for end in (reversed(days), days):
        for position in end:
            cells = [line[position] for line in coded]
            dated = block.days[position].kind in ("date", "day")
            if dated or any(map(_is_code, cells)) or {*map(key_of, cells)} <= usual | {""}:
                break
            del block.days[position]


def _is_code(cell: Cell) -> bool:
    return bool(text_of(cell)) and cell != UNCALCULATED and not is_figure(cell)


def _drop_restart(block: Block, people: Lines) -> None:
    """Among codes that are numbers, totals start a new count after a gap, or hold other numbers."""
    numbers = [(p, day.parts.day or 0) for p, day in block.days.items()]
    for (p, a), (q, b) in pairwise(numbers[len(numbers) // 2 :]):
        if b >= a:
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
