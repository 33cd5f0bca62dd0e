"""A rule taken apart into loops, conditions and a bound, with a record of what has been said."""

from __future__ import annotations

from typing import NamedTuple

from unwritten.language.build import ONE, conjunction, over_values
from unwritten.language.english.literal import Literal, between
from unwritten.language.english.words import AMOUNTS, VERBS
from unwritten.language.nodes import (
    MIRRORED,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Logic,
    Loop,
    Node,
    Not,
    Param,
    Relation,
)
from unwritten.language.signature import Signature
from unwritten.language.trees import descendants, is_fixed, is_formula


class Unsaid(Exception):
    """An idiom cannot say all that the sentence does."""


class Bound(NamedTuple):
    """What a measure is held to. With `high`, it lies between `limit` and that."""

    relation: Relation
    limit: Node
    high: Node | None = None

    @property
    def is_none(self) -> bool:
        """Whether a count that meets it is zero."""
        return self in (("==", Const(0), None), ("<=", Const(0), None), ("<", ONE, None))


def parts_of(guard: Node | None) -> list[Node]:
    if isinstance(guard, Logic) and guard.connective == "and":
        return [part for operand in guard.operands for part in parts_of(operand)]
    return [] if guard is None else [guard]


def indices_in(node: Node) -> set[str]:
    return {below.name for below in descendants(node) if isinstance(below, Index)}


def bounded(formula: Node) -> tuple[Node, Bound]:
    """The measure of a formula and its bound. "Some" and "none" are bounds on a count."""
    if parts := between(formula):
        return parts[1], Bound(">=", parts[0], parts[2])
    match formula:
        case Compare(relation, left, right) if is_fixed(left) or (
            isinstance(right, Fold) and not isinstance(left, Fold)
        ):
            return right, Bound(MIRRORED[relation], left)
        case Compare(relation, left, right):
            return left, Bound(relation, right)
        case Fold("any", body, loops, guard):
            return Fold("sum", body, loops, guard), Bound(">=", ONE)
        case Not(Fold("any", body, loops, guard)):
            return Fold("sum", body, loops, guard), Bound("==", Const(0))
    raise Unsaid


class Claim:
    """`body` holds for all `loops` where all `conditions` do.

    An idiom takes the loops and conditions that its own words cover, and `finish` puts the rest
    in front. An index whose loop was taken is never mentioned, unless `naming` allowed for that.
    """

    def __init__(self, node: Node, signature: Signature) -> None:
        self.signature, self.root = signature, node
        self.loops: dict[str, Loop] = {}
        self.conditions: list[Node] = []
        while isinstance(node, Fold) and node.aggregate == "all":
            self.loops |= {loop.index: loop for loop in node.loops}
            self.conditions += parts_of(node.guard)
            node = node.body
        self.body = node
        self.aliases: dict[Node, str] = {}
        self.silent: set[str] = set()
        self.owners: dict[str, str] = {}
        """For an index, the word for what belongs to it: `their`, `that row's`."""
        self.literal = Literal(signature, self.root, self._alias)

    def _alias(self, node: Node) -> str | None:
        if node in self.aliases:
            return self.aliases[node]
        match node:
            case Param(name, (Index(index),)) if index in self.owners:
                return f"{self.owners[index]} {name}"
            case Param(name, (Index(one), Index(other))) if {one, other} <= self.silent:
                for owner, key in ((one, other), (other, one)):
                    if owner in self.owners and self.owners.get(key, "").startswith("that "):
                        return f"{self.owners[owner]} {name} for {self.owners[key][:-2]}"
            case Index(index) if index in self.silent:
                raise Unsaid
        return None

    def take(self, index: str, owner: str | None = None) -> Loop:
        """A loop that the idiom says in its own words."""
        if index not in self.loops:
            raise Unsaid
        self.silent.add(index)
        if owner:
            self.owners[index] = owner
        return self.loops.pop(index)

    def take_values(self, node: Node, name: str) -> bool:
        """Take the loop of `node`, if that is an index that runs over all values of `name`."""
        if not isinstance(node, Index) or self.loops.get(node.name) != over_values(node.name, name):
            return False
        if any(node.name in indices_in(condition) for condition in self.conditions):
            return False
        self.take(node.name, f"that {self.signature[name].noun or 'value'}'s")
        return True

    def values_owner(self, node: Node) -> str | None:
        """The variable or parameter whose values an outer index runs over."""
        loop = self.loops.get(node.name) if isinstance(node, Index) else None
        if loop and isinstance(loop.start, Extreme):
            return loop.start.owner if loop == over_values(loop.index, loop.start.owner) else None
        return None

    def term(self, node: Node) -> str:
        return self.literal.term(node)

    def amount(self, bound: Bound) -> str:
        """`at most 3`, to stand before a plural."""
        limit = self.literal.term(bound.limit, 2)
        if bound.high is not None:
            return f"between {limit} and {self.literal.term(bound.high, 2)}"
        return f"{AMOUNTS[bound.relation]} {limit}"

    def holds(self, bound: Bound) -> str:
        """`is at most 3`, to follow a measure."""
        if bound.high is not None:
            return f"is between {self.term(bound.limit)} and {self.term(bound.high)}"
        if is_formula(bound.limit):
            raise Unsaid
        return f"{VERBS[bound.relation]} {self.term(bound.limit)}"

    def finish(self, words: str) -> str:
        """The idiom's words, after the loops and conditions that it left."""
        guard = conjunction(self.conditions) if self.conditions else None
        if self.loops:
            return f"for {self.literal.ranges([*self.loops.values()], guard)}, {words}"
        return words if guard is None else f"if {self.literal.part(guard)}, {words}"
