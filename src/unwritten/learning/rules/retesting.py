"""Backward elimination: weigh each rule beside the others, and drop or exchange it if it fails."""

from __future__ import annotations

import heapq
from collections.abc import Mapping
from dataclasses import replace

from unwritten.language.nodes import Logic, Not
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.sampling import solver
from unwritten.learning.rules.score.evidence import pile_up
from unwritten.learning.rules.score.trial import Trial, Weighed
from unwritten.learning.rules.selection import BASIC, BEYOND_DOUBT, MANY, Selection, best_named
from unwritten.learning.rules.tolerance import PLAIN

_SIMPLE = 7.0
_MOST_RIVALS = 12


def retest(selection: Selection, vouched: Mapping[Candidate, float]) -> bool:
    """True if any rule changed. Some have bits from elsewhere, and only get their figures."""
    changed = False
    for rule in selection.budget.within(_in_order(selection)):
        selection.report("testing each against the others")
        supposed = [one.candidate for one in selection.near_misses if rule.measure.cost <= PLAIN]
        trial = selection.without(rule, *supposed)
        if rule in vouched:
            trial.walk_on(selection.short_walk)
            figures = trial.weigh(rule)
            selection.kept[rule] = replace(figures, bits=figures.bits + vouched[rule], price=0)
        elif rule is not next(reversed(selection.picked)) or not _is_basic_and_clear(
            selection.kept[rule]
        ):
            weighed = _weighed_again(selection, rule, trial)
            better = _better(selection, weighed, trial)
            if weighed.pays and not better:
                selection.kept[rule] = weighed
                continue
            selection.drop(rule, None if supposed else trial)
            # A rule that the others imply leaves the null samples as they were.
            changed |= bool(better or weighed.bits)
            if better:
                selection.keep(better)
    return changed


def _in_order(selection: Selection) -> list[Candidate]:
    """The dearest first, so that of rules that say the same the cheapest stays."""
    rules = list(selection.kept)
    patterns = [rule for rule in rules if isinstance(rule.measure.term, Logic)]
    if len(patterns) > MANY:
        # Patterns of different codes cannot imply one another.
        rules = [rule for rule in rules if rule not in patterns]
    # With no solver to fall back on, a strong rule must not be tested beside its own
    # consequences, which would hold the chains in. Those are cheaper, and then go first.
    sign = 1 if solver.is_out_of_reach(selection.trial) else -1
    return sorted(rules, key=lambda rule: sign * rule.length)


def _weighed_again(selection: Selection, rule: Candidate, trial: Trial) -> Weighed:
    before, short, long = selection.picked[rule], selection.short_walk, selection.long_walk
    for steps in (short, long - short, long):
        trial.walk_on(steps)
        weighed = trial.weigh(rule)
        if weighed.bits > BEYOND_DOUBT * max(weighed.price, rule.length / 2):
            break
    if weighed.pays:
        return weighed
    if weighed.chance and rule.length <= _SIMPLE and _is_sure(before):
        # The others do not imply it, and it is the chains that are slow.
        return replace(before, chance=weighed.chance)
    if solver.is_possible(trial):
        weighed = max(weighed, solver.resampled(trial).weigh(rule), key=_gain)
        if not weighed.pays and _is_sure(before):
            return solver.resampled(trial, Not(rule.formula)).weigh(rule)
    elif solver.is_out_of_reach(trial) and _is_sure(before):
        # Only the rules that leave the chains room to move can show that it is needless.
        loose = trial.under([other for other in trial.rules if other.measure.cost <= BASIC])
        loose.walk_on(short)
        return before if loose.weigh(rule).chance else weighed
    return weighed


def _better(selection: Selection, weighed: Weighed, trial: Trial) -> Weighed | None:
    """Another bound for the same quantity, or a simpler rule that rejects as much."""
    rule, rivals = weighed.candidate, selection.rivals
    same_side = (one for one in trial.weigh_all(rule.measure) if one.gain > weighed.gain + 1)
    found = [one for one in same_side if one.candidate.relation == rule.relation]
    simpler = (rival for rival in rivals if rival.length < rule.length)
    sharing = [rival for rival in rivals if rule.given and rival.given == rule.given]
    for rival in (*heapq.nlargest(_MOST_RIVALS, simpler, rivals.__getitem__), *sharing):
        if rival.measure != rule.measure and rival not in trial.rules:
            other = trial.weigh(rival)
            if other.bits - rival.length > weighed.bits - rule.length + 1:
                found.append(other)
    found = [one for one in found if one.pays and not selection.is_refused(one.candidate)]
    best = best_named(sorted(found, key=_gain, reverse=True))
    return best if best and selection.admits(best) else None


def _gain(weighed: Weighed) -> float:
    return weighed.gain


def _is_basic_and_clear(weighed: Weighed) -> bool:
    return weighed.candidate.measure.cost <= BASIC and weighed.bits > BEYOND_DOUBT * weighed.price


def _is_sure(weighed: Weighed) -> bool:
    """Whether it is too exact and too well supported to be the shadow of another rule."""
    return min(weighed.bits, pile_up(weighed.candidate) / 4) > BEYOND_DOUBT * weighed.price
