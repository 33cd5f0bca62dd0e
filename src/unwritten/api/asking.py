"""`ask`: questions in the user's words, and the model after each answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from unwritten.api.checking import Check, check
from unwritten.api.drawing import drawn
from unwritten.api.model import Model
from unwritten.api.results import Result, shortened, under
from unwritten.api.sentences import Sentence
from unwritten.api.violations import Cell, cell_of
from unwritten.data.arrays import Array
from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name, shown_value
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.wording import counted
from unwritten.formats.files import FilePath
from unwritten.learning.questions.inquiry import Inquiry, Probe
from unwritten.theory import Rule, Theory

Oracle: TypeAlias = Callable[["Question"], Any]
"""Returns whether the assignment is acceptable, or `None` to pass."""

_MOST_CHANGES = 12


@dataclass(frozen=True, repr=False, eq=False)
class Question(Result, Mapping[str, Array]):
    """Is this assignment acceptable? `question["shift"]` is a variable's values."""

    number: int
    _theory: Theory
    _instance: Instance
    _probe: Probe

    @cached_property
    def _tensors(self) -> dict[str, Array]:
        return self._instance.tensors(self._probe.values)

    def __getitem__(self, name: str) -> Array:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    @cached_property
    def instance(self) -> Instance:
        """The instance with this assignment as its one example, ready for `check`."""
        shown = Examples(self._probe.values[:, None], names=(f"question {self.number}",))
        return replace(
            self._instance, solutions=NO_EXAMPLES, non_solutions=NO_EXAMPLES, candidates=shown
        )

    @cached_property
    def rule(self) -> Sentence:
        """What it breaks: a rule of the model, or one without a number that may be missing."""
        formulas, formula = [rule.formula for rule in self._theory.rules], self._probe.formula
        number = formulas.index(formula) + 1 if formula in formulas else ""
        return Sentence(number, formula, self._theory.signature)

    @cached_property
    def _check(self) -> Check:
        alone = Theory(self._theory.signature, (Rule(self._probe.formula),))
        return Check(alone, check(alone, [self.instance], in_file=False))

    @cached_property
    def _marked(self) -> list[int]:
        breaches = self._check.batches[0].verdicts.breaches(0)
        return sorted({cell for breach in breaches for cell in breach.cells})

    @property
    def cells(self) -> list[Cell]:
        """Where it breaks that rule."""
        values = self._probe.values
        return [cell_of(self._instance, k, None, self._shown(values, k)) for k in self._marked]

    def _shown(self, values: Array, cell: int) -> str | int | float:
        return shown_value(self._instance.position(cell)[0], values[cell])

    @property
    def _doubt(self) -> str:
        what = "a doubtful rule, and no other" if self.rule.number else "what may be a missing rule"
        return f"This breaks {what}: {self.rule.english}"

    def __str__(self) -> str:
        instance, (values, base) = self._instance, (self._probe.values, self._probe.base)
        places = [violation.where(6) for violation in self._check.violations]
        parts = [
            f"Question {self.number}",
            drawn(instance, values, marked=self._marked),
            under(self._doubt, [shortened(places, 3, "\n")]),
        ]
        changed = np.flatnonzero(values != base).tolist()
        if len(changed) > _MOST_CHANGES:
            parts.append(f"It differs from the example in {len(changed):,} cells: judge it whole.")
        elif changed:
            changes = (
                f"{cell_name(instance, k)}: {self._shown(base, k)} -> {self._shown(values, k)}"
                for k in changed
            )
            parts.append(under("Changes to the example:", changes))
        return "\n".join(parts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "values": {name: values.tolist() for name, values in self.items()},
            "rule": self.rule.text,
            "english": self.rule.english,
            "cells": [cell.name for cell in self.cells],
        }

    def _repr_html_(self) -> str:
        from unwritten.report import fragment

        verdicts = [batch.verdicts for batch in self._check.batches]
        return fragment(self._check.theory, verdicts, f"Is this acceptable? {self._doubt}")


class Interview:
    """One sitting, on the last of some instances.

    `model` holds every answer so far, and so does the file `output`.
    """

    def __init__(
        self, model: Model, instances: Sequence[Instance], seed: int, output: FilePath | None
    ) -> None:
        theory = model.theory
        if theory.threshold is not None or theory.kind == "records":
            raise InputError("ask settles hard rules, and a model learned with a label has none.")
        self.start = self.model = model
        self.output, self.answers = output, 0
        self._inquiry = Inquiry(theory, [bind(theory, instance) for instance in instances], seed)
        self._ending = "Stopped"
        self._record()

    def run(self, oracle: Oracle, most: int | None = None) -> None:
        """Ask until nothing is left in doubt, or `most` questions are answered or passed."""
        number = 0
        while (probe := self._inquiry.next()) is not None:
            self._record()
            if number == most:
                return
            number += 1
            answer = oracle(Question(number, self.model.theory, self._inquiry.instance, probe))
            # "no" and [False] are true to Python, and would drop a rule.
            if isinstance(answer, Iterable) and not isinstance(answer, Check):
                raise TypeError(f"The oracle must return True, False or None, not {answer!r:.40}.")
            if answer is None:
                self._inquiry.skip(probe)
                continue
            # Ctrl-C reaches only the main thread, which waits here until the answer is safe.
            with ThreadPoolExecutor(1) as worker:
                worker.submit(self._take, probe, bool(answer)).result()
        self._ending = "Nothing more to ask"
        self._record()

    def _take(self, probe: Probe, acceptable: bool) -> None:
        self._inquiry.answer(probe, acceptable)
        self.answers += 1
        self._record()

    def _record(self) -> None:
        theory = self._inquiry.theory
        notes = [f"{self._ending} after {counted(self.answers, 'answer')}."]
        notes += _differences(self.start.theory, theory)
        if unexplained := self._inquiry.unexplained:
            notes.append(
                f"No known kind of rule explains {counted(unexplained, 'refusal')}. "
                "Write the rule yourself with edit --add."
            )
        self.model = Model(theory, tuple(notes), self.start.inputs)
        if self.output is not None:
            self.model.save(self.output)


def _differences(before: Theory, after: Theory) -> Iterator[str]:
    earlier = {rule.formula: rule.status for rule in before.rules}
    for number, rule in enumerate(after.rules, 1):
        if earlier.pop(rule.formula, None) is None:
            yield f"Rule {number} is new."
    for formula in earlier:
        yield f"No longer a rule: {Sentence('', formula, before.signature).english}"
