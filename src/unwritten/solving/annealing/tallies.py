"""All counts that have a level or a bound, as one histogram whose changes are priced at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.expected import Expected, deviance
from unwritten.evaluation.usual.grid import DAY_KINDS
from unwritten.evaluation.usual.rhythms import Cells, Outcomes
from unwritten.solving.annealing.moves import Moves, traded
from unwritten.theory import Cover

NONE = -(2**29)
"""A context or an outcome that is not counted. With any other it adds up to less than bin 0."""

_AMOUNT_BITS = 10

_COVER = 3.0
"""A gap in the cover is felt on the day, so it counts as much more than its surprise."""

_FELT = 2.0
"""So, to a lesser degree, do the things that people feel: their weekends, and their stretches."""


class Band(NamedTuple):
    """Bounds on counts that share no cell, as a rule on cover sets them."""

    context: Array
    """By (day, line), which count the cell belongs to, or `NONE`."""
    amounts: Array
    """What each code adds."""
    low: Array
    high: Array
    weight: float


class Changes(NamedTuple):
    """The net change that each of some proposals makes to each bin, sorted by both."""

    proposals: Array
    bins: Array
    amounts: Array


class Tallies:
    """A cell adds to the bin `context + outcome` of each layer. Bin 0 takes what is not counted.

    Contexts are by (day, line), with the days of the grid from `lead` on.
    """

    def __init__(self, expected: Expected, bands: list[Band], lead: int, trail: int) -> None:
        self.grid = grid = expected.grid
        self._padding = (lead, trail), (0, len(grid.lines) % 2)
        self._bins: list[Array] = [np.zeros((5, 1))]
        self._layers: list[tuple[Array, Array, Array]] = []
        self._rhythms: list[tuple[Outcomes, Array]] = []
        self._add_lines(expected)
        self._add_covers(expected)
        self._add_rhythms(expected)
        for band in bands:
            first = self._allocate(band.low * 0, 0, band.low, band.high, band.weight)
            self._layer(band.context + first, np.where(band.amounts, 0, NONE), band.amounts)
        if not self._layers:
            self._layer(np.full(grid.codes.shape, NONE), np.full(grid.void + 1, NONE))
        contexts, outcomes, amounts = zip(*self._layers, strict=True)
        self._contexts = np.stack(contexts, axis=-1)
        own = self._contexts[:, : len(grid.lines)]
        self._of_team = (own == own[:, :1]).all(axis=(0, 1))
        self._outcomes = np.stack(outcomes, axis=-1).astype(np.int32)
        # Amounts travel through a sort in the low bits of its keys, as their place in this table.
        signed = np.stack(amounts, axis=-1).round(2)
        self._amounts = np.unique([-1, 1, *signed.flat, *(-signed).flat])
        self._gain, self._loss = (np.searchsorted(self._amounts, s * signed) for s in (1, -1))
        self._table = np.concatenate(self._bins, axis=1)
        self._bin_bits = self._table.shape[1].bit_length()
        self.counts: Array = np.zeros(self._table.shape[1])

    def _allocate(
        self,
        level: Array,
        weight: Array | float,
        low: Array | float = 0,
        high: Array | float = 0,
        strictness: float = 0,
    ) -> int:
        """Bins with these levels, of which one that is NaN costs nothing. Returns the first."""
        first, weight = sum(part.shape[1] for part in self._bins), weight * ~np.isnan(level)
        rows = np.broadcast_arrays(np.nan_to_num(level), weight, low, high, strictness)
        self._bins.append(np.reshape(rows, (5, -1)))
        return first

    def _padded(self, context: Array) -> Array:
        whole = np.broadcast_to(context, self.grid.codes.shape)
        return np.pad(whole.astype(np.int32), self._padding, constant_values=NONE)

    def _layer(self, context: Array, outcome: Array, amounts: Array | None = None) -> None:
        outcome = np.append(outcome[: self.grid.void], NONE)
        ones = np.ones(len(outcome))
        self._layers.append((self._padded(context), outcome, ones if amounts is None else amounts))

    def _add_lines(self, expected: Expected) -> None:
        grid, lines = self.grid, np.arange(len(self.grid.lines))
        known = np.array([line is not None for line in expected.lines])
        first = self._allocate(expected.duties, 1.0 * known[:, None])
        self._layer(first + lines * grid.void, np.arange(grid.void))
        chance, present = expected.working, expected.present
        load, steadiness = expected.duties @ grid.works[:-1], expected.levels.steadiness
        both = [present.sum(axis=0) - load, load]
        first = self._allocate(np.stack(both, axis=1), steadiness * known[:, None])
        self._layer(first + 2 * lines, grid.works.astype(int))
        for kinds, weight in ((grid.kinds, 1.0), (grid.weekend.astype(int), _FELT)):
            context = kinds[:, None] * len(lines) + lines
            both = [
                np.bincount(context[present], side[present], len(DAY_KINDS) * len(lines))
                for side in (1 - chance, chance)
            ]
            first = self._allocate(np.stack(both, axis=1), weight)
            self._layer(first + 2 * context, grid.works.astype(int))
        if (hours := expected.hours) is not None and hours.any():
            shift = hours[hours > 0].mean()
            rates = [
                np.nan if not one or one.hours is None else one.hours for one in expected.lines
            ]
            first = self._allocate(np.array(rates) * present.sum(axis=0) / shift, 2 * steadiness)
            self._layer(first + lines, np.zeros(grid.void, int), hours / shift)

    def _add_covers(self, expected: Expected) -> None:
        grid = self.grid
        for covers in _disjoint(expected.levels.covers):
            levels = np.stack([expected.cover(cover) for cover in covers], axis=1)
            first = self._allocate(levels, _COVER * np.array([cover.weight for cover in covers]))
            outcome = np.full(grid.void + 1, NONE)
            for k, cover in enumerate(covers):
                outcome[grid.among(cover.codes)] = k
            self._layer(first + np.arange(len(grid.days))[:, None] * len(covers), outcome)

    def _add_rhythms(self, expected: Expected) -> None:
        grid = self.grid
        for rhythm in expected.levels.rhythms:
            outcomes = Outcomes(rhythm.measure, grid, expected.levels.horizon)
            if not outcomes.affordable:
                continue
            counted = outcomes.counted[outcomes.in_grid(grid)].sum(axis=1)
            places = np.bincount(outcomes.context, counted, len(outcomes.contexts))
            shares = outcomes.table(rhythm)
            known = outcomes.without(expected.strangers | {None}) * (
                shares.sum(axis=1, keepdims=True) > 0
            )
            weight = _FELT if rhythm.measure in ("stretches", "changes") else 1.0
            first = self._allocate(shares * places[:, None], weight * known)
            context = first + outcomes.context[:, None] * outcomes.size
            self._rhythms.append((outcomes, self._padded(context)))

    def recount(self, codes: Array) -> None:
        """Count a whole padded grid."""
        bins = np.maximum(self._contexts + self._outcomes[codes], 0).ravel()
        self.counts = np.bincount(
            bins, self._amounts[self._gain[codes]].ravel(), self._table.shape[1]
        )
        cells = Cells(self.grid, codes)
        for outcomes, context in self._rhythms:
            bins = np.maximum(context[2:] + outcomes.of(cells), 0).ravel()
            self.counts += np.bincount(bins, minlength=self._table.shape[1])

    def changes(self, moves: Moves) -> Changes:
        """What proposals would do. Two lines that trade cells leave the team's counts alone."""
        keys: list[Array] = []

        def note(
            proposals: Array, bins: Array, amounts: Array | int, counted: Array | bool
        ) -> None:
            found = (proposals << self._bin_bits | bins) << _AMOUNT_BITS | amounts
            keys.append(found[counted & (bins > 0)])

        contexts = self._contexts[moves.day, moves.line]
        needed = ~(moves.traded[:, None] & self._of_team)
        for codes, amounts in ((moves.old, self._loss), (moves.new, self._gain)):
            note(moves.proposal[:, None], contexts + self._outcomes[codes], amounts[codes], needed)
        cells, each = Cells(self.grid, moves.slabs), moves.slabs.shape[3]
        minus, plus = np.searchsorted(self._amounts, (-1, 1)).tolist()
        for outcomes, context in self._rhythms:
            found = outcomes.of(cells)
            new = np.flatnonzero((found != found[..., :1]) & ~traded(found))
            place = new // each
            base = context[moves.days[2:, :, None], moves.lines].take(place)
            proposals = place // 2 % len(moves.lines) * each + (new - place * each)
            note(proposals, base + found.take(place * each), minus, True)
            note(proposals, base + found.take(new), plus, True)
        ordered = np.sort(np.concatenate(keys))
        entries = ordered >> _AMOUNT_BITS
        firsts = np.flatnonzero(np.append(len(entries) > 0, entries[1:] != entries[:-1]))
        net = np.add.reduceat(self._amounts.take(ordered & (2**_AMOUNT_BITS - 1)), firsts)
        moved = np.flatnonzero(np.abs(net) > 1e-9)
        entries = entries[firsts[moved]]
        return Changes(entries >> self._bin_bits, entries & (2**self._bin_bits - 1), net[moved])

    def rise(self, bins: Array, amounts: Array, strictness: float, ahead: Array | int = 0) -> Array:
        """What it costs to add to some bins, once `ahead` has been added to them."""
        before = self.counts[bins] + ahead
        costs = self._costs(bins, np.stack([before, before + amounts]), strictness)
        return np.asarray(costs[1] - costs[0])

    def trouble(self) -> Array:
        """The days of the counts that are outside their bounds."""
        _, _, low, high, strict = self._table
        missed = (strict > 0) & ((self.counts < low) | (self.counts > high))
        days = (
            missed[np.maximum(self._contexts, 0)].sum(axis=(1, 2)) if missed.any() else missed[:0]
        )
        return np.flatnonzero(days) - self._padding[0][0]

    def total(self, strictness: float) -> float:
        return float(self._costs(np.arange(len(self.counts)), self.counts, strictness).sum())

    def _costs(self, bins: Array, counts: Array, strictness: float) -> Array:
        level, weight, low, high, strict = self._table.take(bins, axis=1)
        missed = np.maximum(np.maximum(low - counts, counts - high), 0)
        return np.asarray(weight * deviance(counts, level) + strictness * strict * missed)


def _disjoint(covers: tuple[Cover, ...]) -> Iterator[list[Cover]]:
    """The covers in as few layers as first fit finds, with no code twice in one."""
    layers: list[tuple[set[str], list[Cover]]] = []
    for cover in covers:
        layer = next((one for one in layers if one[0].isdisjoint(cover.codes)), None)
        if layer is None:
            layers.append(layer := (set(), []))
        layer[0].update(cover.codes)
        layer[1].append(cover)
    return (members for _, members in layers)
