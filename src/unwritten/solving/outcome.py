"""What a caller asks of `solve` and `repair`, and what comes back."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Literal, TypeAlias

from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError

Status: TypeAlias = Literal["solved", "infeasible", "timeout"]


@dataclass(frozen=True)
class SolveOptions:
    """How to solve or repair."""

    n: int = 1
    """How many clearly different solutions are wanted, for each draft."""
    seed: int = 0
    deadline: float = math.inf
    """When to stop, on the clock of `time.monotonic`."""
    relax: bool = False
    """Where no solution exists, answer with the assignment that breaks least."""
    fresh: bool = False
    """Decide every cell anew, except those that hold an input code."""
    minimize: str | None = None
    maximize: str | None = None
    """The name of a variable; of a tensor, the sum is meant."""
    after: Instance | None = None
    """The period before this one. Its last example is carried over the boundary."""
    solver: str | None = None
    """The name of a solver that CPMpy knows, in place of the default."""
    executor: Executor | None = None
    """Where independent searches run. The answers do not depend on it."""

    def aimed(self, instance: Instance) -> list[int]:
        """The cells whose sum is minimised or maximised."""
        name = self.minimize or self.maximize
        if name is None:
            return []
        if name not in instance.named:
            known = ", ".join(instance.named)
            raise InputError(f"There is no variable {name}. There are: {known}.")
        cells: list[int] = instance.cells_of(name).ravel().tolist()
        return cells


@dataclass(frozen=True)
class Conflict:
    """Rules and given cells that no assignment meets together."""

    rules: tuple[int, ...] = ()
    """Positions in the theory, from 0."""
    cells: tuple[int, ...] = ()
    minimal: bool = True
    """Whether each of them was shown to be needed before time ran out."""
    example: int = 0
    """The draft that the cells belong to, counted through `Instance.examples`."""


@dataclass(frozen=True)
class Change:
    """One cell that `repair` altered, with both values as the user would write them."""

    example: int
    cell: int
    before: str | int | float
    after: str | int | float


@dataclass(frozen=True)
class Outcome:
    """The answers, or why there are none.

    With the status "solved" every answer is valid, though there may be fewer than were asked
    for; a note then says why. With any other status, answers come from `relax`, or from a table
    of records in which only some rows fail. A row with no answer keeps its open cells.
    """

    status: Status
    answers: Examples = NO_EXAMPLES
    conflict: Conflict | None = None
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
