"""What a tree says, whichever of several ways it was typed in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from operator import eq, ge, gt, le, lt, ne

from unwritten.language.build import ONE, conjunction, disjunction, negation, over_values, plus
from unwritten.language.forms import as_choice, as_tasks
from unwritten.language.nodes import (
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Logic,
    Loop,
    Member,
    Node,
    Not,
    Size,
    Var,
)
from unwritten.language.signature import Signature
from unwritten.language.trees import (
    descendants,
    fresh_index,
    is_fixed,
    is_formula,
    rebuild,
    substitute,
)

_RELATIONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def parts_of(guard: Node | None) -> list[Node]:
    if isinstance(guard, Logic) and guard.connective == "and":
        return [part for operand in guard.operands for part in parts_of(operand)]
    return [] if guard is None else [guard]


def indices_in(node: Node) -> set[str]:
    return {below.name for below in descendants(node) if isinstance(below, Index)}


def subscripts(cell: Var | Member) -> tuple[Node, ...]:
    return cell.at if isinstance(cell, Var) else (cell.group, cell.position)


def cells_in(node: Node) -> list[Var | Member]:
    """The cells of tensors that a sentence reads at places which no variable chooses."""
    found = (below for below in descendants(node) if isinstance(below, Var | Member))
    return list(
        dict.fromkeys(c for c in found if subscripts(c) and all(map(is_fixed, subscripts(c))))
    )


def between(formula: Node) -> tuple[Node, Node, Node] | None:
    """The three parts of `low <= middle <= high`."""
    match formula:
        case Logic("and", (Compare(">=", middle, low), Compare("<=", same, high))):
            return (low, middle, high) if middle == same else None
    return None


def share_of(bound: Node | None) -> tuple[str, Size] | None:
    """A bound that is in proportion to a length, but for rounding: `40%`, and that length."""
    match bound:
        case Arithmetic("//", Arithmetic("+", scaled, Const(spare)), Const(whole)) if (
            spare == whole - 1
        ):
            return share_of(Arithmetic("//", scaled, Const(whole)))
        case Arithmetic("//", Arithmetic("*", Const(part), Size() as size), Const(whole)) if (
            0 < part <= whole
        ):
            return f"{100 * part / whole:.3g}%", size
    return None


def values_owner(loop: Loop | None) -> str | None:
    """The variable or parameter whose values a loop runs through."""
    if (
        loop
        and isinstance(loop.start, Extreme)
        and loop == over_values(loop.index, loop.start.owner)
    ):
        return loop.start.owner
    return None


def summands(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    if isinstance(node, Arithmetic) and node.operator in ("+", "-"):
        yield from summands(node.left, sign)
        yield from summands(node.right, sign if node.operator == "+" else -sign)
    else:
        yield sign, node


def difference(one: Node, other: Node, signature: Signature) -> dict[Node, float]:
    """`one - other` as a weight for each term, with the constant under `ONE`."""

    def alike(node: Node) -> Node:
        if isinstance(node, Size) and (axes := signature[node.owner].axes) and axes[node.axis]:
            return Size(*signature.axis_called(axes[node.axis] or "") or (node.owner, node.axis))
        return rebuild(node, alike)

    weights: dict[Node, float] = defaultdict(int)
    for sign, term in summands(Arithmetic("-", alike(one), alike(other))):
        if isinstance(term, Const):
            weights[ONE] += sign * term.value
        else:
            weights[term] += sign
    return {term: weight for term, weight in weights.items() if weight}


def in_logic(node: Node) -> Node:
    """With products of conditions as `and`, and small sums of them as `or` where they are that."""
    if as_tasks(node) or as_choice(node):
        return node
    node = rebuild(node, in_logic)
    match node:
        case Arithmetic("*", left, right) if is_formula(left) and is_formula(right):
            return conjunction((*parts_of(left), *parts_of(right)))
        case Not(Logic("and", operands)) if not between(node.operand):
            return disjunction(map(negation, operands))
        case Compare(relation, left, right) if not (is_fixed(node) or isinstance(left, Fold)):
            terms = list(summands(Arithmetic("-", left, right)))
            flags = [(sign, term) for sign, term in terms if not isinstance(term, Const)]
            if len(flags) > 3 or not all(is_formula(flag) for _, flag in flags):
                return node
            constant = sum(sign * term.value for sign, term in terms if isinstance(term, Const))
            failing = [
                truths
                for truths in product((0, 1), repeat=len(flags))
                if not _RELATIONS[relation](
                    constant + sum(s * t for (s, _), t in zip(flags, truths, strict=True)), 0
                )
            ]
            if len(failing) == 1:
                pairs = sorted(zip(failing[0], flags, strict=True), key=lambda pair: -pair[0])
                return disjunction(in_logic(negation(f)) if true else f for true, (_, f) in pairs)
    return node


def with_windows(node: Node) -> Node:
    """With `x[i] + x[i + 1] + x[i + 2]` as one sum over a window that starts at `i`."""
    match node:
        case Arithmetic("+", Arithmetic("+"), Var()):
            first, *others = (term if sign > 0 else ONE for sign, term in summands(node))
            at = first.at if isinstance(first, Var) else ()
            for start in (index for index in at if isinstance(index, Index)):
                moved = (substitute(first, {start.name: plus(start, k)}) for k in count(1))
                if all(map(eq, others, moved)):
                    inner = Index(fresh_index("within", node))
                    window = Loop(inner.name, start, plus(start, len(others) + 1))
                    return Fold("sum", substitute(first, {start.name: inner}), (window,))
            return node
    return rebuild(node, with_windows)


def with_letters(root: Node) -> tuple[Node, dict[Node, str]]:
    """Phrases make a product or a quotient hard to read, so in a bound they become letters."""
    letters: dict[Node, str] = {}

    def lettered(node: Node) -> Node:
        if not isinstance(node, Size | Extreme):
            return rebuild(node, lettered)
        names = (fresh_index(stem, root, *map(Index, letters.values())) for stem in "nmpqk")
        name = min(names, key=len)
        return Index(letters.setdefault(node, name))

    def in_bounds(node: Node) -> Node:
        if is_fixed(node) or as_tasks(node):
            return node
        if not isinstance(node, Compare):
            return rebuild(node, in_bounds)
        return rebuild(node, lambda side: lettered(side) if _is_wordy(side) else in_bounds(side))

    return in_bounds(root), letters


def _is_wordy(bound: Node) -> bool:
    below = list(descendants(bound))
    phrases = sum(isinstance(node, Size | Extreme) for node in below)
    operators = [node.operator for node in below if isinstance(node, Arithmetic)]
    if not is_fixed(bound) or share_of(bound) or any(isinstance(node, Fold) for node in below):
        return False
    return bool({*operators} - {"+", "-"}) and phrases > 0 and phrases + len(operators) > 2
