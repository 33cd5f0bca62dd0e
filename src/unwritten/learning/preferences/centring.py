"""Move each plane to the middle of the positions that the rows allow."""

import numpy as np

from unwritten.learning.preferences.program import (
    Plane,
    Program,
    Sample,
    Tally,
    plane_in_units,
    standardised,
)
from unwritten.learning.preferences.stakes import Stake, stake_of

DRAWS = 256
ROUNDS = 7
NEAREST = 1500
"""Only this many rows, those closest to a plane, are asked where it should lie."""


def centred(program: Program, sample: Sample, random: np.random.Generator) -> Program:
    """The program with each plane at its posterior mean, which errs least on new rows."""
    for position in 2 * [*range(len(program.atoms))]:
        if isinstance(plane := program.atoms[position], Plane):
            moved = _posterior_mean(plane, stake_of(program, position, sample), random)
            program = program.with_atom(position, moved)
    return program


def _posterior_mean(plane: Plane, stake: Stake, random: np.random.Generator) -> Plane:
    """Adaptive importance sampling over the planes nearby, weighed by the errors that they make."""
    if len(stake.wants) < 2 or isinstance(plane.features[0], Tally):
        return plane
    inputs, centre, spread = standardised(stake.inputs)
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    normal = np.array(plane.coefficients)
    mean = np.append(normal * spread, normal @ centre - plane.bound)
    if (inputs @ mean).std() < 1e-12:
        return plane
    mean /= (inputs @ mean).std()
    near = np.argsort(np.abs(inputs @ mean))[:NEAREST]
    moments = inputs.T @ inputs / len(inputs) + 1e-6 * np.eye(len(mean))
    # Draws move the plane in every way but stretching it, which would change nothing.
    whitening = np.linalg.inv(np.linalg.cholesky(moments)).T
    axes = whitening @ np.linalg.svd(np.linalg.solve(whitening, mean)[None])[2][1:].T
    rows = inputs[near] * np.where(stake.wants[near], 1, -1)[:, None]
    base, moves = (rows @ mean).astype(np.float32), (rows @ axes).astype(np.float32).T
    shift, root = np.zeros(len(moves)), np.eye(len(moves)) * min(20 / len(inputs), 0.3)
    for _ in range(ROUNDS):
        noise = random.standard_normal((DRAWS, len(moves)))
        noise[0] = 0
        draws = shift + 1.3 * noise @ root.T
        errors = np.count_nonzero(draws.astype(np.float32) @ moves < -base, axis=1)
        # The prior keeps a plane that the rows hold from one side only from drifting away.
        logs = ((noise**2).sum(axis=1) - (draws**2).sum(axis=1) / 0.3**2) / 2 - stake.odds * errors
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        shift = weights @ draws
        scatter = (draws - shift).T * weights @ (draws - shift)
        root = np.linalg.cholesky(0.7 * scatter + 0.3 * root @ root.T)
    mean += axes @ shift
    moved = plane_in_units(list(plane.features), mean[:-1], mean[-1], centre, spread)
    allowed = stake.errors(plane) + (0 if stake.errors(plane) == 0 else 1 + len(mean))
    return moved if moved.features == plane.features and stake.errors(moved) <= allowed else plane
