"""`Model`: a thin, immutable face on a theory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, Unpack

from unwritten.api import checking
from unwritten.api.checking import Check
from unwritten.api.deadlines import deadline_after
from unwritten.api.options import Reading, Sources, paths_in, require_whole, to_read_options
from unwritten.api.planning import (
    Names,
    following_on,
    laid_out,
    period_before,
    posed,
    predecessors,
    the_one,
)
from unwritten.api.reading import notes_of
from unwritten.api.replanning import from_the_absence, frozen, with_gaps_to_fill
from unwritten.api.results import Result
from unwritten.api.sentences import Sentence, numbered, preferences_of, theory_in_words
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats import sources as readers
from unwritten.formats.files import FilePath, write_whole
from unwritten.formats.model_file import read_model_file, require_model_path, to_model_file
from unwritten.language.rosters.terms import RosterTerms, time_axis, with_supplied_symbols
from unwritten.theory import Theory

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from unwritten.api.asking import Interview, Oracle
    from unwritten.api.editing import Bound, Number
    from unwritten.api.solutions import Solutions
    from unwritten.solving.agreement import Agreement


def load(path: FilePath) -> Model:
    """The model in a file that `save` or `unwritten learn -o` wrote. No code in it is run."""
    return Model(read_model_file(path))


@dataclass(frozen=True, repr=False)
class Model(Result):
    """Rules, preferences and what is usual. A model never changes, and holds no example."""

    theory: Theory
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What `learn` had to say about the examples. Notes are not saved."""
    inputs: tuple[FilePath, ...] = field(default=(), compare=False)
    """The files that it was learned from, which `save` will not replace."""

    @classmethod
    def blank(cls, source: Sources, **reading: Unpack[Reading]) -> Model:
        """A model with no rules over the names in a source, for rules that you `add` yourself."""
        options = to_read_options(reading)
        first = readers.read(source, options)[0]
        kept = readers.remembered(options, first.reading)
        signature = first.signature
        if first.kind == "schedule" and time_axis(signature) is not None:
            names = first.members[RosterTerms(signature).noun]
            signature = with_supplied_symbols(signature, names)
        return cls(Theory(signature, reading=kept, kind=first.kind), inputs=paths_in(source))

    @cached_property
    def rules(self) -> tuple[Sentence, ...]:
        return numbered(self.theory.rules, self.theory)

    @cached_property
    def preferences(self) -> tuple[Sentence, ...]:
        return preferences_of(self.theory)

    def check(
        self,
        sources: Sources,
        *,
        after: Sources = None,
        alone: bool = False,
        **reading: Unpack[Reading],
    ) -> Check:
        """Which examples are valid, and which rules the others break in which cells.

        `after` is the period before, whose runs and successions carry over: unless `alone` is
        set, by default the sheet of the same workbook that ends the day before.
        """
        if after is not None and self.theory.kind == "records":
            raise InputError("--after goes with schedules, not with records.")
        listed = readers.as_list(sources)
        instances, earlier = [], dict[Instance, Instance]()
        by_file = self.theory.kind == "schedule" and listed and all(map(readers.is_table, listed))
        for part in [[one] for one in listed] if by_file else [listed]:
            sheets = readers.read(part, to_read_options(reading), self.theory)
            instances += sheets
            if after is None and not alone:
                earlier |= predecessors(self.theory, part, sheets, reading)
        named = partial(period_before, self.theory, after=after, reading=reading)
        batches = checking.check(
            self.theory, instances, before=earlier.get if after is None else named
        )
        if not batches:
            raise InputError(f"{instances[0].source} holds no example to check.")
        empty = (f"{i.source} holds no example." for i in instances if not any(i.examples()))
        carried = dict.fromkeys(note for batch in batches for note in batch.verdicts.notes)
        notes = (*notes_of(instances), *empty, *carried)
        return Check(
            self.theory, batches, notes, paths_in(sources, listed, after, reading.get("data"))
        )

    def solve(
        self,
        source: Sources = None,
        *,
        n: int = 1,
        seed: int = 0,
        time_limit: float = 60,
        relax: bool = False,
        fresh: bool = False,
        minimize: str | None = None,
        maximize: str | None = None,
        after: Sources = None,
        alone: bool = False,
        next: bool = False,
        period: str | None = None,
        people: Names = None,
        teams: Names = None,
        from_: str | date | None = None,
        lock: str | Sequence[str] = (),
        solver: str | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Solutions:
        """Fill in what one instance leaves open, in `n` clearly different ways.

        `relax` answers with what breaks least where no solution exists; `fresh` decides every
        cell anew; `minimize` and `maximize` name a variable; `after` is the period before, whose
        runs and successions carry over: unless `alone` is set, by default the workbook's sheet
        that ends the day before. The time limit, in seconds, covers the whole call.

        With `next`, `period` ("2027-04"), `people` or `teams`, the spreadsheet only lends its
        layout to a new schedule. `next` also carries runs over from it.
        """
        deadline = deadline_after(time_limit)
        require_whole("n", n, 1)
        require_whole("seed", seed, 0)
        if minimize and maximize:
            raise InputError("Give minimize or maximize, not both.")
        if source is None or next or period or people is not None or teams is not None:
            asked = (next, period, people, teams)
            made = laid_out(self.theory, source, to_read_options(reading), *asked)
            instance, before = made.instance, None if alone else made.before
            if after is not None:
                before = period_before(self.theory, instance, after, reading)
        else:
            instance, before = following_on(self.theory, source, after, alone, reading)
            instance = instance if fresh else posed(self.theory, instance)
        instance = frozen(instance, from_, lock)
        from unwritten.api.solutions import Solutions
        from unwritten.solving.outcome import SolveOptions
        from unwritten.solving.solve import solve

        options = SolveOptions(
            n, seed, deadline, relax, fresh, minimize, maximize, before, solver, executor
        )
        inputs = paths_in(source, after, people, teams, reading.get("data"))
        return Solutions(
            self.theory, instance, solve(self.theory, instance, options), False, inputs, before
        )

    def repair(
        self,
        source: Sources,
        *,
        seed: int = 0,
        time_limit: float = 60,
        after: Sources = None,
        alone: bool = False,
        from_: str | date | None = None,
        lock: str | Sequence[str] = (),
        solver: str | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Solutions:
        """Make each example of one instance valid by changing as few cells as possible.

        No filled cell changes before the day `from_`, or in the lines named in `lock`. By default
        that day is the first with a violation, if an absence starts on it.
        """
        deadline = deadline_after(time_limit)
        require_whole("seed", seed, 0)
        instance, before = following_on(self.theory, source, after, alone, reading)
        if not any(instance.examples()):
            raise InputError(f"{instance.source} holds no example to repair.")
        filling = with_gaps_to_fill(self.theory, frozen(instance, from_, ()))
        instance = instance if from_ else from_the_absence(filling, instance)
        instance = frozen(instance, from_, lock)
        from unwritten.api.solutions import Solutions
        from unwritten.solving.outcome import SolveOptions
        from unwritten.solving.solve import repair

        options = SolveOptions(
            seed=seed, deadline=deadline, after=before, solver=solver, executor=executor
        )
        inputs = paths_in(source, after, reading.get("data"))
        outcome = repair(filling, instance, options)
        if outcome.status == "infeasible" and filling != self.theory:
            outcome = repair(self.theory, instance, options)
        return Solutions(self.theory, instance, outcome, True, inputs, before)

    def ask(
        self,
        source: Sources,
        oracle: Oracle,
        *,
        most: int | None = None,
        seed: int = 0,
        output: FilePath | None = None,
        **reading: Unpack[Reading],
    ) -> Model:
        """The model after an oracle has judged some variations of one instance's examples.

        The oracle gets a `Question`, and returns whether it is acceptable, or `None` to pass.
        Ctrl-C ends the questions and returns the model so far. `output` is saved at every answer.
        """
        if most is not None:
            require_whole("most", most, 1)
        interview = self.interview(source, seed=seed, output=output, **reading)
        with suppress(KeyboardInterrupt):
            interview.run(oracle, most)
        return interview.model

    def interview(
        self,
        source: Sources,
        *,
        seed: int = 0,
        output: FilePath | None = None,
        **reading: Unpack[Reading],
    ) -> Interview:
        """What `ask` runs, for callers who want the answers so far when their oracle fails."""
        from unwritten.api.asking import Interview

        require_whole("seed", seed, 0)
        inputs = (*self.inputs, *paths_in(source, reading.get("data")))
        instances = readers.read(source, to_read_options(reading), self.theory)
        return Interview(Model(self.theory, inputs=inputs), instances, seed, output)

    def to_cpmpy(self, instance: Sources, **reading: Unpack[Reading]) -> tuple[Any, dict[str, Any]]:
        """A `cpmpy.Model` of the rules on one instance, and its variables by name."""
        from unwritten.solving.cpmpy_model import to_cpmpy

        return to_cpmpy(self.theory, posed(self.theory, self._one(instance, reading)))

    def compare(
        self,
        known: Any,
        variables: Any,
        instance: Sources,
        *,
        samples: int = 100,
        seed: int = 0,
        **reading: Unpack[Reading],
    ) -> Agreement:
        """Precision and recall against a `cpmpy.Model` of one instance, by sampling from both.

        `variables` gives its array for each of this model's variables, by name; or the one array.
        """
        from unwritten.solving.agreement import precision_and_recall

        one = self._one(instance, reading)
        return precision_and_recall(self.theory, one, known, variables, samples, seed)

    def export(
        self,
        to: Literal["minizinc", "dzn", "cpmpy", "smtlib"],
        instance: Sources = None,
        **reading: Unpack[Reading],
    ) -> str:
        """The text of a model that stands without this package. The last two need an instance."""
        from unwritten.export import export

        one = None if instance is None else posed(self.theory, self._one(instance, reading))
        return export(self.theory, to, one)

    def edit(
        self,
        *,
        drop: Iterable[Number] = (),
        bound: Mapping[Number, Bound] | None = None,
        add: Iterable[str] = (),
        confirm: Iterable[Number] = (),
        weight: Mapping[Number, float] | None = None,
        prefer: Mapping[str, float] | None = None,
        data: Sources = None,
    ) -> Model:
        """A model with several changes at once. Numbers are those that this model prints.

        `weight` reweighs preferences, and `prefer` adds terms with their weights. `data` are side
        tables, whose columns new rules may then use.
        """
        from unwritten.api.editing import edit, with_columns

        drop, confirm = ([n] if isinstance(n, int | str) else [*n] for n in (drop, confirm))
        add = [add] if isinstance(add, str) else add
        changes = (drop, bound or {}, add, confirm, weight or {}, prefer or {})
        theory = with_columns(self.theory, to_read_options({"data": data})) if data else self.theory
        return Model(edit(theory, *changes), inputs=self.inputs)

    def changes_from(self, before: Model, past: Sources = None, **reading: Unpack[Reading]) -> str:
        """What an edit has dropped and added, and how often the past kept each new rule."""
        from unwritten.api.changes import changes_in_words

        instances = (
            [] if past is None else readers.read(past, to_read_options(reading), self.theory)
        )
        return changes_in_words(before.theory, self.theory, instances)

    def drop(self, *numbers: Number) -> Model:
        """The model without these rules. Learning with `keep` leaves them out."""
        return self.edit(drop=numbers)

    def add(self, *rules: str) -> Model:
        """The model with more rules, in the rule language or in English."""
        return self.edit(add=rules)

    def confirm(self, *numbers: Number) -> Model:
        """The model with these rules settled. A usual level or a near miss becomes a rule."""
        return self.edit(confirm=numbers)

    def with_bound(self, number: Number, bound: Bound) -> Model:
        """The model with another bound in one rule: `5`, `"most[n]"`, `(2, 5)` or `(None, 5)`."""
        return self.edit(bound={number: bound})

    def save(self, path: FilePath) -> None:
        require_model_path(path)
        write_whole(path, to_model_file(self.theory), self.inputs)

    def __hash__(self) -> int:
        return hash((self.theory.rules, self.theory.preferences))

    def describe(self, most: int | None = 8) -> str:
        """The model in words. With `most=None`, all that is usual has its formula too."""
        return theory_in_words(self.theory, most)

    def __str__(self) -> str:
        return self.describe()

    def to_dict(self) -> dict[str, Any]:
        theory = self.theory
        return {
            "rules": [rule.to_dict() for rule in self.rules],
            "preferences": [preference.to_dict() for preference in self.preferences],
            "threshold": theory.threshold,
            "usual": [one.to_dict() for one in numbered(theory.usual, theory, "U")],
            "levels": self._levels(),
            "doubts": [doubt.to_dict() for doubt in numbered(theory.doubts, theory, "D")],
            "unexplained": list(theory.unexplained),
            "training": theory.training,
            "notes": list(self.notes),
        }

    def _levels(self) -> list[dict[str, Any]]:
        from unwritten.api.usual import levels_as_data

        return levels_as_data(self.theory) if self.theory.levels else []

    def to_html(self) -> str:
        """The rules as one page that needs no network. `check(...).to_html()` adds examples."""
        return Check(self.theory, ()).to_html("Rules")

    def _repr_html_(self) -> str:
        return Check(self.theory, ())._repr_html_()

    def _one(self, source: Sources, reading: Reading) -> Instance:
        return the_one(readers.read(source, to_read_options(reading), self.theory))
