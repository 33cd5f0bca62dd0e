"""How often the full grammar learns the exact model of a problem, judged at a size it never saw.

    python -m benchmarks.unseen [NAME ...] [--literature] [--seed S] [--keep FOLDER] [--show]

Each problem is learned from 25 solutions at each of four sizes. At a fifth size, the model must
accept 40 true solutions, and the solver must fail to find a solution of it that breaks a true rule.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import unwritten
from benchmarks import invented, literature
from unwritten.language.nodes import Not
from unwritten.solving.sampling import sample

PROBLEMS = invented.PROBLEMS | literature.PROBLEMS
TRAINING, TESTING = 25, 40


def write_instance(problem, size, count, path, seed):
    """An instance that has solutions, with some of them."""
    for attempt in range(20):
        parts = problem.make(size, np.random.default_rng([seed, size, attempt]))
        document = dict(zip(("variables", "parameters", "groups"), parts, strict=False))
        instance = unwritten.instance(**document)
        found = sample(formulas_of(problem, instance), instance, count, seed + size)
        if found.shape[1] >= 5:
            document["solutions"] = [instance.tensors(column) for column in found.T]
            path.write_text(json.dumps(document, default=lambda array: array.tolist()))
            return
    raise SystemExit(f"No instance of size {size} has solutions.")


def formulas_of(problem, instance):
    return [rule.formula for rule in unwritten.Model.blank(instance).add(*problem.rules).rules]


def judge(name, folder, seed):
    """The model, the seconds that it took, its recall, and the true rules that it lets break."""
    problem = PROBLEMS[name]
    *training, unseen = files = [folder / f"{name}-{seed}-{n}.json" for n in problem.sizes]
    for size, path in zip(problem.sizes, files, strict=True):
        if not path.exists():
            write_instance(problem, size, TESTING if path == unseen else TRAINING, path, seed)
    started = time.process_time()
    model = unwritten.learn(training, seed=seed)
    seconds = time.process_time() - started
    recall = statistics.mean(verdict.valid for verdict in model.check(unseen))
    (instance,) = unwritten.read(unseen)
    learned = [rule.formula for rule in model.rules]
    missed = [
        text
        for text, true in zip(problem.rules, formulas_of(problem, instance), strict=True)
        if sample([*learned, Not(true)], instance, 1, seed, effort=0.2).size
    ]
    return model, seconds, recall, missed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--literature", action="store_true", help="not the invented problems")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the instances between runs")
    parser.add_argument("--show", action="store_true", help="print the rules of exact models too")
    options = parser.parse_args()
    times, warned = [], {True: [], False: []}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in options.names or (literature if options.literature else invented).PROBLEMS:
            model, seconds, recall, missed = judge(name, folder, options.seed)
            right = recall == 1 and not missed
            times.append(seconds)
            warned[right].append(bool(model.theory.unexplained))
            counts = f"{len(model.rules)} rules for {len(PROBLEMS[name].rules)}"
            verdict = "exact" if right else "WRONG"
            print(
                f"{verdict}  {name:<24}recall {recall:4.0%}  {counts}  {seconds:.2f} s", flush=True
            )
            if options.show or not right or model.theory.unexplained:
                print(*(f"    {rule.text}\n" for rule in model.rules), sep="", end="")
                print(*(f"    missed: {text}\n" for text in missed), sep="", end="")
                print(*(f"    {text}\n" for text in model.theory.unexplained), sep="", end="")
    for right, name in ((True, "exact"), (False, "other")):
        print(f"{sum(warned[right])} of {len(warned[right])} {name} models say unexplained")
    exact = len(warned[True])
    print(f"{exact} of {len(times)} exact; geometric mean {statistics.geometric_mean(times):.2f} s")


if __name__ == "__main__":
    main()
