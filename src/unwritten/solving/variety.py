"""Several answers that are clearly different from each other."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import ne

from unwritten.data.instance import Instance
from unwritten.solving.clock import OutOfTimeError
from unwritten.solving.completion import Completion
from unwritten.solving.sat.formulation import Column

_SHARES = (1 / 2, 1 / 4, 1 / 8, 0.0)
"""Of the telling cells of each earlier answer, how many must change. The last means any one."""
_EFFORT = 2.0


@dataclass
class Variety:
    """The answers so far."""

    completion: Completion
    columns: list[Column]
    exhausted: bool = False
    """Whether it was shown that there is no other."""
    _level: int = 0
    _telling: list[int] = field(default_factory=list)

    @property
    def close(self) -> bool:
        """Whether some answers had to be nearer to each other than a planner would like."""
        return self._level > 1

    def add(self, share: float) -> bool:
        """Find one more, and say whether that worked. `share` is its part of the time left."""
        completion, problem = self.completion, self.completion.problem
        self._telling += [
            telling(problem.instance, c, [len(own) > 1 for own in problem.options])
            for c in self.columns[len(self._telling) :]
        ]
        column = None
        if not completion.aim and not completion.taste:
            # Chance alone mostly does it, and leaves the model in small, independent parts.
            column = completion.answer(share=share).column
            column = None if column in self.columns else column
        try:
            while not (column and self._apart(column)):
                last = self._level == len(_SHARES) - 1
                pairs = zip(self.columns, self._distances(), strict=True)
                extra = [c for other, distance in pairs for c in problem.unlike(other, distance)]
                found = completion.answer(extra, math.inf if last else _EFFORT, share=share)
                column = found.column or column
                if found.column or last:
                    self.exhausted = found.verdict == "infeasible"
                    break
                self._level += 1
        except OutOfTimeError:
            self._level = len(_SHARES) - 1 if column else self._level
        self.columns += [column] if column else []
        return column is not None

    def _distances(self) -> list[int]:
        return [max(math.ceil(cells * _SHARES[self._level]), 1) for cells in self._telling]

    def _apart(self, column: Column) -> bool:
        pairs = zip(self.columns, self._distances(), strict=True)
        return all(sum(map(ne, column, other)) >= distance for other, distance in pairs)


def telling(instance: Instance, column: Column, free: Sequence[bool]) -> int:
    """How many open cells hold something other than their variable's commonest value."""
    count = 0
    for name in instance.named:
        cells = instance.cells_of(name).ravel().tolist()
        values = Counter(column[k] for k in cells if free[k])
        count += values.total() - max(values.values(), default=0)
    return count
