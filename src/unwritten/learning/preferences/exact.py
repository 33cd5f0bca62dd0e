"""The paper's Eq. 2 as one mixed-integer program: planes and weights together, to optimality."""

import time
from itertools import combinations, product

import numpy as np

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.learning.preferences.program import (
    Atom,
    Caps,
    Column,
    Feature,
    Flag,
    Literal,
    Program,
    Sample,
    Term,
    plane_in_units,
    standardised,
)
from unwritten.learning.preferences.ranking import best_threshold, hamming_margins
from unwritten.learning.preferences.terms import LITERAL_PRICE
from unwritten.solving.linear.highs import solve_with_highs
from unwritten.solving.linear.problem import Problem, Sum

MOST_PLANES, DEEPEST = 3, 3
GAP = 0.01
"""How far every row lies from every plane, with coefficients of at most 1 in standard units."""
SCORE_REACH = 8.0
"""No cell scores more than this, or less than its negative."""
SECONDS = 60.0


def require_tiny(sample: Sample) -> None:
    columns = sample.reals.shape[1] + sample.flags.shape[1]
    if len(sample) > limits.EXACT_ROWS or columns > limits.EXACT_COLUMNS:
        raise TooLargeError(
            f"The exact method takes at most {limits.EXACT_ROWS} rows and {limits.EXACT_COLUMNS} "
            f"real or Boolean variables, and these are {len(sample):,} rows of {columns}. "
            "Leave out --method to use the default."
        )


def exact(sample: Sample, caps: Caps, *, hamming: bool) -> Program:
    """The optimum for the fewest planes, and then the least depth, that rank every pair right."""
    deadline = time.monotonic() + SECONDS
    most = min(MOST_PLANES if caps.planes is None else caps.planes, MOST_PLANES)
    deepest = min(caps.depth or DEEPEST, DEEPEST)
    for planes in range(most + 1 if sample.reals.shape[1] else 1):
        for depth in range(1, min(deepest, planes + sample.flags.shape[1]) + 1):
            if program := _optimum(sample, planes, depth, hamming, deadline):
                return program
    raise InputError(
        f"No program of up to {most} hyperplanes and {deepest} literals a term ranks every good "
        "row above every bad one. The exact method allows no wrong label; the default does."
    )


def _optimum(
    sample: Sample, planes: int, depth: int, hamming: bool, deadline: float
) -> Program | None:
    problem = Problem()
    values, centre, spread = standardised(sample.reals)
    flags = sample.flags.shape[1]
    terms: list[tuple[Literal, ...]] = [
        tuple(zip(atoms, sides, strict=True))
        for size in range(1, depth + 1)
        for atoms in combinations(range(flags + planes), size)
        for sides in product((True, False), repeat=size)
    ]
    weights = [_signed(problem, SCORE_REACH) for _ in terms]
    normals = [[_signed(problem, 1) for _ in centre] for _ in range(planes)]
    reach = float(np.abs(values).sum(axis=1).max()) + GAP
    offsets = [problem.real(-reach, reach) for _ in range(planes)]
    scores = [problem.real(-SCORE_REACH, SCORE_REACH) for _ in range(len(sample))]
    cells: dict[tuple[bool, ...], Sum] = {}

    def cell_score(truths: tuple[bool, ...]) -> Sum:
        """The score is linear in the weights once it is known which atoms hold."""
        if truths not in cells:
            cells[truths] = problem.real(-SCORE_REACH, SCORE_REACH)
            held = zip(weights, terms, strict=True)
            total = Sum.of(w for (w, _), term in held if all(truths[k] == s for k, s in term))
            problem.require_zero(cells[truths] - total)
        return cells[truths]

    for row, (point, score) in enumerate(zip(values.tolist(), scores, strict=True)):
        # A plane and its negation are one atom, so the first row may as well lie inside all.
        inside = [problem.whole(int(row == 0), 1) for _ in range(planes)]
        for normal, offset, holds in zip(normals, offsets, inside, strict=True):
            height = Sum.of(a * x for (a, _), x in zip(normal, point, strict=True)) + offset
            problem.require(height - GAP, unless=1 - holds)
            problem.require(-height - GAP, unless=holds)
        for sides in product((True, False), repeat=planes):
            lead = cell_score((*sample.flags[row].tolist(), *sides)) - score
            elsewhere = Sum.of(1 - t if s else t for t, s in zip(inside, sides, strict=True))
            problem.require(lead if sample.good[row] else -lead, unless=elsewhere)
    goods, bads = np.flatnonzero(sample.good), np.flatnonzero(~sample.good)
    margins = hamming_margins(sample) if hamming else np.ones((len(goods), len(bads)))
    for (i, j), margin in np.ndenumerate(np.maximum(margins, GAP)):
        problem.require(scores[goods[i]] - scores[bads[j]] - float(margin))
    priced = zip(weights, terms, strict=True)
    norm = Sum.of(size * (1 + LITERAL_PRICE * len(term)) for (_, size), term in priced)
    found = solve_with_highs(
        problem, -norm - Sum.of(size for normal in normals for _, size in normal), deadline
    )
    if found.status == "infeasible":
        return None
    if found.status != "optimal":
        raise TooLargeError(
            f"The exact method proved no optimum with {planes} hyperplanes in {SECONDS:.0f} "
            "seconds. Give it fewer rows, or leave out --method to use the default."
        )
    features: list[Feature] = [Column(column) for column in range(len(centre))]
    fitted = [
        plane_in_units(features, np.round([found[a] for a, _ in n], 9), found[b], centre, spread)
        for n, b in zip(normals, offsets, strict=True)
    ]
    weighed = (Term(t, round(found[w], 6)) for t, (w, _) in zip(terms, weights, strict=True))
    atoms: tuple[Atom, ...] = (*(Flag((column,)) for column in range(flags)), *fitted)
    program = Program(atoms, tuple(term for term in weighed if term.weight), 0).trimmed()
    final = program.scores(sample)
    return Program(program.atoms, program.terms, best_threshold(final[goods], final[bads]))


def _signed(problem: Problem, reach: float) -> tuple[Sum, Sum]:
    """A real unknown, and its magnitude once that is minimised."""
    above, below = problem.real(0, reach), problem.real(0, reach)
    return above - below, above + below
