"""Parameters from plain data: numbers, arrays, text, and tables of records."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.data.instance import Instance, Parameter
from unwritten.errors import InputError
from unwritten.formats.instances.stacks import to_array
from unwritten.formats.instances.statement import Statement
from unwritten.formats.instances.variables import in_order, label_of, number_of
from unwritten.formats.json_text import typed
from unwritten.language.signature import Signature, Symbol


def to_parameters(statement: Statement, known: Signature) -> dict[str, Parameter]:
    """A table becomes a parameter for each column, named `table.column`."""
    parameters: dict[str, Parameter] = {}
    for key, content in statement.parameters.items():
        for name, value in _flattened(key, content, known, statement.source):
            where = f"{statement.source}, parameter {name}"
            while name in statement.variables or name in parameters:
                name += "_data"
            parameters[name] = _parameter(name, value, known.get(name), where)
    return parameters


def with_columns(instance: Instance, known: Signature) -> Instance:
    """An instance that was made alone, with the columns that its empty tables have elsewhere."""
    parameters = dict(instance.parameters)
    for name, parameter in instance.parameters.items():
        if not parameter.values.size and (columns := _columns(name, known)):
            del parameters[name]
            parameters |= {c: _parameter(c, [], known[c], instance.source) for c in columns}
    same = parameters.keys() == instance.parameters.keys()
    return instance if same else replace(instance, parameters=parameters)


def _columns(table: str, known: Signature) -> list[str]:
    """An empty table shows no columns of its own."""
    return [symbol.name for symbol in known.symbols if symbol.name.startswith(f"{table}.")]


def _flattened(name: str, value: Any, known: Signature, source: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple) and value and all(isinstance(row, Mapping) for row in value):
        # The order of keys in JSON means nothing, so it must not decide the order of columns.
        columns = sorted({column for row in value for column in row})
        for k, row in enumerate(value):
            if missing := [column for column in columns if column not in row]:
                raise InputError(f"{source}, parameter {name}: row {k} lacks {missing[0]}.")
        value = {column: [row[column] for row in value] for column in columns}
    elif isinstance(value, list) and not value:
        value = {column[len(name) + 1 :]: [] for column in _columns(name, known)} or value
    if isinstance(value, Mapping) and value.keys() != {"values", "axes"}:
        for key, part in value.items():
            yield from _flattened(f"{name}.{key}", part, known, source)
    else:
        yield name, value


def _parameter(name: str, value: Any, known: Symbol | None, where: str) -> Parameter:
    axes: tuple[str | None, ...] = ()
    if isinstance(value, Mapping):
        value, axes = value["values"], typed(value["axes"], tuple[str | None, ...], where)
    array, labels = to_array(value, where), None
    if axes and len(axes) != array.ndim:
        raise InputError(f"{where} names {len(axes)} axes, but has {array.ndim}.")
    if array.dtype == object:
        entries = array.ravel().tolist()
        if None in entries:
            raise InputError(f"{where} holds null. A parameter must be known in full.")
        numbers = np.array([number_of(entry) for entry in entries]).reshape(array.shape)
        if not (known.labels if known else np.isnan(numbers).any()):
            array = numbers
        else:
            texts = list(map(label_of, entries))
            labels = tuple(dict.fromkeys((*((known and known.labels) or ()), *in_order(texts))))
            codes = {label: k for k, label in enumerate(labels)}
            array = np.array([codes[text] for text in texts], int).reshape(array.shape)
    if not np.isfinite(array).all():
        raise InputError(f"{where} must hold finite numbers.")
    real = (known and known.real) or (array % 1 != 0).any()
    if not real:
        to_array([int(np.abs(array * 1.0).max(initial=0))], where)
    return Parameter(name, array.astype(np.float64 if real else np.int64), axes, labels)
