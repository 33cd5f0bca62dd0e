"""What is to change in a table, whatever its format."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from unwritten.formats.tables.table import Cell, Spot, Table


@dataclass(frozen=True)
class Stretch:
    """Rows (axis 0) or columns (axis 1) to add after line `at`, styled like it, or to remove."""

    axis: int
    at: int
    by: int
    """If negative, that many lines go, of which `at` is the last."""
    group: int = 1
    """How many lines, up to `at`, the new ones repeat: two, where each person has two."""

    def added(self) -> Iterator[tuple[int, int]]:
        """Each new line, and the one that it is modelled on."""
        for k in range(self.by):
            yield self.at + 1 + k, self.at + 1 - self.group + k % self.group

    def nearest(self, line: int) -> int:
        """Where a line stands afterwards or, if it is removed, the one that takes its place."""
        return self.at + self.by + 1 if (moved := self.moved(line)) is None else moved

    def moved(self, line: int) -> int | None:
        """Where a line stands afterwards, unless it is removed."""
        if line > self.at:
            return line + self.by
        return line if line <= self.at + self.by else None


@dataclass(frozen=True)
class Edit:
    """What is to change in one table. Spots are those after the stretches, and may lie outside."""

    table: Table
    changes: Mapping[Spot, Cell] = field(default_factory=dict)
    marks: Mapping[Spot, str] = field(default_factory=dict)
    """Cells to colour, each with its note."""
    stretches: Sequence[Stretch] = ()
    """Carried out one after another."""
    styles: Mapping[Spot, Spot] = field(default_factory=dict)
    """Cells that take the look of another, which is named by its spot beforehand."""
    cleared: Collection[Spot] = ()
    """Cells to empty, unless they hold a formula."""
    derived: Mapping[Spot, Cell] = field(default_factory=dict)
    """Cells to change, unless they hold a formula."""
    fills: Mapping[Spot, str] = field(default_factory=dict)
    """Cells that take another of the sheet's colours, or with "" none."""
    formulas: Mapping[Spot, str] = field(default_factory=dict)
    """Cells that get a formula, or another."""
    shown: tuple[Collection[int], Collection[int]] = ((), ())
    """Rows and columns that are no longer to be hidden, because all that they held is replaced."""
    rehomed: Mapping[Spot, Spot | None] = field(default_factory=dict)
    """Cells, by their spots beforehand, whose notes and links go to another cell or are dropped."""
    margins: Callable[[str], str] | None = None
    """What becomes of each text that is printed at the head or the foot of a page."""

    def moved(self, axis: int, line: int) -> int | None:
        """Where a row or a column stands afterwards, unless it is removed."""
        for stretch in self.stretches:
            if stretch.axis == axis:
                if (moved := stretch.moved(line)) is None:
                    return None
                line = moved
        return line

    def moved_spot(self, spot: Spot) -> Spot | None:
        row, column = self.moved(0, spot[0]), self.moved(1, spot[1])
        return None if row is None or column is None else (row, column)

    def grown(self, spots: Collection[Spot]) -> set[Spot]:
        """Where these cells stand afterwards, and the new ones that are modelled on them."""
        for stretch in self.stretches:
            axis, added, grown = stretch.axis, list(stretch.added()), set[Spot]()
            for spot in spots:
                lines = [stretch.moved(spot[axis]), *(k for k, like in added if like == spot[axis])]
                grown |= {(spot[0], k) if axis else (k, spot[1]) for k in lines if k is not None}
            spots = grown
        return set(spots)

    def rows(self) -> list[list[Cell]]:
        """All cells, as they stand afterwards."""
        rows = [list(row) for row in self.table.rows]
        for stretch in self.stretches:
            span = slice(stretch.at + 1 + min(stretch.by, 0), stretch.at + 1)
            if stretch.axis:
                for row in rows:
                    row[span] = [""] * stretch.by
            else:
                rows[span] = [[""] * len(rows[0]) for _ in range(stretch.by)]
        spots = [*self.changes, *self.derived, *self.cleared]
        height = max([len(rows), *(row + 1 for row, _ in spots)])
        width = max([0, *map(len, rows), *(column + 1 for _, column in spots)])
        rows = [row + [""] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
        for r, c in self.cleared:
            rows[r][c] = ""
        for (r, c), cell in {**self.derived, **self.changes}.items():
            rows[r][c] = cell
        return rows
