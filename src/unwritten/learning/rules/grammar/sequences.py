"""Sequences: the ways to pick pairs and triples of terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, permutations, product

from msgspec.structs import replace

from unwritten.language.build import ONE, ZERO, minus, plus, times
from unwritten.language.forms import comes_first
from unwritten.language.nodes import Arithmetic, Compare, Const, Index, Loop, Node, Param
from unwritten.language.trees import substitute
from unwritten.learning.rules.grammar.partitions import WEEK, each, join, slices
from unwritten.learning.rules.grammar.parts import Family, Partition, Tuples, View, moved, on
from unwritten.learning.rules.grammar.survey import Survey


def picked(family: Family, cut: Partition, cost: float, *places: Mapping[str, Node]) -> Tuples:
    """The family's term at several places, each given by what stands for some indices."""
    terms = tuple(substitute(family.term, at) if at else family.term for at in places)
    plains = tuple(substitute(family.plain, at) for at in places) if family.plain else ()
    slots = tuple(dict.fromkeys(slot for at in places for slot in moved(family.slots, at)))
    return Tuples(cut, terms, family.kind, family.cost + cost, slots, plains)


def partner(survey: Survey, index: str) -> str:
    return survey.index(("partner", index), "j" if index == "i" else index)


def all_pairs(survey: Survey, family: Family) -> Tuples:
    """Every two members of a group, the earlier one first."""
    cut = family.cut
    other = {loop.index: Index(partner(survey, loop.index)) for loop in cut.inner}
    loops = [replace(loop, index=other[loop.index].name) for loop in cut.inner]
    only = (*cut.only, *(substitute(condition, other) for condition in cut.only))
    if len(loops) == 1:
        loops = [replace(loops[0], start=plus(Index(cut.inner[0].index), loops[0].step))]
    else:
        only += (comes_first([*map(Index, other)], [*other.values()]),)
    pairs = replace(cut, inner=(*cut.inner, *loops), only=only, ordered=False)
    return picked(family, pairs, 1 if len(loops) == 1 else 1.5, {}, other)


def spaced(family: Family, cost: float, *distances: Node) -> Tuples:
    """Each member with those that come these distances after it."""
    (loop,) = family.cut.inner
    cut = replace(family.cut, inner=(replace(loop, stop=minus(loop.stop, distances[-1])),))
    later = ({loop.index: plus(Index(loop.index), distance)} for distance in distances)
    return picked(family, cut, cost, {}, *later)


def sequences(survey: Survey, family: Family) -> Iterator[Tuples]:
    """Every sequence within the groups of a family."""
    cut = family.cut
    pairs = all_pairs(survey, family)
    yield pairs
    yield from _related(survey, family)
    if not cut.ordered or cut.only:
        return
    (loop,) = cut.inner
    yield spaced(family, 1, ONE)
    if cut.shape != "lines":
        return
    at, length = Index(loop.index), loop.stop
    longest = max((max(s.dim.lengths) for s in family.slots if s.at == at), default=0)
    distances: dict[Node, float] = {Const(d): 3 + d / 4 for d in (2, 3, WEEK) if d + 1 < longest}
    distances |= {Param(name): 3 for name in survey.scalars if survey.small(name, 1, longest - 1)}
    if not survey.calendars:
        distances[Arithmetic("//", length, Const(2))] = 4
    for distance, cost in distances.items():
        yield spaced(family, cost, distance)
    yield picked(family, cut, 4, {}, {loop.index: minus(minus(length, 1), at)})
    yield picked(family, cut, 3, {}, {loop.index: Arithmetic("%", plus(at, 1), length)})
    only_ends = replace(cut, inner=(), ordered=False)
    yield picked(family, only_ends, 4, {loop.index: ZERO}, {loop.index: minus(length, 1)})
    gap = Loop(survey.index("distance", "dgh"), ONE, length)
    by_distance = spaced(family, 2, Index(gap.index))
    yield replace(by_distance, cut=replace(by_distance.cut, outer=(*cut.outer, gap)))
    yield spaced(family, 3, ONE, Const(2))
    yield from _triples(survey, family, loop)


def _triples(survey: Survey, family: Family, loop: Loop) -> Iterator[Tuples]:
    """Three positions of which the third follows from the others: a + b, or as far again."""
    a, b = Index(loop.index), Index(partner(survey, loop.index))
    thirds = [
        (plus(plus(a, b), 1), a, 2.5),  # The sum, where positions count from 1.
        (plus(plus(a, b), 1), plus(a, 1), 3),
        (plus(a, b), a, 3.5),
        (minus(times(2, b), a), plus(a, 1), 2.5),
    ]
    for third, start, cost in thirds:
        inside = Compare("<", third, loop.stop)
        loops = (loop, Loop(b.name, start, loop.stop))
        cut = replace(family.cut, inner=loops, only=(inside,), ordered=False)
        yield picked(family, cut, cost, {}, {loop.index: b}, {loop.index: third})


def _related(survey: Survey, family: Family) -> Iterator[Tuples]:
    """The pairs for which a matrix has a 1, or has a 0."""
    cut = family.cut
    if len(cut.inner) != 1 or cut.shape != "lines":
        return
    (loop,) = cut.inner
    other = {loop.index: Index(partner(survey, loop.index))}
    own = tuple(slot for slot in family.slots if slot.at == Index(loop.index))
    loops = (loop, replace(loop, index=other[loop.index].name))
    for name, entry, _ in survey.lookups((*own, *moved(own, other))):
        if entry.at == (Index(loop.index), other[loop.index]) and survey.small(name, 0, 1):
            for value, cost in ((ONE, 1), (ZERO, 2)):
                only = (Compare("!=", *entry.at), Compare("==", entry, value))
                yield picked(
                    family, replace(cut, inner=loops, only=only, ordered=False), cost, {}, other
                )


def across(survey: Survey, view: View) -> Iterator[Tuples]:
    """Pairs that no one group holds."""
    yield from _table_pairs(survey, view)
    yield from _seams(survey, view)


def _table_pairs(survey: Survey, view: View) -> Iterator[Tuples]:
    """The two cells, or the two lines, that a row of a table names."""
    for rows, k in product(survey.tables, (1, 2)):
        for dims in combinations(view.dims, k):
            pointers = [survey.pointers(rows, dim) for dim in dims]
            if k == 1 and survey.fits(rows, dims[0]):
                pointers = [[rows.slot[1:] * 2, *pointers[0]]]
            for first, second in combinations(product(*pointers), 2):
                if len({column for column, _ in (*first, *second)}) < 2 * k:
                    continue
                places = [
                    {d.index: at for d, (_, at) in zip(dims, c, strict=True)}
                    for c in (first, second)
                ]
                rest = join(*(each(dim) for dim in view.dims if dim not in dims))
                cut = replace(rest, inner=(rows.loop,), shape="groups", slots=(rows.slot,))
                family = on(view, cut)
                yield picked(family, family.cut, 1, *places)


def _seams(survey: Survey, view: View) -> Iterator[Tuples]:
    """The end of one slice with the start of the next, and whole slices that are neighbours."""
    for step, *inside in (p for k in (1, 2) for p in permutations(view.dims, k)):
        rest = tuple(dim for dim in view.dims if dim not in (step, *inside))
        if not all(dim.ordered for dim in (step, *inside)) or len(rest) > 1:
            continue
        first: dict[str, Node] = {dim.index: minus(dim.size, 1) for dim in inside}
        second: dict[str, Node] = {dim.index: ZERO for dim in inside}
        second[step.index] = plus(Index(step.index), 1)
        steps = Partition(outer=(Loop(step.index, ZERO, minus(step.size, 1)),), shape="cells")
        for others in slices(rest):
            if not (inside or others.inner):
                continue
            apart = {loop.index: Index(partner(survey, loop.index)) for loop in others.inner}
            twice = tuple(replace(loop, index=apart[loop.index].name) for loop in others.inner)
            family = on(view, join(steps, replace(others, inner=others.inner + twice)))
            yield picked(family, family.cut, 3.5, first, {**second, **apart})
