"""With real numbers, "no solution" and "the best" hold however wide the range."""

from dataclasses import replace

import numpy as np
import pytest

from tests.solving.kit import model_of, numbers, partly

pytestmark = pytest.mark.parametrize("solver", [None, "z3"])
widths = pytest.mark.parametrize("width", [10.0, 1e6, 1e9, 1e12])


@widths
@pytest.mark.parametrize(
    "rule",
    [
        "0 < x[0] <= 1",
        "0.25 <= x[0] <= 0.5",
        "2 < x[0] < 2.0000001",
        "x[0] < 0 or 3 < x[0] < 3.5",
        "x[0] != x[1] and x[0] + x[1] <= 0.01",
        "x[0] < x[1] < x[0] + 0.5 and x[1] >= 7",
        "x[0] >= 0.1 + 0.2 and x[0] <= 0.3",
    ],
)
def test_a_thin_region_is_found(rule, width, solver):
    instance = numbers((2,), 0.0, width)
    model = model_of(instance, rule)
    found = model.solve(instance, solver=solver)
    assert found.status == "solved" and not found.notes
    assert eval(rule.replace("0.1 + 0.2", "0.3"), {"x": found[0]["x"]})


def test_constants_add_up_as_they_were_written(solver):
    instance = numbers((1,), 0.0, 1e9)
    model = model_of(instance, "x[0] + 1000000 <= 1000000.1", "x[0] >= 0.1")
    assert model.solve(instance, solver=solver)[0]["x"] == pytest.approx([0.1])


@widths
def test_an_empty_region_is_proven_and_explained(width, solver):
    instance = numbers((2,), 0.0, width)
    model = model_of(instance, "0 < x[1] <= 1", "x[0] > 1", "x[0] <= 1")
    found = model.solve(instance, solver=solver)
    assert found.status == "infeasible"
    assert [rule.number for rule in found.conflict.rules] == [2, 3]


@widths
@pytest.mark.parametrize("rule", ["x[0] > 2", "x[0] >= 9 or x[0] == 2"])
def test_the_least_value_does_not_depend_on_the_range(rule, width, solver):
    instance = numbers((1,), 0.0, width)
    found = model_of(instance, rule).solve(instance, minimize="x", solver=solver)
    assert found[0]["x"][0] == pytest.approx(2, abs=1e-3) and not found.notes


@widths
def test_a_thin_preference_is_met(width, solver):
    instance = numbers((1,), 0.0, width)
    model = model_of(instance, prefer={"1 < x[0] < 1.5": 2.0, "x[0] >= 5": 1.0})
    assert 1 < model.solve(instance, solver=solver)[0]["x"][0] < 1.5


@widths
def test_a_repair_reaches_a_thin_region(width, solver):
    instance = numbers((2,), 0.0, width)
    draft = replace(instance, candidates=partly([5, 7]))
    [answer] = model_of(instance, "0 < x[0] <= 1").repair(draft, solver=solver)
    assert 0 < answer["x"][0] <= 1 and answer["x"][1] == 7


@pytest.mark.parametrize("seed", range(5))
def test_whole_numbers_meet_an_equality_with_long_real_weights(seed, solver):
    weights = np.random.default_rng(seed).random(6)
    wanted = [3, 0, 2, 1, 3, 2]
    instance = numbers((6,), 0, 3, w=weights, total=weights @ wanted)
    found = model_of(instance, "sum(w * x) == total").solve(instance, solver=solver)
    assert found.status == "solved" and list(found[0]["x"]) == wanted
