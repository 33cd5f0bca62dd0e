"""Null samples by Markov chains of random edits.

Chains start at the examples, and accept only edits that keep those rules.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.program import Batch
from unwritten.language.build import ONE, ZERO
from unwritten.language.nodes import Arithmetic, Compare, Var
from unwritten.language.trees import is_fixed
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.definitions import Definition
from unwritten.learning.rules.sample import Sample, distances
from unwritten.learning.rules.sampling.edits import FRESH, Edit, Editor, Extent

_COMPARED = 32
_BY_LINE_FROM = 150
"""From this many cells, all lines of a grid are edited at once and accepted one by one."""


class Move(NamedTuple):
    propose: Callable[[Array], tuple[Array, Array | None]]
    """New assignments and, for edits by line, the line that each stands or falls with."""
    wide: bool = False
    keenness: float = 1


class Test(NamedTuple):
    """A rule as the walk applies it. What the starting example breaks is excused."""

    rule: Candidate
    excused: Array | None


class Walk:
    """The chains of one instance, a column each."""

    def __init__(
        self, k: int, sample: Sample, definitions: Sequence[Definition], rng: np.random.Generator
    ) -> None:
        self.k, self.sample, self.definitions, self.rng = k, sample, definitions, rng
        instance = sample.instance
        room = (10_000 if self.by_line else 30_000) // instance.size
        self.count = int(np.clip(room, 8 if instance.size > 8_000 else 16, 64) + 3) // 8 * 8
        self.starts: Array = sample.values.take(
            np.arange(self.count) % sample.values.shape[1], axis=1
        )
        defined = {definition.cell.name for definition in definitions}
        self.editors = {
            v.name: Editor(v, np.ascontiguousarray(self._tensor(sample.values, v.name)), rng)
            for v in instance.variables
            if v.name not in defined
        }
        self.moves = [*self._moves(), *self._moves_by_line()]
        self.tests: list[Test] = []
        self.steps = 0
        """How far the chains have come since a rule last sent them back."""
        self._tried, self._taken = np.zeros((2, len(self.moves)))
        self._hope = np.zeros(len(self.moves))
        """How well each move did under earlier rules. One failure now should not rule it out."""
        self._ties: list[tuple[Array, Array]] = []
        self._columns: dict[Candidate, Array] = {}
        self._weighed: tuple[Batch | None, float] = None, sample.weight
        self._inputs: Array | None = None
        first, *others = instance.variables
        if first.inputs and not others:
            # Leave is entered beforehand, so chance has no say in it.
            self._inputs = np.isin(first.labels or (), first.inputs)
        fresh = self.starts.copy()
        for name, editor in self.editors.items():
            self._tensor(fresh, name)[...] = editor.random(*editor.shape, self.count)
        self.nulls = self.random = Batch(self._completed(fresh, self.starts))
        self._objectives = [
            limit for d in definitions if (limit := d.optimised(k, self.nulls.values)) is not None
        ]

    def under(self, rules: Sequence[Candidate]) -> Walk:
        """The same chains under other rules. Those that break a new one start again."""
        walk = copy(self)
        known = {test.rule: test for test in self.tests}
        walk.starts = self._clean_starts([rule for rule in rules if rule not in known])
        starts, values = Batch(walk.starts), self.nulls.values
        walk.tests, walk._ties = [], [tie for rule in rules if (tie := self._tie(rule))]
        for rule in (rule for rule in rules if rule.readings[self.k].places):
            if rule not in known:
                broken = rule.broken(self.k, starts)
                known[rule] = Test(rule, broken if broken.any() else None)
            walk.tests.append(known[rule])
        walk._tried, walk._taken = np.zeros((2, len(self.moves)))
        walk._hope = (self._taken + self._hope) / (self._tried + 1)
        if len(known) > len(self.tests):
            alone = np.arange(self._line_count) if self.by_line else None
            walk.nulls = Batch(walk._accepted(walk.starts, values, alone)[0])
            moved, still = (int((v != self.starts).sum()) for v in (values, walk.nulls.values))
            walk.steps = int(self.steps * (still / max(moved, 1)) ** 2)
        return walk

    def _clean_starts(self, new_rules: Sequence[Candidate]) -> Array:
        """Chains move off the examples that break a new rule, unless all of them do."""
        wrong, batch = np.zeros(self.count, bool), Batch(self.starts)
        for rule in new_rules:
            if rule.readings[self.k].places:
                wrong |= rule.broken(self.k, batch).any(axis=0)
        if not 0 < wrong.mean() < 1 or any(test.excused is not None for test in self.tests):
            return self.starts
        starts = self.starts.copy()
        starts[:, wrong] = starts[:, np.resize(np.flatnonzero(~wrong), wrong.sum())]
        return starts

    def restarted(self, nulls: Array) -> Walk:
        """The walk with some chains moved to assignments from elsewhere, which meet its rules."""
        walk, values = copy(self), self.nulls.values.copy()
        moved = np.arange(self.count * 3 // 4)
        values[:, moved] = nulls[:, moved % nulls.shape[1]]
        walk.nulls = Batch(values)
        return walk

    def advance(self, steps: int) -> None:
        """Try each kind of edit once, and from then on mostly those that get through."""
        if not self.tests and not self._objectives and self.nulls is self.random:
            self.steps += max(steps, 0)
            return
        values = self.nulls.values
        while steps > 0 and self.moves:
            order = np.flatnonzero(self._tried == 0)
            if len(order):
                order = self.rng.permutation(order)
            else:
                rates = np.sqrt((self._taken + self._hope / 8) / self._tried)
                odds = 0.04 + rates * [
                    move.keenness * (0.25 if move.wide else 1) for move in self.moves
                ]
                order = self.rng.choice(len(odds), min(steps, 16), p=odds / odds.sum())
            for number in order[:steps].tolist():
                proposed, partners = self.moves[number].propose(values)
                values, taken = self._accepted(values, self._completed(proposed, values), partners)
                self._tried[number] += 1
                self._taken[number] += taken
                self.steps, steps = self.steps + 1, steps - 1
        self.nulls = Batch(values)

    @property
    def weight(self) -> float:
        """What the examples are worth against these null samples.

        Examples that are more alike than these share a history, as those of one solver run do.
        That is the design effect of a clustered sample, and it is allowed for in the same way.
        """
        examples, weight = len(self.sample.distances), self.sample.weight
        if weight > 2 and self._weighed[0] is not self.nulls:
            among_nulls = distances(self.nulls.values[:, :_COMPARED])
            nulls = among_nulls.sum() / (len(among_nulls) * (len(among_nulls) - 1))
            ours = self.sample.distances.sum() / (examples * (examples - 1))
            alike = max(0.0, 0.97 - ours / nulls) if nulls else 0.0
            self._weighed = self.nulls, weight / (1 + (weight - 1) * alike)
        return self._weighed[1]

    @property
    def stuck(self) -> bool:
        """Whether little but symmetries gets through."""
        narrow = [not move.wide for move in self.moves]
        return bool(self._taken[narrow].sum() < 0.05 * self._tried[narrow].sum())

    def _completed(self, proposed: Array, before: Array) -> Array:
        """The proposal with all that follows from it: given cells, ties and defined variables."""
        instance = self.sample.instance
        for a, b in self._ties:
            proposed[b] = np.where(proposed[a] != before[a], proposed[a], proposed[b])
            proposed[a] = proposed[b]
        if (given := instance.given) is not None:
            proposed = np.where(False if given.open is None else given.open, proposed, given.values)
        if self._inputs is not None:
            proposed = np.where(self._inputs[proposed] | self._inputs[before], before, proposed)
        if any(variable.cell_domains for variable in instance.variables):
            proposed = np.clip(proposed, *(end[:, None] for end in instance.domains))
        for definition in self.definitions:
            definition.recompute(self.k, proposed)
        return proposed

    def _tie(self, rule: Candidate) -> tuple[Array, Array] | None:
        """The cells that a rule makes equal. No edit of one of them alone could get through."""
        equal = rule.relation in (">=", "==") and rule.bound == ONE
        zero = rule.relation == "==" and rule.bound == ZERO
        match rule.measure.term:
            case Compare("==", Var() as a, Var() as b) if equal:
                pass
            case Arithmetic("-", Var() as a, Var() as b) if zero:
                pass
            case _:
                return None
        scope = rule.readings[self.k].scope
        return (scope.cells(a), scope.cells(b)) if all(map(is_fixed, a.at + b.at)) else None

    def _accepted(self, old: Array, new: Array, partners: Array | None) -> tuple[Array, float]:
        """The assignments after a proposal, and how many edits a chain took on average."""
        tests = self.tests
        if partners is not None:
            new, tests = self._accepted_by_line(old, new, partners)
        changed = new != old
        good, batch = _anywhere(changed), Batch(new)
        for cell, least, most in self._objectives:
            good &= (new[cell] >= least) & (new[cell] <= most)
        for test in tests:
            good &= ~_anywhere(self._broken(test, batch))
            if not good.any():
                return old, 0
        if partners is None:
            return np.where(good, new, old), np.count_nonzero(good) / self.count
        taken = np.count_nonzero(_anywhere(self._grid(changed)) & good) / self.count
        return np.where(good, new, old), taken

    def _accepted_by_line(
        self, old: Array, new: Array, partners: Array
    ) -> tuple[Array, list[Test]]:
        """The proposal without the lines that break a rule, and the rules to test it on again."""
        lines = self.sample.lines
        assert lines is not None
        bad, across, batch = np.zeros((len(partners) + 1, self.count), bool), [], Batch(new)
        for test in self.tests:
            if (line := test.rule.readings[self.k].line) is None:
                across.append(test)
            else:
                places, chains = divmod(np.flatnonzero(self._broken(test, batch)), self.count)
                bad[line[places], chains] = True
        bad[:-1] |= bad[partners]
        new = np.where(bad[lines.line], old, new)
        if across:
            batch, changed = Batch(new), self._grid(new != old)
            blame = sum(self._reach(t.rule) @ self._broken(t, batch) for t in across)
            bad[:-1] = _anywhere(changed & (blame > 0))
            bad[:-1] |= bad[partners]
            new = np.where(bad[lines.line], old, new)
        return new, across

    def _reach(self, rule: Candidate) -> Array:
        """Which columns of the grid each place of a rule reads, as (column, place)."""
        if rule not in self._columns:
            lines, reading = self.sample.lines, rule.readings[self.k]
            assert lines is not None
            width = int(lines.column.max()) + 1
            reach = np.zeros((width + 1, reading.places), np.float32)
            places, cells = reading.cells
            reach[lines.column[cells], places] = 1
            self._columns[rule] = reach[:-1]
        return self._columns[rule]

    def _broken(self, test: Test, batch: Batch) -> Array:
        broken = test.rule.broken(self.k, batch)
        return broken if test.excused is None else broken & ~test.excused

    def _tensor(self, values: Array, name: str) -> Array:
        instance = self.sample.instance
        first, variable = instance.offsets[name], instance.named[name]
        return values[first : first + variable.size].reshape(*variable.shape, values.shape[1])

    def _grid(self, values: Array) -> Array:
        """The lined variable as (line, column, chain)."""
        lines = self.sample.lines
        assert lines is not None
        tensor = np.moveaxis(self._tensor(values, lines.variable), lines.axis, 0)
        return tensor.reshape(len(tensor), -1, self.count)

    @property
    def _line_count(self) -> int:
        return 0 if self.sample.lines is None else int(self.sample.lines.line.max()) + 1

    @property
    def by_line(self) -> bool:
        instance, lines = self.sample.instance, self.sample.lines
        large = instance.kind == "schedule" or instance.size >= _BY_LINE_FROM
        alone = len(instance.variables) == 1 and len(instance.variables[0].shape) == 2
        return lines is not None and large and alone and self._line_count > 1

    def _moves(self) -> Iterator[Move]:
        for name, editor in self.editors.items():
            yield from (
                Move(partial(self._edited, e, [name]), e.wide, e.keenness) for e in editor.edits()
            )
            alike = [other for other, e in self.editors.items() if e.shape == editor.shape]
            for edit in editor.moves() if len(alike) > 1 and name == alike[0] else ():
                yield Move(partial(self._edited, edit, alike), edit.wide, edit.keenness)

    def _edited(self, edit: Edit, names: list[str], values: Array) -> tuple[Array, None]:
        values, state = values.copy(), self.rng.bit_generator.state if len(names) > 1 else None
        for name in names:
            if state is not None:
                self.rng.bit_generator.state = state  # The same edit in each variable.
            tensor = self._tensor(values, name)
            tensor[...] = edit.apply(tensor)
        return values, None

    def _moves_by_line(self) -> Iterator[Move]:
        if not self.by_line:
            return
        (whole,), lines = self.editors.values(), self.sample.lines
        assert lines is not None
        examples = np.moveaxis(whole.examples, lines.axis, 1)
        editor = Editor(whole.variable, examples.reshape(len(examples), -1), self.rng)
        for edit in editor.edits():
            yield Move(partial(self._edited_by_line, edit), keenness=edit.keenness)
        extents: tuple[Extent, ...] = ("one", "two", "stretch", "tail")
        yield from (
            Move(partial(self._traded, editor, extent), keenness=FRESH) for extent in extents
        )

    def _edited_by_line(self, edit: Edit, values: Array) -> tuple[Array, Array]:
        values = values.copy()
        grid = self._grid(values).swapaxes(0, 1)
        grid[...] = edit.apply(grid.reshape(len(grid), -1)).reshape(grid.shape)
        return values, np.arange(grid.shape[1])

    def _traded(self, editor: Editor, extent: Extent, values: Array) -> tuple[Array, Array]:
        """The lines pair up and exchange some cells, which leaves each column with its values."""
        values = values.copy()
        grid = self._grid(values).swapaxes(0, 1)
        order, partners = self.rng.permutation(grid.shape[1]), np.arange(grid.shape[1])
        half = len(order) // 2
        one, other = order[:half], order[half : 2 * half]
        partners[one], partners[other] = other, one
        a, b = grid[:, one], grid[:, other]
        chosen = editor.mask((extent,), a.reshape(len(a), -1)).reshape(a.shape)
        grid[:, one], grid[:, other] = np.where(chosen, b, a), np.where(chosen, a, b)
        return values, partners


def _anywhere(flags: Array) -> Array:
    """`any` over the last axis but one. Eight chains go in a word, which is many times faster."""
    words = np.ascontiguousarray(flags).view(np.uint64)
    return np.asarray(np.bitwise_or.reduce(words, axis=-2).view(bool))
