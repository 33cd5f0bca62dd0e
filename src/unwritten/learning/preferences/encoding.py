"""The columns of records as the paper's objects: real variables and Boolean ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from unwritten.data.instance import Variable
from unwritten.learning.preferences.program import Mask, Reals, Sample

FEW_STEPS = 6
"""A column of so few consecutive whole numbers may hold codes, so each also becomes a Boolean."""
MOST_LABELS = 64
"""Of one column's labels, only the commonest become Booleans."""


@dataclass(frozen=True)
class Equality:
    """The Boolean that a column holds a value. With two values, it holds `other` where not."""

    column: int
    value: int
    other: int | None = None


@dataclass(frozen=True)
class Encoding:
    """Which column stands behind each real and each Boolean variable of a sample."""

    variables: Sequence[Variable]
    reals: list[int]
    flags: list[Equality]

    @classmethod
    def of(cls, variables: Sequence[Variable], table: Reals) -> "Encoding":
        """`table` has a row for each record. A column that never varies is left out."""
        reals, flags = [], []
        for column, variable in enumerate(variables):
            values, counts = np.unique(table[:, column], return_counts=True)
            if len(values) < 2:
                continue
            steps = not variable.real and np.ptp(values) < len(values) <= FEW_STEPS
            coded = variable.labels is not None or steps
            if coded and len(values) == 2 == variable.high - variable.low + 1:
                flags.append(Equality(column, int(values[1]), int(values[0])))
                continue
            if coded:
                common = np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS])
                flags += [Equality(column, int(value)) for value in values[common]]
            if variable.labels is None:
                reals.append(column)
        return cls(variables, reals, flags)

    def sample(self, table: Reals, good: Mask) -> Sample:
        flags = table[:, [flag.column for flag in self.flags]] == [f.value for f in self.flags]
        runs = groupby(range(len(self.flags)), lambda flag: self.flags[flag].column)
        families = tuple(tuple(run) for _, run in runs)
        return Sample(np.ascontiguousarray(table[:, self.reals]), flags, good, families)
