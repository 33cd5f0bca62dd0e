"""How the two cells that a rule reads stand to each other: any two, neighbours, mirror images."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

from unwritten.language.build import ONE, ZERO, minus, plus
from unwritten.language.english.claims import Claim, Loops, Unsaid
from unwritten.language.english.literal import noun_of
from unwritten.language.english.shapes import indices_in, subscripts
from unwritten.language.english.words import counted
from unwritten.language.forms import comes_first
from unwritten.language.nodes import (
    Arithmetic,
    Compare,
    Const,
    Index,
    Length,
    Loop,
    Member,
    Node,
    Param,
    Size,
    Var,
)
from unwritten.language.trees import substitute


@dataclass(frozen=True)
class Pair:
    """`later` is `earlier` with `moves` made. It reads `two {before} values {after}`."""

    earlier: Var | Member
    later: Var | Member
    moves: dict[str, Node]
    members: Loops
    """The loops through the group that both cells lie in."""
    noun: str | None
    """What a position is called along the one axis on which the two differ."""
    before: str = ""
    after: str = ""
    ordered: bool = True
    """Whether `earlier` always does come first."""

    @property
    def step(self) -> str:
        return f"one {self.noun or 'cell'} to the next"

    def of(self, things: str) -> str:
        return f"{self.before} {things} {self.after}".strip()

    def view(self, one: Node, other: Node) -> tuple[Node, bool] | None:
        """If two terms are the same term of each cell: that of the earlier, and if it is `one`."""
        for first, second, forward in ((one, other, True), (other, one, False)):
            if first != second and substitute(first, self.moves) == second:
                return first, forward
        return None


def take_pair(claim: Claim, cells: list[Var | Member], source: Loops) -> Pair:
    """Take from `source` the loops and conditions that choose the two cells."""
    for one, other in permutations(cells) if len(cells) == 2 else ():
        places = zip(subscripts(one), subscripts(other), strict=False)
        moves = {a.name: b for a, b in places if isinstance(a, Index) and a != b}
        if not moves or moves.keys() - source.loops.keys() or substitute(one, moves) != other:
            continue
        length, noun = None, None
        if len(moves) == 1:
            axis = subscripts(one).index(Index(*moves))
            length = Size(one.name, axis) if isinstance(one, Var) else Length(one.name, one.group)
            noun = noun_of(length, claim.signature) if isinstance(length, Size) else None
            if noun and claim.signature[one.name].axes.count(noun) > 1:
                raise Unsaid
        find = _any_two if all(isinstance(to, Index) for to in moves.values()) else _spaced
        if found := find(claim, Pair(one, other, moves, Loops(), noun), source, length):
            return found
    raise Unsaid


def _any_two(claim: Claim, pair: Pair, source: Loops, length: Node | None) -> Pair | None:
    partners = {index: to.name for index, to in pair.moves.items() if isinstance(to, Index)}
    if set(partners.values()) - source.loops.keys():
        return None
    own = [c for c in source.conditions if indices_in(c) & partners.keys()]
    alone = [c for c in own if not indices_in(c) & set(partners.values())]
    covered = [*alone, *(substitute(condition, pair.moves) for condition in alone)]
    loops = [(source.loops[index], source.loops[other]) for index, other in partners.items()]
    (first, second), *others = loops
    level = [Compare("==", Index(a), Index(b)) for a, b in partners.items()]
    in_order = comes_first([same.left for same in level], [same.right for same in level])
    unlike = Compare("!=", level[0].left, level[0].right)
    ordered, after = True, ""
    if not others and claim.runs(
        second, plus(Index(first.index), first.step), second.stop, first.step
    ):
        if not any(claim.same(plus(first.stop, spare), second.stop) for spare in (0, 1)):
            return None
        loops = [(Loop(first.index, first.start, second.stop, first.step), second)]
    elif not all(claim.runs(b, a.start, a.stop, a.step) for a, b in loops):
        return None
    elif in_order in source.conditions:
        covered.append(in_order)
    elif not others and unlike in source.conditions and source is claim:
        covered.append(unlike)
        ordered = False
    else:
        return None
    for condition in own:
        match condition:
            case Compare(_, Param(name, at) as entry, Const()) if (
                at == (unlike.left, unlike.right) and not after
            ):
                claim.aliases[entry] = name
                after = f"for which {claim.literal.statement(condition)}"
                covered.append(condition)
    if any(condition not in source.conditions for condition in covered):
        return None
    source.conditions = [c for c in source.conditions if c not in covered]
    for loop, partner in loops:
        claim.take(partner.index, source=source)
        del source.loops[loop.index]
        pair.members.loops[loop.index] = loop
    pair.members.conditions += alone
    return Pair(pair.earlier, pair.later, pair.moves, pair.members, pair.noun, "", after, ordered)


def _spaced(claim: Claim, pair: Pair, source: Loops, length: Node | None) -> Pair | None:
    (index, moved), *_ = pair.moves.items()
    if length is None or any(index in indices_in(condition) for condition in source.conditions):
        return None
    loop, here = source.loops[index], Index(index)
    near = "consecutive" if claim.signature.is_time(pair.noun) else "neighbouring"
    before, after, stop, ordered = "", "", loop.stop, False
    match moved:
        case Arithmetic("+", Index(start), gap) if start == index and loop.step == ONE:
            stop, ordered = plus(stop, gap), True
            if isinstance(loop.stop, Arithmetic) and claim.same(stop, loop.stop.left):
                stop = loop.stop.left
            unit = pair.noun if claim.signature.is_time(pair.noun) else "place"
            apart = f"that are {counted(claim.term(gap), unit or '')} apart"
            before, after = (near, "") if gap == ONE else ("", apart)
        case Arithmetic("%", step, cycle) if step == plus(here, 1) and claim.same(cycle, stop):
            before, after = near, "(the last being next to the first)"
        case _ if claim.same(plus(moved, here), minus(length, 1)) and source is claim:
            after = "that are equally far from either end"
        case _:
            return None
    if not ordered and not claim.runs(loop, ZERO, length):
        return None
    del source.loops[index]
    pair.members.loops[index] = Loop(index, loop.start, stop)
    return Pair(
        pair.earlier, pair.later, pair.moves, pair.members, pair.noun, before, after, ordered
    )
