"""From files to instances: the schedules in them, once they have proved to be alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import League, Rota
from unwritten.formats.sheets.read.finding import kind_of, kind_wanted, schedules_in
from unwritten.formats.sheets.read.side_tables import read_side_tables
from unwritten.formats.sheets.rosters import roster_instances
from unwritten.language.signature import Signature

_KINDS = {
    "codes": "a roster with a code for each person and day",
    "names": "a rota with a name for each day and role",
    "league": "a league",
}


def read_sheets(
    sources: Sequence[Any], options: ReadOptions, signature: Signature | None
) -> list[Instance]:
    """An instance for each sheet that holds a schedule, in the terms of `signature` if given."""
    found = [s for source in sources for s in schedules_in(source, options, signature)]
    return to_instances(found, options, signature)


def to_instances(
    found: Sequence[Rota | League], options: ReadOptions, signature: Signature | None
) -> list[Instance]:
    wanted = kind_wanted(signature) or kind_of(found[0])
    for schedule in found:
        if kind_of(schedule) != wanted:
            other = "the model is of" if signature else f"{found[0].table.source} holds"
            hint = "" if schedule.table.sheet is None else " Choose a sheet with --sheet."
            raise InputError(
                f"{schedule.table.source} holds {_KINDS[kind_of(schedule)]}, but {other} "
                f"{_KINDS.get(wanted, wanted)}.{hint}"
            )
    sides = read_side_tables(options)
    if wanted != "league":
        return roster_instances(
            [s for s in found if isinstance(s, Rota)], options, sides, signature
        )
    from unwritten.formats.sheets.leagues import league_instance

    return [league_instance(s, sides, signature) for s in found if isinstance(s, League)]
