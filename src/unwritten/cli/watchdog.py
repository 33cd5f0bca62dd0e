"""End a command whose time has run out in a step that does not look at the clock, as reading."""

from __future__ import annotations

import _thread
import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GRACE = 3.0
"""The seconds that a search has, past its limit, to hand in what it found."""

_ALARM = getattr(signal, "SIGALRM", signal.SIGINT)
"""It acts as Ctrl-C does, which a script's background job ignores."""


class OvertimeError(Exception):
    pass


@contextmanager
def limited(seconds: float) -> Iterator[None]:
    if not math.isfinite(seconds):
        yield
        return
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        _thread.interrupt_main(_ALARM)

    signal.signal(_ALARM, signal.default_int_handler)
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
