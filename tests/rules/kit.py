"""Tiny problems whose solutions can all be listed, and wards drawn from known rules."""

import datetime as dt
from itertools import product

import numpy as np

import unwritten
from tests.sheets.kit import grid, save


def every(shape, values):
    return np.array(list(product(values, repeat=int(np.prod(shape))))).reshape(-1, *shape)


def listed(shape, values, holds, count=25, seed=0, name="x", **more):
    """An instance with some of the assignments that meet a condition, chosen evenly."""
    good = [x for x in every(shape, values) if holds(x)]
    chosen = np.random.default_rng(seed).permutation(len(good))[:count]
    return stated(shape, values, [good[k] for k in chosen], name, **more)


def stated(shape, values, solutions=(), name="x", **more):
    declared = {name: {"shape": list(shape), "min": min(values), "max": max(values)}}
    return unwritten.instance(declared, solutions=[{name: x} for x in solutions], **more)


def agrees(model, shape, values, holds, name="x", **more):
    """Whether the model accepts exactly the assignments that meet the condition."""
    xs = every(shape, values)
    verdicts = model.check(stated(shape, values, (), name, candidates={name: xs}, **more))
    return [verdict.valid for verdict in verdicts] == [bool(holds(x)) for x in xs]


def permutations(n, count, rng):
    return [rng.permutation(n) for _ in range(count)]


def texts(sentences):
    return [sentence.text for sentence in sentences]


def blank_month(path, people, days=28, first=dt.date(2027, 3, 1), codes="EL"):
    dates = [first + dt.timedelta(k) for k in range(days)]
    rows = {f"Nurse {chr(65 + k)}": ["?"] * days for k in range(people)}
    for row, code in zip(rows.values(), codes, strict=False):
        row[0] = code
    return save(path, grid(rows, dates))


def rostered(path, rules, people, seed=0, codes="EL", **reading):
    """A month that keeps some rules, written to `path`."""
    blank = blank_month(path.with_name("blank.csv"), people, codes=codes)
    model = unwritten.Model.blank(blank, **reading).add(*rules)
    model.solve(blank, seed=seed, **reading).save(path)
    return path
