"""Write down what a search found: the rules, their evidence and what is in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from unwritten.language.nodes import Node
from unwritten.language.printer import to_text
from unwritten.learning.rules.bounding.naming import alternatives
from unwritten.learning.rules.bounding.rounding import with_rounding
from unwritten.learning.rules.carrying import pro_rata, share_of_cover
from unwritten.learning.rules.discovery import discoveries, with_groups
from unwritten.learning.rules.score.trial import Weighed
from unwritten.learning.rules.search import Search
from unwritten.learning.rules.tidy import merged, tidied
from unwritten.learning.rules.tolerance import always_holds, exceptions_in_all
from unwritten.learning.rules.unexplained import unexplained
from unwritten.theory import Evidence, Rule, Theory, Usual

_MOST_RUNNERS_UP, _MOST_NEAR_MISSES = 12, 3
_CUT_SHORT = (
    "The search was cut short by the time limit, so rules may be missing. The simpler ones were "
    "tried first."
)


def theory_of(search: Search) -> Theory:
    selection, explained = search.selection, search.explained
    shares = [
        rule for rule in selection.kept if share_of_cover(search.survey, rule, selection.kept)
    ]
    rules = [_rule(search, w) for rule, w in selection.kept.items() if rule not in shares]
    rules += (
        Rule(
            d.rule.formula,
            Evidence(d.rule.places, exceptions_in_all(d.rule).places, bits=round(d.bits, 1)),
        )
        for d in search.definitions
        if d.rule.formula not in search.earlier.dropped
    )
    rules += _overshadowed(search, {rule.formula for rule in merged(rules)})
    trial = selection.without(*shares)
    possible = (Usual(tidied(c.formula), Evidence(c.places)) for c in explained.possible)
    usual = [one for one in possible if one.formula not in search.earlier.dropped]
    signature = with_rounding(
        search.signature, search.bounds.rounding, selection.kept, search.earlier.signature
    )
    found = [] if search.budget.overdrawn else discoveries(trial, search.options.seed)
    groups = search.earlier.groups | {one.name: one.groups for one in found}
    return Theory(
        with_groups(signature, groups, search.survey.first),
        (*merged(rules), *(one.rule for one in found)),
        groups=groups,
        usual=tuple(usual),
        doubts=_doubts(search),
        unexplained=() if search.is_a_schedule else unexplained(selection, found),
        training={"notes": [_CUT_SHORT]} if search.budget.cut_short else {},
    )


def _overshadowed(search: Search, found: set[Node]) -> list[Rule]:
    """Rules learned before that still hold, and seemed needless only beside a dropped one."""
    if not search.dropped:
        return []
    trial = search.selection.without(*search.dropped)
    trial.walk_on(100)
    return [
        rule
        for rule in search.earlier.rules
        if rule.status == "learned" and rule.formula not in found
        if (parts := [trial.weigh(part) for part in search.stated([rule.formula])])
        if any(one.bits for one in parts)
        if all(always_holds(one.candidate) for one in parts)
    ]


def _doubts(search: Search) -> tuple[Rule, ...]:
    """Rules that would pay but for a place or two, then those that nearly pay."""
    best: dict[object, Weighed] = {}
    for weighed in search.selection.runners_up.values():
        for one in weighed:
            if one.candidate not in search.selection.kept:
                best.setdefault((one.candidate.measure, one.candidate.relation), one)
    trial = search.selection.trial
    ranked = sorted(best.values(), key=lambda one: -one.gain)[: 3 * _MOST_RUNNERS_UP]
    ranked = sorted((trial.weigh(one.candidate) for one in ranked), key=lambda one: -one.gain)
    near = search.selection.near_misses + [
        one for one in ranked if not one.allowed and one.gain > one.price
    ]
    close = [one for one in ranked if one.bits and not one.exceptions.places]
    doubts = map(
        partial(_rule, search), (*_distinct(near)[:_MOST_NEAR_MISSES], *close[:_MOST_RUNNERS_UP])
    )
    return tuple(doubts)


def _rule(search: Search, weighed: Weighed) -> Rule:
    candidate = weighed.candidate
    formula = pro_rata(search.survey, candidate)
    others = alternatives(candidate, search.bounds.candidates(candidate.measure))
    if formula != candidate.formula:
        others = [candidate]
    sizes = len({limit for limit in candidate.limits if not isinstance(limit, np.ndarray)})
    evidence = Evidence(
        candidate.places,
        exceptions_in_all(candidate).places if weighed.exceptions.places else 0,
        round(weighed.chance, 1),
        round(float(weighed.gain), 1),
        bool(others) or (candidate.fitted and sizes < 3),
        tuple(to_text(tidied(other.formula), search.signature) for other in others),
    )
    return Rule(formula if candidate.slack else tidied(formula), evidence)


def _distinct(near: Sequence[Weighed]) -> list[Weighed]:
    """Near misses with the same exceptions are most likely one rule in different words."""
    return list({one.exceptions: one for one in reversed(near)}.values())[::-1]
