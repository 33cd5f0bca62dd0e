"""Rules that set two cells, or two lines, against each other."""

from __future__ import annotations

from unwritten.language.build import ONE, ZERO, minus, plus
from unwritten.language.english.claims import Bound, Claim, Loops, Unsaid, bounded
from unwritten.language.english.extents import Survey
from unwritten.language.english.literal import noun_of
from unwritten.language.english.pairs import Pair, take_pair
from unwritten.language.english.shapes import cells_in, indices_in, subscripts
from unwritten.language.english.tensors import by_bare_names, folds_in, values_of
from unwritten.language.english.words import placed, plural, preposition
from unwritten.language.nodes import (
    MIRRORED,
    Abs,
    Arithmetic,
    Compare,
    Fold,
    Index,
    Lex,
    Logic,
    Member,
    Node,
    Param,
    Size,
    Var,
)
from unwritten.language.trees import descendants, is_fixed, is_formula, substitute

_TRENDS = {"<": "always rise", "<=": "never fall", ">": "always fall", ">=": "never rise"}


def say(claim: Claim) -> str:
    body = claim.body
    if isinstance(body, Lex):
        return claim.finish(_in_order(claim, body))
    if not folds_in(body):
        return claim.finish(_seam(claim) or _each_pair(claim))
    if isinstance(body, Fold) and body.aggregate == "alldifferent":
        fold, bound = body, None
    else:
        measured, bound = bounded(body)
        if not isinstance(measured, Fold) or measured.aggregate != "sum":
            raise Unsaid
        fold = measured
    cells, inner = cells_in(fold.body), Loops(fold)
    if len(cells) != 2 or folds_in(fold.body):
        raise Unsaid
    apart = (a for a, b in zip(*map(subscripts, cells), strict=False) if a != b)
    if any(indices_in(at) & inner.loops.keys() for at in apart) or bound is None:
        return claim.finish(_all_pairs(claim, fold.body, inner, bound))
    return claim.finish(_two_lines(claim, fold.body, inner, bound))


def _located(claim: Claim, term: Node, source: Loops) -> tuple[Pair, str]:
    pair = take_pair(claim, cells_in(term), source)
    if source is not claim and source:
        raise Unsaid
    where = Survey(claim, pair.members).place(pair.earlier)
    by_bare_names(claim, term, pair.earlier)
    return pair, where


def _values(claim: Claim, pair: Pair, view: Node, number: str = "") -> str:
    """`two neighbouring values of x`, or by the name of the axis `x on two consecutive days`."""
    cell = pair.earlier
    if isinstance(cell, Var) and pair.noun in claim.signature[cell.name].axes and pair.noun:
        positions = f"{number} {pair.of(plural(pair.noun))}"
        return f"the {values_of(claim, view)} {preposition(pair.noun)} {positions}"
    return f"{number} {pair.of(values_of(claim, view))}".strip()


def _each_pair(claim: Claim) -> str:
    match cells_in(claim.body):
        case [Member(name, Index(group) as g, first), Member(other, same, second)] if (
            name,
            g,
            {first, second},
        ) == (other, same, {ZERO, ONE}) and claim.runs(
            claim.take(group, "the group's"), ZERO, Size(name)
        ):
            claim.aliases[Member(name, g, ZERO)] = "the first value"
            claim.aliases[Member(name, g, ONE)] = "the second"
            return f"in each group of {name}, {claim.literal.statement(claim.body)}"
    pair, where = _located(claim, claim.body, claim)
    return placed(where, _plainly(claim, pair) or _by_turns(claim, pair))


def _plainly(claim: Claim, pair: Pair) -> str | None:
    match claim.body:
        case Compare(relation, left, right) if found := pair.view(left, right):
            view, forward = found
            if is_formula(view):
                return None
            noun = claim.signature[view.name].noun if isinstance(view, Var) else None
            if relation == "!=" and noun and pair.noun:
                two = f"{preposition(pair.noun)} two {pair.of(plural(pair.noun))}"
                return f"no {noun} appears {two}"
            if relation in ("==", "!="):
                verb = "are equal" if relation == "==" else "differ"
                return f"{_values(claim, pair, view, 'any two')} {verb}"
            if pair.ordered and not pair.after:
                trend = _TRENDS[relation if forward else MIRRORED[relation]]
                return f"the {values_of(claim, view)} {trend} from {pair.step}"
        case Logic("or", (Compare("<=", Arithmetic("+", start, length), later) as one, other)) if (
            (start, later) == (pair.earlier, pair.later)
            and is_fixed(length)
            and other == Compare("<=", substitute(one.left, pair.moves), start)
        ):
            span = f"begins at {claim.term(start)} and lasts for {claim.term(length)}"
            return f"no two {pair.of('cells')} overlap, where each {span}"
    if isinstance(claim.body, Compare | Logic) and (parts := _bounded_pair(claim, pair)):
        term, view, forward, bound = parts
        _by_place(claim, pair, bound.limit, "the earlier", "the later")
        amount = claim.amount(bound.opposite if bound.relation == "!=" else bound)
        two = _values(claim, pair, view, "two" if bound.relation == "!=" else "any two")
        two += " never" * (bound.relation == "!=")
        match term:
            case Abs():
                return f"{two} differ by {amount}"
            case Arithmetic("+"):
                return f"{two} add up to {amount}"
            case Arithmetic("-") if pair.ordered and pair.before and bound.relation != "!=":
                trend = f"{claim.term(view)} {'falls' if forward else 'rises'} by {amount}"
                return f"from {pair.step}, {trend}"
    return None


def _bounded_pair(claim: Claim, pair: Pair) -> tuple[Node, Node, bool, Bound] | None:
    try:
        term, bound = bounded(claim.body)
    except Unsaid:
        return None
    match term:
        case Abs(Arithmetic("-", left, right)) | Arithmetic("+" | "-", left, right):
            found = pair.view(left, right)
            if found and not is_formula(found[0]) and not cells_in(bound.limit):
                return term, *found, bound
    return None


def _by_place(claim: Claim, pair: Pair, term: Node, *words: str) -> None:
    """Let the data of the two cells go by which of them it belongs to."""
    for node in descendants(term):
        for cell, which in zip((pair.earlier, pair.later), words, strict=True):
            if isinstance(node, Param) and node.at == subscripts(cell):
                if not pair.ordered:
                    raise Unsaid
                claim.aliases[node] = f"the {node.name} of {which}"


def _by_turns(claim: Claim, pair: Pair) -> str:
    if not pair.ordered:
        raise Unsaid
    two = _values(claim, pair, pair.earlier, "any two")
    claim.aliases = {pair.earlier: "the earlier", pair.later: "the later"}
    _by_place(claim, pair, claim.body, "the earlier", "the later")
    return f"for {two}, {claim.literal.statement(claim.body)}"


def _all_pairs(claim: Claim, term: Node, inner: Loops, bound: Bound | None) -> str:
    """What holds of the terms of all pairs together."""
    pair, where = _located(claim, term, inner)
    match term:
        case Abs(Arithmetic("-", left, right)):
            kind = "gaps between"
        case Arithmetic("-" | "+" | "*" as operator, left, right):
            kind = {"-": "steps between", "+": "sums of", "*": "products of"}[operator]
        case Compare("==" | "!=" as relation, left, right) if bound:
            kind = "are equal" if relation == "==" else "differ"
        case _:
            raise Unsaid
    view, forward = pair.view(left, right) or (None, False)
    if view is None or is_formula(view) or (kind == "steps between" and forward and bound):
        raise Unsaid
    values = _values(claim, pair, view, "" if pair.before else "any two")
    if bound is None:
        return placed(where, f"the {kind} {values} all differ")
    if isinstance(term, Compare):
        return placed(where, f"{_values(claim, pair, view, 'two')} {kind} {claim.times(bound)}")
    return placed(where, f"the total of the {kind} {values} {claim.holds(bound)}")


def _lines(claim: Claim, term: Node, inner: Loops) -> tuple[Pair, str]:
    """Two whole lines of a matrix, and what a position along them is called."""
    pair = take_pair(claim, cells_in(term), claim)
    cell = pair.earlier
    if not isinstance(cell, Var) or len(cell.at) != 2 or pair.members.conditions or not pair.noun:
        raise Unsaid
    along = int(cell.at[0] == Index(*pair.moves))
    inner.loops |= pair.members.loops
    if Survey(claim, inner).place(cell):
        raise Unsaid
    by_bare_names(claim, term, cell)
    return pair, noun_of(Size(cell.name, along), claim.signature)


def _two_lines(claim: Claim, term: Node, inner: Loops, bound: Bound) -> str:
    pair, noun = _lines(claim, term, inner)
    match term:
        case Compare(_, left, right) | Arithmetic("*", left, right) | Logic("and", (left, right)):
            view, _ = pair.view(left, right) or (None, False)
        case _:
            raise Unsaid
    if view is None or (is_formula(view) and not isinstance(term, Logic)):
        raise Unsaid
    lines = f"any two {pair.of(plural(pair.noun or ''))}"
    match term:
        case Compare("==" | "!=" as relation):
            verb = "agree" if relation == "==" else "differ"
            places = f"{'on' if preposition(noun) == 'on' else 'in'} {claim.quantity(bound, noun)}"
            return f"{lines} of {claim.term(view)} {verb} {places}"
        case Arithmetic():
            return f"{lines} of {claim.term(view)} have a scalar product of {claim.amount(bound)}"
        case Logic():
            return f"{lines} share {claim.quantity(bound, noun)} where {claim.literal.part(view)}"
    raise Unsaid


def _in_order(claim: Claim, lex: Lex) -> str:
    inner = Loops(Fold("all", lex.left, (lex.loop,)))
    pair, _ = _lines(claim, Compare("==", lex.left, lex.right), inner)
    view, forward = pair.view(lex.left, lex.right) or (None, False)
    if view is None or is_formula(view) or pair.after or not pair.ordered:
        raise Unsaid
    order = "dictionary order" if forward else "reverse dictionary order"
    return f"the {plural(pair.noun or '')} of {claim.term(view)} are in {order}"


def _seam(claim: Claim) -> str | None:
    """That nothing at the end of one slice comes again at the start of the next."""
    match claim.body:
        case Compare("!=", Var(name, ends), Var(other, starts)) if name == other:
            pass
        case _:
            return None
    steps, edges, loops = [], [], dict(claim.loops)
    for axis, (end, start) in enumerate(zip(ends, starts, strict=True)):
        size = Size(name, axis)
        own = [loops.pop(at.name, None) for at in (end, start) if isinstance(at, Index)]
        if start == ZERO and claim.same(end, minus(size, 1)):
            edges.append(noun_of(size, claim.signature))
        elif start == plus(end, 1) and own and own[0] and claim.runs(own[0], ZERO, minus(size, 1)):
            steps.append(noun_of(size, claim.signature))
        elif len(own) < 2 or not all(loop and claim.runs(loop, ZERO, size) for loop in own):
            return None
    plain = len(steps) == 1 and len(edges) < 2 and len(ends) > 1 and "position" not in steps + edges
    if not plain or loops or claim.conditions:
        return None
    claim.loops.clear()
    thing, step = claim.signature[name].noun or f"value of {name}", steps[0]
    if edges:
        return f"no {thing} in the last {edges[0]} of one {step} is in the first of the next"
    return f"no {thing} {preposition(step)} one {step} appears again {preposition(step)} the next"
