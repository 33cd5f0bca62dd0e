"""Modellers' forms that stand for sentences of plainer nodes, and how to know them again.

The evaluator sees only the plain sentence. The printer, English, solvers and exports look for the
form, so as to say it in a word or to hand it over as a global constraint.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from unwritten.language.build import ONE, ZERO, conjunction, disjunction, for_all, negation, plus
from unwritten.language.nodes import Abs, Arithmetic, Compare, Fold, Index, Logic, Loop, Node
from unwritten.language.trees import free_indices, fresh_index, is_fixed, is_formula, substitute


def power(base: Node, exponent: int) -> Node:
    return reduce(lambda product, _: Arithmetic("*", product, base), range(exponent - 1), base)


def as_power(node: Node) -> tuple[Node, int] | None:
    if isinstance(node, Arithmetic) and node.operator == "*":
        base, exponent = as_power(node.left) or (node.left, 1)
        if node.left == node.right:
            return node.left, 2
        if base == node.right:
            return base, exponent + 1
    return None


def choice(condition: Node, then: Node, otherwise: Node) -> Node:
    """`then if condition else otherwise`."""
    if is_formula(then) and is_formula(otherwise):
        both = (Logic("or", (negation(condition), then)), Logic("or", (condition, otherwise)))
        return Logic("and", both)
    return Arithmetic(
        "+", Arithmetic("*", condition, then), Arithmetic("*", negation(condition), otherwise)
    )


def as_choice(node: Node) -> tuple[Node, Node, Node] | None:
    match node:
        case Arithmetic("+", Arithmetic("*", condition, then), Arithmetic("*", _, otherwise)) | (
            Logic("and", (Logic("or", (_, then)), Logic("or", (condition, otherwise))))
        ) if is_formula(condition) and node == choice(condition, then, otherwise):
            return condition, then, otherwise
    return None


class Tasks(NamedTuple):
    """`no_overlap` or, with a capacity, `cumulative`, of a task for each turn of some loops."""

    parts: tuple[Node, ...]
    """A start and a length; then another start and length, or with a capacity, a demand."""
    loops: tuple[Loop, ...]
    guard: Node | None = None
    capacity: Node | None = None

    @property
    def name(self) -> str:
        return "no_overlap" if self.capacity is None else "cumulative"

    @property
    def partners(self) -> list[str]:
        """The indices of a second task. They follow from the text, which does not show them."""
        whole = Fold(
            "all", Logic("and", (*self.parts, self.capacity or ZERO)), self.loops, self.guard
        )
        return [fresh_index(f"{loop.index}_", whole) for loop in self.loops]

    def spelt_out(self, partners: Sequence[str] = ()) -> Fold:
        """Over pairs of tasks."""
        partners = partners or self.partners
        moves = {loop.index: Index(name) for loop, name in zip(self.loops, partners, strict=True)}
        others = tuple(substitute(part, moves) for part in self.parts)
        loops = tuple(
            Loop(name, *(substitute(end, moves) for end in (loop.start, loop.stop, loop.step)))
            for loop, name in zip(self.loops, partners, strict=True)
        )
        guards = [] if self.guard is None else [self.guard, substitute(self.guard, moves)]
        if self.capacity is not None:
            # The load is at its highest at the start of some task.
            load = Arithmetic("*", others[2], during(others[0], others[1], self.parts[0]))
            total = Fold("sum", load, loops, guards[1] if guards else None)
            return Fold("all", Compare("<=", total, self.capacity), self.loops, self.guard)
        apart = (
            Compare("<=", Arithmetic("+", one[k], one[k + 1]), other[k])
            for k in range(0, len(others), 2)
            for one, other in ((self.parts, others), (others, self.parts))
        )
        guards.append(comes_first([Index(loop.index) for loop in self.loops], [*moves.values()]))
        return Fold("all", disjunction(apart), self.loops + loops, conjunction(guards))


def during(start: Node, length: Node, time: Node) -> Node:
    return Logic(
        "and", (Compare("<=", start, time), Compare("<", time, Arithmetic("+", start, length)))
    )


def neighbours(cell: Node, axes: Sequence[tuple[Index, Index, Node]], count: int) -> Fold:
    """The sum over the 4 or the 8 cells around one, as far as the grid has them.

    Each of the two axes has the cell's index, an index for its neighbours, and a length.
    """
    loops = tuple(
        Loop(near.name, Arithmetic("max", ZERO, plus(own, -1)), Arithmetic("min", n, plus(own, 2)))
        for own, near, n in axes
    )
    down, across = (Abs(Arithmetic("-", near, own)) for own, near, _ in axes)
    distance = Arithmetic("max" if count == 8 else "+", down, across)
    body = substitute(cell, {own.name: near for own, near, _ in axes})
    return Fold("sum", body, loops, Compare("==", distance, ONE))


def as_neighbours(node: Node) -> tuple[Node, int] | None:
    """The cell, and how many neighbours it has."""
    if not isinstance(node, Fold) or len(node.loops) != 2:
        return None
    axes = []
    for loop in node.loops:
        match loop.stop:
            case Arithmetic("min", length, Arithmetic("+", Index() as own, _)):
                axes.append((own, Index(loop.index), length))
            case _:
                return None
    cell = substitute(node.body, {near.name: own for own, near, _ in axes})
    return next(((cell, n) for n in (4, 8) if node == neighbours(cell, axes, n)), None)


def comes_first(one: Sequence[Node], other: Sequence[Node]) -> Node:
    """That one tuple of indices comes before another, as in a dictionary."""
    level = [Compare("==", a, b) for a, b in zip(one, other, strict=True)]
    return disjunction(
        conjunction((*level[:k], Compare("<", same.left, same.right)))
        for k, same in enumerate(level)
    )


@lru_cache(maxsize=2**10)
def as_tasks(node: Node) -> Tasks | None:
    """The form that is spelt out in just this way, if there is one."""
    match node:
        case Fold(
            "all",
            Compare(
                "<=", Fold("sum", Arithmetic("*", demand, Logic("and", (_, ends))), inner), most
            ),
            loops,
            guard,
        ) if len(inner) == len(loops) and isinstance(ends, Compare) and (span := _span(ends.right)):
            back = {b.index: Index(a.index) for a, b in zip(loops, inner, strict=True)}
            tasks = Tasks(tuple(substitute(p, back) for p in (*span, demand)), loops, guard, most)
            if free_indices(most) & {loop.index for loop in loops}:
                return None
        case Fold("all", Logic("or", clause), both, guard) if len(both) % 2 == 0 and (
            parts := _spans(clause)
        ):
            loops = both[: len(both) // 2]
            own = (
                guard.operands[0]
                if isinstance(guard, Logic) and guard.connective == "and"
                else None
            )
            tasks = Tasks(parts, loops, own)
        case _:
            return None
    return tasks if tasks.spelt_out() == node else None


def _span(end: Node) -> tuple[Node, Node] | None:
    return (end.left, end.right) if isinstance(end, Arithmetic) and end.operator == "+" else None


def _spans(clause: Sequence[Node]) -> tuple[Node, ...]:
    """The starts and lengths in "one ends before the other begins", for one axis or two."""
    spans = [_span(one.left) if isinstance(one, Compare) else None for one in clause[::2]]
    whole = len(clause) in (2, 4) and None not in spans
    return tuple(part for span in spans for part in span or ()) if whole else ()


def with_no_overlap(rule: Node) -> Node:
    """A rule on all pairs in the spelling of `no_overlap`, if that is what it says."""
    if not (isinstance(rule, Fold) and rule.aggregate == "all" and isinstance(rule.body, Logic)):
        return rule
    parts, guard = _spans(rule.body.operands), rule.guard
    conditions = (
        [*guard.operands] if isinstance(guard, Logic) and guard.connective == "and" else [guard]
    )
    by_name = {loop.index: loop for loop in rule.loops}
    second = rule.body.operands[0].right if isinstance(rule.body.operands[0], Compare) else None
    places = (
        zip(getattr(parts[0], "at", ()), getattr(second, "at", ()), strict=False) if parts else ()
    )
    pairs = [(a, b) for a, b in places if a != b]
    if not pairs or not all(
        isinstance(i, Index) and i.name in by_name for pair in pairs for i in pair
    ):
        return rule
    firsts, seconds = ([by_name[getattr(pair[k], "name", "")] for pair in pairs] for k in (0, 1))
    moves = {a.index: Index(b.index) for a, b in zip(firsts, seconds, strict=True)}
    order = comes_first(*zip(*pairs, strict=True))
    rest = [c for c in conditions if c is not None and c != order]
    own = [c for c in rest if not free_indices(c) & {loop.index for loop in seconds}]
    tasks = Tasks(parts, tuple(firsts), conjunction(own) if own else None)
    spelt = tasks.spelt_out([loop.index for loop in seconds])
    later = [
        Loop(seconds[0].index, plus(pairs[0][0], firsts[0].step), firsts[0].stop, firsts[0].step)
    ]
    every_pair = seconds == later or (order in conditions and (*firsts, *seconds) == spelt.loops)
    alike = {*rest} == {*own, *(substitute(c, moves) for c in own)}
    outer = tuple(loop for loop in rule.loops if loop not in (*firsts, *seconds))
    apart = not any(free_indices(Fold("all", loop.stop, (loop,))) & {*moves} for loop in outer)
    if not (every_pair and alike and apart and spelt.body == rule.body and is_fixed(parts[1])):
        return rule
    return for_all(tasks.spelt_out(), outer)
