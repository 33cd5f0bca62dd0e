"""Read a cell as the heading of a day, and find a run of such headings in a line of cells."""

from __future__ import annotations

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple, TypeAlias

from unwritten.formats.sheets.words import MONTHS, UNITS, WEEKS, plain
from unwritten.formats.tables import Cell

Kind: TypeAlias = Literal["date", "day", "weekday", "number"]
"""`3 March`, `Wed 3`, `Wed` or `3`."""

ORDERS = ("dmy", "mdy", "ymd")
LONGEST_MONTH = 31
EPOCH = dt.date(1899, 12, 30)
SERIALS = range(30_000, 70_000)
"""What a spreadsheet shows for the dates of 1982 to 2091 when they lose their format."""

_NOISE = re.compile(
    r"(?:(?<=\d)t|,? )\d\d?:\d\d.*$|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|feira)\b"
)
_TIME = re.compile(r"\d\d?:\d\d")
_EAST_ASIAN = re.compile(r"(?<=\d)(?:[年月]|\u1102\u1167\u11ab|\u110b\u116f\u11af) ?(?=\d)")
_DAY_SIGN = re.compile(r"(?<=\d)(?:日|\u110b\u1175\u11af)")
_INITIALS = frozenset("cdfgjlmnopqstvwxz")
"""Beside a number, other letters are far more often a code, as `E1`, than a weekday."""
_TOKEN = re.compile(r"[^\W\d_]+|[0-9]+")


class Parts(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None


class Heading(NamedTuple):
    """What a heading says, which may be less than a date."""

    readings: tuple[Parts | None, ...]
    """What it means under each of `ORDERS`."""
    weekday: str = ""
    """As written: what `S` or `Do` means depends on its neighbours."""
    unit: str = ""

    @property
    def parts(self) -> Parts:
        return next(filter(None, self.readings))

    @property
    def kind(self) -> Kind:
        if self.parts.month:
            return "date"
        if self.parts.day is None:
            return "weekday"
        return "day" if self.weekday else "number"

    def with_(self, other: Heading) -> Heading:
        """What two headings of one day say together."""
        fuller = max(self, other, key=lambda h: sum(part is not None for part in h.parts))
        return Heading(fuller.readings, self.weekday or other.weekday, fuller.unit)


def _certain(year: int | None = None, month: int | None = None, day: int | None = None) -> Heading:
    return Heading((Parts(year, month, day),) * len(ORDERS))


@lru_cache(maxsize=2**14, typed=True)
def heading(cell: Cell, months: bool = True) -> Heading | None:
    """Without `months`, `mar 5` is a Tuesday."""
    if isinstance(cell, dt.date):
        return _certain(cell.year, cell.month, cell.day)
    if isinstance(cell, bool) or not isinstance(cell, str | int):
        return None
    text = plain(cell)
    if len(text) > 50 or not text[:1].isalnum() or _TIME.match(text):
        return None
    if not text.isascii():
        text = _DAY_SIGN.sub(" ", _EAST_ASIAN.sub("/", text))
    tokens = _TOKEN.findall(_NOISE.sub(" ", text))
    digits = [token for token in tokens if token.isdigit() and token.isascii()]
    words = [token for token in tokens if token not in digits]
    if len(digits) == 1 and (not words or (len(words) == 1 and tokens[0] in UNITS)):
        return _numbered(digits[0], UNITS[words[0]] if words else "")
    named = [w for w in words if w in MONTHS][-1:] if months and digits else []
    if named:
        words.remove(named[0])
    units = [word for word in words if word in UNITS]
    if len(words) == 2 and len(digits) == 1 and units:
        # `Day 3 (Wed)` has the number of the day, and `W2 Wed` has not.
        words.remove(units[0])
        digits = digits if UNITS[units[0]] == "day" else []
    if len(words) > 1 or (words and not any(words[0] in week for week in WEEKS)):
        unremarked = re.sub(r"\(.*\)", "", text)
        return heading(unremarked, months) if unremarked != text else None
    if digits and words and len(words[0].encode()) == 1 and words[0] not in _INITIALS:
        return None
    if named or len(digits) > 1:
        month = MONTHS[named[0]] if named else None
        readings = tuple(_dated(digits, month, order) for order in ORDERS)
    else:
        readings = _certain(day=int(digits[0]) if digits else None).readings
    return Heading(readings, "".join(words)) if tokens and any(readings) else None


def _numbered(digits: str, unit: str) -> Heading | None:
    if not unit and int(digits) in SERIALS:
        return heading(EPOCH + dt.timedelta(int(digits)))
    if not unit and len(digits) == 8:
        return heading(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}")
    return _certain(day=int(digits))._replace(unit=unit) if len(digits) <= 4 else None


def fields_of(digits: Sequence[str], month_named: bool, order: str) -> str:
    """What each number in a date stands for: `dmy`, `dy`, `md`."""
    order = "ymd" if len(digits[0]) == 4 else "dmy" if month_named else order
    fields = order.replace("m", "") if month_named else order
    return fields if len(digits) == len(fields) else fields.replace("y", "")


def _dated(digits: list[str], month: int | None, order: str) -> Parts | None:
    fields = fields_of(digits, bool(month), order)
    if len(digits) != len(fields):
        return None
    given = dict(zip(fields, digits, strict=True))
    if "y" in given and len(given["y"]) not in (2, 4):
        return None
    year = int(given["y"]) + 2000 * (len(given["y"]) == 2) if "y" in given else None
    month, day = month or int(given["m"]), int(given["d"])
    try:
        dt.date(2000 if year is None else year, month, day)
    except (ValueError, OverflowError):
        return None
    return Parts(year, month, day) if year is None or 1900 <= year < 2200 else None


def headings_in(cells: Iterable[tuple[int, Cell]]) -> dict[int, Heading]:
    """The headings of the commonest kind among some numbered cells."""
    read = {k: (cell, found) for k, cell in cells if cell != "" and (found := heading(cell))}
    kinds = Counter(found.kind for _, found in read.values())
    if not kinds:
        return {}
    kind = max(kinds, key=lambda kind: (kinds[kind], kind == "date"))
    if kind == "day":
        # In `L 1, M 2, ..., D 7` and `lun 1, mar 2`, nothing is a unit or a month.
        again = ((k, heading(_number_first(cell), False)) for k, (cell, _) in read.items())
        return {k: found for k, found in again if found and found.kind == kind}
    return {k: found for k, (_, found) in read.items() if found.kind == kind}


def _number_first(cell: Cell) -> Cell:
    return re.sub(r"^(\D+)(\d+)$", r"\2 \1", plain(cell))


def run_in(cells: Iterable[tuple[int, Cell]]) -> dict[int, Heading]:
    """The headings in a line that follow one another as days do."""
    filled = [(k, cell) for k, cell in cells if cell != ""]
    found = headings_in(filled)
    run = _following(found)
    # Totals after the last day may be headed by codes that are weekdays in some language.
    words = [day.weekday for day in found.values()]
    varied = len(set(words)) > 5 and words[:3] == words[7:10]
    if varied:
        for end in range(len(found) - 1, max(len(found) - 8, 6), -1):
            run = run or _following(dict([*found.items()][:end]))
    # In `Mon 1, Tue 1, ..., Mon 2` and `Mon, ..., Mon.1` the numbers count weeks.
    named = {k: h.weekday for k, cell in filled if (h := heading(cell)) and h.weekday}
    if len(named) > len(run) + 2:
        bare = {k: _certain()._replace(weekday=word) for k, word in named.items()}
        return _following(bare) or run
    return run


def _following(found: dict[int, Heading]) -> dict[int, Heading]:
    if len(found) < 2:
        return found
    kind = next(iter(found.values())).kind
    if kind in ("weekday", "day"):
        words = [h.weekday for h in found.values()]
        # Trying every language is slow, and most lines of codes are plainly no week.
        weekly = len(set(words)) >= min(len(words) - 1, 4) and len(set(pairwise(words))) <= 21
        days = (weekly and weekdays_of(words)) or []
        steady = _mostly([(b - a) % 7 == 1 for a, b in pairwise(days)])
        if not steady or len(set(days)) < min(len(found), 5):
            return {}
        if kind == "weekday":
            return found
    if kind == "date":
        dates = list(found.values())
        different = len({h.readings for h in dates})
        # A date may have several events, which then stand together.
        together = different == len([*groupby(dates)]) >= max(len(dates) / 3, 3)
        distinct = different > 0.6 * len(dates) or (together and bool(dates[0].parts.year))
        return found if distinct and any(_close(dates, k) for k in range(len(ORDERS))) else {}
    numbers = {k: h.parts.day or 0 for k, h in found.items()}
    chains: list[list[int]] = [[]]
    for k, number in numbers.items():
        if chains[-1] and not 1 <= step_between(numbers[chains[-1][-1]], number) <= 5:
            chains.append([])
        chains[-1].append(k)
    chain = max(chains, key=len)
    steady = _mostly([step_between(numbers[a], numbers[b]) == 1 for a, b in pairwise(chain)])
    if not steady:
        return {}
    # Between the ends, a heading that is out of step is kept, for the calendar to point out.
    whole = len(chains) <= 3 and sum(len(c) for c in chains if len(c) > 1) > len(chain) > 2
    return found if whole else {k: found[k] for k in chain}


def step_between(number: int, following: int) -> int:
    """The days from one numbered day to the next, where numbers start anew each month or week."""
    if following > number:
        return following - number
    return following if 26 <= number <= 31 or (following == 1 and number in (7, 14, 52, 53)) else 0


def _mostly(facts: Sequence[bool]) -> bool:
    return sum(facts) >= 0.6 * len(facts)


def _close(headings: Sequence[Heading], order: int) -> bool:
    """Whether most dates lie within a week of the next. Those like `1.2` must be in order."""
    read = [parts for h in headings if (parts := h.readings[order])]
    days = [dt.date(p.year or 2000, p.month or 1, p.day or 1).toordinal() for p in read]
    if read and read[0].year:
        days = sorted(set(days))
    elif len(days) < 3:
        return False
    return (
        len(days) > 1
        and 2 * sum(0 < b - a <= 7 or b - a < -358 for a, b in pairwise(days)) >= len(days) - 1
    )


def weekdays_of(words: Sequence[str]) -> list[int] | None:
    """The weekdays that these words mean, in the language in which they follow most closely."""
    readings = []
    for week in WEEKS:
        if all(word in week for word in words):
            for first in sorted(week[words[0]]):
                days = [first]
                for word in words[1:]:
                    days.append(min(((d - days[-1] - 1) % 7, d) for d in week[word])[1])
                readings.append((sum((b - a - 1) % 7 for a, b in pairwise(days)), days))
    return min(readings, key=lambda reading: reading[0])[1] if readings else None
