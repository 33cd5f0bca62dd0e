"""Regularities of the calendar and the clock: holidays, start and end dates, and hours of rest."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.expected import by_code
from unwritten.language.rosters import forms
from unwritten.language.rosters.terms import RosterTerms
from unwritten.learning.schedules.chance import Regularity, is_seldom, rates
from unwritten.learning.schedules.past import Past


def closures(past: Past, terms: RosterTerms) -> Iterator[Regularity]:
    working = past.works[past.codes]
    chance = (rates(past, working) * past.present)[past.holidays].sum()
    if is_seldom(working[past.holidays].sum(), chance):
        yield Regularity(forms.closed_on_holidays(terms, None), chance, "cover")
    if symbol := terms.signature.having("employed"):
        outside = sum((p.instance.parameters[symbol.name].values == 0).sum() for p in past.periods)
        chance = outside * working.sum() / past.present.sum()
        yield Regularity(forms.only_while_employed(terms), chance, "person")


def least_rest(past: Past, seen: Array, expected: Array) -> tuple[float, Array] | None:
    """The fewest hours between shifts, and the pairs of codes that would leave fewer.

    `seen` and `expected` count the days on which one code follows another.
    """
    starts, ends = (by_code(past.grid, role) for role in ("starts", "ends"))
    if starts is None or ends is None:
        return None
    rest = (starts + (24 * (ends > starts) - ends)[:, None])[:-1, :-1]
    duties = np.outer(past.works[:-1], past.works[:-1])
    for hours in np.unique(rest[duties & (seen > 0)])[::-1].tolist():
        short = duties & (rest < hours)
        if is_seldom(seen[short].sum(), expected[short].sum()):
            return hours, short
    return None
