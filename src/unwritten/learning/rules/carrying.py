"""State what a planner's schedules show so that it holds for other periods and other people.

The examples seldom vary in length or in head count, so they cannot say how a rule depends on these.
"""

from __future__ import annotations

from collections.abc import Iterable

from unwritten.language.build import conjunction, for_all, plus, times
from unwritten.language.nodes import Arithmetic, Compare, Const, Fold, Node
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Survey


def is_a_total(survey: Survey, measure: Measure) -> bool:
    """Whether it adds up a roster over its whole period, and so grows with that."""
    match measure.term:
        case Fold("sum", _, loops, None) if survey.timeline and survey.variables[0].labels:
            return survey.timeline.loop in loops
    return False


def pro_rata(survey: Survey, candidate: Candidate) -> Node:
    """The rule, with a constant bound on a total scaled to the length of the period."""
    measure, bound, timeline = candidate.measure, candidate.bound, survey.timeline
    if not (timeline and isinstance(bound, Const) and is_a_total(survey, measure)):
        return candidate.formula
    lengths = timeline.lengths
    if bound.value < 2 or max(lengths) > 1.5 * min(lengths):
        return candidate.formula
    whole = times(bound, timeline.size)
    least = Compare(">=", measure.term, Arithmetic("//", whole, Const(max(lengths))))
    rounded_up = Arithmetic("//", plus(whole, min(lengths) - 1), Const(min(lengths)))
    most = Compare("<=", measure.term, rounded_up)
    sides = {">=": least, "<=": most, "==": conjunction((least, most))}
    return for_all(
        sides.get(candidate.relation or "", candidate.claim), measure.loops, measure.guard
    )


def share_of_cover(survey: Survey, rule: Candidate, rules: Iterable[Candidate]) -> bool:
    """Whether a floor under each person's total merely shares out a cover that is fixed.

    With more people, each would get less.
    """
    timeline = survey.timeline
    if not (timeline and isinstance(rule.bound, Const) and is_a_total(survey, rule.measure)):
        return False
    return rule.relation in (">=", "==") and any(
        other.measure.loops == (timeline.loop,) and _caps_a_count(other) for other in rules
    )


def _caps_a_count(rule: Candidate) -> bool:
    match rule.claim:
        case Compare("<=" | "==", Fold()):
            return True
    return False
