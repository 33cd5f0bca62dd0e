"""What a bound on runs means, spelt out over windows for whoever has no runs of their own."""

from __future__ import annotations

from unwritten.language.build import disjunction, minus, negation, plus
from unwritten.language.nodes import Arithmetic, Compare, Fold, Index, Loop, Node
from unwritten.language.trees import fresh_index, rebuild, substitute


def spell_out_runs(node: Node) -> Node:
    """An equivalent sentence with no `longest_run` or `shortest_run`."""
    node = rebuild(node, spell_out_runs)
    match node:
        case Compare("<=", Fold("longest_run", body, (loop,)), most):
            first = Index(fresh_index("first", node))
            starts = Loop(first.name, loop.start, minus(loop.stop, most))
            window = Loop(loop.index, first, plus(plus(first, most), 1))
            return Fold("all", Fold("any", negation(body), (window,)), (starts,))
        case Compare(">=", Fold("shortest_run", body, (loop,)), least):
            first = Index(fresh_index("first", node))
            starts = Loop(first.name, plus(loop.start, 1), loop.stop)
            rest = Loop(
                loop.index, plus(first, 1), Arithmetic("min", plus(first, least), loop.stop)
            )
            before, here = (substitute(body, {loop.index: at}) for at in (minus(first, 1), first))
            return Fold("all", disjunction((before, negation(here), body)), (starts, rest))
    return node
