"""Every kind of node means the same to the solver and to CPMpy as to the evaluator."""

import math
import random
from dataclasses import replace

import cpmpy as cp
import numpy as np
import pytest

from tests.corpus import INSTANCE, SENTENCES, python_value, random_examples
from tests.grammar_rules import INSTANCES, drawn, rules_on
from tests.solving.kit import as_set, everything, model_of, numbers, partly, solutions_of
from unwritten.data.instance import Variable
from unwritten.errors import RuleError
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Not
from unwritten.language.parser import parse_formula
from unwritten.language.printer import to_text
from unwritten.solving.cpmpy_model import cells_in
from unwritten.solving.drafts import choices
from unwritten.solving.sat import plans
from unwritten.solving.sat.engine import Attempt, Halt
from unwritten.solving.sat.formulation import Formulation
from unwritten.solving.sat.search import Searcher


def accepted(formula, instance, values, given=0.0, solver=None):
    """Which examples the solver's model admits. The share `given` of cells are constants in it."""
    chance, verdicts, engines = random.Random(0), [], None
    for column in values.T.tolist():
        if given or engines is None:
            pairs = zip(column, choices(instance), strict=True)
            options = [(value,) if chance.random() < given else own for value, own in pairs]
            problem = Formulation(instance, options, Searcher(0, solver))
            engines = problem.engines(problem.require(problem.places(formula)))
        hint = problem.encoding.cells.hint(enumerate(column))
        attempt = Attempt(plans.PLAIN, 1.0, hint, binding=True)
        verdicts.append(all(engine.run(attempt, 0, math.inf, Halt()).solved for engine in engines))
    return verdicts


def some_of_each(formula, instance, values, count):
    """Examples that meet a formula and examples that break it, with the evaluator's verdicts."""
    holds = evaluate(formula, Scope(instance), values)[0]
    chosen = np.concatenate([np.flatnonzero(holds == wanted)[:count] for wanted in (True, False)])
    return values[:, chosen], holds[chosen].astype(bool).tolist()


@pytest.mark.parametrize("text", SENTENCES)
def test_the_solver_agrees_with_python(text):
    formula = parse_formula(text, INSTANCE.signature)
    values, _ = some_of_each(formula, INSTANCE, random_examples(400), 10)
    expected = [python_value(text, column) for column in values.T]
    for given in (0.0, 0.5):
        assert accepted(formula, INSTANCE, values, given) == expected
        assert accepted(Not(formula), INSTANCE, values, given) == [not held for held in expected]


@pytest.mark.parametrize("text", SENTENCES)
def test_another_solver_agrees_with_the_evaluator(text):
    formula = parse_formula(text, INSTANCE.signature)
    values, expected = some_of_each(formula, INSTANCE, random_examples(400), 1)
    assert accepted(formula, INSTANCE, values, solver="z3") == expected


@pytest.mark.parametrize("name", INSTANCES)
def test_the_solver_agrees_with_the_evaluator_on_the_grammar(name):
    instance = INSTANCES[name]
    values = np.hstack([instance.solutions.values, drawn(instance, 30, seed=1)])
    for formula in rules_on(name, 40):
        some, expected = some_of_each(formula, instance, values, 3)
        assert accepted(formula, instance, some) == expected, to_text(formula, instance.signature)


@pytest.mark.parametrize("text", SENTENCES)
def test_cpmpy_agrees_with_python(text):
    model = model_of(INSTANCE, text)
    values, _ = some_of_each(model.theory.rules[0].formula, INSTANCE, random_examples(400), 4)
    problem, variables = model.to_cpmpy(INSTANCE)
    cells = [cell for tensor in variables.values() for cell in cells_in(tensor)]
    solver = cp.SolverLookup.get("ortools", problem)
    for column in values.T:
        solver.solution_hint(cells, column.tolist())
        solved = solver.solve(fix_variables_to_their_hinted_value=True, num_workers=1)
        assert solved == python_value(text, column)


ARITHMETIC = [
    "x[0] // y == x[1]",
    "x[0] % y == x[1]",
    "x[0] // -y == x[1] % -y",
    "(x[0] + x[1]) // (y + abs(x[0])) >= 0",
    "(x[0] - x[1]) % -(y + abs(x[0])) == -1",
    "(x[0] + x[1]) / 4 > y / 3",
    "0.1 * x[0] + 0.2 * x[1] == 0.3",
    "min(0.5 * x[0], x[1] / 3) >= y - 2.5",
    "abs(0.5 * x[0] - x[1]) * y < 2.25",
    "x[0] * x[1] * y == -6",
    "(x[0] > 0) * (x[1] + y) + (x[0] < x[1]) * (y == 2) == 1",
    "max(x[0] > 0, x[1] > 0) == min(y > 1, x[0] != x[1])",
    "x[0] + 1 == -2 * x[1]",
    "x[y % 2] + share[y - 1] > 1.2",
    "alldifferent(x[i] + x[1 - i] * y for i in indices(x))",
    "x[0] + x[1] in (-1, 4) and y not in (2,)",
]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("text", ARITHMETIC)
def test_arithmetic_has_the_same_solutions(text, wide):
    """A cell with hundreds of values is an integer to the solver, and no longer a table."""
    small, large = (
        numbers((2,), -reach, reach, Variable("y", (), 1, most), share=[0.25, 0.5, 0.1])
        for reach, most in ((3, 3), (300, 3))
    )
    model, values = model_of(small, text), everything(small)
    formula, expected = model.theory.rules[0].formula, as_set(solutions_of(model, small))
    assert 0 < len(expected) < values.shape[1]
    assert as_set(values[:, accepted(formula, large if wide else small, values)]) == expected
    if not wide:
        problem, variables = model.to_cpmpy(small)
        cells, found = [*variables["x"], variables["y"]], set()
        problem += [cell >= cell.lb for cell in cells]
        problem.solveAll(display=lambda: found.add(tuple(cell.value() for cell in cells)))
        assert found == expected


def test_cpmpy_gets_the_given_cells_and_the_preferences():
    instance = replace(numbers((3,), 0, 5), given=partly([None, 5, None]))
    model = model_of(
        instance, "alldifferent(x[i] for i in indices(x))", prefer={"x[0]": 0.5, "x[2]": 0.25}
    )
    problem, variables = model.to_cpmpy(instance)
    assert any(isinstance(constraint, cp.AllDifferent) for constraint in problem.constraints)
    assert problem.solve("ortools", num_workers=1)
    assert variables["x"].value().tolist() == [4, 5, 3]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("x[x[0]] == 1", "can read x at indices 1 to 3"), ("x[0] / (x[1] + x[2]) > 1", "Multiply")],
)
def test_what_no_solver_can_state_is_refused(text, complaint):
    instance = numbers((3,), 1, 3)
    model = model_of(instance, "x[0] > 0", text)
    for method in (model.solve, model.to_cpmpy):
        with pytest.raises(RuleError, match=f"rule 2: .*{complaint}"):
            method(instance)
