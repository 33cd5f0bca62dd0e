"""Patterns of values along an axis that the examples never, or hardly ever, show."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import log2

from unwritten.data.instance import Variable
from unwritten.language.build import ONE, disjunction, negation
from unwritten.language.nodes import Compare, Const, Index, Label, Loop, Node
from unwritten.language.trees import substitute
from unwritten.learning.rules.grammar.expressions import HOLDS, combined, everywhere
from unwritten.learning.rules.grammar.partitions import slices
from unwritten.learning.rules.grammar.parts import Measure, Tuples, on
from unwritten.learning.rules.grammar.sequences import spaced
from unwritten.learning.rules.grammar.successions import never_following
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import (
    FEW_VALUES,
    MOST_VALUES,
    at_rest,
    codes,
    itself,
    one_of,
)

_CELL = "cell"


def patterns(survey: Survey, variable: Variable) -> Iterator[Measure]:
    """That a value never follows another, or two others, or another at a distance of two."""
    view, values = itself(survey, variable), codes(survey, variable)
    if not 1 < len(values) <= MOST_VALUES:
        return
    cell = Index(_CELL)
    exact: list[Node] = [Compare("==", cell, value) for value in values]
    rest = at_rest(variable, cell)
    broad: list[Node] = [] if rest is None else [rest, negation(rest)]
    later = broad if len(values) > FEW_VALUES else list(dict.fromkeys(exact + broad))
    naming = log2(len(values)) / 2 + (0 if variable.labels else 1)
    for cut in slices(view.dims):
        if not cut.ordered:
            continue
        line = on(view, cut)
        first = list(dict.fromkeys(exact + broad))
        tests: tuple[Node, ...]
        for tests in product(first, first):
            yield _never(spaced(line, 1, ONE), tests, 2 * naming)
        for tests in _sets_in_succession(survey, variable, cut.inner[0], values):
            yield _never(spaced(line, 1, ONE), tests, min(2 * naming, 2))
        for tests in product(first, later) if variable.labels else ():
            yield _never(spaced(line, 4, Const(2)), tests, 2 * naming)
        for tests in product(first, later, later) if variable.labels or len(values) < 4 else ():
            # A lone value between two others is said by the shortest run.
            if not (tests[0] == tests[2] == negation(tests[1])):
                yield _never(spaced(line, 3, ONE, Const(2)), tests, 3 * naming)


def _sets_in_succession(
    survey: Survey, variable: Variable, along: Loop, values: list[Node]
) -> Iterator[tuple[Node, ...]]:
    busy = [value for value in values if isinstance(value, Label) and value.text != variable.off]
    axis = [dim.loop for dim in survey.dims[variable.name]].index(along)
    texts = [label.text for label in busy]
    for sets in never_following(survey.instances, variable.name, axis, texts) if busy[2:] else ():
        yield tuple(one_of(Index(_CELL), tuple(busy[k] for k in chosen)) for chosen in sets)


def _never(tuples: Tuples, tests: tuple[Node, ...], cost: float) -> Measure:
    parts = (
        substitute(test, {_CELL: term}) for test, term in zip(tests, tuples.terms, strict=True)
    )
    return everywhere(combined(tuples, disjunction(map(negation, parts)), "flag", cost), HOLDS)
