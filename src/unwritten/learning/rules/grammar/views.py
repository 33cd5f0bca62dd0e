"""Views: the ways to look at a variable's cells before they are grouped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations, product
from math import log2

from msgspec.structs import replace

from unwritten.data.instance import Variable
from unwritten.language.build import ONE, ZERO, minus, negation, over_values, plus, times
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Node,
    Param,
    Var,
)
from unwritten.language.trees import substitute
from unwritten.learning.rules.grammar.parts import Kind, View
from unwritten.learning.rules.grammar.survey import Dim, Lookup, Slot, Survey

MOST_VALUES = 64
"""With more values than this, nobody writes a rule about each."""

FEW_VALUES = 6
"""Up to this many, the numbers of a fixed domain may be codes, each with rules of its own."""


def itself(survey: Survey, variable: Variable) -> View:
    dims = survey.dims[variable.name]
    binary = set(survey.domains(variable.name)) == {(0, 1)} and not variable.real
    kind: Kind = "key" if variable.labels else "flag" if binary else "number"
    return View(dims, Var(variable.name, tuple(Index(dim.index) for dim in dims)), kind)


def views(survey: Survey, variable: Variable) -> Iterator[View]:
    """Every view of one variable."""
    cells = itself(survey, variable)
    for base in (cells, *named_by_tables(survey, cells)):
        yield from of_values(survey, variable, base)
    yield from with_transpose(survey, cells)
    yield from projections(cells)
    for other in survey.variables[survey.variables.index(variable) + 1 :]:
        yield from cell_by_cell(survey, cells, other)


def of_values(survey: Survey, variable: Variable, base: View) -> Iterator[View]:
    """What can be made of each cell's value, with the data that belongs to the cell."""
    yield base
    if base.kind != "key":
        yield from weighted(survey, base)
    if base.kind == "number":
        yield from shifted(survey, base)
    if variable.real:
        return
    if base.kind != "flag":
        yield from looked_up(survey, variable, base)
        for flag in (*any_value(survey, variable, base), *equal_to_data(survey, variable, base)):
            yield flag
            yield from weighted(survey, flag)
    for flag in particular_values(survey, variable, base):
        yield flag
        yield from weighted(survey, replace(flag, cost=flag.cost + 1))


def _slots(view: View) -> tuple[Slot, ...]:
    return (*(dim.slot for dim in view.dims), *view.slots)


def _with(view: View, lookup: Lookup, term: Node, kind: Kind, cost: float) -> View:
    loops = (*view.loops, *(dim.loop for dim in lookup.free))
    slots = (*view.slots, *(dim.slot for dim in lookup.free))
    return View(view.dims, term, kind, view.cost + cost + len(lookup.free) / 2, None, loops, slots)


def weighted(survey: Survey, view: View) -> Iterator[View]:
    """Times a parameter."""
    own = {Index(dim.index) for dim in view.dims}
    for lookup in survey.lookups(_slots(view), free=True):
        if own & set(lookup.node.at):
            # In a side table, a column of numbers is far more often a limit than a weight.
            limit = survey.first.kind == "schedule" and not survey.small(lookup.name, 0, 1)
            yield _with(view, lookup, times(lookup.node, view.term), "amount", 1.5 + 3.5 * limit)


def shifted(survey: Survey, view: View) -> Iterator[View]:
    """Plus or minus a multiple of an index or a parameter, and divided by a parameter."""
    for dim, factor, sign in product(view.dims, (1, 2, 3), (plus, minus)):
        if dim.ordered and factor * len(view.dims) <= 3:
            term = sign(view.term, times(factor, Index(dim.index)))
            yield replace(view, term=term, kind="key", cost=view.cost + 2 + factor)
    for lookup in survey.lookups(_slots(view)):
        term = plus(view.term, lookup.node)
        yield replace(view, term=term, plain=view.term, cost=view.cost + 1.5)
    if any(variable.real for variable in survey.variables):
        return
    for name in survey.scalars:
        if survey.small(name, 2, MOST_VALUES):
            amount = Param(name)
            for counted in dict.fromkeys((survey.from_zero(_owner(view), view.term), view.term)):
                yield replace(
                    view, term=Arithmetic("//", counted, amount), kind="key", cost=view.cost + 2
                )
            yield replace(
                view, term=Arithmetic("%", view.term, amount), kind="key", cost=view.cost + 2.5
            )


def _owner(view: View) -> str:
    assert isinstance(view.term, Var)
    return view.term.name


def looked_up(survey: Survey, variable: Variable, view: View) -> Iterator[View]:
    """A parameter or a variable, indexed by the cell's value."""
    value = Slot(survey.value_dim(variable.name), survey.from_zero(variable.name, view.term))
    names = [*survey.parameters, *(v.name for v in survey.variables)]
    for lookup in survey.lookups((value, *_slots(view)), names, free=True):
        if value.at not in lookup.node.at:
            continue
        if lookup.name in survey.parameters:
            classes = survey.parameters[lookup.name].labels is not None
            kind: Kind = (
                "key" if classes else "flag" if survey.small(lookup.name, 0, 1) else "number"
            )
        else:
            kind = itself(survey, survey.first.named[lookup.name]).kind
        yield _with(view, lookup, lookup.node, kind, 1.5 if lookup.name != variable.name else 3)


def any_value(survey: Survey, variable: Variable, view: View) -> Iterator[View]:
    """Whether the cell has the value v, for every v alike."""
    values = survey.value_dim(variable.name)
    if max(values.lengths) <= MOST_VALUES and not variable.inputs:
        value = Index(values.index)
        yield replace(
            view,
            term=Compare("==", view.term, value),
            kind="flag",
            cost=view.cost + (3 if variable.off and not variable.noun else 1),
            loops=(over_values(values.index, variable.name),),
            slots=(Slot(values, survey.from_zero(variable.name, value)),),
        )


def equal_to_data(survey: Survey, variable: Variable, view: View) -> Iterator[View]:
    """Whether the cell has the value that a parameter names."""
    low = min(low for low, _ in survey.domains(variable.name))
    high = max(high for _, high in survey.domains(variable.name))
    for lookup in survey.lookups(_slots(view)) if not variable.labels else ():
        if survey.small(lookup.name, int(low), int(high)):
            term = Compare("==", view.term, lookup.node)
            yield replace(view, term=term, kind="flag", cost=view.cost + 2)


def codes(survey: Survey, variable: Variable) -> list[Node]:
    """The values that may each have a meaning of their own."""
    if variable.labels:
        every = dict.fromkeys(
            t for i in survey.instances for t in i.named[variable.name].labels or ()
        )
        named = [text for text in every if not variable.noun or text == variable.off]
        # Where there is leave, being off is only one way to be at rest.
        idle = (*variable.inputs, variable.off) if variable.inputs else ()
        return [Label(variable.name, text) for text in named if text not in idle]
    (low, high), *others = set(survey.domains(variable.name))
    few = not others and not variable.real and high - low < FEW_VALUES
    return [Const(value) for value in range(int(low), int(high) + 1)] if few else []


def one_of(cell: Node, values: tuple[Node, ...]) -> Node:
    return Compare("==", cell, values[0]) if len(values) == 1 else Among(cell, values)


def at_rest(variable: Variable, cell: Node) -> Node | None:
    """Whether the cell is off or holds an input such as leave, if the variable has such a value."""
    idle = tuple(Label(variable.name, t) for t in (variable.off, *variable.inputs) if t is not None)
    return one_of(cell, idle) if idle else None


def particular_values(survey: Survey, variable: Variable, view: View) -> Iterator[View]:
    """Whether the cell has a certain value, any other, or one of a set."""
    values = codes(survey, variable)
    rest = at_rest(variable, view.term)
    naming = 0.5 + log2(max(len(values), 1)) / 2 + (0 if variable.labels else 2)
    flags: dict[Node, float] = {}
    if view.kind == "flag":
        flags[Compare("==", view.term, ZERO)] = 3.5
    else:
        flags |= {Compare("==", view.term, value): naming for value in values}
        if len(values) > 2 and not variable.off:
            flags |= {Compare("!=", view.term, value): naming + 1.5 for value in values}
        busy = [value for value in values if value != Label(variable.name, variable.off or "")]
        flags |= {Among(view.term, chosen): cost for chosen, cost in _sets(busy, naming)}
    if rest is not None:
        flags |= {negation(rest): 0.25, rest: 0.5}
    for term, cost in flags.items():
        yield replace(view, term=term, kind="flag", cost=view.cost + cost)


def _sets(values: list[Node], naming: float) -> Iterator[tuple[tuple[Node, ...], float]]:
    if 2 < len(values) <= 12:
        yield from ((pair, 2 * naming + 3.5) for pair in combinations(values, 2))
    # Codes that differ only in a number, such as N1 and N2, are usually kinds of one thing.
    kinds = defaultdict(list)
    for value in values:
        if isinstance(value, Label):
            kinds[value.text.rstrip("0123456789")].append(value)
    yield from ((tuple(kind), naming) for kind in kinds.values() if 1 < len(kind) < len(values))


def named_by_tables(survey: Survey, view: View) -> Iterator[View]:
    """The cells that the rows of a table name, one a row."""
    for rows in survey.tables if view.dims else ():
        for chosen in product(*(survey.pointers(rows, dim) for dim in view.dims)):
            if len({column for column, _ in chosen}) == len(chosen):
                at = {dim.index: where for dim, (_, where) in zip(view.dims, chosen, strict=True)}
                slots = tuple(Slot(dim, at[dim.index]) for dim in view.dims)
                yield View((rows,), substitute(view.term, at), view.kind, 2, slots=slots)


def twins(dims: tuple[Dim, ...]) -> Iterator[tuple[Dim, Dim]]:
    """Pairs of dims that range over one set."""
    for one, other in combinations(dims, 2):
        if one.lengths == other.lengths and one.ordered == other.ordered:
            yield one, other


def transposed(term: Node, one: Dim, other: Dim) -> Node:
    return substitute(term, {one.index: Index(other.index), other.index: Index(one.index)})


def with_transpose(survey: Survey, view: View) -> Iterator[View]:
    """Each cell with its mirror image, and with the image half an axis further on."""
    for one, other in twins(view.dims):
        image = transposed(view.term, one, other)
        yield replace(view, term=Compare("==", view.term, image), kind="flag", cost=4)
        if view.kind != "key":
            cost = 2 if view.kind == "flag" else 5
            yield replace(view, term=plus(view.term, image), kind="amount", cost=cost)
        for dim in (dim for dim in view.dims if dim.ordered and dim not in (one, other)):
            half = Arithmetic("//", dim.size, Const(2))
            first_half = replace(dim, size=half, lengths=tuple(n // 2 for n in dim.lengths))
            later = substitute(image, {dim.index: plus(Index(dim.index), half)})
            dims = tuple(first_half if d == dim else d for d in view.dims)
            yield View(dims, Compare("==", view.term, later), "flag", 5)


def projections(view: View) -> Iterator[View]:
    """Whether anything is chosen along one axis of a tensor of flags."""
    for dim in view.dims if view.kind == "flag" and len(view.dims) > 2 else ():
        term = Fold("any", Compare("==", view.term, ONE), (dim.loop,))
        yield View(tuple(d for d in view.dims if d != dim), term, "flag", 2)


def cell_by_cell(survey: Survey, view: View, other: Variable) -> Iterator[View]:
    """Two variables, where the axes of one are among those of the other."""
    for wide, narrow in permutations((view, itself(survey, other))):
        name = _owner(narrow)
        if not narrow.dims or (len(wide.dims), wide is view) <= (len(narrow.dims), False):
            continue
        for lookup in survey.lookups(_slots(wide), [name]):
            a, b = wide.term, lookup.node
            turned = [Index(dim.index) for dim in wide.dims] != list(b.at)
            cost = 2 + 2 * (turned and len(wide.dims) == len(narrow.dims))
            if not (other.real or survey.first.named[_owner(view)].real):
                code = plus(times(a, survey.value_dim(name).size), b)
                yield replace(wide, term=code, kind="key", cost=cost)
                if survey.domains(name) == survey.domains(_owner(view)) and narrow.kind != "flag":
                    # As a pair in either order: who meets whom.
                    low, high = Arithmetic("min", a, b), Arithmetic("max", a, b)
                    code = plus(times(low, survey.value_dim(name).size), high)
                    yield replace(wide, term=code, kind="key", cost=cost + 0.5)
            if "key" in (wide.kind, narrow.kind):
                continue
            for term in (minus(a, b), plus(a, b)):
                yield replace(wide, term=term, kind="number", cost=cost + 1)
            if wide.kind == narrow.kind == "number" and len(wide.dims) == len(narrow.dims):
                # As the start and the end of something, either way round.
                for start, end in ((a, b), (b, a)):
                    yield replace(wide, term=end, plain=start, cost=cost)
            if "flag" in (wide.kind, narrow.kind):
                yield replace(wide, term=times(a, b), kind="amount", cost=cost + 1)
