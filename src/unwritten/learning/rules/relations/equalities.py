"""Linear equalities among terms: the null space by Gram-Schmidt, and short sums by hashing."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.build import ZERO, minus, plus, times
from unwritten.language.nodes import Compare, Const, Fold, Node, Var
from unwritten.language.trees import descendants
from unwritten.learning.rules.relations.table import Table
from unwritten.learning.rules.terms.productions import ODD, Term, oddness

_MOST_TERMS = 6
_MOST_SPANNING = 120
"""Only so many of the smallest terms take part in the null space. The others are hashed."""

_EXACT = 1e-7


class Equation(NamedTuple):
    """The weighted terms add up to `total`."""

    weights: tuple[float, ...]
    terms: tuple[Term, ...]
    rows: tuple[int, ...]
    """Of the terms, in their table."""
    total: float
    slack: float
    """How far rounding may take the sum from the total."""

    @property
    def size(self) -> float:
        numbers = sum(abs(weight) != 1 for weight in self.weights) + bool(self.total)
        return sum(term.size + ODD * oddness(term.node) for term in self.terms) + numbers

    def is_broken(self, values: Array) -> bool:
        gaps = np.array(self.weights) @ values[list(self.rows)] - self.total
        return bool((np.abs(gaps) > self.slack).any())

    def definitions(self, indices: int) -> Iterator[Node]:
        """The equation solved for each variable that it reads just once, at all these indices."""
        parts = list(zip(self.weights, self.terms, strict=True))
        for sign, term in parts:
            cell, whole = term.node, term.size == 1 and len(term.indices) == indices
            if whole and isinstance(cell, Var) and abs(sign) == 1:
                others = [(-weight * sign, t.node) for weight, t in parts if t is not term]
                value = plus(combination(others), self.total * sign)
                read = {part.name for part in descendants(value) if isinstance(part, Var)}
                if read and cell.name not in read:
                    yield Compare("==", cell, value)

    @property
    def formula(self) -> Node:
        sign = next(
            w / abs(w) for w, t in zip(self.weights, self.terms, strict=True) if not t.fixed
        )
        sign = int(sign)
        parts = [(w * sign, t.node) for w, t in zip(self.weights, self.terms, strict=True)]
        left = [(w, node) for (w, node), t in zip(parts, self.terms, strict=True) if not t.fixed]
        if any(w < 0 for w, _ in left) and len(left) == len(parts):
            left = [(w, node) for w, node in left if w > 0]
        right = [(-w, node) for w, node in parts if (w, node) not in left]
        return Compare("==", combination(left), plus(combination(right), self.total * sign))


def combination(parts: list[tuple[float, Node]]) -> Node:
    """A weighted sum as one would type it. Sums over the same loops become one."""
    grouped: dict[object, list[tuple[float, Node]]] = {}
    for weight, node in sorted(parts, key=lambda part: part[0] < 0):
        is_sum = isinstance(node, Fold) and node.aggregate == "sum"
        key = (node.loops, node.guard) if isinstance(node, Fold) and is_sum else node
        grouped.setdefault(key, []).append((weight, node))
    if 0 < len(grouped) < len(parts):
        return combination([_as_one(alike) for alike in grouped.values()])
    nothing: Node = ZERO
    return reduce(_added, (alike[0] for alike in grouped.values()), nothing)


def _as_one(sums: list[tuple[float, Node]]) -> tuple[float, Node]:
    weight, first = sums[0]
    if len(sums) == 1 or not isinstance(first, Fold):
        return weight, first
    sign = 1 if weight > 0 else -1
    bodies = [(w * sign, node.body) for w, node in sums if isinstance(node, Fold)]
    return sign, Fold("sum", combination(bodies), first.loops, first.guard)


def _added(total: Node, part: tuple[float, Node]) -> Node:
    weight, node = part
    return (plus if weight > 0 else minus)(total, times(Const(abs(weight)), node))


def equations(table: Table, rounding: dict[str, float]) -> Iterator[Equation]:
    """Those that hold in the examples and not by chance, each with all indices of the frame."""
    usable = [k for k, term in enumerate(table.terms) if term.kind != "key"]
    if not usable:
        return
    seen, chance = table.seen[usable].astype(float), table.by_chance[usable].astype(float)
    terms, found = [table.terms[k] for k in usable], set[frozenset[int]]()
    blurs = np.array([table.blur(term.node, rounding) if rounding else 0 for term in terms])
    distinct = np.unique(np.linspace(1, 2, len(seen)) ** 9 @ seen, return_index=True)[1]
    seen = seen[:, distinct]
    centred = seen - seen.mean(axis=1, keepdims=True)
    for rows, weights in (*_dependent(centred, blurs), *_short(centred, terms)):
        slack = np.abs(weights) @ blurs[rows] + _EXACT
        weights, total = _rounded(weights, seen[rows], blurs[rows])
        chosen = tuple(terms[row] for row in rows)
        covered = frozenset[object]().union(*(term.indices for term in chosen))
        whole = len(covered) == len(table.frame.positions) and frozenset(rows) not in found
        if whole and total is not None and (np.abs(weights @ chance[rows] - total) > slack).any():
            found.add(frozenset(rows))
            numbers = tuple(usable[row] for row in rows)
            yield Equation(tuple(map(_number, weights)), chosen, numbers, _number(total), slack)


def _number(value: float) -> float:
    return int(value) if value == int(value) else float(value)


def _dependent(centred: Array, blurs: Array) -> Iterator[tuple[list[int], Array]]:
    """Each term that a few smaller ones determine. Half the columns are left to test that."""
    columns = centred.shape[1]
    basis, members = np.zeros((0, columns)), list[int]()
    inverse = np.zeros((0, 0))  # The basis in terms of its members.
    for row, values in enumerate(centred[: 4 * _MOST_SPANNING]):
        along = basis @ values
        rest = values - along @ basis
        weights = along @ inverse
        slack = blurs[row] + np.abs(weights) @ blurs[members] + _EXACT * (1 + np.abs(values).max())
        if np.abs(rest).max() <= 2 * slack:
            reach = np.abs(weights) * np.abs(centred[members]).max(axis=1, initial=0)
            needed = [members[k] for k in np.flatnonzero(reach > 2 * slack)]
            if len(needed) < _MOST_TERMS:
                weights = np.linalg.lstsq(centred[needed].T, values)[0]
                yield [*needed, row], np.append(-weights, 1)
        elif len(members) < min(columns // 2, _MOST_SPANNING):
            length = np.linalg.norm(rest)
            basis, members = np.vstack([basis, rest / length]), [*members, row]
            inverse = np.vstack(
                [np.pad(inverse, ((0, 0), (0, 1))), np.append(-weights, 1) / length]
            )


def _short(centred: Array, terms: list[Term]) -> Iterator[tuple[list[int], Array]]:
    """A read that is one term, or the sum or difference of two, whatever their size."""
    prints = centred @ np.sin(np.arange(centred.shape[1]) ** 2.0)
    signed = np.concatenate([prints, -prints, [0]])
    order = np.argsort(signed)
    for row in (k for k, term in enumerate(terms) if term.size == 1 and abs(prints[k]) > _EXACT):
        wanted = prints[row] - signed
        close = _EXACT * (1 + abs(prints[row]))
        nearest = order[np.searchsorted(signed[order], wanted - close).clip(max=len(order) - 1)]
        for pair in np.flatnonzero(np.abs(signed[nearest] - wanted) <= close).tolist():
            parts = [k for k in (pair, int(nearest[pair])) if k < 2 * len(terms)]
            rows = [k % len(terms) for k in parts]
            if len({row, *rows}) > len(rows) and (np.abs(prints[rows]) > _EXACT).all():
                yield [*rows, row], np.array([*(-1.0 if k < len(terms) else 1.0 for k in parts), 1])


def _rounded(weights: Array, seen: Array, blurs: Array) -> tuple[Array, float | None]:
    """The simplest numbers that fit: small whole ones, or for real values the fewest decimals."""
    tries = [(scale, 0) for scale in (1, 2, 3, 4)]
    if blurs.any() or (seen % 1).any():
        tries += ((1, decimals) for decimals in range(1, 7))
    for scale, decimals in tries:
        simple = (weights * scale).round(decimals)
        totals, slack = simple @ seen, np.abs(simple) @ blurs + _EXACT * (1 + np.abs(seen).max())
        for digits in range(7) if simple.all() and np.ptp(totals) <= 2 * slack else ():
            total = round((totals.max() + totals.min()) / 2, digits)
            if np.abs(totals - total).max() <= slack:
                return simple, float(total)
    return weights, None
