"""What the measures cost in a planner's schedule, where more is known beforehand than in a tensor.

One axis is time and the others list people, whose number will change.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from unwritten.language.build import negation
from unwritten.language.nodes import Arithmetic, Fold, Node, Var
from unwritten.language.trees import descendants, is_formula
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Dim, Survey
from unwritten.learning.rules.grammar.views import at_rest, itself

_ALL_SHIFTS = 2.5
"""Cover is set shift by shift, and the total follows."""

_OF_PAIRS = 5.0
"""Planners count duties. They seldom count pairs of days or of people."""

_EITHER_WAY = 2.5
_DEAREST = 11.0


def for_planners(survey: Survey, measures: Iterable[Measure]) -> Iterable[Measure]:
    if survey.timeline is None:
        return measures
    if survey.variables[0].labels:
        return _of_duties(survey, survey.timeline, measures)
    return (_allowing_byes(survey.timeline, measure) for measure in measures)


def resting(survey: Survey) -> Node | None:
    """Whether a cell of the schedule is off or on leave, if it has such a value."""
    variable = survey.variables[0]
    return at_rest(variable, itself(survey, variable).term)


def _of_duties(survey: Survey, timeline: Dim, measures: Iterable[Measure]) -> Iterator[Measure]:
    variable, rest = survey.variables[0], resting(survey)
    people = {dim.loop for dim in survey.dims[variable.name] if dim != timeline}
    when = survey.dims[variable.name].index(timeline)
    for measure in measures:
        term, extra = measure.term, 0.0
        if rest is not None and term == Fold("sum", rest, (timeline.loop,)):
            continue  # The days worked say the same.
        if rest is not None and isinstance(term, Fold) and people & {*term.loops}:
            if term.body == rest:
                continue  # It says the same as how many work, but only for this many people.
            extra = _ALL_SHIFTS * (term.body == negation(rest))
        cells = {part for part in descendants(term) if isinstance(part, Var)}
        if is_formula(term) and not variable.noun:
            cells = {Var(cell.name, cell.at[:when] + cell.at[when + 1 :]) for cell in cells}
        extra += _OF_PAIRS * (len(cells) > 1 and not (is_formula(term) and variable.noun))
        if isinstance(term, Fold) and isinstance(term.body, Fold):
            # That every week has some is better said of each week.
            measure = replace(measure, relations=("<=",))
        if measure.cost + extra <= _DEAREST:
            yield replace(measure, cost=measure.cost + extra)


def _allowing_byes(timeline: Dim, measure: Measure) -> Measure:
    """Where there are as many rounds as it takes, nothing has to happen in any one of them."""
    in_a_round = any(loop.index == timeline.index for loop in measure.loops)
    if not in_a_round or not measure.relations or is_formula(measure.term):
        return measure
    match measure.term:
        case Fold("sum", Arithmetic("+", Var(), Var()), (_,), None) if (
            timeline.loop in measure.loops
        ):
            # That a team plays comes before whether it is the host.
            measure = replace(measure, cost=measure.cost - _EITHER_WAY)
    return replace(measure, relations=("<=",))


def has_a_usual_limit(survey: Survey, measure: Measure) -> bool:
    """Every workplace has a limit on days running, and every league on home or away matches.

    Only its value is to be found.
    """
    match measure.term:
        case Fold("longest_run", flag) if survey.timeline and (rest := resting(survey)) is not None:
            return flag == negation(rest)
        case Fold("longest_run", Fold("any")):
            return survey.timeline is not None
    return False
