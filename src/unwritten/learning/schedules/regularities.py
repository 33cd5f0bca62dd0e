"""The kinds of rule that every roster may have, mined with room for exceptions.

Each is found where the past shows something far less often than a simple model of chance would:
codes drawn independently at each person's own rates. That takes no sampling, and so no time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.rhythms import run_lengths
from unwritten.language.nodes import Relation
from unwritten.language.rosters import forms
from unwritten.language.rosters.terms import DAY_KINDS, RosterTerms
from unwritten.learning.schedules import calendars, ties, weeks
from unwritten.learning.schedules.chance import (
    ENOUGH,
    SELDOM,
    Regularity,
    binomial,
    is_seldom,
    rates,
)
from unwritten.learning.schedules.cover import STEADY, head_counts, kinds_of_day
from unwritten.learning.schedules.past import Past
from unwritten.theory import Cover, Levels

_MOST_CODES, _MOST_SUCCESSIONS = 5, 8
"""In one list, and in all: more than a planner would read."""


def regularities(past: Past, terms: RosterTerms, levels: Levels) -> list[Regularity]:
    if terms.symbol.noun:
        return [one for one in ties.roles(past, terms) if one.chance >= ENOUGH]
    wall = _wall(past, past.works[past.codes])
    found = [
        *_covers(past, terms, levels.covers),
        *_successions(past, terms),
        *_runs(past, terms, wall),
    ]
    found += ties.pairs(past, terms, levels)
    found += calendars.closures(past, terms)
    if terms.weekday:
        found += weeks.weekends(past, terms)
        found += weeks.weekly_limits(past, terms, wall[0] if wall else len(past.codes))
        found += ties.free_weekdays(past, terms)
    return [one for one in found if one.chance >= ENOUGH]


def _covers(past: Past, terms: RosterTerms, covers: Sequence[Cover]) -> Iterator[Regularity]:
    """An exact head count; else none at all on some days; else never more than a few."""
    kinds = past.kinds[past.settled]
    people = round(past.present[past.settled].sum(axis=1).mean())
    found: list[tuple[float, set[tuple[str, str]], Regularity]] = []
    for cover in covers:
        counts = head_counts(past, tuple(map(past.labels.index, cover.codes)))
        classes, modes = kinds_of_day(past, counts)[kinds], np.full(len(counts), -1)
        for own in (classes == k for k in np.unique(classes)):
            tally = np.bincount(counts[own])
            modes[own] = tally.argmax() if tally.max() >= STEADY * own.sum() else -1
        trials = min(max(people, counts.max()), 1000)
        chances = np.append(binomial(trials, counts.mean() / trials), 0)
        for mode in np.unique(modes).tolist():
            own, days = modes == mode, [DAY_KINDS[k] for k in np.unique(kinds[modes == mode])]
            relation: Relation = "==" if mode >= 0 else "<="
            level = mode if mode >= 0 else int(counts[own].max())
            chance = own.sum() * (1 - chances[level] if mode >= 0 else chances[level + 1 :].sum())
            missed = (counts[own] != level).mean() if mode >= 0 else 1 - STEADY
            one_post = mode < 0 and level == 1 and len(cover.codes) == 1
            if mode > 0 or one_post or (mode == 0 and missed * own.sum() <= SELDOM * chance / 2):
                formula = forms.cover(terms, relation, level, cover.codes, days)
                about = {(code, day) for code in cover.codes for day in days}
                found.append((missed, about, Regularity(formula, chance, "cover")))
    # Of a code and a group that it is in, the one with the fewer exceptions is the rule.
    said: set[tuple[str, str]] = set()
    for _, about, regularity in sorted(
        found, key=lambda one: (round(one[0], 2), len({code for code, _ in one[1]}))
    ):
        if regularity.chance >= ENOUGH and 2 * _heads(past, about & said) <= _heads(past, about):
            said |= about
            yield regularity


def _heads(past: Past, about: set[tuple[str, str]]) -> float:
    """How many shifts some codes have on some kinds of day, and one more for each of these."""
    days = ((past.labels.index(code), past.kinds == DAY_KINDS.index(day)) for code, day in about)
    return float(sum(past.heads[chosen, code].sum() + 1 for code, chosen in days))


def _successions(past: Past, terms: RosterTerms) -> Iterator[Regularity]:
    """What always follows a code, and then what never does, as a greedy cover by bicliques."""
    width, duties = past.void + 1, past.works[:-1]
    seen = np.bincount((past.codes[:-1] * np.int32(width) + past.codes[1:]).ravel(), None, width**2)
    seen = seen.reshape(width, width)[:-1, :-1]
    own = np.array([np.bincount(line, minlength=width)[:-1] for line in past.codes.T])
    left = own.T @ (own / np.maximum(own.sum(axis=1, keepdims=True), 1)) * duties[:, None]
    naming = np.log(len(past.duties) + 1)

    def names(codes: Array) -> list[str]:
        return [past.labels[code] for code in codes]

    if rest := calendars.least_rest(past, seen, left):
        yield Regularity(forms.hours_of_rest(terms, rest[0]), left[rest[1]].sum(), "rest")
        left[rest[1]] = 0
    for code in np.flatnonzero(seen.any(axis=0)):
        broken, chance = (table.sum(axis=1) - table[:, code] for table in (seen, left))
        firsts = _heaviest(
            chance * (broken <= SELDOM / 2 * chance) * (np.arange(width - 1) != code)
        )
        if chance[firsts].sum() >= ENOUGH + naming * len(firsts):
            then = [past.labels[code]] if duties[code] else []
            build = forms.always_after if then else forms.never_after
            yield Regularity(
                build(terms, None, names(firsts), then), chance[firsts].sum(), "sequence"
            )
            left[firsts] = 0
    left *= duties
    for _ in range(_MOST_SUCCESSIONS):
        options = [o for rate in (0, SELDOM) for o in _bicliques(seen <= rate * left, left)]
        # A rule has to pay for its exceptions, and for naming each code.
        worth = [
            (left - seen / SELDOM / 2)[np.ix_(*codes)].sum() - naming * sum(map(len, codes))
            for codes in options
        ]
        if not options or max(worth) < 0:
            return
        # One that was never broken goes first, lest it drown in a wider one with exceptions.
        clean = [not seen[np.ix_(*codes)].any() for codes in options]
        firsts, seconds = options[int(np.argmax(np.multiply(worth, np.where(clean, 3, 1))))]
        formula = forms.never_after(terms, None, names(firsts), names(seconds))
        yield Regularity(formula, left[np.ix_(firsts, seconds)].sum(), "sequence")
        left[np.ix_(firsts, seconds)] = 0


def _bicliques(absent: Array, expected: Array) -> Iterator[tuple[Array, Array]]:
    """For each code, the codes that never follow it and all others of which that holds too."""
    absent = absent & (expected > 0)
    for turned, (fits, weights) in enumerate(((absent, expected), (absent.T, expected.T))):
        for code in np.flatnonzero((fits & (weights >= ENOUGH / 2)).any(axis=1)):
            others = _heaviest(weights[code] * fits[code])
            fellows = _heaviest(weights[:, others].sum(axis=1) * fits[:, others].all(axis=1))
            yield (others, fellows) if turned else (fellows, others)


def _heaviest(weights: Array) -> Array:
    best = np.argsort(-weights, kind="stable")[:_MOST_CODES]
    return np.sort(best[weights[best] >= ENOUGH / 2])


def _runs(past: Past, terms: RosterTerms, wall: tuple[int, float] | None) -> Iterator[Regularity]:
    working, present = past.works[past.codes], past.present
    limit = wall[0] if wall else len(working)
    if wall:
        yield Regularity(forms.longest_run(terms, None, (), limit), wall[1], "run")
    for code in past.duties:
        if (own := _wall(past, past.codes == code)) and 1 < own[0] < limit:
            formula = forms.longest_run(terms, None, [past.labels[code]], own[0])
            yield Regularity(formula, own[1], "run")
    known, chances = present[:-2] & present[1:-1] & present[2:], rates(past, working)[2:]
    starts, stops = (known & (working[1:-1] == k) & (working[:-2] != k) for k in (True, False))
    if is_seldom((starts & ~working[2:]).sum(), chance := (starts * (1 - chances)).sum()):
        yield Regularity(forms.shortest_run(terms, None, (), 2), chance, "run")
    if is_seldom((stops & working[2:]).sum(), chance := (stops * chances).sum()):
        yield Regularity(forms.shortest_rest(terms, None, 2), chance, "run")
        return
    after = {past.labels[code]: stops & (past.codes[:-2] == code) for code in past.duties}
    tiring = [
        c for c, m in after.items() if is_seldom((m & working[2:]).sum(), (m * chances).sum())
    ]
    if tiring := sorted(tiring[:_MOST_CODES], key=past.labels.index):
        chance = sum((after[code] * chances).sum() for code in tiring)
        yield Regularity(forms.long_rest_after(terms, tiring), chance, "run")


def _wall(past: Past, marks: Array) -> tuple[int, float] | None:
    """The length at which nearly all runs stop, and how many of them chance would carry on."""
    lengths = (run_lengths(marks) * marks)[:-1]
    tested = (lengths > 0) & past.present[1:]
    chances = np.bincount(lengths[tested], rates(past, marks)[1:][tested])
    going_on = np.bincount(lengths[tested], marks[1:][tested])
    # Nearly every workplace has such a limit, so a clean record needs only half the evidence.
    chances = chances * np.where(going_on, 1, 2)
    walls = np.flatnonzero((going_on <= SELDOM * chances) & (chances >= ENOUGH))
    return (int(walls[0]), float(chances[walls[0]])) if len(walls) else None
