"""A simulated planner, who fills in a roster day by day as people do: with leave and exceptions."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

LEAVE = "AL"
_RULED_OUT, _FROWNED_ON = 1000.0, 12.0


class Nurse(NamedTuple):
    name: str
    most_shifts: int
    most_nights: int
    """In a month."""
    free_on: tuple[int, ...] = ()
    """Weekdays, from 0 for Monday."""


@dataclass(frozen=True)
class Team:
    staff: Sequence[Nurse]
    cover: Mapping[str, tuple[int, int]]
    """For each shift, the head count on a working day, and at weekends and on holidays."""
    never: frozenset[tuple[str, str]] = frozenset({("N", "E"), ("N", "L")})
    seldom: frozenset[tuple[str, str]] = frozenset({("L", "E")})
    """Successions that the planner rules out, and those allowed when somebody asks for a swap."""
    longest_run: int = 5
    holidays: frozenset[tuple[int, int]] = frozenset({(1, 1), (1, 6), (2, 15), (3, 26), (3, 29)})
    """By month and day."""
    leave: float = 0.08
    """The share of the weeks that somebody is away."""


@dataclass
class _Diary:
    """What the planner has in mind about one nurse."""

    nurse: Nurse
    codes: list[str] = field(default_factory=list)
    month: Counter[str] = field(default_factory=Counter)
    weekends: int = 0

    @property
    def run(self) -> int:
        """Days of work running, or as a negative number days without."""
        working = [code not in ("", LEAVE) for code in reversed(self.codes)] or [False]
        length = next((k for k, day in enumerate(working) if day != working[0]), len(working))
        return length if working[0] else -length


def plan(team: Team, days: Sequence[dt.date], seed: int) -> dict[str, list[str]]:
    """Each nurse's codes, with an empty text for a day off."""
    from scipy.optimize import linear_sum_assignment

    rng, diaries = np.random.default_rng(seed), [_Diary(nurse) for nurse in team.staff]
    away: list[_Diary] = []
    for day in days:
        if day.weekday() == 0:
            count = rng.binomial(2, min(team.leave * len(diaries) / 2, 1))
            away = [diaries[k] for k in rng.choice(len(diaries), count, replace=False)]
        quiet = day.weekday() >= 5 or (day.month, day.day) in team.holidays
        posts = [code for code, heads in team.cover.items() for _ in range(heads[quiet])]
        present = [diary for diary in diaries if all(diary is not other for other in away)]
        lenient = rng.random() < 0.04
        costs = np.array([[_cost(team, d, code, day, lenient) for code in posts] for d in present])
        chosen = zip(*linear_sum_assignment(costs + rng.gumbel(size=costs.shape)), strict=True)
        duties = {
            present[k].nurse: posts[post] for k, post in chosen if costs[k, post] < _RULED_OUT
        }
        for diary in diaries:
            code = duties.get(diary.nurse, "" if any(diary is one for one in present) else LEAVE)
            diary.codes.append(code)
            diary.month[code] += 1
            diary.weekends += day.weekday() >= 5 and diary.nurse in duties
            if (day + dt.timedelta(1)).day == 1:
                diary.month.clear()
    return {diary.nurse.name: diary.codes for diary in diaries}


def _cost(team: Team, diary: _Diary, code: str, day: dt.date, lenient: bool) -> float:
    """How little the planner likes to give this nurse this shift today."""
    nurse, run, step = diary.nurse, diary.run, ("".join(diary.codes[-1:]), code)
    worked = sum(diary.month[shift] for shift in team.cover)
    if (
        step in team.never
        or run >= team.longest_run
        or day.weekday() in nurse.free_on
        or worked >= nurse.most_shifts
        or (code == "N" and diary.month["N"] >= nurse.most_nights)
    ):
        return 2 * _RULED_OUT
    gone = (day.day - diary.month[LEAVE]) / 30
    cost = 1.5 * (worked - 0.85 * nurse.most_shifts * gone)
    cost += 2.0 * (diary.month["N"] - nurse.most_nights * gone) * (code == "N")
    cost += {1: -8.0, 2: -3.0, -1: 4.0}.get(run, 0.0) - 2.5 * (step[0] == code)
    cost += (-_FROWNED_ON / 3 if lenient else _FROWNED_ON) * (step in team.seldom)
    if day.weekday() == 6:
        cost += -6.0 if run > 0 else 6.0
    return cost + (diary.weekends - len(diary.codes) / 9) * (day.weekday() == 5)
