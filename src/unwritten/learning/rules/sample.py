"""The examples of one instance that the search works on, and what a measure reads in them."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.intervals import span
from unwritten.evaluation.places import reads, touching
from unwritten.evaluation.program import Batch, Step, chunks, ground
from unwritten.evaluation.scope import Scope
from unwritten.learning.rules.grammar.parts import Measure

MOST_EXAMPLES = 64
"""The search looks at this many examples of an instance. A rule is then held against all."""

MOST_WEIGHT = 40
"""Null samples cannot tell rates apart that only more examples than this would show."""

_KEPT_ENTRIES = 20_000


class Lines(NamedTuple):
    """A variable seen as a grid: a line for each person or thing, and the columns across them."""

    variable: str
    axis: int
    line: Array
    column: Array
    """For each cell of the instance, its line and its column, or -1 outside the variable."""


class Sample:
    """Some solutions of an instance, and how many independent examples they are worth."""

    def __init__(self, instance: Instance, lines: Lines | None, rng: np.random.Generator) -> None:
        self.instance, self.lines = instance, lines
        self.scope = Scope(instance, most_rows=max(60_000, 10 * instance.size))
        self.chosen = _some(instance.solutions, rng)
        self.examples = instance.solutions.select(self.chosen)
        self.values, self.batch = self.examples.values, Batch(self.examples.values)
        self.distances = distances(self.values)
        self.weight = _independent(self.values, self.distances)
        self.negatives = _negatives(instance, rng)
        self._readings: dict[Measure, Reading | None] = {}

    def reading(self, measure: Measure) -> Reading | None:
        """None if the measure makes no sense on this instance, or is too large to try."""
        if measure not in self._readings:
            try:
                self._readings[measure] = Reading(measure, self)
            except (RuleError, TooLargeError):
                self._readings[measure] = None
        return self._readings[measure]


class Reading:
    """A measure on one instance: its places, and its value there in each example."""

    def __init__(self, measure: Measure, sample: Sample) -> None:
        self.measure, self.sample = measure, sample
        self.scope = sample.scope.enter(measure.loops, measure.guard).inner
        self._known: Array | None = None
        if sample.examples.open is not None:
            known = self.known(sample.examples)
            if not known.all():
                usable = np.flatnonzero(known.any(axis=1))
                self.scope, self._known = self.scope.select(usable), known[usable]
        self.places = self.scope.size
        self.step: Step = ground(measure.term, self.scope)
        self._values: Array | None = None

    def of(self, batch: Batch) -> Array:
        """The measure as (place, example), in any assignments."""
        values = batch(self.step)
        return values.view(np.int8) if self.measure.relations and values.dtype == bool else values

    @property
    def values(self) -> Array:
        """The measure in the sample. Where a place reads an open cell, another example serves."""
        if self._values is not None:
            return self._values
        values = self.of(self.sample.batch)
        if self._known is not None:
            stand_in = np.take_along_axis(values, self._known.argmax(axis=1)[:, None], axis=1)
            values = np.where(self._known, values, stand_in)
        if values.size <= _KEPT_ENTRIES:
            self._values = values
        return values

    def remember(self, columns: Array) -> None:
        """Take note of the values in examples outside the sample."""
        self._values = np.concatenate([self.values, columns], axis=1)

    def everywhere(self) -> list[tuple[int, Array]]:
        """The measure in all solutions of the instance, a few at a time."""
        return list(chunks(self.step, self.sample.instance.solutions.values))

    def known(self, examples: Examples) -> Array:
        """Which places read no open cell, in each example."""
        known = np.ones((self.scope.size, len(examples)), bool)
        if examples.open is not None:
            for k in np.flatnonzero(examples.open.any(axis=0)):
                column, marked = examples.values[:, k], examples.open[:, k]
                known[:, k] = ~touching(self.measure.term, self.scope, column, marked)
        return known

    @cached_property
    def span(self) -> tuple[float, float]:
        return span(self.measure.term, self.scope)

    @property
    def cells(self) -> tuple[Array, Array]:
        """Places and the cells that they read, as two parallel arrays."""
        return reads(self.measure.term, self.scope, self.sample.values[:, 0])

    @cached_property
    def line(self) -> Array | None:
        """The line that each place lies in, if each lies in one."""
        if self.sample.lines is None:
            return None
        places, cells = self.cells
        lines, found = self.sample.lines.line[cells], np.zeros(self.places, np.intp)
        found[places] = lines
        return found if (found[places] == lines).all() and (lines >= 0).all() else None


def lines_of(instance: Instance, name: str, axis: int) -> Lines:
    cells = np.moveaxis(instance.cells_of(name), axis, 0)
    cells = cells.reshape(len(cells), -1)
    line, column = np.full((2, instance.size), -1)
    line[cells], column[cells] = np.indices(cells.shape)
    return Lines(name, axis, line, column)


def _some(examples: Examples, rng: np.random.Generator) -> Array:
    if len(examples) <= MOST_EXAMPLES:
        return np.arange(len(examples))
    return np.sort(rng.choice(len(examples), MOST_EXAMPLES, replace=False))


def _negatives(instance: Instance, rng: np.random.Generator) -> Array:
    """The non-solutions that only a rule can explain: complete, and true to the given cells."""
    examples, given = instance.non_solutions, instance.given
    if not len(examples):
        return np.zeros((instance.size, 0), instance.dtype)
    usable = np.ones(len(examples), bool) if examples.open is None else ~examples.open.any(axis=0)
    if given is not None:
        differ = examples.values != given.values
        usable &= ~(differ if given.open is None else differ & ~given.open).any(axis=0)
    most = max(MOST_EXAMPLES, 200_000 // instance.size)
    return examples.values.take(rng.permutation(np.flatnonzero(usable))[:most], axis=1)


def distances(values: Array) -> Array:
    """For each two assignments, the share of cells in which they differ."""
    values = values[:: max(1, len(values) // 200) | 1]
    differ = values[:, :, None] != values[:, None, :]
    return np.asarray(differ.view(np.uint8).sum(axis=0, dtype=np.uint16) / len(values))


def _independent(values: Array, apart: Array) -> float:
    """An example counts in full if it is half as far from the earlier ones as chance would be."""
    shares = np.unique(values[:, :8], return_counts=True)[1] / values[:, :8].size
    by_chance = max(1 - float(shares @ shares), 1e-9)
    nearest = np.where(np.tri(len(apart), k=-1, dtype=bool), apart, 1.0).min(axis=1)
    return min(MOST_WEIGHT, float(np.minimum(1, (2 * nearest / by_chance) ** 2).sum()))
