"""Products and quotients of unknowns in linear terms, by writing one factor in binary."""

from __future__ import annotations

import math

from unwritten.errors import RuleError
from unwritten.solving.linear.problem import Found, Problem, Sum

BITS = 8
"""A real factor gets this many digits. What they leave of the product is bounded, not exact."""


class Products:
    """Exact where a factor is whole. Otherwise no solution is lost, and `pin` makes it exact."""

    def __init__(self, problem: Problem, widths: dict[int, float]) -> None:
        self.problem, self.widths = problem, widths
        self.loose: list[tuple[Sum, Sum, Sum]] = []
        """Two factors and their product, wherever that is only bounded."""
        self._made: dict[tuple[object, ...], Sum] = {}

    def product(self, left: Sum, right: Sum) -> Sum:
        key = ("*", *map(_key, (left, right)))
        if key not in self._made:
            self._made[key] = self._product(*sorted((left, right), key=self._digits))
        return self._made[key]

    def ratio(self, above: Sum, below: Sum) -> Sum:
        key = ("/", *map(_key, (above, below)))
        if key not in self._made:
            ends = [a / b for a in self.problem.reach(above) for b in self._divisor_reach(below)]
            self._made[key] = self._quantity(min(ends), max(ends), whole=False)
            self.problem.require_zero(self._product(below, self._made[key]) - above)
        return self._made[key]

    def divided(self, above: Sum, below: Sum) -> tuple[Sum, Sum]:
        """The quotient, rounded down, and the remainder of two whole numbers."""
        problem = self.problem
        ends = [a // b for a in problem.reach(above) for b in self._divisor_reach(below)]
        quotient = problem.whole(min(ends), max(ends))
        remainder = above - self.product(below, quotient)
        sign = 1 if problem.reach(below)[0] > 0 else -1
        problem.require(remainder * sign)
        problem.require((below - remainder) * sign - 1)
        return quotient, remainder

    def pin(self, problem: Problem, found: Found) -> None:
        """Hold one factor of each loose product where it was found, which leaves it linear."""
        for left, right, product in self.loose:
            problem.require_zero(left - found[left])
            problem.require_zero(product - right * found[left])

    def _divisor_reach(self, below: Sum) -> tuple[float, float]:
        low, high = self.problem.reach(below)
        if low <= 0 <= high:
            raise RuleError(f"It divides by something that can be zero, between {low} and {high}.")
        return low, high

    def _digits(self, factor: Sum) -> float:
        low, high = self.problem.reach(factor)
        if low == high or self.problem.moves_in_steps(factor):
            return round(high - low).bit_length()
        return math.inf

    def _quantity(self, low: float, high: float, *, whole: bool) -> Sum:
        unknown = self.problem.unknown(low, high, whole=whole)
        if not whole or high - low > 2**BITS:
            self.widths.update(dict.fromkeys(unknown.weights, high - low))
        return unknown

    def _product(self, left: Sum, right: Sum) -> Sum:
        problem, exact = self.problem, self._digits(left) < math.inf
        (low, high), (least, most) = problem.reach(left), problem.reach(right)
        if low == high:
            return right * low
        digits, step = (int(self._digits(left)), 1) if exact else (BITS, (high - low) / 2**BITS)
        spelt, parts = [Sum({}, low)], [right * low]
        for digit in range(digits):
            on, part = problem.whole(0, 1), problem.real(min(least, 0), max(most, 0))
            self._enclose(on, right, part)
            spelt.append(on * (step * 2**digit))
            parts.append(part * (step * 2**digit))
        if not exact:
            rest, part = problem.real(0, 1), problem.real(min(least, 0), max(most, 0))
            self._enclose(rest, right, part)
            spelt.append(rest * step)
            parts.append(part * step)
        problem.require_zero(left - Sum.of(spelt))
        ends = [a * b for a in (low, high) for b in (least, most)]
        whole = problem.is_whole(left) and problem.is_whole(right)
        product = self._quantity(min(ends), max(ends), whole=whole)
        problem.require_zero(product - Sum.of(parts))
        self.loose += [] if exact else [(left, right, product)]
        return product

    def _enclose(self, share: Sum, factor: Sum, product: Sum) -> None:
        """McCormick's envelope for a share between 0 and 1, which is exact at both ends."""
        least, most = self.problem.reach(factor)
        self.problem.require(product - share * least)
        self.problem.require(share * most - product)
        self.problem.require(product - factor + (1 - share) * most)
        self.problem.require(factor - (1 - share) * least - product)


def _key(total: Sum) -> tuple[object, ...]:
    return *sorted(total.weights.items()), total.constant
