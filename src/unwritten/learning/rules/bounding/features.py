"""The numbers that describe an instance, from which bounds are built."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import log2
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.scope import Scope
from unwritten.language.build import minus, plus, times
from unwritten.language.nodes import Arithmetic, Const, Extreme, Node, Param, Size
from unwritten.learning.rules.grammar.survey import Survey


class Feature(NamedTuple):
    node: Node
    values: tuple[float, ...]
    """Its value in each instance."""
    cost: float
    given: str | None = None
    """The parameter, where the user supplied this number and no shape repeats it."""
    in_formulas: bool = True
    """Whether a bound may be computed from it. No planner's limit is "the days, less 30"."""

    @property
    def varies(self) -> bool:
        return len(set(self.values)) > 1


def constant_cost(value: float) -> float:
    if isinstance(value, float) and not value.is_integer():
        return 1 + log2(10) * len(f"{abs(value):.6g}".replace(".", "").strip("0"))
    return 1 + log2(1 + abs(value))


def shapes_and_parameters(survey: Survey) -> dict[Node, tuple[float, ...]]:
    """The features of the COUNT-CP paper, with the ends of the domains."""
    nodes: list[Node] = [dim.size for v in survey.variables for dim in survey.dims[v.name]]
    nodes += (Extreme(v.name, "highest") for v in survey.variables if not v.labels and not v.real)
    nodes += map(Param, survey.scalars)
    scopes = [Scope(instance) for instance in survey.instances]
    return {node: tuple(scope.value(node).item() for scope in scopes) for node in nodes}


class Features:
    """The simple features, and the small formulas over them that give certain values."""

    def __init__(self, survey: Survey) -> None:
        found = shapes_and_parameters(survey)
        if survey.timeline and not survey.variables[0].labels:
            del found[survey.timeline.size]  # A league has as many rounds as it takes.
        structural = {v for node, v in found.items() if isinstance(node, Size)}
        self.naming = 1 + log2(max(2, len(set(found.values()))))
        self.simple: list[Feature] = []
        for node, values in found.items():
            varies = len(set(values)) > 1
            if isinstance(node, Param):
                repeats = varies and values in structural
                given = None if repeats else node.name
                self.simple.append(Feature(node, values, self.naming + repeats / 4, given))
            elif varies or not (isinstance(node, Extreme) or survey.first.kind == "schedule"):
                # A size that never changed is more likely to equal a bound by accident.
                self.simple.append(
                    Feature(
                        node,
                        values,
                        self.naming + 1.5 * (not varies) + isinstance(node, Extreme) / 8,
                        in_formulas=survey.first.kind != "schedule",
                    )
                )
        self._exact: dict[tuple[float | None, ...], list[Feature]] = {}

    @cached_property
    def negated(self) -> list[Feature]:
        """The supplied numbers, for a difference that the grammar takes the other way round."""
        return [
            f._replace(node=times(-1, f.node), values=tuple(-value for value in f.values))
            for f in self.simple
            if f.given
        ]

    def equal_to(self, wanted: tuple[float | None, ...]) -> list[Feature]:
        """Formulas with just these values. None stands where any value would do."""
        if wanted not in self._exact:
            found = [*self._scaled(wanted), *self._combined(wanted)]
            self._exact[wanted] = sorted(found, key=lambda feature: feature.cost)[:2]
        return self._exact[wanted]

    def _scaled(self, wanted: tuple[float | None, ...]) -> Iterator[Feature]:
        """a * f + b, and f // a + b."""
        known = [k for k, value in enumerate(wanted) if value is not None]
        for feature in self._whole:
            f = feature.values
            for a in (-1, 2, 3, 4, -2, 5, 6, 7):
                forms = [(times(a, feature.node), [a * v for v in f], 1 + log2(abs(a)))]
                if 2 <= a <= 4:
                    forms += (
                        (_over(plus(feature.node, up), a), [(v + up) // a for v in f], a - 1 + up)
                        for up in (0, a - 1)
                    )
                for node, values, cost in forms:
                    offsets = {(wanted[k] or 0) - values[k] for k in known}
                    b = offsets.pop()
                    if not offsets and (b == 0 or len({f[k] for k in known}) > 1):
                        cost += feature.cost + (constant_cost(b) if b else 0)
                        shifted = tuple(value + b for value in values)
                        node = minus(b, feature.node) if a == -1 else plus(node, b)
                        yield Feature(node, shifted, cost)

    def _combined(self, wanted: tuple[float | None, ...]) -> Iterator[Feature]:
        """f + g, f - g, f // g, and f * g // h, where each factor may be one more or less."""
        known = [k for k, value in enumerate(wanted) if value is not None]
        goal = np.array([wanted[k] for k in known])
        if len(set(goal.tolist())) < 2 or not self._whole:
            return
        factors = self._factors
        table = np.array([factor.values for factor in factors])
        plain, below = table[: len(self._whole)], [*factors, Feature(Const(1), (), 0)]
        for combine, operator in ((plus, np.add), (minus, np.subtract)):
            sums = operator(plain[:, None], plain)
            for i, j in np.argwhere((sums[..., known] == goal).all(axis=-1)).tolist():
                f, g = factors[i], factors[j]
                yield Feature(combine(f.node, g.node), tuple(sums[i, j]), f.cost + g.cost + 1)
        with_one: Array = np.vstack([table, np.ones_like(table[0])])
        divisors = np.vstack([with_one, 2 * with_one[-1]])
        quotients = (with_one[:, None] * with_one)[:, :, None] // np.maximum(divisors, 1)
        matches = (quotients[..., known] == goal).all(axis=-1) & (divisors > 0).all(axis=-1)
        for i, j, k in np.argwhere(matches).tolist():
            f, g, h = below[i], below[j], [*below, Feature(Const(2), (), 1)][k]
            if i <= j and i < len(factors):
                node = times(f.node, g.node)
                node = node if h.node == Const(1) else Arithmetic("//", node, h.node)
                yield Feature(node, tuple(quotients[i, j, k]), f.cost + g.cost + h.cost + 1)

    @cached_property
    def _whole(self) -> list[Feature]:
        """The cheapest few whole-number features, one for each set of values."""
        distinct: dict[tuple[float, ...], Feature] = {}
        for feature in sorted(self.simple, key=lambda feature: feature.cost):
            whole = all(isinstance(value, int) and abs(value) < 2**20 for value in feature.values)
            if whole and feature.in_formulas:
                distinct.setdefault(feature.values, feature)
        return list(distinct.values())[:10]

    @cached_property
    def _factors(self) -> list[Feature]:
        return [
            Feature(plus(f.node, step), tuple(v + step for v in f.values), f.cost + abs(step))
            for step in (0, -1, 1)
            for f in self._whole
        ]


def _over(node: Node, divisor: int) -> Node:
    return Arithmetic("//", node, Const(divisor))
