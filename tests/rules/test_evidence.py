"""What the learner makes of wrong examples, non-solutions, guesses and settled rules."""

import numpy as np
import pytest

import unwritten
from tests.rules.kit import agrees, listed, permutations, stated, texts

DISTINCT = "alldifferent(x[i] for i in indices(x))"


def with_wrong_ones(wrong):
    rng, instances = np.random.default_rng(0), []
    for n, count in zip((6, 7, 8), wrong, strict=True):
        xs = permutations(n, 25, rng)
        for x in xs[:count]:
            x[1] = x[4]
        instances.append(stated((n,), range(n), xs))
    return instances


def test_tolerated_examples_are_listed():
    model = unwritten.learn(with_wrong_ones((2, 2, 1)), tolerate=0.1)
    assert texts(model.rules) == [DISTINCT]
    assert model.rules[0].evidence.broken == 5
    assert "reject 5 solutions" in model.notes[0] and "x[4]" in model.notes[0]


def test_by_default_every_solution_is_accepted_and_the_near_miss_is_told():
    instances = with_wrong_ones((1, 0, 0))
    model = unwritten.learn(instances)
    assert model.check(instances).valid
    assert DISTINCT not in texts(model.rules) and DISTINCT in str(model)


def test_a_wrong_example_beyond_the_sample_still_counts():
    xs = permutations(7, 3000, np.random.default_rng(1))
    xs[2345][0] = xs[2345][6]
    instance = stated((7,), range(7), xs)
    assert unwritten.learn([instance]).check(instance).valid


def test_non_solutions_reveal_a_rule_that_chance_seldom_breaks():
    def holds(x):
        return x.sum() >= 2

    def instances(**more):
        return [
            listed((n,), range(2), holds, 40, **{k: v(n) for k, v in more.items()}) for n in (5, 6)
        ]

    negatives = instances(non_solutions=lambda n: {"x": np.eye(n, dtype=int)})
    assert agrees(unwritten.learn(negatives), (8,), range(2), holds)


def test_a_non_solution_that_nothing_explains_is_reported():
    rng = np.random.default_rng(0)
    xs = permutations(7, 31, rng)
    model = unwritten.learn([stated((7,), range(7), xs, non_solutions=[{"x": xs[0]}])])
    assert "No rule rejects 1 non-solution" in model.notes[0]


def test_a_bound_that_the_sizes_leave_open_is_a_guess():
    def instance(n, budget):
        return listed((n,), range(2), lambda x: x.sum() == n // 2, parameters={"budget": budget})

    (rule,) = unwritten.learn([instance(6, 3), instance(8, 4)]).rules
    assert rule.evidence.guess and rule.evidence.alternatives


def test_a_dropped_rule_does_not_come_back_in_other_words():
    instances = with_wrong_ones((0, 0, 0))
    settled = unwritten.learn(instances).drop(1).add("x[0] >= 0")
    assert texts(unwritten.learn(instances, keep=settled).rules) == ["x[0] >= 0"]


def test_only_what_is_missing_is_learned():
    def holds(x):
        return len(set(x)) == len(x) and x[0] < x[-1]

    instances = [listed((n,), range(n), holds, 40) for n in (4, 5, 6)]
    known = unwritten.Model.blank(instances[0]).add(
        "all(x[i] != x[j] for i in indices(x) for j in range(i))"
    )
    model = unwritten.learn(instances, keep=known)
    assert [rule.status for rule in model.rules] == ["added", "learned"]
    assert agrees(model, (5,), range(5), holds)


@pytest.mark.parametrize("binary", [False, True])
def test_hidden_groups_are_said_as_groups(binary, tmp_path):
    rng = np.random.default_rng(3)
    groups = sorted(sorted(group) for group in rng.permutation(20).reshape(5, 4).tolist())
    xs = np.zeros((300, 20), int)
    for x in xs:
        for group in groups:
            x[group] = rng.permutation(5)[:4] == 0 if binary else rng.permutation(5)[:4]
    values = range(2 if binary else 5)
    unwritten.learn([stated((20,), values, xs)]).save(tmp_path / "model.json")
    model = unwritten.load(tmp_path / "model.json")
    (found,) = model.theory.groups.values()
    assert [[index for _, (index,) in group] for group in found] == groups
    (answer,) = model.solve(stated((20,), values))
    assert all(max(np.bincount(answer["x"][group], minlength=2)[binary:]) <= 1 for group in groups)
    with pytest.raises(unwritten.InputError, match=r"hold for \[20\] only"):
        model.solve(stated((21,), values))


def test_an_objective_is_found_in_spite_of_wrong_examples():
    rng, instances = np.random.default_rng(0), []
    for n in (6, 8, 9):
        price, xs = rng.integers(1, 9, n), rng.integers(0, 2, (25, n))
        costs = xs @ price
        costs[:2] += 1
        variables = {
            "x": {"shape": [n], "min": 0, "max": 1},
            "cost": {"shape": [], "min": 0, "max": 99},
        }
        solutions = {"x": xs, "cost": costs}
        instances.append(
            unwritten.instance(variables, parameters={"price": price}, solutions=solutions)
        )
    (rule,) = unwritten.learn(instances, tolerate=0.1).rules
    assert rule.text == "cost == sum(price[i] * x[i] for i in indices(x))"
    assert rule.evidence.broken == 6


@pytest.mark.parametrize("highest", [100, 10**9])
def test_an_order_needs_no_near_ties(highest):
    rng = np.random.default_rng(0)
    xs = {n: [np.sort(rng.choice(highest, n, replace=False)) for _ in range(25)] for n in (5, 7)}
    model = unwritten.learn([stated((n,), (0, highest), xs[n]) for n in xs])
    assert texts(model.rules) == ["all(x[i] < x[i + 1] for i in range(len(x) - 1))"]
