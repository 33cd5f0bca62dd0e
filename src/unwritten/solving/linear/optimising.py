"""Meet several aims in order of rank, and turn the solver's point into an answer to trust."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.evaluation.verdicts import Verdicts
from unwritten.solving.linear.formulation import Formulation
from unwritten.solving.linear.highs import solve_with_highs
from unwritten.solving.linear.problem import Found, Problem, Sum

Solver: TypeAlias = Callable[[Problem, Sum, float], Found]

TIE_BREAK_SECONDS = 10.0
_DIGITS = (3, 4, 5, 6, 8, 10, 12)


def solver_called(name: str | None) -> Solver:
    if name is None or name.lower() in ("highs", "milp"):
        return solve_with_highs
    if name.lower() == "z3":
        from unwritten.solving.linear.smt import solve_with_z3

        return solve_with_z3
    raise InputError(f"Models with real variables or from records use highs or z3, not {name}.")


@dataclass(frozen=True)
class Answer:
    values: Array | None = None
    proven: bool = True
    """Whether it is known to be the best or, with no values, that there is none."""


def best_answer(
    form: Formulation, aims: Sequence[Sum], taste: Sum, solver: Solver, deadline: float
) -> Answer:
    """The answer that is best by each aim in turn, and among those the most to one's taste.

    The evaluator confirms that it does what the solver claims: the problem's own copy of a
    product may be slightly off, and then one factor is pinned and the rest solved again.
    """
    base, products = form.problem.copy(), form.lowering.products
    for pinned in (False, True):
        problem, found, proven = base.copy(), Found("unknown"), not pinned
        for aim in [aim for aim in aims if aim.weights] or [Sum()]:
            latest = solver(problem, aim, deadline)
            proven &= latest.status in ("optimal", "infeasible")
            if not (found := latest or found):
                return Answer(None, proven)
            problem.require(aim - found[aim] + _tolerance(problem, aim))
        problem.require_zero(Sum.of(switch for switch in form.spare if not found[switch]))
        # Which of the best answers is given is no claim, so the quick solver settles it.
        soon = min(deadline, time.monotonic() + TIE_BREAK_SECONDS)
        for point in filter(None, (solve_with_highs(problem, taste, soon), found)):
            if (values := _confirmed(form, point)) is not None:
                return Answer(values, proven)
        if not products.loose:
            break
        products.pin(base, solve_with_highs(problem, taste, soon) or found)
    return Answer(None, proven=False)


def _tolerance(problem: Problem, aim: Sum) -> float:
    low, high = problem.reach(aim)
    return 0 if problem.is_whole(aim) else 1e-9 * (high - low)


def _confirmed(form: Formulation, found: Found) -> Array | None:
    """The found values in as few digits as keep the rules and the score, if any do."""
    exact, domains = form.answer(found), form.domains
    moved = [
        cell
        for cell in form.unknowns
        if exact[cell] != form.values[cell] or cell not in form.changed
    ]
    columns = np.repeat(exact[:, None], len(_DIGITS) + 1, axis=1)
    for cell in moved:
        size = math.ceil(math.log10(form.width(cell)))
        rounded = [round(float(exact[cell]), digits - size) + 0.0 for digits in _DIGITS]
        inside = np.clip(rounded, domains.low[cell], domains.high[cell])
        columns[cell, :-1] = (
            exact[cell] if domains.whole[cell] or cell in domains.levels else inside
        )
    # The allowance for the rounding in examples is for others' work, not for ours.
    strict = tuple(replace(variable, rounding=0.0) for variable in form.instance.variables)
    instance = replace(form.instance, variables=strict)
    verdicts = Verdicts(form.theory, instance, Examples(columns.astype(instance.dtype)))
    claimed = found[form.score]
    low, high = form.problem.reach(form.score)
    kept = verdicts.broken.sum(axis=0) <= round(found[form.broken])
    kept &= verdicts.scores >= claimed - 1e-7 * (high - low) - 1e-9 * abs(claimed)
    kept &= verdicts.valid | ~verdicts.valid[kept].any()
    for cell in form.aimed:
        kept &= np.abs(columns[cell] - exact[cell]) <= 1e-7 * form.width(cell)
    return columns[:, kept.argmax()] if kept.any() else None
