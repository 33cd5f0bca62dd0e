"""The values that files give one name, as arrays. A set becomes a 0 or 1 for each member."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.dzn.syntax import Assignment, Entry, Members
from unwritten.formats.instances.stacks import to_array


@dataclass(frozen=True)
class Form:
    """How the values of one name are written, so that answers can be written alike."""

    firsts: tuple[int, ...]
    kinds: frozenset[type]
    universe: Members | None
    """For sets, what the last axis runs over."""
    enumeration: tuple[str, ...] | None
    """For names, the enumeration that they come from."""


def stacked(
    name: str,
    assignments: Sequence[Assignment],
    enumerations: Sequence[tuple[str, ...]],
    labels: Mapping[str, str],
) -> tuple[Array, Form]:
    """The first axis runs over the assignments. `labels` gives the text for an identifier."""
    first = assignments[0]
    shape = first.value.shape
    for value, place, _ in assignments:
        if value.shape != shape:
            raise InputError(
                f"{place}: {name} has the shape {list(value.shape)}, "
                f"but {list(shape)} in {first.place}."
            )
    entries = [entry for assignment in assignments for entry in assignment.value.entries]
    kinds = frozenset(map(type, entries))
    sets = [entry for entry in entries if isinstance(entry, tuple | range)] if kinds & _SETS else []
    written = {member for members in sets for member in members} if sets else set(entries)
    texts = (
        sorted(text for text in written if isinstance(text, str)) if sets or str in kinds else []
    )
    enumeration = next((e for e in enumerations if texts and texts[0] in e), None)
    universe: Members | None = None
    if sets:
        if kinds - _SETS - {type(None)} or 0 < len(texts) < len(written):
            raise InputError(f"{first.place}: {name} mixes sets with other kinds of value.")
        numbers = [member for member in written if isinstance(member, int)]
        universe = range(min([1, *numbers]), max([1, *numbers]) + 1)
        universe = tuple(dict.fromkeys((*(enumeration or ()), *texts))) or universe
        size = len(universe) * len(first.value.entries)
        if size > limits.INSTANCE_CELLS or size * len(assignments) > limits.DZN_VALUES:
            raise TooLargeError(f"{first.place}: the sets of {name} span too many values.")
        array, shape = _memberships(entries, universe), (*shape, len(universe))
    else:
        if texts:
            entries = [labels.get(e, e) if isinstance(e, str) else e for e in entries]
        array = to_array(entries, f"{first.place}: {name}")
    form = Form(first.value.firsts, kinds, universe, None if sets else enumeration)
    return array.reshape(len(assignments), *shape), form


_SETS = frozenset({tuple, range})


def _memberships(entries: list[Entry], universe: Members) -> Array:
    unknown = None in entries
    table = np.zeros((len(entries), len(universe)), np.float32 if unknown else np.int8)
    position = {member: k for k, member in enumerate(universe)}
    for row, members in zip(table, entries, strict=True):
        if isinstance(members, tuple | range):
            row[[position[member] for member in members]] = 1
        else:
            row[:] = np.nan
    return table
