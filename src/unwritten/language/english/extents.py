"""Where a rule applies: how the cells that it reads together lie along each axis."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from unwritten.language.build import ONE, ZERO, minus, plus
from unwritten.language.english.claims import Claim, Loops, Unsaid
from unwritten.language.english.literal import noun_of
from unwritten.language.english.shapes import indices_in
from unwritten.language.english.words import (
    WEEKEND,
    counted,
    days_called,
    listed,
    ordinal,
    plural,
    preposition,
)
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Index,
    Label,
    Length,
    Loop,
    Member,
    Node,
    Not,
    Param,
    Size,
    Var,
)
from unwritten.language.trees import descendants


@dataclass(frozen=True)
class Extent:
    """`each` position alone, `all` together, `one` of them, or a `part` at a time."""

    kind: Literal["each", "all", "one", "part"]
    noun: str
    words: str = ""
    """For one position or a part, the whole phrase: `the first day`, `any 5 days running`."""
    only: str = ""
    """What picks out the positions that count: `whose grade is 2`."""
    days: tuple[str, ...] = ()
    """In place of the noun, where the positions that count have names: Saturday, Sunday."""
    unit: str = ""
    """What one of the parts is called, where they do not overlap: `week`, `block of 7 days`."""
    side: str = ""
    """The length of a window or a tile."""

    @property
    def one(self) -> str:
        """`day`, `Saturday or Sunday`, `nurse whose grade is 2`."""
        return listed(self.days, "or") if self.days else f"{self.noun} {self.only}".strip()

    @property
    def each(self) -> str:
        return f"each {listed(self.days) if self.days else self.one}"

    @property
    def many(self) -> str:
        if self.days:
            return listed(map(plural, self.days))
        return f"{plural(self.noun)} {self.only}".strip()

    @property
    def filtered(self) -> bool:
        return bool(self.only or self.days)

    @property
    def place(self) -> str:
        """The extent as an adverb: `on each day`. For a whole axis, nothing."""
        match self.kind:
            case "each":
                return f"{preposition(self.noun)} {self.each}"
            case "one":
                return f"{preposition(self.noun)} {self.words}"
        among = f"{'on' if self.days else 'over the'} {self.many}" if self.filtered else ""
        return f"{among} in {self.words}".strip() if self.kind == "part" else among


class Survey:
    """Takes from a claim, and from the loops of a fold in it, those that lead to one cell."""

    def __init__(self, claim: Claim, inner: Loops | None = None) -> None:
        self.claim, self.signature = claim, claim.signature
        self.inner = Loops() if inner is None else inner

    def close(self) -> None:
        """The words so far cover the whole fold, or it cannot be said this way."""
        if self.inner:
            raise Unsaid

    def place(self, cell: Var | Member) -> str:
        """`in each row`, `on the main diagonal`. For a whole tensor, nothing."""
        if isinstance(cell, Member):
            words = self._group(cell)
        else:
            words = self._diagonal(cell) or ", ".join(filter(None, self._places(cell)))
        self.close()
        return words

    def _places(self, cell: Var) -> tuple[str, ...]:
        shared = ""
        if len(cell.at) > 1 and (name := self._shared(cell.at)):
            shared = f"among the cells with the same {name}"
        extents = [self.extent(at, Size(cell.name, k)) for k, at in enumerate(cell.at)]
        nouns = [noun_of(Size(cell.name, k), self.signature) for k in range(len(extents))]
        if any(e.place and nouns.count(noun) > 1 for e, noun in zip(extents, nouns, strict=True)):
            raise Unsaid  # Axes of one name can only be told apart by their indices.
        sides = [extent.side for extent in extents if extent.side and not extent.filtered]
        if len(sides) == 2 == len(extents) and bool(extents[0].unit) == bool(extents[1].unit):
            size = " by ".join(sides)
            which, part = ("each", "block") if extents[0].unit else ("any", "window")
            shape = f"{size} {part}" if size[0].isdigit() else f"{part} of {size} cells"
            return shared, f"in {which} {shape}"
        each = [extent for extent in extents if extent.kind == "each"]
        singly = each and f"{preposition(each[0].noun)} each {listed(e.each[5:] for e in each)}"
        return shared, singly or "", *(e.place for e in extents if e.kind != "each")

    def _group(self, cell: Member) -> str:
        claim = self.claim
        if not isinstance(cell.group, Index) or not isinstance(cell.position, Index):
            raise Unsaid
        length = Length(cell.name, cell.group)
        members = self.inner if cell.position.name in self.inner.loops else claim
        groups = claim.take(cell.group.name, "the group's")
        positions = claim.take(cell.position.name, source=members)
        if not (claim.runs(groups, ZERO, Size(cell.name)) and claim.runs(positions, ZERO, length)):
            raise Unsaid
        claim.aliases[length] = "the size of the group"
        which = "in" if members is self.inner else "throughout"
        return f"{which} each {claim.called('group', cell.group.name)} of {cell.name}"

    def _diagonal(self, cell: Var) -> str | None:
        claim = self.claim
        match cell.at:
            case (Index(index) as row, column) if index in indices_in(column):
                height, width = Size(cell.name, 0), Size(cell.name, 1)
            case _:
                return None
        loop = claim.take(index, source=self.inner if index in self.inner.loops else claim)
        mirrored = minus(minus(width, 1), column)
        if claim.runs(loop, ZERO, height):
            if claim.same(row, column) or claim.same(row, mirrored):
                return f"on the {'main diagonal' if claim.same(row, column) else 'anti-diagonal'}"
            raise Unsaid
        for name in indices_in(column) - {index}:
            k = Index(name)
            match loop.start, loop.stop:
                case Arithmetic("max", Const(0), first), Arithmetic("min", last, stop) if (
                    claim.same(first, plus(minus(k, width), 1))
                    and claim.same(last, height)
                    and claim.same(stop, plus(k, 1))
                    and claim.runs(claim.take(name), ZERO, minus(plus(height, width), 1))
                ):
                    for line, which in ((column, "anti-diagonal"), (mirrored, "diagonal")):
                        if claim.same(plus(row, line), k):
                            return f"on each {which}"
        raise Unsaid

    def extent(self, position: Node, size: Size, owner: str | None = None) -> Extent:
        claim, noun = self.claim, noun_of(size, self.signature)
        match position:
            case Const(int(number)) if number >= 0:
                return Extent("one", noun, f"the {ordinal(number)} {noun}")
            case _ if claim.same(position, minus(size, 1)):
                return Extent("one", noun, f"the last {noun}")
            case Index(index) if index in self.inner.loops:
                loop = claim.take(index, source=self.inner)
                if not claim.runs(loop, ZERO, size):
                    return self.narrowed(self._part(loop, size), index, self.inner)
                if name := self._shared((position,)):
                    unit = (
                        name
                        if self.signature.is_time(name)
                        else f"set of {plural(noun)} with the same {name}"
                    )
                    extent = Extent("part", noun, f"each {unit}", unit=unit)
                    return self.narrowed(extent, index, self.inner)
                return self.narrowed(Extent("all", noun), index, self.inner)
            case Index(index):
                mine = (not self.signature.is_time(noun) and owner) or f"that {noun}'s"
                if not claim.runs(claim.take(index, mine), ZERO, size):
                    raise Unsaid
                return self.narrowed(Extent("each", claim.called(noun, index)), index, claim)
            case Arithmetic("+", Index(first) as start, Index(step)) if step in self.inner.loops:
                offsets = claim.take(step, source=self.inner)
                if claim.runs(offsets, ZERO, offsets.stop):
                    return self._part(Loop(first, start, plus(start, offsets.stop)), size)
        raise Unsaid

    def _shared(self, at: tuple[Node, ...]) -> str | None:
        """The parameter whose value these positions share, one value at a time."""
        for guard in self.inner.conditions:
            match guard:
                case Compare("==", Param(name, own), value) if own == at and (
                    self.claim.take_values(value, name, f"that {name}'s")
                ):
                    self.inner.conditions.remove(guard)
                    return name
        return None

    def _part(self, loop: Loop, size: Size) -> Extent:
        claim, noun = self.claim, noun_of(size, self.signature)
        match loop:
            case Loop(_, Const(0), Const(count), Const(1)):
                return Extent("part", noun, f"the first {counted(str(count), noun)}")
            case Loop(_, Index(first) as start, stop, step):
                starts = claim.take(first)
            case _:
                raise Unsaid
        if claim.same(stop, size) and claim.runs(starts, ZERO, step):
            apart = claim.term(step)
            return Extent("part", noun, f"each series of {plural(noun)} that are {apart} apart")
        clipped = isinstance(stop, Arithmetic) and stop.operator == "min"
        if isinstance(stop, Arithmetic) and clipped and claim.same(stop.right, size):
            stop = stop.left
        if not (isinstance(stop, Arithmetic) and stop == plus(start, stop.right) and step == ONE):
            raise Unsaid
        width, side = stop.right, claim.term(stop.right)
        fitting = plus(minus(size, width), 1)
        if claim.runs(starts, ZERO, fitting):
            run = f"{counted(side, noun)} running" if self.signature.is_time(noun) else None
            words = f"any {run or counted(side + ' adjacent', noun)}"
            return Extent("part", noun, words, side=side)
        if claim.runs(starts, ZERO, fitting, width) or claim.runs(starts, ZERO, size, width):
            unit = f"block of {counted(side, noun)}"
            return Extent("part", noun, f"each {unit}", unit=unit, side=side)
        raise Unsaid

    def narrowed(self, extent: Extent, index: str, source: Loops) -> Extent:
        """The extent with those conditions taken in that speak of its index alone."""
        mine = [guard for guard in source.conditions if indices_in(guard) == {index}]
        source.conditions = [guard for guard in source.conditions if guard not in mine]
        if len(mine) == 1 and index not in self.claim.named and (days := _days(mine[0])):
            if extent.unit == "week" and days == WEEKEND:
                return Extent("part", extent.noun, "each weekend", unit="weekend")
            return replace(extent, days=days)
        return replace(extent, only=listed(self._whose(guard, index) for guard in mine))

    def _whose(self, guard: Node, index: str) -> str:
        match guard:
            case Compare("==", Arithmetic("%", Index(), Const(2)), Const(0 | 1 as parity)):
                return f"in {'even' if parity else 'odd'} places (counting from 1)"
            case Compare(_, subject) | Among(subject) | Not(Among(subject)):
                entries = [n for n in descendants(subject) if isinstance(n, Param | Index)]
                entry = entries[0] if entries else None
                if entry == Index(index) or (
                    isinstance(entry, Param) and entry.at == (Index(index),)
                ):
                    name = entry.name if isinstance(entry, Param) else "index"
                    self.claim.aliases[entry] = name
                    words = self.claim.literal.statement(guard)
                    del self.claim.aliases[entry]
                    if words.startswith(name):
                        return f"whose {words}"
        raise Unsaid


def _days(guard: Node) -> tuple[str, ...]:
    """The days of the week that a condition lets through, by their names."""
    excluded = isinstance(guard, Not) or (isinstance(guard, Compare) and guard.relation == "!=")
    match guard:
        case Compare("==" | "!=", Param(), day):
            options: tuple[Node, ...] = (day,)
        case Among(Param(), options) | Not(Among(Param(), options)):
            pass
        case _:
            return ()
    return days_called([o.text if isinstance(o, Label) else "" for o in options], excluded)
