"""Problems from CSPLib and from textbooks of operations research, for `unseen.py --literature`."""

import numpy as np

from benchmarks.invented import COLUMNS, EACH_CELL, ROWS, Problem, edges, linked

PROBLEMS: dict[str, Problem] = {}


def problem(sizes, *rules):
    def register(make):
        PROBLEMS[make.__name__] = Problem(make, sizes, rules)

    return register


def tensor(low, high, **axes):
    return {"shape": [*axes.values()], "axes": [*axes], "min": int(low), "max": int(high)}


def square(n, low, high):
    return {"shape": [n, n], "min": low, "max": high}


def table(pairs):
    return [{"first": a, "then": b} for a, b in np.asarray(pairs).tolist()]


AROUND = "for a in rows(x) for b in columns(x) if max(abs(a - i), abs(b - j)) == 1"


@problem(
    (5, 6, 7, 8, 9),
    f"all(x[i, j] == 0 {EACH_CELL} if clue[i, j] >= 0)",
    f"all(sum(x[a, b] {AROUND}) == clue[i, j] {EACH_CELL} if clue[i, j] >= 0)",
)
def minesweeper(n, rng):
    mines = rng.random((n, n + 1)) < 0.3
    wide = np.pad(mines, 1).astype(int)
    near = sum(wide[i : i + n, j : j + n + 1] for i in range(3) for j in range(3))
    clue = np.where(mines | (rng.random(mines.shape) < 0.65), -1, near)
    return {"x": {"shape": [n, n + 1], "min": 0, "max": 1}}, {"clue": clue}


@problem((4, 5, 6, 7, 8), ROWS, COLUMNS, f"all(x[x[i, j], i] == j {EACH_CELL})")
def semisymmetric_quasigroup(n, rng):
    return {"x": square(n, 0, n - 1)}, {}


@problem(
    (10, 12, 14, 16, 18),
    "2 * sum(side) == len(item)",
    "sum(weight[i] * side[i] for i in item) == sum(weight[i] * (1 - side[i]) for i in item)",
)
def number_partitioning(n, rng):
    weight = rng.integers(1, 12, n)
    weight[0] += weight.sum() % 2
    return {"side": tensor(0, 1, item=n)}, {"weight": weight}


@problem(
    (6, 8, 9, 11, 13),
    "cut == sum(weight[a, b] * (side[a] != side[b]) for a in node for b in node if a < b)",
)
def maximum_cut(n, rng):
    weight = np.triu(rng.integers(0, 6, (n, n)), 1)
    variables = {"side": tensor(0, 1, node=n), "cut": tensor(0, weight.sum())}
    return variables, {"weight": weight + weight.T}


@problem(
    (8, 10, 12, 14, 17),
    "all(chosen[a] + sum(linked[a, b] * chosen[b] for b in node) >= 1 for a in node)",
    "sum(chosen) <= budget",
)
def dominating_set(n, rng):
    return {"chosen": tensor(0, 1, node=n)}, {"linked": linked(n, n + 2, rng), "budget": n // 2 + 1}


@problem(
    (3, 4, 5, 6, 7),
    "all(sum(ship[f, :]) <= capacity[f] * open[f] for f in site)",
    "all(sum(ship[:, c]) == demand[c] for c in client)",
    "cost == sum(rent * open) + sum(price * ship)",
)
def facility_location(n, rng):
    variables = {
        "open": tensor(0, 1, site=n),
        "ship": tensor(0, 9, site=n, client=n + 2),
        "cost": tensor(0, 200 * n),
    }
    return variables, {
        "capacity": rng.integers(12, 22, n),
        "demand": rng.integers(3, 10, n + 2),
        "rent": rng.integers(10, 40, n),
        "price": rng.integers(1, 9, (n, n + 2)),
    }


def _apart(one, other):
    return (
        f"start[{one}] + time[{one}] <= start[{other}] "
        f"or start[{other}] + time[{other}] <= start[{one}]"
    )


@problem(
    (3, 4, 5, 6, 7),
    f"all({_apart('j, a', 'j, b')} for j in job for a in machine for b in machine if a < b)",
    f"all({_apart('a, m', 'b, m')} for m in machine for a in job for b in job if a < b)",
    "all(start[j, m] + time[j, m] <= makespan for j in job for m in machine)",
)
def open_shop(n, rng):
    time = rng.integers(1, 7, (n, 2 + n % 3))
    horizon = 2 * max(time.sum(0).max(), time.sum(1).max())
    variables = {"start": tensor(0, horizon, job=n, machine=time.shape[1])}
    return variables | {"makespan": tensor(0, horizon)}, {"time": time}


@problem(
    (6, 7, 9, 10, 12),
    f"all(machine[a] != machine[b] or {_apart('a', 'b')} for a in job for b in job if a < b)",
    "all(start[j] >= release[j] for j in job)",
)
def parallel_machines(n, rng):
    variables = {"machine": tensor(0, 1 + n // 9, job=n), "start": tensor(0, 2 * n + 4, job=n)}
    return variables, {"time": rng.integers(2, 7, n), "release": rng.integers(0, n, n)}


@problem(
    (8, 10, 12, 14, 17),
    "all(station[order.first[e]] <= station[order.then[e]] for e in indices(order.first))",
    "all(sum(time[t] * (station[t] == s) for t in task) <= cycle for s in values(station))",
)
def assembly_line(n, rng):
    time, stations = rng.integers(2, 9, n), n // 3 + 1
    parameters = {"time": time, "cycle": int(time.sum() // stations + 5)}
    parameters["order"] = table(edges(n, n // 2 + 1, rng))
    return {"station": tensor(0, stations - 1, task=n)}, parameters


@problem(
    (8, 10, 12, 14, 16),
    "all(sum(weight[o] * (slab[o] == s) for o in order) <= capacity for s in values(slab))",
    "all(count(any(slab[o] == s for o in order if colour[o] == c) for c in values(colour)) <= 2 "
    "for s in values(slab))",
)
def steel_mill(n, rng):
    parameters = {"weight": rng.integers(2, 10, n), "colour": rng.permutation(n) % (n // 2 + 1)}
    return {"slab": tensor(0, n // 2 - 1, order=n)}, parameters | {"capacity": 14 + n // 3}


@problem(
    (7, 9, 10, 12, 15),
    "all(open[served[c]] == 1 for c in client)",
    "sum(open) == medians",
    "cost == sum(distance[c, served[c]] for c in client)",
)
def p_median(n, rng):
    sites = n // 2 + 1
    variables = {"open": tensor(0, 1, site=sites), "served": tensor(0, sites - 1, client=n)}
    parameters = {"distance": rng.integers(1, 20, (n, sites)), "medians": 2 + n % 2}
    return variables | {"cost": tensor(0, 20 * n)}, parameters


@problem(
    (3, 4, 5, 6, 7),
    "all(power[u, t] >= least[u] * on[u, t] for u in unit for t in hour)",
    "all(power[u, t] <= most[u] * on[u, t] for u in unit for t in hour)",
    "all(sum(power[:, t]) == load[t] for t in hour)",
)
def unit_commitment(n, rng):
    variables = {"on": tensor(0, 1, unit=n, hour=n + 2), "power": tensor(0, 12, unit=n, hour=n + 2)}
    least, most = rng.integers(2, 5, n), rng.integers(7, 13, n)
    return variables, {"least": least, "most": most, "load": rng.integers(2 * n, 6 * n, n + 2)}


@problem(
    (2, 3, 4, 5, 6),
    f"all(x[i, j] != 0 {EACH_CELL})",
    "all(sum(x[a, :] * x[b, :]) == 0 for a in rows(x) for b in rows(x) if a < b)",
)
def partial_hadamard(n, rng):
    return {"x": {"shape": [n + 1, 8 + 4 * (n % 2)], "min": -1, "max": 1}}, {}


@problem(
    (6, 8, 10, 12, 15),
    "all(abs(rank[k] - rank[k + 1]) * abs(file[k] - file[k + 1]) == 2 "
    "for k in range(len(move) - 1))",
    "all(rank[a] != rank[b] or file[a] != file[b] for a in move for b in move if a < b)",
)
def knights_path(n, rng):
    return {name: tensor(0, 2 + n // 4, move=n) for name in ("rank", "file")}, {}


@problem(
    (7, 9, 10, 12, 14),
    "sum(weight * take) <= capacity",
    "profit == sum(gain[a, b] * take[a] * take[b] for a in item for b in item)",
)
def quadratic_knapsack(n, rng):
    weight, gain = rng.integers(2, 12, n), rng.integers(0, 7, (n, n))
    variables = {"take": tensor(0, 1, item=n), "profit": tensor(0, gain.sum())}
    return variables, {"weight": weight, "gain": gain, "capacity": int(weight.sum() // 2)}


@problem(
    (6, 7, 8, 9, 11),
    "all(sum(on[r, :]) <= room for r in ring)",
    "all(sum(on[r, traffic.first[e]] * on[r, traffic.then[e]] for r in ring) >= 1 "
    "for e in indices(traffic.first))",
)
def sonet(n, rng):
    parameters = {"room": 3 + n // 8, "traffic": table(edges(n, n - 1, rng))}
    return {"on": tensor(0, 1, ring=n // 2 + 1, node=n)}, parameters


@problem(
    (4, 5, 6, 7, 8),
    "all(sum(copies[t, :]) == slots for t in template)",
    "all(sum(runs[t] * copies[t, d] for t in template) >= demand[d] for d in design)",
)
def template_design(n, rng):
    templates = 2 + n % 2
    variables = {
        "copies": tensor(0, 4, template=templates, design=n),
        "runs": tensor(1, 12, template=templates),
    }
    return variables, {"slots": n + 2, "demand": rng.integers(8, 26, n)}


@problem(
    (5, 6, 7, 8, 10),
    "all(earliest[p] <= lands[p] <= latest[p] for p in plane)",
    "all(lands[a] + gap[a, b] <= lands[b] or lands[b] + gap[b, a] <= lands[a] "
    "for a in plane for b in plane if a < b)",
)
def aircraft_landing(n, rng):
    earliest = rng.integers(0, 3 * n, n)
    parameters = {"earliest": earliest, "latest": earliest + rng.integers(8, 3 * n, n)}
    return {"lands": tensor(0, 6 * n, plane=n)}, parameters | {"gap": rng.integers(2, 6, (n, n))}


@problem(
    (4, 5, 6, 7, 9),
    f"all({_apart('a', 'b')} for a in job for b in job if a < b)",
    "penalty == sum(weight[j] * max(0, start[j] + time[j] - due[j]) for j in job)",
)
def weighted_tardiness(n, rng):
    time = rng.integers(2, 7, n)
    variables = {"start": tensor(0, time.sum() + 4, job=n), "penalty": tensor(0, 30 * n * n)}
    parameters = {"time": time, "due": rng.integers(4, time.sum(), n)}
    return variables, parameters | {"weight": rng.integers(1, 6, n)}


@problem(
    (5, 6, 8, 9, 12),
    "level[0] == initial + inflow[0] - release[0] - spill[0]",
    "all(level[t] == level[t - 1] + inflow[t] - release[t] - spill[t] for t in month if t > 0)",
    "all(release[t] >= need[t] for t in month)",
)
def reservoir(n, rng):
    tops = {"level": 20, "release": 9, "spill": 5}
    parameters = {"inflow": rng.integers(3, 12, n), "need": rng.integers(1, 5, n)}
    variables = {name: tensor(0, top, month=n) for name, top in tops.items()}
    return variables, parameters | {"initial": int(rng.integers(4, 15))}


@problem(
    (5, 6, 7, 8, 9),
    f"all(x[i, j] <= capacity[i, j] {EACH_CELL})",
    "all(sum(x[v, :]) == sum(x[:, v]) for v in range(1, len(rows(x)) - 1))",
    "value == sum(x[0, :])",
)
def maximum_flow(n, rng):
    capacity = np.triu(rng.integers(0, 8, (n, n)), 1)
    return {"x": square(n, 0, 7), "value": tensor(0, 8 * n)}, {"capacity": capacity}


@problem(
    (6, 7, 8, 10, 12),
    "alldifferent(place)",
    "width == max(abs(place[edge.first[e]] - place[edge.then[e]]) for e in indices(edge.first))",
)
def bandwidth(n, rng):
    variables = {"place": tensor(0, n - 1, node=n), "width": tensor(0, n)}
    return variables, {"edge": table(edges(n, n - 2, rng))}


@problem(
    (4, 5, 6, 7, 8),
    "alldifferent(image)",
    "all(target[image[a], image[b]] == 1 for a in node for b in node if pattern[a, b] == 1)",
)
def subgraph_isomorphism(n, rng):
    parameters = {"pattern": linked(n, n, rng), "target": linked(n + 4, n * n // 2 + 6, rng)}
    return {"image": tensor(0, n + 3, node=n)}, parameters


@problem(
    (4, 5, 6, 7, 8),
    "all(start[s] >= arrives[s] and quay[s] + length[s] <= quay_length for s in ship)",
    f"all({_apart('a', 'b')} or quay[a] + length[a] <= quay[b] or quay[b] + length[b] <= quay[a] "
    "for a in ship for b in ship if a < b)",
)
def berth_allocation(n, rng):
    variables = {"start": tensor(0, 2 * n + 2, ship=n), "quay": tensor(0, 14, ship=n)}
    parameters = {"time": rng.integers(2, 6, n), "length": rng.integers(2, 7, n)}
    return variables, parameters | {"arrives": rng.integers(0, n, n), "quay_length": 9 + n // 2}


@problem(
    (6, 7, 8, 9, 10),
    f"all(x[i, j] == x[j, i] {EACH_CELL})",
    "all(x[a, b] != x[b, c] or x[b, c] != x[a, c] "
    "for a in rows(x) for b in rows(x) for c in rows(x) if a < b < c)",
)
def ramsey(n, rng):
    return {"x": square(n, 0, 2)}, {}
