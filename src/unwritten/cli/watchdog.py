"""End a command whose time has run out in a step that does not look at the clock, as reading."""

from __future__ import annotations

import _thread
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GRACE = 3.0
"""The seconds that a search has, past its limit, to hand in what it found."""


class OvertimeError(Exception):
    pass


@contextmanager
def limited(seconds: float | None) -> Iterator[None]:
    if seconds is None or not math.isfinite(seconds):
        yield
        return
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        _thread.interrupt_main()

    timer = threading.Timer(min(seconds * 1.1 + _GRACE, threading.TIMEOUT_MAX), expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if expired.is_set():
            raise OvertimeError from None
        raise
    finally:
        timer.cancel()
