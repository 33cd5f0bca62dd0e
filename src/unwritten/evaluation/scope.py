"""Loops unrolled into tables of index values, and the value there of what reads no variable."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, assert_never

import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array
from unwritten.data.instance import Groups, Instance, Parameter, Variable
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation import kernels
from unwritten.language.labels import compared_symbols, places_among, valued_by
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
    Loop,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.trees import free_indices

_MANY_ROWS = 200


class Scope:
    """A row for each combination of the enclosing indices. Outside all loops there is one row."""

    def __init__(
        self,
        instance: Instance,
        size: int = 1,
        indices: Mapping[str, Array] | None = None,
        most_rows: int = limits.GROUND_TERMS,
        loops: tuple[Loop, ...] = (),
    ) -> None:
        self.instance, self.size, self.most_rows = instance, size, most_rows
        self.indices, self.loops = indices or {}, loops
        self._values: dict[Node, Array] = {}
        self._nests: dict[tuple[tuple[Loop, ...], Node | None], Nest] = {}
        self.spans: dict[Node, Any] = {}
        self.steps: dict[Node, Any] = {}
        """Where `intervals` and `program` keep what they have worked out for this scope."""

    def select(self, rows: Array) -> Scope:
        """Some of the rows, by number."""
        indices = {name: values[rows] for name, values in self.indices.items()}
        return Scope(self.instance, len(rows), indices, self.most_rows, self.loops)

    def enter(self, loops: tuple[Loop, ...], guard: Node | None = None) -> Nest:
        """The scope inside more loops."""
        nest = self._nests.get((loops, guard))
        if nest is None:
            if (
                guard is not None
                and self.size > _MANY_ROWS
                and (needed := free_indices(Fold("all", Const(True), loops, guard)))
                and needed < {*self.indices}
            ):
                inner, owners = self._unroll_alike_once(loops, guard, sorted(needed))
            else:
                inner, owners = self._unroll_all(loops, guard)
            nest = self._nests[loops, guard] = Nest(inner, owners, self.size)
        return nest

    def _unroll_all(self, loops: tuple[Loop, ...], guard: Node | None) -> tuple[Scope, Array]:
        inner, owners = self, np.arange(self.size)
        for loop in loops:
            inner, parents = inner._unroll(loop)
            owners = owners[parents]
        if guard is None:
            return inner, owners
        rows = np.flatnonzero(inner.column(guard))
        return inner.select(rows), owners[rows]

    def _unroll_alike_once(
        self, loops: tuple[Loop, ...], guard: Node, needed: list[str]
    ) -> tuple[Scope, Array]:
        """The days of a week are the same for every nurse, so they are picked out only once."""
        keys = np.stack([self.indices[name] for name in needed])
        _, firsts, kind = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        few, their_owners = self.select(firsts)._unroll_all(loops, guard)
        counts = np.bincount(their_owners, minlength=len(firsts))
        owners, turns = self._repeated(loops[-1], counts[kind])
        rows = (np.cumsum(counts) - counts)[kind[owners]] + turns
        indices = {name: values[owners] for name, values in self.indices.items()}
        indices |= {loop.index: few.indices[loop.index][rows] for loop in loops}
        return Scope(self.instance, len(rows), indices, self.most_rows, few.loops), owners

    def _unroll(self, loop: Loop) -> tuple[Scope, Array]:
        start, stop, step = map(self.whole, (loop.start, loop.stop, loop.step))
        if self.size and step.min() < 1:
            raise RuleError(f"The step of the loop over {loop.index} must be at least 1.")
        parents, turns = self._repeated(loop, np.maximum((stop - start + step - 1) // step, 0))
        indices = {name: values[parents] for name, values in self.indices.items()}
        start, step = (end[parents] if end.ndim else end for end in (start, step))
        indices[loop.index] = start + step * turns
        loops = (*self.loops, loop)
        return Scope(self.instance, len(parents), indices, self.most_rows, loops), parents

    def _repeated(self, loop: Loop, counts: Array) -> tuple[Array, Array]:
        """Each row so many times, and beside it which time that is."""
        total = counts.sum(dtype=float) if counts.ndim else int(counts) * self.size
        if total > self.most_rows:
            raise TooLargeError(
                f"The loop over {loop.index} runs through {total:,.0f} combinations, "
                f"and the limit is {self.most_rows:,}."
            )
        parents = np.repeat(np.arange(self.size), counts)
        firsts = (np.cumsum(counts) - counts)[parents] if counts.ndim else parents * counts
        return parents, np.arange(len(parents)) - firsts

    def value(self, node: Node) -> Array:
        """A term that reads no variable: one value for each row, or a single one for all."""
        value = self._values.get(node)
        if value is None:
            value = self._values[node] = np.asarray(self._compute(node))
        return value

    def column(self, node: Node) -> Array:
        """Like `value`, but always with an entry for each row."""
        value = self.value(node)
        return value if value.ndim else np.full(self.size, value)

    def whole(self, node: Node) -> Array:
        """Like `value`, for an index or the limit of a loop."""
        value = self.value(node)
        if value.dtype.kind == "f" and (value % 1).any():
            raise RuleError("An index, or the limit of a loop, is not a whole number.")
        return value.astype(np.int64, copy=False)

    def _compute(self, node: Node) -> Any:
        value = self.value
        match node:
            case Const(number):
                return number
            case Index(name):
                return self.indices[name]
            case Label(owner, text):
                labels = self.tensor(owner).labels or ()
                return labels.index(text) if text in labels else -1
            case Size(owner, axis):
                return (self.instance.groups.get(owner) or self.tensor(owner)).shape[axis]
            case Extreme(owner, end):
                tensor = self.tensor(owner)
                if isinstance(tensor, Variable):
                    return tensor.low if end == "lowest" else tensor.high
                entries = tensor.values if tensor.values.size else np.zeros(1, int)
                return entries.min() if end == "lowest" else entries.max()
            case Param(name, at):
                self._require_same_labels(name, at)
                return self.parameter(name).values.ravel()[self.flat_index(name, at)]
            case Length(name, group):
                starts = self.groups(name).starts
                return np.diff(starts)[self._within(name, self.whole(group), len(starts) - 1)]
            case Position(name, group, position, axis):
                return self._position(self.cells(Member(name, group, position)), axis)
            case Arithmetic(operator, left, right):
                return kernels.exactly(operator, value(left), value(right))
            case Abs(operand):
                return np.abs(value(operand) * 1)
            case Compare(relation, left, right):
                table = self.recoding(node)
                other = value(right) if table is None else table.take(value(right))
                return kernels.compare(relation, value(left), other)
            case Among(operand, options):
                return np.isin(value(operand), [value(option) for option in options])
            case Not(operand):
                return np.logical_not(value(operand))
            case Logic(connective, operands):
                return kernels.connect(connective, *map(value, operands))
            case Fold(aggregate, body, loops, guard):
                nest = self.enter(loops, guard)
                return nest.fold(aggregate, nest.inner.column(body)[:, None])[:, 0]
            case Lex(left, right, loop):
                nest = self.enter((loop,))
                return nest.lex(*(nest.inner.column(side)[:, None] for side in (left, right)))[:, 0]
            case Var(name) | Member(name):
                raise RuleError(f"A loop or its condition cannot depend on {name}.")
            case _:
                assert_never(node)

    def _require_same_labels(self, name: str, at: tuple[Node, ...]) -> None:
        """A text parameter numbers its own values, which need not be those of a table's axis."""
        for index, axis in zip(at, self.parameter(name).axes, strict=False):
            variable = self.instance.named.get(axis or "")
            own = self.parameter(index.name).labels if isinstance(index, Param) else None
            if own and variable and variable.labels not in (None, own):
                raise RuleError(
                    f"A column of text has other values than {axis}, so it cannot index {name}. "
                    f"Loop over values({axis}), and compare each with the column."
                )

    def recoding(self, node: Compare) -> Array | None:
        """Where the sides have different lists of labels, the left's number for each right one."""
        if not (names := compared_symbols(node, valued_by(self.loops))):
            return None
        ours, theirs = (self.tensor(name).labels for name in names)
        if ours is None or theirs is None or ours == theirs:
            return None
        if node.relation not in ("==", "!="):
            raise RuleError(
                f"{names[0]} and {names[1]} have different lists of values, so neither comes "
                "first. Compare them with == or !=."
            )
        return np.array(places_among(ours, theirs), np.int64)

    def cells(self, node: Var | Member) -> Array:
        """The cell that each row reads, where no variable decides that."""
        if isinstance(node, Var):
            cells = self.flat_index(node.name, node.at) + self.instance.offsets[node.name]
        else:
            groups, length = self.groups(node.name), self.value(Length(node.name, node.group))
            position = self._within(node.name, self.whole(node.position), length)
            cells = groups.cells[groups.starts[self.whole(node.group)] + position]
        return cells if cells.ndim else np.full(self.size, cells)

    def _position(self, cells: Array, axis: int) -> Array:
        index = np.full(len(cells), -1)
        for variable in self.instance.variables:
            flat = cells - self.instance.offsets[variable.name]
            own = (flat >= 0) & (flat < variable.size)
            if axis < len(variable.shape):
                index[own] = np.unravel_index(flat[own], variable.shape)[axis]
        if (index < 0).any():
            raise RuleError(f"A cell of the group has no axis number {axis}.")
        return index

    def flat_index(self, name: str, at: tuple[Node, ...]) -> Array:
        shape = self.tensor(name).shape
        flat = np.asarray(0)
        for index, length in zip(at, shape, strict=True):
            flat = flat * length + self._within(name, self.whole(index), length)
        return np.asarray(flat)

    def _within(self, name: str, index: Array, length: Array | int) -> Array:
        if not self.size:
            return np.zeros(0, np.int64)
        # As unsigned numbers, negative indices are huge, so one comparison finds both faults.
        outside = index.view(np.uint64) >= length
        if outside.any():
            first = np.broadcast_to(index, outside.shape)[outside][0]
            raise RuleError(f"The rule reads {name} at index {first}, which it does not have.")
        return index

    def tensor(self, name: str) -> Variable | Parameter:
        return self.instance.named.get(name) or self.parameter(name)

    def parameter(self, name: str) -> Parameter:
        if name not in self.instance.parameters:
            raise RuleError(f"The rule needs the parameter {name}, which is missing.")
        return self.instance.parameters[name]

    def groups(self, name: str) -> Groups:
        if name not in self.instance.groups:
            raise RuleError(f"The rule needs the groups {name}, which are missing.")
        return self.instance.groups[name]


class Nest:
    """An inner scope, and for each of its rows the row of the outer scope that it belongs to."""

    def __init__(self, inner: Scope, owners: Array, outer_size: int) -> None:
        self.inner, self.owners = inner, owners
        self.counts = np.bincount(owners, minlength=outer_size)
        self.fewest = int(self.counts.min()) if outer_size else 0
        self.most = int(self.counts.max()) if outer_size else 0
        if self.fewest == self.most and 1 < self.most <= 2 * outer_size:
            # First members first: a fold is then a few operations on long contiguous rows.
            order = np.arange(inner.size).reshape(outer_size, self.most).T.ravel()
            self.inner, self.owners = inner.select(order), owners[order]
            self._interleaved = True
        else:
            self._interleaved = False

    def members(self) -> list[list[int]]:
        """For each outer row, its inner rows in the order of the loops."""
        rows = np.argsort(self.owners, kind="stable").tolist()
        ends = np.cumsum(self.counts).tolist()
        return [
            rows[end - count : end] for end, count in zip(ends, self.counts.tolist(), strict=True)
        ]

    @cached_property
    def _padded(self) -> tuple[Array, Array]:
        turns = np.arange(self.most)[:, None]
        present = turns < self.counts
        return np.where(present, np.cumsum(self.counts) - self.counts + turns, 0), present[
            ..., None
        ]

    def block(self, values: Array) -> tuple[Array, Array | None]:
        """Inner values as (member, outer row, example), and which members exist if not all do."""
        shape = (len(self.counts), self.most, values.shape[1])
        if self._interleaved:
            return values.reshape(shape[1], shape[0], shape[2]), None
        if self.fewest == self.most:
            return values.reshape(shape).transpose(1, 0, 2), None
        rows, present = self._padded
        return values.take(rows, axis=0), present

    def require_members(self, aggregate: str) -> None:
        if aggregate in ("min", "max") and len(self.counts) and not self.fewest:
            raise RuleError(f"The rule takes the {aggregate} of nothing.")

    def fold(self, aggregate: str, values: Array, span: tuple[float, float] | None = None) -> Array:
        self.require_members(aggregate)
        folded: Array = kernels.FOLDS[aggregate](kernels.Block(*self.block(values), span))
        return folded

    def lex(self, left: Array, right: Array) -> Array:
        (one, present), (other, _) = self.block(left), self.block(right)
        return np.asarray(kernels.lex(one, other, present))
