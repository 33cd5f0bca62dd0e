"""One size of a problem: its variables, what is known about it, and its examples."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from unwritten.data.arrays import Array, dtype_for
from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.language.axes import Axis, guessed_axis
from unwritten.language.signature import Role as ParameterRole
from unwritten.language.signature import Signature, Symbol

Role: TypeAlias = Literal["solution", "non-solution", "candidate"]
Kind: TypeAlias = Literal["schedule", "tensors", "records"]
"""A planner's roster or league; any other solutions; or a table with an example in each row."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A tensor of cells to decide. The domain of a real variable has `float` ends."""

    name: str
    shape: tuple[int, ...]
    low: int | float
    high: int | float
    axes: tuple[str | None, ...] = ()
    labels: tuple[str, ...] | None = None
    """With labels, the values are 0, 1, ... and stand for these."""
    noun: str | None = None
    off: str | None = None
    inputs: tuple[str, ...] = ()
    """`noun`, `off` and `inputs` are as in `Symbol`."""
    cell_domains: tuple[Array, Array] | None = None
    """Each cell's own lowest and highest value, where cells differ."""
    rounding: float = 0.0
    """As in `Symbol`. It comes from the model that the instance is held against."""
    unit: str | None = None
    unstated: tuple[bool, bool] = (False, False)
    """Whether `low` and `high` are merely the ends of what the examples show."""
    nights: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def real(self) -> bool:
        return isinstance(self.low, float)

    @property
    def symbol(self) -> Symbol:
        axes = self.axes or (None,) * len(self.shape)
        facts = self.labels, self.real, self.noun, self.off, self.inputs, self.nights
        return Symbol(self.name, "variable", axes, *facts, unit=self.unit)


@dataclass(frozen=True, eq=False)
class Parameter:
    """A known number or array, of `int64` or `float64`. A table's column is `table.column`."""

    name: str
    values: Array
    axes: tuple[str | None, ...] = ()
    """Where known, what each dimension runs over: an axis, or by its name a variable's values."""
    labels: tuple[str, ...] | None = None
    role: ParameterRole = "amount"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def symbol(self) -> Symbol:
        axes = self.axes or (None,) * self.values.ndim
        real = self.values.dtype.kind == "f"
        return Symbol(self.name, "parameter", axes, self.labels, real, role=self.role)


@dataclass(frozen=True, eq=False)
class Groups:
    """Ordered lists of cells, end to end: group k is `cells[starts[k] : starts[k + 1]]`."""

    cells: Array
    starts: Array

    @classmethod
    def of(cls, groups: Sequence[Sequence[int] | Array]) -> Groups:
        cells = np.array([cell for group in groups for cell in group], dtype=np.intp)
        return cls(cells, np.array([0, *accumulate(map(len, groups))], dtype=np.intp))

    @property
    def shape(self) -> tuple[int]:
        return (len(self.starts) - 1,)

    def __iter__(self) -> Iterator[Array]:
        return iter(np.split(self.cells, self.starts[1:-1]) if len(self.starts) > 1 else ())


class Request(NamedTuple):
    """What somebody typed into a cell that is left to decide."""

    codes: tuple[int, ...]
    wish: bool
    """Whether it may be refused."""
    text: str


class Origin(Protocol):
    """The file that an instance came from: it knows where cells stand and how to fill them in."""

    def locate(self, cell: int, example: int) -> str | None:
        """The cell's address in the file ("F12"), if it has one."""

    def write(self, answers: Examples, suffix: str) -> list[bytes]:
        """The file with these answers in it, in its own layout: one file, or one an answer."""


@dataclass(frozen=True, eq=False)
class Instance:
    """Cells are numbered through the variables in order, each in row-major order."""

    variables: tuple[Variable, ...]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    groups: Mapping[str, Groups] = field(default_factory=dict)
    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For an axis, the names of its positions: the nurses, the dates."""
    given: Examples | None = None
    """One partial example that every solution agrees with."""
    solutions: Examples = NO_EXAMPLES
    non_solutions: Examples = NO_EXAMPLES
    candidates: Examples = NO_EXAMPLES
    drafts: bool = False
    """Whether `solve` completes each example (sheets, records) instead of starting from `given`."""
    source: str = "the instance"
    """How messages name it: `march.xlsx, sheet "Ward 3"`."""
    origin: Origin | None = None
    notes: tuple[str, ...] = ()
    """What the reader wants the user to know."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """What a model keeps of how the file was read, for files that do not show it: `write_off`."""
    lists_matches: bool = False
    """Whether the file has a row for each match. A stray is then a match that is repeated."""
    stand_ins: Mapping[int, str] = field(default_factory=dict)
    """What is written in given cells that count as off: leave that the model never saw."""
    requests: Mapping[int, Request] = field(default_factory=dict)
    bygone: frozenset[int] = frozenset()
    """Given cells that lie in the past. What they break among themselves is beyond repair."""
    kind: Kind = "tensors"
    axes: tuple[Axis, ...] = ()
    """Those that the reader declared."""
    dates: tuple[dt.date, ...] = ()
    """Of the positions on the axis of time, where they are known."""

    def fixing(self, cells: Array) -> Instance:
        """The instance with these cells of its one example given."""
        given = self.given or Examples(self.solutions.values, np.ones((self.size, 1), bool))
        free = np.zeros((self.size, 1), bool) if given.open is None else given.open.copy()
        free[cells] = False
        return replace(self, given=Examples(given.values, free))

    @cached_property
    def offsets(self) -> dict[str, int]:
        """The number of each variable's first cell."""
        firsts = accumulate((variable.size for variable in self.variables), initial=0)
        return {variable.name: next(firsts) for variable in self.variables}

    @cached_property
    def size(self) -> int:
        return sum(variable.size for variable in self.variables)

    @cached_property
    def named(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The type of `Examples.values`."""
        return np.result_type(*(dtype_for(v.low, v.high) for v in self.variables))

    @cached_property
    def domains(self) -> tuple[Array, Array]:
        """The lowest and the highest value of every cell."""
        ends = [
            variable.cell_domains or (variable.low, variable.high) for variable in self.variables
        ]
        low, high = (
            np.concatenate(
                [
                    np.broadcast_to(e[k], v.shape).ravel()
                    for v, e in zip(self.variables, ends, strict=True)
                ]
            )
            for k in (0, 1)
        )
        return low.astype(self.dtype), high.astype(self.dtype)

    @cached_property
    def signature(self) -> Signature:
        tensors: list[Variable | Parameter] = [*self.variables, *self.parameters.values()]
        groups = (Symbol(name, "groups") for name in self.groups)
        declared = {axis.name: axis for axis in self.axes}
        nouns = dict.fromkeys(noun for variable in self.variables for noun in variable.axes if noun)
        axes = (declared.get(n) or guessed_axis(n, self.members.get(n, ())) for n in nouns)
        return Signature((*(tensor.symbol for tensor in tensors), *groups), tuple(axes))

    def examples(self) -> Iterator[tuple[Role, Examples]]:
        """All examples, in the order in which `check` reports them."""
        roles: dict[Role, Examples] = {
            "solution": self.solutions,
            "non-solution": self.non_solutions,
            "candidate": self.candidates,
        }
        return ((role, examples) for role, examples in roles.items() if len(examples))

    def cells_of(self, name: str) -> Array:
        """The numbers of a variable's cells, in its shape."""
        variable = self.named[name]
        return (self.offsets[name] + np.arange(variable.size)).reshape(variable.shape)

    def position(self, cell: int) -> tuple[Variable, tuple[int, ...]]:
        """The variable that a cell belongs to, and its index there."""
        variable = next(v for v in reversed(self.variables) if self.offsets[v.name] <= cell)
        rest, index = int(cell) - self.offsets[variable.name], []
        for length in reversed(variable.shape):
            rest, k = divmod(rest, length)
            index.append(k)
        return variable, tuple(reversed(index))

    def tensors(self, column: Array) -> dict[str, Array]:
        """One example as an array for each variable, with labels in place of their numbers."""
        tensors = {}
        for variable in self.variables:
            values = np.asarray(column[self.cells_of(variable.name)])
            values = values.astype(np.float64 if variable.real else np.int64)
            labels = variable.labels
            tensors[variable.name] = np.asarray(np.array(labels)[values]) if labels else values
        return tensors
