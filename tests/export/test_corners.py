"""An export that is accepted runs, also on names and sizes that trouble its target."""

import builtins

import numpy as np
import pytest

from tests.export.tools import TOOLS, by_minizinc, by_z3, needs_minizinc
from tests.solving.kit import as_set, judged, model_of, numbers, solutions_of
from unwritten.data.instance import Instance, Variable

tools = pytest.mark.parametrize("tool", TOOLS)
NAMES = "show show_cond mzn_check_var any_circuit lex_less_eq place circuit length div model"


def agrees(tool, instance, rule, folder):
    model = model_of(instance, rule)
    return {*tool(model.theory, instance, folder)} == as_set(solutions_of(model, instance))


@tools
def test_names_that_a_target_uses_itself(tool, tmp_path):
    names = [*NAMES.split(), *(name for name in dir(builtins) if name[0].islower())]
    fixed = (Variable(name, (), 1, 1) for name in names)
    labelled = Variable("v", (), 0, 1, labels=("show", "show_cond"))
    instance = numbers((2,), 0, 1, labelled, *fixed)
    assert agrees(tool, instance, 'circuit(x) and show == 1 and v == "show"', tmp_path)


@tools
@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize(
    "rule",
    [
        "circuit(x)",
        "circuit(x[i] for i in range(len(x) - 1))",
        "[x[i] for i in range(len(x) - 1)] <= [x[i + 1] for i in range(len(x) - 1)]",
    ],
)
def test_globals_on_one_cell_or_none(tool, size, rule, tmp_path):
    assert agrees(tool, numbers((size,), 0, 2), rule, tmp_path)


@tools
@pytest.mark.parametrize(
    "rule",
    [
        "x[0] // -2 == x[1] % -3",
        "x[0] // (x[1] - 4) == -1 or x[0] % (x[1] - 4) == -2",
        "all(x[i] // by[i] == -1 and x[i] % by[i] != 0 for i in range(2))",
    ],
)
def test_negative_divisors(tool, rule, tmp_path):
    assert agrees(tool, numbers((2,), -3, 3, by=[-2, 3]), rule, tmp_path)


@pytest.mark.parametrize("tool", [pytest.param(by_minizinc, marks=needs_minizinc), by_z3])
@pytest.mark.parametrize(
    "rule", ["x[0] != x[1]", "not x[0] == 0", "x[0] not in (0, 1)", "count(x != 0) == 2"]
)
def test_reals_that_differ(tool, rule, tmp_path):
    instance = Instance((Variable("x", (2,), 0.0, 1.0),))
    model = model_of(instance, rule)
    [cells] = tool(model.theory, instance, tmp_path, False)
    assert judged(model, instance, np.array([cells], float).T).valid.all()
