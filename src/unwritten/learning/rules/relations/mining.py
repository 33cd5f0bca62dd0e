"""From the closed grammar's terms to measures that the selection can weigh."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.program import Batch
from unwritten.language.build import disjunction, minus, negation
from unwritten.language.nodes import Compare, Fold, Node, Relation, Var
from unwritten.language.trees import is_fixed, is_real
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.budget import Budget
from unwritten.learning.rules.grammar.expressions import BOUNDED, HOLDS, STATING
from unwritten.learning.rules.grammar.parts import Measure, guard_of
from unwritten.learning.rules.relations.clauses import Clause, Clauses
from unwritten.learning.rules.relations.equalities import Equation, equations
from unwritten.learning.rules.relations.table import Probe, Table
from unwritten.learning.rules.terms.frames import Frame, frames
from unwritten.learning.rules.terms.productions import Terms
from unwritten.learning.rules.terms.sorts import Vocabulary
from unwritten.learning.rules.terms.spelling import spelled

BITS_PER_PART = 1.5
"""What the library charges for a weight or a lookup, so that both sources share one scale."""

_MOST_PARAMETERS = 12
_MOST_EQUATIONS = 4
"""Of each frame, in one round. The larger ones mostly follow from the smallest."""


class Depth(NamedTuple):
    """How far a search goes."""

    size: int
    """Of the largest term, in a frame of no index. Each index takes one off."""
    terms: int
    """Of each size in each frame."""
    comparisons: int
    """Of each kind in each frame."""


SHALLOW, DEEP = Depth(4, 20, 150), Depth(7, 80, 1_500)


class Miner:
    """Tabulates the terms once, and then finds relations for each set of null samples."""

    def __init__(
        self,
        bounds: Bounds,
        parameters: Sequence[str],
        probes: Sequence[Probe],
        depth: Depth,
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        self.bounds, self.depth, self.budget = bounds, depth, budget
        vocabulary = Vocabulary(bounds.survey, parameters[:_MOST_PARAMETERS])
        self._terms, self.tables = Terms(vocabulary), list[Table]()
        for frame in budget.within(frames(vocabulary)):
            try:
                table = Table(frame, probes, rng)
            except (RuleError, TooLargeError):
                continue
            if any(table.places) and self._fill(table):
                self.tables.append(table)
        self._equations = {
            table: sorted(equations(table, bounds.rounding), key=lambda equation: equation.size)
            for table in budget.within(self.tables)
        }
        self._clauses: dict[Table, Clauses] = {}

    def _fill(self, table: Table) -> bool:
        """Whether the frame has terms with a variable for each of its indices."""
        frame, depth = table.frame, self.depth
        indices, most = len(frame.positions), depth.terms
        if not indices and any(not v.shape for v in self.bounds.survey.variables):
            most *= 10  # An objective may be any sum, and each is quick to compute.
        small = any(position.later for position in frame.positions) or len(frame.twins) > 1
        largest = 2 if small or indices > 2 else max(2, depth.size - indices - table.mirrored)
        for size in range(1, largest + 1):
            for term in self.budget.within(islice(frame.terms(self._terms, size), most)):
                table.add(term)
        used = {position for term in table.terms if not term.fixed for position in term.indices}
        return any(not term.fixed for term in table.terms) and len(used) == indices

    def definitions(self) -> Iterator[tuple[Var, Measure]]:
        """A whole variable, and what it equals."""
        for table, every in self._equations.items():
            for equation in every:
                for formula in equation.definitions(len(table.frame.positions)):
                    rule = self._measure(table.frame, (), formula, equation.size)
                    if isinstance(rule.term, Compare) and isinstance(rule.term.left, Var):
                        yield rule.term.left, Measure(rule.loops, None, rule.term.right, rule.cost)

    def measures(self, null_samples: Sequence[Batch], wide: bool) -> list[Measure]:
        """The equations, and the clauses that do best against these assignments.

        `wide` chooses the frames of more than two indices. They wait for the others, since a rule
        that is padded with an index seems to hold in many more places.
        """
        found: list[Measure] = []
        for table, every in self.budget.within(self._equations.items()):
            if wide != (len(table.frame.positions) > 2):
                continue
            values = table.read(null_samples)
            broken = (equation for equation in every if equation.is_broken(values))
            stated = (self._of_equation(table, one) for one in islice(broken, 8 * _MOST_EQUATIONS))
            found += islice((m for m in stated if m.relations or self._is_met(m)), _MOST_EQUATIONS)
            if table not in self._clauses:
                self._clauses[table] = Clauses(table, self.depth.comparisons)
            clauses = self._clauses[table]
            best = clauses.best(values, partial(self._holds, clauses))
            found += (self._of_clause(clauses, clause) for clause in best)
        return list(dict.fromkeys(found))

    def _holds(self, clauses: Clauses, clause: Clause) -> bool:
        measure = self._of_clause(clauses, clause)
        return bool(measure.relations) or self._is_met(measure)

    def _is_met(self, formula: Measure) -> bool:
        readings = (sample.reading(formula) for sample in self.bounds.samples)
        spare = self.bounds.tolerance.budget
        return all(r is not None and np.sum(~r.values.all(axis=0)) <= spare for r in readings)

    def _of_equation(self, table: Table, equation: Equation) -> Measure:
        formula = equation.formula
        assert isinstance(formula, Compare)
        if is_real(minus(formula.left, formula.right), self.bounds.survey.first.signature):
            # As a bounded term it gets the allowance for rounding.
            gap = minus(formula.left, formula.right)
            return self._placed(table, (), gap, equation.size, BOUNDED)
        return self._placed(table, (), formula, equation.size)

    def _of_clause(self, clauses: Clauses, clause: Clause) -> Measure:
        table = clauses.table
        if clause.bounded is not None:
            return self._placed(table, (), clause.bounded, clause.size - 1, BOUNDED)
        guards = tuple(negation(one) for one in clause.literals if is_fixed(one))
        claim = disjunction(one for one in clause.literals if not is_fixed(one))
        if table.mirrored and _same(clause.literals, [*map(clauses.mirror, clause.literals)]):
            a, b = table.frame.twins[0]
            return self._measure(
                table.frame, (Compare("<", a.index, b.index), *guards), claim, clause.size
            )
        return self._placed(table, guards, claim, clause.size)

    def _placed(
        self,
        table: Table,
        guards: tuple[Node, ...],
        term: Node,
        size: float,
        relations: tuple[Relation, ...] = HOLDS,
    ) -> Measure:
        """Where twin indices may coincide too, they are let."""
        anywhere = self._measure(table.frame, guards, term, size, relations)
        if table.guard is None:
            return anywhere
        if not relations and self._is_met(anywhere):
            return anywhere
        return self._measure(table.frame, (table.guard, *guards), term, size, relations)

    def _measure(
        self,
        frame: Frame,
        guards: tuple[Node, ...],
        term: Node,
        size: float,
        relations: tuple[Relation, ...] = HOLDS,
    ) -> Measure:
        rule = spelled(Fold("all", term, frame.loops, guard_of(guards)), self.bounds.survey)
        assert isinstance(rule, Fold)
        cost = STATING + BITS_PER_PART * (
            size + sum(1 + position.later for position in frame.positions)
        )
        if not rule.loops and rule.guard is not None:
            return Measure(
                (), None, disjunction((negation(rule.guard), rule.body)), cost, (), HOLDS, True
            )
        return Measure(rule.loops, rule.guard, rule.body, cost, (), relations, mined=True)


def _same(one: Sequence[Node], other: Sequence[Node]) -> bool:
    """Whether two clauses have the same literals, whichever way round each is written."""

    def key(node: Node) -> object:
        if isinstance(node, Compare) and node.relation in ("==", "!="):
            return node.relation, frozenset({node.left, node.right})
        return node

    return set(map(key, one)) == set(map(key, other))
