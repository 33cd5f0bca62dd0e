"""Propositional rules: each cell, pair and group gets bounds of its own, for one size (3.2)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.errors import InputError, RuleError, TooLargeError
from unwritten.language.build import ZERO
from unwritten.language.nodes import Const, Node
from unwritten.language.signature import Signature
from unwritten.language.trees import substitute
from unwritten.learning.rules.bounding.features import Feature
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.paper import quantities
from unwritten.learning.rules.paper.extremes import DECIMALS, LOWER, UPPER, Observer, outward
from unwritten.learning.rules.paper.fitting import local_claim
from unwritten.learning.rules.paper.quantities import Quantity
from unwritten.learning.rules.paper.ranges import over_intervals
from unwritten.learning.rules.paper.settled import Settled
from unwritten.learning.rules.paper.tally import Tally
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.rules.tidy import merged
from unwritten.theory import Evidence, Rule, Theory


class _Bounds(NamedTuple):
    """One side of a quantity in all its places, signed as the extremes are."""

    features: Array
    """For each place, the number of its feature, or -1 for a plain number."""
    offsets: Array
    limits: Array
    """As (instance, place)."""


def learn_propositional(
    survey: Survey, extra: Additions, features: Sequence[Feature], settled: Settled
) -> Theory:
    signature = _of_one_size(survey)
    hull = _Hull(survey, [feature for feature in features if feature.varies], settled)
    rules: list[Rule] = []
    # Cells come first, since their bounds entail many others.
    for quantity in sorted(
        quantities.propositional(survey, extra), key=lambda q: q.operation != "x"
    ):
        try:
            rules += list(hull.rules(quantity))
        except (RuleError, TooLargeError) as error:
            hull.tally.skip(quantity.measure, error)
    return Theory(signature, tuple(rules), training=hull.tally.training())


def _of_one_size(survey: Survey) -> Signature:
    first = survey.first
    for instance in survey.instances:
        for variable in instance.variables:
            if variable.shape != (shape := first.named[variable.name].shape):
                raise InputError(
                    f"Propositional rules are for one size, but {variable.name} has the shape "
                    f"{list(shape)} in {first.source} and {list(variable.shape)} in "
                    f"{instance.source}."
                )
    if first.size > limits.PROPOSITIONAL_CELLS:
        raise TooLargeError(
            f"{first.source} has {first.size:,} cells. Propositional rules bound every two of "
            f"them, and the limit is {limits.PROPOSITIONAL_CELLS:,} cells."
        )
    signature = signature_of(survey.instances)
    shapes = {variable.name: variable.shape for variable in first.variables}
    return signature.with_symbols(replace(s, shape=shapes.get(s.name)) for s in signature.symbols)


class _Hull:
    """The tightest bounds that all solutions meet. No filter here changes what they allow."""

    def __init__(self, survey: Survey, features: Sequence[Feature], settled: Settled) -> None:
        self.observers = [Observer(instance) for instance in survey.instances]
        self.features, self.settled = features, settled
        self.tally = Tally(survey.first.signature)
        self.domains = np.array([(observer.low, observer.high) for observer in self.observers])
        self.cells = self.domains.copy()
        """The ends of each cell under the rules so far, as (instance, end, cell)."""
        self.differences: dict[object, dict[int, Array]] = {}

    def rules(self, quantity: Quantity) -> Iterator[Rule]:
        scopes = [observer.places(quantity) for observer in self.observers]
        if len({scope.size for scope in scopes}) > 1:
            raise RuleError("The instances have different numbers of these groups.")
        if not scopes[0].size:
            return
        real = any(isinstance(observer.span(quantity)[0], float) for observer in self.observers)
        tops, tests = self._tops(quantity, real)
        possible = self._possible(quantity, self.domains)
        implied = self._implied(quantity)
        claims: dict[int, list[Node]] = {}
        holding = {}
        for sign in (LOWER, UPPER):
            bounds = self._fitted(tops[sign], sign, quantity.labelled)
            trivial = (bounds.limits >= possible[sign]).all(axis=0) | (tests == 0)
            entailed = (bounds.limits >= implied[sign]).all(axis=0) & ~trivial
            holding[sign] = np.where(trivial, inf, bounds.limits)
            self.tally.count("trivial", int(trivial.sum()))
            self.tally.count("entailed", int(entailed.sum()))
            for place in np.flatnonzero(~trivial & ~entailed).tolist():
                at = {name: Const(row[place].item()) for name, row in scopes[0].indices.items()}
                number = bounds.features[place]
                feature = ZERO if number < 0 else self.features[number].node
                term, offset = substitute(quantity.measure.term, at), bounds.offsets[place].item()
                claim = local_claim(term, sign, feature, sign * offset, real=real)
                if claim in self.settled.dropped:
                    holding[sign][:, place] = inf
                elif claim not in self.settled.kept:
                    claims.setdefault(place, []).append(claim)
                self.tally.count("dropped" if claim in self.settled.dropped else "kept", 1)
        self._remember(quantity, holding)
        for place in sorted(claims):
            yield from merged(Rule(claim, Evidence(int(tests[place]))) for claim in claims[place])

    def _tops(self, quantity: Quantity, real: bool) -> tuple[dict[int, Array], Array]:
        """Eq. 1 as (instance, place), and how many examples had a value in each place."""
        shape = len(self.observers), self.observers[0].places(quantity).size
        tops = {sign: np.full(shape, -inf) for sign in (LOWER, UPPER)}
        tests = np.zeros(shape[1], int)
        for k, observer in enumerate(self.observers):
            for lows, highs in observer.values(quantity):
                tops[LOWER][k] = np.maximum(tops[LOWER][k], -lows.min(axis=1))
                tops[UPPER][k] = np.maximum(tops[UPPER][k], highs.max(axis=1))
                tests += np.count_nonzero(lows < inf, axis=1)
        return {sign: outward(top) if real else top for sign, top in tops.items()}, tests

    def _fitted(self, tops: Array, sign: int, labelled: bool) -> _Bounds:
        """A plain number, unless a feature that differs between instances fits them exactly."""
        offsets = tops.max(axis=0)
        if labelled:  # Labels are the same or differ. No other distance means anything.
            offsets = np.maximum(offsets, -1) if sign == LOWER else np.where(offsets, inf, 0)
        numbers, found = np.full(len(offsets), -1), np.tile(offsets, (len(tops), 1))
        for number, feature in enumerate(() if labelled else self.features):
            gaps = (tops - sign * np.array(feature.values)[:, None]).round(DECIMALS)
            exact = (gaps == gaps[0]).all(axis=0) & np.isfinite(gaps[0])
            better = exact & (np.abs(gaps[0]) < np.where(numbers < 0, inf, np.abs(offsets)))
            numbers[better], offsets[better] = number, gaps[0, better]
            found[:, better] = tops[:, better]
        return _Bounds(numbers, offsets, found)

    def _possible(self, quantity: Quantity, ends: Array) -> dict[int, Array]:
        """The signed range in each place, where each cell lies between its ends."""
        found = np.zeros((2, len(self.observers), self.observers[0].places(quantity).size))
        for k, observer in enumerate(self.observers):
            if quantity.operation is None:
                found[:, k] = np.array(observer.span(quantity))[:, None]
                continue
            layout, (low, high) = observer.layout(quantity), ends[k]
            for places, cells in zip(layout.places, layout.matrices, strict=True):
                found[:, k, places] = over_intervals(quantity.operation, low[cells], high[cells])
        return {LOWER: -found[0], UPPER: found[1]}

    def _implied(self, quantity: Quantity) -> dict[int, Array]:
        implied = self._possible(quantity, self.cells)
        if quantity.operation == "|y - x|" and quantity.cells in self.differences:
            known = self.differences[quantity.cells].values()
            implied[LOWER] = np.minimum(implied[LOWER], np.minimum(*known))
            implied[UPPER] = np.minimum(implied[UPPER], np.maximum(*known))
        return implied

    def _remember(self, quantity: Quantity, holding: dict[int, Array]) -> None:
        if quantity.operation == "y - x":
            self.differences[quantity.cells] = holding
        elif quantity.operation == "x":
            cells = self.observers[0].layout(quantity).cells
            self.cells[:, 0, cells] = np.maximum(self.cells[:, 0, cells], -holding[LOWER])
            self.cells[:, 1, cells] = np.minimum(self.cells[:, 1, cells], holding[UPPER])
