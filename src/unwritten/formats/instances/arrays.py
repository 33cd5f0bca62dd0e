"""Examples that come as NumPy arrays, nested lists, or dicts of either."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.errors import InputError
from unwritten.evaluation.wording import counted
from unwritten.formats.instances.documents import to_statement
from unwritten.formats.instances.stacks import to_array
from unwritten.formats.instances.statement import Stack, Statement
from unwritten.language.signature import Signature


def array_statements(sources: Sequence[Any], signature: Signature | None) -> list[Statement]:
    """An array holds the examples of one size along its first axis, or is one example.

    A model's signature tells which. Without one, several arrays of one shape are each an example,
    as are arrays that have no axis to spare.
    """
    names = [symbol.name for symbol in signature.variables] if signature else ["x"]
    stacks = [_named(source, names, k) for k, source in enumerate(sources)]
    shapes = [{name: array.shape for name, array in stack.items()} for stack in stacks]
    alike = len(stacks) > 1 and all(shape == shapes[0] for shape in shapes)
    if alike and (signature is None or _spare_axes(stacks[0], signature, True) <= 0):
        stacks = [{name: np.stack([stack[name] for stack in stacks]) for name in stacks[0]}]
    if signature or not alike:
        stacks = [
            s if _spare_axes(s, signature) else {name: array[None] for name, array in s.items()}
            for s in stacks
        ]
    statements = []
    for k, stack in enumerate(stacks):
        source = "the array" if len(stacks) == 1 else f"array {k + 1}"
        statement = to_statement({"solutions": stack}, source)
        if signature is not None:
            statement = replace(statement, solutions={}, candidates=statement.solutions)
        statements.append(statement)
    return statements


def _named(source: Any, names: list[str], k: int) -> Stack:
    if not isinstance(source, Mapping):
        if len(names) != 1:
            raise InputError(f"Give a dict with an array for each of: {', '.join(names)}.")
        source = {names[0]: source}
    if not source:
        raise InputError(f"Source {k + 1} is an empty dict.")
    return {str(name): to_array(values, f"array {name}") for name, values in source.items()}


def _spare_axes(stack: Stack, signature: Signature | None, in_parts: bool = False) -> int:
    """0 for one example, 1 for several, and -1 for a row of one."""
    for name, array in stack.items():
        if signature and (symbol := signature.get(name)):
            spare = array.ndim - len(symbol.axes)
            if abs(spare) > 1 or (spare < 0 and not in_parts):
                raise InputError(
                    f"The array {name} has the shape {list(array.shape)}, but an example has "
                    f"{counted(len(symbol.axes), 'dimension')}."
                )
            return spare
    ranks = [array.ndim for array in stack.values()]
    return int(min(ranks) > 0 and max(ranks) > 1)
