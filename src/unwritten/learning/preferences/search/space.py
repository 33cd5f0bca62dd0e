"""What the search may build from, and what each part costs to describe."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import comb, log

import numpy as np

from unwritten.learning.preferences.program import (
    Atom,
    Caps,
    Column,
    Feature,
    Flag,
    Plane,
    Product,
    Ratio,
    Reals,
    Sample,
    Tally,
    feature_values,
    plane_in_units,
    standardised,
)
from unwritten.learning.preferences.search.features import (
    best_tallies,
    curved_features,
    tally_cost,
    telling_columns,
)
from unwritten.learning.preferences.search.rows import Rows, rows_of

PRECISION = 0.4
"""A coefficient costs this share of the logarithm of the number of rows."""


@dataclass(frozen=True, eq=False, slots=True)
class Cut:
    """An atom with the rows in which it holds: a flag, or a plane over standardised features."""

    rows: Rows
    cost: float
    flag: Flag | None = None
    support: tuple[int, ...] = ()
    normal: Reals = field(default_factory=lambda: np.zeros(0))
    offset: float = 0.0


class Space:
    """A sample's standardised features and flags, with their costs in nats."""

    def __init__(self, sample: Sample, caps: Caps, curves: bool, known: Iterable[Feature] = ()):
        self.sample, self.caps, self.size = sample, caps, len(sample)
        self.everything: Rows = (1 << self.size) - 1
        self.good = rows_of(sample.good)
        self.goods = self.good.bit_count()
        self.columns = sample.reals.shape[1]
        self.paired = telling_columns(sample)
        offered: list[Feature] = [Column(column) for column in range(self.columns)]
        offered += curved_features(sample, self.paired) if curves else []
        self.features = list(dict.fromkeys([*offered, *best_tallies(sample), *known]))
        raw = np.array([feature_values(feature, sample) for feature in self.features])
        values, self.centre, self.spread = standardised(raw.reshape(-1, self.size).T)
        self.values = np.ascontiguousarray(values.T)
        self.mixable = np.array([not isinstance(f, Tally) for f in self.features], dtype=bool)
        self.naming = np.array([self._naming_cost(feature) for feature in self.features])
        # A column of few values has few places for a bound.
        places = np.array([len(np.unique(line)) - 1 for line in self.values], dtype=float)
        self.precision = np.minimum(PRECISION * log(self.size), np.log(np.maximum(places, 1)))
        self.flags = [
            Cut(rows_of(column), log(sample.flags.shape[1]), Flag((flag,)))
            for flag, column in enumerate(sample.flags.T)
        ]
        self._flagged = {cut.flag: cut for cut in self.flags}
        # Of three labels, every set is one label or all but one.
        self.families = {k: family for family in sample.families if family[3:] for k in family}
        self._flats: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._curves: dict[tuple[int, ...], list[tuple[int, ...]]] = {}
        for position, feature in enumerate(self.features):
            match feature:
                case Product(one, other) | Ratio(one, other) if one != other:
                    self._flats[(position,)] = one, other
                    for pair in ((one, other), (other, one)):
                        self._curves.setdefault(pair, []).append((position,))

    def _naming_cost(self, feature: Feature) -> float:
        if isinstance(feature, Tally):
            return tally_cost(len(feature.literals), self.sample.flags.shape[1])
        one = log(self.columns + 1)
        # A curve must beat the plane through the same two columns, which is easier to read.
        return one if isinstance(feature, Column) else 2 * one + PRECISION * log(self.size) + 3

    def plane_cost(self, support: tuple[int, ...]) -> float:
        if len(support) == 1:
            return float(self.naming[support[0]] + self.precision[support[0]])
        return float(self.naming[list(support)].sum()) + len(support) * PRECISION * log(self.size)

    def set_cost(self, size: int, labels: int) -> float:
        return log(len(self.flags) / labels) + log(comb(labels, size)) + (size - 1) / 2

    def cut(self, support: tuple[int, ...], normal: Reals, offset: float) -> Cut:
        rows = rows_of(normal @ self.values[list(support)] + offset >= 0)
        return Cut(rows, self.plane_cost(support), None, support, normal, offset)

    def atom_of(self, cut: Cut) -> Atom:
        if cut.flag is not None:
            return cut.flag
        order = np.argsort(cut.support)
        support = np.array(cut.support)[order]
        features = [self.features[k] for k in support]
        return plane_in_units(
            features, cut.normal[order], cut.offset, self.centre[support], self.spread[support]
        )

    def cut_of(self, atom: Atom) -> Cut:
        if not isinstance(atom, Plane):
            return self._flagged.get(atom) or self._new_set(atom)
        support = [self.features.index(feature) for feature in atom.features]
        coefficients = np.array(atom.coefficients)
        offset = float(coefficients @ self.centre[support] - atom.bound)
        return self.cut(tuple(support), coefficients * self.spread[support], offset)

    def _new_set(self, atom: Flag) -> Cut:
        cost = self.set_cost(len(atom.columns), len(self.families[atom.columns[0]]))
        self._flagged[atom] = Cut(rows_of(atom.holds(self.sample)), cost, atom)
        return self._flagged[atom]

    def likenesses(self, cut: Cut) -> list[Cut]:
        """The plane through the two columns of a curve, or the curve most like such a plane."""
        if cut.support in self._curves:
            supports = self._curves[cut.support]
        elif cut.support in self._flats:
            supports = [self._flats[cut.support]]
        else:
            return []
        heights = cut.normal @ self.values[list(cut.support)]
        support = max(supports, key=lambda support: abs(self.values[support[0]] @ heights))
        lines = self.values[list(support)]
        normal = np.linalg.lstsq(lines @ lines.T, lines @ heights)[0].astype(np.float64)
        return [self.cut(support, normal, cut.offset)] if normal.all() else []
