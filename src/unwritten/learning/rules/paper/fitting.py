"""Symbolic bounds across instances (Eq. 6 to 10), and whether they fit well enough to keep."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, isinf, log, log2
from typing import Literal, NamedTuple, TypeAlias

from unwritten.language.build import ZERO, for_all, plus
from unwritten.language.nodes import Abs, Arithmetic, Compare, Const, Node
from unwritten.learning.rules.bounding.features import Feature, constant_cost
from unwritten.learning.rules.paper.extremes import DECIMALS, LOWER, UPPER, Extremes, Observer
from unwritten.learning.rules.paper.quantities import Quantity
from unwritten.learning.rules.paper.ranges import Operation
from unwritten.learning.rules.score.evidence import wall
from unwritten.learning.rules.tidy import tidied

_ERROR_SHARE = 0.1
"""The paper's threshold: a bound may miss an extreme by 1, or by this share of the range."""

_GIVEN_ERROR_SHARE = 0.3
"""The same for a number that the user supplied, which need not have been reached."""

_ENOUGH, _USUAL = 5.0, 40
"""The bits of evidence that a bound needs among this many. Each doubling asks for one more."""

_AS_GOOD = 2.5
"""A bound with the same values that costs at most this many bits more is an alternative."""

_COMPARISONS: dict[tuple[Operation | None, int], tuple[int, ...]] = {
    ("y - x", LOWER): (-1, 0),  # x < y, x <= y
    ("y - x", UPPER): (-1, 0),  # x > y, x >= y
    ("|y - x|", LOWER): (-1,),  # x != y
    ("|y - x|", UPPER): (0,),  # x == y
}
"""The signed bounds that are the traditional constraints of section 3.2."""

Verdict: TypeAlias = Literal["sound", "thin", "bad"]
"""A thin bound fits every instance exactly, but too few values reach it to be sure."""


class Fit(NamedTuple):
    """The bound `feature + offset`. Offset and limits are signed, as the extremes are."""

    feature: Feature
    offset: float
    limits: tuple[float, ...]
    errors: tuple[float, ...]

    @property
    def cost(self) -> float:
        constant = self.feature.node == ZERO
        return self.feature.cost + (constant_cost(self.offset) if self.offset or constant else 0)


@dataclass(frozen=True, eq=False)
class Side:
    """The lower or the upper end of a quantity, in every instance."""

    quantity: Quantity
    sign: int
    extremes: Sequence[Extremes]
    ranges: Sequence[float]
    """How far apart the two ends are that the domains allow."""
    real: bool

    @cached_property
    def tops(self) -> list[float]:
        return [extremes.top for extremes in self.extremes]

    @cached_property
    def telling(self) -> list[bool]:
        """The instances in which the quantity has a value, and stops short of what is possible."""
        return [-inf < extremes.top < extremes.possible for extremes in self.extremes]

    def shifted(self, feature: Feature, offset: float) -> Fit:
        """Eq. 9. An instance that only shows the end of the domains says nothing of a bound."""
        limits = tuple(round(self.sign * value + offset, DECIMALS) for value in feature.values)
        errors = tuple(
            limit - top if telling else 0
            for limit, top, telling in zip(limits, self.tops, self.telling, strict=True)
        )
        return Fit(feature, offset, limits, errors)

    def fitted(self, feature: Feature) -> Fit:
        """The least offset for which the feature covers every instance (Eq. 8)."""
        gaps = (
            top - self.sign * value for top, value in zip(self.tops, feature.values, strict=True)
        )
        return self.shifted(feature, round(max(gaps), DECIMALS))

    def covers(self, fit: Fit) -> bool:
        return all(limit >= top for limit, top in zip(fit.limits, self.tops, strict=True))

    def within(self, fit: Fit, share: float) -> bool:
        return all(
            error <= max(share * width, 0 if self.real else 1)
            for error, width in zip(fit.errors, self.ranges, strict=True)
        )


@dataclass(frozen=True, eq=False)
class Bound:
    """A first-order constraint with one bound."""

    side: Side
    fit: Fit
    verdict: Verdict
    guess: bool = False
    alternatives: tuple[Fit, ...] = ()
    bits: float = 0

    @property
    def binds(self) -> bool:
        """Whether it says more than the domains do, in some instance."""
        ends = zip(self.fit.limits, self.side.extremes, strict=True)
        return any(limit < extremes.possible for limit, extremes in ends)

    @property
    def is_global(self) -> bool:
        """Whether it keeps all pairs of a group at least 1 apart, which is all-different."""
        side, fit = self.side, self.fit
        apart = side.sign == LOWER and fit.feature.node == ZERO and fit.offset == -1
        return apart and side.quantity.distinct is not None and not side.real

    @cached_property
    def formula(self) -> Node:
        side, fit = self.side, self.fit
        if self.is_global and (measure := side.quantity.distinct):
            return for_all(measure.term, measure.loops, measure.guard)
        measure, offset = side.quantity.measure, side.sign * fit.offset
        claim = local_claim(measure.term, side.sign, fit.feature.node, offset, real=side.real)
        return for_all(claim, measure.loops, measure.guard)


def local_claim(term: Node, sign: int, feature: Node, offset: float, *, real: bool) -> Node:
    """That a term is at most, or at least, `feature + offset`, in the plainest words."""
    bound = plus(feature, int(offset) if float(offset).is_integer() else offset)
    claim = Compare("<=" if sign == UPPER else ">=", term, bound)
    match claim:
        case Compare("<=", Abs(Arithmetic("-", y, x)), Const(0)):
            return Compare("==", x, y)
    # Between real numbers, "at least 1 more" is not the same as "more".
    return claim if real and offset else tidied(claim)


class Fitter:
    """Chooses the bound of each side, and judges it."""

    def __init__(
        self, observers: Sequence[Observer], features: Sequence[Feature], tried: int
    ) -> None:
        self.observers = observers
        self.enough = _ENOUGH + log2(max(1, tried / _USUAL))
        self.zero = Feature(ZERO, (0,) * len(observers), 0)
        self.features = [self.zero, *features]

    def bound(self, side: Side) -> Bound:
        """The feature with the least error (Eq. 10). Of equal ones, the simplest."""
        fits = [side.fitted(feature) for feature in self.features]
        # Where some instance leaves the bound open, a fitted formula could be anything.
        if not all(side.telling):
            fits = [fit for fit in fits if not fit.offset or fit.feature is self.zero]
        best = min(fits, key=lambda fit: (round(sum(fit.errors), DECIMALS), fit.cost))
        bits = None if side.quantity.labelled else self._evidence(side, best)
        verdict = self._verdict(side, best, bits)
        if verdict != "sound" and (comparison := self._comparison(side)):
            return Bound(side, comparison, "sound")
        plain = best.feature is self.zero and abs(best.offset) <= 1
        others = tuple(
            fit
            for fit in sorted(fits, key=lambda fit: fit.cost)
            if fit is not best and fit.limits == best.limits and fit.cost <= best.cost + _AS_GOOD
            if not (plain and fit.offset)
        )
        guess = bool(others) or any(best.errors) or self._unsettled(best)
        return Bound(side, best, verdict, guess, others[:3], bits or 0)

    def _unsettled(self, fit: Fit) -> bool:
        """Any feature fits one size, and many fit two."""
        if fit.feature is not self.zero:
            return bool(fit.offset) and len(set(fit.limits)) < 3
        return abs(fit.offset) > 1 and len({o.instance.size for o in self.observers}) < 2

    def _evidence(self, side: Side, fit: Fit) -> float | None:
        """The third filter: None if the errors are too large, else the bits for a real limit."""
        if not side.within(fit, _ERROR_SHARE):
            return None
        at_bound = next_inside = 0.0
        for k in (k for k, telling in enumerate(side.telling) if telling):
            counts, worth = side.extremes[k].counts, self.observers[k].worth
            top, second, *_ = [*(worth * counts[v] for v in sorted(counts, reverse=True)), 0]
            if not fit.errors[k]:
                at_bound, next_inside = at_bound + top, next_inside + second
            elif wall(top, second) >= self.enough:
                return None  # This instance has a limit of its own, and the formula misses it.
            else:
                next_inside += top
        return min(wall(at_bound, next_inside), self._surprise(side, fit) / 2)

    def _verdict(self, side: Side, fit: Fit, bits: float | None) -> Verdict:
        if bits is None:
            return "bad"
        # A bound that needed a fitted formula, or that some instance lacks, has more to prove.
        chosen = bool(fit.offset) and fit.feature is not self.zero
        if bits >= self.enough * (1 + chosen / 2 + (not all(side.telling))):
            return "sound"
        return "thin" if all(side.telling) and not any(fit.errors) else "bad"

    def _comparison(self, side: Side) -> Fit | None:
        """A plain comparison that all pairs meet, where chance would not have had them do so."""
        quantity = side.quantity
        # Groups are given for a reason, and that their members differ is the most usual one.
        expected = quantity.given and (quantity.operation, side.sign) == ("|y - x|", LOWER)
        for offset in _COMPARISONS.get((quantity.operation, side.sign), ()):
            fit = side.shifted(self.zero, offset)
            possible = side.covers(fit) and not (side.real and offset)
            if possible and (expected or self._surprise(side, fit) >= self.enough):
                return fit
        return None

    def _surprise(self, side: Side, fit: Fit) -> float:
        """The bits against values drawn at random from the domains meeting a bound on few cells."""
        operation, breaches = side.quantity.operation, 0.0
        if operation is None or operation == "sum":
            return inf
        for k, observer in enumerate(self.observers):
            cut_off = side.extremes[k].possible - fit.limits[k]
            if side.telling[k] and cut_off > 0:
                share = _share_cut_off(operation, side.sign, cut_off, side.ranges[k], side.real)
                breaches += observer.worth * observer.tests(side.quantity) * share
        return breaches / log(2)

    def with_given_numbers(self, bounds: Sequence[Bound]) -> Iterator[Bound]:
        """A number that the user supplied and no bound uses goes to the side that it fits best."""
        used = {bound.fit.feature.given for bound in bounds if bound.verdict == "sound"}
        taken: dict[Side, Bound] = {}
        for feature in self.features:
            if feature.given is None or feature.given in used:
                continue
            offers = [
                offer
                for bound in bounds
                if bound.verdict != "sound" and bound.side not in taken
                if (offer := self._offer(bound, feature))
            ]
            if offers:
                best = min(offers, key=_looseness)
                taken[best.side] = best
        return (taken.get(bound.side, bound) for bound in bounds)

    def _offer(self, bound: Bound, feature: Feature) -> Bound | None:
        side = bound.side
        fit = side.shifted(feature, 0)
        follows = sum(side.fitted(feature).errors) <= sum(side.fitted(self.zero).errors)
        close = all(side.telling) and side.covers(fit) and side.within(fit, _GIVEN_ERROR_SHARE)
        offer = Bound(side, fit, "sound", guess=True)
        return offer if follows and close and offer.binds and not side.quantity.labelled else None


def _share_cut_off(operation: Operation, sign: int, cut: float, width: float, real: bool) -> float:
    """How often uniform values give a result in the outermost `cut` of a range this wide."""
    if isinf(cut):
        return 0.5
    step = 0 if real else 1
    if operation == "x":
        return cut / (width + step)
    if operation != "|y - x|":
        return min(1, cut * (cut + step) / 2 / (width / 2 + step) ** 2)
    if sign == UPPER:
        return cut * (cut + step) / (width + step) ** 2
    return min(1, (2 * cut - step) / (width + step))


def _looseness(bound: Bound) -> tuple[float, float]:
    shares = (e / width for e, width in zip(bound.fit.errors, bound.side.ranges, strict=True))
    return sum(shares), bound.side.quantity.measure.cost
