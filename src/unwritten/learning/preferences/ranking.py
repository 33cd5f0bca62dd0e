"""The L1 ranking LP: the sparsest weights under which better examples outscore worse ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from unwritten.learning.preferences.program import Indices, Reals, Sample, standardised
from unwritten.solving.waiting import interruptibly

TOLERANCE = 1e-7
MOST_ROUNDS = 30


@dataclass(frozen=True)
class Ranking:
    """Weights for the features, and a score that parts the better examples from the worse."""

    weights: Reals
    threshold: float
    pressure: Reals
    """The dual value of each example, better ones first, and negative for the worse.

    A new feature f would lower the objective exactly when |pressure . f| exceeds its cost.
    """


def rank(
    better: Reals,
    worse: Reals,
    *,
    slack: float | Reals = 1.0,
    costs: float | Reals = 1.0,
    margins: Reals | None = None,
) -> Ranking:
    """Minimise `costs . |w| + slack . shortfalls`, where better rows should outscore worse ones.

    The rows are any real features. A pair must differ in score by `margins[better, worse]`, or
    by 1 if there are none, less the shortfalls of its two examples. `slack` is one price for all
    examples or one for each, better ones first; `costs` is one for all features or one for each.
    """
    signed = np.vstack([better, -worse]).astype(np.float64)
    prices = np.broadcast_to(slack, len(signed))
    sizes = np.broadcast_to(costs, signed.shape[1])
    if margins is None:
        return _rank_by_threshold(signed, len(better), prices, sizes)
    return _rank_by_pairs(signed, len(better), prices, sizes, margins)


def _rank_by_threshold(signed: Reals, betters: int, prices: Reals, sizes: Reals) -> Ranking:
    """With one margin for all, a threshold stands in for the quadratically many pairs."""
    signs = np.where(np.arange(len(signed)) < betters, 1.0, -1.0)
    # Equal examples share one constraint and add up their prices.
    distinct, group = np.unique(np.column_stack([signed, -signs]), axis=0, return_inverse=True)
    totals = np.bincount(group, prices).astype(np.float64)
    gaps = np.full(len(distinct), 0.5)
    members = sparse.eye_array(len(distinct))
    weights, _, duals = _solve(distinct, members, gaps, totals, np.append(sizes, 0))
    shares = prices / np.maximum(totals[group], TOLERANCE)
    return Ranking(weights[:-1], float(weights[-1]), signs * duals[group] * shares)


def _rank_by_pairs(
    signed: Reals, betters: int, prices: Reals, sizes: Reals, margins: Reals
) -> Ranking:
    """Cutting planes: each round adds, for every example, its most violated pair."""
    count = len(signed)
    weights, shortfalls, pressure = np.zeros(signed.shape[1]), np.zeros(count), np.zeros(count)
    pairs: Indices = np.zeros((0, 2), dtype=np.intp)
    for _ in range(MOST_ROUNDS):
        standing = signed @ weights + shortfalls
        violation = margins - standing[:betters, None] - standing[None, betters:]
        ups = np.concatenate([np.arange(betters), violation.argmax(axis=0)])
        downs = np.concatenate([violation.argmax(axis=1), np.arange(count - betters)])
        violated = violation[ups, downs] > 1e-3 * margins.max()
        if not violated.any():
            break
        pairs = np.unique(np.vstack([pairs, np.column_stack([ups, downs])[violated]]), axis=0)
        ends = (pairs + np.array([0, betters])).ravel()
        members = sparse.csr_array(
            (np.ones(len(ends)), (np.arange(len(ends)) // 2, ends)), shape=(len(pairs), count)
        )
        gaps = margins[pairs[:, 0], pairs[:, 1]]
        weights, shortfalls, duals = _solve(members @ signed, members, gaps, prices, sizes)
        pressure = members.T @ duals
    scores = signed @ weights
    pressure[betters:] *= -1
    return Ranking(weights, best_threshold(scores[:betters], -scores[betters:]), pressure)


def _solve(
    rows: Reals, members: sparse.sparray, gaps: Reals, prices: Reals, sizes: Reals
) -> tuple[Reals, Reals, Reals]:
    """The weights, shortfalls and duals of `rows . w + members . shortfalls >= gaps`."""
    matrix = sparse.csr_array(rows)
    search = partial(
        linprog,
        np.concatenate([sizes, sizes, prices]),
        A_ub=sparse.hstack([-matrix, matrix, -members]),
        b_ub=-gaps,
    )
    result = interruptibly(search)
    if not result.success:
        raise ArithmeticError(f"The ranking LP failed: {result.message}")
    width = len(sizes)
    weights = result.x[:width] - result.x[width : 2 * width]
    weights[np.abs(weights) < TOLERANCE] = 0
    return weights, result.x[2 * width :], -result.ineqlin.marginals


def best_threshold(better: Reals, worse: Reals) -> float:
    """A score that misplaces the fewest examples, halfway between the scores on either side."""
    levels, level = np.unique(np.concatenate([better, worse]).round(9), return_inverse=True)
    balance = np.bincount(level, np.repeat([1, -1], [len(better), len(worse)]))
    refused = int(np.concatenate([[0], np.cumsum(balance)]).argmin())
    padded = np.concatenate([[levels[0] - 1], levels, [levels[-1] + 1]])
    return float(padded[refused] + padded[refused + 1]) / 2


def hamming_margins(sample: Sample) -> Reals:
    """The paper's loss for each good row (line) and bad row (column), scaled to a mean of 1.

    Real variables are measured in standard deviations, so that units do not matter.
    """
    points = np.hstack([standardised(sample.reals)[0], sample.flags])
    distances = cdist(points[sample.good], points[~sample.good], "cityblock")
    return np.asarray(distances / (distances.mean() or 1))
