"""From good and worse schedules to a few weighted preferences."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb, log2
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.learning.preferences.ranking import best_threshold, rank
from unwritten.learning.tendencies.leanings import Leanings
from unwritten.learning.tendencies.table import Table, tabulate
from unwritten.theory import Preference, Theory

_LIKELY, _CLEAR = 2.0, 3.0
"""In standard errors."""

_STRONG = 0.5
"""A tendency is strong if a typical change in its cost moves the log odds this far."""

_MARGIN = 3.0
"""In bits, beyond the length of a cost."""

_BITS_A_SHORTFALL = 3.0
"""What a cost's length is worth in the ranking LP, against examples on the wrong side."""


def learn_preferences(
    theory: Theory,
    good: Sequence[Instance],
    worse: Sequence[Instance],
    tendencies: bool,
    seed: int = 0,
) -> Theory:
    """The theory with what sets the good solutions above the worse, within its rules.

    With `tendencies`, also what the good ones lean towards whether or not the worse do.
    """
    table = tabulate(theory, [good, worse] if worse else [good], np.random.default_rng(seed))
    if not table.costs:
        return theory
    leanings = Leanings(table)
    chosen = leanings.choose()
    weights = np.zeros(len(table.costs))
    if worse:
        weights = _ranked(table, _contrasts(table, leanings, chosen))
    if tendencies:
        weights = np.where(weights, weights, _strong(table, leanings, chosen))
    kept = sorted(np.flatnonzero(weights).tolist(), key=lambda k: -abs(weights[k]))
    unit = np.abs(weights[kept]).min(initial=np.inf)
    learned = (Preference(float(f"{weights[k] / unit:.2g}"), table.costs[k].term) for k in kept)
    return replace(theory, preferences=(*theory.preferences, *learned))


def _strong(table: Table, leanings: Leanings, chosen: tuple[int, ...]) -> Array:
    """The weights of the good examples' own tendencies."""
    fit, weights = leanings.fits(chosen)[0], np.zeros(len(table.costs))
    for k, weight, variance in zip(chosen, fit.weights, fit.variances, strict=True):
        steps = np.abs(table.sides[0].changes[:, k])
        if weight**2 > _CLEAR**2 * variance and abs(weight) * steps[steps > 0].mean() > _STRONG:
            weights[k] = weight
    return weights


def _contrasts(table: Table, leanings: Leanings, chosen: tuple[int, ...]) -> Array:
    """How much harder the good examples lean than the worse, where the totals bear that out."""
    (good, worse), weights = leanings.fits(chosen), np.zeros(len(table.costs))
    gaps, totals = good.weights - worse.weights, _separation(table)[list(chosen)]
    differs = np.maximum(np.abs(gaps) / np.sqrt(good.variances + worse.variances), np.abs(totals))
    sought = good.weights * np.sign(gaps) > _CLEAR * np.sqrt(good.variances)
    borne_out, plain = gaps * totals > 0, _stands_out(table)[list(chosen)]
    clear = borne_out & sought & (plain | (differs > _LIKELY))
    # What the good examples are indifferent to may be a quirk of whoever made the worse. Beside
    # what they seek, it has to earn its place in the ranking LP.
    weights[list(chosen)] = gaps * (clear if clear.any() else borne_out & plain)
    return weights


def _separation(table: Table) -> Array:
    """For each cost, the good examples' mean less that of the worse, in standard errors.

    The spread is that of both together, so the figure is bounded by the number of examples.
    """
    good, worse = (side.levels for side in table.sides)
    spread = np.vstack([good, worse]).std(axis=0) * np.sqrt(1 / len(good) + 1 / len(worse))
    return np.asarray((good.mean(axis=0) - worse.mean(axis=0)) / np.maximum(spread, 1e-9))


def _stands_out(table: Table) -> Array:
    """Which costs part the examples too well to be the luckiest of so many."""
    gaps = _separation(table)
    needed = np.array([cost.bits + _MARGIN for cost in table.costs])
    senseless = np.array([cost.unwanted for cost in table.costs]) & (gaps > 0)
    return np.asarray((gaps**2 / np.log(4) > needed) & ~senseless)


def _ranked(table: Table, contrasts: Array) -> Array:
    """The ranking LP has the last word on whole schedules, and may buy any cost that stands out.

    It will buy many to explain a few poor schedules among the good. So what it buys is taken away
    again, the least useful first, and the weights that state the labels most briefly are kept.
    """
    fits = [_weighed(table, contrasts, np.flatnonzero(_stands_out(table)))]
    while len(bought := fits[-1].bought) > (0 if contrasts.any() else 1):
        fewer = (_weighed(table, contrasts, np.delete(bought, k)) for k in range(len(bought)))
        fits.append(min(fewer, key=lambda fit: fit.bits))
    return min(fits, key=lambda fit: fit.bits).weights


class _Weighing(NamedTuple):
    weights: Array
    bought: Array
    """The costs that the LP added to the contrasts."""
    bits: float
    """What it takes to state those costs, and which examples are still on the wrong side."""


def _weighed(table: Table, contrasts: Array, offered: Array) -> _Weighing:
    """The contrasts go in as one nearly free feature, since an L1 norm alone would keep just one
    of several costs that each part the examples."""
    good, worse = (side.levels for side in table.sides)
    lengths = np.array([cost.bits for cost in table.costs])
    features = np.zeros((len(lengths), 1 + len(offered)))
    features[:, 0], features[offered, 1 + np.arange(len(offered))] = contrasts, 1
    spread = (np.vstack([good, worse]) @ features).std(axis=0)
    features /= np.where(spread > 0, spread, 1)
    prices = np.array([0.01, *lengths[offered] / _BITS_A_SHORTFALL])
    found = rank(good @ features, worse @ features, costs=prices).weights
    # Back on the scale of log odds, which the tendencies share.
    weights = features @ found * (spread[0] / found[0] if found[0] > 0 else 1)
    ours, theirs = good @ weights, worse @ weights
    threshold = best_threshold(ours, theirs)
    wrong = int((ours < threshold).sum() + (theirs > threshold).sum())
    bought = offered[found[1:] != 0]
    labels = log2(comb(len(good) + len(worse), wrong))
    return _Weighing(weights, bought, labels + float((lengths[bought] + _MARGIN).sum()))
