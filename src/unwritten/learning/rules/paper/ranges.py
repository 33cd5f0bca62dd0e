"""The least and the greatest value of each expression in a group, without listing its pairs.

Members come as intervals, so one function measures examples and does interval arithmetic over
domains. A member with no known value is the empty interval from +inf to -inf.
"""

from __future__ import annotations

from typing import Literal, TypeAlias, assert_never

import numpy as np

from unwritten.data.arrays import Array

Operation: TypeAlias = Literal["x", "sum", "x + y", "y - x", "|y - x|"]
"""The paper's expressions. Of two members of a group, x is the earlier."""

ON_PAIRS: tuple[Operation, ...] = ("x + y", "y - x", "|y - x|")


def over_intervals(
    operation: Operation, low: Array, high: Array, split: int = 0
) -> tuple[Array, Array]:
    """The first axis runs over the members, and is reduced.

    With a `split`, only pairs of a member before it and a member from there on count.
    """
    if split:
        low, high = np.minimum.reduceat(low, [0, split]), np.maximum.reduceat(high, [0, split])
    match operation:
        case "x":
            return low.min(axis=0), high.max(axis=0)
        case "sum":
            return low.sum(axis=0), high.sum(axis=0)
        case "x + y":
            least = low[1:] + np.minimum.accumulate(low[:-1])
            most = high[1:] + np.maximum.accumulate(high[:-1])
            return least.min(axis=0), most.max(axis=0)
        case "y - x":
            least = low[1:] - np.maximum.accumulate(high[:-1])
            most = high[1:] - np.minimum.accumulate(low[:-1])
            return least.min(axis=0), most.max(axis=0)
        case "|y - x|":
            least, most = over_intervals("y - x", low, high)
            return np.maximum(np.maximum(least, -most), 0), np.maximum(most, -least)
        case _:
            assert_never(operation)


def over_values(
    operation: Operation, low: Array, high: Array, split: int = 0
) -> tuple[Array, Array]:
    """The same where every interval is a point or empty. Then both ends are exact."""
    if operation != "|y - x|":
        return over_intervals(operation, low, high, split)
    with np.errstate(invalid="ignore"):
        gaps = np.diff(np.sort(low, axis=0), axis=0)
    if split:
        gaps[~np.diff(np.argsort(low, axis=0) < split, axis=0)] = np.inf
    least = np.fmin.reduce(gaps, axis=0, initial=np.inf)
    most = over_intervals(operation, low, high, split)[1] if split else high.max(0) - low.min(0)
    return least, np.where(least < np.inf, most, -np.inf)
