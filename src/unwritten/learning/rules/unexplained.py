"""Signs that a rule is missing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from unwritten.language.nodes import Member, Node, Param, Var
from unwritten.language.trees import descendants
from unwritten.learning.rules.discovery import Discovery
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.selection import Selection

_MOST_NAMED = 8

_ALIKE = 0.55
"""Examples that their likeness makes worth less than this share of their number have something
in common that answers to the rules do not."""


def unexplained(selection: Selection, discovered: Sequence[Discovery]) -> tuple[str, ...]:
    survey = selection.trial.bounds.survey
    formulas = [
        *(rule.formula for rule in selection.trial.rules),
        *(d.rule.formula for d in discovered),
    ]
    names = unused(survey, formulas)
    found = [f"No rule depends on `{name}`." for name in names[:_MOST_NAMED]]
    if more := len(names[_MOST_NAMED:]):
        found.append(f"Nor does any depend on {more} more of the inputs.")
    walks = selection.trial.walks
    if not discovered and sum(walk.weight for walk in walks) < _ALIKE * sum(
        walk.sample.weight for walk in walks
    ):
        found.append(
            "The examples are much more like each other than other answers to these rules are. "
            "That is no fault if they came from one run of a solver."
        )
    return tuple(found)


def unused(survey: Survey, formulas: Iterable[Node]) -> list[str]:
    """The inputs that no rule reads. A number that only repeats a size or a domain is no input."""
    parts = [part for formula in formulas for part in descendants(formula)]
    read = {part.name for part in parts if isinstance(part, Var | Param | Member)}
    if any(isinstance(part, Member) for part in parts):
        read |= {variable.name for variable in survey.variables}
    sizes: set[tuple[float, ...]] = {dim.lengths for dims in survey.dims.values() for dim in dims}
    for name in (variable.name for variable in survey.variables):
        sizes |= {*zip(*survey.domains(name), strict=True), survey.value_dim(name).lengths}
    read |= {n for n in survey.scalars if tuple(e.item() for e in survey.entries(n)) in sizes}
    inputs = (*survey.quantities, *survey.groups, *(variable.name for variable in survey.variables))
    return [name for name in inputs if name not in read]
