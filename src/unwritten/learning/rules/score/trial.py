"""Candidates on trial against what a set of rules lets through: null samples and non-solutions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, log2

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.program import Batch
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.sample import MOST_EXAMPLES, Reading
from unwritten.learning.rules.sampling.walk import Walk
from unwritten.learning.rules.score.evidence import pile_up, surprise
from unwritten.learning.rules.score.prices import Prices
from unwritten.learning.rules.score.screening import outside
from unwritten.learning.rules.tolerance import MENTIONED, Exceptions, Unit, exceptions_in_sample

_FIRST_NEGATIVE, _EACH_NEGATIVE = 8.0, 3.0
"""The bits for rejecting a non-solution that no other rule does."""

_FOR_NEGATIVES = 9.0
"""A longer rule gets nothing for that. Among so many, some would reject any example by luck."""


@dataclass(frozen=True)
class Weighed:
    candidate: Candidate
    bits: float
    price: float
    chance: float
    """In how many places of the examples a null sample would break it."""
    exceptions: Exceptions
    allowed: bool
    """Whether its exceptions fit in what is tolerated."""

    @property
    def gain(self) -> float:
        return self.bits - self.price

    @property
    def pays(self) -> bool:
        return self.allowed and self.gain > 0


class Trial:
    def __init__(self, bounds: Bounds, walks: Sequence[Walk], rules: Sequence[Candidate]) -> None:
        self.bounds, self.rules = bounds, tuple(rules)
        self.walks = [walk.under(rules) for walk in walks]
        self.prices = Prices(rules, bounds)
        self._total = sum(sample.weight for sample in bounds.samples)

    def under(self, rules: Sequence[Candidate]) -> Trial:
        return Trial(self.bounds, self.walks, rules)

    def advance(self, steps: int) -> None:
        """Until the chains have taken this many steps under these rules."""
        for walk in self.walks:
            walk.advance(steps - walk.steps)

    def walk_on(self, steps: int) -> None:
        for walk in self.walks:
            walk.advance(steps)

    @cached_property
    def wrong(self) -> frozenset[Unit]:
        return frozenset[Unit]().union(*(exceptions_in_sample(rule).units for rule in self.rules))

    @cached_property
    def negatives(self) -> dict[int, Batch]:
        """For an instance, some of its non-solutions that the rules accept."""
        found = {}
        for k, sample in enumerate(self.bounds.samples):
            values = sample.negatives
            for rule in self.rules:
                if values.size and rule.readings[k].places:
                    values = values[:, ~rule.broken(k, Batch(values)).any(axis=0)]
            if values.size:
                found[k] = Batch(np.ascontiguousarray(values[:, :MOST_EXAMPLES]))
        return found

    def promise(self, measure: Measure) -> tuple[float, float]:
        """A quick and hopeful guess at the bits and the price of a measure's best rule."""
        bits = weight = 0.0
        left = (len(self.walks) + 1) // 2
        for walk in self.walks:
            reading = walk.sample.reading(measure)
            if reading is None:
                return 0, inf
            if reading.places:
                if (beyond := outside(self.bounds, reading, walk.nulls)) is None:
                    return 0, inf
                if each := surprise(beyond):
                    bits += max(0, walk.weight * each - self.bounds.tolerance.allowance(reading))
                weight, left = weight + walk.sample.weight, left - 1
                if not left:
                    break
        bits *= self._total / weight if weight else 0
        for k in sorted(self.negatives, key=lambda k: -self.negatives[k].values.shape[1])[:2]:
            reading = self.bounds.samples[k].reading(measure)
            if reading and reading.places:
                if (beyond := outside(self.bounds, reading, self.negatives[k])) is None:
                    return 0, inf
                bits += 2 * _for_negatives(int(beyond.any(axis=0).sum()))
        hinted = any(base.given in self.prices.unused for base in self.bounds.bases(measure))
        return bits, self.prices.least(measure, hinted)

    def weigh_all(self, measure: Measure) -> list[Weighed]:
        """The measure's candidates that are not yet rules, the best first."""
        broken: dict[tuple[object, ...], tuple[float, float, int]] = {}
        values = _Values()
        weighed = []
        for candidate in self.bounds.candidates(measure):
            if candidate not in self.rules:
                if candidate.effect not in broken:
                    broken[candidate.effect] = self._rejections(candidate, values)
                weighed.append(self._weighed(candidate, *broken[candidate.effect]))
        return sorted(self._monotone(weighed), key=lambda one: -one.gain)

    def _monotone(self, weighed: list[Weighed]) -> Iterator[Weighed]:
        """An equality says all that its two sides do, though its estimate may come out lower."""
        for one in weighed:
            if one.candidate.relation == "==" and not one.exceptions.places and self.prices.ample:
                bound = one.candidate.bound
                sides = (
                    w
                    for w in weighed
                    if w.candidate.bound == bound and w.candidate.relation != "!="
                )
                one = replace(one, bits=max(side.bits for side in sides))
            yield one

    def weigh(self, candidate: Candidate) -> Weighed:
        return self._weighed(candidate, *self._rejections(candidate, _Values()))

    def bites_at_one_end(self, candidate: Candidate) -> bool:
        """Whether null samples break it only at the first position of an axis, or only the last.

        That is more often the habit of a solver, which fills those in first, than a rule.
        """
        ends = {(loop.index, end) for loop in candidate.measure.loops for end in (min, max)}
        for walk in self.walks:
            if (reading := candidate.readings[walk.k]).places:
                places = candidate.broken(walk.k, walk.nulls).any(axis=1)
                at = reading.scope.indices
                ends = {(i, end) for i, end in ends if (at[i][places] == end(at[i])).all()}
        return bool(ends)

    def _rejections(self, candidate: Candidate, values: _Values) -> tuple[float, float, int]:
        bits = rate = places = 0.0
        for walk in self.walks:
            reading = candidate.readings[walk.k]
            if reading.places:
                broken = candidate.breaks(walk.k, values(reading, walk.nulls))
                examples = len(walk.sample.instance.solutions)
                places += examples * reading.places
                if count := np.count_nonzero(broken):
                    bits += walk.weight * surprise(broken)
                    rate += examples * count / walk.count
        negatives = sum(
            np.count_nonzero(candidate.breaks(k, values(candidate.readings[k], batch)).any(axis=0))
            for k, batch in self.negatives.items()
            if candidate.readings[k].places and candidate.length <= _FOR_NEGATIVES
        )
        return float(bits), float(rate / max(places, 1) * candidate.places), int(negatives)

    def _weighed(self, candidate: Candidate, bits: float, chance: float, negatives: int) -> Weighed:
        price, exceptions, allowed = self.prices(candidate), Exceptions(), True
        if bits or negatives:
            if candidate.given not in self.prices.unused:
                expected = self.prices.is_expected(candidate.measure, candidate.bound)
                bits = min(bits, max(pile_up(candidate), expected * bits / 2))
            exceptions = exceptions_in_sample(candidate)
        if exceptions.places:
            tolerance, new = self.bounds.tolerance, exceptions.units - self.wrong
            allowed = len(self.wrong) + len(new) <= tolerance.budget
            if tolerance.budget:
                bits -= len(new) * (2 + log2(tolerance.units / tolerance.budget))
            else:
                bits -= exceptions.places * log2(candidate.places)
            credible = tolerance.budget or exceptions.places <= MENTIONED
            if chance < 3 * exceptions.places or not credible or bits < 0:
                bits = negatives = 0
        return Weighed(
            candidate, float(bits + _for_negatives(negatives)), price, chance, exceptions, allowed
        )


class _Values:
    """One measure's values in several batches, each computed once."""

    def __init__(self) -> None:
        self._known: dict[Batch, Array] = {}

    def __call__(self, reading: Reading, batch: Batch) -> Array:
        if batch not in self._known:
            self._known[batch] = reading.of(batch)
        return self._known[batch]


def _for_negatives(count: int) -> float:
    return _FIRST_NEGATIVE + _EACH_NEGATIVE * (count - 1) if count else 0.0
