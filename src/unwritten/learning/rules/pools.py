"""Who has never been seen in which kind of place, where the cells of a schedule hold names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from unwritten.language.build import for_all
from unwritten.language.nodes import Among, Compare, Index, Label, Not, Param
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.grammar.views import itself
from unwritten.theory import Evidence, Rule

_UNLIKELY = 0.01
"""At most this likely, chance alone would have kept them all out of those places."""


def pools(survey: Survey, bits: float) -> Iterator[Rule]:
    """For each class of places, the people kept out of it. Newcomers may go anywhere."""
    variable = survey.variables[0]
    dims = survey.dims[variable.name]
    cell = itself(survey, variable).term
    for name, parameter in survey.parameters.items():
        axis = next((k for k, dim in enumerate(dims) if parameter.axes == (dim.name,)), None)
        if axis is None or parameter.derived or not (parameter.labels and variable.noun):
            continue
        seen = _names_by_class(survey, name, axis)
        everywhere = [person for people in seen.values() for person in people]
        for label, people in seen.items():
            absent = set(everywhere) - {*people, variable.off, *variable.inputs}
            share = sum(person in absent for person in everywhere) / len(everywhere)
            if (1 - share) ** len(people) < _UNLIKELY:
                never = Not(Among(cell, tuple(Label(variable.name, p) for p in sorted(absent))))
                here = Compare("==", Param(name, (Index(dims[axis].index),)), Label(name, label))
                evidence = Evidence(len(people), 0, round(share * len(people), 1), bits)
                yield Rule(for_all(never, tuple(dim.loop for dim in dims), here), evidence)


def _names_by_class(survey: Survey, name: str, axis: int) -> dict[str, list[str]]:
    seen: dict[str, list[str]] = defaultdict(list)
    for instance in survey.instances:
        variable, parameter = instance.variables[0], instance.parameters[name]
        examples, names = instance.solutions, np.array(variable.labels, object)
        known = np.ones(examples.values.shape, bool) if examples.open is None else ~examples.open
        for position, kind in enumerate(parameter.values.tolist()):
            cells = instance.cells_of(variable.name).take(position, axis).ravel()
            seen[(parameter.labels or ())[kind]] += names[
                examples.values[cells][known[cells]]
            ].tolist()
    return {label: people for label, people in seen.items() if people}
