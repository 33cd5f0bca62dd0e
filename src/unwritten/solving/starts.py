"""Symmetric starts: guesses that settle much of a hard design and leave the rest to the solver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Variable

Start = dict[int, int]
"""Values for some cells."""

_SWAPS = 5_000


def symmetric_starts(instance: Instance, ones: Sequence[int], chance: Random) -> Iterator[Start]:
    """Endless guesses, or none if no variable has a shape that they suit.

    A 0/1 tensor with two axes over one set says which pairs meet at each step of a third axis.
    Search rarely finds a way to share out all pairs once the order of the steps matters, whereas
    turning a single pairing round a circle always does. So the guess is that no others meet.
    `ones` are the cells that are known to hold 1.
    """
    shapes = [(v, pair) for v in instance.variables for pair in _like_axes(v)]
    while shapes:
        for variable, pair in shapes:
            cells = np.moveaxis(instance.cells_of(variable.name), pair, (1, 2))
            seats = _seated(cells.shape[1], np.nonzero(np.isin(cells, ones)), chance)
            yield dict.fromkeys(cells[~_meet(seats, *np.indices(cells.shape))].tolist(), 0)


def _like_axes(variable: Variable) -> list[tuple[int, int]]:
    if len(variable.shape) != 3 or (variable.low, variable.high) != (0, 1):
        return []
    sets = list(zip(variable.shape, variable.symbol.axes, strict=True))
    return [(a, b) for a, b in combinations(range(3), 2) if sets[a] == sets[b] and sets[a][0] > 2]


def _seated(members: int, meetings: tuple[Array, ...], chance: Random) -> Array:
    """A random seat for each member, with swaps that make the known meetings happen."""
    seats = np.array(chance.sample(range(members), members))
    misfit = _misfit(seats, *meetings)
    for _ in range(_SWAPS):
        if not misfit:
            break
        swapped, pair = seats.copy(), chance.sample(range(members), 2)
        swapped[pair] = seats[pair[::-1]]
        if (after := _misfit(swapped, *meetings)) <= misfit:
            seats, misfit = swapped, after
    return seats


def _misfit(seats: Array, step: Array, first: Array, second: Array) -> int:
    """Counts the meetings that do not happen, and less so those that are the wrong way round.

    Members take turns at coming first if those do who sit an odd number of seats from the step.
    """
    length = _length(seats)
    turns, place = np.divmod(step, length)
    one, other = seats[first], seats[second]
    odd = np.select([one == length, other == length], [place, place + 1], (one - place) % length)
    return int(np.where(_meet(seats, step, first, second), (odd + turns + 1) % 2, 2).sum())


def _length(seats: Array) -> int:
    return len(seats) - 1 + len(seats) % 2


def _meet(seats: Array, step: Array, first: Array, second: Array) -> Array:
    """Whether two members meet at a step.

    They sit on a circle of odd length, and meet where their seats add up to twice the step.
    Whoever would meet themselves meets the one member who has no seat, if there is one.
    """
    length, one, other = _length(seats), seats[first], seats[second]
    total = np.where(one == length, other, one) + np.where(other == length, one, other)
    return np.asarray((total - 2 * step) % length == 0)
