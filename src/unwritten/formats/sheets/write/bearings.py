"""Where a person, a day or a column of one period's grid stands in that of another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.tables import Spot, key_of
from unwritten.formats.tables.references import references_in
from unwritten.formats.tables.table import EXTENT

_HANDOVER = 7
"""So many days at the end of a period may be read for being its last, whatever their dates."""


class NoCounterpartError(Exception):
    """The other sheet has no cell that surely means the same."""


class Owner(NamedTuple):
    name: str
    part: int
    """Which of the person's lines it is."""


class Bearings:
    """A line is a person's row, and a place is a day's column, or the other way round."""

    def __init__(self, rota: Rota) -> None:
        assert isinstance(rota.layout, Frame)
        self.table, self.frame, self.axis = rota.table, rota.layout, int(rota.layout.down)
        self.lines: dict[Owner, int] = {}
        days: set[int] = set()
        for name, spots in zip(rota.lines, rota.spots, strict=True):
            cells = [cell for spot in spots if spot for cell in rota.fold.spots(spot)]
            days.update(cell[1 - self.axis] for cell in cells)
            for part, line in enumerate(sorted({cell[self.axis] for cell in cells})):
                self.lines[Owner(key_of(name), part)] = line
        self.owners = {line: owner for owner, line in self.lines.items()}
        self.people, self.days = sorted(self.owners), sorted(days)
        grid = list(zip(*rota.table.rows, strict=True)) if self.axis else rota.table.rows
        self.titles = {
            p: " ".join(key_of(grid[k][p]) for k in self.frame.headers).strip()
            for p in range(len(grid[0]))
            if p not in days and p not in self.frame.names
        }
        """The heading of each place that holds neither days nor names."""

    def holds_name(self, spot: Spot) -> bool:
        return spot[self.axis] in self.owners and spot[1 - self.axis] in self.frame.names

    def topics(self, formula: str, sheet: str | None) -> set[str | None]:
        """The headings of what a formula reads here. `None` stands for all the days."""
        found: set[str | None] = set()
        for span in (r.span(1 - self.axis) for r in references_in(formula) if r.sheet == sheet):
            if self.days[0] in span and self.days[-1] in span:
                found.add(None)
            elif len(span) == 1 and span[0] in self.titles:
                found.add(self.titles[span[0]] or str(span[0] - self.days[-1]))
        return found

    def lines_in(self, other: Bearings, ends: Sequence[int]) -> list[int]:
        """The ends of an area there that has the same people, or all if this one has all."""
        inside = [self.owners[k] for k in self.people if ends and min(ends) <= k <= max(ends)]
        if other is self:
            return list(ends)
        if len(inside) in (0, len(self.people)):
            return [_alike(k, self.people, other.people, self.axis) for k in ends]
        lines = sorted(other.lines.get(owner, -1) for owner in inside)
        if lines[0] < 0 or sum(lines[0] <= k <= lines[-1] for k in other.people) > len(lines):
            raise NoCounterpartError
        return [lines[0], lines[-1]][: len(ends)]

    def place_in(self, other: Bearings, ends: Sequence[int]) -> list[int]:
        """The places there that have the same headings, or are the same end of the period."""
        if other is self:
            return list(ends)
        within = any(p in self.days[1:-1] for p in ends) and len(self.days) != len(other.days)
        if other.axis != self.axis or (within and min(ends) < self.days[-_HANDOVER:][0]):
            raise NoCounterpartError
        return [self._place_in(other, place) for place in ends]

    def _place_in(self, other: Bearings, place: int) -> int:
        if place in self.frame.names:
            return other.frame.names[min(self.frame.names.index(place), len(other.frame.names) - 1)]
        alike, title = _alike(place, self.days, other.days, 1 - self.axis), self.titles.get(place)
        there = other.titles.get(alike)
        if not title or there == title:
            return alike
        found = [p for p, heading in other.titles.items() if heading == title]
        if len(found) == 1:
            return found[0]
        # A heading may name its month, as `Total Feb` does.
        if there and there not in self.titles.values() and {*there.split()} & {*title.split()}:
            return alike
        raise NoCounterpartError


def _alike(k: int, before: Sequence[int], after: Sequence[int], axis: int) -> int:
    """The line or place that stands as far from the nearer end of the grid."""
    step = after[-1] - before[-1] if 2 * k > before[0] + before[-1] else after[0] - before[0]
    return min(max(k + step, 0), EXTENT[axis] - 1)
