"""Public holidays, of a region or from a list of dates."""

from __future__ import annotations

import datetime as dt
from collections.abc import Collection, Sequence

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import dates_in
from unwritten.formats.sheets.calendar.headings import heading
from unwritten.formats.tables import Table, read_tables, text_of


def holidays_among(dates: Sequence[dt.date], options: ReadOptions) -> Collection[dt.date]:
    if region := options.region:
        import holidays

        country, _, part = region.upper().partition("-")
        try:
            return holidays.country_holidays(country, part or None, {d.year for d in dates}).keys()
        except NotImplementedError:
            raise InputError(
                f"--holidays knows no region {region}. Give an ISO code such as FR, DE-BY or "
                "GB-ENG, or a file of dates."
            ) from None
    tables = read_tables(options.holidays, (), options.encoding)
    if not (listed := {date for table in tables for date in _listed(table, options.dates)}):
        raise InputError(f"{options.holidays} holds no date with a year, such as 2027-05-01.")
    return listed


def _listed(table: Table, order: str | None) -> list[dt.date]:
    """The one column of dates, all of whose cells from the first date on must be dates."""
    columns = [dates_in(cells, order) for cells in zip(*table.rows, strict=True)]
    dated = [c for c, readings in enumerate(columns) if any(readings[0])]
    if len(dated) > 1:
        raise InputError(f"{table.source} has dates in several columns. Give each holiday a row.")
    for c in dated:
        dates = columns[c][0]
        if dates != columns[c][-1]:
            raise InputError(f"{table.source}: say which is the day with --dates dmy or mdy.")
        first = next(r for r, date in enumerate(dates) if date)
        for r, (row, date) in enumerate(zip(table.rows, dates, strict=True)):
            if (
                not date
                and text_of(row[c])
                and (r > first or ((found := heading(row[c])) and found.parts.day))
            ):
                raise InputError(f"{table.place(r, c)} holds no date such as 2027-05-01.")
    return [date for c in dated for date in columns[c][0] if date]
