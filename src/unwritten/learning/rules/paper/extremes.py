"""What the solutions of one instance show of a quantity (Eq. 1 to 5), and what domains allow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.evaluation.intervals import span
from unwritten.evaluation.places import touching
from unwritten.evaluation.program import chunks, ground
from unwritten.evaluation.scope import Scope
from unwritten.learning.rules.paper.layouts import Layout
from unwritten.learning.rules.paper.quantities import Cells, Quantity
from unwritten.learning.rules.paper.ranges import ON_PAIRS, over_intervals, over_values
from unwritten.learning.rules.sample import Sample

LOWER, UPPER = -1, 1
"""A lower bound is treated as an upper bound on the negated quantity."""

DECIMALS = 9
"""Bounds on real numbers are rounded outward to this many places."""

_MOST_LISTED = 4_000_000
"""Places that have to be listed one by one, beyond the cells of the instance."""

_CHUNK_ENTRIES = 500_000


@dataclass
class Extremes:
    """The greatest values of a signed quantity. A group in an example gives one value."""

    possible: float
    """The greatest that the domains allow."""
    counts: Counter[float] = field(default_factory=Counter)
    """How often the top values occurred. The first two are complete."""

    @property
    def top(self) -> float:
        return max(self.counts, default=-inf)

    def note(self, values: Array) -> None:
        for _ in range(2):
            top = values.max(initial=-inf).item()
            if top > -inf:
                lower = values < top
                self.counts[top] += values.size - int(np.count_nonzero(lower))
                values = values[lower]


class Observer:
    """Measures quantities on all solutions of one instance."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.examples = instance, instance.solutions
        self.scope = Scope(instance, most_rows=_MOST_LISTED + 10 * instance.size)
        self.low, self.high = (end.astype(float) for end in instance.domains)
        self._layouts: dict[Cells, Layout] = {}

    @cached_property
    def worth(self) -> float:
        """How much one solution counts: less where they resemble each other."""
        sample = Sample(self.instance, None, np.random.default_rng(0))
        return sample.weight / len(sample.chosen)

    def layout(self, quantity: Quantity) -> Layout:
        assert quantity.cells is not None
        if quantity.cells not in self._layouts:
            self._layouts[quantity.cells] = quantity.cells(self.scope)
        layout = self._layouts[quantity.cells]
        return layout.singly if quantity.operation == "x" else layout

    def matrices(self, quantity: Quantity) -> list[Array]:
        """The groups in which the expression has a value."""
        fewest = 2 if quantity.operation in ON_PAIRS else 1
        return [matrix for matrix in self.layout(quantity).matrices if len(matrix) >= fewest]

    def places(self, quantity: Quantity) -> Scope:
        return self.scope.enter(quantity.measure.loops, quantity.measure.guard).inner

    def span(self, quantity: Quantity) -> tuple[float, float]:
        """The range over whole variables. It refuses numbers too large to be exact."""
        listed = quantity.operation in (None, "sum")
        return span(quantity.measure.term, self.places(quantity) if listed else self.scope)

    def possible(self, quantity: Quantity, low: Array, high: Array) -> tuple[float, float]:
        """The range of one of the paper's expressions, where cells lie in these intervals."""
        assert quantity.operation is not None
        least, most, split = inf, -inf, self.layout(quantity).split
        for cells in self.matrices(quantity):
            lows, highs = over_intervals(quantity.operation, low[cells], high[cells], split)
            least, most = min(least, lows.min().item()), max(most, highs.max().item())
        return least, most

    def extremes(self, quantity: Quantity) -> dict[int, Extremes]:
        least, most = self.span(quantity)
        real = isinstance(least, float)
        if quantity.operation is not None:
            least, most = self.possible(quantity, self.low, self.high)
        sides = {LOWER: Extremes(-least), UPPER: Extremes(most)}
        for lows, highs in (
            self._by_group(quantity) if quantity.operation else self.values(quantity)
        ):
            if quantity.operation == "sum" and self.layout(quantity).counts.min() == 0:
                lows, highs = np.append(lows, 0), np.append(highs, 0)
            sides[LOWER].note(outward(-lows) if real else -lows)
            sides[UPPER].note(outward(highs) if real else highs)
        return sides

    def _by_group(self, quantity: Quantity) -> Iterator[tuple[Array, Array]]:
        assert quantity.operation is not None
        matrices, unknown = self.matrices(quantity), self.examples.open
        width = max(1, _CHUNK_ENTRIES // max(1, sum(matrix.size for matrix in matrices)))
        for first in range(0, len(self.examples), width) if matrices else ():
            some, found = slice(first, first + width), []
            for cells in matrices:
                low = high = self.examples.values[cells, some].astype(float)
                if unknown is not None:
                    low, high = _emptied(low, unknown[cells, some])
                found.append(
                    over_values(quantity.operation, low, high, self.layout(quantity).split)
                )
            lows, highs = zip(*found, strict=True)
            yield np.concatenate(lows), np.concatenate(highs)

    def values(self, quantity: Quantity) -> Iterator[tuple[Array, Array]]:
        """Any quantity as (place, example), a few examples at a time, as intervals."""
        term, scope, unknown = quantity.measure.term, self.places(quantity), self.examples.open
        for first, values in chunks(ground(term, scope), self.examples.values):
            low = high = values.astype(float)
            if unknown is not None:
                columns = range(first, first + values.shape[1])
                hidden = [
                    touching(term, scope, self.examples.values[:, k], unknown[:, k])
                    for k in columns
                ]
                low, high = _emptied(low, np.stack(hidden, axis=1))
            yield low, high

    def local_rules(self, quantity: Quantity) -> int:
        """How many bounds on particular cells one first-order bound stands for."""
        if quantity.operation is None:
            return self.places(quantity).size
        layout = self.layout(quantity)
        return layout.pairs if quantity.operation in ON_PAIRS else len(layout.counts)

    def tests(self, quantity: Quantity) -> int:
        """How often the solutions put a bound to the test, leaving out what is open."""
        if self.examples.open is None:
            return self.local_rules(quantity) * len(self.examples)
        if quantity.operation not in ON_PAIRS:
            ends = self._by_group(quantity) if quantity.operation else self.values(quantity)
            return sum(int(np.count_nonzero(lows < inf)) for lows, _ in ends)
        return self.layout(quantity).pairs_among(~self.examples.open)


def _emptied(values: Array, unknown: Array) -> tuple[Array, Array]:
    return np.where(unknown, inf, values), np.where(unknown, -inf, values)


def outward(values: Array) -> Array:
    """Real values rounded up, but for the noise in their last bits."""
    with np.errstate(invalid="ignore"):
        scaled = values * 10.0**DECIMALS
        rounded = np.ceil(scaled - 1e-12 * np.abs(scaled)) / 10.0**DECIMALS
    return np.where(np.isfinite(scaled), rounded, values)
