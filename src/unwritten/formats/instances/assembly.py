"""Turn statements into instances that agree with each other, or with a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from unwritten import limits
from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Groups, Instance
from unwritten.data.naming import cell_name
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.instances.parameters import to_parameters
from unwritten.formats.instances.statement import Stack, Statement
from unwritten.formats.instances.variables import in_order, label_of, stored, to_variable
from unwritten.formats.instances.writing import JsonOrigin
from unwritten.language.signature import Signature, Symbol


def to_instances(statements: Sequence[Statement], signature: Signature | None) -> list[Instance]:
    """Without a signature, labels that nobody declared are those of all the statements."""
    known = signature or Signature()
    if signature is None and len(statements) > 1:
        known = _pooled([_bare(statement, known) for statement in statements])
    return [_filled(_bare(statement, known), statement) for statement in statements]


def _pooled(instances: list[Instance]) -> Signature:
    symbols: dict[str, Symbol] = {}
    for symbol in (s for instance in instances for s in instance.signature.symbols):
        earlier = symbols.get(symbol.name, symbol)
        labels = in_order((*(earlier.labels or ()), *(symbol.labels or ()))) or None
        real = earlier.real or symbol.real
        symbols[symbol.name] = structs.replace(earlier, labels=labels, real=real)
    return Signature(tuple(symbols.values()))


def _bare(statement: Statement, known: Signature) -> Instance:
    """The instance without its examples."""
    source = statement.source
    if not statement.variables:
        raise InputError(f'{source} has neither "variables" nor examples to infer them from.')
    for name in (*statement.variables, *statement.parameters, *statement.groups):
        if not name.strip():
            raise InputError(f"{source}: each variable, parameter and group needs a name.")
    # Cells are numbered through the variables, so every file takes them in one order.
    order = {symbol.name: k for k, symbol in enumerate(known.variables)}
    names = sorted(statement.variables, key=lambda name: order.get(name, len(order)))
    variables = tuple(to_variable(statement, name, known.get(name)) for name in names)
    instance = Instance(variables, to_parameters(statement, known), source=source)
    if instance.size > limits.INSTANCE_CELLS:
        raise TooLargeError(f"{source} has more than {limits.INSTANCE_CELLS:,} cells.")
    lengths = {(a, n) for v in variables for a, n in zip(v.axes, v.shape, strict=False) if a}
    for axis, length in sorted(lengths):
        if len(members := statement.members.get(axis, range(length))) != length:
            raise InputError(f"{source} lists {len(members)} members of {axis}, not {length}.")
    groups = {}
    for name, lists in statement.groups.items():
        if name in instance.named or name in instance.parameters:
            raise InputError(f"{source}: the groups {name} need a name that is not in use.")
        groups[name] = Groups.of(
            [_cells(instance, group, f"{source}, {name}[{k}]") for k, group in enumerate(lists)]
        )
    for axis_name in {axis.name for axis in statement.axes} - {axis for axis, _ in lengths}:
        raise InputError(f'{source}, axes: no variable has "{axis_name}" among its "axes".')
    members_of, notes = statement.members, statement.notes
    return replace(instance, groups=groups, members=members_of, notes=notes, axes=statement.axes)


def _cells(instance: Instance, group: list[Any], where: str) -> list[int]:
    if not group:
        raise InputError(f"{where} is a group that names no cell.")
    cells = []
    for cell in group:
        name, *index = cell if isinstance(cell, list | tuple) and cell else [cell]
        variable = instance.named.get(name) if isinstance(name, str) else None
        if variable is None:
            known = ", ".join(instance.named)
            raise InputError(
                f"{where}: {cell} names no cell. Write [variable, index, ...] with one of: {known}."
            )
        shape, flat = variable.shape, 0
        for k, length in zip(index, shape, strict=False):
            inside = isinstance(k, int | float) and 0 <= k < length and k % 1 == 0
            flat = flat * length + int(k) if inside and flat >= 0 else -1
        if flat < 0 or len(index) != len(shape):
            raise InputError(
                f"{where}: {cell} names no cell. {name} has the shape {list(shape)}, "
                "and indices count from 0."
            )
        cells.append(instance.offsets[variable.name] + flat)
    return cells


def _filled(instance: Instance, statement: Statement) -> Instance:
    given = _examples(instance, statement.given) if statement.given else None
    for (cell, _), text in given.strays.items() if given else ():
        name = cell_name(instance, cell)
        raise InputError(f"{instance.source}: {name} is given as {text}, outside its domain.")
    return replace(
        instance,
        given=given,
        solutions=_examples(instance, statement.solutions),
        non_solutions=_examples(instance, statement.non_solutions),
        candidates=_examples(instance, statement.candidates),
        origin=None if statement.frame is None else JsonOrigin(instance, statement),
    )


def _examples(instance: Instance, stack: Stack) -> Examples:
    if not stack:
        return NO_EXAMPLES
    count = len(next(iter(stack.values())))
    values = np.empty((instance.size, count), instance.dtype)
    unknown = np.ones(values.shape, bool)
    strays: dict[tuple[int, int], str] = {}
    for variable in instance.variables:
        first = instance.offsets[variable.name]
        rows = slice(first, first + variable.size)
        if variable.name not in stack:
            values[rows] = instance.domains[0][rows, None]
            continue
        written = stack[variable.name]
        safe, blank, astray = (part.reshape(count, -1) for part in stored(variable, written))
        values[rows], unknown[rows] = safe.T, (blank | astray).T
        for example, cell in np.argwhere(astray).tolist() if astray.any() else ():
            strays[first + cell, example] = label_of(written.flat[example * variable.size + cell])
    return Examples(values, unknown if unknown.any() else None, strays)
