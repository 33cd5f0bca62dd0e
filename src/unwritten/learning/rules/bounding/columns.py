"""What each column of a side table is a limit on.

A planner who supplies a number for each person has a reason, and one roster says too little
against null samples to find it. So the column itself is taken as data: the right measure is the one
from which its entries are easiest to predict.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.nodes import Param, Relation
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.bounding.naming import agreement
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.score.evidence import assignment_bits, by_entry

_DEAREST = 7.5
_PRIOR = 3.0
"""The bits in favour of a column being a limit on something."""

_FOR_A_WORD = 3.0
_FOR_EACH_PART = 4.0
"""The extreme of many weeks or windows lands on a small number more easily than one total does."""


class Limit(NamedTuple):
    """A column as one side of a measure."""

    column: str
    measure: Measure
    relation: Relation
    gain: float


def limits(bounds: Bounds, measures: Sequence[Measure]) -> list[Limit]:
    """Every way in which a column of a side table could be a limit, the likeliest first."""
    found = [
        limit
        for measure in (measures if bounds.survey.first.kind == "schedule" else ())
        if measure.relations and measure.cost <= _DEAREST
        for limit in _limits_on(bounds, measure)
    ]
    return sorted(found, key=lambda limit: -limit.gain)


def _limits_on(bounds: Bounds, measure: Measure) -> Iterator[Limit]:
    entries = [base.node for base in bounds.bases(measure) if isinstance(base.node, Param)]
    readings = bounds.readings(measure) if entries else None
    live = [reading for reading in readings or () if reading.places]
    spare = sum(bounds.tolerance.spare(r) for r in live) if bounds.tolerance.budget else 0
    for entry in entries if live else ():
        column, *ends = by_entry(live, entry)
        bits: dict[Relation, float] = {}
        for relation, end, sign in ((">=", 0, -1), ("<=", 1, 1)):
            wrong = np.count_nonzero(sign * ends[end] > sign * column + 1e-9)
            if relation in measure.relations and wrong <= min(spare, len(column) // 4):
                ceiling = max(sign * reading.span[end] for reading in live)
                bits[relation] = _predicted(sign * column, sign * ends[end], ceiling) - 3 * wrong
        if len(bits) == 2:
            bits["=="] = max(bits.values()) + 0.5
        for side, saved in bits.items():
            named = _FOR_A_WORD * agreement(entry.name, measure.term, side)
            price = 1.5 * measure.cost + _FOR_EACH_PART * (len(measure.loops) > len(entry.at))
            yield Limit(entry.name, measure, side, _PRIOR + saved + named - price)


def _predicted(column: Array, tops: Array, ceiling: float) -> float:
    """The bits saved in stating a column of upper limits, once the highest values are known."""
    tops = np.minimum(tops, column)
    bits = assignment_bits(column, tops)
    # What the limits are: each lies at the highest value under it, or a few steps beyond.
    whole = (tops % 1 == 0).all()
    step = max(1, np.gcd.reduce(tops.astype(np.int64))) if whole else np.ptp(tops) / 50 + 1e-9
    step = min(step, max(whole, np.abs(column).max() / 16, 1e-9))
    steps = np.floor((column - tops) / step)
    for limit in np.unique(column):
        if limit >= ceiling:
            bits += 1 if limit == ceiling else -1
        else:
            gap = steps[column == limit].min()
            bits += max(-1, log2((abs(limit) / step + 2) / (gap + 1)) - 1)
    # A wall has many standing at it. Limits of nothing at all were counted above.
    standing = np.count_nonzero((steps == 0) & (column != 0) & (column < ceiling))
    return bits + 2 * log2(max(1, int(standing)))
