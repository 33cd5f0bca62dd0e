"""Which ways to search are tried, in which order, and for how long."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from unwritten.solving.sat.engine import Attempt
from unwritten.solving.sat.flat import Assignment

_LEAN = "num_workers:1 symmetry_level:0 cp_model_probing_level:0 "
_SHUFFLED = "permute_variable_randomly:true permute_presolve_constraint_order:true "
_BRIEFLY = "max_presolve_iterations:1 keep_all_feasible_solutions_in_presolve:true "

PLAIN = _LEAN + "cp_model_presolve:false linearization_level:0 use_sat_inprocessing:false "
QUICK = PLAIN + "preferred_variable_order:IN_RANDOM_ORDER "
LOCAL = _LEAN + _BRIEFLY + "use_ls_only:true "
LINEAR = "num_workers:1 linearization_level:2 " + _SHUFFLED + _BRIEFLY
CLAUSES = _LEAN + _SHUFFLED + _BRIEFLY + "linearization_level:0 "
CORES = _LEAN + "optimize_with_core:true linearization_level:0 "
PORTFOLIO = "num_workers:8 interleave_search:true "

_FIRST_EFFORT = 0.25


def finding(hint: Assignment, starts: Iterator[Assignment], effort: float) -> Iterator[Attempt]:
    """Attempts to find any solution, of growing length, until their efforts add up to `effort`."""
    for attempt in _finding(hint, starts):
        yield attempt._replace(effort=min(attempt.effort, effort))
        effort -= attempt.effort
        if effort <= 0:
            return


def _finding(hint: Assignment, starts: Iterator[Assignment]) -> Iterator[Attempt]:
    for level in count():
        effort = _FIRST_EFFORT * 2**level
        yield Attempt(QUICK, effort, hint)
        if start := next(starts, None):
            yield Attempt(CLAUSES, effort, start, binding=True)
        for settings in (LOCAL, LINEAR, CLAUSES):
            yield Attempt(settings, effort)


def improving() -> Iterator[tuple[str, float]]:
    """Settings and efforts for one round after another."""
    yield CORES, 0.25
    yield LINEAR, 0.5
    for level in count():
        yield PORTFOLIO, 2.0 * 1.5**level
