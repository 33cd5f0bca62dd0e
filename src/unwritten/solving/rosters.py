"""`solve` and `repair` for a roster with usual levels: annealing, and CP-SAT where that fails."""

from __future__ import annotations

import difflib
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.expected import Expected
from unwritten.evaluation.usual.sentences import alike
from unwritten.language.build import minus
from unwritten.language.nodes import Abs, Fold
from unwritten.language.rosters.terms import RosterTerms, all_of
from unwritten.solving.annealing.planner import Planner
from unwritten.solving.clock import OutOfTimeError, share_of
from unwritten.solving.completion import Completion
from unwritten.solving.drafts import Draft, drafts_of
from unwritten.solving.outcome import Outcome
from unwritten.solving.sat.formulation import Column, Formulation
from unwritten.solving.sat.terms import Value
from unwritten.solving.session import HURRIED, Session
from unwritten.solving.variety import Variety, telling
from unwritten.theory import Preference, Theory

_SHARE_FOR_ANNEALING = 0.7
"""The rest is left for CP-SAT, should a rule still be broken."""

_REPULSIONS = (0.5, 4.0, 32.0)
"""The bits that a shift costs for being as in an earlier answer, until answers differ enough."""

_MOST_PRICED = 200_000
"""In a repair of more cells times codes than this, only the cover guides the choice."""


class RosterSession(Session):
    def solve(self) -> Outcome:
        options, (draft, *others) = self.options, drafts_of(self.instance, self.options.fresh)
        if others or draft.strays or not draft.open.any():
            return super().solve()
        if options.solver:
            from unwritten.solving.sat.others import require_solver

            require_solver(options.solver)
        self._draft, planner = draft, self._planner(draft)
        self.notes += _misspelt(planner.annealer.expected)
        column = planner.plan(share_of(options.deadline, _SHARE_FOR_ANNEALING / options.n))
        if not self._is_valid(column):
            try:
                limit = share_of(options.deadline, 0.5 if options.relax else 1)
                answer = self._exact.answer(deadline=limit, near=column.tolist())
            except OutOfTimeError:
                return self._outcome(Outcome("timeout"))
            if answer.column is None:
                return self._outcome(self._failure(self._exact, answer, 0))
            column = self._polished(
                planner, answer.column, share_of(options.deadline, 1 / options.n)
            )
        columns = [column]
        while len(columns) < options.n and (other := self._another(planner, columns)) is not None:
            columns.append(other)
        found = [column.tolist() for column in columns]
        if len(found) < options.n:
            found = self._any_others(draft, found)
        return self._outcome(
            Outcome("solved", self._checked(found)), *[HURRIED] * planner.annealer.hurried
        )

    def _planner(self, draft: Draft) -> Planner:
        before, seed = self.options.after, self.options.seed
        return Planner(self.theory, self.instance, draft, before, self.boundary, seed)

    @cached_property
    def _exact(self) -> Completion:
        return Completion(
            Theory(self.theory.signature, self.theory.rules), self._formulation(self._draft)
        )

    def _is_valid(self, column: Array) -> bool:
        asked = (column[k] in r.codes or r.wish for k, r in self.instance.requests.items())
        return all(asked) and bool(self._valid(column[:, None])[0])

    def _polished(self, planner: Planner, valid: Column, deadline: float) -> Array:
        start = np.array(valid, self.instance.dtype)
        column = planner.finish(start, deadline)
        return column if self._is_valid(column) else start

    def _another(self, planner: Planner, columns: list[Array]) -> Array | None:
        """A usual answer that differs from each earlier one in half of its telling cells."""
        options, free = self.options, self._draft.open.tolist()
        needed = [max(1, telling(self.instance, one.tolist(), free) / 2) for one in columns]
        for bits in _REPULSIONS:
            if time.monotonic() >= options.deadline:
                break
            limit = share_of(options.deadline, _SHARE_FOR_ANNEALING / (options.n - len(columns)))
            column = planner.plan(limit, columns, bits)
            apart = ((column != one).sum() >= n for one, n in zip(columns, needed, strict=True))
            if all(apart) and self._is_valid(column):
                return column
        return None

    def _any_others(self, draft: Draft, columns: list[Column]) -> list[Column]:
        """Where the rules leave little room, CP-SAT finds what else there is."""
        with suppress(OutOfTimeError):
            variety = Variety(Completion(self.theory, self._formulation(draft)), columns)
            while len(columns) < self.options.n and variety.add(
                1 / (self.options.n - len(columns))
            ):
                pass
            self.notes += self._about(draft, variety)
            return columns
        self.notes.append(f"Time ran out after {len(columns)} of them.")
        return columns

    def _guided(self, draft: Draft, problem: Formulation, changes: Value) -> Completion:
        """Among the fewest changes, the least surprising. Each is priced as if it stood alone."""
        theory, costs, terms = self.theory, [], problem.terms
        if len(draft.values) * (self.instance.variables[0].high + 1) <= _MOST_PRICED:
            rises = self._planner(draft).single_changes(draft.values).round(1).tolist()
            costs = [
                (rises[cell][code], terms.relate("==", terms.cell(cell), code))
                for cell, options in enumerate(problem.options)
                for code in (options if len(options) > 1 and not draft.open[cell] else ())
            ]
        guide = Theory(theory.signature, theory.rules, self._covers(), usual=theory.usual)
        return Completion(guide, problem, [(1, changes)], costs)

    def _covers(self) -> tuple[Preference, ...]:
        """Cover is priced whole, since two changes that keep it would each upset it alone."""
        roster = RosterTerms(self.theory.signature)
        dated = any(p.role == "calendar" for p in self.instance.parameters.values())
        return tuple(
            Preference(
                -round(cover.weight / max(level, 1), 1),
                Fold(
                    "sum",
                    Abs(minus(roster.heads(cover.codes), int(level))),
                    (roster.days,),
                    all_of(roster.on(days), roster.ordinary),
                ),
            )
            for cover in self.theory.levels.covers
            for level, days in alike({day: round(mean) for day, mean in cover.means.items()})
            if dated or roster.on(days) is None
        )

    def _finished(self, draft: Draft, column: Column) -> Column:
        """The cells that were open are planned as `solve` would plan them."""
        if not draft.open.any():
            return column
        planner = self._planner(Draft(np.array(column, self.instance.dtype), draft.open))
        finished: Column = self._polished(planner, column, self.options.deadline).tolist()
        return finished


def _misspelt(expected: Expected) -> Iterator[str]:
    """A newcomer whose name is much like a known one is planned as somebody else."""
    grid, lines = expected.grid, expected.levels.lines
    new = [name for name, own in zip(grid.lines, expected.own, strict=True) if not own]
    known = {line.name for line in lines} - {*grid.lines}
    if grid.variable.noun:
        new, known = sorted(expected.strangers), {name for line in lines for name in line.duties}
    for name in new:
        for other in difflib.get_close_matches(name, known, 1, 0.75):
            if [*filter(str.isdigit, name)] == [*filter(str.isdigit, other)]:
                hint = f'If it is {other}, add --same "{name}={other}".'
                yield f"{name} is planned as a newcomer. {hint}"
