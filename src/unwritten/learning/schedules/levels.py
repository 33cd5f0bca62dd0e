"""Estimate the usual levels: each person's shares, and the team's cover and rhythm."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from typing import TypeVar, get_args

import numpy as np
from msgspec.structs import replace

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.expected import average, by_code
from unwritten.evaluation.usual.rhythms import Cells, Outcomes, run_lengths
from unwritten.language.rosters.terms import DAY_KINDS
from unwritten.learning.schedules.cover import covers
from unwritten.learning.schedules.cycles import cycles
from unwritten.learning.schedules.past import Past
from unwritten.theory import Cover, Levels, Line, Measure, Rhythm

T = TypeVar("T", bound=Cover | Line | Rhythm)

KNOWN = 14
"""With fewer days than this, a person's shares are topped up with the team's."""

_GONE = 45
"""Whoever is in no period of the last so many days has left, and is forgotten."""

_HORIZONS = 8, 22
"""Runs are told apart up to a day past the longest run of work, within these limits."""


def levels_of(past: Past) -> Levels:
    if not past.duties:
        return Levels()
    working = past.works[past.codes]
    horizon = int(np.clip((run_lengths(working) * working).max() + 1, *_HORIZONS))
    lines = _lines(past)
    joined = [line for k, line in lines.items() if k not in past.columns[0]]
    # Where several have joined, the next newcomer is more like them than like the old hands.
    newcomer = average(joined * 3 + [*lines.values()][: 0 if len(joined) > 2 else None])
    recent = [past.numbers[rows[-1]] > past.numbers.max() - _GONE for rows in past.rows]
    current = set[int]().union(*compress(past.columns, recent) if past.dated else past.columns)
    kept = tuple(line for k, line in lines.items() if k in current)
    team = tuple(covers(past)), tuple(_rhythms(past, horizon))
    return Levels(*team, kept, newcomer, horizon, _steadiness(past), past.dated)


def _steadiness(past: Past) -> float:
    """The inverse of the binomial dispersion of the days that each person works in a period."""
    working = past.works[past.codes]
    days, worked = (
        np.array([m[rows].sum(axis=0) for rows in past.rows]) for m in (past.present, working)
    )
    share = worked.sum(axis=0) / np.maximum(days.sum(axis=0), 1)
    variance = days * share * (1 - share)
    chi_square = ((worked - days * share) ** 2 / np.maximum(variance, 1e-9)).sum()
    freedom = np.maximum((variance > 0).sum(axis=0) - 1, 0).sum()
    # One period says nothing, so the default counts as that many observations.
    prior = Levels().steadiness
    return round(float(np.clip((freedom + prior) / (chi_square + 1), 1, 4 * prior)), 1)


def with_edits(levels: Levels, earlier: Levels) -> Levels:
    """The levels, with those that the user changed or dropped as they left them."""

    def merged(new: Iterable[T], old: Iterable[T], key: Callable[[T], object]) -> tuple[T, ...]:
        return tuple({key(one): one for one in (*new, *(o for o in old if o.edited))}.values())

    return replace(
        levels,
        covers=merged(levels.covers, earlier.covers, lambda cover: frozenset(cover.codes)),
        rhythms=merged(levels.rhythms, earlier.rhythms, lambda rhythm: rhythm.measure),
        lines=merged(levels.lines, earlier.lines, lambda line: line.name.casefold()),
    )


def _lines(past: Past) -> dict[int, Line]:
    weights, working = past.weights[:, None] * past.present, past.works[past.codes]
    days = past.present.sum(axis=0)
    duties = np.zeros((len(past.lines), past.void + 1))
    np.add.at(duties, (np.arange(len(past.lines)), past.codes), weights)
    duties = duties[:, :-1] * (days / np.maximum(weights.sum(axis=0), 1e-9))[:, None]
    short = np.maximum(KNOWN - days, 0)
    duties += short[:, None] * _likely(duties, past.works[:-1])
    duties /= duties.sum(axis=1, keepdims=True)
    weekdays = _weekdays(past, weights, working, short)
    hours = by_code(past.grid, "hours")
    load = duties @ past.works[:-1]
    today = weekdays[past.kinds]
    share = np.pad(duties, ((0, 0), (0, 1)))[np.arange(len(load)), past.codes]
    chance = np.where(working, today * share / np.maximum(load, 1e-9), 1 - today)
    turning = cycles(past, np.clip(np.nan_to_num(chance), 0.01, 1))
    lines = {}
    for k in np.flatnonzero(days).tolist():
        own = {past.labels[c]: round(float(duties[k, c]), 5) for c in np.flatnonzero(duties[k])}
        week = zip(DAY_KINDS, weekdays[:, k].round(3).tolist(), strict=True)
        rate = None if hours is None else round(float(duties[k] @ hours[:-1]), 3)
        line = Line(past.lines[k], own, {day: s for day, s in week if not np.isnan(s)}, rate)
        if cycle := turning.get(k):
            line = replace(line, cycle=cycle.length, turns=cycle.turns, loyalty=cycle.loyalty)
        lines[k] = line
    return lines


def _likely(duties: Array, works: Array) -> Array:
    """For each line, the team's load, spread over the codes much as its own first shifts were."""
    team = duties.sum(axis=0) / duties.sum()
    load = team @ works
    mix = (duties + team / load) * works
    return np.asarray(load * mix / mix.sum(axis=1, keepdims=True) + team * ~works)


def _weekdays(past: Past, weights: Array, working: Array, short: Array) -> Array:
    """By (kind of day, line), the share that is worked.

    A few Tuesdays say little, so shares are drawn toward the person's other weekdays, or weekend
    days, as far as their spread is that of chance (James and Stein). Never and always stay so.
    """
    shares = np.full((len(DAY_KINDS), len(past.lines)), np.nan)
    for kinds in ((0, 1, 2, 3, 4), (5, 6), (7,)):
        if not (seen := [kind for kind in kinds if (past.kinds == kind).any()]):
            continue
        days = np.array([weights[past.kinds == kind].sum(axis=0) for kind in seen])
        worked = np.array([(weights * working)[past.kinds == kind].sum(axis=0) for kind in seen])
        team = worked.sum() / max(days.sum(), 1e-9)
        extra = short * len(kinds) / 7 + 1e-9
        mean = (worked.sum(axis=0) + extra * team) / (days.sum(axis=0) + extra)
        own = np.where(days > 0, worked / np.maximum(days, 1e-9), mean)
        chi_square = (days * (own - mean) ** 2).sum(axis=0) / np.maximum(mean * (1 - mean), 1e-9)
        trust = np.clip(1 - (len(seen) - 1) / np.maximum(chi_square, 1e-9), 0, 1)
        trust = np.where((own % 1 == 0) & (days >= 3.5), 1, trust)
        shares[seen] = mean + trust * (own - mean)
    return shares


def _rhythms(past: Past, horizon: int) -> Iterator[Rhythm]:
    lead = np.full((2, len(past.lines)), past.void, np.int16)
    cells = Cells(past.grid, np.concatenate([lead, past.codes]))
    weights = np.broadcast_to(past.weights[:, None], past.codes.shape)
    for measure in get_args(Measure):
        outcomes = Outcomes(measure, past.grid, horizon)
        if not outcomes.affordable:
            continue
        context = past.spread([Outcomes(measure, p, horizon).context for p in past.periods], 0)
        bins = context[:, None] * outcomes.size + outcomes.of(cells)
        counts = np.bincount(bins.ravel(), weights.ravel(), len(outcomes.contexts) * outcomes.size)
        counts = counts.reshape(-1, outcomes.size) * outcomes.counted
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        rows = ((outcomes.key(*at), float(f"{shares[*at]:.3g}")) for at in np.argwhere(shares))
        yield Rhythm(measure, tuple(rows))
