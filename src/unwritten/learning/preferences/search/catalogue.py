"""Thousands of ready-made cuts, all tried against a set of rows in one pass over their bits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from unwritten.learning.preferences.program import Indices, Reals
from unwritten.learning.preferences.search.rows import Rows, Words, packed_words, words_of
from unwritten.learning.preferences.search.space import Cut, Space

ANGLES = np.pi * np.array([1, 2, 3, 5, 6, 7]) / 8
# Rare faults lie in the tails, so the tails have bounds of their own.
TAILS = np.array([0.004, 0.012, 0.03])
FINE = np.concatenate([TAILS, np.arange(1, 20) / 20, 1 - TAILS])
COARSE = np.array([0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97])
CURVED = np.concatenate([TAILS, COARSE[1:-1:2], 1 - TAILS])


@dataclass(frozen=True)
class Catalogue:
    """Cuts as columns of packed rows. A literal is a position, plus their number if negated."""

    size: int
    words: Words
    costs: Reals
    cut: Callable[[int], Cut]

    def counts(self, rows: Rows) -> Indices:
        """For each literal, how many of the rows it keeps."""
        kept = np.bitwise_count(self.words & words_of(rows, self.size)[:, None])
        inside = kept.sum(axis=0, dtype=np.min_scalar_type(self.size)).astype(np.intp)
        return np.concatenate([inside, rows.bit_count() - inside])

    def best(self, merits: Reals, most: int) -> Iterator[tuple[tuple[Cut, bool], float]]:
        """The literals whose merit exceeds their cost by most, each with the excess."""
        net = (merits.reshape(2, -1) - self.costs).ravel()
        for _ in range(min(most, len(net))):
            literal = int(net.argmax())
            negated, position = divmod(literal, len(self.costs))
            if net[literal] == -np.inf:
                return
            yield (self.cut(position), not negated), float(net[literal])
            net[literal] = -np.inf


def catalogue_of(space: Space, cuts: list[Cut], paid: list[Cut]) -> Catalogue:
    """A catalogue of the given cuts, in which those already paid for are free."""
    cuts = list(dict.fromkeys([*paid, *cuts]))
    words = np.array([words_of(cut.rows, space.size) for cut in cuts], dtype=np.uint64)
    costs = np.array([0.0 if k < len(paid) else cut.cost for k, cut in enumerate(cuts)])
    words = words.reshape(len(cuts), (space.size + 63) // 64)
    return Catalogue(space.size, np.ascontiguousarray(words.T), costs, cuts.__getitem__)


def stock_planes(space: Space) -> Catalogue:
    """Bounds on each feature, and on each pair of columns at a few angles."""
    planes: list[tuple[tuple[int, ...], Reals, float]] = []
    blocks = [np.zeros((0, (space.size + 63) // 64), dtype=np.uint64)]
    costs: list[float] = []
    for support, normal, shares in _directions(space):
        heights = normal @ space.values[list(support)]
        bounds = _bounds_between(np.sort(heights), shares)
        blocks.append(packed_words(heights >= bounds[:, None]))
        planes += [(support, normal, -bound) for bound in bounds.tolist()]
        costs += [space.plane_cost(support)] * len(bounds)
    words = np.ascontiguousarray(np.vstack(blocks).T)
    return Catalogue(space.size, words, np.array(costs), cache(lambda k: space.cut(*planes[k])))


def _directions(space: Space) -> Iterator[tuple[tuple[int, ...], Reals, Reals]]:
    if not space.caps.allow(planes=1):
        return
    for feature in range(len(space.features)):
        curved = feature >= space.columns and space.mixable[feature]
        yield (feature,), np.ones(1), CURVED if curved else FINE
    for pair in combinations(space.paired, 2):
        for angle in ANGLES:
            yield pair, np.array([np.cos(angle), np.sin(angle)]), COARSE


def _bounds_between(ordered: Reals, shares: Reals) -> Reals:
    """Bounds near the given quantiles, each halfway between two values that differ."""
    steps = np.flatnonzero(np.diff(ordered) > 1e-9)
    if len(steps) > len(shares):
        nearest = np.searchsorted(steps, shares * (len(ordered) - 1)).clip(max=len(steps) - 1)
        steps = steps[np.unique(nearest)]
    return (ordered[steps] + ordered[steps + 1]) / 2


@cache
def x_log_x(size: int) -> NDArray[np.float64]:
    counts = np.arange(size + 1)
    return np.asarray(xlogy(counts, counts))
