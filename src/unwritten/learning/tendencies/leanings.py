"""The few costs that tell examples from their neighbours, and how strongly each does.

If a planner picks a schedule with odds that grow as exp(score), then an example beats a given
neighbour with probability sigmoid(score difference), whatever the hard rules are. A few dozen
schedules hold thousands of such comparisons, which is what tells a cost from its look-alikes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from unwritten.data.arrays import Array
from unwritten.learning.rules.score.prices import steeper
from unwritten.learning.tendencies.table import Side, Table

_MOST, _SHORTLIST, _EXCHANGES, _NEWTON_STEPS = 10, 16, 4, 25
_RIDGE = 0.1
"""Keeps the weight finite where no example ever pays a cost."""

_STEADY = 1.25
"""Up to this ratio of variances, the neighbours of one example count as independent."""

_MARGIN, _TRIFLE = 4.0, 0.012
"""A cost must save this many bits beyond its length, and this share of all that are saved."""


class Fit(NamedTuple):
    weights: Array
    variances: Array
    """Of the weights, allowing for what the neighbours of one example have in common."""
    plain_variances: Array
    bits: float
    """How much better than a coin it tells examples from neighbours."""


class Leanings:
    """Each side has weights of its own on the same costs, so what they share is not mistaken for
    what sets them apart."""

    def __init__(self, table: Table) -> None:
        self.sides = table.sides
        self.lengths = np.array([steeper(cost.bits) for cost in table.costs])
        self.unwanted = np.array([cost.unwanted for cost in table.costs])
        self._squares = [np.square(side.changes) for side in self.sides]
        self._known: dict[tuple[int, ...], list[Fit]] = {}

    def choose(self) -> tuple[int, ...]:
        """Add, drop or exchange one cost at a time, while that pays."""
        chosen: tuple[int, ...] = ()
        for _ in range(3 * _MOST):
            worth = partial(self._worth, max(_MARGIN, _TRIFLE * self.bits(chosen)))
            best = max([chosen, *(self._grown(chosen) if len(chosen) < _MOST else ())], key=worth)
            if best == chosen:
                fewer = [_without(chosen, k) for k in chosen]
                swapped = [other for rest in fewer for other in self._grown(rest)[:_EXCHANGES]]
                best = max([chosen, *fewer, *swapped], key=worth)
            if best == chosen:
                break
            chosen = best
        return chosen

    def _worth(self, toll: float, chosen: tuple[int, ...]) -> float:
        """The bits saved less those spent. Nothing, if a cost is senseless or may be noise."""
        fits, lengths = self.fits(chosen), self.lengths[list(chosen)]
        senseless = self.unwanted[list(chosen)] & (fits[0].weights > 0)
        sure = sum(fit.weights**2 / fit.variances for fit in fits) / np.log(4) > lengths
        # Where no example pays a cost, its weight is vague though its saving is not.
        steady = np.all([fit.variances < _STEADY * fit.plain_variances for fit in fits], axis=0)
        if (senseless | ~(sure | steady)).any():
            return -np.inf
        return self.bits(chosen) - float((lengths + toll).sum())

    def fits(self, chosen: tuple[int, ...]) -> list[Fit]:
        if chosen not in self._known:
            self._known[chosen] = [_fit(side, chosen) for side in self.sides]
        return self._known[chosen]

    def bits(self, chosen: tuple[int, ...]) -> float:
        return sum(fit.bits for fit in self.fits(chosen))

    def _grown(self, chosen: tuple[int, ...]) -> list[tuple[int, ...]]:
        """The most promising additions, by the score test."""
        promise = -self.lengths
        for side, squares, fit in zip(self.sides, self._squares, self.fits(chosen), strict=True):
            own = side.changes[:, chosen]
            lost = expit(own @ fit.weights)
            curve = (side.weight * lost * (1 - lost)).astype(np.float32)
            slope = (side.weight * lost).astype(np.float32) @ side.changes
            shared = (own.T * curve) @ side.changes
            inner = shared[:, chosen] + _RIDGE * np.eye(len(chosen))
            left = curve @ squares - (shared * np.linalg.solve(inner, shared)).sum(axis=0)
            promise = promise + slope**2 / (np.maximum(left, 0) + _RIDGE) / np.log(4)
        best = [k for k in np.argsort(-promise).tolist() if k not in chosen][:_SHORTLIST]
        return [tuple(sorted((*chosen, k))) for k in best]


def _fit(side: Side, chosen: Sequence[int]) -> Fit:
    changes = side.changes[:, chosen].astype(np.float64)
    moved = changes.any(axis=1)
    changes, votes, weights = changes[moved], side.weight[moved], np.zeros(len(chosen))
    ridge = _RIDGE * np.eye(len(chosen))

    def loss(weights: Array) -> float:
        return float(votes @ np.logaddexp(0, changes @ weights) + weights @ ridge @ weights / 2)

    by_chance = least = loss(weights)
    for _ in range(_NEWTON_STEPS):
        lost = expit(changes @ weights)
        curvature = (changes.T * (votes * lost * (1 - lost))) @ changes + ridge
        step = np.linalg.solve(curvature, (votes * lost) @ changes + ridge @ weights)
        while (now := loss(weights - step)) > least + 1e-9:
            step /= 2
        weights, gain, least = weights - step, least - now, now
        if gain < 1e-2:
            break
    inverse, pulls = np.linalg.inv(curvature), np.zeros((len(side.levels), len(chosen)))
    np.add.at(pulls, side.example[moved], changes * (votes * expit(changes @ weights))[:, None])
    plain, clustered = np.diag(inverse), np.square(pulls @ inverse).sum(axis=0)
    return Fit(weights, np.maximum(plain, clustered), plain, (by_chance - least) / np.log(2))


def _without(chosen: tuple[int, ...], out: int) -> tuple[int, ...]:
    return tuple(k for k in chosen if k != out)
