"""Turn a CSV file, a workbook or a DataFrame into tables."""

from __future__ import annotations

import codecs
import csv
import datetime as dt
import io
import re
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from unwritten import limits
from unwritten.errors import InputError
from unwritten.formats.files import read_bytes, to_text
from unwritten.formats.tables.parts import DAMAGE, require_unpacked_size, survey
from unwritten.formats.tables.table import (
    UNCALCULATED,
    Broken,
    Cell,
    Dialect,
    Table,
    key_of,
    require_size,
    text_of,
)

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS)

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ERROR = re.compile(r"#(?:[A-ZÀ-Ý¡¿/0]{3,12}[!?]|N/[AD]|NV|#{2,})|Err:\d{3}")
_SNIFFED_LINES = 40
_FRAME = "the DataFrame"


def is_frame(source: object) -> bool:
    """Whether this is a pandas DataFrame, found out without importing pandas."""
    return hasattr(source, "columns") and hasattr(source, "itertuples")


def read_tables(source: str | PathLike[str] | Any, sheets: Sequence[str] = ()) -> list[Table]:
    """The sheets asked for, by name or number from 1, or else all visible ones with content."""
    if is_frame(source):
        file, tables = _FRAME, _with_content([_frame_table(source)])
    else:
        file = fspath(source)
        tables = tables_in(read_bytes(file), file, sheets)
    if not tables:
        raise InputError(f"{file} is empty.")
    return tables


def tables_in(
    data: bytes, file: str, sheets: Sequence[str] = (), *, hidden: bool = False
) -> list[Table]:
    """The tables in a file's content, which decides the format whatever the file is called."""
    if data.startswith((_ZIP, _COMPOUND)):
        tables = _workbook_tables(data, file, sheets, hidden)
    elif data and Path(file).suffix.lower() in WORKBOOKS:
        raise InputError(f"{file} is not a workbook. If it holds text, name it .csv.")
    else:
        tables = [_text_table(data, file)]
    return _with_content(tables)


def _with_content(tables: list[Table]) -> list[Table]:
    return [table for table in tables if any(text_of(cell) for row in table.rows for cell in row)]


def _text_table(data: bytes, file: str) -> Table:
    text, encoding = to_text(data, file)
    if data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    newline = found[0] if (found := re.search(r"\r\n|\n|\r", text)) else "\n"
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n|\n|\r)', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = _delimiter(text)
    require_size(file, text.count(newline), 1)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[Cell]] = []
    width = 0
    try:
        for row in reader:
            if len(row) and "\n" in row[-1] and text.count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            rows.append([Broken(c) if "#" in c and _ERROR.fullmatch(c.strip()) else c for c in row])
            width = max(width, len(row))
            require_size(file, len(rows), width)
    except csv.Error as error:
        raise InputError(f"{file}, row {len(rows) + 1}: {error}.") from None
    for cells in rows:
        cells += [""] * (width - len(cells))
    dialect = Dialect(delimiter, newline, encoding, declared[0] if declared else "")
    return Table(file, rows, dialect=dialect)


def _delimiter(text: str) -> str:
    lines = [line for line in text[: 2**16].splitlines() if line.strip()]
    sample = "\n".join(lines[:_SNIFFED_LINES])
    present = [mark for mark in ",;\t|" if mark in sample] or [","]
    if len(present) == 1:
        return present[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _workbook_tables(data: bytes, file: str, wanted: Sequence[str], hidden: bool) -> list[Table]:
    import python_calamine as calamine

    try:
        if data.startswith(_ZIP):
            require_unpacked_size(data, file)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        shown = [s.name for s in sheets if hidden or s.visible == calamine.SheetVisibleEnum.Visible]
        tables = []
        for name in [_sheet_called(w, [s.name for s in sheets], file) for w in wanted] or shown:
            source = f'{file}, sheet "{name}"'
            unworked = survey(data, name, source) if data.startswith(_ZIP) else []
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            except calamine.MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
            else:
                merged = sheet.merged_cell_ranges
            corners = [*unworked, *([sheet.end] if sheet.end else [])]
            height, width = (max((spot[k] + 1 for spot in corners), default=0) for k in (0, 1))
            require_size(source, height, width)
            raw: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [
                [Broken(c.value) if isinstance(c, calamine.CellError) else _cell(c) for c in row]
                + [""] * (width - len(row))
                for row in [*raw, *[[]] * (height - len(raw))]
            ]
            for row, column in unworked:
                rows[row][column] = UNCALCULATED
            tables.append(Table(file, rows, name, tuple(merged), workbook=data))
    except calamine.PasswordError:
        raise InputError(f"{file} is protected by a password. Save a copy without one.") from None
    except InputError:
        raise
    except (calamine.CalamineError, *DAMAGE) as error:
        raise InputError(f"{file} is damaged, or not a workbook: {error}.") from None
    return tables


def _sheet_called(wanted: str, names: list[str], file: str) -> str:
    for name in names:
        if key_of(name) == key_of(wanted):
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f'{file} has no sheet "{wanted}". It has: {", ".join(names)}.')


def _cell(value: Any) -> Cell:
    match value:
        case str():
            return Broken(value) if "#" in value and _ERROR.fullmatch(value) else value
        case float() if value.is_integer() and abs(value) <= limits.EXACT_INTEGER:
            return int(value)
        case dt.datetime() if value.time() == dt.time():
            return value.date()
        case int() | float() | dt.date() | dt.time() | dt.timedelta():
            return value
        case _:
            return _cell(value.item()) if hasattr(value, "dtype") else str(value)


def _frame_table(frame: Any) -> Table:
    """The frame as `to_csv` would lay it out, less an index or a header that only counts."""
    require_size(_FRAME, *frame.shape)
    counted = frame.columns.dtype.kind == "i" and list(frame.columns) == [*range(frame.shape[1])]
    indexed = frame.index.dtype.kind != "i" or frame.index.name is not None
    names = [name or "" for name in frame.index.names] if indexed else []
    levels = range(0 if counted and not indexed else frame.columns.nlevels)
    rows = [[*names, *frame.columns.get_level_values(level)] for level in levels]
    body = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    for index, cells in zip(frame.index, body, strict=True):
        rows.append([*(index if isinstance(index, tuple) else (index,))[: len(names)], *cells])
    return Table(_FRAME, [[_cell(value) for value in row] for row in rows])
