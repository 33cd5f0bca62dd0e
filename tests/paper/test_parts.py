"""Ranges, inclusions and fits, against listing everything."""

from itertools import combinations, product

import numpy as np
import pytest

from unwritten.language.nodes import Param
from unwritten.learning.rules.bounding.features import Feature
from unwritten.learning.rules.paper.extremes import LOWER, UPPER, Extremes, outward
from unwritten.learning.rules.paper.fitting import Side
from unwritten.learning.rules.paper.layouts import Layout
from unwritten.learning.rules.paper.ranges import over_intervals, over_values

LISTED = {
    "x": list,
    "sum": lambda group: [sum(group)],
    "x + y": lambda group: [x + y for x, y in combinations(group, 2)],
    "y - x": lambda group: [y - x for x, y in combinations(group, 2)],
    "|y - x|": lambda group: [abs(y - x) for x, y in combinations(group, 2)],
}


@pytest.mark.parametrize("operation", LISTED)
def test_extremes_of_a_group_are_those_of_its_known_members(operation):
    rng = np.random.default_rng(0)
    for _ in range(200):
        values = rng.integers(-5, 6, rng.integers(2, 7)).astype(float)
        hidden = rng.random(len(values)) < 0.25
        low, high = np.where(hidden, np.inf, values), np.where(hidden, -np.inf, values)
        found = [] if operation == "sum" and hidden.any() else LISTED[operation](values[~hidden])
        wanted = min(found, default=np.inf), max(found, default=-np.inf)
        assert over_values(operation, low, high) == wanted


@pytest.mark.parametrize("operation", LISTED)
def test_interval_arithmetic_covers_every_assignment(operation):
    rng = np.random.default_rng(1)
    for _ in range(100):
        low = rng.integers(-4, 4, rng.integers(2, 5))
        high = low + rng.integers(0, 3, len(low))
        found = [v for x in product(*map(range, low, high + 1)) for v in LISTED[operation](x)]
        least, most = over_intervals(operation, low, high)
        assert most == max(found)
        assert least <= min(found) if operation == "|y - x|" else least == min(found)


def layout(groups):
    return Layout(np.concatenate(groups), np.array([len(group) for group in groups]), 6)


def pairs(groups, kind):
    return {kind(pair) for group in groups for pair in combinations(group.tolist(), 2)}


def test_inclusion_of_pairs_is_that_of_their_sets():
    rng, answers = np.random.default_rng(2), set()

    def draw():
        if rng.random() < 0.5:
            return np.split(rng.permutation(6), rng.choice([1, 2, 3]))
        return [rng.permutation(6)[: rng.integers(1, 6)] for _ in range(rng.integers(1, 4))]

    for _ in range(400):
        ours, theirs = draw(), draw()
        for in_order, kind in ((True, tuple), (False, frozenset)):
            found = layout(ours).pairs_within(layout(theirs), in_order=in_order)
            wanted = pairs(ours, kind) <= pairs(theirs, kind)
            # A lone cell that the other partition lacks may hide an inclusion, but never make one.
            assert found == wanted or (wanted and min(map(len, ours)) == 1)
            answers.add(found)
    assert answers == {True, False}


@pytest.mark.parametrize("sign", [LOWER, UPPER])
def test_the_offset_solves_the_program_of_equation_7(sign):
    rng = np.random.default_rng(3)
    for _ in range(50):
        seen, values = rng.integers(0, 20, (2, 3)).tolist()
        extremes = [Extremes(100) for _ in seen]
        for one, value in zip(extremes, seen, strict=True):
            one.note(np.array([sign * value], float))
        side = Side(None, sign, extremes, [100] * 3, real=False)
        fit = side.fitted(Feature(Param("f"), tuple(values), 0))
        errors = {b: sign * (np.array(values) + b - seen) for b in range(-40, 41)}
        least, offset = min((e.sum(), b) for b, e in errors.items() if (e >= 0).all())
        assert (sum(fit.errors), sign * fit.offset) == (least, offset)


def test_reals_are_rounded_up_but_for_noise():
    values = np.array([0.1 + 0.2, -0.3, 1 / 3, 2.0, -np.inf])
    assert outward(values).tolist() == [0.3, -0.3, 0.333333334, 2.0, -np.inf]


@pytest.mark.parametrize("operation", ["x + y", "y - x", "|y - x|"])
def test_pairs_across_a_split(operation):
    rng = np.random.default_rng(4)
    for _ in range(200):
        values = rng.integers(-9, 10, rng.integers(2, 8)).astype(float)
        hidden, split = rng.random(len(values)) < 0.2, rng.integers(1, len(values))
        low, high = np.where(hidden, np.inf, values), np.where(hidden, -np.inf, values)
        sides = values[:split][~hidden[:split]], values[split:][~hidden[split:]]
        found = [value for pair in product(*sides) for value in LISTED[operation](pair)]
        wanted = min(found, default=np.inf), max(found, default=-np.inf)
        assert over_values(operation, low, high, split) == wanted
