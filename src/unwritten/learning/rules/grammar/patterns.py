"""Patterns of values along an axis that the examples never, or hardly ever, show."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import log2

from unwritten.data.instance import Variable
from unwritten.language.build import ONE, disjunction, negation
from unwritten.language.nodes import Compare, Const, Index, Node
from unwritten.language.trees import substitute
from unwritten.learning.rules.grammar.expressions import HOLDS, combined, everywhere
from unwritten.learning.rules.grammar.partitions import slices
from unwritten.learning.rules.grammar.parts import Measure, Tuples, on
from unwritten.learning.rules.grammar.sequences import spaced
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import FEW_VALUES, MOST_VALUES, at_rest, codes, itself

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
        for tests in product(first, later) if variable.labels else ():
            yield _never(spaced(line, 4, Const(2)), tests, 2 * naming)
        for tests in product(first, later, later) if variable.labels or len(values) < 4 else ():
            # A lone value between two others is said by the shortest run.
            if not (tests[0] == tests[2] == negation(tests[1])):
                yield _never(spaced(line, 3, ONE, Const(2)), tests, 3 * naming)


def _never(tuples: Tuples, tests: tuple[Node, ...], cost: float) -> Measure:
    parts = (
        substitute(test, {_CELL: term}) for test, term in zip(tests, tuples.terms, strict=True)
    )
    return everywhere(combined(tuples, disjunction(map(negation, parts)), "flag", cost), HOLDS)
