"""Turn the columns of side tables into parameters of the people, teams, days or codes."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten import limits
from unwritten.data.instance import Parameter
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.calendar.headings import ORDERS, heading, run_in
from unwritten.formats.sheets.layouts import require_sound
from unwritten.formats.sheets.names import Spellings, closest, natural
from unwritten.formats.sheets.words import (
    ASIDES,
    DATES,
    DESCRIPTIONS,
    FROM,
    HOLIDAYS,
    HOURS,
    NO,
    QUANTITIES,
    ROLES,
    TARGETS,
    TEAMS,
    UNTIL,
    WEEKDAYS,
    WEEKS,
    YES,
    employment_end,
    says,
    says_only,
)
from unwritten.formats.tables import Cell, Table, key_of, read_tables, text_of
from unwritten.formats.tables.profile import Profile
from unwritten.language.signature import Role, Signature, Symbol

_MOST_TRIED = 30
_CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9])(?::00)?")


@dataclass(frozen=True)
class Keyed:
    """Something that a side table can describe: an axis, or by its name a variable's values."""

    axis: str
    names: Sequence[str]
    words: frozenset[str]
    """The headings that announce it."""
    optional: frozenset[str] = frozenset()
    """Names that need no row, such as "off". Their numbers are then 0."""
    calendar: Calendar | None = None
    shifts: bool = False
    """Whether the names are those of shifts, which have a length."""


@dataclass(frozen=True, eq=False)
class SideTable:
    table: Table
    aliases: Mapping[str, str]

    @cached_property
    def _profile(self) -> Profile:
        return Profile(self.table)

    @cached_property
    def header(self) -> int:
        return self._profile.header()

    @property
    def first_column(self) -> int:
        return self._profile.first_column

    @cached_property
    def is_roster(self) -> bool:
        return any(len(run_in(enumerate(row))) >= 5 for row in self.table.rows[: self.header + 3])

    @cached_property
    def columns(self) -> list[int]:
        """Those after the first that have a heading."""
        return [c for c in self._profile.columns(self.header) if c > self.first_column]

    def besides(self, key: int) -> list[int]:
        """The columns with a heading, but for the names and a count of the rows before them."""
        first = [key_of(row[self.first_column]) for row in self.table.rows[self.header :]]
        counts = first[1:4] == ["1", "2", "3"][: len(first) - 1]
        lead = [self.first_column] if first[0] and not counts else []
        return [column for column in (*lead, *self.columns) if column != key]

    def keys(self, column: int) -> dict[str, list[int]]:
        """The rows in which each name stands."""
        rows, spellings = self.table.rows, Spellings((), self.aliases)
        found: dict[str, list[int]] = {}
        for r in self._profile.below(self.header):
            if key := key_of(spellings[rows[r][column]]):
                found.setdefault(key, []).append(r)
        return found

    def lists_dates(self, column: int) -> bool:
        cells = [self.table.rows[rows[0]][column] for rows in self.keys(column).values()]
        return bool(cells) and all(_is_date(cell, "date") for cell in cells)

    def names(self) -> list[str]:
        """The first column. A bare list may have no heading."""
        column = self.first_column
        names = [text_of(row[column]) for row in self.table.rows[self.header :]]
        headed = bool(self.columns) or says_only(names[0], ROLES["person"] | TEAMS)
        return [name for name in names[headed:] if name]

    def rows_for(self, keyed: Keyed, column: int) -> list[list[int]]:
        keys = self.keys(column)
        found = [keys.get(key_of(name), []) for name in keyed.names]
        if keyed.calendar:
            others = _rows_by_day(self.table, column, keys, keyed.calendar)
            found = max([found, *others], key=lambda rows: sum(map(bool, rows)))
        return found


def read_side_tables(options: ReadOptions) -> list[list[SideTable]]:
    """For each file, its sheets."""
    return [
        [
            SideTable(replace(t, decimal=options.decimal), options.aliases())
            for t in read_tables(file, (), options.encoding)
        ]
        for file in options.data
    ]


def _rows_by_day(
    table: Table, column: int, keys: dict[str, list[int]], calendar: Calendar
) -> Iterator[list[list[int]]]:
    """Days may be named by their dates, however written, or by their weekdays."""
    days = [(heading(table.rows[rows[0]][column]), rows) for rows in keys.values()]
    for order in range(len(ORDERS)):
        dated = {tuple(day.readings[order] or ()): rows for day, rows in days if day}
        yield [dated.get((d.year, d.month, d.day), []) for d in calendar.dates]
    for week in WEEKS:
        named = {
            min(week[day.weekday]): rows
            for day, rows in days
            if day and day.kind == "weekday" and len(week.get(day.weekday, WEEKDAYS)) == 1
        }
        yield [named.get(weekday, []) for weekday in calendar.weekdays]


def people_in(files: Sequence[Sequence[SideTable]], known: Sequence[str]) -> list[str]:
    """The names in the first side table that lists people."""
    for side in (side for sheets in files for side in sheets):
        title, names = side.table.rows[side.header][side.first_column], side.names()
        if says(title, ROLES["person"]) or set(map(key_of, names)) & set(map(key_of, known)):
            return names
    return []


def parameters_from(
    files: Sequence[Sequence[SideTable]],
    choices: Sequence[Keyed],
    schedule: Table,
    taken: Sequence[str],
    signature: Signature | None,
    limits: Sequence[str] = (),
) -> dict[str, Parameter]:
    """A parameter for each column, under a name that is not `taken`."""
    parameters: dict[str, Parameter] = {}
    known = {_title_key(s.name): s for s in signature.symbols} if signature else {}
    for sheets in files:
        others = [
            s for s in sheets if s.table.source != schedule.source and not s.is_roster
        ] or sheets
        found = [(side, fit) for side in others if (fit := _attach(side, choices, schedule))]
        if not found:
            axes = ", ".join(f"{k.axis} ({', '.join(k.names[-2:])}, ...)" for k in choices)
            raise InputError(
                f"The first column of {sheets[0].table.source} names nothing in "
                f"{schedule.source}, which has: {axes}."
            )
        for side, (keyed, key_column, rows) in found:
            for column in side.besides(key_column):
                name = text_of(side.table.rows[side.header][column])
                symbol = known.get(_title_key(name))
                clash = _title_key(name) in map(_title_key, (*taken, *parameters))
                if clash or (symbol and symbol.axes != (keyed.axis,)):
                    name = f"{keyed.axis}.{name}"
                    symbol = known.get(_title_key(name))
                if name in parameters:
                    raise InputError(
                        f"{side.table.place(side.header, column)}: this column is given twice."
                    )
                if symbol or not signature:
                    name = symbol.name if symbol else name
                    if parameter := _parameter(name, side.table, column, rows, keyed, symbol):
                        role = symbol.role if symbol else _role(parameter, keyed, limits)
                        parameters[name] = replace(parameter, role=role)
    return parameters


def left_out(files: Sequence[Sequence[SideTable]], used: Collection[str]) -> list[str]:
    """The headings of the columns that gave no parameter."""
    keys = {_title_key(part) for name in used for part in (name, name.partition(".")[2])}
    sides = (side for sheets in files for side in sheets if not side.is_roster)
    titles = (text_of(side.table.rows[side.header][c]) for side in sides for c in side.columns)
    return [t for t in titles if _title_key(t) not in keys and not employment_end(t)]


def _role(parameter: Parameter, keyed: Keyed, limits: Sequence[str]) -> Role:
    name = parameter.name.removeprefix(f"{keyed.axis}.")
    if keyed.calendar and not parameter.labels and says(name, HOLIDAYS):
        return "holiday"
    if (
        keyed.shifts
        and not parameter.labels
        and says(name, FROM | UNTIL)
        and not says(name, QUANTITIES)
    ):
        return "starts" if says(name, FROM) else "ends"
    if parameter.labels or says(name, TARGETS) or _title_key(name) in map(_title_key, limits):
        return "amount"
    if keyed.shifts:
        return "hours" if says(name, HOURS) else "amount"
    describes = says(name, DESCRIPTIONS) and not says(name, QUANTITIES) and not keyed.calendar
    return "trait" if describes else "amount"


def _title_key(title: str) -> str:
    """`Most nights` is the column that a model knows as `most_nights`."""
    return re.sub(r"[\s_]+", "", key_of(title))


def _attach(
    side: SideTable, choices: Sequence[Keyed], schedule: Table
) -> tuple[Keyed, int, list[int | None]] | None:
    """What the table describes, the column of its names, and the row for each of them."""
    fits: list[tuple[tuple[bool, bool, float, int], Keyed, int, list[list[int]]]] = []
    # The names stand first, unless somebody put another column before them.
    for column in [side.first_column, *side.columns[:_MOST_TRIED]]:
        if any(fit[0][2] >= 0.5 for fit in fits):
            break
        for keyed in choices:
            rows = side.rows_for(keyed, column)
            needed = [r for r, n in zip(rows, keyed.names, strict=True) if n not in keyed.optional]
            share = sum(map(bool, needed)) / max(len(needed), 1)
            title = side.table.rows[side.header][column]
            headed = says(title, keyed.words | {key_of(keyed.axis)})
            headed |= bool(keyed.calendar and side.lists_dates(column))
            if share or (headed and column == side.first_column):
                fits.append(((share == 1, headed, share, -column), keyed, column, rows))
    if not fits:
        return None
    fits.sort(key=lambda fit: fit[0], reverse=True)
    # A staff table that lacks one nurse is no table of shifts, though nurses be called E and L.
    titled = [fit for fit in fits if fit[0][1] and fit[0][2] >= 0.5 and fit[2] == fits[0][2]]
    merit, keyed, column, rows = (titled or fits)[0]
    if not titled and len(fits) > 1 and fits[1][0] == merit and merit[0]:
        raise InputError(
            f"{side.table.place(side.header, column)}: the names below may be of {keyed.axis} or "
            f'of {fits[1][1].axis}. Head the column "{keyed.axis}" or "{fits[1][1].axis}".'
        )
    # A table by date may list only the special days.
    special = keyed.calendar and keyed.calendar.dates and side.lists_dates(column)
    for name, found in zip(keyed.names, rows, strict=True):
        if not found and key_of(name) == key_of(side.table.rows[side.header][column]):
            raise InputError(
                f"{side.table.source} has no headings. Add a row that names its columns."
            )
        if not found and name not in keyed.optional and not special:
            listed = (text_of(side.table.rows[r[0]][column]) for r in side.keys(column).values())
            near = closest(name, (other for other in listed if other not in keyed.names))
            hint = f' It has "{near}": if they are one, add --same "{name}={near}".' if near else ""
            raise InputError(
                f'{side.table.source} has no row for "{name}" of {schedule.source}.{hint}'
            )
        if any(side.table.rows[r] != side.table.rows[found[0]] for r in found[1:]):
            raise InputError(
                f'{side.table.source}: rows {found[0] + 1} and {found[1] + 1} both name "{name}".'
            )
    return keyed, column, [found[0] if found else None for found in rows]


def _amount(table: Table, row: int, column: int) -> int | float | None:
    """A number, or a time such as 7:30 in hours."""
    cell = table.rows[row][column]
    if isinstance(cell, dt.timedelta):
        return cell.total_seconds() / 3600
    if clock := _CLOCK.fullmatch(text_of(cell)):
        return int(clock[1]) + int(clock[2]) / 60
    if isinstance(cell, str) and (share := re.fullmatch(r"([0-9]{1,3}) ?%", text_of(cell))):
        return int(share[1]) / 100
    return table.number(row, column)


def _is_date(cell: Cell, title: str) -> bool:
    """Only the heading tells a date that was saved as its serial number from a salary."""
    day = heading(cell)
    if day is None or day.kind != "date" or not any(parts and parts.year for parts in day.readings):
        return False
    return says(title, DATES) or not re.fullmatch(r"[0-9]+(?:[.,][0-9]+)?", text_of(cell))


def _parameter(
    name: str,
    table: Table,
    column: int,
    rows: Sequence[int | None],
    keyed: Keyed,
    symbol: Symbol | None,
) -> Parameter | None:
    """Numbers, yes or no, or classes. Dates, and text that differs in every row, sort nothing."""
    listed = [r for r in rows if r is not None]
    for r in listed:
        require_sound(table, (r, column), "Enter its value.")
    cells = {r: table.rows[r][column] for r in listed}
    keys = {r: key_of(cell) for r, cell in cells.items()}
    filled = [r for r in listed if keys[r]]
    if not symbol and filled and all(_is_date(cells[r], name) for r in filled):
        return None
    if keyed.calendar and says(name, HOLIDAYS) and not (symbol and symbol.labels):
        marks = [r is not None and keys[r] not in NO | {"0"} for r in rows]
        return Parameter(name, np.array(marks, np.int64), (keyed.axis,))
    amounts = {r: _amount(table, r, column) for r in filled}
    answers = {key_of(row[column]) for row in table.rows} - {key_of(name), ""}
    yes_or_no = set(keys.values() or answers) <= YES | NO and not (symbol and symbol.labels)
    if yes_or_no and (filled or symbol or not listed):
        marks = [r is not None and keys[r] in YES for r in rows]
        return Parameter(name, np.array(marks, np.int64), (keyed.axis,))
    numbers = {r: amount for r, amount in amounts.items() if amount is not None}
    if symbol.labels is None if symbol else 2 * len(numbers) > len(filled):
        if keyed.calendar and None in rows:
            day = keyed.names[rows.index(None)]
            raise InputError(f'{table.source} has no row for "{day}". Enter its {name}.')
        for r in listed:
            optional = not keys[r] and keyed.names[rows.index(r)] in keyed.optional
            if not optional and abs(numbers.get(r, np.inf)) > limits.EXACT_INTEGER:
                held = f"holds {text_of(cells[r])}" if keys[r] else "is empty"
                raise InputError(f"{table.place(r, column)} {held}. Enter a number for {name}.")
        values = np.array([numbers.get(-1 if r is None else r, 0) for r in rows], np.float64)
        whole = bool((values == np.rint(values)).all())
        return Parameter(name, values.astype(np.int64) if whole else values, (keyed.axis,))
    known = symbol.labels or () if symbol else ()
    texts = [text_of(cells[r]).rstrip(".") or "none" if r is not None else "none" for r in rows]
    spellings = Spellings(texts, {}, known)
    if not symbol and (
        not filled or says_only(name, ASIDES) or len(set(keys.values())) == len(listed) > 2
    ):
        return None
    labels = tuple(dict.fromkeys([*known, *sorted(spellings.names, key=natural)]))
    classes = np.array([labels.index(spellings[text]) for text in texts], np.int64)
    return Parameter(name, classes, (keyed.axis,), labels)
