"""Write other days, and another month, the way that a sheet writes its own."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping

from unwritten.errors import InputError
from unwritten.formats.sheets.calendars import NUMBERED_MONTH, YEAR, Calendar
from unwritten.formats.sheets.headings import EPOCH, SERIALS, fields_of, headings_in
from unwritten.formats.sheets.words import WEEKDAYS, YEARS, month_words, plain, weekday_words
from unwritten.formats.tables import Cell, text_of
from unwritten.language.english.words import ordinal_ending

_TOKEN = re.compile(r"(?P<time>[T ]\d\d?:\d\d.*)|(?P<digits>[0-9]+)(?P<nth>st|nd|rd|th)?|[^\W\d_]+")
_SEASON = re.compile(r"(?<![\d./-])20\d\d(?: ?[-/\u2013] ?\d\d(?:\d\d)?)?(?![\d./-])")
_WORD = re.compile(r"[^\W\d_]+")


class Speller:
    """Learns from one line of headings, given by their days in `calendar`."""

    def __init__(self, cells: Mapping[int, Cell], calendar: Calendar) -> None:
        self._calendar, self._headings = calendar, headings_in(cells.items())
        self._cells = {day: cells[day] for day in self._headings}
        weekdays = calendar.weekdays
        self._weekdays: dict[int, str] = {
            weekdays[day]: word
            for day, cell in self._cells.items()
            for word in _WORD.findall(text_of(cell))
            if weekdays and plain(word) == self._headings[day].weekday
        }
        said = [plain(word) for word in self._weekdays.values()]
        fitting = (k for k, week in enumerate(weekday_words()) if all(w in week for w in said))
        self.language = next(fitting, 0)
        figures = [d for cell in self._cells.values() for d in re.findall("[0-9]+", text_of(cell))]
        self._padded = any(d[0] == "0" for d in figures) or (
            all(len(d) > 1 for d in figures) and len(figures) > len(self._cells)
        )

    def spell(self, calendar: Calendar, day: int) -> Cell:
        """The heading for a day of this calendar, or of another."""
        if not self._cells:
            return calendar.names[day]
        first = min(self._cells)
        model, kind = self._cells[first], self._headings[first].kind
        offset = calendar.offsets[day]
        date = calendar.start + dt.timedelta(offset) if calendar.start else None
        if kind == "date" and date is None:
            raise InputError(
                f"Dates such as {text_of(model)} lack a year, so others cannot be written. "
                "Give the date of the first day with --start."
            )
        if date and isinstance(model, dt.date):
            return date
        if date and kind == "date" and text_of(model).isdigit():
            serial = int(text_of(model)) in SERIALS
            return (date - EPOCH).days if serial else int(f"{date:%Y%m%d}")
        number = (self._headings[first].parts.day or 0) - self._calendar.offsets[first] + offset
        if date and (kind == "date" or self._by_month):
            number = date.day
        if isinstance(model, int):
            return number
        weekday = None if calendar.weekday is None else (calendar.weekday + offset) % 7
        return self._respelled(first, number, weekday, date)

    @property
    def _by_month(self) -> bool:
        """Whether numbers are days of the month. Without dates they may as well be."""
        dates = self._calendar.dates
        return not dates or all(dates[k].day == h.parts.day for k, h in self._headings.items())

    def _respelled(self, like: int, number: int, weekday: int | None, date: dt.date | None) -> str:
        text, old = text_of(self._cells[like]), self._headings[like]
        digits = [token["digits"] for token in _TOKEN.finditer(text) if token["digits"]]
        months = [
            w for w in _WORD.findall(text) if plain(w) in month_words() and old.kind == "date"
        ]
        dated = old.kind == "date"
        fields = iter(fields_of(digits, bool(months), self._calendar.order) if dated else "d")

        def token(found: re.Match[str]) -> str:
            if found["digits"]:
                field = next(fields)
                if field == "y" and date:
                    return str(date.year)[-len(found["digits"]) :]
                value = date.month if field == "m" and date else number
                return f"{value:0{1 + self._padded}}{ordinal_ending(value) if found['nth'] else ''}"
            if date and months and found[0] == months[-1]:
                return month_like(found[0], date.month, self.language, len(found[0]) == 3)
            if weekday is not None and plain(found[0]) == old.weekday:
                return self._weekdays.get(weekday, WEEKDAYS[weekday])
            return str(found[0])

        return _TOKEN.sub(token, text)


def month_like(word: str, month: int, language: int, short: bool = False) -> str:
    """The name of a month in the language, the case and the length of another's."""
    old = month_words()[plain(word)] - 1
    years = [*YEARS[language : language + 1], *YEARS]
    whole = [year for year in years if plain(year[old]) == plain(word)]
    begun = [year for year in years if plain(year[old]).startswith(plain(word))]
    name = ((begun if short else whole) or begun or years)[0][month - 1]
    if short or not whole:
        name = name[:3] if plain(name[:3]) in month_words() else name[:4]
    return name.upper() if word.isupper() else name if word.islower() else name.capitalize()


def season_after(text: str) -> str:
    """A title a year on: 2026-27 for 2025-26."""

    def later(year: re.Match[str]) -> str:
        return f"{int(year[0]) + 1:02}"[-len(year[0]) :]

    return _SEASON.sub(lambda season: re.sub(r"\d+", later, season[0]), text)


def retitled(cell: Cell, before: Calendar, after: Calendar, language: int) -> Cell:
    """A cell of a title that names one period's month, as it would name the other's."""
    was, now = before.dates, after.dates
    if not (was and now) or isinstance(cell, bool):
        return cell
    old, new = was[len(was) // 2], now[len(now) // 2]
    if isinstance(cell, dt.date):
        ends = {old.replace(day=1): new.replace(day=1), was[-1]: now[-1], was[0]: now[0]}
        return ends.get(cell, cell)
    if not isinstance(cell, str):
        return new.year if cell == old.year else cell

    def numbered(found: re.Match[str]) -> str:
        if int(found[1] or found[2]) != old.month:
            return found[0]
        return re.sub(r"(?<!\d)\d\d?(?!\d)", f"{new.month:02}", found[0])

    def named(found: re.Match[str]) -> str:
        same = month_words().get(plain(found[0])) == old.month
        return month_like(found[0], new.month, language) if same else found[0]

    text = _WORD.sub(named, NUMBERED_MONTH.sub(numbered, cell))
    return YEAR.sub(lambda year: str(new.year) if int(year[0]) == old.year else year[0], text)
