"""Random changes to pairs of lines: the neighbourhoods that nurse rostering uses."""

from __future__ import annotations

import numpy as np

from unwritten.data.arrays import Array

_LENGTHS = np.array([1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 9, 14, 99], np.int16)
"""Of a stretch. Short ones tune the counts, and long ones keep the patterns inside them."""

_KINDS = 6


class Moves:
    """Proposals and the cells that they change. Proposal k of pair p is number `p * K + k`."""

    def __init__(self, slabs: Array, days: Array, lines: Array) -> None:
        self.slabs, self.days, self.lines = slabs, days, lines
        """Codes by (day, pair, row, proposal); days by (day, pair); lines by (pair, row)."""
        changed = np.flatnonzero(slabs != slabs[..., :1])
        day, pair, row, k = np.unravel_index(changed, slabs.shape)
        self.day, self.line, self.proposal = (
            days[day, pair],
            lines[pair, row],
            pair * slabs.shape[3] + k,
        )
        self.old, self.new = slabs.take(changed - k), slabs.take(changed)
        self.traded = traded(slabs)[day, pair, 0, k]


def traded(slabs: Array) -> Array:
    """Where each of the two rows has what the other has now."""
    crossed = slabs == slabs[:, :, ::-1, :1]
    return np.asarray(crossed[:, :, :1] & crossed[:, :, 1:])


def proposals(
    slabs: Array, free: Array, likely: Array, library: Array, each: int, rng: np.random.Generator
) -> Array:
    """Codes by (day, pair, row, proposal). Proposal 0 is `slabs`, and only `free` cells change.

    `likely` has codes to draw from by (pair, draw), and `library` is a long run of plausible days.
    """
    days, pairs, _ = slabs.shape
    open_days = np.flatnonzero(free.any(axis=(1, 2)))
    first, last = (open_days[0], open_days[-1] + 1) if len(open_days) else (0, 1)
    time, shape = np.arange(days, dtype=np.int16)[:, None, None], (pairs, each)
    one, other = slabs[:, :, 0, None], slabs[:, :, 1, None]
    own, both = free[:, :, 0, None], free[:, :, :1] & free[:, :, 1:]

    def stretch(longest: int = len(_LENGTHS)) -> tuple[Array, Array, Array]:
        length = _LENGTHS[rng.integers(longest, size=shape)]
        start = rng.integers(first - (length > 1), last, size=shape).astype(np.int16)
        return (time >= start) & (time < start + length), start, start + length

    new = np.empty((days, pairs, 2, 1 + _KINDS * each), slabs.dtype)
    new[...] = slabs[..., None]
    kinds = [new[..., 1 + k * each : 1 + (k + 1) * each] for k in range(_KINDS)]
    # Swapping keeps the cover, and swapping twice may keep both loads too.
    for kind, mask in zip(kinds, (stretch()[0], stretch()[0] ^ stretch(9)[0]), strict=False):
        np.copyto(kind[:, :, 0], other, where=mask & both)
        np.copyto(kind[:, :, 1], one, where=mask & both)
    drawn = np.take_along_axis(likely, rng.integers(likely.shape[1], size=shape), axis=1)
    np.copyto(kinds[2][:, :, 0], drawn, where=stretch(9)[0] & own)
    pasted = library[(rng.integers(len(library), size=shape) + time) % len(library)]
    np.copyto(kinds[3][:, :, 0], pasted, where=stretch(13)[0] & own)
    # A stretch moves by a day, and the day that it pushes out comes round or gives way.
    for kind, around in ((kinds[4], True), (kinds[5], False)):
        mask, start, stop = stretch(15)
        source = time + rng.choice(np.array([-1, 1], np.int16), size=shape)
        if around:
            mask, stop = mask | (time == stop), stop + 1
            source = np.where(source < start, stop - 1, np.where(source >= stop, start, source))
        source = np.clip(source, 0, days - 1) * pairs + np.arange(pairs)[:, None]
        movable = own & own.take(source)
        np.copyto(kind[:, :, 0], one.take(source), where=mask & movable)
    return new
