"""Answers as .dzn files, written as the examples were."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats.dzn.names import identifiers, written
from unwritten.formats.dzn.tensors import Form
from unwritten.formats.dzn.writing import assignment
from unwritten.formats.instances.writing import to_document
from unwritten.formats.json_text import laid_out


@dataclass(frozen=True, eq=False)
class DznOrigin:
    """Each answer becomes a file like the examples."""

    instance: Instance
    data: str
    """What the file held beside its variables."""
    spelt: Mapping[str, str]
    forms: Mapping[str, Form]

    def locate(self, cell: int, example: int) -> str | None:
        return None

    def write(self, answers: Examples, suffix: str) -> list[bytes]:
        if suffix.lower() == ".json":
            return [laid_out(to_document(replace(self.instance, solutions=answers)))]
        if suffix.lower() not in (".dzn", ""):
            raise InputError(f"Answers to {self.instance.source} need a .dzn or a .json file.")
        return [self._one(column).encode() for column in answers.values.T]

    def _one(self, column: Array) -> str:
        names, lines = identifiers(self.instance.signature), []
        for variable in self.instance.variables:
            name, form = variable.name, self.forms.get(variable.name)
            values = np.asarray(
                column[self.instance.cells_of(name)], float if variable.real else int
            )
            if form and form.universe is not None:
                members = [written(m) if isinstance(m, str) else str(m) for m in form.universe]
                rows = values.reshape(-1, len(members)).tolist()
                sets = [f"{{{', '.join(compress(members, row))}}}" for row in rows]
                values = np.array(sets).reshape(values.shape[:-1])
            elif form and bool in form.kinds:
                values = np.where(values, "true", "false")
            elif variable.labels:
                labels = (form and form.enumeration) or [
                    names.label(name, t) for t in variable.labels
                ]
                values = np.asarray(np.array(list(map(written, labels)))[values])
            spelt = self.spelt.get(name) or names.symbol(name)
            lines.append(assignment(written(spelt), values, form.firsts if form else ()))
        return self.data + "\n".join(lines) + "\n"
