"""Learn three months of a simulated planner, plan the fourth, and set it beside the planner's own.

python -m benchmarks.teams [--seeds 3] [TEAM ...]

Each figure is a distance from the three months, so lower is more alike. A plan passes if it hands
out no leave and is nowhere further off than the planner's own month by more than the margin.
"""

import argparse
import datetime as dt
import tempfile
import time
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np

import unwritten
from benchmarks.wards import TEAMS, days_from, write_month
from unwritten.demo.planner import LEAVE

DAYS = days_from(dt.date(2027, 1, 1), dt.date(2027, 4, 30))
SPLIT = DAYS.index(dt.date(2027, 4, 1))
WEEKDAYS = np.array([day.weekday() for day in DAYS])
MARGINS = {"cover": 0.03, "duties": 0.03, "successions": 0.03, "stretches": 0.08, "weekends": 0.04}


def gap(one, other):
    """Half the summed difference between the shares of two samples."""
    one, other = Counter(one), Counter(other)
    shares = (one[k] / max(one.total(), 1) - other[k] / max(other.total(), 1) for k in one | other)
    return sum(map(abs, shares)) / 2


def distances(past, month):
    """Both are arrays of codes by person and day."""
    before, now = WEEKDAYS[:SPLIT], WEEKDAYS[SPLIT:]
    shifts = sorted({*past.flat} - {"", LEAVE})
    heads, usual = (np.array([(grid == c).sum(axis=0) for c in shifts]) for grid in (month, past))
    usual = np.stack([np.median(usual[:, before == day], axis=1) for day in now], axis=1)

    def pairs(grid):
        return [
            pair
            for pair in zip(grid[:, :-1].flat, grid[:, 1:].flat, strict=True)
            if LEAVE not in pair
        ]

    def stretches(grid):
        states = np.select([grid == LEAVE, grid == ""], [0, 1], 2).tolist()
        runs = [(s, len([*run])) for row in states for s, run in groupby(row) if s]
        return [(state, min(length, 6)) for state, length in runs for _ in range(length)]

    def weekend_load(grid, days):
        cells = grid[:, days >= 5]
        return np.isin(cells, shifts).sum(axis=1) / np.maximum((cells != LEAVE).sum(axis=1), 1)

    rows = zip(past, month, strict=True)
    return {
        "cover": np.abs(heads - usual).sum() / usual.sum(),
        "duties": np.mean([gap(a[a != LEAVE], b[b != LEAVE]) for a, b in rows]),
        "successions": gap(pairs(past), pairs(month)),
        "stretches": gap(stretches(past), stretches(month)),
        "weekends": np.abs(weekend_load(past, before) - weekend_load(month, now)).mean(),
    }


def trial(folder, team, seed):
    """What falls short, the distances of the plan and of the planner's month, and the seconds."""
    roster = TEAMS[team](DAYS, seed)
    *past, real = (write_month(folder / f"{m}.csv", roster, DAYS, m) for m in (1, 2, 3, 4))
    started = time.perf_counter()
    model = unwritten.learn(past)
    learned = time.perf_counter()
    blank = write_month(folder / "blank.csv", roster, DAYS, 4, blank=True)
    found = model.solve(blank, after=past[-1], seed=seed)
    seconds = learned - started, time.perf_counter() - learned
    grid, made = np.array([*roster.values()]), found[0]["shift"]
    made = np.where(made == "off", "", made)
    ours, theirs = (distances(grid[:, :SPLIT], month) for month in (made, grid[:, SPLIT:]))
    short = [name for name, margin in MARGINS.items() if ours[name] > theirs[name] + margin]
    short += ["leave"] * bool(((made == LEAVE) != (grid[:, SPLIT:] == LEAVE)).any())
    broken = {violation.rule.number for violation in model.check(real, after=past[-1]).violations}
    return short + ["rules that the planner breaks"] * (len(broken) > 2), ours, theirs, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("teams", nargs="*", default=list(TEAMS))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':16}{'passed':>7}{'learn s':>9}{'plan s':>8}", *(f"{name:>13}" for name in MARGINS))
    for team in options.teams:
        with tempfile.TemporaryDirectory() as folder:
            trials = [trial(Path(folder), team, seed) for seed in range(options.seeds)]
        short, ours, theirs, seconds = zip(*trials, strict=True)
        learn, solve = np.mean(seconds, axis=0)
        means = (
            [np.mean([one[name] for one in side]) for side in (ours, theirs)] for name in MARGINS
        )
        print(
            f"{team:16}{short.count([]):>5}/{options.seeds}{learn:9.2f}{solve:8.1f}",
            *(f"{plan:6.2f} ({own:.2f})" for plan, own in means),
            *sorted({name for names in short for name in names}),
            flush=True,
        )
    print("In brackets, the planner's own month.")


if __name__ == "__main__":
    main()
