"""Where a rule applies: how the cells that it reads together lie along each axis."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from unwritten.language.build import ONE, ZERO, minus, plus
from unwritten.language.english.claims import Claim, Unsaid, indices_in, parts_of
from unwritten.language.english.literal import noun_of
from unwritten.language.english.words import (
    counted,
    is_time,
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
    Fold,
    Index,
    Label,
    Loop,
    Node,
    Param,
    Size,
    Var,
)
from unwritten.language.signature import Signature


@dataclass(frozen=True)
class Extent:
    """`each` position alone, `all` together, `one` of them, or a `part` at a time."""

    kind: Literal["each", "all", "one", "part"]
    noun: str
    words: str = ""
    """For one position or a part, the whole phrase: `the first day`, `any 5 days running`."""
    only: str = ""
    """What picks out the positions that count: `whose weekday is Sat`."""
    days: tuple[str, ...] = ()
    """In place of `only`, where the positions have names of their own: Sat, Sun."""
    tile: str = ""
    """For parts that are laid end to end and all of one length, that length."""

    @property
    def one(self) -> str:
        """`day`, `Sat or Sun`, `nurse whose grade is 2`."""
        return listed(self.days, "or") if self.days else f"{self.noun} {self.only}".strip()

    @property
    def many(self) -> str:
        if self.days:
            return listed(f"{day}s" for day in self.days)
        return f"{plural(self.noun)} {self.only}".strip()

    @property
    def filtered(self) -> bool:
        return bool(self.only or self.days)

    @property
    def place(self) -> str:
        """The extent as an adverb: `on each day`. For a whole axis, nothing."""
        match self.kind:
            case "each":
                return f"{preposition(self.noun)} each {self.one}"
            case "one":
                return f"{preposition(self.noun)} {self.words}"
        among = f"{'on' if self.days else 'over the'} {self.many}" if self.filtered else ""
        return f"{among} in {self.words}".strip() if self.kind == "part" else among


def same_axis(one: Node, other: Size, signature: Signature) -> bool:
    if not isinstance(one, Size) or signature[one.owner].kind == "groups":
        return False
    noun = signature[one.owner].axes[one.axis]
    return one == other or (noun is not None and noun == signature[other.owner].axes[other.axis])


def whole_axis(loop: Loop, size: Size, signature: Signature) -> bool:
    return (loop.start, loop.step) == (ZERO, ONE) and same_axis(loop.stop, size, signature)


def position_words(position: Node, size: Size, signature: Signature) -> str | None:
    match position:
        case Const(int(number)) if number >= 0:
            return ordinal(number)
        case Arithmetic("-", length, Const(1)) if same_axis(length, size, signature):
            return "last"
    return None


class Survey:
    """Takes from a claim, and from a fold in it, the loops that lead to one cell."""

    def __init__(self, claim: Claim, fold: Fold | None = None) -> None:
        self.claim, self.signature = claim, claim.signature
        self.inner = {loop.index: loop for loop in fold.loops} if fold else {}
        self.guards = parts_of(fold.guard) if fold else []

    def extents(self, cell: Var, owner: str | None = None) -> list[Extent]:
        """One for each axis. They cover the whole fold, or it cannot be said this way."""
        found = [self.extent(at, Size(cell.name, k), owner) for k, at in enumerate(cell.at)]
        self.close()
        return found

    def close(self) -> None:
        if self.inner or self.guards:
            raise Unsaid

    def extent(self, position: Node, size: Size, owner: str | None = None) -> Extent:
        claim, noun = self.claim, noun_of(size, self.signature)
        if words := position_words(position, size, self.signature):
            return Extent("one", noun, f"the {words} {noun}")
        match position:
            case Index(index) if index in self.inner:
                claim.silent.add(index)
                loop = self.inner.pop(index)
                whole = whole_axis(loop, size, self.signature)
                extent = self._classes(index, noun) if whole else self._part(loop, size)
                return self.narrowed(extent, index, self.guards)
            case Index(index):
                if not whole_axis(claim.take(index), size, self.signature):
                    raise Unsaid
                claim.owners[index] = (not is_time(noun) and owner) or f"that {noun}'s"
                return self.narrowed(Extent("each", noun), index, claim.conditions)
            case Arithmetic("+", Index(first) as start, Index(step)) if step in self.inner:
                offsets = self.inner.pop(step)
                if (offsets.start, offsets.step) == (ZERO, ONE):
                    claim.silent.add(step)
                    return self._part(Loop(first, start, plus(start, offsets.stop)), size)
        raise Unsaid

    def _classes(self, index: str, noun: str) -> Extent:
        """A whole axis, or the positions on it that share the value of a parameter."""
        for guard in self.guards:
            match guard:
                case Compare("==", Param(name, (Index(at),)), value) if (
                    at == index and self.claim.take_values(value, name)
                ):
                    self.guards.remove(guard)
                    shared = f"each set of {plural(noun)} with the same {name}"
                    return Extent("part", noun, f"each {name}" if is_time(name) else shared)
        return Extent("all", noun)

    def _part(self, loop: Loop, size: Size) -> Extent:
        claim, noun = self.claim, noun_of(size, self.signature)
        match loop:
            case Loop(_, Const(0), Const(length), Const(1)):
                return Extent("part", noun, f"the first {counted(str(length), noun)}")
            case Loop(_, Index(first), stop, Const(1)):
                starts = claim.take(first)
            case _:
                raise Unsaid
        clipped = isinstance(stop, Arithmetic) and stop.operator == "min"
        if isinstance(stop, Arithmetic) and clipped:
            if not same_axis(stop.right, size, self.signature):
                raise Unsaid
            stop = stop.left
        match stop:
            case Arithmetic("+", Index(start), width) if start == first and starts.start == ZERO:
                pass
            case _:
                raise Unsaid
        length = claim.literal.term(width, 2)
        fits = any(
            starts.stop == plus(minus(end, width), 1)
            for end in (size, *self._lengths(starts.stop, size))
        )
        if starts.step == ONE and fits:
            run = f"{counted(length, noun)} running" if is_time(noun) else None
            return Extent("part", noun, f"any {run or counted(length + ' adjacent', noun)}")
        if starts.step == width and (fits or same_axis(starts.stop, size, self.signature)):
            words = f"each {'full ' if fits else ''}block of {counted(length, noun)}"
            return Extent("part", noun, words, tile=length)
        raise Unsaid

    def _lengths(self, node: Node, size: Size) -> list[Node]:
        """The ways in which a term spells the length of an axis."""
        if isinstance(node, Arithmetic):
            return self._lengths(node.left, size)
        return [node] if same_axis(node, size, self.signature) else []

    def narrowed(self, extent: Extent, index: str, guards: list[Node]) -> Extent:
        """The extent with those guards taken in that speak of its index alone."""
        mine = [guard for guard in guards if indices_in(guard) == {index}]
        for guard in mine:
            guards.remove(guard)
        match mine:
            case []:
                return extent
            case [Compare("==", Param(name, (Index(),)), Label() as day)] if _names_days(name):
                return replace(extent, days=(day.text,))
            case [Among(Param(name, (Index(),)), days)] if _names_days(name) and all(
                isinstance(day, Label) for day in days
            ):
                return replace(extent, days=tuple(map(self.claim.term, days)))
        return replace(extent, only=listed(self._whose(guard, index) for guard in mine))

    def _whose(self, guard: Node, index: str) -> str:
        match guard:
            case Compare(_, Param(name, (Index(),)) as entry) | Among(
                Param(name, (Index(),)) as entry
            ):
                self.claim.aliases[entry] = name
                words = self.claim.literal.statement(guard)
                del self.claim.aliases[entry]
                return f"whose {words}"
        raise Unsaid


def _names_days(parameter: str) -> bool:
    return parameter.lower().endswith("day")
