"""The solver's variables for cells: a Boolean for each value, an integer, or both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter

from unwritten.solving.algebra import Known, require_room
from unwritten.solving.fractions import Exact, exact
from unwritten.solving.sat.flat import Assignment, Constraint, Flat, intervals
from unwritten.solving.sat.terms import Options, Table

_ALWAYS_BOOLEANS = 64

_Positions = tuple[int, ...]
_Sides = tuple[_Positions, _Positions]
"""The options of a cell at which something holds, and the others."""


class Cells:
    """Makes each variable when it is first needed."""

    def __init__(self, flat: Flat, options: Sequence[Options]) -> None:
        self.flat, self.options = flat, options
        self._booleans: dict[int, tuple[int, ...]] = {}
        self._integers: dict[int, int] = {}
        self._subsets: dict[tuple[int, _Positions], int] = {}

    def booleans(self, cell: int) -> tuple[int, ...]:
        """For each option, the literal that says that the cell takes it."""
        literals = self._booleans.get(cell)
        if literals is None:
            if len(self.options[cell]) == 2:
                second = self.flat.variable()
                literals = ~second, second
            else:
                require_room(len(self.flat.domains) + len(self.options[cell]))
                literals = self.flat.booleans(len(self.options[cell]))
                meaning = [Constraint("exactly_one", literals)]
                self.flat.definitions.update(dict.fromkeys(literals, meaning))
            self._booleans[cell] = literals
            self._link(cell)
        return literals

    def integer(self, cell: int) -> int:
        if cell not in self._integers:
            self._integers[cell] = self.flat.variable(intervals(self.options[cell]))
            self._link(cell)
        return self._integers[cell]

    def of(self, cell: int) -> list[int]:
        """The variables made so far that say what a cell holds."""
        integer = [self._integers[cell]] if cell in self._integers else []
        return [literal for literal in self._booleans.get(cell, ()) if literal >= 0] + integer

    def _link(self, cell: int) -> None:
        if cell in self._booleans and cell in self._integers:
            integer, options = self._integers[cell], self.options[cell]
            below, above = options[0] - 1, options[-1] + 1
            for value, literal in zip(options, self._booleans[cell], strict=True):
                others = (below, value - 1, value + 1, above)
                self.flat.define(
                    integer,
                    Constraint("linear", (integer,), (1,), (value, value), (literal,)),
                    Constraint("linear", (integer,), (1,), others, (~literal,)),
                )

    def test(self, table: Table) -> int:
        """The literal that holds where a table's entry is not zero."""
        return self._literal(table.cell, *_sides(table.entries))

    def _literal(self, cell: int, inside: _Positions, outside: _Positions) -> int:
        if len(inside) == 1:
            return self.booleans(cell)[inside[0]]
        if len(outside) == 1:
            return ~self.booleans(cell)[outside[0]]
        if inside[0] == 0:
            return ~self._subset(cell, outside, inside)
        return self._subset(cell, inside, outside)

    def either(self, one: Table, other: Table) -> Constraint:
        """That the entry of one table or of the other is not zero.

        The values of a cell exclude each other, so a set of them needs no literal of its own here.
        """
        if max(len(one.entries), len(other.entries)) > _ALWAYS_BOOLEANS:
            return Constraint("bool_or", (self.test(one), self.test(other)))
        return Constraint("at_most_one", self._zeros(one) + self._zeros(other))

    def _zeros(self, table: Table) -> tuple[int, ...]:
        """Literals of which one holds where a table's entry is zero, and none elsewhere."""
        inside, outside = _sides(table.entries)
        literals = self.booleans(table.cell)
        if len(outside) == 1:
            return (literals[outside[0]],)
        return (~literals[inside[0]],) if len(inside) == 1 else itemgetter(*outside)(literals)

    def _subset(self, cell: int, inside: _Positions, outside: _Positions) -> int:
        literal = self._subsets.get((cell, inside))
        if literal is None:
            literal = self._subsets[cell, inside] = self.flat.variable()
            for positions, holds in ((inside, literal), (outside, ~literal)):
                if cell in self._booleans or len(self.options[cell]) <= _ALWAYS_BOOLEANS:
                    members = [self.booleans(cell)[k] for k in positions]
                    meaning = Constraint("exactly_one", [~holds, *members])
                else:
                    domain = intervals([self.options[cell][k] for k in positions])
                    meaning = Constraint("linear", (self.integer(cell),), (1,), domain, (holds,))
                self.flat.define(literal, meaning)
        return literal

    def cases(self, table: Table) -> dict[Known, int]:
        """For each entry of a table, the literal that says that it is the table's value."""
        if len(set(table.entries)) == len(table.entries):
            return dict(zip(table.entries, self.booleans(table.cell), strict=True))
        self.booleans(table.cell)
        return {
            entry: self.test(Table(table.cell, tuple(other == entry for other in table.entries)))
            for entry in dict.fromkeys(table.entries)
        }

    def weighted(self, table: Table) -> tuple[list[tuple[int, Exact]], Exact]:
        """A table as weights on literals or on the cell's integer, and a constant."""
        line, base, steps = _shape(table.entries, self.options[table.cell])
        if line:
            return [(self.integer(table.cell), line[0])], line[1]
        cell = table.cell
        if len(steps) > 1:
            self.booleans(cell)
        return [(self._literal(cell, *sides), step) for sides, step in steps], base

    def read(self, values: Assignment, start: Sequence[int]) -> list[int]:
        """The value of every cell. One that the model leaves free stays as in `start`."""
        column = []
        for cell, options in enumerate(self.options):
            literals = self._booleans.get(cell)
            if literals and literals[-1] in values:
                taken = (k for k, b in enumerate(literals) if b >= 0 and values[b])
                column.append(options[next(taken, 0)])
            elif (integer := self._integers.get(cell)) in values:
                column.append(values[integer])
            else:
                column.append(start[cell])
        return column

    def hint(self, cells: Iterable[tuple[int, int]]) -> Assignment:
        """The values that the variables made so far have, where these cells have these values."""
        values = {}
        for cell, value in cells:
            if cell in self._integers:
                values[self._integers[cell]] = value
            if literals := self._booleans.get(cell):
                values.update(dict.fromkeys(literals[len(literals) == 2 :], 0))
                if (taken := literals[self.options[cell].index(value)]) >= 0:
                    values[taken] = 1
        return values


@lru_cache(maxsize=2**12)
def _sides(entries: tuple[Known, ...]) -> _Sides:
    return (
        tuple(k for k, entry in enumerate(entries) if entry),
        tuple(k for k, entry in enumerate(entries) if not entry),
    )


@lru_cache(maxsize=2**12)
def _shape(
    entries: tuple[Known, ...], options: Options
) -> tuple[tuple[Exact, Exact] | None, Exact, list[tuple[_Sides, Exact]]]:
    """A table as a slope and an offset if it is a line, or else as steps from its usual entry."""
    numbers = [exact(entry) for entry in entries]
    slope = exact((numbers[1] - numbers[0]) / (options[1] - options[0]) * 1.0)
    offset = numbers[0] - slope * options[0]
    if len(options) > 2 and numbers == [slope * option + offset for option in options]:
        return (slope, offset), 0, []
    base = Counter(numbers).most_common(1)[0][0]
    others = [number for number in dict.fromkeys(numbers) if number != base]
    return None, base, [(_sides(tuple(n == k for n in numbers)), k - base) for k in others]
