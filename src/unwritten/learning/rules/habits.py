"""What all of a planner's schedules do, on too little evidence to fault a draft for it.

A new schedule should still look like the old ones, so `solve` keeps these where it can.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from unwritten.language.build import ONE, for_all, minus, negation
from unwritten.language.nodes import (
    Among,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Logic,
    Node,
    Not,
    Var,
)
from unwritten.language.trees import is_formula
from unwritten.learning.rules.bounds import Bounds
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.carrying import pro_rata
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.planners import resting
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import itself
from unwritten.learning.rules.pools import pools
from unwritten.learning.rules.tidy import merged, tidied
from unwritten.learning.rules.tolerance import always_holds
from unwritten.learning.rules.trial import Trial
from unwritten.theory import Evidence, Rule

_FIRST, _SECOND, _THIRD = 30.0, 20.0, 10.0
"""Bits ahead of the rest. Where habits conflict, those that are rules in most places stay."""

_COMMON = 0.02
"""A code that fills less than this share of the cells has no habits of its own."""


def habits(trial: Trial, measures: Sequence[Measure], likely: Sequence[Candidate]) -> list[Rule]:
    """The habits that the trial's rules leave open. `likely` ones were found elsewhere."""
    bounds, survey = trial.bounds, trial.bounds.survey
    if survey.timeline is None or not survey.variables[0].labels:
        return []
    ahead = dict.fromkeys(likely, _FIRST)
    bounded = {(rule.measure, rule.relation) for rule in (*trial.rules, *likely)}
    for measure in measures:
        if _is_succession(measure):
            open_ = (c for c in bounds.candidates(measure) if not _is_excluded(c, trial.rules))
            ahead |= dict.fromkeys(open_, _FIRST)
        elif _is_plain(bounds, measure) and (measure, "==") not in bounded:
            ranges = (c for c in _ranges(bounds, measure) if (measure, c.relation) not in bounded)
            ahead |= dict.fromkeys(ranges, 0)
    found = [*pools(survey, _FIRST), *_shares_of_work(bounds)]
    for candidate, bits in ahead.items():
        if candidate not in trial.rules and always_holds(candidate):
            weighed = trial.weigh(candidate)
            if weighed.chance or bits:
                evidence = Evidence(
                    candidate.places, 0, round(weighed.chance, 1), round(bits + weighed.bits, 1)
                )
                found.append(Rule(tidied(pro_rata(survey, candidate)), evidence))
    return sorted(merged(found), key=lambda rule: -((rule.evidence and rule.evidence.bits) or 0))


def _is_succession(measure: Measure) -> bool:
    """That one code never comes straight after another."""
    match measure.term:
        case Logic("or", (Compare("!=", Var(), Label()), Compare("!=", Var(), Label()))):
            return not measure.relations and measure.loops[-1].stop in _all_but_last(measure)
    return False


def _all_but_last(measure: Measure) -> list[Node]:
    return [minus(slot.dim.size, 1) for slot in measure.slots]


def _is_excluded(succession: Candidate, rules: Sequence[Candidate]) -> bool:
    """Whether a broader pattern is a rule already, such as "no work the day after N"."""
    assert isinstance(succession.measure.term, Logic)
    tests = succession.measure.term.operands
    return any(
        all(map(_fails_too, rule.measure.term.operands, tests))
        for rule in rules
        if isinstance(rule.measure.term, Logic) and len(rule.measure.term.operands) == len(tests)
        if (rule.measure.loops, rule.measure.guard) == (succession.measure.loops, None)
    )


def _fails_too(broad: Node, narrow: Node) -> bool:
    """Whether one test fails on the code that another, `cell != code`, rules out."""
    assert isinstance(narrow, Compare)
    match broad:
        case Compare("!=" | "==" as relation, cell, code) if cell == narrow.left:
            return (code == narrow.right) == (relation == "!=")
        case Among(cell, codes) | Not(Among(cell, codes)) if cell == narrow.left:
            return (narrow.right in codes) == isinstance(broad, Not)
    return False


def _is_plain(bounds: Bounds, measure: Measure) -> bool:
    """A count or a run, over a whole line, of work, of rest or of one common code."""
    variable = bounds.survey.variables[0]
    match measure.term:
        case Fold("sum" | "longest_run" | "shortest_run" as aggregate, flag, (loop,), None):
            whole = (dim.loop for dim in bounds.survey.dims[variable.name])
            if loop not in whole or measure.guard is not None or not is_formula(flag):
                return False
            cell, rest = itself(bounds.survey, variable).term, resting(bounds.survey)
            if rest is not None and flag in (rest, negation(rest)):
                return len(measure.loops) == 1
            match flag:
                case Compare("==", same, Label(_, code)) if same == cell:
                    common = _share(bounds, code) >= _COMMON
                    return len(measure.loops) == 1 and aggregate != "shortest_run" and common
                case Compare("==", same, Index()) if same == cell:
                    return variable.noun is not None
    return False


def _share(bounds: Bounds, code: str) -> float:
    sample = bounds.samples[0]
    labels = sample.instance.variables[0].labels or ()
    return float((sample.values == labels.index(code)).mean()) if code in labels else 0


def _ranges(bounds: Bounds, measure: Measure) -> Iterator[Candidate]:
    """The least and the most that the examples show."""
    readings = bounds.readings(measure)
    live = [reading for reading in readings or () if reading.places]
    for relation, sign in ((">=", -1), ("<=", 1)):
        if readings and relation in measure.relations:
            most = sign * max(int((sign * reading.values).max()) for reading in live)
            if any(sign * most < sign * reading.span[sign > 0] for reading in live):
                yield Candidate(measure, readings, relation, Const(most), (most,) * len(readings))


def _shares_of_work(bounds: Bounds) -> Iterator[Rule]:
    """That everybody works, and about as much as the others."""
    work = _work(bounds.survey)
    readings = work and bounds.readings(work)
    if not work or not readings:
        return
    totals = [reading.values for reading in readings if reading.places]
    if min(values.min() for values in totals) > 0:
        anybody = for_all(Compare(">=", work.term, ONE), work.loops)
        yield Rule(anybody, Evidence(sum(values.size for values in totals), bits=_SECOND))
    widest = max(int((values.max(axis=0) - values.min(axis=0)).max()) for values in totals)
    spread = minus(Fold("max", work.term, work.loops), Fold("min", work.term, work.loops))
    evidence = Evidence(sum(values.shape[1] for values in totals), bits=_THIRD)
    yield Rule(Compare("<=", spread, Const(max(widest, 1))), evidence)


def _work(survey: Survey) -> Measure | None:
    """How much each person works, where each has a line."""
    variable, rest = survey.variables[0], resting(survey)
    people = [dim for dim in survey.dims[variable.name] if dim != survey.timeline]
    if rest is None or survey.timeline is None or len(people) != 1 or variable.noun:
        return None
    return Measure((people[0].loop,), None, Fold("sum", negation(rest), (survey.timeline.loop,)), 0)
