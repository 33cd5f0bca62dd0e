"""A made-up ward: its staff and its cover, and a workbook of the rosters that its planner made."""

from __future__ import annotations

import calendar
import csv
import datetime as dt
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from unwritten.demo.planner import LEAVE, Nurse, Team, plan
from unwritten.evaluation.usual.grid import WEEKDAYS

STAFF = (
    Nurse("Alder", 21, 6),
    Nurse("Birch", 21, 4),
    Nurse("Cedar", 20, 0),
    Nurse("Elm", 14, 3, free_on=(2,)),
    Nurse("Hazel", 21, 5),
    Nurse("Larch", 18, 6),
    Nurse("Maple", 12, 0, free_on=(5, 6)),
    Nurse("Oak", 20, 4),
    Nurse("Rowan", 19, 2),
    Nurse("Willow", 16, 5),
)
NEWCOMERS = (Nurse("Aspen", 15, 3), Nurse("Yew", 18, 4))
SHIFTS = {"E": "Early", "L": "Late", "N": "Night"}

TEAM = Team(STAFF, {"E": (3, 1), "L": (1, 1), "N": (1, 1)})

_TOP, _LEFT = 5, 2
"""The row and the column of the first shift, counted from 1."""


def write_staff(path: Path, staff: Sequence[Nurse]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("nurse", *Nurse._fields[1:3]), *(n[:3] for n in staff)])


def write_rosters(path: Path, months: Sequence[dt.date], seed: int) -> None:
    """A workbook with a sheet for each of some months running."""
    lengths = [calendar.monthrange(month.year, month.month)[1] for month in months]
    roster = plan(TEAM, [months[0] + dt.timedelta(k) for k in range(sum(lengths))], seed)
    book = openpyxl.Workbook()
    book.remove(book.active)
    for month, length in zip(months, lengths, strict=True):
        _lay_out(sheet := book.create_sheet(calendar.month_name[month.month]), month)
        first = (month - months[0]).days
        for r, codes in enumerate(roster.values(), _TOP):
            for c, code in enumerate(codes[first : first + length], _LEFT):
                sheet.cell(r, c).value = code or None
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
        cells = f"{first}{r}:{last}{r}"
        sheet.cell(r, 1, nurse.name)
        sheet.cell(r, right + 1, f'=COUNTA({cells})-COUNTIF({cells},"{LEAVE}")')
    for r, name in enumerate(SHIFTS.values(), bottom + 2):
        sheet.cell(r, 1, f"{name} total").font = bold
    for c in range(_LEFT, right + 1):
        date, letter = month.replace(day=c - _LEFT + 1), get_column_letter(c)
        totals = [f'=COUNTIF({letter}{_TOP}:{letter}{bottom},"{code}")' for code in SHIFTS]
        column = [WEEKDAYS[date.weekday()], date.day, *[None] * len(STAFF), None, *totals]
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
