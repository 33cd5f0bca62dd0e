"""Labels compare as text, whatever numbers their symbols give them."""

import numpy as np
import pytest

import unwritten
from tests.export.tools import TOOLS
from tests.solving.kit import as_set, everything, model_of, solutions_of
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.errors import RuleError

LABELS = {
    "x": ("Wed", "Mon", "Sun"),
    "y": ("Mon", "Tue", "Wed"),
    "a": ("Fri", "Mon", "Wed"),
    "b": ("Mon", "Wed"),
}
DATA = {"a": [0, 1, 2], "b": [0, 0, 1]}
VARIABLES = (
    Variable("x", (3,), 0, 2, labels=LABELS["x"]),
    Variable("y", (), 0, 2, (), LABELS["y"]),
)
INSTANCE = Instance(
    VARIABLES, {n: Parameter(n, np.array(codes), (), LABELS[n]) for n, codes in DATA.items()}
)
rules = pytest.mark.parametrize(
    "rule",
    [
        'all(x[i] == "Sun" for i in range(3) if a[i] == b[i])',
        'all(x[i] == "Sun" for i in range(3) if a[i] != b[i])',
        "all(x[i] == b[i] for i in range(3))",
        "all(a[i] != x[i] for i in range(3))",
        "x[0] == a[0] or x[1] == y",
        'x[0] == (b[0] if a[0] == "Mon" else b[2])',
        "not (y == x[2] and y == b[2])",
        "all(count(x[i] == v for i in range(3)) == count(v == b[i] for i in range(3)) "
        "for v in values(x))",
        "all(any(x[i] == v for i in range(3)) for v in values(b))",
    ],
)


def by_python(rule):
    """The solutions when the rule is run as Python, on strings."""
    names = {name: [LABELS[name][k] for k in codes] for name, codes in DATA.items()}
    for *x, y in everything(INSTANCE).T.tolist():
        names |= {"x": [LABELS["x"][k] for k in x], "y": LABELS["y"][y]}
        text = rule.replace("values(x)", str(LABELS["x"]))
        if eval(text, names | {"count": sum, "values": set}):
            yield (*x, y)


@rules
def test_the_evaluator(rule):
    assert as_set(solutions_of(model_of(INSTANCE, rule), INSTANCE)) == {*by_python(rule)}


@rules
@pytest.mark.parametrize("solver", [None, "z3"])
@pytest.mark.parametrize("others", [(), (Variable("real", (), 0.0, 1.0),)])
def test_the_solvers(rule, solver, others):
    instance = Instance((*VARIABLES, *others), INSTANCE.parameters)
    found = model_of(instance, rule).solve(instance, n=2, solver=solver)
    assert found.status == "solved"
    for answer in found:
        cells = (*map(LABELS["x"].index, answer["x"]), LABELS["y"].index(answer["y"]))
        assert cells in {*by_python(rule)}


@rules
@pytest.mark.parametrize("tool", TOOLS)
def test_the_exports(rule, tool, tmp_path):
    assert {*tool(model_of(INSTANCE, rule).theory, INSTANCE, tmp_path)} == {*by_python(rule)}


def test_different_lists_have_no_common_order():
    with pytest.raises(RuleError, match="different lists of values"):
        solutions_of(model_of(INSTANCE, "x[0] < a[0]"), INSTANCE)


def test_a_text_column_does_not_index_a_table_by_its_own_numbers(tmp_path):
    days = ",".join(f"2027-03-0{k}" for k in range(1, 8))
    files = {
        "roster": f"nurse,{days}\nAsh,E,L,N,,E,L,\nElm,L,N,,E,L,N,\nOak,N,,E,L,N,,E",
        "staff": "nurse,wish\nAsh,N\nElm,N\nOak,L",
        "shifts": "shift,hours\nE,6\nL,8\nN,10",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    roster, *data = (tmp_path / f"{name}.csv" for name in files)
    blank = unwritten.Model.blank(roster, data=data)
    with pytest.raises(RuleError, match="cannot index hours"):
        blank.edit(add="all(hours[wish[n]] >= 8 for n in nurse)").check(roster, data=data)
    looped = "all(hours[v] >= 8 for n in nurse for v in values(shift) if wish[n] == v)"
    assert blank.edit(add=looped).check(roster, data=data).valid
