"""Other cores, for jobs that turn out to be worth starting processes for."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from multiprocessing import get_context
from typing import Any

_WORTH_SECONDS = 1.0


class WherePays(Executor):
    """`map` runs the first job here, and if that is slow spreads the rest over the cores."""

    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **_: Any) -> Iterator[Any]:
        [(first, *others)] = iterables
        start = time.process_time()
        yield fn(first)
        width = min(os.cpu_count() or 1, len(others))
        if width < 2 or time.process_time() - start < _WORTH_SECONDS:
            yield from map(fn, others)
            return
        # Ctrl-C is left to this process. Leaving the block ends the workers at once.
        deaf = (signal.SIGINT, signal.SIG_IGN)
        with get_context("spawn").Pool(width, signal.signal, deaf) as pool:
            yield from pool.imap(fn, others)
