"""The examples that questions start from, and the cells that a question may change."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.verdicts import Verdicts
from unwritten.learning.questions.beliefs import Beliefs
from unwritten.learning.questions.proposals import Proposals
from unwritten.solving.drafts import Draft, entered, examples_of, given_of
from unwritten.theory import Theory


def frame_of(instance: Instance) -> Draft:
    """The first example, open but for its given cells and input codes."""
    frame, draft = given_of(instance), next(examples_of(instance), None)
    if draft is None:
        return frame
    values = np.where(frame.open, draft.values, frame.values)
    return Draft(values, frame.open & ~entered(instance, draft))


def starting_examples(beliefs: Beliefs, proposals: Proposals, effort: float) -> Array:
    """Where questions start: valid examples with the same cells set beforehand.

    Failing that, the solver fills in the open cells of the first, and mends it if need be.
    """
    instance, frame, rules = proposals.instance, proposals.frame, list(beliefs.rules)
    shown = _shown(instance)
    if not len(shown):
        return beliefs.accepted
    usable = ~beliefs.broken(rules, shown.values).any(axis=0)
    usable &= (shown.values == frame.values[:, None])[~frame.open].all(axis=0)
    usable &= True if shown.open is None else ~shown.open.any(axis=0)
    if usable.any():
        return shown.values.compress(usable, axis=1)
    found = proposals.solved(rules, shown.values[:, 0], effort).column
    return beliefs.accepted if found is None else np.array([found], instance.dtype).T


def valid_in(theory: Theory, instance: Instance) -> Instance:
    """The instance with its valid examples as solutions. A draft that is mostly open is none."""
    shown = _shown(instance)
    if not len(shown):
        return instance
    valid = Verdicts(theory, instance, shown).valid
    valid &= True if shown.open is None else shown.open.mean(axis=0) < 0.5
    return replace(instance, solutions=shown.select(np.flatnonzero(valid)))


def _shown(instance: Instance) -> Examples:
    return instance.solutions if len(instance.solutions) else instance.candidates
