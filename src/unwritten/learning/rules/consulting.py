"""Foils from the solver, for rules so tight that no small edit keeps them."""

from __future__ import annotations

from unwritten.errors import UnwrittenError
from unwritten.language.nodes import Node
from unwritten.learning.rules.trial import Trial
from unwritten.learning.rules.walk import Walk

_MOST_CELLS = 1_000
_INSTANCES, _FOILS, _EFFORT = 3, 6, 0.1

_EDITS_SUFFICE = 3.6
"""The edits were made for sums and distinct values along lines, which cost no more than this."""


def is_possible(trial: Trial) -> bool:
    return any(map(_is_stuck, trial.walks))


def is_out_of_reach(trial: Trial) -> bool:
    return all(walk.sample.instance.size > _MOST_CELLS and not walk.by_line for walk in trial.walks)


def is_needed(trial: Trial) -> bool:
    return any(rule.measure.cost > _EDITS_SUFFICE for rule in trial.rules) and is_possible(trial)


def _is_stuck(walk: Walk) -> bool:
    instance = walk.sample.instance
    return walk.stuck and instance.size <= _MOST_CELLS and instance.dtype.kind != "f"


def with_solver_foils(trial: Trial, *also: Node) -> Trial:
    """The trial with its stuck chains moved to solutions of its rules, and of `also`."""
    from unwritten.solving.sampling import sample

    formulas = [*(rule.formula for rule in trial.rules), *also]
    consulted, helped = trial.under(trial.rules), 0
    for position, walk in enumerate(trial.walks):
        if _is_stuck(walk) and helped < _INSTANCES:
            seed, wanted = int(walk.rng.integers(2**31)), 1 if also else _FOILS
            try:
                foils = sample(formulas, walk.sample.instance, wanted, seed, _EFFORT, False)
            except UnwrittenError:
                continue
            if foils.size:
                consulted.walks[position] = consulted.walks[position].restarted(foils)
                helped += 1
    for walk in consulted.walks if not also else ():
        walk.advance(len(walk.moves))
    return consulted
