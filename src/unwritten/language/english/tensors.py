"""Rules on any tensor or group, said without indices: where, what is measured, and the bound."""

from __future__ import annotations

from unwritten.language.build import ONE, ZERO, along, minus, plus
from unwritten.language.english.claims import Bound, Claim, Unsaid, bounded, indices_in
from unwritten.language.english.extents import Extent, Survey, whole_axis
from unwritten.language.english.literal import noun_of
from unwritten.language.english.words import counted, is_time, listed, plural, preposition
from unwritten.language.nodes import (
    Abs,
    Among,
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Length,
    Lex,
    Loop,
    Member,
    Node,
    Not,
    Param,
    Size,
    Var,
)
from unwritten.language.trees import descendants, is_formula


def say(claim: Claim) -> str:
    body = claim.body
    folds = [node for node in descendants(body) if isinstance(node, Fold | Lex)]
    if isinstance(body, Lex):
        return claim.finish(_in_order(claim, body))
    if not folds:
        return claim.finish(_pair(claim) if _pair_in(claim) else _each_cell(claim))
    if len(folds) > 1:
        raise Unsaid
    if isinstance(body, Fold) and body.aggregate in ("alldifferent", "circuit"):
        fold, bound = body, None
    else:
        measured, bound = bounded(body)
        if not isinstance(measured, Fold):
            raise Unsaid
        fold = measured
    where = _where(claim, fold)
    return claim.finish(_placed(where, _measure(claim, fold, bound, bool(where))))


def measure(claim: Claim) -> str:
    """What a preference measures."""
    fold = claim.body
    if not isinstance(fold, Fold) or sum(isinstance(n, Fold) for n in descendants(fold)) > 1:
        raise Unsaid
    where = _where(claim, fold)
    return f"{_quantity(claim, fold)} {where}"


def _placed(where: str, words: str) -> str:
    return f"{where}, {words}" if where else words


def _cells(node: Node) -> list[Var | Member]:
    found = (n for n in descendants(node) if isinstance(n, Var | Member))
    return list(dict.fromkeys(n for n in found if isinstance(n, Member) or n.at))


def _where(claim: Claim, fold: Fold | None) -> str:
    """The places of a claim. From here on the cells that it reads go by their bare names."""
    body = fold.body if fold else claim.body
    cells = _cells(body)
    survey = Survey(claim, fold)
    match cells:
        case [Member(name, Index(group), Index(position)) as cell] if fold:
            if fold.loops != (Loop(position, ZERO, Length(name, Index(group))),) or fold.guard:
                raise Unsaid
            _take_groups(claim, name, group)
            claim.silent.add(position)
            claim.aliases[cell] = "the cells"
            return f"in each group of {name}"
        case [Var(_, at) as cell, *others] if all(
            isinstance(other, Var) and other.at == at for other in others
        ):
            inner = [Index(index) for index in survey.inner]
            where = _diagonal(claim, survey, cell) or _joined(survey.extents(cell), claim, cell)
        case _:
            raise Unsaid
    claim.aliases |= {cell: cell.name for cell in cells}
    for node in descendants(body):
        match node:
            case Param(name, index) if index and index in (at, tuple(inner)):
                claim.aliases[node] = name
            case Param(name, (Var() as key,)):
                claim.aliases[node] = f"the {name} of {key.name}"
            case Param(name, (Index(row), *rest)) if row in claim.loops and rest == inner:
                claim.aliases[node] = f"{name}[{row}]"
    return where


def _take_groups(claim: Claim, name: str, group: str) -> None:
    if claim.take(group, "that group's") != along(group, name):
        raise Unsaid
    claim.aliases[Length(name, Index(group))] = "the size of the group"


def _diagonal(claim: Claim, survey: Survey, cell: Var) -> str | None:
    match cell.at, [*survey.inner.values()]:
        case (Index(index) as row, column), [loop] if index in indices_in(column):
            if loop.index != index or not whole_axis(loop, Size(cell.name), claim.signature):
                raise Unsaid
            ends = [Size(cell.name, axis) for axis in (0, 1)]
            mirrored = [minus(minus(end, 1), row) for end in ends]
            mirrored += [minus(minus(end, row), 1) for end in ends]
            if survey.guards or column not in (row, *mirrored):
                raise Unsaid
            claim.silent.add(index)
            return f"on the {'main diagonal' if column == row else 'anti-diagonal'}"
    return None


def _joined(extents: list[Extent], claim: Claim, cell: Var) -> str:
    if sum(extent.noun == "position" and bool(extent.place) for extent in extents) and (
        len(extents) > 2
    ):
        raise Unsaid  # Unnamed axes of a cube can only be told apart by their indices.
    tiles = [extent for extent in extents if extent.tile and not extent.filtered]
    if len(tiles) == 2 == len(extents):
        full = "full " if any("full" in extent.words for extent in tiles) else ""
        return f"in each {full}{tiles[0].tile} by {tiles[1].tile} block"
    each = [extent for extent in extents if extent.kind == "each"]
    places = [extent.place for extent in extents if extent.kind != "each" and extent.place]
    if each:
        places.insert(0, f"{preposition(each[0].noun)} each {listed(e.one for e in each)}")
    return ", ".join(places)


def _measure(claim: Claim, fold: Fold, bound: Bound | None, placed: bool) -> str:
    body = fold.body
    noun = claim.signature[body.name].noun if isinstance(body, Var) else None
    if bound is None:
        if fold.aggregate == "circuit":
            if not isinstance(body, Var):
                raise Unsaid
            return f"following {body.name} makes one round trip through all positions"
        if noun:
            return f"no {noun} appears twice"
        if isinstance(body, Member):
            return "all values differ"
        return f"all values of {claim.term(body)} differ"
    if fold.aggregate in ("longest_run", "shortest_run"):
        steps = counted(claim.amount(bound), _unit(claim.literal.unit(fold.loops[0])))
        tail = "at a stretch, except at the start or end"
        tail = "running" if fold.aggregate == "longest_run" else tail
        return f"{claim.literal.part(body)} for {steps} {tail}"
    match fold:
        case Fold("sum", Compare("==", Var() | Member() as cell, value)) if not _cells(value):
            symbol = claim.signature[cell.name]
            if claim.take_values(value, cell.name):
                what = f"each {symbol.noun or f'value of {cell.name}'}"
                return f"{what} appears {_times(claim, bound)}"
            if isinstance(cell, Member):
                return f"{claim.term(value)} appears {_times(claim, bound)}"
            return f"{cell.name} is {claim.term(value)} {_times(claim, bound)}"
        case Fold("sum", Among(Var()) | Compare(_, Var(), Const() | Label())):
            return f"{claim.literal.statement(body)} {_times(claim, bound)}"
    return f"{_quantity(claim, fold)} {claim.holds(bound)}"


def _unit(noun: str) -> str:
    return noun if is_time(noun) else "cell"


def _times(claim: Claim, bound: Bound) -> str:
    if bound.is_none:
        return "nowhere"
    amount = claim.amount(bound)
    if bound.high is None and bound.limit in (ONE, Const(2)):
        return amount[:-1] + ("once" if bound.limit == ONE else "twice")
    return f"{amount} times"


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
            return f"the sum of {literal.term(body, 0)}"
        case "min" | "max", _:
            which = "smallest" if fold.aggregate == "min" else "largest"
            return f"the {which} of {'' if isinstance(body, Member) else 'all '}{claim.term(body)}"
    raise Unsaid


def _each_cell(claim: Claim) -> str:
    cells = _cells(claim.body)
    if not claim.loops:
        raise Unsaid
    where = _where(claim, None)
    cell = cells[0]
    plain = isinstance(cell, Var) and not any(claim.signature[cell.name].axes)
    everywhere = plain and where in ("in each row and column", "for each position")
    words = claim.literal.statement(claim.body)
    alone = all(node == cell for node in descendants(claim.body) if isinstance(node, Var | Param))
    if everywhere and alone and words.startswith(f"{cell.name} is") and not _is_logic(claim.body):
        if words.startswith(f"{cell.name} is not "):
            return f"no value of {words.replace(' is not ', ' is ', 1)}"
        return f"every value of {words}"
    return _placed("in each cell" if everywhere else where, words)


def _is_logic(formula: Node) -> bool:
    return not isinstance(formula, Compare | Among | Not)


def _pair_in(claim: Claim) -> bool:
    cells = _cells(claim.body)
    return len(cells) == 2 and cells[0].name == cells[1].name


def _pair(claim: Claim) -> str:
    """A claim about two cells of one line or group."""
    one, other = _cells(claim.body)
    if isinstance(one, Member) and isinstance(other, Member):
        where, pair, ordered = _in_group(claim, one, other)
    elif isinstance(one, Var) and isinstance(other, Var):
        where, pair, ordered = _in_line(claim, one, other)
    else:
        raise Unsaid
    match claim.body:
        case Compare("!=", left, right) if {left, right} == {one, other}:
            return _placed(where, f"{pair} differ")
        case Compare("==", left, right) if {left, right} == {one, other}:
            return _placed(where, f"{pair} are equal")
        case Compare(">=", Abs(Arithmetic("-", left, right)), Const(1)) if {left, right} == {
            one,
            other,
        } and not claim.signature[one.name].real:
            return _placed(where, f"{pair} differ")
        case Compare(_, Abs(Arithmetic("-", left, right))) if {left, right} == {one, other}:
            if not _cells(claim.body.right):
                return _placed(where, f"{pair} are {claim.amount(bounded(claim.body)[1])} apart")
    claim.aliases |= dict(zip(ordered, ("the first", "the second"), strict=True))
    return _placed(where, f"for {pair}, {claim.literal.statement(claim.body)}")


_Pair = tuple[str, str, tuple[Node, Node]]


def _in_group(claim: Claim, one: Member, other: Member) -> _Pair:
    if one.group != other.group or not isinstance(one.group, Index):
        raise Unsaid
    _take_groups(claim, one.name, one.group.name)
    where = f"in each group of {one.name}"
    if {one.position, other.position} == {ZERO, ONE}:
        return where, "the first two cells", (one, other) if one.position == ZERO else (other, one)
    kind, forward = _two_positions(claim, one.position, other.position, Length(one.name, one.group))
    return where, f"any two {kind}cells", (one, other) if forward else (other, one)


def _in_line(claim: Claim, one: Var, other: Var) -> _Pair:
    differing = [k for k, (a, b) in enumerate(zip(one.at, other.at, strict=True)) if a != b]
    if len(differing) != 1:
        raise Unsaid
    (axis,) = differing
    survey, size = Survey(claim), Size(one.name, axis)
    kind, forward = _two_positions(claim, one.at[axis], other.at[axis], size)
    extents = [
        Extent("all", "") if k == axis else survey.extent(at, Size(one.name, k))
        for k, at in enumerate(one.at)
    ]
    noun = claim.signature[one.name].axes[axis]
    pair = f"any two {kind}values of {one.name}"
    if noun:
        kind = "consecutive " if kind and is_time(noun) else kind
        pair = f"the values of {one.name} {preposition(noun)} any two {kind}{plural(noun)}"
    return _joined(extents, claim, one), pair, (one, other) if forward else (other, one)


def _two_positions(claim: Claim, one: Node, other: Node, length: Node) -> tuple[str, bool]:
    """Take the loops of all pairs or all neighbours. Also says whether `one` is the earlier."""
    for first, second, forward in ((one, other, True), (other, one, False)):
        if not isinstance(first, Index) or first.name not in claim.loops:
            continue
        loop, after = claim.loops[first.name], plus(first, 1)
        short = loop == Loop(first.name, ZERO, minus(length, 1))
        if second == after and short:
            claim.take(first.name)
            return "neighbouring ", forward
        if (
            isinstance(second, Index)
            and claim.loops.get(second.name) == Loop(second.name, after, length)
            and (short or loop == Loop(first.name, ZERO, length))
        ):
            claim.take(first.name)
            claim.take(second.name)
            return "", forward
    raise Unsaid


def _in_order(claim: Claim, lex: Lex) -> str:
    one, other = lex.left, lex.right
    if not (isinstance(one, Var) and isinstance(other, Var) and one.name == other.name):
        raise Unsaid
    along_line = Index(lex.loop.index)
    if len(one.at) != 2 or along_line not in one.at:
        raise Unsaid
    axis = one.at.index(along_line)
    if other.at[axis] != along_line or not whole_axis(
        lex.loop, Size(one.name, axis), claim.signature
    ):
        raise Unsaid
    across = Size(one.name, 1 - axis)
    _, forward = _two_positions(claim, one.at[1 - axis], other.at[1 - axis], across)
    order = "dictionary order" if forward else "reverse dictionary order"
    return f"the {plural(noun_of(across, claim.signature))} of {one.name} are in {order}"
