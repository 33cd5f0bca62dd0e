"""Small instances, and what the tests ask of a model."""

from itertools import product

import numpy as np

import unwritten
from unwritten.language.printer import to_text


def tensor(solutions, low, high, **more):
    """An instance with one variable, `x`."""
    solutions = np.asarray(solutions)
    declared = {"shape": list(solutions.shape[1:]), "min": low, "max": high}
    return unwritten.instance({"x": declared}, solutions=solutions, **more)


def groups_of(*groups):
    return [[["x", *np.atleast_1d(cell).tolist()] for cell in group] for group in groups]


def texts(model, rules=None):
    rules = model.theory.rules if rules is None else rules
    return [to_text(rule.formula, model.theory.signature) for rule in rules]


def everything(shape, low, high):
    values = product(range(low, high + 1), repeat=int(np.prod(shape)))
    return np.array(list(values)).reshape(-1, *shape)


def accepted(model, assignments, low, high, **more):
    return np.array([v.valid for v in model.check(tensor(assignments, low, high, **more))])


def where(test, assignments):
    return assignments[[bool(test(x)) for x in assignments]]


def some(assignments, count, seed=0):
    rng = np.random.default_rng(seed)
    return assignments[rng.choice(len(assignments), min(count, len(assignments)), replace=False)]
