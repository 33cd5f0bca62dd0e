"""Sets of rows as the bits of an integer, and the cost in nats of the labels in such sets."""

from math import log

import numpy as np
from numpy.typing import NDArray

from unwritten.learning.preferences.program import Mask

Rows = int
Words = NDArray[np.uint64]


def rows_of(mask: Mask) -> Rows:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def mask_of(rows: Rows, size: int) -> Mask:
    packed = np.frombuffer(rows.to_bytes((size + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def words_of(rows: Rows, size: int) -> Words:
    return np.frombuffer(rows.to_bytes((size + 63) // 64 * 8, "little"), dtype="<u8")


def packed_words(masks: Mask) -> Words:
    """Each line of masks as a line of 64-bit words."""
    packed = np.packbits(masks, axis=1, bitorder="little")
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view("<u8")


def surprise(some: int, others: int) -> float:
    """The nats that tell two kinds of row apart, given how many there are of each."""
    if not some or not others:
        return 0.0
    return (some + others) * log(some + others) - some * log(some) - others * log(others)
