"""A theory on one instance as a CPMpy model, in the form that a modeller would carry on with."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import cpmpy as cp
import numpy as np
from cpmpy.expressions.utils import get_bounds

from unwritten.data.instance import Instance, Variable
from unwritten.errors import InputError, RuleError
from unwritten.evaluation.binding import bind, blaming
from unwritten.language.nodes import Operator, Relation
from unwritten.solving.algebra import (
    CANNOT_DIVIDE,
    RELATIONS,
    Algebra,
    Connective,
    End,
    Known,
    is_known,
    suit_a_global,
)
from unwritten.solving.drafts import choices, examples_of, given_of, keeping
from unwritten.solving.fractions import Exact, exact, whole_multiples
from unwritten.solving.unroll import require_room_for, unroll, unroll_rule
from unwritten.theory import Theory


def to_cpmpy(theory: Theory, instance: Instance) -> tuple[Any, dict[str, Any]]:
    """The model, and for each variable an array of its shape. A label is its position.

    Given cells are constraints, as are the filled cells of a sheet that has open ones. The
    preferences, scaled to whole numbers, are the objective.
    """
    instance = bind(theory, instance)
    require_whole(instance)
    require_room_for(theory, instance)
    variables = {variable.name: _declared(variable) for variable in instance.variables}
    algebra = _Cpmpy([cell for tensor in variables.values() for cell in cells_in(tensor)])
    model = cp.Model(_domains(instance, algebra.cells))
    for number, rule in enumerate(theory.rules):
        with blaming(instance, f"rule {number + 1}"):
            model += list(unroll_rule(rule.formula, instance, algebra))
    score = algebra.total(
        [
            algebra.apply("*", p.weight, unroll(p.term, instance, algebra))
            for p in theory.preferences
        ]
    )
    if theory.threshold is not None:
        model += algebra.relate(">=", score, theory.threshold)
    if not is_known(score):
        model.maximize(_whole([score])[0][0])
    return model, variables


def require_whole(instance: Instance) -> None:
    if real := [variable.name for variable in instance.variables if variable.real]:
        raise InputError(f"CPMpy has no real variables, and {real[0]} is one. Export to SMT-LIB.")


def cells_in(tensor: Any) -> list[Any]:
    """The CPMpy variables of an array, a nested list or a single one, in row-major order."""
    return list(np.asarray(tensor, dtype=object).flat)


def _declared(variable: Variable) -> Any:
    # CPMpy keeps these two beginnings for variables of its own.
    name = f"_{variable.name}" if variable.name.startswith(("IV", "BV")) else variable.name
    shape = variable.shape or 1
    if (variable.low, variable.high) == (0, 1):
        return cp.boolvar(shape=shape, name=name)
    return cp.intvar(variable.low, variable.high, shape=shape, name=name)


def _domains(instance: Instance, cells: Sequence[Any]) -> list[Any]:
    unfinished = (draft for draft in examples_of(instance) if instance.drafts and draft.open.any())
    options = keeping(next(unfinished, given_of(instance)), choices(instance))
    return [
        cell == values[0] if len(values) == 1 else cp.InDomain(cell, list(values))
        for cell, values in zip(cells, options, strict=True)
        if len(values) <= cell.ub - cell.lb
    ]


class _Share(NamedTuple):
    """A term that is not whole: a whole one, over a divisor."""

    whole: Any
    divisor: Exact


def _whole(values: Sequence[Any]) -> tuple[list[Any], Exact]:
    """The values times one positive factor that makes them all whole, and the factor."""
    if not any(isinstance(value, _Share | float) for value in values):
        return [int(value) if isinstance(value, bool) else value for value in values], 1
    pairs = [_apart(value) for value in values]
    weights, factor = whole_multiples([weight for weight, _ in pairs])
    return [t if w == 1 else w * t for w, (_, t) in zip(weights, pairs, strict=True)], factor


def _apart(value: Any) -> tuple[Exact, Any]:
    if isinstance(value, _Share):
        return 1 / Fraction(value.divisor), value.whole
    return (exact(value), 1) if is_known(value) else (1, value)


def _are_whole(tasks: Sequence[Sequence[Any]]) -> bool:
    return not any(isinstance(task[0], _Share | float) for task in tasks)


def _over(whole: Any, divisor: Exact) -> Any:
    return whole if divisor == 1 else _Share(whole, divisor)


class _Cpmpy(Algebra[Any]):
    def __init__(self, cells: list[Any]) -> None:
        self.cells = cells

    def cell(self, cell: int) -> Any:
        return self.cells[cell]

    def linear(self, weights: Sequence[Known], terms: Sequence[Any], constant: Known) -> Any:
        pairs = [_apart(term) for term in terms]
        scaled = [exact(weight) * own for weight, (own, _) in zip(weights, pairs, strict=True)]
        (offset, *factors), divisor = whole_multiples([exact(constant), *scaled])
        parts = [t if f == 1 else f * t for f, (_, t) in zip(factors, pairs, strict=True)]
        total = parts[0] if len(parts) == 1 else cp.sum(parts)
        return _over(total + offset if offset else total, divisor)

    def nonlinear(self, operator: Operator, left: Any, right: Any) -> Any:
        (a, b), factor = _whole([left, right])
        if operator == "*":
            return _over(a * b, factor * factor)
        if operator == "/":
            raise RuleError(CANNOT_DIVIDE)
        (lowest, _), (least, _) = get_bounds(a), get_bounds(b)
        if lowest >= 0 and least > 0:
            return a // b if operator == "//" else a % b
        # CPMpy rounds towards zero, and we round down.
        remainder = (a % b + b) % b
        return (a - remainder) // b if operator == "//" else remainder

    def extreme(self, end: End, terms: Sequence[Any]) -> Any:
        wholes, factor = _whole(terms)
        return _over((cp.Minimum if end == "min" else cp.Maximum)(wholes), factor)

    def absolute(self, term: Any) -> Any:
        (whole,), factor = _whole([term])
        return _over(abs(whole), factor)

    def compare(self, relation: Relation, left: Any, right: Any) -> Any:
        return RELATIONS[relation](*_whole([left, right])[0])

    def negate(self, formula: Any) -> Any:
        return ~formula

    def connect(self, connective: Connective, formulas: Sequence[Any]) -> Any:
        return (cp.all if connective == "and" else cp.any)(formulas)

    def element(self, options: Sequence[Any], index: Any) -> Any:
        wholes, factor = _whole(options)
        return _over(cp.Element(wholes, index), factor)

    def alldifferent(self, terms: Sequence[Any]) -> Any:
        return cp.AllDifferent(_whole(terms)[0])

    def circuit(self, terms: Sequence[Any]) -> Any:
        wholes, factor = _whole(terms)
        return cp.Circuit(wholes) if factor == 1 else super().circuit(terms)

    def no_overlap(self, tasks: Sequence[Sequence[Any]]) -> Any:
        if not (_are_whole(tasks) and suit_a_global(tasks) and len(tasks[0]) == 2):
            return super().no_overlap(tasks)  # CPMpy has no global for two dimensions.
        starts, lengths = map(list, zip(*tasks, strict=True))
        return cp.NoOverlap(starts, lengths, [start + length for start, length in tasks])

    def cumulative(self, tasks: Sequence[Sequence[Any]], capacity: Any) -> Any:
        if not (_are_whole(tasks) and suit_a_global(tasks, capacity)):
            return super().cumulative(tasks, capacity)
        starts, lengths, demands = map(list, zip(*tasks, strict=True))
        return cp.Cumulative(starts, lengths, [s + n for s, n, _ in tasks], demands, capacity)

    def lex(self, left: Sequence[Any], right: Sequence[Any]) -> Any:
        if all(map(is_known, [*left, *right])):
            return super().lex(left, right)
        wholes, _ = _whole([*left, *right])
        return cp.LexLessEq(wholes[: len(left)], wholes[len(left) :])
