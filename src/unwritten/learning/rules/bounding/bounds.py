"""The bounds on offer for a measure. They must be valid, not tight: evidence chooses later."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array, dtype_for
from unwritten.evaluation.rounding import blur
from unwritten.language.build import plus, times
from unwritten.language.nodes import (
    Arithmetic,
    Const,
    Index,
    Length,
    Loop,
    Member,
    Node,
    Param,
    Relation,
    Size,
    Var,
)
from unwritten.language.trees import descendants
from unwritten.learning.rules.bounding.features import Features, constant_cost
from unwritten.learning.rules.bounding.naming import agreement
from unwritten.learning.rules.bounding.rounding import rounded_outward, rounding_in
from unwritten.learning.rules.candidates import Candidate, Limit, is_difference
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Slot, Survey
from unwritten.learning.rules.sample import Reading, Sample
from unwritten.learning.rules.score.evidence import assignment_bits, by_entry
from unwritten.learning.rules.tolerance import PLAIN, Tolerance

_NOT_REACHED = 2.0
"""What a fitted bound costs more for each instance that does not reach it."""

_IN_ONE_ALONE = 6.0
"""What a constant costs more if only one of several instances is large enough to break it."""

_RELATED = 5.0
"""The bits of a permutation test that a column needs, unless its heading says what it limits."""

_MOST_HOLES = 4


class Base(NamedTuple):
    """A bound that differs from place to place: an entry of a parameter, or an index."""

    node: Node
    cost: float
    given: str | None


class Offer(NamedTuple):
    bound: Node
    limits: tuple[Limit, ...]
    cost: float
    given: str | None = None
    fitted: bool = False


class Bounds:
    """Makes the candidates of each measure, once."""

    def __init__(
        self, survey: Survey, samples: Sequence[Sample], tolerance: Tolerance, numeric: bool = False
    ) -> None:
        self.numeric = numeric
        self.survey, self.samples, self.tolerance = survey, samples, tolerance
        self.features, self.rounding = Features(survey), rounding_in(survey.instances)
        self._bases: dict[tuple[object, ...], list[Base]] = {}
        self._made: dict[Measure, list[Candidate]] = {}

    def candidates(self, measure: Measure) -> list[Candidate]:
        if measure not in self._made:
            self._made[measure] = list(self._candidates(measure))
        return self._made[measure]

    def forget(self, measure: Measure) -> None:
        self._made.pop(measure, None)

    def readings(self, measure: Measure) -> tuple[Reading, ...] | None:
        """The measure on every instance, unless it fails on one or has no place in any."""
        found = []
        for sample in self.samples:
            if (reading := sample.reading(measure)) is None:
                return None
            found.append(reading)
        return tuple(found) if any(reading.places for reading in found) else None

    def bases(self, measure: Measure) -> list[Base]:
        key = measure.slots, measure.loops if measure.cost <= PLAIN else None
        if key not in self._bases:
            naming = 1 + log2(max(2, len(self.survey.quantities)))
            found = [Base(e.node, naming, e.name) for e in self.survey.lookups(measure.slots)]
            if measure.cost <= PLAIN:
                found += self._indices(measure.slots, measure.loops)
            self._bases[key] = found
        return self._bases[key]

    def _indices(self, slots: tuple[Slot, ...], loops: tuple[Loop, ...]) -> Iterator[Base]:
        terms = dict.fromkeys((*(slot.at for slot in slots), *(Index(x.index) for x in loops)))
        for term in terms:
            if not isinstance(term, Const):
                yield Base(term, 2 + log2(len(terms)), None)
        for loop in loops:
            if isinstance(loop.stop, Size) and loop.stop.owner in self.survey.groups:
                yield Base(Length(loop.stop.owner, Index(loop.index)), 3, None)

    def _candidates(self, measure: Measure) -> Iterator[Candidate]:
        readings = self.readings(measure)
        if readings is None:
            return
        if not measure.relations:
            yield Candidate(measure, readings)
            return
        seen: set[tuple[Relation, Node]] = set()
        real = any(isinstance(reading.span[0], float) for reading in readings)
        blurs = tuple(blur(measure.term, r.scope, self.rounding)[:, None] for r in readings if real)
        slack = max(each.max(initial=0) + 1e-9 for each in blurs) if real else 0
        for relation, offer in self._offers(measure, readings, slack):
            allowed = isinstance(offer.bound, Const) or not self.numeric
            if allowed and (relation, offer.bound) not in seen:
                seen.add((relation, offer.bound))
                yield Candidate(measure, readings, relation, *offer, slack, blurs)

    def _offers(
        self, measure: Measure, readings: tuple[Reading, ...], slack: float
    ) -> Iterator[tuple[Relation, Offer]]:
        live = {k: reading.values for k, reading in enumerate(readings) if reading.places}
        ends = {k: (values.min(axis=1), values.max(axis=1)) for k, values in live.items()}
        trimmed = {k: self.tolerance.ends(readings[k], v) for k, v in live.items()}
        alike = all((ends[k][e] == trimmed[k][e]).all() for k in live for e in (0, 1))
        fit = _Fit(self, measure, readings, slack)
        for extent in (ends,) if alike else (ends, trimmed):
            sides: dict[Relation, list[Offer]] = {}
            for relation, end, sign in ((">=", 0, -1), ("<=", 1, 1)):
                if relation in measure.relations:
                    tops = {k: sign * both[end].astype(fit.dtype) for k, both in extent.items()}
                    sides[relation] = list(fit.side(tops, sign))
            if len(sides) == 2 and all(
                (high - low <= 2 * slack).all() for low, high in extent.values()
            ):
                yield from (("==", offer) for offer in fit.equalities(extent, sides))
            yield from ((relation, offer) for relation in sides for offer in sides[relation])
        if "!=" in measure.relations and fit.dtype.kind == "i":
            yield from (("!=", offer) for offer in fit.holes(live))


class _Fit:
    """The bounds of one measure. A lower bound is fitted as an upper one, with `sign` -1."""

    def __init__(
        self, bounds: Bounds, measure: Measure, readings: tuple[Reading, ...], slack: float
    ) -> None:
        self.features, self.readings, self.slack = bounds.features, readings, slack
        self.dtype = np.dtype(float if any(isinstance(r.span[0], float) for r in readings) else int)
        self.spare = [bounds.tolerance.spare(reading) for reading in readings]
        self.bases = [
            (base, [reading.scope.column(base.node) for reading in readings])
            for base in bounds.bases(measure)
            # Data that stands on both sides of a rule merely cancels.
            if not (base.given and base.node in descendants(measure.term))
        ]

    def side(self, tops: dict[int, Array], sign: int) -> Iterator[Offer]:
        peaks = {k: top.max().item() for k, top in tops.items()}
        ceilings = {k: sign * self.readings[k].span[sign > 0] for k in peaks}
        if any(peaks[k] < ceilings[k] for k in peaks):
            yield from self._scalars(peaks, ceilings, sign)
        exact = "!=" in self.readings[0].measure.relations
        for base, columns in self.bases:
            if base.given or exact or isinstance(base.node, Length):
                yield from self._indexed(base, columns, tops, sign)

    def _scalars(
        self, peaks: dict[int, float], ceilings: dict[int, float], sign: int
    ) -> Iterator[Offer]:
        def missed(values: Sequence[float]) -> float | None:
            """The extra cost of a bound that some instances do not reach; None if too few do."""
            biting = [k for k in peaks if sign * values[k] < ceilings[k]]
            short = sum(sign * values[k] > peaks[k] + self.slack for k in biting)
            return _NOT_REACHED * short if biting and 2 * short <= len(biting) else None

        most, term = max(peaks.values()), self.readings[0].measure.term
        if most <= 0 and is_difference(term):
            # In a wide domain one thing comes before another, yet never only just before.
            strict = most < 0 and not self.slack and isinstance(term.left, Var | Member)
            gap = -sign if strict and isinstance(term.right, Var | Member) else 0
            yield Offer(Const(gap), (gap,) * len(self.readings), constant_cost(gap))
        constant = sign * (rounded_outward(most, self.slack) if self.slack else most)
        if (extra := missed(limits := (constant,) * len(self.readings))) is not None:
            alone = sum(most < ceiling for ceiling in ceilings.values()) == 1 < len(peaks)
            extra += _IN_ONE_ALONE * (alone and abs(constant) > 2)
            yield Offer(Const(constant), limits, constant_cost(constant) + extra)
        if self.dtype.kind == "i" and all(r.span[1] - r.span[0] <= 1 for r in self.readings):
            return
        either_way = sign < 0 and isinstance(term, Arithmetic) and term.operator == "-"
        for feature in (*self.features.simple, *(self.features.negated if either_way else ())):
            over = max(peak - sign * feature.values[k] for k, peak in peaks.items())
            if over <= self.slack and feature.given:
                yield Offer(feature.node, feature.values, feature.cost, feature.given)
            elif over == 0 and (extra := missed(feature.values)) is not None:
                yield Offer(feature.node, feature.values, feature.cost + extra)
            if (
                over
                and feature.in_formulas
                and not self.slack
                and (feature.varies or abs(over) == 1)
            ):
                limits = tuple(value + sign * over for value in feature.values)
                # One instance alone says nothing about how a bound depends on a feature.
                telling = sum(sign * limits[k] < ceilings[k] for k in peaks) >= min(2, len(peaks))
                if telling and (extra := missed(limits)) is not None:
                    cost = feature.cost + constant_cost(over) + 2 * extra
                    yield Offer(plus(feature.node, sign * over), limits, cost, fitted=True)
        if not self.slack and max(map(abs, peaks.values())) > 1:
            wanted = tuple(sign * peaks[k] if k in peaks else None for k in range(len(limits)))
            for feature in self.features.equal_to(wanted):
                limits = tuple(int(value) for value in feature.values)
                yield Offer(feature.node, limits, feature.cost, fitted=True)

    def _indexed(
        self, base: Base, columns: list[Array], tops: dict[int, Array], sign: int
    ) -> Iterator[Offer]:
        gaps = {k: top - sign * columns[k] for k, top in tops.items()}
        overs = {gap.max().item() for gap in gaps.values()}
        over = max(overs)
        if base.given and all(np.sum(gap > self.slack) <= self.spare[k] for k, gap in gaps.items()):
            # A column that goes far beyond what the measure can reach is about something else.
            within = any(columns[k].max() <= 2 * max(map(abs, self.readings[k].span)) for k in tops)
            if within and self._is_related(base, sign):
                yield Offer(base.node, _limits(columns), base.cost, base.given)
        elif overs == {0}:
            yield Offer(base.node, _limits(columns), base.cost)
        varies = any(np.ptp(columns[k]) for k in tops)
        if (
            len(overs) == 1
            and 0 < abs(over) <= 2
            and varies
            and not self.slack
            and self._is_related(base, sign)
        ):
            limits = _limits([column + sign * over for column in columns])
            yield Offer(plus(base.node, sign * over), limits, base.cost + 1 + constant_cost(over))

    def _is_related(self, base: Base, sign: int) -> bool:
        """A side table may hold ages too. In a limit, those who are allowed more also do more."""
        live = [reading for reading in self.readings if reading.places]
        if live[0].sample.instance.kind != "schedule" or not isinstance(base.node, Param):
            return True
        if agreement(base.node.name, live[0].measure.term, "<=" if sign > 0 else ">=") > 0:
            return True
        if not any(np.ptp(r.scope.parameter(base.node.name).values) for r in live):
            return True
        column, *ends = by_entry(live, base.node)
        return assignment_bits(sign * column, sign * ends[sign > 0]) >= _RELATED

    def equalities(
        self, extent: dict[int, tuple[Array, Array]], sides: dict[Relation, list[Offer]]
    ) -> Iterator[Offer]:
        for offer in (*sides["<="], *sides[">="]):
            gaps = (
                end[:, None] * 1.0 - offer.limits[k] for k, both in extent.items() for end in both
            )
            if all(np.abs(gap).max() <= self.slack for gap in gaps):
                yield offer
        if self.slack:
            return
        taken = np.concatenate([low for low, _ in extent.values()]).astype(np.int64)
        for base, columns in self.bases:
            column = np.concatenate([columns[k] for k in extent])
            i, j = column.argmin(), column.argmax()
            if column.dtype.kind == "i" and column[i] < column[j]:
                a = int((taken[j] - taken[i]) // (column[j] - column[i]))
                b = int(taken[i] - a * column[i])
                if a and (taken == a * column + b).all():
                    cost = base.cost + 1.5 * log2(abs(a)) + (a < 0) + (b and constant_cost(b))
                    limits = _limits([a * column + b for column in columns])
                    yield Offer(plus(times(a, base.node), b), limits, cost)

    def holes(self, live: dict[int, Array]) -> Iterator[Offer]:
        """Values that the measure never takes, though it takes smaller and larger ones."""
        spare = max(self.spare)
        for base, columns in ((None, []), *self.bases):
            if base and any(column.dtype.kind != "i" for column in columns):
                continue
            gaps = [(v - columns[k][:, None] if base else v).ravel() for k, v in live.items()]
            gap = np.concatenate(gaps).astype(np.int64)
            least = int(gap.min())
            if gap.max() - least > 10_000:
                continue
            counts = np.bincount(gap - least)
            rare = (counts <= spare) & (counts * 50 <= len(gap) / len(counts))
            holes = sorted((np.flatnonzero(rare[1:-1]) + least + 1).tolist(), key=abs)
            unlikely = base and base.given and self.readings[0].sample.instance.kind == "schedule"
            for hole in holes[: 0 if unlikely else _MOST_HOLES]:
                if base is None:
                    yield Offer(Const(hole), (hole,) * len(self.readings), 1 + constant_cost(hole))
                elif abs(hole) <= 1:
                    limits = _limits([column + hole for column in columns])
                    cost = base.cost + 1 + abs(hole)
                    yield Offer(plus(base.node, hole), limits, cost, None if hole else base.given)


def _limits(columns: list[Array]) -> tuple[Limit, ...]:
    """In the narrowest type, so that comparing with them widens nothing."""
    reach = max(np.abs(column).max(initial=0).item() for column in columns)
    return tuple(column.astype(dtype_for(0, reach))[:, None] for column in columns)
