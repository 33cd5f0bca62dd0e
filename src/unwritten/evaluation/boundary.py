"""The places where rules reach from the period before into this one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.data.naming import shown_value
from unwritten.errors import InputError, RuleError
from unwritten.evaluation.places import claims, reads
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.build import ONE, over_values
from unwritten.language.nodes import Arithmetic, Fold, Logic, Loop, Member, Node, Size
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import children, descendants, is_fixed, loops_of

_PAST, _UNKNOWN = -1, -2
_WEEKEND = (timedelta(2), timedelta(3))


@dataclass(frozen=True, eq=False)
class Boundary:
    """Two periods end to end along one axis, as one instance."""

    joined: Instance
    time: frozenset[Node]
    """The ways to write the length of that axis."""
    cells: Array
    """For each joined cell, the cell of this period that it is, or `_PAST` or `_UNKNOWN`."""
    past: Array
    before: Instance
    notes: tuple[str, ...]

    def extended(self, examples: Examples) -> Examples:
        """Examples of this period, each with the past in front of it."""
        own, now = np.maximum(self.cells, 0), self.cells[:, None] >= 0
        unknown = None if examples.open is None else examples.open[own] & now
        return Examples(np.where(now, examples.values[own], self.past[:, None]), unknown)

    def recalled(self, cells: Sequence[int]) -> str:
        """What those of some joined cells held that lie in the past: `after N, N in march.csv`."""
        held = [
            str(shown_value(self.joined.position(cell)[0], self.past[cell]))
            for cell in cells
            if self.cells[cell] == _PAST
        ]
        return f"after {', '.join(held)} in {self.before.source}" if held else ""

    def holds(self, formula: Node, column: Array) -> bool:
        values = self.extended(Examples(column[:, None])).values
        return all(evaluate(*part, values).all() for part in self.crossing(formula))

    def crossing(self, formula: Node) -> Iterator[tuple[Node, Scope]]:
        """The claims of a rule, in the rows that read both periods and nothing unknown."""
        for part in _conjuncts(spell_out_runs(formula)):
            if not self._slides(part):
                continue
            try:
                found = [
                    (c, s, *reads(c, s, self.past)) for c, s in claims(part, Scope(self.joined))
                ]
            except RuleError:  # It needs a parameter that only this period has.
                continue
            for claim, scope, rows, cells in found:
                kinds = np.minimum(self.cells[cells], 0)
                now, past, unknown = (
                    np.bincount(rows[kinds == kind], minlength=scope.size) > 0
                    for kind in (0, _PAST, _UNKNOWN)
                )
                if (across := np.flatnonzero(now & past & ~unknown)).size:
                    yield claim, scope.select(across)

    def _slides(self, formula: Node) -> bool:
        """Whether a rule says one thing of each stretch of time, however long the period is.

        Runs, successions, sliding windows and calendar weeks do. Totals start anew.
        """
        loops: list[Loop] = []
        inner = formula
        while isinstance(inner, Fold) and inner.aggregate == "all":
            loops, inner = [*loops, *inner.loops], inner.body
        calendar = [name for name, p in self.joined.parameters.items() if p.role == "calendar"]
        if any(loop == over_values(loop.index, name) for loop in loops for name in calendar):
            return True
        nodes = list(descendants(formula))
        whole = [loop for n in nodes for loop in loops_of(n) if self._grows(loop.stop)]
        if len(whole) != 1 or whole[0] not in loops or whole[0].step != ONE:
            return False
        counting = (n for n in nodes if isinstance(n, Arithmetic) and n.operator in ("//", "%"))
        return not (
            any(map(is_fixed, counting))
            or any(isinstance(node, Member) for node in nodes)
            or self._grows(inner)
        )

    def _grows(self, node: Node) -> bool:
        if isinstance(node, Arithmetic) and node.operator == "min":
            return self._grows(node.left) and self._grows(node.right)
        return node in self.time or any(map(self._grows, children(node)))


def _conjuncts(formula: Node) -> Iterator[Node]:
    match formula:
        case Logic("and", operands):
            yield from (part for operand in operands for part in _conjuncts(operand))
        case Fold("all", body, loops, guard):
            yield from (Fold("all", part, loops, guard) for part in _conjuncts(body))
        case _:
            yield formula


def follows(instance: Instance, before: Instance) -> bool:
    """Whether no day lies between two periods. Without dates, that is taken on trust."""
    if not (instance.dates and before.dates):
        return True
    steps = (later - day for day, later in pairwise(instance.dates))
    return timedelta(0) < instance.dates[0] - before.dates[-1] <= max(steps, default=timedelta(1))


def boundary_of(instance: Instance, before: Instance, formulas: Sequence[Node]) -> Boundary:
    """Without an axis of time, periods join along the one where most places cross."""
    if not any(before.examples()):
        raise InputError(f"{before.source} holds no example to carry on from.")
    every = [axis for variable in instance.variables for axis in reversed(_axes(variable))]
    axes = [axis for axis in every if instance.signature.is_time(str(axis))] or every
    options = [b for axis in dict.fromkeys(axes) if (b := _joined(instance, before, axis))]
    if not options:
        raise InputError(
            f"{instance.source} cannot follow {before.source}: they must hold the same variables, "
            "which may differ in length along one axis only unless the other axes have names."
        )
    if not follows(instance, before):
        return _apart(options[0], instance, before)
    counts = [sum(s.size for f in formulas for _, s in b.crossing(f)) for b in options]
    boundary = options[int(np.argmax(counts))]
    if max(counts) or instance.kind == "schedule":
        return boundary
    note = f"No run or succession reaches over from {before.source}, so it changes nothing."
    return replace(boundary, notes=(*boundary.notes, note))


def _apart(boundary: Boundary, instance: Instance, before: Instance) -> Boundary:
    """Nothing is known of the days between. A closed weekend needs no mention."""
    note = (
        f"{before.source} ends on {before.dates[-1]} and {instance.source} starts on "
        f"{instance.dates[0]}, so no run or succession carries over."
    )
    weekend = before.dates[-1].weekday() >= 4 and instance.dates[0] - before.dates[-1] in _WEEKEND
    cells = np.where(boundary.cells == _PAST, _UNKNOWN, boundary.cells)
    return replace(boundary, cells=cells, notes=() if weekend else (note,))


def _axes(tensor: Variable | Parameter) -> list[str | int | None]:
    """What each dimension runs over. A variable's unnamed ones count from the end."""
    named = tensor.symbol.axes
    return [
        a or (k - len(named) if isinstance(tensor, Variable) else None) for k, a in enumerate(named)
    ]


def _joined(instance: Instance, before: Instance, time: str | int | None) -> Boundary | None:
    *_, (_, examples) = before.examples()
    last = examples.select([len(examples) - 1])
    variables, cells, past = [], [], []
    for variable in instance.variables:
        own = instance.cells_of(variable.name)
        values = np.full(own.shape, variable.low)
        if time in _axes(variable):
            earlier = before.named.get(variable.name)
            if earlier is None:
                return None
            numbers = before.cells_of(variable.name)
            known = _relabelled(last.values[numbers, 0], earlier, variable)
            if last.open is not None:
                known = np.where(last.open[numbers, 0], np.nan, known)
            if (aligned := _aligned(known, variable, instance, before, time)) is None:
                return None
            along, unknown = _axes(variable).index(time), np.isnan(aligned)
            own = np.concatenate([np.where(unknown, _UNKNOWN, _PAST), own], along)
            values = np.concatenate([np.where(unknown, variable.low, aligned), values], along)
        variables.append(replace(variable, shape=own.shape, cell_domains=None))
        cells.append(own.ravel())
        past.append(values.ravel())
    parameters = dict(_parameters(instance, before, time))
    joined = Instance(tuple(variables), parameters, source=instance.source)
    tensors: list[Variable | Parameter] = [*variables, *parameters.values()]
    sizes = frozenset(Size(t.name, k) for t in tensors for k, a in enumerate(_axes(t)) if a == time)
    column = np.concatenate(past).astype(joined.dtype)
    notes = _remarks(instance, before, time)
    return Boundary(joined, sizes, np.concatenate(cells), column, before, notes)


def _relabelled(values: Array, old: Variable | Parameter, new: Variable | Parameter) -> Array:
    """Values in the numbering of this period, with NaN for those that it does not have."""
    if old.labels and new.labels:
        numbers = [new.labels.index(t) if t in new.labels else np.nan for t in old.labels]
        return np.asarray(np.array(numbers, float)[values])
    if isinstance(new, Variable):
        return np.where((values < new.low) | (values > new.high), np.nan, values)
    return values.astype(float)


def _aligned(
    values: Array, tensor: Variable | Parameter, now: Instance, before: Instance, time: object
) -> Array | None:
    """Earlier values with the other axes in this period's order, and NaN for newcomers."""
    if values.ndim != len(tensor.shape):
        return None
    for k, axis in enumerate(_axes(tensor)):
        names, earlier = (period.members.get(str(axis)) for period in (now, before))
        if axis != time and names and earlier:
            places = {name.casefold(): place for place, name in enumerate(earlier)}
            padded = np.insert(values, values.shape[k], np.nan, axis=k)
            values = padded.take([places.get(name.casefold(), -1) for name in names], axis=k)
        elif axis != time and values.shape[k] != tensor.shape[k]:
            return None
    return values


def _parameters(
    instance: Instance, before: Instance, time: object
) -> Iterator[tuple[str, Parameter]]:
    for name, parameter in instance.parameters.items():
        if time not in _axes(parameter):
            yield name, parameter
        elif earlier := before.parameters.get(name):
            values = _relabelled(earlier.values, earlier, parameter)
            aligned = _aligned(values, parameter, instance, before, time)
            if aligned is not None and not np.isnan(aligned).any():
                both = [aligned.astype(parameter.values.dtype), parameter.values]
                if parameter.role == "calendar" and not parameter.labels:
                    both[1] = both[1] + both[0][-1] + _starts_a_week(instance, before)
                yield (
                    name,
                    replace(parameter, values=np.concatenate(both, _axes(parameter).index(time))),
                )


def _starts_a_week(instance: Instance, before: Instance) -> bool:
    """If not, its first week is the last one of the period before."""
    for name, now in instance.parameters.items():
        if now.role == "calendar" and now.labels and (then := before.parameters.get(name)):
            return bool(now.values[0] <= then.values[-1])
    return True


def _remarks(instance: Instance, before: Instance, time: object) -> tuple[str, ...]:
    notes = []
    for axis, names in instance.members.items():
        earlier = {name.casefold() for name in before.members.get(axis, names)}
        if axis != time and (new := [name for name in names if name.casefold() not in earlier]):
            notes.append(f"Nothing carries over for {', '.join(new)}: not in {before.source}.")
    for name, now in instance.parameters.items():
        then = before.parameters.get(name)
        if now.role == "calendar" and now.labels and then and then.labels == now.labels:
            cycle = sorted({*then.values.tolist(), *now.values.tolist()})
            end, start = int(then.values[-1]), int(now.values[0])
            if cycle[(cycle.index(end) + 1) % len(cycle)] != start:
                notes.append(
                    f"{before.source} ends on {now.labels[end]} and {instance.source} starts on "
                    f"{now.labels[start]}, yet one was taken to follow the other at once."
                )
    return tuple(notes)
