"""What is known of an answer beforehand, and the values that each of its cells may take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.data.naming import shown_value
from unwritten.solving.outcome import Change
from unwritten.solving.sat.terms import Options


@dataclass(frozen=True, eq=False)
class Draft:
    """One example, of which some cells are open."""

    values: Array
    open: Array
    strays: dict[int, str] = field(default_factory=dict)
    """Open cells in which something outside the domain was written."""


def examples_of(instance: Instance) -> Iterator[Draft]:
    for _, examples in instance.examples():
        unknown = np.zeros(examples.values.shape, bool) if examples.open is None else examples.open
        drafts = [Draft(*pair) for pair in zip(examples.values.T, unknown.T, strict=True)]
        for (cell, example), text in examples.strays.items():
            drafts[example].strays[cell] = text
        yield from drafts


def given_of(instance: Instance) -> Draft:
    given = instance.given
    if given is None:
        return Draft(instance.domains[0], np.ones(instance.size, bool))
    unknown = np.zeros(instance.size, bool) if given.open is None else given.open[:, 0]
    return Draft(given.values[:, 0], unknown, {cell: t for (cell, _), t in given.strays.items()})


def drafts_of(instance: Instance, fresh: bool) -> list[Draft]:
    """What `solve` completes. Given cells and input codes stay, even if it starts `fresh`."""
    given, drafts = given_of(instance), list(examples_of(instance)) if instance.drafts else []
    if fresh:
        drafts = [Draft(d.values, given.open & ~entered(instance, d)) for d in drafts]
    return drafts or [given]


def changes_to(instance: Instance, example: int, draft: Draft, answer: Array) -> Iterator[Change]:
    for cell in np.flatnonzero((draft.values != answer) | draft.open).tolist():
        variable, _ = instance.position(cell)
        held = "?" if draft.open[cell] else shown_value(variable, draft.values[cell])
        after = shown_value(variable, answer[cell])
        yield Change(example, cell, draft.strays.get(cell, held), after)


def entered(instance: Instance, draft: Draft) -> Array:
    """Which cells hold an input code. The draft may have a column for each of several."""
    marked = np.zeros(draft.values.shape, bool)
    for variable in instance.variables:
        codes = [k for k, label in enumerate(variable.labels or ()) if label in variable.inputs]
        cells = instance.cells_of(variable.name).ravel()
        marked[cells] = np.isin(draft.values[cells], codes)
    return marked & ~draft.open


def choices(instance: Instance, inputs: bool = False) -> list[Options]:
    """The domain of every cell, without the input codes unless they are asked for."""
    low, high = (ends.tolist() for ends in instance.domains)
    found: list[Options] = []
    for variable in instance.variables:
        cells = slice(len(found), len(found) + variable.size)
        labels = () if inputs else variable.labels or ()
        codes = {k for k, label in enumerate(labels) if label in variable.inputs}
        ends = list(zip(low[cells], high[cells], strict=True))
        domains = {(a, b): _without(range(int(a), int(b) + 1), codes) for a, b in set(ends)}
        found += map(domains.__getitem__, ends)
    for cell, request in instance.requests.items():
        found[cell] = found[cell] if request.wish else request.codes
    return found


def _without(values: range, codes: set[int]) -> Options:
    return (tuple(k for k in values if k not in codes) or values) if codes else values


def keeping(draft: Draft, options: list[Options]) -> list[Options]:
    """The options once every cell that is not open has only its own value."""
    cells = zip(options, draft.values.astype(np.int64).tolist(), draft.open.tolist(), strict=True)
    return [own if free else (value,) for own, value, free in cells]
