"""Learning with the full grammar, from the instances to the rules and their evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.evaluation.binding import bind
from unwritten.language.build import for_all
from unwritten.language.nodes import Node
from unwritten.language.printer import to_text
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.bounds import Bounds
from unwritten.learning.rules.candidates import Candidate, as_measures
from unwritten.learning.rules.carrying import pro_rata, share_of_cover
from unwritten.learning.rules.definitions import definitions
from unwritten.learning.rules.discovery import discoveries, with_groups
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.naming import alternatives
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.rules.retesting import retest
from unwritten.learning.rules.rounding import with_rounding
from unwritten.learning.rules.sample import Lines, Sample, lines_of
from unwritten.learning.rules.selection import Selection
from unwritten.learning.rules.supplied import close_other_sides, explain_columns
from unwritten.learning.rules.tidy import merged, tidied
from unwritten.learning.rules.tolerance import Tolerance, always_holds, exceptions_in_all
from unwritten.learning.rules.trial import Trial, Weighed
from unwritten.learning.rules.walk import Walk
from unwritten.theory import Evidence, Rule, Theory, Usual

_ENOUGH_WEIGHT = 100
"""Foils are drawn for three instances, and for more until their examples are worth this many."""

_ROUNDS = 3
_MOST_RUNNERS_UP, _MOST_NEAR_MISSES = 12, 3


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
        self.measures = full_measures(survey, grammar)
        self.earlier = earlier = options.keep or Theory(self.signature)
        settled = self._stated(r.formula for r in earlier.rules if r.status != "learned")
        # Foils keep the dropped rules too, so that none comes back in other words.
        self.dropped = [c for c in self._stated(earlier.dropped) if always_holds(c)]
        self.definitions = definitions(self.bounds, self.measures)
        given = [*settled, *self.dropped, *(d.rule for d in self.definitions)]
        trial = Trial(self.bounds, self._walks(), given)
        self.selection = Selection(trial, earlier.dropped, options.progress or (lambda _: None))

    def _stated(self, formulas: Iterable[Node]) -> list[Candidate]:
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

    def theory(self) -> Theory:
        selection = self.selection
        explained = explain_columns(selection, self.measures)
        measures = self.measures
        if self.options.side_tables_only:
            supplied = {n for n, p in self.survey.parameters.items() if p.role != "calendar"}
            measures = [m for m in measures if _mentions(m, supplied)]
        selection.pick_plain(measures)
        for _ in range(_ROUNDS):
            selection.pick(measures)
            if not retest(selection, explained.rules):
                break
        close_other_sides(selection, explained)
        shares = [
            rule for rule in selection.kept if share_of_cover(self.survey, rule, selection.kept)
        ]
        rules = [self._rule(w) for rule, w in selection.kept.items() if rule not in shares]
        rules += (
            Rule(
                d.rule.formula,
                Evidence(d.rule.places, exceptions_in_all(d.rule).places, bits=round(d.bits, 1)),
            )
            for d in self.definitions
            if d.rule.formula not in self.earlier.dropped
        )
        rules += self._overshadowed({rule.formula for rule in merged(rules)})
        trial = selection.without(*shares)
        possible = (Usual(tidied(c.formula), Evidence(c.places)) for c in explained.possible)
        usual = [one for one in possible if one.formula not in self.earlier.dropped]
        signature = with_rounding(
            self.signature, self.bounds.rounding, selection.kept, self.earlier.signature
        )
        found = discoveries(trial, self.options.seed)
        groups = self.earlier.groups | {one.name: one.groups for one in found}
        return Theory(
            with_groups(signature, groups, self.survey.first),
            (*merged(rules), *(one.rule for one in found)),
            groups=groups,
            usual=tuple(usual),
            doubts=self._doubts(),
        )

    def _overshadowed(self, found: set[Node]) -> list[Rule]:
        """Rules learned before that still hold, and seemed needless only beside a dropped one."""
        if not self.dropped:
            return []
        trial = self.selection.without(*self.dropped)
        trial.walk_on(100)
        return [
            rule
            for rule in self.earlier.rules
            if rule.status == "learned" and rule.formula not in found
            if (parts := [trial.weigh(part) for part in self._stated([rule.formula])])
            if any(one.bits for one in parts)
            if all(always_holds(one.candidate) for one in parts)
        ]

    def _doubts(self) -> tuple[Rule, ...]:
        """Rules that would pay but for a place or two, then those that nearly pay."""
        best: dict[object, Weighed] = {}
        for weighed in self.selection.runners_up.values():
            for one in weighed:
                if one.candidate not in self.selection.kept:
                    best.setdefault((one.candidate.measure, one.candidate.relation), one)
        trial = self.selection.trial
        ranked = sorted(best.values(), key=lambda one: -one.gain)[: 3 * _MOST_RUNNERS_UP]
        ranked = sorted((trial.weigh(one.candidate) for one in ranked), key=lambda one: -one.gain)
        near = self.selection.near_misses + [
            one for one in ranked if not one.allowed and one.gain > one.price
        ]
        close = [one for one in ranked if one.bits and not one.exceptions.places]
        doubts = map(self._rule, (*_distinct(near)[:_MOST_NEAR_MISSES], *close[:_MOST_RUNNERS_UP]))
        return tuple(doubts)

    def _rule(self, weighed: Weighed) -> Rule:
        candidate = weighed.candidate
        formula = pro_rata(self.survey, candidate)
        others = alternatives(candidate, self.bounds.candidates(candidate.measure))
        if formula != candidate.formula:
            others = [candidate]
        sizes = len({limit for limit in candidate.limits if not isinstance(limit, np.ndarray)})
        evidence = Evidence(
            candidate.places,
            exceptions_in_all(candidate).places if weighed.exceptions.places else 0,
            round(weighed.chance, 1),
            round(float(weighed.gain), 1),
            bool(others) or (candidate.fitted and sizes < 3),
            tuple(to_text(tidied(other.formula), self.signature) for other in others),
        )
        return Rule(formula if candidate.slack else tidied(formula), evidence)


def _mentions(measure: Measure, names: set[str]) -> bool:
    return bool(symbols_in(for_all(measure.term, measure.loops, measure.guard)) & names)


def _distinct(near: Sequence[Weighed]) -> list[Weighed]:
    """Near misses with the same exceptions are most likely one rule in different words."""
    return list({one.exceptions: one for one in reversed(near)}.values())[::-1]


def _lines(survey: Survey, instance: Instance) -> Lines | None:
    """The lines of the largest variable run along time, or else along its last axes."""
    variable = max(survey.variables, key=lambda v: v.size)
    dims = survey.dims[variable.name]
    if len(dims) < 2:
        return None
    axis = min(range(len(dims)), key=lambda axis: dims[axis].ordered)
    return lines_of(instance, variable.name, axis)
