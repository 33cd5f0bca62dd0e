"""The closed grammar and its miners, on problems that the library of measures cannot state."""

import time

import numpy as np
import pytest

import unwritten
from tests.rules.kit import agrees, listed, permutations, stated, texts
from unwritten.learning.rules.grammar.survey import first_position
from unwritten.learning.rules.terms import productions


def cut(n, seed=0):
    rng = np.random.default_rng([seed, n])
    weight, sides = np.triu(rng.integers(1, 9, (n, n)), 1), rng.integers(0, 2, (20, n))
    values = [(weight * (side[:, None] != side)).sum() for side in sides]
    variables = {
        "side": {"shape": [n], "min": 0, "max": 1},
        "value": {"shape": [], "min": 0, "max": 500},
    }
    solutions = {"side": sides, "value": values}
    return unwritten.instance(variables, parameters={"weight": weight}, solutions=solutions)


def test_an_objective_is_a_sum_of_products():
    model = unwritten.learn([cut(n) for n in (5, 6, 8)])
    assert len(model.rules) == 1 and model.check(cut(11)).valid
    assert model.theory.unexplained == ()


def test_without_the_production_for_it_the_model_says_that_it_is_incomplete(monkeypatch):
    others = [one for one in productions.PRODUCTIONS if one is not productions.summing]
    monkeypatch.setattr(productions, "PRODUCTIONS", others)
    unexplained = unwritten.learn([cut(n) for n in (5, 6, 8)]).theory.unexplained
    assert "No rule depends on `weight`." in unexplained


def test_a_condition_on_one_variable_limits_another():
    def holds(x, limit):
        return all(on or amount <= most for on, amount, most in zip(*x, limit, strict=True))

    def instance(limit, xs, role="solutions"):
        variables = {
            "boost": {"shape": [len(limit)], "min": 0, "max": 1},
            "speed": {"shape": [len(limit)], "min": 0, "max": 9},
        }
        examples = {role: [{"boost": x[0], "speed": x[1]} for x in xs]}
        return unwritten.instance(variables, parameters={"limit": limit}, **examples)

    rng, training = np.random.default_rng(0), []
    for n in (4, 5, 7, 3):
        limit, xs = rng.integers(2, 8, n), rng.integers(0, [[[2], [10]]], (400, 2, n))
        training.append(instance(limit, [x for x in xs if holds(x, limit)][:25]))
    verdicts = unwritten.learn(training[:3]).check(instance(limit, xs, "candidates"))
    assert [verdict.valid for verdict in verdicts] == [holds(x, limit) for x in xs]


def test_a_vector_that_counts_itself():
    def holds(x):
        return (np.bincount(x, minlength=len(x)) == x).all()

    def only(n):
        x = np.zeros(n, int)
        x[[0, 1, 2, n - 4]] = n - 4, 2, 1, 1
        return stated((n,), range(n), [x])

    training = [listed((n,), range(n), holds) for n in (4, 5)] + [only(n) for n in range(7, 13)]
    assert agrees(unwritten.learn(training), (5,), range(5), holds)


@pytest.mark.parametrize("as_vector", [False, True])
def test_a_linear_relation_among_reals_of_mixed_rounding(as_vector):
    def instance(excess, role):
        sand, water = np.random.default_rng(1).uniform(1, 9, (2, 60))
        columns = {
            "sand": sand.round(1 + 2 * as_vector),
            "water": water.round(3),
            "mass": (1.6 * sand + water + 2 + excess).round(2 + as_vector),
        }
        shape = [3] if as_vector else []
        columns = {"x": np.column_stack([*columns.values()])} if as_vector else columns
        variables = {name: {"shape": shape, "min": 0.0, "max": 30.0} for name in columns}
        return unwritten.instance(variables, **{role: columns})

    model = unwritten.learn([instance(0, "solutions")])
    assert any("1.6 *" in text or "0.625 *" in text for text in texts(model.rules)), str(model)
    assert model.check(instance(0, "candidates")).valid
    assert not any(verdict.valid for verdict in model.check(instance(0.3, "candidates")))


def test_hidden_pairs_in_other_relations_than_differ():
    def holds(x):
        return x[1] < x[8] and x[8] < x[3] and abs(x[0] - x[6]) > 2 and x[4] == x[10]

    drawn = np.random.default_rng(0).integers(0, 8, (40_000, 12))
    good = [x for x in drawn if holds(x)][:200]
    model = unwritten.learn([stated((12,), range(8), good)])
    near = np.array(good)
    near[np.arange(200), np.arange(200) % 12] = drawn[:200, 0]
    verdicts = model.check(stated((12,), range(8), candidates={"x": near}))
    assert [verdict.valid for verdict in verdicts] == [holds(x) for x in near]
    assert sum(map(len, model.theory.groups.values())) == 4


def test_data_that_plays_no_part_gets_no_rule_and_is_named():
    rng = np.random.default_rng(0)
    instances = [
        stated(
            (n,), range(n), permutations(n, 25, rng), parameters={"age": rng.integers(20, 60, n)}
        )
        for n in (5, 6, 8)
    ]
    model = unwritten.learn(instances)
    assert texts(model.rules) == ["alldifferent(x[i] for i in indices(x))"]
    assert model.theory.unexplained == ("No rule depends on `age`.",)


def test_examples_far_more_alike_than_answers_are_a_sign():
    rng, instances = np.random.default_rng(0), []
    for n in (20, 24, 30):
        secret, settled = rng.integers(0, 9, n), rng.random(n) < 0.3
        instances.append(
            stated((n,), range(9), np.where(settled, secret, rng.integers(0, 9, (15, n))))
        )
    assert "much more like each other" in " ".join(unwritten.learn(instances).theory.unexplained)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) / 100)
    instances = [cut(n) for n in (5, 6, 8)]
    model = unwritten.learn(instances, time_limit=2)
    assert "cut short" in " ".join(model.notes) and model.check(instances).valid


@pytest.mark.parametrize(
    ("entries", "first"),
    [
        ([[0, 3, 5, 2], [1, 8, 4, 0, 6]], 0),
        ([[1, 3, 6, 2], [1, 9, 4, 5, 7]], 1),
        ([[1, 3, 2, 2], [3, 1, 4, 2, 1]], None),
        ([[0, 0, 5, 0], [0, 7, 0, 0, 2]], None),
    ],
)
def test_positions_are_told_from_amounts_and_from_clues(entries, first):
    assert first_position([np.array(values) for values in entries], (6, 9)) == first
