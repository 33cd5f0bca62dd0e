"""Tell the people in a grid from what stands among them: totals, section headings, a legend."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from unwritten.formats.sheets.words import (
    ASIDES,
    LEAVE,
    OFF,
    RANKS,
    ROLES,
    SECTIONS,
    SHIFTS,
    TOTALS,
    says,
    says_only,
    words_in,
)
from unwritten.formats.tables import Broken, Cell, key_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

_DATED = re.compile(r"\d[./-]\d\d?[./-]\d\d")


@dataclass(frozen=True, eq=False)
class Line:
    """A row of a grid, or a column where days run down, that is not wholly empty."""

    number: int
    name: str
    cells: list[Cell]
    """One for each day."""
    filled: int
    """How many of all its cells hold something."""
    banner: bool
    """Whether its name is merged across the days."""
    size: int = 1
    """How many cells each of its entries was read from."""

    @cached_property
    def keys(self) -> Counter[str]:
        keys: Counter[str] = Counter()
        for cell, times in Counter(self.cells).items():
            if not isinstance(cell, Broken) and (key := key_of(cell)):
                keys[key] += times
        return keys

    @cached_property
    def broken(self) -> list[Broken]:
        return [cell for cell in self.cells if isinstance(cell, Broken)]

    @property
    def numeric(self) -> bool:
        worked_out = bool(self.keys) or (bool(self.broken) and set(self.broken) == {UNCALCULATED})
        return worked_out and all(map(is_figure, self.keys))

    @property
    def full(self) -> bool:
        return self.keys.total() + len(self.broken) == len(self.cells)

    @property
    def aside(self) -> bool:
        return self.banner or says_only(self.name, ASIDES) or says(self.name, TOTALS)

    @property
    def plainly_nobody(self) -> bool:
        """Whether leaving the line out needs no mention."""
        counts = self.numeric and (len(self.name) < 3 or says(self.name, SHIFTS | ASIDES))
        legend = not self.keys and ":" in self.name and says_only(self.name.split(":")[0], ASIDES)
        return self.aside or counts or legend or says_only(self.name, ROLES["person"])


def sort_out(
    lines: Sequence[Line], earlier: Sequence[Line], depth: int = 1
) -> tuple[list[Line], list[Line]]:
    """The lines of people, and the others. `earlier` are the people under headings above.

    A line that lacks only its name counts as a person's. Each person takes `depth` lines.
    """
    uses = _uses([*earlier, *lines])
    listing = _side_lists(lines)
    others = [line for line in lines if not (_explains(line, uses) or line in listing)]
    figures = _figures([*earlier, *others])
    others = [line for line in others if line not in figures]
    uses = _uses([*earlier, *others])
    # Somebody may be called Holiday or Key. Their line then holds the codes that others hold.
    asides = {line for line in others if line.aside and not _shares(line, uses)}
    others = [line for line in others if line not in asides]
    # Below the totals, a line with words of its own is about them: `Enough staff? OK`.
    sharing = [line.number for line in others if _shares(line, uses)]
    foot = min((f.number for f in figures if sharing and f.number > sharing[-1]), default=math.inf)
    others = [n for n in others if n.number < foot or any(uses[k] > n.keys[k] for k in n.keys)]
    verdicts = {n for n in others[:1] + others[-3:] if len(sharing) > 2 and _comments(n, uses)}
    others = [line for line in others if line not in verdicts]
    named = [line for line in others if line.name]
    met = {key_of(line.name) for line in earlier}
    core = [line for line in named if _solid(line, uses) or key_of(line.name) in met]
    if not earlier:
        core = core or [line for line in named if line.keys or line.broken]
        core = core or [line for line in named if not says_only(line.name, ROLES["person"])][:1]
    if not core:
        return [], list(lines)
    steps = sorted(b.number - a.number for a, b in pairwise(core))
    spacing = min(steps[len(steps) // 4], depth + 1) if len(steps) > 1 else depth
    first, last = others.index(core[0]), others.index(core[-1])
    while first and others[first].number - others[first - 1].number <= spacing:
        first -= 1
    while last + 1 < len(others) and others[last + 1].number - others[last].number <= spacing:
        last += 1
    taken = {line.number for line in lines}
    totalled = all(line.filled > line.keys.total() + 1 for line in core) and len(core) > 2

    def is_person(line: Line) -> bool:
        if not line.name:
            known = sum(times for key, times in line.keys.items() if key in uses)
            return known > max(line.keys.total() / 2, 1)
        if line.keys or line.broken:
            return True
        opens = spacing == 1 and line.number - 1 not in taken and line is not lines[0]
        return not (_is_caption(line.name) or (line.filled == 1 and (totalled or opens)))

    people = [line for line in others[first : last + 1] if is_person(line)]
    chosen = set(people)
    return people, [line for line in lines if line not in chosen]


def _uses(lines: Sequence[Line]) -> Counter[str]:
    """How often each value stands in a line that has a name."""
    uses: Counter[str] = Counter()
    for line in lines:
        uses.update(line.keys if line.name else ())
    return uses


def _explains(line: Line, uses: Counter[str]) -> bool:
    """Whether this is a line of a legend: a code, and then words that are used nowhere else."""
    worded = any(uses[key] == 1 and len(key) > 3 for key in line.keys)
    # Or all of it in one line: each code once, and its meaning after it.
    meanings = sum(uses[key] == 1 and len(key) > 3 for key in line.keys)
    if 1 < meanings == len(line.keys) - meanings == line.keys.total() / 2 < len(line.cells) / 4:
        return True
    return worded and key_of(line.name) in uses and line.keys.total() <= 3 and not line.broken


def _comments(line: Line, uses: Counter[str]) -> bool:
    """Whether a line says something of every day, such as `OK` or `2/3`, that no other does."""
    own = all(uses[key] == times and key not in OFF for key, times in line.keys.items())
    leave = any(says(key, LEAVE) or key in LEAVE for key in line.keys)
    return line.full and own and not leave and len(line.keys) > 1 and len(line.cells) > 10


def _side_lists(lines: Sequence[Line]) -> set[Line]:
    """The lines, set apart from the grid, that list names once each beside a line of figures."""
    found = set()
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        apart = line.number > before.number + 1 and after.number == line.number + 1
        names = len(line.keys) == line.keys.total() > 2 and all(len(key) > 2 for key in line.keys)
        if apart and names and not line.full and after.keys.total() <= len(line.keys) + 1:
            found |= {line, after} if after.numeric else set()
    return found


def _shares(line: Line, uses: Counter[str]) -> bool:
    shared = sum(n for key, n in line.keys.items() if uses[key] > n and not is_figure(key))
    # A legend that runs along the days names each code once.
    listing = shared == len(line.keys) and 2 * shared <= len(line.cells)
    return not (line.banner or listing) and shared >= max(0.8 * line.keys.total(), 3)


def _solid(line: Line, uses: Counter[str]) -> bool:
    """Whether a line is surely a person's: a legend has few cells, and they are its own."""
    filled = line.keys.total()
    common = sum(times for key, times in line.keys.items() if uses[key] > 1)
    legend = filled <= 2 and len(line.cells) > 4 and says(line.name, SHIFTS)
    return not legend and (2 * common > filled or 2 * (filled + len(line.broken)) > len(line.cells))


def _is_caption(name: str) -> bool:
    """`Team A`, `Seniors`, `Signed:`, a date or a sentence. Ward is also a surname."""
    words = words_in(name)
    if len(words) > 5 or any(mark in name for mark in ":=") or not any(map(str.isalnum, name)):
        return True
    if _DATED.search(name) or any(word.endswith("s") and word[:-1] in RANKS for word in words):
        return True
    section = words and (says(words[0], SECTIONS) or says(words[-1], SECTIONS - {"ward"}))
    return bool(section) or (len(name) > 2 and says_only(name, ROLES["person"] | SHIFTS | ASIDES))


def _figures(lines: Sequence[Line]) -> set[Line]:
    """The lines that count something. Where codes are numbers too, that takes arithmetic."""
    numeric = [line for line in lines if line.numeric]
    coded = [line for line in lines if line.name and line.keys and not (line.numeric or line.aside)]
    uses = _uses(coded)
    figures = {line for line in numeric if line.aside or not line.name}
    counts = {n for n in numeric if key_of(n.name) in uses or says(n.name, ASIDES | SHIFTS)}
    rare = sum(n for key, n in uses.items() if is_figure(key)) < 0.1 * uses.total()
    if rare and len({line for line in numeric if not line.full} - figures - counts) <= len(coded):
        among = range(coded[0].number, coded[-1].number)
        return figures | {
            line
            for line in numeric
            if not (line.number in among or (line.keys and line.keys.keys() <= uses.keys()))
            or line in counts
            or (line.full and line.keys)
            or len(line.keys) > 3
        }
    if all(not line.keys for line in numeric):
        return figures
    above: list[Line] = []
    for line in (line for line in lines if line.name and line not in figures):
        if line.numeric and (not line.keys or _sums_up(line, above)):
            figures.add(line)
        else:
            above.append(line)
    return figures


def _sums_up(line: Line, above: Sequence[Line]) -> bool:
    """Whether a line holds, day by day, the sum of those above, or how many work or hold a code."""
    if (
        len(above) < 2
        or not line.full
        or set(line.keys) <= {k for a in above[-20:] for k in a.keys}
    ):
        return False
    measures = None
    for day, cell in enumerate(line.cells):
        keys = Counter(key for other in above if (key := key_of(other.cells[day])) not in ("", "0"))
        counts = {**keys, " all": keys.total()}
        counts[" sum"] = sum(int(key) * n for key, n in keys.items() if key.isdecimal())
        if key_of(cell) != "0":
            fits = {measure for measure, count in counts.items() if str(count) == key_of(cell)}
            measures = fits if measures is None else measures & fits
            if not measures:
                return False
    return bool(measures)
