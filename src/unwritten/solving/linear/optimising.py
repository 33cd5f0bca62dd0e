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
from unwritten.solving.linear.proofs import SECOND_OPINION_SECONDS, solve_exactly, solve_with_proof

Solver: TypeAlias = Callable[[Problem, Sum, float], Found]

TIE_BREAK_SECONDS = 10.0
_DIGITS = (3, 4, 5, 6, 8, 10, 12)


def solver_called(name: str | None) -> Solver:
    if name is None or name.lower() in ("highs", "milp"):
        return solve_with_proof
    if name.lower() == "z3":
        return solve_exactly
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

    The evaluator confirms that it does what the solver claims. If it does not, the fault may lie
    with floating point, so the exact solver has a turn.
    """
    answer = _best_answer(form, aims, taste, solver, deadline)
    if answer.values is None and not answer.proven and solver is not solve_exactly:
        return _best_answer(form, aims, taste, solve_exactly, deadline)
    return answer


def _best_answer(
    form: Formulation, aims: Sequence[Sum], taste: Sum, solver: Solver, deadline: float
) -> Answer:
    """Where the problem's copy of a product is off, one factor is pinned and the rest solved."""
    base, products = form.problem.copy(), form.lowering.products
    for pinned in (False, True):
        problem, found, proven = base.copy(), Found("unknown"), not pinned
        for aim in [aim for aim in aims if aim.weights] or [Sum()]:
            latest = solver(problem, aim, deadline)
            proven &= latest.status in ("optimal", "infeasible")
            if not (found := latest or found):
                return Answer(None, proven)
            problem.require(aim - found[aim] + _tolerance(problem, aim, found[aim]))
        problem.require_zero(Sum.of(switch for switch in form.spare if not found[switch]))
        tasteful = _to_taste(problem, taste, deadline)
        for point in filter(None, (tasteful, found)):
            if (values := _confirmed(form, point)) is not None:
                return Answer(values, proven)
        if not products.loose:
            break
        products.pin(base, tasteful or found)
    return Answer(None, proven=False)


def _to_taste(problem: Problem, taste: Sum, deadline: float) -> Found:
    """Which of the best answers is given is no claim, so the quick solver settles it if it can."""
    found = solve_with_highs(problem, taste, min(deadline, time.monotonic() + TIE_BREAK_SECONDS))
    if found.status == "unknown" or problem.admits(found):
        return found
    return solve_exactly(problem, taste, min(deadline, time.monotonic() + SECOND_OPINION_SECONDS))


def _scale(width: float, value: float) -> float:
    """What an error is measured against: the range, unless that dwarfs the value."""
    return min(width, 1000 * max(abs(value), 1))


def _tolerance(problem: Problem, aim: Sum, value: float) -> float:
    return 0 if problem.is_whole(aim) else 1e-9 * _scale(problem.width(aim), value)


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
        size = math.ceil(math.log10(_scale(form.width(cell), exact[cell])))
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
    scale = _scale(form.problem.width(form.score), claimed)
    kept = verdicts.broken.sum(axis=0) <= round(found[form.broken])
    kept &= verdicts.scores >= claimed - 1e-7 * scale - 1e-9 * abs(claimed)
    kept &= verdicts.valid | ~verdicts.valid[kept].any()
    for cell in form.aimed:
        kept &= np.abs(columns[cell] - exact[cell]) <= 1e-7 * _scale(form.width(cell), exact[cell])
    return columns[:, kept.argmax()] if kept.any() else None
