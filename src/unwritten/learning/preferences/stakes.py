"""What hangs on the position of one plane of a program."""

from dataclasses import dataclass
from math import log

import numpy as np

from unwritten.learning.preferences.program import (
    Mask,
    Plane,
    Program,
    Reals,
    Sample,
    truths_of,
)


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


def stake_of(program: Program, position: int, sample: Sample) -> Stake:
    plane, truths = program.atoms[position], truths_of(program.atoms, sample)
    assert isinstance(plane, Plane)
    forced = truths.copy()
    verdicts = []
    for holds in (True, False):
        forced[:, position] = holds
        verdicts.append(program.scores_from(forced) >= program.threshold)
    on, off = verdicts
    wrong = int((np.where(truths[:, position], on, off) != sample.good).sum())
    odds = log(max((len(sample) - wrong + 1) / (wrong + 1), 1.5))
    return Stake(plane.inputs(sample.take(on != off)), (on == sample.good)[on != off], odds)
