"""Precision and recall against a known model, by sampling, as the COUNT-CP paper has them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import cpmpy as cp
import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.verdicts import Verdicts
from unwritten.solving.cpmpy_model import cells_in, require_whole
from unwritten.solving.drafts import given_of
from unwritten.solving.sampling import sample
from unwritten.solving.waiting import interruptibly
from unwritten.theory import Theory

_EFFORT = 20.0
"""For one sample, in the solver's deterministic seconds."""


class Agreement(NamedTuple):
    """A share is NaN where no solution was found to draw it from."""

    precision: float
    """The share of the rules' solutions that the known model accepts."""
    recall: float
    """The share of the known model's solutions that the rules accept."""


def precision_and_recall(
    theory: Theory,
    instance: Instance,
    model: Any,
    variables: Any,
    samples: int = 100,
    seed: int = 0,
) -> Agreement:
    """Each sample is a solution near a random point. The known model may have more variables."""
    if samples < 1:
        raise InputError(f"samples must be at least 1, not {samples}.")
    if not isinstance(model, cp.Model):
        raise InputError(f"The known model must be a cpmpy.Model, not {model!r:.40}.")
    instance = bind(theory, instance)
    require_whole(instance)
    known = _Known(model, _cells(instance, variables), instance, Random(str(seed)))
    formulas = [rule.formula for rule in theory.rules]
    ours = sample(formulas, instance, samples, seed, _EFFORT, distinct=False)
    theirs = np.array(list(known.solutions(samples)), np.int64).reshape(-1, instance.size).T
    low, high = instance.domains
    inside = ((theirs >= low[:, None]) & (theirs <= high[:, None])).all(axis=0)
    valid = Verdicts(theory, instance, Examples(theirs[:, inside].astype(instance.dtype))).valid
    accepted = sum(map(known.accepts, ours.T.tolist()))
    return Agreement(_share(accepted, ours.shape[1]), _share(int(valid.sum()), theirs.shape[1]))


def _share(some: int, total: int) -> float:
    return some / total if total else math.nan


def _cells(instance: Instance, variables: Any) -> list[Any]:
    if not isinstance(variables, Mapping):
        if len(instance.variables) > 1:
            raise InputError(
                f"Give the known model's variables as a dict, by name: {', '.join(instance.named)}."
            )
        variables = dict.fromkeys(instance.named, variables)
    for variable in instance.variables:
        if variable.name not in variables:
            raise InputError(
                f"The known model's variables lack {variable.name}. "
                f"They are: {', '.join(variables) or 'none'}."
            )
        shape = np.asarray(variables[variable.name], dtype=object).shape
        if shape != variable.shape and (shape or variable.size > 1):
            raise InputError(
                f"The known model's {variable.name} has the shape {list(shape)}, "
                f"but {instance.source} has {list(variable.shape)}."
            )
    cells = [cell for name in instance.named for cell in cells_in(variables[name])]
    for k, cell in enumerate(cells):
        if not hasattr(cell, "lb"):
            raise InputError(
                f"The known model has {cell!r:.40} for {cell_name(instance, k)}, "
                "where a CPMpy variable is expected."
            )
    return cells


class _Known:
    """The user's model, without its objective and with the instance's given cells."""

    def __init__(self, model: Any, cells: list[Any], instance: Instance, chance: Random) -> None:
        self.cells, self.chance, given = cells, chance, given_of(instance)
        kept = [cells[k] == int(given.values[k]) for k in np.flatnonzero(~given.open)]
        self.solver = cp.SolverLookup.get("ortools", cp.Model(model.constraints, kept))

    def accepts(self, column: Sequence[int]) -> bool:
        pairs = zip(self.cells, column, strict=True)
        return all(cell.lb <= value <= cell.ub for cell, value in pairs) and self._solve(
            column, True
        )

    def solutions(self, count: int) -> Iterator[list[int]]:
        for _ in range(count):
            start = [self.chance.randint(cell.lb, cell.ub) for cell in self.cells]
            if not self._solve(start, False):
                return
            found = (cell.value() for cell in self.cells)
            yield [
                s if value is None else int(value) for s, value in zip(start, found, strict=True)
            ]

    def _solve(self, hint: Sequence[int], binding: bool) -> bool:
        self.solver.solution_hint(self.cells, list(hint))
        search = partial(
            self.solver.solve,
            fix_variables_to_their_hinted_value=binding,
            random_seed=self.chance.getrandbits(31),
            max_deterministic_time=_EFFORT,
            num_workers=1,
            catch_sigint_signal=False,  # It would leave Ctrl-C killing the interpreter.
            # Left to itself, presolve would settle cells the same way each time.
            keep_all_feasible_solutions_in_presolve=True,
            permute_variable_randomly=True,
            symmetry_level=0,
            cp_model_probing_level=0,
            linearization_level=0,
        )
        return bool(interruptibly(search, self.solver.ort_solver.stop_search))
