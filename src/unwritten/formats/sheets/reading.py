"""From files to instances: find the schedule on each sheet, and make sure that they are alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.columns import find_columns
from unwritten.formats.sheets.grids import find_grid
from unwritten.formats.sheets.layouts import Content, League, Rota
from unwritten.formats.sheets.lines import is_figure
from unwritten.formats.sheets.rosters import roster_instances
from unwritten.formats.sheets.side_tables import read_side_tables
from unwritten.formats.tables import Table, key_of, read_tables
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
    wanted = _kind_wanted(signature) or _kind(found[0])
    for schedule in found:
        if _kind(schedule) != wanted:
            other = "the model is of" if signature else f"{found[0].table.source} holds"
            hint = "" if schedule.table.sheet is None else " Choose a sheet with --sheet."
            raise InputError(
                f"{schedule.table.source} holds {_KINDS[_kind(schedule)]}, but {other} "
                f"{_KINDS.get(wanted, wanted)}.{hint}"
            )
    sides = read_side_tables(options)
    if wanted != "league":
        return roster_instances(
            [s for s in found if isinstance(s, Rota)], options, sides, signature
        )
    from unwritten.formats.sheets.leagues import league_instance

    return [league_instance(s, sides, signature) for s in found if isinstance(s, League)]


def schedules_in(
    source: Any, options: ReadOptions, signature: Signature | None
) -> list[Rota | League]:
    """The schedules in one file. A sheet with none, such as a list of staff, is passed over."""
    tables = read_tables(source, options.sheet, options.encoding)
    found = [s for table in tables if (s := schedule_in(table, options, signature))]
    if len(found) > 1 and not options.sheet:
        found = [s for s in found if not _only_figures(s)] or found
        found = [s for s in found if _kind(s) == _kind_wanted(signature)] or found
    skipped = [t for t in tables if all(t is not s.table for s in found)]
    if not found or (skipped and options.sheet):
        where = skipped[0].source if len(skipped) == 1 else skipped[0].file
        if len(tables) == 1 and sum(any(map(key_of, row)) for row in tables[0].rows) == 1:
            raise InputError(f"{where} holds one row, and nothing under it.")
        raise InputError(
            f"{where} holds no schedule that could be found: no names beside a line of days, and "
            "no columns such as date, person, shift or round, home, away. Name a grid's cells "
            "with --range, or the roles of columns with --roles. For records, use --label."
        )
    found = [replace(s, notes=(*s.table.notes, *s.notes)) for s in found]
    if skipped:
        names = ", ".join(f'"{table.sheet}"' for table in skipped)
        note = f"{tables[0].file}: found no schedule on {names}."
        found[0] = replace(found[0], notes=(*found[0].notes, note))
    return found


def schedule_in(
    table: Table, options: ReadOptions, signature: Signature | None
) -> Rota | League | None:
    wanted = _kind_wanted(signature)
    content: Content | None = (
        "codes" if wanted == "codes" else "names" if wanted == "names" else None
    )
    content = options.cells or content
    columns = find_columns(table, options)
    if columns is None:
        return find_grid(table, options, content)
    if "home" in columns.roles:
        from unwritten.formats.sheets.fixtures import read_fixtures

        return read_fixtures(table, columns, options)
    from unwritten.formats.sheets.duties import read_duties

    return read_duties(table, columns, options, content)


def _kind(schedule: Rota | League) -> str:
    return schedule.content if isinstance(schedule, Rota) else "league"


def _kind_wanted(signature: Signature | None) -> str | None:
    if signature is None:
        return None
    match signature.variables:
        case [symbol] if len(symbol.axes) == 3 and not symbol.labels:
            return "league"
        case [symbol] if len(symbol.axes) == 2 and symbol.labels:
            return "names" if symbol.noun else "codes"
    return f"{', '.join(symbol.name for symbol in signature.variables)}, which instance files hold"


def _only_figures(schedule: Rota | League) -> bool:
    """A sheet of hours or head counts, beside the roster itself."""
    cells = schedule.cells if isinstance(schedule, Rota) else [["x"]]
    return all(is_figure(key_of(cell) or "0") for line in cells for cell in line)
