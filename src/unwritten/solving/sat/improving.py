"""From any solution to better ones, until the best is proven, progress stops or time is up."""

from __future__ import annotations

import time
from collections.abc import Sequence

from unwritten.solving.sat import plans
from unwritten.solving.sat.engine import Attempt, Engine, Found
from unwritten.solving.sat.flat import Assignment
from unwritten.solving.sat.search import Searcher


def improve(
    searcher: Searcher,
    engines: Sequence[Engine],
    start: Assignment,
    patience: float,
    deadline: float,
) -> list[Found]:
    """The best that is found for each part. `start` gives the cells of a solution."""
    completing = [Attempt(plans.PLAIN, 10.0, start, binding=True)]
    best = searcher.race([(engine, completing) for engine in engines], deadline)
    idle = [0.0] * len(engines)
    for settings, effort in plans.improving():
        active = [
            k for k, found in enumerate(best) if found.verdict != "optimal" and idle[k] < patience
        ]
        if not active or time.monotonic() >= deadline:
            break
        attempts = [
            (engines[k], [Attempt(settings, effort, best[k].values or start)]) for k in active
        ]
        for k, found in zip(active, searcher.race(attempts, deadline), strict=True):
            cost = engines[k].part.cost
            better = found.solved and (
                not best[k].solved or cost(found.values) < cost(best[k].values)
            )
            idle[k] = 0.0 if better else idle[k] + effort * len(active)
            if better or found.verdict == "optimal":
                best[k] = found
    return best
