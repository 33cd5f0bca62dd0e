"""What became of each bound, and what could not be measured, for `Theory.training`."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, TypeAlias, get_args

from unwritten.errors import UnwrittenError
from unwritten.language.printer import to_text
from unwritten.language.signature import Signature
from unwritten.learning.rules.grammar.parts import Measure

Fate: TypeAlias = Literal["trivial", "badly_fitting", "entailed", "dropped", "kept"]

_MOST_NOTES = 3


class Tally:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self._bounds: Counter[Fate] = Counter()
        self._local: Counter[Fate] = Counter()
        self._skipped: list[tuple[Measure, UnwrittenError]] = []

    def count(self, fate: Fate, bounds: int, local: int | None = None) -> None:
        """`local` is how many bounds on particular cells they stand for, in all instances."""
        self._bounds[fate] += bounds
        self._local[fate] += bounds if local is None else local

    def skip(self, measure: Measure, error: UnwrittenError) -> None:
        self._skipped.append((measure, error))

    def training(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            title: {"generated": counts.total(), **{fate: counts[fate] for fate in get_args(Fate)}}
            for title, counts in (("bounds", self._bounds), ("local_bounds", self._local))
        }
        notes = [
            f"No bound was learned on {to_text(measure.term, self.signature)}. {error}"
            for measure, error in self._skipped[:_MOST_NOTES]
        ]
        if (more := len(self._skipped) - _MOST_NOTES) > 0:
            notes.append(f"The same goes for {more} more.")
        return found | ({"notes": notes} if notes else {})
