"""`solve` and `repair`: bind an instance, and send it to the search that suits it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

from unwritten.data.instance import Instance
from unwritten.evaluation.binding import bind
from unwritten.evaluation.outputs import outputs
from unwritten.evaluation.usual.grid import is_roster
from unwritten.evaluation.wording import figure
from unwritten.solving.outcome import Outcome, SolveOptions
from unwritten.solving.rosters import RosterSession
from unwritten.solving.session import Session
from unwritten.theory import Theory


def solve(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """Complete each draft: all first answers, then all second ones, and so on."""
    instance = bind(theory, instance)
    if _is_linear(theory, instance):
        from unwritten.solving.linear import solve_linear

        outcome = solve_linear(theory, instance, options)
    else:
        outcome = _session(theory, instance, options).solve()
    notes = [*_about_ranges(theory, instance, options, outcome.status == "infeasible")]
    if options.fresh and not instance.drafts and instance.given is not None:
        notes.append("The given cells are part of the instance, so --fresh keeps them.")
    return replace(outcome, notes=(*outcome.notes, *notes))


def _about_ranges(
    theory: Theory, instance: Instance, options: SolveOptions, infeasible: bool
) -> Iterator[str]:
    """A domain that is an accident of the examples may be what stands in the way."""
    guessed = [v for v in instance.variables if any(v.unstated) and v.name not in outputs(theory)]
    for variable in guessed:
        stopped = (options.minimize, options.maximize)
        if infeasible or variable.name in compress(stopped, variable.unstated):
            yield (
                f"{variable.name} was kept from {figure(variable.low)} to {figure(variable.high)}, "
                'as in the examples. To allow more, state its "min" and "max".'
            )


def repair(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    """Make each example valid by changing the fewest cells. Open cells are filled in freely."""
    instance = bind(theory, instance)
    if _is_linear(theory, instance):
        from unwritten.solving.linear import repair_linear

        return repair_linear(theory, instance, options)
    return _session(theory, instance, options).repair()


def _is_linear(theory: Theory, instance: Instance) -> bool:
    records = theory.threshold is not None or theory.kind == "records"
    return records or any(variable.real for variable in instance.variables)


def _session(theory: Theory, instance: Instance, options: SolveOptions) -> Session:
    """An objective comes before what is usual, and a named solver is the one to use."""
    plain = not (options.minimize or options.maximize or options.solver)
    usual = plain and theory.levels and is_roster(instance)
    return (RosterSession if usual else Session)(theory, instance, options)
