"""Which ways to search are tried, in which order, and for how long."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count, islice

from unwritten.solving.sat.engine import Attempt
from unwritten.solving.sat.flat import OF_TASKS, Assignment, Part

_LEAN = "num_workers:1 symmetry_level:0 cp_model_probing_level:0 "
_SHUFFLED = "permute_variable_randomly:true permute_presolve_constraint_order:true "
_ONCE = "max_presolve_iterations:1 "
_BRIEFLY = _ONCE + "keep_all_feasible_solutions_in_presolve:true "

PLAIN = _LEAN + "cp_model_presolve:false linearization_level:0 use_sat_inprocessing:false "
QUICK = PLAIN + "preferred_variable_order:IN_RANDOM_ORDER "
"""Clause learning and nothing else. Most models need no more, and preparing would cost more."""
LOCAL = _LEAN + _BRIEFLY + "use_ls_only:true "
"""Local search: the one for large schedules with tight totals."""
RESTARTING = QUICK + "search_branching:PORTFOLIO_WITH_QUICK_RESTART_SEARCH "
THOROUGH = "num_workers:1 " + _SHUFFLED
COUNTING = PLAIN.replace("linearization_level:0", "linearization_level:1") + (
    "add_lp_constraints_lazily:false root_lp_iterations:100000 cut_level:0 "
)
"""The linear relaxation: it sees at once when there is more work than hands."""
CLAUSES = _LEAN + _SHUFFLED + _BRIEFLY + "linearization_level:0 "
LINEAR = _LEAN + _SHUFFLED + _ONCE + "linearization_level:2 "
CORES = _LEAN + _SHUFFLED + _ONCE + "optimize_with_core:true linearization_level:0 "

PIECEWISE = (Attempt(CORES, 0.02), Attempt(PLAIN, 0.02), Attempt(LINEAR, 0.04))
"""For the best solution of a small piece."""

_FINDERS = (QUICK, LOCAL, COUNTING, RESTARTING, THOROUGH, CLAUSES)
_LONG = 100
_FIRST_EFFORT = 0.2
_VARIABLES_AN_EFFORT = 200_000


def finding(
    part: Part, hint: Assignment, starts: Iterator[Assignment], proven: Attempt | None
) -> Iterator[Attempt]:
    """Endless attempts to find any solution, in rounds that double in length.

    `proven` is what worked on this part before, and goes first.
    """

    def attempt(settings: str, effort: float) -> Attempt:
        return Attempt(settings, effort, hint if settings in (QUICK, LOCAL, RESTARTING) else None)

    if proven and not proven.binding:
        yield attempt(proven.settings, 2 * proven.effort)
    elif proven and (start := next(starts, None)):
        yield proven._replace(hint=start)
    # Only full preparation makes a long all-different over integers easy.
    if any(c.kind == "all_diff" and len(c.refs) > _LONG for c in part.constraints):
        yield attempt(THOROUGH, 5 * _FIRST_EFFORT)
    for level in count():
        effort = (_FIRST_EFFORT + len(part.domains) / _VARIABLES_AN_EFFORT) * 2**level
        for settings in _FINDERS:
            yield attempt(settings, effort)
            # A wrong guess is mostly refuted at once, so ever more are tried.
            for start in islice(starts, 1 + 6 * level if settings == QUICK else 0):
                yield Attempt(CLAUSES, 2 * effort, start, binding=True)


def within(attempts: Iterable[Attempt], effort: float) -> Iterator[Attempt]:
    """The first attempts, until their efforts add up to `effort`."""
    for attempt in attempts:
        yield attempt._replace(effort=min(attempt.effort, effort))
        effort -= attempt.effort
        if effort <= 0:
            return


def proving(part: Part, share: float) -> Iterator[Attempt]:
    """Endless attempts at the best solution of a whole part, which is that share of its model."""
    # Cores suit a sum of many small penalties, and the linear relaxation a single total, unless
    # the model is one of either-or orderings, which the relaxation cannot see.
    orderings = sum(bool(c.when) and len(c.refs) > 1 for c in part.constraints)
    if len(part.objective) > 1:
        ways = (CORES, LINEAR, LOCAL)
    elif any(c.kind in OF_TASKS for c in part.constraints):
        ways = (PLAIN, THOROUGH, CORES)  # The globals' own propagation does most.
    elif orderings > len(part.constraints) / 4:
        ways = (THOROUGH, CORES, LINEAR)
    else:
        ways = (LINEAR, THOROUGH, CORES)
    counting = len(part.objective) > 1 and all(abs(w) == 1 for w in part.objective.values())
    first = _FIRST_EFFORT * max(2 * share, 0.25) + len(part.domains) / _VARIABLES_AN_EFFORT
    for level in count():
        effort = first * 2**level
        for settings in ways:
            yield Attempt(settings, effort)
            # Where a count can be nearly nothing, as in a repair, insisting on that prunes best.
            for few in (4, 8) if counting and settings == CORES else ():
                yield Attempt(PLAIN, effort, most=part.least_cost + few * (level + 1))
