"""`solve` and `repair`, one draft after another."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.data.naming import shown_value
from unwritten.errors import InputError
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import listed_briefly
from unwritten.solving.linear.conflicts import find_conflict
from unwritten.solving.linear.draft import Domains, Draft
from unwritten.solving.linear.optimising import (
    Answer,
    best_answer,
    nearness,
    roominess,
    solver_called,
)
from unwritten.solving.linear.problem import Sum
from unwritten.solving.outcome import Change, Outcome, SolveOptions, Status
from unwritten.theory import Theory

Demand = Literal["habits", "valid", "rules", "nothing"]
"""What an answer must meet. Each asks less than the one before."""
HABIT_SECONDS = 5.0


@dataclass
class _Job:
    """One example to complete or repair, and what has come of it."""

    name: str
    values: Array
    unknown: Array
    strays: dict[int, str] = field(default_factory=dict)
    answers: list[Array] = field(default_factory=list)
    met: Demand | None = None
    proven: bool = True

    @property
    def valid(self) -> bool:
        return self.met in ("habits", "valid")


def solve_linear(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """The best completions of each draft: all first answers, then all second ones, and so on.

    A draft that cannot reach the threshold still gets its best completion, so that one hopeless
    row does not cost a table its answers; the status is then "infeasible".
    """
    session = _Session(theory, instance, options)
    jobs = list(_drafts(instance)) if instance.drafts else [_given(instance)]
    for job in jobs:
        job.unknown = job.unknown | options.fresh
    for job in session.unsettled(jobs):
        session.complete(job)
    for count in range(1, options.n):
        for job in jobs:
            if job.valid and len(job.answers) == count and job.unknown.any():
                other = session.attempt(job, "valid", unlike=job.answers)
                job.answers += [] if other.values is None else [other.values]
    return session.outcome(jobs, ())


def repair_linear(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """Each example made valid by changing the fewest cells, and those by the least."""
    session = _Session(theory, instance, options)
    jobs = list(_drafts(instance))
    for job in session.unsettled(jobs):
        answer = session.attempt(job, "valid", repairing=True)
        job.proven = answer.proven
        if answer.values is not None:
            job.answers, job.met = [answer.values], "valid"
    changes = [change for k, job in enumerate(jobs) for change in _changes(instance, k, job)]
    return session.outcome(jobs, changes, repairing=True)


def _drafts(instance: Instance) -> Iterator[_Job]:
    for role, examples in instance.examples():
        unknown = np.zeros(examples.values.shape, bool) if examples.open is None else examples.open
        names = examples.names or [f"{role} {k + 1}" for k in range(len(examples))]
        jobs = [_Job(name, examples.values[:, k], unknown[:, k]) for k, name in enumerate(names)]
        for (cell, example), text in examples.strays.items():
            jobs[example].strays[cell] = text
        yield from jobs


def _given(instance: Instance) -> _Job:
    given = instance.given
    if given is None:
        return _Job("the instance", np.zeros(instance.size), np.ones(instance.size, bool))
    unknown = np.zeros(instance.size, bool) if given.open is None else given.open[:, 0]
    return _Job("the instance", given.values[:, 0], unknown)


def _changes(instance: Instance, example: int, job: _Job) -> Iterator[Change]:
    for answer in job.answers:
        for cell in np.flatnonzero((answer != job.values) | job.unknown).tolist():
            variable, _ = instance.position(cell)
            held = "?" if job.unknown[cell] else shown_value(variable, job.values[cell])
            yield Change(
                example, cell, job.strays.get(cell, held), shown_value(variable, answer[cell])
            )


class _Session:
    def __init__(self, theory: Theory, instance: Instance, options: SolveOptions) -> None:
        if options.after is not None:
            raise InputError("--after goes with schedules, not with records or real variables.")
        self.theory, self.instance, self.options = theory, instance, options
        self.solver, self.domains = solver_called(options.solver), Domains.of(theory, instance)
        self.random = np.random.default_rng(abs(options.seed))
        name = options.maximize or options.minimize
        if name is not None and name not in instance.named:
            raise InputError(
                f"There is no variable {name}. There are: {', '.join(instance.named)}."
            )
        self.aimed = [] if name is None else instance.cells_of(name).ravel().tolist()

    def unsettled(self, jobs: list[_Job]) -> Iterator[_Job]:
        """The jobs that need a solver, while time lasts. Complete, valid ones are their answer."""
        values = np.column_stack([job.values for job in jobs]).astype(self.instance.dtype)
        valid = Verdicts(self.theory, self.instance, Examples(values)).valid
        for job, settled in zip(jobs, valid, strict=True):
            if settled and not job.unknown.any():
                job.answers, job.met = [job.values], "valid"
            elif time.monotonic() < self.options.deadline:
                yield job
            else:
                job.proven = False

    def complete(self, job: _Job) -> None:
        demands: list[Demand] = ["habits", "valid"] if self.theory.habits else ["valid"]
        demands += ["rules"] if self.theory.threshold is not None else []
        demands += ["nothing"] if self.options.relax else []
        for demand in demands:
            answer = self.attempt(job, demand)
            job.proven &= answer.proven or (demand == "habits" and answer.values is None)
            if answer.values is not None:
                job.answers, job.met = [answer.values], demand
                return

    def attempt(
        self, job: _Job, demand: Demand, unlike: Sequence[Array] = (), repairing: bool = False
    ) -> Answer:
        theory, deadline = self.theory, self.options.deadline
        if time.monotonic() >= deadline:
            return Answer(proven=False)
        draft = self._repairable(job) if repairing else self._draft(job, job.unknown)
        aims: list[Sum] = []
        if demand == "nothing":
            draft.tolerate(draft.rule_places())
            aims.append(-draft.broken)
        else:
            draft.require(draft.rule_places())
        if demand == "habits":
            for habit in theory.habits:
                draft.require(draft.places(habit.formula, "a habit"))
            now = time.monotonic()
            deadline = now + min(HABIT_SECONDS, (deadline - now) / 2)
        score = draft.score
        if demand in ("habits", "valid") and theory.threshold is not None:
            draft.problem.require(score - theory.threshold + 1e-9 * abs(theory.threshold))
        draft.require(map(draft.unlike, unlike))
        if repairing:
            aims = [-Sum.of(draft.changed.values())]
            taste = nearness(draft) + roominess(draft) * (0.05 if job.unknown.any() else 0)
            return best_answer(draft, aims, taste, self.solver, deadline)
        draft.aimed = [cell for cell in self.aimed if cell in draft.unknowns]
        total = Sum.of(draft.unknowns[cell] for cell in draft.aimed)
        aims += [total if self.options.maximize else -total, score]
        # A slight pull, drawn from the seed, chooses among answers that are as good and as central.
        pulls = self.random.uniform(-0.01, 0.01, len(draft.unknowns)).tolist()
        cells = zip(draft.unknowns.items(), pulls, strict=True)
        whim = Sum.of(total * (pull / draft.width(cell)) for (cell, total), pull in cells)
        return best_answer(draft, aims, roominess(draft) + whim, self.solver, deadline)

    def _draft(self, job: _Job, unknown: Array) -> Draft:
        return Draft(self.theory, self.instance, self.domains, job.values, unknown)

    def _repairable(self, job: _Job) -> Draft:
        """Every cell may change, except that the instance's given cells take their given values."""
        given = _given(self.instance)
        values = np.where(given.unknown, job.values, given.values)
        unknown, editable = job.unknown & given.unknown, ~job.unknown & given.unknown
        return Draft(self.theory, self.instance, self.domains, values, unknown, editable)

    def outcome(
        self, jobs: list[_Job], changes: Sequence[Change], repairing: bool = False
    ) -> Outcome:
        failed = [job for job in jobs if not job.valid]
        hopeless = [job for job in failed if job.proven]
        status: Status = "infeasible" if hopeless else "timeout" if failed else "solved"
        conflict = None
        if stuck := [
            j for j in hopeless if j.met != "rules" and self.theory.rules and not repairing
        ]:
            job = stuck[0]
            conflict = find_conflict(
                lambda unknown: self._draft(job, unknown),
                job.unknown,
                next(k for k, other in enumerate(jobs) if other is job),
                self.solver,
                self.options.deadline,
            )
        notes = tuple(self._notes(jobs, repairing))
        return Outcome(status, self._answers(jobs), conflict, tuple(changes), notes)

    def _answers(self, jobs: list[_Job]) -> Examples:
        """A job with fewer answers than others repeats its last, and one with none stays open."""
        rounds = max(len(job.answers) for job in jobs)
        if not rounds:
            return NO_EXAMPLES
        slots = [(job, k) for k in range(rounds) for job in jobs]
        values = [(job.answers[: k + 1] or [job.values])[-1] for job, k in slots]
        unknown = np.column_stack([job.unknown & (not job.answers) for job, _ in slots])
        return Examples(
            np.column_stack(values).astype(self.instance.dtype),
            unknown if unknown.any() else None,
            names=tuple(job.name for job, _ in slots) if self.instance.drafts else (),
        )

    def _notes(self, jobs: list[_Job], repairing: bool) -> Iterator[str]:
        wanted = self.options.n
        remarks = {
            "No completion of {} reaches the threshold. The best one is given.": [
                job.met == "rules" and job.proven for job in jobs
            ],
            "No change within the known ranges makes {} valid.": [
                repairing and job.proven and not job.answers for job in jobs
            ],
            "No completion of {} keeps the rules.": [
                not repairing and len(jobs) > 1 and job.proven and not job.answers for job in jobs
            ],
            "No valid answer was found for {}, nor shown to be impossible.": [
                not job.valid and not job.proven for job in jobs
            ],
            "The answer for {} is valid, but was not shown to be the best.": [
                job.valid and not job.proven for job in jobs
            ],
            f"Fewer than {wanted} clearly different answers were found for {{}}.": [
                job.valid and len(job.answers) < wanted for job in jobs
            ],
        }
        for remark, applies in remarks.items():
            if names := [job.name for job, so in zip(jobs, applies, strict=True) if so]:
                yield remark.format(listed_briefly(names))
