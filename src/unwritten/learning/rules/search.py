"""The state of one search for rules, and the steps that `learn` takes with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.evaluation.binding import bind
from unwritten.language.build import for_all
from unwritten.language.nodes import Node
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.budget import Budget
from unwritten.learning.rules.candidates import Candidate, as_measures
from unwritten.learning.rules.definitions import definitions, extended
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.parameter_priors import (
    close_other_sides,
    explain_columns,
    keep_expected,
)
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.rules.relations.mining import Depth, Miner
from unwritten.learning.rules.relations.table import Probe
from unwritten.learning.rules.retesting import retest
from unwritten.learning.rules.sample import Lines, Sample, lines_of
from unwritten.learning.rules.sampling.walk import Walk
from unwritten.learning.rules.score.trial import Trial
from unwritten.learning.rules.selection import SIMPLEST, Selection
from unwritten.learning.rules.tolerance import Tolerance, always_holds
from unwritten.learning.rules.unexplained import unused
from unwritten.theory import Theory

_ENOUGH_WEIGHT = 100
"""Chains run in three instances, and in more until their examples are worth this many."""

_ROUNDS = 3


class Search:
    def __init__(
        self, instances: Sequence[Instance], grammar: Additions, options: RuleOptions
    ) -> None:
        self.options, self.rng = options, np.random.default_rng(options.seed)
        if options.keep and options.keep.groups:
            instances = [bind(options.keep, instance) for instance in instances]
        self.signature = signature_of(instances)
        self.survey = survey = Survey(instances)
        self.samples = [Sample(i, _lines(survey, i), self.rng) for i in instances]
        tolerance = Tolerance(self.samples, options.tolerate)
        self.bounds = Bounds(survey, self.samples, tolerance, options.bounds == "numeric")
        self.budget = Budget(options.deadline)
        self.measures = full_measures(survey, grammar, self.budget.share())
        self.earlier = earlier = options.keep or Theory(self.signature)
        self.settled = self.stated(r.formula for r in earlier.rules if r.status != "learned")
        # Null samples keep the dropped rules too, so that none comes back in other words.
        self.dropped = [c for c in self.stated(earlier.dropped) if always_holds(c)]
        self.definitions = definitions(self.bounds, self.measures, self.budget.share())

    def stated(self, formulas: Iterable[Node]) -> list[Candidate]:
        return [
            Candidate(measure, readings)
            for formula in formulas
            for measure in as_measures(formula)
            if (readings := self.bounds.readings(measure))
        ]

    def _walks(self) -> list[Walk]:
        def worth(k: int) -> float:
            return float(self.samples[k].weight * min(self.samples[k].instance.size, 400) ** 0.5)

        walks: list[Walk] = []
        for k in sorted(range(len(self.samples)), key=worth, reverse=True):
            weight = sum(walk.sample.weight for walk in walks)
            cells = sum(walk.sample.instance.size for walk in walks)
            if len(walks) < 3 or (weight < _ENOUGH_WEIGHT and len(walks) < 12 and cells < 10_000):
                walks.append(Walk(k, self.samples[k], self.definitions, self.rng))
        return walks

    @property
    def is_a_schedule(self) -> bool:
        return self.survey.first.kind == "schedule"

    def pick_plain(self) -> None:
        """Start from the settled rules and the definitions, and keep the plain rules."""
        given = [*self.settled, *self.dropped, *(d.rule for d in self.definitions)]
        trial = Trial(self.bounds, self._walks(), given)
        progress = self.options.progress or (lambda _: None)
        self.selection = Selection(trial, self.earlier.dropped, progress, self.budget)
        self.explained = explain_columns(self.selection, self.measures)
        if self.options.side_tables_only:
            supplied = {n for n, p in self.survey.parameters.items() if p.role != "calendar"}
            self.measures = [m for m in self.measures if _mentions(m, supplied)]
        self.selection.pick_plain(self.measures)

    def pick_clear(self) -> None:
        self.selection.pick_clear(self.measures)

    def is_simple(self) -> bool:
        """Whether there is one variable, no array of data, and rules on lines and groups alone."""
        survey, selection = self.survey, self.selection
        arrays = any(survey.dims[name] for name in survey.parameters)
        plain = all(rule.measure.cost <= SIMPLEST for rule in selection.kept)
        return plain and bool(selection.kept) and len(survey.variables) == 1 and not arrays

    def uses_everything(self) -> bool:
        """Whether each input is in a rule, or fits the open side of one."""
        rules = self.selection.trial.rules
        sides = (
            one for rule in self.selection.kept for one in self.bounds.candidates(rule.measure)
        )
        fitting = (one for one in sides if one.given)
        return not unused(self.survey, [rule.formula for rule in (*rules, *fitting)])

    def probe(self, depth: Depth) -> bool:
        """Whether a look at the closed grammar finds a rule."""
        return self.selection.pick_mined(self._miner(depth).measures, [])

    def mine(self, depth: Depth) -> bool:
        """Keep definitions and rules of the closed grammar. True if anything changed.

        The rules so far compete with them afresh, as they may be mere consequences.
        """
        miner, known = self._miner(depth), self.definitions
        self.definitions = extended(self.bounds, known, miner.definitions())
        earlier = [rule for rule in self.selection.kept if rule.measure.cost > SIMPLEST]
        if defined := len(self.definitions) > len(known) and not self.budget.spent:
            self.pick_plain()
            earlier = [*dict.fromkeys((*earlier, *self.selection.kept))]
            earlier = [rule for rule in earlier if rule.measure.cost > SIMPLEST]
        return self.selection.pick_mined(miner.measures, earlier) or defined

    def _miner(self, depth: Depth) -> Miner:
        self.selection.report("enumerating terms")
        trial = self.selection.trial
        probes = [Probe.of(walk.sample, walk.random.values) for walk in trial.walks]
        unused_first = sorted(self.survey.parameters, key=lambda n: n not in trial.prices.unused)
        return Miner(self.bounds, unused_first, probes, depth, self.budget, self.rng)

    def settle(self) -> None:
        """Keep every rule that pays, and test each against the others."""
        for _ in range(_ROUNDS):
            self.selection.pick(self.measures)
            if not retest(self.selection, self.explained.rules):
                break

    def use_what_was_supplied(self) -> None:
        keep_expected(self.selection, self.measures)
        close_other_sides(self.selection, self.explained)


def _mentions(measure: Measure, names: set[str]) -> bool:
    return bool(symbols_in(for_all(measure.term, measure.loops, measure.guard)) & names)


def _lines(survey: Survey, instance: Instance) -> Lines | None:
    """The lines of the largest variable run along time, or else along its last axes."""
    variable = max(survey.variables, key=lambda v: v.size)
    dims = survey.dims[variable.name]
    if len(dims) < 2:
        return None
    axis = min(range(len(dims)), key=lambda axis: dims[axis].ordered)
    return lines_of(instance, variable.name, axis)
