"""The array type of the package, and the choice of a number type that cannot wrap."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_WHOLE = [(2**7, np.dtype(np.int8)), (2**15, np.dtype(np.int16)), (2**31, np.dtype(np.int32))]


def dtype_for(low: float, high: float) -> np.dtype[Any]:
    """The narrowest type that holds this range: whole numbers if both ends are `int`."""
    if isinstance(low, float) or isinstance(high, float):
        return np.dtype(np.float64)
    largest = max(-low, high)
    for limit, dtype in _WHOLE:
        if largest < limit:
            return dtype
    return np.dtype(np.int64)
