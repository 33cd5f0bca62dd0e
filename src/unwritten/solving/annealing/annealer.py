"""Simulated annealing on a roster, with a move for every pair of lines in each step.

A step pairs the lines at random, prices a few hundred proposals on the tallies, holds the best of
each pair against the other sentences, and accepts by the Metropolis rule. Steps are counted, not
timed, so a seed repeats itself unless the deadline forces a faster cooling.
"""

from __future__ import annotations

import math
import time

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.boundary import Boundary
from unwritten.evaluation.usual.expected import Expected
from unwritten.evaluation.usual.grid import Grid
from unwritten.solving.annealing.moves import Moves, proposals
from unwritten.solving.annealing.penalties import Penalties
from unwritten.solving.annealing.tallies import Changes, Tallies
from unwritten.theory import Theory

HOT, COLD = 4.0, 0.1
"""In bits. A roster melts at the first, and at the second no count is off by one for nothing."""

_LENIENT, _STRICT = 1 / 16, 16.0
"""Sentences weigh this much of their weight at the start, so that moves pass through them, and at
the end, so that no level is worth breaking one."""

_LOYALTY = 2.0
"""Swaps took the past out of turn, and a plan should make up fewer of them than chance would."""

_WISH, _BINDING = 12.0, 4096.0
"""The bits that it costs to refuse a request. A wish outweighs any one level, and no sentence."""

_PROPOSALS = 480
_SPAN = 42
"""A step changes a line within this many days, so that its time does not grow with the period."""

_FINALISTS = 4
_PROPOSALS_A_CELL = 500
_MOST_STEPS, _MOST_WORK = 1_500, 3e7
"""Of the cooling: in steps, and in steps times cells."""

_AROUND, _MOST_REHEATS, _MOST_FAILURES = 6, 8, 3
"""The days each side of a breach that are melted again; how often; how often in vain running."""

_PATIENCE, _TRIFLE = 30, 0.005
"""The search ends when that many cold steps have saved less than this share of the cost."""


class Annealer:
    """`grid` has some code in every cell to decide. `free` says by (day, line) which they are."""

    def __init__(self, theory: Theory, grid: Grid, free: Array, boundary: Boundary | None) -> None:
        self.grid, self.expected = grid, Expected(theory.levels, grid)
        self.penalties = Penalties(theory, grid, boundary)
        days, horizon = len(grid.days), theory.levels.horizon
        self.lead, trail = horizon + 2, horizon + 2 if days > _SPAN else 0
        self.span, self.trail = min(days, _SPAN), trail
        self.tallies = Tallies(self.expected, self.penalties.bands, self.lead, trail)
        self.padding = (self.lead, trail), (0, len(grid.lines) % 2)
        self.free = np.pad(free, self.padding)
        self.bias = np.zeros((*self.free.shape, grid.void + 1), np.float32)
        """By padded (day, line, code), the costs that depend on one cell alone."""
        self.inside = np.s_[self.lead : self.lead + days, : len(grid.lines)]
        loyalty = np.array([line.loyalty if line else 0.0 for line in self.expected.own])
        self.favour(self.expected.turns, _LOYALTY * loyalty)
        self._grant_requests()
        allowed = ~grid.among(grid.variable.inputs)[:-1]
        chances = (self.expected.shares + 0.1 / allowed.sum()) * allowed
        ladder = np.cumsum(chances / chances.sum(axis=1, keepdims=True), axis=1)
        rungs = (np.arange(max(64, 16 * grid.void)) + 0.5) / max(64, 16 * grid.void)
        self.likely = np.array(
            [np.searchsorted(row, rungs) for row in (*ladder, ladder[0])], np.int16
        )
        self._tied = np.pad(self.penalties.tied, self.padding[1])
        self._all_tied = bool(self.penalties.tied.all())
        self._days, self._movable = range(days), self.free
        self.hurried = False

    def favour(self, codes: Array, bits: Array | float) -> None:
        """Make it cheaper by so many bits for each cell to hold this code."""
        chosen = codes[..., None] == np.arange(self.grid.void + 1)
        self.bias[self.inside] -= chosen * np.broadcast_to(bits, codes.shape)[..., None]

    def _grant_requests(self) -> None:
        """Whoever has many wishes gives way first: each counts for less."""
        grid, requests = self.grid, self.grid.instance.requests
        days, lines = np.nonzero(np.isin(grid.cells, [*requests]))
        asked = [requests[cell] for cell in grid.cells[days, lines].tolist()]
        wishes = np.bincount(lines, [request.wish for request in asked])
        for day, line, request in zip(days, lines, asked, strict=True):
            bits = _WISH * (1 + 1 / wishes[line]) if request.wish else _BINDING
            self.bias[self.inside][day, line] += bits * ~np.isin(
                range(grid.void + 1), request.codes
            )

    def first_guess(self, rng: np.random.Generator) -> Array:
        """Each line's turns; else its days of whole weeks earlier; else its codes by chance."""
        grid = self.grid
        draws = rng.integers(self.likely.shape[1], size=grid.codes.shape)
        guess, weeks = self.likely[np.arange(len(grid.lines)), draws], len(grid.earlier) // 7
        sources = [self.expected.turns]
        if weeks:
            sources.insert(0, grid.earlier[-7 * weeks :][np.arange(len(grid.days)) % (7 * weeks)])
        for source in sources:
            guess = np.where(source == grid.void, guess, source)
        return np.where(self.free[self.inside], guess, grid.codes)

    def anneal(
        self, column: Array, rng: np.random.Generator, deadline: float, strict: bool = False
    ) -> Array:
        """A better value for every cell. If `strict`, no move trades a rule for a level.

        Where a sentence is still broken, the days around it are melted and cooled again.
        """
        # Once glibc has freed a block this large, it stops mapping each smaller one afresh, which
        # would take a fifth of the time.
        np.empty(2**24, np.uint8)
        self._start(column)
        self._cool(range(len(self.grid.days)), rng, deadline, strict)
        best, lowest = self._descend(rng, deadline)
        failures = 0
        for _ in range(_MOST_REHEATS):
            self._start(best)
            days = np.concatenate(
                [self.tallies.trouble(), *(d for _, d in self.penalties.trouble(best))]
            )
            if not len(days) or failures == _MOST_FAILURES or time.monotonic() >= deadline:
                break
            day = int(rng.choice(days))
            self._cool(range(day - _AROUND, day + _AROUND + 1), rng, deadline, False)
            column, cost = self._descend(rng, deadline)
            failures = 0 if cost < lowest - 1 else failures + 1
            best, lowest = (column, cost) if cost < lowest else (best, lowest)
        return best

    def _cool(self, days: range, rng: np.random.Generator, deadline: float, strict: bool) -> None:
        """Geometric cooling on some days, which runs faster once half of the time has gone."""
        self._days = range(max(days.start, 0), min(days.stop, len(self.grid.days)))
        self._movable = self.free & np.isin(np.arange(len(self.free)) - self.lead, days)[:, None]
        wanted = (
            _PROPOSALS_A_CELL * self._movable.sum() / min(_PROPOSALS, 48 * len(self.grid.lines))
        )
        wanted *= 1 + 2 * self._all_tied
        steps = int(min(wanted, _MOST_STEPS, _MOST_WORK / self.free.size))
        # What cannot be cooled slowly is not melted.
        hot = COLD * (HOT / COLD) ** min(1.0, 4 * steps / max(wanted, 1))
        lenient = _LENIENT if hot == HOT and not strict else _STRICT
        started = time.monotonic()
        for step in range(steps):
            spent = (time.monotonic() - started) / max(0.8 * (deadline - started), 1e-9)
            progress = max(step / steps, 2 * spent - 1)
            self.hurried |= progress > step / steps
            if progress >= 1:
                break
            strictness = lenient * (_STRICT / lenient) ** progress
            self._step(hot * (COLD / hot) ** progress, strictness, rng)

    def _descend(self, rng: np.random.Generator, deadline: float) -> tuple[Array, float]:
        """The best state on the way down, and its cost."""
        best, lowest = self.column.copy(), self.cost()
        for _ in range(_MOST_STEPS // _PATIENCE if self._movable.any() else 0):
            for _ in range(_PATIENCE):
                if time.monotonic() < deadline:
                    self._step(COLD / 8, _STRICT, rng)
            saved = lowest - (cost := self.cost())
            if saved > 0:
                best, lowest = self.column.copy(), cost
            self.hurried |= time.monotonic() >= deadline
            if saved <= _TRIFLE * self.tallies.total(0) + 1e-6 or time.monotonic() >= deadline:
                break
        return best, lowest

    def _start(self, column: Array) -> None:
        grid, self.column = self.grid, column.copy()
        codes = np.where(self.free[self.inside], column[grid.cells], grid.codes)
        lead = grid.holding(codes.astype(np.int16)).with_lead(self.lead)
        self.codes = np.pad(lead, ((0, self.trail), self.padding[1]), constant_values=grid.void)
        self.cells = np.pad(grid.cells, self.padding)
        self.tallies.recount(self.codes)
        self.library = self._library()

    def _library(self) -> Array:
        """Days to paste from: those of the period before, and this one's own."""
        days = np.concatenate([self.grid.earlier.T.ravel(), self.codes.T.ravel()])
        return np.append(days[days != self.grid.void], self.likely[0, 0])

    def cost(self) -> float:
        own = np.take_along_axis(self.bias, self.codes[..., None], axis=2).sum(dtype=float)
        sentences = self.penalties.costs(self.column[:, None], _STRICT).sum()
        return float(self.tallies.total(_STRICT) + own + sentences)

    def single_changes(self, column: Array) -> Array:
        """By (day, line, code), what the levels make of that one change."""
        self._start(column)
        grid, rises = self.grid, np.zeros((*self.codes.shape, self.grid.void))
        lines = np.arange(self.codes.shape[1]).reshape(-1, 2)
        for day in range(self.lead, self.lead + len(grid.days)):
            days = np.arange(day - self.lead, min(day + self.lead, len(self.codes)))
            slabs = np.repeat(self.codes[days][:, lines, None], 1 + 2 * grid.void, axis=3)
            for row in range(2):
                slabs[self.lead, :, row, 1 + row * grid.void :][:, : grid.void] = range(grid.void)
            found, _ = self._priced(
                Moves(slabs, np.repeat(days[:, None], len(lines), 1), lines), _LENIENT
            )
            rises[day] = np.where(np.isfinite(found), found, 0)[:, 1:].reshape(-1, grid.void)
        return rises[self.inside]

    def _priced(self, moves: Moves, strictness: float) -> tuple[Array, Changes]:
        """By (pair, proposal), the rise in cost. It is infinite where nothing changes."""
        changes, count = self.tallies.changes(moves), len(moves.lines) * moves.slabs.shape[3]
        costs = self.tallies.rise(changes.bins, changes.amounts, strictness)
        new, old = (self.bias[moves.day, moves.line, codes] for codes in (moves.new, moves.old))
        rises = np.bincount(changes.proposals, costs, count) + np.bincount(
            moves.proposal, new - old, count
        )
        rises = np.where(np.bincount(moves.proposal, minlength=count), rises, math.inf)
        return rises.reshape(len(moves.lines), -1), changes

    def _step(self, temperature: float, strictness: float, rng: np.random.Generator) -> None:
        lines, days = self._windows(rng)
        where = days[:, :, None], lines
        free = self._movable[where]
        free[: self.lead], free[self.lead + self.span :] = False, False
        if rng.random() < 1 / 64:
            self.library = self._library()
        each = max(2, (_PROPOSALS // (1 + self._all_tied)) // len(lines) // 6)
        slabs = proposals(
            self.codes[where], free, self.likely[lines[:, 0]], self.library, each, rng
        )
        moves = Moves(slabs, days, lines)
        rises, changes = self._priced(moves, strictness)
        luck = temperature * np.log(rng.random(rises.shape))
        chosen, margin = self._choice(moves, rises + luck, strictness, rng)
        pairs = np.arange(len(lines))
        wanted = np.zeros(rises.shape, bool)
        wanted[pairs, chosen] = margin < 0
        accepted = self._compatible(changes, wanted, margin, strictness)
        made = (wanted & accepted[:, None]).ravel()[moves.proposal]
        at, new = (moves.day[made], moves.line[made]), moves.new[made]
        self.codes[at], self.column[self.cells[at]] = new, new

    def _windows(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Pairs of lines, and the days to work on: in a long period, where something is broken."""
        lines = rng.permutation(self.codes.shape[1]).reshape(-1, 2)
        tied = self._tied[lines].any(axis=1)
        lines = lines[~tied | (np.cumsum(tied) == 1)]
        last = len(self.grid.days) - self.span
        starts = np.clip(rng.integers(-self.span, last + self.span, len(lines)), 0, last)
        if len(self._days) < len(self.grid.days):
            starts[:] = np.clip(self._days.start, 0, last)
        elif last and self.penalties:
            focus = np.full(self.codes.shape[1] + 1, -1)
            for troubled, days in self.penalties.trouble(self.column):
                focus[troubled] = days
            near = focus[lines[:, 0]]
            starts = np.where(near < 0, starts, np.clip(near - self.span // 2, 0, last))
        return lines, starts + np.arange(self.lead + self.span + self.trail)[:, None]

    def _choice(
        self,
        moves: Moves,
        scores: Array,
        strictness: float,
        rng: np.random.Generator,
    ) -> tuple[Array, Array]:
        """The best proposal of each pair once the sentences have had their say, and its score."""
        pairs = np.arange(len(scores))
        if not self.penalties:
            return scores.argmin(axis=1), scores.min(axis=1)
        count = _FINALISTS * (8 if self._all_tied else 1)
        ranked = np.argsort(scores, axis=1)
        # The tallies do not know what would mend a broken sentence, so others are drawn too.
        drawn = rng.integers(1, scores.shape[1], (len(pairs), count - 1))
        finalists = np.concatenate([np.zeros((len(pairs), 1), int), ranked[:, :count], drawn], 1)
        trial = Moves(
            np.take_along_axis(moves.slabs, finalists[None, :, None], 3), moves.days, moves.lines
        )
        values = np.repeat(self.column[:, None], finalists.shape[1], axis=1)
        values[self.cells[trial.day, trial.line], trial.proposal % finalists.shape[1]] = trial.new
        costs = self.penalties.costs(values, strictness)
        shared = self._tied[moves.lines].max(axis=1, keepdims=True) * costs[-1]
        costs = np.pad(costs[:-1], (self.padding[1], (0, 0)))[moves.lines].sum(axis=1) + shared
        totals = np.take_along_axis(scores, finalists, axis=1) + costs - costs[:, :1]
        return finalists[pairs, totals.argmin(axis=1)], totals.min(axis=1)

    def _compatible(
        self, changes: Changes, wanted: Array, margin: Array, strictness: float
    ) -> Array:
        """Apply the moves that still pay after the better ones: two may fill the same gap."""
        kept = wanted.ravel()[changes.proposals]
        pair = changes.proposals[kept] // wanted.shape[1]
        order = np.lexsort((margin[pair], changes.bins[kept]))
        pair, bins, amounts = pair[order], changes.bins[kept][order], changes.amounts[kept][order]
        ahead = np.cumsum(amounts) - amounts
        ahead -= ahead[np.searchsorted(bins, bins)]
        extra = self.tallies.rise(bins, amounts, strictness, ahead)
        extra -= self.tallies.rise(bins, amounts, strictness)
        accepted: Array = margin + np.maximum(np.bincount(pair, extra, len(margin)), 0) < 0
        np.add.at(self.tallies.counts, bins[accepted[pair]], amounts[accepted[pair]])
        return accepted
