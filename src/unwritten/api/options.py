"""The keywords that several functions share, and their way into the rooms' own option types."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from numbers import Integral
from typing import Any, Literal, TypeAlias, TypedDict

from unwritten.api.results import Result
from unwritten.errors import InputError
from unwritten.formats.files import FilePath
from unwritten.formats.options import ReadOptions

Sources: TypeAlias = Any
"""A path, an `Instance`, an array, a dict of arrays or a DataFrame, or a list of these."""


class Reading(TypedDict, total=False):
    """How files are read. The fields are those of `ReadOptions`; one value may stand for a list."""

    data: Sources
    label: str | None
    columns: str | Sequence[str]
    ignore: str | Sequence[str]
    decimal: str | None
    encoding: str | None
    sheet: str | Sequence[str]
    range: str | None
    off: str | Sequence[str]
    inputs: str | Sequence[str]
    shifts: str | Sequence[str]
    as_listed: bool
    limits: str | Sequence[str]
    roles: str | Sequence[str] | Mapping[str, str]
    cells: Literal["codes", "names"] | None
    dates: Literal["dmy", "mdy", "ymd"] | None
    start: str | date | None
    holidays: FilePath | None
    same: str | Sequence[str] | Mapping[str, str]
    colours: str | Sequence[str] | Mapping[str, str]
    namesakes: str | Sequence[str]
    write_off: str | None
    first_round: str | None


def to_read_options(keywords: Mapping[str, Any]) -> ReadOptions:
    require_known(keywords, ReadOptions.__struct_fields__)
    default = ReadOptions()
    given = {name: value for name, value in keywords.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, Mapping) and name != "data":
            given[name] = tuple(f"{left}={right}" for left, right in value.items())
        elif name == "holidays":
            given[name] = os.fspath(value)
        elif isinstance(value, date):
            given[name] = f"{value:%Y-%m-%d}"
        elif isinstance(getattr(default, name), tuple):
            given[name] = tuple(value) if isinstance(value, list | tuple | set) else (value,)
    return ReadOptions(**given)


def require_known(keywords: Mapping[str, Any], known: Collection[str]) -> None:
    for name in keywords:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise TypeError(f"There is no option {name}.{hint}")


def require_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")


def paths_in(*sources: Any) -> tuple[FilePath, ...]:
    """The files among some sources, which no output may replace."""
    paths: list[FilePath] = []
    for source in sources:
        if isinstance(source, str | os.PathLike):
            paths.append(os.path.abspath(source))
        elif isinstance(source, list | tuple):
            paths += paths_in(*source)
        elif isinstance(source, Result):
            paths += getattr(source, "inputs", ())
    return tuple(paths)
