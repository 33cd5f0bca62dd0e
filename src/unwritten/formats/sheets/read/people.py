"""Find the names beside a grid, and how many lines or places each entry takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from unwritten.formats.sheets.folds import Fold, fold_of
from unwritten.formats.sheets.read.blocks import Block, Lines
from unwritten.formats.sheets.read.lines import Line
from unwritten.formats.sheets.words import OFF, ROLES, is_split_name, says
from unwritten.formats.tables import OPEN, Cell, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import UNCALCULATED

_MARGIN = 60
"""Names stand within this many cells of the days."""
_MOST_PARTS = 4
"""A code, from, to and hours."""
_HEADED = 1.5
"""A column headed as names wins over one with up to half as many words again, such as remarks."""
_NAMED = 0.8
"""The share of lines with a word of their own in a column of names. Totals and gaps have none."""
_COMMON = 1 / 3
"""The share of people who stand a usual distance apart. Sections make wider gaps, but fewer."""


def name_positions(lines: Lines, block: Block) -> tuple[int, ...]:
    """Where in each line its name stands, perhaps in two parts."""
    first, last = min(block.days), max(block.days)
    headers = [lines[k] for k in block.headers]
    body = [lines[k] for k in block.body if k not in block.headers]
    busy = [line for line in body if any(cell != "" for cell in line[first : last + 1])]
    # Where only colours show the shifts, a key under the days is all that is typed there.
    if not any(cell != "" for line in busy for cell in (*line[:first], *line[last + 1 :])):
        busy = body

    def merit(position: int) -> tuple[float, ...]:
        names = Counter(key for line in busy if (key := key_of(line[position])))
        worded = [name for name in names if not is_figure(name)]
        headed = any(says(line[position], ROLES["person"]) for line in headers)
        digits = sum(any(map(str.isdigit, name)) for name in worded) > len(worded) / 2
        # `from, to, hours` come again for each person.
        labels = _period([key_of(line[position]) for line in busy]) > 1
        fit = len(worded) * (_HEADED if headed else 1) / (len(worded) if labels and worded else 1)
        return fit, headed, len(names), -digits, position if worded else -position

    before, after = range(max(first - _MARGIN, 0), first), range(last + 1, len(lines[0]))[:_MARGIN]
    best = max(before or after, key=merit, default=None)
    if best is not None and not merit(best)[0] and not merit(best)[1]:
        # Figures lead the lines. Words at their end are the names, if each line has its own.
        best = next((p for p in after if merit(p)[0] >= max(_NAMED * len(busy), 2)), best)
    if best is None or not merit(best)[2]:
        return ()
    for other in (best - 1, best + 1):
        filled = (other in before or other in after) and merit(other)[0]
        if filled and any(is_split_name(line[best], line[other]) for line in headers):
            return min(best, other), max(best, other)
    return (best,)


def _period(keys: Sequence[str]) -> int:
    """After how many different words the first ones come again, if they do."""
    for k in range(2, _MOST_PARTS + 1):
        if len(set(keys[:k]) - {""}) == k and keys[:k] == keys[k : 2 * k]:
            return k
    return 1


@dataclass(frozen=True)
class Reader:
    """Reads the lines of a block, each with all the cells of its entries."""

    lines: Lines
    down: bool
    names: tuple[int, ...]
    banners: frozenset[int]

    def name(self, k: int) -> str:
        return " ".join(text_of(self.lines[k][p]) for p in self.names).strip()

    def _at(self, k: int, p: int) -> Cell:
        return self.lines[k][p] if k < len(self.lines) and p < len(self.lines[k]) else ""

    def _entry(self, k: int, p: int, size: int, wide: bool) -> list[Cell]:
        return [self._at(k, p + j) if wide else self._at(k + j, p) for j in range(size)]

    def _filled(self, block: Block) -> list[int]:
        body = (k for k in block.body if k not in block.headers)
        return [k for k in body if any(text_of(cell) for cell in self.lines[k] if cell != "")]

    def fold(self, blocks: Sequence[Block]) -> Fold:
        return self._wide_fold(blocks) or self._deep_fold(blocks) or Fold()

    def _stride(self, block: Block) -> int:
        return min((b - a for a, b in pairwise(block.days)), default=1)

    def _label_line(self, block: Block, size: int) -> int | None:
        """The line that says the same under each day: `from, to`."""
        if not block.headers:
            return None
        for k in (*self._filled(block)[:1], block.headers[0] - 1):
            said = {(*map(key_of, self._entry(k, p, size, True)),) for p in block.days}
            if k >= 0 and len(said) == 1 and len({*min(said)} - {""}) == size:
                return None if any(map(is_figure, min(said))) else k
        return None

    def _wide_fold(self, blocks: Sequence[Block]) -> Fold | None:
        """Each day has several places in a line."""
        size = self._stride(blocks[0])
        if not 1 < size <= _MOST_PARTS:
            return None
        entries = [
            self._entry(k, p, size, True)
            for block in blocks
            for k in self._filled(block)
            if self.name(k) and k != self._label_line(block, size)
            for p in block.days
        ]
        k = self._label_line(blocks[0], size)
        labels = [""] * size if k is None else self._entry(k, min(blocks[0].days), size, True)
        used = k is not None or any(text_of(cell) for entry in entries for cell in entry[1:])
        return fold_of(int(not self.down), entries, labels) if used else None

    def _further(self, block: Block) -> dict[int, list[int]]:
        """For each line that starts with a name, the filled ones under it that go on with it."""
        filled = self._filled(block)
        keys = {k: key_of(self.name(k)) for k in filled}
        times = Counter(key for k, key in keys.items() if key and key != keys.get(k - 1))
        # A word that stands about as often as there are names, such as `hours`, is a label.
        once = sum(n == 1 for n in times.values())
        labels = {key for key, n in times.items() if n > max(once / 2, 1) and once > 1}
        groups: dict[int, list[int]] = {}
        start = None
        for k in filled:
            if start is not None and (
                keys[k] in ("", keys[start], *labels) or self._are_hours(block, start, k)
            ):
                groups[start] += [k] if k - start < _MOST_PARTS else []
            elif keys[k]:
                groups[start := k] = []
        return groups

    def _are_hours(self, block: Block, line: int, below: int) -> bool:
        """Whether the next line has a figure under most codes of this one, and nothing else."""
        cells = (self.lines[below][p] for p in block.days)
        if below != line + 1 or not all(c in ("", UNCALCULATED) or is_figure(c) for c in cells):
            return False
        pairs = [(self.lines[line][p], self.lines[below][p]) for p in block.days]
        if all(key_of(code) == OPEN and hours in ("", UNCALCULATED) for code, hours in pairs):
            return True
        under = [code for code, hours in pairs if key_of(hours) not in ("", "0")]
        worked_out = all(hours == UNCALCULATED for _, hours in pairs)
        codes = [code for code, _ in pairs if key_of(code) not in OFF and not is_figure(code)]
        fitting = worked_out or {*under} <= {*codes}
        return fitting and 2 * len(under) > len(codes) > 1

    def _deep_fold(self, blocks: Sequence[Block]) -> Fold | None:
        """Each person has several lines."""
        groups = [(b, k, more) for b in blocks for k, more in self._further(b).items()]
        steps = Counter(b - a for (_, a, _), (_, b, _) in pairwise(groups))
        room = min(
            (step for step, n in steps.items() if n / steps.total() >= _COMMON),
            key=lambda s: (s < 2, s),
            default=1,
        )
        deep = [(b, k, [j for j in more if j - k < room]) for b, k, more in groups]
        deep = [group for group in deep if group[2]]
        if len(deep) < 2:
            return None
        size = max(more[-1] - k for _, k, more in deep) + 1
        margin = [p for p in range(len(self.lines[0])) if p not in deep[0][0].days]
        rows = ([self._entry(k, p, size, False) for _, k, _ in deep[:2]] for p in margin)
        labels = next(
            (a for a, b in rows if a[1:] == b[1:] and text_of(a[-1]) and not is_figure(a[-1])),
            [""] * size,
        )
        entries = [self._entry(k, p, size, False) for b, k, _ in deep for p in b.days]
        return fold_of(int(self.down), entries, labels)

    def read(self, block: Block, fold: Fold, inherit: bool = False) -> list[Line]:
        """With `inherit`, a line that lacks a name has that of the one before."""
        wide, size = fold.axis != self.down, len(fold)
        numbers, names = self._filled(block), dict[int, str]()
        further = self._further(block) if size > 1 or inherit else {}
        if inherit:
            names = {
                j: self.name(k) for k, more in further.items() for j in more if not self.name(j)
            }
        elif size > 1 and wide:
            numbers = [k for k in numbers if k != self._label_line(block, size)]
        elif size > 1:
            taken = {j for k, more in further.items() for j in more if j - k < size}
            numbers = [k for k in numbers if k not in taken]
        found = []
        for k, after in zip(numbers, [*numbers[1:], block.body.stop + size], strict=False):
            cells = [self.lines[k][p] for p in block.days]
            filled = sum(text_of(cell) != "" for cell in self.lines[k] if cell != "")
            line = Line(k, names.get(k) or self.name(k), cells, filled, k in self.banners)
            if size > 1 and (wide or after - k >= size):
                cells = [fold.joined(self._entry(k, p, size, wide)) for p in block.days]
                line = replace(line, cells=cells, size=size)
            found.append(line)
        return found
