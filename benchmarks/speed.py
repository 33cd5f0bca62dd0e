"""Time every feature through the API and the command, on small and ten times larger inputs.

    python -m benchmarks.speed [--seed S] [--cpu] [--keep FOLDER] [WORD ...]

Small is 1,000 Sudokus, a roster of 10 nurses by 28 days, 12 good and 12 worse rosters, and 2,000
labelled designs. Every figure comes from a process of its own. The API is timed after a call on the
small input has paid for its imports; the command is timed whole. With words, only the rows whose
names hold one are run.
The comparisons with other learners and solvers are in count_cp.py, designs.py and solving.py.

A child's peak memory starts from its parent's, so this process imports nothing heavy.
"""

import argparse
import compileall
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import unwritten

ROOT = Path(__file__).resolve().parents[1]
UNWRITTEN = [sys.executable, "-m", "unwritten"]


class Feature(NamedTuple):
    command: str
    call: Callable[[], object]


def ward(method, *arguments):
    return getattr(unwritten.load("ward.json"), method)(*arguments, data="staff.csv")


FEATURES = {
    "read JSON": Feature("read sudokus.json", lambda: unwritten.read("sudokus.json")),
    "read CSV": Feature("read roster.csv", lambda: unwritten.read("roster.csv")),
    "read xlsx": Feature("read roster.xlsx", lambda: unwritten.read("roster.xlsx")),
    "read records": Feature(
        "read designs.csv --label good", lambda: unwritten.read("designs.csv", label="good")
    ),
    "learn Sudoku": Feature("learn sudokus.json", lambda: unwritten.learn("sudokus.json")),
    "learn roster": Feature(
        "learn roster.csv --data staff.csv", lambda: unwritten.learn("roster.csv", data="staff.csv")
    ),
    "learn preferences": Feature(
        "learn designs.csv --label good", lambda: unwritten.learn("designs.csv", label="good")
    ),
    "learn from worse": Feature(
        "learn good.json --worse worse.json",
        lambda: unwritten.learn("good.json", worse="worse.json"),
    ),
    "check Sudokus": Feature(
        "check sudoku.json sudokus.json",
        lambda: unwritten.load("sudoku.json").check("sudokus.json").valid,
    ),
    "check wrong Sudokus": Feature(
        "check sudoku.json wrong.json --json",
        lambda: unwritten.load("sudoku.json").check("wrong.json").to_dict(),
    ),
    "check roster": Feature(
        "check ward.json draft.csv --data staff.csv", lambda: str(ward("check", "draft.csv"))
    ),
    "check designs": Feature(
        "check program.json designs.csv --json",
        lambda: unwritten.load("program.json").check("designs.csv").to_dict(),
    ),
    "solve roster": Feature(
        "solve ward.json blank.csv --data staff.csv -o out.csv",
        lambda: ward("solve", "blank.csv").save("out.csv"),
    ),
    "solve designs": Feature(
        "solve program.json unfinished.csv -o out.csv",
        lambda: unwritten.load("program.json").solve("unfinished.csv").save("out.csv"),
    ),
    "repair roster": Feature(
        "repair ward.json draft.csv --data staff.csv -o out.csv",
        lambda: ward("repair", "draft.csv").save("out.csv"),
    ),
    "export MiniZinc": Feature(
        "export ward.json --to minizinc", lambda: unwritten.load("ward.json").export("minizinc")
    ),
    "export SMT-LIB": Feature(
        "export ward.json --to smtlib --instance blank.csv --data staff.csv",
        lambda: ward("export", "smtlib", "blank.csv"),
    ),
    "report": Feature(
        "check ward.json draft.csv --data staff.csv --html out.html",
        lambda: ward("check", "draft.csv").to_html(),
    ),
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def spawn(arguments, folder, cpu):
    """Exit status 1 is an answer: an example is invalid."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen(arguments, cwd=folder, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        if child.returncode not in (0, 1) or (child.returncode and arguments[:3] != UNWRITTEN):
            sys.exit(f"{' '.join(map(str, arguments))} failed:\n{out.read(2000)}{err.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(seconds, usage.ru_maxrss * unit / 2**20, out.read(2000))


def timed(call, cpu):
    """The median of five calls, of more if they are quick, and of fewer if they take seconds."""
    clock, times = time.process_time if cpu else time.perf_counter, []
    while sum(times) < (3 if len(times) < 5 else 0.3):
        start = clock()
        call()
        times.append(clock() - start)
    return statistics.median(times)


def api_seconds(name, cpu):
    with chdir("../1"):
        FEATURES[name].call()
    return timed(FEATURES[name].call, cpu)


def check_ratio(cpu):
    """Both sides start from one array of 1,000 examples, and a model that is ready."""
    import numpy as np
    from cpmpy.transformations.normalize import toplevel_list

    from benchmarks.problems import sudoku

    [instance], model = unwritten.read("sudokus.json"), unwritten.load("sudoku.json")
    grids = instance.solutions.values.T.reshape(-1, 9, 9).astype(np.int64)
    problem, variables = model.to_cpmpy(instance)
    document, cells = sudoku(9).document(), list(variables["grid"].flat)
    constraints = toplevel_list(problem.constraints)

    def ours():
        assert model.check(document | {"candidates": grids}).valid

    def theirs():
        for grid in grids.reshape(-1, 81).tolist():
            for cell, value in zip(cells, grid, strict=True):
                cell._value = value
            assert all(constraint.value() for constraint in constraints)

    return timed(theirs, cpu) / timed(ours, cpu)


class Bench:
    def __init__(self, root, seed, cpu):
        self.root, self.seed, self.cpu = root, seed, cpu

    def inputs(self, scale):
        if not (folder := self.root / str(scale)).exists():
            generator = [sys.executable, "-m", "benchmarks.speed_inputs", folder]
            spawn([*generator, str(scale), str(self.seed)], self.root, self.cpu)
        return folder

    def command(self, line, scale):
        return spawn([*UNWRITTEN, *line.split()], self.inputs(scale), self.cpu)

    def inside(self, job, scale):
        """The cost of a job of this file, with the figure that it printed for its seconds."""
        arguments = [sys.executable, "-m", "benchmarks.speed", "--job", job, *["--cpu"] * self.cpu]
        cost = spawn(arguments, self.inputs(scale), self.cpu)
        return cost._replace(seconds=float(cost.printed))

    def feature(self, name):
        api = [self.inside(name, scale) for scale in (1, 10)]
        command = [self.command(FEATURES[name].command, scale) for scale in (1, 10)]
        return "".join(
            f"{small.seconds:9.3f}{large.seconds:9.3f}{large.seconds / small.seconds:6.1f}"
            f"{small.megabytes:6.0f}{large.megabytes:6.0f}"
            for small, large in (api, command)
        )

    def start_up(self):
        lines = {
            "numpy": [sys.executable, "-c", "import numpy"],
            "help": [*UNWRITTEN, "--help"],
            "CSV": [*UNWRITTEN, *FEATURES["check roster"].command.split()],
            "xlsx": [*UNWRITTEN, "check", "ward.json", "roster.xlsx", "--data", "staff.csv"],
        }
        rounds = [
            [spawn(line, self.inputs(1), self.cpu).seconds for line in lines.values()]
            for _ in range(9)
        ]
        base, usage, text, book = map(statistics.median, zip(*rounds, strict=True))
        return (
            f"--help {usage / base:.1f}, check of a CSV {text / base:.1f} and of a workbook "
            f"{book / base:.1f} times `import numpy` ({base:.3f} s); targets 2, 4 and 4"
        )

    def against_cpmpy(self):
        ratio = self.inside("check ratio", 1).seconds
        return f"1,000 Sudokus checked {ratio:.0f} times as fast as CPMpy evaluates; target 100"

    def many(self):
        cost = self.command("learn sudokus.json", 100)
        return (
            f"{cost.printed.splitlines()[0]} {cost.seconds:.1f} s, {cost.megabytes:.0f} MB; "
            "target 1,024 MB"
        )

    def run(self, words):
        def wanted(names):
            return [name for name in names if not words or any(word in name for word in words)]

        if features := wanted(FEATURES):
            print(f"{'':20}{'API':>9}{'':27}{'command':>9}")
            print(f"{'':20}" + f"{'small s':>9}{'large s':>9}{'ratio':>6}{'MB':>6}{'MB':>6}" * 2)
        for name in features:
            print(f"{name:20}{self.feature(name)}", flush=True)
        targets = {"start-up": self.start_up, "ratio": self.against_cpmpy, "memory": self.many}
        for name in wanted(targets):
            print(f"{name:10}{targets[name]()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a fresh one")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--keep", type=Path, help="keep the inputs in this folder, and reuse them")
    parser.add_argument("--job", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if job := options.job:
        print(api_seconds(job, options.cpu) if job in FEATURES else check_ratio(options.cpu))
        return
    os.environ["PYTHONPATH"] = str(ROOT)  # The children run among their inputs.
    compileall.compile_dir(Path(unwritten.__file__).parent, quiet=1)
    print(f"Seed {options.seed}, {'CPU' if options.cpu else 'wall'} time, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve() / str(options.seed)
        root.mkdir(parents=True, exist_ok=True)
        Bench(root, options.seed, options.cpu).run(options.words)


if __name__ == "__main__":
    main()
