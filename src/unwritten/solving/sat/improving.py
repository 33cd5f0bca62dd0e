"""From any solution to better ones, until the best is proven, progress stops or time is up."""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from unwritten.solving.sat import plans
from unwritten.solving.sat.engine import Attempt, Engine, Found
from unwritten.solving.sat.flat import Assignment, Part
from unwritten.solving.sat.neighbourhoods import Cut, Neighbourhoods
from unwritten.solving.sat.search import Searcher

_FIRST_SIZE, _GROWTH = 48.0, 1.2
_PIECES_AT_ONCE = 2
"""Fixed, since the result must not depend on the number of cores."""
_VARIABLES_AN_EFFORT = 100_000
"""Stands for the work of setting a search up, which the solver's clock leaves out."""


class Patience(NamedTuple):
    """When to give up."""

    effort: float
    """How long progress must have stalled, or else for a third of the whole search."""
    trifle: float
    """A gain of this share of all that was gained so far is no progress."""
    proving: float
    """The share of the effort that goes into searching the whole, which alone can end in proof."""


class _Step(NamedTuple):
    engine: Engine
    attempt: Attempt
    cut: Cut | None = None


def improve(
    searcher: Searcher,
    engines: Sequence[Engine],
    start: Assignment,
    around: Callable[[Part], Neighbourhoods],
    patience: Patience,
    deadline: float,
) -> list[Found]:
    """The best that is found for each part. `start` gives the cells of a solution."""
    completing = [Attempt(plans.PLAIN, 10.0, start, binding=True)]
    firsts = searcher.race([(engine, completing) for engine in engines], deadline)
    variables = sum(len(engine.part.domains) for engine in engines)
    climbs = [
        _Climb(searcher, engine, first, around, patience, len(engine.part.domains) / variables)
        for engine, first in zip(engines, firsts, strict=True)
    ]
    while time.monotonic() < deadline and (active := [c for c in climbs if c.hopeful()]):
        rounds = [climb.steps(max(_PIECES_AT_ONCE // len(active), 1)) for climb in active]
        lanes = [(step.engine, [step.attempt]) for steps in rounds for step in steps]
        results = iter(searcher.race(lanes, deadline))
        for climb, steps in zip(active, rounds, strict=True):
            climb.take([(step, next(results)) for step in steps])
    return [climb.best for climb in climbs]


class _Climb:
    """The search in one part: now the whole, now small pieces of it."""

    def __init__(
        self,
        searcher: Searcher,
        engine: Engine,
        first: Found,
        around: Callable[[Part], Neighbourhoods],
        patience: Patience,
        share: float,
    ) -> None:
        self.searcher, self.engine, self.best, self.around = searcher, engine, first, around
        self.patience = patience._replace(effort=patience.effort * share)
        self.wholes = plans.proving(engine.part, share)
        self.spent = self.spent_on_whole = self.gain = 0.0
        self.efforts, self.gains = [0.0], [0.0]
        self.sizes: dict[Cut, float] = {}
        self.yields: dict[Cut, float] = {}
        """What each cut has gained of late, for its effort."""

    @cached_property
    def neighbourhoods(self) -> Neighbourhoods:
        return self.around(self.engine.part)

    def hopeful(self) -> bool:
        since = self.spent - max(self.patience.effort, self.spent / 3)
        earlier = self.gains[max(bisect_right(self.efforts, since) - 1, 0)]
        stalled = since > 0 and self.gain - earlier <= self.patience.trifle * self.gain
        return self.best.verdict == "feasible" and not stalled

    def steps(self, pieces: int) -> list[_Step]:
        if len(self.efforts) <= 2 or self.spent_on_whole < self.patience.proving * self.spent:
            whole = next(self.wholes)
            hint = self.best.values if whole.most is None else None
            return [_Step(self.engine, whole._replace(hint=hint))]
        return [self._piece() for _ in range(pieces)]

    def _piece(self) -> _Step:
        chance, values, cuts = self.searcher.chance, self.best.values, self.neighbourhoods.cuts
        floor = max(self.yields.values(), default=0) / 4 or 1
        [cut] = chance.choices(cuts, [self.yields.get(cut, 4 * floor) + floor for cut in cuts])
        part = self.neighbourhoods.piece(cut, self.sizes.get(cut, _FIRST_SIZE), values, chance)
        attempt = chance.choice(plans.PIECEWISE)._replace(hint={k: values[k] for k in part.domains})
        return _Step(self.searcher.engine(part), attempt, cut)

    def take(self, results: Sequence[tuple[_Step, Found]]) -> None:
        """Keep the best change, and those others that do not touch it. Sideways counts too."""
        values, changed = self.best.values, list[int]()
        gains = [
            s.engine.part.cost(values) - s.engine.part.cost(f.values) if f.solved else -1
            for s, f in results
        ]
        for gain, (step, found) in sorted(zip(gains, results, strict=True), key=lambda p: -p[0]):
            effort = found.effort + len(step.engine.part.domains) / _VARIABLES_AN_EFFORT
            self.spent += effort
            change = {k: value for k, value in found.values.items() if value != values[k]}
            if gain >= 0 and (not changed or self.neighbourhoods.apart(changed, change)):
                values.update(change)
                changed += change
                self.gain += gain
            if step.cut is None:
                self.spent_on_whole += effort
                if found.verdict == "optimal":
                    self.best = Found("optimal", values)
            else:
                self._adapt(step.cut, found.verdict == "optimal", max(gain, 0) / (effort + 1e-3))
        self.efforts.append(self.spent)
        self.gains.append(self.gain)

    def _adapt(self, cut: Cut, easy: bool, rate: float) -> None:
        size = self.sizes.get(cut, _FIRST_SIZE) * (_GROWTH if easy else 1 / _GROWTH)
        self.sizes[cut] = min(max(size, 4), self.neighbourhoods.size)
        self.yields[cut] = 0.8 * self.yields.get(cut, rate) + 0.2 * rate
