"""A rule taken apart into loops, conditions and a bound, with a record of what has been said."""

from __future__ import annotations

from typing import NamedTuple

from unwritten.language.build import ONE, ZERO, conjunction
from unwritten.language.english.literal import Literal, noun_of
from unwritten.language.english.shapes import (
    between,
    difference,
    indices_in,
    parts_of,
    share_of,
    values_owner,
)
from unwritten.language.english.words import AMOUNTS, COMPARATIVES, VERBS, counted, listed, plural
from unwritten.language.nodes import (
    MIRRORED,
    OPPOSITE,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Loop,
    Node,
    Not,
    Param,
    Relation,
)
from unwritten.language.signature import Signature
from unwritten.language.trees import is_fixed, is_formula


class Unsaid(Exception):
    """An idiom cannot say all that the sentence does. It might, if it could mention `index`."""

    def __init__(self, index: str | None = None) -> None:
        self.index = index


class Bound(NamedTuple):
    """What a measure is held to. With `high`, it lies between `limit` and that."""

    relation: Relation
    limit: Node
    high: Node | None = None

    @property
    def is_none(self) -> bool:
        """Whether a count that meets it is zero."""
        return self in (("==", ZERO, None), ("<=", ZERO, None), ("<", ONE, None))

    @property
    def is_number(self) -> bool:
        """Whether it can stand before a noun, as in `at most 3 days` or `at most limit days`."""
        return all(
            isinstance(end, Const | Index | None) or (isinstance(end, Param) and not end.at)
            for end in (self.limit, self.high)
        )

    @property
    def opposite(self) -> Bound:
        if self.high is not None:
            raise Unsaid
        return Bound(OPPOSITE[self.relation], self.limit)


def bounded(formula: Node) -> tuple[Node, Bound]:
    """The measure of a formula and its bound. "Some" and "none" are bounds on a count."""
    if parts := between(formula):
        return parts[1], Bound(">=", parts[0], parts[2])
    match formula:
        case Compare(relation, left, right) if is_fixed(left) or (
            isinstance(right, Fold) and not isinstance(left, Fold) and not is_fixed(right)
        ):
            return right, Bound(MIRRORED[relation], left)
        case Compare(relation, left, right):
            return left, Bound(relation, right)
        case Fold("any", body, loops, guard):
            return Fold("sum", body, loops, guard), Bound(">=", ONE)
        case Not(Fold("any", body, loops, guard)):
            return Fold("sum", body, loops, guard), Bound("==", ZERO)
    raise Unsaid


class Loops:
    """Loops, and the conditions on them, that have not been put into words yet."""

    def __init__(self, fold: Fold | None = None) -> None:
        self.loops = {loop.index: loop for loop in fold.loops} if fold else {}
        self.conditions = parts_of(fold.guard) if fold else []

    def __bool__(self) -> bool:
        return bool(self.loops or self.conditions)


class Claim(Loops):
    """`body` holds for all `loops` where all `conditions` do.

    An idiom takes the loops and conditions that its own words cover, and `finish` puts the rest
    in front. An index whose loop was taken is never mentioned, unless it is one of the `named`.
    """

    def __init__(
        self, node: Node, signature: Signature, named: frozenset[str] = frozenset()
    ) -> None:
        super().__init__()
        self.signature, self.root, self.named = signature, node, named
        while isinstance(node, Fold) and node.aggregate == "all":
            self.loops |= {loop.index: loop for loop in node.loops}
            self.conditions += parts_of(node.guard)
            node = node.body
        self.body = node
        self.aliases: dict[Node, str] = {}
        self.silent: set[str] = set()
        self.owners: dict[str, str] = {}
        """For an index, the word for what belongs to it: `their`, `that row's`."""
        self.openings: list[str] = []
        """Words for loops that were taken, which go in front: `for each shift`."""
        self.literal = Literal(signature, self.root, self._alias)

    def _alias(self, node: Node) -> str | None:
        if node in self.aliases:
            return self.aliases[node]
        match node:
            case Param(name, at) if at and None not in (words := list(map(self._owner, at))):
                owner, *keys = sorted(map(str, words), key=lambda word: word.startswith("that "))
                if (
                    len(at) < 3
                    and len({*at}) == len(at)
                    and all(k.startswith("that ") for k in keys)
                ):
                    return " for ".join([f"{owner} {name}", *(key[:-2] for key in keys)])
            case Index(index) if index in self.silent:
                raise Unsaid(index)
        return None

    def _owner(self, subscript: Node) -> str | None:
        match subscript:
            case Index(index) | Arithmetic("-", Index(index), Extreme(_, "lowest")):
                return self.owners.get(index)
        return None

    def same(self, one: Node, other: Node) -> bool:
        return not difference(one, other, self.signature)

    def runs(self, loop: Loop, start: Node, stop: Node, step: Node = ONE) -> bool:
        return all(map(self.same, (loop.start, loop.stop, loop.step), (start, stop, step)))

    def take(self, index: str, owner: str | None = None, source: Loops | None = None) -> Loop:
        """A loop that the idiom says in its own words."""
        loops = (self if source is None else source).loops
        if index not in loops:
            raise Unsaid
        self.silent.add(index)
        if owner:
            self.owners[index] = owner
        return loops.pop(index)

    def called(self, noun: str, index: str) -> str:
        """`row`, or `row i` where the rest of the sentence needs the index."""
        if index not in self.named:
            return noun
        self.silent.discard(index)
        self.owners.pop(index, None)
        return f"{noun} {index}"

    def take_values(self, node: Node, name: str, owner: str) -> bool:
        """Take the loop of `node`, if that is an index that runs over all values of `name`."""
        if not isinstance(node, Index) or values_owner(self.loops.get(node.name)) != name:
            return False
        if node.name in self.named or any(node.name in indices_in(c) for c in self.conditions):
            return False
        self.take(node.name, owner)
        return True

    def term(self, node: Node) -> str:
        return self.literal.term(node)

    def amount(self, bound: Bound) -> str:
        """`at most 3`, `between 2 and 5`."""
        limit = self.term(bound.limit)
        if bound.high is not None:
            return f"between {limit} and {self.term(bound.high)}"
        if is_formula(bound.limit):
            raise Unsaid
        return f"{AMOUNTS[bound.relation]} {limit}"

    def quantity(self, bound: Bound, noun: str, tail: str = "") -> str:
        """`at most 3 days off`, or `no more days off than their limit`."""
        if bound.relation == "!=":
            raise Unsaid
        if bound.is_number:
            return f"{counted(self.amount(bound), noun)} {tail}"
        ends = [share_of(end) for end in (bound.limit, bound.high) if end is not None]
        shares = [end[0] for end in ends if end and noun_of(end[1], self.signature) == noun]
        if len(shares) == len(ends):
            if len(shares) == 2 and shares[0] == shares[1]:
                return f"about {shares[0]} of the {plural(noun)} {tail}"
            amount = "between" if bound.high is not None else AMOUNTS[bound.relation]
            return f"{amount} about {listed(shares)} of the {plural(noun)} {tail}"
        if bound.high is not None:
            least = self.quantity(Bound(">=", bound.limit), noun, tail)
            if share_of(bound.high):
                return f"{least} and {self.quantity(Bound('<=', bound.high), noun)}"
            return f"{least} and at most {self.term(bound.high)}"
        before, after = COMPARATIVES[bound.relation]
        return f"{before} {plural(noun)} {tail} {after} {self.term(bound.limit)}"

    def times(self, bound: Bound, tail: str = "") -> str:
        """`exactly once`, `at most 3 times`."""
        if bound.high is None and bound.limit in (ONE, Const(2)) and bound.relation != "!=":
            return f"{AMOUNTS[bound.relation]} {'once' if bound.limit == ONE else 'twice'} {tail}"
        return self.quantity(bound, "time", tail)

    def holds(self, bound: Bound) -> str:
        """`is at most 3`, to follow a measure."""
        if bound.high is not None or is_formula(bound.limit):
            return f"is {self.amount(bound)}"
        return f"{VERBS[bound.relation]} {self.term(bound.limit)}"

    def finish(self, words: str) -> str:
        """The idiom's words, after the loops and conditions that it left."""
        self.aliases.clear()
        words = ", ".join([*self.openings, words])
        guard = conjunction(self.conditions) if self.conditions else None
        if self.loops:
            return f"for {self.literal.ranges([*self.loops.values()], guard)}, {words}"
        return words if guard is None else f"if {self.literal.part(guard)}, {words}"
