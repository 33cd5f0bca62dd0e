"""The second filter: bounds that follow from others, by interval arithmetic and set inclusion."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import comb, inf, isfinite

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.intervals import span
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Fold, Node
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.paper.extremes import LOWER, UPPER, Observer
from unwritten.learning.rules.paper.fitting import Bound
from unwritten.learning.rules.paper.layouts import Layout
from unwritten.learning.rules.paper.quantities import Quantity
from unwritten.learning.rules.paper.ranges import ON_PAIRS, Operation

Range = tuple[float, float]

_FIRST_TO_GO: tuple[Operation | None, ...] = (None, "x + y", "y - x", "sum", "|y - x|", "x")


def independent(
    bounds: Sequence[Bound], observers: Sequence[Observer], besides: Sequence[Bound] = ()
) -> list[Bound]:
    """The bounds without those that the rest, and `besides`, entail in every instance."""

    def turn(bound: Bound) -> tuple[int, bool, int, int]:
        """Of two bounds that entail each other, the later in this order stays."""
        quantity = bound.side.quantity
        stays = quantity.given != (quantity.operation == "x")
        places = observers[-1].local_rules(quantity)
        cells = len(observers[-1].layout(quantity).cells) if quantity.operation else 0
        return _FIRST_TO_GO.index(quantity.operation), stays, places, -cells

    def home(bound: Bound) -> frozenset[str]:
        """Its one or two variables. Groups and larger sums, which can lie anywhere, have none."""
        names = symbols_in(bound.side.quantity.measure.term)
        return names if len(names) < 3 and names <= variables else frozenset()

    variables = set(observers[0].instance.named)
    standing: defaultdict[frozenset[str], dict[Bound, None]] = defaultdict(dict)
    for bound in (*bounds, *besides):
        standing[home(bound)][bound] = None
    for bound in sorted(bounds, key=turn):
        own = home(bound)
        near = dict.fromkeys(
            [own, frozenset(), *(frozenset({n}) for n in sorted(own or variables))]
        )
        others = [other for names in near for other in standing[names] if other is not bound]
        if all(_follows(bound, others, observer, k) for k, observer in enumerate(observers)):
            del standing[own][bound]
    return [bound for bound in bounds if bound in standing[home(bound)]]


def _follows(bound: Bound, others: Iterable[Bound], observer: Observer, k: int) -> bool:
    side, limit = bound.side, bound.fit.limits[k]
    if limit >= side.extremes[k].possible:
        return True
    known: dict[Quantity, Range] = {}
    for other in others:
        low, high = known.get(other.side.quantity, (-inf, inf))
        end = other.fit.limits[k]
        known[other.side.quantity] = (-end, high) if other.side.sign == LOWER else (low, end)
    return any(
        (most if side.sign == UPPER else -least) <= limit
        for least, most in _ranges(side.quantity, known, observer)
    )


def _ranges(
    quantity: Quantity, known: Mapping[Quantity, Range], observer: Observer
) -> Iterator[Range]:
    """Ranges that the quantity cannot leave while the known ones hold."""
    low, high = observer.low.copy(), observer.high.copy()
    for other, (least, most) in known.items():
        if other.operation == "x":
            cells = observer.layout(other).cells
            low[cells], high[cells] = np.maximum(low[cells], least), np.minimum(high[cells], most)
    if quantity.operation is None:
        yield _narrowed_span(quantity, observer, low, high)
        for other, ends in known.items() if quantity.cells else ():
            if other.cells and _summand(other) == _summand(quantity):
                yield from _from_tiles(observer.layout(quantity), observer.layout(other), ends)
        return
    yield observer.possible(quantity, low, high)
    if quantity.operation == "sum" and len(observer.layout(quantity).counts) == 1:
        least, most = (_in_pieces(quantity, known, observer, k, (low, high)[k]) for k in (0, 1))
        yield least, most
    for other, ends in known.items():
        if other.operation == "sum":
            yield from _from_sums(quantity, other, ends, observer, low, high)
        elif other.operation in ON_PAIRS:
            yield from _from_pairs(quantity, other, ends, observer, low, high)


def _narrowed_span(quantity: Quantity, observer: Observer, low: Array, high: Array) -> Range:
    instance, measure, variables = observer.instance, quantity.measure, []
    for variable in instance.variables:
        cells, number = instance.cells_of(variable.name), type(variable.low)
        least, most = number(low[cells].min()), number(high[cells].max())
        variables.append(replace(variable, low=least, high=most))
    scope = Scope(replace(instance, variables=tuple(variables)))
    return span(measure.term, scope.enter(measure.loops, measure.guard).inner)


def _in_pieces(
    quantity: Quantity, known: Mapping[Quantity, Range], observer: Observer, end: int, cells: Array
) -> float:
    """One end of a single sum, from known sums of its separate parts and the cells left over."""
    left = np.bincount(observer.layout(quantity).cells, minlength=len(cells))
    total = 0.0
    for other, ends in known.items():
        if other.operation == "sum" and isfinite(ends[end]):
            layout = observer.layout(other)
            rest = left - np.bincount(layout.cells, minlength=len(cells))
            if (rest >= 0).all():
                left, total = rest, total + ends[end] * len(layout.counts)
    return total + float(left[left > 0] @ cells[left > 0])


def _summand(quantity: Quantity) -> Node | None:
    return quantity.measure.term.body if isinstance(quantity.measure.term, Fold) else None


def _from_tiles(ours: Layout, theirs: Layout, ends: Range) -> Iterator[Range]:
    tiles = ours.tiles_of(theirs)
    if tiles is not None and tiles.size and tiles.all():
        yield (tiles * ends[0]).min(), (tiles * ends[1]).max()


def _from_sums(
    quantity: Quantity, other: Quantity, ends: Range, observer: Observer, low: Array, high: Array
) -> Iterator[Range]:
    ours, theirs = observer.layout(quantity), observer.layout(other)
    if not ours.lengths or not theirs.lengths:
        return
    if quantity.operation == "sum":
        yield from _from_tiles(ours, theirs, ends)
        inside, sizes = ours.groups_within(theirs), ours.lengths
    elif quantity.operation == "x":
        inside, sizes = ours.cells_within(theirs), [1]
    else:
        inside = quantity.operation == "x + y" and ours.pairs_within(theirs, in_order=False)
        sizes = [2]
    if inside:
        # The part has what the whole has, less what the other members must take.
        bottom, top = low[theirs.cells].min(), high[theirs.cells].max()
        rests = [whole - part for whole in theirs.lengths for part in sizes if whole >= part]
        yield (
            ends[0] - max((n * top if n else 0 for n in rests), default=0),
            ends[1] - min((n * bottom if n else 0 for n in rests), default=0),
        )


def _from_pairs(
    quantity: Quantity, other: Quantity, ends: Range, observer: Observer, low: Array, high: Array
) -> Iterator[Range]:
    ours, theirs = observer.layout(quantity), observer.layout(other)
    operation, (least, most) = quantity.operation, ends
    in_order = operation == other.operation == "y - x"
    if operation == "x" or not ours.lengths or not ours.pairs_within(theirs, in_order=in_order):
        return
    if operation == other.operation or (
        (operation, other.operation) == ("sum", "x + y") and set(ours.counts.tolist()) == {2}
    ):
        yield ends
    if other.operation == "x + y":
        return
    if other.operation == "y - x":
        least, most = max(least, -most), max(most, -least)
    # From here on, any two members are between `least` and `most` apart.
    if operation == "|y - x|":
        yield least, most
    elif operation == "y - x":
        yield -most, most
    elif least > 0:
        bottom, top = low[ours.cells].min(), high[ours.cells].max()
        sizes = set(ours.counts.tolist()) if operation == "sum" else {2}
        yield (
            min(n * bottom + least * comb(n, 2) for n in sizes),
            max(n * top - least * comb(n, 2) for n in sizes),
        )
