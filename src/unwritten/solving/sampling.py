"""Assignments drawn by chance from those that meet some formulas."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.language.nodes import Node
from unwritten.solving.drafts import choices, given_of, keeping
from unwritten.solving.sat.formulation import Column, Formulation
from unwritten.solving.sat.search import Searcher


def sample(
    formulas: Iterable[Node],
    instance: Instance,
    count: int,
    seed: int = 0,
    effort: float = 1.0,
    distinct: bool = True,
) -> Array:
    """Up to `count` assignments that meet the formulas and the given cells, as cells x found.

    Each search sets out from a random point and may take `effort`, in the solver's deterministic
    seconds, so one seed always gives the same. The first search that fails ends the drawing.
    """
    options = keeping(given_of(instance), choices(instance, inputs=True))
    problem = Formulation(instance, options, Searcher(seed))
    constraints = [c for formula in formulas for c in problem.require(problem.places(formula))]
    engines = problem.engines(constraints)
    found: list[Column] = []
    while len(found) < count and (column := problem.find(engines, effort).column) is not None:
        if distinct and column in found:
            constraints += problem.unlike(column, 1)
            engines = problem.engines(constraints)
        else:
            found.append(column)
    return np.array(found, instance.dtype).reshape(len(found), instance.size).T.copy()
