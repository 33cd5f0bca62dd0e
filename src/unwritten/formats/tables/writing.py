"""Write tables back with some cells changed, each in its own dialect or workbook."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.tables.archives import DAMAGE, is_xlsx
from unwritten.formats.tables.edits import Edit
from unwritten.formats.tables.reading import tables_in
from unwritten.formats.tables.table import (
    UNCALCULATED,
    Cell,
    Dialect,
    Spot,
    Table,
    text_of,
)

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*(?:[eE][+-]?\d+)?$))")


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
        return _workbook(edits, suffix)
    if suffix not in (".csv", ".tsv", ".tab", ".txt", ""):
        raise InputError(f"A table cannot be written as {suffix}. Name the output .xlsx or .csv.")
    if any(edit.marks for edit in edits) or len(edits) > 1:
        raise InputError("Only a workbook holds colours or several sheets. Name the output .xlsx.")
    (edit,) = edits
    dialect = edit.table.dialect or Dialect()
    if suffix in (".tsv", ".tab"):
        dialect = replace(dialect, delimiter="\t", preamble="")
    if edit.table.workbook is not None:
        edit = Edit(_as_shown(edited(edit)))
    return _text(edit, dialect)


def edited(edit: Edit) -> Table:
    """The table as it reads once the edit is made and saved."""
    table = edit.table
    if table.workbook is None:
        return replace(table, rows=edit.rows(), typed=table.typed | {*edit.changes.values()})
    data, names = _as_xlsx(table)
    sheet = names.get(table.sheet, table.sheet or "")
    own = replace(edit, table=replace(table, workbook=data, sheet=sheet))
    return _read_again(table, _workbook([own], None), sheet)


def copied(table: Table, name: str, bare: bool = False) -> Table:
    """A copy of a workbook's sheet beside it under a new name or, if `bare`, an empty sheet."""
    from unwritten.formats.tables.xlsx.copying import with_copy

    data, names = _as_xlsx(table)
    with _intact(table):
        data, name = with_copy(data, names.get(table.sheet, table.sheet or ""), name, bare)
    return _read_again(table, data, name)


def formulas_of(table: Table) -> dict[Spot, str]:
    if table.workbook is None or not is_xlsx(table.workbook):
        return {}
    from unwritten.formats.tables.xlsx.editing import formulas_on

    with _intact(table):
        return formulas_on(table.workbook, table.sheet or "")


def _read_again(table: Table, data: bytes, sheet: str) -> Table:
    found = tables_in(data, table.file, [sheet], everything=True)[0]
    return replace(found, decimal=table.decimal)


@contextmanager
def _intact(table: Table) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{table.file} cannot be filled in ({error}). Save it anew in a spreadsheet program."
        ) from None


def _as_xlsx(table: Table) -> tuple[bytes, dict[str | None, str]]:
    """The table's whole workbook, and the names of sheets that are called otherwise there."""
    if table.workbook is not None and is_xlsx(table.workbook):
        return table.workbook, {}
    if table.workbook is not None and b"xl/workbook.bin" in table.workbook:
        raise InputError(
            f"{table.file} is a binary workbook, whose hidden rows could not be kept hidden. "
            "Save it as .xlsx or .xlsm."
        )
    from unwritten.formats.tables.converting import converted

    data = table.workbook
    return converted(tables_in(data, table.file, everything=True) if data else [table])


def _workbook(edits: Sequence[Edit], suffix: str | None) -> bytes:
    from unwritten.formats.tables.xlsx.editing import with_edits

    data, names = _as_xlsx(edits[0].table)
    with _intact(edits[0].table):
        named = [(names.get(e.table.sheet, e.table.sheet or ""), e) for e in edits]
        return with_edits(data, named, suffix)


def _as_shown(table: Table) -> Table:
    """A text file has neither formulas nor hidden lines, so it gets what a printout would show."""
    rows = [list(row) for row in table.rows]
    unworked = [
        (r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x == UNCALCULATED
    ]
    down, across = table.hidden
    if unworked := [(r, c) for r, c in unworked if r not in down and c not in across]:
        from unwritten.formats.tables.xlsx.calculating import results_of

        for (r, c), result in zip(unworked, results_of(table, unworked), strict=True):
            rows[r][c] = result
    rows = [
        [cell for c, cell in enumerate(row) if c not in across]
        for r, row in enumerate(rows)
        if r not in down
    ]
    return replace(table, rows=rows)


def _text(edit: Edit, dialect: Dialect) -> bytes:
    table = edit.table

    def spelled(cell: Cell, spot: Spot) -> str:
        if isinstance(cell, float):
            return repr(cell).replace(".", table.decimal_mark or ".")
        if not isinstance(cell, str):
            return text_of(cell)
        # A spreadsheet would run such text as a formula. What a text file held stays as it was.
        ours = table.dialect is None or spot in edit.changes or cell in table.typed
        return f"'{cell}" if ours and _FORMULA.match(cell) else cell

    rows = edit.rows()
    for (r, c), cell in table.strays.items():
        rows += [[] for _ in range(r + 1 - len(rows))]
        rows[r] += [*[""] * (c - len(rows[r])), cell]
    out = io.StringIO()
    out.write(dialect.preamble)
    csv.writer(out, delimiter=dialect.delimiter, lineterminator=dialect.newline).writerows(
        [spelled(cell, (r, c)) for c, cell in enumerate(row)] for r, row in enumerate(rows)
    )
    try:
        return out.getvalue().encode(dialect.encoding)
    except UnicodeEncodeError:
        return out.getvalue().encode("utf-8-sig")
