"""Answers to one draft: first the rules, then the objective, what is usual, preferences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

from unwritten.evaluation.binding import blaming
from unwritten.solving.clock import OutOfTimeError, share_of
from unwritten.solving.sat.engine import Engine
from unwritten.solving.sat.flat import Constraint, Objective
from unwritten.solving.sat.formulation import Answer, Column, Formulation
from unwritten.solving.sat.improving import Patience
from unwritten.solving.sat.terms import Value
from unwritten.solving.soft_rules import SoftRules
from unwritten.solving.unroll import unroll
from unwritten.theory import Theory

_PATIENCE_FOR_AIM = Patience(effort=16.0, trifle=0.0, proving=0.6)
_PATIENCE_FOR_TASTE = Patience(effort=3.0, trifle=0.005, proving=0.1)
"""Whoever names an objective wants the best. With preferences, nearly the best is as welcome."""


class Completion:
    """`aim` is a weighted sum to minimise before all else has its say. `costs` come last."""

    def __init__(
        self,
        theory: Theory,
        problem: Formulation,
        aim: Sequence[tuple[float, Value]] = (),
        costs: Sequence[tuple[float, Value]] = (),
    ) -> None:
        self.theory, self.problem = theory, problem
        self.places: list[list[Value]] = []
        self.rules: list[list[Constraint]] = []
        for number, rule in enumerate(theory.rules):
            with blaming(problem.instance, f"rule {number + 1}"):
                self.places.append(problem.places(rule.formula))
                self.rules.append(problem.require(self.places[-1]))
        self.hard = [constraint for rule in self.rules for constraint in rule]
        self.aim, self.taste = problem.objective(aim), self._taste([*costs])
        self.soft = SoftRules(theory.usual, problem)
        self.proven = True
        """Whether each answer was shown to be the best by the aim, or the least bad."""
        self._usual: tuple[int, list[Engine]] | None = None

    def _taste(self, costs: list[tuple[float, Value]]) -> Objective:
        instance = self.problem.instance
        for number, preference in enumerate(self.theory.preferences):
            with blaming(instance, f"preference {number + 1}"):
                term = unroll(preference.term, instance, self.problem.terms)
            costs.append((-preference.weight, term))
        return self.problem.objective(costs)

    def answer(
        self,
        extra: Sequence[Constraint] = (),
        effort: float = math.inf,
        deadline: float = math.inf,
        share: float = 1.0,
        near: Column | None = None,
    ) -> Answer:
        """One answer. `effort` and `deadline` bound the search for a valid one.

        Making it better may take `share` of the time that is then left.
        """
        problem, soft, base = self.problem, self.soft, [*self.hard, *extra]
        found = Answer("unknown")
        try:
            if soft.kept and not self.aim:
                found = soft.try_all(self._engines(base, extra), effort, deadline, near)
            settled = found.column is not None
            if not settled:
                engines = problem.engines(base) if extra else self._plain
                found = problem.find(engines, effort, deadline, near)
            if found.column is None:
                return found
            until = share_of(problem.deadline, share)
            if self.aim:
                proven, self.proven = self.proven, False
                limit = share_of(until, 0.8 if soft.kept or self.taste else 1)
                found, bounds = problem.minimise(
                    base, self.aim, found.column, _PATIENCE_FOR_AIM, limit
                )
                base, self.proven = [*base, *bounds], proven and found.verdict == "optimal"
            if not settled and found.column is not None:
                found = Answer("feasible", soft.keep_most(base, found.column, until))
            if found.column is not None:
                found = Answer("feasible", soft.approach(base, found.column, until))
            if self.taste and found.column is not None:
                constraints = [*base, *soft.constraints(), *soft.bounds]
                found, _ = problem.minimise(
                    constraints, self.taste, found.column, _PATIENCE_FOR_TASTE, until
                )
        except OutOfTimeError:
            pass
        return found

    def least_bad(self) -> Column:
        """The assignment whose breaches add up to the least."""
        problem = self.problem
        start = problem.drawn()
        objective = problem.shortfall(place for rule in self.places for place in rule)
        found, _ = problem.minimise([], objective, start, _PATIENCE_FOR_TASTE, math.inf)
        self.proven = found.verdict == "optimal"
        return found.column or start

    @cached_property
    def _plain(self) -> list[Engine]:
        return self.problem.engines(self.hard)

    def _engines(self, base: list[Constraint], extra: Sequence[Constraint]) -> list[Engine]:
        """The rules with the usual sentences still kept. Several answers share one model."""
        if not extra and self._usual and self._usual[0] == len(self.soft.kept):
            return self._usual[1]
        engines = self.problem.engines([*base, *self.soft.constraints()])
        if not extra:
            self._usual = len(self.soft.kept), engines
        return engines
