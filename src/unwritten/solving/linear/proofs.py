"""HiGHS for speed, and z3 wherever HiGHS's tolerances could have decided the verdict."""

from __future__ import annotations

import math
import time

from unwritten.solving.linear.highs import solve_with_highs
from unwritten.solving.linear.problem import Found, Problem, Sum

SECOND_OPINION_SECONDS = 5.0
"""How long z3 may look for a better answer, where there is one already."""
_RESOLUTION = 1e-6
"""The share of a range that HiGHS can tell from nothing."""
_AS_GOOD = 1e-4


def solve_exactly(problem: Problem, objective: Sum, deadline: float) -> Found:
    from unwritten.solving.linear.smt import solve_with_z3

    return solve_with_z3(problem, objective, deadline)


def solve_with_proof(problem: Problem, objective: Sum, deadline: float) -> Found:
    quick = solve_with_highs(problem, objective, deadline)
    if quick.status == "infeasible" and _has_no_solution(problem, deadline):
        return quick
    if not problem.admits(quick):
        return solve_exactly(problem, objective, deadline)
    if quick.status == "feasible" or _is_best(quick, problem, objective, deadline):
        return quick
    soon = min(deadline, time.monotonic() + SECOND_OPINION_SECONDS)
    return solve_exactly(problem, objective, soon) or Found("feasible", quick.values)


def _has_no_solution(problem: Problem, deadline: float) -> bool:
    """Whether HiGHS's word holds without its gaps, on numbers that it can tell apart."""
    for row in problem.rows:
        sizes = [problem.width(Sum({k: weight})) for k, weight in row.total.weights.items()]
        if sum(sizes) * _RESOLUTION > min([1, *filter(None, sizes)]):
            return False
    if not problem.is_strict:
        return True
    return solve_with_highs(problem.closed(), Sum(), deadline).status == "infeasible"


def _is_best(found: Found, problem: Problem, objective: Sum, deadline: float) -> bool:
    """Whether nothing clearly better can hide in a gap, or below HiGHS's resolution."""
    value = found[objective]
    if math.isclose(value, problem.reach(objective)[1]):
        return True
    margin = _AS_GOOD * max(abs(value), 1)
    if not problem.is_whole(objective) and _RESOLUTION * problem.width(objective) > margin:
        return False
    if not problem.is_strict:
        return True
    bound = solve_with_highs(problem.closed(), objective, deadline)
    return bound.status == "optimal" and bound[objective] <= value + margin
