"""Formulas on one instance, made ready once for any number of assignments."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.places import claims
from unwritten.evaluation.program import Batch, Step, ground
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Node


class Breaches:
    """Counts the places where assignments break formulas."""

    def __init__(self, instance: Instance) -> None:
        self.scope = Scope(instance)
        self._steps: dict[Node, list[Step]] = {}

    def applies(self, formula: Node) -> bool:
        """Whether the formula has a meaning on this instance, and a place in it."""
        try:
            return bool(self._grounded(formula))
        except (RuleError, TooLargeError):
            return False

    def __call__(self, formulas: Sequence[Node], values: Array) -> Array:
        """As (formula, assignment)."""
        counts, batch = np.zeros((len(formulas), values.shape[1]), np.int32), Batch(values)
        for row, formula in zip(counts, formulas, strict=True):
            for step in self._grounded(formula):
                holds = batch(step)
                row += len(holds) - holds.sum(axis=0, dtype=np.int32)
        return counts

    def _grounded(self, formula: Node) -> list[Step]:
        if formula not in self._steps:
            parts = claims(formula, self.scope)
            self._steps[formula] = [ground(claim, scope) for claim, scope in parts if scope.size]
        return self._steps[formula]
