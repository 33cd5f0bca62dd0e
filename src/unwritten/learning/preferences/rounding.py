"""Say a program in as few digits as the rows allow."""

from dataclasses import replace
from math import ceil, floor, log10

import numpy as np

from unwritten.learning.preferences.program import (
    Plane,
    Program,
    Sample,
    Term,
    truths_of,
)
from unwritten.learning.preferences.ranking import best_threshold
from unwritten.learning.preferences.stakes import Stake, stake_of

MOST_DIGITS = 9


def rounded(program: Program, sample: Sample) -> Program:
    """The program in as few digits as the rows allow."""
    for position, atom in enumerate(program.atoms):
        if isinstance(atom, Plane):
            # A round bound may have rows on it, and then it matters which side it belongs to.
            ways = (
                _shortened(way, position, sample) for way in (program, program.turned(position))
            )
            _, program = min(ways, key=lambda way: way[0])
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


def _shortened(program: Program, position: int, sample: Sample) -> tuple[tuple[int, int], Program]:
    """The program with one plane rounded, after how long it is and how often it is negated."""
    plane = program.atoms[position]
    assert isinstance(plane, Plane)
    plane = _rounded(plane, stake_of(program, position, sample), sample)
    digits = sum(len(f"{abs(value):g}".strip("0.")) for value in (*plane.coefficients, plane.bound))
    negations = sum((position, False) in term.literals for term in program.terms)
    return (digits, negations), program.with_atom(position, plane)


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
