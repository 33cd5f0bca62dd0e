"""Plant three preferences on the demo's ward, and learn them from 20 good and 20 worse rosters.

    python -m benchmarks.preferences [--seeds 3] [--made-by solver] [--good-alone]

By default a simulated planner makes the rosters, by trading shifts between nurses: with care for
the good ones, and with little for the worse. With `--made-by solver`, `solve` makes them, with
and without the planted preferences.
"""

import argparse
import csv
import datetime as dt
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import unwritten
from benchmarks.wards import RULES
from unwritten.data.examples import Examples
from unwritten.demo import ward
from unwritten.evaluation.program import Batch, ground
from unwritten.language.nodes import Fold, Size
from unwritten.language.trees import descendants
from unwritten.learning.breaches import Breaches

DAYS = [dt.date(2027, 2, 1) + dt.timedelta(k) for k in range(28)]
EACH, UNSEEN = 20, 20


def pattern(*tests):
    steps = " and ".join(f"shift[n, d + {k}] {test}" for k, test in enumerate(tests))
    return f"count({steps} for n in nurse for d in range(len(day) - {len(tests) - 1}))"


ON, OFF = '!= "off"', '== "off"'
NIGHTS = 'count(shift[n, d] == "N" for d in day)'
EARLIES = 'count(shift[n, d] == "E" for d in day)'
COSTS = {
    "single day off": pattern(ON, OFF, ON),
    "five days running": pattern(*[ON] * 5),
    "early then late": pattern('== "E"', '== "L"'),
    "night after a day off": pattern(OFF, '== "N"'),
    "two lates running": pattern('== "L"', '== "L"'),
    "four days off running": pattern(*[OFF] * 4),
    "nights above 3": f"sum(max(0, {NIGHTS} - 3) for n in nurse)",
    "spread of earlies": f"max({EARLIES} for n in nurse) - min({EARLIES} for n in nurse)",
    "weekends worked": 'count(any(shift[n, d] != "off" for d in day if week[d] == w and '
    'weekday[d] in ("Sat", "Sun")) for n in nurse for w in values(week))',
}
TRIPLES = [
    {"single day off": 2, "nights above 3": 3, "five days running": 1},
    {"weekends worked": 3, "early then late": 1, "night after a day off": 2},
    {"spread of earlies": 2, "two lates running": 1, "single day off": 1},
    {"four days off running": 1, "nights above 3": 1, "early then late": 2},
]


def write_roster(path, staff, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = (
            [nurse.name, *("" if code == "off" else code for code in row)]
            for nurse, row in zip(staff, rows, strict=True)
        )
        csv.writer(file).writerows([["nurse", *DAYS], *lines])
    return path


class Ward:
    """The demo's staff and cover, `times` over, with an open roster and the true rules."""

    def __init__(self, folder, times=1):
        self.folder = folder
        self.staff = [n._replace(name=n.name + "x" * k) for k in range(times) for n in ward.STAFF]
        self.data = folder / f"staff-{times}.csv"
        ward.write_staff(self.data, self.staff)
        self.draft = folder / f"open-{times}.csv"
        codes = [[*ward.SHIFTS, *["off"] * (len(DAYS) - 3)]] * len(self.staff)
        write_roster(self.draft, self.staff, codes)
        self.instance = unwritten.read(self.draft, data=self.data)[0]
        self.rules = unwritten.Model.blank(self.draft, data=self.data).add(*RULES)
        write_roster(self.draft, self.staff, [["?"] * len(DAYS)] * len(self.staff))

    def planted(self, triple):
        return self.rules.edit(prefer={COSTS[name]: -weight for name, weight in triple.items()})

    def solved(self, model, count, seed, seconds=60):
        """Rosters as columns of cells."""
        found = (
            model.solve(self.draft, data=self.data, seed=1000 * seed + k, time_limit=seconds)[0]
            for k in range(count)
        )
        code = np.vectorize(self.instance.variables[0].labels.index)
        return np.array([code(roster["shift"]).ravel() for roster in found], np.int8).T

    def traded(self, model, care, seed, steps=12_000):
        """A roster for each entry of `care`: how unwilling its planner is to lose a point."""
        random, breaches = np.random.default_rng(seed), Breaches(self.instance)
        rules = [rule.formula for rule in model.theory.rules]
        terms = [(p.weight, ground(p.term, breaches.scope)) for p in model.theory.preferences]
        chains, days = np.arange(len(care)), np.arange(len(DAYS))
        values = self.solved(self.rules, 4, seed).take(chains % 4, axis=1)
        scores = np.full(len(care), -np.inf)
        for step in range(steps):
            grid = values.reshape(len(self.staff), len(DAYS), -1).copy()
            a, b = random.integers(len(self.staff), size=(2, len(care)))
            first = random.integers(-2, len(DAYS), size=(len(care), 1))
            span = (days >= first) & (days < first + random.integers(1, 8, size=first.shape))
            one, other = grid[a, :, chains], grid[b, :, chains]
            grid[a, :, chains] = np.where(span, other, one)
            grid[b, :, chains] = np.where(span, one, other)
            batch = Batch(grid.reshape(values.shape))
            new = sum((weight * batch(term)[0] for weight, term in terms), np.zeros(len(care)))
            keen = care * np.clip(3 * step / steps - 1, 1e-9, 1) + 1e-9
            taken = keen * (new - scores) > np.log(random.random(len(care)))
            taken &= ~breaches(rules, batch.values).any(axis=0)
            values, scores = np.where(taken, batch.values, values), np.where(taken, new, scores)
        return values

    def files(self, name, values):
        rosters = (self.instance.tensors(column)["shift"] for column in values.T)
        return [
            write_roster(self.folder / f"{name}-{k}.csv", self.staff, roster)
            for k, roster in enumerate(rosters)
        ]

    def scores(self, model, values):
        checked = model.check(replace(self.instance, solutions=Examples(values)))
        return np.array([verdict.score for verdict in checked])


def agreement(truth, learned):
    """Of the pairs that the planted score tells apart, the share ranked alike. Ties are wrong."""
    return float(np.mean((truth * learned)[truth != 0] > 0))


def counts_nurses(formula):
    folds = (node for node in descendants(formula) if isinstance(node, Fold))
    return any(
        fold.aggregate != "all" and any(loop.stop == Size("shift", 0) for loop in fold.loops)
        for fold in folds
    )


def with_double_cover(model):
    """One ward cannot show how cover grows with the staff, so the user states that."""
    theory = model.theory
    drop = [k + 1 for k, rule in enumerate(theory.rules) if counts_nurses(rule.formula)]
    drop += [f"U{k + 1}" for k, rule in enumerate(theory.usual) if counts_nurses(rule.formula)]
    cover = [rule.replace(") == ", ") == 2 * ") for rule in RULES if "in nurse) == " in rule]
    return model.edit(drop=drop, add=cover)


def trial(folder, triple, seed, options):
    small, large, count = Ward(folder), Ward(folder, 2), EACH + UNSEEN
    planted = small.planted(triple)
    if options.made_by == "solver":
        good = small.solved(planted, count, seed, options.seconds)
        worse = small.solved(small.rules, count, seed + 1)
    else:
        both = small.traded(planted, np.repeat([options.care, options.care / 10], count), seed)
        good, worse = both[:, :count], both[:, count:]
    files = small.files("good", good[:, :EACH])
    others = None if options.good_alone else small.files("worse", worse[:, :EACH])
    began = time.process_time()
    model = unwritten.learn(files, worse=others, preferences=options.good_alone, data=small.data)
    seconds = time.process_time() - began
    unseen = np.hstack([good[:, EACH:], worse[:, EACH:]])
    truth, learned = (np.subtract.outer(*[small.scores(m, unseen)] * 2) for m in (planted, model))
    across = np.s_[:UNSEEN, UNSEEN:]
    row = [agreement(truth[across], learned[across]), agreement(truth, learned)]
    if options.verbose:
        print(model)
    roster = large.solved(with_double_cover(model), 1, seed, options.time_limit)
    ours = large.scores(planted, roster)[0] / len(large.staff)
    theirs = small.scores(planted, good[:, :EACH]) / len(small.staff)
    return [*row, np.mean(ours >= theirs), ours, np.median(theirs), len(model.preferences), seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--triples", type=int, nargs="+", default=range(len(TRIPLES)))
    parser.add_argument("--made-by", choices=["planner", "solver"], default="planner")
    parser.add_argument("--care", type=float, default=1.5, help="the good planner's, a point")
    parser.add_argument("--seconds", type=float, default=30, help="for the solver, a good roster")
    parser.add_argument("--time-limit", type=float, default=60, help="for the larger ward")
    parser.add_argument("--good-alone", action="store_true", help="--preferences, and no --worse")
    parser.add_argument("--verbose", action="store_true", help="print each model")
    options = parser.parse_args()
    print("triple seed  good/worse  any pair  good matched  ours  good  preferences  CPU s")
    for k in options.triples:
        for seed in range(options.seeds):
            with tempfile.TemporaryDirectory() as folder:
                row = trial(Path(folder), TRIPLES[k], seed, options)
            line = "{:6} {:4} {:11.1%} {:9.1%} {:13.0%} {:5.1f} {:5.1f} {:12} {:6.1f}"
            print(line.format(k, seed, *row), flush=True)


if __name__ == "__main__":
    main()
