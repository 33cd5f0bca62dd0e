"""The paper's approximate method: a sparse group lasso for the planes, then the ranking LP.

Eq. 3 has no useful optimum as written, so it gets a margin, squared slack, and a choice for each
bad row of the one plane that must exclude it.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from math import log, sqrt

import numpy as np
from scipy.optimize import minimize

from unwritten.learning.preferences.program import (
    Atom,
    Caps,
    Column,
    Feature,
    Flag,
    Mask,
    Plane,
    Program,
    Reals,
    Sample,
    plane_in_units,
    standardised,
    truths_of,
)
from unwritten.learning.preferences.ranking import best_threshold, hamming_margins
from unwritten.learning.preferences.search.rows import surprise
from unwritten.learning.preferences.terms import weigh_terms

Loss = Callable[[Reals], tuple[float, Reals]]
"""From the height of each row (line) over each plane (column) to a loss and its gradient."""

GROUP_PENALTY = ENTRY_PENALTY = 0.004
"""The paper's lambda 2 and lambda 1."""
REASSIGNMENTS = 5
MOST_PLANES, DEEPEST = 16, 6
HAMMING_ROWS = 300
"""Pairs grow with the square of the rows, so the structured loss sees at most this many."""


def two_step(
    sample: Sample, caps: Caps, random: np.random.Generator, *, hamming: bool, polynomial: bool
) -> Program:
    """The shortest description found while planes and depth grow."""
    flags = tuple(Flag((column,)) for column in range(sample.flags.shape[1]))
    programs = (
        _deepened((*flags, *find_planes(sample, n, random, polynomial)), sample, caps)
        for n in _plane_counts(sample, caps)
    )
    program = _until_no_gain(programs, sample)
    return _with_hamming_margins(program, sample, random) if hamming and program.terms else program


def _plane_counts(sample: Sample, caps: Caps) -> list[int]:
    most = MOST_PLANES if caps.planes is None else caps.planes
    counts = sorted({min(n, most) for n in (1, 2, 3, 4, 6, 8, 12, 16)})
    return counts if sample.reals.shape[1] else [0]


def _deepened(atoms: tuple[Atom, ...], sample: Sample, caps: Caps) -> Program:
    def programs() -> Iterator[Program]:
        truths = truths_of(atoms, sample)
        program = Program(atoms, (), 0)
        for depth in range(1, min(caps.depth or DEEPEST, max(len(atoms), 1)) + 1):
            seeds = [term.literals for term in program.terms]
            weighed = weigh_terms(truths, sample.good, depth, slack=_slack(sample), seeds=seeds)
            program = Program(atoms, *weighed)
            yield program.trimmed()

    return _until_no_gain(programs(), sample)


def _slack(sample: Sample) -> float:
    """The price of a shortfall, such that a term must set more rows right in a larger sample."""
    return 12 / sqrt(len(sample))


def _until_no_gain(programs: Iterator[Program], sample: Sample) -> Program:
    """The best of ever larger programs, stopping after two that are no better."""
    best, least, failures = next(programs), np.inf, -1
    for program in chain([best], programs):
        wrong = min(program.errors(sample), len(sample) // 2)
        size = sum(len(plane.features) + 1 for plane in program.planes)
        size += sum(len(term.literals) + 1 for term in program.terms) // 2
        cost = surprise(wrong, len(sample) - wrong) + size * log(len(sample)) / 2
        best, least, failures = (program, cost, 0) if cost < least else (best, least, failures + 1)
        if not wrong or (failures >= 2 and best.terms):
            break
    return best


def _with_hamming_margins(program: Program, sample: Sample, random: np.random.Generator) -> Program:
    sides = (np.flatnonzero(sample.good), np.flatnonzero(~sample.good))
    few = sample.take(np.concatenate([random.permutation(s)[: HAMMING_ROWS // 2] for s in sides]))
    terms, _ = weigh_terms(
        truths_of(program.atoms, few),
        few.good,
        max(len(term.literals) for term in program.terms),
        slack=_slack(few),
        margins=hamming_margins(few),
        seeds=[term.literals for term in program.terms],
        rounds=4,
    )
    scores = Program(program.atoms, terms, 0).scores(sample)
    threshold = best_threshold(scores[sample.good], scores[~sample.good])
    return Program(program.atoms, terms, threshold).trimmed()


def find_planes(
    sample: Sample, most: int, random: np.random.Generator, polynomial: bool = False
) -> list[Plane]:
    """The first step: up to `most` planes, less those that the group lasso switches off."""
    if not most:
        return []
    values, centre, spread = standardised(sample.reals)
    inputs = np.column_stack([values, np.ones(len(values))])
    # Each plane starts out facing away from one bad row.
    starts = random.choice(np.flatnonzero(~sample.good), most)
    normals = values[sample.good].mean(axis=0) - values[starts]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    planes = np.column_stack([normals, np.ones(most)]).T
    if polynomial:
        planes = _sparse_group_lasso(_product_loss(sample.good), inputs, planes)
    else:
        for _ in range(REASSIGNMENTS):
            loss = _polytope_loss(sample.good, (inputs @ planes).argmin(axis=1))
            planes = _sparse_group_lasso(loss, inputs, planes)
    features: list[Feature] = [Column(column) for column in range(values.shape[1])]
    sizes = np.abs(planes[:-1])
    normals = np.where(sizes > np.maximum(0.08 * sizes.max(axis=0), 0.02), planes[:-1], 0)
    return [
        plane_in_units(features, normal, offset, centre, spread)
        for normal, offset in zip(normals.T, planes[-1], strict=True)
        if normal.any()
    ]


def _polytope_loss(good: Mask, nearest: np.ndarray) -> Loss:
    """Good rows lie a margin inside every plane, and a bad row a margin outside its own."""

    def loss(heights: Reals) -> tuple[float, Reals]:
        own = nearest[:, None] == np.arange(heights.shape[1])
        signs = np.where(good[:, None], 1.0, -1.0 * own)
        short = np.maximum(1 - signs * heights, 0) * np.abs(signs)
        return float((short**2).sum()), -2 * short * signs

    return loss


def _product_loss(good: Mask) -> Loss:
    """The polynomial variant: f multiplies the planes in pairs, and leaves an odd one as it is."""
    signs = np.where(good, 1.0, -1.0)

    def loss(heights: Reals) -> tuple[float, Reals]:
        planes = heights.shape[1]
        partners = np.column_stack([heights, np.ones(len(heights))])[:, np.arange(planes) ^ 1]
        short = np.maximum(1 - signs * (heights * partners)[:, ::2].sum(axis=1), 0)
        return float((short**2).sum()), -2 * (short * signs)[:, None] * partners

    return loss


def _sparse_group_lasso(loss: Loss, inputs: Reals, start: Reals) -> Reals:
    """The planes (columns, offsets last) that minimise the mean loss and both norms, smoothed."""

    def objective(flat: Reals) -> tuple[float, Reals]:
        planes = flat.reshape(start.shape)
        value, by_height = loss(inputs @ planes)
        gradient = inputs.T @ by_height / len(inputs)
        normals = planes[:-1]
        entries, groups = np.sqrt(normals**2 + 1e-6), np.sqrt((normals**2).sum(axis=0) + 1e-6)
        gradient[:-1] += normals * (ENTRY_PENALTY / entries + GROUP_PENALTY / groups)
        penalty = ENTRY_PENALTY * entries.sum() + GROUP_PENALTY * groups.sum()
        return value / len(inputs) + penalty, gradient.ravel()

    found = minimize(
        objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 120}
    )
    return np.asarray(found.x).reshape(start.shape)
