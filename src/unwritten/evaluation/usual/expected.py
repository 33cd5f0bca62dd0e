"""What the usual levels come to on one grid: for its people, its days and its absences."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.supplied import day_numbers
from unwritten.evaluation.usual.grid import Grid
from unwritten.language.rosters.terms import DAY_KINDS, WEEKDAYS
from unwritten.language.signature import Role
from unwritten.theory import Cover, Levels, Line, Theory

NEVER = 2.0**-9
"""The level of a count that the past never showed. One such event is then 7.6 bits of surprise."""

_RECENT = 28
"""The days of the period before that show where somebody is in their cycle."""


def deviance(count: Array | float, level: Array | float) -> Array:
    """The bits of surprise at a count, were it a Poisson variable of that mean."""
    level = np.maximum(level, NEVER)
    return np.asarray(
        (count * np.log(np.maximum(count, NEVER) / level) - count + level) / np.log(2)
    )


class Expected:
    """Levels are pro rata to the cells that are not void in the grid."""

    def __init__(self, levels: Levels, grid: Grid) -> None:
        self.levels, self.grid = levels, grid
        self.present: Array = grid.codes != grid.void
        known = {line.name.casefold(): line for line in levels.lines if line.duties}
        self.own = [known.get(name.casefold()) for name in grid.lines]
        """What is usual for each line, or `None` for a newcomer."""
        self.lines = [own or self._newcomer(k) for k, own in enumerate(self.own)]

    def _newcomer(self, line: int) -> Line | None:
        """Like the others of their grade where a side table gives one, else like past newcomers."""
        axes = [
            (a,) for a in self.grid.variable.axes if not self.grid.instance.signature.is_time(a)
        ]
        classes = [
            parameter.values
            for parameter in self.grid.instance.parameters.values()
            if parameter.labels and parameter.role == "amount" and parameter.axes in axes
        ]
        alike = sum((values == values[line] for values in classes), np.zeros(len(self.own), int))
        best = max((n for own, n in zip(self.own, alike, strict=True) if own), default=0)
        peers = [own for own, n in zip(self.own, alike, strict=True) if own and n == best > 0]
        return average(peers) if peers else self.levels.newcomer

    @cached_property
    def strangers(self) -> frozenset[str]:
        """Names in the cells of a rota that the past did not have."""
        known = {code for line in self.levels.lines for code in line.duties}
        idle = {self.grid.variable.off, *self.grid.variable.inputs}
        named = self.grid.labels if self.grid.variable.noun else ()
        return frozenset(label for label in named if label not in known | idle)

    @cached_property
    def shares(self) -> Array:
        """By (line, code). A line of which nothing is known has none."""
        grid = self.grid
        shares = np.array(
            [[one.duties.get(c, 0.0) if one else 0.0 for c in grid.labels] for one in self.lines]
        )
        if grid.variable.noun:
            # Newcomers take as much of each role as its other holders, and leavers' turns go round.
            duties = grid.works[:-1]
            held = shares[:, duties]
            typical = held.sum(axis=1) / np.maximum((held > 0).sum(axis=1), 1)
            new = grid.among(tuple(self.strangers))[:-1]
            shares[:, new] = np.where(typical, typical, 1)[:, None]
            total = np.maximum(shares[:, duties].sum(axis=1), NEVER)
            shares[:, duties] *= ((1 - shares[:, ~duties].sum(axis=1)) / total)[:, None]
        return shares

    @cached_property
    def duties(self) -> Array:
        """How many days each line is expected to hold each code."""
        return np.asarray(self.shares * self.present.sum(axis=0)[:, None])

    @cached_property
    def working(self) -> Array:
        """By (day, line), the chance of working. It is NaN where nothing is known."""
        table = [
            [one.weekdays.get(day, np.nan) if one else np.nan for one in self.lines]
            for day in DAY_KINDS
        ]
        return np.asarray(np.array(table)[self.grid.kinds])

    @cached_property
    def hours(self) -> Array | None:
        """The length of each code, where a side table gives it."""
        return by_code(self.grid, "hours")

    def cover(self, cover: Cover) -> Array:
        """The level on each day. It is NaN on a kind of day that the past did not have."""
        overall = float(np.mean([*cover.means.values()])) if cover.means else np.nan
        usual = [cover.means.get(day, cover.means.get("any", np.nan)) for day in WEEKDAYS]
        holiday = usual[-1] if cover.holiday is None or not cover.means else cover.holiday
        return np.where(self.grid.holidays, holiday, np.array([*usual, overall])[self.grid.kinds])

    @cached_property
    def turns(self) -> Array:
        """By (day, line), the code whose turn it is, or `void`."""
        grid, turns = self.grid, np.full_like(self.grid.codes, self.grid.void)
        places = {c: k for k, c in enumerate(grid.labels) if c not in grid.variable.inputs}
        days = day_numbers(grid.instance, len(grid.days))
        for k, line in enumerate(self.own):
            if line and line.cycle:
                pattern = np.full(line.cycle, grid.void)
                for code, own in line.turns.items():
                    pattern[np.mod(own, line.cycle).astype(int)] = places.get(code, grid.void)
                if (shift := self._phase(pattern, grid.earlier[:, k], days[0])) is not None:
                    turns[:, k] = pattern[(days + shift) % line.cycle]
        return turns

    def _phase(self, pattern: Array, earlier: Array, first: int) -> int | None:
        """How far a line has moved in its cycle, going by the period before. Mostly it has not."""
        length, recent = len(pattern), earlier[-_RECENT:]
        weekly = not length % 7 and self.grid.kinds[0] < 7
        anchored = self.levels.dated == bool(self.grid.instance.dates) or (weekly and length == 7)
        shifts, known = np.arange(0, length, 7 if weekly else 1), recent != self.grid.void
        if known.sum() < 7:
            return 0 if anchored else None
        days = first - len(recent) + np.arange(len(recent))
        hits = ((pattern[(days + shifts[:, None]) % length] == recent) & known).sum(axis=1)
        moved = known.sum() - hits.max() < (known.sum() - hits[0]) / 2 - 1
        return int(shifts[hits.argmax()]) if moved or not anchored else 0


def history_of(theory: Theory) -> int:
    """How many days the levels were learned from."""
    days = theory.training.get("days")
    return days if isinstance(days, int) else 28


def by_code(grid: Grid, role: Role) -> Array | None:
    """What a table of shifts says of each duty, and 0 for the other codes and for `void`."""
    for parameter in grid.instance.parameters.values():
        if parameter.role == role:
            lengths = dict(zip(grid.variable.labels or (), parameter.values.tolist(), strict=True))
            return np.where(grid.works, [*(lengths.get(code, 0.0) for code in grid.labels), 0], 0.0)
    return None


def average(lines: list[Line], name: str = "") -> Line:
    def mean(tables: list[dict[str, float]], of_all: bool) -> dict[str, float]:
        totals, times = Counter[str](), Counter[str]()
        for table in tables:
            totals.update(table)
            times.update(table.keys())
        return {k: round(v / (len(tables) if of_all else times[k]), 5) for k, v in totals.items()}

    hours = [line.hours for line in lines if line.hours is not None]
    return Line(
        name,
        mean([line.duties for line in lines], True),
        mean([line.weekdays for line in lines], False),
        round(sum(hours) / len(hours), 3) if hours else None,
    )
