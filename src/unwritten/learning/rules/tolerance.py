"""Wrong examples: how many are allowed, and which ones a rule would make wrong."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple, TypeAlias

import numpy as np

from unwritten.data.arrays import Array
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.sample import Reading, Sample

Unit: TypeAlias = tuple[int, int, int]
"""What can be wrong: an instance, an example, and in a grid a line."""

MENTIONED = 2
"""A rule that this many places alone contradict is a near miss."""

PLAIN = 5.6
"""Near misses are looked for among the measures up to this cost."""


class Exceptions(NamedTuple):
    units: frozenset[Unit] = frozenset()
    places: int = 0


class Tolerance:
    """One allowance of wrong examples, which all rules share."""

    def __init__(self, samples: Sequence[Sample], share: float) -> None:
        self.share = share
        self.units = sum(len(s.instance.solutions) * _units_each(s) for s in samples)
        self.budget = floor(share * self.units + 1e-9)

    def spare(self, reading: Reading) -> int:
        """How many of a measure's most extreme values may be exceptions."""
        examples = len(reading.sample.chosen)
        if not self.budget:
            enough = reading.places * examples >= 10 * MENTIONED
            return MENTIONED if enough and reading.measure.cost <= PLAIN else 0
        units = examples * _units_each(reading.sample)
        wrong = min(self.budget, max(ceil(self.share * units), units // 5))
        if _units_each(reading.sample) > 1:
            return min(2 * wrong, reading.places * examples // 4)
        return min(wrong, (examples - 1) // 2)

    def allowance(self, reading: Reading) -> float:
        """The bits that any measure would seem to earn from the values that `ends` leaves out."""
        share = reading.sample.weight / len(reading.sample.chosen)
        return 2.5 * self.spare(reading) * share if reading.measure.relations else 0

    def extremes(self, reading: Reading, values: Array) -> tuple[Array, Array]:
        """The lowest and the highest value, leaving out those that may be exceptions."""
        spare = self.spare(reading)
        if not spare:
            return values.min(), values.max()
        if self.budget and _units_each(reading.sample) == 1:
            return np.sort(values.min(axis=0))[spare], np.sort(values.max(axis=0))[-1 - spare]
        ordered = np.sort(values, axis=None, kind="stable")
        return ordered[spare], ordered[-1 - spare]

    def ends(self, reading: Reading, values: Array) -> tuple[Array, Array]:
        """The same for each place."""
        low, high, spare = values.min(axis=1), values.max(axis=1), self.spare(reading)
        if not spare:
            return low, high
        if self.budget and values.shape[1] > 4 * spare:
            ordered = np.sort(values, axis=1, kind="stable")
            if (ordered[:, spare] == ordered[:, -1 - spare]).all():
                return ordered[:, spare], ordered[:, spare]
        least, most = self.extremes(reading, values)
        return np.minimum(np.maximum(low, least), most), np.maximum(np.minimum(high, most), least)


def _units_each(sample: Sample) -> int:
    """In a planner's grid, each person's line counts as an example."""
    lines = sample.lines
    if lines is None or sample.instance.kind != "schedule":
        return 1
    return sample.instance.named[lines.variable].shape[lines.axis]


def always_holds(candidate: Candidate) -> bool:
    in_sample = (candidate.breaks(k, r.values).any() for k, r in enumerate(candidate.readings))
    return not any(in_sample) and not exceptions_in_all(candidate).places


def exceptions_in_sample(candidate: Candidate) -> Exceptions:
    units: set[Unit] = set()
    total = 0
    for k, reading in enumerate(candidate.readings):
        chosen = reading.sample.chosen
        broken = candidate.breaks(k, reading.values[:, : len(chosen)])
        if broken.any():
            places, examples = np.nonzero(broken)
            units |= _units(k, reading, places, chosen[examples])
            total += len(places)
    return Exceptions(frozenset(units), total)


def exceptions_in_all(candidate: Candidate) -> Exceptions:
    """The exceptions among all solutions. The readings take note of some, for the next fit."""
    units: set[Unit] = set()
    total = 0
    for k, reading in enumerate(candidate.readings):
        solutions = reading.sample.instance.solutions
        for first, values in reading.everywhere() if reading.places else ():
            broken = candidate.breaks(k, values)
            failing = np.flatnonzero(broken.any(axis=0))
            if not len(failing):
                continue
            known = reading.known(solutions.select(first + failing))
            places, which = np.nonzero(broken[:, failing] & known)
            units |= _units(k, reading, places, first + failing[which])
            total += len(places)
            unseen = failing[known.all(axis=0) & ~np.isin(first + failing, reading.sample.chosen)]
            reading.remember(values[:, unseen[:32]].astype(reading.values.dtype))
    return Exceptions(frozenset(units), total)


def _units(k: int, reading: Reading, places: Array, examples: Array) -> set[Unit]:
    if _units_each(reading.sample) == 1:
        lines = np.zeros_like(places)
    else:
        # A place across the lines can be put down to one of them, but nobody knows which.
        lines = -1 - places if reading.line is None else reading.line[places]
    return {(k, e, line) for e, line in zip(examples.tolist(), lines.tolist(), strict=True)}
