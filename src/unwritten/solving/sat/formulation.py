"""Sentences about one instance as constraints, and the search for cells that meet them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unwritten.data.instance import Instance
from unwritten.language.nodes import Node
from unwritten.solving.sat import plans
from unwritten.solving.sat.encoding import Encoding
from unwritten.solving.sat.engine import Engine, Verdict
from unwritten.solving.sat.flat import Constraint, Part
from unwritten.solving.sat.search import Searcher
from unwritten.solving.sat.terms import Options, Value
from unwritten.solving.unroll import unroll_rule

Column = list[int]
"""A value for every cell."""


class Answer(NamedTuple):
    """What a search for all cells came to."""

    verdict: Verdict
    column: Column | None = None
    culprit: Part | None = None
    """The part that has no solution."""


class Formulation:
    """One instance whose cells have these options."""

    def __init__(
        self, instance: Instance, options: Sequence[Options], searcher: Searcher, deadline: float
    ) -> None:
        self.instance, self.options, self.searcher = instance, options, searcher
        self.encoding, self.deadline = Encoding(options, deadline), deadline
        self.terms = self.encoding.terms

    def places(self, formula: Node) -> list[Value]:
        return list(unroll_rule(formula, self.instance, self.terms))

    def require(self, places: Iterable[Value]) -> list[Constraint]:
        return [constraint for place in places for constraint in self.encoding.require(place)]

    def unlike(self, column: Column, distance: int) -> list[Constraint]:
        """Constraints that make that many cells differ from an example."""
        return self.require([self.terms.relate(">=", self.distance(column), distance)])

    def distance(self, column: Column, cells: Iterable[int] | None = None) -> Value:
        terms, counted = self.terms, range(len(column)) if cells is None else cells
        return terms.total([terms.relate("!=", terms.cell(k), column[k]) for k in counted])

    def engines(self, constraints: Iterable[Constraint]) -> list[Engine]:
        return [self.searcher.engine(part) for part in self.encoding.flat.parts(constraints)]

    def find(
        self,
        engines: Sequence[Engine],
        effort: float = math.inf,
        deadline: float = math.inf,
        near: Column | None = None,
    ) -> Answer:
        """Any solution. The search sets out from `near`, or else from a point drawn by chance."""
        cells, chance = self.encoding.cells, self.searcher.chance
        start = near or [chance.choice(options) for options in self.options]
        hint = cells.hint(start)
        results = self.searcher.race(
            [(engine, plans.finding(hint, effort)) for engine in engines],
            min(deadline, self.deadline),
        )
        for engine, found in zip(engines, results, strict=True):
            if found.verdict == "infeasible":
                return Answer("infeasible", culprit=engine.part)
        if not all(found.solved for found in results):
            return Answer("unknown")
        values = {k: value for found in results for k, value in found.values.items()}
        return Answer("feasible", cells.read(values, start))
