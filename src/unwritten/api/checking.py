"""The result of `check`: a verdict on each example, with what breaks where in the user's words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from unwritten.api.drawing import is_listing
from unwritten.api.results import Result, shortened, under
from unwritten.api.sentences import Sentence, numbered, preferences_of
from unwritten.api.violations import Cell, Unusual, Violation, address_of, cell_of, in_common
from unwritten.data.instance import Instance, Role
from unwritten.data.memory import uncollected
from unwritten.data.naming import shown_value
from unwritten.evaluation.binding import bind
from unwritten.evaluation.boundary import boundary_of
from unwritten.evaluation.places import reads
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Breach, Verdicts
from unwritten.evaluation.wording import (
    breach_in_words,
    comparison_in_words,
    counted,
    example_name,
    figure,
)
from unwritten.formats.files import FilePath, write_whole
from unwritten.language.nodes import Node, Var
from unwritten.language.trees import descendants, is_fixed, is_formula
from unwritten.theory import Theory


@dataclass(frozen=True, eq=False)
class Batch:
    """The verdicts on all examples of one role in one instance."""

    verdicts: Verdicts
    role: Role
    first: int | None
    """How many examples come before them in the file, if they are in it."""
    rules: tuple[Sentence, ...]
    preferences: tuple[Sentence, ...]
    _reads: dict[Node, list[int]] = field(default_factory=dict)
    _named: dict[int, Cell] = field(default_factory=dict)

    def cell(self, number: int, column: int) -> Cell:
        """A cell of one example. It is named once for all of them."""
        instance, examples = self.verdicts.instance, self.verdicts.examples
        if number not in self._named:
            self._named[number] = cell_of(instance, number, None, 0)
        named = self._named[number]
        stored = shown_value(instance.named[named.variable], examples.values[number, column])
        value = examples.strays.get((number, column), instance.stand_ins.get(number, stored))
        address = address_of(instance, number, None if self.first is None else self.first + column)
        return structs.replace(named, address=address, value=value)

    def cells_read(self, term: Node, column: int) -> list[int]:
        """They are the same in every example, unless a variable chooses among them."""
        if term in self._reads:
            return self._reads[term]
        scope, example = Scope(self.verdicts.instance), self.verdicts.examples.values[:, column]
        cells: list[int] = np.unique(reads(term, scope, example)[1]).tolist()
        if all(is_fixed(k) for node in descendants(term) if isinstance(node, Var) for k in node.at):
            self._reads[term] = cells
        return cells


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Result):
    """The verdict on one example. It is true if the example is valid."""

    _batch: Batch
    _column: int

    @property
    def name(self) -> str:
        verdicts = self._batch.verdicts
        return example_name(verdicts.instance, self._batch.role, verdicts.examples, self._column)

    @property
    def valid(self) -> bool | None:
        """`None` where nothing is broken so far, and open cells leave the verdict undecided."""
        verdicts = self._batch.verdicts
        return None if verdicts.undecided[self._column] else bool(verdicts.valid[self._column])

    @property
    def count(self) -> int:
        """How many violations there are. `violations` has the first thousand of each rule."""
        return len(self.violations) + self._batch.verdicts.unlisted(self._column)

    @property
    def score(self) -> float:
        return float(self._batch.verdicts.scores[self._column])

    @property
    def skipped(self) -> int:
        """How many places were not checked because they touch an open cell."""
        return int(self._batch.verdicts.skipped[self._column])

    @property
    def unfinished(self) -> bool:
        """Whether it has open cells."""
        unknown = self._batch.verdicts.examples.open
        return unknown is not None and bool(unknown[:, self._column].any())

    @property
    def terms(self) -> list[tuple[Sentence, float]]:
        """What each preference adds to the score, from the greatest cost to the greatest gain."""
        values = self._batch.verdicts.terms[:, self._column].tolist()
        pairs = zip(self._batch.preferences, values, strict=True)
        terms = [(p, (p.weight or 0) * value) for p, value in pairs if abs(value) > 0]
        return sorted(terms, key=lambda term: term[1])

    @cached_property
    def violations(self) -> tuple[Violation, ...]:
        if self.valid is not False:
            return ()
        verdicts = self._batch.verdicts
        found = [self._violation(breach) for breach in verdicts.breaches(self._column)]
        threshold = verdicts.theory.threshold
        undecided = self._batch.preferences and np.isnan(verdicts.terms[:, self._column]).any()
        if threshold is not None and self.score < threshold and not (found and undecided):
            detail = comparison_in_words(self.score, ">=", threshold)
            cells = sorted({cell for _, term in self._setbacks() for cell in self._read_by(term)})
            found.append(Violation(self.name, "score", None, tuple(map(self._cell, cells)), detail))
        return tuple(found)

    @cached_property
    def unusual(self) -> tuple[Unusual, ...]:
        """In a roster, what would surprise whoever knows the past, the most surprising first."""
        verdicts = self._batch.verdicts
        if verdicts.theory.kind != "schedule":
            return ()
        from unwritten.evaluation.usual.surprises import surprises

        found = surprises(verdicts, self._column)
        return tuple(
            Unusual(s.english, tuple(map(self._cell, s.cells)), float(s.bits)) for s in found
        )

    def _setbacks(self) -> list[tuple[float, Sentence]]:
        """The preferences that cost this example something, and the gains that it misses, as 0."""
        values = self._batch.verdicts.terms[:, self._column].tolist()
        return [
            (amount, p)
            for p, value in zip(self._batch.preferences, values, strict=True)
            if (amount := (p.weight or 0) * value) < 0
            or (value == 0 < (p.weight or 0) and is_formula(p.formula))
        ]

    def _read_by(self, preference: Sentence) -> list[int]:
        return self._batch.cells_read(preference.formula, self._column)

    def _marks(self) -> Iterator[tuple[Sequence[int], str]]:
        """Cells to colour in a spreadsheet, and the note that they get."""
        instance = self._batch.verdicts.instance
        for v in self.violations:
            if v.kind == "score":
                yield self._cells_of(v) or range(instance.size), f"The score is {v.detail}."
                yield from ((self._read_by(p), _worth(p, amount)) for amount, p in self._setbacks())
            else:
                where = "" if any(cell.address for cell in v.cells) else v.where(2)
                yield self._cells_of(v), f"{v.heading} {where or v.detail}".strip()

    def _cells_of(self, violation: Violation) -> list[int]:
        instance = self._batch.verdicts.instance
        return [instance.cells_of(cell.variable)[cell.index] for cell in violation.cells]

    def _violation(self, breach: Breach) -> Violation:
        cells = tuple(map(self._cell, breach.cells))
        instance = self._batch.verdicts.instance
        detail = breach_in_words(instance, breach)
        if len(cells) > 2 and all(is_listing(instance, cell.variable) for cell in cells):
            # The user wrote the entries that are there, and has never seen the zeros.
            absent, cells = cells, tuple(cell for cell in cells if cell.value)
            if not cells and (shared := in_common(absent)):
                detail = f"{detail or 'nothing'} for {shared}"
        rule = None if breach.rule is None else self._batch.rules[breach.rule]
        return Violation(self.name, breach.kind, rule, cells, detail)

    def _cell(self, cell: int) -> Cell:
        return self._batch.cell(cell, self._column)

    def __bool__(self) -> bool:
        return bool(self.valid)

    def describe(self, most: int | None = 8) -> str:
        """The verdict in words, with at most about `most` items in each list."""
        facts = ["valid" if self.valid else counted(self.count, "violation")]
        if self.valid is None:
            facts = ["undecided", "no violation so far"]
        threshold = self._batch.verdicts.theory.threshold
        if threshold is not None and self.valid is False:
            facts = ["not valid"]
        broken = [violation for violation in self.violations if violation.kind != "score"]
        needed = f" (needs {figure(threshold or 0)})" if len(broken) < len(self.violations) else ""
        if self._batch.preferences or needed:
            facts.append(f"score {figure(self.score)}{needed}")
        if self.unusual:
            facts.append(f"{len(self.unusual):,} unusual")
        if self.skipped:
            facts.append(f"{counted(self.skipped, 'place')} skipped for open cells")
        lines = [
            under(heading, [self._listed([*violations], most)])
            for heading, violations in groupby(broken, key=lambda v: v.heading)
        ]
        if self.unusual:
            lines.append(under("Unusual:", [shortened([*map(str, self.unusual)], most, "\n")]))
        terms = [_worth(p, amount) for p, amount in self.terms]
        if needed:
            terms += (_worth(p, amount) for amount, p in self._setbacks() if not amount)
        lines += [shortened(terms, most, "\n")] if terms else []
        return under(f"{self.name}: {', '.join(facts)}", lines)

    def _listed(self, violations: list[Violation], most: int | None) -> str:
        """Those of one rule."""
        rule, verdicts = violations[0].rule, self._batch.verdicts
        shown = violations if most is None or len(violations) <= most + 1 else violations[:most]
        hidden = len(violations) - len(shown)
        hidden += verdicts.unlisted(self._column, int(rule.number) - 1) if rule else 0
        return "\n".join(
            [*(v.where(most) for v in shown), *[f"and {hidden:,} more"] * (hidden > 0)]
        )

    def __str__(self) -> str:
        return self.describe()

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "valid": self.valid,
            "violations": [violation.to_dict() for violation in self.violations],
            "count": self.count,
            "unusual": [one.to_dict() for one in self.unusual],
            "score": self.score,
            "terms": [{"number": p.number, "text": p.text, "amount": a} for p, a in self.terms],
            "skipped": self.skipped,
        }


@dataclass(frozen=True, repr=False, eq=False)
class Check(Result):
    """The verdicts on some examples, in the order of their files. True if all are valid."""

    theory: Theory
    batches: tuple[Batch, ...]
    notes: tuple[str, ...] = ()
    inputs: tuple[FilePath, ...] = ()

    @cached_property
    def examples(self) -> tuple[Verdict, ...]:
        return tuple(self._verdicts())

    def _verdicts(self) -> Iterator[Verdict]:
        return (Verdict(b, k) for b in self.batches for k in range(len(b.verdicts.valid)))

    @property
    def valid(self) -> bool | None:
        """`None` where no example is invalid, and some are undecided."""
        if not all(batch.verdicts.valid.all() for batch in self.batches):
            return False
        return None if self.undecided else True

    @property
    def undecided(self) -> int:
        return sum(int(batch.verdicts.undecided.sum()) for batch in self.batches)

    @property
    def violations(self) -> list[Violation]:
        return [violation for example in self.examples for violation in example.violations]

    def __bool__(self) -> bool:
        return bool(self.valid)

    def __len__(self) -> int:
        return len(self.examples)

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.examples)

    def __getitem__(self, position: int) -> Verdict:
        return self.examples[position]

    def describe(self, most: int | None = 8) -> str:
        """The verdicts in words. With `most`, long lists are cut short, valid examples first."""
        shown, total = list(self.examples), len(self.examples)
        if most is not None and total > 5 * most:
            scored = bool(self.theory.preferences)
            shown = [example for example in shown if scored or not example or example.unusual][
                : 5 * most
            ]
        lines = [example.describe(most) for example in shown]
        if total > 1:
            hidden = f" {total - len(shown):,} are not listed." if len(shown) < total else ""
            undecided = f", and {self.undecided:,} undecided" if self.undecided else ""
            valid = sum(map(bool, self.examples))
            lines.append(f"{valid:,} of {total:,} are valid{undecided}.{hidden}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()

    @uncollected()
    def to_dict(self) -> dict[str, Any]:
        # Each of `examples` would keep its violations in memory.
        return {"examples": [verdict.to_dict() for verdict in self._verdicts()]}

    def save(self, path: FilePath) -> Path:
        """Write a copy of the spreadsheet, with offending cells coloured and the rule noted."""
        from unwritten.formats.sheets.marking import marked
        from unwritten.formats.tables import writable_path

        findings = [
            (example._batch.verdicts.instance, (example._batch.first or 0) + example._column, *mark)
            for example in self.examples
            for mark in example._marks()
        ]
        path, instances = writable_path(path), [b.verdicts.instance for b in self.batches]
        write_whole(path, marked(instances, findings, path.suffix), self.inputs)
        return path

    def to_html(self, title: str = "Check") -> str:
        """One page that needs no network."""
        from unwritten.report import page

        return page(self.theory, [batch.verdicts for batch in self.batches], title=title)

    def _repr_html_(self) -> str:
        from unwritten.report import fragment

        return fragment(self.theory, [batch.verdicts for batch in self.batches])


def _worth(preference: Sentence, amount: float) -> str:
    """What a preference adds to a score, and where it counts something, how much of it there is."""
    words, weight = preference.english, preference.weight or 0
    if not is_formula(preference.formula) and weight:
        words = f"{words.removesuffix('.')}: {figure(amount / weight)}."
    worth = f"{amount:+.6g}" if amount else f"misses {weight:+.6g}"
    return f"{worth}  {preference.number}: {words}"


def _with_repeats_known(instance: Instance) -> Instance:
    """A match that is listed twice is played, so the rules that read it can be checked."""
    season = instance.solutions
    if not (instance.lists_matches and season.strays) or season.open is None:
        return instance
    unknown = season.open.copy()
    unknown[tuple(zip(*season.strays, strict=True))] = False
    return replace(instance, solutions=replace(season, open=unknown if unknown.any() else None))


def check(
    theory: Theory,
    instances: Sequence[Instance],
    in_file: bool = True,
    before: Callable[[Instance], Instance | None] | None = None,
) -> tuple[Batch, ...]:
    """The verdicts on every example. Answers are not `in_file`, so they have no addresses.

    `before` gives the period that an instance follows, if any.
    """
    rules, preferences = numbered(theory.rules, theory), preferences_of(theory)
    batches = []
    for instance in instances:
        bound, first = _with_repeats_known(bind(theory, instance)), 0
        earlier = before(instance) if before else None
        boundary = boundary_of(bound, earlier, theory.stated) if earlier else None
        for role, examples in bound.examples():
            verdicts = Verdicts(theory, bound, examples, boundary)
            batches.append(Batch(verdicts, role, first if in_file else None, rules, preferences))
            first += len(examples)
    return tuple(batches)
