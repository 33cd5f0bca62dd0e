"""Assignments to the cells of one instance, side by side in one matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from unwritten.data.arrays import Array


@dataclass(frozen=True, eq=False)
class Examples:
    """A row for each cell of the instance and a column for each example.

    Every entry of `values` lies in its cell's domain, so that arithmetic on it is safe. A cell
    with no usable value holds a filler there, and is marked in `open`.
    """

    values: Array
    open: Array | None = None
    """True where the value is unknown: `?`, `null`, or a stray."""
    strays: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """For (cell, example), what was written there, where it is outside the domain."""
    names: tuple[str, ...] = ()
    """What the user calls each example ("row 17"). Without them, examples are numbered."""

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def select(self, columns: Sequence[int] | Array) -> Examples:
        """Some of the examples, in the order asked for."""
        new_place = {int(old): new for new, old in enumerate(columns)} if self.strays else {}
        chosen = np.asarray(columns, dtype=np.intp)
        return Examples(
            self.values.take(chosen, axis=1),
            None if self.open is None else self.open.take(chosen, axis=1),
            {(c, new_place[e]): text for (c, e), text in self.strays.items() if e in new_place},
            tuple(self.names[k] for k in chosen) if self.names else (),
        )


NO_EXAMPLES = Examples(np.zeros((0, 0), np.int8))
