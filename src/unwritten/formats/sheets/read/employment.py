"""Who is on the staff on which day, by the start and end dates in a side table."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.formats.sheets.calendar.days import dates_in
from unwritten.formats.sheets.calendar.headings import heading
from unwritten.formats.sheets.read.side_tables import Keyed, SideTable
from unwritten.formats.sheets.words import employment_end
from unwritten.formats.tables import text_of


def employed(
    files: Sequence[Sequence[SideTable]], people: Keyed, dates: Sequence[dt.date], order: str | None
) -> Array | None:
    """By (person, day), or `None` if no table tells. An empty cell sets no limit."""
    found, days = None, np.array([date.toordinal() for date in dates])
    for side in (side for sheets in files for side in sheets if dates and not side.is_roster):
        table, columns = side.table, [side.first_column, *side.columns]
        signs = {column: employment_end(table.rows[side.header][column]) for column in columns}
        for column in filter(signs.get, signs):
            rows = min((side.rows_for(people, c) for c in columns), key=lambda own: own.count([]))
            cells = {k: r[0] for k, r in enumerate(rows) if r and text_of(table.rows[r[0]][column])}
            written = [table.rows[r][column] for r in cells.values()]
            readings, days_named = dates_in(written, order), filter(None, map(heading, written))
            if not any(rows) or (cells and not any(h.kind == "date" for h in days_named)):
                continue
            found = np.ones((len(rows), len(days)), np.int64) if found is None else found
            for (k, r), one, other in zip(cells.items(), readings[0], readings[-1], strict=True):
                place = table.place(r, column)
                if one is None or other is None:
                    raise InputError(f"{place} holds no date. Enter one such as 2027-03-01.")
                inside = [signs[column] * (end.toordinal() - days) >= 0 for end in (one, other)]
                if (inside[0] != inside[1]).any():
                    raise InputError(f"{place}: say which is the day with --dates dmy or mdy.")
                found[k] &= inside[0]
    return found
