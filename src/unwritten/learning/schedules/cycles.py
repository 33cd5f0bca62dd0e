"""Rotations: the period after which a person's codes come round again, found by backtesting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.learning.schedules.past import Past

_LONGEST = 16 * 7
_AHEAD = 14
"""A cycle has to hold this many days ahead, since half of a month lies further off."""

_CYCLES_BACK, _FADING = 4, 0.7
"""How many earlier cycles have a vote, and how much less each counts than the next."""

_SHARED_VOTES = 2.0
"""The pattern that the others follow counts as this many cycles of one's own."""

_FIXED = 0.93
"""The share of days that a fixed week gets right: all but holidays."""

_LOYALTIES = np.linspace(0.05, 0.95, 19)[:, None, None]
_PRICE = 12.0
"""The bits that a cycle must save for one person: the choice of its length, and their loyalty."""


class Cycle(NamedTuple):
    length: int
    turns: dict[str, tuple[int, ...]]
    loyalty: float


def cycles(past: Past, chance: Array) -> dict[int, Cycle]:
    """For the lines that have one. `chance` is that of each cell's code, were there no cycle."""
    days = past.numbers[past.real] - past.numbers[past.real].min()
    if len(np.unique(days)) < len(days):
        return {}  # The periods overlap, so they are no one history.
    codes = np.full((days.max() + 1, len(past.lines)), past.void)
    chances = np.ones(codes.shape)
    codes[days], chances[days] = past.codes[past.real], chance[past.real]
    codes, chances = codes[-3 * _LONGEST :], chances[-3 * _LONGEST :]
    lengths = [k for k in range(2, min(_LONGEST, len(codes) - 7) + 1) if k <= 42 or not k % 7]
    trials = {length: _backtest(codes, chances, length, past.void) for length in lengths}
    if 7 not in trials:
        return {}
    # A team has one cycle, beside the week of those who keep office hours.
    best = max(trials, key=lambda k: np.maximum(trials[k] - _PRICE, 0).sum())
    # A block of days may repeat by luck for one person, but not for one in four.
    beating = trials[best] > _PRICE + np.maximum(trials[7], 0)
    best = best if 4 * beating.sum() >= past.present[-1].sum() else 7
    lengths_of = np.where(trials[best] > np.maximum(trials[7], _PRICE), best, 7)
    found: dict[int, Cycle] = {}
    for length in dict.fromkeys((7, best)):
        votes = _votes(past, length)
        members = (lengths_of == length) & (trials[length] > _PRICE)
        if length == 7:
            # Office hours save nothing over the weekdays' shares, yet are a fixed week.
            agreed = votes.max(axis=2).sum(axis=1) / np.maximum(votes.sum(axis=(1, 2)), 1e-9)
            busy = (past.works[past.codes].sum(axis=0) >= _AHEAD) & past.works[votes.argmax(2)].any(
                1
            )
            members |= (lengths_of == 7) & busy & (agreed >= _FIXED)
        else:
            votes, following = _with_shared_pattern(votes, members)
            members |= following & ~np.isin(np.arange(len(votes)), [*found])
        for line in np.flatnonzero(members).tolist():
            found[line] = _cycle(past, line, votes[line], chance[:, line])
    return {line: cycle for line, cycle in found.items() if cycle.loyalty > 0}


def _backtest(codes: Array, chances: Array, length: int, void: int) -> Array:
    """For each line, the bits saved by copying from earlier cycles as often as is best."""
    first = -(-min(_AHEAD, len(codes) // 3) // length) * length
    hits, votes = np.zeros((2, *codes.shape))
    for k, lag in enumerate(range(first, len(codes), length)[:_CYCLES_BACK]):
        known = (codes[lag:] != void) & (codes[:-lag] != void)
        hits[lag:] += _FADING**k * known * (codes[lag:] == codes[:-lag])
        votes[lag:] += _FADING**k * known
    odds = np.where(votes > 0, hits / np.maximum(votes, 1e-9) / chances, 1)
    saved = np.log2(1 - _LOYALTIES + _LOYALTIES * odds).sum(axis=1)
    return np.asarray(saved.max(axis=0))


def _recency(past: Past, length: int) -> Array:
    age = (past.numbers.max() - past.numbers) / max(length, _AHEAD)
    return np.asarray(past.real * _FADING**age)


def _votes(past: Past, length: int) -> Array:
    """By (line, day of the cycle, code), how often it was held there of late."""
    votes = np.zeros((len(past.lines), length, past.void + 1))
    where = np.arange(len(past.lines)), (past.numbers % length)[:, None], past.codes
    np.add.at(votes, where, _recency(past, length)[:, None])
    return votes[..., :-1]


def _with_shared_pattern(votes: Array, members: Array) -> tuple[Array, Array]:
    """In a rolling rota all work one pattern, each from another day of it.

    Lines are aligned to the others' pattern in turn. Returns the votes with that pattern added,
    for the lines that it explains, and which those are.
    """
    length = votes.shape[1]
    shifts = (np.arange(0, length, 1 if length % 7 else 7)[:, None] + np.arange(length)) % length
    aligned, shared, following = np.zeros(votes.shape), np.zeros(votes.shape), members & False
    founder = np.argmax(members * (votes**2).sum(axis=(1, 2)))
    aligned[founder] = votes[founder]
    for line in [*np.argsort(~members, kind="stable")] * 3:
        others = aligned.sum(axis=0) - aligned[line]
        if not others.any():
            continue
        mix = (others.sum(axis=0) + 0.5) / (others.sum() + 0.5 * others.shape[1])
        pattern = (others + mix) / (others.sum(axis=1, keepdims=True) + 1)
        saved = (votes[line] * np.log2(pattern / mix)[shifts]).sum(axis=(1, 2))
        best, following[line] = shifts[saved.argmax()], saved.max() > _PRICE / 2
        aligned[line, best] = votes[line] * (following[line] or line == founder)
        shared[line] = _SHARED_VOTES * following[line] * pattern[best]
    return votes + shared, following


def _cycle(past: Past, line: int, votes: Array, chance: Array) -> Cycle:
    """The code with a majority on each day, and the log odds that the line keeps to it."""
    length, clear = len(votes), 2 * votes.max(axis=1) > votes.sum(axis=1)
    winners = np.where(clear, votes.argmax(axis=1), -1)
    turns = {
        past.labels[c]: (*np.flatnonzero(winners == c).tolist(),) for c in np.unique(winners[clear])
    }
    phases = past.numbers % length
    weights = _recency(past, length) * past.present[:, line] * clear[phases]
    kept = weights @ (past.codes[:, line] == winners[phases])
    missed = weights.sum() - kept + 0.5
    # A day out of turn holds one of the other codes, which are the rarer the more there are.
    others = np.average(1 / chance, weights=weights) if weights.any() else 1
    return Cycle(length, turns, round(float(np.log2((kept + 0.5) / missed * others)), 2))
