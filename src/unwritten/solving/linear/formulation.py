"""One partly known example, written out for a solver with its rules and its score."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.errors import InputError, RuleError
from unwritten.evaluation.binding import blaming, learned_range
from unwritten.language.nodes import Node
from unwritten.solving.algebra import Known
from unwritten.solving.linear.lowering import Above, Formula, Lowering, Term, Zero, negated
from unwritten.solving.linear.problem import Found, Problem, Sum
from unwritten.solving.unroll import unroll, unroll_rule
from unwritten.theory import Theory

FEW_VALUES = 8
"""A whole number with more values than this is a quantity, and is kept away from its limits."""
FEW_WAYS = 6


@dataclass(frozen=True)
class Domains:
    """What each cell may be set to."""

    low: Array
    high: Array
    whole: Array
    quantity: Array
    levels: dict[int, tuple[float, ...]]
    """For some cells, the only values."""

    @classmethod
    def of(cls, theory: Theory, instance: Instance) -> Domains:
        """The declared domains, or for records the ranges that the model was learned on."""
        low, high = (end.astype(np.float64) for end in instance.domains)
        whole, quantity = np.zeros((2, instance.size), dtype=bool)
        levels: dict[int, tuple[float, ...]] = {}
        for variable in instance.variables:
            cells, symbol = instance.cells_of(variable.name), theory.signature.get(variable.name)
            whole[cells] = not variable.real
            if symbol and (seen := learned_range(theory, variable.name)):
                (low[cells], high[cells]), whole[cells] = seen, not symbol.real
                levels |= dict.fromkeys(
                    cells.ravel().tolist() if symbol.levels else (), symbol.levels
                )
            wide = ~whole[cells] | (high[cells] - low[cells] >= FEW_VALUES)
            quantity[cells] = wide & (high[cells] > low[cells]) & (variable.labels is None)
        return cls(low, high, whole, quantity, levels)

    def allows(self, cell: int, value: float) -> bool:
        return bool(self.low[cell] <= value <= self.high[cell]) and value == self.nearest(
            cell, value
        )

    def nearest(self, cell: int, value: float) -> float:
        """The level or whole number that a value within the range stands for."""
        if cell in self.levels:
            return min(self.levels[cell], key=lambda level: abs(level - value))
        return round(value) if self.whole[cell] else value


class Formulation:
    """An unknown for each open cell. With `editable`, the others may change too, at a price."""

    def __init__(
        self,
        theory: Theory,
        instance: Instance,
        domains: Domains,
        values: Array,
        unknown: Array,
        editable: Array | None = None,
    ) -> None:
        self.theory, self.instance, self.domains = theory, instance, domains
        self.values = values.astype(np.float64)
        self.problem = Problem()
        self.broken = Sum()
        """In how many places a rule is allowed to break."""
        self.aimed: list[int] = []
        """The cells that are minimised or maximised, which rounding must not spoil."""
        self.spare: list[Sum] = []
        """Switches that a good answer may need, but that are too many to try for taste alone."""
        self.changed: dict[int, Sum] = {}
        """For each editable cell, a switch that is on if it changes."""
        self.unknowns = {cell: self._open(cell) for cell in np.flatnonzero(unknown).tolist()}
        if editable is not None:
            self.unknowns |= {k: self._editable(k) for k in np.flatnonzero(editable).tolist()}
        known = zip(self.values.tolist(), domains.whole, strict=True)
        cells: list[Sum | Known] = [int(v) if whole and v % 1 == 0 else v for v, whole in known]
        widths: dict[int, float] = {}
        for cell, total in self.unknowns.items():
            cells[cell] = total
            widths |= dict.fromkeys(
                total.weights if domains.quantity[cell] else (), self.width(cell)
            )
        self.lowering = Lowering(self.problem, cells, widths)

    def width(self, cell: int) -> float:
        return float(self.domains.high[cell] - self.domains.low[cell]) or 1.0

    def _open(self, cell: int) -> Sum:
        low, high = float(self.domains.low[cell]), float(self.domains.high[cell])
        if not np.isfinite(high - low):
            raise InputError(
                f"{self.instance.source}: {cell_name(self.instance, cell)} has no lowest or no "
                'highest value. Give it a "min" and a "max" to solve for it.'
            )
        unknown = self.problem.unknown(low, high, whole=bool(self.domains.whole[cell]))
        if levels := self.domains.levels.get(cell):
            taken = {level: self.problem.whole(0, 1) for level in levels}
            self.problem.require_zero(Sum.of(taken.values()) - 1)
            self.problem.require_zero(Sum.of(on * level for level, on in taken.items()) - unknown)
        return unknown

    def _editable(self, cell: int) -> Sum:
        """A cell that keeps its value, even one outside its domain, or takes one inside."""
        old, new = float(self.values[cell]), self._open(cell)
        low, high = self.problem.reach(new)
        self.changed[cell] = changed = self.problem.whole(0, 1)
        if not self.domains.allows(cell, old):
            inside, new = new, self.problem.real(min(low, old), max(high, old))
            self.problem.require_zero(new - inside, unless=1 - changed)
        self.problem.require_zero(new - old, unless=changed)
        return new

    def places(self, formula: Node, what: str) -> list[Formula]:
        with self._blaming(what):
            places = unroll_rule(formula, self.instance, self.lowering)
            return [self.lowering.formula(place) for place in places]

    def term(self, node: Node, what: str) -> Term | Known:
        with self._blaming(what):
            return unroll(node, self.instance, self.lowering)

    @contextmanager
    def _blaming(self, what: str) -> Iterator[None]:
        with blaming(self.instance, what):
            try:
                yield
            except ZeroDivisionError:
                raise RuleError("It divides by a cell that holds zero.") from None

    def require(self, formulas: Iterable[Formula]) -> None:
        for formula in formulas:
            self.lowering.post(formula)

    def tolerate(self, formulas: Iterable[Formula]) -> None:
        self.broken += Sum.of(1 - self.lowering.witness(formula) for formula in formulas)

    def rule_places(self, numbers: Iterable[int] | None = None) -> Iterator[Formula]:
        for number in range(len(self.theory.rules)) if numbers is None else numbers:
            yield from self.places(self.theory.rules[number].formula, f"rule {number + 1}")

    @cached_property
    def score(self) -> Sum:
        """Never more than the true score, and equal to it once maximised."""
        return Sum.of(
            self.lowering.gain(preference.weight, self.term(preference.term, f"preference {k}"))
            for k, preference in enumerate(self.theory.preferences, 1)
        )

    def differ(self, other: Array, apart: float, random: np.random.Generator) -> None:
        """Ask that some unknown cell differ from the other's, a quantity by a share of a range."""
        parts: list[Formula] = []
        for cell, total in self.unknowns.items():
            away, least = total - float(other[cell]), apart * self.width(cell)
            if self.domains.quantity[cell]:
                parts += [Above(away - least), Above(-away - least)]
            else:
                parts.append(negated(Zero(away)))
        ways = [self.lowering.witness(parts[k]) for k in random.permutation(len(parts))]
        self.problem.require(Sum.of(ways) - 1)
        self.spare += ways[FEW_WAYS:]

    def distance(self, other: Array) -> Sum:
        """Once maximised, the Hamming distance to the other, with quantities measured in ranges."""
        parts = []
        for cell, total in self.unknowns.items():
            away = total - float(other[cell])
            if self.domains.quantity[cell]:
                parts.append(
                    self.lowering.number(self.lowering.absolute(away * (1 / self.width(cell))))
                )
            else:
                parts.append(self.lowering.witness(negated(Zero(away))))
        return Sum.of(parts)

    def answer(self, found: Found) -> Array:
        values = self.values.copy()
        for cell, total in self.unknowns.items():
            if cell not in self.changed or found[self.changed[cell]]:
                values[cell] = self.domains.nearest(cell, found[total])
        return values
