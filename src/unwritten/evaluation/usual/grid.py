"""A roster as a matrix of days by lines, whichever way its sheet was laid out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.boundary import follows
from unwritten.evaluation.supplied import away, holidays_of, weekdays_of
from unwritten.language.rosters.terms import time_axis


def is_roster(instance: Instance) -> bool:
    """Whether it is a schedule of codes or names, as a league is not."""
    return time_axis(instance.signature) is not None


@dataclass(frozen=True, eq=False)
class Grid:
    """A line is a person and holds codes, or is a role and holds names, which count as codes."""

    instance: Instance
    labels: tuple[str, ...]
    codes: Array
    """By (day, line). A cell that is open or is part of an absence is `void`."""
    earlier: Array
    """The same for the days just before, with the lines in this grid's order."""
    unknown: Array
    """Which of the void cells are open."""

    @classmethod
    def of(
        cls,
        instance: Instance,
        examples: Examples,
        column: int = 0,
        labels: Sequence[str] | None = None,
    ) -> Grid:
        variable = instance.variables[0]
        own, labels = variable.labels or (), tuple(labels or variable.labels or ())
        places = {label: k for k, label in enumerate(labels) if label not in variable.inputs}
        table = np.array([places.get(label, len(labels)) for label in own], np.int16)
        codes = table[examples.values[:, column]]
        codes[list(instance.stand_ins)] = len(labels)
        unknown = np.zeros(len(codes), bool) if examples.open is None else examples.open[:, column]
        resting = codes == places.get(variable.off or "", -1)
        void = unknown | (resting & away(instance, (codes == len(labels)) & ~unknown))
        codes = np.where(void, len(labels), codes).astype(np.int16)[_cells(instance)]
        return cls(instance, labels, codes, codes[:0], unknown[_cells(instance)])

    def after(self, before: Instance | None) -> Grid:
        """The grid with the period that it follows on from, if that ends on the day before."""
        if before is None or not is_roster(before) or not follows(self.instance, before):
            return self
        *_, (_, examples) = before.examples()
        past = Grid.of(before, examples, len(examples) - 1, self.labels)
        places = {name.casefold(): k for k, name in enumerate(past.lines)}
        padded = np.pad(past.codes, ((0, 0), (0, 1)), constant_values=self.void)
        return replace(self, earlier=padded[:, [places.get(n.casefold(), -1) for n in self.lines]])

    def holding(self, codes: Array) -> Grid:
        return replace(self, codes=codes)

    @property
    def variable(self) -> Variable:
        return self.instance.variables[0]

    @property
    def void(self) -> int:
        return len(self.labels)

    @cached_property
    def cells(self) -> Array:
        """The instance's number for each cell."""
        return _cells(self.instance)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return self._members(1 - _time_axis(self.instance))

    @cached_property
    def days(self) -> tuple[str, ...]:
        return self._members(_time_axis(self.instance))

    def _members(self, axis: int) -> tuple[str, ...]:
        noun, length = self.variable.axes[axis] or "", self.variable.shape[axis]
        return self.instance.members.get(noun) or tuple(f"{noun} {k + 1}" for k in range(length))

    @cached_property
    def kinds(self) -> Array:
        """Each day's place in `DAY_KINDS`."""
        return weekdays_of(self.instance, len(self.days))

    @cached_property
    def holidays(self) -> Array:
        return holidays_of(self.instance, len(self.days))

    @property
    def weekend(self) -> Array:
        return np.isin(self.kinds, (5, 6))

    @cached_property
    def works(self) -> Array:
        """For each code, and then for `void`, whether it is a duty."""
        idle = (self.variable.off, *self.variable.inputs)
        return np.array([*(label not in idle for label in self.labels), False])

    def among(self, labels: Sequence[str]) -> Array:
        """For each code, and then for `void`, whether it is one of these."""
        return np.array([*(label in labels for label in self.labels), False])

    def with_lead(self, days: int) -> Array:
        """The codes, after that many days of the period before. What is unknown of it is void."""
        known = self.earlier[-days:]
        lead = np.pad(known, ((days - len(known), 0), (0, 0)), constant_values=self.void)
        return np.concatenate([lead, self.codes])


def _time_axis(instance: Instance) -> int:
    return time_axis(instance.signature) or 0


def _cells(instance: Instance) -> Array:
    cells = instance.cells_of(instance.variables[0].name)
    return cells.T if _time_axis(instance) else cells
