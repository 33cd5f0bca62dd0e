"""Completing and repairing: HiGHS, z3, the evaluator and brute force against one another."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

import unwritten
from tests import corpus
from tests.designs.conftest import beams, is_good
from unwritten import Model
from unwritten.cli import run
from unwritten.data.examples import Examples
from unwritten.language.parser import parse_formula
from unwritten.solving.linear import solve_linear
from unwritten.solving.outcome import SolveOptions
from unwritten.theory import Rule, Theory

REALS = {name: {"shape": [], "min": -2.0, "max": 3.0} for name in "xyz"}
SWITCHES = {name: {"shape": [], "min": 0, "max": 1} for name in "pq"}


def random_preferences(random):
    def literal():
        if random.random() < 0.25:
            return f"{random.choice(['p', 'q'])} == {random.integers(2)}"
        (u, v), (a, b) = random.permutation([*"xyz"])[:2], random.normal(size=2).round(2)
        return f"{u} + {a} * {v} {random.choice(['<', '<=', '>', '>='])} {b}"

    terms = [" and ".join(literal() for _ in range(random.integers(1, 4))) for _ in range(6)]
    return {term: round(random.normal(), 2) or 1 for term in [*terms, "abs(x - y)", "z"]}


@pytest.mark.parametrize("seed", range(8))
def test_both_solvers_find_the_best_score(seed):
    random = np.random.default_rng(seed)
    instance = unwritten.instance(REALS | SWITCHES)
    model = Model.blank(instance).edit(prefer=random_preferences(random))
    highs, z3 = (model.solve(instance, solver=name).check[0].score for name in ("highs", "z3"))
    points = np.vstack([random.uniform(-2, 3, (3, 20_000)), random.integers(0, 2, (2, 20_000))])
    sampled = model.check(replace(instance, candidates=Examples(points))).batches[0].verdicts.scores
    assert highs == pytest.approx(z3, abs=1e-3)
    assert highs >= sampled.max() - 1e-3


@pytest.mark.parametrize("text", corpus.SENTENCES)
def test_the_lowering_means_what_python_means(text):
    """With two cells open, there is a solution just when trying all their values finds one."""
    random, (low, high) = np.random.default_rng(len(text)), corpus.INSTANCE.domains
    signature = corpus.INSTANCE.signature
    for wanted in (True, False):
        if not wanted and "_run(" in text:
            continue
        formula = parse_formula(text if wanted else f"not ({text})", signature)
        column, cells = (
            random.integers(low, high + 1),
            [random.integers(10), random.integers(10, 15)],
        )
        possible = False
        for values in np.ndindex(*(high - low + 1)[cells]):
            column[cells] = low[cells] + values
            possible |= corpus.python_value(text, column) == wanted
        given = Examples(column[:, None].astype(np.int8), np.isin(range(15), cells)[:, None])
        instance = replace(corpus.INSTANCE, given=given)
        outcome = solve_linear(Theory(signature, (Rule(formula),)), instance, SolveOptions())
        assert outcome.status == ("solved" if possible else "infeasible")
        for answer in outcome.answers.values.T:
            assert corpus.python_value(text, answer.astype(int)) == wanted


def blend(ingredients, least=(0.5, 0.45, 0.4), **examples):
    content = np.random.default_rng(ingredients).uniform(0.1, 0.9, (3, ingredients)).round(2)
    share = {"shape": [ingredients], "axes": ["ingredient"], "min": 0.0, "max": 1.0}
    parameters = {"content": content, "least": least}
    return unwritten.instance({"share": share}, parameters=parameters, **examples)


BLENDING = [
    "sum(share[i] for i in ingredient) == 1",
    "all(sum(content[n, i] * share[i] for i in ingredient) >= least[n] for n in indices(least))",
]


@pytest.mark.parametrize("solver", ["highs", "z3"])
def test_a_blend_carries_over_to_more_ingredients(solver):
    large = blend(25)
    found = Model.blank(blend(4)).edit(add=BLENDING).solve(large, n=3, solver=solver)
    shares = np.array([answer["share"] for answer in found])
    assert len(np.unique(shares, axis=0)) == 3
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-9)
    assert (shares @ large.parameters["content"].values.T >= [0.5, 0.45, 0.4]).all()


def test_an_impossible_blend_names_its_conflict_and_can_be_relaxed():
    model = Model.blank(blend(4)).edit(add=["share[0] <= 0.9", *BLENDING])
    impossible = blend(6, least=(0.95, 0.1, 0.1))
    found = model.solve(impossible, relax=True)
    assert found.status == "infeasible"
    assert [rule.number for rule in found.conflict.rules] == [2, 3]
    assert len(found.breaches) == 1


def test_repairing_a_blend_changes_one_share():
    instance = blend(4, least=(0.1, 0.1, 0.1), candidates=[{"share": [0.3, 0.3, 0.3, 0.3]}])
    repaired = Model.blank(instance).edit(add=BLENDING).repair(instance)
    assert [change.after for change in repaired.changes] == [0.1]


@pytest.mark.parametrize("rule", ["x * y == 4.5", "x / (y + 3) >= 2.5", "x * x + y * y <= 0.3"])
def test_products_and_ratios_are_solved(rule):
    instance = unwritten.instance(REALS)
    found = Model.blank(instance).add(rule).solve(instance)
    assert found.status == "solved"
    assert found.check.valid


def test_a_fresh_start_keeps_the_given_cells():
    instance = blend(3, given={"share": [0.125, None, None]})
    found = Model.blank(instance).add("sum(share) == 1").solve(instance, fresh=True)
    assert found[0]["share"][0] == 0.125 and found.check.valid


def test_the_least_value_is_exact():
    instance = unwritten.instance(REALS)
    found = Model.blank(instance).add("3 * x - y >= 0.1").solve(instance, minimize="x")
    assert found[0]["x"] == pytest.approx(-1.9 / 3, abs=1e-6)


def test_solve_fills_open_cells_well_inside_and_keeps_the_rest(model, tmp_path):
    (tmp_path / "in.csv").write_text(
        "name;width [mm];height;bolts;coated;material\nA;?;250,50;7;?;oak\nB;?;?;?;no;?\n"
    )
    model.save(tmp_path / "model.json")
    files = [str(tmp_path / name) for name in ("model.json", "in.csv", "out.csv")]
    assert run(["solve", *files[:2], "-o", files[2]]) == 0
    assert ";250,50;7;yes;oak" in (tmp_path / "out.csv").read_text()
    out = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",")
    assert is_good(out).all()
    assert (5 * out["width [mm]"] + out["height"] < 360).all()
    assert out["width [mm]"].between(12, 48).all()


def test_a_hopeless_row_does_not_cost_the_others_their_answers(model, written):
    found = model.solve(written("width [mm],height,coated,material\n?,900,?,?\n?,120,?,?\n"))
    assert found.status == "infeasible"
    assert [verdict.valid for verdict in found.check] == [False, True]
    assert "row 2" in found.notes[-1]


def test_repair_changes_the_fewest_cells_by_little(model, written):
    table = "width [mm],height,coated,material\n20,120,yes,oak\n20,120,no,oak\n40,200,yes,oak\n"
    repaired = model.repair(written(table))
    assert [change.example for change in repaired.changes] == [1, 2]
    assert is_good(
        pd.DataFrame(list(repaired)).astype({"width [mm]": float, "height": float})
    ).all()
    moved = repaired.changes[1]
    assert 0.85 < moved.after / moved.cell.value < 0.92


def test_rows_can_be_solved_in_other_processes(model):
    drafts = beams(3, 4).assign(height="?", coated="?")
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert model.solve(drafts, executor=executor).to_dict() == model.solve(drafts).to_dict()


@pytest.mark.parametrize("solver", ["highs", "z3"])
@pytest.mark.parametrize("grades", [(2024, 6061, 7075), (0.0625, 0.31255, 0.875)])
def test_a_column_of_a_few_numbers_gets_none_in_between(grades, solver):
    frame = pd.DataFrame({"grade": grades * 20, "good": [0, 1, 1] * 20})
    model = unwritten.learn(frame, label="good")
    found = model.solve(pd.DataFrame({"grade": ["?"]}), n=3, solver=solver)
    assert sorted(answer["grade"] for answer in found) == [*grades[1:]]
    bad = pd.DataFrame({"grade": [grades[0], grades[0] * 1.01]})
    assert [change.after for change in model.repair(bad, solver=solver).changes] == [grades[1]] * 2


def test_the_exact_solver_reaches_the_end_of_a_range():
    instance = unwritten.instance({"x": {"shape": [], "min": 0.0625, "max": 0.875}})
    assert Model.blank(instance).add("x >= 0.875").solve(instance, solver="z3")[0]["x"] == 0.875
