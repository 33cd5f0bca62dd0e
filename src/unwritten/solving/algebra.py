"""What a solver's or an exporter's terms must offer, for sentences to be written out in them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import combinations, product
from operator import eq, ge, gt, le, lt, ne
from typing import Any, Generic, Literal, TypeAlias, TypeGuard, TypeVar, cast

import numpy as np

from unwritten import limits
from unwritten.errors import TooLargeError
from unwritten.evaluation.kernels import compare, exactly
from unwritten.language.nodes import MIRRORED, Operator, Relation

T = TypeVar("T")
Known: TypeAlias = bool | int | float
Connective: TypeAlias = Literal["and", "or"]
End: TypeAlias = Literal["min", "max"]

CANNOT_DIVIDE = "A solver cannot divide by this term. Multiply the other side by it."

_NUMBERS = (int, float)


def is_known(value: object) -> TypeGuard[Known]:
    return isinstance(value, _NUMBERS)


def require_room(terms: int) -> None:
    if terms > limits.SOLVER_TERMS:
        raise TooLargeError(
            f"Written out for a solver, the model has more than {limits.SOLVER_TERMS:,} terms."
        )


class Algebra(ABC, Generic[T]):
    """Builds terms of the type `T`.

    A formula may stand where a number is wanted, as 0 or 1. Any method may return a plain number
    or truth value, and at least one operand of each call is not one. The globals come spelt out
    in simpler terms; override those that the target has.
    """

    terms = 0

    def spend(self, terms: int) -> None:
        """Called before that many terms are written."""
        self.terms += terms
        require_room(self.terms)

    @abstractmethod
    def cell(self, cell: int) -> T | Known:
        """The cell with this number. It is asked for each time that it is read."""

    @abstractmethod
    def linear(self, weights: Sequence[Known], terms: Sequence[T], constant: Known) -> T | Known:
        """The weighted sum of the terms, plus the constant."""

    @abstractmethod
    def nonlinear(self, operator: Operator, left: T | Known, right: T | Known) -> T | Known:
        """`*` of two terms; `/` by a term; `//` and `%`, which round down as in Python."""

    @abstractmethod
    def extreme(self, end: End, terms: Sequence[T | Known]) -> T | Known:
        """The least or the greatest of two or more."""

    @abstractmethod
    def compare(self, relation: Relation, left: T, right: T | Known) -> T | Known: ...

    @abstractmethod
    def negate(self, formula: T) -> T | Known: ...

    @abstractmethod
    def connect(self, connective: Connective, formulas: Sequence[T]) -> T | Known:
        """The conjunction or disjunction of two or more."""

    def absolute(self, term: T) -> T | Known:
        return self.extreme("max", [term, self.linear([-1], [term], 0)])

    def element(self, options: Sequence[T | Known], index: T) -> T | Known:
        """`options[index]`. The index is known to lie in range."""
        chosen = (self.compare("==", index, k) for k in range(len(options)))
        return self.total([self.apply("*", *pair) for pair in zip(chosen, options, strict=True)])

    def alldifferent(self, terms: Sequence[T | Known]) -> T | Known:
        self.spend(len(terms) ** 2)
        return self.join("and", [self.relate("!=", a, b) for a, b in combinations(terms, 2)])

    def circuit(self, terms: Sequence[T | Known]) -> T | Known:
        """Followed from position 0, the successors return there at the last step and no sooner."""
        last = len(terms) - 1
        parts = [self.relate(r, t, end) for t in terms for r, end in _inside(last)]
        here: T | Known = 0
        for step in range(len(terms)):
            here = self.look_up(terms, self.apply("min", self.apply("max", here, 0), last))
            parts.append(self.relate("==" if step == last else "!=", here, 0))
        return self.join("and", parts)

    def lex(self, left: Sequence[T | Known], right: Sequence[T | Known]) -> T | Known:
        rest: T | Known = True
        for a, b in zip(reversed(left), reversed(right), strict=True):
            decided = self.join("or", [self.relate("<", a, b), rest])
            rest = self.join("and", [self.relate("<=", a, b), decided])
        return rest

    def no_overlap(self, tasks: Sequence[Sequence[T | Known]]) -> T | Known:
        """Each task is a start and a length, for one axis or for two. All may be numbers."""
        self.spend(len(tasks) ** 2)

        def apart(one: Sequence[T | Known], other: Sequence[T | Known]) -> T | Known:
            orders = product(range(0, len(one), 2), ((one, other), (other, one)))
            ends = (self.relate("<=", self.total(a[k : k + 2]), b[k]) for k, (a, b) in orders)
            return self.join("or", list(ends))

        return self.join("and", [apart(*pair) for pair in combinations(tasks, 2)])

    def cumulative(self, tasks: Sequence[Sequence[T | Known]], capacity: T | Known) -> T | Known:
        """Each task is a start, a length and a demand. All may be numbers."""
        self.spend(len(tasks) ** 2)

        def load(time: T | Known, task: Sequence[T | Known]) -> T | Known:
            during = [
                self.relate("<=", task[0], time),
                self.relate("<", time, self.total(task[:2])),
            ]
            return self.apply("*", task[2], self.join("and", during))

        loads = (self.total([load(one[0], task) for task in tasks]) for one in tasks)
        return self.join("and", [self.relate("<=", total, capacity) for total in loads])

    # The methods below take any mix of terms and numbers, and fold the numbers.

    def total(self, values: Sequence[T | Known]) -> T | Known:
        terms, constant = _apart(values)
        return self.linear([1] * len(terms), terms, sum(constant)) if terms else sum(constant)

    def apply(self, operator: Operator, left: T | Known, right: T | Known) -> T | Known:
        a: Any = left
        b: Any = right
        if is_known(a) and is_known(b):
            return exactly(operator, np.asarray(a), np.asarray(b)).item()  # type: ignore[no-any-return]
        match operator:
            case "+":
                return self.total([a, b])
            case "-" if is_known(b):
                return self.linear([1], [a], -b)
            case "-":
                return self.linear([-1], [b], a) if is_known(a) else self.linear([1, -1], [a, b], 0)
            case "*" if is_known(a) or is_known(b):
                factor, term = (a, b) if is_known(a) else (b, a)
                return (
                    0 if not factor else term if factor == 1 else self.linear([factor], [term], 0)
                )
            case "/" if is_known(b):
                return self.linear([1 / b], [a], 0)
            case "min" | "max":
                return self.extreme(operator, [a, b])
        return self.nonlinear(operator, a, b)

    def relate(self, relation: Relation, left: T | Known, right: T | Known) -> T | Known:
        if not is_known(left):
            return self.compare(relation, cast(T, left), right)
        if not is_known(right):
            return self.compare(MIRRORED[relation], cast(T, right), left)
        return holds(relation, left, right)

    def among(self, term: T | Known, values: tuple[Known, ...]) -> T | Known:
        return self.join("or", [self.relate("==", term, value) for value in values])

    def join(self, connective: Connective, values: Sequence[T | Known]) -> T | Known:
        formulas, known = _apart(values)
        decisive = connective == "or"
        if known and decisive in map(bool, known):
            return decisive
        if len(formulas) > 1:
            return self.connect(connective, formulas)
        return formulas[0] if formulas else not decisive

    def look_up(self, options: Sequence[T | Known], index: T | Known) -> T | Known:
        if is_known(index):
            return options[int(index)]
        self.spend(len(options))
        return self.element(options, cast(T, index))


def suit_a_global(tasks: Sequence[Sequence[object]], capacity: object = None) -> bool:
    """Whether lengths and demands are given whole numbers, on which all solvers' globals agree."""
    lengths = [length for task in tasks for length in task[1::2]]
    demands = [] if capacity is None else [capacity, *(task[2] for task in tasks)]
    positive = all(isinstance(length, int) and length > 0 for length in lengths)
    return len(tasks) > 1 and positive and all(isinstance(n, int) and n >= 0 for n in demands)


def holds(relation: Relation, left: Known, right: Known) -> bool:
    """A relation between two numbers, as the evaluator has it."""
    if isinstance(left, float) or isinstance(right, float):
        return bool(compare(relation, np.asarray(left), np.asarray(right)))
    return bool(RELATIONS[relation](left, right))


RELATIONS: dict[Relation, Callable[[Any, Any], Any]] = {
    "==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge,
}  # fmt: skip


def _inside(last: int) -> tuple[tuple[Relation, int], ...]:
    return (">=", 0), ("<=", last)


def _apart(values: Sequence[Any]) -> tuple[list[Any], list[Known]]:
    """The terms, and the numbers."""
    terms = [value for value in values if not isinstance(value, _NUMBERS)]
    if len(terms) == len(values):
        return terms, []
    return terms, [value for value in values if isinstance(value, _NUMBERS)]
