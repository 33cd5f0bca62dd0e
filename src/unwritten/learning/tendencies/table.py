"""Every cost on every example, and how it changes from an example to its neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.program import chunks, ground
from unwritten.evaluation.scope import Scope
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.pooling import pooled
from unwritten.learning.tendencies.costs import Cost, costs_of, countable_measures
from unwritten.learning.tendencies.neighbours import neighbours
from unwritten.theory import Theory

_NEIGHBOURS, _FEWEST_NEIGHBOURS, _NEIGHBOUR_CELLS = 4000, 200, 1_200_000
"""For the good examples, and as many again for the worse."""

_MOST_EXAMPLES = 200
_ROWS_A_CELL = 8
"""A cost with more terms than this grows too fast with the schedule for a solver."""


@dataclass(frozen=True)
class Side:
    """The good examples, or the worse ones. There is a column for each cost."""

    levels: Array
    """A row an example, scaled to an instance of average size."""
    changes: Array
    """A row a neighbour: its costs less those of its example."""
    weight: Array
    example: Array
    """For each neighbour, its vote and the row of its example."""


@dataclass(frozen=True)
class Table:
    costs: list[Cost]
    sides: list[Side]


class _Group:
    """Examples that share one instance, followed by their neighbours."""

    def __init__(
        self, theory: Theory, instance: Instance, wanted: int, rng: np.random.Generator
    ) -> None:
        self.count, self.size = len(instance.solutions), instance.size
        self.near = neighbours(instance, [rule.formula for rule in theory.rules], wanted, rng)
        self.values = np.hstack([instance.solutions.values, self.near.values])
        self.scope = Scope(instance, most_rows=_ROWS_A_CELL * instance.size)

    def read(self, measure: Measure) -> Array:
        inner = self.scope.enter(measure.loops, measure.guard).inner
        if not inner.size:
            raise RuleError("The measure has no place here.")
        return np.hstack([part for _, part in chunks(ground(measure.term, inner), self.values)])


def tabulate(
    theory: Theory, sides: Sequence[Sequence[Instance]], rng: np.random.Generator
) -> Table:
    """Of costs that rise and fall together exactly, only the simplest is listed."""
    merged = [list(_thinned([bind(theory, i) for i in side], rng)) for side in sides]
    groups = [_groups(theory, instances, rng) for instances in merged]
    every = [group for side in groups for group in side]
    examples = sum(group.count for group in groups[0])
    cells = np.mean([group.size for group in every])
    found: dict[bytes, tuple[Cost, list[Array], list[Array]]] = {}
    for measure in countable_measures(Survey([i for side in merged for i in side])):
        try:
            readings = [group.read(measure) for group in every]
        except (RuleError, TooLargeError):
            continue
        seen = np.concatenate(
            [r[:, : g.count].ravel() for g, r in zip(every, readings, strict=True)]
        )
        for cost in costs_of(measure, seen, examples) if _varies(readings) else ():
            totals, steps = [], []
            for group, reading in zip(every, readings, strict=True):
                values = cost.of(reading)
                totals.append(values[: group.count] * (cells / group.size))
                steps.append((values[group.count :] - values[group.near.example]).astype("f4"))
            key = _course(totals, steps)
            if cost.term in theory.dropped:
                cost = replace(cost, bits=-np.inf)
            if key and (key not in found or cost.bits < found[key][0].bits):
                found[key] = cost, totals, steps
    kept = [entry for entry in found.values() if np.isfinite(entry[0].bits)]
    parts = []
    for side in groups:
        own = slice(every.index(side[0]), every.index(side[-1]) + 1)
        levels = np.array([np.concatenate(entry[1][own]) for entry in kept]).T
        changes = np.array([np.concatenate(entry[2][own]) for entry in kept]).T
        firsts = accumulate((group.count for group in side), initial=0)
        owners = np.concatenate([group.near.example + next(firsts) for group in side])
        parts.append(Side(levels, changes, np.concatenate([g.near.weight for g in side]), owners))
    return Table([cost for cost, _, _ in kept], parts)


def _varies(readings: Sequence[Array]) -> bool:
    return any(reading.min() != reading.max() for reading in readings)


def _course(levels: Sequence[Array], changes: Sequence[Array]) -> bytes | None:
    """The same for costs that differ by a factor and an offset. None for a constant."""
    differences = np.concatenate([*changes, *(part - part[0] for part in levels)])
    if not differences.any():
        differences = np.concatenate(levels) - levels[0][0]
    moved = np.flatnonzero(np.abs(differences) > 1e-9)
    if not len(moved):
        return None
    return bytes(np.round(differences / differences[moved[0]] * 1000).astype(np.int32).tobytes())


def _groups(
    theory: Theory, instances: Sequence[Instance], rng: np.random.Generator
) -> list[_Group]:
    examples = sum(len(instance.solutions) for instance in instances)
    cells = sum(len(instance.solutions) * instance.size for instance in instances)
    wanted = np.clip(_NEIGHBOUR_CELLS * examples / cells, _FEWEST_NEIGHBOURS, _NEIGHBOURS)
    each = min(wanted / examples, 2 * cells / examples)
    return [_Group(theory, i, int(np.ceil(each * len(i.solutions))), rng) for i in instances]


def _thinned(instances: Sequence[Instance], rng: np.random.Generator) -> Iterator[Instance]:
    share = min(1, _MOST_EXAMPLES / sum(len(instance.solutions) for instance in instances))
    for instance in pooled(instances):
        count = len(instance.solutions)
        chosen = rng.permutation(count)[: max(1, round(share * count))]
        yield replace(instance, solutions=instance.solutions.select(chosen))
