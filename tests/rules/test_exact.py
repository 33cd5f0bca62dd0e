"""The full grammar learns the exact model, whatever the axes, names and values."""

import numpy as np
import pytest

import unwritten
from benchmarks.unseen import judge
from tests.rules.kit import agrees, listed, stated, texts

PROBLEMS = [
    "aircraft_landing",
    "cages",
    "code_words",
    "frequencies",
    "graceful_tree",
    "kings",
    "minesweeper",
    "no_progression",
    "ordered_rows",
    "pairing_up",
    "project",
    "round_trip",
    "tournament",
]


@pytest.mark.parametrize("name", PROBLEMS)
def test_an_invented_problem(name, tmp_path):
    model, _, recall, missed = judge(name, tmp_path, seed=0)
    assert (recall, missed) == (1, []), str(model)


def rising_rows_of_distinct_columns(x):
    return (np.diff(x, axis=1) >= 0).all() and all(len(set(c)) == len(c) for c in x.T)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(("name", "low"), [("x", 0), ("min staff", -7), ("lambda", 100)])
def test_against_brute_force(turned, name, low):
    def holds(x):
        return rising_rows_of_distinct_columns(x.T if turned else x)

    def shape(*lengths):
        return lengths[::-1] if turned else lengths

    sizes = [(shape(2, 3), 4), (shape(2, 4), 3), (shape(3, 2), 5)]
    model = unwritten.learn([listed(s, range(low, low + n), holds, name=name) for s, n in sizes])
    assert len(model.rules) == 2
    assert agrees(model, shape(2, 3), range(low, low + 5), holds, name)


@pytest.mark.parametrize("seed", range(4))
def test_data_with_no_rules_gives_none(seed):
    rng, values = np.random.default_rng(seed), range(2 + seed)
    shapes = [(n, n + seed)[: 1 + seed % 2] for n in (5, 6, 8)]
    instances = [stated(s, values, rng.choice(values, (25, *s))) for s in shapes]
    assert texts(unwritten.learn(instances).rules) == []


def test_the_same_input_gives_the_same_model():
    instances = [listed((n,), range(4), lambda x: x.sum() <= len(x) + 2) for n in (4, 5, 6)]
    assert unwritten.learn(instances).theory == unwritten.learn(instances).theory


def test_a_copy_of_a_file_is_no_further_evidence():
    def one():
        return listed((5,), range(5), lambda x: len(set(x)) == 5, count=4)

    once, twice = unwritten.learn([one()]), unwritten.learn([one(), one()])
    assert texts(once.rules) == texts(twice.rules)
    assert twice.rules[0].evidence.bits < 1.5 * once.rules[0].evidence.bits
