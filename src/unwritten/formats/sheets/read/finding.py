"""Find the schedule on each sheet of a file."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.colours import with_colours_read
from unwritten.formats.sheets.layouts import Content, Frame, League, Rota
from unwritten.formats.sheets.read.columns import find_columns
from unwritten.formats.sheets.read.doubts import (
    require_days_calculated,
    require_no_roster,
    require_plausible,
)
from unwritten.formats.sheets.read.grids import find_grid
from unwritten.formats.tables import Table, key_of, read_tables, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.language.signature import Signature


def schedules_in(
    source: Any, options: ReadOptions, signature: Signature | None
) -> list[Rota | League]:
    """The schedules in one file. A sheet with none, such as a list of staff, is passed over."""
    tables = read_tables(source, options.sheet, options.encoding)
    read = {table: _calculated(table, options, signature) for table in tables}
    found = [_tested(schedule, options) for schedule in read.values() if schedule]
    entries = {cell for s in found if isinstance(s, Rota) for line in s.cells for cell in line}
    for table in (table for table in tables if read[table] is None):
        require_no_roster(table, [*map(text_of, entries), *_labels(signature)])
    if len(found) > 1 and not options.sheet:
        found = [s for s in found if not _only_figures(s)] or found
        found = [s for s in found if kind_of(s) == kind_wanted(signature)] or found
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


def _labels(signature: Signature | None) -> list[str]:
    if signature is None:
        return []
    return [label for s in signature.variables for label in s.labels or ()]


def _tested(schedule: Rota | League, options: ReadOptions) -> Rota | League:
    if isinstance(schedule, League):
        return schedule
    require_plausible(schedule, options)
    rota = with_colours_read(schedule, options)
    idle = [n for n, line in zip(rota.lines, rota.cells, strict=True) if not any(map(key_of, line))]
    if isinstance(rota.layout, Frame) and 0 < len(idle) < len(rota.lines):
        note = (
            f"{rota.table.source}: nothing is entered for {listed_briefly(idle, 6)}. "
            "Such a line counts like the others, with every cell empty."
        )
        return replace(rota, notes=(*rota.notes, note))
    return rota


def _calculated(
    table: Table, options: ReadOptions, signature: Signature | None
) -> Rota | League | None:
    """Where days are formulas that were never worked out, that is the cause of any failure."""
    try:
        schedule = schedule_in(table, options, signature)
    except InputError:
        require_days_calculated(table)
        raise
    if schedule is None:
        require_days_calculated(table)
    return schedule


def schedule_in(
    table: Table, options: ReadOptions, signature: Signature | None
) -> Rota | League | None:
    wanted = kind_wanted(signature)
    content: Content | None = (
        "codes" if wanted == "codes" else "names" if wanted == "names" else None
    )
    content = options.cells or content
    columns = find_columns(table, options)
    if columns is None:
        return find_grid(table, options, content)
    if "home" in columns.roles:
        from unwritten.formats.sheets.read.fixtures import read_fixtures

        return read_fixtures(table, columns, options)
    from unwritten.formats.sheets.read.duties import read_duties

    return read_duties(table, columns, options, content)


def kind_of(schedule: Rota | League) -> str:
    return schedule.content if isinstance(schedule, Rota) else "league"


def kind_wanted(signature: Signature | None) -> str | None:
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
