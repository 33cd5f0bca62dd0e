"""Usual head counts: by which kinds of day they differ, and which codes share one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.rosters.terms import DAY_KINDS
from unwritten.learning.schedules.past import Past
from unwritten.theory import Cover

_PARTITIONS = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 1, 1, 0],
        [0, 0, 0, 0, 1, 1, 1, 0],
        [0, 0, 0, 0, 0, 0, 1, 0],
        [0, 0, 0, 0, 0, 1, 2, 0],
        [0, 0, 0, 0, 1, 2, 2, 0],
        [1, 0, 0, 0, 0, 2, 2, 0],
        [0, 1, 2, 3, 4, 5, 6, 7],
    ]
)
"""The ways in which planners tell the days of the week apart."""

_ROUNDING = 1 / 12
"""The variance that a whole number has at least: that of rounding."""

STEADY = 0.8
"""A head count that holds on this share of the days is the level, and the others are exceptions."""

_MOST_SHARING = 5
_STEADIER = 0.45
"""Codes share a cover if their sum has less than this share of their own variances."""


def covers(past: Past) -> Iterator[Cover]:
    """Of each code, of the codes that stand in for each other, and of all work together."""
    if past.grid.variable.noun:
        return
    # A code that is one person's own goes unworked when they are away.
    shared = [c for c in past.duties if (past.codes == c).any(axis=0).sum() > (len(past.lines) > 1)]
    groups: list[tuple[int, ...]] = [(code,) for code in shared]
    groups += _with_doubles(past)
    groups += [*sharing(past), *([tuple(sorted(past.duties))] if len(past.duties) > 1 else [])]
    for codes in {frozenset(group): group for group in groups}.values():
        yield _cover(past, codes)


def _with_doubles(past: Past) -> Iterator[tuple[int, ...]]:
    """Whoever has `E+L` covers both E and L."""
    parts = {code: past.labels[code].split("+") for code in sorted(past.duties)}
    for code in parts:
        group = tuple(other for other in parts if past.labels[code] in parts[other])
        if len(group) > 1:
            yield group


def head_counts(past: Past, codes: tuple[int, ...]) -> Array:
    return np.asarray(past.heads[past.settled][:, list(codes)].sum(axis=1))


def kinds_of_day(past: Past, counts: Array) -> Array:
    """The class of each weekday, by the Bayesian information criterion."""
    kinds = past.kinds[past.settled]

    def length(classes: Array) -> float:
        own = classes[kinds]
        # The absolute error about medians is not drawn to a holiday or two.
        errors = sum(np.abs(counts[own == k] - np.median(counts[own == k])).sum() for k in {*own})
        squares = _residuals(counts, own).var()
        spread = min(2 * (errors / len(counts)) ** 2, squares) if errors else 0
        misfit = len(counts) * np.log((spread + squares) / 2 + _ROUNDING / 4)
        return float(misfit + len({*own}) * np.log(len(counts)))

    return np.asarray(min(_PARTITIONS, key=length))


def _residuals(counts: Array, classes: Array) -> Array:
    means = np.bincount(classes, counts) / np.maximum(np.bincount(classes), 1)
    return np.asarray(counts - means[classes])


def _cover(past: Past, codes: tuple[int, ...]) -> Cover:
    counts, kinds = head_counts(past, codes), past.kinds[past.settled]
    weights, classes = past.weights[past.settled], kinds_of_day(past, counts)
    means, seen, errors = {}, {}, np.zeros(len(counts))
    for own in (classes[kinds] == k for k in np.unique(classes[kinds])):
        shares = np.bincount(counts[own], weights[own]) / weights[own].sum()
        steady = shares.max() >= STEADY and shares.argmax() > 0
        # A plan should have the typical day, which lies between the mean and the median.
        typical = (shares @ np.arange(len(shares)) + np.searchsorted(shares.cumsum(), 0.5)) / 2
        mean = shares.argmax() if steady else typical
        errors[own] = counts[own] - mean
        for day in np.unique(kinds[own]):
            means[DAY_KINDS[day]] = round(float(mean), 3)
            seen[DAY_KINDS[day]] = int(counts[own].min()), int(counts[own].max())
    # Holidays are far off and say little about other days, so large errors count as if linear.
    variance = np.average(np.minimum(errors**2, 2 * np.abs(errors)), weights=weights)
    mean = np.average(counts, weights=weights)
    weight = (mean + _ROUNDING) / (variance + _ROUNDING * min(1, mean + 1 / 4))
    names = tuple(past.labels[code] for code in codes)
    days = [day for day in DAY_KINDS if day in means]
    on_holidays = past.heads[past.holidays][:, list(codes)].sum(axis=1)
    return Cover(
        names,
        {day: means[day] for day in days},
        {day: seen[day] for day in days},
        round(float(weight), 2),
        holiday=float(np.median(on_holidays)) if len(on_holidays) else None,
    )


def sharing(past: Past) -> list[tuple[int, ...]]:
    """Groups of codes whose sum is far steadier than they are, by agglomerative clustering."""
    weekend = np.isin(past.kinds[past.settled], (5, 6)).astype(int)
    groups: dict[tuple[int, ...], Array] = {
        (code,): _residuals(head_counts(past, (code,)), weekend) for code in past.duties[:40]
    }
    alone = {code: errors.var() for (code,), errors in groups.items()}
    price = 2 * np.log(max(len(groups), 2)) + np.log(len(weekend))
    found: list[tuple[int, ...]] = []
    while len(groups) > 1:
        covariance = np.cov(np.array([*groups.values()]), bias=True)
        apart = np.add.outer(np.diag(covariance), np.diag(covariance)) + _ROUNDING / 4
        gains = len(weekend) / 2 * np.log(apart / np.maximum(apart + 2 * covariance, 1e-9))
        names = list(groups)
        nights = np.array([past.labels[codes[0]] in past.grid.variable.nights for codes in names])
        gains -= price * (nights[:, None] != nights)
        pairs = (
            p
            for p in combinations(range(len(names)), 2)
            if len(names[p[0]] + names[p[1]]) <= _MOST_SHARING
        )
        best = max(pairs, key=lambda pair: gains[pair], default=None)
        if best is None or gains[best] <= price:
            break
        one, other = (names[k] for k in best)
        errors = groups[one + other] = groups.pop(one) + groups.pop(other)
        if errors.var() < _STEADIER * sum(alone[code] for code in one + other):
            found = [group for group in found if not {*group} <= {*one, *other}]
            found.append(tuple(sorted(one + other)))
    return found
