"""Learn a program from a sample by any of the three methods, and measure it on unseen rows."""

from dataclasses import dataclass

import numpy as np

from unwritten.errors import InputError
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
    held_out_rows: int = 0
    held_out_errors: int = 0


def fit_and_measure(sample: Sample, options: ProgramOptions) -> Fit:
    """Learn on four fifths of the rows, count errors on the rest, then learn on from all."""
    _require_sense(options, sample)
    held = _held_out(sample, np.random.default_rng(options.seed))
    rest = sample.take(~held)
    if held.sum() < FEWEST_HELD_OUT or rest.good.all() or not rest.good.any():
        return Fit(fit_program(sample, options))
    first = fit_program(rest, options)
    return Fit(
        fit_program(sample, options, first), int(held.sum()), first.errors(sample.take(held))
    )


def fit_program(sample: Sample, options: ProgramOptions, start: Program | None = None) -> Program:
    """The program for a sample with both labels. `start` was learned from most of its rows."""
    _require_sense(options, sample)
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


def _require_sense(options: ProgramOptions, sample: Sample) -> None:
    if options.method not in ("search", "two-step", "exact"):
        raise InputError(f"The method must be search, two-step or exact, not {options.method}.")
    if options.loss not in ("constant", "hamming"):
        raise InputError(f"The loss must be constant or hamming, not {options.loss}.")
    if options.planes is not None and options.planes < 0:
        raise InputError(f"The number of planes must be 0 or more, not {options.planes}.")
    if options.depth is not None and options.depth < 1:
        raise InputError(f"The depth must be 1 or more, not {options.depth}.")
    if options.polynomial and options.method != "two-step":
        raise InputError("The polynomial variant belongs to the method two-step.")
    if options.loss == "hamming" and options.method == "search":
        raise InputError("The Hamming loss belongs to the methods two-step and exact.")
    if options.method == "exact":
        require_tiny(sample)


def _held_out(sample: Sample, random: np.random.Generator) -> Mask:
    """A share of each label's rows, drawn at random."""
    held = np.zeros(len(sample), dtype=bool)
    for label in (True, False):
        rows: Indices = random.permutation(np.flatnonzero(sample.good == label))
        held[rows[: round(HELD_OUT_SHARE * len(rows))]] = True
    return held
