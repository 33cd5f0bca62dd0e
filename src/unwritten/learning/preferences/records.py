"""The labelled rows of some instances as one table, and what the user should hear about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import digits

import numpy as np
from msgspec.structs import replace

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.errors import InputError
from unwritten.evaluation.wording import counted, listed_briefly
from unwritten.language.signature import Signature
from unwritten.learning.preferences.program import Mask, Reals

MOST_LEVELS, ROWS_A_LEVEL = 12, 5
"""A column of so few numbers, each this common on average, takes no number in between."""


@dataclass(frozen=True)
class Records:
    """A row for each example and a column for each variable. NaN stands for an open cell."""

    variables: tuple[Variable, ...]
    table: Reals
    good: Mask
    names: list[str]

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> "Records":
        _require_records(instances)
        parts = [
            (instance, examples, good)
            for instance in instances
            for examples, good in ((instance.solutions, True), (instance.non_solutions, False))
            if len(examples)
        ]
        where = listed_briefly([instance.source for instance in instances], 3)
        if not parts:
            raise InputError(f"No row of {where} has a label.")
        several = len(instances) > 1
        return cls(
            instances[0].variables,
            np.vstack([_with_gaps(examples) for _, examples, _ in parts]),
            np.concatenate([np.full(len(examples), good) for _, examples, good in parts]),
            [name for i, examples, _ in parts for name in _names(i, examples, several)],
        )

    @property
    def gaps(self) -> Mask:
        return np.isnan(self.table)

    def take(self, rows: Mask, columns: Mask) -> "Records":
        variables = tuple(self.variables[k] for k in np.flatnonzero(columns))
        names = [self.names[k] for k in np.flatnonzero(rows)]
        return Records(variables, self.table[rows][:, columns], self.good[rows], names)

    def rows_called(self, rows: Mask) -> str:
        """Good rows are stored before bad ones, but a reader wants them as the file has them."""
        names = [self.names[k] for k in np.flatnonzero(rows)]
        return listed_briefly(sorted(names, key=lambda n: (n.rstrip(digits), len(n), n)))

    def columns_called(self, columns: Mask) -> str:
        return listed_briefly([self.variables[k].name for k in np.flatnonzero(columns)], 20)

    def signature(self) -> Signature:
        """Each variable with the range in which it was seen, unless it never was."""
        symbols = []
        for variable, values in zip(self.variables, self.table.T, strict=True):
            if len(stated := values[~np.isnan(values)]):
                kind = float if variable.real else int
                seen = kind(stated.min()), kind(stated.max())
                levels = tuple(map(kind, _levels(stated, variable)))
                symbols.append(replace(variable.symbol, seen=seen, levels=levels))
        return Signature(tuple(symbols))

    def oddities(self) -> Iterator[str]:
        """Notes on constant columns and on rows that contradict each other. There are no gaps."""
        if (constant := np.ptp(self.table, axis=0) == 0).any():
            yield f"The same in every row, and so of no use: {self.columns_called(constant)}."
        _, group = np.unique(self.table, axis=0, return_inverse=True)
        goods, bads = (np.bincount(group, side) for side in (self.good, ~self.good))
        if (torn := (goods * bads)[group] > 0).any():
            rows = sorted(np.flatnonzero(torn), key=lambda row: group[row])
            yield (
                f"{counted(len(rows), 'row')} have a twin with the opposite label, so no program "
                f"can be right on all. They count as they stand: "
                f"{listed_briefly([self.names[row] for row in rows], 6)}."
            )


def unlabelled(instances: Sequence[Instance]) -> Iterator[str]:
    """A note on the rows that say neither good nor bad, if there are any."""
    names = [name for i in instances for name in _names(i, i.candidates, len(instances) > 1)]
    if names:
        yield f"Left out {counted(len(names), 'row')} without a label: {listed_briefly(names)}."


def _require_records(instances: Sequence[Instance]) -> None:
    first = instances[0]
    for instance in instances:
        if tensors := [variable.name for variable in instance.variables if variable.shape]:
            raise InputError(
                f"{instance.source}: a label goes with records, in which each variable is one "
                f"cell, but {tensors[0]} is an array. Give bad schedules with --worse."
            )
        if instance.signature.variables != first.signature.variables:
            raise InputError(f"{instance.source} and {first.source} differ in their variables.")


def _levels(values: Reals, variable: Variable) -> list[float]:
    """The values, if they are few and the range alone would allow others."""
    levels = np.unique(values)
    few = 1 < len(levels) <= min(MOST_LEVELS, len(values) / ROWS_A_LEVEL)
    gapped = variable.real or np.ptp(levels) >= len(levels)
    return list(levels) if few and gapped and variable.labels is None else []


def _with_gaps(examples: Examples) -> Reals:
    values = examples.values.astype(np.float64)
    return (values if examples.open is None else np.where(examples.open, np.nan, values)).T


def _names(instance: Instance, examples: Examples, in_full: bool) -> list[str]:
    names = examples.names or [f"example {k + 1}" for k in range(len(examples))]
    return [f"{instance.source} {name}" if in_full else name for name in names]
