"""The deadline, as every long step of solving meets it."""

from __future__ import annotations

import time


class OutOfTimeError(Exception):
    """The deadline passed in the middle of a step. It never leaves this package."""


def watch(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise OutOfTimeError


def share_of(deadline: float, share: float) -> float:
    """The moment at which that share of the time that is left will have passed."""
    now = time.monotonic()
    return now + (deadline - now) * share
