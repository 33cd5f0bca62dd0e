"""The time that a search has, and whether it ran out."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_GRACE = 0.5
"""The seconds that it may take to keep what was found in time."""


class Budget:
    def __init__(self, deadline: float, whole: Budget | None = None) -> None:
        self._deadline, self._whole = deadline, whole or self
        self.cut_short = False

    def share(self) -> Budget:
        """A quarter of what is left, for a step that only prepares the search."""
        now = time.monotonic()
        return Budget(now + (self._deadline - now) / 4, self._whole)

    @property
    def spent(self) -> bool:
        """Whoever asks has more to do, so a yes means that the search was cut short."""
        late = time.monotonic() >= self._deadline
        self._whole.cut_short |= late
        return late

    @property
    def overdrawn(self) -> bool:
        return self.spent and time.monotonic() >= self._deadline + _GRACE

    def within(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, for as long as there is time."""
        for item in items:
            if self.spent:
                return
            yield item
