"""How far rounding in the examples can move a real term."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, floor, log10

import numpy as np

from unwritten.evaluation.program import Batch
from unwritten.learning.rules.sample import Reading, Sample

_FINEST = 9


@lru_cache(maxsize=64)
def _half_unit(sample: Sample) -> float:
    """Half of the last decimal place that the examples use."""
    values = sample.values
    exact = (d for d in range(_FINEST) if np.abs(values - values.round(d)).max() < 1e-12)
    return float(0.5 * 10.0 ** -next(exact, _FINEST))


def slack_of(readings: Sequence[Reading]) -> float:
    """The most by which the term changes if every real cell was rounded the same way."""
    slack = 0.0
    for reading in readings:
        if reading.places and isinstance(reading.span[0], float):
            sample = reading.sample
            real = np.concatenate([np.full(v.size, v.real) for v in sample.instance.variables])
            slack = max(slack, 1e-9)
            if real.any():
                first = sample.values[:, :1]
                moved = np.hstack([first, first + _half_unit(sample) * real[:, None]])
                before, after = reading.of(Batch(moved)).T
                slack = max(slack, float(np.abs(after - before).max()))
    return slack


def rounded_outward(most: float, slack: float) -> float:
    """The roundest upper bound that differs from the highest value seen by rounding alone."""
    coarsest = -floor(log10(max(abs(most), slack))) - 1
    for decimals in range(coarsest, _FINEST + 1):
        bound = round(ceil((most - slack) * 10.0**decimals - 1e-9) / 10.0**decimals, decimals)
        if bound <= most + slack:
            return int(bound) if bound.is_integer() else bound
    return most
