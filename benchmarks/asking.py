"""Count the questions that `ask` needs for an exact model, beside PyConA's GrowAcq.

    python -m benchmarks.asking [--seeds 5] [--pycona PYTHON] [PROBLEM ...]

PYTHON is an interpreter that has `pycona`. The two do not start level: we are given one solution,
and GrowAcq none. GrowAcq may ask about partial assignments, and we ask about whole ones only.
A model is exact if a solver finds no assignment on which it and the true model disagree.
"""

import argparse
import statistics
import subprocess
import time
from itertools import combinations, pairwise

import cpmpy as cp
import numpy as np

import unwritten

GROWACQ = """
import sys, pycona
from pycona import benchmarks
instance, oracle = getattr(benchmarks, sys.argv[1])()
learner = pycona.GrowAcq()
learner.learn(instance, oracle)
print(learner.env.metrics.membership_queries_count)
"""


def different(*groups):
    return [a != b for group in groups for a, b in combinations(np.ravel(group), 2)]


def sudoku(x, height=2, width=2):
    corners = [(i, j) for i in range(0, len(x), height) for j in range(0, len(x), width)]
    return different(*x, *x.T, *(x[i : i + height, j : j + width] for i, j in corners))


def nurses(x):
    return different(*x, *([*x[d, -1], *x[d + 1, 0]] for d in range(len(x) - 1)))


def queens(x):
    return different(x, x + np.arange(len(x)), x - np.arange(len(x)))


def magic(x):
    lines = [*x, *x.T, x.diagonal(), x[::-1].diagonal()]
    return [*different(x), *(sum(line) == 34 for line in lines)]


def on_duty(x):
    windows = [line[d : d + 4] for line in x for d in range(len(line) - 3)]
    return [*(sum(day) == 3 for day in x.T), *(sum(window) <= 3 for window in windows)]


def ascending(x):
    steps = [a < b for line in (*x, *x.T) for a, b in pairwise(line)]
    return [*steps, *different(x)]


PROBLEMS = {
    # name: shape, lowest, highest, true constraints, PyConA's benchmark with the same model
    "sudoku4": ((4, 4), 1, 4, sudoku, "construct_sudoku"),
    "nurses": ((5, 3, 2), 1, 8, nurses, "construct_nurse_rostering"),
    "sudoku6": ((6, 6), 1, 6, lambda x: sudoku(x, 2, 3), None),
    "latin5": ((5, 5), 1, 5, lambda x: different(*x, *x.T), None),
    "queens8": ((8,), 1, 8, queens, None),
    "magic4": ((4, 4), 1, 16, magic, None),
    "on_duty": ((5, 10), 0, 1, on_duty, None),
    "tableau": ((3, 4), 1, 12, ascending, None),
}


def one_solution(shape, low, high, truth, seed):
    x, random = cp.intvar(low, high, shape=shape), np.random.default_rng(seed)
    solver = cp.SolverLookup.get("ortools", cp.Model(truth(x)))
    solver.solution_hint(list(x.flat), random.integers(low, high + 1, x.size).tolist())
    solver.solve(
        num_workers=1,
        random_seed=seed,
        permute_variable_randomly=True,
        keep_all_feasible_solutions_in_presolve=True,
        symmetry_level=0,
    )
    return x.value()


def is_exact(model, instance, truth):
    """The learned model implies each true constraint, and the true one each learned rule."""
    learned, variables = model.to_cpmpy(instance)
    true = truth(variables["x"])
    if cp.Model(learned.constraints, ~cp.all(true)).solve("ortools", num_workers=1):
        return False
    for rule in model.rules:
        broken, variables = (
            unwritten.Model.blank(instance).add(f"not ({rule.text})").to_cpmpy(instance)
        )
        if cp.Model(broken.constraints, truth(variables["x"])).solve("ortools", num_workers=1):
            return False
    return True


def trial(name, seed, verbose=False):
    """The number of questions, whether the model was exact before and after, and CPU seconds."""
    shape, low, high, truth, _ = PROBLEMS[name]
    declared = {"x": {"shape": list(shape), "min": low, "max": high}}
    example = one_solution(shape, low, high, truth, seed)
    instance, answers = unwritten.instance(declared, solutions=[{"x": example}]), []

    def oracle(question):
        answers.append(bool(all(truth(question["x"]))))
        if verbose:
            print(f"  {answers[-1]!s:5} {question.rule.number!s:2} {question.rule.text}")
        return answers[-1]

    began = time.process_time()
    first = unwritten.learn(instance, seed=seed)
    last = first.ask(instance, oracle, seed=seed, most=100)
    seconds = time.process_time() - began
    if verbose:
        print(*(f"  {r.status}: {r.text}" for r in last.rules), sep="\n")
    return len(answers), is_exact(first, instance, truth), is_exact(last, instance, truth), seconds


def growacq(python, benchmark):
    done = subprocess.run([python, "-c", GROWACQ, benchmark], capture_output=True, check=True)
    return int(done.stdout.split()[-1])


def spread(counts):
    return f"{statistics.median(counts):g} ({min(counts)}-{max(counts)})" if counts else "-"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", help=f"some of: {', '.join(PROBLEMS)}")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--pycona", metavar="PYTHON", help="an interpreter that has pycona")
    parser.add_argument("--runs", type=int, default=3, help="of GrowAcq")
    parser.add_argument("--verbose", action="store_true", help="print questions and rules")
    options = parser.parse_args()
    print("We start from one example, and GrowAcq from none. Questions: median (least-most).")
    line = "{:8} {:>12} {:>11} {:>12} {:>6} {:>14}"
    print(line.format("problem", "exact before", "exact after", "questions", "CPU s", "GrowAcq"))
    for name in options.problems or PROBLEMS:
        rows = [trial(name, seed, options.verbose) for seed in range(options.seeds)]
        questions, before, after, seconds = zip(*rows, strict=True)
        benchmark = PROBLEMS[name][-1]
        runs = options.runs if options.pycona and benchmark else 0
        theirs = [growacq(options.pycona, benchmark) for _ in range(runs)]
        exact = (f"{sum(column)} of {len(rows)}" for column in (before, after))
        ours = spread(questions), f"{statistics.median(seconds):.1f}"
        print(line.format(name, *exact, *ours, spread(theirs)), flush=True)


if __name__ == "__main__":
    main()
