"""The largest sets of cells in which every two are linked."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from unwritten.data.arrays import Array

_MOST = 20_000


def maximal_cliques(linked: Array) -> list[Array]:
    """By Bron and Kerbosch's method, on sets of bits. Past a limit, only the first are listed."""
    neighbours = [sum(1 << k for k in np.flatnonzero(row).tolist()) for row in linked]

    def grow() -> Iterator[int]:
        pending = [(0, sum(1 << k for k, others in enumerate(neighbours) if others), 0)]
        while pending:
            clique, open_, closed = pending.pop()
            if not open_:
                yield from [clique] if clique and not closed else []
                continue
            pivot = max(_members(open_ | closed), key=lambda k: (neighbours[k] & open_).bit_count())
            for k in _members(open_ & ~neighbours[pivot]):
                pending.append((clique | 1 << k, open_ & neighbours[k], closed & neighbours[k]))
                open_, closed = open_ & ~(1 << k), closed | 1 << k

    return [np.array([*_members(clique)]) for clique in islice(grow(), _MOST)]


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
