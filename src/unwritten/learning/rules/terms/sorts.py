"""The types of the closed grammar: the sets that indices run over, and the tensors over them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from unwritten.data.arrays import Array
from unwritten.data.instance import Variable
from unwritten.language.build import ONE, ZERO, minus, over_values
from unwritten.language.nodes import Const, Index, Loop, Node, Param, Var
from unwritten.learning.rules.grammar.survey import Survey, first_position
from unwritten.learning.rules.grammar.views import codes

Kind: TypeAlias = Literal["flag", "amount", "key"]
"""A flag is 0 or 1, an amount can be added and ordered, and a key is only told from other keys."""

_MOST_QUANTITIES = 20


class Sort(Struct, frozen=True, cache_hash=True):
    """A set of positions. Axes whose lengths agree in every instance are taken to be one."""

    number: int
    start: Node
    stop: Node
    lengths: tuple[int, ...]
    ordered: bool = False
    values_of: str | None = None
    """The tensor whose values these are, if no axis runs over them."""


class Position(Struct, frozen=True, cache_hash=True):
    """An index into a sort. `turn` tells several into one sort apart."""

    sort: Sort
    turn: int = 0
    later: bool = False
    """Whether it leaves out the first position, so that there is always one before it."""

    @property
    def index(self) -> Index:
        return Index(f"#{self.sort.number}.{self.turn}")

    @property
    def loop(self) -> Loop:
        return Loop(self.index.name, ONE if self.later else self.sort.start, self.sort.stop)


class Pointer(NamedTuple):
    """A tensor's values, less `base`, are positions in this sort."""

    sort: Sort
    base: Node = ZERO

    def position(self, value: Node) -> Node:
        return minus(value, self.base)


class Tensor(NamedTuple):
    """A variable or a parameter. With `column`, that column of a narrow table."""

    name: str
    sorts: tuple[Sort, ...]
    kind: Kind
    decided: bool
    pointers: tuple[Pointer, ...] = ()
    codes: tuple[Node, ...] = ()
    """The values that may each have a meaning of their own."""
    column: tuple[Node, ...] = ()

    def at(self, places: Sequence[Node]) -> Node:
        return (Var if self.decided else Param)(self.name, (*places, *self.column))


class Vocabulary:
    """The sorts and the tensors of some instances, with only these of their parameters."""

    def __init__(self, survey: Survey, parameters: Sequence[str]) -> None:
        self.survey, self.sorts = survey, list[Sort]()
        self._axes: dict[tuple[int, ...], Sort] = {}
        for name in (*(variable.name for variable in survey.variables), *parameters):
            for dim in survey.dims[name]:
                if dim.lengths not in self._axes:
                    self._axes[dim.lengths] = self._sort(ZERO, dim.size, dim.lengths, dim.ordered)
        self.tensors = [self._variable(v.name) for v in survey.variables[:_MOST_QUANTITIES]]
        self.tensors += (cell for variable in survey.variables for cell in self._cells(variable))
        self.tensors += (tensor for name in parameters for tensor in self._parameter(name))

    def _sort(
        self,
        start: Node,
        stop: Node,
        lengths: tuple[int, ...],
        ordered: bool,
        of: str | None = None,
    ) -> Sort:
        self.sorts.append(Sort(len(self.sorts), start, stop, lengths, ordered, of))
        return self.sorts[-1]

    def _sorts_of(self, name: str) -> tuple[Sort, ...]:
        return tuple(self._axes[dim.lengths] for dim in self.survey.dims[name])

    def _values(self, name: str, lengths: tuple[int, ...]) -> Pointer:
        loop = over_values("", name)
        return Pointer(self._sort(loop.start, loop.stop, lengths, False, name))

    def _variable(self, name: str) -> Tensor:
        survey, sorts = self.survey, self._sorts_of(name)
        variable, domains = survey.first.named[name], survey.domains(name)
        if variable.real:
            return Tensor(name, sorts, "amount", True)
        if set(domains) == {(0, 1)} and not variable.labels:
            return Tensor(name, sorts, "flag", True)
        lengths, lows = survey.value_dim(name).lengths, {low for low, _ in domains}
        alike = (s for s in self.sorts if s.values_of and self._domains(s.values_of) == domains)
        if not sorts:
            pointers: tuple[Pointer, ...] = ()
        elif lengths in self._axes and len(lows) == 1:
            pointers = (Pointer(self._axes[lengths], Const(lows.pop())),)
        else:
            pointers = (Pointer(s) if (s := next(alike, None)) else self._values(name, lengths),)
        kind: Kind = "key" if variable.labels else "amount"
        return Tensor(name, sorts, kind, True, pointers, tuple(codes(survey, variable)))

    def _cells(self, variable: Variable) -> list[Tensor]:
        """In a short vector of reals of one length, each cell may be a quantity of its own."""
        shapes = {instance.named[variable.name].shape for instance in self.survey.instances}
        if not variable.real or len(variable.shape) != 1 or len(shapes) > 1:
            return []
        cells = range(variable.size if variable.size <= _MOST_QUANTITIES else 0)
        return [Tensor(variable.name, (), "amount", True, column=(Const(k),)) for k in cells]

    def _domains(self, name: str) -> object:
        return self.survey.domains(name) if name in self.survey.first.named else None

    def _parameter(self, name: str) -> list[Tensor]:
        survey, sorts, entries = self.survey, self._sorts_of(name), self.survey.entries(name)
        labelled = survey.parameters[name].labels is not None
        if sorts and not labelled and survey.small(name, 0, 1):
            return [Tensor(name, sorts, "flag", False)]
        pointers = self._pointers(entries) if sorts and not labelled else ()
        if len(sorts) == 1 and not pointers and (kinds := _classes(entries)):
            pointers = (self._values(name, kinds),)
        if len(sorts) == 2 and set(sorts[1].lengths) == {2} and pointers:
            columns = ((ZERO,), (ONE,))
            return [Tensor(name, sorts[:1], "key", False, pointers, (), c) for c in columns]
        return [Tensor(name, sorts, "key" if labelled else "amount", False, pointers)]

    def _pointers(self, entries: Sequence[Array]) -> tuple[Pointer, ...]:
        return tuple(
            Pointer(sort, Const(base))
            for sort in self._axes.values()
            if (base := first_position(entries, sort.lengths)) is not None
        )


def _classes(entries: Sequence[Array]) -> tuple[int, ...]:
    """How many classes there are in each instance, if the entries number them without a gap."""
    kinds = tuple(len(np.unique(values)) for values in entries)
    numbered = all(
        values.dtype.kind == "i" and 0 < n < values.size and values.min() in (0, 1)
        and np.ptp(values) == n - 1
        for values, n in zip(entries, kinds, strict=True)
    )  # fmt: skip
    return kinds if numbered else ()
