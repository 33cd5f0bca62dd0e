"""Maximise over a problem with HiGHS, as a mixed-integer program in well-scaled units."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import milp

from unwritten.solving.linear.problem import Found, Problem, Row, Sum
from unwritten.solving.waiting import interruptibly

_OPTIMAL, _INFEASIBLE = 0, 2
_GAP = 1e-5
"""A strict inequality holds by this share of its range, which outweighs HiGHS's tolerance."""


def solve_with_highs(problem: Problem, objective: Sum, deadline: float) -> Found:
    """Its verdict holds only up to the gap and the tolerances. `proofs` makes sure of it."""
    if time.monotonic() >= deadline:
        return Found("unknown")
    # The last unknown is idle: HiGHS wants at least one.
    lows, highs = np.array([*problem.lows, 0], float), np.array([*problem.highs, 0], float)
    whole = np.array([*problem.wholes, False])
    # Tolerances are absolute, so each real unknown runs from 0 to 1, and each row peaks at 1.
    origin, unit = np.where(whole, 0, lows), np.where(whole | (highs == lows), 1, highs - lows)
    totals = [*(_unconditional(row, problem) for row in problem.rows), objective]
    matrix = sparse.csr_array(
        (
            np.array([weight for total in totals for weight in total.weights.values()], float),
            np.array([unknown for total in totals for unknown in total.weights], int),
            np.cumsum([0, *(len(total.weights) for total in totals)]),
        ),
        shape=(len(totals), len(lows)),
    )
    floors = -np.array([total.constant for total in totals]) - matrix @ origin
    matrix = matrix @ sparse.diags_array(unit)
    peaks = abs(matrix).max(axis=1).toarray()
    peaks[(peaks == 0) | [problem.moves_in_steps(total) for total in totals]] = 1
    matrix, floors = (sparse.diags_array(1 / peaks) @ matrix).tocsr(), (floors / peaks)[:-1]
    ceilings = np.where([row.equal for row in problem.rows], floors, np.inf)
    costs, rows = -matrix[[-1]].toarray()[0], (matrix[:-1], floors, ceilings)
    bounds = (lows - origin) / unit, (highs - origin) / unit
    options = {"time_limit": max(deadline - time.monotonic(), 0.01), "mip_rel_gap": 0}
    result = _milp(costs, integrality=whole, bounds=bounds, constraints=rows, options=options)
    if result.x is None:
        return Found("infeasible" if result.status == _INFEASIBLE else "unknown")
    point = np.where(whole, result.x.round(), result.x)
    standing = rows[0] @ point
    if ((standing < floors - 1e-13) | (standing > ceilings + 1e-13)).any():
        # Nearly whole numbers let rows slip. With them fixed, the rest is an exact vertex.
        fixed = tuple(np.where(whole, point, end) for end in bounds)
        polished = _milp(costs, bounds=fixed, constraints=rows, options={"time_limit": 5})
        point = point if polished.x is None else polished.x
    status = "optimal" if result.status == _OPTIMAL else "feasible"
    return Found(status, np.clip(origin + unit * point, lows, highs))  # type: ignore[arg-type]


def _milp(costs: Any, **arguments: Any) -> Any:
    return interruptibly(lambda: milp(costs, **arguments))


def _unconditional(row: Row, problem: Problem) -> Sum:
    """The row with the smallest big M that frees it where its condition is off."""
    total = row.total - _GAP * (problem.width(row.total) or 1) if row.strict else row.total
    if row.unless is None:
        return total
    return total + row.unless * max(-problem.reach(total)[0], 0)
