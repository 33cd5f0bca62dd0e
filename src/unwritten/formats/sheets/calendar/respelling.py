"""Write other days, and another month, the way that a sheet writes its own."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import replace

from unwritten.errors import InputError
from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.calendar.headings import EPOCH, SERIALS, fields_of, headings_in
from unwritten.formats.sheets.calendar.titles import (
    STAMP,
    YEAR,
    day_beside,
    mentions_in,
    with_whole_years,
)
from unwritten.formats.sheets.words import FORMS, MONTHS, WEEKS, WORD, plain, whole_months
from unwritten.formats.tables import Cell, text_of
from unwritten.language.english.words import ordinal_ending

_TOKEN = re.compile(
    r"(?P<time>[T ]\d\d?:\d\d.*)|(?P<digits>[0-9]+)(?P<nth>st|nd|rd|th)?"
    rf"(?P<sign>[年月日년월일])?|{WORD.pattern}"
)
_SEASON = re.compile(r"(?<![\d./-])20\d\d(?: ?[-/\u2013] ?\d\d(?:\d\d)?)?(?![\d./-])")
_FIGURES = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:\d\d){1,2}|\d\d?\.\d\d?\.(?!\d)")


class Speller:
    """Learns from one line of headings, given by their days in `calendar`."""

    def __init__(self, cells: Mapping[int, Cell], calendar: Calendar) -> None:
        self._calendar, self._headings = calendar, headings_in(cells.items())
        self._cells = {day: cells[day] for day in self._headings}
        weekdays = calendar.weekdays
        self._weekdays: dict[int, str] = {
            weekdays[day]: word
            for day, cell in self._cells.items()
            for word in WORD.findall(text_of(cell))
            if weekdays and plain(word) == self._headings[day].weekday
        }
        said = [plain(word) for word in self._weekdays.values()]
        fitting = (k for k, week in enumerate(WEEKS) if all(w in week for w in said))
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
        elif kind != "weekday" and calendar is not self._calendar and self._is_mid_month:
            raise InputError(
                f"The days start at {text_of(model)} in a month that the sheet does not name, so "
                "others cannot be numbered. Give the date of the first day with --start."
            )
        if isinstance(model, int):
            return number
        weekday = None if calendar.weekday is None else (calendar.weekday + offset) % 7
        if kind == "weekday" and not re.search(r"\d", text_of(model)):
            alike = (k for k in self._cells if self._calendar.weekdays[k : k + 1] == [weekday])
            first = next(alike, first)
        return self._respelled(first, number, weekday, date)

    @property
    def _by_month(self) -> bool:
        """Whether numbers are days of the month. Without dates they may as well be."""
        dates = self._calendar.dates
        return not dates or all(dates[k].day == h.parts.day for k, h in self._headings.items())

    @property
    def _is_mid_month(self) -> bool:
        numbers = [h.parts.day or 0 for h in self._headings.values()]
        restarts = numbers != sorted(numbers) and max(numbers) > 14
        by_month = self._calendar.unit == "day" and self._by_month and max(numbers) <= 31
        return by_month and (restarts or (numbers[0] > 3 and 0 in self._headings))

    def _respelled(self, like: int, number: int, weekday: int | None, date: dt.date | None) -> str:
        text, old = text_of(self._cells[like]), self._headings[like]
        digits = [token["digits"] for token in _TOKEN.finditer(text) if token["digits"]]
        months = [w for w in WORD.findall(text) if plain(w) in MONTHS and old.kind == "date"]
        dated = old.kind == "date"
        fields = iter(fields_of(digits, bool(months), self._calendar.order) if dated else "d")

        def token(found: re.Match[str]) -> str:
            if found["digits"]:
                field, sign = next(fields), found["sign"] or ""
                if field == "y" and date:
                    return str(date.year)[-len(found["digits"]) :] + sign
                value = date.month if field == "m" and date else number
                ending = ordinal_ending(value) if found["nth"] else sign
                return f"{value:0{1 + self._padded}}{ending}"
            if date and months and found[0] == months[-1]:
                return month_like(found[0], date.month, self.language, len(found[0]) == 3)
            if weekday is not None and plain(found[0]) == old.weekday:
                return self._weekdays.get(weekday) or self._weekday_like(found[0], weekday)
            return str(found[0])

        return _TOKEN.sub(token, text)

    def _weekday_like(self, word: str, weekday: int) -> str:
        """A weekday that the sheet never names, in its language and about as long as the others."""
        names = [name for name, days in WEEKS[self.language].items() if weekday in days]
        whole = len(set(map(len, self._weekdays.values()))) > 1 and len(word) > 4
        name = min(names, key=lambda n: -len(n) if whole else abs(len(n) - len(word)))
        return _cased(name, word)


def month_like(word: str, month: int, language: int, short: bool = False) -> str:
    """The name of a month in the language, the case and the length of another's."""
    old, said = MONTHS[plain(word)] - 1, plain(word)
    languages = [FORMS[language], *FORMS]
    for forms in languages:
        for year in forms[::-1] if short else forms:
            if plain(year[old]).rstrip(".") == said:
                return _cased(year[month - 1].rstrip("."), word)
    begun = next((f for f in languages if plain(f[0][old]).startswith(said)), languages[0])
    name = begun[0][month - 1]
    return _cased(name[:3] if plain(name[:3]) in MONTHS else name[:4], word)


def _cased(name: str, like: str) -> str:
    return name.upper() if like.isupper() else name.lower() if like.islower() else name.capitalize()


def season_after(text: str) -> str:
    """A title a year on: 2026-27 for 2025-26."""

    def later(year: re.Match[str]) -> str:
        return f"{int(year[0]) + 1:02}"[-len(year[0]) :]

    return _SEASON.sub(lambda season: re.sub(r"\d+", later, season[0]), text)


def retitled(cell: Cell, before: Calendar, after: Calendar, language: int, main: bool) -> Cell:
    """A cell of a title that names one period, as it would name the other.

    Only in the `main` cell of a title does a year that stands apart from any month change.
    """
    was, now = before.dates, after.dates
    if not (was and now) or isinstance(cell, bool):
        return cell
    old, new = was[len(was) // 2], now[len(now) // 2]
    ends = {was[-1]: now[-1], was[0]: now[0]}
    if isinstance(cell, dt.date):
        return ({old.replace(day=1): new.replace(day=1)} | ends).get(cell, cell)
    if not isinstance(cell, str):
        return new.year if cell == old.year else cell
    if (whole := with_whole_years(cell, ends, main)) != cell:
        renamed = str(retitled(whole, before, after, language, main))
        return YEAR.sub(lambda year: year[0][2:], renamed)
    edits: dict[tuple[int, int], str] = {}
    for found in _FIGURES.finditer(cell):
        for date, other in ends.items():
            speller = Speller({0: found[0]}, replace(before, offsets=(0,), start=date))
            if speller.spell(replace(before, start=date), 0) == found[0]:
                edits[found.span()] = str(speller.spell(replace(after, start=other), 0))
    mentions = mentions_in(cell)
    spanning = len({mention.month for mention in mentions}) > 1
    years = {}
    for mention in (m for m in mentions if m.rank < STAMP):
        day = day_beside(cell, mention)
        bounds = [date for date in ends if date.month == mention.month]
        exact = [d for d in bounds if day and int(day[0].rstrip("stndrh")) == d.day]
        if day and exact:
            target = ends[exact[0]]
            edits[day.span()] = f"{target.day}{ordinal_ending(target.day) if day[1] else ''}"
        elif spanning and bounds and not day:
            target = ends[bounds[0]]
        elif mention.month == old.month and (main or not day):
            target = new
        else:
            continue
        word = cell[slice(*mention.span)]
        short = len(word) == 3 and plain(word) not in whole_months()
        edits[mention.span] = (
            f"{target.month:0{len(word)}}"
            if word.isdigit()
            else month_like(word, target.month, language, short)
        )
        if year := YEAR.search(cell, mention.span[1]) or YEAR.search(cell):
            years[year.span()] = str(target.year)
    if not edits and not mentions and (main or cell.strip() == str(old.year)):
        dated = [found.span() for found in _FIGURES.finditer(cell)]
        alone = (y for y in YEAR.finditer(cell) if int(y[0]) == old.year and not dated)
        years = {year.span(): str(new.year) for year in alone}
    # A season such as 2026/27 goes on into its second year.
    for season in _SEASON.finditer(cell):
        first = int(season[0][:4])
        if len(season[0]) > 4 and int(season[0][-2:]) == (first + 1) % 100 != old.month:
            years = {span: y for span, y in years.items() if span[0] not in range(*season.span())}
            if new.year > first + 1:
                edits[season.span()] = season_after(season[0])
    for (start, end), text in sorted((edits | years).items(), reverse=True):
        cell = cell[:start] + text + cell[end:]
    return cell
