"""Time `solve` against hand-written CPMpy models with default settings, on generated problems.

    python -m benchmarks.solving [--seed S] [--repeats K] [--time-limit SECONDS] [NAME ...]

Both sides are timed in this process, from sizes and parameters to an answer, after their imports.
A side that finds nothing counts as the time limit. The rules are those that `learn` prints.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product

import cpmpy as cp
import numpy as np

import unwritten
from unwritten.data.instance import Instance, Parameter, Variable


@dataclass
class Problem:
    variables: list[Variable]
    rules: list[str]
    by_hand: Callable[..., list]
    """From a CPMpy array for each variable to the constraints."""
    parameters: dict = field(default_factory=dict)
    minimize: str | None = None

    @property
    def instance(self):
        parameters = {name: Parameter(name, np.asarray(v)) for name, v in self.parameters.items()}
        return Instance(tuple(self.variables), parameters)

    def solve(self, seed, limit):
        instance = self.instance
        model = unwritten.Model.blank(instance).add(*self.rules)
        return bool(model.solve(instance, seed=seed, time_limit=limit, minimize=self.minimize))

    def solve_by_hand(self, seed, limit):
        arrays = {
            v.name: cp.boolvar(v.shape)
            if v.high == 1 and v.low == 0
            else cp.intvar(v.low, v.high, v.shape or 1)
            for v in self.variables
        }
        model = cp.Model(self.by_hand(*arrays.values()), minimize=arrays.get(self.minimize))
        return model.solve(time_limit=limit)


LATIN = [
    "all(alldifferent(x[i, j] for j in indices(x)) for i in indices(x))",
    "all(alldifferent(x[i, j] for i in indices(x)) for j in indices(x))",
]


def sudoku(rng, side=5):
    def by_hand(x):
        return [cp.AllDifferent(group) for group in _sudoku_groups(x, side)]

    blocks = (
        f"all(alldifferent(x[a + i, b + j] for i in range({side}) for j in range({side})) "
        f"for a in range(0, len(x), {side}) for b in range(0, len(x), {side}))"
    )
    return Problem([Variable("x", (side**2, side**2), 1, side**2)], [*LATIN, blocks], by_hand)


def _sudoku_groups(x, side):
    corners = product(range(0, side**2, side), repeat=2)
    return [*x, *x.T, *(x[a : a + side, b : b + side].flatten() for a, b in corners)]


def sudoku_pairwise(rng, side=5):
    """The rival is the form in which the COUNT-CP paper learns Sudoku."""
    problem = sudoku(rng, side)
    problem.by_hand = lambda x: [
        abs(a - b) >= 1 for group in _sudoku_groups(x, side) for a, b in combinations(group, 2)
    ]
    return problem


def queens(rng, n=60):
    rules = [f"alldifferent(x[i]{step} for i in indices(x))" for step in ("", " + i", " - i")]

    def by_hand(x):
        return [cp.AllDifferent([x[i] + k * i for i in range(n)]) for k in (0, 1, -1)]

    return Problem([Variable("x", (n,), 1, n)], rules, by_hand)


def colouring(rng, nodes=300, colours=5):
    planted, pairs = rng.integers(colours, size=nodes), rng.integers(nodes, size=(6 * nodes, 2))
    edges = pairs[planted[pairs[:, 0]] != planted[pairs[:, 1]]]
    return Problem(
        [Variable("x", (nodes,), 1, colours)],
        ["all(x[edge[e, 0]] != x[edge[e, 1]] for e in indices(edge))"],
        lambda x: [x[a] != x[b] for a, b in edges],
        {"edge": edges},
    )


def magic_square(rng, n=6):
    total = n * (n * n + 1) // 2
    rules = [
        "alldifferent(x[i, j] for i in indices(x) for j in indices(x))",
        "all(sum(x[i, j] for j in indices(x)) == total for i in indices(x))",
        "all(sum(x[i, j] for i in indices(x)) == total for j in indices(x))",
        "sum(x[i, i] for i in indices(x)) == total",
        "sum(x[i, len(x) - 1 - i] for i in indices(x)) == total",
    ]

    def by_hand(x):
        lines = [*x, *x.T, x.diagonal(), x[::-1].diagonal()]
        return [cp.AllDifferent(x), [cp.sum(line) == total for line in lines]]

    return Problem([Variable("x", (n, n), 1, n * n)], rules, by_hand, {"total": total})


def ward(rng, nurses=30, days=28):
    cover = rng.integers(nurses // 6, nurses // 4 + 1, size=(days, 4))
    cover[:, 3] = nurses // 10
    shifts = Variable("x", (nurses, days), 0, 3, ("nurse", "day"), ("off", "E", "L", "N"))
    rules = [
        *(
            f'all(count(x[n, d] == "{code}" for n in nurse) == cover[d, {k}] for d in day)'
            for k, code in enumerate("ELN", 1)
        ),
        'all(x[n, d] != "N" or x[n, d + 1] in ("N", "off") '
        "for n in nurse for d in range(len(day) - 1))",
        'all(x[n, d] != "L" or x[n, d + 1] != "E" for n in nurse for d in range(len(day) - 1))',
        'all(longest_run(x[n, d] != "off" for d in day) <= 5 for n in nurse)',
        'all(shortest_run(x[n, d] != "off" for d in day) >= 2 for n in nurse)',
        'all(shortest_run(x[n, d] == "off" for d in day) >= 2 for n in nurse)',
        'all(12 <= count(x[n, d] != "off" for d in day) <= 16 for n in nurse)',
    ]

    def by_hand(x):
        found = [cp.Count(x[:, d], k) == cover[d, k] for d in range(days) for k in (1, 2, 3)]
        for row in x:
            on = row != 0
            found += [(a == 3).implies((b == 3) | (b == 0)) for a, b in pairwise(row)]
            found += [(a == 2).implies(b != 1) for a, b in pairwise(row)]
            found += [cp.sum(on[d : d + 6]) <= 5 for d in range(days - 5)]
            found += [on[d].implies(on[d - 1] | on[d + 1]) for d in range(1, days - 1)]
            found += [(on[d - 1] & on[d + 1]).implies(on[d]) for d in range(1, days - 1)]
            found += [cp.sum(on) >= 12, cp.sum(on) <= 16]
        return found

    return Problem([shifts], rules, by_hand, {"cover": cover})


def bin_packing(rng, items=60, bins=12):
    size = rng.integers(5, 30, size=items)
    capacity = int(size.sum() / bins * 1.03) + 1
    return Problem(
        [Variable("x", (items,), 0, bins - 1)],
        ["all(sum(size[i] * (x[i] == b) for i in indices(x)) <= capacity for b in values(x))"],
        lambda x: [cp.sum(size * (x == b)) <= capacity for b in range(bins)],
        {"size": size, "capacity": capacity},
    )


def golfers(rng, weeks=5, groups=6, size=3):
    rules = [
        f"all(count(x[w, p] == g for p in player) == {size} for w in week for g in values(x))",
        "all(count(x[w, p] == x[w, q] for w in week) <= 1 "
        "for p in player for q in range(p + 1, len(player)))",
    ]

    def by_hand(x):
        sizes = [cp.Count(week, g) == size for week in x for g in range(groups)]
        return [sizes, [cp.sum(p == q) <= 1 for p, q in combinations(x.T, 2)]]

    group = Variable("x", (weeks, groups * size), 0, groups - 1, ("week", "player"))
    return Problem([group], rules, by_hand)


def block_design(rng, points=9, blocks=24, size=3):
    each = blocks * size // points
    shared = each * (size - 1) // (points - 1)
    rules = [
        f"all(sum(x[p, b] for b in block) == {each} for p in point)",
        f"all(sum(x[p, b] for p in point) == {size} for b in block)",
        f"all(sum(x[p, b] * x[q, b] for b in block) == {shared} "
        "for p in point for q in range(p + 1, len(point)))",
    ]

    def by_hand(x):
        pairs = [cp.sum(p & q) == shared for p, q in combinations(x, 2)]
        return [[row.sum() == each for row in x], [line.sum() == size for line in x.T], pairs]

    return Problem([Variable("x", (points, blocks), 0, 1, ("point", "block"))], rules, by_hand)


def all_interval(rng, n=14):
    rules = [
        "alldifferent(x[i] for i in indices(x))",
        "alldifferent(abs(x[i + 1] - x[i]) for i in range(len(x) - 1))",
    ]

    def by_hand(x):
        return [cp.AllDifferent(x), cp.AllDifferent([abs(b - a) for a, b in pairwise(x)])]

    return Problem([Variable("x", (n,), 0, n - 1)], rules, by_hand)


def car_sequencing(rng, cars=60, models=8, options=5):
    needs = (rng.random((options, models)) < 0.35).astype(int)
    planted = rng.integers(models, size=cars)
    most = [np.convolve(row[planted], np.ones(5, int)).max() for row in needs]
    demand = np.bincount(planted, minlength=models)
    rules = [
        "all(count(x[c] == m for c in indices(x)) == demand[m] for m in values(x))",
        "all(sum(needs[o, x[c + k]] for k in range(5)) <= most[o] "
        "for o in indices(needs) for c in range(len(x) - 4))",
    ]

    def by_hand(x):
        found = [cp.Count(x, m) == wanted for m, wanted in enumerate(demand)]
        for row, limit in zip(cp.cpm_array(needs), most, strict=True):
            fitted = [row[car] for car in x]
            found += [cp.sum(fitted[c : c + 5]) <= limit for c in range(cars - 4)]
        return found

    parameters = {"needs": needs, "most": most, "demand": demand}
    return Problem([Variable("x", (cars,), 0, models - 1)], rules, by_hand, parameters)


def job_shop(rng, jobs=8, machines=6):
    length = rng.integers(1, 10, size=(jobs, machines))
    machine = np.array([rng.permutation(machines) for _ in range(jobs)])
    horizon = int(length.sum())
    rules = [
        "all(x[j, t] + length[j, t] <= x[j, t + 1] for j in job for t in range(len(task) - 1))",
        "all(no_overlap((x[j, t], length[j, t]) for j in job for t in task if machine[j, t] == m) "
        "for m in values(machine))",
        "end == max(x[j, t] + length[j, t] for j in job for t in task)",
    ]

    def by_hand(x, end):
        done = x + length
        apart = [
            cp.NoOverlap(x[machine == m], length[machine == m].tolist(), done[machine == m])
            for m in range(machines)
        ]
        return [done[:, :-1] <= x[:, 1:], apart, end == cp.max(done)]

    variables = [
        Variable("x", (jobs, machines), 0, horizon, ("job", "task")),
        Variable("end", (), 0, horizon),
    ]
    return Problem(variables, rules, by_hand, {"length": length, "machine": machine}, "end")


def tour(rng, cities=30):
    points = rng.random((cities, 2)) * 100
    distance = np.linalg.norm(points[:, None] - points, axis=2).astype(int)
    rules = [
        "circuit(x[i] for i in indices(x))",
        "cost == sum(distance[i, x[i]] for i in indices(x))",
    ]

    def by_hand(x, cost):
        legs = [row[to] for row, to in zip(cp.cpm_array(distance), x, strict=True)]
        return [cp.Circuit(x), cost == cp.sum(legs)]

    variables = [Variable("x", (cities,), 0, cities - 1), Variable("cost", (), 0, 150 * cities)]
    return Problem(variables, rules, by_hand, {"distance": distance}, "cost")


def warehouses(rng, sites=12, customers=80):
    rent, haul = rng.integers(80, 200, size=sites), rng.integers(5, 60, size=(customers, sites))
    rules = [
        "all(used[x[c]] == 1 for c in indices(x))",
        "cost == sum(rent[s] * used[s] for s in indices(used)) "
        "+ sum(haul[c, x[c]] for c in indices(x))",
    ]

    def by_hand(x, used, cost):
        hauls = [row[site] for row, site in zip(cp.cpm_array(haul), x, strict=True)]
        return [[used[site] == 1 for site in x], cost == cp.sum(rent * used) + cp.sum(hauls)]

    variables = [
        Variable("x", (customers,), 0, sites - 1),
        Variable("used", (sites,), 0, 1),
        Variable("cost", (), 0, 10_000),
    ]
    return Problem(variables, rules, by_hand, {"rent": rent, "haul": haul}, "cost")


def league(rng, teams=18):
    """A mirrored double round robin, with runs of at most 2 and at most 3 breaks a team."""
    half = teams - 1
    at_home = "any(x[{}, t, u] for u in team)".format
    rules = [
        "all(sum(x[r, t, u] for r in round) == (t != u) for t in team for u in team)",
        "all(sum(x[r, t, u] + x[r, u, t] for u in team) == 1 for r in round for t in team)",
        "all(x[r, t, u] == x[r + len(round) // 2, u, t] "
        "for r in range(len(round) // 2) for t in team for u in team)",
        f"all(longest_run({at_home('r')} for r in round) <= 2 for t in team)",
        "all(longest_run(any(x[r, u, t] for u in team) for r in round) <= 2 for t in team)",
        f"all(count({at_home('r')} == {at_home('r + 1')} for r in range(len(round) - 1)) <= 3 "
        "for t in team)",
    ]

    def by_hand(x):
        home, rounds = cp.boolvar((2 * half, teams)), range(2 * half)
        found = [x[:, t, u].sum() == int(t != u) for t in range(teams) for u in range(teams)]
        found += [x[r, t].sum() == home[r, t] for r in rounds for t in range(teams)]
        found += [x[r, :, t].sum() == ~home[r, t] for r in rounds for t in range(teams)]
        found += [x[r] == x[r + half].T for r in range(half)]
        for line in home.T:
            breaks = line[:-1] == line[1:]
            found += [cp.sum(breaks) <= 3, [~a | ~b for a, b in pairwise(breaks)]]
        return found

    match = Variable("x", (2 * half, teams, teams), 0, 1, ("round", "team", "team"))
    return Problem([match], rules, by_hand)


VARIED = [
    sudoku, queens, colouring, magic_square, ward, bin_packing, golfers, block_design,
    all_interval, car_sequencing, job_shop, tour, warehouses,
]  # fmt: skip
APART = [sudoku_pairwise, league]
"""These are shown, and left out of the mean."""


def timed(solve, seed, limit):
    began = time.perf_counter()
    return time.perf_counter() - began if solve(seed, limit) else limit


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--time-limit", type=float, default=60)
    options = parser.parse_args()
    warm_up, ratios = queens(None, 6), []
    warm_up.solve(0, 10), warm_up.solve_by_hand(0, 10)
    print(f"seed {options.seed}\n{'':16} {'unwritten':>10} {'CPMpy':>10} {'ratio':>8}")
    for make in [*VARIED, *APART]:
        if options.names and make.__name__ not in options.names:
            continue
        runs = []
        for seed in range(options.seed, options.seed + options.repeats):
            problem = make(np.random.default_rng(seed))
            sides = (problem.solve, problem.solve_by_hand)
            runs.append([timed(side, seed, options.time_limit) for side in sides])
        ours, theirs = map(statistics.geometric_mean, zip(*runs, strict=True))
        ratios += [theirs / ours] if make in VARIED else []
        print(f"{make.__name__:16} {ours:9.3f}s {theirs:9.3f}s {theirs / ours:8.1f}", flush=True)
    if ratios:
        print(f"{'geometric mean':38} {statistics.geometric_mean(ratios):8.1f}")


if __name__ == "__main__":
    main()
