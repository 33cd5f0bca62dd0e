"""Turn a CSV file, a workbook or a DataFrame into tables."""

from __future__ import annotations

import codecs
import csv
import datetime as dt
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from unwritten import limits
from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.files import CODE_PAGES, read_bytes, to_text
from unwritten.formats.tables.archives import DAMAGE, parts_in
from unwritten.formats.tables.looks import Looks, Survey
from unwritten.formats.tables.table import (
    FAR,
    UNCALCULATED,
    Broken,
    Cell,
    Dialect,
    Spot,
    Table,
    extent_of,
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


def read_tables(
    source: str | PathLike[str] | Any, sheets: Sequence[str] = (), encoding: str | None = None
) -> list[Table]:
    """The sheets asked for, by name or number from 1, or else all visible ones with content."""
    if is_frame(source):
        file, tables = _FRAME, _with_content([_frame_table(source)])
    else:
        file = fspath(source)
        tables = tables_in(read_bytes(file), file, sheets, encoding)
    if not tables:
        raise InputError(f"{file} is empty.")
    return tables


def tables_in(
    data: bytes,
    file: str,
    sheets: Sequence[str] = (),
    encoding: str | None = None,
    *,
    everything: bool = False,
) -> list[Table]:
    """The tables in a file's content, which decides the format whatever the file is called.

    With `everything`, hidden and empty sheets too.
    """
    if data.startswith((_ZIP, _COMPOUND)):
        tables = _workbook_tables(data, file, sheets, everything)
    elif data and Path(file).suffix.lower() in WORKBOOKS:
        raise InputError(f"{file} is not a workbook. If it holds text, name it .csv.")
    else:
        tables = [_text_table(data, file, encoding)]
    return tables if everything else _with_content(tables)


def _with_content(tables: list[Table]) -> list[Table]:
    return [table for table in tables if any(text_of(cell) for row in table.rows for cell in row)]


def _text_table(data: bytes, file: str, named: str | None) -> Table:
    text, encoding = to_text(data, file, named, CODE_PAGES)
    guessed = not named and not encoding.lower().startswith(("utf", "ascii"))
    note = f"{file} was read as {encoding}. If its letters look wrong, name another: --encoding."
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
    try:
        for row in reader:
            if len(row) and "\n" in row[-1] and text.count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            rows.append([Broken(c) if "#" in c and _ERROR.fullmatch(c.strip()) else c for c in row])
    except csv.Error as error:
        raise InputError(f"{file}, row {len(rows) + 1}: {error}.") from None
    dialect = Dialect(delimiter, newline, encoding, declared[0] if declared else "")
    return _squared(Table(file, rows, dialect=dialect, notes=(note,) * guessed), {})


def _squared(table: Table, strays: Mapping[Spot, Cell]) -> Table:
    """With all rows equally long, and without the stray cells that would make them millions."""
    rows, far = table.rows, dict[Spot, Cell]()
    height, width = len(rows), max(map(len, rows), default=0)
    used = [r for r, row in enumerate(rows) if row.count("") < len(row)]
    if height - len(used) > FAR[0] or width > FAR[1]:
        filled = [(r, c) for r in used for c, cell in enumerate(rows[r]) if cell != ""]
        extent = extent_of(filled)
        far = {(r, c): rows[r][c] for r, c in filled if r >= extent[0] or c >= extent[1]}
        height, width = extent if far or height * width > limits.SHEET_CELLS else (height, width)
    require_size(table.source, height, width)
    rows = [row if len(row) == width else [*row, *[""] * width][:width] for row in rows[:height]]
    notes = table.notes
    if places := [Table.address(*spot) for spot in (*strays, *far)]:
        notes += (f"{table.source}: left out {listed_briefly(places)}, far from all other cells.",)
    far |= {spot: cell for spot, cell in strays.items() if cell != ""}
    return replace(table, rows=rows, strays=far, notes=notes)


def _delimiter(text: str) -> str:
    lines = [line for line in text[: 2**16].splitlines() if line.strip()]
    sample = "\n".join(lines[:_SNIFFED_LINES])
    present = [mark for mark in ",;\t|" if mark in sample] or [","]
    if len(present) == 1:
        return present[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _survey(data: bytes, file: str) -> Survey:
    from unwritten.formats.tables.ods import OdsSurvey
    from unwritten.formats.tables.xls import XlsSurvey
    from unwritten.formats.tables.xlsx.survey import XlsxSurvey

    parts = parts_in(data, file)
    if "xl/workbook.xml" in parts:
        return XlsxSurvey(data)
    return OdsSurvey(data, file) if "content.xml" in parts else XlsSurvey(data)


def _workbook_tables(data: bytes, file: str, wanted: Sequence[str], hidden: bool) -> list[Table]:
    import python_calamine as calamine

    try:
        survey = _survey(data, file)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(survey.without_strays()))
        shown = calamine.SheetVisibleEnum
        states = {
            s.name: "visible"
            if s.visible == shown.Visible
            else "hidden"
            if s.visible == shown.Hidden
            else "veryHidden"
            for s in book.sheets_metadata
            if s.typ == calamine.SheetTypeEnum.WorkSheet
        }
        names = [_sheet_called(name, list(states), file) for name in wanted]
        names = names or [name for name in states if hidden or states[name] == "visible"]
        looks = {name: survey.looks(name, f'{file}, sheet "{name}"') for name in names}
        if any(look.strays for look in looks.values()):
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(survey.without_strays()))
        bare = (Table(file, [], name, workbook=data, state=states[name]) for name in names)
        tables = [_filled(table, book, looks[table.sheet or ""]) for table in bare]
    except calamine.PasswordError:
        raise InputError(f"{file} is protected by a password. Save a copy without one.") from None
    except InputError:
        raise
    except (calamine.CalamineError, *DAMAGE) as error:
        raise InputError(f"{file} is damaged, or not a workbook: {error}.") from None
    return tables


def _filled(table: Table, book: Any, looks: Looks) -> Table:
    import python_calamine as calamine

    try:
        sheet = book.get_sheet_by_name(table.sheet, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(table.sheet, load_merged_cells=False), looks.merged
    require_size(table.source, *(k + 1 for k in sheet.end or (0, 0)))
    rows: list[list[Cell]] = [
        [Broken(c.value) if isinstance(c, calamine.CellError) else cell_of(c) for c in row]
        if row.count("") < len(row)
        else []
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for r, c in looks.unworked:
        rows += [[] for _ in range(r + 1 - len(rows))]
        rows[r] += [""] * (c + 1 - len(rows[r]))
        rows[r][c] = UNCALCULATED
    table = replace(table, rows=rows, merged=tuple(merged), hidden=looks.hidden, fills=looks.fills)
    return _squared(table, looks.strays)


def _sheet_called(wanted: str, names: list[str], file: str) -> str:
    for name in names:
        if key_of(name) == key_of(wanted):
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f'{file} has no sheet "{wanted}". It has: {", ".join(names)}.')


def cell_of(value: Any) -> Cell:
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
            return cell_of(value.item()) if hasattr(value, "dtype") else str(value)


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
    return Table(_FRAME, [[cell_of(value) for value in row] for row in rows])
