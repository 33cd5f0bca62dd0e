"""Find the month that a title names, and tell it from "may" or "Jan" in a note."""

from __future__ import annotations

import datetime as dt
import re
from calendar import monthrange
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from unwritten.formats.sheets.words import MONTHS, SECTIONS, WORD, plain, says, whole_months
from unwritten.formats.tables import Cell

YEAR = re.compile(r"(?:(?<![\d.,])|(?<=(?<![\d.])\d\d\.))(?:19[89]|20\d)\d(?!\d)")
_SPAN = re.compile(r"\d\.(\d\d?)\.(?:\d{4})? ?(?:-|bis) ?\d\d?\.(\d\d?)\.(20\d\d)")
"""From and to, in figures. A single date like these is more often when the sheet was made."""
_NUMBERED = re.compile(
    r"(?<![\d./-])(?:(?P<before>\d\d?)[./-]20\d\d|20\d\d(?:[./-]|[年년] ?)(?P<after>\d\d?))"
    r"(?![\d./-])"
)
_LINKS = frozenset(
    WORD.findall("de del of to bis au a al tot till do and und et y e st nd rd th er")
)
_DAY_BEFORE = re.compile(r"(?<!\d)\d\d?(?:st|nd|rd|th|er|\.)?(?: de| of)? ?$")
_SHORT_YEAR = re.compile(
    rf"(?P<day>\d\w{{0,2}}\.? )?(?P<month>{WORD.pattern})\.?[ ./-]?['\u2019]?(?P<year>\d\d)(?!\w)"
)
_DAY_AFTER = re.compile(r"\.? \d\d?(?:st|nd|rd|th)?\b")
_STAMPS = frozenset(
    WORD.findall(
        "printed updated revised issued approved version stand gedruckt imprime actualizado"
    )
)
_ROSTERS = SECTIONS | frozenset(["rota", "roster", "schedule", "shift", "plan", "dienstplan"])

_EARLIEST = 20
"""After the name of a month, a lower number is more likely a day than a year."""

DATED, ALONE, LOOSE, STAMP = range(4)
"""How surely a month is the sheet's: with its year, by itself, among words, or in a stamp."""


class Mention(NamedTuple):
    rank: int
    year: int | None
    month: int
    span: tuple[int, int]
    """Where its name or number stands in the text."""


def mentions_in(text: str) -> list[Mention]:
    words = list(WORD.finditer(text))
    years = list(YEAR.finditer(text))
    stamped = any(plain(word[0]) in _STAMPS for word in words)
    foreign = [w.start() for w in words if plain(w[0]) not in MONTHS and plain(w[0]) not in _LINKS]
    found: list[Mention] = []
    for word in reversed(words):
        if (month := MONTHS.get(plain(word[0]))) is None:
            continue
        at = word.start()
        near = [
            y
            for y in years
            if not any(min(at, y.start()) < k < max(at, y.start()) for k in foreign)
        ]
        own = next((y for y in near if y.start() > at), near[-1] if near else None)
        year = int((own or years[0])[0]) if years else None
        # In `Dec - Jan 2027`, December is of the year before.
        later = found[-1] if found and own and found[-1].span[0] < own.start() else None
        if later and later.year:
            year = later.year - (month > later.month)
        if own or not foreign:
            rank = DATED if own else ALONE
        elif plain(word[0]) in whole_months() and not _is_prose(text, word):
            rank = LOOSE
        else:
            continue
        found.append(Mention(STAMP if stamped else rank, year, month, word.span()))
    for number in _NUMBERED.finditer(text):
        side = "before" if number["before"] else "after"
        if 1 <= int(number[side]) <= 12 and (said := YEAR.search(number[0])):
            rank = STAMP if stamped else DATED
            found.append(Mention(rank, int(said[0]), int(number[side]), number.span(side)))
    return sorted(found, key=lambda mention: mention.span)


def _is_prose(text: str, word: re.Match[str]) -> bool:
    """`Staff may swap`, and `ask April Lee`."""
    after = re.match(r" ([^\W\d_]+)", text[word.end() :])
    if after is None:
        return bool(re.search(r"\b(?:by|ask|with|from|von|par|por) $", text[: word.start()]))
    if says(after[1], _ROSTERS) or YEAR.search(text):
        return word[0] == "may"
    return (word[0].istitle() and after[1].istitle()) or plain(word[0]) == "may"


def day_beside(text: str, mention: Mention) -> re.Match[str] | None:
    """The figures that make a mention a whole date, as in `1 March` or `March 31st`."""
    start, end = mention.span
    found = _DAY_BEFORE.search(text, 0, start) or _DAY_AFTER.match(text, end)
    return found and re.compile(r"\d+(st|nd|rd|th)?").search(text, found.start())


def with_whole_years(text: str, ends: Collection[dt.date], main: bool) -> str:
    """`Dec 2026` for `Dec 26`, and `2026-12` for `26-12`, in a period with these ends.

    Outside the `main` title, `Closed Dec 26` is about a day.
    """
    if YEAR.search(text) or not (main or _is_titular(text)):
        return text

    def whole(found: re.Match[str]) -> str:
        dates = [date for date in ends if date.month == MONTHS.get(plain(found["month"]))]
        is_day = not found["day"] and any(date.day == int(found["year"]) for date in dates)
        years = [f"{date:%Y}" for date in dates if f"{date:%y}" == found["year"] and not is_day]
        return found[0][:-2] + years[0] if years else found[0]

    for date, mark in product(ends, "-./"):
        for form in (f"%y{mark}%m", f"%m{mark}%y"):
            if text == date.strftime(form):
                return date.strftime(form.replace("%y", "%Y"))
    return _SHORT_YEAR.sub(whole, text)


def over_a_month(title: Sequence[Cell]) -> list[Cell]:
    """Over a whole month, `Rota Dec 26` names a year, unless the title has one written out."""

    def whole(cell: Cell) -> Cell:
        if not isinstance(cell, str) or not _is_titular(cell):
            return cell
        months = [MONTHS[plain(word)] for word in WORD.findall(cell) if plain(word) in MONTHS]
        found = [f for f in _SHORT_YEAR.finditer(cell) if plain(f["month"]) in MONTHS]
        if len(months) != 1 or not found or found[0]["day"]:
            return cell
        year, at = int(found[0]["year"]), found[0].start("year")
        # `April 30` may be where the month ends.
        is_year = year >= _EARLIEST and year != monthrange(2000 + year, months[0])[1]
        return f"{cell[:at]}20{cell[at:]}" if is_year else cell

    spelled = years_in([cell for cell in title if not says(cell, _STAMPS)])
    return list(title if spelled else map(whole, title))


def _is_titular(text: str) -> bool:
    words = [plain(word) for word in WORD.findall(text)]
    return says(text, _ROSTERS) or all(word in MONTHS or word in _LINKS for word in words)


def years_in(title: Sequence[Cell]) -> list[int]:
    years = [int(year) for cell in title for year in YEAR.findall(plain(cell))]
    for first, last, year in (span for cell in title for span in _SPAN.findall(plain(cell))):
        years += [int(year) - (int(first) > int(last)), int(year)]
    return years


def months_in(title: Sequence[Cell]) -> Iterator[list[tuple[int, int]]]:
    """The years and months that a title names: those of one cell together, the surest first."""
    years, ranked = years_in(title), []
    for cell in title:
        if isinstance(cell, dt.date):
            ranked.append((ALONE if cell.day == 1 else STAMP, [(cell.year, cell.month)]))
        elif years and isinstance(cell, str) and (found := mentions_in(cell)):
            rank = min(mention.rank for mention in found)
            ranked.append((rank, [(m.year or years[0], m.month) for m in found if m.rank == rank]))
    # A stamp tells the month only of a sheet that names no other.
    sure = [pair for pair in ranked if pair[0] < STAMP] or ranked
    return (months for _, months in sorted(sure, key=lambda pair: pair[0]))
