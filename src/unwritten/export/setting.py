"""What one instance adds to a model: sizes, data, and the values that each cell may take."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.data.naming import cell_name
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind, learned_range
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.signature import Symbol
from unwritten.theory import Theory


@dataclass(frozen=True, eq=False)
class Setting:
    """A cell that is given has its value for both ends of its domain."""

    instance: Instance
    low: Array
    high: Array
    given: Array

    @classmethod
    def of(cls, theory: Theory, instance: Instance) -> Setting:
        instance = bind(theory, instance)
        start = _start(instance)
        given = np.zeros(instance.size, bool)
        if start is not None:
            given = ~given if start.open is None else ~start.open[:, 0]
        variables = (_as_learned(theory, instance, v, start) for v in instance.variables)
        instance = replace(instance, variables=tuple(variables))
        low, high = instance.domains
        # A rule that has no meaning here is refused in the words of `check`.
        Verdicts(theory, instance, Examples(low[:, None]))
        if start is not None:
            low, high = (np.where(given, start.values[:, 0], end) for end in (low, high))
        return cls(instance, low, high, given)

    def narrowed(self, name: str) -> dict[tuple[int, ...], tuple[float, float]]:
        """The cells of a variable that cannot take all of its values, with their own ends."""
        variable, cells = self.instance.named[name], self.instance.cells_of(name)
        number = float if variable.real else int
        low, high = self.low[cells], self.high[cells]
        own = (low != variable.low) | (high != variable.high)
        indices = map(tuple, np.argwhere(own).tolist())
        return {index: (number(low[index]), number(high[index])) for index in indices}

    def levels(self, symbol: Symbol) -> tuple[float, ...]:
        """The only values of a column that has few. One that is given need not be among them."""
        cells = self.instance.cells_of(symbol.name)
        given = self.low[cells][self.given[cells]].tolist()
        return tuple(map(float if symbol.real else int, sorted({*symbol.levels, *given})))

    def entered(self, name: str) -> Array:
        """Which cells of a variable are given, and so may hold one of its input codes."""
        return np.asarray(self.given[self.instance.cells_of(name)])


def _start(instance: Instance) -> Examples | None:
    """What `solve` would start from. A finished sheet or table lends only its size and data."""
    if not instance.drafts:
        return instance.given
    drafts = [
        (examples, int(column))
        for _, examples in instance.examples()
        if examples.open is not None
        for column in np.flatnonzero(examples.open.any(0))
    ]
    if len(drafts) > 1:
        raise InputError(
            f"{instance.source} has {len(drafts):,} rows with open cells, and an export "
            "describes one. Give a file with that row alone."
        )
    if not drafts:
        return None
    draft = drafts[0][0].select([drafts[0][1]])
    for (cell, _), text in draft.strays.items():
        name = cell_name(instance, cell)
        raise InputError(f"{instance.source}: {name} holds {text}, which the model does not know.")
    return draft


def _as_learned(
    theory: Theory, instance: Instance, variable: Variable, start: Examples | None
) -> Variable:
    """A column of records over the range that it had in training, and its given value."""
    if variable.labels or not (seen := learned_range(theory, variable.name)):
        return variable
    symbol, ends, cell = theory.signature[variable.name], [*seen], instance.offsets[variable.name]
    if start is not None and (start.open is None or not start.open[cell, 0]):
        ends.append(start.values[cell, 0].item())
        if ends[-1] % 1 and not symbol.real:
            raise InputError(
                f"{instance.source}: {variable.name} is {ends[-1]}, but the model has only "
                "whole numbers there."
            )
    number = float if symbol.real else int
    return replace(variable, low=number(min(ends)), high=number(max(ends)), cell_domains=None)
