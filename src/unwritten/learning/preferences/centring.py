"""Move each plane to the middle of the positions that the rows allow, then round it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil, floor, log, log10

import numpy as np

from unwritten.learning.preferences.program import (
    Mask,
    Plane,
    Program,
    Reals,
    Sample,
    Tally,
    Term,
    plane_in_units,
    standardised,
    truths_of,
)
from unwritten.learning.preferences.ranking import best_threshold

DRAWS = 256
ROUNDS = 7
NEAREST = 1500
"""Only this many rows, those closest to a plane, are asked where it should lie."""
MOST_DIGITS = 9


@dataclass(frozen=True)
class Stake:
    """The rows whose verdict one plane decides, and whether each is right where the plane holds."""

    inputs: Reals
    wants: Mask
    odds: float
    """The nats that one wrong verdict costs."""

    def errors(self, plane: Plane) -> int:
        return int(
            ((self.inputs @ np.array(plane.coefficients) >= plane.bound) != self.wants).sum()
        )


def centred(program: Program, sample: Sample, random: np.random.Generator) -> Program:
    """The program with each plane at its posterior mean, which errs least on new rows."""
    for _ in range(2):
        program = _with_each_plane(program, sample, lambda p, s: _posterior_mean(p, s, random))
    return program


def rounded(program: Program, sample: Sample) -> Program:
    """The program in as few digits as the rows allow."""
    program = _with_each_plane(program, sample, lambda p, s: _rounded(p, s, sample))
    if all(term.weight == round(term.weight) for term in program.terms):
        return replace(program, threshold=ceil(program.threshold))
    truths, errors = truths_of(program.atoms, sample), program.errors(sample)
    for digits in range(1, MOST_DIGITS):
        terms = tuple(Term(t.literals, _significant(t.weight, digits)) for t in program.terms)
        scores = replace(program, terms=terms).scores_from(truths)
        threshold = _significant(best_threshold(scores[sample.good], scores[~sample.good]), digits)
        clear = np.abs(scores - threshold).min() > 1e-6
        if clear and np.count_nonzero((scores >= threshold) != sample.good) <= errors:
            return Program(program.atoms, terms, threshold)
    return program


def _with_each_plane(
    program: Program, sample: Sample, move: Callable[[Plane, Stake], Plane]
) -> Program:
    truths = truths_of(program.atoms, sample)
    for position, atom in enumerate(program.atoms):
        if isinstance(atom, Plane):
            plane = move(atom, _stake(program, position, atom, truths, sample))
            program, truths[:, position] = program.with_atom(position, plane), plane.holds(sample)
    return program


def _stake(program: Program, position: int, plane: Plane, truths: Mask, sample: Sample) -> Stake:
    forced = truths.copy()
    verdicts = []
    for holds in (True, False):
        forced[:, position] = holds
        verdicts.append(program.scores_from(forced) >= program.threshold)
    on, off = verdicts
    wrong = int((np.where(truths[:, position], on, off) != sample.good).sum())
    odds = log(max((len(sample) - wrong + 1) / (wrong + 1), 1.5))
    return Stake(plane.inputs(sample.take(on != off)), (on == sample.good)[on != off], odds)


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


def _rounded(plane: Plane, stake: Stake, sample: Sample) -> Plane:
    """The plane with a leading coefficient of 1 or -1, in the fewest digits that leave it in place.

    In place means no more wrong verdicts, and hardly a row of the sample on another side.
    """
    inputs = plane.inputs(sample)
    exact = np.array(plane.coefficients)
    sizes = np.abs(exact) * inputs.std(axis=0)
    heights = inputs @ exact - plane.bound
    sides, errors = heights >= 0, stake.errors(plane)
    # Rounding turns the plane about the rows beside it, not about the far-away origin.
    pivot = inputs[np.argsort(np.abs(heights))[: max(len(heights) // 10, 1)]].mean(axis=0)
    unit = np.abs(exact[sizes >= 0.2 * sizes.max()]).min()
    exact, bound = exact / unit, plane.bound / unit
    for digits in range(1, MOST_DIGITS):
        coefficients = np.array([_significant(value, digits) for value in exact])
        moved = bound + (coefficients - exact) @ pivot
        reach = inputs @ coefficients
        step = floor(log10(reach.std() or 1))
        for places in range(-step, -step + digits + 2):
            short = Plane(plane.features, tuple(coefficients.tolist()), round(float(moved), places))
            clear = len(exact) == 1 or np.abs(reach - short.bound).min() > 1e-9 * reach.std()
            strays = np.count_nonzero((reach >= short.bound) != sides)
            if clear and strays <= len(sides) // 1000 and stake.errors(short) <= errors:
                return short
    return Plane(plane.features, tuple(exact.tolist()), float(bound))


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
