"""Small pieces of a large model: a few lines, a stretch or a box of cells, the rest held still."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.solving.sat.cells import Cells
from unwritten.solving.sat.flat import Assignment, Part


class Cut(NamedTuple):
    """A way to choose cells: along which axes, and whether side by side or scattered."""

    axes: tuple[int, ...]
    together: bool


class Neighbourhoods:
    """Cuts pieces out of one part, at a cost that depends on the size of the piece alone."""

    def __init__(self, part: Part, instance: Instance, cells: Cells) -> None:
        self.part, self.cells = part, cells
        self._tensors = list(self._present(instance))
        self.size = sum(len(numbers) for numbers, _ in self._tensors)
        rank = max((len(lines) for _, lines in self._tensors), default=0)
        axes = [(k,) for k in range(rank)] + ([tuple(range(rank))] if rank != 1 else [])
        self.cuts = [Cut(chosen, together) for chosen in axes for together in (False, True)]
        self._uses: dict[int, list[int]] = defaultdict(list)
        for number, constraint in enumerate(part.constraints):
            for ref in (*constraint.refs, *constraint.when):
                self._uses[max(ref, ~ref)].append(number)
        own = {v for numbers, _ in self._tensors for k in numbers.tolist() for v in cells.of(k)}
        self._dependants: dict[int, list[int]] = defaultdict(list)
        for variable in part.domains.keys() - own:
            meaning = cells.flat.definitions.get(variable, ())
            for other in {max(ref, ~ref) for c in meaning for ref in (*c.refs, *c.when)}:
                self._dependants[other].append(variable)

    def _present(self, instance: Instance) -> Iterator[tuple[Array, list[Array]]]:
        """For each variable, its cells in this part and their lines along each axis that varies."""
        for variable in instance.variables:
            first, inside = instance.offsets[variable.name], self.part.domains.keys()
            flat = [k for k in range(variable.size) if inside & self.cells.of(first + k)]
            if flat:
                indices = np.unravel_index(flat, variable.shape or (1,))
                lines = (np.unique(index, return_inverse=True)[1] for index in indices)
                yield np.array(flat) + first, [line for line in lines if line.any()]

    def piece(self, cut: Cut, size: float, values: Assignment, chance: Random) -> Part:
        """The model over about that many cells, with all others as they are in `values`."""
        domains = self.part.domains
        cells = self._chosen(cut, size, chance.random())
        pending = [v for cell in cells for v in self.cells.of(cell) if v in domains]
        free = set(pending)
        for variable in pending:
            new = [other for other in self._dependants.get(variable, ()) if other not in free]
            free.update(new)
            pending += new
        constraints = [self.part.constraints[k] for k in sorted(self._touched(free))]
        refs = {ref for c in constraints for ref in c.refs}.union(*(c.when for c in constraints))
        variables = sorted(free.union(ref if ref >= 0 else ~ref for ref in refs))
        objective = self.part.objective
        return Part(
            {k: domains[k] if k in free else (values[k], values[k]) for k in variables},
            constraints,
            {k: objective[k] for k in variables if k in free and k in objective},
        )

    def apart(self, ones: Iterable[int], others: Iterable[int]) -> bool:
        """Whether no constraint reads variables of both kinds."""
        return self._touched(ones).isdisjoint(self._touched(others))

    def _touched(self, variables: Iterable[int]) -> set[int]:
        return set[int]().union(*(self._uses.get(variable, ()) for variable in variables))

    def _chosen(self, cut: Cut, size: float, seed: float) -> Iterator[int]:
        for numbers, lines in self._tensors:
            # Variables with like axes get the same lines. Small ones, such as totals, are all free.
            chance, chosen = Random(seed), np.ones(len(numbers), bool)
            along = [lines[k] for k in cut.axes if k < len(lines)] or lines
            for line in along if len(numbers) > max(size, 1) else ():
                length = int(line.max()) + 1
                count = length * (size / len(numbers)) ** (1 / len(along))
                count = min(max(round(count), 2), length)
                first = min(max(chance.randint(1 - count, length - 1), 0), length - count)
                some = (
                    range(first, first + count)
                    if cut.together
                    else chance.sample(range(length), count)
                )
                chosen &= np.isin(line, some)
            yield from numbers[chosen].tolist()
