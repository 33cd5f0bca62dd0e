"""Public holidays, of a region or from a list of dates."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Collection, Sequence

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import date_in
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
    found = set()
    for table in read_tables(options.holidays, (), options.encoding):
        for r, row in enumerate(table.rows):
            for c, cell in enumerate(row):
                if isinstance(cell, dt.date) or re.search(r"\d\D.*\d", str(cell)):
                    found.add(date_in(cell, options.dates, table.place(r, c)))
    if not (listed := {date for date in found if date}):
        raise InputError(f"{options.holidays} holds no date with a year, such as 2027-05-01.")
    return listed
