"""Learning with the full grammar, from the instances to the rules and their evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.language.printer import to_text
from unwritten.learning.rules.bounds import Bounds
from unwritten.learning.rules.candidates import Candidate, as_measures
from unwritten.learning.rules.definitions import definitions
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.naming import alternatives
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.sample import Lines, Sample, lines_of
from unwritten.learning.rules.selection import Selection
from unwritten.learning.rules.tidy import merged, tidied
from unwritten.learning.rules.tolerance import Tolerance, exceptions_in_all
from unwritten.learning.rules.trial import Trial, Weighed
from unwritten.learning.rules.walk import Walk
from unwritten.theory import Evidence, Rule, Theory

_ENOUGH_WEIGHT = 100
"""Foils are drawn for three instances, and for more until their examples are worth this many."""


class Search:
    def __init__(
        self, instances: Sequence[Instance], grammar: Additions, options: RuleOptions
    ) -> None:
        self.options, self.rng = options, np.random.default_rng(options.seed)
        self.survey = survey = Survey(instances)
        self.samples = [Sample(i, _lines(survey, i), self.rng) for i in instances]
        self.bounds = Bounds(survey, self.samples, Tolerance(self.samples, options.tolerate))
        self.measures = full_measures(survey, grammar)
        self.definitions = definitions(self.bounds, self.measures)
        settled = [*self._settled(), *(definition.rule for definition in self.definitions)]
        trial = Trial(self.bounds, self._walks(), settled)
        dropped = options.keep.dropped if options.keep else ()
        self.selection = Selection(trial, dropped, options.progress or (lambda _: None))

    def _settled(self) -> list[Candidate]:
        found = []
        for rule in self.options.keep.rules if self.options.keep else ():
            for measure in as_measures(rule.formula) if rule.status != "learned" else ():
                if readings := self.bounds.readings(measure):
                    found.append(Candidate(measure, readings))
        return found

    def _walks(self) -> list[Walk]:
        def worth(k: int) -> float:
            return self.samples[k].weight * min(self.samples[k].instance.size, 400) ** 0.5

        walks: list[Walk] = []
        for k in sorted(range(len(self.samples)), key=worth, reverse=True):
            weight = sum(walk.sample.weight for walk in walks)
            cells = sum(walk.sample.instance.size for walk in walks)
            if len(walks) < 3 or (weight < _ENOUGH_WEIGHT and len(walks) < 12 and cells < 10_000):
                walks.append(Walk(k, self.samples[k], self.definitions, self.rng))
        return walks

    def theory(self) -> Theory:
        self.selection.choose(self.measures)
        rules = [self.rule(weighed) for weighed in self.selection.kept.values()]
        rules += (
            Rule(d.rule.formula, Evidence(d.rule.places, bits=round(d.bits, 1)))
            for d in self.definitions
        )
        return Theory(self.survey.first.signature, tuple(merged(rules)))

    def rule(self, weighed: Weighed) -> Rule:
        candidate, signature = weighed.candidate, self.survey.first.signature
        others = alternatives(candidate, self.bounds.candidates(candidate.measure))
        sizes = len({limit for limit in candidate.limits if not isinstance(limit, np.ndarray)})
        evidence = Evidence(
            candidate.places,
            exceptions_in_all(candidate).places if weighed.exceptions.places else 0,
            round(weighed.chance, 1),
            round(weighed.gain, 1),
            bool(others) or (candidate.fitted and sizes < 3),
            tuple(to_text(tidied(other.formula), signature) for other in others),
        )
        return Rule(tidied(candidate.formula), evidence)


def _lines(survey: Survey, instance: Instance) -> Lines | None:
    """The lines of the largest variable run along time, or else along its last axes."""
    variable = max(survey.variables, key=lambda v: v.size)
    dims = survey.dims[variable.name]
    if len(dims) < 2:
        return None
    axis = min(range(len(dims)), key=lambda axis: dims[axis].ordered)
    return lines_of(instance, variable.name, axis)
