"""Maximise over a problem with z3, in exact rational arithmetic."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
import z3

from unwritten.evaluation.kernels import ROUNDING
from unwritten.solving.fractions import exact
from unwritten.solving.linear.problem import Found, Problem, Sum
from unwritten.solving.waiting import interruptibly

_MARGIN = 1e-6
"""How far an answer stays from a bound that it must not reach, where there is that much room."""


def solve_with_z3(problem: Problem, objective: Sum, deadline: float) -> Found:
    """A strict inequality has no best point, so it is first asked to hold by a margin."""
    found = _solve(problem, objective, deadline, roomy=True)
    if found.status == "infeasible" and problem.is_strict:
        return _solve(problem, objective, deadline, roomy=False)
    return found


def _solve(problem: Problem, objective: Sum, deadline: float, *, roomy: bool) -> Found:
    """Unless `roomy`, any margin above 0 will do, and the widest comes before the objective."""
    if time.monotonic() >= deadline:
        return Found("unknown")
    context = z3.Context()
    optimiser = z3.Optimize(ctx=context)

    def number(value: float) -> Any:
        return z3.RealVal(str(exact(float(value))), context)

    unknowns = []
    for k, bounds in enumerate(zip(problem.lows, problem.highs, strict=True)):
        if problem.wholes[k] and bounds == (0, 1):
            unknowns.append(z3.If(z3.Bool(f"x{k}", context), number(1), number(0)))
            continue
        name = f"x{k}"
        unknown = z3.ToReal(z3.Int(name, context)) if problem.wholes[k] else z3.Real(name, context)
        optimiser.add(unknown >= number(bounds[0]), unknown <= number(bounds[1]))
        unknowns.append(unknown)

    def term(total: Sum) -> Any:
        parts = (number(weight) * unknowns[k] for k, weight in total.weights.items())
        return z3.Sum(number(total.constant), *parts)

    def clearance(total: Sum) -> Any:
        """With more for large numbers, which the evaluator takes for equal when they are close."""
        sizes = (z3.Abs(number(weight) * unknowns[k]) for k, weight in total.weights.items())
        least = number(_MARGIN * min(problem.width(total) or 1, 1))
        return least + number(10 * ROUNDING) * z3.Sum(number(0), *sizes)

    margin = z3.Real("margin", context)
    if not roomy:
        optimiser.add(margin > 0, margin <= 1)
        optimiser.maximize(margin)
    for total, equal, unless, strict in problem.rows:
        if time.monotonic() >= deadline:
            return Found("unknown")
        least = (clearance(total) if roomy else margin) if strict else 0
        holds = term(total) == 0 if equal else term(total) >= least
        optimiser.add(holds if unless is None else z3.Or(holds, term(unless) >= 1))
    optimiser.maximize(term(objective))
    seconds = min(deadline - time.monotonic(), 10**6)
    # Left to itself, z3 takes Ctrl-C and answers "unknown".
    optimiser.set(timeout=max(int(seconds * 1000), 1), ctrl_c=False)
    verdict = interruptibly(optimiser.check, context.interrupt)
    if verdict != z3.sat:
        return Found("infeasible" if verdict == z3.unsat else "unknown")
    model = optimiser.model()
    values = (model.eval(unknown, model_completion=True).as_fraction() for unknown in unknowns)
    return Found("optimal", np.array([float(value) for value in values]))
