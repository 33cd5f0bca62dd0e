"""How surprising it would be, in bits, for the examples to meet a rule by chance."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import inf, log2

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.program import evaluate
from unwritten.language.build import ONE, ZERO
from unwritten.language.nodes import Const, Fold, Logic, Param
from unwritten.learning.rules.candidates import Candidate, is_difference
from unwritten.learning.rules.sample import Reading


def surprise(broken: Array) -> float:
    """The bits that one example is worth, given where each null sample breaks the rule.

    It is the larger of two figures: from the share of null samples that pass, and, where few do,
    from each place for itself, less what the places have in common.
    """
    nulls = broken.shape[1]
    failing = int(np.count_nonzero(broken.any(axis=0)))
    whole = log2((nulls + 0.5) / (nulls - failing + 0.5))
    if 2 * failing <= nulls or len(broken) == 1:
        return whole
    counts = np.count_nonzero(broken, axis=0)
    mean = counts.sum() / nulls
    rates = np.count_nonzero(broken, axis=1) / (nulls + 1)
    together = max(1.0, (counts @ counts / nulls - mean * mean) / (rates @ (1 - rates)))
    return max(whole, float(-np.log2(1 - rates).sum() / together))


def pile_up(candidate: Candidate) -> float:
    """The most evidence that the examples can give for a bound that was read off them.

    Every sample has an extreme. It is a wall only if values pile up against it: if they thin out
    towards it, the same thinning explains why none lies beyond (after Good and Turing).
    """
    if candidate.relation is None and candidate.readings[0].sample.instance.kind == "schedule":
        return _occasions(candidate)
    if candidate.relation in (None, "!=") or _is_natural(candidate):
        return inf
    at_bound, next_inside = crowding(candidate)
    if candidate.relation == "==":
        return 4 * (at_bound - 1)
    return wall(at_bound, next_inside)


def wall(at_bound: float, next_inside: float) -> float:
    """The bits for a limit, given how many values lie on it and how many one step inside it."""
    ratio = at_bound / (next_inside + 1)
    # A tail that is already falling falls faster from there on.
    return max(0.0, at_bound - 1) * log2(1 + ratio * min(1, ratio))


@lru_cache(maxsize=2**10)
def _occasions(pattern: Candidate) -> float:
    """A pattern is tested once for each run of its rarest part. Chance would scatter those runs."""
    term, fewest = pattern.measure.term, inf
    for test in term.operands if isinstance(term, Logic) else ():
        runs = 0
        for reading in pattern.readings:
            holds = evaluate(test, reading.scope, reading.sample.values)
            runs += int((holds[:-1] & ~holds[1:]).sum())
        fewest = min(fewest, 1.5 * runs)
    return fewest


def _is_natural(candidate: Candidate) -> bool:
    """An order, or that no value stands alone: anybody would draw the line there."""
    term, side = candidate.measure.term, (candidate.relation, candidate.bound)
    if is_difference(term):
        return side in ((">=", ZERO), (">=", ONE), ("<=", ZERO), ("<=", Const(-1)))
    return isinstance(term, Fold) and term.aggregate == "shortest_run" and side[1] == Const(2)


@lru_cache(maxsize=2**10)
def crowding(candidate: Candidate) -> tuple[float, float]:
    """How many independent values lie on the bound, and how many on the next step inside it."""
    at_bound = next_inside = 0.0
    for reading, limit in zip(candidate.readings, candidate.limits, strict=True):
        if not reading.places:
            continue
        gaps = np.subtract(reading.values, limit, dtype=float)
        gaps *= -1 if candidate.relation == "<=" else 1
        worth = reading.sample.weight / gaps.shape[1]
        reach = 2 * candidate.slack
        at_bound += worth * np.count_nonzero(np.abs(gaps) <= reach)
        inside = gaps[gaps > reach]
        if len(inside):
            next_inside += worth * np.count_nonzero(inside <= inside.min() + 2 * reach)
    return at_bound, next_inside


def by_entry(readings: Sequence[Reading], entry: Param) -> list[Array]:
    """Each entry of a column, and the lowest and highest value that a measure has under it."""
    return [*map(np.concatenate, zip(*(_by_entry(r, entry) for r in readings), strict=True))]


def _by_entry(reading: Reading, entry: Param) -> tuple[Array, Array, Array]:
    scope, values = reading.scope, reading.values
    entries = np.broadcast_to(scope.flat_index(entry.name, entry.at), scope.size)
    used, which = np.unique(entries, return_inverse=True)
    low, high = np.full(len(used), np.inf), np.full(len(used), -np.inf)
    np.minimum.at(low, which, values.min(axis=1))
    np.maximum.at(high, which, values.max(axis=1))
    return scope.parameter(entry.name).values.ravel()[used].astype(float), low, high


def assignment_bits(column: Array, tops: Array) -> float:
    """A permutation test: how rarely these upper limits would all be met if dealt out by chance."""
    too_low = np.searchsorted(np.sort(column), np.sort(np.minimum(tops, column)) - 1e-9)
    return float(-np.log2(1 - too_low / np.arange(1, len(column) + 1)).sum())
