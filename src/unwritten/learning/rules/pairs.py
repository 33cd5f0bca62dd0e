"""Pairs of cells that stand in a simple relation in every example, by a test of independence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import e, log2
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.build import ONE, minus, plus
from unwritten.language.nodes import Abs, Compare, Const, Node, Relation
from unwritten.solving.algebra import RELATIONS

_MOST_CELLS, _MOST_VALUES = 400, 64
_WIDEST_GAP = 4

_BY_CHANCE = 0.05
"""A relation that independent cells break less often than this is left to the other rules."""


class Link(NamedTuple):
    """A relation between two values, as a test and as a sentence."""

    test: Callable[[Array, Array], Array]
    claim: Callable[[Node, Node], Node]
    transitive: bool = False


class Pairs(NamedTuple):
    cells: Array
    claim: Callable[[Node, Node], Node]
    bits: float


def _order(relation: Relation) -> Link:
    return Link(RELATIONS[relation], lambda a, b: Compare(relation, a, b), transitive=True)


def _gap(relation: Relation, gap: int) -> Link:
    return Link(
        lambda a, b: RELATIONS[relation](np.abs(a - b), gap),
        lambda a, b: Compare(relation, Abs(minus(a, b)), Const(gap)),
    )


def _links(values: Array) -> Iterator[Link]:
    """The strongest first."""
    yield _order("==")
    if values.tolist() == [0, 1]:
        yield _order("<=")
        yield Link(lambda a, b: a + b >= 1, lambda a, b: Compare(">=", plus(a, b), ONE))
        return
    gaps = range(1, min(_WIDEST_GAP, len(values) // 2) + 1)
    yield from (_gap("==", gap) for gap in gaps)
    yield from (_order("<"), _order("<="))
    yield from (_gap(">", gap) for gap in reversed(gaps))
    yield from (_gap(relation, gap) for relation in ("<=", "!=") for gap in gaps)


def hidden_pairs(
    examples: Array, null_samples: Array, worth: float, covered: Array
) -> Iterator[Pairs]:
    """For each relation, the pairs that neither the rules so far nor other pairs account for.

    `covered` gains the pairs that are thereby kept from being equal.
    """
    values = np.arange(examples.min(), int(examples.max()) + 1)
    if len(examples) > _MOST_CELLS or len(values) > _MOST_VALUES:
        return
    examples, null_samples = examples.astype(np.int64), null_samples.astype(np.int64)
    shares = (examples[:, :, None] == values).mean(axis=1)
    price, taken = (
        2 * log2(len(examples)) + 2 * log2(len(values)),
        np.eye(len(examples), dtype=bool),
    )
    for link in _links(values):
        by_chance = shares @ ~link.test(values[:, None], values) @ shares.T
        bits = by_chance * examples.shape[1] * worth * log2(e)
        a, b = np.nonzero((bits > 2 * price) & (by_chance > _BY_CHANCE) & ~taken)
        for some in np.array_split(examples, examples.shape[1] // 8 + 1, axis=1):
            holds = link.test(some[a], some[b]).all(axis=1)
            a, b = a[holds], b[holds]
        related = np.zeros_like(taken)
        related[a, b] = True
        needed = np.triu(related) | (related & ~related.T)
        if link.transitive:
            needed &= needed.astype(np.float32) @ needed == 0
        needed[a, b] &= ~link.test(null_samples[a], null_samples[b]).all(axis=1)
        taken |= related | related.T
        if not link.test(values, values).any():
            covered |= related | related.T
        if needed.any():
            yield Pairs(np.argwhere(needed), link.claim, float((bits - price)[needed].sum()))
