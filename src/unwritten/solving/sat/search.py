"""Run attempts side by side, so that the result is that of running them one after another."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from random import Random

from unwritten.solving.sat.engine import Attempt, CpSat, Engine, Found, Halt
from unwritten.solving.sat.flat import Part

_HEAD_START = 0.05
"""Seconds before a second attempt at one part may start. Most parts need no second."""
_UNKNOWN = Found("unknown", {})


@dataclass(eq=False)
class _Lane:
    """The attempts at one part."""

    engine: Engine
    plan: Iterator[Attempt]
    seeds: Random
    started: deque[Future[Found]] = field(default_factory=deque)
    halt: Halt = field(default_factory=Halt)
    spent: bool = False
    wasted: float = 0.0
    found: Found | None = None

    def start(self, executor: Executor, deadline: float) -> list[Future[Found]]:
        """Set the next attempt going, if there is one."""
        attempt = next(self.plan, None)
        if attempt is None:
            self.spent = True
            return []
        seed, until = self.seeds.getrandbits(31), time.time() + deadline - time.monotonic()
        self.started.append(executor.submit(_attempt, self.engine, attempt, seed, until, self.halt))
        return [self.started[-1]]

    def settle(self, hurried: bool) -> None:
        """Take the first answer in the order of the plan, or when hurried any that is there."""
        while self.started and self.started[0].done() and self.found is None:
            found = self.started.popleft().result()
            self.found = None if found.verdict == "unknown" else found
            self.wasted += found.effort
        for found in (future.result() for future in self.started if future.done()):
            if self.found is None and (found.verdict == "infeasible" or (hurried and found.solved)):
                self.found = found
        if self.found is None and not self.started and (self.spent or hurried):
            self.found = Found("unknown", {}, self.wasted)
        if self.found is not None:
            self.stop()

    def stop(self) -> None:
        self.halt()
        while self.started:
            self.started.pop().cancel()


class Searcher:
    """Where searches run, and the chance that they draw on."""

    def __init__(
        self, seed: int, solver: str | None = None, executor: Executor | None = None
    ) -> None:
        self.chance, self.executor = Random(str(seed)), executor
        self.solver = None if solver == "ortools" else solver
        if self.solver:
            from unwritten.solving.sat.others import require_solver

            require_solver(self.solver)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.width = max(cores or 1, 8) if executor else min(cores or 1, 8)
        if self.solver:
            self.width = 1  # CPMpy numbers its variables through a global.

    def engine(self, part: Part) -> Engine:
        if self.solver is None:
            return CpSat(part)
        from unwritten.solving.sat.others import OtherSolver

        return OtherSolver(part, self.solver)

    def race(
        self, plans: Iterable[tuple[Engine, Iterable[Attempt]]], deadline: float
    ) -> list[Found]:
        """For each engine, what the first attempt that comes to anything comes to.

        As soon as one part is infeasible, the others are left unknown.
        """
        lanes = [_Lane(e, iter(plan), Random(self.chance.random())) for e, plan in plans]
        with ExitStack() as stack:
            # The solver cannot hear Ctrl-C, so it never runs in the caller's thread.
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(self.width))
            for lane in lanes:
                stack.callback(lane.stop)
            self._run(lanes, executor, deadline)
        return [lane.found or _UNKNOWN for lane in lanes]

    def _run(self, lanes: Sequence[_Lane], executor: Executor, deadline: float) -> None:
        began = time.monotonic()
        while lanes:
            now = time.monotonic()
            running = [f for lane in lanes for f in lane.started if not f.done()]
            while len(running) < self.width and now < deadline:
                waiting = (lane for lane in lanes if not lane.spent)
                lane = min(waiting, key=lambda lane: len(lane.started), default=None)
                if lane is None or (lane.started and now < began + _HEAD_START):
                    break
                running += lane.start(executor, deadline)
            if not any(lane.started and lane.started[0].done() for lane in lanes):
                wait(running, _HEAD_START, FIRST_COMPLETED)
            hurried = time.monotonic() >= deadline
            for lane in lanes:
                if hurried:
                    lane.halt()
                lane.settle(hurried)
                if lane.found and lane.found.verdict == "infeasible":
                    return
            lanes = [lane for lane in lanes if lane.found is None]


def _attempt(engine: Engine, attempt: Attempt, seed: int, until: float, halt: Halt) -> Found:
    """`until` is on the wall clock, which a worker on another machine shares."""
    seconds = until - time.time()
    found = engine.run(attempt, seed, seconds, halt) if seconds > 0 else _UNKNOWN
    if attempt.binding and found.solved:
        found = found._replace(verdict="feasible")
    elif (attempt.binding or attempt.most is not None) and not found.solved:
        found = found._replace(verdict="unknown")
    return found._replace(by=attempt)
