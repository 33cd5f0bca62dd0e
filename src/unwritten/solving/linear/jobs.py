"""Complete or repair one example. Jobs are independent, so they can run in other processes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import NO_EXAMPLES
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.solving.drafts import Draft, given_of
from unwritten.solving.linear.aims import nearness, roominess, whim
from unwritten.solving.linear.conflicts import find_conflict
from unwritten.solving.linear.formulation import Domains, Formulation
from unwritten.solving.linear.optimising import Answer, best_answer, solver_called
from unwritten.solving.linear.problem import Sum
from unwritten.solving.outcome import Conflict, SolveOptions
from unwritten.theory import Theory

Demand = Literal["usual", "valid", "rules", "nothing"]
"""What an answer must meet. Each asks less than the one before."""
USUAL_SECONDS = 5.0
APART = (0.1, 0.01, 0.001)
"""By what share of its range some quantity sets two answers apart: the first that is possible."""


@dataclass(frozen=True)
class Job:
    """One example, and what has come of it."""

    number: int
    draft: Draft
    answers: tuple[Array, ...] = ()
    met: Demand | None = None
    proven: bool = True
    """Whether the first answer is known to be the best, or it is known that there is none."""

    @property
    def valid(self) -> bool:
        return self.met in ("usual", "valid")


class Worker:
    """All that the jobs of one call share."""

    def __init__(self, theory: Theory, instance: Instance, options: SolveOptions) -> None:
        if options.after is not None:
            raise InputError("--after goes with schedules, not with records or real variables.")
        self.aimed = options.aimed(instance)
        self.theory, self.options = theory, replace(options, executor=None)
        self.instance = replace(
            instance,
            solutions=NO_EXAMPLES,
            non_solutions=NO_EXAMPLES,
            candidates=NO_EXAMPLES,
            origin=None,
        )
        self.solver, self.domains = solver_called(options.solver), Domains.of(theory, instance)
        # Machines share the time of day, and no other clock.
        self._ends = options.deadline - time.monotonic() + time.time()

    @property
    def deadline(self) -> float:
        return self._ends - time.time() + time.monotonic()

    def complete(self, job: Job) -> Job:
        """The job with its first answer, under the strongest demand that can be met."""
        demands: list[Demand] = ["usual", "valid"] if self.theory.usual else ["valid"]
        demands += ["rules"] if self.theory.threshold is not None else []
        demands += ["nothing"] if self.options.relax else []
        proven = True
        for demand in demands:
            answer = self._completion(job, demand)
            proven &= answer.proven or (demand == "usual" and answer.values is None)
            if answer.values is not None:
                return replace(job, answers=(answer.values,), met=demand, proven=proven)
        return replace(job, proven=proven)

    def vary(self, job: Job) -> Job:
        """The job with one more answer, if there is one that differs from those it has."""
        demands: list[Demand] = ["usual", "valid"] if job.met == "usual" else ["valid"]
        for demand in demands:
            for apart in APART if (job.draft.open & self.domains.quantity).any() else APART[:1]:
                if (values := self._completion(job, demand, apart).values) is not None:
                    return replace(job, answers=(*job.answers, values))
        return job

    def repair(self, job: Job) -> Job:
        """Any cell may change, except that the instance's given cells take their given values."""
        if time.monotonic() >= self.deadline:
            return replace(job, proven=False)
        given, draft = given_of(self.instance), job.draft
        values = np.where(given.open, draft.values, given.values)
        form = self._formulation(values, draft.open & given.open, ~draft.open & given.open)
        self._demand(form, "valid")
        taste = nearness(form) + (roominess(form) * 0.05 if draft.open.any() else 0)
        fewest = -Sum.of(form.changed.values())
        answer = best_answer(form, [fewest], taste, self.solver, self.deadline)
        if answer.values is None:
            return replace(job, proven=answer.proven)
        return replace(job, answers=(answer.values,), met="valid", proven=answer.proven)

    def conflict(self, job: Job) -> Conflict:
        """Why the rules allow no completion."""
        return find_conflict(
            lambda unknown: self._formulation(job.draft.values, unknown),
            job.draft.open,
            job.number,
            self.solver,
            self.deadline,
        )

    def _completion(self, job: Job, demand: Demand, apart: float = 0) -> Answer:
        now, deadline = time.monotonic(), self.deadline
        if now >= deadline:
            return Answer(proven=False)
        if demand == "usual":
            deadline = now + min(USUAL_SECONDS, (deadline - now) / 2)
        form = self._formulation(job.draft.values, job.draft.open)
        self._demand(form, demand)
        random = np.random.default_rng([abs(self.options.seed), job.number, len(job.answers)])
        for other in job.answers:
            form.differ(other, apart, random)
        form.aimed = [cell for cell in self.aimed if cell in form.unknowns]
        total = Sum.of(form.unknowns[cell] for cell in form.aimed)
        aims: Sequence[Sum] = [-form.broken, total if self.options.maximize else -total, form.score]
        return best_answer(form, aims, roominess(form) + whim(form, random), self.solver, deadline)

    def _formulation(
        self, values: Array, unknown: Array, editable: Array | None = None
    ) -> Formulation:
        return Formulation(self.theory, self.instance, self.domains, values, unknown, editable)

    def _demand(self, form: Formulation, demand: Demand) -> None:
        theory = self.theory
        (form.tolerate if demand == "nothing" else form.require)(form.rule_places())
        for usual in theory.usual if demand == "usual" else ():
            form.require(form.places(usual.formula, "a usual level"))
        score = form.score
        if demand in ("usual", "valid") and theory.threshold is not None:
            form.problem.require(score - theory.threshold + 1e-9 * abs(theory.threshold))
