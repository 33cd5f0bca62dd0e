"""How well learning carries over: learn on some examples, and judge the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeAlias, Unpack

import numpy as np

from unwritten.api.checking import check
from unwritten.api.learning import Learner, Learning, prepare
from unwritten.api.options import Sources, require_whole
from unwritten.api.reading import notes_of
from unwritten.api.results import Result, aligned
from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError

Reference: TypeAlias = Callable[[Instance], tuple[Any, dict[str, Any]]]
"""From an instance to the true `cpmpy.Model` and its variables by name."""


@dataclass(frozen=True)
class Trial:
    """One model, held against what it did not see."""

    held_out: str
    rules: int
    solutions: int
    accepted: int
    non_solutions: int
    rejected: int
    sampled_precision: float | None = None
    """The share of the learned model's solutions that the reference model accepts."""
    sampled_recall: float | None = None
    """The share of the reference model's solutions that the learned model accepts."""


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """All trials, and their totals. A share of nothing is `None`."""

    trials: tuple[Trial, ...]
    notes: tuple[str, ...] = ()
    learned: str = "rules"
    """What the models consist of."""

    @property
    def total(self) -> Trial:
        def summed(name: str) -> int:
            return sum(getattr(trial, name) for trial in self.trials)

        def mean(name: str) -> float | None:
            values = [v for trial in self.trials if (v := getattr(trial, name)) is not None]
            return _share(sum(values), len(values))

        a, b, c, d = map(summed, ("solutions", "accepted", "non_solutions", "rejected"))
        rules = round(summed("rules") / len(self.trials))
        return Trial("all", rules, a, b, c, d, mean("sampled_precision"), mean("sampled_recall"))

    @property
    def recall(self) -> float | None:
        """The share of unseen solutions that were accepted."""
        return _share(self.total.accepted, self.total.solutions)

    @property
    def rejection(self) -> float | None:
        """The share of unseen non-solutions that were rejected."""
        return _share(self.total.rejected, self.total.non_solutions)

    def __str__(self) -> str:
        def part(count: int, whole: int) -> str:
            return f"{count:,} of {whole:,} ({count / whole:.1%})" if whole else "-"

        sampled = any(trial.sampled_recall is not None for trial in self.trials)
        rows = [["held out", self.learned, "recall", "rejection"]]
        rows[0] += ["sampled precision", "sampled recall"]
        for t in (*self.trials, self.total):
            shares = [
                "-" if s is None else f"{s:.1%}" for s in (t.sampled_precision, t.sampled_recall)
            ]
            counts = [part(t.accepted, t.solutions), part(t.rejected, t.non_solutions)]
            rows.append([t.held_out, str(t.rules), *counts, *shares])
        return aligned([row if sampled else row[:4] for row in rows], "   ")

    def to_dict(self) -> dict[str, Any]:
        totals = asdict(self.total)
        sampled = {name: value for name, value in totals.items() if name.startswith("sampled")}
        trials = [asdict(trial) for trial in self.trials]
        return {"recall": self.recall, "rejection": self.rejection, **sampled, "trials": trials}


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def evaluate(
    sources: Sources,
    *,
    against: Reference | None = None,
    samples: int = 100,
    folds: int = 5,
    executor: Executor | None = None,
    **options: Unpack[Learning],
) -> Evaluation:
    """Leave out each instance in turn, learn on the others, and report recall and rejection.

    One instance alone is split into `folds` parts. With `against`, each learned model is also
    compared with the true one on `samples` solutions of each, as in the COUNT-CP paper.
    """
    require_whole("folds", folds, 2)
    require_whole("samples", samples, 1)
    progress = options.pop("progress", None)
    instances, learner = prepare(sources, options)
    notes, seed = notes_of(instances), options.get("seed") or 0
    instances = [replace(instance, origin=None) for instance in instances]
    splits = (
        _by_instance(instances, bool(against))
        if instances[1:]
        else _by_fold(instances[0], folds, seed)
    )
    jobs = [_Job(learner, training, unseen, against, samples, seed) for training, unseen in splits]
    if not jobs:
        raise InputError("Evaluation needs at least two solutions: one to learn from, one to try.")
    trials = []
    for trial in executor.map(_run, jobs) if executor else map(_run, jobs):
        trials.append(trial)
        if progress:
            progress(f"Trial {len(trials)} of {len(jobs)}")
    return Evaluation(tuple(trials), notes, "preferences" if learner.from_records else "rules")


_Split: TypeAlias = tuple[Sequence[Instance], Instance]


def _by_instance(instances: list[Instance], sampled: bool) -> Iterator[_Split]:
    for k, unseen in enumerate(instances):
        others = instances[:k] + instances[k + 1 :]
        testable = sampled or len(unseen.solutions) or len(unseen.non_solutions)
        if testable and any(len(instance.solutions) for instance in others):
            yield others, unseen


def _by_fold(instance: Instance, folds: int, seed: int) -> Iterator[_Split]:
    folds, random = min(folds, len(instance.solutions)), np.random.default_rng(seed)
    if folds < 2:
        return
    good, bad = instance.solutions, instance.non_solutions
    good_folds, bad_folds = (random.permutation(len(examples)) % folds for examples in (good, bad))

    def part(examples: Examples, chosen: Any) -> Examples:
        return examples.select(np.flatnonzero(chosen))

    for k in range(folds):
        seen = replace(
            instance, solutions=part(good, good_folds != k), non_solutions=part(bad, bad_folds != k)
        )
        unseen = replace(
            instance, solutions=part(good, good_folds == k), non_solutions=part(bad, bad_folds == k)
        )
        yield [seen], replace(unseen, source=f"part {k + 1} of {folds}")


@dataclass(frozen=True)
class _Job:
    learner: Learner
    training: Sequence[Instance]
    unseen: Instance
    against: Reference | None
    samples: int
    seed: int


def _run(job: _Job) -> Trial:
    theory, unseen = job.learner(job.training), replace(job.unseen, candidates=NO_EXAMPLES)
    valid = {batch.role: int(batch.verdicts.valid.sum()) for batch in check(theory, [unseen])}
    trial = Trial(
        unseen.source,
        len(theory.rules) + len(theory.preferences),
        len(unseen.solutions),
        valid.get("solution", 0),
        len(unseen.non_solutions),
        len(unseen.non_solutions) - valid.get("non-solution", 0),
    )
    if job.against is None:
        return trial
    from unwritten.solving.agreement import precision_and_recall

    model, variables = job.against(unseen)
    precision, recall = precision_and_recall(
        theory, unseen, model, variables, job.samples, job.seed
    )
    return replace(trial, sampled_precision=precision, sampled_recall=recall)
