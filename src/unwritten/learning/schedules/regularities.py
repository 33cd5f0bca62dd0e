"""The kinds of rule that every roster may have, mined with room for exceptions.

Each is found where the past shows something far less often than a simple model of chance would:
codes drawn independently at each person's own rates. That takes no sampling, and so no time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import comb
from typing import Literal, NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.grid import DAY_KINDS
from unwritten.evaluation.usual.rhythms import run_lengths
from unwritten.evaluation.usual.sentences import Roster
from unwritten.language.build import ONE, disjunction, for_all, negation, over_values
from unwritten.language.nodes import Compare, Const, Fold, Index, Label, Node, Relation
from unwritten.learning.schedules.cover import STEADY, head_counts, kinds_of_day
from unwritten.learning.schedules.past import Past
from unwritten.theory import Cover

SELDOM = 0.12
"""What happens at most this share of the times that chance would have it is an exception."""

ENOUGH = 8.0
"""Chance must break a rule this often. It would then miss it in one past out of 3,000."""

_MOST_CODES, _MOST_SUCCESSIONS = 5, 8
"""In one list, and in all: more than a planner would read."""


class Regularity(NamedTuple):
    formula: Node
    chance: float
    """In how many places chance would break it."""
    family: Literal["cover", "sequence", "run"]


def regularities(past: Past, roster: Roster, covers: Sequence[Cover]) -> list[Regularity]:
    if past.grid.variable.noun:
        found = [*_one_role_a_day(past, roster), *_never_twice_running(past, roster)]
    else:
        found = [*_covers(past, roster, covers), *_successions(past, roster), *_runs(past, roster)]
    return [one for one in found if one.chance >= ENOUGH]


def _binomial(trials: int, chance: float) -> Array:
    chance = min(chance, 1.0)
    terms = (comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1))
    return np.fromiter(terms, float)


def _covers(past: Past, roster: Roster, covers: Sequence[Cover]) -> Iterator[Regularity]:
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
        chances = np.append(_binomial(trials, counts.mean() / trials), 0)
        for mode in np.unique(modes).tolist():
            own, days = modes == mode, [DAY_KINDS[k] for k in np.unique(kinds[modes == mode])]
            relation: Relation = "==" if mode >= 0 else "<="
            level = mode if mode >= 0 else int(counts[own].max())
            chance = own.sum() * (1 - chances[level] if mode >= 0 else chances[level + 1 :].sum())
            missed = (counts[own] != level).mean() if mode >= 0 else 1 - STEADY
            one_post = mode < 0 and level == 1 and len(cover.codes) == 1
            if mode > 0 or one_post or (mode == 0 and missed * own.sum() <= SELDOM * chance / 2):
                formula = roster.cover(cover.codes, days, relation, level)
                about = {(code, day) for code in cover.codes for day in days}
                found.append((missed, about, Regularity(formula, chance, "cover")))
    # Of a code and a group that it is in, the one with the fewer exceptions is the rule.
    said: set[tuple[str, str]] = set()
    for _, about, regularity in sorted(
        found, key=lambda one: (round(one[0], 2), len({code for code, _ in one[1]}))
    ):
        if regularity.chance >= ENOUGH and not about <= said:
            said |= about
            yield regularity


def _successions(past: Past, roster: Roster) -> Iterator[Regularity]:
    """What always follows a code, and then what never does, as a greedy cover by bicliques."""
    width, duties = past.void + 1, past.works[:-1]
    seen = np.bincount((past.codes[:-1] * np.int32(width) + past.codes[1:]).ravel(), None, width**2)
    seen = seen.reshape(width, width)[:-1, :-1]
    own = np.array([np.bincount(line, minlength=width)[:-1] for line in past.codes.T])
    left = own.T @ (own / np.maximum(own.sum(axis=1, keepdims=True), 1)) * duties[:, None]
    naming = np.log(len(past.duties) + 1)

    def after(firsts: Array, then: Node, chance: float) -> Regularity:
        first = roster.holds([past.labels[code] for code in firsts])
        claim = disjunction((negation(first), then))
        return Regularity(roster.everywhere(claim, 2), chance, "sequence")

    for code in np.flatnonzero(seen.any(axis=0)):
        broken, chance = (table.sum(axis=1) - table[:, code] for table in (seen, left))
        firsts = _heaviest(
            chance * (broken <= SELDOM / 2 * chance) * (np.arange(width - 1) != code)
        )
        if chance[firsts].sum() >= ENOUGH + naming * len(firsts):
            kept = (past.labels[code], *roster.symbol.inputs)
            then = roster.holds(kept, 1) if duties[code] else negation(roster.works(1))
            yield after(firsts, then, chance[firsts].sum())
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
        then = negation(roster.holds([past.labels[code] for code in seconds], 1))
        yield after(firsts, then, left[np.ix_(firsts, seconds)].sum())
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


def _runs(past: Past, roster: Roster) -> Iterator[Regularity]:
    def bounded(run: Literal["longest_run", "shortest_run"], flag: Node, bound: int) -> Node:
        relation: Relation = "<=" if run == "longest_run" else ">="
        claim = Compare(relation, Fold(run, flag, (roster.days,)), Const(bound))
        return for_all(claim, (roster.lines,))

    working = past.works[past.codes]
    limit = len(working)
    if wall := _wall(past, working):
        limit = wall[0]
        yield Regularity(bounded("longest_run", roster.works(), limit), wall[1], "run")
    for code in past.duties if len(past.duties) > 1 else ():
        if (wall := _wall(past, past.codes == code)) and 1 < wall[0] < limit:
            flag = roster.holds([past.labels[code]])
            yield Regularity(bounded("longest_run", flag, wall[0]), wall[1], "run")
    for marks, flag in ((working, roster.works()), (~working, negation(roster.works()))):
        starts = (marks[1:-1] & ~marks[:-2]) & past.present[:-2] & past.present[1:-1]
        starts &= past.present[2:]
        chance = (starts * (1 - _rates(past, marks))).sum()
        if (starts & ~marks[2:]).sum() <= SELDOM * chance:
            yield Regularity(bounded("shortest_run", flag, 2), chance, "run")


def _rates(past: Past, marks: Array) -> Array:
    return np.asarray((marks & past.present).sum(axis=0) / np.maximum(past.present.sum(axis=0), 1))


def _wall(past: Past, marks: Array) -> tuple[int, float] | None:
    """The length at which nearly all runs stop, and how many of them chance would carry on."""
    lengths = (run_lengths(marks) * marks)[:-1]
    tested = (lengths > 0) & past.present[1:]
    # Those who work weekdays only stop on Fridays because they do, and not for a limit.
    weekdays = [_rates_on(past, marks, kind) for kind in range(len(DAY_KINDS))]
    chances = np.bincount(lengths[tested], np.array(weekdays)[past.kinds[1:]][tested])
    going_on = np.bincount(lengths[tested], marks[1:][tested])
    walls = np.flatnonzero((going_on <= SELDOM * chances) & (chances >= ENOUGH))
    return (int(walls[0]), float(chances[walls[0]])) if len(walls) else None


def _rates_on(past: Past, marks: Array, kind: int) -> Array:
    days = past.kinds == kind
    return np.asarray(marks[days].sum(axis=0) / np.maximum(past.present[days].sum(axis=0), 1))


def _shares(past: Past) -> Array:
    """By (role, person), the share of the days."""
    counts = np.array([np.bincount(line, minlength=past.void + 1) for line in past.codes.T])
    return np.asarray(counts * past.works / np.maximum(past.present.sum(axis=0), 1)[:, None])


def _one_role_a_day(past: Past, roster: Roster) -> Iterator[Regularity]:
    shares, name = _shares(past), roster.symbol.name
    clashes = (shares.sum(axis=0) ** 2 - (shares**2).sum(axis=0)).sum() / 2
    chance = past.real.sum() * (1 - np.exp(-clashes))
    if (past.heads[:, past.works] > 1).any(axis=1).sum() > 2 * SELDOM * chance:
        return
    if not roster.idle:
        distinct = Fold("alldifferent", roster.cell(), (roster.lines,))
        yield Regularity(for_all(distinct, (roster.days,)), chance, "sequence")
        return
    person = Index(roster.spare)
    held = Compare("<=", Fold("sum", Compare("==", roster.cell(), person), (roster.lines,)), ONE)
    somebody = Compare("!=", person, Label(name, roster.idle[0]))
    loops = roster.days, over_values(person.name, name)
    yield Regularity(for_all(held, loops, somebody), chance, "sequence")


def _never_twice_running(past: Past, roster: Roster) -> Iterator[Regularity]:
    chance = past.real.sum() * (_shares(past) ** 2).sum()
    if ((past.codes[1:] == past.codes[:-1]) & past.works[past.codes[1:]]).sum() <= SELDOM * chance:
        changes = Compare("!=", roster.cell(), roster.cell(1))
        claim = disjunction([*([negation(roster.works())] if roster.idle else []), changes])
        yield Regularity(roster.everywhere(claim, 2), chance, "sequence")
