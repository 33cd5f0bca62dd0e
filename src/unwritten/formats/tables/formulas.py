"""Keep a workbook's formulas right through an edit: their references and their stored results."""

from __future__ import annotations

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any
from xml.sax.saxutils import escape

from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.table import TableColumn

from unwritten.formats.tables.parts import UNWORKED, spot_of
from unwritten.formats.tables.table import Broken, Cell, Spot, Table, column_letters, column_number
from unwritten.formats.tables.writing import Edit, Stretch

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_REFERENCE = re.compile(
    r""""[^"]*"|(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"""
    rf"(?P<area>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w(])"
)
_ROUNDABOUT = re.compile(r"INDIRECT\(|OFFSET\(|\[", re.IGNORECASE)


def _formulas(book: Any) -> Iterator[tuple[str, Any]]:
    for sheet in book.worksheets:
        for cell in sheet._cells.values():
            if cell.data_type == "f" and isinstance(cell.value, str):
                yield sheet.title, cell


def _sheet_of(reference: re.Match[str], home: str) -> str:
    return (reference["sheet"] or "").strip("'").replace("''", "'") or home


def stretch_sheet(sheet: Any, stretch: Stretch) -> None:
    """Add or remove lines as a spreadsheet would: a total over the old lines covers the new."""
    book, at, by = sheet.parent, stretch.at + 1, stretch.by
    moved = partial(moved_formula, sheet=sheet.title, stretch=stretch)
    merged = [area.coord for area in sheet.merged_cells.ranges]
    for area in merged:
        sheet.unmerge_cells(area)
    for home, cell in _formulas(book):
        cell.value = moved(cell.value, home)
    for name in (*book.defined_names.values(), *sheet.defined_names.values()):
        name.attr_text = moved(name.attr_text, "")
    _move_lines(sheet, stretch.axis, at, by)
    for area in (moved(area, sheet.title) for area in merged):
        if "#" not in area:
            sheet.merge_cells(area)
    formats, sheet.conditional_formatting = (
        sheet.conditional_formatting,
        ConditionalFormattingList(),
    )
    for block in formats:
        if areas := moved(str(block.sqref), sheet.title).replace("#REF!", "").strip():
            for rule in block.rules:
                rule.formula = [moved(formula, sheet.title) for formula in rule.formula]
                sheet.conditional_formatting.add(areas, rule)
    for check in sheet.data_validations.dataValidation:
        check.sqref = moved(str(check.sqref), sheet.title).replace("#REF!", "").strip()
        check.formula1 = check.formula1 and moved(check.formula1, sheet.title)
    for table in sheet.tables.values():
        left, _, right, _ = range_boundaries(table.ref)
        if stretch.axis and left <= at <= right:
            span = slice(at - left + 1 + min(by, 0), at - left + 1)
            table.tableColumns[span] = [TableColumn(id=0, name="new") for _ in range(by)]
        table.ref, table.sortState = moved(table.ref, sheet.title), None
    for sieve in (sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())):
        if sieve is not None and sieve.ref:
            sieve.ref = moved(sieve.ref, sheet.title).replace("#REF!", "") or None
    if sheet.print_area:
        sheet.print_area = moved(sheet.print_area, sheet.title)


def _move_lines(sheet: Any, axis: int, at: int, by: int) -> None:
    """Move cells and line sizes. `at` counts from 1."""
    if by < 0:
        (sheet.delete_cols if axis else sheet.delete_rows)(at + by + 1, -by)
    elif by:
        (sheet.insert_cols if axis else sheet.insert_rows)(at + 1, by)
    for model in [cell for spot, cell in sheet._cells.items() if spot[axis] == at]:
        for step in range(1, by + 1):
            cell = model.offset(column=step) if axis else model.offset(row=step)
            cell._style = copy(model._style)
            if model.data_type == "f" and isinstance(model.value, str):
                formula = Translator(model.value, model.coordinate)
                cell.value = formula.translate_formula(cell.coordinate)
    lines = sheet.column_dimensions if axis else sheet.row_dimensions
    sizes = {
        line: (size.width if axis else size.height, size.hidden)
        for key, size in lines.items()
        for line in (
            range(size.min or column_number(key) + 1, (size.max or column_number(key) + 1) + 1)
            if axis
            else [key]
        )
    }
    lines.clear()
    for line in range(1, min(max(sizes, default=0) + max(by, 0), 2**14) + 1):
        old = line - by if line > at + by else min(line, at)
        if old in sizes:
            size = lines[column_letters(line - 1) if axis else line]
            setattr(size, "width" if axis else "height", sizes[old][0])
            size.hidden = sizes[old][1]


def renamed_formula(formula: str, old: str, new: str) -> str:
    """The formula, reading another sheet wherever it names the old one."""
    quoted = new.replace("'", "''")
    return _REFERENCE.sub(
        lambda r: f"'{quoted}'!{r['area']}" if old != new and _sheet_of(r, "") == old else r[0],
        formula,
    )


def moved_formula(formula: str, home: str, sheet: str, stretch: Stretch) -> str:
    def moved(reference: re.Match[str]) -> str:
        if reference["area"] is None or _sheet_of(reference, home) != sheet:
            return reference[0]
        coordinate = re.compile(r"[A-Z]+" if stretch.axis else r"\d+")
        ends = [
            column_number(end) if stretch.axis else int(end) - 1
            for end in coordinate.findall(reference["area"])
        ]
        if not ends:
            return reference[0]
        first, last = stretch.moved(ends[0]), stretch.moved(ends[-1])
        if first is None and last is None:
            return "#REF!"
        edge = stretch.at + stretch.by
        if last is None or ends[0] < ends[-1] == stretch.at:
            last = edge
        lines = iter([edge + 1 if first is None else first, last])
        area = coordinate.sub(
            lambda _: column_letters(next(lines)) if stretch.axis else str(next(lines) + 1),
            reference["area"],
        )
        return reference[0].removesuffix(reference["area"]) + area

    return _REFERENCE.sub(moved, formula)


def keep_results(
    sheets: Mapping[str, bytes], book: Any, tables: Sequence[Table], edits: Sequence[Edit]
) -> dict[str, bytes]:
    """Put back the results that openpyxl drops, of all formulas that the edits leave as they were.

    `sheets` has the XML of each. Dates and names are often formulas, and the file must be readable
    before anyone opens it.
    """
    stale = _stale(book, edits)
    rows = {table.sheet: table.rows for table in tables} | {e.table.sheet: e.rows() for e in edits}

    def restored(name: str, cell: re.Match[bytes]) -> bytes:
        r, c = spot = spot_of(cell)
        known = rows.get(name, [])
        if spot in stale[name] or r >= len(known) or c >= len(known[r]):
            return cell[0]
        if isinstance(result := known[r][c], Broken):
            return cell[0]
        kind, value = _stored(result, book.epoch)
        attributes = re.sub(rb'\st="\w+"', b"", cell["attributes"])
        return b'<c %s t="%s">%s<v>%s</v></c>' % (attributes, kind, cell["formula"], value.encode())

    return {name: UNWORKED.sub(partial(restored, name), xml) for name, xml in sheets.items()}


def _stored(result: Cell, epoch: dt.datetime) -> tuple[bytes, str]:
    if isinstance(result, str):
        return b"str", escape(result)
    if isinstance(result, bool):
        return b"b", str(int(result))
    return b"n", repr(result if isinstance(result, int | float) else to_excel(result, epoch))


def _stale(book: Any, edits: Sequence[Edit]) -> dict[str, set[Spot]]:
    """The changed cells of each sheet, and the formulas that may read one, however indirectly."""
    stale: dict[str, set[Spot]] = defaultdict(set)
    for edit in edits:
        stale[edit.table.sheet or ""] |= {*edit.changes, *edit.cleared, *edit.derived}
    names = {name: defined.attr_text for name, defined in book.defined_names.items()}
    waiting = {}
    for home, cell in _formulas(book) if any(stale.values()) else ():
        spot = cell.row - 1, cell.column - 1
        text = " ".join(
            [cell.value, *(names.get(w, "") for w in re.findall(r"[\w.]+", cell.value))]
        )
        if _ROUNDABOUT.search(text):
            stale[home].add(spot)
        references = (r for r in _REFERENCE.finditer(text) if r["area"])
        waiting[home, spot] = [
            (_sheet_of(r, home), range_boundaries(r["area"])) for r in references
        ]
    while True:
        before = len(waiting)
        for (home, spot), areas in list(waiting.items()):
            if any(_touches(stale[sheet], area) for sheet, area in areas):
                stale[home].add(spot)
                del waiting[home, spot]
        if len(waiting) == before:
            return stale


def _touches(spots: set[Spot], area: tuple[int | None, ...]) -> bool:
    left, top, right, bottom = area
    rows, columns = range((top or 1) - 1, bottom or 2**20), range((left or 1) - 1, right or 2**14)
    if len(rows) * len(columns) < len(spots):
        return any((r, c) in spots for r in rows for c in columns)
    return any(r in rows and c in columns for r, c in spots)
