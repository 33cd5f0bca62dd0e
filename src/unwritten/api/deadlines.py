"""A time limit as the moment at which it runs out."""

import math
import time

from unwritten.errors import InputError


def deadline_after(time_limit: float) -> float:
    if math.isnan(time_limit) or time_limit <= 0:
        raise InputError(f"The time limit must be more than 0 seconds, not {time_limit}.")
    return time.monotonic() + time_limit
