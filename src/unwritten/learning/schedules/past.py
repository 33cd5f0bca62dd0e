"""A team's past periods, in their order, over one list of codes and one of people."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.evaluation.boundary import follows
from unwritten.evaluation.supplied import day_numbers
from unwritten.evaluation.usual.grid import Grid

_HALF_LIFE = 91
"""A day counts half as much as one that is a quarter of a year more recent."""

_LONG_REST = 7
"""Empty cells more than this long before a newcomer's first shift are no days off."""


class Past:
    """All periods end to end, as one matrix of days by lines.

    A void day stands between two periods unless their dates show that one follows the other.
    """

    def __init__(self, instances: Sequence[Instance], labels: Sequence[str]) -> None:
        self.dated = all(instance.dates for instance in instances)
        if self.dated:
            instances = sorted(instances, key=lambda instance: instance.dates[0])
        self.periods = [
            Grid.of(instance, instance.solutions, k, labels)
            for instance in instances
            for k in range(len(instance.solutions))
        ]
        self.grid = last = self.periods[-1]
        self.labels, self.void, self.works = last.labels, last.void, last.works
        names = {n.casefold(): n for period in self.periods for n in period.lines}
        self.lines = tuple(names.values())
        places = {key: k for k, key in enumerate(names)}
        blocks, self.rows, start = [], list[Array](), 0
        self.columns = [[places[n.casefold()] for n in period.lines] for period in self.periods]
        for k, period in enumerate(self.periods):
            joined = k and self.dated and follows(period.instance, self.periods[k - 1].instance)
            block = np.full((len(period.days) + (not joined), len(names)), self.void, np.int16)
            block[not joined :, self.columns[k]] = period.codes
            blocks.append(block)
            start += len(block)
            self.rows.append(np.arange(start - len(period.days), start))
        self.codes: Array = np.concatenate(blocks)
        self.real = np.zeros(start, bool)
        """Which days belong to a period."""
        self.real[np.concatenate(self.rows)] = True
        self.kinds = self.spread([period.kinds for period in self.periods], -1)
        self.days = self.spread([np.array(p.days, object) for p in self.periods], "")
        for line, codes in enumerate(self.codes.T):
            # Whoever joins in the middle of a period has empty cells until then.
            if line not in self.columns[0]:
                codes[: max(self.works[codes].argmax() - _LONG_REST, 0)] = self.void
        self.present: Array = self.codes != self.void

    def spread(self, values: Sequence[Array], filler: object) -> Array:
        """Something of each period's days, as one array over all days."""
        whole = np.full(len(self.real), filler, values[0].dtype)
        whole[self.real] = np.concatenate(values)
        return whole

    @cached_property
    def numbers(self) -> Array:
        """The number of each day. Without dates, the next period is taken to start at once."""
        numbers = [day_numbers(period.instance, len(period.days)) for period in self.periods]
        if not self.dated:
            known = self.grid.kinds[0] < 7
            end = (numbers[-1][-1] + 1) % 7 if known else 0
            for own in reversed(numbers):
                own += (end - 1 - own[-1]) // 7 * 7 if known else end - 1 - own[-1]
                end = own[0]
        return self.spread(numbers, numbers[0][0])

    @cached_property
    def weights(self) -> Array:
        """How much each day counts. They add up to the number of days."""
        age = self.numbers.max() - self.numbers if self.dated else np.zeros(len(self.real))
        weights = 0.5 ** np.minimum(age / _HALF_LIFE, 6) * self.real
        return np.asarray(weights * self.real.sum() / weights.sum())

    @cached_property
    def settled(self) -> Array:
        """The ordinary days whose head counts are known: no cell of them is open."""
        settled = ~self.spread([period.unknown.sum(axis=1) > 0 for period in self.periods], True)
        # A few open cells on most days say less than the filled ones do.
        settled = settled if 2 * settled.sum() > self.real.sum() else self.real
        return ordinary if (ordinary := settled & ~self.holidays).any() else settled

    @cached_property
    def holidays(self) -> Array:
        return self.spread([period.holidays for period in self.periods], False)

    @cached_property
    def heads(self) -> Array:
        """By (day, code), how many hold it."""
        days = np.arange(len(self.codes))[:, None] * (self.void + 1)
        counts = np.bincount((days + self.codes).ravel(), minlength=days.size * (self.void + 1))
        return counts.reshape(len(days), -1)

    @cached_property
    def duties(self) -> list[int]:
        """The codes that are duties and were ever worked, the commonest first."""
        totals = self.heads.sum(axis=0)
        return [
            k for k in np.argsort(-totals, kind="stable").tolist() if self.works[k] and totals[k]
        ]
