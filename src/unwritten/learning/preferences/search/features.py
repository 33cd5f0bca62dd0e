"""The products, ratios and tallies that are offered to the search beside the columns."""

from itertools import combinations
from math import log

import numpy as np
from scipy.special import xlogy

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.learning.preferences.program import (
    Feature,
    Literal,
    Product,
    Ratio,
    Reals,
    Sample,
    Tally,
)

MOST_PAIRED = 12
TALLY_BEAM = 24
LONGEST_TALLY = 12


def surprises(good: Array, bad: Array) -> Reals:
    """The nats that the labels cost in cells with these counts of good and bad rows."""
    return np.asarray(xlogy(good + bad, good + bad) - xlogy(good, good) - xlogy(bad, bad))


def telling_columns(sample: Sample) -> list[int]:
    """The real columns worth pairing: all of a few, or those that say most about the label."""

    def left_unsaid(column: int) -> float:
        values = sample.reals[:, column]
        bins = np.searchsorted(np.quantile(values, np.arange(1, 8) / 8), values)
        return float(
            surprises(np.bincount(bins, sample.good), np.bincount(bins, ~sample.good)).sum()
        )

    return sorted(sorted(range(sample.reals.shape[1]), key=left_unsaid)[:MOST_PAIRED])


def curved_features(sample: Sample, columns: list[int]) -> list[Feature]:
    """Squares, products, and ratios whose divisor stays clear of zero."""
    least = 1 / limits.RECORD_MAGNITUDE
    signed = [(values > least).all() or (values < -least).all() for values in sample.reals.T]
    features: list[Feature] = [Product(column, column) for column in columns]
    for left, right in combinations(columns, 2):
        features.append(Product(left, right))
        if signed[right]:
            features.append(Ratio(left, right))
        elif signed[left]:
            features.append(Ratio(right, left))
    return features


def tally_cost(literals: int, flags: int) -> float:
    """The nats that name an unordered set of literals."""
    return sum(log(2 * flags / (k + 1)) for k in range(min(literals, flags))) + literals


def best_tallies(sample: Sample) -> list[Feature]:
    """The set of three or more literals whose count says most about the label, if it pays."""
    flags = sample.flags.shape[1]
    literals = np.hstack([sample.flags, ~sample.flags]).astype(np.float32)
    best: list[Feature] = []
    least = float(surprises(sample.good.sum(), (~sample.good).sum()))
    kin = {flag: family for family in sample.families for flag in family}
    beam: list[tuple[int, ...]] = [()]
    for size in range(1, min(len(sample.families) or flags, LONGEST_TALLY) + 1):
        left: dict[tuple[int, ...], float] = {}
        for chosen in beam:
            costs = _costs_with_one_more(literals, chosen, sample)
            # Each column is counted once: several of its values make a set, not a tally.
            taken = [flag for k in chosen for flag in kin.get(k % flags, [k % flags])]
            free = np.setdiff1d(np.arange(2 * flags), [*taken, *(flag + flags for flag in taken)])
            for literal in free[np.argsort(costs[free], kind="stable")[:TALLY_BEAM]].tolist():
                # A set and its negation count alike, so the first flag is always taken as it is.
                grown = sorted((*chosen, literal), key=lambda k: k % flags)
                turn = flags if grown[0] >= flags else 0
                left[tuple((k + turn) % (2 * flags) for k in grown)] = costs[literal]
        beam = sorted(left, key=left.__getitem__)[:TALLY_BEAM]
        cost = left[beam[0]] + tally_cost(size, flags)
        if size >= 3 and cost < least:
            least, best = cost, [_tally(beam[0], sample)]
    return best


def _costs_with_one_more(literals: np.ndarray, chosen: tuple[int, ...], sample: Sample) -> Reals:
    levels = len(chosen) + 2
    cell = literals[:, chosen].sum(axis=1) + levels * sample.good
    members = (cell == np.arange(2 * levels)[:, None]).astype(np.float32)
    raised = members @ literals
    counts = members.sum(axis=1, keepdims=True) - raised + np.roll(raised, 1, axis=0)
    return np.asarray(surprises(counts[levels:], counts[:levels]).sum(axis=0), dtype=np.float64)


def _tally(chosen: tuple[int, ...], sample: Sample) -> Tally:
    """The tally of these literals, or of their negations where that reads with fewer 'not's."""
    flags = sample.flags.shape[1]
    literals: list[Literal] = [(k % flags, k < flags) for k in chosen]
    turn = 2 * sum(side for _, side in literals) < len(literals)
    return Tally(tuple((flag, side != turn) for flag, side in literals))
