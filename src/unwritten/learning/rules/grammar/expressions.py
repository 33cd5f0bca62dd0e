"""Expressions: what is computed of a pair or a triple, and what of a whole group."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from unwritten.language.build import ONE, disjunction, minus, plus, times
from unwritten.language.nodes import (
    Abs,
    Aggregate,
    Compare,
    Fold,
    Lex,
    Loop,
    Node,
    Relation,
    Var,
)
from unwritten.language.trees import free_indices, is_formula
from unwritten.learning.rules.grammar.parts import (
    Family,
    Kind,
    Measure,
    Partition,
    Tuples,
    guard_of,
    known_in,
)
from unwritten.learning.rules.grammar.survey import Survey

STATING = 2.5
"""The cost of having a rule at all."""

BOUNDED: tuple[Relation, ...] = ("<=", ">=")
HOLDS: tuple[Relation, ...] = ()


def combined(tuples: Tuples, term: Node, kind: Kind, cost: float) -> Family:
    return Family(tuples.cut, term, kind, tuples.cost + cost, tuples.slots)


def truth(flag: Node) -> Node:
    return flag if is_formula(flag) else Compare("==", flag, ONE)


def combinations_of(tuples: Tuples) -> Iterator[Family]:
    """One term from the several of each tuple."""
    # An order among all pairs of a line is better said of neighbours.
    cut = tuples.cut
    by_distance = any(_uses(loop, {other.index for other in cut.outer}) for loop in cut.inner)
    ordering = (1.75 if len(cut.inner) > 1 else 1.25 * by_distance) * (cut.shape == "lines")
    match tuples.terms, tuples.kind:
        case (a, b), "number" if not tuples.plains:
            yield combined(tuples, minus(b, a), "number", 0.5 + ordering)
            yield combined(tuples, Abs(minus(b, a)), "number", 0.5)
            yield combined(tuples, plus(a, b), "number", 1.5)
            yield combined(tuples, Compare("==", a, b), "flag", 0.25)
        case (a, b), "number":
            yield combined(tuples, minus(tuples.plains[1], a), "amount", 0.5 + ordering)
            yield combined(tuples, minus(tuples.plains[0], b), "amount", 1 + ordering)
        case (a, b), "flag":
            yield combined(tuples, plus(a, b), "amount", 0.5)
            yield combined(tuples, minus(b, a), "amount", 1)
            yield combined(tuples, times(a, b), "flag", 0.5)
            yield combined(tuples, Compare("==", a, b), "flag", 1)
        case (a, b), "key":
            yield combined(tuples, Compare("==", a, b), "flag", 0.25)
        case (a, b, c), "flag":
            yield combined(tuples, plus(plus(a, b), c), "amount", 1)
        case (a, b, c), "number" if not tuples.plains:
            yield combined(tuples, minus(plus(a, b), c), "amount", 3)


def data_of_pairs(survey: Survey, tuples: Tuples, variable: str) -> Iterator[Family]:
    """A matrix looked up by two values: the distance between two places visited in turn."""
    if len(tuples.terms) == 2 and all(isinstance(term, Var) for term in tuples.terms):
        values = survey.value_dim(variable)
        at = tuple(survey.from_zero(variable, term) for term in tuples.terms)
        for name, entry, _ in survey.lookups([values.slot._replace(at=term) for term in at]):
            if entry.at == at:
                yield combined(tuples, entry, "flag" if survey.small(name, 0, 1) else "amount", 1)


def formulas_of(tuples: Tuples) -> Iterator[Measure]:
    """What is simply true or false of each tuple."""
    match tuples.terms, tuples.plains:
        case (a, b), (start_a, start_b):
            either = disjunction((Compare("<=", a, start_b), Compare("<=", b, start_a)))
            yield everywhere(combined(tuples, either, "flag", 0.5), HOLDS)
        case (a, b, c), () if tuples.kind in ("number", "key"):
            unlike = disjunction((Compare("!=", a, c), Compare("!=", b, c)))
            yield everywhere(combined(tuples, unlike, "flag", 0.5), HOLDS)


def orders_of(tuples: Tuples) -> Iterator[Measure]:
    """Neighbouring lines in dictionary order."""
    cut = tuples.cut
    if len(tuples.terms) == 2 and len(cut.outer) == 1 and cut.ordered and not cut.where:
        for a, b in (tuples.terms, tuples.terms[::-1]):
            order = Lex(a, b, cut.outer[0])
            yield Measure(cut.inner, None, order, STATING + tuples.cost + 2, (), HOLDS)


def everywhere(family: Family, relations: tuple[Relation, ...] | None = None) -> Measure:
    """Each term for itself."""
    cut, term = family.cut, family.term
    if relations is None:
        relations = BOUNDED if family.kind in ("amount", "flag") else (*BOUNDED, "!=")
    guard = guard_of(cut.where + cut.only)
    return Measure(
        cut.outer + cut.inner, guard, term, STATING + family.cost, family.slots, relations
    )


def per_group(family: Family, term: Node, cost: float, relations: tuple[Relation, ...]) -> Measure:
    cut = family.cut
    slots = known_in(cut.outer, family.slots)
    return Measure(
        cut.outer, guard_of(cut.where), term, STATING + family.cost + cost, slots, relations
    )


def folded(family: Family, aggregate: Aggregate, term: Node | None = None) -> Node:
    return Fold(aggregate, term or family.term, family.cut.inner, guard_of(family.cut.only))


def total(family: Family) -> Measure:
    return per_group(family, folded(family, "sum"), 0, BOUNDED)


def distinct(family: Family) -> Measure:
    return per_group(family, folded(family, "alldifferent"), 0, HOLDS)


def aggregates(family: Family) -> Iterator[Measure]:
    """What is computed of each group of terms."""
    cut, kind = family.cut, family.kind
    if kind != "key":
        yield total(family)
    if kind in ("number", "key"):
        yield distinct(family)
    if kind == "number" and cut.shape != "windows" and not cut.only:
        yield per_group(family, folded(family, "max"), 2, (">=",))
        yield per_group(family, folded(family, "min"), 2, ("<=",))
    if kind == "flag" and cut.ordered and cut.shape == "lines":
        flag = truth(family.term)
        yield per_group(family, folded(family, "longest_run", flag), 1, ("<=",))
        yield per_group(family, folded(family, "shortest_run", flag), 1, (">=",))


def classes_hit(family: Family, counted: tuple[str, ...]) -> Iterator[Measure]:
    """In how many classes anything is flagged: the weekends worked, the colours used."""
    cut = family.cut
    for loop in cut.outer if family.kind == "flag" else ():
        if loop.index in counted:
            term = Fold("sum", folded(family, "any", truth(family.term)), (loop,))
            others = replace(cut, outer=tuple(other for other in cut.outer if other != loop))
            yield per_group(replace(family, cut=others), term, 1, BOUNDED)


def circuit(survey: Survey, family: Family) -> Iterator[Measure]:
    """The values of a line, read as successors, make one round trip."""
    cell = family.term
    if isinstance(cell, Var) and family.cut.shape == "lines" and len(family.cut.inner) == 1:
        index = family.cut.inner[0].index
        values = survey.value_dim(cell.name)
        if any(d.index == index and d.lengths == values.lengths for d in survey.dims[cell.name]):
            successor = survey.from_zero(cell.name, cell)
            yield per_group(family, folded(family, "circuit", successor), 1, HOLDS)


def regroupings(family: Family, own_loops: int) -> Iterator[Family]:
    """The same terms in other groups: all together, and one from each group.

    The first `own_loops` outer loops belong to the view, and stay outside.
    """
    cut = family.cut
    kept, outer = cut.outer[:own_loops], cut.outer[own_loops:]
    if not outer or not cut.inner:
        return
    together = Partition(kept, outer + cut.inner, shape="groups", only=cut.where + cut.only)
    yield replace(family, cut=together, cost=family.cost + (1 if cut.shape == "groups" else 2))
    indices = {loop.index for loop in outer}
    if (
        cut.shape == "lines"
        and len(outer) == 1
        and not any(_uses(loop, indices) for loop in cut.inner)
    ):
        crosswise = Partition(
            kept + cut.inner, outer, shape="groups", where=cut.only, only=cut.where
        )
        yield replace(family, cut=crosswise)


def _uses(loop: Loop, indices: set[str]) -> bool:
    return bool((free_indices(loop.start) | free_indices(loop.stop)) & indices)
