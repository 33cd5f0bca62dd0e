"""Usual rosters for one draft: a first one, others unlike it, and the finish on a mended one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.boundary import Boundary
from unwritten.evaluation.usual.grid import Grid
from unwritten.solving.annealing.annealer import Annealer
from unwritten.solving.drafts import Draft
from unwritten.theory import Theory


class Planner:
    """Its answers keep the rules if annealing finds a way, so the caller has to check them."""

    def __init__(
        self,
        theory: Theory,
        instance: Instance,
        draft: Draft,
        before: Instance | None,
        boundary: Boundary | None,
        seed: int,
    ) -> None:
        variable = instance.variables[0]
        codes = [code for code in variable.labels or () if code not in variable.inputs]
        filler = (variable.labels or ()).index(variable.off if variable.off in codes else codes[0])
        self.values = values = np.where(draft.open, filler, draft.values).astype(instance.dtype)
        self.grid = Grid.of(instance, Examples(values[:, None])).after(before)
        self.theory, self.boundary, self.rng = theory, boundary, np.random.default_rng(seed)
        self.free = draft.open[self.grid.cells] & (self.grid.codes != self.grid.void)
        self.annealer = Annealer(theory, self.grid, self.free, boundary)

    def plan(self, deadline: float, unlike: Sequence[Array] = (), bits: float = 0) -> Array:
        """Each cell that is the same as in an earlier answer costs `bits` more."""
        column, annealer = self.values.copy(), self.annealer
        guess = annealer.first_guess(self.rng)
        column[self.grid.cells[self.free]] = guess[self.free]
        bias = annealer.bias.copy()
        for earlier in unlike:
            codes = earlier[self.grid.cells]
            annealer.favour(codes, -bits * self.grid.works[codes])
        column = annealer.anneal(column, self.rng, deadline)
        annealer.bias = bias
        return column

    def finish(self, column: Array, deadline: float) -> Array:
        """A valid answer, made more usual by moves that keep it valid."""
        return self.annealer.anneal(column, self.rng, deadline, strict=True)

    def single_changes(self, column: Array) -> Array:
        """By (cell, code), the surprise that this one change would add, leaving cover aside."""
        levels = structs.replace(self.theory.levels, covers=())
        alone = Annealer(Theory(self.theory.signature, levels=levels), self.grid, self.free, None)
        rises = np.zeros((len(column), self.grid.void))
        rises[self.grid.cells] = alone.single_changes(column)
        return rises
