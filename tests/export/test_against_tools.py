from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from msgspec import structs

import unwritten
from tests.corpus import INSTANCE, SENTENCES, random_examples
from tests.export.tools import TOOLS, by_cpmpy, by_minizinc, by_z3, by_z3_command, needs_minizinc
from tests.grammar_rules import INSTANCES, drawn, rules_on
from unwritten.data.examples import Examples
from unwritten.data.instance import Groups, Instance, Parameter, Variable
from unwritten.errors import InputError
from unwritten.evaluation.places import reads
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.export import export
from unwritten.language.english import to_english
from unwritten.language.nodes import Among, Compare, Const, Label, Var
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.printer import to_text
from unwritten.language.signature import Signature
from unwritten.theory import Preference, Rule, Theory, Usual

AWKWARD = [
    "y // -3 == -1 or y % -2 == 0",
    "7 // (x[0] + 1) > (y - 1) % (x[1] + 1) + 1",
    "all(x[i] != (i - 2) // 2 % 3 for i in indices(x))",
    "not alldifferent(x[i] for i in indices(x))",
    "not any(x[i] > 2 for i in indices(x) if weight[i] > 9) and y > 0",
    "(weight[0] > 0) + (weight[2] > 0) + (x[0] > 1) == y",
    "limit > 5 or x[0] in (1, 3) or not limit in (2, 3)",
    "0.5 * x[0] - x[1] / 4 >= 0.25 * y + 0.1",
    "cost[x[0], x[1]] > cost[x[2], 1]",
    "all(weight[shift[n, 0]] > 0 for n in nurse)",
    "all(count(shift[0, d] == s for d in day) <= weight[s] + 2 for s in values(shift))",
    "all(x[len(x) - 1 - i] != i for i in range(1, len(x), 2))",
    "any(y == k * k for k in range(1, 3))",
    "[shift[0, d] for d in day] <= [shift[1, d] for d in day]",
    "alldifferent(shift[0, d] for d in range(3))",
    "(x[0] > 1) == (shift[0, 0] != shift[1, 0])",
    "x[0] < highest(weight) + lowest(cost) - len(columns(cost)) + len(teams) - 1",
]


def theory_of(instance, *rules, preferences=(), threshold=None):
    signature = instance.signature
    return Theory(
        signature,
        tuple(Rule(parse_formula(text, signature)) for text in rules),
        tuple(Preference(weight, parse_term(text, signature)) for weight, text in preferences),
        threshold,
    )


def assignments(instance):
    low, high = (end.astype(int) for end in instance.domains)
    if given := instance.given:
        low, high = (np.where(given.open[:, 0], end, given.values[:, 0]) for end in (low, high))
    return np.array(list(product(*map(range, low, high + 1))), instance.dtype).T


def accepted(theory, instance):
    values = assignments(instance)
    valid = Verdicts(theory, instance, Examples(values)).valid
    return sorted(map(tuple, values.T[valid].tolist()))


def tiny(theory):
    """The corpus's instance with all but a few cells given, so that the rule splits the rest."""
    formula = theory.rules[0].formula
    for seed in range(200):
        column = random_examples(1, seed)
        read = np.unique(reads(formula, Scope(INSTANCE), column[:, 0])[1])
        unknown = np.ones((INSTANCE.size, 1), bool)
        chosen = np.random.default_rng(seed).permutation(read)[:3]
        unknown[np.setdiff1d(np.arange(INSTANCE.size), chosen)] = False
        instance = replace(INSTANCE, given=Examples(column, unknown))
        if 0 < len(accepted(theory, instance)) < assignments(instance).shape[1]:
            return instance
    raise AssertionError("The sentence is always true or always false.")


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("text", [*SENTENCES, *AWKWARD])
def test_the_tool_finds_exactly_the_solutions_of_the_evaluator(tool, text, tmp_path):
    theory = theory_of(INSTANCE, text)
    instance = tiny(theory)
    assert sorted(tool(theory, instance, tmp_path)) == accepted(theory, instance)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(("size", "count"), [(3, 0), (4, 2), (6, 4)])
def test_a_model_learned_at_one_size_counts_queens_at_others(tool, size, count, tmp_path):
    def board(n):
        return Instance((Variable("queen", (n,), 1, n),))

    rules = (f"alldifferent(queen[i] {s} for i in indices(queen))" for s in ("", "+ i", "- i"))
    assert len(tool(theory_of(board(8), *rules), board(size), tmp_path)) == count


@pytest.mark.parametrize("tool", [pytest.param(by_minizinc, marks=needs_minizinc), by_z3_command])
def test_an_instance_beyond_plain_search_is_solved(tool, tmp_path):
    square = Instance((Variable("grid", (11, 11), -5, 5),))
    theory = theory_of(
        square,
        "all(alldifferent(grid[i, j] for j in columns(grid)) for i in rows(grid))",
        "all(alldifferent(grid[i, j] for i in rows(grid)) for j in columns(grid))",
    )
    [cells] = tool(theory, square, tmp_path, False)
    grid = np.reshape(cells, (11, 11))
    assert all(sorted(line) == list(range(-5, 6)) for line in (*grid, *grid.T))


WARD = Instance(
    (Variable("shift", (2, 3), 0, 2, ("nurse", "day"), ("off", "E", "N"), off="off"),),
    {
        "weekday": Parameter("weekday", np.array([0, 1, 1]), ("day",), ("Fri", "Sat", "Sun")),
        "hours": Parameter("hours", np.array([0, 7, 10]), ("shift",)),
    },
)
COVER = 'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day if weekday[d] != "Sun")'
COUNTS = [
    (
        -1.5,
        'count(shift[n, d] == "N" and shift[n, d + 1] != "off" for n in nurse for d in range(2))',
    ),
    (0.25, 'count(shift[n, d] == "E" for n in nurse for d in day)'),
    (2.0, 'shift[0, 0] == "off"'),
]
SPREAD = (-0.3, "max(sum(hours[shift[n, d]] for d in day) for n in nurse)")


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("preferences", [COUNTS, [*COUNTS, SPREAD], COUNTS[2:]])
def test_the_best_score_is_that_of_brute_force(tool, preferences, tmp_path):
    theory = theory_of(WARD, COVER, preferences=preferences)
    verdicts = Verdicts(theory, WARD, Examples(assignments(WARD)))
    found = Verdicts(theory, WARD, Examples(np.array(tool(theory, WARD, tmp_path, False)).T))
    assert found.valid.all()
    assert found.scores[0] == pytest.approx(verdicts.scores[verdicts.valid].max())


def test_counted_preferences_are_soft_assertions():
    text = export(theory_of(WARD, preferences=COUNTS), "smtlib", WARD)
    assert text.count("(assert-soft ") == 4 + 6 + 1 and "maximize" not in text


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(("threshold", "found"), [(0.3, 1), (0.31, 0)])
def test_the_threshold_is_met_as_check_meets_it(tool, threshold, found, tmp_path):
    preferences = [(0.1, 'shift[0, 0] == "E"'), (0.2, 'shift[0, 1] == "E"')]
    theory = theory_of(WARD, preferences=preferences, threshold=threshold)
    assert len(tool(theory, WARD, tmp_path, False)) == found


@pytest.mark.parametrize("tool", TOOLS)
def test_input_codes_stay_where_they_were_entered(tool, tmp_path):
    shift = Variable("shift", (1, 3), 0, 2, ("nurse", "day"), ("off", "E", "AL"), inputs=("AL",))
    draft = Examples(np.array([[0], [2], [0]], np.int8), np.array([[True], [False], [True]]))
    instance = Instance((shift,), candidates=draft, drafts=True)
    found = tool(theory_of(instance), instance, tmp_path)
    assert sorted(found) == [(0, 2, 0), (0, 2, 1), (1, 2, 0), (1, 2, 1)]


@pytest.mark.parametrize("tool", TOOLS)
def test_cells_keep_their_own_domains(tool, tmp_path):
    ends = np.array([0, 1, 2]), np.array([3, 2, 2])
    instance = Instance((Variable("x", (3,), 0, 3, cell_domains=ends),))
    theory = theory_of(instance, "alldifferent(x[i] for i in indices(x))")
    assert sorted(tool(theory, instance, tmp_path)) == [(0, 1, 2), (3, 1, 2)]


@pytest.mark.parametrize("tool", TOOLS)
def test_names_stay_text_whatever_they_hold(tool, tmp_path):
    labels = ("-", "in", "i", "it's\n; x", 'a"b\\', "ü|)", "domain", "", "model", "a'b", "a_b")
    name, noun, size = 'solve"""\n%|', "for;\r\nexit()", "n_for_exit"
    instance = Instance(
        (
            Variable(name, (2,), 0, len(labels) - 1, (noun,), labels),
            Variable("IV", (), 0, 1, labels=("in", "i")),
            Variable("and", (), 0, 1),
        ),
        {size: Parameter(size, np.array(1)), "max": Parameter("max", np.array([2, 1]))},
        {"count": Groups.of([[3], [2]])},
        {noun: ("Ann\n(assert false)", "Bo\x00\u2028constraint false;")},
    )
    blank = Theory(instance.signature)
    at = parse_term("max[0] - 2", instance.signature)
    rules = (
        Among(Var(name, (at,)), tuple(Label(name, text) for text in labels[:-1])),
        parse_formula(f"all(`count`[i][0] == {size} for i in indices(`count`))", blank.signature),
        parse_formula('IV == "i"', blank.signature),
        Compare("<", Var(name, (Const(1),)), Const(2)),
    )
    theory = Theory(blank.signature, tuple(map(Rule, rules)))
    assert sorted(tool(theory, instance, tmp_path)) == accepted(theory, instance) != []


BLEND = Instance(
    (Variable("share", (3,), 0.0, 1.0),), {"fat": Parameter("fat", np.array([0.1, 0.5, 0.25]))}
)


@pytest.mark.parametrize("tool", [pytest.param(by_minizinc, marks=needs_minizinc), by_z3])
def test_real_variables(tool, tmp_path):
    rules = (
        "sum(share[i] for i in indices(share)) == 1",
        "sum(fat[i] * share[i] for i in indices(share)) >= 0.375",
        "abs(share[0] - share[2]) >= 0.125",
    )
    [shares] = tool(theory_of(BLEND, *rules), BLEND, tmp_path, False)
    assert sum(shares) == pytest.approx(1)
    assert np.dot(shares, [0.1, 0.5, 0.25]) > 0.375 - 1e-6
    assert abs(shares[0] - shares[2]) > 0.125 - 1e-6


@pytest.mark.parametrize("tool", [pytest.param(by_minizinc, marks=needs_minizinc), by_z3])
def test_an_answer_keeps_clear_of_a_real_bound_that_it_must_not_reach(tool, tmp_path):
    preferences = [(-1, "0.006 * share[0] + share[1] <= 0.3"), (-1, "share[0] >= 0.5")]
    theory = theory_of(BLEND, "share[2] > 0.1", preferences=preferences, threshold=0)
    found = tool(theory, BLEND, tmp_path, False)
    assert Verdicts(theory, BLEND, Examples(np.array(found[-1:]).T)).valid.all() and found


@pytest.mark.parametrize("tool", [by_cpmpy, by_z3])
def test_a_circuit_may_be_negated_outside_minizinc(tool):
    instance = Instance((Variable("x", (3,), 0, 2),))
    theory = theory_of(instance, "not circuit(x[i] for i in indices(x))")
    assert len(tool(theory, instance)) == 27 - 2
    with pytest.raises(InputError, match="MiniZinc cannot express rule 1, since it can only"):
        export(theory, "minizinc")


@pytest.mark.parametrize(
    ("instance", "rule", "target", "message"),
    [
        (BLEND, "share[0] > 0", "cpmpy", "CPMpy cannot express the variable share"),
        (BLEND, "alldifferent(share[i] for i in range(2))", "minizinc", "whole numbers only"),
        (INSTANCE, "x[0] / (x[1] + 1) > 1", "cpmpy", "rule 1, since it has no real numbers"),
        (INSTANCE, "x[0] > 1", "dzn", "Name it with --instance"),
        (INSTANCE, "x[0] > 1", "lp", "not to 'lp'"),
    ],
)
def test_refusals_name_the_rule_and_the_cause(instance, rule, target, message):
    with pytest.raises(InputError, match=message):
        export(theory_of(instance, rule), target)


def test_an_instance_that_does_not_fit_is_refused():
    theory = theory_of(WARD, COVER)
    day_shifts = replace(WARD.variables[0], labels=("off", "E", "L"))
    with pytest.raises(InputError, match='shift lacks the value "N"'):
        export(theory, "dzn", replace(WARD, variables=(day_shifts,)))
    with pytest.raises(InputError, match="lacks the parameter weekday"):
        export(theory, "smtlib", replace(WARD, parameters={}))


def test_minizinc_reads_as_a_modeller_would_write_it():
    text = export(theory_of(WARD, SENTENCES[2]), "minizinc")
    assert "array[NURSES, DAYS] of var SHIFT: shift" in text
    assert (
        "% 1. No nurse works E the day after N.\nconstraint forall(n in NURSES, d in 1..n_days - 1)"
        "(shift[n, d] = N -> shift[n, d + 1] != E);"
    ) in text


def test_the_cpmpy_module_builds_any_size_and_runs_as_a_script(capsys):
    module = {}
    exec(export(theory_of(WARD, COVER), "cpmpy"), module)
    model, variables = module["build"](n_nurses=5, n_days=2, weekday=["Sat", "Sun"])
    assert model.solve("ortools", num_workers=1)
    assert (variables["shift"].value()[:, 0] == 2).sum() == 1
    exec(export(theory_of(WARD, COVER), "cpmpy", WARD), {"__name__": "__main__"})
    assert capsys.readouterr().out.count("'N'") == 3


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("name", INSTANCES)
def test_rules_from_the_whole_grammar(tool, name, tmp_path):
    whole, generator = INSTANCES[name], np.random.default_rng(0)
    for formula in rules_on(name, 6):
        theory = Theory(whole.signature, (Rule(formula),))
        values = drawn(whole, 50)
        column = values[:, [Verdicts(theory, whole, Examples(values)).valid.argmax()]]
        read = np.unique(reads(formula, Scope(whole), column[:, 0])[1])
        unknown = np.isin(np.arange(whole.size), generator.permutation(read)[:2])[:, None]
        instance = replace(whole, given=Examples(column, unknown))
        found = sorted(tool(theory, instance, tmp_path))
        assert found == accepted(theory, instance), to_text(formula, whole.signature)


def stock(real, width=None):
    """A model of records whose width comes in three sizes, and a row with `width` given."""
    number = float if real else int
    instance = Instance(
        (Variable("width", (), number(0), number(99)), Variable("holes", (), 0, 99)),
        solutions=Examples(np.array([[number(width or 0)], [0]]), np.array([[not width], [True]])),
        drafts=True,
    )
    theory = theory_of(instance, "width + holes <= 9")
    first, second = theory.signature.symbols
    symbols = (
        structs.replace(first, seen=(2, 8), levels=(2, 4.5 if real else 4, 8)),
        structs.replace(second, seen=(1, 2)),
    )
    theory = structs.replace(theory, signature=Signature(symbols), kind="records")
    return theory, instance


@pytest.mark.parametrize("tool", TOOLS)
def test_a_column_takes_only_its_levels_unless_it_is_given(tool, tmp_path):
    assert set(tool(*stock(False), tmp_path)) == {(2, 1), (2, 2), (4, 1), (4, 2), (8, 1)}
    assert set(tool(*stock(False, width=5), tmp_path)) == {(5, 1), (5, 2)}
    if tool is not by_cpmpy:
        assert {width for width, _ in tool(*stock(True), tmp_path)} == {2, 4.5, 8}
        assert {width for width, _ in tool(*stock(True, width=5.5), tmp_path)} == {5.5}


@pytest.mark.parametrize("tool", TOOLS)
def test_usual_levels_are_named_and_not_required(tool, tmp_path):
    instance = Instance((Variable("x", (2,), 0, 1),))
    theory = structs.replace(
        theory_of(instance), usual=(Usual(theory_of(instance, "x[0] == 1").rules[0].formula),)
    )
    assert len(tool(theory, instance, tmp_path)) == 4
    target = {by_minizinc: "minizinc", by_cpmpy: "cpmpy", by_z3: "smtlib"}[tool]
    english = to_english(theory.usual[0].formula, theory.signature)
    assert f" U1. {english}\n" in export(theory, target, instance)


@needs_minizinc
@pytest.mark.parametrize("batches", [(), (2,)])
def test_gecode_finds_a_blend_of_many_ingredients(batches, tmp_path):
    content = np.random.default_rng(1).uniform(1, 30, (14, 3)).round(1)
    need = (0.95 * content.mean(axis=0)).round(1)
    instance = Instance(
        (Variable("share", (14,), 0.0, 1.0), Variable("batch", batches, 0, 3)),
        {"content": Parameter("content", content), "need": Parameter("need", need)},
    )
    theory = theory_of(
        instance,
        "sum(share[i] for i in indices(share)) == 1",
        "all(sum(content[i, k] * share[i] for i in indices(share)) >= need[k] for k in range(3))",
    )
    (found,) = by_minizinc(theory, instance, tmp_path, every=False, seconds=20)
    assert Verdicts(theory, instance, Examples(np.array([found]).T)).valid.all()


def test_a_puzzle_keeps_its_clues_as_it_does_for_solve():
    variables = {"x": {"shape": [3], "min": 1, "max": 3}}
    puzzle = unwritten.instance(variables, candidates=[{"x": [None, 3, None]}])
    assert "x = [_, 3, _];" in unwritten.Model.blank(puzzle).export("dzn", puzzle)


@needs_minizinc
@pytest.mark.parametrize(("line", "in_order"), [("i, j", True), ("j, i", False)])
def test_rules_about_single_rows_are_searched_row_by_row(tmp_path, line, in_order):
    instance = Instance((Variable("x", (3, 3), 0, 1),))
    theory = theory_of(instance, f"all(sum(x[{line}] for j in range(3)) == 1 for i in range(3))")
    assert ("input_order" in export(theory, "minizinc")) == in_order
    assert len(set(by_minizinc(theory, instance, tmp_path))) == 27
