"""Tiny models, and their solutions by brute force."""

from itertools import product

import numpy as np

import unwritten
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.parser import parse_formula, parse_term
from unwritten.theory import Preference, Rule, Theory, Usual

QUEENS = [f"alldifferent(x[i]{step} for i in indices(x))" for step in ("", " + i", " - i")]
LATIN = [
    "all(alldifferent(x[i, j] for j in indices(x)) for i in indices(x))",
    "all(alldifferent(x[i, j] for i in indices(x)) for j in indices(x))",
]
CODES = ("off", "D", "N")


def numbers(shape, low, high, *others, **parameters):
    """An instance with the variable `x`."""
    named = {name: Parameter(name, np.array(values)) for name, values in parameters.items()}
    return Instance((Variable("x", shape, low, high), *others), named)


def partly(cells):
    """One example, open where it holds `None`."""
    flat = np.array(cells, object).reshape(-1, 1)
    unknown = np.equal(flat, None)
    filler = next((value for value in flat.flat if value is not None), 0)
    return Examples(np.where(unknown, filler, flat).astype(np.int8), unknown)


def ward(**rows):
    """A sheet: for each nurse a text with D, N, `-` for a day off and `?`."""
    cells = [[None if code == "?" else "-DN".index(code) for code in row] for row in rows.values()]
    shift = Variable("shift", np.shape(cells), 0, 2, ("nurse", "day"), CODES, off="off")
    return Instance((shift,), members={"nurse": tuple(rows)}, solutions=partly(cells), drafts=True)


def rows_of(answer):
    return ["".join(row).replace("off", "-") for row in answer["shift"]]


def model_of(instance, *rules, usual=(), prefer=None):
    signature = instance.signature
    hard, soft = (
        tuple(Rule(parse_formula(text, signature)) for text in texts) for texts in (rules, usual)
    )
    preferences = (Preference(w, parse_term(text, signature)) for text, w in (prefer or {}).items())
    return unwritten.Model(
        Theory(signature, hard, tuple(preferences), usual=tuple(Usual(r.formula) for r in soft))
    )


def everything(instance):
    """All assignments, as cells x assignments."""
    domains = (range(low, high + 1) for low, high in np.transpose(instance.domains).tolist())
    return np.array(list(product(*domains)), instance.dtype).T.copy()


def judged(model, instance, values):
    return Verdicts(model.theory, instance, Examples(values))


def solutions_of(model, instance):
    values = everything(instance)
    return values[:, judged(model, instance, values).valid]


def as_set(values):
    return set(map(tuple, values.T.tolist()))
