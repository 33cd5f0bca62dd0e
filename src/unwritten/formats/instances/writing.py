"""Answers as an instance file: the one they came from, or a new one for any instance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.errors import InputError
from unwritten.formats.instances.statement import Statement
from unwritten.formats.instances.variables import label_of
from unwritten.formats.json_text import laid_out


@dataclass(frozen=True, eq=False)
class JsonOrigin:
    """An instance file or a PTHG-21 file. It comes back with the answers as its only examples."""

    instance: Instance
    statement: Statement

    def locate(self, cell: int, example: int) -> str | None:
        return None

    def write(self, answers: Examples, suffix: str) -> list[bytes]:
        require_json(self.instance.source, suffix)
        solutions = _nested(self.instance, answers)
        for variable in self.instance.variables:
            declared = self.statement.variables[variable.name].values
            if variable.labels and declared:
                spelled = np.frompyfunc({label_of(v): v for v in declared}.get, 1, 1)
                for solution in solutions:
                    values = np.asarray(spelled(solution[variable.name]))
                    solution[variable.name] = values.tolist()
        return [laid_out({**(self.statement.frame or {}), "solutions": solutions})]


def require_json(source: str, suffix: str) -> None:
    if suffix.lower() not in (".json", ""):
        raise InputError(f"Answers to {source} are JSON. Name a .json file.")


def to_document(instance: Instance) -> dict[str, Any]:
    """Any instance as the members of an instance file."""
    document = {
        "variables": {variable.name: _declaration(variable) for variable in instance.variables},
        "members": dict(instance.members),
        "parameters": {name: _content(p) for name, p in instance.parameters.items()},
        "groups": {
            name: [[[v.name, *at] for v, at in map(instance.position, group)] for group in groups]
            for name, groups in instance.groups.items()
        },
        "given": _nested(instance, instance.given)[0] if instance.given else {},
        "solutions": _nested(instance, instance.solutions),
        "non_solutions": _nested(instance, instance.non_solutions),
        "candidates": _nested(instance, instance.candidates),
    }
    return {key: value for key, value in document.items() if value}


def tensors_of(instance: Instance, examples: Examples, position: int) -> dict[str, Array]:
    """One example as an array for each variable, with `None` in its open cells."""
    tensors = instance.tensors(examples.values[:, position])
    if examples.open is not None:
        for name, values in tensors.items():
            if (unknown := examples.open[instance.cells_of(name), position]).any():
                tensors[name] = values.astype(object)
                tensors[name][unknown] = None
    return tensors


def _nested(instance: Instance, examples: Examples) -> list[dict[str, Any]]:
    return [
        {name: values.tolist() for name, values in tensors_of(instance, examples, k).items()}
        for k in range(len(examples))
    ]


def _declaration(variable: Variable) -> dict[str, Any]:
    declared: dict[str, Any] = {"shape": variable.shape}
    if any(variable.axes):
        declared["axes"] = variable.axes
    if variable.labels:
        return declared | {"values": variable.labels}
    low, high = variable.cell_domains or (variable.low, variable.high)
    return declared | {"min": np.asarray(low).tolist(), "max": np.asarray(high).tolist()}


def _content(parameter: Parameter) -> Any:
    values = np.array(parameter.labels)[parameter.values] if parameter.labels else parameter.values
    listed = values.tolist()
    return {"values": listed, "axes": parameter.axes} if any(parameter.axes) else listed
