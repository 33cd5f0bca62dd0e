"""A quick look at a measure: where do other assignments do what the examples never do?

No bound can be broken more often than that, so most measures need no bounds fitted at all.
"""

from __future__ import annotations

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.program import Batch
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.sample import Reading
from unwritten.learning.rules.tolerance import PLAIN

_NOWHERE = np.zeros((1, 1), bool)


def outside(bounds: Bounds, reading: Reading, batch: Batch) -> Array | None:
    """As (place, assignment). None if the measure is a formula that the examples refute."""
    measure, values, tolerance = reading.measure, reading.values, bounds.tolerance
    spare = tolerance.spare(reading)
    if not measure.relations:
        holds = values.all(axis=0) if tolerance.budget else values
        hopeless = holds.size - np.count_nonzero(holds) > spare
        return (
            None if hopeless and not (tolerance.budget and holds.size == 1) else ~reading.of(batch)
        )
    found = reading.of(batch)
    low, high = _envelope(bounds, reading, spare)
    beyond = found > high if "<=" in measure.relations else found < low
    if "<=" in measure.relations and ">=" in measure.relations:
        beyond |= found < low
    if "!=" in measure.relations and values.dtype.kind == "i":
        beyond |= _unseen(values, found, spare)
        for base in bounds.bases(measure) if measure.cost <= PLAIN else ():
            column = reading.scope.column(base.node)[:, None]
            if column.dtype.kind == "i":
                beyond |= _unseen(values - column, found - column, spare)
    return beyond


def _envelope(bounds: Bounds, reading: Reading, spare: int) -> tuple[Array, Array]:
    """The tightest that any bound could be: one number, or a column with one for each place."""
    values, bases = reading.values, bounds.bases(reading.measure)
    if not bases:
        return bounds.tolerance.extremes(reading, values)
    low, high = bounds.tolerance.ends(reading, values)
    plain = reading.measure.cost <= PLAIN
    given = [reading.scope.column(base.node) for base in bases if base.given]
    if (plain and given) or ((plain or values.shape[1] > 1) and (low == high).all()):
        return low[:, None], high[:, None]
    if not given:
        return low.min(), high.max()
    table = np.array(given)
    floors = table[np.count_nonzero(table > low, axis=1) <= spare].max(axis=0, initial=low.min())
    ceilings = table[np.count_nonzero(table < high, axis=1) <= spare].min(
        axis=0, initial=high.max()
    )
    return floors[:, None], ceilings[:, None]


def _unseen(values: Array, found: Array, spare: int) -> Array:
    """Which of `found` fall in a gap between the values, if these are dense enough to tell."""
    least = int(values.min())
    if int(values.max()) - least > min(10_000, values.size // 4):
        return _NOWHERE
    rare = np.bincount(np.subtract(values, least, dtype=np.intp).ravel()) <= spare
    rare[0] = rare[-1] = False
    if not rare.any():
        return _NOWHERE
    return rare.take(np.subtract(found, least, dtype=np.intp), mode="clip")
