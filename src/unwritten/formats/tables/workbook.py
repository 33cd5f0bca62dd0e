"""Fill in, mark or resize the user's own xlsx workbook, or make one from other formats."""

from __future__ import annotations

import datetime as dt
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from unwritten.errors import InputError
from unwritten.formats.tables.drawings import Source, reserve_drawings, restore_drawings
from unwritten.formats.tables.formulas import keep_results, stretch_sheet
from unwritten.formats.tables.parts import DAMAGE, is_xlsx, sheet_parts
from unwritten.formats.tables.reading import tables_in
from unwritten.formats.tables.table import OPEN, Broken, Cell, Spot, Table, column_letters, text_of
from unwritten.formats.tables.writing import Edit

_MARK = PatternFill("solid", fgColor="FFFF9C9C")
_COLUMNS = 2**14


def write_workbook(edits: Sequence[Edit], macros: bool) -> bytes:
    first = edits[0].table
    tables = tables_in(first.workbook, first.file, hidden=True) if first.workbook else [first]
    own = first.workbook is not None and is_xlsx(first.workbook)
    book = _opened(first, macros) if own else _made(tables)
    for edit in edits:
        _apply(edit, book[edit.table.sheet] if own else _sheet_for(edit.table, tables, book))
    book.calculation.fullCalcOnLoad = True
    return _restored(book, tables, edits, {}) if own else _saved(book)


def with_copy(table: Table, name: str) -> tuple[bytes, str]:
    """The workbook with a copy of the table's sheet, and its name: this one, if it is free."""
    tables = tables_in(table.workbook or b"", table.file, hidden=True)
    own = is_xlsx(table.workbook or b"")
    book = _opened(table, table.file.lower().endswith(".xlsm")) if own else _made(tables)
    sheet = book[table.sheet] if own else _sheet_for(table, tables, book)
    twin = book.copy_worksheet(sheet)
    twin.title = name[:30]
    for part in (
        "conditional_formatting",
        "data_validations",
        "views",
        "HeaderFooter",
        "protection",
        "auto_filter",
    ):
        setattr(twin, part, deepcopy(getattr(sheet, part)))
    twin.print_area = [area.coord for area in sheet._print_area.ranges]
    twin.print_title_rows, twin.print_title_cols = sheet.print_title_rows, sheet.print_title_cols
    book.move_sheet(twin, book.index(sheet) + 1 - book.index(twin))
    book.active = twin
    for other in book.worksheets:
        other.sheet_view.tabSelected = other is twin
    tables.append(replace(table, sheet=twin.title))
    return _restored(book, tables, (), {twin.title: sheet.title}) if own else _saved(
        book
    ), twin.title


def _saved(book: Any) -> bytes:
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _restored(
    book: Any, tables: Sequence[Table], edits: Sequence[Edit], copied: Mapping[str, str]
) -> bytes:
    """The user's workbook, saved with what openpyxl drops. `copied` names each copy's original."""
    original = tables[0].workbook or b""
    stretches = {edit.table.sheet or "": edit.stretches for edit in edits}
    sources = {s.title: Source(copied.get(s.title, s.title), stretches) for s in book.worksheets}
    reserve_drawings(book, original, sources)
    saved = _saved(book)
    parts = restore_drawings(saved, original, sources)
    with ZipFile(io.BytesIO(saved)) as archive:
        places = sheet_parts(archive)
    sheets = keep_results({name: parts[at] for name, at in places.items()}, book, tables, edits)
    parts |= {places[name]: xml for name, xml in sheets.items()}
    out = io.BytesIO()
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def _opened(table: Table, macros: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            data = io.BytesIO(table.workbook or b"")
            return openpyxl.load_workbook(data, rich_text=True, keep_vba=macros)
    except (*DAMAGE, TypeError, IndexError) as error:
        raise InputError(
            f"{table.file} cannot be filled in ({error}). Save it anew, or name the output .csv."
        ) from None


def _sheet_for(table: Table, tables: Sequence[Table], book: Any) -> Any:
    return book.worksheets[[other.sheet for other in tables].index(table.sheet)]


def _made(tables: Sequence[Table]) -> Any:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for table in tables:
        if table.width > _COLUMNS:
            raise InputError(f"{table.source} is too wide for a workbook. Name the output .csv.")
        sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", table.sheet or "Sheet1")[:31])
        for c, column in enumerate(zip(*table.rows, strict=True)):
            for r, cell in enumerate(column):
                if cell != "":
                    _put(sheet, (r, c), _typed(cell) if table.dialect else cell)
            lengths = sorted(len(text_of(cell)) for cell in column)
            sheet.column_dimensions[column_letters(c)].width = min(lengths[-1], 30) + 3
        for (top, left), (bottom, right) in table.merged:
            sheet.merge_cells(f"{table.address(top, left)}:{table.address(bottom, right)}")
    return book


def _typed(cell: Cell) -> Cell:
    """A text file's number as a number, if it then still shows as it was written."""
    if isinstance(cell, str) and re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?", cell):
        return float(cell) if "." in cell else int(cell)
    return cell


def _apply(edit: Edit, sheet: Any) -> None:
    looks = {spot: copy(sheet.cell(r + 1, c + 1)._style) for spot, (r, c) in edit.styles.items()}
    for stretch in edit.stretches:
        stretch_sheet(sheet, stretch)
    for (r, c), value in {**dict.fromkeys(edit.cleared, ""), **edit.derived}.items():
        cell = sheet.cell(r + 1, c + 1)
        if cell.data_type != "f" and not isinstance(cell, MergedCell):
            _put(sheet, (r, c), _typed(value) if edit.table.dialect else value)
    for (r, c), look in looks.items():
        sheet.cell(r + 1, c + 1)._style = look
    _split_merged(sheet, edit)
    for spot, value in edit.changes.items():
        _put(sheet, spot, _typed(value) if edit.table.dialect else value)
        if value == OPEN:
            # A note such as "swapped with Jo" was about what stood here.
            sheet.cell(spot[0] + 1, spot[1] + 1).comment = None
    _name_table_columns(sheet)
    for (r, c), note in edit.marks.items():
        cell = sheet.cell(r + 1, c + 1)
        if isinstance(cell, MergedCell):
            cell = next(a for a in sheet.merged_cells.ranges if cell.coordinate in a).start_cell
        text = "\n\n".join([cell.comment.text, note] if cell.comment else [note])
        lines = sum(len(line) // 45 + 1 for line in text.splitlines())
        cell.fill = _MARK
        cell.comment = Comment(_legal(text), "unwritten", height=30 + 20 * lines, width=340)


def _name_table_columns(sheet: Any) -> None:
    """Excel calls a file damaged if a table's columns are not named as its headings are."""
    for table in sheet.tables.values():
        headings = sheet[table.ref][0] if table.headerRowCount else ()
        for number, (column, cell) in enumerate(zip(table.tableColumns, headings, strict=False), 1):
            column.id = number
            if cell.value is not None and column.name != cell.value and "_x0" not in column.name:
                column.name = text_of(cell.value)
                _put(sheet, (cell.row - 1, cell.column - 1), column.name)


def _split_merged(sheet: Any, edit: Edit) -> None:
    """A merged range in which one of the hidden cells changes becomes cells of its own."""
    for area in list(sheet.merged_cells.ranges):
        spots = [(row - 1, column - 1) for row, column in area.cells]
        if any(spot in edit.changes for spot in spots[1:]):
            first = area.start_cell
            sheet.unmerge_cells(area.coord)
            for r, c in spots[1:]:
                cell = sheet.cell(r + 1, c + 1, first.value)
                cell._style, cell.data_type = copy(first._style), first.data_type


def _put(sheet: Any, spot: Spot, value: Cell) -> None:
    cell = sheet.cell(spot[0] + 1, spot[1] + 1)
    if isinstance(value, Broken):
        cell.value = value.text
    elif isinstance(value, str):
        cell.value = _legal(value) or None
        # Without this, text that starts with = would be saved as a formula.
        cell.data_type = "s" if value else "n"
    else:
        cell.value = value.replace(tzinfo=None) if isinstance(value, dt.datetime) else value


def _legal(text: str) -> str:
    return str(ILLEGAL_CHARACTERS_RE.sub("", text))
