"""Null samples from the solver, for rules so tight that no small edit keeps them."""

from __future__ import annotations

from unwritten.data.instance import Instance
from unwritten.errors import UnwrittenError
from unwritten.language.nodes import Node, Not
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.sampling.walk import Walk
from unwritten.learning.rules.score.trial import Trial

_MOST_CELLS = 1_000
_INSTANCES, _SAMPLES, _EFFORT = 3, 8, 0.1

_EDITS_SUFFICE = 3.6
"""The edits were made for sums and distinct values along lines, which cost no more than this."""


def is_possible(trial: Trial) -> bool:
    return any(map(_is_stuck, trial.walks))


def is_out_of_reach(trial: Trial) -> bool:
    return all(walk.sample.instance.size > _MOST_CELLS and not walk.by_line for walk in trial.walks)


def is_needed(trial: Trial) -> bool:
    return any(rule.measure.cost > _EDITS_SUFFICE for rule in trial.rules) and is_possible(trial)


def _is_stuck(walk: Walk) -> bool:
    """Edits of one variable at a time seldom get far where rules tie several together."""
    return (walk.stuck or len(walk.editors) > 1) and _suits_the_solver(walk.sample.instance)


def _suits_the_solver(instance: Instance) -> bool:
    return instance.size <= _MOST_CELLS and instance.dtype.kind != "f"


def can_break(trial: Trial, rule: Candidate) -> bool:
    """Whether the solver finds a solution of the trial's rules that breaks this one."""
    from unwritten.solving.sampling import sample

    formulas = [*(other.formula for other in trial.rules), Not(rule.formula)]
    instances = (s.instance for s in trial.bounds.samples if _suits_the_solver(s.instance))
    try:
        return any(sample(formulas, instance, 1, effort=_EFFORT).size for instance in instances)
    except UnwrittenError:
        return False


def resampled(trial: Trial, *also: Node) -> Trial:
    """The trial with its stuck chains moved to solutions of its rules, and of `also`."""
    from unwritten.solving.sampling import sample

    formulas = [*(rule.formula for rule in trial.rules), *also]
    consulted, helped = trial.under(trial.rules), 0
    for position, walk in enumerate(trial.walks):
        if _is_stuck(walk) and helped < _INSTANCES:
            seed, wanted = int(walk.rng.integers(2**31)), 1 if also else _SAMPLES
            try:
                nulls = sample(formulas, walk.sample.instance, wanted, seed, _EFFORT, False)
            except UnwrittenError:
                continue
            if nulls.size:
                consulted.walks[position] = consulted.walks[position].restarted(nulls)
                helped += 1
    for walk in consulted.walks if not also else ():
        walk.advance(len(walk.moves))
    return consulted
