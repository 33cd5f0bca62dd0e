"""Minimal sets of comparisons that are never all false, as denial constraints are mined."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.nodes import Index, Node
from unwritten.language.trees import substitute
from unwritten.learning.rules.relations.comparisons import NONE, Comparison, comparisons, failures
from unwritten.learning.rules.relations.table import Table

_CONDITION_SIZE = 2
"""In a clause of three, two comparisons have at most this size."""

_EITHER_WAY = 0.5
"""What it adds to a comparison's size that it may also hold with the twin indices exchanged."""

_EXPECTED = 5
"""Comparisons that would seldom fail together even if they were independent make no clause."""

_FAR = 1.5
"""The count of rejections only hints at the evidence, so a clause may trail by this factor."""

_TRIES = 6


class Clause(NamedTuple):
    literals: tuple[Node, ...]
    size: float
    bounded: Node | None = None
    """Where it only sets a term against a number, that term."""


class Clauses:
    """All that hold in a table's examples and not by chance. `effort` bounds each kind of them."""

    def __init__(self, table: Table, effort: int) -> None:
        self.table, seen = table, table.seen
        self._made = comparisons(table.terms, seen, effort)
        false, by_chance = (self._failures(values) for values in (seen, table.by_chance))
        sizes = np.array([one.size for one in self._made], float)
        either_way = [
            _EITHER_WAY if NONE not in (c.b, c.c) else 3 * _EITHER_WAY for c in self._made
        ]
        self._sizes = np.concatenate([*[sizes, sizes + either_way][: 1 + table.mirrored], [0]])
        literals = self._distinct(false, by_chance)
        self.found = np.zeros((0, 3), np.intp)
        """Three literals each, of which some may be NONE."""
        if len(literals):
            self.found = self._whole(self._valid(literals, false, by_chance, effort))

    def _failures(self, values: Array) -> Array:
        """Of each comparison, then of each "either way round", and last of no literal at all."""
        false = failures(self._made, values)
        both = [false & np.roll(false, false.shape[1] // 2, axis=1)] * self.table.mirrored
        return np.vstack([false, *both, ~np.zeros((1, false.shape[1]), np.uint64)])

    def _distinct(self, false: Array, by_chance: Array) -> Array:
        """The literals from the smallest up, without those that say nothing or nothing new."""
        order = np.argsort(self._sizes[:-1], kind="stable")
        both = np.hstack([false, by_chance])[order]
        telling = both.any(axis=1) & (~false[order]).any(axis=1)
        odd = np.arange(1, 2 * both.shape[1], 2, dtype=np.uint64) ** 3
        prints = ((both ^ both >> 31) * odd).sum(axis=1)
        return order[telling][np.sort(np.unique(prints[telling], return_index=True)[1])]

    def _valid(self, literals: Array, false: Array, by_chance: Array, effort: int) -> Array:
        always = ~false[literals].any(axis=1)
        units, rest = literals[always], literals[~always]
        seen = self.table.seen
        units = units[[self._is_reached(unit, seen) for unit in units.tolist()]]
        none = np.full(len(literals), NONE)
        singles = np.column_stack([none[: len(rest)], rest])
        pairs = self._completed(singles, rest, false, by_chance, 2 * effort**2)
        conditions = rest[self._sizes[rest] <= _CONDITION_SIZE]
        both = conditions[np.column_stack(np.triu_indices(len(conditions), 1))]
        joint = false[both[:, 0]] & false[both[:, 1]]
        narrower = (joint != false[both[:, 0]]).any(axis=1) & (joint != false[both[:, 1]]).any(
            axis=1
        )
        triples = self._completed(
            both[narrower & joint.any(axis=1)], rest, false, by_chance, effort**2 // 8
        )
        for k in (0, 1):
            triples = triples[(false[triples[:, k]] & false[triples[:, 2]]).any(axis=1)]
        return np.vstack([np.column_stack([*[none[: len(units)]] * 2, units]), pairs, triples])

    def _is_reached(self, literal: int, seen: Array) -> bool:
        """One term that never comes up against another is not limited by it."""
        one = self._made[literal % len(self._made)]
        if one.relation == "!=" or one.c == NONE or literal >= len(self._made):
            return True
        gaps = np.abs(seen[one.a] + seen[one.b] * (one.b != NONE) - seen[one.c].astype(float))
        if not (gaps % 1).any():
            return bool(np.sum(gaps == (one.relation in ("<", ">"))) >= _EXPECTED)
        # Were real gaps spread evenly, a twentieth of them would be as narrow as this.
        return bool(np.mean(gaps <= np.median(gaps) / 10) >= 1 / 40)

    def _completed(
        self, starts: Array, ends: Array, false: Array, by_chance: Array, effort: int
    ) -> Array:
        """Each start with each end that never fails where it does. Small ones meet more others."""
        starts = starts[np.argsort(self._sizes[starts].sum(axis=1), kind="stable")]
        found, first = [np.zeros((0, 3), np.intp)], 0
        while first < len(starts) and (room := effort // max(first, 8)) > 8:
            some, others = starts[first : 2 * first + 8], ends[:room]
            where, tails = (false[some[:, 0]] & false[some[:, 1]]).T, false[others].T.copy()
            i, j = np.nonzero((where[0][:, None] & tails[0] | where[-1][:, None] & tails[-1]) == 0)
            often = [np.bitwise_count(side).sum(axis=0, dtype=np.int64) for side in (where, tails)]
            once = self._sizes[some[i, 1]] <= self._sizes[others[j]]
            once &= often[0][i] * often[1][j] >= _EXPECTED * 64 * len(where)
            i, j = i[once], j[once]
            for word in range(1, len(where) - 1):
                holds = where[word][i] & tails[word][j] == 0
                i, j = i[holds], j[holds]
            clauses = np.column_stack([some[i], others[j]])
            found.append(clauses[_broken(clauses, by_chance) > 0])
            first += len(some)
        return np.vstack(found)

    def _whole(self, clauses: Array) -> Array:
        """Those that need every index. The others say the same in a smaller frame."""
        bit = {position: 1 << k for k, position in enumerate(self.table.frame.positions)}
        terms, rows = self.table.terms, np.array([one[2:5] for one in self._made])
        used = np.array([*(sum(map(bit.__getitem__, term.indices)) for term in terms), 0])[rows]
        decided = np.array([*(not term.fixed for term in terms), False])[rows]
        counting = np.array([*(term.form == "index" for term in terms), False])[rows]

        def of_literals(indices: Array) -> Array:
            each = np.bitwise_or.reduce(indices, axis=1)
            return np.concatenate([*[each] * (1 + self.table.mirrored), [0]]).take(clauses)

        by_variables = of_literals(used * (decided | counting) * decided.any(axis=1)[:, None])
        whole = np.bitwise_or.reduce(by_variables, axis=1) == sum(bit.values())
        # Two indices meet in one comparison, or else each has a rule of its own.
        meet = (of_literals(used) == sum(bit.values())).any(axis=1) | (len(bit) != 2)
        # What is said of one term alone is a bound, and has to stand the test of one.
        alone = np.where(rows[:, 1:].max(axis=1) == NONE, rows[:, 0], NONE)
        term = np.concatenate([*[alone] * (1 + self.table.mirrored), [NONE]])[clauses]
        return clauses.compress(
            whole & meet & ((term[:, 1] != term[:, 2]) | (term[:, 1] == NONE)), axis=0
        )

    def best(self, null_samples: Array, holds: Callable[[Clause], bool]) -> Iterator[Clause]:
        """For each size the one that rejects most, unless a smaller one rejects far more.

        `holds` is the test against all examples. What fails it is struck off.
        """
        false = self._failures(null_samples)
        broken, sizes = _broken(self.found, false), self._sizes[self.found].sum(axis=1)
        record, refuted = 0, []
        for step in np.unique(np.ceil(2 * sizes[broken > 0])).tolist():
            rivals = np.flatnonzero((np.ceil(2 * sizes) == step) & (_FAR * broken > record))
            for k in rivals[np.lexsort((sizes[rivals], -broken[rivals]))[:_TRIES]].tolist():
                if holds(clause := self._clause(self.found[k], sizes[k])):
                    record = max(record, broken[k])
                    yield clause
                    break
                refuted.append(k)
        self.found = np.delete(self.found, refuted, axis=0)

    def _clause(self, numbers: Array, size: float) -> Clause:
        terms, literals = self.table.terms, list[Node]()
        parts: list[Comparison] = []
        for number in numbers[numbers != NONE].tolist():
            parts.append(self._made[number % len(self._made)])
            literals.append(parts[-1].formula(terms))
            if number >= len(self._made):
                literals.append(self.mirror(literals[-1]))
        bounds = len(literals) == 1 and parts[0].c == NONE and parts[0].relation in ("<=", ">=")
        return Clause(tuple(literals), size, parts[0].left(terms) if bounds else None)

    def mirror(self, node: Node) -> Node:
        a, b = (position.index.name for position in self.table.frame.twins[0])
        return substitute(node, {a: Index(b), b: Index(a)})


def _broken(clauses: Array, false: Array) -> Array:
    """In how many columns each clause fails."""
    counts = [
        np.bitwise_count(false[a] & false[b] & false[c]).sum(axis=1, dtype=np.int64)
        for part in np.array_split(clauses, len(clauses) // 4096 + 1)
        for a, b, c in [part.T]
    ]
    return np.concatenate(counts)
