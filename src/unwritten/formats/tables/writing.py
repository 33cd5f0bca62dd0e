"""Write tables back with some cells changed, each in its own dialect or workbook."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.tables.reading import tables_in
from unwritten.formats.tables.table import Broken, Cell, Dialect, Spot, Table, text_of

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*(?:[eE][+-]?\d+)?$))")


@dataclass(frozen=True)
class Stretch:
    """Rows (axis 0) or columns (axis 1) to add after line `at`, styled like it, or to remove."""

    axis: int
    at: int
    by: int
    """If negative, that many lines go, of which `at` is the last."""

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
        height = max([len(rows), *(row + 1 for row, _ in self.changes)])
        width = max([0, *map(len, rows), *(column + 1 for _, column in self.changes)])
        rows = [row + [""] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
        for r, c in self.cleared:
            rows[r][c] = ""
        for (r, c), cell in {**self.derived, **self.changes}.items():
            rows[r][c] = cell
        return rows


def writable_path(path: str | PathLike[str]) -> Path:
    """The path, with .xlsx for the formats of workbook that are read but not written."""
    asked = Path(path)
    if asked.suffix.lower() not in (".xls", ".xlsb", ".ods"):
        return asked
    if (other := asked.with_suffix(".xlsx")).exists():
        raise InputError(f"{asked} would be written as {other}, which exists. Name an .xlsx file.")
    return other


def write_table(table: Table, changes: Mapping[Spot, Cell], suffix: str) -> bytes:
    """The file that holds this table, with these cells changed, in the format of `suffix`."""
    return write_tables([Edit(table, changes)], suffix)


def write_tables(edits: Sequence[Edit], suffix: str) -> bytes:
    """One file with all these edits, which are to sheets of one workbook."""
    suffix = suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from unwritten.formats.tables.workbook import write_workbook

        return write_workbook(edits, macros=suffix == ".xlsm")
    if suffix not in (".csv", ".tsv", ".tab", ".txt", ""):
        raise InputError(f"A table cannot be written as {suffix}. Name the output .xlsx or .csv.")
    if any(edit.marks for edit in edits) or len(edits) > 1:
        raise InputError("Only a workbook holds colours or several sheets. Name the output .xlsx.")
    (edit,) = edits
    dialect = edit.table.dialect or Dialect()
    if suffix in (".tsv", ".tab"):
        dialect = replace(dialect, delimiter="\t", preamble="")
    return _text(edit, dialect)


def edited(edit: Edit) -> Table:
    """The table as it reads once the edit is made and saved."""
    table = edit.table
    if table.workbook is None:
        return replace(table, rows=edit.rows(), typed=table.typed | {*edit.changes.values()})
    data = write_tables([edit], ".xlsm" if table.file.lower().endswith(".xlsm") else ".xlsx")
    return replace(tables_in(data, table.file, [table.sheet or ""])[0], decimal=table.decimal)


def _text(edit: Edit, dialect: Dialect) -> bytes:
    table = edit.table

    def spelled(cell: Cell, spot: Spot) -> str:
        if isinstance(cell, float):
            return repr(cell).replace(".", table.decimal_mark or ".")
        if not isinstance(cell, str):
            return "#N/A" if isinstance(cell, Broken) and cell.text[0] != "#" else text_of(cell)
        # A spreadsheet would run such text as a formula. What a text file held stays as it was.
        ours = table.dialect is None or spot in edit.changes or cell in table.typed
        return f"'{cell}" if ours and _FORMULA.match(cell) else cell

    out = io.StringIO()
    out.write(dialect.preamble)
    csv.writer(out, delimiter=dialect.delimiter, lineterminator=dialect.newline).writerows(
        [spelled(cell, (r, c)) for c, cell in enumerate(row)] for r, row in enumerate(edit.rows())
    )
    try:
        return out.getvalue().encode(dialect.encoding)
    except UnicodeEncodeError:
        return out.getvalue().encode("utf-8-sig")
