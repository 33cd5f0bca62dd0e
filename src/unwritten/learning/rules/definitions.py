"""Variables that are functions of the others: an objective, a makespan, the load of each bin."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import inf, log2

import numpy as np
from msgspec.structs import replace

from unwritten.data.arrays import Array
from unwritten.data.instance import Variable
from unwritten.evaluation.program import Batch
from unwritten.language.build import minus, plus
from unwritten.language.nodes import Compare, Fold, Node, Var
from unwritten.language.trees import descendants
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.budget import Budget
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.sample import Reading


@dataclass(frozen=True)
class Definition:
    cell: Var
    readings: tuple[Reading, ...]
    """Of the term that the cell equals."""
    rule: Candidate
    bits: float

    def recompute(self, k: int, values: Array) -> None:
        """Bring the variable up to date. Outside its domain it stops short, and breaks the rule."""
        reading = self.readings[k]
        variable = reading.sample.instance.named[self.cell.name]
        term = reading.of(Batch(values))
        values[reading.scope.cells(self.cell)] = np.clip(term, variable.low, variable.high)

    def optimised(self, k: int, by_chance: Array) -> tuple[int, float, float] | None:
        """If the examples are far better than chance, the cell and a range that is as good.

        Null samples stay in that range. All that good solutions have in common would otherwise look
        like a rule.
        """
        sample = self.readings[k].sample
        cell = sample.instance.offsets[self.cell.name]
        least, most = float(sample.values[cell].min()), float(sample.values[cell].max())
        usual, margin = float(np.median(by_chance[cell])), 2 * (most - least)
        if self.cell.at or least - margin <= usual <= most + margin:
            return None
        return (cell, -inf, most) if usual > most else (cell, least, inf)


def definitions(bounds: Bounds, measures: Sequence[Measure], budget: Budget) -> list[Definition]:
    """At most one for each variable, and none that reads a variable defined after it."""
    variables, found = bounds.survey.variables, []
    used: set[str] = set()
    for variable in sorted(variables, key=lambda v: v.size) if len(variables) > 1 else ():
        if not variable.labels and not variable.real and not budget.spent:
            barred = used | {variable.name}
            usable = [m for m in measures if m.relations and not _variables(m.term) & barred]
            options = (_weighed(bounds, *pair) for pair in _equal_terms(bounds, variable, usable))
            paying = [option for option in options if option and option.bits > 0]
            if paying:
                found.append(max(paying, key=lambda option: option.bits))
                used.add(variable.name)
    return found[::-1]


def extended(
    bounds: Bounds, known: Sequence[Definition], offers: Iterable[tuple[Var, Measure]]
) -> list[Definition]:
    """With the first offer that pays for each other variable, each after those that it reads."""
    found = {definition.cell.name: definition for definition in known}
    for cell, measure in sorted(offers, key=lambda offer: offer[1].cost):
        if cell.name in found or bounds.survey.first.named[cell.name].real:
            continue
        if (option := _weighed(bounds, cell, measure)) and option.bits > 0:
            found = _in_order(found | {cell.name: option}) or found
    return list(found.values())


def _in_order(found: dict[str, Definition]) -> dict[str, Definition] | None:
    reads = {name: _variables(one.readings[0].measure.term) for name, one in found.items()}
    try:
        return {n: found[n] for n in TopologicalSorter(reads).static_order() if n in found}
    except CycleError:
        return None


def _variables(node: Node) -> set[str]:
    return {part.name for part in descendants(node) if isinstance(part, Var)}


def _equal_terms(
    bounds: Bounds, variable: Variable, measures: list[Measure]
) -> Iterator[tuple[Var, Measure]]:
    """Measures, and for a single cell sums of two, that equal the variable in one instance."""
    sample = max(bounds.samples, key=lambda s: (s.weight > 1, s.instance.size))
    size = sample.instance.named[variable.name].size
    singles: dict[bytes, list[Measure]] = {}
    for measure in measures:
        if variable.shape:
            cells = [e.node for e in bounds.survey.lookups(measure.slots, [variable.name])]
        else:
            cells = [] if measure.loops else [Var(variable.name)]
        reading = sample.reading(measure) if cells else None
        if reading is None or reading.places != size or reading.values.dtype.kind != "i":
            continue
        for cell in cells:
            assert isinstance(cell, Var)
            differ = (reading.values != sample.values[reading.scope.cells(cell)]).any(axis=0)
            if differ.mean() <= 2 * bounds.tolerance.share:
                yield cell, measure
        if not variable.shape:
            singles.setdefault(reading.values.astype(np.int64).tobytes(), []).append(measure)
    goal = sample.values[sample.instance.offsets[variable.name]].astype(np.int64)
    for key, firsts in singles.items():
        part = np.frombuffer(key, np.int64)
        for combine, rest in ((plus, goal - part), (minus, part - goal)):
            seconds = singles.get(rest.tobytes(), []) if part.any() and rest.any() else []
            for first in firsts[:4]:
                for second in seconds[:4]:
                    term, cost = combine(first.term, second.term), first.cost + second.cost
                    yield Var(variable.name), replace(first, term=term, cost=cost)


def _weighed(bounds: Bounds, cell: Var, measure: Measure) -> Definition | None:
    stated = replace(measure, term=Compare("==", cell, measure.term), relations=())
    terms, readings = bounds.readings(measure), bounds.readings(stated)
    if terms is None or readings is None:
        return None
    bits = 0.0
    for reading in readings:
        sample, variable = reading.sample, reading.sample.instance.named[cell.name]
        wrong = ~reading.values.all(axis=0)
        each_once = len(np.unique(reading.scope.cells(cell))) == reading.places == variable.size
        if wrong.mean() > 2 * bounds.tolerance.share or not each_once:
            return None
        if not bounds.tolerance.budget and not all(v.all() for _, v in reading.everywhere()):
            return None
        taken = np.unique(sample.values[reading.scope.cells(cell)])
        bits += min(len(taken), 4 * sample.weight) * log2(min(variable.high - variable.low + 1, 64))
        if sample.negatives.size:
            bits += float((~reading.of(Batch(sample.negatives))).any(axis=0).mean())
    # Of terms that agree, a maximum is the usual meaning: the last end, the highest colour.
    usual = isinstance(measure.term, Fold) and measure.term.aggregate == "max"
    return Definition(cell, terms, Candidate(stated, readings), bits - measure.cost + usual)
