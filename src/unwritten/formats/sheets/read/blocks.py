"""Find the lines of a grid that head its days, which cut it into blocks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from unwritten.formats.sheets.calendar.headings import (
    Heading,
    heading,
    headings_in,
    run_in,
    step_between,
)
from unwritten.formats.sheets.read.lines import Line
from unwritten.formats.sheets.words import ROLES, says_only
from unwritten.formats.tables import Cell, key_of, text_of

Lines = Sequence[Sequence[Cell]]
Run = dict[int, Heading]

_TOP = 60
"""The first headings stand within this many filled lines of the edge."""
CERTAINTY = {"date": 2, "day": 2, "weekday": 1, "number": 0}


@dataclass
class Block:
    """Headings, and the lines under them as far as the next headings."""

    headers: list[int]
    days: Run
    body: range = range(0)
    people: list[Line] = field(default_factory=list)

    @property
    def top(self) -> int:
        """The last line of headings or, if there are none, the first of the body."""
        return self.headers[-1] if self.headers else self.body.start


def anchor_in(lines: Lines, down: bool) -> tuple[int, Run] | None:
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
    return max(full, key=lambda r: CERTAINTY[next(iter(r[1].values())).kind], default=None)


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
    if short and sum(text_of(cell) != "" for cell in line[:start]) > 4:
        return False  # These are the last few codes in somebody's line.
    return _fills(run, line, range(start, len(line) if short else max(run) + 1), 0.6)


def _fills(run: Run, line: Sequence[Cell], positions: Sequence[int], share: float) -> bool:
    return len(run) >= share * sum(text_of(line[k]) != "" for k in positions)


def blocks_in(lines: Lines, anchor: int, days: Run) -> list[Block]:
    """Headings may take several lines, and may come again: the same, or those of later days."""
    span, kind = range(min(days), max(days) + 1), next(iter(days.values())).kind
    blocks: list[Block] = []
    for k, line in enumerate(lines):
        cells = line[span.start : span.stop]
        repeats = len(set(cells) - {""}) < min(4, len(cells) - cells.count(""))
        run = days if k == anchor else {} if repeats else run_in((p, line[p]) for p in span)
        left_over = _left_over(line, lines, days, blocks) if k > anchor else {}
        run = left_over or run
        if not run or not (k == anchor or left_over or _heads_again(run, line, days, k < anchor)):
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
        near = left_over or abs(k - anchor) < 3
        if found != "number" or kind == "number" or near or _counts(run, blocks):
            blocks.append(Block([k], dict(run)))
    for block in blocks[1:]:
        _take_weekdays(lines, block)
    for block, end in zip(blocks, [*(b.headers[0] for b in blocks[1:]), len(lines)], strict=True):
        block.body = range(block.headers[-1] + 1, end)
    return blocks


def _take_weekdays(lines: Lines, block: Block) -> None:
    """A few weekdays are too few to be found alone, but not when they stand by their numbers."""
    if len(block.days) >= 5:
        return
    for k in (block.headers[0] - 1, block.headers[-1] + 1):
        found = {p: day for p in block.days if k < len(lines) and (day := heading(lines[k][p]))}
        named = [day.weekday for day in found.values() if day.kind == "weekday"]
        margin = lines[k][: min(block.days)] if found else ()
        bare = all(
            not text_of(cell) or says_only(cell, ROLES["person"] | ROLES["date"]) for cell in margin
        )
        if len(named) == len(block.days) and bare:
            block.headers = sorted([*block.headers, k])
            block.days = {p: day.with_(found[p]) for p, day in block.days.items()}


def _heads_again(run: Run, line: Sequence[Cell], days: Run, above: bool) -> bool:
    """Codes can look like days (`M`, `7-15`), but a person's line has gaps between them."""
    spanned = [k for k in days if min(run) <= k <= max(run)]
    if len(run) < 0.85 * len(spanned) or not _fills(run, line, list(days), 0.8):
        return False
    if len(run) >= min(5, len(days)):
        return len(set(run.values())) >= min(len(run) - 2, 5)
    # The last block, or the first, may hold the few days that are left over.
    day, model = run[min(run)], days[min(days)]
    alike = day.kind == model.kind and bool(day.parts.year) == bool(model.parts.year)
    flush = max(run) == max(days) or (min(run) == min(days) and (len(run) > 2 or not above))
    # `N1` is a Sunday in Polish, and a night almost everywhere.
    named = day.kind == "day" and (len(day.weekday) > 1 or len(set(run.values())) > 1)
    sure = named or (day.kind == "date" and (len(run) > 1 or bool(day.parts.year)))
    return alike and flush and sure


def _left_over(line: Sequence[Cell], lines: Lines, days: Run, blocks: Sequence[Block]) -> Run:
    """The headings of a short last block, which go on from those of the block before."""
    if line[max(days)] != "" or not heading(line[min(days)]):
        return {}
    before = next((b for b in reversed(blocks) if b.days[max(b.days)].parts.day), None)
    run, start = headings_in((p, line[p]) for p in days), min(days)
    if before is None:
        # Weekdays alone start each block as they start the first.
        same = all(day == days[p] and len(day.weekday) > 1 for p, day in run.items())
        return run if same and start in run and _fills(run, line, list(days), 1) else {}
    last = before.days[max(before.days)]
    numbers = [day.parts.day or 0 for day in (last, *run.values())]
    flush = list(run) == list(days)[: len(run)] and _fills(run, line, list(days), 1)
    margins = [[""] * start, *([*map(key_of, lines[k][:start])] for k in before.headers)]
    # A person's codes may count on too, by chance. Headings start as those above, or are dates.
    alike = [*map(key_of, line[:start])] in margins or all(h.kind == "date" for h in run.values())
    return run if flush and alike and {*map(step_between, numbers, numbers[1:])} == {1} else {}


def _counts(run: Run, blocks: Sequence[Block]) -> bool:
    """Whether these numbers are those of days, in a sheet whose days have numbers."""
    return len(run) >= 7 and any(day.parts.day for b in blocks for day in b.days.values())


def headings_by_line(
    blocks: Sequence[Block], periods: Sequence[Sequence[Block]], order: Sequence[int]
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


def periods_of(blocks: Sequence[Block]) -> list[list[Block]]:
    """The blocks, grouped by their days. The same headings over the same names are later days."""
    periods: list[list[Block]] = []
    for block in blocks:
        earlier = periods[-1] if periods else []
        known = {key_of(person.name) for other in earlier for person in other.people}
        again = 2 * sum(key_of(p.name) in known for p in block.people) > len(block.people)
        mine = [day.readings for day in block.days.values()]
        if earlier and not again and mine == [day.readings for day in earlier[0].days.values()]:
            earlier.append(block)
        else:
            periods.append([block])
    return periods
