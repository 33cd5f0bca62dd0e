"""The deadline, as every long step of solving meets it."""

from __future__ import annotations

import time


class OutOfTimeError(Exception):
    """The deadline passed in the middle of a step. It never leaves this package."""


def watch(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise OutOfTimeError
