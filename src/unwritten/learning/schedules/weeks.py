"""Regularities of the calendar week: weekends, and how much somebody works in one week."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.rosters import forms
from unwritten.language.rosters.terms import RosterTerms
from unwritten.learning.schedules.chance import Regularity, is_seldom, rates
from unwritten.learning.schedules.past import Past


def weekends(past: Past, terms: RosterTerms) -> Iterator[Regularity]:
    working = past.works[past.codes]
    chance, saturdays = rates(past, working), np.flatnonzero(past.kinds[:-1] == 5)
    known = past.present[saturdays] & past.present[saturdays + 1]
    one, other = chance[saturdays], chance[saturdays + 1]
    split = (known * (one * (1 - other) + other * (1 - one))).sum()
    if is_seldom((known & (working[saturdays] != working[saturdays + 1])).sum(), split):
        yield Regularity(forms.whole_weekends(terms, None), split, "week")
    worked = working[saturdays] | working[saturdays + 1]
    share = (worked & known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    running = known[:-1] & known[1:] & (np.diff(saturdays) == 7)[:, None]
    twice = (running * worked[:-1] * share).sum()
    if is_seldom((running & worked[:-1] & worked[1:]).sum(), twice):
        yield Regularity(forms.alternate_weekends(terms, None), twice, "week")


def weekly_limits(past: Past, terms: RosterTerms, longest_run: int) -> Iterator[Regularity]:
    """The most days of work, of rest and of each common code in a week from Monday to Sunday."""
    mondays = np.flatnonzero(past.kinds[:-6] == 0)
    days = mondays[:, None] + np.arange(7)
    whole = past.present[days].all(axis=1)
    working = past.works[past.codes]
    limit = 7
    if wall := _wall(past, working, days, whole):
        limit = wall[0]
        # One day off in seven follows from any limit on days running.
        if limit < min(longest_run + 1, 6) or longest_run > 6:
            yield Regularity(forms.most_a_week(terms, None, (), limit), wall[1], "week")
    if (wall := _wall(past, ~working & past.present, days, whole)) and wall[0] < 6:
        yield Regularity(forms.most_off_a_week(terms, None, wall[0]), wall[1], "week")
    if len(past.duties) == 1:
        return
    for code in past.duties[:6]:
        if (wall := _wall(past, past.codes == code, days, whole)) and wall[0] < min(limit, 4):
            formula = forms.most_a_week(terms, None, [past.labels[code]], wall[0])
            yield Regularity(formula, wall[1], "week")


def _wall(past: Past, marks: Array, days: Array, whole: Array) -> tuple[int, float] | None:
    """The count that hardly any week exceeds, and how many weeks chance would take past it."""
    counts, chances = marks[days].sum(axis=1)[whole], np.zeros((whole.sum(), 8))
    chances[:, 0] = 1
    for chance in rates(past, marks)[days].transpose(1, 0, 2)[:, whole, None]:
        chances = chances * (1 - chance) + np.roll(chances, 1, axis=1) * chance
    for most in range(1, 7):
        beyond, seen = chances[:, most + 1 :].sum(), (counts > most).sum()
        # Planners even out the weeks, which is no limit. At a limit the counts pile up.
        if is_seldom(2 * seen, beyond) and (counts == most).sum() >= chances[:, most].sum():
            return most, float(beyond)
    return None
