"""A made-up ward: its staff, the rules that it keeps, and workbooks of rosters that keep them."""

from __future__ import annotations

import calendar
import csv
import datetime as dt
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from unwritten.api.model import Model
from unwritten.formats.sheets.words import WEEKDAYS, YEARS


class Nurse(NamedTuple):
    name: str
    most_shifts: int
    most_nights: int


STAFF = (
    Nurse("Alder", 21, 6),
    Nurse("Birch", 21, 4),
    Nurse("Cedar", 20, 0),
    Nurse("Elm", 14, 3),
    Nurse("Hazel", 21, 5),
    Nurse("Larch", 18, 6),
    Nurse("Maple", 12, 0),
    Nurse("Oak", 20, 4),
    Nurse("Rowan", 19, 2),
    Nurse("Willow", 16, 5),
)
NEWCOMERS = (Nurse("Aspen", 15, 3), Nurse("Yew", 18, 4))
SHIFTS = {"E": "Early", "L": "Late", "N": "Night"}

_ON_DUTY = 'all(count(shift[n, d] == "{}" for n in nurse) == {} for d in day{})'
_NOT_AFTER = (
    'all(shift[n, d] != "{}" or shift[n, d + 1] not in {} '
    "for n in nurse for d in range(len(day) - 1))"
)
RULES = (
    _ON_DUTY.format("E", 3, ' if weekday[d] not in ("Sat", "Sun")'),
    _ON_DUTY.format("E", 2, ' if weekday[d] in ("Sat", "Sun")'),
    _ON_DUTY.format("L", 2, ""),
    _ON_DUTY.format("N", 1, ""),
    _NOT_AFTER.format("N", '("E", "L")'),
    _NOT_AFTER.format("L", '("E",)'),
    'all(longest_run(shift[n, d] != "off" for d in day) <= 5 for n in nurse)',
    'all(shortest_run(shift[n, d] != "off" for d in day) >= 2 for n in nurse)',
    'all(count(shift[n, d] != "off" for d in day) <= most_shifts[n] for n in nurse)',
    'all(count(shift[n, d] == "N" for d in day) <= most_nights[n] for n in nurse)',
)

_TOP, _LEFT = 5, 2
"""The row and the column of the first shift, counted from 1."""


def write_staff(path: Path, staff: Sequence[Nurse]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("nurse", *Nurse._fields[1:]), *staff])


def write_rosters(path: Path, months: Sequence[dt.date], staff: Path, seed: int) -> None:
    """A workbook with a sheet for each month, each filled in so that it follows the one before."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for month in months:
        _lay_out(book.create_sheet(YEARS[0][month.month - 1].title()), month)
    # A model takes its codes from a sheet, so the first opens with one of each.
    for r, code in enumerate(reversed(SHIFTS), _TOP):
        book.worksheets[0].cell(r, _LEFT, code)
    book.save(path)
    model = Model.blank(path, data=staff).add(*RULES)
    for k, sheet in enumerate(book.worksheets):
        found = model.solve(
            path, sheet=sheet.title, after=path if k else None, seed=seed + k, data=staff
        )
        for r, row in enumerate(found[0]["shift"].tolist(), _TOP):
            for c, code in enumerate(row, _LEFT):
                sheet.cell(r, c).value = None if code == "off" else code
        book.save(path)


def _lay_out(sheet: Any, month: dt.date) -> None:
    """A title, two rows of headings, shaded weekends, and totals beside and below."""
    days = calendar.monthrange(month.year, month.month)[1]
    bottom, right = _TOP + len(STAFF) - 1, _LEFT + days - 1
    first, last = get_column_letter(_LEFT), get_column_letter(right)
    bold, shade = Font(bold=True), PatternFill("solid", fgColor="FFE4E9F0")
    sheet.cell(1, 1, f"Made-up ward, {sheet.title} {month.year}").font = Font(bold=True, size=14)
    sheet.cell(_TOP - 1, 1, "Nurse").font = sheet.cell(_TOP - 1, right + 1, "Shifts").font = bold
    for r, nurse in enumerate(STAFF, _TOP):
        sheet.cell(r, 1, nurse.name)
        sheet.cell(r, right + 1, f"=COUNTA({first}{r}:{last}{r})")
    for r, name in enumerate(SHIFTS.values(), bottom + 2):
        sheet.cell(r, 1, f"{name} total").font = bold
    for c in range(_LEFT, right + 1):
        date, letter = month.replace(day=c - _LEFT + 1), get_column_letter(c)
        totals = [f'=COUNTIF({letter}{_TOP}:{letter}{bottom},"{code}")' for code in SHIFTS]
        column = [WEEKDAYS[date.weekday()], date.day, *"?" * len(STAFF), None, *totals]
        for r, value in enumerate(column, _TOP - 2):
            cell = sheet.cell(r, c, value)
            cell.alignment, cell.font = Alignment(horizontal="center"), Font(bold=r < _TOP)
            if date.weekday() >= 5 and r <= bottom:
                cell.fill = shade
        sheet.column_dimensions[letter].width = 5
    sheet.column_dimensions["A"].width = 14
    sheet.freeze_panes = sheet.cell(_TOP, _LEFT)


def write_spoiled(path: Path, rosters: Path) -> None:
    """The last month alone, after somebody took over an early shift the day after a night."""
    book = openpyxl.load_workbook(rosters)
    *others, sheet = book.worksheets
    for other in others:
        book.remove(other)
    rows = list(sheet.iter_rows(_TOP, _TOP + len(STAFF) - 1, _LEFT, sheet.max_column - 1))
    for day, tired, fresh in product(range(7, len(rows[0])), rows, rows):
        if (tired[day - 1].value, tired[day].value, fresh[day].value) == ("N", None, "E"):
            tired[day].value, fresh[day].value = "E", None
            break
    book.save(path)
