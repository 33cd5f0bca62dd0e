"""The five problems of the COUNT-CP paper at any size: instances, true models and solutions.

    python -m benchmarks.problems FOLDER [--solutions N] [--seed S]

writes two training instances and a larger test instance of each. From Python:

    problem = sudoku(9)
    model, variables = problem.reference()       # the true cpmpy.Model
    instance = problem.instance(problem.sample(10))
    problem.write("9.json", problem.sample(10))
"""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations, product
from math import isqrt
from pathlib import Path

import cpmpy as cp
import numpy as np

import unwritten


@dataclass(frozen=True)
class Problem:
    """One instance of a problem with one tensor to decide."""

    variable: str
    shape: tuple[int, ...]
    low: int
    high: int
    constraints: Callable[..., Iterable]
    """From the tensor, as CPMpy variables, to the true constraints."""
    parameters: dict[str, int] = field(default_factory=dict)
    groups: dict[str, list[list[tuple[int, ...]]]] = field(default_factory=dict)

    def reference(self):
        """The true `cpmpy.Model`, and its variables by name."""
        tensor = cp.intvar(self.low, self.high, shape=self.shape, name="x")
        return cp.Model(list(self.constraints(tensor))), {self.variable: tensor}

    def sample(self, count, seed=0):
        """Solutions as an array, each found from a random starting point, as in the paper."""
        rng = np.random.default_rng(seed)
        model, variables = self.reference()
        tensor = variables[self.variable]
        cells = list(tensor.flat)
        solver = cp.SolverLookup.get("ortools", model)
        solver.user_vars.update(cells)  # A cell in no constraint gets a value too.
        solutions = []
        for _ in range(count):
            solver.solution_hint(cells, rng.integers(self.low, self.high + 1, len(cells)).tolist())
            if not solver.solve(random_seed=int(rng.integers(2**31)), **_SAMPLING):
                raise ValueError(f"The instance of shape {self.shape} has no solution.")
            solutions.append(tensor.value())
        return np.array(solutions, dtype=np.int64).reshape(count, *self.shape)

    def document(self, solutions=()):
        """The contents of an instance file."""
        name = self.variable
        document = {
            "variables": {name: {"shape": list(self.shape), "min": self.low, "max": self.high}},
            "parameters": self.parameters,
            "groups": {
                title: [[[name, *cell] for cell in group] for group in groups]
                for title, groups in self.groups.items()
            },
            "solutions": [{name: np.asarray(solution).tolist()} for solution in solutions],
        }
        return {key: value for key, value in document.items() if value}

    def instance(self, solutions=()):
        return unwritten.instance(**self.document(solutions))

    def write(self, path, solutions=()):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.document(solutions), separators=(",", ":")) + "\n")
        return path


# One worker repeats itself, and without presolve the solver really starts from the hint.
_SAMPLING = {
    "num_workers": 1,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "linearization_level": 0,
    "symmetry_level": 0,
    "permute_variable_randomly": True,
}


def _cells(tensor, groups):
    return [[tensor[cell] for cell in group] for group in groups]


def latin_square(n):
    """The paper calls it a magic square, but its data is a Latin square."""
    return Problem("grid", (n, n), 1, n, lambda x: map(cp.AllDifferent, (*x, *x.T)))


def sudoku(n):
    """`n` is a square number. The blocks are given as groups."""
    side = isqrt(n)
    if side * side != n:
        raise ValueError(f"The side of a Sudoku is a square number, not {n}.")
    blocks = [
        list(product(range(top, top + side), range(left, left + side)))
        for top, left in product(range(0, n, side), repeat=2)
    ]

    def constraints(x):
        return map(cp.AllDifferent, (*x, *x.T, *_cells(x, blocks)))

    return Problem("grid", (n, n), 1, n, constraints, groups={"blocks": blocks})


def queens(n):
    """A board of zeros and ones. The diagonals are given as groups."""
    lines = {}
    for i, j in product(range(n), repeat=2):
        lines.setdefault(("rising", i + j), []).append((i, j))
        lines.setdefault(("falling", i - j), []).append((i, j))
    diagonals = [cells for _, cells in sorted(lines.items()) if len(cells) > 1]

    def constraints(x):
        yield from (cp.sum(line) == 1 for line in (*x, *x.T))
        yield from (cp.sum(cells) <= 1 for cells in _cells(x, diagonals))

    return Problem("board", (n, n), 0, 1, constraints, groups={"diagonals": diagonals})


def colouring(n, density=0.3, seed=0):
    """A random graph on `n` nodes, with `n` colours. The edges are given as groups."""
    rng = np.random.default_rng([seed, n])
    edges = [[(a,), (b,)] for a, b in combinations(range(n), 2) if rng.random() < density]

    def constraints(x):
        return (a != b for a, b in _cells(x, edges))

    return Problem("colour", (n,), 1, n, constraints, groups={"edges": edges})


def nurses(n, min_staff=None, max_staff=None, days=7, most_days=5):
    """Who works on which day. The staff that a day needs is given as two parameters."""
    min_staff = 2 * n // 3 - 1 if min_staff is None else min_staff
    max_staff = min_staff + 3 if max_staff is None else max_staff

    def constraints(x):
        yield from (cp.sum(row) <= most_days for row in x)
        yield from (cp.sum(day) >= min_staff for day in x.T)
        yield from (cp.sum(day) <= max_staff for day in x.T)

    parameters = {"min_staff": min_staff, "max_staff": max_staff}
    return Problem("works", (n, days), 0, 1, constraints, parameters)


SUITE = {
    "sudoku": (sudoku(4), sudoku(9), sudoku(16)),
    "latin_square": (latin_square(4), latin_square(7), latin_square(9)),
    "queens": (queens(8), queens(9), queens(12)),
    "colouring": (colouring(10), colouring(13), colouring(18)),
    "nurses": (nurses(10), nurses(20), nurses(25)),
}
"""For each problem, two instances to learn from and a larger one to test on."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--solutions", type=int, default=10, help="in each file (10)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name, problems in SUITE.items():
        for problem, file in zip(problems, ("train/0", "train/1", "test/0"), strict=True):
            solutions = problem.sample(options.solutions, options.seed)
            print(problem.write(options.folder / name / f"{file}.json", solutions))


if __name__ == "__main__":
    main()
