"""Hold examples against a theory: which are valid, what they score, and what breaks where."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.binding import blaming
from unwritten.evaluation.boundary import Boundary
from unwritten.evaluation.kernels import compare
from unwritten.evaluation.outputs import outputs
from unwritten.evaluation.places import claims, culprits, touching
from unwritten.evaluation.program import chunks, evaluate, ground
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import RUNS, Compare, Fold, Logic, Node, Relation, Var
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import descendants, is_fixed, is_formula
from unwritten.theory import Theory

_FEW_PLACES = 64
"""Up to here, looking at all places of a scope again is quicker than grounding the broken ones."""


MOST_LISTED = 1_000
"""Of one part of a rule in one example. Further breaches are counted, and not built."""


class Breach(Struct, frozen=True):
    """One place where an example goes wrong."""

    kind: Literal["rule", "domain", "given", "repeat"]
    cells: tuple[int, ...]
    rule: int | None = None
    """The rule's position in the theory."""
    comparison: tuple[float, Relation, float] | None = None
    """What was measured there, how it should stand to its bound, and the bound."""
    remark: str = ""
    """What the cells do not show: what came before them, or where a match is repeated."""


@dataclass(frozen=True)
class _Claim:
    rule: int
    formula: Node
    scope: Scope

    @cached_property
    def finest(self) -> list[tuple[Node, Scope]]:
        return list(claims(spell_out_runs(self.formula), self.scope))


class Verdicts:
    """The verdict on every example, found at once. Details are worked out when asked for.

    The instance must have been through `bind`. A place that reads an open cell is skipped.
    With a boundary, runs and successions reach over from the period before.
    """

    def __init__(
        self,
        theory: Theory,
        instance: Instance,
        examples: Examples,
        boundary: Boundary | None = None,
    ) -> None:
        self.theory, self.instance, self.examples = theory, instance, examples
        self.boundary, self.before = boundary, boundary.before if boundary else None
        self.notes = boundary.notes if boundary else ()
        self._root = Scope(instance)
        self._unlisted: dict[int, dict[tuple[int, Node], int]] = defaultdict(dict)
        self._claims: list[_Claim] = []
        self.broken = np.zeros((len(theory.rules), len(examples)), np.int64)
        """For (rule, example), in how many places the rule is broken."""
        self.skipped = np.zeros(len(examples), np.int64)
        """For each example, how many places were left out because they read an open cell."""
        self._open = [] if examples.open is None else np.flatnonzero(examples.open.any(0)).tolist()
        for number, rule in enumerate(theory.rules):
            with blaming(instance, f"rule {number + 1}"):
                for formula, scope in self._places(rule.formula):
                    self._count(_Claim(number, formula, scope))
        self._across = _Across(theory, boundary, examples) if boundary else None
        if self._across:
            self.broken += self._across.broken
            self.skipped += self._across.skipped
        self.terms = self._preference_values()
        """For (preference, example), the value of its term: NaN where open cells may decide it."""
        self.skipped += np.isnan(self.terms).sum(axis=0)
        weights = np.array([preference.weight for preference in theory.preferences])
        self.scores: Array = weights @ np.nan_to_num(self.terms)
        self.valid = np.asarray(~self.broken.any(0) & ~self._against_given().any(0))
        self.valid[[example for _, example in examples.strays]] = False
        if theory.threshold is not None:
            # With open cells, the verdict goes by the best score that they leave possible.
            hope = np.maximum(weights, 0) @ np.isnan(self.terms)
            self.valid &= compare(">=", self.scores + hope, np.asarray(theory.threshold))

    def _places(self, formula: Node) -> Iterator[tuple[Node, Scope]]:
        return claims(formula, self._root)

    def _count(self, claim: _Claim) -> None:
        formula, scope, values = claim.formula, claim.scope, self.examples.values
        if not scope.size:
            return
        self._claims.append(claim)
        counts = np.zeros(len(self.examples), np.int64)
        if is_fixed(formula):
            counts += np.count_nonzero(~scope.column(formula))
        else:
            for first, holds in chunks(ground(formula, scope), values):
                counts[first : first + holds.shape[1]] = scope.size - holds.sum(axis=0)
        for example in self._open:
            found = [self._failing(*part, example) for part in claim.finest]
            counts[example] = sum(len(rows) for rows, _ in found)
            self.skipped[example] += sum(skipped for _, skipped in found)
        self.broken[claim.rule] += counts

    def _failing(self, formula: Node, scope: Scope, example: int) -> tuple[Array, int]:
        """The rows in which a claim fails, and how many rows were skipped."""
        column = self.examples.values[:, example]
        fails = ~evaluate(formula, scope, column[:, None])[:, 0]
        if self.examples.open is None or not self.examples.open[:, example].any():
            return np.flatnonzero(fails), 0
        unknown = touching(formula, scope, column, self.examples.open[:, example])
        return np.flatnonzero(fails & ~unknown), int(unknown.sum())

    def _preference_values(self) -> Array:
        values, unknown = self.examples.values, self.examples.open
        terms = np.zeros((len(self.theory.preferences), len(self.examples)))
        for number, preference in enumerate(self.theory.preferences):
            with blaming(self.instance, f"preference {number + 1}"):
                terms[number] = evaluate(preference.term, self._root, values)[0]
            for k in self._open:
                assert unknown is not None
                if touching(preference.term, self._root, values[:, k], unknown[:, k])[0]:
                    terms[number, k] = self._so_far(preference.term, k, unknown[:, k])
        return terms

    def _so_far(self, term: Node, example: int, unknown: Array) -> float:
        """A term that reads open cells. A sum counts the places that read none."""
        # A threshold goes by what the open cells leave possible, which a part of a sum hides.
        judged = self.theory.threshold is not None
        if judged or not (isinstance(term, Fold) and term.aggregate == "sum"):
            return 0 if self._refuted(term, example) else np.nan
        column = self.examples.values[:, example]
        places = self._root.enter(term.loops, term.guard).inner
        skipped = touching(term.body, places, column, unknown)
        self.skipped[example] += skipped.sum()
        return float(evaluate(term.body, places, column[:, None])[~skipped].sum())

    def _refuted(self, term: Node, example: int) -> bool:
        """Whether this is a conjunction with a part that fails whatever the open cells hold."""
        parts = term.operands if isinstance(term, Logic) and term.connective == "and" else ()
        return any(len(self._failing(part, self._root, example)[0]) for part in parts)

    def _against_given(self, columns: slice = slice(None)) -> Array:
        given, values = self.instance.given, self.examples.values[:, columns]
        if given is None:
            return np.zeros((1, values.shape[1]), bool)
        differ: Array = values != given.values
        if given.open is not None:
            differ &= ~given.open
        return differ if self.examples.open is None else differ & ~self.examples.open[:, columns]

    @cached_property
    def _strays(self) -> dict[int, list[int]]:
        cells: dict[int, list[int]] = {}
        for cell, example in self.examples.strays:
            cells.setdefault(example, []).append(cell)
        return cells

    def breaches(self, example: int) -> list[Breach]:
        """Every place where one example goes wrong."""
        found = [self._stray(cell, example) for cell in self._strays.get(example, ())]
        if self.instance.given is not None:
            differing = np.flatnonzero(self._against_given(slice(example, example + 1)))
            found += [Breach("given", (cell,)) for cell in differing.tolist()]
        for claim in self._claims:
            if self.broken[claim.rule, example]:
                breaches = [b for part in claim.finest for b in self._at(claim, *part, example)]
                found += _joined(breaches) if _bounds_runs(claim.formula) else breaches
        return self._across.added_to(found, example) if self._across else found

    def unlisted(self, example: int, rule: int | None = None) -> int:
        """How many places `breaches` left out, of one rule or of all."""
        counts = self._unlisted.get(example, {}).items()
        return sum(count for (number, _), count in counts if rule in (None, number))

    @cached_property
    def undecided(self) -> Array:
        """Which examples break nothing so far, but have open cells that may change that.

        What the rules work out from the other cells, such as a cost, need not be filled in.
        """
        if self.examples.open is None:
            return np.zeros(len(self.examples), bool)
        needed = np.ones(self.instance.size, bool)
        for name in outputs(self.theory).keys() & self.instance.named.keys():
            needed[self.instance.cells_of(name)] = False
        undecided = self.valid & self.examples.open[needed].any(axis=0)
        if self.theory.threshold is not None:
            # Records are decided where even the worst that open cells allow is good enough.
            weights = np.array([min(p.weight, 0) for p in self.theory.preferences])
            formulas = np.array([is_formula(p.term) for p in self.theory.preferences], bool)
            unknown = np.isnan(self.terms)
            safe = self.scores + weights @ unknown >= self.theory.threshold
            undecided &= ~safe | unknown[~formulas].any(axis=0) | (self.skipped > unknown.sum(0))
        return np.asarray(undecided)

    def _stray(self, cell: int, example: int) -> Breach:
        if self.instance.lists_matches:
            return Breach("repeat", (cell,), remark=self.examples.strays[cell, example])
        return Breach("domain", (cell,))

    def _at(self, claim: _Claim, formula: Node, scope: Scope, example: int) -> Iterator[Breach]:
        rows, _ = self._failing(formula, scope, example)
        if not len(rows):
            return
        self._unlisted[example][claim.rule, formula] = max(len(rows) - MOST_LISTED, 0)
        rows = rows[:MOST_LISTED]
        if scope.size > _FEW_PLACES:
            scope, rows = scope.select(rows), np.arange(len(rows))
        column = self.examples.values[:, example]
        cells: dict[int, set[int]] = {row: set() for row in rows.tolist()}
        for place, cell in zip(
            *(part.tolist() for part in culprits(formula, scope, column)), strict=True
        ):
            if place in cells:
                cells[place].add(cell)
        comparisons: list[tuple[float, Relation, float] | None] = [None] * len(rows)
        if isinstance(formula, Compare) and not isinstance(formula.left, Var):
            sides = (
                evaluate(s, scope, column[:, None])[rows, 0] * 1
                for s in (formula.left, formula.right)
            )
            pairs = zip(*(side.tolist() for side in sides), strict=True)
            comparisons = [(value, formula.relation, bound) for value, bound in pairs]
        for involved, comparison in zip(cells.values(), comparisons, strict=True):
            yield Breach("rule", tuple(sorted(involved)), claim.rule, comparison)


class _Across(Verdicts):
    """The verdicts on two periods end to end, in the places that read both."""

    def __init__(self, theory: Theory, boundary: Boundary, examples: Examples) -> None:
        self.seam = boundary
        rules = structs.replace(theory, preferences=(), threshold=None)
        super().__init__(rules, boundary.joined, boundary.extended(examples))

    def _places(self, formula: Node) -> Iterator[tuple[Node, Scope]]:
        return self.seam.crossing(formula)

    def added_to(self, within: list[Breach], example: int) -> list[Breach]:
        """The breaches within the later period and these, by rule, in that period's cells."""
        across, places = self.breaches(example), np.flatnonzero(self.seam.cells >= 0)
        found = [breach for breach in within if breach.rule is None]
        for number, rule in enumerate(self.theory.rules):
            own = [breach for breach in across if breach.rule == number]
            joins = bool(own) and any(map(_bounds_runs, descendants(rule.formula)))
            own += (
                structs.replace(breach, cells=tuple(places[list(breach.cells)].tolist()))
                for breach in within
                if breach.rule == number
            )
            found += map(self._in_later_period, _joined(own) if joins else own)
        return found

    def _in_later_period(self, breach: Breach) -> Breach:
        cells = tuple(k for k in self.seam.cells[list(breach.cells)].tolist() if k >= 0)
        return structs.replace(breach, cells=cells, remark=self.seam.recalled(breach.cells))


def _bounds_runs(formula: Node) -> bool:
    return (
        isinstance(formula, Compare)
        and isinstance(formula.left, Fold)
        and formula.left.aggregate in RUNS
    )


def _joined(breaches: list[Breach]) -> list[Breach]:
    """One breach for a run that fails in several overlapping windows."""
    joined: list[Breach] = []
    for breach in sorted(breaches, key=lambda breach: breach.cells):
        if joined and len(set(joined[-1].cells) & set(breach.cells)) >= len(breach.cells) - 1 > 0:
            cells = tuple(sorted({*joined.pop().cells, *breach.cells}))
            breach = Breach("rule", cells, breach.rule)
        joined.append(breach)
    return joined
