"""The experiments of the COUNT-CP paper on generated problems, with its figures beside ours.

    python -m benchmarks.count_cp tables [--samples N] [--seed S]
    python -m benchmarks.count_cp speed [--peer COMMAND] [--files FOLDER] [--repeats K]
    python -m benchmarks.count_cp pthg FOLDER [--show]

`tables` reproduces Tables 2 to 4 and the filter rate. `speed` times `learn` in this process, from
files to a model. `pthg` learns and classifies the problems of the PTHG-21 challenge, from a
folder with a subfolder for each. All take `--grammar paper` or `--grammar full`; by default both.

A peer is run as `COMMAND FILE...` on the training files of one problem. Its time is that of the
whole process, unless the last line that it prints is `seconds: 1.23`.
"""

import argparse
import json
import math
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import unwritten
from benchmarks.problems import SUITE

SIZES = (1, 5, 10)
"""Solutions for each training instance."""

PERFECT = (1.0, 1.0)
PUBLISHED = {
    "training": {("colouring", 1): (1.0, 0.575), ("nurses", 1): (1.0, 0.155)},
    "test": {("colouring", 1): (1.0, 0.61), ("nurses", 1): (1.0, 0.18)},
}
"""Precision and recall in the paper's Tables 2 and 3. All other entries are perfect."""

PUBLISHED_NUMERIC = (0.0, 1.0)
PUBLISHED_FILTER_RATE = 0.967
PUBLISHED_SECONDS = {
    "sudoku": 2.5,
    "latin_square": 58.3,
    "queens": 8.5,
    "colouring": 22.6,
    "nurses": 328.3,
}
"""Table 5, on the authors' machine and instances."""


def print_table(title, rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{title}\n")
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="   ", flush=True)


class Experiment:
    """Learns each model once, and samples once for each distinct set of rules."""

    def __init__(self, seed, samples):
        self.seed, self.samples = seed, samples
        self.solutions, self.model = cache(self.solutions), cache(self.model)
        self._agreements = {}

    def solutions(self, name):
        return [problem.sample(max(SIZES), self.seed) for problem in SUITE[name][:2]]

    def model(self, name, size, **options):
        training = zip(SUITE[name], self.solutions(name), strict=False)
        instances = [problem.instance(solutions[:size]) for problem, solutions in training]
        return unwritten.learn(instances, seed=self.seed, **options)

    def agreement(self, name, size, part, **options):
        """Precision and recall, as means over the training instances or on the test instance."""
        model = self.model(name, size, **options)
        key = name, part, frozenset(rule.formula for rule in model.theory.rules)
        if key not in self._agreements:
            found = [
                model.compare(*p.reference(), p.instance(), samples=self.samples, seed=self.seed)
                for p in (SUITE[name][:2] if part == "training" else SUITE[name][2:])
            ]
            self._agreements[key] = tuple(map(statistics.fmean, zip(*found, strict=True)))
        return self._agreements[key]


def shares(pair):
    """A model with no solution has no precision."""
    return " / ".join("none" if math.isnan(share) else f"{share:.1%}" for share in pair)


def tables(options):
    experiment = Experiment(options.seed, options.samples)
    ours = [f"{grammar} grammar" for grammar in options.grammar]
    heading = ["solutions", "published", *ours]
    for number, part in ((2, "training"), (3, "test")):
        rows = [
            [
                name,
                str(size),
                shares(PUBLISHED[part].get((name, size), PERFECT)),
                *(
                    shares(experiment.agreement(name, size, part, grammar=g))
                    for g in options.grammar
                ),
            ]
            for name in SUITE
            for size in SIZES
        ]
        title = f"Table {number}: precision / recall on the {part} instances"
        print_table(title, [["problem", *heading], *rows])
    rows = [["bounds", *heading]]
    for bounds in ("symbolic", "numeric"):
        for size in SIZES:
            symbolic = PUBLISHED["test"].get(("nurses", size), PERFECT)
            found = (
                experiment.agreement("nurses", size, "test", grammar=grammar, bounds=bounds)
                for grammar in options.grammar
            )
            theirs = symbolic if bounds == "symbolic" else PUBLISHED_NUMERIC
            rows.append([bounds, str(size), shares(theirs), *map(shares, found)])
    print_table("Table 4: precision / recall on the nurses' test instance", rows)
    filter_rates(experiment)


def filter_rates(experiment):
    """The paper counts bounds on particular cells. A first-order bound stands for many."""
    fates = ("generated", "trivial", "badly_fitting", "entailed", "kept")
    for unit, title in (("local_bounds", "bounds on cells"), ("bounds", "first-order bounds")):
        rows, rates = [["problem", *(fate.replace("_", " ") for fate in fates), "removed"]], []
        for name in SUITE:
            counts = experiment.model(name, max(SIZES), grammar="paper").theory.training[unit]
            rates.append(1 - counts["kept"] / counts["generated"])
            rows.append([name, *(f"{counts[fate]:,}" for fate in fates), f"{rates[-1]:.1%}"])
        rows.append(["mean", *[""] * len(fates), f"{statistics.fmean(rates):.1%}"])
        if unit == "local_bounds":
            rows.append(["published", *[""] * len(fates), f"{PUBLISHED_FILTER_RATE:.1%}"])
        print_table(f"Filter rate of the paper's grammar, in {title}", rows)


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - started


def peer_seconds(command, files):
    arguments = [*shlex.split(command), *map(str, files)]
    try:
        done, seconds = timed(subprocess.run, arguments, capture_output=True, text=True)
    except OSError as error:
        sys.exit(f"The peer did not start: {error}")
    if done.returncode:
        sys.exit(f"The peer exited with {done.returncode} on {files[0].parent}:\n{done.stderr}")
    reported = re.search(r"^seconds: *([\d.eE+-]+)\s*\Z", done.stdout, re.MULTILINE)
    return float(reported[1]) if reported else seconds


def training_files(options, scratch):
    if options.files:
        found = {f.parent.name: sorted(f.glob("*.json")) for f in options.files.glob("*/train")}
        return dict(sorted(found.items())) or sys.exit(f"{options.files} has no NAME/train folder.")
    return {
        name: [
            problem.write(scratch / name / f"{k}.json", problem.sample(max(SIZES), options.seed))
            for k, problem in enumerate(problems[:2])
        ]
        for name, problems in SUITE.items()
    }


def speed(options):
    def ours(files, grammar):
        unwritten.learn(files, grammar=grammar)  # The imports.
        runs = (timed(unwritten.learn, files, grammar=grammar) for _ in range(options.repeats))
        return statistics.median(seconds for _, seconds in runs)

    with tempfile.TemporaryDirectory() as scratch:
        problems = training_files(options, Path(scratch))
        seconds = {g: [ours(files, g) for files in problems.values()] for g in options.grammar}
        peer = [peer_seconds(options.peer, files) for files in problems.values() if options.peer]
    columns = {f"{grammar} grammar, s": (found, ".4f") for grammar, found in seconds.items()}
    if peer:
        columns["peer, s"] = peer, ".4f"
        for grammar, found in seconds.items():
            columns[f"peer / {grammar}"] = [a / b for a, b in zip(peer, found, strict=True)], ",.1f"
    if not options.files:
        columns["Table 5, s"] = [PUBLISHED_SECONDS[name] for name in problems], ".1f"
    cells = [
        [title, *(format(value, form) for value in (*found, statistics.geometric_mean(found)))]
        for title, (found, form) in columns.items()
    ]
    rows = list(zip(["problem", *problems, "geometric mean"], *cells, strict=True))
    print_table("Time to learn, reading included", rows)


def challenge_problems(folder):
    """The files of each problem: by subfolder, or by the type that a loose file declares."""
    problems = defaultdict(list)
    for file in sorted(folder.rglob("*.json")):
        document = json.loads(file.read_bytes())
        if isinstance(document, dict) and "formatTemplate" in document:
            *folders, _ = file.relative_to(folder).parts
            folders = [name for name in folders if name not in ("train", "test")]
            problems["/".join(folders) or str(document.get("problemType", folder.name))].append(
                file
            )
    return problems or sys.exit(f"{folder} holds no file of the PTHG-21 challenge.")


def classified(name, files, grammar, show):
    """Hold out the largest third of the instances that have solutions, and learn on the rest."""
    instances = sorted(unwritten.read(files), key=lambda instance: instance.size)
    solved = [instance for instance in instances if len(instance.solutions)]
    training = solved[: max(1, len(solved) * 2 // 3)]
    model, seconds = timed(unwritten.learn, training or instances, grammar=grammar)
    if show:
        print(f"\n{name}, {grammar} grammar\n{model}")
    unseen = [i for i in instances if i not in training and any(i.examples())]
    roles = [role for i in unseen for role, examples in i.examples() for _ in range(len(examples))]
    verdicts = [verdict.valid for verdict in model.check(unseen)] if unseen else []
    counts = Counter(zip(roles, verdicts, strict=True))

    def share(role, valid):
        total = counts[role, True] + counts[role, False]
        return f"{counts[role, valid]:,} of {total:,}" if total else "-"

    judged = share("solution", True), share("non-solution", False), share("candidate", True)
    return [
        f"{len(training)} of {len(instances)}",
        str(len(model.rules)),
        f"{seconds:.2f}",
        *judged,
    ]


def pthg(options):
    heading = ["problem", "learned on", "rules", "seconds"]
    heading += ["solutions accepted", "non-solutions rejected", "unlabelled accepted"]
    for grammar in options.grammar:
        rows = [heading]
        for name, files in challenge_problems(options.folder).items():
            try:
                rows.append([name, *classified(name, files, grammar, options.show)])
            except unwritten.UnwrittenError as error:
                print(f"{name}: {error}", file=sys.stderr)
                rows.append([name, "refused", *["-"] * (len(heading) - 2)])
        print_table(f"PTHG-21 with the {grammar} grammar, on instances not learned from", rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    own = {run: commands.add_parser(run.__name__) for run in (tables, speed, pthg)}
    for run, command in own.items():
        command.set_defaults(run=run)
        command.add_argument("--grammar", choices=("paper", "full"), action="append")
        if run is not pthg:
            command.add_argument("--seed", type=int, default=0)
    own[tables].add_argument("--samples", type=int, default=100, help="from each model (100)")
    own[speed].add_argument("--peer", metavar="COMMAND", help="an outside learner to time")
    own[speed].add_argument(
        "--files", type=Path, metavar="FOLDER", help="use FOLDER/NAME/train/*.json, not our own"
    )
    own[speed].add_argument("--repeats", type=int, default=5, help="report the median of these (5)")
    own[pthg].add_argument("folder", type=Path)
    own[pthg].add_argument("--show", action="store_true", help="print the learned rules")
    options = parser.parse_args(arguments)
    options.grammar = options.grammar or ["paper", "full"]
    options.run(options)


if __name__ == "__main__":
    main()
