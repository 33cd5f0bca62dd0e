"""The three methods beside scikit-learn's tree, boosting and MLP, on planted programs.

    python -m benchmarks.designs noisy    2,000 rows, 5% of the labels wrong
    python -m benchmarks.designs small    500 clean rows
    python -m benchmarks.designs tiny     16 clean rows, which the exact method can take
    python -m benchmarks.designs growth   the default's time on ten and a hundred times the rows

Error is measured on 10,000 new rows with true labels. Size counts the numbers and literals that
a reader would have to take in. Time is CPU time on one thread, and for programs includes the
fit that measures their held-out accuracy.
"""

import argparse
import time
import warnings
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.planted import FAMILIES, plant
from unwritten import InputError
from unwritten.classifier import ProgramClassifier
from unwritten.language.nodes import Const, Var
from unwritten.language.trees import descendants

UNSEEN_ROWS = 10_000


def program_size(fitted):
    nodes = [node for p in fitted.model_.theory.preferences for node in descendants(p.term)]
    return len(fitted.model_.preferences) + sum(isinstance(node, Const | Var) for node in nodes)


def tree():
    """A tree pruned by cross-validation, since a full one learns the wrong labels by heart."""
    prunings = {"ccp_alpha": [0, 0.001, 0.003, 0.01]}
    return GridSearchCV(DecisionTreeClassifier(random_state=0), prunings, cv=3)


def tree_size(nodes):
    """A column and a bound for each split, and a value for each leaf."""
    return 3 * (nodes // 2) + 1


LEARNERS = {
    "search": (ProgramClassifier, program_size),
    "two-step": (lambda: ProgramClassifier("two-step"), program_size),
    "two-step, hamming": (lambda: ProgramClassifier("two-step", loss="hamming"), program_size),
    "two-step, polynomial": (lambda: ProgramClassifier("two-step", polynomial=True), program_size),
    "exact": (lambda: ProgramClassifier("exact"), program_size),
    "tree": (tree, lambda fitted: tree_size(fitted.best_estimator_.tree_.node_count)),
    "boosting": (
        lambda: HistGradientBoostingClassifier(random_state=0),
        lambda fitted: sum(tree_size(len(one.nodes)) for [one] in fitted._predictors),
    ),
    "mlp": (
        lambda: make_pipeline(StandardScaler(), MLPClassifier((64, 64), random_state=0)),
        lambda fitted: sum(part.size for part in fitted[-1].coefs_ + fitted[-1].intercepts_),
    ),
}


class Setting(NamedTuple):
    rows: int
    noise: float
    families: tuple[str, ...] = tuple(FAMILIES)
    learners: tuple[str, ...] = tuple(name for name in LEARNERS if name != "exact")


SETTINGS = {
    "noisy": Setting(2000, 0.05),
    "small": Setting(500, 0.0),
    "tiny": Setting(16, 0.0, ("box", "xor"), ("search", "two-step", "exact", "tree", "mlp")),
}


class Score(NamedTuple):
    error: float
    size: float
    seconds: float


def measure(learner, family, seed, rows, noise):
    random = np.random.default_rng([seed, *family.encode()])
    truth = plant(FAMILIES[family], random)
    unseen, training = truth.sample(UNSEEN_ROWS, random), truth.sample(rows, random, noise)
    make, size_of = LEARNERS[learner]
    started = time.process_time()
    try:
        fitted = make().fit(np.hstack([training.reals, training.flags]), training.good)
    except InputError:
        return Score(np.nan, np.nan, time.process_time() - started)
    seconds = time.process_time() - started
    wrong = fitted.predict(np.hstack([unseen.reals, unseen.flags])) != unseen.good
    return Score(wrong.mean(), size_of(fitted), seconds)


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def compare(setting, seeds):
    line("Family", *setting.learners)
    line(*["---"] * (len(setting.learners) + 1))
    scores = []
    for family in setting.families:
        runs = [
            [measure(name, family, seed, setting.rows, setting.noise) for name in setting.learners]
            for seed in seeds
        ]
        line(family, *(f"{error:.1%}" for error in np.nanmean(runs, axis=0)[:, 0]))
        scores += runs
    errors, sizes, seconds = np.nanmean(scores, axis=0).T
    line("Mean error", *(f"{error:.2%}" for error in errors))
    line("Worst error", *(f"{error:.1%}" for error in np.nanmax(scores, axis=0)[:, 0]))
    line("Mean size", *(f"{size:,.0f}" for size in sizes))
    line("Mean seconds", *(f"{value:.2f}" for value in seconds))
    if "boosting" in setting.learners:
        boosting = seconds[setting.learners.index("boosting")]
        line("Times boosting's", *(f"{value / boosting:.1f}" for value in seconds))
    if (refusals := np.isnan(scores)[:, :, 0].sum(axis=0)).any():
        line("Refused", *(f"{count} of {len(scores)}" for count in refusals))


def growth(families, seeds):
    counts = (2000, 20_000, 200_000)
    line("Family", *(f"{rows:,} rows" for rows in counts))
    line(*["---"] * (len(counts) + 1))
    table = []
    for family in families:
        runs = [[measure("search", family, s, rows, 0.05) for rows in counts] for s in seeds]
        table.append(np.mean(runs, axis=0))
        line(family, *(f"{error:.2%} in {seconds:.1f} s" for error, _, seconds in table[-1]))
    seconds = np.mean(table, axis=0)[:, 2]
    line("Times the first", *(f"{value / seconds[0]:.1f}" for value in seconds))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("setting", choices=[*SETTINGS, "growth"])
    parser.add_argument("--seeds", type=int, default=3, help="problems of each family")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--families", nargs="+", choices=FAMILIES)
    parser.add_argument("--learners", nargs="+", choices=LEARNERS)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        # The first fit pays for the imports.
        measure("search", "box", 0, 100, 0)
        if options.setting == "growth":
            return growth(options.families or FAMILIES, seeds)
        chosen = {key: vars(options)[key] for key in ("families", "learners") if vars(options)[key]}
        return compare(SETTINGS[options.setting]._replace(**chosen), seeds)


if __name__ == "__main__":
    main()
