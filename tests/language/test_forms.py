"""The modellers' forms are printed where they apply, and exported as global constraints."""

import pytest

import unwritten
from tests import corpus
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.english import to_english
from unwritten.language.parser import parse_formula
from unwritten.language.printer import to_text
from unwritten.learning.rules.tidy import tidied


@pytest.mark.parametrize(
    ("pairwise", "form"),
    [
        (
            "all(x[i] + most[i] <= x[j] or x[j] + most[j] <= x[i] for i in range(2) "
            "for j in range(i + 1, 2))",
            "no_overlap((x[i], most[i]) for i in range(2))",
        ),
        (
            "all(sum(cost[0, i] * (x[i] <= t < x[i] + limit) for i in indices(x)) <= 5 "
            "for t in values(x))",
            "cumulative((x[i], limit, cost[0, i]) for i in indices(x)) <= 5",
        ),
    ],
)
def test_tasks_are_written_in_the_modellers_forms(pairwise, form):
    signature, examples = corpus.INSTANCE.signature, corpus.random_examples(200)
    before = parse_formula(pairwise, signature)
    assert to_text(tidied(before), signature) == form
    assert tidied(before) == parse_formula(form, signature)
    one, other = (evaluate(f, Scope(corpus.INSTANCE), examples) for f in (before, tidied(before)))
    assert (one == other).all() and 0 < one.mean() < 1


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("no_overlap((x[i], limit) for i in range(2))", ("disjunctive_strict(", "cp.NoOverlap(")),
        ("no_overlap((x[i], 1, x[i + 1], limit) for i in range(3))", ("diffn(", " | ")),
        (
            "cumulative((x[i], 2, cost[0, i]) for i in indices(x)) <= 5",
            ("cumulative(", "cp.Cumulative("),
        ),
    ],
)
def test_tasks_are_exported_as_globals(rule, words):
    model = unwritten.Model.blank(corpus.INSTANCE).add(rule)
    assert words[0] in model.export("minizinc") and words[1] in model.export("cpmpy")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("x[0] ** y > 1", "exponent"),
        ("no_overlap(x[i] for i in range(2))", "START, LENGTH"),
        ("cumulative((x[i], 1, 1) for i in range(2)) >= 1", "<= CAPACITY"),
        ("no_overlap((x[i], 1) for i in range(2) if y > 0)", "cannot depend"),
        ("(" * 9 + "y" + " ** 8)" * 9 + " > 1", "too long"),
    ],
)
def test_a_form_that_is_mistyped(rule, message):
    with pytest.raises(unwritten.InputError, match=message):
        parse_formula(rule, corpus.INSTANCE.signature)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (
            "no_overlap((x[i], weight[i]) for i in indices(x))",
            "lasting for weight[i], no two overlap",
        ),
        (
            "cumulative((x[i], 2, weight[i]) for i in indices(x)) <= 5",
            "at most 5 is taken up at any",
        ),
        ("x[0] ** 2 <= y", "square of x[0] is at most y"),
        ("x[0] == 1 if y > 0 else x[1] == 2", "then x[0] is 1, and otherwise x[1] is 2"),
        ("x[0] == 2 or x[1] != 2", "If x[1] is 2, then x[0] is 2"),
    ],
)
def test_the_english_of_a_form(rule, words):
    signature = corpus.INSTANCE.signature
    assert words in to_english(parse_formula(rule, signature), signature)
