"""The ranking LP on its own, over real-valued measures."""

from itertools import combinations, product

import numpy as np
import pytest

from unwritten.learning.preferences.program import Term
from unwritten.learning.preferences.ranking import rank
from unwritten.learning.preferences.terms import LITERAL_PRICE, weigh_terms


def test_only_the_measures_that_matter_get_a_weight():
    measures = np.random.default_rng(0).normal(size=(400, 12))
    scores = measures[:, 2] - 2 * measures[:, 7]
    better, worse = measures[scores > 0.7], measures[scores < -0.7]
    ranking = rank(better, worse, slack=0.05)
    assert np.flatnonzero(np.abs(ranking.weights) > 0.05).tolist() == [2, 7]
    assert (worse @ ranking.weights).max() < ranking.threshold < (better @ ranking.weights).min()


def test_one_threshold_gives_what_all_pairs_give():
    measures = np.random.default_rng(1).normal(size=(40, 4))
    better, worse = measures[measures[:, 0] > 0.3], measures[measures[:, 0] < -0.3]
    by_pairs = rank(better, worse, slack=100, margins=np.ones((len(better), len(worse))))
    assert rank(better, worse, slack=100).weights == pytest.approx(by_pairs.weights, abs=0.01)


def test_generated_terms_are_as_good_as_listing_them_all():
    truths = np.array([*product([False, True], repeat=4)])
    good = (truths[:, 0] ^ truths[:, 1]) | (truths[:, 2] & truths[:, 3])
    every = [
        tuple(zip(atoms, sides, strict=True))
        for depth in (1, 2, 3)
        for atoms in combinations(range(4), depth)
        for sides in product([False, True], repeat=depth)
    ]
    features = np.column_stack([Term(literals, 1).holds(truths) for literals in every]) * 1.0
    costs = np.array([1 + LITERAL_PRICE * len(literals) for literals in every])
    least = costs @ np.abs(rank(features[good], features[~good], slack=50, costs=costs).weights)
    terms, _ = weigh_terms(truths, good, 3, slack=50)
    found = sum(abs(term.weight) * (1 + LITERAL_PRICE * len(term.literals)) for term in terms)
    assert found == pytest.approx(least)
