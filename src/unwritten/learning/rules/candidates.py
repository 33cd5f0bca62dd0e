"""A candidate rule: a measure, and a bound that the examples respect."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeGuard

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation import kernels
from unwritten.evaluation.program import Batch
from unwritten.language.build import for_all
from unwritten.language.nodes import (
    OPPOSITE,
    Arithmetic,
    Compare,
    Fold,
    Logic,
    Loop,
    Node,
    Relation,
)
from unwritten.language.trees import is_fixed, symbols_in
from unwritten.learning.rules.grammar.parts import Measure, guard_of
from unwritten.learning.rules.sample import Reading

Limit: TypeAlias = Array | float
"""A bound in one instance: a number, or a column with an entry for each place."""


@dataclass(eq=False)
class Candidate:
    """Without a relation, the measure is a formula that has to hold."""

    measure: Measure
    readings: tuple[Reading, ...]
    """One for each instance, as are the limits."""
    relation: Relation | None = None
    bound: Node | None = None
    limits: tuple[Limit, ...] = ()
    cost: float = 0
    """The bits that it takes to state the bound."""
    given: str | None = None
    """The parameter, where the bound is just that."""
    fitted: bool = False
    """Whether the bound was made to fit, so that new sizes may prove it wrong."""
    slack: float = 0
    blurs: tuple[Array, ...] = ()
    """How far rounding may take a real term past the bound: at most, and in each place."""

    def breaks(self, k: int, values: Array) -> Array:
        """Where these values of the measure, in instance k, break the rule."""
        if self.relation is None:
            return ~values
        opposite, limit = OPPOSITE[self.relation], self.limits[k]
        if values.dtype.kind != "f":
            return np.asarray(kernels.RELATIONS[opposite](values, limit))
        blur = self.blurs[k] if self.blurs else 0
        return np.asarray(kernels.compare(opposite, values, np.asarray(limit), blur))

    def broken(self, k: int, batch: Batch) -> Array:
        return self.breaks(k, self.readings[k].of(batch))

    @cached_property
    def effect(self) -> tuple[object, ...]:
        """Equal for bounds on one measure that the training instances cannot tell apart."""
        limits = (
            (limit.tobytes() if np.ptp(limit) else limit.flat[0])
            if isinstance(limit, np.ndarray) and limit.size
            else limit
            for limit, reading in zip(self.limits, self.readings, strict=False)
            if reading.places
        )
        return self.relation, *limits

    @property
    def length(self) -> float:
        """The bits that it takes to state the rule on its own."""
        return self.measure.cost + self.cost

    @cached_property
    def places(self) -> int:
        """How often all the examples put it to the test."""
        return sum(r.places * len(r.sample.instance.solutions) for r in self.readings)

    @cached_property
    def claim(self) -> Node:
        """What must hold in each place."""
        if self.relation is None or self.bound is None:
            return self.measure.term
        return Compare(self.relation, self.measure.term, self.bound)

    @cached_property
    def formula(self) -> Node:
        return for_all(self.claim, self.measure.loops, self.measure.guard)

    @cached_property
    def symbols(self) -> frozenset[str]:
        return symbols_in(self.formula)


def is_difference(term: Node) -> TypeGuard[Arithmetic]:
    match term:
        case Arithmetic("-", left, right):
            return not (is_fixed(left) or is_fixed(right))
    return False


def as_measures(
    formula: Node, loops: tuple[Loop, ...] = (), guards: tuple[Node, ...] = ()
) -> Iterator[Measure]:
    """Any rule as formulas that have to hold, each in its places."""
    match formula:
        case Fold("all", body, more, guard) if not guards:
            yield from as_measures(body, loops + more, () if guard is None else (guard,))
        case Logic("and", operands):
            for operand in operands:
                yield from as_measures(operand, loops, guards)
        case _:
            yield Measure(loops, guard_of(guards), formula, 0, relations=())
