"""Give the numbers that the user supplied a rule each. Nobody supplies one without a reason."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unwritten.language.trees import symbols_in
from unwritten.learning.rules.bounding.columns import limits
from unwritten.learning.rules.bounding.naming import named_well
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.expressions import STATING
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.sampling.solver import can_break
from unwritten.learning.rules.selection import BASIC, Selection
from unwritten.learning.rules.tolerance import always_holds

_SIDES = {"<=", ">="}


class Explained(NamedTuple):
    rules: dict[Candidate, float]
    """With the bits that each saves in stating its column."""
    possible: list[Candidate]
    """For the other columns, the likeliest meaning."""


def explain_columns(selection: Selection, measures: Sequence[Measure]) -> Explained:
    """Each column of a side table limits one thing, and each thing has one limit a side."""
    unruled, taken, explained = selection.trial, set[object](), Explained({}, [])
    for column, measure, relation, gain in limits(unruled.bounds, measures):
        sides = {(measure, side) for side in _SIDES if relation in (side, "==")}
        if column in taken or column not in selection.trial.prices.unused or sides & taken:
            continue
        offered = unruled.bounds.candidates(measure)
        rule = next((c for c in offered if (c.given, c.relation) == (column, relation)), None)
        if rule and selection.admits(weighed := selection.trial.weigh(rule)):
            taken |= {column, *sides}
            if gain > 0 and (named_well(rule) > 0 or unruled.weigh(rule).chance >= 1):
                explained.rules[rule] = gain
                selection.keep(weighed)
            else:
                explained.possible.append(rule)
    return explained


def close_other_sides(selection: Selection, explained: Explained) -> None:
    """A number with no better use belongs on the open side of a rule that it fits."""
    feeble = {
        rule.given: rule
        for rule, weighed in selection.kept.items()
        if rule.given and rule not in explained.rules
        if rule.measure.cost > BASIC and weighed.bits < rule.length
    }
    for rule in [rule for rule in selection.kept if rule not in feeble.values()]:
        trial = selection.trial
        bounded = {other.relation for other in selection.kept if other.measure == rule.measure}
        for other in trial.bounds.candidates(rule.measure) if bounded < _SIDES else ():
            free = other.given in feeble or other.given in trial.prices.unused
            fits = free and other.relation in _SIDES - bounded and _is_within_reach(other)
            if fits and selection.admits(weighed := trial.weigh(other)):
                if other.given in feeble:
                    selection.drop(feeble.pop(other.given))
                selection.keep(replace(weighed, price=min(weighed.price, weighed.bits)))
                break


def keep_expected(selection: Selection, measures: Sequence[Measure]) -> None:
    """A rule that one would expect stays unless the others imply it.

    That is a plain rule on the user's groups, or a kept rule along another axis. Where the other
    rules leave few solutions, no number of examples could give it much evidence.
    """
    bounds, prices = selection.trial.bounds, selection.trial.prices
    costs = {STATING, *(rule.measure.cost for rule in selection.kept)}
    for measure in selection.budget.within(m for m in measures if m.cost in costs):
        on_groups = symbols_in(measure.term) & {*bounds.survey.groups}
        plain = on_groups and measure.cost == STATING and not measure.relations
        for rule in bounds.candidates(measure) if plain or prices.turned(measure) else ():
            if not (plain or (rule.relation, rule.bound) in prices.turned(measure)):
                continue
            if rule not in selection.kept and always_holds(rule):
                selection.reconsider(rule)
                weighed = selection.trial.weigh(rule)
                if selection.admits(weighed) and (weighed.bits or can_break(selection.trial, rule)):
                    selection.keep(replace(weighed, price=min(weighed.price, weighed.bits)))


def _is_within_reach(candidate: Candidate) -> bool:
    """Whether the bound can be broken at all, and the examples come near it."""
    sign, near = (1 if candidate.relation == "<=" else -1), False
    for reading, limit in zip(candidate.readings, candidate.limits, strict=True):
        if reading.places and np.any(sign * limit < sign * reading.span[sign > 0]):
            gap = (sign * np.subtract(limit, reading.values, dtype=float)).min()
            near |= gap <= max(1, np.ptp(reading.values.astype(float)) / 2)
    return near
