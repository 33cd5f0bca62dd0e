"""One entry that takes several cells: from, to and hours, or a second line under the shift."""

from __future__ import annotations

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

from unwritten.formats.sheets.words import ASIDES, FROM, HOURS, OFF, UNTIL, says
from unwritten.formats.tables import OPEN, Broken, Cell, Spot, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

Part: TypeAlias = Literal["code", "from", "to", "follows", "remark"]
"""The first three make up the entry. Hours follow from it, and a remark is about it."""

_CLOCK = re.compile(r"(?:[01]?\d|2[0-4])(?:[:.,h]?[0-5]\d?)?(?::00)?(?: ?[ap]m)?")
_MOST = 0.6
"""The share of its cells that tells what a part is. Others may hold a word such as `leave`."""
_LONGEST_CODE = 4
_STEADY = 3
"""A text that is longer than a code, and used less often than this, is a remark."""


def is_clock(cell: Cell) -> bool:
    return _CLOCK.fullmatch(key_of(cell)) is not None


@dataclass(frozen=True)
class Fold:
    """The cells of an entry stand side by side along `axis`, or else one under another."""

    axis: int = 0
    parts: tuple[Part, ...] = ("code",)
    seen: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    """By the key of each entry, how the sheet most often spreads it over the cells."""
    gap: int = 1
    """From each cell to the next. In a list, the end of a shift may stand anywhere in its row."""

    def __len__(self) -> int:
        return len(self.parts)

    def spots(self, first: Spot) -> list[Spot]:
        (r, c), steps = first, (k * self.gap for k in range(len(self)))
        return [(r, c + step) if self.axis else (r + step, c) for step in steps]

    @cached_property
    def _own(self) -> list[int]:
        """The parts that make up an entry, with its start before its end."""
        return [k for part in ("from", "to", "code") for k, p in enumerate(self.parts) if p == part]

    def joined(self, cells: Sequence[Cell]) -> Cell:
        """`8-16` for two times, and `E+C` or `off+C` for two codes."""
        said = [k for k in self._own if key_of(cells[k]) not in OFF or is_clock(cells[k])]
        for cell in (cells[k] for k in said):
            if isinstance(cell, Broken) or key_of(cell) == OPEN:
                return cell
        first = cells[self._own[0]]
        # A word such as `leave` may stand in place of both times.
        word = (
            "to" in self.parts
            and not is_clock(first)
            and len({key_of(cells[k]) for k in said}) == 1
        )
        if said in ([], self._own[:1]) or (word and self._own[0] in said):
            return first
        if said == self._own[1:2] and "to" in self.parts:
            return cells[said[0]]
        shown = [
            _shown(cells[k]) if k in said else "off"
            for k in self._own[: self._own.index(said[-1]) + 1]
        ]
        if "to" in self.parts:
            shown[:2] = ["-".join(shown[:2])]
        return "+".join(shown)

    def spread(self, entry: Cell) -> list[Cell]:
        """The inverse of `joined`, with what follows from the entry."""
        if len(self) > 1 and key_of(entry) in self.seen:
            return list(self.seen[key_of(entry)])
        times = [OPEN, OPEN] if entry == OPEN else text_of(entry).split("-")
        timed = "to" in self.parts and len(times) == 2 and (entry == OPEN or is_clock(times[0]))
        own: Sequence[Cell] = times if timed else [entry]
        cells = dict(zip(self._own, own, strict=False))
        return [cells.get(k, "") for k in range(len(self))]

    def written(self, first: Spot, entry: Cell) -> tuple[dict[Spot, Cell], dict[Spot, Cell]]:
        """The cells that make up an entry, and those that follow from it."""
        parts = list(zip(self.spots(first), self.parts, self.spread(entry), strict=True))
        own = {spot: cell for spot, part, cell in parts if part in ("code", "from", "to")}
        return own, {spot: cell for spot, part, cell in parts if part == "follows"}


def _shown(cell: Cell) -> str:
    if isinstance(cell, dt.time):
        return f"{cell:%H:%M}"
    return re.sub(r"^(\d+)[.,]0$|^(\d+:\d\d):00$", r"\1\2", text_of(cell))


def fold_of(axis: int, entries: Iterable[Sequence[Cell]], labels: Sequence[Cell]) -> Fold:
    """What each cell of an entry is, by what it holds and by its label, which may be empty."""
    counted = Counter(map(tuple, entries))
    keys = [[*map(key_of, entry)] for entry in counted.elements()]
    fold = Fold(axis, _parts(keys, labels))
    spreads = defaultdict[str, Counter[tuple[Cell, ...]]](Counter)
    for entry, times in counted.items():
        pairs = zip(fold.parts, entry, strict=True)
        bare = tuple("" if p == "remark" or isinstance(c, Broken) else c for p, c in pairs)
        spreads[key_of(fold.joined(entry))][bare] += times
    return replace(fold, seen={key: ways.most_common(1)[0][0] for key, ways in spreads.items()})


def _mostly(facts: Iterable[bool]) -> bool:
    found = list(facts)
    return sum(found) > _MOST * len(found)


def _is_amount(key: str) -> bool:
    """A formula that awaits its result stands for hours far more often than for a code."""
    return is_figure(key) or key == key_of(UNCALCULATED)


def _parts(entries: Sequence[Sequence[str]], labels: Sequence[Cell]) -> tuple[Part, ...]:
    places = range(len(labels))
    filled = [[entry for entry in entries if entry[k] not in ("", OPEN)] for k in places]
    hours = [says(label, HOURS) for label in labels]
    numeric = [hours[k] or _mostly(_is_amount(entry[k]) for entry in filled[k]) for k in places]
    worded = [k for k in places if filled[k] and not numeric[k]]
    times = [
        (a, b) for a in places for b in places if says(labels[a], FROM) and says(labels[b], UNTIL)
    ]
    times += [
        (a, b)
        for a, b in pairwise(places)
        if not (hours[a] or hours[b])
        and _mostly(is_clock(e[a]) and is_clock(e[b]) for e in filled[b])
    ]
    # Times that stand after a code only spell it out.
    coded = [k for k in worded if not times or (k not in times[0] and k < min(times[0]))]
    parts: dict[int, Part] = {times[0][0]: "from", times[0][1]: "to"} if times and not coded else {}
    first = min(parts or coded or [0])
    parts.setdefault(first, "code")
    for k in (k for k in places if k not in parts):
        uses = Counter(entry[k] for entry in filled[k])
        if numeric[k] or _mostly(entry[k] == entry[first] for entry in filled[k]):
            parts[k] = "follows"
        elif says(labels[k], ASIDES) or _mostly(
            len(key) > _LONGEST_CODE and uses[key] < _STEADY for key in uses.elements()
        ):
            parts[k] = "remark"
        else:
            parts[k] = "code"
    return tuple(parts[k] for k in places)
