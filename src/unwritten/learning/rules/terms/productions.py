"""Bottom-up enumeration of indexed terms by size, pruned by the sorts of their indices.

A term's size counts its reads, and the operations that do not go without saying.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from itertools import chain, combinations, combinations_with_replacement, count, islice, product
from typing import Literal, NamedTuple, TypeAlias

from unwritten.language.build import ONE, ZERO, conjunction, minus, plus, times
from unwritten.language.forms import during, neighbours, power
from unwritten.language.nodes import (
    Abs,
    Aggregate,
    Arithmetic,
    Compare,
    Fold,
    Index,
    Loop,
    Node,
    Param,
    Var,
)
from unwritten.language.trees import children, descendants, free_indices, is_fixed, substitute
from unwritten.learning.rules.grammar.expressions import truth
from unwritten.learning.rules.grammar.parts import guard_of
from unwritten.learning.rules.terms.sorts import Kind, Pointer, Position, Sort, Tensor, Vocabulary

Indices: TypeAlias = frozenset[Position]
Form: TypeAlias = Literal["index", "read", "test", "map", "product", "sum", "fold", "scan"]

MOST_OF_A_SIZE, _MOST_PARTS = 300, 40
"""Terms of one size over the same indices. It bounds the work, however many tensors there are."""

FEW_VALUES = 24
"""With more values than this, a variable is a measurement, and nobody counts each value."""

ODD = 0.25
"""What each unusual part adds to the size of a rule."""

_BOUND_TURNS = 3
"""Aggregates take their indices from this turn on. The earlier ones are a rule's own."""


class Term(NamedTuple):
    node: Node
    indices: Indices
    size: int
    kind: Kind
    form: Form
    tensor: Tensor | None = None
    """What it is a read, or a scan, of."""
    pointers: tuple[Pointer, ...] = ()
    binds: Position | None = None
    """For "is at position p", that p. A sum over it would be a mere lookup."""

    @property
    def fixed(self) -> bool:
        return is_fixed(self.node)

    @property
    def is_position(self) -> bool:
        """Whether it points into an axis, which makes it less likely to be added up."""
        return any(not pointer.sort.values_of for pointer in self.pointers)


class Terms:
    """The terms over any set of indices, made when they are first asked for."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._deepest = max(3, *(len(t.sorts) + 1 for t in vocabulary.tensors if t.decided))
        self.over: Callable[[Indices, int], list[Term]] = cache(self._over)
        """Those of one size that use just these indices."""
        self.within: Callable[[Indices, int], list[Term]] = cache(self._within)
        """Those of one size that use any of these indices."""
        self.reads: Callable[[Indices, int], list[Term]] = cache(self._reads)

    def _over(self, indices: Indices, size: int) -> list[Term]:
        if size < 1:
            return []
        most, found = MOST_OF_A_SIZE * (1 if indices else 5), list[Term]()
        for produce in PRODUCTIONS:
            found += islice((t for t in produce(self, indices, size) if t.indices == indices), most)
        return sorted(found, key=lambda term: oddness(term.node))

    def _within(self, indices: Indices, size: int) -> list[Term]:
        subsets = (s for n in range(len(indices) + 1) for s in combinations(in_order(indices), n))
        found = (term for subset in subsets for term in self.over(frozenset(subset), size))
        return sorted(found, key=lambda term: oddness(term.node))

    def _reads(self, indices: Indices, size: int) -> list[Term]:
        """Each tensor, with any of the indices, or what they point to, on each of its axes."""
        found = []
        for tensor in self.vocabulary.tensors if size > 0 else ():
            for extras in product(range(min(size, 3)), repeat=len(tensor.sorts)):
                if sum(extras) != size - 1 or (size > 3 and not tensor.decided):
                    continue
                axes = zip(tensor.sorts, extras, strict=True)
                for places in product(*(list(self._places(indices, *axis)) for axis in axes)):
                    node = tensor.at([at for at, _ in places])
                    used = frozenset[Position]().union(*(used for _, used in places))
                    found.append(
                        Term(node, used, size, tensor.kind, "read", tensor, tensor.pointers)
                    )
        return sorted(found, key=lambda term: oddness(term.node))[:_MOST_PARTS]

    def _places(self, indices: Indices, sort: Sort, size: int) -> Iterator[tuple[Node, Indices]]:
        own = [position for position in in_order(indices) if position.sort == sort]
        if size == 0:
            yield from ((position.index, frozenset({position})) for position in own)
            return
        if size == 1 and sort.ordered:
            yield from ((minus(p.index, 1), frozenset({p})) for p in own if p.later)
            if not own:
                yield from ((end, frozenset()) for end in (ZERO, minus(sort.stop, 1)))
        for read in self.reads(indices, size):
            for pointer in read.pointers if read.indices else ():
                if pointer.sort == sort:
                    yield pointer.position(read.node), read.indices

    def pairs(self, indices: Indices, size: int) -> Iterator[tuple[Term, Term]]:
        """Two reads that use all the indices between them, one of them at least of a variable."""
        for first in range(1, size):
            for a, b in product(self.reads(indices, first), self.reads(indices, size - first)):
                if a.node != b.node and a.indices | b.indices == indices:
                    yield a, b

    def widened(self, indices: Indices) -> Iterator[tuple[Position, ...]]:
        """The new indices that an aggregate may run over."""
        if any(position.later for position in indices):
            return
        for n in range(1, self._deepest - len(indices) + 1 if indices else self._deepest):
            for sorts in combinations_with_replacement(self.vocabulary.sorts, n):
                new: list[Position] = []
                for sort in sorts:
                    new.append(fresh(sort, indices.union(new)))
                if sum(bool(p.sort.values_of) for p in (*indices, *new)) <= 1 + (n == 1):
                    yield tuple(new)


@lru_cache(maxsize=2**16)
def oddness(node: Node) -> int:
    """How many unusual parts it has. Of terms of one size, the plainest come first."""
    own = 0
    if isinstance(node, Var | Param):
        own = sum(_odd_index(at, node) for at in node.at) + len(node.at) - len({*node.at})
    elif isinstance(node, Abs) or (isinstance(node, Arithmetic) and node.operator == "max"):
        own = 1
    parts = (node.body, node.guard or ONE) if isinstance(node, Fold) else children(node)
    return own + sum(map(oddness, parts))


def _odd_index(at: Node, read: Var | Param) -> int:
    """A lookup is odd. So, again, is one by the tensor itself, or by a matrix of data."""
    pointer = next((part for part in descendants(at) if isinstance(part, Var | Param)), None)
    if pointer is None:
        return 0 if isinstance(at, Index) else 1 if free_indices(at) else 2
    return 1 + (pointer.name == read.name) + (isinstance(pointer, Param) and len(pointer.at) > 1)


def in_order(indices: Indices) -> list[Position]:
    return sorted(indices, key=lambda position: (position.sort.number, position.turn))


def fresh(sort: Sort, taken: Indices) -> Position:
    return next(p for turn in count(_BOUND_TURNS) if (p := Position(sort, turn)) not in taken)


def _test(node: Node, indices: Indices, size: int, binds: Position | None = None) -> Term:
    return Term(node, indices, size, "flag", "test", binds=binds)


def _amounts(*terms: Term) -> bool:
    return all(term.kind == "amount" for term in terms)


def _are_twins(a: Term, b: Term) -> bool:
    """One tensor at two places, each pair once."""
    return a.tensor == b.tensor and _text(a.node) < _text(b.node)


@lru_cache(maxsize=2**12)
def _text(node: Node) -> str:
    return repr(node)


def reading(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`x[i]`, `x[t - 1]`, `x[0]`, `distance[site[a], site[b]]`."""
    yield from terms.reads(indices, size)


def comparing(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`x[i] == v`, `x[i] > 0`, `x[a] != x[b]`, `x[i] > due[i]`."""
    for read in terms.reads(indices, size - 1):
        assert read.tensor is not None
        for pointer, position in product(read.pointers, in_order(indices - read.indices)):
            countable = not position.sort.values_of or max(position.sort.lengths) <= FEW_VALUES
            if pointer.sort == position.sort and countable:
                claim = Compare("==", pointer.position(read.node), position.index)
                yield _test(claim, read.indices | {position}, size, position)
        if read.tensor.decided and size == 2:
            yield from (
                _test(Compare("==", read.node, c), read.indices, size) for c in read.tensor.codes
            )
            if read.kind == "amount" and not read.tensor.codes and not read.is_position:
                yield _test(Compare(">", read.node, ZERO), read.indices, size)
    for a, b in terms.pairs(indices, size) if size <= 4 else ():
        if _are_twins(a, b) and (a.pointers or not a.fixed) and a.indices != b.indices:
            yield from (_test(Compare(r, a.node, b.node), indices, size) for r in ("==", "!="))
    for a, b in terms.pairs(indices, size - 1) if size == 3 else ():
        if _amounts(a, b) and not a.fixed and a.indices >= b.indices and b.fixed:
            yield _test(Compare(">", a.node, b.node), indices, size)


def leading(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`x[i] == max(x[: i + 1])`: what is the highest so far."""
    for scan in scanning(terms, indices, size - 1):
        if isinstance(scan.node, Fold) and scan.node.aggregate == "max":
            for read in terms.over(indices, 1):
                if read.tensor == scan.tensor and _along(scan.node, read.node):
                    yield _test(Compare("==", read.node, scan.node), indices, size)


def _along(scan: Fold, cell: Node) -> bool:
    (loop,) = scan.loops
    own = loop.start if loop.start != ZERO else minus(loop.stop, 1)
    return substitute(scan.body, {loop.index: own}) == cell


def spanning(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`start[i] <= t < start[i] + duration[i]`: what has begun and is not yet over."""
    for time in in_order(indices) if size == 3 else ():
        for start, length in terms.pairs(indices - {time}, 2):
            timed = not start.fixed and Pointer(time.sort) in start.pointers
            timed = timed and length.fixed and not length.is_position
            if (
                timed
                and length.indices
                and _amounts(start, length)
                and start.indices >= length.indices
            ):
                yield _test(during(start.node, length.node, time.index), indices, size, time)


def mapping(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`abs(a - b)`, `a + b`, `max(0, a - b)` and squares."""

    def made(node: Node) -> Term:
        return Term(node, indices, size, "amount", "map")

    for a, b in terms.pairs(indices, size) if size <= 4 else ():
        if _amounts(a, b) and not a.fixed and _are_twins(a, b):
            yield made(Abs(minus(a.node, b.node)))
    for a, b in terms.pairs(indices, 2) if size in (3, 4) else ():
        if _amounts(a, b) and not a.fixed and b.fixed and a.indices >= b.indices:
            if size == 3:
                yield from map(made, (plus(a.node, b.node), *_gaps(a.node, b.node)))
                continue
            for c in terms.reads(indices, 1):
                if _amounts(c) and c.fixed and c != b and b.indices:
                    yield from map(made, _gaps(plus(a.node, b.node), c.node)[:2])
    for term in terms.over(indices, size - 1):
        if _amounts(term) and not term.fixed and term.form in ("read", "sum") and indices:
            yield made(power(term.node, 2))


def _gaps(a: Node, b: Node) -> tuple[Node, ...]:
    over, under = (Arithmetic("max", ZERO, gap) for gap in (minus(a, b), minus(b, a)))
    return over, Abs(minus(a, b)), under


def multiplying(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`capacity[i] * open[i]`, and the product of two distances."""
    for first in range(1, size) if size <= 4 else ():
        lefts, rights = terms.within(indices, first), terms.within(indices, size - first)
        for a, b in product(
            *([t for t in side if _is_plain(t)][:_MOST_PARTS] for side in (lefts, rights))
        ):
            nested = a.indices <= b.indices or b.indices <= a.indices
            once = a.fixed or _text(a.node) < _text(b.node)
            if (
                nested
                and a.form == b.form
                and not b.fixed
                and once
                and (size <= 3 or a.form == "map")
            ) and not (a.is_position or b.is_position):
                kind: Kind = "flag" if a.kind == b.kind == "flag" else "amount"
                yield Term(times(a.node, b.node), a.indices | b.indices, size, kind, "product")


def _is_plain(term: Term) -> bool:
    return term.kind != "key" and (term.form == "read" or isinstance(term.node, Abs))


def summing(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """The sum of a product over new indices, and whether a product of flags is anywhere 1."""
    for new in terms.widened(indices) if size > 1 else ():
        inner, loops = indices.union(new), tuple(position.loop for position in new)
        ranges = [loops]
        if len(new) == 2 and new[0].sort == new[1].sort:
            ranges.append((loops[0], Loop(loops[1].index, plus(new[0].index, 1), loops[1].stop)))
        for factors in _products(terms, inner, frozenset(new), size - 1):
            conditions = tuple(f.node for f in factors if f.fixed and f.form == "test")
            rest, guard = [f for f in factors if f.node not in conditions], guard_of(conditions)
            data = all(f.fixed for f in rest)
            if not rest or (data and size > 2) or any(f.binds in new for f in factors):
                continue
            body = reduce(times, (f.node for f in sorted(rest, key=lambda f: not f.fixed)))
            for each in ranges:
                yield Term(Fold("sum", body, each, guard), indices, size, "amount", "sum")
            flags = all(f.kind == "flag" and f.size <= 2 for f in factors)
            if flags and indices and len(new) == 1 and not data:
                body = conjunction(truth(f.node) for f in rest)
                yield Term(Fold("any", body, loops, guard), indices, size, "flag", "fold")


def extremes(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """The largest and the smallest of a term over new indices."""
    for new in terms.widened(indices) if size > 2 else ():
        loops = tuple(position.loop for position in new)
        for term in (
            terms.over(indices.union(new), size - 2) if len(new) == 1 or not indices else ()
        ):
            if _amounts(term) and not term.fixed and term.form != "fold":
                yield Term(Fold("max", term.node, loops), indices, size, "amount", "fold")
                yield Term(Fold("min", term.node, loops), indices, size, "amount", "fold")


def _products(
    terms: Terms, indices: Indices, new: Indices, size: int
) -> Iterator[tuple[Term, ...]]:
    """Up to three factors that use all the indices. None could stand outside the aggregate."""

    @cache
    def factors(of_size: int) -> list[Term]:
        usable = ("read", "test", "map", "fold")
        plain = (t for t in terms.within(indices, of_size) if not (t.is_position and t.fixed))
        dear = (t for t in terms.within(indices, of_size - 1) if t.is_position and t.fixed)
        fitting = [t for t in chain(plain, dear) if t.kind != "key" and t.indices & new]
        return [t for form in usable for t in [t for t in fitting if t.form == form][:_MOST_PARTS]]

    for n in (1, 2, 3):
        for sizes in combinations_with_replacement(range(1, size + 1), n):
            if sum(sizes) != size or (n == 3 and sizes[1] > 1):
                continue
            groups = (combinations(factors(s), sizes.count(s)) for s in sorted(set(sizes)))
            for parts in islice(product(*groups), 10 * MOST_OF_A_SIZE):
                chosen = tuple(chain(*parts))
                if _fit_together(chosen, indices, new):
                    yield chosen


def _fit_together(factors: tuple[Term, ...], indices: Indices, new: Indices) -> bool:
    if frozenset[Position]().union(*(f.indices for f in factors)) != indices:
        return False
    amounts = [f for f in factors if f.kind == "amount"]
    weights = sum(f.fixed for f in amounts)
    return any(f.indices >= new for f in factors) and len(amounts) <= 2 and weights <= 1


def scanning(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """Aggregates over the positions near one: up to it, from it on, and around it on a grid."""
    if size != 3 or any(position.later for position in indices):
        return
    ordered = [position for position in in_order(indices) if position.sort.ordered]
    for read in (t for t in terms.over(indices, 1) if t.kind != "key" and t.form == "read"):
        for here in ordered:
            there = fresh(here.sort, indices)
            body = substitute(read.node, {here.index.name: there.index})
            until = Loop(there.index.name, ZERO, plus(here.index, 1))
            onward = Loop(there.index.name, here.index, here.sort.stop)
            scans: list[tuple[Aggregate, Loop]] = [("sum", until)]
            if read.kind == "amount" and not read.fixed:
                scans += ("max", until), ("max", onward)
            for aggregate, loop in scans:
                yield Term(
                    Fold(aggregate, body, (loop,)), indices, size, "amount", "scan", read.tensor
                )
        for pair in combinations(ordered, 2) if not read.fixed else ():
            yield from (
                Term(node, indices, size, "amount", "scan") for node in _around(read, *pair)
            )


def _around(read: Term, row: Position, column: Position) -> Iterator[Node]:
    first = fresh(row.sort, read.indices)
    near = {row: first, column: fresh(column.sort, read.indices | {first})}
    axes = [(here.index, there.index, here.sort.stop) for here, there in near.items()]
    return (neighbours(read.node, axes, count) for count in (8, 4))


def correlating(terms: Terms, indices: Indices, size: int) -> Iterator[Term]:
    """`sum(x[i] * x[i + k])`: how well a line agrees with itself k places further on."""
    for lag in in_order(indices) if size == 4 else ():
        here = fresh(lag.sort, indices)
        for read in terms.over(indices - {lag} | {here}, 1) if lag.sort.ordered else ():
            if read.form == "read" and not read.fixed and read.kind != "key":
                distance = plus(lag.index, 1)
                later = substitute(read.node, {here.index.name: plus(here.index, distance)})
                loop = Loop(here.index.name, ZERO, minus(lag.sort.stop, distance))
                node = Fold("sum", times(read.node, later), (loop,))
                yield Term(node, indices, size, "amount", "sum")


PRODUCTIONS = [
    reading,
    comparing,
    leading,
    spanning,
    scanning,
    correlating,
    multiplying,
    mapping,
    summing,
    extremes,
]
