"""What a preference may count: each measure of the grammar, summed up in a few ways."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from unwritten.data.arrays import Array
from unwritten.language.build import ZERO, conjunction, minus, negation, plus
from unwritten.language.nodes import (
    Abs,
    Arithmetic,
    Const,
    Fold,
    Index,
    Logic,
    Loop,
    Node,
    Size,
    Var,
)
from unwritten.language.trees import (
    children,
    descendants,
    free_indices,
    is_fixed,
    is_formula,
    loops_of,
    substitute,
)
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.parts import Measure, guard_of
from unwritten.learning.rules.grammar.survey import Survey

_LONGEST_RUN = 7
_ENOUGH_FOR_SPREAD = 5
"""A schedule has many places but only one spread, so that takes several examples."""

_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
"""The quantiles of a measure that are tried as its target."""


@dataclass(frozen=True)
class Cost:
    """One number for a whole schedule."""

    term: Node
    bits: float
    """What it takes to state it."""
    of: Callable[[Array], Array]
    """The term's value in each assignment, from the measure as (place, assignment)."""
    unwanted: bool = False
    """Whether it can only count against a schedule, as a spread or a distance does."""


def countable_measures(survey: Survey) -> Iterator[Measure]:
    """The grammar's measures as amounts and as occasions. A rule becomes its breaches."""
    for measure in full_measures(survey, Additions()):
        match measure.term:
            case term if survey.first.kind == "schedule" and _wraps_round(term):
                pass  # The first day of a schedule does not follow its last.
            case Fold("sum", Arithmetic("*", factor, _), loops) if _is_mere_scale(factor, loops):
                pass
            case Fold("longest_run" | "shortest_run"):
                yield from _runs(measure)
            case Var(name) if survey.first.named[name].labels:
                pass
            case Fold("alldifferent", Var(name)) if survey.first.named[name].off is not None:
                pass  # Two days off would count as a repeat.
            case Logic("or", parts) if not measure.relations:
                yield replace(measure, term=conjunction(map(negation, parts)))
            case Arithmetic("*", a, b) if is_formula(a) and is_formula(b):
                yield replace(measure, term=conjunction((a, b)))
            case Arithmetic("+" | "-", _, b) if is_formula(b):
                pass  # Patterns and windows say the same more plainly.
            case term if not measure.relations:
                yield replace(measure, term=negation(term))
            case term:
                yield measure
                if isinstance(term, Fold) and not is_formula(term):
                    for target in survey.lookups(measure.slots):
                        gap = Abs(minus(term, target.node))
                        yield replace(measure, term=gap, cost=measure.cost + 3)


def _wraps_round(term: Node) -> bool:
    remainders = (n for n in descendants(term) if isinstance(n, Arithmetic) and n.operator == "%")
    return any(isinstance(remainder.right, Size) for remainder in remainders)


def _is_mere_scale(factor: Node, loops: tuple[Loop, ...]) -> bool:
    """Whether a sum has one weight throughout, as a nurse's wage is on all of that nurse's days."""
    return is_fixed(factor) and free_indices(factor).isdisjoint(loop.index for loop in loops)


def _runs(measure: Measure) -> Iterator[Measure]:
    """The occasions on which a run reaches some length, or ends after a short one."""
    assert isinstance(measure.term, Fold)
    body, (loop,) = measure.term.body, measure.term.loops
    if measure.term.aggregate == "longest_run":
        patterns = [[body] * length for length in range(2, _LONGEST_RUN + 1)]
    else:
        patterns = [[negation(body), *[body] * length, negation(body)] for length in (1, 2, 3)]
    for k, pattern in enumerate(patterns):
        steps = (
            substitute(step, {loop.index: plus(Index(loop.index), later)})
            for later, step in enumerate(pattern)
        )
        loops = (*measure.loops, replace(loop, stop=minus(loop.stop, len(pattern) - 1)))
        cost = measure.cost + 1 + min(k, 1)
        yield replace(measure, loops=loops, term=conjunction(steps), cost=cost, slots=())


def costs_of(measure: Measure, seen: Array, examples: int) -> Iterator[Cost]:
    """The total; and for an amount its spread, and its distance from levels among those seen."""

    def over(body: Node) -> Fold:
        return Fold("sum", body, measure.loops, measure.guard)

    term, bits = measure.term, measure.cost
    total = over(term) if measure.loops else term
    if isinstance(term, Fold) and term.aggregate == "sum":
        guards = tuple(guard for guard in (measure.guard, term.guard) if guard is not None)
        total = Fold("sum", term.body, measure.loops + term.loops, guard_of(guards))
    yield Cost(total, bits, _total, _is_gap(term))
    if is_formula(term) or not measure.loops or _is_gap(term):
        return
    most, least = (replace(over(term), aggregate=end) for end in ("max", "min"))
    # A spread is fairness among equals, which overlapping stretches of one line are not. Of two
    # values, it says only whether the rarer one occurs.
    slides = any(free_indices(loop.start) for loop in loops_of(term))
    if examples >= _ENOUGH_FOR_SPREAD and not slides and len(np.unique(seen)) > 2:
        yield Cost(minus(most, least), bits + 2, partial(np.ptp, axis=0), True)
    for level in np.unique(np.quantile(seen, _LEVELS, method="nearest")).tolist():
        target = Const(float(f"{level:.3g}") if isinstance(level, float) else level)
        for sign, body in (
            (1, Arithmetic("max", ZERO, minus(term, target))),
            (0, Abs(minus(term, target))),
            (-1, Arithmetic("max", ZERO, minus(target, term))),
        ):
            yield Cost(over(body), bits + 3, partial(_distance, target.value, sign), True)


def _is_gap(term: Node) -> bool:
    return isinstance(term, Abs) and any(isinstance(part, Fold) for part in children(term.operand))


def _total(values: Array) -> Array:
    return np.asarray(values.sum(axis=0, dtype=np.int32 if values.itemsize == 1 else None))


def _distance(level: float, sign: int, values: Array) -> Array:
    gaps = np.subtract(values, level, dtype=np.float32 if values.itemsize < 4 else np.float64)
    return np.asarray((np.maximum(sign * gaps, 0) if sign else np.abs(gaps)).sum(axis=0))
