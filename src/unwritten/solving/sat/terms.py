"""Sentences written out on one instance and simplified, before any solver variable exists.

Whatever depends on a single cell of modest domain is one table over that domain. So a test for
a set of labels, a cost looked up by a shift and `x[i] + i` all cost the solver nothing extra.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct

from unwritten.language.nodes import OPPOSITE, Operator, Relation
from unwritten.solving.algebra import (
    Algebra,
    Connective,
    End,
    Known,
    holds,
    is_known,
    suit_a_global,
)
from unwritten.solving.clock import watch

T = TypeVar("T")
Options: TypeAlias = tuple[int, ...] | range
"""The values that a cell may take, rising."""

WIDEST_TABLE = 256
_WIDEST_PAIRING = 32


class _Frozen(Struct, frozen=True, cache_hash=True, gc=False):
    pass


class Table(_Frozen, frozen=True):
    """A function of one cell: an entry for each of its options, not all equal."""

    cell: int
    entries: tuple[Known, ...]


class Wide(_Frozen, frozen=True):
    """A cell with too many options for a table."""

    cell: int


class Bit(_Frozen, frozen=True):
    """A literal that the solver already has."""

    literal: int


class Sum(_Frozen, frozen=True):
    """A weighted sum, plus a constant."""

    weights: tuple[Known, ...]
    terms: tuple[Term, ...]
    constant: Known


class Call(_Frozen, frozen=True):
    """Arithmetic that is not linear."""

    operator: Operator
    operands: tuple[Value, ...]


class Choice(_Frozen, frozen=True):
    """`options[index]`."""

    options: tuple[Value, ...]
    index: Term


class Sign(_Frozen, frozen=True):
    """How a term stands to zero."""

    relation: Relation
    term: Term


class Same(_Frozen, frozen=True):
    """Whether two tables are equal, or with `wanted` false, whether they differ."""

    left: Table
    right: Table
    wanted: bool


class Junction(_Frozen, frozen=True):
    """A conjunction or a disjunction."""

    connective: Connective
    parts: tuple[Term, ...]


class Global(_Frozen, frozen=True):
    """A global constraint, or its negation. For "lex", the two lists stand end to end.

    So do tasks, after the capacity if there is one.
    """

    kind: Literal["alldifferent", "circuit", "lex", "no_overlap", "no_overlap_2d", "cumulative"]
    terms: tuple[Value, ...]
    wanted: bool = True

    @property
    def tasks(self) -> list[tuple[Value, ...]]:
        width = {"no_overlap": 2, "cumulative": 3, "no_overlap_2d": 4}[self.kind]
        return [self.terms[k : k + width] for k in range(width % 2, len(self.terms), width)]


Term: TypeAlias = Table | Wide | Bit | Sum | Call | Choice | Sign | Same | Junction | Global
Value: TypeAlias = Term | Known


class Terms(Algebra[Term]):
    """Builds simplified terms over cells with these options."""

    def __init__(self, options: Sequence[Options], deadline: float) -> None:
        self.options, self.deadline = options, deadline
        self._cells: dict[int, Value] = {}

    def spend(self, terms: int) -> None:
        watch(self.deadline)
        super().spend(terms)

    def cell(self, cell: int) -> Value:
        term = self._cells.get(cell)
        if term is None:
            values = self.options[cell]
            term = Wide(cell) if len(values) > WIDEST_TABLE else _table(cell, _listed(values))
            self._cells[cell] = term
        return term

    def linear(self, weights: Sequence[Known], terms: Sequence[Term], constant: Known) -> Value:
        first = terms[0]
        if isinstance(first, Table) and len(terms) == 1:
            return _table(first.cell, _affine(first.entries, weights[0], constant))
        if not any(isinstance(term, Sum) for term in terms):
            return Sum(tuple(weights), tuple(terms), constant)
        factors: list[Known] = []
        parts: list[Term] = []
        for weight, term in zip(weights, terms, strict=True):
            inner = term if isinstance(term, Sum) else Sum((1,), (term,), 0)
            factors += [weight * factor for factor in inner.weights]
            parts += inner.terms
            constant += weight * inner.constant
        return Sum(tuple(factors), tuple(parts), constant)

    def nonlinear(self, operator: Operator, left: Value, right: Value) -> Value:
        if folded := _entrywise((left, right)):
            cell, rows = folded
            return _table(cell, tuple(self.apply(operator, a, b) for a, b in rows))
        if operator == "*":
            if _is_truth(left) and _is_truth(right):
                return self.join("and", [left, right])
            for condition, other in ((left, right), (right, left)):
                if _is_truth(condition):
                    return self.look_up([0, other], condition)
        elif isinstance(right, Table):
            position = Table(right.cell, tuple(range(len(right.entries))))
            return self.look_up([self.apply(operator, left, d) for d in right.entries], position)
        return Call(operator, (left, right))

    def extreme(self, end: End, terms: Sequence[Value]) -> Value:
        if folded := _entrywise(terms):
            return _table(folded[0], tuple(map(min if end == "min" else max, folded[1])))
        if all(map(_is_truth, terms)):
            return self.join("and" if end == "min" else "or", terms)
        return Call(end, tuple(terms))

    def element(self, options: Sequence[Value], index: Term) -> Value:
        if isinstance(index, Table) and all(map(is_known, options)):
            return _table(index.cell, tuple(options[int(k)] for k in index.entries))
        return Choice(tuple(options), index)

    def compare(self, relation: Relation, left: Term, right: Value) -> Value:
        if isinstance(right, int | float):
            if isinstance(left, Table):
                return _table(left.cell, _compared(left.entries, relation, right))
            if isinstance(left, Choice):
                cases = (
                    [self.compare("!=", left.index, k), self.relate(relation, option, right)]
                    for k, option in enumerate(left.options)
                )
                return self.join("and", [self.join("or", case) for case in cases])
            if _is_truth(left):
                no, yes = holds(relation, 0, right), holds(relation, 1, right)
                return yes if no == yes else left if yes else self.negate(left)
        elif folded := _entrywise((left, right)):
            return _table(folded[0], tuple(holds(relation, a, b) for a, b in folded[1]))
        gap: Any = self.apply("-", left, right)
        if relation in ("==", "!=") and isinstance(gap, Sum) and _is_pairing(gap):
            one = self.linear(gap.weights[:1], gap.terms[:1], gap.constant)
            other = self.linear([-gap.weights[1]], gap.terms[1:], 0)
            if isinstance(one, Table) and isinstance(other, Table):
                return Same(one, other, relation == "==")
        return Sign(relation, gap)

    def among(self, term: Value, values: tuple[Known, ...]) -> Value:
        if isinstance(term, Table):
            return _table(term.cell, _among(term.entries, values))
        return super().among(term, values)

    def negate(self, formula: Term) -> Term:
        match formula:
            case Table(cell, entries):
                return Table(cell, _compared(entries, "==", 0))
            case Bit(literal):
                return Bit(~literal)
            case Sign(relation, term):
                return Sign(OPPOSITE[relation], term)
            case Same(left, right, wanted):
                return Same(left, right, not wanted)
            case Junction(connective, parts):
                return Junction("or" if connective == "and" else "and", (*map(self.negate, parts),))
            case Global(kind, terms, wanted):
                return Global(kind, terms, not wanted)
        return Sign("==", formula)

    def connect(self, connective: Connective, formulas: Sequence[Term]) -> Value:
        first = formulas[0]
        if isinstance(first, Table) and all(
            isinstance(other, Table) and other.cell == first.cell for other in formulas
        ):
            tables: Any = formulas
            return _table(first.cell, _connected(connective, *(t.entries for t in tables)))
        parts: list[Term] = []
        for formula in formulas:
            if isinstance(formula, Junction) and formula.connective == connective == "and":
                parts += formula.parts
            else:
                parts.append(formula)
        return Junction(connective, tuple(parts))

    def alldifferent(self, terms: Sequence[Value]) -> Value:
        return Global("alldifferent", tuple(terms))

    def circuit(self, terms: Sequence[Value]) -> Value:
        return Global("circuit", tuple(terms))

    def no_overlap(self, tasks: Sequence[Sequence[Value]]) -> Value:
        if not suit_a_global(tasks):
            return super().no_overlap(tasks)
        return Global("no_overlap" if len(tasks[0]) == 2 else "no_overlap_2d", tuple(chain(*tasks)))

    def cumulative(self, tasks: Sequence[Sequence[Value]], capacity: Value) -> Value:
        if not suit_a_global(tasks, capacity):
            return super().cumulative(tasks, capacity)
        return Global("cumulative", (capacity, *chain(*tasks)))

    def lex(self, left: Sequence[Value], right: Sequence[Value]) -> Value:
        return Global("lex", (*left, *right))


@lru_cache(maxsize=2**8)
def _listed(options: Options) -> tuple[int, ...]:
    return tuple(options)


def _table(cell: int, entries: tuple[Any, ...]) -> Value:
    first: Known = entries[0]
    return first if entries.count(first) == len(entries) else Table(cell, entries)


def _entrywise(values: Sequence[Value]) -> tuple[int, list[tuple[Known, ...]]] | None:
    """If one cell settles all of the values: that cell, and the values at each of its options."""
    table = next((value for value in values if isinstance(value, Table)), None)
    if table is None:
        return None
    columns = []
    for value in values:
        if isinstance(value, Table) and value.cell == table.cell:
            columns.append(value.entries)
        elif is_known(value):
            columns.append((value,) * len(table.entries))
        else:
            return None
    return table.cell, list(zip(*columns, strict=True))


def _is_truth(value: Value) -> bool:
    if isinstance(value, Table):
        return set(value.entries) == {0, 1}
    return isinstance(value, Bit | Sign | Same | Junction | Global)


def _is_pairing(gap: Sum) -> bool:
    """Whether an equation is best stated value by value: it links two small, whole tables."""
    return (
        len(gap.terms) == 2
        and not any(isinstance(number, float) for number in (gap.constant, *gap.weights))
        and all(
            isinstance(term, Table)
            and len(term.entries) <= _WIDEST_PAIRING
            and not any(entry % 1 for entry in term.entries)
            for term in gap.terms
        )
    )


def _remembered(function: Callable[..., T]) -> Callable[..., T]:
    """A cache that tells 5 from 5.0 in tuples too, where a single real makes the sum one."""
    cached = lru_cache(maxsize=2**12, typed=True)(lambda _, *arguments: function(*arguments))

    def call(*arguments: Any) -> T:
        kinds = tuple(isinstance(sum(a), float) for a in arguments if isinstance(a, tuple))
        return cached(kinds, *arguments)

    return call


@_remembered
def _affine(entries: tuple[Known, ...], weight: Known, constant: Known) -> tuple[Known, ...]:
    return tuple(weight * entry + constant for entry in entries)


@_remembered
def _compared(entries: tuple[Known, ...], relation: Relation, bound: Known) -> tuple[bool, ...]:
    return tuple(holds(relation, entry, bound) for entry in entries)


@_remembered
def _among(entries: tuple[Known, ...], values: tuple[Known, ...]) -> tuple[bool, ...]:
    return tuple(any(holds("==", entry, value) for value in values) for entry in entries)


@lru_cache(maxsize=2**12)
def _connected(connective: Connective, *tables: tuple[Known, ...]) -> tuple[bool, ...]:
    return tuple(map(all if connective == "and" else any, zip(*tables, strict=True)))
