"""What a user can say about how files are to be read."""

from __future__ import annotations

import re
from typing import Any, Literal

from msgspec import Struct

from unwritten.errors import InputError

_ROLES = ("date", "person", "shift", "role", "round", "home", "away")
_CHOICES = {"cells": ("codes", "names"), "dates": ("dmy", "mdy", "ymd"), "decimal": (".", ",")}


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    """Each field is a keyword of the API and an option of the command, under the same name."""

    data: tuple[Any, ...] = ()
    """Side tables: paths or DataFrames."""
    label: str | None = None
    """`COLUMN` or `COLUMN=GOOD`: the file holds records, one example a row."""
    columns: tuple[str, ...] = ()
    """The columns of records to learn from. By default, all but the identifiers."""
    ignore: tuple[str, ...] = ()
    """Columns of records to leave out."""
    decimal: str | None = None
    """The decimal mark, `.` or `,`, for a file that leaves it in doubt."""
    encoding: str | None = None
    """That of text files. By default it is guessed."""
    sheet: tuple[str, ...] = ()
    range: str | None = None
    """The cells to read, such as `B3:AG22`."""
    off: tuple[str, ...] = ()
    """Codes that mean the same as an empty cell."""
    inputs: tuple[str, ...] = ()
    """Codes that people enter beforehand, and that are never generated."""
    shifts: tuple[str, ...] = ()
    """Codes that are shifts, though they look like a day off or an absence."""
    as_listed: bool = False
    """Days follow each other as the sheet lists them. Otherwise those it leaves out are closed."""
    limits: tuple[str, ...] = ()
    """Columns of side tables that rules may use, though headed like a trait such as an age."""
    roles: tuple[str, ...] = ()
    """What columns hold, each as `ROLE=COLUMN`, by heading or letter: `person=B,date=Datum`."""
    cells: Literal["codes", "names"] | None = None
    """Whether a grid's cells hold shifts or people."""
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in dates such as 01/02/03."""
    start: str | None = None
    """The date of the first day, for a sheet that does not tell."""
    holidays: str | None = None
    """A region such as `DE-BY`, or a file of dates."""
    same: tuple[str, ...] = ()
    """`NAME=OTHER`: the first is another spelling of the second."""
    colours: tuple[str, ...] = ()
    """`FILL=CODE`: an empty cell of this colour, such as `FFFF00`, holds this code."""
    namesakes: tuple[str, ...] = ()
    """Names that several people share, each with a line of their own."""
    write_off: str | None = None
    """How to write a day off in a sheet that shows none."""
    first_round: str | None = None
    """How to write the first round of a league that shows none: `Matchday 1`."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} is {' or '.join(choices)}, not {value}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding takes a name such as utf-8 or cp1251, not {self.encoding}."
            ) from None

    @property
    def region(self) -> str | None:
        """`holidays`, unless it names a file."""
        return self.holidays if re.fullmatch(r"\w{2,3}(-\w+)?", self.holidays or "") else None

    def role_columns(self) -> dict[str, str]:
        """For each role in `roles`, the column."""
        parts = [part for text in self.roles for part in re.split(r",(?=[^,=]*=)", text)]
        roles = {role.lower(): name for role, name in _pairs(parts, "--roles", "person=B")}
        for role in roles.keys() - set(_ROLES):
            raise InputError(f"--roles knows {', '.join(_ROLES)}, and not {role}.")
        return roles

    def aliases(self) -> dict[str, str]:
        """For each spelling in `same`, the name that it stands for."""
        return dict(_pairs(self.same, "--same", "Wiliam=William"))

    def codes_of_colours(self) -> dict[str, str]:
        pairs = _pairs(self.colours, "--colours", "FFFF00=N")
        return {fill.lstrip("#").upper(): code for fill, code in pairs}


def _pairs(texts: list[str] | tuple[str, ...], option: str, example: str) -> list[tuple[str, str]]:
    pairs = [(left.strip(), right.strip()) for left, _, right in (t.partition("=") for t in texts)]
    for text, pair in zip(texts, pairs, strict=True):
        if not all(pair):
            raise InputError(f"{option} takes a pair such as {example}, not {text}.")
    return pairs
