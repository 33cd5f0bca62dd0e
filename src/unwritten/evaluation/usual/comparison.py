"""A roster beside the past: its cover, and each person's shifts, nights and weekends."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.usual.expected import Expected
from unwritten.evaluation.usual.grid import Grid
from unwritten.evaluation.usual.words import codes_in_words
from unwritten.theory import Levels

_MOST_COVERS = 10


class Figure(NamedTuple):
    found: float
    usual: float


class Comparison(NamedTuple):
    """Rows by their names, and in each row figures by their headings."""

    cover: dict[str, dict[str, Figure]]
    """The mean head count on weekdays and at weekends."""
    people: dict[str, dict[str, Figure]]


def comparison(levels: Levels, grid: Grid) -> Comparison:
    expected = Expected(levels, grid)
    names, totals = grid.lines, dict(_of_lines(expected))
    if grid.variable.noun:
        names, totals = grid.labels, dict(_of_names(expected))
    present = grid.works if grid.variable.noun else expected.present.sum(axis=0)
    people = {
        name: {
            heading: Figure(round(float(found[k]), 1), round(float(np.nan_to_num(usual[k])), 1))
            for heading, (found, usual) in totals.items()
            if np.any(found) or np.nansum(usual)
        }
        for k, name in enumerate(names)
        if present[k]
    }
    return Comparison({} if grid.variable.noun else dict(_covers(expected)), people)


def _covers(expected: Expected) -> Iterator[tuple[str, dict[str, Figure]]]:
    grid = expected.grid
    covers = [cover for cover in expected.levels.covers if max(cover.means.values(), default=0)]
    kinds = {"weekdays": ~grid.weekend, "weekends": grid.weekend}
    kinds = kinds if grid.weekend.any() else {"a day": ~grid.weekend}
    busiest = sorted(covers, key=lambda cover: -sum(cover.means.values()))[:_MOST_COVERS]
    for cover in (cover for cover in covers if cover in busiest):
        heads = grid.among(cover.codes)[grid.codes].sum(axis=1)
        level = np.nan_to_num(expected.cover(cover))
        figures = {
            heading: Figure(*(round(float(values[days].mean()), 1) for values in (heads, level)))
            for heading, days in kinds.items()
            if days.any()
        }
        if any(map(any, figures.values())):
            yield codes_in_words(cover.codes, grid.variable.symbol).removeprefix("on "), figures


def _of_lines(expected: Expected) -> Iterator[tuple[str, tuple[Array, Array]]]:
    grid = expected.grid
    amounts = {"shifts": grid.works, "nights": grid.among(grid.variable.nights)}
    amounts |= {} if expected.hours is None else {"hours": expected.hours}
    for heading, amount in amounts.items():
        yield heading, (amount[grid.codes].sum(axis=0), expected.duties @ amount[:-1])
    worked, usual = grid.works[grid.codes], np.where(expected.present, expected.working, 0)
    yield "weekend days", (worked[grid.weekend].sum(axis=0), usual[grid.weekend].sum(axis=0))


def _of_names(expected: Expected) -> Iterator[tuple[str, tuple[Array, Array]]]:
    grid = expected.grid
    for heading, days in (("duties", slice(None)), ("weekend days", grid.weekend)):
        found = np.bincount(grid.codes[days].ravel(), minlength=grid.void + 1)[:-1]
        yield heading, (found, expected.present[days].sum(axis=0) @ expected.shares)
