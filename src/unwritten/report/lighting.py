"""Which cells of an example a rule or a preference is about."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.places import claims, reads
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.build import negation
from unwritten.language.nodes import Arithmetic, Compare, Fold, Logic, Node
from unwritten.language.trees import is_fixed, is_formula


class Light(NamedTuple):
    lit: Array
    """The cells that count."""
    marked: Array
    """Among all that the sentence reads, those of one place."""


_NONE = np.zeros(0, np.intp)


def of_rule(formula: Node, root: Scope, example: Array) -> Light:
    """The place that is marked comes closest to its bound, or is the first that the rule bites."""
    lit, marked = [_NONE], _NONE
    for claim, scope in claims(formula, root):
        if not scope.size or is_fixed(claim):
            continue
        rows, cells = reads(claim, scope, example)
        room = _room(claim, scope, example)
        if isinstance(claim, Logic):
            lit.append(cells[room[rows] == room.min()])
        else:
            lit.append(_counting(claim, scope, example))
        if not len(marked) and scope.size > 1:
            marked = cells[rows == room.argmin()]
    return Light(np.concatenate(lit), marked)


def of_preference(term: Node, root: Scope, example: Array) -> Light:
    return Light(_counting(term, root, example), _NONE)


def _value(node: Node, scope: Scope, example: Array) -> Array:
    return evaluate(node, scope, example[:, None])[:, 0]


def _room(claim: Node, scope: Scope, example: Array) -> Array:
    """For each place, how far the claim is from mattering there."""
    match claim:
        case Compare(_, left, right):
            sides = (_value(side, scope, example).astype(float) for side in (left, right))
            return np.asarray(np.nan_to_num(np.abs(np.subtract(*sides))))
        case Logic("or", (condition, *_)):
            return ~_value(negation(condition), scope, example) * 1
    return np.zeros(scope.size)


def _counting(node: Node, scope: Scope, example: Array) -> Array:
    """The cells that a term reads, less those that add nothing to a sum or a run in it."""
    match node:
        case Compare(_, left, right) | Arithmetic(_, left, right) if any(
            isinstance(side, Fold) for side in (left, right)
        ):
            return np.concatenate([_counting(side, scope, example) for side in (left, right)])
        case Fold(aggregate, body, loops, guard) if aggregate == "sum" or is_formula(body):
            inner = scope.enter(loops, guard).inner
            counts = np.flatnonzero(_value(body, inner, example))
            if len(counts):
                return _counting(body, inner.select(counts), example)
            return _NONE
    return reads(node, scope, example)[1]
