"""The result of `solve` and `repair`: answers in the user's terms, or why there are none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unwritten.api.checking import Check, check
from unwritten.api.drawing import drawn, tabulated
from unwritten.api.results import Result, shortened, under
from unwritten.api.sentences import Sentence, numbered
from unwritten.api.violations import Cell, Violation, cell_of
from unwritten.data.arrays import Array
from unwritten.data.examples import NO_EXAMPLES
from unwritten.data.instance import Instance
from unwritten.data.naming import shown_value
from unwritten.errors import InputError
from unwritten.evaluation.outputs import with_room
from unwritten.evaluation.wording import UNEXPLAINED, counted, figure
from unwritten.formats.files import FilePath, write_all
from unwritten.formats.instances.writing import require_json, tensors_of, to_document
from unwritten.formats.json_text import laid_out
from unwritten.formats.tables import writable_path
from unwritten.solving.outcome import Outcome, Status
from unwritten.theory import Theory

if TYPE_CHECKING:
    from unwritten.api.usual import Comparison
    from unwritten.formats.records.origin import RecordsOrigin


@dataclass(frozen=True)
class Conflict:
    """Rules and given cells that cannot all hold."""

    rules: tuple[Sentence, ...]
    cells: tuple[Cell, ...]
    minimal: bool
    """Whether each of them was shown to be needed."""


@dataclass(frozen=True)
class Change:
    """One cell that `repair` altered. `cell.value` is what it held before."""

    example: int
    cell: Cell
    after: str | int | float

    def __str__(self) -> str:
        return f"{self.cell.place}: {self.cell.value} -> {self.after}"


@dataclass(frozen=True, repr=False, eq=False)
class Solutions(Result):
    """A list of answers, each a dict with an array for each variable. True if it was solved."""

    theory: Theory
    instance: Instance
    outcome: Outcome
    repaired: bool = False
    inputs: tuple[FilePath, ...] = ()
    before: Instance | None = None
    """The period that the answers follow on from."""

    @property
    def status(self) -> Status:
        """`solved`, `infeasible` (there is no solution) or `timeout` (none was found in time)."""
        return self.outcome.status

    @property
    def notes(self) -> tuple[str, ...]:
        missing = [under(UNEXPLAINED, self.theory.unexplained)] if self.theory.unexplained else []
        return (*self.instance.notes, *self.outcome.notes, *missing)

    @cached_property
    def conflict(self) -> Conflict | None:
        conflict, instance = self.outcome.conflict, self.instance
        if conflict is None:
            return None
        rules, cells = numbered(self.theory.rules, self.theory), []
        drafts = [column for _, examples in instance.examples() for column in examples.values.T]
        given = instance.given
        for cell in conflict.cells:
            column = given.values[:, 0] if given else drafts[conflict.example]
            value = shown_value(instance.position(cell)[0], column[cell])
            cells.append(cell_of(instance, cell, conflict.example, value))
        return Conflict(tuple(rules[k] for k in conflict.rules), tuple(cells), conflict.minimal)

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return tuple(
            Change(c.example, cell_of(self.instance, c.cell, c.example, c.before), c.after)
            for c in self.outcome.changes
        )

    @cached_property
    def answered(self) -> Instance:
        """The instance with the answers as its only examples, ready for `check` or `learn`."""
        answers, roomy = self.outcome.answers, with_room(self.theory, self.instance)
        return replace(roomy, solutions=answers, non_solutions=NO_EXAMPLES, candidates=NO_EXAMPLES)

    @cached_property
    def check(self) -> Check:
        """The verdicts on the answers, with their scores."""
        in_file = len(self) == 1 and self.instance.drafts
        return Check(
            self.theory, check(self.theory, [self.answered], in_file, lambda _: self.before)
        )

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        """For each answer to a roster, its cover and each person's load beside the usual ones."""
        if not self.theory.levels or not len(self):
            return ()
        from unwritten.api.usual import Comparison
        from unwritten.evaluation.usual.comparison import comparison
        from unwritten.evaluation.usual.grid import Grid

        grids = (Grid.of(self.answered, self.outcome.answers, k) for k in range(len(self)))
        return tuple(Comparison(comparison(self.theory.levels, grid)) for grid in grids)

    @property
    def breaches(self) -> list[Violation]:
        """What the answers break. There is nothing, unless `relax` was needed."""
        return [] if self else self.check.violations

    def __bool__(self) -> bool:
        return self.status == "solved"

    def __len__(self) -> int:
        return len(self.outcome.answers)

    def __iter__(self) -> Iterator[dict[str, Array]]:
        return (self[k] for k in range(len(self)))

    def __getitem__(self, position: int) -> dict[str, Array]:
        """A cell is `None` where its row was left open, for want of a valid completion."""
        self._require(position, len(self))
        return tensors_of(self.instance, self.outcome.answers, position)

    def _require(self, position: int, count: int) -> None:
        if not -count <= position < count:
            raise IndexError(f"There is no answer {position}. {self.summary()}")

    def save(self, path: FilePath) -> list[Path]:
        """Write the answers in the input's own layout, and return the files.

        Several spreadsheets are numbered: `out-1.csv`, `out-2.csv`. A `.json` path gives an
        instance file, whatever the input was.
        """
        if not len(self):
            raise InputError(f"There is nothing to write to {path}. {self.summary()}")
        path, origin = writable_path(path), self.instance.origin
        as_json = path.suffix.lower() == ".json"
        if origin and not (as_json and self.instance.drafts):
            contents = origin.write(self.outcome.answers, path.suffix)
        else:
            require_json(self.instance.source, path.suffix)
            contents = [laid_out(to_document(self.answered))]
        paths = [path.with_stem(f"{path.stem}-{k + 1}") for k in range(len(contents))]
        paths = paths if len(paths) > 1 else [path]
        write_all(dict(zip(paths, contents, strict=True)), self.inputs)
        return paths

    def to_frame(self, position: int = 0, variable: str | None = None) -> Any:
        """One answer as a pandas DataFrame. Where there are several variables, name one.

        For records it is the whole table, with one answer in each row and all its other columns.
        """
        from unwritten.api.frames import records_frame, tensor_frame

        if (records := self._records) and variable is None:
            rounds = records.rounds(self.outcome.answers)
            self._require(position, len(rounds))
            return records_frame(records, rounds[position])
        answer = self[position]
        name = variable or (next(iter(answer)) if len(answer) == 1 else "")
        if name not in answer:
            raise InputError(f"Give variable= one of: {', '.join(answer)}.")
        return tensor_frame(self.instance, name, answer[name])

    @property
    def _records(self) -> RecordsOrigin | None:
        from unwritten.formats.records.origin import RecordsOrigin

        return origin if isinstance(origin := self.instance.origin, RecordsOrigin) else None

    def summary(self) -> str:
        """What came of it, without the answers themselves."""
        if not self:
            return "\n".join([*self._changed(), *self._failures()])
        if self.repaired:
            changed = "\n".join(self._changed()) or "Nothing needed changing."
            return "\n\n".join([changed, *self._beside_the_past()])
        scores = [figure(v.score) for v in self.check] if self.theory.preferences else []
        scored = f", scoring {shortened(scores, 10)}" if scores else ""
        found = f"Found {counted(len(self), 'solution')}{scored}."
        return "\n\n".join([found, *self._beside_the_past()])

    def _beside_the_past(self) -> Iterator[str]:
        for k, comparison in enumerate(self.comparisons):
            unusual = [str(one) for one in self.check[k].unusual]
            verdict = under("Outside the usual:", [shortened(unusual, 12, "\n")])
            text = f"{comparison}\n\n{verdict if unusual else 'Nothing is outside the usual.'}"
            yield under(f"Answer {k + 1}", [text]) if len(self) > 1 else text

    def _changed(self) -> Iterator[str]:
        several = len(self) > 1 and not self.instance.drafts
        lines = [f"example {c.example + 1}, {c}" if several else str(c) for c in self.changes]
        if lines:
            yield under(f"Changed {counted(len(lines), 'cell')}:", lines)

    def _failures(self) -> Iterator[str]:
        failed = [verdict for verdict in self.check if not verdict or verdict.unfinished]
        if done := len(self) - len(failed):
            yield f"{done:,} of {len(self):,} answers {'is' if done == 1 else 'are'} valid."
        elif self.status == "timeout":
            yield "Time ran out before a solution was found."
        else:
            yield "There is no solution."
        if conflict := self.conflict:
            parts = [f"Rule {rule.number}: {rule.english}" for rule in conflict.rules]
            cells = [f"Given: {cell}" for cell in conflict.cells]
            parts += [shortened(cells, 20, "\n")] if cells else []
            yield from [under("These cannot all hold:", parts)] if parts else []
        # A row without a valid answer stands in every round.
        described = dict.fromkeys(
            f"{v.name}: left open" if v.unfinished else v.describe(None) for v in failed
        )
        if described:
            heading = "Without a valid answer:" if done else "This breaks least:"
            yield under(heading, [shortened([*described], 40, "\n")])

    def __str__(self) -> str:
        answers = self.outcome.answers
        if records := self._records:
            shown = [tabulated(records, one) for one in records.rounds(answers)]
        else:
            each = (answers.select([k]) for k in range(len(answers)))
            shown = [drawn(self.instance, one.values[:, 0], one.open) for one in each]
        return "\n\n".join([self.summary(), *shown])

    def to_dict(self) -> dict[str, Any]:
        conflict = self.conflict
        return {
            "status": self.status,
            "solutions": [{name: a.tolist() for name, a in answer.items()} for answer in self],
            "scores": [None if verdict.unfinished else verdict.score for verdict in self.check],
            "changes": [
                {
                    "example": c.example,
                    "cell": c.cell.to_dict(),
                    "before": c.cell.value,
                    "after": c.after,
                }
                for c in self.changes
            ],
            "conflict": conflict
            and {
                "rules": [rule.to_dict() for rule in conflict.rules],
                "cells": [cell.to_dict() for cell in conflict.cells],
                "minimal": conflict.minimal,
            },
            "breaches": [breach.to_dict() for breach in self.breaches],
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
            "unusual": [[one.to_dict() for one in verdict.unusual] for verdict in self.check],
            "unexplained": list(self.theory.unexplained),
            "notes": list(self.notes),
        }

    def to_html(self) -> str:
        """One page that needs no network."""
        # Under the bare name of the file, an answer would pass for what that file holds.
        answers = self.outcome.answers
        names = answers.names or tuple(f"answer {k + 1}" for k in range(len(answers)))
        named = replace(self.answered, solutions=replace(answers, names=names))
        batches = check(self.theory, [named], False, lambda _: self.before)
        return Check(self.theory, batches).to_html("Solutions")

    def _repr_html_(self) -> str | None:
        return self.check._repr_html_() if self and not self.repaired else None
