"""Schedules in spreadsheets: grids and long tables, with their calendars and side tables."""

from unwritten.formats.sheets.reading import read_sheets

__all__ = ["read_sheets"]
