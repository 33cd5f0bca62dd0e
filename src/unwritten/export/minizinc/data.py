"""The data that the MiniZinc model needs for one instance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.export.minizinc.dialect import MiniZinc
from unwritten.export.setting import Setting
from unwritten.export.text import comment, paragraphs
from unwritten.formats.dzn.writing import assignment, listing
from unwritten.language.labels import places_among
from unwritten.language.signature import Symbol
from unwritten.theory import Theory


def to_dzn(theory: Theory, setting: Setting) -> str:
    dialect, instance = MiniZinc(theory), setting.instance
    interface, names = dialect.interface, dialect.names
    sizes = [f"{name} = {length};" for name, length in interface.lengths_in(instance).items()]
    members = [
        comment("%", f"{dialect.sets[axis]}: {', '.join(instance.members[axis.noun])}")
        for axis in interface.lengths
        if axis.noun is not None and axis.noun in instance.members
    ]
    labels = {
        symbol.name: [dialect.label(symbol.name, t) for t in interface.labels_in(instance, symbol)]
        for symbol in interface.labelled
    }
    parameters = []
    for symbol in interface.parameters:
        values = instance.parameters[symbol.name].values
        if symbol.labels is not None:
            values = np.asarray(np.array(labels[symbol.name], object)[values])
        elif values.dtype.kind == "f" and not symbol.real:
            raise InputError(
                f"{instance.source}: {symbol.name} holds fractions, "
                "but the MiniZinc model has whole numbers there."
            )
        parameters.append(assignment(names.symbol(symbol.name), values))
    for pair, table in interface.recodings.items():
        lists = (interface.labels_in(instance, theory.signature[name]) for name in pair)
        parameters.append(assignment(names.symbol(table), np.array(places_among(*lists), int)))
    return paragraphs(
        [
            sizes + members,
            [listing(dialect.enums[name], "{}", texts) for name, texts in labels.items()],
            parameters,
            *(_variable(dialect, setting, s, labels.get(s.name)) for s in interface.variables),
            *(_groups(dialect, setting, symbol.name) for symbol in interface.groups),
        ]
    )


def _variable(
    dialect: MiniZinc, setting: Setting, symbol: Symbol, labels: list[str] | None
) -> Iterator[str]:
    variable, names = setting.instance.named[symbol.name], dialect.names
    number = float if symbol.real else int

    def shown(value: float) -> str:
        return labels[int(value)] if labels else repr(number(value))

    if labels is None:
        yield f"{names.part(symbol.name, 'lowest')} = {shown(variable.low)};"
        yield f"{names.part(symbol.name, 'highest')} = {shown(variable.high)};"
    if narrowed := setting.narrowed(symbol.name):
        cells, cell = np.full(variable.shape, "_", object), names.index("cell")
        for index, (low, high) in narrowed.items():
            within = f"let {{var {shown(low)}..{shown(high)}: {cell}}} in {cell}"
            cells[index] = shown(low) if low == high else f"({within})"
        yield assignment(names.symbol(symbol.name), cells)
    if symbol.inputs:
        entered = np.where(setting.entered(symbol.name), "true", "false")
        yield assignment(names.part(symbol.name, "entered"), entered)


def _groups(dialect: MiniZinc, setting: Setting, name: str) -> Iterator[str]:
    instance, interface = setting.instance, dialect.interface
    groups = instance.groups[name]
    # The model lists its variables in its own order, which need not be the instance's.
    order = np.concatenate([instance.cells_of(s.name).ravel() for s in interface.variables])
    places = np.zeros(instance.size, int)
    places[order] = np.arange(len(order)) + 1
    if not places[groups.cells].all():
        raise InputError(f"{instance.source}: {name} names a variable that the model lacks.")
    parts: dict[str, Array] = {
        "size": np.diff(groups.starts),
        "start": groups.starts[:-1],
        "cells": places[groups.cells],
    }
    for axis in (axis for owner, axis in interface.positions if owner == name):
        indices = (instance.position(cell)[1] for cell in groups.cells.tolist())
        parts[f"axis{axis + 1}"] = np.array(
            [at[axis] + 1 if at[axis:] else 0 for at in indices], int
        )
    for role, values in parts.items():
        yield assignment(dialect.names.part(name, role), values)
