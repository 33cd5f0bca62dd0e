"""The paper's grammar: which expressions meet which sequences and partitions (section 3.3)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations

from msgspec.structs import replace

from unwritten.data.instance import Variable
from unwritten.evaluation.scope import Scope
from unwritten.language.build import minus, plus
from unwritten.language.nodes import Abs, Compare, Index, Label, Node
from unwritten.language.trees import substitute
from unwritten.learning.rules.grammar import expressions
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import home_of, in_groups
from unwritten.learning.rules.grammar.partitions import each, join, slices, whole
from unwritten.learning.rules.grammar.parts import Family, Measure, Partition, Tuples, View, on
from unwritten.learning.rules.grammar.sequences import all_pairs, partner, picked
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import MOST_VALUES, itself
from unwritten.learning.rules.paper import layouts
from unwritten.learning.rules.paper.layouts import Layout
from unwritten.learning.rules.paper.ranges import ON_PAIRS, Operation

Cells = Callable[[Scope], Layout]


@dataclass(frozen=True, eq=False)
class Quantity:
    """An expression, a partition and a sequence: the paper's tuple before it has bounds."""

    measure: Measure
    operation: Operation | None = None
    cells: Cells | None = None
    """For the paper's own expressions, what is computed and where. Other sums say only where."""
    distinct: Measure | None = None
    """For a distance between all pairs, the way to say that it is never 0."""
    labelled: bool = False
    """Whether the cells hold labels, which can only be the same or differ."""
    given: bool = False
    """Whether the user supplied the partition or the sequence."""


def first_order(survey: Survey, extra: Additions) -> Iterator[Quantity]:
    for variable in survey.variables:
        view = itself(survey, variable)
        for cut in slices(view.dims):
            yield from _of_partition(survey, extra, on(view, cut), given=False)
        yield from _label_counts(variable, view)
    for family in _given_partitions(survey, extra):
        yield from _of_partition(survey, extra, family, given=True)
    yield from _across_tensors(survey, extra, listed=False)


def propositional(survey: Survey, extra: Additions) -> Iterator[Quantity]:
    """Every cell, every two cells and every group, so that each place can get its own bounds."""
    for variable in survey.variables:
        view = itself(survey, variable)
        yield from _of_cells(extra, on(view, join(*map(each, view.dims))), given=False)
        if view.dims:
            family = on(view, join(*map(whole, view.dims)))
            yield from _of_tuples(extra, all_pairs(survey, family), given=False)
        for cut in slices(view.dims):
            yield from _of_groups(extra, on(view, cut), given=False)
            yield from _of_triples(survey, extra, on(view, cut))
        yield from _label_counts(variable, view)
    for family in _given_partitions(survey, extra):
        yield from _of_groups(extra, family, given=True)
    yield from _across_tensors(survey, extra, listed=True)


def _given_partitions(survey: Survey, extra: Additions) -> Iterator[Family]:
    for name in survey.groups:
        home = home_of(survey, name)
        if home is not None:
            yield in_groups(survey, name, itself(survey, home))
        else:
            reached = survey.first.groups[name].cells.tolist()
            labelled = any(survey.first.position(cell)[0].labels for cell in set(reached))
            yield replace(in_groups(survey, name), kind="key" if labelled else "number")
    for variable in survey.variables:
        view = itself(survey, variable)
        for part in extra.partitions:
            yield from (on(view, cut) for cut in part.of(survey, view.dims))


def _of_partition(
    survey: Survey, extra: Additions, family: Family, *, given: bool
) -> Iterator[Quantity]:
    """The three sequences: each member, all pairs, and the whole group."""
    if given or not family.cut.inner:  # Each cell of each row is just each cell.
        yield from _of_cells(extra, family, given=given)
    if not family.cut.inner:
        return
    cells = partial(layouts.of_family, family)
    yield from _of_groups(extra, family, cells, given=given)
    pairs, distinct = all_pairs(survey, family), expressions.distinct(family)
    yield from _of_tuples(extra, pairs, cells, distinct, given=given)
    for part in extra.sequences:
        for tuples in part.of(survey, family):
            if len(tuples.terms) == 1:
                some = expressions.combined(tuples, tuples.terms[0], tuples.kind, 0)
                yield from _of_cells(extra, some, given=True)
                yield from _of_groups(extra, some, given=True)
            else:
                yield from _of_tuples(extra, tuples, given=True)


def _of_triples(survey: Survey, extra: Additions, family: Family) -> Iterator[Quantity]:
    for part in extra.sequences:
        for tuples in part.of(survey, family):
            if len(tuples.terms) > 2:
                yield from _of_tuples(extra, tuples, given=True)


def _of_cells(extra: Additions, family: Family, *, given: bool) -> Iterator[Quantity]:
    if family.kind != "key":
        cells = partial(layouts.of_family, family)
        yield Quantity(expressions.everywhere(family), "x", cells, given=given)
        for made in _own(extra, picked(family, family.cut, 0, {})):
            yield Quantity(expressions.everywhere(made), given=given)


def _of_groups(
    extra: Additions, family: Family, cells: Cells | None = None, *, given: bool
) -> Iterator[Quantity]:
    if family.kind != "key" and family.cut.inner:
        cells = cells or partial(layouts.of_family, family)
        yield Quantity(expressions.total(family), "sum", cells, given=given)
        for made in _own(extra, picked(family, family.cut, 0, {})):
            yield Quantity(expressions.total(made), cells=cells, given=given)


def _of_tuples(
    extra: Additions,
    tuples: Tuples,
    cells: Cells | None = None,
    distinct: Measure | None = None,
    *,
    given: bool,
) -> Iterator[Quantity]:
    labelled = tuples.kind == "key"
    if len(tuples.terms) == 2:
        x, y = tuples.terms
        cells = cells or partial(layouts.of_tuples, tuples)
        terms = plus(x, y), minus(y, x), Abs(minus(y, x))
        for operation, term in zip(ON_PAIRS, terms, strict=True):
            measure = expressions.everywhere(expressions.combined(tuples, term, "number", 0))
            if operation == "|y - x|":
                yield Quantity(measure, operation, cells, distinct, labelled, given)
            elif not labelled:
                yield Quantity(measure, operation, cells, given=given)
    for made in () if labelled else _own(extra, tuples):
        yield Quantity(expressions.everywhere(made), given=given)


def _own(extra: Additions, tuples: Tuples) -> Iterator[Family]:
    return (made for part in extra.expressions for made in part.of(tuples))


def _label_counts(variable: Variable, view: View) -> Iterator[Quantity]:
    """The paper would give labels an axis of zeros and ones. Its sums are counts."""
    labels = variable.labels or ()
    for text in labels if len(labels) <= MOST_VALUES and not variable.noun else ():
        flag = View(view.dims, Compare("==", view.term, Label(variable.name, text)), "flag")
        for cut in slices(view.dims):
            if cut.inner:
                cells = partial(layouts.of_family, on(view, cut))
                yield Quantity(expressions.total(on(flag, cut)), cells=cells)


def _across_tensors(survey: Survey, extra: Additions, *, listed: bool) -> Iterator[Quantity]:
    """The whole of several tensors: the pairs that take a cell from each of two, and the sum."""
    views = {v.name: itself(survey, v) for v in survey.variables if not v.labels}
    for names in combinations(views, 2):
        one, other = (views[name] for name in names)
        renamed: dict[str, Node] = {d.index: Index(partner(survey, d.index)) for d in other.dims}
        loops = (
            *(dim.loop for dim in one.dims),
            *(replace(dim.loop, index=partner(survey, dim.index)) for dim in other.dims),
        )
        terms = one.term, substitute(other.term, renamed)
        cells = None if listed else partial(layouts.of_variables, names, across=True)
        pairs = Tuples(Partition(inner=loops), terms, "number", 1)
        yield from _of_tuples(extra, pairs, cells, given=False)
    if len(views) > 1:
        totals = (
            expressions.folded(on(view, join(*map(whole, view.dims))), "sum")
            if view.dims
            else view.term
            for view in views.values()
        )
        measure = Measure((), None, reduce(plus, totals), expressions.STATING)
        yield Quantity(measure, "sum", partial(layouts.of_variables, list(views)))
