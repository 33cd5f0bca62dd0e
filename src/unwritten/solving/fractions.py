"""Real weights as whole numbers, for solvers that know no others."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from unwritten.evaluation.kernels import ROUNDING
from unwritten.limits import EXACT_INTEGER

Exact: TypeAlias = int | Fraction

_FINEST = 10**9


@lru_cache(maxsize=2**12)
def _simplest(number: float) -> Exact:
    fraction = Fraction(number)
    for largest in (10**3, 10**6, 10**12):
        if math.isclose(near := fraction.limit_denominator(largest), number, rel_tol=1e-12):
            return near.numerator if near.denominator == 1 else near
    return fraction


def exact(number: float) -> Exact:
    """The fraction that a number stands for: a tenth for 0.1, a third for 1 / 3."""
    return _simplest(number) if isinstance(number, float) else int(number)


def magnitude(numbers: Iterable[Exact]) -> Exact:
    return max((max(number, -number) for number in numbers), default=0)


def whole_multiples(numbers: Sequence[Exact]) -> tuple[list[int], Exact]:
    """The numbers times one positive factor, and the factor.

    They are exact where a factor of modest size allows it, and else right to nine digits.
    """
    factor: Exact = math.lcm(*(number.denominator for number in numbers))
    if factor == 1:
        return list(map(int, numbers)), 1
    largest = magnitude(numbers)
    if factor * largest > _FINEST * 1000:
        factor = Fraction(_FINEST) / largest
    return [round(number * factor) for number in numbers], factor


def whole_comparison(
    numbers: Sequence[Exact], reach: Callable[[], Iterable[Exact]]
) -> tuple[list[int], int]:
    """Whole multiples of the numbers in a sum, and how far from zero the sum still counts as zero.

    Rounded weights would miss an equality that the evaluator sees. So they get all the digits
    that the sum's reach leaves room for, and a little of the evaluator's allowance.
    """
    wholes, factor = whole_multiples(numbers)
    if factor == 1 or all(number * factor % 1 == 0 for number in numbers):
        return wholes, 0
    factor = max(factor, Fraction(EXACT_INTEGER) / magnitude([*reach(), *numbers]))
    wholes = [round(number * factor) for number in numbers]
    return wholes, int(magnitude(wholes) * ROUNDING / 10)
