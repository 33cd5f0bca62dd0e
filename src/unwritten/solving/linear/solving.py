"""`solve` and `repair` over all the examples of an instance, and what to say of the result."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import listed_briefly
from unwritten.solving.drafts import Draft, changes_to, drafts_of, examples_of
from unwritten.solving.linear.jobs import Job, Worker
from unwritten.solving.outcome import Outcome, SolveOptions, Status
from unwritten.theory import Theory


def solve_linear(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """The best completions of each draft: all first answers, then all second ones, and so on.

    A draft that cannot reach the threshold still gets its best completion, so that one hopeless
    row does not cost a table its answers; the status is then "infeasible".
    """
    worker = Worker(theory, instance, options)
    jobs = _jobs(worker, drafts_of(instance, options.fresh))
    _run(worker.complete, jobs, [job for job in jobs if not job.valid], options)
    for count in range(1, options.n):
        rich = [j for j in jobs if j.valid and len(j.answers) == count and j.draft.open.any()]
        if not rich:
            break
        _run(worker.vary, jobs, rich, options)
    stuck = [job for job in jobs if job.proven and job.met in (None, "nothing")]
    conflict = worker.conflict(stuck[0]) if stuck and theory.rules else None
    remarks = {
        "No completion of {} reaches the threshold. The best one is given.": [
            job for job in jobs if job.met == "rules" and job.proven
        ],
        "No completion of {} keeps the rules.": stuck if len(jobs) > 1 else [],
        f"Fewer than {options.n} different answers were found for {{}}.": [
            job for job in jobs if job.valid and len(job.answers) < options.n
        ],
    }
    names = _names(instance) if instance.drafts else ["the instance"]
    answers = _answers(instance, jobs, names)
    return Outcome(_status(jobs), answers, conflict, notes=tuple(_notes(remarks, jobs, names)))


def repair_linear(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """Each example made valid by changing the fewest cells, and those by the least."""
    worker = Worker(theory, instance, options)
    jobs, names = _jobs(worker, list(examples_of(instance))), _names(instance)
    _run(worker.repair, jobs, [job for job in jobs if not job.valid], options)
    hopeless = [job for job in jobs if job.proven and not job.answers]
    notes = _notes({"No change within the known ranges makes {} valid.": hopeless}, jobs, names)
    changes = tuple(
        change
        for job in jobs
        for answer in job.answers
        for change in changes_to(instance, job.number, job.draft, answer)
    )
    return Outcome(_status(jobs), _answers(instance, jobs, names), None, changes, tuple(notes))


def _jobs(worker: Worker, drafts: list[Draft]) -> list[Job]:
    """A draft that is complete and valid is its own answer."""
    values = np.column_stack([draft.values for draft in drafts]).astype(worker.instance.dtype)
    valid = Verdicts(worker.theory, worker.instance, Examples(values)).valid
    return [
        Job(k, draft, (draft.values,), "valid") if fine and not draft.open.any() else Job(k, draft)
        for k, (draft, fine) in enumerate(zip(drafts, valid, strict=True))
    ]


def _run(
    step: Callable[[Job], Job], jobs: list[Job], due: list[Job], options: SolveOptions
) -> None:
    for job in options.executor.map(step, due) if options.executor else map(step, due):
        jobs[job.number] = job


def _status(jobs: list[Job]) -> Status:
    failed = [job for job in jobs if not job.valid]
    return "infeasible" if any(job.proven for job in failed) else "timeout" if failed else "solved"


def _names(instance: Instance) -> list[str]:
    return [
        name
        for role, examples in instance.examples()
        for name in examples.names or [f"{role} {k + 1}" for k in range(len(examples))]
    ]


def _answers(instance: Instance, jobs: list[Job], names: list[str]) -> Examples:
    """A job with fewer answers than others repeats its last, and one with none stays open."""
    rounds = max(len(job.answers) for job in jobs)
    if not rounds:
        return NO_EXAMPLES
    slots = [(job, k) for k in range(rounds) for job in jobs]
    values = [(job.answers[: k + 1] or [job.draft.values])[-1] for job, k in slots]
    unknown = np.column_stack([job.draft.open & (not job.answers) for job, _ in slots])
    return Examples(
        np.column_stack(values).astype(instance.dtype),
        unknown if unknown.any() else None,
        names=tuple(names * rounds) if instance.drafts else (),
    )


def _notes(remarks: dict[str, list[Job]], jobs: list[Job], names: list[str]) -> Iterator[str]:
    unproven = [job for job in jobs if not job.proven]
    remarks = remarks | {
        "No valid answer was found for {}, nor shown to be impossible.": [
            job for job in unproven if not job.valid
        ],
        "The answer for {} is valid, but was not shown to be the best.": [
            job for job in unproven if job.valid
        ],
    }
    for remark, concerned in remarks.items():
        if concerned:
            yield remark.format(listed_briefly([names[job.number] for job in concerned]))
