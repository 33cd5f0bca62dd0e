"""The days of the period that a user asks for, and which of several periods comes before one."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace

from unwritten.data.instance import Instance
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.sheets.calendar.days import Calendar, to_date
from unwritten.formats.sheets.write.origins import RotaOrigin

_DAY = dt.timedelta(1)
_MOST_DAYS = 3660
_MOST_HOLIDAYS = 4
"""As many as a December or a May has."""


def following(old: Calendar) -> Calendar:
    """The next month after a whole month, and otherwise as many days again."""
    step = 7 if old.start and old.unit == "week" else 1
    after = old.offsets[-1] + step
    while old.weekday is not None and (old.weekday + after) % 7 not in _worked(old):
        after += 1
    if old.start is None:
        weekday = None if old.weekday is None else (old.weekday + after) % 7
        return _spanning(old, replace(old, weekday=weekday), 7 * len(old), len(old))
    start = old.start + dt.timedelta(after)
    first = old.start.replace(day=1)
    if _is_month(old, _between(old, first, end := _end_of_month(first))):
        return _between(old, end + _DAY, _end_of_month(end + _DAY))
    new = replace(old, start=start, weekday=start.weekday())
    return _spanning(old, new, 7 * len(old), len(old))


def _is_month(old: Calendar, month: Calendar) -> bool:
    """A sheet that leaves out weekends may leave out holidays too, even the first or last day."""
    days = len(_worked(old))
    weeks = len(old) % days == 0 and old.dates == _between(old, old.dates[0], old.dates[-1]).dates
    lacking = {*month.dates} - {*old.dates}
    holidays = not (old.is_unbroken or weeks) and len(lacking) <= _MOST_HOLIDAYS
    return {*old.dates} <= {*month.dates} and (holidays or not lacking)


def period_called(text: str, old: Calendar) -> Calendar:
    """A month (`2027-04`), or days from and to (`2027-04-05..2027-05-02`)."""
    ends = [to_date(end.strip(), "--period") for end in re.split(r"\.\.+| to ", text, maxsplit=1)]
    first = ends[0]
    if len(ends) == 1 and first.day != 1:
        new = replace(old, start=first, weekday=first.weekday())
        return _spanning(old, new, 7 * len(old), len(old))
    last = ends[1] if len(ends) > 1 else _end_of_month(first)
    if (last - first).days > _MOST_DAYS:
        raise TooLargeError(f"--period {text} is longer than {_MOST_DAYS:,} days.")
    if not len(new := _between(old, first, last)):
        raise InputError(f"--period {text} holds no day to plan.")
    return new


def _end_of_month(date: dt.date) -> dt.date:
    return (date.replace(day=28) + 4 * _DAY).replace(day=1) - _DAY


def _worked(old: Calendar) -> set[int]:
    """The weekdays that the sheet has a place for. A few days running rule out none."""
    gaps = old.offsets[-1] >= len(old) or old.weekdays == [0, 1, 2, 3, 4]
    return set(old.weekdays) if gaps else set(range(7))


def _between(old: Calendar, first: dt.date, last: dt.date) -> Calendar:
    return _spanning(
        old, replace(old, start=first, weekday=first.weekday()), (last - first).days + 1
    )


def _spanning(old: Calendar, new: Calendar, days: int, most: int | None = None) -> Calendar:
    """Of `days` days from day 0 of `new`, those on the weekdays that `old` has."""
    worked = _worked(old) or set(range(7))
    offsets = [k for k in range(days) if new.weekday is None or (new.weekday + k) % 7 in worked]
    lead = offsets[0] if offsets else 0
    return replace(
        new,
        offsets=tuple(k - lead for k in offsets[:most]),
        start=new.start and new.start + dt.timedelta(lead),
        weekday=None if new.weekday is None else (new.weekday + lead) % 7,
        written=(),
    )


def start_of(instance: Instance) -> dt.date | None:
    origin = instance.origin
    return origin.rota.calendar.start if isinstance(origin, RotaOrigin) else None


def latest_before(instance: Instance, others: Sequence[Instance]) -> Instance:
    """The latest that starts earlier or, without dates, the last that stands before it."""
    start = start_of(instance)
    starts = [day for other in others if (day := start_of(other))]
    if start is None or len(starts) < len(others):
        sources = [other.source for other in others]
        end = sources.index(instance.source) if instance.source in sources else 0
        return others[end - 1]
    if min(starts) >= start:
        raise InputError(f"{others[0].source} starts on {starts[0]}, which is not before {start}.")
    return others[starts.index(max(day for day in starts if day < start))]
