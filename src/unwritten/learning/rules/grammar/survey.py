"""What the training instances have in common: their axes, and which data fits which axis."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.language.build import ZERO, minus, over_values
from unwritten.language.nodes import Const, Extreme, Index, Loop, Node, Param, Size, Var


class Dim(Struct, frozen=True, cache_hash=True):
    """Something that an index runs over: an axis, or the values of a variable."""

    index: str
    size: Node
    lengths: tuple[int, ...]
    """Its length in each instance. Dims that agree throughout are taken to be one set."""
    name: str | None = None
    ordered: bool = True

    @property
    def loop(self) -> Loop:
        return Loop(self.index, ZERO, self.size)

    @property
    def slot(self) -> Slot:
        return Slot(self, Index(self.index))


class Slot(NamedTuple):
    """A term that counts along a dim from 0, and so can index whatever else has that dim."""

    dim: Dim
    at: Node


class Lookup(NamedTuple):
    """An entry of a parameter or variable, and the axis of its own that it adds, if any."""

    name: str
    node: Param | Var
    free: tuple[Dim, ...] = ()


class Survey:
    """The instances seen together. Names play no part in it: only shapes and contents do."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self.instances, self.first = instances, instances[0]
        self.variables = self.first.variables
        self.parameters = {
            name: parameter
            for name, parameter in self.first.parameters.items()
            if parameter.role not in ("trait", "starts", "ends", "employed")
            if all(name in instance.parameters for instance in instances)
        }
        self.groups = [g for g in self.first.groups if all(g in i.groups for i in instances)]
        symbols = self.first.signature.symbols
        self.names = frozenset(
            {s.name for s in symbols} | {axis for s in symbols for axis in s.axes}
        )
        self._taken = set(self.names)
        self._indices: dict[Hashable, str] = {}
        self.dims = {v.name: self._dims_of(v) for v in self.variables}
        self.dims |= {name: self._dims_of(p) for name, p in self.parameters.items()}

    def index(self, role: Hashable, wishes: str) -> str:
        """One name for each role that an index plays, and none that the user has taken."""
        if role not in self._indices:
            numbered = (f"{wishes[0]}{k}" for k in count(2))
            free = (
                name for names in (wishes, numbered) for name in names if name not in self._taken
            )
            self._indices[role] = next(free)
            self._taken.add(self._indices[role])
        return self._indices[role]

    def _dims_of(self, tensor: Variable | Parameter) -> tuple[Dim, ...]:
        decided = isinstance(tensor, Variable)
        shapes = [(i.named if decided else i.parameters)[tensor.name].shape for i in self.instances]
        dims: list[Dim] = []
        for axis, noun in enumerate(tensor.symbol.axes):
            lengths = tuple(shape[axis] for shape in shapes)
            initial = noun[0].lower() if noun and noun[0].isascii() and noun[0].isalpha() else ""
            if decided:
                earlier = tensor.symbol.axes[:axis].count(noun)
                wishes = initial if initial and earlier else initial + "ijklm"
                index = self.index((noun, earlier) if noun else axis, wishes)
            else:
                index = self.index(("data", lengths), "erqpu") if lengths else ""
            ordered = decided and (not noun or self.first.signature.axis(noun).ordered)
            same = (d.size for d in dims if noun and (d.name, d.lengths) == (noun, lengths))
            dims.append(Dim(index, next(same, Size(tensor.name, axis)), lengths, noun, ordered))
        return tuple(dims)

    @cached_property
    def calendars(self) -> set[str | None]:
        """The axes that run through time."""
        return {axis for p in self.parameters.values() if p.role == "calendar" for axis in p.axes}

    @cached_property
    def timeline(self) -> Dim | None:
        """The axis that a planner's schedule runs along: its days, or its rounds."""
        dims = self.dims[self.variables[0].name] if self.first.kind == "schedule" else ()
        return next((dim for dim in dims if self.first.signature.is_time(dim.name)), None)

    def entries(self, name: str) -> list[Array]:
        return [instance.parameters[name].values for instance in self.instances]

    def domains(self, name: str) -> list[tuple[int | float, int | float]]:
        return [(i.named[name].low, i.named[name].high) for i in self.instances]

    def value_dim(self, name: str) -> Dim:
        lengths = tuple(int(high - low + 1) for low, high in self.domains(name))
        loop = over_values(self.index("value", "vwu"), name)
        return Dim(loop.index, minus(loop.stop, loop.start), lengths, name, ordered=False)

    def from_zero(self, name: str, value: Node) -> Node:
        """A value of the variable, counted from the low end of its domain."""
        lows = {low for low, _ in self.domains(name)}
        return minus(value, Const(lows.pop()) if len(lows) == 1 else Extreme(name, "lowest"))

    @cached_property
    def quantities(self) -> list[str]:
        """The parameters that hold amounts, as opposed to classes."""
        return [n for n, p in self.parameters.items() if p.role != "calendar" and p.labels is None]

    @cached_property
    def scalars(self) -> list[str]:
        return [name for name in self.quantities if not self.dims[name]]

    def small(self, name: str, least: int, most: int) -> bool:
        """Whether every entry of a parameter is a whole number in this range."""
        return all(
            entries.dtype.kind == "i" and bool(((entries >= least) & (entries <= most)).all())
            for entries in self.entries(name)
        )

    def fits(self, wanted: Dim, offered: Dim) -> bool:
        """Whether an index over one dim can stand for the other."""
        named = wanted.name and offered.name and self.first.members
        return wanted.lengths == offered.lengths and (not named or wanted.name == offered.name)

    def lookups(
        self, slots: Sequence[Slot], names: Sequence[str] | None = None, *, free: bool = False
    ) -> Iterator[Lookup]:
        """Every way to index an array with these slots. With `free`, one axis may be left over."""
        for name in self.quantities if names is None else names:
            dims = self.dims[name]
            options = [[slot for slot in slots if self.fits(dim, slot.dim)] for dim in dims]
            if free and len(dims) > 1 and name in self.parameters:
                options = [[*fitting, None] for fitting in options]  # type: ignore[list-item]
            for chosen in product(*options) if dims else ():
                left = tuple(dim for dim, slot in zip(dims, chosen, strict=True) if slot is None)
                at = tuple((slot or dim.slot).at for dim, slot in zip(dims, chosen, strict=True))
                if len(left) < 2 and len(set(at)) == len(at):
                    yield Lookup(name, (Param if name in self.parameters else Var)(name, at), left)

    @cached_property
    def tables(self) -> dict[Dim, dict[Node, list[Array]]]:
        """Whole-number columns, by the dim of the rows that they share, with their entries."""
        tables: dict[tuple[int, ...], tuple[Dim, dict[Node, list[Array]]]] = {}
        # A planner's side table describes people or shifts. It does not point at cells.
        for name in () if self.first.kind == "schedule" else self.quantities:
            dims, entries = self.dims[name], self.entries(name)
            if not dims or any(values.dtype.kind != "i" for values in entries):
                continue
            rows, columns = tables.setdefault(dims[0].lengths, (dims[0], {}))
            if len(dims) == 1:
                columns[Param(name, (Index(rows.index),))] = entries
            elif len(dims) == 2 and len(set(dims[1].lengths)) == 1 and dims[1].lengths[0] <= 4:
                for k in range(dims[1].lengths[0]):
                    column = Param(name, (Index(rows.index), Const(k)))
                    columns[column] = [values[:, k] for values in entries]
        return {rows: columns for rows, columns in tables.values() if columns}

    def pointers(self, rows: Dim, target: Dim) -> list[tuple[Node, Node]]:
        """The columns of a table that can name positions on a dim, each with that position."""
        found: list[tuple[Node, Node]] = []
        for column in self.tables[rows]:
            assert isinstance(column, Param)
            whole, own = self.entries(column.name), self.tables[rows][column]
            bases = (first_position(entries, target.lengths) for entries in (whole, own))
            if (base := next((base for base in bases if base is not None), None)) is not None:
                found.append((column, minus(column, base)))
        return found


def first_position(entries: Sequence[Array], lengths: Sequence[int]) -> int | None:
    """0 or 1, if a parameter's entries are positions on an axis that count from there.

    Small amounts merely happen to fit inside an axis. Positions reach its end as it grows, or
    start at 0 as prices and durations do not. Where half are 0, that stands for "not given".
    """
    filled = [(values, n) for values, n in zip(entries, lengths, strict=True) if values.size]
    if not filled or any(values.dtype.kind != "i" or values.min() < 0 for values, _ in filled):
        return None
    spare = np.array([n - values.max() for values, n in filled])
    used = 1 - spare / [n for _, n in filled]
    from_zero = any(values.min() == 0 for values, _ in filled)
    zeros = np.concatenate([values.ravel() == 0 for values, _ in filled])
    if zeros.mean() > max(0.45, 2 / np.mean(lengths)):
        return None
    if spare.min() > 0 and (used.mean() > 0.5 if from_zero else np.median(spare) <= 2):
        return 0
    return 1 if spare.min() == 0 and not from_zero and np.median(spare) <= 1 else None
