"""The comparisons of up to three terms that clauses are made of, each with a bit set of columns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array, dtype_for
from unwritten.evaluation import kernels
from unwritten.language.build import plus
from unwritten.language.nodes import MIRRORED, OPPOSITE, Compare, Const, Node, Relation
from unwritten.language.trees import descendants
from unwritten.learning.rules.terms.productions import ODD, Term, oddness

NONE = -1
"""In place of a term. The matrix of values ends with a row of zeros."""

_ORDERS: tuple[Relation, ...] = ("<=", ">=")
_EQUALITIES: tuple[Relation, ...] = ("==", "!=")
_SMALL = 3
"""Rules name the numbers up to this. Others are of interest only as the ends of a range."""

_PARTNER_SIZE = 3
"""Of two terms that are compared, one has at most this size."""


class Comparison(NamedTuple):
    """`a + b relation c + constant`, with the terms by their rows in a table."""

    size: float
    relation: Relation
    a: int
    b: int = NONE
    c: int = NONE
    constant: int = 0

    def left(self, terms: list[Term]) -> Node:
        return (
            terms[self.a].node if self.b == NONE else plus(terms[self.a].node, terms[self.b].node)
        )

    def formula(self, terms: list[Term]) -> Node:
        left = self.left(terms)
        if self.c == NONE:
            return Compare(self.relation, left, Const(self.constant))
        right = plus(terms[self.c].node, self.constant)
        if terms[self.a].fixed and not terms[self.c].fixed:
            return Compare(MIRRORED[self.relation], right, left)
        return Compare(self.relation, left, right)


def comparisons(terms: list[Term], seen: Array, most: int) -> list[Comparison]:
    """The smallest of each arity, as far as the types of the terms allow."""
    ranges = list(zip(seen.min(axis=1).tolist(), seen.max(axis=1).tolist(), strict=True))
    # A variable term that the examples never vary is a number in disguise.
    rows: dict[int, list[int]] = {}
    for row, term in enumerate(terms):
        if term.fixed or ranges[row][0] < ranges[row][1]:
            rows.setdefault(term.size, []).append(row)
    pairs = [(a, b) for a, b in product(rows, rows) if b <= min(a, _PARTNER_SIZE)]
    made = (
        _of_one(terms, ranges),
        *(_of_two(terms, ranges, rows, size, other) for size, other in pairs),
        _of_three(terms, ranges, rows, twins=True),
        _of_three(terms, ranges, rows, twins=False),
    )

    odd = [*(oddness(term.node) * ODD for term in terms), 0]
    found = (
        Comparison(one.size + odd[one.a] + odd[one.b] + odd[one.c], *one[1:])
        for some in made
        for one in islice(some, most)
    )
    return sorted(found, key=lambda one: one.size)


def _of_one(terms: list[Term], ranges: list[tuple[float, float]]) -> Iterator[Comparison]:
    for row, (term, (low, high)) in enumerate(zip(terms, ranges, strict=True)):
        if term.kind == "flag":
            yield from (Comparison(term.size, "==", row, constant=value) for value in (0, 1))
        elif term.fixed:
            if term.indices and low <= 0 < high and term.size == 1:
                relations = _EQUALITIES if low == 0 else ("<", ">=")
                yield from (Comparison(term.size, relation, row) for relation in relations)
        elif term.form != "product":
            relations = (*_EQUALITIES, *_ORDERS * (term.kind != "key"))
            for value, relation in product(range(_SMALL + 1), relations):
                if low <= value <= high:
                    yield Comparison(term.size + (value != 0), relation, row, constant=value)
            if term.kind == "amount":
                yield Comparison(term.size + 1, "<=", row, constant=ceil(high))
                yield Comparison(term.size + 1, ">=", row, constant=floor(low))


def _of_two(
    terms: list[Term],
    ranges: list[tuple[float, float]],
    rows: dict[int, list[int]],
    size: int,
    other: int,
) -> Iterator[Comparison]:
    pairs = combinations(rows[size], 2) if size == other else product(rows[size], rows[other])
    for a, c in sorted(pairs, key=lambda pair: terms[pair[0]].tensor != terms[pair[1]].tensor):
        x, y = terms[a], terms[c]
        if ranges[a][0] > ranges[c][1] or ranges[c][0] > ranges[a][1]:
            continue
        twins = x.tensor is not None and x.tensor == y.tensor
        alike = twins or bool({p.sort for p in x.pointers} & {p.sort for p in y.pointers})
        if y.fixed and y.form == "read" and y.node in descendants(x.node):
            continue  # It would merely cancel.
        kindred = x.form == y.form and x.indices == y.indices
        if other > 1 and not (twins or kindred or size + other <= 4):
            continue
        if x.fixed and y.fixed and not (alike and (twins or x.form == y.form) and size == 1):
            continue
        keys = "key" in (x.kind, y.kind) or (x.fixed and y.fixed)
        odd = not alike and (x.is_position or y.is_position or x.kind != y.kind)
        total = size + other + odd - twins / 2
        if size > 2 and not (twins or keys):
            # A large term is set against data, or against its like.
            if y.form != "index" and y.indices <= x.indices:
                yield from (Comparison(total - odd, r, a, c=c) for r in ("==", *_ORDERS))
            keys = True
        elif alike or not keys:
            yield from (Comparison(total, relation, a, c=c) for relation in _EQUALITIES)
        if not keys:
            yield from (Comparison(total, relation, a, c=c) for relation in _ORDERS)
            yield from (Comparison(total + 0.5, r, a, c=c) for r in ("<", ">"))
        if (
            (kindred or (other == 1 and x.indices >= y.indices))
            and {x.kind, y.kind} <= {"amount", "flag"}
            and not (x.fixed or y.fixed)
            and ranges[a][0] + ranges[c][0] <= 2
        ):
            for relation, value in product(_ORDERS, (1, 2)):
                yield Comparison(total + 1, relation, a, c, constant=value)


def _of_three(
    terms: list[Term], ranges: list[tuple[float, float]], rows: dict[int, list[int]], twins: bool
) -> Iterator[Comparison]:
    """With `twins`, the usual kind: one variable at two places, and some data between them."""
    amounts = {
        size: [k for k in some if terms[k].kind == "amount" and terms[k].form != "index"]
        for size, some in rows.items()
        if size <= _PARTNER_SIZE - twins
    }
    for sizes in sorted(product(amounts, repeat=3), key=sum):
        for a, c in product(amounts[sizes[0]], amounts[sizes[2]]):
            x, z = terms[a], terms[c]
            alike = x.form == z.form == "read" and x.tensor == z.tensor
            if a == c or (x.fixed and z.fixed) or (twins and not alike):
                continue
            for b in amounts[sizes[1]]:
                y = terms[b]
                once = (x.fixed, a) < (y.fixed, b) and b != c and twins == (alike and y.fixed)
                if once and ranges[a][0] + ranges[b][0] <= ranges[c][1]:
                    size = sum(sizes) + (-0.5 if twins else 1)
                    yield from (Comparison(size, r, a, b, c) for r in (*_ORDERS, "=="))


def failures(some: list[Comparison], values: Array) -> Array:
    """For each comparison the columns where it is false, 64 to a word."""
    reach = 3 * np.abs(values).max(initial=0).item() + 3
    whole = values.dtype.kind != "f" or not (values % 1).any()
    values = np.vstack([values, values[:1] * 0]).astype(
        dtype_for(0, int(reach)) if whole else float
    )
    found = np.zeros((len(some), values.shape[1] // 64), np.uint64)
    a, b, c, constant = np.array([one[2:] for one in some], np.int64).reshape(-1, 4).T
    relations = np.array([one.relation for one in some])
    for relation, opposite in OPPOSITE.items():
        chosen = np.flatnonzero(relations == relation)
        for rows in np.array_split(chosen, len(chosen) // 256 + 1):
            right = values[c[rows]] + constant[rows, None].astype(values.dtype)
            false = kernels.compare(opposite, values[a[rows]] + values[b[rows]], right)
            found[rows] = np.packbits(false, axis=1).view(np.uint64)
    return found
