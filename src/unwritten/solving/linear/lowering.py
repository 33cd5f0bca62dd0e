"""The one lowering of sentences to linear inequalities, for either solver."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, assert_never

from unwritten.language.nodes import Operator, Relation
from unwritten.solving.algebra import Algebra, Connective, End, Known, holds, is_known
from unwritten.solving.linear.problem import Problem, Sum
from unwritten.solving.linear.products import Products

MOST_ROOM = 0.5


@dataclass(frozen=True, eq=False)
class Above:
    """The total is at least 0, or above it if `strict`."""

    total: Sum
    strict: bool = False


@dataclass(frozen=True, eq=False)
class Zero:
    total: Sum


@dataclass(frozen=True, eq=False)
class Joined:
    connective: Connective
    parts: tuple[Formula, ...]


Formula: TypeAlias = Above | Zero | Joined
Term: TypeAlias = Sum | Formula


def negated(formula: Formula) -> Formula:
    match formula:
        case Above(total, strict):
            return Above(-total, not strict)
        case Zero(total):
            return Joined("or", (Above(total, strict=True), Above(-total, strict=True)))
        case Joined(connective, parts):
            return Joined("or" if connective == "and" else "and", tuple(map(negated, parts)))
        case _:
            assert_never(formula)


def _in_steps(total: Sum, strict: bool) -> Sum:
    """A whole total that is at least 0 where this one is, or where it is above 0 if strict."""
    constant = round(total.constant, 9)
    return Sum(total.weights, math.ceil(constant) - 1 if strict else math.floor(constant))


class Lowering(Algebra[Term]):
    """Formulas stay trees until it is known which way they are wanted, which halves the rows."""

    def __init__(self, problem: Problem, cells: Sequence[Sum | Known], widths: dict[int, float]):
        self.problem, self.cells = problem, cells
        self.widths = widths
        """The range of each unknown that is a quantity, as opposed to a choice or a switch."""
        self.rooms: list[Sum] = []
        """For each inequality over quantities, how far inside it the answer lies, in ranges."""
        self.products = Products(problem, widths)

    def cell(self, cell: int) -> Term | Known:
        return self.cells[cell]

    def linear(self, weights: Sequence[Known], terms: Sequence[Term], constant: Known) -> Term:
        pairs = zip(weights, terms, strict=True)
        return Sum.of([*(self.number(term) * weight for weight, term in pairs), constant])

    def nonlinear(self, operator: Operator, left: Term | Known, right: Term | Known) -> Term:
        a, b = self.number(left), self.number(right)
        if operator == "*":
            return self.products.product(a, b)
        if operator == "/":
            return self.products.ratio(a, b)
        quotient, remainder = self.products.divided(a, b)
        return quotient if operator == "//" else remainder

    def extreme(self, end: End, terms: Sequence[Term | Known]) -> Term:
        sign = 1 if end == "max" else -1
        totals = [self.number(term) * sign for term in terms]
        low, high = map(max, zip(*map(self.problem.reach, totals), strict=True))
        top = self.problem.unknown(low, high, whole=all(map(self.problem.is_whole, totals)))
        reached = [self.problem.whole(0, 1) for _ in totals]
        for total, switch in zip(totals, reached, strict=True):
            self.problem.require(top - total)
            self.problem.require(total - top, unless=1 - switch)
        self.problem.require_zero(Sum.of(reached) - 1)
        if any(unknown in self.widths for total in totals for unknown in total.weights):
            self.widths.update(dict.fromkeys(top.weights, high - low))
        return top * sign

    def compare(self, relation: Relation, left: Term, right: Term | Known) -> Term | Known:
        ours, theirs = self.number(left), self.number(right)
        total = ours - theirs
        if not total.weights:
            return holds(relation, ours.constant, theirs.constant)
        if relation in ("==", "!="):
            return Zero(total) if relation == "==" else negated(Zero(total))
        return Above(total if relation in (">", ">=") else -total, strict=relation in ("<", ">"))

    def negate(self, formula: Term) -> Term:
        return negated(self.formula(formula))

    def connect(self, connective: Connective, formulas: Sequence[Term]) -> Term:
        return Joined(connective, tuple(map(self.formula, formulas)))

    def formula(self, term: Term | Known) -> Formula:
        if is_known(term):
            return Joined("and" if term else "or", ())
        return Above(term - 1) if isinstance(term, Sum) else term  # type: ignore[return-value]

    def number(self, term: Term | Known) -> Sum:
        """The term's value, with a formula as exactly 0 or 1."""
        if isinstance(term, int | float):
            return Sum({}, term * 1)
        if isinstance(term, Sum):
            return term
        truth = self.witness(term)
        self.post(negated(term), unless=truth)
        return truth

    def gain(self, weight: float, term: Term | Known) -> Sum:
        """A sum that can reach the weighted term's value, and never exceed it."""
        if isinstance(term, int | float | Sum):
            return self.number(term) * weight
        return (self.witness(term) if weight > 0 else 1 - self.witness(negated(term))) * weight

    def witness(self, formula: Formula) -> Sum:
        """A switch that can be on only where the formula holds."""
        switch = self.problem.whole(0, 1)
        self.post(formula, unless=1 - switch)
        return switch

    def post(self, formula: Formula, unless: Sum | None = None) -> None:
        match formula:
            case Above(total, strict) if self.problem.moves_in_steps(total):
                self.problem.require(self._with_room(_in_steps(total, strict)), unless)
            case Above(total, strict):
                self.problem.require(self._with_room(total), unless, strict=strict)
            case Zero(total):
                self.problem.require_zero(total, unless)
            case Joined("and", parts):
                for part in parts:
                    self.post(part, unless)
            case Joined(_, parts):
                self.problem.require(Sum.of(map(self.witness, parts)) - 1, unless)

    def _with_room(self, total: Sum) -> Sum:
        scale = math.hypot(*(w * self.widths.get(k, 0) for k, w in total.weights.items()))
        if not scale:
            return total
        self.rooms.append(self.problem.real(0, MOST_ROOM))
        return total - self.rooms[-1] * scale
