"""Guess which codes of a roster mean a day off, an absence or a night, from words and behaviour."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from unwritten.data.arrays import Array
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Rota
from unwritten.formats.sheets.names import Spellings
from unwritten.formats.sheets.words import LEAVE, NIGHTS, OFF, REST, SHIFTS, plain, says
from unwritten.formats.tables import OPEN, key_of
from unwritten.language.english.words import listed

_WEEK, _WORKING_WEEK = 7, 5
_FROM_TO = re.compile(r"(\d\d?)(?:[:.h](\d\d))? ?(?:-|to|a|bis) ?(\d\d?)(?:[:.h](\d\d))?(?!\d)")
_INITIALS_OF_LEAVE = frozenset(["u", "v", "va", "k", "ul", "sl", "ml"])
"""Leave in some teams and a shift in others, so they have to act like leave in some way too."""

_FEW_DAYS_OFF = 1 / 10
"""Nobody works nine days in ten. A roster with fewer empty cells has a code for a day off."""

_NEARLY_EVERY_WEEK = 0.85
"""A day off turns up in at least this share of everybody's stretches of eight days."""

_UNEVEN = 0.3
"""Variance over mean of a code's daily head count: 0 for steady cover, near 1 for chance."""

_MOST_LEAVE = 1 / 6
"""Two months in a year."""


@dataclass(frozen=True)
class Guess:
    """What the options left unsaid."""

    off: tuple[str, ...] = ()
    absences: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        parts = [
            f"{listed(codes)} as {meaning}"
            for codes, meaning in ((self.off, "a day off"), (self.absences, "absence"))
            if codes
        ]
        example = (*self.absences, *self.off)[0]
        return (
            f"Read {', and '.join(parts)}{', which is never handed out' * bool(self.absences)}. "
            f'If one is a shift, say --shifts "{example}"; name others with --off or --inputs.'
        )


def guess_codes(rotas: Sequence[Rota], spellings: Spellings, options: ReadOptions) -> Guess:
    idle = OFF | set(map(key_of, options.off))
    stated = {OPEN, *idle, *map(key_of, (*options.inputs, *options.shifts))}
    codes = [name for name in spellings.names if key_of(name) not in stated]
    grids = [np.array([[spellings[c] for c in line] for line in r.cells], object) for r in rotas]
    kinds = np.concatenate([_is_weekend(rota) for rota in rotas])
    absences = [c for c in codes if is_absence_word(c) or _acts_as_absence(c, grids, kinds)]
    # "U?" is leave that is not yet approved.
    absences += [c for c in codes if c not in absences and c.strip("?*()") in absences]
    off = [code for code in codes if code not in absences and plain(code) in REST]
    blank = [name for name in spellings.names if key_of(name) in idle]
    away = [n for n in spellings.names if n in absences or key_of(n) in stated - idle]
    resting = sum(spellings.uses[name] for name in (*blank, *off))
    present = spellings.uses.total() - sum(spellings.uses[name] for name in away)
    whole_weeks = all(r.calendar.unit == "day" and r.calendar.is_unbroken for r in rotas)
    if whole_weeks and resting < _FEW_DAYS_OFF * present:
        others = [c for c in codes if c not in (*absences, *off) and not says(c, SHIFTS)]
        off += _weekly_rest(others, grids, [*away, *blank, *off])
    return Guess(tuple(off), tuple(absences))


def is_absence_word(code: str) -> bool:
    return plain(code) in LEAVE or (len(code) > 3 and says(code, LEAVE))


def clock_times(code: str) -> tuple[float, float] | None:
    """When a shift such as `6:30 - 14:00` starts and ends, in hours."""
    if not (found := _FROM_TO.search(plain(code))):
        return None
    start, end = (int(found[k]) + int(found[k + 1] or 0) / 60 for k in (1, 3))
    return (start, end) if max(start, end) <= 24 else None


def is_night(code: str) -> bool:
    """By its name, or by clock times that span midnight."""
    if clock := clock_times(code):
        return 2 <= clock[1] < clock[0] and clock[0] >= 17
    return says(code, NIGHTS)


def _is_weekend(rota: Rota) -> Array:
    return np.isin(rota.calendar.weekdays or [0] * len(rota.calendar), (5, 6))


def _acts_as_absence(code: str, grids: Sequence[Array], weekend: Array) -> bool:
    """Leave comes in long stretches, and nobody keeps its head count steady.

    A stretch of one week may as well be a duty, so such a code must also be rare, twice as uneven,
    and turn up for several people.
    """
    marks = [grid == code for grid in grids]
    runs = np.array(
        [len([*run]) for m in marks for line in m.tolist() for held, run in groupby(line) if held]
    )
    heads = np.concatenate([mark.sum(axis=0) for mark in marks])
    spread = sum(len(own) * own.var() for own in (heads[weekend], heads[~weekend]) if len(own))
    unevenness = spread / max(heads.sum(), 1)
    by_weeks = (
        2 * runs[runs >= _WORKING_WEEK].sum() > runs.sum()
        and unevenness > 2 * _UNEVEN
        and heads.sum() < _MOST_LEAVE * sum(mark.size for mark in marks)
        and len({line for mark in marks for line in np.flatnonzero(mark.any(axis=1))}) > 2
    )
    long = runs[runs > _WEEK].sum() / max(runs.sum(), 1)
    if plain(code) in _INITIALS_OF_LEAVE:
        return bool(unevenness > _UNEVEN or long > 0)
    return bool(by_weeks or (long > 1 / 2 and unevenness > _UNEVEN)) and not says(code, SHIFTS)


def _weekly_rest(codes: Sequence[str], grids: Sequence[Array], aside: Sequence[str]) -> list[str]:
    """The code that everybody has nearly every week, if one stands out."""
    shares = []
    for code in codes:
        holding = total = 0
        for grid in (grid for grid in grids if grid.shape[1] >= 2 * _WEEK):
            held, skipped = (
                np.lib.stride_tricks.sliding_window_view(marks, _WEEK + 1, axis=1).any(axis=2)
                for marks in (grid == code, np.isin(grid, aside))
            )
            holding, total = holding + (held & ~skipped).sum(), total + (~skipped).sum()
        shares.append((holding / max(total, 1), sum((g == code).sum() for g in grids), code))
    *others, best = [(0.0, 0, ""), *sorted(shares)]
    return [best[2]] if best[0] >= _NEARLY_EVERY_WEEK and best[:2] > others[-1][:2] else []
