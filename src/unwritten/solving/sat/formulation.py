"""Sentences about one instance as constraints, and the search for cells that meet them."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from unwritten.data.instance import Instance
from unwritten.evaluation.boundary import Boundary
from unwritten.language.nodes import Node
from unwritten.solving.fractions import whole_multiples
from unwritten.solving.sat import plans
from unwritten.solving.sat.encoding import Encoding, Linear, combine
from unwritten.solving.sat.engine import Attempt, Engine, Found, Verdict
from unwritten.solving.sat.flat import Assignment, Constraint, Objective, Part
from unwritten.solving.sat.improving import Patience, improve
from unwritten.solving.sat.neighbourhoods import Neighbourhoods
from unwritten.solving.sat.search import Searcher
from unwritten.solving.sat.shortfall import shortfall
from unwritten.solving.sat.terms import Options, Value
from unwritten.solving.starts import symmetric_starts
from unwritten.solving.unroll import unroll_across, unroll_rule

Column = list[int]
"""A value for every cell."""

_FINEST_WEIGHT = 10**6


class Answer(NamedTuple):
    """What a search for all cells came to."""

    verdict: Verdict
    column: Column | None = None
    culprit: Part | None = None
    """The part that has no solution."""


class Formulation:
    """One instance whose cells have these options."""

    def __init__(
        self,
        instance: Instance,
        options: Sequence[Options],
        searcher: Searcher,
        deadline: float = math.inf,
        boundary: Boundary | None = None,
    ) -> None:
        self.instance, self.options, self.searcher = instance, options, searcher
        self.deadline, self.boundary = deadline, boundary
        self.encoding = Encoding(options, deadline)
        self.terms = self.encoding.terms
        self.hurried = False
        """Whether the clock cut an improvement short, so that another run may end elsewhere."""
        self.excused: Collection[Node] = ()
        """The rules that need not hold where fixed cells decide them."""
        self._proven: dict[Engine, Attempt | None] = {}

    def places(self, formula: Node) -> list[Value]:
        crossing = unroll_across(formula, self.boundary, self.terms) if self.boundary else []
        places = [*unroll_rule(formula, self.instance, self.terms), *crossing]
        if formula in self.excused:
            return [place for place in places if not isinstance(place, int | float)]
        return places

    def require(self, places: Iterable[Value]) -> list[Constraint]:
        return [constraint for place in places for constraint in self.encoding.require(place)]

    def distance(self, column: Column, cells: Iterable[int] | None = None) -> Value:
        terms, counted = self.terms, range(len(column)) if cells is None else cells
        return terms.total([terms.relate("!=", terms.cell(k), column[k]) for k in counted])

    def unlike(self, column: Column, distance: int) -> list[Constraint]:
        """Constraints that make that many cells differ from an example."""
        return self.require([self.terms.relate(">=", self.distance(column), distance)])

    def objective(self, costs: Iterable[tuple[float, Value]]) -> Objective:
        """A weighted sum of terms. Weights that are not whole keep six digits."""
        pairs = list(costs)
        weights = [weight for weight, _ in pairs]
        if any(weight % 1 for weight in weights):
            scale = _FINEST_WEIGHT / max(map(abs, weights))
            weights = [weight * scale for weight in weights]
        linears = (self.encoding.linear(term) for _, term in pairs)
        return _objective(combine(*zip(map(round, weights), linears, strict=True)))

    def shortfall(self, places: Iterable[Value]) -> Objective:
        return _objective(combine(*((1, shortfall(self.encoding, place)) for place in places)))

    def engines(
        self, constraints: Iterable[Constraint], objective: Objective | None = None
    ) -> list[Engine]:
        parts = self.encoding.flat.parts(constraints, objective, self.deadline)
        return list(map(self.searcher.engine, parts))

    def drawn(self) -> Column:
        return list(map(self.searcher.chance.choice, self.options))

    def find(
        self,
        engines: Sequence[Engine],
        effort: float = math.inf,
        deadline: float = math.inf,
        near: Column | None = None,
    ) -> Answer:
        """Any solution. The search sets out from `near`, or else from a point drawn by chance."""
        start, seed = near or self.drawn(), self.searcher.chance.random()
        hint = self.encoding.cells.hint(enumerate(start))
        endless = [
            plans.finding(e.part, hint, self._starts(e.part, seed), self._proven.get(e))
            for e in engines
        ]
        lanes = zip(engines, (plans.within(plan, effort) for plan in endless), strict=True)
        results = self.searcher.race(lanes, min(deadline, self.deadline))
        self._proven = {e: found.by for e, found in zip(engines, results, strict=True)}
        for engine, found in zip(engines, results, strict=True):
            if found.verdict == "infeasible":
                return Answer("infeasible", culprit=engine.part)
        if not all(found.solved for found in results):
            return Answer("unknown")
        return Answer("feasible", self._column(results, start))

    def minimise(
        self,
        constraints: Iterable[Constraint],
        objective: Objective,
        start: Column,
        patience: Patience,
        deadline: float,
    ) -> tuple[Answer, list[Constraint]]:
        """A better solution than `start`, and constraints that keep any other as good."""
        engines = [e for e in self.engines(constraints, objective) if e.part.objective]
        hint = self.encoding.cells.hint(enumerate(start))
        around = partial(Neighbourhoods, instance=self.instance, cells=self.encoding.cells)
        deadline = min(deadline, self.deadline)
        results = improve(self.searcher, engines, hint, around, patience, deadline)
        self.hurried |= time.monotonic() >= deadline
        bounds = [
            bound
            for part, found in zip((e.part for e in engines), results, strict=True)
            if found.solved
            for bound in self.encoding.bound(
                Linear({**part.objective}, -part.cost(found.values)), "<="
            )
        ]
        proven = all(found.verdict == "optimal" for found in results)
        return Answer("optimal" if proven else "feasible", self._column(results, start)), bounds

    def _column(self, results: Iterable[Found], start: Column) -> Column:
        values = {k: value for found in results for k, value in found.values.items()}
        return self.encoding.cells.read(values, start)

    def _starts(self, part: Part, seed: float) -> Iterator[Assignment]:
        ones = [cell for cell, own in enumerate(self.options) if len(own) == 1 == own[0]]
        for start in symmetric_starts(self.instance, ones, Random(seed)):
            hint = self.encoding.cells.hint(start.items())
            if part.domains.keys().isdisjoint(hint):
                return
            yield hint


def _objective(linear: Linear) -> Objective:
    weights, _ = whole_multiples(list(linear.weights.values()))
    divisor = math.gcd(*weights)
    return {
        k: weight // divisor for k, weight in zip(linear.weights, weights, strict=True) if weight
    }
