"""From sources to a model: choose the learner, and say what the examples had to tell."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack, get_args, get_origin, get_type_hints

import numpy as np
from msgspec import structs

from unwritten.api.checking import Check, Verdict, check
from unwritten.api.deadlines import deadline_after
from unwritten.api.model import Model, load
from unwritten.api.options import (
    Reading,
    Sources,
    paths_in,
    require_known,
    require_whole,
    to_read_options,
)
from unwritten.api.preferring import with_preferences, with_worse
from unwritten.api.reading import Instances, notes_of
from unwritten.api.results import Result, shortened, under
from unwritten.api.training import (
    each_once,
    gaps_in,
    require_one_problem,
    require_within_domains,
    told_apart,
)
from unwritten.data.examples import NO_EXAMPLES
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.usual.grid import is_roster
from unwritten.evaluation.wording import counted
from unwritten.formats import sources as readers
from unwritten.formats.files import FilePath
from unwritten.formats.options import ReadOptions
from unwritten.learning.preferences.options import ProgramOptions
from unwritten.learning.rules.options import Grammar, RuleOptions
from unwritten.theory import Theory


class Learning(Reading, total=False):
    """How to learn. `docs/modellers.md` describes each keyword."""

    grammar: Literal["full", "paper"] | Grammar
    propositional: bool
    bounds: Literal["symbolic", "numeric"]
    tolerate: float
    seed: int
    time_limit: float
    keep: Model | FilePath | None
    progress: Callable[[str], None] | None
    method: Literal["search", "two-step", "exact"]
    planes: int | None
    depth: int | None
    linear: bool
    loss: Literal["constant", "hamming"]
    polynomial: bool


TIME_LIMIT = 300.0
"""The seconds that learning may take by default. Ordinary inputs take a hundredth of it."""

_KEYWORDS = get_type_hints(Learning)


def learn(
    sources: Sources,
    *,
    worse: Sources = None,
    preferences: bool = False,
    executor: Executor | None = None,
    **options: Unpack[Learning],
) -> Model:
    """The rules behind some solutions or, with `label`, the program behind labelled rows.

    `worse` are valid but less liked solutions; what sets them apart becomes preferences. With
    `preferences`, so do strong tendencies of the good solutions alone.
    """
    return lesson(sources, {**options, "executor": executor}, worse, preferences).model


@dataclass(frozen=True, repr=False, eq=False)
class Lesson(Result):
    """A new model, beside the examples that it came from."""

    model: Model
    instances: Sequence[Instance]
    wrong: Sequence[Verdict]
    """Solutions that the model rejects."""

    def __str__(self) -> str:
        return str(self.model)

    def to_dict(self) -> dict[str, Any]:
        return self.model.to_dict() | {"wrong": [verdict.to_dict() for verdict in self.wrong]}

    def to_html(self) -> str:
        theory = self.model.theory
        return Check(theory, check(theory, self.instances)).to_html("Learned rules")


def lesson(
    sources: Sources, options: Mapping[str, Any], worse: Sources = None, preferences: bool = False
) -> Lesson:
    sources = sources if isinstance(sources, Instances) else readers.as_list(sources)
    good, learner = prepare(sources, options)
    worse = [] if worse is None else readers.as_list(worse)
    if learner.from_records and (worse or preferences):
        raise InputError("worse and preferences are for schedules. A label already ranks the rows.")
    good, others = with_worse(sources, good, worse, learner.reading) if worse else (good, [])
    instances = [*good, *others]
    theory = learner(instances)
    notes, wrong = [*notes_of(instances), *theory.training.get("notes", ())], []
    if worse or preferences:
        theory, fit = with_preferences(theory, good, others, preferences, learner.options)
        notes.append(fit)
    if not learner.from_records:
        notes += gaps_in(instances)
        # By default the learner accepts every solution, so there is no need to look.
        if options.get("tolerate") or options.get("keep"):
            wrong = _judged(theory, instances, "solutions", valid=False)
        accepted = _judged(theory, instances, "non_solutions", valid=True)
        if wrong:
            heading = f"The rules reject {counted(len(wrong), 'solution')}:"
            notes.append(under(heading, [shortened([v.describe() for v in wrong], 200, "\n")]))
        if accepted:
            names = shortened([verdict.name for verdict in accepted], 5, "\n")
            notes.append(
                under(f"No rule rejects {counted(len(accepted), 'non-solution')}:", [names])
            )
    return Lesson(
        Model(theory, tuple(notes), paths_in(sources, worse, options.get("data"))), instances, wrong
    )


@dataclass(frozen=True)
class Learner:
    """All that learning needs besides instances. It can be sent to another process."""

    reading: ReadOptions
    options: Any
    seconds: float
    """What reading has left of the time limit."""

    @property
    def from_records(self) -> bool:
        return self.reading.label is not None

    def __call__(self, instances: Sequence[Instance]) -> Theory:
        reading = readers.remembered(self.reading, instances[-1].reading)
        if self.from_records:
            from unwritten.learning.preferences.learn import learn_program

            theory = learn_program(instances, self.options)
        else:
            solved = [instance for instance in instances if len(instance.solutions)]
            options = replace(self.options, deadline=time.monotonic() + self.seconds)
            theory = _learner_of(solved)(solved, options)
        examples = sum(
            len(i.solutions) + self.from_records * len(i.non_solutions) for i in instances
        )
        counts = {"examples": examples, "instances": sum(bool(len(i.solutions)) for i in instances)}
        kind = "records" if self.from_records else instances[0].kind
        return structs.replace(
            theory, reading=reading | theory.reading, training=counts | theory.training, kind=kind
        )


def _learner_of(instances: Sequence[Instance]) -> Callable[..., Theory]:
    if all(instance.kind == "schedule" and is_roster(instance) for instance in instances):
        from unwritten.learning.schedules.learn import learn_roster

        return learn_roster
    from unwritten.learning.rules import learn_rules

    return learn_rules


def prepare(sources: Sources, keywords: Mapping[str, Any]) -> tuple[list[Instance], Learner]:
    """Read the sources, and make sure that there is something to learn from."""
    given = {name: value for name, value in keywords.items() if value is not None}
    started, time_limit = time.monotonic(), given.pop("time_limit", TIME_LIMIT)
    deadline_after(time_limit)
    about_files = {name: given.pop(name) for name in ReadOptions.__struct_fields__ if name in given}
    reading = to_read_options(about_files)
    if isinstance(sources, Instances):
        for name in about_files:
            if name == "data" or getattr(reading, name) != getattr(sources.options, name):
                raise InputError(f"These files are read already. Give {name} to unwritten.read.")
        reading = sources.options
    if "keep" in given:
        kept = given["keep"] if isinstance(given["keep"], Model) else load(given["keep"])
        given["keep"], reading = kept.theory, readers.with_remembered(reading, kept.theory.reading)
    options = _options(given, reading.label is not None)
    instances = told_apart(readers.read(each_once(readers.as_list(sources)), reading))
    for instance in instances:
        require_within_domains(instance)
    if reading.label is None:
        require_one_problem(instances)
    return instances, Learner(reading, options, time_limit - (time.monotonic() - started))


def _options(given: dict[str, Any], from_records: bool) -> Any:
    kind = ProgramOptions if from_records else RuleOptions
    known = kind.__annotations__
    require_known(given, [*known, *_KEYWORDS, "executor"])
    for name in sorted(given.keys() - {*known, "progress", "executor"}):
        other = "rules from solutions, not with a label" if from_records else "with a label"
        raise InputError(f"The option {name} is for learning {other}.")
    for name, hint in _KEYWORDS.items():
        allowed, value = get_args(hint), given.get(name)
        if get_origin(hint) is Literal and isinstance(value, str) and value not in allowed:
            raise InputError(f"{name} must be {' or '.join(allowed)}, not {value}.")
    for name, least in (("seed", 0), ("planes", 0), ("depth", 1)):
        require_whole(name, given.get(name, least), least)
    if not 0 <= given.get("tolerate", 0) < 1:
        raise InputError(f"tolerate is a share from 0 to below 1, not {given['tolerate']}.")
    return kind(**{name: given[name] for name in known if name in given})


def _judged(theory: Theory, instances: Sequence[Instance], role: str, valid: bool) -> list[Verdict]:
    """The examples of one role that have this verdict."""
    others: dict[str, Any] = dict.fromkeys(
        ("solutions", "non_solutions", "candidates"), NO_EXAMPLES
    )
    del others[role]
    chosen = [replace(i, **others) for i in instances if len(getattr(i, role)) and len(i.solutions)]
    return [
        Verdict(batch, column)
        for batch in check(theory, chosen)
        for column in np.flatnonzero(batch.verdicts.valid == valid).tolist()
    ]
