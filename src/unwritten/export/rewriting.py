"""Sentences that mean the same, in the forms that modelling languages want."""

from __future__ import annotations

from collections.abc import Iterator

from unwritten.evaluation.kernels import ROUNDING
from unwritten.language.build import (
    ZERO,
    conjunction,
    disjunction,
    isqrt,
    minus,
    negation,
    plus,
    times,
)
from unwritten.language.forms import Tasks, as_tasks
from unwritten.language.nodes import (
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
    Loop,
    Member,
    Node,
    Not,
    Param,
    Position,
    Var,
)
from unwritten.language.signature import Signature
from unwritten.language.trees import children, descendants, is_fixed, is_real, rebuild
from unwritten.solving.fractions import Exact, exact, whole_multiples

_MARGIN = 1.001e-6
"""Not a round millionth: Gecode 6.2 prints that as "1e-06.0", which MiniZinc cannot read."""


def least_passing(threshold: float) -> float:
    """The lowest score that `check` lets pass, which forgives rounding."""
    return threshold - ROUNDING * abs(threshold)


def is_root(node: Node) -> bool:
    return (
        isinstance(node, Fold) and isinstance(node.body, Compare) and node == isqrt(node.body.right)
    )


def negations_inward(node: Node) -> Node:
    """With `not` left only before a list of values or a global."""
    match node:
        case Not(Logic(connective, operands)):
            node = Logic("or" if connective == "and" else "and", tuple(map(Not, operands)))
        case Not(Fold("all" | "any" as aggregate, body, loops, guard)):
            node = Fold("any" if aggregate == "all" else "all", Not(body), loops, guard)
        case Not(Compare() | Not() as operand):
            return negations_inward(negation(operand))
    return rebuild(node, negations_inward)


def _compares_reals(node: Node, signature: Signature) -> bool:
    return not is_fixed(node) and any(is_real(side, signature) for side in children(node))


def reals_in_order(node: Node, signature: Signature) -> Node:
    """With `<` or `>` for each `!=` between reals, which few solvers know and none keeps clear."""
    match node:
        case Among(operand, options) if _compares_reals(node, signature):
            node = disjunction(Compare("==", operand, option) for option in options)
        case Not(Among(operand, options) as among) if _compares_reals(among, signature):
            apart = conjunction(Compare("!=", operand, option) for option in options)
            return reals_in_order(apart, signature)
        case Compare("!=", left, right) if _compares_reals(node, signature):
            node = Logic("or", (Compare("<", left, right), Compare(">", left, right)))
    return rebuild(node, lambda child: reals_in_order(child, signature))


def with_margins(node: Node, signature: Signature, wanted: bool = True) -> Node:
    """Where a solver must end up strictly on one side of a real bound, it has to keep clear of it.

    `check` counts a point within rounding of a bound as on it. `wanted` says whether the sentence
    is better true, or false.
    """
    match node:
        case Compare("==", left, right) if not wanted and _compares_reals(node, signature):
            within = Logic("and", (Compare("<=", left, right), Compare(">=", left, right)))
            return with_margins(within, signature, wanted)
        case Compare("<" | ">" | "<=" | ">=" as relation, left, right):
            if _compares_reals(node, signature) and wanted == (len(relation) == 1):
                by = _MARGIN if relation in (">", "<=") else -_MARGIN
                if isinstance(right, Const):
                    moved = right.value + by * max(abs(right.value), 1)
                    return Compare(relation, left, Const(float(f"{moved:.8g}")))
                return Compare(relation, left, plus(right, by))
        case Logic() | Fold("all" | "any" | "sum"):
            return rebuild(node, lambda child: with_margins(child, signature, wanted))
    return node


def in_whole_numbers(node: Node) -> Node:
    """With each comparison that has fractions for coefficients multiplied through."""
    node = rebuild(node, in_whole_numbers)
    if not isinstance(node, Compare) or is_fixed(node):
        return node
    parts = [*_weighted(node.left, 1), *_weighted(node.right, -1)]
    if not any(isinstance(n, Const) and isinstance(n.value, float) for n in descendants(node)) and (
        all(weight.denominator == 1 for weight, _ in parts)
    ):
        return node
    weights, _ = whole_multiples([weight for weight, _ in parts])
    scaled: Node = ZERO
    bound = 0
    for weight, (_, term) in zip(weights, parts, strict=True):
        if term is None:
            bound -= weight
        else:
            scaled = (minus if weight < 0 else plus)(scaled, times(abs(weight), term))
    return Compare(node.relation, scaled, Const(bound))


def _weighted(node: Node, weight: Exact) -> Iterator[tuple[Exact, Node | None]]:
    match node:
        case Const(value):
            yield weight * exact(value), None
        case Arithmetic("+" | "-" as sign, left, right):
            yield from _weighted(left, weight)
            yield from _weighted(right, weight if sign == "+" else -weight)
        case Arithmetic("*", Const(factor), term) | Arithmetic("*", term, Const(factor)):
            yield from _weighted(term, weight * exact(factor))
        case Arithmetic("/", term, Const(divisor)) if divisor:
            yield from _weighted(term, weight * exact(1 / divisor))
        case _:
            yield weight, node


def from_one(node: Node, signature: Signature) -> Node:
    """The sentence where positions and labels count from 1, with the offsets cancelled."""
    return _Renumbering(signature).of(node, frozenset())


class _Renumbering:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    def enumeration(self, node: Node | None) -> str | None:
        """The symbol whose labels a term takes."""
        match node:
            case Label(name) | Extreme(name) | Var(name) | Param(name):
                return name if self.signature[name].labels is not None else None
        return None

    def of(self, node: Node, moved: frozenset[str], by: int = 0) -> Node:
        """`moved` are the indices that count from 1. The result is greater than `node` by `by`."""
        new = self._renumbered(node, moved)
        lowered = isinstance(node, Position) or self.enumeration(node)
        if lowered or (isinstance(node, Index) and node.name in moved):
            by -= 1
        return _shifted(new, by)

    def _renumbered(self, node: Node, moved: frozenset[str]) -> Node:
        if isinstance(node, Fold) and (tasks := as_tasks(node)):
            loops, inner = self._loops(node, tasks.loops, moved)
            parts = tuple(self.of(part, inner) for part in tasks.parts)
            guard, most = (n and self.of(n, inner) for n in (tasks.guard, tasks.capacity))
            return Tasks(parts, loops, guard, most).spelt_out()
        match node:
            case Var() | Param() | Member() | Length() | Position():
                return rebuild(node, lambda subscript: self.of(subscript, moved, 1))
            case Fold(_, Compare(_, _, square)) if is_root(node):
                return isqrt(self.of(square, moved))
            case Fold(aggregate, body, loops, guard):
                loops, moved = self._loops(node, loops, moved)
                body = self.of(body, moved, int(aggregate == "circuit"))
                if aggregate == "alldifferent":
                    body = _split(body)[0] or body
                return Fold(aggregate, body, loops, guard and self.of(guard, moved))
            case Lex(left, right, loop):
                (loop,), moved = self._loops(node, (loop,), moved)
                return Lex(*self._sides(left, right, moved), loop)
            case Compare(relation, left, right):
                return Compare(relation, *self._sides(left, right, moved))
            case Among(operand, options):
                by = -_split(self.of(operand, moved))[1]
                operand, *values = (self.of(part, moved, by) for part in (operand, *options))
                return Among(operand, tuple(values))
        return rebuild(node, lambda child: self.of(child, moved))

    def _sides(self, left: Node, right: Node, moved: frozenset[str]) -> tuple[Node, Node]:
        left, right = self.of(left, moved), self.of(right, moved)
        (one, by), (other, _) = _split(left), _split(right)
        kinds = {self.enumeration(one), self.enumeration(other)} - {None}
        # MiniZinc compares two different enumerations only once they are numbers.
        if one is None or len(kinds) > 1:
            return left, right
        if by < 0 or other is None or by == _split(right)[1]:
            return one, _shifted(right, -by)
        return left, right

    def _loops(
        self, node: Node, loops: tuple[Loop, ...], moved: frozenset[str]
    ) -> tuple[tuple[Loop, ...], frozenset[str]]:
        subscripts = (
            child
            for below in descendants(node)
            if isinstance(below, Var | Param | Member)
            for child in children(below)
        )
        positions = {below for subscript in subscripts for below in descendants(subscript)}
        renumbered = []
        for loop in loops:
            if isinstance(loop.start, Extreme):
                moves = bool(self.enumeration(loop.start))
            else:
                moves = loop.start == ZERO or Index(loop.index) in positions
            start, stop = (self.of(end, moved, int(moves)) for end in (loop.start, loop.stop))
            renumbered.append(Loop(loop.index, start, stop, self.of(loop.step, moved)))
            moved = moved | {loop.index} if moves else moved - {loop.index}
        return tuple(renumbered), moved


def _split(node: Node) -> tuple[Node | None, int]:
    """A term without the whole numbers that are added in it, and their sum."""
    match node:
        case Const(int(value)) if not isinstance(value, bool):
            return None, value
        case Arithmetic("+" | "-" as sign, left, right):
            (one, a), (other, b) = _split(left), _split(right)
            if other is None or (one is None and sign == "+"):
                rest = one or other
            else:
                rest = Arithmetic(sign, one or ZERO, other)
            return rest, a + b if sign == "+" else a - b
    return node, 0


def _shifted(node: Node, by: int) -> Node:
    rest, constant = _split(node)
    match rest:
        case None:
            return Const(constant + by)
        case Arithmetic("-", Const(0), negated):
            return Arithmetic("-", Const(constant + by), negated)
        case Arithmetic("min" | "max" as pick, left, right) if constant + by:
            return Arithmetic(pick, *(_shifted(side, constant + by) for side in (left, right)))
    return plus(rest, constant + by)


def last_of(loop: Loop) -> Node:
    return _shifted(loop.stop, -1)


def since_start(loop: Loop) -> Node:
    return _shifted(minus(Index(loop.index), loop.start), 0)
