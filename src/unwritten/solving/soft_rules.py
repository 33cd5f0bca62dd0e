"""Keep as many usual sentences as the rules allow, with CP-SAT and at a bounded cost in time."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Node
from unwritten.solving.algebra import require_room
from unwritten.solving.clock import share_of
from unwritten.solving.sat.engine import Engine
from unwritten.solving.sat.flat import Constraint
from unwritten.solving.sat.formulation import Answer, Column, Formulation
from unwritten.solving.sat.improving import Patience
from unwritten.solving.sat.terms import Value
from unwritten.solving.unroll import terms_in
from unwritten.theory import Usual

_EFFORT_FOR_ALL, _EFFORT_FOR_SOME = 3.0, 1.0
_PATIENCE = Patience(effort=1.0, trifle=0.02, proving=0.1)
_MOST_FAILURES = 3
"""After that many searches that came to nothing, only usual that already hold are kept."""
_SHARE_OF_TIME = 0.3


@dataclass(frozen=True, eq=False)
class _Soft:
    formula: Node
    places: list[Value]
    constraints: list[Constraint]


class SoftRules:
    """Those that apply to an instance, strongest first. One that is dropped stays out."""

    def __init__(self, usual: Sequence[Usual], problem: Formulation) -> None:
        self.problem = problem
        self.kept: list[_Soft] = []
        self.dropped: list[_Soft] = []
        self.bounds: list[Constraint] = []
        """What keeps dropped ones from being broken worse than in the last answer."""
        deadline = share_of(problem.deadline, _SHARE_OF_TIME)
        for soft in sorted(usual, key=lambda h: -((h.evidence and h.evidence.bits) or 0)):
            if time.monotonic() >= deadline:
                break
            try:
                require_room(problem.terms.terms + terms_in(soft.formula, Scope(problem.instance)))
                places = problem.places(soft.formula)
                self.kept.append(_Soft(soft.formula, places, problem.require(places)))
            except (RuleError, TooLargeError):
                continue  # None is worth a refusal.

    def constraints(self, usual: Sequence[_Soft] | None = None) -> list[Constraint]:
        return [c for soft in (self.kept if usual is None else usual) for c in soft.constraints]

    def try_all(
        self, engines: Sequence[Engine], effort: float, deadline: float, near: Column | None
    ) -> Answer:
        """A short search in a model that holds those that are still kept."""
        limit = share_of(min(deadline, self.problem.deadline), _SHARE_OF_TIME)
        return self.problem.find(engines, min(effort, _EFFORT_FOR_ALL), limit, near)

    def keep_most(self, base: Sequence[Constraint], column: Column, deadline: float) -> Column:
        """From a solution of `base`, one that keeps each that can be added to the others."""
        problem, limit = self.problem, share_of(deadline, _SHARE_OF_TIME)
        pending, failures = [self.kept], 0
        self.kept = []
        while pending:
            some = pending.pop()
            found = Answer("feasible", column) if self._hold(some, column) else Answer("unknown")
            if found.column is None and failures < _MOST_FAILURES and time.monotonic() < limit:
                engines = problem.engines([*base, *self.constraints([*self.kept, *some])])
                found = problem.find(engines, _EFFORT_FOR_SOME, limit, column)
                failures += found.verdict == "unknown" and len(some) == 1
            if found.column is not None:
                column, self.kept = found.column, [*self.kept, *some]
            elif len(some) == 1:
                self.dropped += some
            else:
                pending += [some[len(some) // 2 :], some[: len(some) // 2]]
        return column

    def approach(self, base: Sequence[Constraint], column: Column, deadline: float) -> Column:
        """Break the dropped ones as little as a short search can."""
        self.bounds = []
        if not self.dropped:
            return column
        objective = self.problem.shortfall(p for soft in self.dropped for p in soft.places)
        constraints, limit = [*base, *self.constraints()], share_of(deadline, _SHARE_OF_TIME / 2)
        found, self.bounds = self.problem.minimise(constraints, objective, column, _PATIENCE, limit)
        return found.column or column

    def _hold(self, usual: Sequence[_Soft], column: Column) -> bool:
        instance, boundary = self.problem.instance, self.problem.boundary
        values = np.array(column, instance.dtype)
        return all(
            evaluate(soft.formula, Scope(instance), values[:, None]).all()
            and (boundary is None or boundary.holds(soft.formula, values))
            for soft in usual
        )
