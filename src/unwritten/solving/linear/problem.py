"""Bounded unknowns and conditional linear inequalities: what HiGHS and z3 are both given."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal, NamedTuple

from unwritten.data.arrays import Array

_SLIP = 1e-6


@dataclass(frozen=True, eq=False)
class Sum:
    """A weight for each of some unknowns, and a constant."""

    weights: dict[int, float] = field(default_factory=dict)
    constant: float = 0

    @staticmethod
    def of(parts: Iterable[Sum | float]) -> Sum:
        weights: dict[int, float] = {}
        constant: float = 0
        for part in parts:
            if isinstance(part, Sum):
                for unknown, weight in part.weights.items():
                    weights[unknown] = weights.get(unknown, 0) + weight
            constant = _decimal_sum(constant, part.constant if isinstance(part, Sum) else part)
        return Sum({unknown: weight for unknown, weight in weights.items() if weight}, constant)

    def __add__(self, other: Sum | float) -> Sum:
        return Sum.of((self, other))

    def __sub__(self, other: Sum | float) -> Sum:
        return self + -other

    def __rsub__(self, other: float) -> Sum:
        return -self + other

    def __neg__(self) -> Sum:
        return self * -1

    def __mul__(self, factor: float) -> Sum:
        weights = {unknown: weight * factor for unknown, weight in self.weights.items() if factor}
        return Sum(weights, self.constant * factor)


def _decimal_sum(one: float, other: float) -> float:
    """As the numbers were written: 1000000.1 less a million is 0.1, and not a little less."""
    if one and other and (one % 1 or other % 1) and math.isfinite(one + other):
        return float(Decimal(str(one)) + Decimal(str(other)))
    return one + other


class Row(NamedTuple):
    """`total >= 0`, `> 0` or `== 0`. It need not hold where `unless`, a count, is 1 or more."""

    total: Sum
    equal: bool = False
    unless: Sum | None = None
    strict: bool = False


@dataclass
class Problem:
    lows: list[float] = field(default_factory=list)
    highs: list[float] = field(default_factory=list)
    wholes: list[bool] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def real(self, low: float, high: float) -> Sum:
        return self.unknown(low, high, whole=False)

    def whole(self, low: float, high: float) -> Sum:
        return self.unknown(low, high, whole=True)

    def unknown(self, low: float, high: float, *, whole: bool) -> Sum:
        self.lows.append(low)
        self.highs.append(high)
        self.wholes.append(whole)
        return Sum({len(self.lows) - 1: 1})

    def require(self, total: Sum, unless: Sum | None = None, *, strict: bool = False) -> None:
        """Ask that the total be at least 0, or above it if `strict`."""
        self.rows.append(Row(total, False, unless, strict))

    def require_zero(self, total: Sum, unless: Sum | None = None) -> None:
        if unless is None:
            self.rows.append(Row(total, True))
        else:
            self.rows += [Row(total, False, unless), Row(-total, False, unless)]

    def reach(self, total: Sum) -> tuple[float, float]:
        """The least and the greatest value that the bounds of its unknowns allow."""
        low = high = total.constant
        for unknown, weight in total.weights.items():
            ends = weight * self.lows[unknown], weight * self.highs[unknown]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def width(self, total: Sum) -> float:
        low, high = self.reach(total)
        return high - low

    @property
    def is_strict(self) -> bool:
        return any(row.strict for row in self.rows)

    def closed(self) -> Problem:
        """With `>=` for each `>`, which loses no solution."""
        return replace(self, rows=[row._replace(strict=False) for row in self.rows])

    def admits(self, found: Found) -> bool:
        """Whether there is a point, and it keeps the rows in their own units."""
        if found.values is None:
            return False
        values = found.values.tolist()
        for total, equal, unless, strict in self.rows:
            if unless is None or found[unless] < 0.5:
                terms = [total.constant, *(w * values[k] for k, w in total.weights.items())]
                height, slip = sum(terms), _SLIP * max(1, *map(abs, terms))
                if height < -slip or (equal and height > slip) or (strict and height <= 0):
                    return False
        return True

    def moves_in_steps(self, total: Sum) -> bool:
        """Whether it differs from its constant by whole numbers only."""
        return all(self.wholes[k] and weight % 1 == 0 for k, weight in total.weights.items())

    def is_whole(self, total: Sum) -> bool:
        return self.moves_in_steps(total) and total.constant % 1 == 0

    def copy(self) -> Problem:
        return Problem([*self.lows], [*self.highs], [*self.wholes], [*self.rows])


@dataclass(frozen=True)
class Found:
    """What a solver made of a problem. "feasible" and "unknown" mean that time ran out."""

    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    values: Array | None = None

    def __bool__(self) -> bool:
        return self.values is not None

    def __getitem__(self, total: Sum) -> float:
        values = self.values
        assert values is not None
        return float(sum(w * values[k] for k, w in total.weights.items()) + total.constant)
