"""Variables from their declarations and examples, and written values as stored ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.data.instance import Variable
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.instances.stacks import require_shape, to_array
from unwritten.formats.instances.statement import Declaration, Statement
from unwritten.language.signature import Symbol


def to_variable(statement: Statement, name: str, known: Symbol | None) -> Variable:
    """What is not declared comes from `known` (the model, or other files), or from the examples."""
    declared, written = statement.variables[name], statement.written(name)
    where = f"{statement.source}, variable {name}"
    shape = declared_shape(declared, where)
    if shape is None:
        shape = written[0].shape[1:] if written else ()
    for array in written:
        require_shape(array.shape[1:], shape, f"{where}: an example")
    if not math.prod(shape):
        raise InputError(f"{where} has no cells.")
    axes = declared.axes or (known.axes if known and len(known.axes) == len(shape) else ())
    if axes and len(axes) != len(shape):
        raise InputError(f"{where} names {len(axes)} axes, but its shape is {list(shape)}.")
    variable = Variable(name, shape, 0, 0, axes)
    if declared.values is not None:
        variable = _listed(variable, declared.values, where)
    elif declared.min is None and declared.max is None and (labels := _labels(written, known)):
        if known is None:
            _refuse_slips(labels, written, where)
        variable = replace(variable, high=len(labels) - 1, labels=labels)
    else:
        return _ranged(variable, declared, written, known, where)
    off = declared.off or (known and known.off) or "off"
    if declared.off and off not in (variable.labels or ()):
        raise InputError(f'{where}: "off" is {off}, which is not among its values.')
    if known:
        variable = replace(variable, noun=known.noun, inputs=known.inputs)
    return replace(variable, off=off) if off in (variable.labels or ()) else variable


def declared_shape(declared: Declaration, where: str) -> tuple[int, ...] | None:
    shape = (declared.shape,) if isinstance(declared.shape, int) else declared.shape
    if shape and (min(shape) < 1 or len(shape) > 16):
        raise InputError(f"{where} has the shape {list(shape)}. Give up to 16 lengths from 1 up.")
    if shape and math.prod(shape) > limits.INSTANCE_CELLS:
        raise TooLargeError(f"{where} has more than {limits.INSTANCE_CELLS:,} cells.")
    return shape


def _listed(variable: Variable, values: tuple[str | int | bool, ...], where: str) -> Variable:
    labels = tuple(map(label_of, values))
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f'{where}: "values" must list each value once.')
    whole = [int(value) for value in values if not isinstance(value, str)]
    if len(whole) == len(values) and max(whole) - min(whole) + 1 == len(whole):
        to_array(whole, where)
        return replace(variable, low=min(whole), high=max(whole))
    return replace(variable, high=len(labels) - 1, labels=labels)


def _labels(written: list[Array], known: Symbol | None) -> tuple[str, ...] | None:
    if known and not known.noun:
        return known.labels
    values = set[Any]().union(*(a.ravel().tolist() for a in written if a.dtype == object))
    values = {value for value in values if not _is_open(value)}
    if not known and not any(math.isnan(number_of(value)) for value in values):
        return None
    found = in_order(map(label_of, values))
    return tuple(dict.fromkeys((*(known.labels or () if known else ()), *found)))


def _refuse_slips(labels: tuple[str, ...], written: list[Array], where: str) -> None:
    """One mistyped number would turn a variable that nobody declared into one of labels."""
    texts = [label for label in labels if math.isnan(number_of(label))]
    if 0 < 2 * len(texts) < len(labels) and "off" not in texts:
        mixed = [array for array in written if array.dtype == object]
        counts = {text: sum(int((array == text).sum()) for array in mixed) for text in texts}
        if 0 < sum(counts.values()) <= 2:
            raise InputError(
                f'{where} holds "{max(texts, key=counts.__getitem__)}" among numbers. Correct it, '
                'write null for an open cell, or declare the variable\'s "values".'
            )


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(labels), key=lambda label: (label != "off", label)))


def _ranged(
    variable: Variable,
    declared: Declaration,
    written: list[Array],
    known: Symbol | None,
    where: str,
) -> Variable:
    numbers = [_numbers(array) for array in written]
    stated = [end for end in (declared.min, declared.max) if end is not None]
    seen = list(known.seen) if known and known.seen else []
    if len(stated) < 2:
        finite = (a[np.isfinite(a)] if a.dtype.kind == "f" else a for a in numbers)
        seen += [end.item() for a in finite if a.size for end in (a.min(), a.max())]
        if not seen:
            raise InputError(f'{where} needs "min" and "max", or "values".')
    low = to_array(min(seen) if declared.min is None else declared.min, f"{where}, min")
    high = to_array(max(seen) if declared.max is None else declared.max, f"{where}, max")
    for end in (low, high):
        if end.dtype == object or not np.isfinite(end).all():
            raise InputError(f'{where}: "min" and "max" must be numbers.')
        if end.ndim:
            require_shape(end.shape, variable.shape, f"{where}: a list of bounds")
    if (low > high).any():
        raise InputError(f'{where}: "min" is above "max".')
    real = declared.real
    if real is None:
        real = _is_real(low, high, len(stated) == 2, numbers, known)
    if not real and max(-float(low.min()), float(high.max())) > limits.EXACT_INTEGER:
        raise TooLargeError(f"{where} reaches past 2**53, too large to be exact.")
    if real:
        low, high = low.astype(np.float64), high.astype(np.float64)
    else:
        low, high = np.ceil(low * 1.0).astype(np.int64), np.floor(high * 1.0).astype(np.int64)
    unstated = declared.min is None, declared.max is None
    variable = replace(variable, low=low.min().item(), high=high.max().item(), unstated=unstated)
    if (low == variable.low).all() and (high == variable.high).all():
        return variable
    shape = variable.shape
    return replace(
        variable, cell_domains=(np.broadcast_to(low, shape), np.broadcast_to(high, shape))
    )


def _is_real(
    low: Array, high: Array, stated: bool, numbers: list[Array], known: Symbol | None
) -> bool:
    if known:
        return known.real
    pointed = stated and "f" in (low.dtype.kind, high.dtype.kind)
    if pointed and (not numbers or (low % 1).any() or (high % 1).any()):
        return True
    fractional = [(a.reshape(len(a), -1) % 1 > 0).any(1) for a in numbers if a.dtype.kind == "f"]
    count = sum(int(flags.sum()) for flags in fractional)
    # Between whole bounds, the odd fraction is a slip. Most writers of JSON spell 1.0 as 1.
    return count > (sum(map(len, numbers)) / 2 if stated and not pointed else 0)


def stored(variable: Variable, written: Array) -> tuple[Array, Array, Array]:
    """Values that lie in the domain, where the written ones are open, and where they stray."""
    low, high = variable.cell_domains or (variable.low, variable.high)
    blank = _mapped(_is_open, written, bool) if written.dtype == object else written != written
    if variable.labels:
        codes = {label: k for k, label in enumerate(variable.labels)}
        values = _mapped(lambda value: codes.get(label_of(value), -1), written, np.int32)
    else:
        values = _numbers(written)
    inside = (values >= low) & (values <= high)
    if values.dtype.kind == "f" and not variable.real:
        inside &= values == np.floor(values)
    if not inside.all():
        values = np.where(inside, values, np.asarray(low))
    return values, blank, ~(inside | blank)


def _mapped(function: Callable[[Any], Any], written: Array, dtype: type) -> Array:
    """A function of each value. Most values come many times, and are worked out once."""
    results = map(lru_cache(None, typed=True)(function), written.ravel().tolist())
    return np.fromiter(results, dtype, written.size).reshape(written.shape)


def _numbers(written: Array) -> Array:
    if written.dtype == object:
        written = _mapped(number_of, written, np.float64)
    return np.where(np.isinf(written), np.nan, written) if written.dtype.kind == "f" else written


def number_of(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def label_of(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip()


def _is_open(value: Any) -> bool:
    return value is None or value == "?" or value != value
