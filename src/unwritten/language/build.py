"""Short ways to build sentences, which fold constants so that the result reads as if typed."""

from __future__ import annotations

from collections.abc import Iterable

from unwritten.language.nodes import (
    OPPOSITE,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Logic,
    Loop,
    Node,
    Not,
    Size,
)

ZERO, ONE = Const(0), Const(1)


def term(value: Node | float) -> Node:
    return Const(value) if isinstance(value, int | float) else value


def plus(left: Node | float, right: Node | float) -> Node:
    match term(left), term(right):
        case Const(a), Const(b):
            return Const(a + b)
        case (other, Const(0)) | (Const(0), other):
            return other
        case Arithmetic("+", inner, Const(a)), Const(b):
            return plus(inner, a + b)
        case Arithmetic("-", inner, Const(a)), Const(b):
            return plus(inner, b - a)
        case other, Const(b) if b < 0:
            return Arithmetic("-", other, Const(-b))
        case Const() as constant, other:
            return plus(other, constant)
    return Arithmetic("+", term(left), term(right))


def minus(left: Node | float, right: Node | float) -> Node:
    subtracted = term(right)
    if isinstance(subtracted, Const):
        return plus(left, -subtracted.value)
    return Arithmetic("-", term(left), subtracted)


def times(left: Node | float, right: Node | float) -> Node:
    match term(left), term(right):
        case Const(a), Const(b):
            return Const(a * b)
        case (other, Const(1)) | (Const(1), other):
            return other
        case (_, Const(0)) | (Const(0), _):
            return ZERO
        case Const(-1), other:
            return Arithmetic("-", ZERO, other)
    return Arithmetic("*", term(left), term(right))


def negation(formula: Node) -> Node:
    match formula:
        case Compare(relation, left, right):
            return Compare(OPPOSITE[relation], left, right)
        case Not(operand):
            return operand
    return Not(formula)


def conjunction(formulas: Iterable[Node]) -> Node:
    operands = tuple(formulas)
    return Logic("and", operands) if len(operands) > 1 else operands[0] if operands else Const(True)


def disjunction(formulas: Iterable[Node]) -> Node:
    operands = tuple(formulas)
    return Logic("or", operands) if len(operands) > 1 else operands[0] if operands else Const(False)


def isqrt(square: Node) -> Node:
    """The square root, rounded down: how many whole numbers have a square of at most this."""
    root = Index("root_")
    return Fold(
        "sum", Compare("<=", times(root, root), square), (Loop(root.name, ONE, plus(square, 1)),)
    )


def along(index: str, owner: str, axis: int = 0) -> Loop:
    """A loop over a whole axis."""
    return Loop(index, ZERO, Size(owner, axis))


def over_values(index: str, owner: str) -> Loop:
    """A loop from the lowest to the highest value of a variable or parameter."""
    return Loop(index, Extreme(owner, "lowest"), plus(Extreme(owner, "highest"), 1))


def for_all(body: Node, loops: tuple[Loop, ...], guard: Node | None = None) -> Node:
    return Fold("all", body, loops, guard) if loops else body
