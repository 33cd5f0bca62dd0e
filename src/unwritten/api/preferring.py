"""`learn` with `worse` or `preferences`: read both kinds of schedule, and weigh what differs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from unwritten.api.options import Sources, paths_in
from unwritten.api.training import each_once, require_one_problem, require_within_domains
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import counted
from unwritten.formats import sources as readers
from unwritten.formats.options import ReadOptions
from unwritten.learning.rules.options import RuleOptions
from unwritten.theory import Theory


def with_worse(
    sources: Sources, good: list[Instance], worse: Sources, reading: ReadOptions
) -> tuple[list[Instance], list[Instance]]:
    """The good instances and the worse ones. `good` is what `sources` gave on their own."""
    ours, theirs = each_once(readers.as_list(sources)), each_once(readers.as_list(worse))
    named = set(map(os.path.realpath, paths_in(ours)))
    for path in (path for path in paths_in(theirs) if os.path.realpath(path) in named):
        raise InputError(f"{os.path.basename(path)} is named as good and as worse.")
    if all(map(_is_file, (*ours, *theirs))):
        # Read together, files share their codes and spellings.
        both = readers.read([*ours, *theirs], reading)
        good, others = both[: len(good)], both[len(good) :]
    else:
        others = readers.read(theirs, reading)
    others = [i if len(i.solutions) else replace(i, solutions=i.candidates) for i in others]
    for instance in others:
        if not len(instance.solutions):
            raise InputError(f"{instance.source} is named as worse, but holds no solution.")
        require_within_domains(instance)
    require_one_problem([*good, *others])
    return good, others


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or readers.is_table(source)


def with_preferences(
    theory: Theory,
    good: Sequence[Instance],
    worse: Sequence[Instance],
    tendencies: bool,
    options: RuleOptions,
) -> tuple[Theory, str]:
    """The theory with its preferences, and a note on how well they fit."""
    from unwritten.learning.tendencies.learn import learn_preferences

    if options.progress:
        options.progress("Weighing preferences")
    good = [instance for instance in good if len(instance.solutions)]
    theory = learn_preferences(theory, good, worse, tendencies, options.seed)
    if not theory.preferences:
        if worse:
            return theory, "No preference sets the good examples clearly apart from the worse."
        return theory, "No tendency is strong enough to be a preference."
    if not worse:
        return theory, "With no worse examples, a preference may be no more than the planner's way."
    ours, theirs = _scores(theory, good), np.sort(_scores(theory, worse))
    right, pairs = int(np.searchsorted(theirs, ours).sum()), len(ours) * len(theirs)
    note = f"The good example scores higher in {right:,} of {counted(pairs, 'pair')} given."
    return structs.replace(theory, training=theory.training | {"worse": len(theirs)}), note


def _scores(theory: Theory, instances: Sequence[Instance]) -> Any:
    """For each cell, so that a long month does not lose to a short one."""
    scoring = structs.replace(theory, rules=())
    return np.concatenate(
        [Verdicts(scoring, bind(theory, i), i.solutions).scores / i.size for i in instances]
    )
