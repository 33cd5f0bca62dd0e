"""What stands around a grid and is about its dates: months, week numbers, holidays, remarks."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby

from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.calendar.respelling import month_like
from unwritten.formats.sheets.calendar.titles import LOOSE, YEAR, Mention, day_beside, mentions_in
from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.words import (
    ASIDES,
    FROM,
    JOINED,
    MONTHS,
    WORD,
    plain,
    says,
    says_only,
)
from unwritten.formats.tables import Cell, Spot, text_of

_WEEK = re.compile(r"(?:[^\W\d]+\.? ?)?(\d\d?)")


def relabelled(
    labels: Mapping[int, Cell], old: Calendar, new: Calendar, language: int
) -> dict[int, Cell] | None:
    """By day, the new cells of a line that names each month or week over its first day."""
    said = {day: text_of(cell) for day, cell in labels.items() if cell != ""}
    if len(said) < 2 or not (old.dates and new.dates):
        return None
    model, dates = said[min(said)], old.dates

    def month(date: dt.date) -> Cell:
        named = WORD.sub(lambda word: month_like(word[0], date.month, language), model)
        return YEAR.sub(str(date.year), named)

    def week(date: dt.date) -> Cell:
        number = date.isocalendar().week
        return re.sub(r"\d+", str(number), model) if isinstance(labels[min(said)], str) else number

    label: Callable[[dt.date], Cell]
    if all([dates[day].month] == _months(text) for day, text in said.items()):
        label = month
    elif all(_week(text) == dates[day].isocalendar().week for day, text in said.items()):
        label = week
    else:
        return None
    cells: dict[int, Cell] = {}
    for text, run in groupby(enumerate(new.dates), lambda pair: label(pair[1])):
        first, *rest = (day for day, _ in run)
        cells |= {first: text} | dict.fromkeys(rest, text if len(said) == len(old) else "")
    return cells


def _months(text: str) -> list[int | None]:
    return [MONTHS.get(plain(word)) for word in WORD.findall(text)]


def _week(text: str) -> int | None:
    return int(found[1]) if (found := _WEEK.fullmatch(text)) else None


def dated_remarks(rota: Rota, frame: Frame) -> Iterator[Spot]:
    """The texts over single days, and those beside people that name one of the days."""
    table, dates = rota.table, rota.calendar.dates
    lines: Sequence[Sequence[Cell]] = (
        list(zip(*table.rows, strict=True)) if frame.down else table.rows
    )
    days, above = set(frame.headings[0].values()), frame.headers[0] - 1
    title = next(k for k, line in enumerate(lines) if any(cell != "" for cell in line))
    if above > title:
        said = {p: text_of(cell) for p, cell in enumerate(lines[above]) if cell != ""}
        margin = all(says_only(said[p], ASIDES) for p in said.keys() - days)
        # A legend has its signs, a subtitle starts with the grid, and days or weeks fill the line.
        worded = all(WORD.search(text) and not re.search(r"[=:\d]", text) for text in said.values())
        if margin and worded and said.keys() != {min(days)} and 2 * len(said) < len(days):
            yield from (
                frame.spot(above, p) for p in said.keys() & days if not mentions_in(said[p])
            )
    parts = {part for line in rota.spots for s in line if s for part in rota.fold.spots(s)}
    months = {date.month for date in dates}
    for k in {spot[frame.down] for spot in parts} & {*range(len(lines))}:
        for p, cell in enumerate(lines[k]):
            beside = p not in frame.names and frame.spot(k, p) not in parts
            if beside and isinstance(cell, str) and _names_a_day(cell, months):
                yield frame.spot(k, p)


def _names_a_day(text: str, months: Collection[int]) -> bool:
    """As `sick 3-5 Dec` does. A date with its year may last, as may `no nights from 15 Dec`."""
    if says(text, FROM | JOINED | {"after", "ab"}) or re.search(r"\bmay \d", text):
        return False
    named = (word for word in WORD.finditer(text) if MONTHS.get(plain(word[0])) in months)
    dated = any(day_beside(text, Mention(LOOSE, None, 0, word.span())) for word in named)
    return dated and not YEAR.search(text)
