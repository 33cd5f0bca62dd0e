"""The way back from an instance's cells to the sheet: addresses, answers and marks."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Variable
from unwritten.formats.sheets.colours import backgrounds, palette_of
from unwritten.formats.sheets.layouts import Columns, Frame, League, Rota
from unwritten.formats.sheets.words import OFF
from unwritten.formats.sheets.write.tallies import recounted, tallies_of
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Table, key_of, text_of, write_tables

_WHOLE = re.compile(r"0|[1-9][0-9]{0,8}")


class SheetOrigin(ABC):
    @property
    @abstractmethod
    def table(self) -> Table: ...

    @abstractmethod
    def spots(self, cell: int, example: int) -> list[Spot]:
        """Where a cell stands. A long table has no place for what it does not list."""

    @abstractmethod
    def edit(self, answer: Array) -> Edit:
        """What turns the sheet into this answer."""

    def locate(self, cell: int, example: int) -> str | None:
        return next((Table.address(*spot) for spot in self.spots(cell, example)), None)

    def write(self, answers: Examples, suffix: str) -> list[bytes]:
        return [write_tables([self.edit(answer)], suffix) for answer in answers.values.T]


@dataclass(frozen=True, eq=False)
class RotaOrigin(SheetOrigin):
    rota: Rota
    variable: Variable
    places: Array
    """For each of the variable's cells, its number in the rota, counted line by line.

    A closed day, which the sheet leaves out, has -1.
    """
    values: Array
    unknown: Array
    blank: Cell
    """How this sheet writes "off"."""

    @property
    def table(self) -> Table:
        return self.rota.table

    def spots(self, cell: int, example: int) -> list[Spot]:
        line, day = divmod(int(self.places[cell]), len(self.rota.calendar))
        return [spot] if line >= 0 and (spot := self.rota.spots[line][day]) else []

    def edit(self, answer: Array) -> Edit:
        rota, labels = self.rota, self.variable.labels or ()
        seen = {
            text_of(cell): cell
            for line in rota.cells
            for cell in set(line)
            if not isinstance(cell, str)
        }

        def written(label: Cell) -> Cell:
            """A code that is a number or a time stays one, for the formulas that add it up."""
            if rota.table.dialect or not isinstance(label, str):
                return label
            return seen.get(label, int(label) if _WHOLE.fullmatch(label) else label)

        changed = np.flatnonzero(
            ((answer != self.values) | self.unknown) & (self.places >= 0)
        ).tolist()
        off = self.variable.off
        codes = [None if label == off else written(label) for label in labels]
        blank, days = written(self.blank), len(rota.calendar)
        entries = {divmod(int(self.places[cell]), days): codes[answer[cell]] for cell in changed}
        if isinstance(rota.layout, Columns):
            from unwritten.formats.sheets.write.listing import duties_edit

            return duties_edit(rota, rota.layout, entries, blank)
        return _grid_edit(rota, rota.layout, entries, blank)


def _grid_edit(
    rota: Rota, frame: Frame, entries: Mapping[tuple[int, int], Cell | None], blank: Cell
) -> Edit:
    """`entries` has the new label, or `None` for off, by line and day."""
    table, cells = rota.table, [list(line) for line in rota.cells]
    for (line, day), label in entries.items():
        cells[line][day] = blank if label is None else label
    merged = {
        s for (a, b), (y, z) in table.merged for s in product(range(a, y + 1), range(b, z + 1))
    }
    held, changed = defaultdict[Spot, list[Cell]](list), dict[Spot, None]()
    for line, day in product(range(len(cells)), range(len(rota.calendar))):
        if spot := rota.spots[line][day]:
            held[spot].append(cells[line][day])
            # A shift that only a colour showed is written out, so that it reads back in any format.
            painted = spot in table.fills and cells[line][day] != "" == table.rows[spot[0]][spot[1]]
            if (line, day) in entries or (painted and len(rota.fold) == 1 and spot not in merged):
                changed[spot] = None
    changes, derived, fills = dict[Spot, Cell](), dict[Spot, Cell](), dict[Spot, str]()
    palette = palette_of(rota)
    under = backgrounds(rota, [*palette.values()])
    for spot in changed:
        named = [cell for cell in held[spot] if cell != blank] or [blank]
        entry = named[0] if len(named) == 1 else rota.between.join(map(text_of, named))
        own, following = rota.fold.written(spot, entry)
        changes |= own
        derived |= following
        if (fill := palette.get(key_of(entry), under.get(spot))) is not None:
            fills[spot] = fill
    tallies = rota.tallies or tallies_of(rota, OFF | {key_of(blank)})
    derived |= recounted(rota, frame, tallies, cells)
    named_before = (s for s in changed if key_of(table.rows[s[0]][s[1]]) not in OFF | {OPEN})
    replaced = dict.fromkeys(named_before) if rota.content == "names" else {}
    return Edit(table, changes, derived=derived, fills=fills, rehomed=replaced)


@dataclass(frozen=True, eq=False)
class LeagueOrigin(SheetOrigin):
    league: League
    rows: Mapping[int, Sequence[int]]
    """For each cell that is 1, the rows that list it."""

    @property
    def table(self) -> Table:
        return self.league.table

    def spots(self, cell: int, example: int) -> list[Spot]:
        roles = self.league.layout.roles
        return list(product(self.rows.get(cell, ()), (roles["home"], roles["away"])))

    def edit(self, answer: Array) -> Edit:
        from unwritten.formats.sheets.write.listing import fixtures_edit

        teams = len(self.league.teams)
        return fixtures_edit(self.league, np.argwhere(answer.reshape(-1, teams, teams)).tolist())
