"""Tables with one example a row and one variable a column."""

from unwritten.formats.records.reading import read_records

__all__ = ["read_records"]
