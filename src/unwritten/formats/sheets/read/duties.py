"""Read a long table with a row for each duty, such as `date, person, shift`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import Calendar, calendar_of
from unwritten.formats.sheets.calendar.headings import Heading, heading, headings_in, weekdays_of
from unwritten.formats.sheets.folds import Fold, fold_of
from unwritten.formats.sheets.layouts import Columns, Content, Rota, require_cells, require_sound
from unwritten.formats.sheets.names import Spellings, look_alikes
from unwritten.formats.sheets.read.columns import filled_down
from unwritten.formats.sheets.read.dating import LONGEST_PAUSE
from unwritten.formats.sheets.read.sharing import parting_in, several_in
from unwritten.formats.sheets.words import ASIDES, OFF, says
from unwritten.formats.tables import OPEN, Cell, Spot, Table, key_of, text_of

ON_DUTY = "on"
"""The code of everybody listed, where no column says what they work."""


def read_duties(
    table: Table, layout: Columns, options: ReadOptions, content: Content | None
) -> Rota:
    roles, what = layout.roles, layout.duty
    rows, dates = _entries(table, layout, what)
    calendar, days = _days(table, rows, dates, roles["date"], options)
    if content is None:
        places = {
            (day, key_of(table.rows[r][what or 0])) for r, day in zip(rows, days, strict=True)
        }
        by_role = "role" in roles and len(places) == len(rows) and layout.rest_of_name is None
        content = "names" if by_role else "codes"
    columns, value = layout.name_columns(content), layout.value_column(content)
    line = columns[0]
    if content == "names" and what is None:
        raise InputError(f"{table.source} has no column of roles. Name it: --roles role=C.")
    parts = zip(*(filled_down(table, rows, column) for column in columns), strict=True)
    names = [" ".join(map(text_of, name)).strip() for name in parts]
    for r, name in zip(rows, names, strict=True):
        if key_of(name) in ("", OPEN):
            raise InputError(
                f"{table.place(r, line)} needs a name. To have shifts shared out, give each "
                f"person a row with {OPEN} for the shift."
            )
    people = {table.rows[r][roles["person"]]: r for r in reversed(rows)}
    parting = parting_in(people)
    for cell, r in (pair for pair in people.items() if several_in(pair[0], parting)):
        raise InputError(
            f"{table.place(r, roles['person'])} holds several names: {text_of(cell)}. In a list of "
            "duties, give each a row of their own."
        )
    spellings = Spellings(names, options.aliases())
    lines = {name: k for k, name in enumerate(spellings.names)}
    require_cells(table, lines=len(lines), days=len(calendar))
    cells: list[list[Cell]] = [[""] * len(calendar) for _ in lines]
    spots: list[list[Spot | None]] = [[None] * len(calendar) for _ in lines]
    notes = look_alikes(spellings.uses, table.source) if content == "codes" else []
    fold = Fold()
    entries = [ON_DUTY if value is None else table.rows[r][value] for r in rows]
    if value is not None and layout.until is not None and content == "codes":
        times = [(table.rows[r][value], table.rows[r][layout.until]) for r in rows]
        fold = replace(fold_of(1, times, ["from", "to"]), gap=layout.until - value)
        entries = [fold.joined(pair) for pair in times]
    for r, day, name, cell in zip(rows, days, names, entries, strict=True):
        k = lines[spellings[name]]
        if (earlier := spots[k][day]) and text_of(cells[k][day]):
            if key_of(cell) in ("", key_of(cells[k][day])):
                continue
            cell = "+".join(sorted([text_of(cells[k][day]), text_of(cell)]))
            notes.append(
                f"{table.source}: rows {earlier[0] + 1} and {r + 1} are both for "
                f"{spellings[name]} on {calendar.names[day]}, which is read as {cell}."
            )
        cells[k][day], spots[k][day] = cell, (r, line if value is None else value)
    if len(notes) > len(rows) / 4 + 2 and (first := heading(dates[0])) and first.kind == "weekday":
        raise InputError(f"{table.source}: its weekdays come round again. Add a column of dates.")
    title = "" if layout.header is None else table.rows[layout.header][roles["person"]]
    layout = replace(layout, rows=tuple(rows))
    listed = tuple((lines[spellings[name]], day) for name, day in zip(names, days, strict=True))
    idle = OFF | set(map(key_of, options.off))
    sparse = value is None or (
        len(set(listed)) < len(lines) * len(calendar)
        and not any(key_of(table.rows[r][value]) in idle for r in rows)
    )
    found = Rota(table, layout, calendar, (*lines,), title, content, cells, spots, (*notes[:10],))
    return replace(found, listed=listed, sparse=sparse, fold=fold)


def _entries(table: Table, layout: Columns, what: int | None) -> tuple[list[int], list[Cell]]:
    """The rows that hold a duty, and the date of each."""
    date, person = layout.roles["date"], layout.roles["person"]
    columns = [person] if what is None else [person, what]
    rows, dates = [], []
    for r, cell in zip(layout.rows, filled_down(table, layout.rows, date), strict=True):
        row = table.rows[r]
        filled = sum(text_of(row[c]) != "" for c in columns)
        if not filled or (heading(cell) is None and any(says(c, ASIDES) for c in row)):
            continue
        for column in (date, *columns):
            require_sound(table, (r, column), "Enter what belongs there.")
        rows.append(r)
        dates.append(cell)
    if not rows:
        raise InputError(f"{table.source} has no rows under its headings.")
    return rows, dates


def _days(
    table: Table, rows: Sequence[int], dates: Sequence[Cell], column: int, options: ReadOptions
) -> tuple[Calendar, list[int]]:
    """The calendar, with the days between on which nobody is listed, and the day of each row."""
    first_rows = dict(zip(dates[::-1], rows[::-1], strict=True))
    distinct = list(dict.fromkeys(dates))
    found = headings_in(enumerate(distinct))
    for k, cell in enumerate(distinct):
        if k not in found:
            held = f"holds {text_of(cell)}, which is not a day" if text_of(cell) else "is empty"
            raise InputError(f"{table.place(first_rows[cell], column)} {held}. Enter the date.")
    order = _in_order(found)
    cells = [distinct[k] for k in order]

    def place(k: int) -> str:
        return table.place(first_rows[cells[k]], column)

    title = [cell for row in table.rows[: rows[0]] for cell in row if cell != ""]
    title.append(table.sheet or "")
    written = [text_of(cell) for cell in cells]
    calendar = calendar_of([found[k] for k in order], written, title, options, place)
    listed = sorted(set(calendar.offsets))
    for end, near in ((0, 1), (-1, -2)):
        if len(listed) > 2 and abs(listed[end] - listed[near]) > LONGEST_PAUSE:
            k = calendar.offsets.index(listed[end])
            raise InputError(f"{place(k)} holds {written[k]}, which is far from the other days.")
    daily = calendar.unit == "day" and listed[-1] < 5 * len(listed)
    offsets = range(listed[-1] + 1) if daily else listed
    positions = {offset: k for k, offset in enumerate(offsets)}
    day_of = {cell: positions[k] for cell, k in zip(cells, calendar.offsets, strict=True)}
    texts = dict(zip(calendar.offsets, written, strict=True))
    written = [texts.get(offset, "") for offset in offsets]
    calendar = replace(calendar, offsets=tuple(offsets), written=tuple(written))
    return calendar, [day_of[cell] for cell in dates]


def _in_order(found: dict[int, Heading]) -> list[int]:
    """Rows may be sorted by person, so the first mention of a day says little about its place."""
    kind = found[0].kind
    if kind == "weekday":
        days = weekdays_of([day.weekday for day in found.values()]) or list(found)
        return sorted(found, key=days.__getitem__)
    return list(found) if kind == "date" else sorted(found, key=lambda k: found[k].parts.day or 0)
