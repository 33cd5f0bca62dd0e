"""Problems for `unseen.py`, each with its true rules and a way to make an instance of size n."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    make: Callable
    """From a size and a random generator to variables, parameters and groups."""
    sizes: tuple[int, ...]
    """The last is the one that is not learned from."""
    rules: tuple[str, ...]


PROBLEMS: dict[str, Problem] = {}


def problem(sizes, *rules):
    def register(make):
        PROBLEMS[make.__name__] = Problem(make, sizes, rules)

    return register


def cells(shape, low, high, **more):
    shape = list(shape) if isinstance(shape, tuple) else [shape]
    return {"x": {"shape": shape, "min": low, "max": high, **more}}


def edges(n, count, rng):
    pairs = list(combinations(range(n), 2))
    return np.array(pairs)[np.sort(rng.choice(len(pairs), count, replace=False))]


def linked(n, count, rng):
    matrix = np.zeros((n, n), int)
    matrix[tuple(edges(n, count, rng).T)] = 1
    return matrix + matrix.T


def grouped(groups):
    return [[["x", *np.atleast_1d(cell).tolist()] for cell in group] for group in groups]


def latin(n, rng):
    return (rng.permutation(n)[:, None] + rng.permutation(n)) % n + 1


ROWS = "all(alldifferent(x[i, j] for j in columns(x)) for i in rows(x))"
COLUMNS = "all(alldifferent(x[i, j] for i in rows(x)) for j in columns(x))"
DISTINCT = "alldifferent(x[i] for i in indices(x))"
EACH_CELL = "for i in rows(x) for j in columns(x)"
EACH_ROW_PAIR = "for i in rows(x) for k in range(i + 1, len(rows(x)))"
NEIGHBOURS = "for i in range(len(x) - 1)"


@problem(
    (5, 6, 7, 8, 9),
    ROWS,
    COLUMNS,
    "alldifferent(x[i, i] for i in rows(x))",
    "alldifferent(x[i, len(rows(x)) - 1 - i] for i in rows(x))",
)
def diagonal_latin(n, rng):
    return cells((n, n), 1, n), {}


@problem((5, 6, 7, 8, 9), ROWS, COLUMNS, "all(x[i, i] == i for i in rows(x))")
def idempotent_quasigroup(n, rng):
    return cells((n, n), 0, n - 1), {}


@problem((4, 5, 6, 7, 9), ROWS, f"all(x[i, j] == x[j, i] {EACH_CELL})")
def symmetric_latin(n, rng):
    return cells((n, n), 11, 10 + n), {}


@problem((4, 5, 6, 7, 8), ROWS, COLUMNS, "all(less[g][0] < less[g][1] for g in indices(less))")
def futoshiki(n, rng):
    square, at = latin(n, rng), rng.integers(0, n - 1, (n, 2)).tolist()
    pairs = [sorted([(i, j), (i, j + 1)], key=lambda c: square[c]) for i, j in at]
    return cells((n, n), 1, n), {}, {"less": grouped(pairs)}


@problem(
    (4, 5, 6, 7, 8),
    ROWS,
    COLUMNS,
    "all(sum(cage[g][k] for k in indices(cage[g])) == clue[g] for g in indices(cage))",
)
def cages(n, rng):
    square = latin(n, rng)
    found = [[divmod(c, n) for c in rng.choice(n * n, 3, replace=False)] for _ in range(n - 1)]
    clues = [sum(square[cell] for cell in cage) for cage in found]
    return cells((n, n), 1, n), {"clue": clues}, {"cage": grouped(found)}


@problem(
    (6, 7, 8, 9, 11),
    DISTINCT,
    "all(alldifferent(x[i + d] - x[i] for i in range(len(x) - d)) for d in range(1, len(x)))",
)
def costas(n, rng):
    return cells(n, 1, n), {}


@problem(
    (6, 7, 8, 9, 11),
    DISTINCT,
    "alldifferent(abs(edge[g][0] - edge[g][1]) for g in indices(edge))",
)
def graceful_tree(n, rng):
    return cells(n, 0, n - 1), {}, {"edge": grouped((rng.integers(k), k) for k in range(1, n))}


@problem(
    (6, 7, 8, 9, 12),
    "all(sum(x[i, j] for i in range(a, a + 2) for j in range(b, b + 2)) <= 1 "
    "for a in range(len(rows(x)) - 1) for b in range(len(columns(x)) - 1))",
    f"sum(x[i, j] {EACH_CELL}) == kings",
)
def kings(n, rng):
    return cells((n, n - 1), 0, 1), {"kings": n * n // 7}


@problem(
    (4, 5, 6, 7, 9),
    "all(sum(x[i, j] for j in columns(x)) == across[i] for i in rows(x))",
    "all(sum(x[i, j] for i in rows(x)) == down[j] for j in columns(x))",
)
def tomography(n, rng):
    picture = rng.integers(0, 2, (n, n + 2))
    return cells((n, n + 2), 0, 1), {"across": picture.sum(1), "down": picture.sum(0)}


@problem(
    (8, 10, 12, 14, 18),
    "all(sum(use[i, r] * x[i] for i in indices(x)) <= stock[r] for r in indices(stock))",
)
def several_resources(n, rng):
    use = rng.integers(1, 10, (n, 2 + n % 3))
    return cells(n, 0, 3), {"use": use, "stock": use.sum(0) + rng.integers(0, 6, use.shape[1])}


@problem(
    (6, 8, 9, 11, 14),
    "all(sum(x[i, j] for i in rows(x)) == 1 for j in columns(x))",
    "all(sum(effort[i, j] * x[i, j] for j in columns(x)) <= hours[i] for i in rows(x))",
)
def assignment(n, rng):
    agents = n // 3 + 1
    given = {"effort": rng.integers(2, 9, (agents, n)), "hours": rng.integers(13, 20, agents)}
    return cells((agents, n), 0, 1), given


@problem(
    (3, 4, 5, 6, 7),
    "all(sum(x[i, j] for j in columns(x)) <= supply[i] for i in rows(x))",
    "all(sum(x[i, j] for i in rows(x)) >= demand[j] for j in columns(x))",
)
def transport(n, rng):
    return cells((n, n + 1), 0, 6), {
        "supply": rng.integers(11, 17, n),
        "demand": rng.integers(6, 12, n + 1),
    }


@problem(
    (8, 10, 12, 14, 18),
    "all(x[edge[e, 0]] + x[edge[e, 1]] >= 1 for e in rows(edge))",
    "sum(x[i] for i in indices(x)) <= guards",
)
def vertex_cover(n, rng):
    return cells(n, 0, 1), {"edge": edges(n, n + 3, rng), "guards": 2 * n // 3 + n % 4 // 2}


@problem(
    (8, 10, 12, 14, 17),
    "all(abs(x[i] - x[j]) >= apart[i, j] for i in indices(x) for j in indices(x))",
)
def frequencies(n, rng):
    apart = np.triu(linked(n, 2 * n, rng) * rng.integers(1, 4, (n, n)))
    return cells(n, 1, 12), {"apart": apart + apart.T}


@problem(
    (8, 10, 12, 14, 17),
    "all(x[i] != x[j] for i in indices(x) for j in indices(x) if feud[i, j] == 1)",
    "all(count(x[i] == v for i in indices(x)) <= seats for v in values(x))",
)
def seating(n, rng):
    tables = n // 3 + 1
    return cells(n, 1, tables), {"feud": linked(n, n, rng), "seats": 3 + (n % 4 == 0)}


@problem(
    (10, 13, 16, 19, 22),
    "all(x[a] != x[b] or x[b] != x[2 * b - a] for a in indices(x) "
    "for b in range(a + 1, len(x)) if 2 * b - a < len(x))",
)
def no_progression(n, rng):
    return cells(n, 1, 3), {}


@problem((6, 8, 10, 12, 16), "all(x[x[i]] == i and x[i] != i for i in indices(x))")
def pairing_up(n, rng):
    return cells(n, 0, n - 1), {}


@problem((6, 7, 8, 9, 12), DISTINCT, f"all(abs(x[i + 1] - x[i]) >= gap {NEIGHBOURS})")
def far_neighbours(n, rng):
    return cells(n, 1, n), {"gap": 2 + n // 8}


@problem(
    (6, 8, 9, 11, 14),
    f"all(x[i] <= x[i + 1] {NEIGHBOURS})",
    "sum(x[i] for i in indices(x)) == total",
)
def partition_of_a_number(n, rng):
    return cells(n, 0, 9), {"total": 4 * n + int(rng.integers(5))}


@problem(
    (4, 5, 6, 7, 9),
    f"all(count(x[i, j] != x[k, j] for j in columns(x)) >= distance {EACH_ROW_PAIR})",
)
def code_words(n, rng):
    return cells((n, n + 3), 0, 1), {"distance": (n + 3) // 2}


@problem(
    (4, 5, 6, 7, 8),
    COLUMNS,
    "all(count(x[i, j] == x[i, k] for i in rows(x)) <= 1 "
    "for j in columns(x) for k in range(j + 1, len(columns(x))))",
)
def distant_permutations(n, rng):
    return cells((n + 1, n - 1), 1, n + 1), {}


@problem(
    (5, 6, 7, 8, 10),
    "all(release[i] <= x[i] and x[i] + length[i] <= due[i] for i in indices(x))",
    "all(x[i] + length[i] <= x[k] or x[k] + length[k] <= x[i] "
    "for i in indices(x) for k in range(i + 1, len(x)))",
)
def one_machine(n, rng):
    release = rng.integers(0, 2 * n, n)
    due = np.minimum(release + rng.integers(2 * n, 4 * n, n), 5 * n)
    return cells(n, 0, 5 * n), {"length": rng.integers(1, 5, n), "release": release, "due": due}


@problem(
    (6, 8, 9, 11, 14),
    "all(x[before[e, 0]] + length[before[e, 0]] <= x[before[e, 1]] for e in rows(before))",
    "finish == max(x[i] + length[i] for i in indices(x))",
)
def project(n, rng):
    variables = cells(n, 0, 3 * n) | {"finish": {"shape": [], "min": 0, "max": 3 * n + 5}}
    return variables, {"length": rng.integers(1, 6, n), "before": edges(n, n + 1, rng)}


@problem(
    (8, 10, 12, 15, 18),
    "all(lightest <= sum(credit[i] * (x[i] == v) for i in indices(x)) <= heaviest "
    "for v in values(x))",
    "all(x[needs[e, 0]] < x[needs[e, 1]] for e in rows(needs))",
)
def curriculum(n, rng):
    credit, terms = rng.integers(1, 6, n), 4 + n // 12
    mean = int(credit.sum()) // terms
    given = {"lightest": mean - 2, "heaviest": mean + 3, "needs": edges(n, n // 3, rng)}
    return cells(n, 0, terms - 1), {"credit": credit, **given}


@problem(
    (5, 6, 7, 8, 10),
    "circuit(x[i] for i in indices(x))",
    "length == sum(way[i, x[i]] for i in indices(x))",
)
def round_trip(n, rng):
    variables = cells(n, 0, n - 1) | {"length": {"shape": [], "min": 0, "max": 30 * n}}
    return variables, {"way": rng.integers(1, 30, (n, n))}


@problem((7, 8, 9, 10, 12), DISTINCT, f"all(road[x[i], x[i + 1]] == 1 {NEIGHBOURS})")
def path_through_all(n, rng):
    return cells(n, 0, n - 1), {"road": linked(n, n * n // 3, rng)}


@problem(
    (6, 7, 9, 10, 13),
    "all(able[i, x[i]] == 1 for i in indices(x))",
    "all(count(x[i] == v for i in indices(x)) <= room[v] for v in values(x))",
)
def placements(n, rng):
    sites = n // 2 + 1
    able = (rng.random((n, sites)) < 0.6) | (np.arange(n)[:, None] % sites == np.arange(sites))
    return cells(n, 0, sites - 1), {"able": able * 1, "room": rng.integers(2, 4, sites)}


@problem(
    (4, 5, 6, 7, 9),
    'all(count(x[d, n] == "A" for n in columns(x)) >= wanted[d] for d in rows(x))',
    'all(x[d, n] != "B" or x[d + 1, n] != "A" for d in range(len(rows(x)) - 1) '
    "for n in columns(x))",
    'all(longest_run(x[d, n] != "-" for d in rows(x)) <= 4 for n in columns(x))',
    'all(count(x[d, n] == "B" for d in rows(x)) <= late for n in columns(x))',
)
def days_down(n, rng):
    days = 7 + n
    variables = {"x": {"shape": [days, n], "values": ["-", "A", "B"]}}
    return variables, {"wanted": rng.integers(1, n // 2 + 1, days), "late": 2 + n // 3}


@problem(
    (10, 12, 14, 16, 20),
    "all(shortest_run(x[i, j] == 1 for j in columns(x)) >= up for i in rows(x))",
    "all(sum(power[i] * x[i, j] for i in rows(x)) >= load[j] for j in columns(x))",
)
def generators(n, rng):
    power = rng.integers(3, 9, n // 3)
    load = (power.sum() * rng.uniform(0.3, 0.7, n)).astype(int)
    return cells((n // 3, n), 0, 1), {"power": power, "load": load, "up": 2 + n % 4 // 2}


@problem(
    (4, 5, 6, 7, 9),
    "all(sum(x[n, d, s] for s in range(3)) <= 1 for n in nurse for d in day)",
    "all(sum(x[n, d, s] for n in nurse) == 1 for d in day for s in range(3))",
    "all(x[n, d, 2] + x[n, d + 1, 0] <= 1 for n in nurse for d in range(len(day) - 1))",
)
def three_flags_a_day(n, rng):
    return cells((n + 1, n + 3, 3), 0, 1, axes=["nurse", "day", "slot"]), {}


@problem(
    (12, 15, 18, 21, 27),
    "all(sum(x[i] for i in range(s, s + span)) <= peak for s in range(len(x) - span + 1))",
    f"all(abs(x[i + 1] - x[i]) <= 3 {NEIGHBOURS})",
)
def smooth_output(n, rng):
    span = 3 + n % 2 + n // 20
    return cells(n, 0, 9), {"span": span, "peak": 4 * span + n % 4}


@problem(
    (2, 3, 4, 5, 6),
    "all(alldifferent(x[i, j] for i in range(p, len(rows(x)), 3)) "
    "for p in range(3) for j in columns(x))",
    ROWS,
)
def every_third(n, rng):
    return cells((3 * n, 3), 0, n + 2), {}


@problem(
    (1, 2, 3, 4, 5),
    "all(sum(x[i, j] for i in range(a, a + tall) for j in range(b, b + wide)) == trees "
    "for a in range(0, len(rows(x)), tall) for b in range(0, len(columns(x)), wide))",
    "all(x[i, j] + x[i + 1, j] <= 1 for i in range(len(rows(x)) - 1) for j in columns(x))",
)
def orchard(n, rng):
    tall, wide = 2 + n % 2, 3 + n // 3
    return cells((tall * 3, wide * 2), 0, 1), {"tall": tall, "wide": wide, "trees": 2 + n // 4}


@problem(
    (5, 6, 7, 8, 9),
    "all(sum(x[i, j] for j in columns(x)) == 1 for i in rows(x))",
    "all(sum(x[i, j] for i in rows(x)) == 1 for j in columns(x))",
    f"all(sum(x[i, j] {EACH_CELL} if zone[i, j] == z) == 1 for z in values(zone))",
)
def one_star_a_zone(n, rng):
    zone = rng.integers(0, n, (n, n))
    zone[np.arange(n), np.arange(n)] = np.arange(n)
    return cells((n, n), 0, 1), {"zone": zone}


@problem(
    (5, 6, 7, 8, 10),
    f"all(x[i, j] == x[j, i] {EACH_CELL})",
    "all(x[i, i] == 0 for i in rows(x))",
    "all(sum(x[i, j] for j in columns(x)) == degree[i] for i in rows(x))",
)
def graph_with_degrees(n, rng):
    return cells((n, n), 0, 1), {"degree": linked(n, n * n // 5, rng).sum(0)}


@problem(
    (4, 5, 6, 7, 9),
    "all(x[i, j] + x[j, i] == 1 for i in rows(x) for j in columns(x) if i != j)",
    "all(x[i, i] == 0 for i in rows(x))",
)
def tournament(n, rng):
    return cells((n, n), 0, 1), {}


@problem(
    (3, 4, 5, 6, 7),
    "all(x[i, j] < x[i, j + 1] for i in rows(x) for j in range(len(columns(x)) - 1))",
    "all(x[i, j] <= x[i + 1, j] for i in range(len(rows(x)) - 1) for j in columns(x))",
)
def tableau(n, rng):
    return cells((n, n // 2 + 2), 1, 2 * n + 4), {}


@problem((5, 6, 7, 8, 11), "all(y[x[i]] == i for i in indices(x))")
def inverse(n, rng):
    return cells(n, 0, n - 1) | {"y": cells(n, 0, n - 1)["x"]}, {}


@problem(
    (4, 5, 6, 7, 9),
    f"all(x[i, j] <= y[j] {EACH_CELL})",
    "all(sum(x[i, j] for j in columns(x)) == 1 for i in rows(x))",
    "sum(y[j] for j in indices(y)) <= depots",
)
def depots(n, rng):
    return cells((n + 3, n), 0, 1) | {"y": cells(n, 0, 1)["x"]}, {"depots": n // 2 + n % 3 // 2}


@problem(
    (6, 8, 9, 11, 14),
    "alldifferent(x[i] * (highest(y) + 1) + y[i] for i in indices(x))",
    "all(seats[y[i]] >= pupils[i] for i in indices(x))",
    "all(x[i] != x[k] for i in indices(x) for k in range(i + 1, len(x)) "
    "if teacher[i] == teacher[k])",
)
def timetable(n, rng):
    variables = cells(n, 0, n // 2 + 1) | {"y": cells(n, 0, 3)["x"]}
    given = {"seats": rng.permutation([18, 25, 31, 40]), "pupils": rng.integers(10, 35, n)}
    return variables, {**given, "teacher": rng.permutation(n) % 3}


@problem(
    (4, 5, 6, 7, 9),
    "all(x[i, 0] == x[i, len(columns(x)) - 1] for i in rows(x))",
    "all(x[i, j] != x[i, j + 1] for i in rows(x) for j in range(len(columns(x)) - 1))",
    "all(max(x[i, j] for i in rows(x)) >= 4 for j in columns(x))",
)
def closed_walks(n, rng):
    return cells((n - 1, n + 1), 1, 5), {}


@problem(
    (5, 6, 7, 8, 10),
    "all(sum(price[x[i, j]] for i in rows(x)) <= purse[j] for j in columns(x))",
    "all(count(x[i, j] == v for j in columns(x)) <= 2 for i in rows(x) for v in values(x))",
)
def menus(n, rng):
    given = {"price": rng.permutation(n + 1) + 1, "purse": 2 * n + rng.integers(-2, 3, n)}
    return cells((4, n), 0, n), given


@problem((7, 8, 9, 10, 13), DISTINCT, "all(abs(x[i] - i) <= reach for i in indices(x))")
def near_their_places(n, rng):
    return cells(n, 0, n - 1), {"reach": 2 + n % 3 // 2 + n // 10}


@problem(
    (3, 4, 5, 6, 7),
    "all(sum(x[i, j] for i in rows(x)) == 2 * len(rows(x)) + 1 for j in columns(x))",
    "all([x[i, j] for j in columns(x)] <= [x[i + 1, j] for j in columns(x)] "
    "for i in range(len(rows(x)) - 1))",
)
def ordered_rows(n, rng):
    return cells((n, n + 1), 0, 4), {}


@problem((4, 5, 6, 7, 9))
def anything_goes(n, rng):
    return cells((n, n + 2), 0, 3), {"budget": 7 * n, "mass": rng.integers(1, 9, n)}


@problem(
    (3, 4, 5, 6, 7),
    "all(alldifferent(x[i, j, k] for i in rows(x)) for j in columns(x) for k in indices(x, 2))",
    "all(sum(x[i, j, k] for j in columns(x) for k in indices(x, 2)) <= quota[i] for i in rows(x))",
)
def stacked_layers(n, rng):
    return cells((n, 2, n - 1), 0, n), {"quota": n * (n - 1) + rng.integers(-1, 3, n)}


@problem(
    (5, 6, 7, 8, 10),
    f"all(sum(x[i, j] {EACH_CELL} if i + j == d) <= 1 for d in range(2 * len(rows(x))))",
    "all(sum(x[i, j] for i in rows(x)) == 1 for j in columns(x))",
)
def one_way_bishops(n, rng):
    return cells((n + 2, n), 0, 1), {}


@problem(
    (6, 7, 8, 9, 12),
    "alldifferent(x[i] + offset[i] for i in indices(x))",
    "x[0] < x[-1]",
)
def staggered(n, rng):
    return cells(n, 1, n), {"offset": rng.integers(0, 5, n)}


@problem((7, 8, 9, 10, 13), DISTINCT, f"alldifferent(x[i] + x[i + 1] {NEIGHBOURS})")
def distinct_sums(n, rng):
    return cells(n, 0, n - 1), {}


@problem(
    (4, 5, 6, 7, 8),
    "alldifferent(x[i] + x[j] for i in indices(x) for j in range(i + 1, len(x)))",
    f"all(x[i] > x[i + 1] {NEIGHBOURS})",
)
def falling_sidon_set(n, rng):
    return cells(n, 1, n * n), {}


@problem(
    (9, 12, 15, 18, 24),
    "all(alldifferent(team[g][k] // width for k in indices(team[g])) for g in indices(team))",
    "all(count(x[i] == v for i in indices(x)) <= 2 for v in values(x))",
)
def teams_in_bands(n, rng):
    teams = grouped(rng.permutation(n).reshape(-1, 3))
    return cells(n, 0, n - 1), {"width": 2 + n % 2}, {"team": teams}


@problem(
    (8, 10, 12, 14, 18),
    "all(sum(weight[index(set_[g][k], 0)] * set_[g][k] for k in indices(set_[g])) >= floor[g] "
    "for g in indices(set_))",
    "cost == sum(weight[i] * x[i] for i in indices(x))",
)
def weighted_sets(n, rng):
    sets = grouped(rng.choice(n, 4, replace=False) for _ in range(n // 2 + 1))
    variables = cells(n, 0, 1) | {"cost": {"shape": [], "min": 0, "max": 9 * n}}
    given = {"weight": rng.integers(3, 9, n), "floor": rng.integers(5, 12, len(sets))}
    return variables, given, {"set_": sets}


@problem(
    (8, 10, 12, 14, 18),
    "all(1 <= count(club[g][k] == v for k in indices(club[g])) <= 3 "
    "for g in indices(club) for v in values(x))",
)
def mixed_clubs(n, rng):
    clubs = grouped(rng.choice(n, 6, replace=False) for _ in range(n // 2))
    return cells(n, 0, 2), {}, {"club": clubs}


@problem(
    (2, 3, 4, 5, 6),
    'all(count(x[n, d] == "on" for d in range(p, len(columns(x)), 7)) >= 1 '
    "for n in rows(x) for p in range(7))",
    'all(count(x[n, d] == "on" for d in range(s, s + 4)) <= 3 '
    "for n in rows(x) for s in range(len(columns(x)) - 3))",
)
def every_weekday_once(n, rng):
    return {"x": {"shape": [n + 1, 7 * (2 + n % 3)], "values": ["on", "call", "free"]}}, {}


@problem(
    (8, 10, 12, 14, 18),
    'all(x[i] != "red" or x[i + 1] != "blue" or x[i + 2] != "red" for i in range(len(x) - 2))',
    "all(longest_run(x[i] == v for i in indices(x)) <= 2 for v in values(x))",
    'x[0] == "green"',
)
def beads(n, rng):
    return {"x": {"shape": [n], "values": ["red", "green", "blue"]}}, {}


@problem(
    (4, 5, 6, 7, 9),
    "all(count(x[i, j] == x[k, j] for j in columns(x)) == overlap " + EACH_ROW_PAIR + ")",
)
def equidistant_words(n, rng):
    return cells((3 + n // 6, n + 2), 0, 2), {"overlap": n // 3 + 1}


@problem(
    (4, 5, 6, 7, 9),
    "all(sum(x[i, j] * x[i, k] for i in rows(x)) <= 1 "
    "for j in columns(x) for k in range(j + 1, len(columns(x))))",
    "all(sum(x[i, j] for i in rows(x)) == size for j in columns(x))",
)
def packing_by_columns(n, rng):
    return cells((n + 4, n), 0, 1), {"size": 2 + n // 6}


@problem(
    (4, 5, 6, 7, 9),
    "all(x[t, j] + length[t, j] <= x[t + 1, j] "
    "for t in range(len(rows(x)) - 1) for j in columns(x))",
    "all(x[t, j] + length[t, j] <= x[t, k] or x[t, k] + length[t, k] <= x[t, j] for t in rows(x) "
    "for j in columns(x) for k in range(j + 1, len(columns(x))))",
)
def flow_shop(n, rng):
    return cells((2 + n % 2, n), 0, 6 * n), {"length": rng.integers(1, 5, (2 + n % 2, n))}


@problem(
    (6, 8, 9, 11, 14),
    "all(load[b] == sum(size[i] * (x[i] == b) for i in indices(x)) for b in indices(load))",
    "peak == max(load[b] for b in indices(load))",
)
def machine_loads(n, rng):
    bins, most = n // 3 + 1, {"min": 0, "max": 9 * n}
    outputs = {"load": {"shape": [bins], **most}, "peak": {"shape": [], **most}}
    return cells(n, 0, bins - 1) | outputs, {"size": rng.integers(1, 9, n)}


@problem(
    (5, 6, 7, 8, 10),
    DISTINCT,
    "cost == sum(way[x[pair[e, 0]], x[pair[e, 1]]] for e in rows(pair))",
)
def layout(n, rng):
    variables = cells(n, 0, n - 1) | {"cost": {"shape": [], "min": 0, "max": 20 * n}}
    return variables, {"way": rng.integers(1, 9, (n, n)), "pair": edges(n, n + 2, rng)}


@problem(
    (6, 8, 10, 12, 15),
    "all(sum(near[i, j] * x[j] for j in indices(x)) >= 1 for i in indices(x))",
    "all(x[i] + x[j] <= 1 for i in indices(x) for j in range(i) if near[i, j] == 1)",
)
def independent_guards(n, rng):
    return cells(n + 4, 0, 1), {"near": linked(n + 4, 2 * n + 4, rng) + np.eye(n + 4, dtype=int)}


@problem(
    (4, 5, 6, 7, 9),
    "all(abs(x[i, j] - x[i + 1, j]) <= 1 for i in range(len(rows(x)) - 1) for j in columns(x))",
    "all(abs(x[i, j] - x[i, j + 1]) <= 1 for i in rows(x) for j in range(len(columns(x)) - 1))",
    "all(x[0, j] == 0 for j in columns(x))",
)
def terraces(n, rng):
    return cells((n, n + 1), 0, 4), {}


@problem(
    (4, 5, 6, 7, 9),
    "all(alldifferent(x[i, j] for i in range(a, a + 2) for j in range(b, b + 2)) "
    "for a in range(len(rows(x)) - 1) for b in range(len(columns(x)) - 1))",
    "all(count(x[i, j] == 5 for i in rows(x)) == 1 for j in columns(x))",
)
def patchwork(n, rng):
    return cells((n + 1, n), 1, 6), {}


@problem(
    (6, 8, 10, 12, 16),
    "all(count(x[i] == v for i in indices(x)) == 2 for v in values(x))",
    "all(x[i] != x[i + lag] for i in range(len(x) - lag))",
    f"all(x[i] != x[i + 1] {NEIGHBOURS})",
)
def twice_each(n, rng):
    return cells(n + 2, 0, n // 2), {"lag": 2 + n % 4 // 2 + n // 10}


@problem(
    (5, 6, 7, 8, 10),
    "all(circuit(x[i, j] for i in rows(x)) for j in columns(x))",
    ROWS,
)
def disjoint_tours(n, rng):
    return cells((n, 2), 0, n - 1), {}


@problem(
    (8, 10, 12, 15, 18),
    "all(count(kind[x[i]] == 1 for i in range(s, s + 3)) <= 1 for s in range(len(x) - 2))",
    DISTINCT,
)
def playlist(n, rng):
    return cells(n, 0, n + 2), {"kind": (rng.permutation(n + 3) < n // 3 + 1) * 1}


@problem(
    (4, 5, 6, 7, 9),
    f"all(x[i, j] <= free[i, j] {EACH_CELL})",
    "all(sum(skill[i] * x[i, j] for i in rows(x)) >= 1 for j in columns(x))",
    "all(least <= sum(x[i, j] for j in columns(x)) <= most for i in rows(x))",
)
def availability(n, rng):
    given = {"free": (rng.random((n + 1, n + 3)) < 0.8) * 1, "skill": rng.permutation(n + 1) % 2}
    return cells((n + 1, n + 3), 0, 1), {**given, "least": 2 + n // 6, "most": 4 + n // 6 + n % 2}


@problem(
    (6, 7, 8, 9, 12),
    "all(x[j] - x[i] != 3 for i in indices(x) for j in range(i + 1, len(x)))",
    "alldifferent(x[i] - 2 * i for i in indices(x))",
)
def odd_moves(n, rng):
    return cells(n, 0, n + 1), {}


@problem(
    (5, 6, 7, 8, 10),
    "all(x[i] <= y[i] and y[i] - x[i] <= stay for i in indices(x))",
    f"all(y[i] < x[i + 1] {NEIGHBOURS})",
)
def visits(n, rng):
    return cells(n, 0, 5 * n) | {"y": cells(n, 0, 5 * n)["x"]}, {"stay": 2 + n % 3}


@problem(
    (3, 4, 5, 6, 7),
    "all(sum(x[i, j] for j in range(s, s + shift)) == 1 for i in rows(x) "
    "for s in range(0, len(columns(x)), shift))",
    "all(sum(x[i, j] for i in rows(x)) <= (len(rows(x)) + 1) // 2 for j in columns(x))",
)
def one_break_a_shift(n, rng):
    shift = 3 + n % 2
    return cells((n + 1, shift * (2 + n // 5)), 0, 1), {"shift": shift}
