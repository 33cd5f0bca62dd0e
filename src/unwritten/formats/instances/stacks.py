"""Nested lists as arrays, with errors that say where one is ragged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array, dtype_for
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.instances.statement import Stack
from unwritten.formats.json_text import plain, typed

# Decoded a few at a time, examples never exist as Python lists all at once.
_BATCH = 512


def to_array(nested: Any, where: str) -> Array:
    """Numbers as a numeric array; text, or a mixture with `None`, as an array of objects."""
    if isinstance(nested, np.ndarray) and hasattr(nested, "mask"):
        nested = nested.tolist()  # A masked cell becomes None, and so is open.
    try:
        array = np.asarray(nested, object if _starts_with_text(nested) else None)
    except (ValueError, OverflowError):
        raise InputError(f"{where}{_raggedness(nested)}.") from None
    if array.dtype.kind not in "biuf":
        array = array if array.dtype == object else np.array(nested, dtype=object)
        values = array.ravel().tolist()
        for value in values if {*map(type, values)} - {str, type(None)} else ():
            if isinstance(value, int):
                _require_exact(value, where)
            elif isinstance(value, list | tuple | np.ndarray):
                raise InputError(f"{where}{_raggedness(nested)}.")
            elif not (value is None or isinstance(value, str | float | np.number | np.bool_)):
                raise InputError(f"{where} holds {value!r:.40}, which is no number or label.")
    elif array.dtype.kind == "f":
        array = array.astype(np.float64, copy=False)
    elif array.size:
        low, high = int(array.min()), int(array.max())
        _require_exact(max(low, high, key=abs), where)
        array = array.astype(dtype_for(low, high), copy=False)
    return array


def _starts_with_text(nested: Any) -> bool:
    """Left to itself, NumPy would first copy all texts at the width of the longest."""
    while isinstance(nested, list | tuple) and nested:
        nested = nested[0]
    return isinstance(nested, str)


def _require_exact(number: int, where: str) -> None:
    if abs(number) > limits.EXACT_INTEGER:
        raise TooLargeError(f"{where} holds a whole number past 2**53, too large to be exact.")


def _raggedness(nested: Any) -> str:
    """The first list that is unlike most at its depth."""
    level: list[tuple[str, Any]] = [("", nested)]
    while level:
        lengths = [len(part) if isinstance(part, list | tuple) or np.ndim(part) else None
                   for _, part in level]  # fmt: skip
        usual = Counter(lengths).most_common(1)[0][0]
        for (index, _), length in zip(level, lengths, strict=True):
            if length != usual:
                return f"{index} is {_described(length)}, where others are {_described(usual)}"
        if usual is None:
            break
        level = [(f"{index}[{k}]", item) for index, part in level for k, item in enumerate(part)]
    return " is nested too deeply"


def _described(length: int | None) -> str:
    return "a single value" if length is None else f"a list of {length}"


def to_stack(
    examples: Any,
    shapes: Mapping[str, tuple[int, ...] | None],
    where: str,
    optional: Collection[str] = (),
) -> Stack:
    """A list of examples, or already an array a variable, as one array for each variable.

    `shapes` holds the declared variables. Without any, the first example names them.
    """
    examples = listed(examples, where)
    if isinstance(examples, np.ndarray):
        examples = {_only(shapes, where): examples}
    if isinstance(examples, Mapping):
        return _checked(examples, shapes, where)
    if not isinstance(examples, Sequence | None) or isinstance(examples, str):
        raise InputError(f"{where} must be a list of examples.")
    if not examples:
        return {}
    first = _named(examples[0], shapes, f"{where}[0]")
    expected = {
        name: to_array(first.get(name), f"{where}[0].{name}").shape if shape is None else shape
        for name, shape in (shapes or dict.fromkeys(first)).items()
    }
    parts: dict[str, list[Array]] = {name: [] for name in expected}
    for start in range(0, len(examples), _BATCH):
        numbered = enumerate(examples[start : start + _BATCH], start)
        batch = [_named(example, shapes, f"{where}[{k}]") for k, example in numbered]
        for name, shape in expected.items():
            parts[name].append(_batch(batch, name, shape, name in optional, where, start))
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}


def listed(examples: Any, where: str) -> Any:
    """JSON text as a list in which each example is still text. Anything else stays as it is."""
    if isinstance(examples, msgspec.Raw):
        return typed(examples, list[msgspec.Raw] | None, where)  # type: ignore[arg-type]
    return examples


def names_in(examples: Any, where: str) -> list[str]:
    """The variables that the first of some examples names."""
    first = plain(examples[0], where) if isinstance(examples, list) and examples else examples
    return list(first) if isinstance(first, Mapping) else []


def _only(shapes: Collection[str], where: str) -> str:
    if len(shapes) > 1:
        raise InputError(f"{where} must give each variable by name: {', '.join(shapes)}.")
    return next(iter(shapes), "x")


def _named(example: Any, shapes: Collection[str], where: str) -> Mapping[str, Any]:
    example = plain(example, where)
    return example if isinstance(example, Mapping) else {_only(shapes, where): example}


def _batch(
    batch: list[Mapping[str, Any]],
    name: str,
    shape: tuple[int, ...],
    optional: bool,
    where: str,
    start: int,
) -> Array:
    try:
        array = to_array([e.get(name) if optional else e[name] for e in batch], where)
        if array.shape[1:] == shape:
            return array
    except (KeyError, InputError):
        pass  # Going through the examples one by one finds the place.
    for k, example in enumerate(batch, start):
        if name not in example and not optional:
            raise InputError(f"{where}[{k}] lacks the variable {name}.")
        place = f"{where}[{k}].{name}"
        require_shape(to_array(example.get(name), place).shape, shape, place)
    raise InputError(f"{where} is nested too deeply.")


def _checked(
    arrays: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...] | None], where: str
) -> Stack:
    stack = {}
    for name, shape in (shapes or dict.fromkeys(arrays)).items():
        if name not in arrays:
            raise InputError(f"{where} lacks the variable {name}.")
        stack[name] = array = to_array(arrays[name], f"{where}.{name}")
        if not array.ndim:
            raise InputError(f"{where}.{name} needs a first axis that runs over the examples.")
        if shape is not None:
            require_shape(array.shape[1:], shape, f"{where}: each example of {name}")
    counts = {name: len(array) for name, array in stack.items()}
    if len(set(counts.values())) > 1:
        each = ", ".join(f"{count} of {name}" for name, count in counts.items())
        raise InputError(f"{where} has different numbers of examples: {each}.")
    return stack if any(counts.values()) else {}


def require_shape(found: tuple[int, ...], expected: tuple[int, ...], where: str) -> None:
    if found != expected:
        raise InputError(f"{where} has the shape {list(found)}, but {list(expected)} is expected.")
