import numpy as np
import pytest

from tests.corpus import INSTANCE, SENTENCES, python_value, random_examples
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.intervals import span
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.printer import to_text
from unwritten.language.runs import spell_out_runs
from unwritten.theory import Rule, Theory

SIGNATURE = INSTANCE.signature
VALUES = random_examples(400)


def verdicts(text, examples, instance=INSTANCE):
    theory = Theory(instance.signature, (Rule(parse_formula(text, instance.signature)),))
    return Verdicts(theory, instance, examples)


@pytest.mark.parametrize("text", SENTENCES)
def test_printing_gives_back_the_text(text):
    assert to_text(parse_formula(text, SIGNATURE), SIGNATURE) == text


@pytest.mark.parametrize("text", SENTENCES)
def test_the_evaluator_agrees_with_python(text):
    expected = [python_value(text, column) for column in VALUES.T]
    assert any(expected) and not all(expected)
    node = parse_formula(text, SIGNATURE)
    for form in (node, spell_out_runs(node)):
        assert evaluate(form, Scope(INSTANCE), VALUES)[0].tolist() == expected
    found = verdicts(text, Examples(VALUES))
    assert found.valid.tolist() == expected
    assert [not found.breaches(k) for k in range(40)] == expected[:40]


@pytest.mark.parametrize(
    "text",
    [
        "y * y - x[0]",
        "abs(y - 2 * x[1])",
        "y // 2 + y % 3",
        "sum(cost[i, x[i]] for i in indices(x))",
    ],
)
def test_intervals_cover_every_value(text):
    node, scope = parse_term(text, SIGNATURE), Scope(INSTANCE)
    values, (low, high) = evaluate(node, scope, VALUES), span(node, scope)
    assert low <= values.min() and values.max() <= high


@pytest.mark.parametrize(
    "text",
    [
        "sum(x) == 6",
        "alldifferent(x[1:])",
        "circuit(x)",
        "sum(weight * x) <= 3 * max(x[:-1]) + min(cost[1])",
        "all(x[:-1] <= x[1:])",
        "all(x[1:] - x[:-1] != 1)",
        "any(abs(x[-2:] - x[-3:-1]) == 2)",
        'count(shift[:, 1:3].flat == "N") == 1',
        'all(count(shift[:, d] == "N") <= 1 for d in day)',
        'all(longest_run(shift[n] != "off") <= 3 for n in nurse)',
        "all(sum(x[i : i + 2]) >= 2 for i in range(3))",
        "sum(max(x) * x * sum(cost[i, 0] for i in range(2))) > 60",
        "all(alldifferent(teams[g]) for g in indices(teams))",
    ],
)
def test_tensors_and_slices_mean_what_numpy_means(text):
    expected = [python_value(text, column) for column in VALUES.T]
    node = parse_formula(text.replace(".flat", ""), SIGNATURE)
    assert any(expected) and not all(expected)
    assert evaluate(node, Scope(INSTANCE), VALUES)[0].tolist() == expected
    assert parse_formula(to_text(node, SIGNATURE), SIGNATURE) == node


@pytest.mark.parametrize("name", ["lambda", "sum", "min staff", "a`b", "größe", "for", "t.lambda"])
def test_any_name_can_be_written(name):
    instance = Instance((Variable("x", (), 0, 5),), {name: Parameter(name, np.array(3))})
    node = parse_formula(f"x <= `{name.replace('`', '``')}`", instance.signature)
    assert parse_formula(to_text(node, instance.signature), instance.signature) == node
    assert evaluate(node, Scope(instance), np.array([[3, 4]], np.int8)).tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("y <= limmit", "Did you mean limit", "limmit"),
        ('shift[0, 0] == "X"', 'no value "X"', '"X"'),
        ("x[0, 1] == 2", "takes 1 index", "x[0, 1]"),
        ("x[1:] == 2", "goes in an aggregate", "x[1:]"),
        ("sum(x[::2]) == 2", "no step", "::2"),
        ("sum(y) == 2", "one tensor or slice", "sum(y)"),
        ("sum(x * cost) == 2", "not the shape", "cost"),
        ("all(x[1:] > x)", "not the shape", "x"),
        ("sum(weight[x]) == 2", "takes 1 index", "x"),
        ("sum(x * sum(weight for i in day)) == 2", "takes 1 index", "weight"),
        ("x.sum() == 2", "Write sum", "x.sum()"),
        ("(y == 1) | (y == 2)", "Write and, or", "(y == 1) | (y == 2)"),
        ('shift["E", 0] == "N"', "cannot name one nurse", '"E"'),
        ("y + 1", "Compare it", "y + 1"),
        ("y = 1", "Write ==", "="),
        ("__import__('os') == 1", "no function", "__import__('os')"),
        ("all(x[i] > 0 for i in range(y))", "cannot depend", "y"),
        ("y < 99999999999999999999", "too large", "99999999999999999999"),
    ],
)
def test_a_mistake_is_pointed_at(text, cause, marked):
    with pytest.raises(RuleError, match=cause) as caught:
        parse_formula(text, SIGNATURE)
    *_, line, marks = str(caught.value).splitlines()
    assert line[marks.index("^") : len(marks)] == marked


def test_deep_nesting_is_refused():
    for text in ("(" * 500 + "y" + ")" * 500, "-" * 5000 + "y", "y" + " + y" * 5000):
        with pytest.raises(TooLargeError):
            parse_term(text, SIGNATURE)


def test_integers_never_wrap():
    instance = Instance((Variable("x", (2,), -100, 100), Variable("big", (), 0, 2**40)))
    values = np.array([[100], [-100], [2**40]], instance.dtype)
    difference = parse_term("x[0] - x[1]", instance.signature)
    assert evaluate(difference, Scope(instance), values).item() == 200
    with pytest.raises(TooLargeError):
        evaluate(parse_term("big * big", instance.signature), Scope(instance), values)


def test_a_breach_names_only_the_cells_that_clash():
    values = random_examples(1)
    values[10:14, 0] = [1, 2, 1, 0]
    (breach,) = verdicts("alldifferent(x[i] for i in indices(x))", Examples(values)).breaches(0)
    assert breach.cells == (10, 12)


def test_a_long_run_is_one_breach():
    values = random_examples(1)
    values[:5, 0] = [0, 1, 1, 2, 2]
    text = 'longest_run(shift[0, d] != "off" for d in day) <= 2'
    assert [b.cells for b in verdicts(text, Examples(values)).breaches(0)] == [(1, 2, 3, 4)]


def test_places_that_read_an_open_cell_are_skipped():
    values = np.zeros((INSTANCE.size, 1), np.int8)
    unknown = np.arange(INSTANCE.size)[:, None] == 1
    found = verdicts(SENTENCES[0], Examples(values, unknown))
    assert (found.broken.item(), found.skipped.item()) == (4, 1)
