"""Public holidays, of a region or from a list of dates."""

from __future__ import annotations

import datetime as dt
from collections.abc import Collection, Sequence

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import dates_in
from unwritten.formats.tables import read_tables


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
    cells = [cell for table in tables for row in table.rows for cell in row]
    readings = [set(filter(None, dates)) for dates in dates_in(cells, options.dates)]
    if readings[0] != readings[-1]:
        raise InputError(f"{options.holidays}: say which is the day with --dates dmy or mdy.")
    if not (listed := readings[0]):
        raise InputError(f"{options.holidays} holds no date with a year, such as 2027-05-01.")
    return listed
