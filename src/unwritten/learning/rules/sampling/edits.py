"""Small random changes to many assignments at once. The last axis of a tensor runs over them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, product
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Variable

Extent: TypeAlias = Literal["one", "two", "stretch", "tail", "all"]
"""Which positions along an axis an edit touches."""


FRESH = 3.0
"""The keenness of an edit that gives a line new values, which no moving them about could."""

_LUMPY = 0.0
"""That of one that cannot be undone, and so would leave the chains more regular than chance."""


class Edit(NamedTuple):
    apply: Callable[[Array], Array]
    wide: bool = False
    """Whether it moves whole lines or values, and so is often a mere symmetry."""
    keenness: float = 1
    """How much more often than others it is tried, if it gets through as often."""


class Editor:
    """The edits for tensors of one shape, with values like those in some examples."""

    def __init__(self, variable: Variable, examples: Array, rng: np.random.Generator) -> None:
        self.variable, self.examples, self.rng = variable, examples, rng
        self.shape = examples.shape[:-1]
        self._steps = [np.arange(n)[:, None] for n in self.shape]

    def edits(self) -> Iterator[Edit]:
        axes = [axis for axis, n in enumerate(self.shape) if n > 1]
        cell, everything = self._throughout("one"), self._throughout("all")
        lines = [_but(cell, axis, "all") for axis in axes]
        yield Edit(partial(self.assign, cell), keenness=FRESH)
        yield from self.moves()
        for axis, line in zip(axes, lines, strict=True):
            stretch = _but(cell, axis, "stretch")
            yield Edit(partial(self.copy, line if len(axes) > 1 else stretch))
            if len(axes) == 1:
                yield Edit(partial(self.assign, stretch), keenness=FRESH)
                yield Edit(partial(self.relabel, stretch), keenness=FRESH)
            if len(axes) > 2:
                yield Edit(partial(self.copy, _but(everything, axis, "one")))
        if len(axes) > 1:
            yield Edit(self.swap_any)
        binary = self.variable.high - self.variable.low == 1 and not self.variable.real
        if binary and self.variable.low == 0 and self.examples.mean() < 0.1:
            yield from (Edit(partial(self.slide, axis)) for axis in axes)
        if axes and not self.variable.real:
            yield Edit(partial(self.relabel, everything), wide=True)
            for line in lines if len(axes) > 1 and not binary else ():
                yield Edit(partial(self.relabel, line))
        if self.variable.real:
            yield Edit(self.blend)
        if not self.variable.labels and not binary:
            yield Edit(partial(self.nudge, cell))
            for some in (part for k in (1, 2) for part in combinations(axes, k)):
                yield Edit(partial(self.nudge, tuple(_two(cell, some))))
            for region in lines if len(axes) > 1 else [_but(cell, a, "stretch") for a in axes]:
                yield Edit(partial(self.nudge, region))
            if axes:
                yield Edit(partial(self.nudge, everything), wide=True)

    def moves(self) -> Iterator[Edit]:
        """The edits that only move values about, and so suit several variables at once."""
        for axis in (axis for axis, n in enumerate(self.shape) if n > 1):
            choices: list[tuple[Extent, ...]] = [
                ("all",) if other == axis or n == 1 else ("one", "all")
                for other, n in enumerate(self.shape)
            ]
            for region in product(*choices):
                wide = "one" not in region and len(region) > 1
                yield Edit(partial(self.move, self.swap, axis, region), wide)
                if region.count("one") in (0, len(region) - 1) and self.shape[axis] > 2:
                    yield Edit(partial(self.move, self.shuffle, axis, region), wide)
                if wide:
                    yield Edit(partial(self.move, self.repeat, axis, region), keenness=_LUMPY)
                for other in (k for k, extent in enumerate(region) if extent == "one"):
                    for extent in ("two", "stretch") if self.shape[other] > 2 else ():
                        yield Edit(partial(self.move, self.swap, axis, _but(region, other, extent)))
        for one, other in combinations(range(len(self.shape)), 2):
            if self.shape[one] == self.shape[other] > 1:
                yield Edit(partial(self.rename, one, other), wide=True)
                pair = _but(_but(self._throughout("all"), one, "one"), other, "one")
                line = _but(self._throughout("one"), other, "all")
                for extents in (pair, line):
                    yield Edit(partial(self.mirror, one, other, extents), keenness=FRESH)

    def random(self, *shape: int) -> Array:
        """Values as the examples have them, with some from the whole domain."""
        low, high, rng = self.variable.low, self.variable.high, self.rng
        seen = self.examples.ravel()[self._below(self.examples.size, *shape)]
        spread = rng.random(shape) * (high - low + (not self.variable.real))
        anywhere = low + (spread if self.variable.real else spread.astype(np.int64))
        sparse = self.variable.labels or (high - low == 1 and self.examples.mean() < 0.1 + low)
        usual = rng.random(shape) > (0.02 if sparse else 0.5)
        return np.where(usual, seen, anywhere.astype(seen.dtype))

    def assign(self, region: Sequence[Extent], tensor: Array) -> Array:
        return np.where(self.mask(region, tensor), self.random(tensor.shape[-1]), tensor)

    def copy(self, region: Sequence[Extent], tensor: Array) -> Array:
        """The same cells of another example."""
        return np.where(self.mask(region, tensor), self._others(tensor), tensor)

    def blend(self, tensor: Array) -> Array:
        share = self.rng.random(tensor.shape[-1]) * 1.5 - 0.75
        return np.asarray(tensor + share * (self._others(tensor) - tensor))

    def relabel(self, region: Sequence[Extent], tensor: Array) -> Array:
        a, b = self.random(2, tensor.shape[-1])
        b = np.where(a == b, self.random(len(a)), b)
        swapped = np.where(tensor == a, b, np.where(tensor == b, a, tensor))
        return np.where(self.mask(region, tensor), swapped, tensor)

    def nudge(self, region: Sequence[Extent], tensor: Array) -> Array:
        """A little more or less. What one of "two" gains the other loses, so sums stay."""
        count, low, high = tensor.shape[-1], self.variable.low, self.variable.high
        if self.variable.real:
            change = self.rng.normal(size=count) * self.examples.std() / 2
        else:
            change = self._below(2, count) * 2 - 1
        for axis, extent in enumerate(region):
            steps = self._steps[axis]
            if extent == "two":
                a, b = self._pair(axis, count)
                change = change * self._along(axis, (steps == a) * 1 - (steps == b))
            elif extent != "all":
                change = change * self._along(axis, self._positions(axis, extent, count))
        nudged = tensor + change
        # Stopping short at the ends of the domain would pile values up there.
        inside = ((nudged >= low) & (nudged <= high)).reshape(-1, count).all(axis=0)
        return np.where(inside, nudged, tensor).astype(tensor.dtype, copy=False)

    def move(
        self, order: Callable[[int, int], Array], axis: int, region: Sequence[Extent], tensor: Array
    ) -> Array:
        moved = _reordered(tensor, axis, order(axis, tensor.shape[-1]))
        whole = all(extent == "all" for extent in region)
        return moved if whole else np.where(self.mask(region, tensor), moved, tensor)

    def swap_any(self, tensor: Array) -> Array:
        flat, chains = tensor.reshape(-1, tensor.shape[-1]).copy(), np.arange(tensor.shape[-1])
        a, b = self._below(len(flat), 2, len(chains))
        flat[a, chains], flat[b, chains] = flat[b, chains], flat[a, chains]
        return flat.reshape(tensor.shape)

    def slide(self, axis: int, tensor: Array) -> Array:
        """One of the few ones moves along an axis. A blind swap would seldom touch any."""
        ones, moved = np.flatnonzero(tensor), tensor.copy()
        drawn = ones[self._below(len(ones), 3 * tensor.shape[-1])] if len(ones) else ones
        one_each = drawn[np.unique(drawn % tensor.shape[-1], return_index=True)[1]]
        here = np.unravel_index(one_each, tensor.shape)
        there = (*here[:axis], self._below(self.shape[axis], len(one_each)), *here[axis + 1 :])
        moved[here], moved[there] = tensor[there], tensor[here]
        return moved

    def rename(self, one: int, other: int, tensor: Array) -> Array:
        """Two members change places, on both axes that run over them."""
        order = self.swap(one, tensor.shape[-1])
        return _reordered(_reordered(tensor, one, order), other, order)

    def mirror(self, one: int, other: int, region: Sequence[Extent], tensor: Array) -> Array:
        """Some cells change places with their images in the diagonal."""
        chosen = self.mask(region, tensor)
        return np.where(chosen | chosen.swapaxes(one, other), tensor.swapaxes(one, other), tensor)

    def swap(self, axis: int, count: int) -> Array:
        (a, b), steps = self._pair(axis, count), self._steps[axis]
        return np.where(steps == a, b, np.where(steps == b, a, steps))

    def repeat(self, axis: int, count: int) -> Array:
        (a, b), steps = self._pair(axis, count), self._steps[axis]
        return np.where(steps == a, b, steps)

    def shuffle(self, axis: int, count: int) -> Array:
        """A stretch reversed or turned, or three positions in a cycle."""
        steps, (a, b) = self._steps[axis], self._pair(axis, count)
        first, last, third = np.minimum(a, b), np.maximum(a, b), self._below(len(steps), count)
        kind = self._below(4, count)
        turned = first + (steps - first + np.where(kind, 1, -1)) % (last - first + 1)
        inside = (steps >= first) & (steps <= last)
        stretch = np.where(inside, np.where(kind == 2, first + last - steps, turned), steps)
        swapped = np.where(steps == a, b, np.where(steps == b, a, steps))
        cycled = np.where(swapped == a, third, np.where(swapped == third, a, swapped))
        return np.where(kind == 3, cycled, stretch)

    def mask(self, region: Sequence[Extent], tensor: Array) -> Array:
        parts = [
            self._along(axis, self._positions(axis, extent, tensor.shape[-1]))
            for axis, extent in enumerate(region)
            if extent != "all"
        ]
        return reduce(np.logical_and, parts) if parts else np.asarray(True)

    def _throughout(self, extent: Extent) -> tuple[Extent, ...]:
        return (extent,) * len(self.shape)

    def _positions(self, axis: int, extent: Extent, count: int) -> Array:
        steps = self._steps[axis]
        if extent == "two":
            a, b = self._pair(axis, count)
            return np.asarray((steps == a) | (steps == b))
        first = self._below(len(steps), count)
        if extent == "one":
            return np.asarray(steps == first)
        if extent == "tail":
            return np.asarray(steps >= first)
        length = 2 + (self.rng.random(count) ** 3 * min(len(steps), 28)).astype(np.intp)
        first -= length // 2
        return np.asarray((steps >= first) & (steps < first + length))

    def _pair(self, axis: int, count: int) -> tuple[Array, Array]:
        """Two different positions, more often near each other than far apart."""
        n, (where, apart) = self.shape[axis], self.rng.random((2, count))
        a = (where * n).astype(np.intp)
        return a, (a + 1 + (apart * apart * (n - 1)).astype(np.intp)) % n

    def _along(self, axis: int, positions: Array) -> Array:
        after = len(self.shape) - axis - 1
        return positions.reshape((1,) * axis + (-1,) + (1,) * after + positions.shape[-1:])

    def _below(self, limit: int, *shape: int) -> Array:
        return (self.rng.random(shape) * limit).astype(np.intp)

    def _others(self, tensor: Array) -> Array:
        return self.examples.take(self._below(self.examples.shape[-1], tensor.shape[-1]), axis=-1)


def _but(region: Sequence[Extent], axis: int, extent: Extent) -> tuple[Extent, ...]:
    return (*region[:axis], extent, *region[axis + 1 :])


def _two(region: Sequence[Extent], axes: Sequence[int]) -> Iterator[Extent]:
    return ("two" if axis in axes else extent for axis, extent in enumerate(region))


def _reordered(tensor: Array, axis: int, order: Array) -> Array:
    """Each assignment's lines along an axis, in that assignment's own order."""
    count = tensor.shape[-1]
    lined = tensor.swapaxes(axis, -2)
    flat = lined.reshape(*lined.shape[:-2], -1)
    taken: Array = flat.take(order * count + np.arange(count), axis=-1)
    return taken.swapaxes(axis, -2)
