"""A new sheet in the user's workbook."""

from __future__ import annotations

from dataclasses import replace

from unwritten.formats.tables import Table, tables_in


def copied(table: Table, name: str) -> Table:
    """A copy of a workbook's sheet beside it, under a new name."""
    from unwritten.formats.tables.workbook import with_copy

    data, name = with_copy(table, name)
    return replace(tables_in(data, table.file, [name])[0], decimal=table.decimal)
