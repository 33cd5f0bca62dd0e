"""The Python interface: sources of every type, results as values, and immutable models."""

import dataclasses
import pickle
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unwritten
from tests.conftest import QUEENS

GOOD, BAD = [2, 4, 1, 3], [2, 4, 1, 1]


def board(size, **members):
    return unwritten.instance({"queen": {"shape": size, "min": 1, "max": size}}, **members)


def latin_squares(size, count=12):
    random = np.random.default_rng(size)
    rows, columns, values = (random.random((count, size)).argsort() for _ in range(3))
    cyclic = (rows[:, :, None] + columns[:, None, :]) % size
    return 1 + np.take_along_axis(values[:, None, :], cyclic, axis=2)


def test_from_arrays_to_a_larger_size():
    model = unwritten.learn([latin_squares(4), latin_squares(5)])
    found = model.solve(unwritten.instance({"x": {"shape": (8, 8), "min": 1, "max": 8}}), n=2)
    assert (found.status, len(found)) == ("solved", 2)
    for grid in (answer["x"] for answer in found):
        assert all(set(line) == set(range(1, 9)) for line in (*grid, *grid.T))
        assert model.check(grid)


def test_paths_instances_and_what_read_found_give_one_model(queens):
    names = ["5.json", "7.json"]
    found = unwritten.read(names)
    sources = [map(Path, names), found, list(found)]
    assert {unwritten.learn(source) for source in sources} == {unwritten.learn(names)}


def test_what_read_found_remembers_its_files_and_options(queens):
    with pytest.raises(unwritten.InputError, match="also an input"):
        queens.solve(unwritten.read("20.json")).save("20.json")
    with pytest.raises(unwritten.InputError, match="read already"):
        unwritten.learn(unwritten.read("5.json"), label="good")


def test_a_table_that_is_partly_solved_lists_only_the_other_rows():
    model = unwritten.load(Path(__file__).parents[1] / "formats" / "format1" / "program.json")
    rows = pd.DataFrame({"width": [9, "?"], "load": ["?", 90], "metal": "tin"})
    first, _, listed, *_ = model.solve(rows).summary().splitlines()
    assert first == "1 of 2 answers is valid." and "not valid" in listed


def test_a_roster_comes_back_as_a_grid():
    frame = pd.DataFrame({"nurse": ["Ann", "Bo"], "Mon": ["E", "N"], "Tue": ["N", "?"]})
    model = unwritten.Model.blank(frame).add('shift[1, 1] == "E"')
    pd.testing.assert_frame_equal(
        model.solve(frame).to_frame(), frame.replace("?", "E").set_index("nurse"), check_names=False
    )


def test_a_dataframe_is_a_sheet():
    frame = pd.DataFrame({"nurse": ["Ann", "Bo"], "Mon": ["E", "N"], "Tue": ["N", "N"]})
    rule = 'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)'
    [violation] = unwritten.Model.blank(frame).add(rule).check(frame).violations
    assert [cell.name for cell in violation.cells] == ["Ann, Tue", "Bo, Tue"]
    assert violation.where() == "Tue: 2, but must be 1: C2 (Ann) = N; C3 (Bo) = N"


def test_a_check_is_true_if_all_is_valid_and_lists_its_verdicts(queens):
    assert queens.check(GOOD) and not queens.check(BAD)
    checked = queens.check([GOOD, BAD])
    assert [bool(verdict) for verdict in checked] == [True, False]
    assert checked.violations == list(checked[1].violations)
    violation = checked.violations[0]
    assert violation.rule == queens.rules[0]
    assert [(cell.index, cell.value) for cell in violation.cells] == [((2,), 1), ((3,), 1)]


def test_check_solve_and_cpmpy_agree_with_brute_force(queens):
    orders = list(permutations(range(1, 7)))
    true = {
        q for q in orders if all(len({v + s * r for r, v in enumerate(q)}) == 6 for s in (1, -1))
    }
    assert {q for q, verdict in zip(orders, queens.check(orders), strict=True) if verdict} == true
    assert {tuple(answer["queen"]) for answer in queens.solve(board(6), n=9)} == true
    problem, variables = queens.to_cpmpy(board(6))
    problem += variables["queen"][0] == 2
    assert problem.solve("ortools", catch_sigint_signal=False)
    assert variables["queen"].value().tolist() == [2, 4, 6, 1, 3, 5]


def test_a_conflict_names_rules_and_cells(queens):
    found = queens.solve(board(8, given={"queen": [1, 2, *[None] * 5, 4]}))
    assert not found and found.status == "infeasible"
    assert [rule.text for rule in found.conflict.rules] == [QUEENS[2]]
    assert [cell.index for cell in found.conflict.cells] == [(0,), (1,)]
    with pytest.raises(IndexError, match="There is no solution"):
        found[0]
    with pytest.raises(unwritten.InputError, match="nothing to write"):
        found.save("out.json")


def test_answers_to_python_data_are_saved_as_an_instance_file(queens):
    assert queens.solve(board(9), n=2).save("out.json") == [Path("out.json")]
    assert [bool(verdict) for verdict in queens.check("out.json")] == [True, True]


def test_repair_of_an_array(queens):
    assert queens.repair(board(4, candidates=[BAD]))[0]["queen"].tolist() == GOOD


def test_a_model_never_changes_and_comes_back_whole(queens):
    changed = queens.drop(1).add("queen[0] <= 3").with_bound(3, 2)
    assert [rule.text for rule in changed.rules] == [*QUEENS[1:], "queen[0] <= 2"]
    assert queens == unwritten.load("model.json") == pickle.loads(pickle.dumps(queens))
    with pytest.raises(dataclasses.FrozenInstanceError):
        queens.theory = changed.theory


def test_a_model_holds_no_example(queens):
    model = unwritten.learn("8.json")
    model.save("learned.json")
    assert b"ndarray" not in pickle.dumps(model)
    assert Path("learned.json").stat().st_size < 3000
    with pytest.raises(unwritten.InputError, match=r"8\.json"):
        model.save("8.json")


@pytest.mark.parametrize(
    ("rule", "bound", "expected"),
    [
        ("queen[0] <= 3", 4, "queen[0] <= 4"),
        ("queen[0] <= 3", (2, None), "2 <= queen[0] <= 3"),
        ("queen[0] == 3", "..5", "3 <= queen[0] <= 5"),
        ("all(1 <= queen[r] <= 9 for r in row)", "r..", "all(r <= queen[r] <= 9 for r in row)"),
    ],
)
def test_changing_a_bound(queens, rule, bound, expected):
    assert queens.add(rule).with_bound(4, bound).rules[3].text == expected


def test_results_show_as_text_and_in_a_notebook(queens):
    for result in (queens, queens.check(BAD), queens.solve(board(5))):
        assert repr(result) == str(result) and "queen" in str(result)
        assert "queen" in result._repr_html_()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"gramar": "paper"}, TypeError, "Did you mean grammar"),
        ({"grammar": "mine"}, ValueError, "full or paper"),
        ({"tolerate": 5}, ValueError, "a share"),
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": "a"}, ValueError, "seed"),
        ({"depth": 2}, ValueError, "with a label"),
    ],
)
def test_a_wrong_option_of_learn(queens, options, error, message):
    with pytest.raises(error, match=message):
        unwritten.learn("5.json", **options)


@pytest.mark.parametrize(
    "options",
    [{"n": 0}, {"n": 1.5}, {"seed": -1}, {"time_limit": 0}, {"minimize": "a", "maximize": "a"}],
)
def test_a_wrong_option_of_solve(queens, options):
    with pytest.raises(unwritten.InputError, match=next(iter(options)).replace("_", ".")):
        queens.solve("5.json", **options)


@pytest.fixture
def distinct():
    return unwritten.Model.blank(board(4)).add("alldifferent(queen[i] for i in indices(queen))")


@pytest.mark.parametrize(
    "puzzle",
    [
        [4, None, 1, 3],
        np.array([4, np.nan, 1, 3]),
        np.ma.array([4, 4, 1, 3], mask=[0, 1, 0, 0]),
        board(4, candidates=[[4, None, 1, 3]]),
    ],
)
def test_solve_completes_an_example_with_open_cells(distinct, puzzle):
    assert [a["queen"].tolist() for a in distinct.solve(puzzle, n=2)] == [[4, 2, 1, 3]]
    assert distinct.to_cpmpy(puzzle)[0].solveAll("ortools", catch_sigint_signal=False) == 1
    assert len(distinct.solve(puzzle, n=2, fresh=True)) == 2


def test_solve_completes_each_of_several_puzzles(distinct):
    found = distinct.solve(np.array([[4, None, 1, 3], [None, 4, 1, 2]]))
    assert [answer["queen"].tolist() for answer in found] == [[4, 2, 1, 3], [3, 4, 1, 2]]
    assert not found.notes


def test_solve_says_what_it_left_aside_or_had_to_guess(distinct):
    two = board(4, given={"queen": [1, None, None, None]}, candidates=[[4, None, 1, 3]])
    assert "were not used" in distinct.solve(two).notes[0]
    narrow = distinct.solve([1, None, 3, None])
    assert narrow.status == "infeasible" and "kept from 1 to 3" in narrow.notes[0]


@pytest.mark.parametrize("number", [0, 2])
def test_a_rule_that_does_not_exist_cannot_be_dropped(distinct, number):
    with pytest.raises(unwritten.InputError, match=f"no rule {number}. The model has 1 rule"):
        distinct.drop(number)


def test_an_array_of_the_wrong_rank_is_named_by_its_own_shape(distinct):
    with pytest.raises(unwritten.InputError, match=r"\[2, 2, 4\], but an example has 1 dimension"):
        distinct.check(np.ones((2, 2, 4)))


def test_instances_without_names_are_told_apart():
    sources = [board(4, solutions=[GOOD]), board(4, solutions=[[1, 2, 3, 9]])]
    with pytest.raises(unwritten.InputError, match=r"^instance 2, solution 1"):
        unwritten.learn(sources)


def test_an_empty_table_has_the_columns_of_the_others():
    def graph(*edges):
        table = [{"a": a, "b": b} for a, b in edges]
        return board(4, parameters={"edges": table}, solutions=[BAD])

    rule = "all(queen[edges.a[e]] != queen[edges.b[e]] for e in indices(edges.a))"
    model = unwritten.Model.blank(graph((0, 1))).add(rule)
    assert [bool(v) for v in model.check([graph(), graph((2, 3))])] == [True, False]
    assert not unwritten.learn([graph(), graph((0, 1))], grammar="paper").notes


def test_compare_takes_one_bare_array_and_refuses_what_is_no_model(distinct):
    import cpmpy as cp

    x = cp.intvar(1, 4, shape=4)
    known = cp.Model(cp.AllDifferent(x))
    assert distinct.compare(known, x, board(4), samples=3) == (1, 1)
    with pytest.raises(unwritten.InputError, match=r"must be a cpmpy\.Model"):
        distinct.compare(x, known, board(4))
    with pytest.raises(unwritten.InputError, match=r"has 2 for queen\[0\]"):
        distinct.compare(known, GOOD, board(4))


def test_kept_groups_still_hold_for_one_size_only():
    random = np.random.default_rng(0)
    places = random.permutation(20)
    examples = random.random((60, 4, 5)).argsort().reshape(60, 20)[:, places]
    found = unwritten.learn(examples)
    [number] = [rule.number for rule in found.rules if "linked_cells" in rule.text]
    again = unwritten.learn(examples, grammar="paper", keep=found.confirm(number))
    assert again.check(examples)
    with pytest.raises(unwritten.InputError, match=r"hold for \[20\] only"):
        again.check(examples[:, :10])
