"""A roster's sheet, laid out for other days or other people."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from msgspec import structs

from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.calendar.respelling import Speller, retitled
from unwritten.formats.sheets.colours import backgrounds, paints_of, palette_of
from unwritten.formats.sheets.layouts import Columns, Frame, Rota, Tally, require_cells
from unwritten.formats.sheets.names import annotated
from unwritten.formats.sheets.read.finding import schedule_in
from unwritten.formats.sheets.words import OFF
from unwritten.formats.sheets.write.carrying import carried
from unwritten.formats.sheets.write.companions import companions_of
from unwritten.formats.sheets.write.labels import dated_remarks
from unwritten.formats.sheets.write.listing import Row, named_rows, relisted, rows_of
from unwritten.formats.sheets.write.regridding import plain_grid, regridded, retitle
from unwritten.formats.sheets.write.tallies import moved, outdated, spots_of, tallies_of
from unwritten.formats.tables import (
    OPEN,
    Edit,
    Spot,
    Table,
    area_of,
    column_letters,
    copied,
    edited,
    key_of,
    text_of,
)


def blank_period(
    old: Rota,
    calendar: Calendar,
    people: Sequence[str],
    options: ReadOptions,
    apart: bool,
    earlier: Sequence[Rota],
) -> Rota:
    """`earlier` are the periods before the old one in its workbook, the latest last."""
    source, model = old.table.source, old
    lines = people if people and old.content == "codes" else old.shown
    hidden = {key_of(name) for name in old.lines} - {key_of(name) for name in old.shown}
    for name in (name for name in lines if key_of(name) in hidden):
        raise InputError(f"{source} hides the line of {name}. Show it, or leave the name out.")
    if calendar is not old.calendar and len(set(old.calendar.offsets)) < len(old.calendar):
        raise InputError(
            f"{source} has several events on one date, so the next ones are not known. List them "
            f"in a copy of the sheet, with {OPEN} in the cells to be decided."
        )
    require_cells(old.table, lines=len(lines), days=len(calendar))
    if calendar is not old.calendar:
        old = replace(old, table=_new_sheet(old, calendar, apart))
    layout, notes = old.layout, list[str]()
    if unseen := [name for name in old.lines if key_of(name) in hidden]:
        notes.append(f"{source}: no shifts for {listed_briefly(unseen, 6)}, hidden in the sheet.")
    tallies, emptied = tuple[Tally, ...](), set[Spot]()
    if isinstance(layout, Columns):
        edit = _relisted(old, layout, calendar, lines)
    elif (fitted := regridded(old, layout, calendar, lines)) is not None:
        before = tallies_of(old, OFF | set(map(key_of, options.off)))
        stale = outdated(old, layout, before, same_days=calendar is old.calendar)
        emptied = fitted.grown(stale)
        edit, tallies = fitted, moved(before, layout, fitted)
        if calendar is not old.calendar and (remarks := sorted(dated_remarks(old, layout))):
            edit = replace(
                edit, cleared={*edit.cleared, *filter(None, map(edit.moved_spot, remarks))}
            )
            said = listed_briefly([f'"{old.table.rows[r][c]}"' for r, c in remarks], 6)
            notes.append(f"{old.table.source}: left out what was about the old days: {said}.")
    else:
        own = old.table.sheet != model.table.sheet
        name = str(old.table.sheet if own else calendar.start or "Next")
        edit = plain_grid(model, calendar, lines, name)
        notes.append(f"The new days do not fit the layout of {source}: it is one grid now.")
    in_place = edit.table is old.table
    if in_place and calendar is not old.calendar:
        edit = replace(edit, margins=lambda t: str(retitled(t, old.calendar, calendar, 0, False)))
    start = calendar.start and str(calendar.start)
    reading = structs.replace(options, start=start, cells=old.content, dates=calendar.order)
    reading = structs.replace(reading, range=_moved(options.range, edit) if in_place else None)
    if isinstance(layout, Columns):
        roles = tuple(f"{role}={column_letters(c)}" for role, c in layout.roles.items())
        reading = structs.replace(reading, roles=roles)
    size = len(lines), len(calendar)
    # A line of totals that is left empty may pass for a person who is off. One of zeros does not.
    for nothing in ("", 0):
        blanks = {**edit.derived, **dict.fromkeys(emptied, nothing)}
        table = edited(replace(edit, derived=blanks))
        with suppress(InputError):
            new = schedule_in(table, reading, None)
            if isinstance(new, Rota) and (len(new.lines), len(new.calendar)) == size:
                break
    else:
        raise InputError(
            f"{source} could not be laid out anew. Copy it, and put {OPEN} in the cells "
            "to be decided."
        )
    if isinstance(new.layout, Frame):
        emptied -= spots_of(new, new.layout, tallies)
    if lost := [Table.address(r, c) for r, c in sorted(emptied) if new.table.rows[r][c] == nothing]:
        notes.append(
            f"{new.table.source}: it is unclear what the figures in {listed_briefly(lost, 3)} "
            f"counted, so they are left {'empty' if nothing == '' else 'at 0'}. "
            "A formula there would be kept."
        )
    palette, fold = palette_of(model), old.fold if in_place else new.fold
    if isinstance(new.layout, Frame):
        fills = backgrounds(new, [*paints_of(model), *palette.values()])
        mended, wrong = Edit(new.table), list[Spot]()
        if in_place:
            mended, wrong = carried(new, model, earlier)
        if fills or mended.formulas or mended.changes:
            new = replace(new, table=edited(replace(mended, fills=fills)))
        if places := [Table.address(*spot) for spot in wrong]:
            notes.append(
                f"{new.table.source}: left out the formulas in {listed_briefly(places, 12)}, which "
                "might have read the wrong period or another person's line. Enter them anew."
            )
    used = [text_of(cell) for line in old.cells for cell in set(line)]
    nobody = {OPEN, *annotated(used)}
    offer = people or (() if options.data else [name for name in used if name not in nobody])
    return replace(
        new,
        cells=[[OPEN if spot else "" for spot in line] for line in new.spots],
        notes=tuple(notes),
        sparse=old.sparse,
        palette=palette,
        fold=fold,
        tallies=tallies,
        companions=companions_of(old),
        people=tuple(offer) if old.content == "names" else (),
    )


def _relisted(old: Rota, layout: Columns, calendar: Calendar, lines: Sequence[str]) -> Edit:
    """A row for each line and day, sorted as the table was."""
    table, roles = old.table, layout.roles
    date, value = roles["date"], layout.value_column(old.content)
    rows = rows_of(table, layout, [date])
    days = [day for _, day in old.listed]
    speller = Speller(
        {d: rows[r][date] for r, d in zip(layout.rows, days, strict=True)}, old.calendar
    )
    dates = [speller.spell(calendar, day) for day in range(len(calendar))]
    pairs = list(product(range(len(lines)), range(len(calendar))))
    new: list[Row] = []
    named = named_rows(old, layout, lines)
    for line, day in sorted(pairs, key=lambda pair: pair[1]) if days == sorted(days) else pairs:
        new.append(list(named[line]))
        new[-1][date] = dates[day]
        if value is not None:
            for _, column in old.fold.spots((0, value)):
                new[-1][column] = OPEN
    span = range(layout.rows[0], layout.rows[-1] + 1)
    edit = replace(
        relisted(table, layout, span, new),
        shown=([r for r in span[: len(new)] if r in table.hidden[0]], ()),
    )
    title = product(range(layout.header or 0), range(table.width))
    return replace(
        edit, changes={**edit.changes, **retitle(old, title, calendar, speller.language)}
    )


def _new_sheet(old: Rota, calendar: Calendar, apart: bool) -> Table:
    """Where a workbook keeps a sheet for each period, the new one gets its own."""
    table = old.table
    if table.workbook is None or table.sheet is None:
        return table
    name = str(retitled(table.sheet, old.calendar, calendar, 0, True))
    if name == table.sheet and not apart:
        return table
    return copied(table, str(calendar.start or "Next") if name == table.sheet else name)


def _moved(area: str | None, edit: Edit) -> str | None:
    """A range, grown or shrunk with the table."""
    if area is None:
        return None
    rows, columns = area_of(area, edit.table)
    down, across = (sum(s.by for s in edit.stretches if s.axis == axis) for axis in (0, 1))
    corner = f"{column_letters(columns[-1] + across)}{rows.stop + down}"
    return f"{Table.address(rows.start, columns.start)}:{corner}"
