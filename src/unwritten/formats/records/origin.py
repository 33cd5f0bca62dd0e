"""The way back from answers into the table that the records came from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Variable
from unwritten.data.naming import shown_value
from unwritten.formats.records.layout import Layout
from unwritten.formats.records.units import Unit
from unwritten.formats.tables import Cell, Edit, Spot, Table, write_table


@dataclass(frozen=True, eq=False)
class RecordsOrigin:
    """`rows` and the columns of `values` run over the examples in the order of the instance."""

    layout: Layout
    variables: tuple[Variable, ...]
    columns: list[int]
    units: list[Unit]
    rows: list[int]
    values: Array
    """What the table holds, with NaN for open cells."""

    @property
    def table(self) -> Table:
        return self.layout.table

    def spots(self, cell: int, example: int) -> list[Spot]:
        return [(self.rows[example], self.columns[cell])]

    def locate(self, cell: int, example: int) -> str | None:
        return self.table.address(self.rows[example], self.columns[cell])

    def write(self, answers: Examples, suffix: str) -> list[bytes]:
        """One file for each round of answers. Cells that keep their value keep their spelling."""
        return [write_table(self.table, self._changes(one), suffix) for one in self.rounds(answers)]

    def rounds(self, answers: Examples) -> list[Examples]:
        """All first answers, all second ones, and so on."""
        count = len(self.rows)
        return [answers.select(range(k, k + count)) for k in range(0, len(answers), count)]

    def filled(self, answers: Examples) -> list[list[Cell]]:
        """The rows of the records, with one round of answers in them."""
        rows = Edit(self.table, self._changes(answers)).rows()
        return [rows[row] for row in self.rows]

    def _changes(self, answers: Examples) -> dict[Spot, Cell]:
        changed = answers.values != self.values
        if answers.open is not None:
            changed &= ~answers.open
        return {
            (self.rows[example], self.columns[cell]): self._cell(cell, answers, example)
            for cell, example in np.argwhere(changed).tolist()
        }

    def _cell(self, cell: int, answers: Examples, example: int) -> Cell:
        value = shown_value(self.variables[cell], answers.values[cell, example])
        if self.table.dialect is None and value in ("True", "False"):
            return value == "True"
        if self.units[cell].name:
            return self.units[cell].spelt(float(value), self.table.decimal_mark or ".")
        return value
