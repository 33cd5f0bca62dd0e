"""What was found in a table, before it is put in a model's terms."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.folds import Fold
from unwritten.formats.tables import Broken, Cell, Spot, Table, key_of
from unwritten.formats.tables.table import UNCALCULATED, column_number

Content: TypeAlias = Literal["codes", "names"]


@dataclass(frozen=True)
class Columns:
    """Where a long table stands."""

    header: int | None
    rows: tuple[int, ...]
    roles: Mapping[str, int]
    rest_of_name: int | None = None
    """Where people have a first name and a surname, the column that `person` is not."""
    until: int | None = None
    """Where the time at which a shift starts stands for it, the column of its end."""

    @property
    def duty(self) -> int | None:
        """The column of shifts or roles, which a mere list of who is on duty lacks."""
        return self.roles.get("shift", self.roles.get("role"))

    @property
    def round(self) -> int:
        """A league without rounds goes by its dates."""
        return self.roles.get("round", self.roles.get("date", -1))

    def name_columns(self, content: Content) -> list[int]:
        """Those that name the line of each row."""
        if content == "names" and self.duty is not None:
            return [self.duty]
        return sorted(c for c in (self.roles["person"], self.rest_of_name) if c is not None)

    def others(self, table: Table) -> list[int]:
        """The columns that have no role."""
        taken = (*self.roles.values(), self.rest_of_name, self.until)
        return [c for c in range(table.width) if c not in taken]

    def value_column(self, content: Content) -> int | None:
        """The one that holds the cell of each row."""
        return self.duty if content == "codes" or self.duty is None else self.roles["person"]


@dataclass(frozen=True)
class Frame:
    """Where a grid stands. With `down` its lines are columns; otherwise they are rows."""

    down: bool
    headings: tuple[Mapping[int, int], ...]
    """For each line of headings, the position of each of its days."""
    headers: tuple[int, ...]
    """The numbers of those lines."""
    names: tuple[int, ...]
    """The position in each line of its name, which may have two parts."""

    def spot(self, line: int, position: int) -> Spot:
        return (position, line) if self.down else (line, position)


class Tally(NamedTuple):
    """A line of totals: one for each day, or else one for each person."""

    daily: bool
    number: int
    """Its row or column."""
    near: bool = False
    """Whether a person's total is only of the days just before it, as that of a week is."""
    weekend: bool = False
    """Whether it is only of Saturdays and Sundays."""
    part: int = 0
    """Where an entry takes several cells, which of them the totals are in line with."""
    foot: int | None = None
    """Where along the line its own sum stands."""
    weights: Mapping[str, float] = {}
    other: float = 0
    """What each code adds, and what any other does."""


class Companion(NamedTuple):
    """A column of a long table whose cells follow from one fact about their rows."""

    column: int
    fact: str
    values: Mapping[Hashable, Cell]


@dataclass(frozen=True, eq=False)
class Rota:
    """A cell for each line and day: a code for each person, or a name for each role."""

    table: Table
    layout: Frame | Columns
    calendar: Calendar
    lines: tuple[str, ...]
    heading: Cell
    """What stands above the names of the people."""
    content: Content
    cells: list[list[Cell]]
    spots: list[list[Spot | None]]
    notes: tuple[str, ...] = ()
    listed: tuple[tuple[int, int], ...] = ()
    """In a long table, the line and the day of each row."""
    sparse: bool = False
    """Whether a long table lists duties alone, and no days off."""
    people: tuple[str, ...] = ()
    """Those who may be put into open cells, where the user named them."""
    tallies: tuple[Tally, ...] = ()
    """In a sheet that was laid out anew, what the totals counted before."""
    companions: tuple[Companion, ...] = ()
    """Likewise, what the further columns of a long table held."""
    palette: Mapping[str, str] | None = None
    """Likewise, the colour that each code had."""
    fold: Fold = field(default_factory=Fold)
    """How an entry goes on from its spot, if it takes several cells."""
    between: str = ""
    """What stands between several names in one cell. Their lines then share its spot."""

    def is_hidden(self, spot: Spot | None) -> bool:
        rows, columns = self.table.hidden
        return spot is not None and (spot[0] in rows or spot[1] in columns)

    @property
    def shown(self) -> tuple[str, ...]:
        """The lines, but for those that the sheet hides."""
        pairs = zip(self.lines, self.spots, strict=True)
        seen = (n for n, line in pairs if any(s and not self.is_hidden(s) for s in line))
        return tuple(seen) or self.lines


@dataclass(frozen=True)
class Match:
    """One row of a league, by position among its rounds and teams. `None` is open."""

    row: int
    round: int | None
    home: int | None
    away: int | None


@dataclass(frozen=True, eq=False)
class League:
    table: Table
    layout: Columns
    teams: tuple[str, ...]
    rounds: tuple[Cell, ...]
    matches: tuple[Match, ...]
    notes: tuple[str, ...] = ()
    reading: Mapping[str, str | int] = field(default_factory=dict)
    companions: tuple[Companion, ...] = ()
    """In a season that was laid out anew, what the further columns held before."""


def require_cells(table: Table, **extents: int) -> None:
    """Refuse a schedule with too many cells, given how many it has along each axis."""
    if math.prod(extents.values()) > limits.INSTANCE_CELLS:
        sizes = " by ".join(f"{count:,} {name}" for name, count in extents.items())
        raise TooLargeError(
            f"{table.source}: {sizes} make more than {limits.INSTANCE_CELLS:,} cells."
        )


def require_sound(table: Table, spot: Spot, remedy: str) -> None:
    if isinstance(cell := table.rows[spot[0]][spot[1]], Broken):
        if cell == UNCALCULATED:
            remedy = "Open the file in a spreadsheet program and save it."
        raise InputError(f"{table.place(*spot)} holds {cell.text}. {remedy}")


def column_called(name: str, headers: Sequence[Sequence[Cell]], source: str) -> int:
    """The column that the user named, by its capital letter or its heading."""
    lettered = re.fullmatch("[A-Za-z]{1,2}", name) and column_number(name) < len(headers[0])
    headed = (c for row in headers for c, cell in enumerate(row) if key_of(cell) == key_of(name))
    column = None if lettered and name.isupper() and len(name) == 1 else next(headed, None)
    if column is not None or lettered:
        return column_number(name) if column is None else column
    raise InputError(f'{source} has no column "{name}", which --roles names.')
