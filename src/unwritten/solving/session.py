"""One call of `solve` or `repair` on whole numbers: from drafts to answers that are checked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.errors import InputError, UnwrittenError
from unwritten.evaluation.boundary import boundary_of
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import counted, listed_briefly
from unwritten.solving.clock import OutOfTimeError, share_of
from unwritten.solving.completion import Completion
from unwritten.solving.conflicts import find_conflict
from unwritten.solving.drafts import (
    Draft,
    changes_to,
    choices,
    drafts_of,
    entered,
    examples_of,
    given_of,
    keeping,
)
from unwritten.solving.outcome import Outcome, SolveOptions
from unwritten.solving.requests import refused_wishes
from unwritten.solving.sat.formulation import Answer, Column, Formulation
from unwritten.solving.sat.search import Searcher
from unwritten.solving.sat.terms import Options, Value
from unwritten.solving.unroll import require_room_for
from unwritten.solving.variety import Variety
from unwritten.theory import Theory

_SHARE_BEFORE_RELAXING = 0.5
_SHARE_FOR_CONFLICT = 0.5
HURRIED = "Time ran out while the answer was still improving, so another run may differ."


class Session:
    def __init__(self, theory: Theory, instance: Instance, options: SolveOptions) -> None:
        self.theory, self.instance, self.options = theory, instance, options
        self.aimed = options.aimed(instance)
        formulas = theory.stated
        self.boundary = boundary_of(instance, options.after, formulas) if options.after else None
        self.notes = list(self.boundary.notes) if self.boundary else []

    @cached_property
    def searcher(self) -> Searcher:
        require_room_for(self.theory, self.instance)
        return Searcher(self.options.seed, self.options.solver, self.options.executor)

    @cached_property
    def choices(self) -> list[Options]:
        return choices(self.instance)

    def solve(self) -> Outcome:
        options, drafts = self.options, drafts_of(self.instance, self.options.fresh)
        wanted, varieties = options.n * len(drafts), list[Variety]()
        for number, draft in enumerate(drafts):
            if draft.strays and not options.relax:
                return self._outcome(Outcome("infeasible"), self._about_strays(draft))
            try:
                problem = self._formulation(draft)
                sign = 1 if options.minimize else -1
                aim = [(sign, problem.terms.cell(cell)) for cell in self.aimed]
                completion = Completion(self.theory, problem, aim)
            except OutOfTimeError:
                return self._outcome(Outcome("timeout"))
            limit = share_of(options.deadline, _SHARE_BEFORE_RELAXING if options.relax else 1)
            answer = completion.answer(deadline=limit, share=1 / (wanted - number))
            if answer.column is None:
                failure = self._failure(completion, answer, number)
                if failure.status != "solved":
                    return self._outcome(failure)
                answer = Answer("feasible", failure.answers.values[:, 0].tolist())
            varieties.append(Variety(completion, [answer.column or []]))
        columns = [variety.columns[0] for variety in varieties]
        for count in range(1, options.n):
            for variety in varieties:
                if len(variety.columns) == count and variety.add(1 / (wanted - len(columns))):
                    columns.append(variety.columns[-1])
        for draft, variety in zip(drafts, varieties, strict=True):
            self.notes += self._about(draft, variety)
        return self._outcome(Outcome("solved", self._checked(columns)))

    def repair(self) -> Outcome:
        instance, drafts = self.instance, list(examples_of(self.instance))
        valid = self._valid(np.column_stack([draft.values for draft in drafts]))
        columns: list[Column] = [draft.values.tolist() for draft in drafts]
        broken = [k for k, draft in enumerate(drafts) if draft.open.any() or not valid[k]]
        for done, number in enumerate(broken):
            try:
                completion = self._mending(drafts[number])
            except OutOfTimeError:
                return self._outcome(Outcome("timeout"))
            options = completion.problem.options
            near = [
                v if v in own else own[0] for v, own in zip(columns[number], options, strict=True)
            ]
            answer = completion.answer(share=1 / (len(broken) - done), near=near)
            if answer.column is None:
                return self._outcome(self._failure(completion, answer, number))
            columns[number] = self._finished(drafts[number], answer.column)
            if not completion.proven:
                self.notes.append("Fewer changes may do: the search ended before it could tell.")
        answers = self._checked(columns)
        changes = (
            c for k in broken for c in changes_to(instance, k, drafts[k], answers.values[:, k])
        )
        return self._outcome(Outcome("solved", answers, changes=tuple(changes)))

    def _formulation(self, draft: Draft) -> Formulation:
        searcher, deadline = self.searcher, self.options.deadline
        options = keeping(draft, self.choices)
        problem = Formulation(self.instance, options, searcher, deadline, self.boundary)
        problem.excused = {self.theory.rules[k].formula for k in self._bygones}
        return problem

    @cached_property
    def _bygones(self) -> list[int]:
        """The rules that are broken in the past, which stays as it is."""
        past, drafts = self.instance.bygone, self.instance.solutions
        found = (
            Verdicts(self.theory, self.instance, drafts, self.boundary).breaches(0) if past else []
        )
        return sorted({b.rule for b in found if b.rule is not None and past.issuperset(b.cells)})

    def _mending(self, draft: Draft) -> Completion:
        """Given cells and input codes stay. Any other cell may change, at a price."""
        given, inputs = given_of(self.instance), entered(self.instance, draft)
        values = np.where(given.open, draft.values, given.values)
        problem = self._formulation(Draft(values, given.open & ~inputs))
        changes: Value = problem.distance(
            draft.values.tolist(), np.flatnonzero(~draft.open).tolist()
        )
        return self._guided(draft, problem, changes)

    def _guided(self, draft: Draft, problem: Formulation, changes: Value) -> Completion:
        """What is usual and preferred only guides what goes into open cells."""
        bare = Theory(self.theory.signature, self.theory.rules)
        return Completion(self.theory if draft.open.any() else bare, problem, [(1, changes)])

    def _finished(self, draft: Draft, column: Column) -> Column:
        return column

    def _failure(self, completion: Completion, answer: Answer, example: int) -> Outcome:
        """Why there is no answer, and with `relax` what comes nearest, which may yet be valid."""
        options, outcome = self.options, Outcome("timeout")
        if answer.culprit:
            limit = share_of(options.deadline, _SHARE_FOR_CONFLICT if options.relax else 1)
            conflict = find_conflict(completion, answer.culprit, self.choices, limit)
            outcome = Outcome("infeasible", conflict=replace(conflict, example=example))
            if not conflict.minimal:
                self.notes.append(
                    "Some of these may have no part in it: time was too short to tell."
                )
            if options.after and self.boundary:
                formulas = (self.theory.rules[k].formula for k in conflict.rules)
                if any(any(self.boundary.crossing(formula)) for formula in formulas):
                    self.notes.append(f"These rules also reach over from {options.after.source}.")
        if options.relax:
            with suppress(OutOfTimeError):
                values = np.array([completion.least_bad()], self.instance.dtype).T
                status = "solved" if self._valid(values)[0] else outcome.status
                outcome = replace(outcome, status=status, answers=Examples(values))
                if status != "solved" and not completion.proven:
                    self.notes.append("Another may break less: the search could not rule it out.")
        return outcome

    def _valid(self, values: Array) -> Array:
        if self._bygones:
            verdicts = Verdicts(self.theory, self.instance, Examples(values), self.boundary)
            found = map(verdicts.breaches, range(values.shape[1]))
            past = self.instance.bygone
            return np.array([all(past.issuperset(b.cells) for b in own) for own in found])
        valid = Verdicts(self.theory, self.instance, Examples(values)).valid
        if boundary := self.boundary:
            rules = self.theory.rules
            valid &= [all(boundary.holds(r.formula, column) for r in rules) for column in values.T]
        return valid

    def _checked(self, columns: Sequence[Column]) -> Examples:
        values = np.array(columns, self.instance.dtype).T.copy()
        if not self._valid(values).all():
            if self._bygones:
                raise InputError(f"{self.instance.source} breaks a rule in cells that must stay.")
            raise UnwrittenError(
                f"The solver's answer to {self.instance.source} breaks a rule, so it was not used. "
                "If a rule has factors with more than nine digits, round them."
            )
        return Examples(values)

    def _outcome(self, outcome: Outcome, *notes: str) -> Outcome:
        notes += (*(f"Rule {k + 1} is broken in days that may not change." for k in self._bygones),)
        if self.instance.requests and len(outcome.answers):
            notes += (*refused_wishes(self.theory, self.instance, outcome.answers.values[:, 0]),)
        return replace(outcome, notes=tuple(dict.fromkeys([*self.notes, *notes])))

    def _about_strays(self, draft: Draft) -> str:
        cells = [f"{cell_name(self.instance, k)} holds {text}" for k, text in draft.strays.items()]
        remedy = " Put ? there, name a code for leave with --inputs, or use repair."
        return (
            f"The model does not allow these values: {listed_briefly(cells)}."
            f"{remedy if self.instance.drafts else ''}"
        )

    def _about(self, draft: Draft, variety: Variety) -> Iterator[str]:
        found, completion = len(variety.columns), variety.completion
        if draft.strays:
            yield f"{self._about_strays(draft)} They were decided anew."
        if not draft.open.any():
            hint = " Mark cells with ?, or use --fresh." if self.instance.drafts else ""
            yield f"No cell is open, so there was nothing to decide.{hint}"
        elif found < self.options.n:
            few = counted(found, "solution")
            only = f"There {'is' if found == 1 else 'are'} only {few}."
            yield only if variety.exhausted else f"Time ran out after {few}."
        if found > 1 and variety.close and not variety.exhausted:
            yield "Some solutions are much alike: none that differ more were found."
        if not completion.proven:
            name = self.options.minimize or self.options.maximize
            yield f"This is the best {name} that was found. There may be a better one."
        if completion.problem.hurried:
            yield HURRIED
        if dropped := len(completion.soft.dropped):
            yield f"{counted(dropped, 'usual level')} could not be kept everywhere."
