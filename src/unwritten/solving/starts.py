"""Symmetric starts: guesses that settle much of a hard design and leave the rest to the solver."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from random import Random

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Variable

Start = dict[int, int]
"""Values for some cells."""


def symmetric_starts(instance: Instance, chance: Random) -> Iterator[Start]:
    """Endless guesses, or none if no variable has a shape that they suit.

    A 0/1 tensor with two axes over one set says which pairs meet at each step of a third axis.
    Search rarely finds a way to share out all pairs once the order of the steps matters, whereas
    turning a single pairing round a circle always does. So the guess is that no others meet.
    """
    shapes = [(v, pair) for v in instance.variables for pair in _like_axes(v)]
    while shapes:
        for variable, pair in shapes:
            cells = np.moveaxis(instance.cells_of(variable.name), pair, (1, 2))
            yield dict.fromkeys(cells[~_turning(len(cells), cells.shape[1], chance)].tolist(), 0)


def _like_axes(variable: Variable) -> list[tuple[int, int]]:
    if len(variable.shape) != 3 or (variable.low, variable.high) != (0, 1):
        return []
    sets = list(zip(variable.shape, variable.symbol.axes, strict=True))
    return [(a, b) for a, b in combinations(range(3), 2) if sets[a] == sets[b] and sets[a][0] > 2]


def _turning(steps: int, members: int, chance: Random) -> Array:
    """Whether two members meet, as (step, member, member).

    They sit in random order on a circle of odd length, and meet where their seats add up to twice
    the step. Whoever would meet themselves meets the one member who has no seat, if there is one.
    """
    length = members - 1 + members % 2
    seats = np.array(chance.sample(range(members), members))
    one, other, step = seats[:, None], seats[None, :], np.arange(steps)[:, None, None]
    total = np.where(one == length, other, one) + np.where(other == length, one, other)
    return np.asarray((total - 2 * step) % length == 0)
