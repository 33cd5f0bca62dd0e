"""Work out from headings, and the title above them, which days a schedule covers."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product, takewhile

import numpy as np

from unwritten.data.instance import Parameter
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.headings import (
    ORDERS,
    Heading,
    heading,
    step_between,
    weekdays_of,
)
from unwritten.formats.sheets.calendar.titles import months_in, years_in
from unwritten.formats.sheets.names import numbered
from unwritten.formats.sheets.words import WEEKDAYS, YEARS
from unwritten.formats.tables import Cell


@dataclass(frozen=True)
class Calendar:
    """Some days, each known by how long after day 0 it falls."""

    offsets: tuple[int, ...]
    weekday: int | None = None
    """That of day 0, if it is known. Monday is 0."""
    start: dt.date | None = None
    """The date of day 0, if it is known."""
    unit: str = "day"
    written: tuple[str, ...] = ()
    """What the sheet calls each day."""
    order: str = "dmy"
    """How dates that are written in figures were read."""

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def dates(self) -> list[dt.date]:
        return [self.start + dt.timedelta(k) for k in self.offsets] if self.start else []

    @property
    def weekdays(self) -> list[int]:
        return [] if self.weekday is None else [(self.weekday + k) % 7 for k in self.offsets]

    @property
    def names(self) -> tuple[str, ...]:
        if dates := self.dates:
            years = max(self.offsets) - min(self.offsets) >= 365
            return numbered(
                f"{WEEKDAYS[d.weekday()]} {d.day} {YEARS[0][d.month - 1][:3]}"
                + f" {d.year}" * years
                for d in dates
            )
        if len(set(self.written)) == len(self):
            return self.written
        words = [WEEKDAYS[day] for day in self.weekdays] or [self.unit] * len(self)
        return tuple(f"{word} {k + 1}" for word, k in zip(words, self.offsets, strict=True))

    @property
    def is_unbroken(self) -> bool:
        return max(self.offsets) - min(self.offsets) < len(self)

    def with_closed_days(self) -> Calendar:
        """The days that a sheet leaves out are put in, so that "the day after" is the calendar's.

        Weeks, and days that are listed far apart, follow each other as they are.
        """
        span = range(self.offsets[0], self.offsets[-1] + 1)
        in_order = all(a < b for a, b in pairwise(self.offsets))
        if self.unit != "day" or self.weekday is None or not in_order or len(span) > 4 * len(self):
            return self
        return self if self.is_unbroken else replace(self, offsets=tuple(span), written=())

    def select(self, days: Sequence[int]) -> Calendar:
        return replace(
            self,
            offsets=tuple(self.offsets[k] for k in days),
            written=tuple(self.written[k] for k in days),
        )

    def parameters(self, axis: str) -> dict[str, Parameter]:
        """`weekday`, and `week`, which counts from 0 and turns on Mondays."""
        if self.weekday is None or self.unit != "day":
            return {}
        week, weekday = np.divmod(np.array(self.offsets, np.int64) + self.weekday, 7)
        return {
            "weekday": Parameter("weekday", weekday, (axis,), WEEKDAYS, role="calendar"),
            "week": Parameter("week", week - week.min(), (axis,), role="calendar"),
        }


def calendar_of(
    headings: Sequence[Heading],
    written: Sequence[str],
    title: Sequence[Cell],
    options: ReadOptions,
    place: Callable[[int], str],
) -> Calendar:
    """The days of these headings, in their order. `place` names the cell of each for messages."""
    words = [h.weekday for h in headings]
    weekdays = weekdays_of(words) if all(words) else None
    unit, start, order = headings[0].unit or "day", None, str(options.dates or "dmy")
    if all(h.kind == "date" for h in headings):
        order, dates = _dates(headings, written, options.dates, place)
        dated = headings[0].parts.year is not None
        if not dated and (placed := _in_their_year(dates, title, weekdays)):
            dates, dated = placed, True
        offsets = [(date - min(dates)).days for date in dates]
        start = min(dates) if dated else None
        if {b - a for a, b in pairwise(sorted(offsets))} == {7}:
            unit = "week"
    elif all(h.kind in ("day", "number") for h in headings):
        numbers = [h.parts.day or 0 for h in headings]
        offsets = _counted(numbers, weekdays, written, place)
        firsts = _first_days(numbers, offsets, title) if unit == "day" else ()
        start = next((first for first in firsts if _agree(first, offsets, weekdays)), None)
    elif weekdays:
        offsets = [0, *accumulate((b - a - 1) % 7 + 1 for a, b in pairwise(weekdays))]
    else:
        offsets = list(range(len(headings)))
    if options.start:
        start = to_date(options.start, "--start")
        if not _agree(start, offsets, weekdays):
            day = WEEKDAYS[start.weekday()]
            raise InputError(f"{place(0)} says {written[0]}, but --start {start} is a {day}.")
    weekday = start.weekday() if start else (weekdays[0] - offsets[0]) % 7 if weekdays else None
    return Calendar(tuple(offsets), weekday, start, unit, tuple(written), order)


def to_date(text: str | dt.date, option: str) -> dt.date:
    """A date that the user typed. A month stands for its first day."""
    for spelled in (str(text), f"{text}-01", f"1 {text}"):
        found = heading(spelled)
        if found and len(set(filter(None, found.readings[:2]))) == 1 and found.parts.year:
            return dt.date(found.parts.year, found.parts.month or 1, found.parts.day or 1)
    raise InputError(f"{option} takes a date such as 2027-03-01, not {text}.")


def date_in(cell: Cell, order: str | None, place: str) -> dt.date | None:
    """The whole date that a cell holds, if any. `order` settles one such as 03/04/2027."""
    found = heading(cell)
    orders = [ORDERS.index(order)] if order else [0, 1]
    readings = [found.readings[k] for k in orders] if found else []
    dates = {
        dt.date(p.year, p.month, p.day) for p in readings if p and p.year and p.month and p.day
    }
    if len(dates) > 1:
        raise InputError(f"{place} holds {cell}. Say which is the day with --dates dmy or mdy.")
    return dates.pop() if dates else None


def _agree(start: dt.date, offsets: Sequence[int], weekdays: Sequence[int] | None) -> bool:
    return not weekdays or (start.weekday() + offsets[0]) % 7 == weekdays[0]


def _dates(
    headings: Sequence[Heading],
    written: Sequence[str],
    order: str | None,
    place: Callable[[int], str],
) -> tuple[str, list[dt.date]]:
    """The dates, in that order of day and month in which they lie closest together."""
    readings: dict[tuple[dt.date, ...], str] = {}
    misfit = 0
    for name in [order] if order else ORDERS:
        dates = list(_read_as(headings, ORDERS.index(name)))
        if len(dates) == len(headings):
            readings.setdefault(tuple(dates), name)
        else:
            misfit = max(misfit, len(dates))
    if not readings:
        raise InputError(
            f"{place(misfit)} holds {written[misfit]}, which is no date if read like the others."
        )
    best, *others = sorted(readings, key=lambda dates: max(dates) - min(dates))
    for other in others[:1]:
        if max(other) - min(other) <= 2 * (max(best) - min(best)):
            k = next(k for k in range(len(best)) if best[k] != other[k])
            raise InputError(
                f"{place(k)} holds {written[k]}, which may be {best[k]} or {other[k]}. "
                f"Say which with --dates {readings[best]} or --dates {readings[other]}."
            )
    return readings[best], list(best)


def _in_their_year(
    dates: Sequence[dt.date], title: Sequence[Cell], weekdays: Sequence[int] | None
) -> list[dt.date] | None:
    """Dates that were written without a year. Across New Year, the title's may be either."""
    years, months = years_in(title), next(months_in(title), [])
    first, options = min(dates).year, []
    for year in dict.fromkeys(
        y - back for y in (*(y for y, _ in months), *years) for back in (0, 1)
    ):
        with suppress(ValueError):
            placed = [date.replace(year=date.year - first + year) for date in dates]
            if _agree(placed[0], [0], weekdays) and any(date.year in years for date in placed):
                options.append(placed)
    return max(
        options,
        key=lambda placed: (_fit(months)(placed), sum(date.year in years for date in placed)),
        default=None,
    )


def _read_as(headings: Sequence[Heading], order: int) -> Iterator[dt.date]:
    """The dates under one order, as far as they make sense."""
    read = list(takewhile(lambda p: p and p.month and p.day, (h.readings[order] for h in headings)))
    months = [parts.month or 0 for parts in read if parts]
    # Without a year, each date lies in the one that brings it nearest to the date before.
    turns = [0, *accumulate((a - b > 6) - (b - a > 6) for a, b in pairwise(months))]
    leap = next(
        (turn for turn, p in zip(turns, read, strict=False) if p and p[1:] == (2, 29)), None
    )
    year = 2001 if leap is None else 2000 - leap
    for turn, parts in zip(turns, filter(None, read), strict=False):
        year = parts.year - turn if parts.year else year
        try:
            yield dt.date(year + turn, parts.month or 0, parts.day or 0)
        except ValueError:
            return


def _counted(
    numbers: Sequence[int],
    weekdays: Sequence[int] | None,
    written: Sequence[str],
    place: Callable[[int], str],
) -> list[int]:
    offsets = [0]
    for k in range(1, len(numbers)):
        step = step_between(numbers[k - 1], numbers[k])
        by_name = (weekdays[k] - weekdays[k - 1]) % 7 if weekdays else step % 7
        if numbers[k] < numbers[k - 1] and step and weekdays:
            step = by_name
        if not step or step % 7 != by_name:
            raise InputError(
                f"{place(k)} holds {written[k]}, which cannot follow {written[k - 1]}."
            )
        offsets.append(offsets[-1] + step)
    return offsets


def _first_days(
    numbers: Sequence[int], offsets: Sequence[int], title: Sequence[Cell]
) -> Iterator[dt.date]:
    """The dates that the first day may have, given the month that the title names."""
    # A month's sheet may open with the last days of the month before.
    lead = numbers.index(1) if 1 in numbers else 0
    for months in months_in(title):
        fitting = []
        for (year, month), k in product(months, (lead, 0)):
            start = dt.date(year, month, 1) + dt.timedelta(numbers[k] - 1 - offsets[k])
            dates = [start + dt.timedelta(offset) for offset in offsets]
            if [date.day for date in dates] == list(numbers):
                fitting.append(dates)
        yield from (dates[0] for dates in sorted(fitting, key=_fit(months), reverse=True))


def _fit(months: Sequence[tuple[int, int]]) -> Callable[[Sequence[dt.date]], tuple[int, int]]:
    """How many of these months some dates touch, and how many of the dates lie in them."""

    def fit(dates: Sequence[dt.date]) -> tuple[int, int]:
        inside = [month for date in dates if (month := (date.year, date.month)) in months]
        return len(set(inside)), len(inside)

    return fit
