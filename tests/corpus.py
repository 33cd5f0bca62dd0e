"""One small instance and sentences about it, for every meaning of a sentence to be held against.

The independent answer is Python's own: each sentence is also run as the Python that it spells.
"""

import math
from itertools import combinations, groupby

import numpy as np

from unwritten.data.instance import Groups, Instance, Parameter, Variable

LABELS = ("off", "E", "N")
PARAMETERS = {
    "limit": 2,
    "weight": [3, -1, 2, 5],
    "cost": [[1, 4, 2, 0], [3, 3, 1, 2], [0, 2, 5, 1], [2, 1, 0, 4]],
    "most": [1, 3],
}
GROUPS = [[10, 11], [11, 12, 13], [13]]

INSTANCE = Instance(
    (
        Variable("shift", (2, 5), 0, 2, ("nurse", "day"), LABELS, off="off"),
        Variable("x", (4,), 0, 3),
        Variable("y", (), -3, 4),
    ),
    {name: Parameter(name, np.array(values)) for name, values in PARAMETERS.items()},
    {"teams": Groups.of(GROUPS)},
)

SENTENCES = [
    'all(count(shift[n, d] == "N" for n in nurse) >= 1 for d in day)',
    'all(1 <= count(shift[n, d] != "off" for d in day) <= most[n] + 2 for n in nurse)',
    'all(shift[n, d] != "N" or shift[n, d + 1] != "E" for n in nurse for d in range(len(day) - 1))',
    'all(shift[n, 0] in ("E", "N") for n in nurse)',
    'shift[1, 2] not in ("E", "off")',
    'all(longest_run(shift[n, d] != "off" for d in day) <= most[n] for n in nurse)',
    'all(shortest_run(shift[n, d] == "E" for d in day) >= limit for n in nurse)',
    'shortest_run(any(shift[n, d] == "N" for n in nurse) for d in day) >= 3',
    'all(any(shift[n, e] == "off" for e in range(d, min(d + 3, len(day)))) for n in nurse '
    "for d in range(0, len(day), 3))",
    "alldifferent(x[i] for i in indices(x))",
    "alldifferent(x[i] * 40 + i % 2 for i in indices(x))",
    "alldifferent(abs(x[j] - x[i]) for i in range(3) for j in range(i + 1, 3))",
    "circuit(x[i] for i in indices(x))",
    "all(x[x[i]] == i for i in indices(x))",
    "sum(weight[i] * x[i] for i in indices(x)) <= 4 * limit + 3",
    "sum(cost[i, x[i]] for i in indices(x)) > y + 6",
    "y == max(x[i] for i in indices(x))",
    "min(x[i] + weight[i] for i in indices(x) if weight[i] > 0) < 4",
    "y // limit == x[0] - 2 or y % 3 == 1",
    "-y < x[1] and not (x[2] == x[3] or y == 0)",
    "x[0] * x[1] >= max(y, 1)",
    "all(alldifferent(teams[g][k] for k in indices(teams[g])) for g in indices(teams))",
    "all(sum(teams[g][k] for k in indices(teams[g])) >= len(teams[g]) for g in indices(teams))",
    "all(count(x[i] == v for i in indices(x)) <= 2 for v in values(x))",
    "count(any(x[i] == v for i in indices(x)) for v in values(x)) == highest(x)",
    "all(teams[g][0] + weight[index(teams[g][0], 0)] >= isqrt(len(day)) for g in indices(teams))",
    "[x[i] for i in range(2)] <= [x[i + 2] for i in range(2)]",
    "all(x[i] + 1 <= x[j] or x[j] + 1 <= x[i] for i in indices(x) for j in range(i + 1, len(x)) "
    "if cost[i, j] == 2)",
    "x[0] ** 2 + (x[1] - y) ** 3 <= 9",
    "(x[0] if y > 0 else x[1] + 1) >= 2",
    "x[0] == 1 if y > 0 else x[1] < x[2]",
    "no_overlap((x[i], most[i % 2]) for i in range(3) if i != 1)",
    "all(no_overlap((x[i] * 2, cost[k, i]) for i in range(k, k + 2)) for k in range(2))",
    "no_overlap((x[i], 1 + i % 2, x[i + 1], limit) for i in range(3))",
    "cumulative((x[i], most[i % 2], cost[1, i]) for i in indices(x)) <= 6",
    "y == 0 or cumulative((x[i], x[3], weight[i]) for i in range(3)) <= y",
]


def random_examples(count, seed=0):
    low, high = INSTANCE.domains
    drawn = np.random.default_rng(seed).integers(low, high + 1, (count, INSTANCE.size))
    return drawn.T.astype(INSTANCE.dtype)


class Cell(int):
    """A value that remembers which cell it came from."""

    def __new__(cls, column, number):
        cell = super().__new__(cls, column[number])
        cell.number = number
        return cell


def python_value(text, column):
    """What Python makes of a sentence on one example."""
    tensors = INSTANCE.tensors(column)
    domains = {id(tensors[v.name]): (v.low, v.high) for v in INSTANCE.variables}

    def runs(terms):
        return [(on, len(list(run))) for on, run in groupby(map(bool, terms))]

    def circuit(terms):
        following, seen = list(terms), [0]
        while 0 <= following[seen[-1]] < len(following) and following[seen[-1]] not in seen:
            seen.append(following[seen[-1]])
        return len(seen) == len(following) and following[seen[-1]] == 0

    def no_overlap(tasks):
        return all(
            any(a[k] + a[k + 1] <= b[k] or b[k] + b[k + 1] <= a[k] for k in range(0, len(a), 2))
            for a, b in combinations(tasks, 2)
        )

    def cumulative(each):
        tasks = list(each)
        return max(sum(use for s, n, use in tasks if s <= t < s + n) for t, _, _ in tasks)

    names = {
        "no_overlap": no_overlap,
        "cumulative": cumulative,
        **tensors,
        **{name: np.array(values) for name, values in PARAMETERS.items()},
        "teams": [[Cell(column, cell) for cell in group] for group in GROUPS],
        "index": lambda cell, axis: INSTANCE.position(cell.number)[1][axis],
        "isqrt": math.isqrt,
        "nurse": range(2),
        "day": range(5),
        "count": lambda terms: sum(map(int, terms)),
        "indices": lambda tensor: range(len(tensor)),
        "values": lambda tensor: range(domains[id(tensor)][0], domains[id(tensor)][1] + 1),
        "highest": lambda tensor: domains[id(tensor)][1],
        "alldifferent": lambda terms: len(listed := list(terms)) == len(set(listed)),
        "circuit": circuit,
        "longest_run": lambda terms: max((n for on, n in runs(terms) if on), default=0),
        "shortest_run": lambda terms: min((n for on, n in runs(terms)[1:-1] if on), default=99),
    }
    return bool(eval(text, names))
