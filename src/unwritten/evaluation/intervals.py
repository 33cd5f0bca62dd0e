"""The range of a term over the domains, by interval arithmetic."""

from __future__ import annotations

import math
from typing import NamedTuple, assert_never

import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.errors import RuleError
from unwritten.evaluation import kernels
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import (
    Abs,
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
    Operator,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.trees import is_fixed


class Span(NamedTuple):
    """No value lies outside. The ends are `int` exactly where the term is a whole number."""

    low: int | float
    high: int | float

    @property
    def real(self) -> bool:
        return isinstance(self.low, float)


TRUTH = Span(0, 1)


def span(node: Node, scope: Scope) -> Span:
    """One interval that covers the term in every row of the scope."""
    found: Span | None = scope.spans.get(node)
    if found is None:
        found = _covering(scope.value(node)) if is_fixed(node) else _span(node, scope)
        if isinstance(found.low, float) or isinstance(found.high, float):
            found = Span(float(found.low), float(found.high))
        elif max(-found.low, found.high) > limits.EXACT_INTEGER:
            raise kernels.too_large()
        scope.spans[node] = found
    return found


def _covering(values: Array) -> Span:
    if values.ndim == 0:
        value = values.item() * 1
        return Span(value, value)
    return Span(values.min().item() * 1, values.max().item() * 1) if values.size else Span(0, 0)


def _span(node: Node, scope: Scope) -> Span:
    instance = scope.instance
    match node:
        case Var(name):
            return Span(instance.named[name].low, instance.named[name].high)
        case Member(name):
            owners = np.searchsorted(
                [*instance.offsets.values()], scope.groups(name).cells, "right"
            )
            variables = [instance.variables[k - 1] for k in set(owners.tolist())]
            ends = [end for variable in variables for end in (variable.low, variable.high)]
            return _covering(np.array(ends))
        case Param(name):
            return _covering(scope.parameter(name).values)
        case Arithmetic("/" | "//" | "%" as operator, left, right) if is_fixed(right):
            # Known divisors may lie on both sides of zero, and none of them on it.
            divisors = scope.column(right)
            sides = [
                side for side in (divisors[divisors < 0], divisors[divisors >= 0]) if side.size
            ]
            parts = [_arithmetic(operator, span(left, scope), _covering(side)) for side in sides]
            return Span(min(p.low for p in parts), max(p.high for p in parts)) if parts else TRUTH
        case Arithmetic(operator, left, right):
            return _arithmetic(operator, span(left, scope), span(right, scope))
        case Abs(operand):
            low, high = span(operand, scope)
            return Span(max(low, -high, 0), max(-low, high))
        case Fold(aggregate, body, loops, guard):
            nest = scope.enter(loops, guard)
            match aggregate:
                case "sum":
                    ends = [
                        e * n if n else 0
                        for e in span(body, nest.inner)
                        for n in (nest.fewest, nest.most)
                    ]
                    return (
                        _covering(np.array(ends))
                        if span(body, nest.inner).real
                        else Span(min(ends), max(ends))
                    )
                case "min" | "max":
                    nest.require_members(aggregate)
                    return span(body, nest.inner)
                case "longest_run":
                    return Span(0, nest.most)
                case "shortest_run":
                    return Span(1, kernels.ENDLESS)
            return TRUTH
        case Compare() | Among() | Not() | Logic() | Lex():
            return TRUTH
        case Const() | Label() | Index() | Size() | Extreme() | Length() | Position():
            return _covering(scope.value(node))
        case _:
            assert_never(node)


def _arithmetic(operator: Operator, a: Span, b: Span) -> Span:
    if operator in ("//", "%") and (a.real or b.real):
        raise RuleError(f"The rule applies {operator} to a number that is not whole.")
    if operator in ("/", "//", "%") and b.low <= 0 <= b.high:
        if b.real:
            return Span(-math.inf, math.inf)
        raise RuleError("The rule divides by something that can be zero.")
    match operator:
        case "+":
            ends = [a.low + b.low, a.high + b.high]
        case "-":
            ends = [a.low - b.high, a.high - b.low]
        case "*":
            ends = [x * y if x and y else 0 for x in a for y in b]
        case "/":
            ends = [x / y if math.isfinite(y) else 0.0 for x in a for y in b]
        case "//":
            ends = [x // y for x in a for y in b]
        case "%":
            ends = [0, b.high - 1] if b.low > 0 else [b.low + 1, 0]
        case "min":
            ends = [min(a.low, b.low), min(a.high, b.high)]
        case "max":
            ends = [max(a.low, b.low), max(a.high, b.high)]
        case _:
            assert_never(operator)
    low, high = min(ends), max(ends)
    return Span(float(low), float(high)) if a.real or b.real else Span(low, high)
