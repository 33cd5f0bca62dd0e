"""Regularities that tie two lines together, or a line to the calendar or to a side table."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.rosters import forms
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms
from unwritten.learning.schedules.chance import ENOUGH, SELDOM, Regularity, is_seldom, rates
from unwritten.learning.schedules.past import Past
from unwritten.theory import Levels


def pairs(past: Past, terms: RosterTerms, levels: Levels) -> Iterator[Regularity]:
    """People who are always or never together. A rotation keeps many so, and explains it."""
    free = {line.name for line in levels.lines if not line.cycle}
    lines = [k for k in past.columns[-1] if past.lines[k] in free]
    codes = np.unique(past.codes[past.present])
    holding = (past.codes[:, lines, None] == codes).astype(np.float32)
    chances = np.stack([rates(past, past.codes == code)[:, lines] for code in codes], 2).astype(
        np.float32
    )
    duty, present = past.works[codes], past.present[:, lines].astype(np.float32)

    def both(values: Array) -> Array:
        flat = values.transpose(1, 0, 2).reshape(len(lines), -1)
        return np.asarray(flat @ flat.T)

    def counts(values: Array) -> Iterator[Array]:
        yield present.T @ present - both(values)
        yield both(values[..., duty].sum(axis=2, keepdims=True))
        yield both(values[..., duty])

    # There are many pairs, so each has to pay for being the one.
    price, taken = ENOUGH + 2 * np.log(max(len(lines), 1)), set[tuple[int, int]]()
    kinds = forms.together, forms.never_both, forms.apart
    for build, seen, chance in (
        zip(kinds, counts(holding), counts(chances), strict=True) if lines else ()
    ):
        clear = (seen <= SELDOM / 4 * chance) & (chance >= price)
        found = [pair for pair in combinations(range(len(lines)), 2) if clear[pair]]
        if 2 * len(found) <= len(lines):
            for one, other in (pair for pair in found if pair not in taken):
                names = past.lines[lines[one]], past.lines[lines[other]]
                yield Regularity(build(terms, *names), float(chance[one, other]), "person")
        taken.update(found if build is forms.never_both else ())


def free_weekdays(past: Past, terms: RosterTerms) -> Iterator[Regularity]:
    """A fixed weekday off: as a column of a side table names it, or else person by person."""
    working = past.works[past.codes]
    days, worked = (
        np.array([m[past.kinds == k].sum(axis=0) for k in range(7)])
        for m in (past.present, working)
    )
    # At weekends, chance is what the others do. On other days it is their own other weekdays.
    chance = (
        days * worked[:5].sum(axis=0) / np.maximum(days[:5].sum(axis=0) - days * (worked == 0), 1)
    )
    chance[5:] = np.minimum(
        chance, days * np.median(worked / np.maximum(days, 1), axis=1)[:, None]
    )[5:]
    chance *= worked.any(axis=1, keepdims=True)
    explained = np.zeros(days.shape, bool)
    for name, parameter in past.grid.instance.parameters.items():
        if parameter.axes == (terms.noun,) and parameter.labels and parameter.role == "amount":
            named = np.zeros(days.shape, bool)
            own = np.array([label[:3].title() for label in parameter.labels])[parameter.values]
            named[:, past.columns[-1]] = np.array(WEEKDAYS)[:, None] == own
            if named.any() and worked[named].sum() <= SELDOM * chance[named].sum():
                explained |= named
                # Whoever typed the column meant it.
                yield Regularity(
                    forms.free_weekday(terms, name), chance[named].sum() + ENOUGH, "person"
                )
    free = (worked == 0) & ~explained & (chance >= ENOUGH / 2)
    for line in (k for k in past.columns[-1] if 0 < free[:5, k].sum() <= 2):
        off = [WEEKDAYS[day] for day in np.flatnonzero(free[:, line])]
        formula = forms.never(terms, past.lines[line], (), off)
        yield Regularity(formula, 1.5 * chance[free[:, line], line].sum(), "person")


def roles(past: Past, terms: RosterTerms) -> Iterator[Regularity]:
    """In a grid of names: when each role is filled, and to whom it passes from day to day."""
    filled = past.works[past.codes]
    counts = np.array([np.bincount(line, minlength=past.void + 1) for line in past.codes.T])
    shares = counts * past.works / np.maximum(filled.sum(axis=0), 1)[:, None]
    clashes = (shares.sum(axis=0) ** 2 - (shares**2).sum(axis=0)).sum() / 2
    chance = filled.sum(axis=1).clip(1).mean() / len(shares) * past.real.sum() * -np.expm1(-clashes)
    if (past.heads[:, past.works] > 1).any(axis=1).sum() <= 2 * SELDOM * chance:
        yield Regularity(forms.one_role_a_day(terms), chance, "sequence")
    running = filled[1:] & filled[:-1]
    chance = running.sum(axis=0) @ (shares**2).sum(axis=1)
    if is_seldom((running & (past.codes[1:] == past.codes[:-1])).sum(), chance):
        yield Regularity(forms.never_twice_running(terms), chance, "sequence")
    for one, other in product(past.columns[-1], repeat=2):
        known = filled[:-1, one] & filled[1:, other]
        missed = known & (past.codes[:-1, one] != past.codes[1:, other])
        days, occasions = _weekdays(past, past.kinds[:-1], known, missed)
        if occasions:
            role, next_role = past.lines[one], past.lines[other]
            formula = (
                forms.stays(terms, role, days)
                if one == other
                else forms.hands_over(terms, role, next_role, days)
            )
            yield Regularity(formula, occasions * (1 - shares[one] @ shares[other]), "sequence")
    if not (terms.symbol.off and terms.weekday):
        return
    for line in past.columns[-1]:
        known, share = past.present[:, line], filled[:, line].sum() / past.present[:, line].sum()
        days, occasions = _weekdays(past, past.kinds, known, known & ~filled[:, line])
        if occasions:
            chance = occasions * max(1 - share, 1 / (len(past.duties) + 1))
            yield Regularity(forms.filled(terms, past.lines[line], days), chance, "cover")


def _weekdays(past: Past, kinds: Array, known: Array, missed: Array) -> tuple[list[str], int]:
    """The weekdays on which something is hardly ever missed, and how often it was tried there."""
    tried, failed = (np.bincount(kinds[marks], minlength=8) for marks in (known, missed))
    kept = (tried >= 3) & (failed <= 1.5 * SELDOM * tried)
    days = (
        []
        if kept[7] or (kept == (tried > 0)).all()
        else [WEEKDAYS[k] for k in np.flatnonzero(kept)]
    )
    if days == [] and not kept[7] and past.grid.instance.given is not None:
        days = [WEEKDAYS[k] for k in np.flatnonzero(kept)]
    return days, int(tried[kept].sum())
