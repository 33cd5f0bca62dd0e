"""Turn a sentence into array operations once, then run them on any number of examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, assert_never

import numpy as np

from unwritten.data.arrays import Array, dtype_for
from unwritten.errors import RuleError
from unwritten.evaluation import kernels
from unwritten.evaluation.intervals import Span, span
from unwritten.evaluation.rounding import blur
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import (
    Abs,
    Among,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Label,
    Length,
    Lex,
    Logic,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.trees import is_fixed

_CHUNK_ENTRIES = 4_000_000
_REMEMBERED_BYTES = 32 * 2**20


class Step:
    """One array operation. Its result has a row for each row of its scope, a column an example.

    A step that reads no variable has a single column, and may have a single row.
    """

    __slots__ = ("apply", "inputs", "rows", "shared")

    def __init__(self, apply: Callable[..., Any], *inputs: Step, rows: int = 1) -> None:
        self.apply, self.inputs, self.shared = apply, inputs, False
        self.rows: int = max([rows, *(step.rows for step in inputs)])
        """The most rows that any array on the way has."""


_EXAMPLES = Step(NotImplementedError)


class Batch:
    """Runs steps on one matrix of examples. What several of them share is computed once."""

    __slots__ = ("_known", "_room", "values")

    def __init__(self, values: Array) -> None:
        self.values = values
        self._known, self._room = {_EXAMPLES: values}, _REMEMBERED_BYTES

    def __call__(self, step: Step) -> Array:
        result = self._known.get(step)
        if result is None:
            result = step.apply(*map(self, step.inputs))
            if step.shared and result.nbytes < self._room:
                self._known[step] = result
                self._room -= result.nbytes
        return result


def chunks(step: Step, values: Array) -> Iterator[tuple[int, Array]]:
    """The step's result on a few examples at a time, each with the number of its first example."""
    width = max(1, _CHUNK_ENTRIES // step.rows)
    for first in range(0, values.shape[1], width):
        yield first, Batch(np.ascontiguousarray(values[:, first : first + width]))(step)


def evaluate(node: Node, scope: Scope, values: Array) -> Array:
    """The value of a sentence as (row of the scope, example)."""
    if is_fixed(node) or not values.shape[1]:
        column = scope.column(node) if is_fixed(node) else np.zeros(scope.size, bool)
        return np.broadcast_to(column[:, None], (scope.size, values.shape[1]))
    return np.concatenate([result for _, result in chunks(ground(node, scope), values)], axis=1)


def ground(node: Node, scope: Scope) -> Step:
    """The operations that compute a sentence. Equal subtrees get the same step."""
    step: Step | None = scope.steps.get(node)
    if step is None:
        step = scope.steps[node] = _known(node, scope) if is_fixed(node) else _ground(node, scope)
    else:
        step.shared = True
    return step


def _known(node: Node, scope: Scope) -> Step:
    value = scope.value(node)
    column = value.astype(bool if value.dtype == bool else dtype_for(*span(node, scope)))
    column = column.reshape(-1, 1)
    return Step(lambda: column)


def _ground(node: Node, scope: Scope) -> Step:
    match node:
        case Member():
            return _cells(node, scope)
        case Var(_, at) if all(map(is_fixed, at)):
            return _cells(node, scope)
        case Var(name, at):
            first, real = scope.instance.offsets[name], span(node, scope).real
            return Step(partial(_look_up, first, real), _EXAMPLES, _flat_index(name, at, scope))
        case Param(name, at):
            table = scope.parameter(name).values.ravel().astype(dtype_for(*span(node, scope)))
            return Step(table.take, _flat_index(name, at, scope))
        case Arithmetic(operator, left, right):
            ends = [*span(node, scope), *span(left, scope), *span(right, scope)]
            dtype = np.dtype(float) if span(node, scope).real else dtype_for(min(ends), max(ends))
            apply = (
                _divide if operator == "/" else partial(kernels.OPERATORS[operator], dtype=dtype)
            )
            return Step(apply, ground(left, scope), ground(right, scope))
        case Abs(operand):
            return Step(
                partial(np.abs, dtype=dtype_for(*span(node, scope))), ground(operand, scope)
            )
        case Compare(relation, left, right) if (recoding := scope.recoding(node)) is not None:
            recoded = Step(recoding.take, ground(right, scope))
            return Step(kernels.RELATIONS[relation], ground(left, scope), recoded)
        case Compare(relation, left, right):
            apply = kernels.RELATIONS[relation]
            if span(left, scope).real or span(right, scope).real:
                apply = partial(kernels.compare, relation, blur=_blur(node, scope))
            return Step(apply, ground(left, scope), ground(right, scope))
        case Among(operand, options) if len(options) > 3 and _fits_a_word(span(operand, scope)):
            listed = {scope.value(option).item() for option in options}
            high = int(span(operand, scope).high)
            bits = sum(1 << value for value in range(high + 1) if value in listed)
            word = np.min_scalar_type(1 << high).type(bits)
            return Step(partial(kernels.has_bit, word), ground(operand, scope))
        case Among(operand, options):
            return ground(Logic("or", tuple(Compare("==", operand, o) for o in options)), scope)
        case Not(operand):
            return Step(np.logical_not, ground(operand, scope))
        case Logic(connective, operands):
            return Step(partial(kernels.connect, connective), *(ground(o, scope) for o in operands))
        case Fold(aggregate, body, loops, guard):
            nest = scope.enter(loops, guard)
            span(node, scope)  # Refuses a sum that could wrap.
            fold = partial(nest.fold, aggregate, span=span(body, nest.inner))
            return Step(fold, _spread(body, nest.inner), rows=nest.most * scope.size)
        case Lex(left, right, loop):
            nest = scope.enter((loop,))
            return Step(nest.lex, _spread(left, nest.inner), _spread(right, nest.inner))
        case Const() | Label() | Index() | Size() | Extreme() | Length() | Position():
            return _known(node, scope)
        case _:
            assert_never(node)


def _fits_a_word(reach: Span) -> bool:
    return not reach.real and reach.low >= 0 and reach.high < 64


def _blur(comparison: Compare, scope: Scope) -> Array | float:
    """Rounding may hide that two terms are equal. It never makes them so."""
    rounding = {v.name: v.rounding for v in scope.instance.variables if v.rounding}
    if not rounding or comparison.relation not in ("==", "<=", ">="):
        return 0
    return blur(Arithmetic("-", comparison.left, comparison.right), scope, rounding)[:, None]


def _cells(node: Var | Member, scope: Scope) -> Step:
    cells = scope.cells(node)
    if scope.instance.dtype.kind == "f" and not span(node, scope).real:
        return Step(
            lambda values: values.take(cells, 0).astype(np.int64), _EXAMPLES, rows=len(cells)
        )
    return Step(lambda values: values.take(cells, 0), _EXAMPLES, rows=len(cells))


def _spread(node: Node, scope: Scope) -> Step:
    """Like `ground`, but with every row present even if the term is the same in all."""
    if not is_fixed(node):
        return ground(node, scope)
    column = scope.column(node)[:, None]
    return Step(lambda: column)


def _flat_index(name: str, at: tuple[Node, ...], scope: Scope) -> Step:
    shape = scope.tensor(name).shape
    for index, length in zip(at, shape, strict=True):
        reach = span(index, scope)
        if scope.size and (reach.real or reach.low < 0 or reach.high >= length):
            raise RuleError(
                f"The rule can read {name} at indices {reach.low} to {reach.high}, "
                f"but it has only 0 to {length - 1}."
            )

    def flatten(first: Array, *others: Array) -> Array:
        flat = first.astype(np.intp)
        for index, length in zip(others, shape[1:], strict=True):
            flat = flat * length + index
        return flat

    return Step(flatten, *(ground(index, scope) for index in at))


def _look_up(first: int, real: bool, values: Array, flat: Array) -> Array:
    width = values.shape[1]
    found: Array = values.take((flat + first) * width + np.arange(width))
    return found if real or found.dtype.kind != "f" else found.astype(np.int64)


def _divide(left: Array, right: Array) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(left, right, dtype=float)
