"""Groups that nobody stated: cells that never share a value, in many solutions of one size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from math import e, log2
from typing import NamedTuple

import numpy as np
from msgspec import structs

from unwritten.data.arrays import Array
from unwritten.data.instance import Groups, Instance, Variable
from unwritten.errors import UnwrittenError
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.build import ONE, ZERO, along, for_all, minus
from unwritten.language.nodes import (
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Length,
    Loop,
    Member,
    Node,
    Not,
)
from unwritten.language.signature import Signature, Symbol
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.cliques import maximal_cliques
from unwritten.learning.rules.pairs import hidden_pairs
from unwritten.learning.rules.score.trial import Trial
from unwritten.theory import CellName, Evidence, Rule

MOST_CELLS = 1_500
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 20, 5_000
_EFFORT, _MOST_QUESTIONS = 0.5, 12


class Discovery(NamedTuple):
    name: str
    groups: tuple[tuple[CellName, ...], ...]
    rule: Rule


class _Clash(NamedTuple):
    """A way in which two cells can coincide."""

    key: Callable[[Array], Array]
    """The values that clash when equal. A negative one clashes with nothing."""
    apart: Callable[[Node, tuple[Loop, ...]], Node]
    """That no two cells of a group clash."""


def discoveries(trial: Trial, seed: int) -> list[Discovery]:
    """The groups that it takes, beside the trial's rules, to keep apart all cells that are."""
    survey, found = trial.bounds.survey, list[Discovery]()
    shapes = {tuple(v.shape for v in instance.variables) for instance in survey.instances}
    weight = sum(sample.weight for sample in trial.bounds.samples)
    small = survey.first.size <= MOST_CELLS
    if len(shapes) > 1 or weight < _FEWEST_EXAMPLES or survey.first.kind == "schedule" or not small:
        return found
    explorer = _Explorer(trial, seed)
    for variable in survey.variables:
        if variable.size > 2 and not variable.real and variable.high - variable.low < MOST_CELLS:
            covered = _kept_apart(trial.rules, survey.first, variable)
            found += explorer.relate(variable, trial, covered)
            for clash in _clashes(variable):
                found += explorer.explore(variable, clash, covered)
    return found


def with_groups(
    signature: Signature, groups: Mapping[str, Sequence[Sequence[CellName]]], instance: Instance
) -> Signature:
    """Groups name particular cells, which ties their variables to the shapes in the instance."""
    named = {name for family in groups.values() for group in family for name, _ in group}
    symbols = (
        structs.replace(s, shape=instance.named[s.name].shape) if s.name in named else s
        for s in signature.symbols
    )
    return signature.with_symbols(
        (*symbols, *(Symbol(n, "groups") for n in groups if not signature.get(n)))
    )


def _clashes(variable: Variable) -> Iterator[_Clash]:
    """The coarsest first: two exams on one day, before two in one slot."""
    low, values = int(variable.low), int(variable.high - variable.low) + 1
    if (low, values, variable.labels) == (0, 2, None):
        yield _Clash(lambda x: x - 1, lambda x, loops: Compare("<=", Fold("sum", x, loops), ONE))
        return

    def within(width: int) -> _Clash:
        def apart(cell: Node, loops: tuple[Loop, ...]) -> Node:
            key = Arithmetic("//", minus(cell, low), Const(width)) if width > 1 else cell
            return Fold("alldifferent", key, loops)

        return _Clash(lambda x: (x - low) // width, apart)

    for width in range(1 if variable.labels else min(values // 3, 8), 1, -1):
        if values % width == 0:
            yield within(width)
    yield within(1)


def _kept_apart(rules: Sequence[Candidate], instance: Instance, variable: Variable) -> Array:
    """The pairs that a rule speaks of together. It may well be what keeps them apart."""
    together = np.zeros((instance.size, instance.size), bool)
    for rule in rules:
        term, reading = rule.measure.term, rule.readings[0]
        places, cells = reading.cells
        distinct = isinstance(term, Fold) and (
            term.aggregate == "alldifferent" or rule.bound == ONE
        )
        if distinct or len(cells) == 2 * reading.places:
            reads = np.zeros((reading.places, instance.size), np.float32)
            reads[places, cells] = 1
            together |= reads.T @ reads > 0
    own = instance.cells_of(variable.name).ravel()
    return np.asarray(together[np.ix_(own, own)])


class _Explorer:
    def __init__(self, trial: Trial, seed: int) -> None:
        survey = trial.bounds.survey
        self.seed, self.budget = seed, trial.bounds.tolerance.budget - len(trial.wrong)
        self.instance, self.formulas = survey.first, [rule.formula for rule in trial.rules]
        whole = [i.solutions for i in survey.instances if i.solutions.open is None]
        self.values = np.hstack([survey.first.solutions.values[:, :0], *(s.values for s in whole)])
        self.worth = float(
            np.mean([s.weight / min(len(s.chosen), 40) for s in trial.bounds.samples])
        )
        self.group, self.member = survey.index("group", "gh"), survey.index("member", "kmu")

    def explore(self, variable: Variable, clash: _Clash, covered: Array) -> list[Discovery]:
        """`covered` says which pairs need no group, and is brought up to date."""
        cells = self.instance.cells_of(variable.name).ravel()
        keys = clash.key(self.values[cells, :_MOST_EXAMPLES].astype(np.int64))
        seen, expected = _coincidences(keys)
        bits = expected * self.worth * log2(e)
        apart = (seen <= np.minimum(self.budget, expected / 8)) & (bits > 2 * log2(len(cells)) + 2)
        np.fill_diagonal(apart, False)
        if not (apart & ~covered).any():
            return []
        groups = [cells[clique] for clique in self._cover(cells, clash, apart, covered)]
        if not groups:
            return []
        name = self._new_name()
        instance = replace(self.instance, groups={**self.instance.groups, name: Groups.of(groups)})
        formula = self._formula(name, clash)
        wrong = int((~evaluate(formula, Scope(instance), self.values)).sum())
        if wrong > self.budget:
            return []
        self.instance, self.budget = instance, self.budget - wrong
        self.formulas.append(formula)
        inside = [np.triu(expected[np.ix_(g - cells[0], g - cells[0])], 1).sum() for g in groups]
        chance = np.minimum(inside, keys.shape[1]).sum()
        cost = sum(map(len, groups)) * log2(len(cells))
        evidence = Evidence(
            len(groups) * keys.shape[1],
            wrong,
            round(float(chance), 1),
            round(float(sum(inside) * self.worth * log2(e) - cost), 1),
        )
        return [Discovery(name, self._named(groups), Rule(formula, evidence))]

    def relate(self, variable: Variable, trial: Trial, covered: Array) -> Iterator[Discovery]:
        """Pairs in other relations than "differ". `covered` is brought up to date."""
        cells, walk = self.instance.cells_of(variable.name).ravel(), trial.walks[0]
        if (
            variable.labels
            or self.budget
            or self.values.shape[1] != sum(len(i.solutions) for i in trial.bounds.survey.instances)
        ):
            return
        for pairs in hidden_pairs(
            self.values[cells], walk.nulls.values[cells], self.worth, covered
        ):
            name, groups = self._new_name(), cells[pairs.cells]
            self.instance = replace(
                self.instance, groups={**self.instance.groups, name: Groups.of(list(groups))}
            )
            members = (Member(name, Index(self.group), position) for position in (ZERO, ONE))
            self.formulas.append(for_all(pairs.claim(*members), (along(self.group, name),)))
            evidence = Evidence(len(groups) * self.values.shape[1], bits=round(pairs.bits, 1))
            yield Discovery(name, self._named(groups), Rule(self.formulas[-1], evidence))

    def _new_name(self) -> str:
        names = (f"linked_cells{k if k > 1 else ''}" for k in count(1))
        return next(name for name in names if self.instance.signature.get(name) is None)

    def _named(self, groups: Iterable[Array]) -> tuple[tuple[CellName, ...], ...]:
        places = (
            map(self.instance.position, group) for group in sorted(g.tolist() for g in groups)
        )
        return tuple(tuple((variable.name, at) for variable, at in group) for group in places)

    def _cover(self, cells: Array, clash: _Clash, apart: Array, covered: Array) -> list[Array]:
        """Large cliques first, for as long as the solver can still make two cells clash."""
        cliques = maximal_cliques(apart)
        chosen: list[Array] = []
        for question in count():
            left = apart & ~covered
            if not left.any():
                break
            if question < _MOST_QUESTIONS:
                null = self._null(
                    clash, [cells[c] for c in chosen], cells[np.argwhere(np.triu(left))]
                )
                if null is None:
                    break
                key = clash.key(null[cells].astype(np.int64))
                left &= (key[:, None] == key) & (key >= 0)
            useful = [c for c in cliques if left[np.ix_(c, c)].any()] or [
                *np.argwhere(np.triu(left))
            ]
            largest = [clique for clique in useful if len(clique) == max(map(len, useful))]
            # A set that follows from the true groups overlaps them, so disjoint sets go first.
            taken = np.zeros(len(cells), bool)
            for clique in sorted(largest, key=lambda c: covered[np.ix_(c, c)].sum()):
                if not taken[clique].any():
                    chosen.append(clique)
                    taken[clique] = covered[np.ix_(clique, clique)] = True
        return chosen

    def _null(self, clash: _Clash, groups: list[Array], pairs: Array) -> Array | None:
        """A solution of the rules and groups so far, in which one of the pairs clashes."""
        from unwritten.solving.sampling import sample

        own = {" chosen": Groups.of(groups), " pairs": Groups.of(pairs.tolist())}
        instance = replace(self.instance, groups={**self.instance.groups, **own}, given=None)
        formulas = [*self.formulas, Not(self._formula(" pairs", clash))]
        formulas += [self._formula(" chosen", clash)] if groups else []
        try:
            nulls = sample(formulas, instance, 1, self.seed, _EFFORT, False)
        except UnwrittenError:
            return None
        return nulls[:, 0] if nulls.size else None

    def _formula(self, name: str, clash: _Clash) -> Node:
        group = Index(self.group)
        members = Loop(self.member, ZERO, Length(name, group))
        claim = clash.apart(Member(name, group, Index(self.member)), (members,))
        return for_all(claim, (along(self.group, name),))


def _coincidences(keys: Array) -> tuple[Array, Array]:
    """How often each two cells clash, and how often they would if they were independent."""
    seen, expected = np.zeros((2, len(keys), len(keys)))
    for key in np.unique(keys[keys >= 0]).tolist():
        has = (keys == key).astype(np.float32)
        seen += has @ has.T
        expected += np.outer(has.sum(axis=1), has.mean(axis=1))
    return seen, expected
