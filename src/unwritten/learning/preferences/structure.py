"""Learn a program from a sample by any of the three methods, and measure it on unseen rows."""

from dataclasses import dataclass

import numpy as np

from unwritten.learning.preferences.centring import centred
from unwritten.learning.preferences.exact import exact, require_tiny
from unwritten.learning.preferences.options import ProgramOptions
from unwritten.learning.preferences.program import Caps, Indices, Mask, Program, Sample
from unwritten.learning.preferences.rounding import rounded
from unwritten.learning.preferences.search.restarts import search
from unwritten.learning.preferences.two_step import two_step

HELD_OUT_SHARE = 0.2
FEWEST_HELD_OUT = 4


@dataclass(frozen=True)
class Fit:
    """A program learned from all rows, and how one learned without some rows did on those."""

    program: Program
    held_out: Mask
    """The labels of those rows. There are none if the sample is too small to spare any."""
    right: Mask


def fit_and_measure(sample: Sample, options: ProgramOptions) -> Fit:
    """Learn on four fifths of the rows, count errors on the rest, then learn on from all."""
    if options.method == "exact":
        require_tiny(sample)
    held = _held_out(sample, np.random.default_rng(options.seed))
    rest = sample.take(~held)
    if held.sum() < FEWEST_HELD_OUT or rest.good.all() or not rest.good.any():
        return Fit(fit_program(sample, options), held[:0], held[:0])
    first = fit_program(rest, options)
    right = first.accepts(sample.take(held)) == sample.good[held]
    return Fit(fit_program(sample, options, first), sample.good[held], right)


def fit_program(sample: Sample, options: ProgramOptions, start: Program | None = None) -> Program:
    """The program for a sample with both labels. `start` was learned from most of its rows."""
    random = np.random.default_rng(options.seed)
    caps, hamming = Caps(options.planes, options.depth), options.loss == "hamming"
    if options.method == "search":
        found = search(
            sample, caps, random, curves=not options.linear, start=start, executor=options.executor
        )
        program = centred(found, sample, random)
    elif options.method == "two-step":
        program = two_step(sample, caps, random, hamming=hamming, polynomial=options.polynomial)
    else:
        program = centred(exact(sample, caps, hamming=hamming), sample, random)
    return rounded(program, sample)


def _held_out(sample: Sample, random: np.random.Generator) -> Mask:
    """A share of each label's rows, drawn at random."""
    held = np.zeros(len(sample), dtype=bool)
    for label in (True, False):
        rows: Indices = random.permutation(np.flatnonzero(sample.good == label))
        held[rows[: round(HELD_OUT_SHARE * len(rows))]] = True
    return held
