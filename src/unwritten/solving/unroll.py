"""The one walk that writes a sentence out on an instance, with no loop left, in any algebra."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, assert_never

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.errors import RuleError
from unwritten.evaluation.binding import blaming
from unwritten.evaluation.boundary import Boundary
from unwritten.evaluation.intervals import span
from unwritten.evaluation.places import claims
from unwritten.evaluation.scope import Scope
from unwritten.language.forms import Tasks, as_tasks
from unwritten.language.nodes import (
    Abs,
    Aggregate,
    Among,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Label,
    Length,
    Lex,
    Logic,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import children, is_fixed
from unwritten.solving.algebra import Algebra, Known, is_known, require_room
from unwritten.theory import Theory

T = TypeVar("T")


def unroll(node: Node, instance: Instance, algebra: Algebra[T]) -> T | Known:
    """A whole sentence as one term."""
    return unroll_rows(spell_out_runs(node), Scope(instance), algebra)[0]


def unroll_rule(formula: Node, instance: Instance, algebra: Algebra[T]) -> Iterator[T | Known]:
    """A rule as a formula for each place where it applies, less those that are plainly true."""
    for claim, scope in claims(spell_out_runs(formula), Scope(instance), as_tasks):
        for place in unroll_rows(claim, scope, algebra):
            if not (is_known(place) and place):
                yield place


def unroll_across(formula: Node, boundary: Boundary, algebra: Algebra[T]) -> list[T | Known]:
    """A rule in the places where it reaches over from the period before."""
    cells, past = boundary.cells.tolist(), boundary.past.tolist()

    def cell(k: int) -> T | Known:
        return algebra.cell(cells[k]) if cells[k] >= 0 else past[k]

    return [p for part in boundary.crossing(formula) for p in unroll_rows(*part, algebra, cell)]


def unroll_rows(
    node: Node, scope: Scope, algebra: Algebra[T], cell: Callable[[int], T | Known] | None = None
) -> list[T | Known]:
    """A sentence without runs, in each row of a scope. `cell` stands in for the algebra's own."""
    return _Walk(algebra, cell or algebra.cell).rows(node, scope)


def require_room_for(theory: Theory, instance: Instance) -> None:
    """Refuse a theory that is too large on this instance, before any of it is written out."""
    sentences = {f"rule {k + 1}": rule.formula for k, rule in enumerate(theory.rules)}
    sentences |= {f"preference {k + 1}": p.term for k, p in enumerate(theory.preferences)}
    terms = 0
    for name, sentence in sentences.items():
        with blaming(instance, name):
            terms += terms_in(spell_out_runs(sentence), Scope(instance))
            require_room(terms)


def terms_in(node: Node, scope: Scope) -> int:
    """How many cells a sentence without runs reads in all rows, found without writing it out."""
    if is_fixed(node) or not scope.size:
        return 0
    match node:
        case Fold(_, body, loops, guard):
            return terms_in(body, scope.enter(loops, guard).inner)
        case Lex(left, right, loop):
            return sum(terms_in(side, scope.enter((loop,)).inner) for side in (left, right))
    own = scope.size if isinstance(node, Var | Member) else 0
    return own + sum(terms_in(child, scope) for child in children(node))


class _Walk:
    def __init__(self, algebra: Algebra[Any], cell: Callable[[int], Any]) -> None:
        self.algebra, self.cell = algebra, cell

    def rows(self, node: Node, scope: Scope) -> list[Any]:
        algebra = self.algebra
        if not scope.size:
            return []
        if is_fixed(node):
            return list(scope.column(node).tolist())
        span(node, scope)  # Refuses what could wrap or divide by zero.
        algebra.spend(0)
        if tasks := as_tasks(node):
            return self.tasks(tasks, scope)
        match node:
            case Member():
                return self.cells(scope.cells(node))
            case Var(_, at) if all(map(is_fixed, at)):
                return self.cells(scope.cells(node))
            case Var(name, at):
                return self.look_up(name, scope.instance.cells_of(name), at, scope, self.cell)
            case Param(name, at):
                return self.look_up(name, scope.parameter(name).values, at, scope, lambda v: v)
            case Arithmetic(operator, left, right):
                return [algebra.apply(operator, a, b) for a, b in self.zipped((left, right), scope)]
            case Abs(operand):
                terms = self.rows(operand, scope)
                return [abs(t) if is_known(t) else algebra.absolute(t) for t in terms]
            case Compare(relation, left, right):
                pairs = self.zipped((left, right), scope)
                if (recoding := scope.recoding(node)) is not None:
                    table = recoding.tolist()
                    pairs = ((a, algebra.look_up(table, b)) for a, b in pairs)
                return [algebra.relate(relation, a, b) for a, b in pairs]
            case Among(operand, options):
                pairs = zip(self.rows(operand, scope), self.zipped(options, scope), strict=True)
                return [algebra.among(term, values) for term, values in pairs]
            case Not(operand):
                terms = self.rows(operand, scope)
                return [not t if is_known(t) else algebra.negate(t) for t in terms]
            case Logic(connective, operands):
                return [algebra.join(connective, row) for row in self.zipped(operands, scope)]
            case Fold(aggregate, body, loops, guard):
                nest = scope.enter(loops, guard)
                terms = self.rows(body, nest.inner)
                return [self.fold(aggregate, [terms[k] for k in ks]) for ks in nest.members()]
            case Lex(left, right, loop):
                nest = scope.enter((loop,))
                a, b = self.rows(left, nest.inner), self.rows(right, nest.inner)
                return [
                    algebra.lex([a[k] for k in ks], [b[k] for k in ks]) for ks in nest.members()
                ]
            case Const() | Label() | Index() | Size() | Extreme() | Length() | Position():
                return list(scope.column(node).tolist())
            case _:
                assert_never(node)

    def tasks(self, tasks: Tasks, scope: Scope) -> list[Any]:
        nest = scope.enter(tasks.loops, tasks.guard)
        each = list(self.zipped(tasks.parts, nest.inner))
        groups = [[each[k] for k in members] for members in nest.members()]
        if tasks.capacity is None:
            return list(map(self.algebra.no_overlap, groups))
        return list(map(self.algebra.cumulative, groups, self.rows(tasks.capacity, scope)))

    def zipped(self, nodes: Sequence[Node], scope: Scope) -> Iterator[tuple[Any, ...]]:
        return zip(*(self.rows(node, scope) for node in nodes), strict=True)

    def cells(self, cells: Array) -> list[Any]:
        self.algebra.spend(len(cells))
        return list(map(self.cell, cells.tolist()))

    def look_up(
        self, name: str, table: Array, at: Sequence[Node], scope: Scope, leaf: Callable[[Any], Any]
    ) -> list[Any]:
        """Entries of a tensor at indices of which some depend on variables."""
        for index, length in zip(at, table.shape, strict=True):
            low, high = reach = span(index, scope)
            if reach.real or low < 0 or high >= length:
                raise RuleError(
                    f"The rule can read {name} at indices {low} to {high}, "
                    f"but it has only 0 to {length - 1}."
                )

        def descend(part: Any, indices: list[Any]) -> Any:
            if not indices:
                return leaf(part)
            return self.algebra.look_up([descend(p, indices[1:]) for p in part], indices[0])

        found = []
        for row in self.zipped(at, scope):
            part = np.asarray(table[tuple(int(k) if is_known(k) else slice(None) for k in row)])
            found.append(descend(part.tolist(), [k for k in row if not is_known(k)]))
        return found

    def fold(self, aggregate: Aggregate, terms: list[Any]) -> Any:
        algebra = self.algebra
        match aggregate:
            case "sum":
                return algebra.total(terms)
            case "all" | "any":
                return algebra.join("and" if aggregate == "all" else "or", terms)
            case "min" | "max":
                if not terms:
                    raise RuleError(f"The rule takes the {aggregate} of nothing.")
                if len(terms) == 1 or all(map(is_known, terms)):
                    return (
                        terms[0] if len(terms) == 1 else {"min": min, "max": max}[aggregate](terms)
                    )
                return algebra.extreme(aggregate, terms)
            case "alldifferent":
                if len(terms) < 2 or all(map(is_known, terms)):
                    return len(terms) < 2 or len(set(terms)) == len(terms)
                return algebra.alldifferent(terms)
            case "circuit":
                spelt_out = len(terms) < 2 or all(map(is_known, terms))
                return Algebra.circuit(algebra, terms) if spelt_out else algebra.circuit(terms)
        raise RuleError(f"{aggregate} can only be compared with a bound.")
