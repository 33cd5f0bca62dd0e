"""The measures of a team's rhythm. Each gives every cell one outcome, from it and the days before.

The same kernels count the past when learning, a draft when checking, and each proposal when
annealing. Their first axis is time, and any others are carried along.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import TypeAlias, assert_never

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.grid import DAY_KINDS, Grid
from unwritten.theory import Measure, Rhythm

Names: TypeAlias = tuple[str | None, ...]
"""What one part of an outcome may be. `None` stands for a void cell, which counts for nothing."""

STATES: Names = ("rest", "work", None)
_TODAY: Names = ("ends", "goes on", None)
_MOST_OUTCOMES = 300_000


class Outcomes:
    """The outcomes of one measure, numbered. Its contexts are kinds of day, or there is one."""

    def __init__(self, measure: Measure, grid: Grid, horizon: int) -> None:
        self.measure, self.horizon = measure, horizon
        absences = grid.variable.inputs
        codes: Names = (*(None if label in absences else label for label in grid.labels), None)
        lengths: Names = tuple(str(k) for k in range(1, horizon + 1))
        parts: dict[Measure, tuple[Names, ...]] = {
            "stretches": (STATES, lengths, STATES),
            "runs": (codes, lengths, _TODAY),
            "successions": (codes, codes),
            "patterns": (codes, codes, codes),
            "changes": (STATES, STATES, ("other", "same")),
            "codes": (codes,),
        }
        self.parts = parts[measure]
        self.size = math.prod(map(len, self.parts))
        self.contexts: tuple[str, ...] = ("any",)
        self.context = np.zeros(len(grid.days), int)
        if measure == "changes":
            self.contexts, self.context = DAY_KINDS, grid.kinds
        elif measure == "codes":
            self.contexts, self.context = ("weekday", "weekend"), grid.weekend.astype(int)

    @property
    def affordable(self) -> bool:
        return self.size <= _MOST_OUTCOMES

    @cached_property
    def counted(self) -> Array:
        """Which outcomes read no void cell."""
        return self.without(frozenset([None]))

    def key(self, context: int, outcome: int) -> tuple[str, ...]:
        at = np.unravel_index(outcome, tuple(map(len, self.parts)))
        return self.contexts[context], *(str(p[k]) for p, k in zip(self.parts, at, strict=True))

    def table(self, rhythm: Rhythm) -> Array:
        """The shares by (context, outcome). Those of codes that this grid lacks are left out."""
        axes = [{name: k for k, name in enumerate(p)} for p in (self.contexts, *self.parts)]
        shares = np.zeros([len(p) for p in (self.contexts, *self.parts)])
        for key, share in rhythm.shares:
            at = tuple(axis.get(name, -1) for axis, name in zip(axes, key, strict=False))
            if len(key) == len(axes) and -1 not in at:
                shares[at] = share
        return shares.reshape(len(self.contexts), -1)

    def without(self, names: frozenset[str | None]) -> Array:
        """Which outcomes have none of these in any part."""
        mask = np.ones((), bool)
        for part in self.parts:
            mask = np.logical_and.outer(mask, [name not in names for name in part])
        return mask.ravel()

    def of(self, cells: Cells) -> Array:
        """The outcome at each cell but those of the first two days."""
        codes, states, width = cells.codes, cells.states, len(cells.grid.labels) + 1
        match self.measure:
            case "stretches":
                length = _lengths(states, self.horizon)[1:-1]
                outcome = (states[1:-1] * self.horizon + length) * 3 + states[2:]
            case "runs":
                length = _lengths(codes, self.horizon)[1:-1]
                today = cells.same + (states[2:] >> 1) * (2 - cells.same)
                outcome = (codes[1:-1].astype(np.int32) * self.horizon + length) * 3 + today
            case "successions":
                outcome = cells.pairs[1:]
            case "patterns":
                outcome = cells.pairs[:-1] * width + codes[2:]
            case "changes":
                outcome = (states[1:-1] * 3 + states[2:]) * 2 + cells.same
            case "codes":
                outcome = codes[2:]
            case _:
                assert_never(self.measure)
        return np.asarray(outcome)

    def in_grid(self, grid: Grid) -> Array:
        """The outcome at every cell of a grid, which may follow on from the period before."""
        return self.of(Cells(grid, grid.with_lead(self.horizon + 2)))[self.horizon :]


class Cells:
    """Some lines of a grid, with what several measures share worked out once."""

    def __init__(self, grid: Grid, codes: Array) -> None:
        self.grid, self.codes = grid, codes
        table = grid.works.astype(np.int16)
        table[-1] = STATES.index(None)
        self.states: Array = table.take(codes)
        self.same: Array = (codes[2:] == codes[1:-1]).astype(np.int16)
        self.pairs: Array = codes[:-1].astype(np.int32) * len(table) + codes[1:]


def run_lengths(values: Array) -> Array:
    """For each cell, on how many days running its line has held that value."""
    days = np.arange(len(values), dtype=np.int16).reshape(-1, *[1] * (values.ndim - 1))
    starts = np.zeros(values.shape, np.int16)
    np.multiply(values[1:] != values[:-1], days[1:], out=starts[1:])
    for shift in (2**k for k in range(len(values).bit_length())):
        # A running maximum by doubling, which is several times faster than `accumulate`.
        starts[shift:] = np.maximum(starts[shift:], starts[:-shift])
    return days + 1 - starts


def _lengths(values: Array, horizon: int) -> Array:
    return np.minimum(run_lengths(values), horizon) - 1
