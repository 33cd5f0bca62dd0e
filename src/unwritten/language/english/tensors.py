"""Rules on single cells, or on all cells of a part together, said without indices."""

from __future__ import annotations

from unwritten.language.build import minus, plus
from unwritten.language.english.claims import Bound, Claim, Loops, Unsaid, bounded
from unwritten.language.english.extents import Survey
from unwritten.language.english.shapes import cells_in, indices_in, subscripts, values_owner
from unwritten.language.english.words import indefinite, listed, placed, preposition
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Extreme,
    Fold,
    Index,
    Lex,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.trees import descendants, is_fixed, is_formula


def say(claim: Claim) -> str:
    body = claim.body
    if not folds_in(body):
        return claim.finish(_each_cell(claim))
    if isinstance(body, Fold) and body.aggregate in ("alldifferent", "circuit"):
        where = _where(claim, body.body, Loops(body))
        return claim.finish(placed(where, _arranged(claim, body)))
    fold, bound = bounded(body)
    if not isinstance(fold, Fold):
        raise Unsaid
    if words := _different_values(claim, fold, bound):
        return claim.finish(words)
    where = _where(claim, fold.body, Loops(fold))
    if bound.relation == "==" and isinstance(bound.limit, Var) and fold.aggregate != "sum":
        return claim.finish(placed(where, f"{claim.term(bound.limit)} is {_quantity(claim, fold)}"))
    return claim.finish(placed(where, _measured(claim, fold, bound)))


def measure(claim: Claim) -> str:
    """What a preference measures."""
    fold = claim.body
    if not isinstance(fold, Fold):
        raise Unsaid
    where = _where(claim, fold.body, Loops(fold))
    return f"{_quantity(claim, fold)} {where}"


def folds_in(node: Node) -> list[Fold | Lex]:
    return [n for n in descendants(node) if isinstance(n, Fold | Lex) and not is_fixed(n)]


def by_bare_names(claim: Claim, term: Node, cell: Var | Member) -> None:
    """Let a cell, and the data that belongs to it, go by their names without subscripts."""
    at = subscripts(cell)
    for node in descendants(term):
        match node:
            case Member() if node == cell:
                claim.aliases[node] = "the value"
            case Var(name, own) | Param(name, own) if own and (own == at or _at_member(own, cell)):
                claim.aliases[node] = name
            case Param(name, (key,)) if key == cell:
                claim.aliases[node] = f"the {name} of {claim.aliases.get(key, cell.name)}"
            case Param(name, (Index() as own,)) if own in at and at.count(own) == 1:
                if own.name not in claim.owners:
                    claim.aliases[node] = name


def _at_member(at: tuple[Node, ...], cell: Var | Member) -> bool:
    return isinstance(cell, Member) and at == tuple(
        Position(cell.name, cell.group, cell.position, axis) for axis in range(len(at))
    )


def _where(claim: Claim, term: Node, inner: Loops) -> str:
    """The places of a claim. Its cells lose their subscripts, unless an index is mentioned."""
    cells = cells_in(term)
    if len({subscripts(cell) for cell in cells}) != 1 or folds_in(term):
        raise Unsaid
    cell, indices = cells[0], set(inner.loops)
    where = Survey(claim, inner).place(cell)
    if indices & claim.named:
        # The subscripts then show what an inner index runs over.
        if not all(isinstance(at, Index) for at in subscripts(cell)):
            raise Unsaid
        claim.silent -= indices
    else:
        by_bare_names(claim, term, cell)
    return where


def values_of(claim: Claim, term: Node) -> str:
    """`values of grid`, to follow `the`, `all` or `two`."""
    if isinstance(term, Member) and term in claim.aliases:
        return "values"
    return f"values of {claim.term(term).replace('the value', 'value')}"


def _noun(claim: Claim, term: Node) -> str | None:
    return claim.signature[term.name].noun if isinstance(term, Var) else None


def _arranged(claim: Claim, fold: Fold) -> str:
    match fold.aggregate, fold.body:
        case "circuit", (Var(name) | Arithmetic("-", Var(name), Extreme(_, "lowest"))):
            return f"following {name} from each position to the next makes one round trip"
        case "circuit", _:
            return f"following {claim.term(fold.body)} makes one round trip through all positions"
        case _, Arithmetic("+", Arithmetic("*", Var(one), base), Var(other)) if claim.same(
            base, plus(minus(Extreme(other, "highest"), Extreme(other, "lowest")), 1)
        ):
            return f"no combination of {one} and {other} appears twice"
        case _, Arithmetic(
            "+", Arithmetic("*", Arithmetic("min", Var(one) as a, Var(other) as b), base), larger
        ) if larger == Arithmetic("max", a, b) and claim.same(
            base, plus(minus(Extreme(other, "highest"), Extreme(other, "lowest")), 1)
        ):
            return f"no combination of {one} and {other} appears twice, in either order"
    if noun := _noun(claim, fold.body):
        return f"no {noun} appears twice"
    return f"all {values_of(claim, fold.body)} differ"


def _different_values(claim: Claim, fold: Fold, bound: Bound) -> str | None:
    """A count of the values that appear, or of the parts in which something does."""
    match fold:
        case Fold(
            "sum", Fold("any", Compare("==", cell, Index(value))) as inner, (loop,), None
        ) if isinstance(cell, Var) and loop.index == value and values_owner(loop) == cell.name:
            where, noun = _where(claim, cell, Loops(inner)), _noun(claim, cell)
            things = claim.quantity(bound, f"different {noun or 'value'}")
            return placed(where, f"{cell.name} takes {things}")
    return None


def _measured(claim: Claim, fold: Fold, bound: Bound) -> str:
    body, literal = fold.body, claim.literal
    match fold.aggregate, body:
        case "longest_run" | "shortest_run" as run, _:
            unit = literal.unit(fold.loops[0])
            cells = claim.quantity(
                bound, unit if claim.signature.is_time(unit) else "cell", "running"
            )
            ends = "" if run == "longest_run" else " each time, except at the start or end"
            return f"{_appearing(claim, body)} for {cells}{ends}"
        case "sum", Compare("==", Var() | Member() as cell, value) if is_fixed(value):
            noun = _noun(claim, cell)
            if claim.take_values(value, cell.name, "their" if noun else "its"):
                return f"each {noun or f'value of {cell.name}'} appears {_often(claim, bound)}"
        case "sum", Arithmetic("*", weight, Compare("==", Var(name) as cell, value)) if (
            cell in claim.aliases and claim.take_values(value, name, f"that {name}'s")
        ):
            total = f"the total {literal.term(weight, 2)}"
            return (
                f"{total} for each {_noun(claim, cell) or f'value of {name}'} {claim.holds(bound)}"
            )
        case "sum", Var() | Member() if bound.relation != "!=":
            amount = claim.amount(bound).removeprefix("exactly ")
            return f"the {values_of(claim, body)} add up to {amount}"
    if fold.aggregate == "sum" and isinstance(body, Compare | Among | Not):
        if bound.is_none:
            return f"{literal.statement(body)} nowhere"
        return f"{_appearing(claim, body)} {_often(claim, bound)}"
    return f"{_quantity(claim, fold)} {claim.holds(bound)}"


def _appearing(claim: Claim, test: Node) -> str:
    """`Anna appears`, or `grid is 1`."""
    match test:
        case Compare("==", Var(name) as cell, value) if (noun := _noun(claim, cell)) and (
            claim.take_values(value, name, "their")
        ):
            return f"each {noun} appears"
        case Compare("==", cell, value) if _noun(claim, cell) and is_fixed(value):
            return f"{claim.term(value)} appears"
    return claim.literal.part(test)


def _often(claim: Claim, bound: Bound) -> str:
    return "nowhere" if bound.is_none else claim.times(bound)


def _quantity(claim: Claim, fold: Fold) -> str:
    body, literal = fold.body, claim.literal
    match fold.aggregate, body:
        case "sum", _ if is_formula(body):
            return f"the number of cells where {literal.part(body)}"
        case ("sum", Arithmetic("*", weight, test)) | ("sum", Arithmetic("*", test, weight)) if (
            is_formula(test)
        ):
            return f"the total {literal.term(weight, 2)} where {literal.part(test)}"
        case "sum", _:
            free = [loop.index for loop in fold.loops if loop.index not in claim.silent]
            over = f"over all {listed(free)}" if free else ""
            return f"the sum of {literal.term(body, 0)} {over}"
        case "min" | "max", _:
            which = "smallest" if fold.aggregate == "min" else "largest"
            return f"the {which} {values_of(claim, body).replace('values', 'value', 1)}"
    raise Unsaid


def _each_cell(claim: Claim) -> str:
    chosen = any(
        isinstance(n, Var) and n.at and not all(map(is_fixed, n.at))
        for n in descendants(claim.body)
    )
    if not claim.loops or claim.named or chosen:
        raise Unsaid
    match claim.body:
        case Not(Among(Var() as cell, names)) if _noun(claim, cell):
            return _kept_out(claim, cell, names)
    where = _where(claim, claim.body, Loops())
    everywhere = where in ("in each row and column", "for each position")
    match claim.body:
        case Compare("!=", Var(name) as cell, value) if (
            everywhere and cell in claim.aliases and is_fixed(value) and not indices_in(value)
        ):
            return f"no value of {name} is {claim.term(value)}"
    return placed("in each cell" if everywhere else where, claim.literal.statement(claim.body))


def _kept_out(claim: Claim, cell: Var, names: tuple[Node, ...]) -> str:
    extents = [Survey(claim).extent(at, Size(cell.name, k)) for k, at in enumerate(cell.at)]
    if any(extent.kind != "each" for extent in extents):
        raise Unsaid
    places = (f"{preposition(e.noun)} {indefinite(e.one)}" for e in extents if e.filtered)
    verb = "never appears" if len(names) == 1 else "never appear"
    return f"{listed(map(claim.term, names))} {verb} {' '.join(places)}"
