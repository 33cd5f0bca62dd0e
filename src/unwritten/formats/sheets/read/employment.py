"""Who is on the staff on which day, by the start and end dates in a side table."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.formats.sheets.calendar.days import date_in
from unwritten.formats.sheets.read.side_tables import Keyed, SideTable
from unwritten.formats.sheets.words import employment_end
from unwritten.formats.tables import text_of


def employed(
    files: Sequence[Sequence[SideTable]], people: Keyed, dates: Sequence[dt.date], order: str | None
) -> Array | None:
    """By (person, day), or `None` if no table tells. An empty cell sets no limit."""
    found, days = None, np.array([date.toordinal() for date in dates])
    for side in (side for sheets in files for side in sheets if dates and not side.is_roster):
        table, rows = side.table, side.rows_for(people, side.first_column)
        signs = {column: employment_end(table.rows[side.header][column]) for column in side.columns}
        for column in filter(signs.get, signs):
            cells = {k: r[0] for k, r in enumerate(rows) if r and text_of(table.rows[r[0]][column])}
            limits = {
                k: date_in(table.rows[r][column], order, table.place(r, column))
                for k, r in cells.items()
            }
            if not any(rows) or (limits and not any(limits.values())):
                continue
            found = np.ones((len(rows), len(days)), np.int64) if found is None else found
            for k, limit in limits.items():
                if limit is None:
                    place = table.place(cells[k], column)
                    raise InputError(f"{place} holds no date. Enter one such as 2027-03-01.")
                found[k] &= signs[column] * (limit.toordinal() - days) >= 0
    return found
