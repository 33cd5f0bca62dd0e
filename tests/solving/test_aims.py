"""Objectives, what is usual and preferences, and which of them has its say first."""

import json

import numpy as np
import pytest

import unwritten
from tests.solving.kit import QUEENS, judged, model_of, numbers, rows_of, solutions_of, ward
from unwritten import InputError, Model
from unwritten.data.instance import Variable

PAIR = numbers((2,), 0, 9)
COVER = [f'all(count(shift[n, d] == "{code}" for n in nurse) == 1 for d in day)' for code in "DN"]


@pytest.mark.parametrize("seed", range(3))
def test_the_objective_reaches_its_best(seed):
    cost = np.random.default_rng(seed).integers(1, 5, (5, 5))
    instance = numbers((5,), 0, 4, Variable("total", (), 0, 20), cost=cost)
    model = model_of(
        instance,
        "circuit(x[i] for i in indices(x))",
        "total == sum(cost[i, x[i]] for i in indices(x))",
    )
    totals = solutions_of(model, instance)[-1]
    for aim, best in (("minimize", totals.min()), ("maximize", totals.max())):
        found = model.solve(instance, **{aim: "total"})
        assert found[0]["total"] == best and not found.notes


def test_an_unknown_objective_is_refused():
    with pytest.raises(InputError, match=r"no variable cost\. There are: x"):
        model_of(PAIR).solve(PAIR, minimize="cost")


@pytest.mark.parametrize("seed", range(5))
def test_preferences_reach_the_best_score(seed):
    instance = numbers((6,), 0, 3)
    terms = [
        "count(x[i] == x[i + 1] for i in range(5))",
        "sum(x[i] * i for i in indices(x)) / 10",
        "x[0] < x[5] or x[2] == 1",
        "max(x[i] for i in range(3)) - min(x[i] for i in indices(x))",
    ]
    prefer = dict(zip(terms, np.random.default_rng(seed).normal(size=4).tolist(), strict=True))
    model = model_of(instance, "sum(x[i] for i in indices(x)) == 8", prefer=prefer)
    best = judged(model, instance, solutions_of(model, instance)).scores.max()
    assert model.solve(instance).check[0].score == pytest.approx(best)


def test_preferences_are_met_in_a_ward_too_large_to_search_whole():
    sheet = ward(**{f"Nurse {k}": "?" * 28 for k in range(8)})
    changes = "count(shift[n, d] != shift[n, d + 1] for n in nurse for d in range(len(day) - 1))"
    found = model_of(sheet, *COVER, prefer={changes: -1}).solve(sheet)
    assert all(len(set(row)) == 1 for row in rows_of(found[0]))


def test_usual_sentences_spread_the_work():
    sheet = ward(**dict.fromkeys(("Ash", "Bay", "Elm", "Fir", "Oak"), "?" * 20))
    even = 'all(count(shift[n, d] != "off" for d in day) == 8 for n in nurse)'
    found = model_of(sheet, *COVER, usual=[even]).solve(sheet, n=2)
    assert [row.count("-") for answer in found for row in rows_of(answer)] == [12] * 10
    assert not found.notes


def test_a_usual_sentence_that_cannot_be_kept_is_broken_least_and_others_stay():
    usual = ["x[0] >= 7", "x[1] >= 6", "x[0] % 2 == 1"]
    found = model_of(PAIR, "x[0] + x[1] <= 10", usual=usual).solve(PAIR)
    assert found[0]["x"].tolist() == [7, 3]
    assert found.notes == ("1 usual level could not be kept everywhere.",)


def test_a_usual_sentence_that_does_not_apply_is_passed_over():
    model = model_of(numbers((2,), 0, 9, most=3), usual=["x[0] <= most", "x[1] == 4"])
    assert model.solve(PAIR)[0]["x"][1] == 4


def test_the_objective_comes_before_usual_and_they_before_preferences():
    instance = numbers((3,), 0, 5)
    usual, prefer = ["x[0] == 0 and x[1] == 0", "x[0] <= 4"], {"x[0]": 2, "x[1]": 1}
    [answer] = model_of(instance, QUEENS[0], usual=usual[1:], prefer=prefer).solve(
        instance, maximize="x"
    )
    assert answer["x"].tolist() == [4, 5, 3]
    assert model_of(instance, usual=usual).solve(instance, maximize="x")[0]["x"].sum() == 15


def colouring(edges, solutions):
    """A file of the PTHG-21 challenge, which states no range for its objective."""
    return {
        "formatTemplate": {"x": [{"low": 1, "high": 200}] * 4},
        "inputData": {"edges": [{"a": a, "b": b} for a, b in edges]},
        "solutions": [{"x": x, "objective": max(x)} for x in solutions],
    }


@pytest.mark.parametrize("shown", [[[1, 2, 3, 4], [5, 4, 3, 2]], []])
def test_an_objective_is_not_confined_to_the_range_of_its_examples(shown, tmp_path):
    model = Model.blank(colouring([(0, 1)], [[1, 2, 3, 4]])).add(
        "all(x[edges.a[e]] != x[edges.b[e]] for e in indices(edges.a))",
        "objective == max(x[i] for i in indices(x))",
    )
    path = tmp_path / "triangle.json"
    path.write_text(json.dumps(colouring([(0, 1), (1, 2), (0, 2)], shown)))
    for aim, best in (("minimize", 3), ("maximize", 200)):
        found = model.solve(path, **{aim: "objective"})
        assert found[0]["objective"] == best and not found.notes
        found.save(tmp_path / "out.json")
        assert model.check(tmp_path / "out.json") and model.check(found.answered)
    _, variables = model.to_cpmpy(path)
    assert (variables["objective"].lb, variables["objective"].ub) == (0, 200)


def test_a_stated_end_of_an_objective_stays():
    declared = {"x": {"shape": 3, "min": 0, "max": 9}, "total": {"min": 4}}
    board = unwritten.instance(declared, solutions=[{"x": [2, 2, 2], "total": 6}])
    model = Model.blank(board).add("sum(x[i] for i in indices(x)) == total")
    assert model.solve(board, minimize="total")[0]["total"] == 4
    assert model.solve(board, maximize="total")[0]["total"] == 27


def test_an_objective_that_only_the_examples_bound_gets_a_note():
    board = unwritten.instance(solutions=[{"x": [2, 3], "end": 6}, {"x": [1, 2], "end": 4}])
    found = Model.blank(board).add("end >= x[1]").solve(board, minimize="end")
    assert found[0]["end"] == 4
    assert "end was kept from 4 to 6, as in the examples" in found.notes[0]
