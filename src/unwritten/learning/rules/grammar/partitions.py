"""Partitions: the ways to group the cells of a view."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product
from math import isqrt, log2

import numpy as np
from msgspec.structs import replace

from unwritten.language import build
from unwritten.language.build import ONE, ZERO, along, disjunction, minus, over_values, plus, times
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Index,
    Label,
    Length,
    Loop,
    Node,
    Param,
    Position,
    Size,
)
from unwritten.learning.rules.grammar.parts import Partition, Shape, View
from unwritten.learning.rules.grammar.survey import Dim, Slot, Survey
from unwritten.learning.rules.grammar.views import MOST_VALUES, twins

WEEK = 7


def join(*cuts: Partition) -> Partition:
    """One partition from partitions of different axes."""
    inner = tuple(loop for cut in cuts for loop in cut.inner)
    special: Shape = next((c.shape for c in cuts if c.shape not in ("lines", "cells")), "lines")
    return Partition(
        tuple(loop for cut in cuts for loop in cut.outer),
        inner,
        sum(cut.cost for cut in cuts),
        special if inner else "cells",
        tuple(condition for cut in cuts for condition in cut.where),
        tuple(condition for cut in cuts for condition in cut.only),
        tuple(fix for cut in cuts for fix in cut.fixes),
        tuple(slot for cut in cuts for slot in cut.slots),
        len(inner) == 1 and any(cut.ordered for cut in cuts),
        next((cut.classes for cut in cuts if cut.classes), None),
    )


def each(dim: Dim) -> Partition:
    return Partition(outer=(dim.loop,), shape="cells")


def whole(dim: Dim) -> Partition:
    return Partition(inner=(dim.loop,), ordered=dim.ordered)


def slices(dims: tuple[Dim, ...]) -> Iterator[Partition]:
    """The whole, every slice along any set of axes, and the single cells."""
    for choice in product((each, whole), repeat=len(dims)):
        yield join(*(treat(dim) for treat, dim in zip(choice, dims, strict=True)))


def partitions(survey: Survey, view: View) -> Iterator[Partition]:
    """Every partition of a view: slices, in which one or two axes may be treated specially."""
    dims = view.dims
    yield from slices(dims)
    special: list[tuple[tuple[Dim, ...], Partition]] = []
    for dim in dims:
        special += [((dim,), cut) for cut in (*ends(dim), *stretches(survey, dim, view.slots))]
        special += [((dim,), cut) for cut in subsets(survey, dim)]
        arcs = view.kind == "flag" and not view.cost and any(dim in pair for pair in twins(dims))
        if arcs and dim.ordered and survey.timeline is None:
            # Among the nodes of a network the first is often a case of its own: a depot, a source.
            rest_of = Partition(outer=(Loop(dim.index, ONE, dim.size),), cost=1.5, shape="cells")
            special.append(((dim,), rest_of))
        if view.kind == "flag" and len(dims) == 2 and survey.timeline is None:
            special += [((dim,), cut) for cut in both_ends(dim)]
    for some in (part for k in (1, 2, 3) for part in combinations(dims, k)):
        special += [(some, cut) for cut in classes(survey, some)]
    for pair in combinations(dims, 2):
        special += [(pair, cut) for cut in (*diagonals(survey, *pair), *blocks(survey, *pair))]
    special += [(pair, cut) for pair in twins(dims) for cut in off_diagonal(*pair)]
    for used, cut in special:
        for rest in slices(tuple(dim for dim in dims if dim not in used)):
            joined = join(rest, cut)
            # A stretch of one line is usual; a stretch through all lines at once is not.
            yield replace(joined, cost=joined.cost + 2) if rest.inner and cut.inner else joined
    if len(dims) == 2 and all(dim.ordered for dim in dims):
        yield from (join(*corner) for corner in product(ends(dims[0]), ends(dims[1])))


def ends(dim: Dim) -> Iterator[Partition]:
    for at in (ZERO, minus(dim.size, 1)) if dim.ordered else ():
        yield Partition(fixes=((dim.index, at),), cost=3.5, shape="cells")


def both_ends(dim: Dim) -> Iterator[Partition]:
    if dim.ordered and min(dim.lengths) > 2:
        border = disjunction(
            Compare("==", Index(dim.index), end) for end in (ZERO, minus(dim.size, 1))
        )
        yield replace(each(dim), where=(border,), cost=2.5)


def window(survey: Survey, dim: Dim, length: Node, step: Node, cost: float) -> Partition:
    start = survey.index(("start", dim.index), "stuw")
    starts = Loop(start, ZERO, plus(minus(dim.size, length), 1), step)
    members = Loop(dim.index, Index(start), plus(Index(start), length))
    tiles = starts if step != ONE else None
    return Partition((starts,), (members,), cost, "windows", ordered=True, classes=tiles)


def stretches(survey: Survey, dim: Dim, slots: tuple[Slot, ...]) -> Iterator[Partition]:
    """Sliding windows, tiles, pairs of tiles, and every p-th index."""
    if not dim.ordered:
        return
    longest = max(dim.lengths)
    given: list[Node] = [
        Param(name) for name in survey.scalars if survey.small(name, 2, longest - 1)
    ]
    given += [e.node for e in survey.lookups(slots) if survey.small(e.name, 1, longest)]
    lengths = dict.fromkeys(given, 3.0)
    lengths |= {Const(n): 4 + log2(n) / 2 for n in range(2, min(longest, WEEK + 1))}
    for length, cost in lengths.items():
        yield window(survey, dim, length, ONE, cost)
    common = 1 if dim.name in survey.calendars else int(np.gcd.reduce(dim.lengths))
    periods: dict[Node, float] = {
        Const(n): 3 + log2(n) / 2 for n in range(2, 2 * WEEK + 1) if common % n == 0 and n < longest
    }
    if longest > WEEK and dim.name not in survey.calendars:
        periods[Const(WEEK)] = 3
    for period, cost in {**dict.fromkeys(given, 3.0), **periods}.items():
        yield window(survey, dim, period, period, cost)
        yield replace(window(survey, dim, times(2, period), period, cost + 1), classes=None)
        phase = Loop(survey.index("phase", "pqr"), ZERO, period)
        members = Loop(dim.index, Index(phase.index), dim.size, period)
        yield Partition((phase,), (members,), cost + 1, "windows", ordered=True)


def subsets(survey: Survey, dim: Dim) -> Iterator[Partition]:
    """Only the positions that have a property: weekends, senior staff, every other one."""
    for condition, cost in _properties(survey, dim).items():
        yield Partition(outer=(dim.loop,), where=(condition,), cost=cost, shape="cells")
        yield Partition(inner=(dim.loop,), only=(condition,), cost=cost, shape="windows")
        for cut in classes(survey, (dim,)) if isinstance(condition, Among) else ():
            if cut.shape == "windows":
                yield replace(cut, only=(*cut.only, condition), cost=cost + 0.5)


def _properties(survey: Survey, dim: Dim) -> dict[Node, float]:
    found: dict[Node, float] = {}
    for name, entry, _ in survey.lookups((dim.slot,), list(survey.parameters)):
        parameter = survey.parameters[name]
        if parameter.labels and len(parameter.labels) <= 12:
            labels = tuple(Label(name, text) for text in parameter.labels)
            if parameter.role == "calendar":
                found |= {Among(entry, labels[:-2]): 2, Among(entry, labels[-2:]): 2}
            cost = 2 + log2(len(labels)) + (parameter.role == "calendar")
            found |= {Compare("==", entry, label): cost for label in labels}
        elif parameter.role != "calendar" and survey.small(name, 0, 1):
            found |= {Compare("==", entry, ONE): 2, Compare("==", entry, ZERO): 3}
    if dim.ordered and dim.name not in survey.calendars:
        at = Index(dim.index)
        if min(dim.lengths) >= 4:
            found |= {Compare("==", Arithmetic("%", at, Const(2)), k): 6.5 for k in (ZERO, ONE)}
        if all(length % WEEK == 0 for length in dim.lengths) and max(dim.lengths) > WEEK:
            weekday = Arithmetic("%", at, Const(WEEK))
            found |= {Compare(order, weekday, Const(WEEK - 2)): 4 for order in ("<", ">=")}
            found |= {Compare("==", weekday, Const(k)): 6.5 for k in range(WEEK)}
    return found


def classes(survey: Survey, dims: tuple[Dim, ...]) -> Iterator[Partition]:
    """Cells that share a parameter's value."""
    for name, entry, _ in survey.lookups([dim.slot for dim in dims], list(survey.parameters)):
        parameter, entries = survey.parameters[name], survey.entries(name)
        if len(entry.at) < len(dims) or not survey.small(name, -MOST_VALUES, MOST_VALUES):
            continue
        kinds = tuple(int(np.ptp(values)) + 1 if values.size else 0 for values in entries)
        if max(kinds) < 2 or (parameter.role == "calendar" and parameter.labels):
            continue
        loop = over_values(
            survey.index("class", "wcku" if parameter.role == "calendar" else "ckwu"), name
        )
        slot = Slot(Dim(loop.index, loop.stop, kinds), minus(Index(loop.index), loop.start))
        turned = list(entry.at) != [Index(dim.index) for dim in dims]
        # In a side table, a column of numbers is far more often a limit than a class.
        amounts = (
            survey.first.kind == "schedule"
            and parameter.role != "calendar"
            and not parameter.labels
        )
        yield Partition(
            (loop,),
            tuple(dim.loop for dim in dims),
            1.5 + 3 * turned + 8 * amounts,
            "windows" if parameter.role == "calendar" else "groups",
            only=(Compare("==", entry, Index(loop.index)),),
            slots=(slot,),
            classes=loop,
        )


def diagonals(survey: Survey, one: Dim, other: Dim) -> Iterator[Partition]:
    if one.lengths == other.lengths:
        at = Index(one.index)
        for column in (at, minus(minus(other.size, 1), at))[: 1 + one.ordered]:
            line = replace(whole(one), fixes=((other.index, column),), cost=3, shape="groups")
            yield line
            yield replace(line, outer=line.inner, inner=(), shape="cells", ordered=False)
    if not (one.ordered and other.ordered):
        return
    number = Loop(survey.index("diagonal", "dgk"), ZERO, minus(plus(one.size, other.size), 1))
    k, at = Index(number.index), Index(one.index)
    first = Arithmetic("max", ZERO, plus(minus(k, other.size), 1))
    members = Loop(one.index, first, Arithmetic("min", one.size, plus(k, 1)))
    for column in (minus(k, at), minus(plus(minus(at, k), other.size), 1)):
        yield Partition(
            (number,), (members,), 3.5, "groups", fixes=((other.index, column),), ordered=True
        )


def off_diagonal(one: Dim, other: Dim) -> Iterator[Partition]:
    differ = Compare("!=", Index(one.index), Index(other.index))
    # Where both axes list the same people, leaving out each with themselves goes without saying.
    cost = 2 if one.ordered else 0
    yield Partition(outer=(one.loop, other.loop), where=(differ,), cost=cost, shape="cells")


def blocks(survey: Survey, one: Dim, other: Dim) -> Iterator[Partition]:
    """Tiles and sliding windows along two axes."""
    if not (one.ordered and other.ordered):
        return
    sides: dict[Node, tuple[tuple[int, ...], float]] = {}
    for name in survey.scalars:
        if survey.small(name, 1, max(*one.lengths, *other.lengths)):
            sides[Param(name)] = tuple(int(value) for value in survey.entries(name)), 1.25
    if one.lengths == other.lengths:
        sides[build.isqrt(one.size)] = tuple(map(isqrt, one.lengths)), 1.5
        for side, (values, cost) in list(sides.items()):
            others = tuple(n // v for n, v in zip(one.lengths, values, strict=True))
            sides[Arithmetic("//", one.size, side)] = others, cost + 0.25
    sides |= {Const(n): ((n,) * len(one.lengths), 2.5) for n in (2, 3, 4)}
    seen: set[tuple[tuple[int, ...], ...]] = set()
    for (height, (heights, a)), (width, (widths, b)) in product(sides.items(), repeat=2):
        sizes = [*zip(one.lengths, heights, strict=True), *zip(other.lengths, widths, strict=True)]
        proper = all(n % side == 0 for n, side in sizes) and min(max(heights), max(widths)) > 1
        if proper and (heights, widths) not in {*seen, (one.lengths, other.lengths)}:
            seen.add((heights, widths))
            tiles = window(survey, one, height, height, a), window(survey, other, width, width, b)
            yield replace(join(*tiles), shape="groups", classes=None)
    for rows, columns in ((2, 2), (3, 3), *permutations((2, 3))):
        if rows < max(one.lengths) and columns < max(other.lengths):
            cost = 2 if rows == columns == 2 else 3
            yield join(
                *(
                    window(survey, d, Const(n), ONE, cost)
                    for d, n in ((one, rows), (other, columns))
                )
            )


def given_groups(survey: Survey, name: str, dims: tuple[Dim, ...] = ()) -> Partition:
    """The user's groups. `dims` are those of the variable that they lie in, if that is one."""
    group, member = survey.index("group", "gh"), survey.index("member", "kmu")
    lengths = tuple(instance.groups[name].shape[0] for instance in survey.instances)
    fixes = tuple(
        (dim.index, Position(name, Index(group), Index(member), axis))
        for axis, dim in enumerate(dims)
    )
    return Partition(
        (along(group, name),),
        (Loop(member, ZERO, Length(name, Index(group))),),
        shape="groups",
        fixes=fixes,
        slots=(Dim(group, Size(name), lengths).slot,),
        ordered=True,
    )
