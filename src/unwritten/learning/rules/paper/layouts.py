"""A partition on one instance, as matrices of cells, and how two partitions lie in each other."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Member, Node, Var
from unwritten.learning.rules.grammar.parts import Family, Tuples, guard_of

_MOST_PAIRS = 2_000_000
"""Groups that overlap are compared pair by pair, up to this many pairs."""


class Layout:
    """Groups of cells. Those of one length form a matrix of (member, group)."""

    def __init__(self, cells: Array, counts: Array, size: int, split: int = 0) -> None:
        """`cells` holds the groups end to end, and the instance has `size` cells."""
        self.cells, self.counts, self.size, self.split = cells, counts, size, split
        """With a split there is one group, and its pairs take a member from either side of that."""
        self.starts = np.cumsum(counts) - counts
        self.lengths: list[int] = [n for n in np.flatnonzero(np.bincount(counts)).tolist() if n]
        self.places = [np.flatnonzero(counts == n) for n in self.lengths]
        """For each matrix, the numbers of its groups."""
        self.matrices = [
            cells[self.starts[groups] + np.arange(n)[:, None]]
            for n, groups in zip(self.lengths, self.places, strict=True)
        ]

    @cached_property
    def used(self) -> Array:
        return np.bincount(self.cells, minlength=self.size) > 0

    @cached_property
    def singly(self) -> Layout:
        """Each cell once, in a group of its own."""
        cells = np.flatnonzero(self.used)
        return Layout(cells, np.ones_like(cells), self.size)

    @cached_property
    def pairs(self) -> int:
        return self.pairs_among(np.ones((self.size, 1), bool))

    def pairs_among(self, known: Array) -> int:
        """How many pairs have both cells marked, over all columns of the marks."""
        if self.split:
            return int(
                known[self.cells[: self.split]].sum(0) @ known[self.cells[self.split :]].sum(0)
            )
        members = (known[matrix].sum(axis=0) for matrix in self.matrices)
        return sum(int((n * (n - 1)).sum()) // 2 for n in members)

    @cached_property
    def _owners(self) -> Array:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def _ranks(self) -> Array | None:
        """Where each cell stands in `cells`, unless the groups overlap."""
        if np.count_nonzero(self.used) < len(self.cells):
            return None
        ranks = np.zeros(self.size, np.intp)
        ranks[self.cells] = np.arange(len(self.cells))
        return ranks

    def _same(self, other: Layout) -> bool:
        return np.array_equal(self.counts, other.counts) and np.array_equal(self.cells, other.cells)

    def cells_within(self, other: Layout) -> bool:
        return bool(other.used[self.cells].all())

    def groups_within(self, other: Layout, *, in_order: bool = False) -> bool:
        """Whether each group is part of one of the other's."""
        if self._same(other):
            return True
        if other._ranks is None or not self.cells_within(other):
            return False
        ranks = other._ranks[self.cells]
        steps = np.diff(other._owners[ranks]) == 0
        steps &= np.diff(ranks) > 0 if in_order else np.diff(ranks) != 0
        return bool(steps[np.diff(self._owners) == 0].all())

    def pairs_within(self, other: Layout, *, in_order: bool) -> bool:
        """Whether every two cells that share a group here also share one there."""
        if other.split:
            return self.split == other.split and self._same(other)
        if self.groups_within(other, in_order=in_order):
            return True
        if other._ranks is not None or self.split or max(self.pairs, other.pairs) > _MOST_PAIRS:
            return False
        return bool(np.isin(self._codes(in_order), other._codes(in_order)).all())

    def _codes(self, in_order: bool) -> Array:
        codes = [np.zeros(0, np.intp)]
        for matrix in self.matrices:
            first, second = (matrix[k].ravel() for k in np.triu_indices(len(matrix), 1))
            if not in_order:
                first, second = np.minimum(first, second), np.maximum(first, second)
            codes.append(first * self.size + second)
        return np.concatenate(codes)

    def tiles_of(self, other: Layout) -> Array | None:
        """For each group, how many of the other's it is made of, if each is made of whole ones."""
        if other._ranks is None or not self.cells_within(other):
            return None
        total = len(other.counts)
        meetings = self._owners * total + other._owners[other._ranks[self.cells]]
        met, shared = np.unique(meetings, return_counts=True)
        if (shared != other.counts[met % total]).any():
            return None
        return np.bincount(met // total, minlength=len(self.counts))


def of_family(family: Family, scope: Scope) -> Layout:
    """The groups of a partition."""
    cut = family.cut
    nest = scope.enter(cut.outer, guard_of(cut.where)).inner.enter(cut.inner, guard_of(cut.only))
    cells = _cells(family.term, nest.inner)[np.argsort(nest.owners, kind="stable")]
    return Layout(cells, nest.counts, scope.instance.size)


def of_tuples(tuples: Tuples, scope: Scope) -> Layout:
    """What a sequence picks, each tuple as a group."""
    cut = tuples.cut
    inner = scope.enter(cut.outer + cut.inner, guard_of(cut.where + cut.only)).inner
    cells = np.stack([_cells(term, inner) for term in tuples.terms], axis=1)
    return Layout(cells.ravel(), np.full(inner.size, len(tuples.terms)), scope.instance.size)


def of_variables(names: Sequence[str], scope: Scope, *, across: bool = False) -> Layout:
    """Some variables together, as one group. Pairs `across` take one cell from the first."""
    split = scope.instance.named[names[0]].size if across else 0
    cells = np.concatenate([scope.instance.cells_of(name).ravel() for name in names])
    return Layout(cells, np.array([len(cells)]), scope.instance.size, split)


def _cells(term: Node, scope: Scope) -> Array:
    assert isinstance(term, Var | Member)
    return scope.cells(term)
