"""Where there is no solution: a few rules and given cells that cannot hold together."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from unwritten.errors import TooLargeError
from unwritten.solving.clock import OutOfTimeError
from unwritten.solving.completion import Completion
from unwritten.solving.outcome import Conflict
from unwritten.solving.sat.flat import Constraint, Part
from unwritten.solving.sat.formulation import Formulation
from unwritten.solving.sat.terms import Options

_EFFORT = 4.0


def find_conflict(
    completion: Completion, culprit: Part, choices: Sequence[Options], deadline: float
) -> Conflict:
    """First the rules are thinned out, with given cells as constants; then those cells.

    `choices` are the values that the cells could take if none were given.
    """
    problem = completion.problem
    rules = _Thinning(problem, dict(enumerate(completion.rules)), [], deadline)
    rules.thin(culprit)
    given = {k: own[0] for k, own in enumerate(problem.options) if len(own) == 1}
    given = {k: value for k, value in given.items() if [*choices[k][:2]] != [value]}
    needed, minimal = list(given), rules.minimal and not given
    with suppress(OutOfTimeError, TooLargeError):
        if given:
            options = [
                tuple(sorted({*own, given[k]})) if k in given and given[k] not in own else own
                for k, own in enumerate(choices)
            ]
            loose = Formulation(
                problem.instance, options, problem.searcher, deadline, problem.boundary
            )
            formulas = [completion.theory.rules[number].formula for number in rules.units]
            always = [c for formula in formulas for c in loose.require(loose.places(formula))]
            terms = loose.terms
            units = {
                k: loose.require([terms.relate("==", terms.cell(k), v)]) for k, v in given.items()
            }
            cells = _Thinning(loose, units, always, deadline)
            cells.thin(None)
            needed, minimal = list(cells.units), rules.minimal and cells.minimal
    return Conflict(tuple(rules.units), tuple(needed), minimal)


class _Thinning:
    """Units of constraints which, with those that always hold, are known to have no solution."""

    def __init__(
        self,
        problem: Formulation,
        units: Mapping[int, list[Constraint]],
        always: list[Constraint],
        deadline: float,
    ) -> None:
        self.problem, self.units, self.always, self.deadline = (
            problem,
            dict(units),
            always,
            deadline,
        )
        self.minimal = True

    def thin(self, culprit: Part | None) -> None:
        """Leave out ever smaller batches of units, wherever the others still conflict."""
        try:
            if culprit:
                self._narrow(culprit)
            pending = [list(self.units)]
            while pending and time.monotonic() < self.deadline:
                batch = [unit for unit in pending.pop() if unit in self.units]
                if batch and not self._leave_out(batch) and len(batch) > 1:
                    pending += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            self.minimal &= not pending
        except OutOfTimeError:
            self.minimal = False

    def _leave_out(self, batch: Sequence[int]) -> bool:
        left_out = set(batch)
        others = (c for unit, own in self.units.items() if unit not in left_out for c in own)
        engines = self.problem.engines([*self.always, *others])
        answer = self.problem.find(engines, _EFFORT, self.deadline)
        self.minimal &= answer.verdict != "unknown" or len(batch) > 1
        if answer.culprit:
            self._narrow(answer.culprit)
        return answer.culprit is not None

    def _narrow(self, culprit: Part) -> None:
        inside = set(culprit.constraints)
        self.always = [constraint for constraint in self.always if constraint in inside]
        kept = {unit: [c for c in own if c in inside] for unit, own in self.units.items()}
        self.units = {unit: own for unit, own in kept.items() if own}
