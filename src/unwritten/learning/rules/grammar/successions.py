"""Sets of codes of which one never follows the other, such as any late shift and any early one.

With many codes there are too many sets to try, so they are read off the examples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance

_EXPECTED = 3.0
"""A code joins a set if chance alone would have broken the rule with it this often."""

_MOST = 40


def never_following(
    instances: Sequence[Instance], name: str, axis: int, codes: Sequence[str]
) -> Iterator[tuple[list[int], list[int]]]:
    """Earlier and later codes, by their positions in `codes`. The most telling come first."""
    seen = np.add.reduce([_transitions(instance, name, axis, codes) for instance in instances])
    # People tend to stay on a shift, so only changes say how common a change would be.
    changes = seen * ~np.eye(len(codes), dtype=bool)
    expected = np.outer(changes.sum(axis=1), changes.sum(axis=0)) / max(changes.sum(), 1)
    never = seen == 0
    for _ in range(_MOST):
        blocks = (_grown(never, expected, row) for row in range(len(codes)))
        gain, earlier, later = max(blocks, key=lambda block: block[0])
        if gain <= _EXPECTED:
            return
        expected[np.ix_(earlier, later)] = 0
        if len(earlier) + len(later) > 2:
            yield sorted(earlier), later


def _transitions(instance: Instance, name: str, axis: int, codes: Sequence[str]) -> Array:
    """How often each code is followed by each."""
    labels, others = instance.named[name].labels or (), len(codes)
    positions = np.array([codes.index(label) if label in codes else others for label in labels])
    cells, examples = np.moveaxis(instance.cells_of(name), axis, 0), instance.solutions
    lines = positions[examples.values[cells]]
    if examples.open is not None:
        lines[examples.open[cells]] = others
    pairs = (lines[:-1] * (others + 1) + lines[1:]).ravel()
    return np.bincount(pairs, minlength=(others + 1) ** 2).reshape(others + 1, -1)[:-1, :-1]


def _grown(never: Array, expected: Array, first: int) -> tuple[float, list[int], list[int]]:
    """From one earlier code, add others for as long as the rule says more than they cost."""
    earlier, possible, totals = [first], never[first], expected[first]
    gain = float(np.maximum(totals - _EXPECTED, 0) @ possible)
    while True:
        gains = (np.maximum(totals + expected - _EXPECTED, 0) * (possible & never)).sum(axis=1)
        gains[earlier] = -np.inf
        best = int(gains.argmax())
        if gains[best] - _EXPECTED * len(earlier) <= gain:
            return gain, earlier, np.flatnonzero(possible & (totals > _EXPECTED)).tolist()
        gain = float(gains[best] - _EXPECTED * len(earlier))
        earlier, possible, totals = (
            [*earlier, best],
            possible & never[best],
            totals + expected[best],
        )
