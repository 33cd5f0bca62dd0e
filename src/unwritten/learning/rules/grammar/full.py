"""The full grammar: every part on every other, as far as the result is short enough to state."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from heapq import nsmallest
from itertools import islice
from math import inf
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from unwritten.data.instance import Variable
from unwritten.language.build import ONE
from unwritten.language.nodes import Arithmetic, Index, Member, Node, Var
from unwritten.language.trees import rebuild, symbols_in
from unwritten.learning.rules.budget import Budget
from unwritten.learning.rules.grammar import expressions
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.partitions import given_groups, partitions
from unwritten.learning.rules.grammar.parts import Family, Measure, Partition, Tuples, View, on
from unwritten.learning.rules.grammar.patterns import patterns
from unwritten.learning.rules.grammar.planners import for_planners
from unwritten.learning.rules.grammar.sequences import across, picked, sequences
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import views

AGGREGATED_UP_TO = 8.0
"""A family that costs more than this is not measured."""

PAIRED_UP_TO = 3.5
"""A family that costs more than this is not split into pairs."""

COMBINED_UP_TO = 6.0
"""The terms that pairs give are measured up to this cost, and aggregated up to the next."""

AGGREGATED_AGAIN_UP_TO = 4.0

MOST_MEASURES = 7_000
"""With many axes, variables or parameters, the dearest families are left out to stay near this."""

_Source: TypeAlias = tuple[float, Callable[[], Iterator[Measure]]]
"""A cost, and the way to the measures that cost at least that."""


def full_measures(survey: Survey, extra: Additions, budget: Budget | None = None) -> list[Measure]:
    """Everything worth measuring, each once, at its lowest cost."""
    most = MOST_MEASURES // max(1, *(len(variable.shape) - 3 for variable in survey.variables))
    cheapest: dict[tuple[object, ...], Measure] = {}
    budget = budget or Budget(inf)
    every = islice(budget.share().within(_sources(survey, extra)), 10 * most)
    sources = nsmallest(most, every, key=lambda source: source[0])
    for _, measures in sources:
        for measure in islice(for_planners(survey, measures()), most // 2):
            key = measure.loops, measure.guard, measure.term
            if key not in cheapest or measure.cost < cheapest[key].cost:
                cheapest[key] = measure
        if len(cheapest) > most or (cheapest and budget.spent):
            break
    return sorted(cheapest.values(), key=lambda measure: measure.cost)


def _sources(survey: Survey, extra: Additions) -> Iterator[_Source]:
    def on_cut(variable: Variable, view: View, cut: Partition) -> Iterator[Measure]:
        return _of_family(survey, extra, variable, view, on(view, cut))

    def on_groups(variable: Variable, name: str, view: View | None) -> Iterator[Measure]:
        family = in_groups(survey, name, view)
        return _of_family(survey, extra, variable, view or View((), ONE, "number"), family)

    def across_groups(variable: Variable, view: View) -> Iterator[Measure]:
        for tuples in across(survey, view):
            yield from _of_tuples(survey, extra, variable, view, tuples)

    homes = {name: home_of(survey, name) for name in survey.groups}
    for name in (name for name, home in homes.items() if home is None):
        yield 0, partial(on_groups, survey.variables[0], name, None)
    for variable in survey.variables:
        yield 1, partial(patterns, survey, variable)
    every = (
        (v, view) for v in survey.variables for view in islice(views(survey, v), MOST_MEASURES)
    )
    cuts = {}
    for variable, view in nsmallest(MOST_MEASURES, every, key=lambda pair: pair[1].cost):
        if (view.dims, view.slots) not in cuts:
            own = (cut for part in extra.partitions for cut in part.of(survey, view.dims))
            cuts[view.dims, view.slots] = [*partitions(survey, view), *own]
        for cut in cuts[view.dims, view.slots]:
            if view.cost + cut.cost <= AGGREGATED_UP_TO:
                yield view.cost + cut.cost, partial(on_cut, variable, view, cut)
        for name, home in homes.items():
            if home is variable and view.dims == survey.dims[variable.name]:
                yield view.cost, partial(on_groups, variable, name, view)
        if view.cost <= 1.5:
            yield view.cost + 1, partial(across_groups, variable, view)


def home_of(survey: Survey, groups: str) -> Variable | None:
    """The variable that holds all cells of these groups, if one does."""
    for variable in survey.variables:
        if all(
            np.isin(i.groups[groups].cells, i.cells_of(variable.name)).all()
            for i in survey.instances
        ):
            return variable
    return None


def in_groups(survey: Survey, name: str, view: View | None = None) -> Family:
    """A view on the user's groups; with no view, their cells as they are."""
    cut = given_groups(survey, name, view.dims if view else ())
    member = Member(name, *(Index(loop.index) for loop in cut.outer + cut.inner))
    if view is None:
        return on(View((), member, "number"), cut)
    home = home_of(survey, name)
    assert home is not None
    cell = Var(home.name, tuple(at for _, at in cut.fixes))

    def plainly(node: Node) -> Node:
        return member if node == cell else rebuild(node, plainly)

    family = on(view, cut)
    return replace(family, term=plainly(family.term), plain=family.plain and plainly(family.plain))


def _of_family(
    survey: Survey, extra: Additions, variable: Variable, view: View, family: Family
) -> Iterator[Measure]:
    cut = family.cut
    singles = picked(family, cut, 0, {})
    own = [made for part in extra.expressions if not view.cost for made in part.of(singles)]
    if not cut.inner:
        # "Is value v" cannot be the same for every v.
        any_value = view.loops and view.kind == "flag" and not view.slots[1:]
        # Labels have no order, and what else can be said of them is said by their flags.
        labels = view.kind == "key" and bool(variable.labels)
        # Nor has the code for a pair of values.
        labels = labels or (
            view.kind == "key" and len(symbols_in(view.term) & survey.first.named.keys()) > 1
        )
        if not labels and not (any_value and not survey.quantities):
            yield from map(expressions.everywhere, (family, *own))
        return
    for made in (family, *own):
        yield from expressions.aggregates(made)
    if cut.shape == "groups" and cut.slots:
        yield expressions.everywhere(replace(family, cost=family.cost + 1))
    counted = [cut.classes, *(view.loops if cut.shape != "windows" else ())]
    yield from expressions.classes_hit(family, tuple(loop.index for loop in counted if loop))
    if not view.cost and not variable.real:
        yield from expressions.circuit(survey, family)
    if family.cost <= PAIRED_UP_TO and cut.shape != "windows" and family.kind != "amount":
        for tuples in sequences(survey, family):
            yield from _of_tuples(survey, extra, variable, view, tuples)
    for part in extra.sequences if not view.cost else ():
        for tuples in part.of(survey, family):
            yield from _of_tuples(survey, extra, variable, view, tuples)


def _of_tuples(
    survey: Survey, extra: Additions, variable: Variable, view: View, tuples: Tuples
) -> Iterator[Measure]:
    if tuples.cost > COMBINED_UP_TO:
        return
    yield from expressions.formulas_of(tuples)
    families = [*expressions.combinations_of(tuples)]
    if len(tuples.terms) == 1:
        families.append(expressions.combined(tuples, tuples.terms[0], tuples.kind, 0))
    if not view.cost:
        families += [made for part in extra.expressions for made in part.of(tuples)]
        if not variable.real:
            families += expressions.data_of_pairs(survey, tuples, variable.name)
        if tuples.cost <= 1 and tuples.cut.shape == "lines":
            yield from expressions.orders_of(tuples)
    for family in families:
        if family.cost <= COMBINED_UP_TO:
            yield expressions.everywhere(family)
        again = replace(family, cost=family.cost + 1)
        for group in (again, *expressions.regroupings(again, len(view.loops))):
            if group.cost <= AGGREGATED_AGAIN_UP_TO + 1 and group.cut.inner:
                # How many of all pairs in a line agree says no more than the counts do.
                among_all = len(group.cut.inner) > 1 and group.cut.shape == "lines"
                countable = group.kind == "flag" or (group.kind != "key" and not group.cut.outer)
                # Differences along a line add up to what its ends are.
                countable &= not (isinstance(group.term, Arithmetic) and group.term.operator == "-")
                if countable and (group.cut.only or not among_all):
                    yield expressions.total(group)
                if group.kind == "number":
                    yield expressions.distinct(group)
