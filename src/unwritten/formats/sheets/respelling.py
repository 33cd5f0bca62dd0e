"""Write another day the way a sheet writes its own."""

from __future__ import annotations

from unwritten.formats.sheets.calendars import Calendar
from unwritten.formats.tables import Cell


def day_cell(model: Cell, of: int, calendar: Calendar, day: int) -> Cell:
    return calendar.dates[day] if calendar.start else calendar.names[day]
