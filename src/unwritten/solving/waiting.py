"""Call a solver so that Ctrl-C is heard. Python hears none while its main thread is inside one."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_GLANCE_SECONDS = 0.05


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's thread, this one is not waited for when the program ends."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def wait_for(future: Future[T], given_up: Callable[[], bool] = lambda: False) -> None:
    # The waits are short, since an endless one is deaf on Windows, and to the watchdog.
    while not future.done() and not given_up():
        wait([future], _GLANCE_SECONDS)


def interruptibly(work: Callable[[], T], stop: Callable[[], object] = lambda: None) -> T:
    """After Ctrl-C, a solver that has no `stop` is left to run out its own time limit."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future = in_background(work)
    try:
        wait_for(future)
    except KeyboardInterrupt:
        stop()
        raise
    return future.result()
