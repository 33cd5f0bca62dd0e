"""The schedules that a planner could have had instead, with one small change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Variable
from unwritten.language.nodes import Node
from unwritten.learning.breaches import Breaches
from unwritten.learning.rules.sampling.edits import Editor, Extent
from unwritten.solving.drafts import Draft, entered, given_of

_MOST_CHANGED = 16
_ROUNDS = 24


class Neighbours(NamedTuple):
    values: Array
    """As (cell, neighbour)."""
    example: Array
    """The example that each was made from."""
    weight: Array
    """Neighbours that change the same cells share one vote."""


def neighbours(
    instance: Instance, rules: Sequence[Node], wanted: int, rng: np.random.Generator
) -> Neighbours:
    """Up to `wanted` changes to the instance's solutions that break no rule.

    Each change is as likely as its reverse, so without preferences nothing would tell an example
    from its neighbour.
    """
    examples, breaches = instance.solutions.values, Breaches(instance)
    allowed, fixed = breaches(rules, examples), _fixed(instance)
    edits = [(v, edit) for v in instance.variables for edit in _edits(v, rng)]
    found: dict[tuple[int, bytes], Array] = {}
    for _ in range(_ROUNDS):
        for variable, edit in edits:
            owners = rng.integers(examples.shape[1], size=max(8, wanted // len(edits)))
            before = examples.take(owners, axis=1)
            after, cells = before.copy(), instance.cells_of(variable.name)
            after[cells] = edit(before[cells])
            changed = after != before
            sizes = np.count_nonzero(changed, axis=0)
            usable = (sizes > 0) & (sizes <= _MOST_CHANGED) & ~(changed & fixed[:, owners]).any(0)
            after, owners = after.compress(usable, axis=1), owners[usable]
            if len(owners):
                valid = (breaches(rules, after) <= allowed[:, owners]).all(axis=0)
                for owner, column in zip(owners[valid].tolist(), after.T[valid], strict=True):
                    found[owner, column.tobytes()] = column
        if len(found) >= wanted:
            break
    kept = rng.permutation(len(found))[:wanted]
    owners = np.array([owner for owner, _ in found], np.intp)[kept]
    values = np.array(list(found.values()), examples.dtype).reshape(-1, instance.size)[kept].T
    return Neighbours(np.ascontiguousarray(values), owners, _votes(values, examples, owners))


def _fixed(instance: Instance) -> Array:
    """The cells of each example that nobody chose: given, entered beforehand, or left open."""
    examples = instance.solutions
    unknown = np.zeros(examples.values.shape, bool) if examples.open is None else examples.open
    inputs = entered(instance, Draft(examples.values, unknown))
    return np.asarray(unknown | inputs | ~given_of(instance).open[:, None])


def _edits(variable: Variable, rng: np.random.Generator) -> Iterator[Callable[[Array], Array]]:
    editor = Editor(variable, np.zeros((*variable.shape, 1)), rng)
    extents: tuple[Extent, ...] = ("one", "two", "stretch")
    cell = extents[:1] * len(variable.shape)
    codes = np.flatnonzero([text not in variable.inputs for text in variable.labels or ()])

    def assign(tensor: Array) -> Array:
        count = (tensor.shape[-1],)
        if variable.real:
            drawn: Array = rng.uniform(variable.low, variable.high, count)
        elif len(codes):
            drawn = rng.choice(codes, count)
        else:
            drawn = rng.integers(int(variable.low), int(variable.high) + 1, count)
        return np.where(editor.mask(cell, tensor), drawn, tensor)

    yield assign
    for axis in (axis for axis, length in enumerate(variable.shape) if length > 1):
        choices: list[tuple[Extent, ...]] = [
            ("all",) if other == axis or length == 1 else extents
            for other, length in enumerate(variable.shape)
        ]
        for region in product(*choices):
            yield partial(editor.move, editor.swap, axis, region)


def _votes(values: Array, examples: Array, owners: Array) -> Array:
    cells, columns = np.nonzero(values != examples[:, owners])
    _, spot, crowd = np.unique(
        cells * examples.shape[1] + owners[columns], return_inverse=True, return_counts=True
    )
    return np.asarray(np.bincount(columns) / np.bincount(columns, crowd[spot]))
