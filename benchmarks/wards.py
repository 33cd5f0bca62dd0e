"""Made-up teams for benchmarks and tests: simulated planners, and one ward's strict rules."""

import csv
import datetime as dt
from dataclasses import replace

import numpy as np

from unwritten.demo import ward
from unwritten.demo.planner import LEAVE, Nurse, Team, plan

_ON_DUTY = 'all(count(shift[n, d] == "{}" for n in nurse) == {} for d in day{})'
_NOT_AFTER = (
    'all(shift[n, d] != "{}" or shift[n, d + 1] not in {} '
    "for n in nurse for d in range(len(day) - 1))"
)
RULES = (
    _ON_DUTY.format("E", 3, ' if weekday[d] not in ("Sat", "Sun")'),
    _ON_DUTY.format("E", 2, ' if weekday[d] in ("Sat", "Sun")'),
    _ON_DUTY.format("L", 2, ""),
    _ON_DUTY.format("N", 1, ""),
    _NOT_AFTER.format("N", '("E", "L")'),
    _NOT_AFTER.format("L", '("E",)'),
    'all(longest_run(shift[n, d] != "off" for d in day) <= 5 for n in nurse)',
    'all(shortest_run(shift[n, d] != "off" for d in day) >= 2 for n in nurse)',
    'all(count(shift[n, d] != "off" for d in day) <= most_shifts[n] for n in nurse)',
    'all(count(shift[n, d] == "N" for d in day) <= most_nights[n] for n in nurse)',
)
"""For the demo's staff, as a solver would be told them."""


def staff_of(count, nights=6):
    """Every third works part time with a fixed day off, and every fourth does no nights."""
    return [
        Nurse(
            f"Nurse {k + 1}",
            13 if k % 3 == 2 else 21,
            nights * (k % 4 != 3),
            (k % 5,) * (k % 3 == 2),
        )
        for k in range(count)
    ]


def days_from(first, last):
    return [first + dt.timedelta(k) for k in range((last - first).days + 1)]


def rolling(days, seed, people=6):
    """One pattern of as many weeks as people, each a week behind the last, with a few swaps."""
    rng = np.random.default_rng(seed)
    weeks = np.full((people, 7), "", "U1")
    for day in range(7):
        weeks[rng.choice(people, 3, replace=False), day] = ["D", "D", "N"]
    start = days[0].toordinal() - days[0].weekday()
    grid = np.array(
        [
            np.take(weeks, [day.toordinal() - start + 7 * k for day in days], mode="wrap")
            for k in range(people)
        ]
    )
    for day in rng.choice(len(days), len(days) // 6):
        pair = rng.choice(people, 2, replace=False)
        grid[pair, day] = grid[pair[::-1], day]
    return {f"Doctor {k + 1}": row for k, row in enumerate(grid.tolist())}


def planned(team):
    return lambda days, seed: plan(team, days, seed)


TEAMS = {
    "demo ward": planned(ward.TEAM),
    "large ward": planned(Team(staff_of(30), {"E": (6, 4), "L": (5, 4), "N": (3, 3)})),
    "long shifts": planned(
        Team(staff_of(14, 8), {"D": (3, 3), "N": (2, 2)}, frozenset({("N", "D")}), frozenset(), 4)
    ),
    "clinic": planned(Team(staff_of(9, 0), {"E": (3, 0), "L": (2, 0)}, leave=0.12)),
    "short of staff": planned(replace(ward.TEAM, leave=0.2)),
    "rolling rota": rolling,
}
"""Each makes a roster for some days from a seed."""


def write_month(path, roster, days, month, blank=False):
    """One month of a roster. With `blank`, all but the leave is left to decide."""
    chosen = [k for k, day in enumerate(days) if day.month == month]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["nurse", *(days[k] for k in chosen)])
        for name, codes in roster.items():
            writer.writerow(
                [name, *("?" if blank and codes[k] != LEAVE else codes[k] for k in chosen)]
            )
    return path
