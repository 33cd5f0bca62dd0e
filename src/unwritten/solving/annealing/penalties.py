"""Any sentence as a cost for annealing: how far each of its places misses, by the line it is in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.binding import blaming
from unwritten.evaluation.boundary import Boundary
from unwritten.evaluation.intervals import span
from unwritten.evaluation.places import claims, reads
from unwritten.evaluation.program import Batch, Step, evaluate, ground
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.usual.grid import Grid
from unwritten.language.build import minus
from unwritten.language.nodes import Abs, Compare, Fold, Node, Var
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import descendants, is_fixed
from unwritten.solving.annealing.tallies import NONE, Band
from unwritten.theory import Theory

RULE = 64.0
"""The weight of a rule. No usual sentence weighs more than a quarter of it."""

_PREFERENCE = 8.0
"""The bits that the lightest preference is worth. What the user asks for outranks what is usual."""


@dataclass(frozen=True, eq=False)
class _Part:
    step: Step
    weight: float
    lines: Array
    days: Array
    """Of each place."""
    across: bool
    """Whether it reads the period before as well."""
    claim: bool
    """If so, `step` says whether it holds. Otherwise it is the value of a preference."""
    gap: Step | None = None
    unit: float = 1.0


class Penalties:
    """The rules, the usual sentences and the preferences of a theory, on one grid.

    Bounds on cover become `bands`, which the tallies price. If any other place reads two lines,
    the lines are `tangled`, and changes to them cannot be priced side by side.
    """

    def __init__(self, theory: Theory, grid: Grid, boundary: Boundary | None) -> None:
        self.grid, self.boundary = grid, boundary
        self.bands: list[Band] = []
        self.tangled = False
        self._parts: list[_Part] = []
        self._day, self._line = np.unravel_index(
            np.argsort(grid.cells, axis=None), grid.cells.shape
        )
        self._seam: Array = np.zeros(0, int)
        self._both: Array | None = None
        self._root = Scope(grid.instance)
        for number, rule in enumerate(theory.rules, 1):
            with blaming(grid.instance, f"rule {number}"):
                self._add(rule.formula, RULE)
        for usual in theory.usual:
            try:
                self._add(usual.formula, min(usual.weight, RULE / 4))
            except (RuleError, TooLargeError):
                continue  # It needs a side table that was not given, and is not worth a refusal.
        weights = [abs(p.weight) for p in theory.preferences if p.weight]
        for number, preference in enumerate(theory.preferences if weights else (), 1):
            with blaming(grid.instance, f"preference {number}"):
                term, scope = preference.term, self._root
                if isinstance(term, Fold) and term.aggregate == "sum":
                    scope = scope.enter(term.loops, term.guard).inner
                    term = term.body
                weight = -preference.weight * _PREFERENCE / max(min(weights), max(weights) / 16)
                self._add_part(term, scope, weight, across=False, claim=False)

    def _add(self, formula: Node, weight: float) -> None:
        for claim, scope in claims(spell_out_runs(formula), self._root):
            self._add_part(claim, scope, weight, across=False, claim=True)
        for claim, scope in self.boundary.crossing(formula) if self.boundary else ():
            self._add_part(claim, scope, weight, across=True, claim=True)

    def _add_part(self, node: Node, scope: Scope, weight: float, across: bool, claim: bool) -> None:
        if not scope.size or is_fixed(node):
            return
        rows, cells = reads(node, scope, np.zeros(scope.instance.size, int))
        if across and self.boundary:
            self._seam = np.union1d(self._seam, cells[self.boundary.cells[cells] >= 0])
            cells = self.boundary.cells[cells]
            rows, cells = rows[cells >= 0], cells[cells >= 0]
        lines, days = np.zeros((2, scope.size), int)
        lines[rows], days[rows] = self._line[cells], self._day[cells]
        chosen = (k for part in descendants(node) if isinstance(part, Var) for k in part.at)
        if (lines[rows] != self._line[cells]).any() or not all(map(is_fixed, chosen)):
            if claim and not across and (band := self._band(node, scope, weight)):
                self.bands.append(band)
                return
            self.tangled = True
        gap, unit = None, 1.0
        if claim and isinstance(node, Compare) and isinstance(node.left, Fold):
            gap = ground(Abs(minus(node.left, node.right)), scope)
            terms = scope.enter(node.left.loops, node.left.guard).inner
            unit = float(max(map(abs, span(node.left.body, terms)))) or 1.0
        self._parts.append(
            _Part(ground(node, scope), weight, lines, days, across, claim, gap, unit)
        )

    def _band(self, claim: Node, scope: Scope, weight: float) -> Band | None:
        """The claim as bounds on counts, if each cell adds to one of them by its code alone."""
        match claim:
            case Compare("==" | "<=" | ">=" | "<" | ">" as relation, Fold("sum") as total, bound):
                if not is_fixed(bound):
                    return None
            case _:
                return None
        grid, nest = self.grid, scope.enter(total.loops, total.guard)
        rows, cells = reads(total.body, nest.inner, np.zeros(grid.instance.size, int))
        if len({n for n in descendants(total.body) if isinstance(n, Var)}) > 1:
            return None
        uniform = np.broadcast_to(np.arange(grid.void), (grid.instance.size, grid.void))
        table = evaluate(total.body, nest.inner, uniform.astype(grid.instance.dtype))
        owners = np.unique(np.stack([cells, nest.owners[rows]]), axis=1)
        counting = np.asarray(table.any(axis=1))
        amounts = table[counting.argmax()]
        shared = len(np.unique(cells)) < max(owners.shape[1], nest.inner.size)
        if shared or (table[counting] != amounts).any() or amounts.dtype.kind == "f":
            return None
        context = np.full(grid.instance.size, NONE)
        context[cells[counting[rows]]] = nest.owners[rows][counting[rows]]
        limit = scope.column(bound).astype(float)
        strict = relation in ("<", ">")
        low = np.floor(limit + 1) if strict else limit
        high = np.ceil(limit - 1) if strict else limit
        far = np.full(scope.size, 1e18)
        low, high = (-far if relation[0] == "<" else low), (far if relation[0] == ">" else high)
        return Band(context[grid.cells], np.append(amounts, 0).astype(float), low, high, weight)

    def __bool__(self) -> bool:
        return bool(self._parts)

    def costs(self, values: Array, strictness: float) -> Array:
        """By (line, example). Where the lines are tangled, only the sum over them has a meaning."""
        costs = np.zeros(len(self.grid.lines) * values.shape[1])
        for part, places, examples, amounts in self._misses(values):
            weight = part.weight * (strictness if part.claim else 1)
            where = part.lines[places] * values.shape[1] + examples
            costs += weight * np.bincount(where, amounts, len(costs))
        return costs.reshape(-1, values.shape[1])

    def trouble(self, column: Array) -> Iterator[tuple[Array, Array]]:
        """The lines and days at which sentences are broken."""
        for part, places, _, _ in self._misses(column[:, None]):
            if part.claim:
                yield part.lines[places], part.days[places]

    def _joined(self, values: Array, boundary: Boundary) -> Array:
        """Both periods end to end. Only the cells near the seam are brought up to date."""
        if self._both is None or self._both.shape[1] != values.shape[1]:
            self._both = boundary.extended(Examples(values)).values
        self._both[self._seam] = values[boundary.cells[self._seam]]
        return self._both

    def _misses(self, values: Array) -> Iterator[tuple[_Part, Array, Array, Array]]:
        batches = {False: Batch(values)}
        for part in self._parts:
            if part.across not in batches and self.boundary:
                batches[True] = Batch(self._joined(values, self.boundary))
            batch = batches[part.across]
            found = batch(part.step)
            missed = np.flatnonzero(~found if part.claim else found)
            if not len(missed):
                continue
            amounts = np.ones(len(missed)) if part.claim else found.take(missed) * 1.0
            if part.gap:
                amounts = np.maximum(batch(part.gap).take(missed) / part.unit, 1)
            places, examples = np.divmod(missed, values.shape[1])
            yield part, places, examples, amounts
