"""Find a few rules and given cells that cannot all hold, by leaving them out one at a time."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from unwritten.data.arrays import Array
from unwritten.solving.linear.formulation import Formulation
from unwritten.solving.linear.optimising import Solver
from unwritten.solving.linear.problem import Sum
from unwritten.solving.outcome import Conflict


def find_conflict(
    formulate: Callable[[Array], Formulation],
    unknown: Array,
    example: int,
    solver: Solver,
    deadline: float,
) -> Conflict:
    """`formulate` writes out the example with the cells of a mask open. It has no solution."""
    undecided = False

    def impossible(rules: list[int], cells: list[int]) -> bool:
        nonlocal undecided
        mask = np.ones_like(unknown)
        mask[cells] = False
        form = formulate(mask)
        form.require(form.rule_places(rules))
        status = solver(form.problem, Sum(), deadline).status
        undecided |= status == "unknown"
        return status == "infeasible"

    def needed(items: list[int], still: Callable[[list[int]], bool]) -> list[int]:
        """Stretches of ever fewer items are left out, so that thousands take few solves."""
        stretch = len(items)
        while stretch and not undecided:
            for start in reversed(range(0, len(items), stretch)):
                if not undecided and still(fewer := items[:start] + items[start + stretch :]):
                    items = fewer
            stretch //= 2
        return items

    given = np.flatnonzero(~unknown).tolist()
    rules = needed([*range(len(formulate(unknown).theory.rules))], lambda r: impossible(r, given))
    cells = needed(given, lambda cells: impossible(rules, cells))
    return Conflict(tuple(rules), tuple(cells), not undecided, example)
