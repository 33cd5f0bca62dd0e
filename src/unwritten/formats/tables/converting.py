"""Make an xlsx workbook of the values in other formats. What was hidden stays hidden."""

from __future__ import annotations

import datetime as dt
import io
import re
from collections.abc import Sequence

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import PatternFill

from unwritten.errors import InputError
from unwritten.formats.tables.table import EXTENT, Broken, Table, column_letters, text_of
from unwritten.formats.tables.xlsx.editing import typed


def converted(tables: Sequence[Table]) -> tuple[bytes, dict[str | None, str]]:
    """The workbook, and what each sheet is called in it."""
    book, names = openpyxl.Workbook(), {}
    book.remove(book.active)
    for table in tables:
        if table.width > EXTENT[1] or len(table.rows) > EXTENT[0]:
            raise InputError(f"{table.source} is too large for a workbook. Name the output .csv.")
        sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", table.sheet or "Sheet1")[:31])
        names[table.sheet], sheet.sheet_state = sheet.title, table.state
        filled = {
            (r, c): v for r, row in enumerate(table.rows) for c, v in enumerate(row) if v != ""
        }
        for (r, c), value in {**filled, **table.strays}.items():
            cell, value = sheet.cell(r + 1, c + 1), typed(value) if table.dialect else value
            if isinstance(value, str):
                # Without its type, text that starts with = would be saved as a formula.
                cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub("", value), "s"
            elif isinstance(value, dt.datetime):
                cell.value = value.replace(tzinfo=None)
            else:
                cell.value = value.text if isinstance(value, Broken) else value
        for (r, c), colour in table.fills.items():
            sheet.cell(r + 1, c + 1).fill = PatternFill("solid", fgColor=f"FF{colour}")
        for c, column in enumerate(zip(*table.rows, strict=True)):
            longest = max(len(text_of(cell)) for cell in column)
            sheet.column_dimensions[column_letters(c)].width = min(longest, 30) + 3
        for r in table.hidden[0]:
            sheet.row_dimensions[r + 1].hidden = True
        for c in table.hidden[1]:
            sheet.column_dimensions[column_letters(c)].hidden = True
        for (top, left), (bottom, right) in table.merged:
            sheet.merge_cells(f"{table.address(top, left)}:{table.address(bottom, right)}")
    book.active = [table.state for table in tables].index("visible")
    out = io.BytesIO()
    book.save(out)
    return out.getvalue(), names
