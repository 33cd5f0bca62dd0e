"""The pieces that the grammar passes along, from a view of the cells to a finished measure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from unwritten.language.build import conjunction
from unwritten.language.nodes import Loop, Node, Relation
from unwritten.language.trees import free_indices, substitute
from unwritten.learning.rules.grammar.survey import Dim, Slot

Kind: TypeAlias = Literal["number", "amount", "flag", "key"]
"""What can be done with a term. A number takes all arithmetic, an amount is only added up or
bounded, a flag is 0 or 1, and a key is only told apart from other keys."""

Shape: TypeAlias = Literal["cells", "lines", "groups", "windows"]
"""Single cells; whole slices; other disjoint or given sets; stretches along an axis."""


class View(Struct, frozen=True):
    """A tensor of terms, written over the indices of its dims."""

    dims: tuple[Dim, ...]
    term: Node
    kind: Kind
    cost: float = 0
    """Every cost is in bits: roughly how unlikely a modeller is to choose this part."""
    plain: Node | None = None
    """Where the term is the end of something, its start."""
    loops: tuple[Loop, ...] = ()
    """Loops of its own, such as the one over v in "is value v"."""
    slots: tuple[Slot, ...] = ()


class Partition(Struct, frozen=True):
    """A partition: `outer` runs through the groups, and `inner` through the members of one."""

    outer: tuple[Loop, ...] = ()
    inner: tuple[Loop, ...] = ()
    cost: float = 0
    shape: Shape = "lines"
    where: tuple[Node, ...] = ()
    only: tuple[Node, ...] = ()
    """Conditions on the groups, and on the members."""
    fixes: tuple[tuple[str, Node], ...] = ()
    """Indices of dims that no loop binds, and what stands for them."""
    slots: tuple[Slot, ...] = ()
    ordered: bool = False
    """Whether there is one inner loop, and its members follow each other."""
    classes: Loop | None = None
    """The outer loop, if any, that splits an axis into classes which can be counted."""


class Family(Struct, frozen=True):
    """Groups of terms: a view on a partition, or what a sequence and an expression make of one."""

    cut: Partition
    term: Node
    kind: Kind
    cost: float
    slots: tuple[Slot, ...] = ()
    plain: Node | None = None


class Tuples(Struct, frozen=True):
    """A sequence: groups of pairs or triples of terms."""

    cut: Partition
    terms: tuple[Node, ...]
    kind: Kind
    cost: float
    slots: tuple[Slot, ...] = ()
    plains: tuple[Node, ...] = ()


class Measure(Struct, frozen=True, cache_hash=True):
    """A term and the places where it is taken. With a bound it is a rule; a formula needs none."""

    loops: tuple[Loop, ...]
    guard: Node | None
    term: Node
    cost: float
    slots: tuple[Slot, ...] = ()
    """The indices known at a place, with which a bound can be looked up."""
    relations: tuple[Relation, ...] = ("<=", ">=")
    """How it may be bounded: not at all if the term is a formula that has to hold."""
    mined: bool = False
    """Whether it was picked from many that the examples meet, and so may be a fluke."""


def guard_of(conditions: tuple[Node, ...]) -> Node | None:
    return conjunction(conditions) if conditions else None


def known_in(loops: tuple[Loop, ...], slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
    bound = {loop.index for loop in loops}
    return tuple(slot for slot in slots if free_indices(slot.at) <= bound)


def moved(slots: tuple[Slot, ...], values: Mapping[str, Node]) -> tuple[Slot, ...]:
    return tuple(Slot(slot.dim, substitute(slot.at, values)) for slot in slots)


def on(view: View, cut: Partition) -> Family:
    """The view's terms, grouped by the partition."""
    slots = (*(dim.slot for dim in view.dims), *view.slots, *cut.slots)
    term, plain = view.term, view.plain
    if cut.fixes:
        fixes = dict(cut.fixes)
        slots, term = moved(slots, fixes), substitute(term, fixes)
        plain = plain and substitute(plain, fixes)
    if view.loops:
        cut = replace(cut, outer=view.loops + cut.outer)
    return Family(cut, term, view.kind, view.cost + cut.cost, slots, plain)
