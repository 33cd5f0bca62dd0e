"""The raw cells of CSV files, workbooks and DataFrames, and the way back into them."""

from unwritten.formats.tables.edits import Edit, Stretch
from unwritten.formats.tables.reading import SUFFIXES, is_frame, read_tables, tables_in
from unwritten.formats.tables.table import (
    OPEN,
    Broken,
    Cell,
    Spot,
    Table,
    area_of,
    column_letters,
    key_of,
    text_of,
)
from unwritten.formats.tables.writing import (
    copied,
    edited,
    formulas_of,
    writable_path,
    write_table,
    write_tables,
)

__all__ = [
    "OPEN",
    "SUFFIXES",
    "Broken",
    "Cell",
    "Edit",
    "Spot",
    "Stretch",
    "Table",
    "area_of",
    "column_letters",
    "copied",
    "edited",
    "formulas_of",
    "is_frame",
    "key_of",
    "read_tables",
    "tables_in",
    "text_of",
    "writable_path",
    "write_table",
    "write_tables",
]
