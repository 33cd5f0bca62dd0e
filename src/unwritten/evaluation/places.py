"""The places where a rule applies, and the cells that each of them reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Compare, Fold, Lex, Logic, Member, Node, Var
from unwritten.language.trees import children, is_fixed

_NOTHING = np.zeros(0, np.intp)


def claims(
    formula: Node, scope: Scope, whole: Callable[[Node], object] = lambda _: False
) -> Iterator[tuple[Node, Scope]]:
    """A rule taken apart at `all` and `and`: each part must hold in each row of its scope.

    What `whole` says yes to stays in one piece.
    """
    match formula:
        case _ if whole(formula):
            yield formula, scope
        case Fold("all", body, loops, guard):
            yield from claims(body, scope.enter(loops, guard).inner, whole)
        case Logic("and", operands):
            for operand in operands:
                yield from claims(operand, scope, whole)
        case _:
            yield formula, scope


def reads(node: Node, scope: Scope, example: Array) -> tuple[Array, Array]:
    """Rows of the scope and the cells that they read, as two parallel arrays.

    `example` is one column of values; it matters where a variable chooses the cell.
    """
    if is_fixed(node):
        return _NOTHING, _NOTHING
    rows = np.arange(scope.size)
    match node:
        case Member():
            return rows, scope.cells(node)
        case Var(_, at) if all(map(is_fixed, at)):
            return rows, scope.cells(node)
        case Var(name, at):
            index = tuple(
                evaluate(part, scope, example[:, None])[:, 0].astype(np.intp) for part in at
            )
            found = [(rows, scope.instance.cells_of(name)[index])]
            found += [reads(part, scope, example) for part in at]
        case Fold(_, body, loops, guard):
            nest = scope.enter(loops, guard)
            inner, cells = reads(body, nest.inner, example)
            return nest.owners[inner], cells
        case Lex(left, right, loop):
            return reads(Fold("all", Compare("==", left, right), (loop,)), scope, example)
        case _:
            found = [reads(child, scope, example) for child in children(node)]
    return np.concatenate([r for r, _ in found]), np.concatenate([cells for _, cells in found])


def touching(node: Node, scope: Scope, example: Array, marked: Array) -> Array:
    """Which rows of the scope read a marked cell."""
    rows, cells = reads(node, scope, example)
    return np.bincount(rows[marked[cells]], minlength=scope.size) > 0


def culprits(claim: Node, scope: Scope, example: Array) -> tuple[Array, Array]:
    """Like `reads` for a claim that is broken, without cells that plainly have no part in it."""
    match claim:
        case Fold("alldifferent", body, loops, guard):
            nest = scope.enter(loops, guard)
            terms = evaluate(body, nest.inner, example[:, None])[:, 0]
            order, guilty = np.lexsort((terms, nest.owners)), np.zeros(len(terms), bool)
            one, other = order[:-1], order[1:]
            same = (terms[one] == terms[other]) & (nest.owners[one] == nest.owners[other])
            guilty[one[same]] = guilty[other[same]] = True
        case Compare("<=" | "<" | "==", Fold("sum", body, loops, guard) as total, bound) if (
            is_fixed(bound)
        ):
            nest = scope.enter(loops, guard)
            terms = evaluate(body, nest.inner, example[:, None])[:, 0]
            short = evaluate(Compare("<", total, bound), scope, example[:, None])[:, 0]
            guilty = (terms > 0) | short[nest.owners]
        case _:
            return reads(claim, scope, example)
    inner, cells = reads(body, nest.inner, example)
    kept = guilty[inner]
    return nest.owners[inner[kept]], cells[kept]
