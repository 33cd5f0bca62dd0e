"""What makes one answer preferable among those that score alike: room, nearness and chance."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from unwritten.solving.linear.formulation import Formulation
from unwritten.solving.linear.lowering import MOST_ROOM
from unwritten.solving.linear.problem import Sum

_KNOTS = (0, 0.004, 0.02, 0.06, 0.15, 0.3, MOST_ROOM)
"""Where the worth of room, a logarithm, is sampled."""
CLEARANCE = 0.004
"""How far past an edge a repair goes, as a share of the range."""
_PLAY = 1e-9
"""Without it, rounding in these rows could shut an exact solver out of the end of a range."""


def roominess(form: Formulation) -> Sum:
    """The sum of the logarithms of the room to every edge, greatest at the analytic centre."""
    problem, rooms = form.problem, [*form.lowering.rooms]
    for cell, total in form.unknowns.items():
        if form.domains.quantity[cell] and cell not in form.changed:
            share = (total - float(form.domains.low[cell])) * (1 / form.width(cell))
            rooms.append(problem.real(0, MOST_ROOM))
            problem.require(share - rooms[-1] + _PLAY)
            problem.require(1 - share - rooms[-1] + _PLAY)
    knots = [(room, math.log(room + _KNOTS[1])) for room in _KNOTS]
    worths = [problem.real(knots[0][1] - 1, knots[-1][1]) for _ in rooms]
    for room, worth in zip(rooms, worths, strict=True):
        for (x, y), (next_x, next_y) in pairwise(knots):
            problem.require((room - x) * ((next_y - y) / (next_x - x)) + y - worth)
    return Sum.of(worths)


def nearness(form: Formulation) -> Sum:
    """Less the distance that editable cells move, in ranges, with a reward for clearing edges."""
    problem, parts = form.problem, []
    for cell in form.changed:
        move = (form.unknowns[cell] - float(form.values[cell])) * (1 / form.width(cell))
        distance = problem.real(0, max(map(abs, problem.reach(move))) + _PLAY)
        problem.require(distance - move)
        problem.require(distance + move)
        parts.append(-distance)
    for room in form.lowering.rooms:
        cleared = problem.real(0, CLEARANCE)
        problem.require(room - cleared)
        parts.append(cleared * 10)
    return Sum.of(parts)


def whim(form: Formulation, random: np.random.Generator) -> Sum:
    """A slight pull on each unknown, so that the seed chooses among answers that are as central."""
    pulls = random.uniform(-0.01, 0.01, len(form.unknowns)).tolist()
    cells = zip(form.unknowns.items(), pulls, strict=True)
    return Sum.of(total * (pull / form.width(cell)) for (cell, total), pull in cells)
