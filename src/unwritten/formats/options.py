"""What a user can say about how files are to be read."""

from __future__ import annotations

from os import PathLike

from msgspec import Struct


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    """Each field is a keyword of the API and an option of the command, under the same name."""

    data: tuple[str | PathLike[str], ...] = ()
    """Side tables."""
    label: str | None = None
    """`COLUMN` or `COLUMN=GOOD`: the file holds records, one example a row."""
    sheet: tuple[str, ...] = ()
    range: str | None = None
    """The cells to read, such as `B3:AG22`."""
    off: tuple[str, ...] = ()
    """Codes that mean the same as an empty cell."""
    inputs: tuple[str, ...] = ()
    """Codes that people enter beforehand, and that are never generated."""
