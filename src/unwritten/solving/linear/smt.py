"""Maximise over a problem with z3, in exact rational arithmetic."""

from __future__ import annotations

import time
from fractions import Fraction
from typing import Any

import numpy as np
import z3

from unwritten.solving.linear.problem import Found, Problem, Sum


def solve_with_z3(problem: Problem, objective: Sum, deadline: float) -> Found:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        return Found("unknown")
    context = z3.Context()
    optimiser = z3.Optimize(ctx=context)
    optimiser.set(timeout=max(int(min(seconds, 10**6) * 1000), 1))

    def number(value: float) -> Any:
        # The shortest decimal is what the user wrote: 0.1 is a tenth.
        return z3.RealVal(str(Fraction(repr(float(value)))), context)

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

    for total, equal, unless in problem.rows:
        holds = term(total) == 0 if equal else term(total) >= 0
        optimiser.add(holds if unless is None else z3.Or(holds, term(unless) >= 1))
    optimiser.maximize(term(objective))
    verdict = optimiser.check()
    if verdict != z3.sat:
        return Found("infeasible" if verdict == z3.unsat else "unknown")
    model = optimiser.model()
    values = (model.eval(unknown, model_completion=True).as_fraction() for unknown in unknowns)
    return Found("optimal", np.array([float(value) for value in values]))
