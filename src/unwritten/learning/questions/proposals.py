"""Assignments to ask about: a ladder of edits from near the examples to far, and the solver's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.errors import TooLargeError
from unwritten.language.nodes import Node
from unwritten.learning.breaches import Breaches
from unwritten.learning.rules.bounding.rounding import rounding_in
from unwritten.learning.rules.sampling.edits import Editor
from unwritten.solving.drafts import Draft, choices, entered, keeping
from unwritten.solving.sat.flat import Constraint
from unwritten.solving.sat.formulation import Answer, Formulation
from unwritten.solving.sat.search import Searcher

_CHAINS, _CHAIN_CELLS = 48, 40_000
_RUNGS = (1, 2, 4, 8, 24, 72)
"""After how many rounds the chains are looked at."""

_EDITS_A_ROUND = 4


class Proposals:
    """Only the open cells of `frame` may change."""

    def __init__(self, instance: Instance, frame: Draft, breaches: Breaches, seed: int) -> None:
        self.instance, self.frame, self.breaches = instance, frame, breaches
        self.rng = np.random.default_rng(seed)
        self.chains = int(np.clip(_CHAIN_CELLS // instance.size, 8, _CHAINS))
        self._rounding = rounding_in([instance]) if len(instance.solutions) else {}
        self._required: dict[Node, list[Constraint]] = {}

    @cached_property
    def _problem(self) -> Formulation:
        options = keeping(self.frame, choices(self.instance))
        return Formulation(self.instance, options, Searcher(int(self.rng.integers(2**31))))

    def ladder(self, rules: Sequence[Node], starts: Array) -> list[Array]:
        """Assignments that meet the rules, as the starts do, further from them at each rung."""
        instance, rng = self.instance, self.rng
        edits = [
            (v.name, edit)
            for v in instance.variables
            for edit in Editor(v, starts[instance.cells_of(v.name)], rng).edits()
        ]
        values = starts.take(np.arange(self.chains) % starts.shape[1], axis=1)
        tried, taken = np.ones((2, len(edits)))
        rungs = []
        for step in range(_RUNGS[-1]):
            # Wide edits are mostly symmetries, which change much and teach little.
            odds = np.sqrt(taken / tried) * [0.2 if e.wide else e.keenness for _, e in edits]
            for k in rng.choice(len(edits), _EDITS_A_ROUND, p=odds / odds.sum()).tolist():
                (name, edit), proposed = edits[k], values.copy()
                cells = instance.cells_of(name)
                proposed[cells] = self._as_typed(name, edit.apply(values[cells]), values[cells])
                good = self._allowed(proposed, values) & ~self.breaches(rules, proposed).any(axis=0)
                # At first only some chains move, so that there are questions with one edit.
                good &= step > 1 or rng.random(self.chains) < 0.5
                values = np.where(good, proposed, values)
                tried[k], taken[k] = tried[k] + 1, taken[k] + good.mean()
            if step + 1 in _RUNGS:
                rungs.append(values)
        return rungs

    def _as_typed(self, name: str, after: Array, before: Array) -> Array:
        """A real value that changes gets no more decimals than the examples have."""
        if not (half := self._rounding.get(name)):
            return after
        return np.where(after == before, before, after.round(round(-np.log10(2 * half))))

    def _allowed(self, proposed: Array, before: Array) -> Array:
        low, high = self.instance.domains
        wrong = ~self.frame.open[:, None] | (proposed < low[:, None]) | (proposed > high[:, None])
        changed = proposed != before
        wrong |= entered(self.instance, Draft(proposed, ~changed))
        return np.asarray(changed.any(axis=0) & ~(changed & wrong).any(axis=0))

    def solved(self, formulas: Sequence[Node], near: Array | None, effort: float) -> Answer:
        """What the solver makes of the formulas, setting out from `near` or else from anywhere."""
        if self.instance.dtype.kind == "f":
            return Answer("unknown")
        try:
            problem = self._problem
            for formula in (formula for formula in formulas if formula not in self._required):
                self._required[formula] = problem.require(problem.places(formula))
            engines = problem.engines(c for formula in formulas for c in self._required[formula])
            return problem.find(engines, effort, near=None if near is None else near.tolist())
        except TooLargeError:
            return Answer("unknown")
