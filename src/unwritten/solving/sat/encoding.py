"""Terms and formulas as flat constraints. Equal ones get the same variable."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, assert_never, cast

from unwritten.errors import RuleError
from unwritten.language.nodes import Operator, Relation
from unwritten.solving.algebra import CANNOT_DIVIDE, Algebra, Known
from unwritten.solving.clock import watch
from unwritten.solving.fractions import Exact, exact, whole_comparison, whole_multiples
from unwritten.solving.sat.cells import Cells
from unwritten.solving.sat.flat import Constraint, Flat, Kind
from unwritten.solving.sat.terms import (
    Bit,
    Call,
    Choice,
    Global,
    Junction,
    Options,
    Same,
    Sign,
    Sum,
    Table,
    Term,
    Terms,
    Value,
    Wide,
)


class Linear(NamedTuple):
    """A weight for each variable, and a constant."""

    weights: dict[int, Exact]
    constant: Exact = 0


def combine(*scaled: tuple[Exact, Linear]) -> Linear:
    weights: dict[int, Exact] = {}
    for factor, linear in scaled:
        for variable, weight in linear.weights.items():
            weights[variable] = weights.get(variable, 0) + factor * weight
    return Linear(weights, sum(factor * linear.constant for factor, linear in scaled))


class Encoding:
    """The variables of one instance, and whatever has been defined on them."""

    def __init__(self, options: Sequence[Options], deadline: float) -> None:
        self.flat, self.terms, self.deadline = Flat(), Terms(options, deadline), deadline
        self.cells = Cells(self.flat, options)
        self._literals: dict[Term, int] = {}
        self._numbers: dict[Term, Linear] = {}

    def require(self, formula: Value, when: tuple[int, ...] = ()) -> Iterator[Constraint]:
        """Constraints that make a formula true wherever all the literals of `when` are."""
        watch(self.deadline)
        unless = [~literal for literal in when]
        match formula:
            case Junction("or", (Table() as one, Table() as other)) if not when:
                yield self.cells.either(one, other)
            case Junction("or", parts):
                yield Constraint("bool_or", [*unless, *map(self.literal, parts)])
            case Junction(_, parts):
                for part in parts:
                    yield from self.require(part, when)
            case Sign(relation, term):
                yield from self.bound(self.linear(term), relation, when)
            case Same(left, right, wanted):
                ones, others = self.cells.cases(left), self.cells.cases(right)
                for value in {**ones, **others}:
                    a, b = ones.get(value), others.get(value)
                    if a is not None and b is not None:
                        for pair in ((~a, b), (a, ~b)) if wanted else ((~a, ~b),):
                            yield Constraint("bool_or", [*unless, *pair])
                    elif wanted:
                        yield Constraint("bool_or", [*unless, ~(ones | others)[value]])
            case Global("alldifferent", terms, True) if not when:
                yield from self._distinct(terms)
            case Global("circuit", terms, True) if not when:
                yield from self._tour(terms)
            case Global("no_overlap" | "no_overlap_2d" | "cumulative", _, True) if not when:
                yield from self._scheduled(formula)
            case int() | float():
                if not formula:
                    yield Constraint("bool_or", unless)
            case _:
                yield Constraint("bool_or", [*unless, self.literal(formula)])

    def literal(self, formula: Term) -> int:
        """The literal that holds exactly where the formula does."""
        if isinstance(formula, Table):
            return self.cells.test(formula)
        if isinstance(formula, Bit):
            return formula.literal
        literal = self._literals.get(formula)
        if literal is None:
            literal = self._literals[formula] = self._reified(formula)
        return literal

    def _reified(self, formula: Term) -> int:
        if isinstance(formula, Global):
            literal = self._any_literal(self._spelt_out(formula))
            return literal if formula.wanted else ~literal
        if not isinstance(formula, Junction | Sign | Same):
            return self.literal(Sign("!=", formula))
        opposite, literal = self.terms.negate(formula), self.flat.variable()
        self._literals[opposite] = ~literal
        if isinstance(formula, Junction):
            formula = Junction(
                formula.connective, tuple(Bit(self.literal(p)) for p in formula.parts)
            )
            opposite = self.terms.negate(formula)
        meaning = [*self.require(formula, (literal,)), *self.require(opposite, (~literal,))]
        self.flat.define(literal, *meaning)
        return literal

    def _any_literal(self, formula: Value) -> int:
        if isinstance(formula, int | float):
            return self.flat.variable((int(formula), int(formula)))
        return self.literal(formula)

    def _spelt_out(self, formula: Global) -> Value:
        terms, algebra = formula.terms, self.terms
        if formula.kind == "cumulative":
            return Algebra.cumulative(algebra, formula.tasks, terms[0])
        if formula.kind in ("no_overlap", "no_overlap_2d"):
            return Algebra.no_overlap(algebra, formula.tasks)
        if formula.kind != "lex":
            spell = Algebra.alldifferent if formula.kind == "alldifferent" else Algebra.circuit
            return spell(algebra, terms)
        # A literal for each step keeps the formula shallow, however long the lists are.
        rest: Value = True
        half = len(terms) // 2
        for a, b in reversed([*zip(terms[:half], terms[half:], strict=True)]):
            decided = algebra.join("or", [algebra.relate("<", a, b), rest])
            rest = Bit(
                self._any_literal(algebra.join("and", [algebra.relate("<=", a, b), decided]))
            )
        return rest

    def holders(self, terms: Sequence[Value]) -> dict[Known, list[int]] | None:
        """For each value, the literals that say that a term takes it, if all terms are tables."""
        if not all(isinstance(term, Table | int | float) for term in terms):
            return None
        found: dict[Known, list[int]] = defaultdict(list)
        for term in terms:
            if isinstance(term, Table):
                for value, literal in self.cells.cases(term).items():
                    found[value].append(literal)
            else:
                found[cast(Known, term)].append(self.flat.variable((1, 1)))
        return found

    def _distinct(self, terms: Sequence[Value]) -> Iterator[Constraint]:
        holders = self.holders(terms)
        if holders is None:
            yield Constraint("all_diff", self._variables(terms)[0])
        elif len(holders) < len(terms):
            yield Constraint("bool_or", ())
        else:
            for literals in holders.values():
                if len(holders) == len(terms):
                    yield Constraint("exactly_one", literals)
                elif len(literals) > 1:
                    yield Constraint("at_most_one", literals)

    def _scheduled(self, formula: Global) -> Iterator[Constraint]:
        tasks, pooled = formula.tasks, formula.kind == "cumulative"
        spans = [task[k : k + 2] for task in tasks for k in range(0, len(task) - 1, 2)]
        starts, factor = self._variables([start for start, _ in spans])
        if factor != 1:
            yield from self.require(self._spelt_out(formula))
            return
        lengths = [cast(int, length) for _, length in spans]
        demands = [formula.terms[0], *(task[2] for task in tasks)] if pooled else []
        yield Constraint(
            cast(Kind, formula.kind), starts, lengths, tuple(cast(int, n) * 1 for n in demands)
        )

    def _tour(self, terms: Sequence[Value]) -> Iterator[Constraint]:
        self.terms.spend(len(terms) ** 2)
        arcs = [(i, j) for i in range(len(terms)) for j in range(len(terms)) if i != j]
        literals = [self._any_literal(self.terms.relate("==", terms[i], j)) for i, j in arcs]
        yield Constraint("circuit", literals, [end for arc in arcs for end in arc])

    def bound(
        self, linear: Linear, relation: Relation, when: tuple[int, ...] = ()
    ) -> Iterator[Constraint]:
        """Constraints that set a linear term in a relation to zero."""
        numbers = [linear.constant, *linear.weights.values()]
        (constant, *weights), play = whole_comparison(numbers, lambda: self.reach(linear))
        used = {k: weight for k, weight in zip(linear.weights, weights, strict=True) if weight}
        low, high = map(int, self.reach(Linear({**used})))
        least, most = -constant - play, -constant + play
        allowed = {
            "==": [(least, most)], "!=": [(low, least - 1), (most + 1, high)],
            "<": [(low, least - 1)], "<=": [(low, most)],
            ">": [(most + 1, high)], ">=": [(least, high)],
        }[relation]  # fmt: skip
        kept = [(max(a, low), min(b, high)) for a, b in allowed if max(a, low) <= min(b, high)]
        if not kept:
            yield Constraint("bool_or", [~literal for literal in when])
        elif kept != [(low, high)]:
            yield Constraint("linear", [*used], [*used.values()], sum(kept, ()), when)

    def reach(self, linear: Linear) -> tuple[Exact, Exact]:
        low = high = linear.constant
        for variable, weight in linear.weights.items():
            domain = self.flat.domains[variable]
            least, most = (domain[0], domain[-1]) if weight > 0 else (domain[-1], domain[0])
            low += weight * least
            high += weight * most
        return low, high

    def linear(self, term: Value) -> Linear:
        """A term as a weighted sum of variables."""
        if not isinstance(term, Sum):
            term = Sum((), (), term) if isinstance(term, int | float) else Sum((1,), (term,), 0)
        weights: dict[int, Exact] = {}
        constant = exact(term.constant)
        for factor, part in zip(map(exact, term.weights), term.terms, strict=True):
            refs, offset = self._weighted(part)
            constant += factor * offset
            for ref, weight in refs:
                if ref < 0:
                    constant += factor * weight
                    ref, weight = ~ref, -weight
                weights[ref] = weights.get(ref, 0) + factor * weight
        return Linear(weights, constant)

    def _weighted(self, term: Term) -> tuple[list[tuple[int, Exact]], Exact]:
        match term:
            case Table():
                return self.cells.weighted(term)
            case Wide(cell):
                return [(self.cells.integer(cell), 1)], 0
            case Bit() | Sign() | Same() | Junction() | Global():
                return [(self.literal(term), 1)], 0
            case Sum():
                linear = self.linear(term)
            case Call() | Choice():
                if term not in self._numbers:
                    self._numbers[term] = (
                        self._call(term.operator, term.operands)
                        if isinstance(term, Call)
                        else self._choice(term)
                    )
                linear = self._numbers[term]
            case _:
                assert_never(term)
        return [*linear.weights.items()], linear.constant

    def _variables(self, terms: Sequence[Value], sign: int = 1) -> tuple[list[int], Exact]:
        """A variable for each term times one factor that makes all whole, and that factor."""
        linears = [self.linear(term) for term in terms]
        numbers = [n for linear in linears for n in (linear.constant, *linear.weights.values())]
        factor = sign * whole_multiples(numbers)[1]
        return [self._variable(_rounded(linear, factor)) for linear in linears], factor

    def _variable(self, linear: Linear) -> int:
        if [*linear.weights.values()] == [1] and not linear.constant:
            return next(iter(linear.weights))
        variable = self.ranging(self.reach(linear))
        self.flat.define(variable, *self.bound(combine((1, linear), (-1, _of(variable))), "=="))
        return variable

    def ranging(self, ends: Sequence[Exact]) -> int:
        """A new variable that covers these numbers."""
        return self.flat.variable((math.floor(min(ends)), math.ceil(max(ends))))

    def _choice(self, choice: Choice) -> Linear:
        options, factor = self._variables(choice.options)
        result = self.ranging([end for option in options for end in self.flat.domains[option]])
        for k, option in enumerate(options):
            if chosen := self.terms.compare("==", choice.index, k):
                gap = Linear({result: 1, option: -1})
                self.flat.define(result, *self.bound(gap, "==", (self._any_literal(chosen),)))
        return _of(result, factor)

    def _call(self, operator: Operator, operands: Sequence[Value]) -> Linear:
        variables, factor = self._variables(operands, -1 if operator == "min" else 1)
        if operator == "*":
            return _of(self._product(*variables), factor * factor)
        if operator in ("//", "%"):
            return _of(self._division(*variables)[operator == "%"])
        if operator == "/":
            raise RuleError(CANNOT_DIVIDE)
        domains = [self.flat.domains[variable] for variable in variables]
        result = self.ranging([max(domain[end] for domain in domains) for end in (0, -1)])
        self.flat.define(result, Constraint("lin_max", [result, *variables]))
        return _of(result, factor)

    def _product(self, left: int, right: int) -> int:
        domains = self.flat.domains
        result = self.ranging([a * b for a in domains[left] for b in domains[right]])
        self.flat.define(result, Constraint("int_prod", [result, left, right]))
        return result

    def _division(self, left: int, right: int) -> tuple[int, int]:
        """The quotient and the remainder, which has the sign of the divisor, as in Python."""
        dividends, divisors = self.flat.domains[left], self.flat.domains[right]
        # The divisor is never zero, but its variable may have been given a range that holds zero.
        low, high = divisors[0], divisors[-1]
        nearest = [b for b in (low, -1, 1, high) if b and low <= b <= high]
        quotient = self.ranging([a // b for a in dividends for b in nearest])
        remainder = self.ranging([min(low + 1, 0), max(high - 1, 0)])
        product, positive = self._product(quotient, right), self.flat.variable()
        meaning = [*self.bound(Linear({product: 1, remainder: 1, left: -1}), "==")]
        for sign, when in ((1, (positive,)), (-1, (~positive,))):
            meaning += self.bound(Linear({remainder: sign}), ">=", when)
            meaning += self.bound(Linear({right: sign, remainder: -sign}), ">", when)
        self.flat.definitions.update(dict.fromkeys((quotient, remainder, positive), meaning))
        return quotient, remainder


def _of(variable: int, divisor: Exact = 1) -> Linear:
    return Linear({variable: divisor if abs(divisor) == 1 else 1 / Fraction(divisor)})


def _rounded(linear: Linear, factor: Exact) -> Linear:
    weights: dict[int, Exact] = {k: round(w * factor) for k, w in linear.weights.items()}
    return Linear(weights, round(linear.constant * factor))
