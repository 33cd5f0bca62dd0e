"""Walking and rebuilding sentences, whatever they mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import assert_never

from unwritten.language.nodes import (
    Abs,
    Among,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Label,
    Length,
    Lex,
    Logic,
    Loop,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.signature import Signature


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same node over changed children."""

    def changed(loop: Loop) -> Loop:
        return Loop(loop.index, change(loop.start), change(loop.stop), change(loop.step))

    match node:
        case Const() | Label() | Index() | Size() | Extreme():
            return node
        case Param(name, at) | Var(name, at):
            return type(node)(name, tuple(map(change, at)))
        case Member(name, group, position):
            return Member(name, change(group), change(position))
        case Length(name, group):
            return Length(name, change(group))
        case Position(name, group, position, axis):
            return Position(name, change(group), change(position), axis)
        case Arithmetic(operator, left, right):
            return Arithmetic(operator, change(left), change(right))
        case Compare(relation, left, right):
            return Compare(relation, change(left), change(right))
        case Abs(operand) | Not(operand):
            return type(node)(change(operand))
        case Among(operand, options):
            return Among(change(operand), tuple(map(change, options)))
        case Logic(connective, operands):
            return Logic(connective, tuple(map(change, operands)))
        case Fold(aggregate, body, loops, guard):
            guard = None if guard is None else change(guard)
            return Fold(aggregate, change(body), tuple(map(changed, loops)), guard)
        case Lex(left, right, loop):
            return Lex(change(left), change(right), changed(loop))
        case _:
            assert_never(node)


@lru_cache(maxsize=2**16)
def children(node: Node) -> tuple[Node, ...]:
    found: list[Node] = []

    def note(child: Node) -> Node:
        found.append(child)
        return child

    rebuild(node, note)
    return tuple(found)


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    yield node
    for child in children(node):
        yield from descendants(child)


@lru_cache(maxsize=2**16)
def is_fixed(node: Node) -> bool:
    """Whether the instance alone settles the node's value: it reads no variable."""
    return not isinstance(node, Var | Member) and all(map(is_fixed, children(node)))


def is_formula(node: Node) -> bool:
    """Whether the node is true or false by its form."""
    match node:
        case Const(value):
            return isinstance(value, bool)
        case Fold(aggregate):
            return aggregate in ("all", "any", "alldifferent", "circuit")
    return isinstance(node, Compare | Among | Not | Logic | Lex)


@lru_cache(maxsize=2**16)
def symbols_in(node: Node) -> frozenset[str]:
    """The variables, parameters and groups that a sentence mentions."""
    below = frozenset[str]().union(*map(symbols_in, children(node)))
    match node:
        case Param(name) | Var(name) | Member(name) | Length(name) | Position(name):
            return below | {name}
        case Label(owner) | Size(owner) | Extreme(owner):
            return frozenset({owner})
    return below


def loops_of(node: Node) -> tuple[Loop, ...]:
    """The loops that this node itself opens."""
    return node.loops if isinstance(node, Fold) else (node.loop,) if isinstance(node, Lex) else ()


@lru_cache(maxsize=2**14)
def free_indices(node: Node) -> frozenset[str]:
    if isinstance(node, Index):
        return frozenset({node.name})
    below = frozenset[str]().union(*map(free_indices, children(node)))
    return below - {loop.index for loop in loops_of(node)}


def is_real(node: Node, signature: Signature) -> bool:
    """Whether a term may be other than a whole number."""
    match node:
        case Const(value):
            return isinstance(value, float)
        case Var(name) | Param(name) | Extreme(name):
            return signature[name].real
        case Member():
            return any(variable.real for variable in signature.variables)
        case Arithmetic("/"):
            return True
        case Fold(_, body):
            return not is_formula(node) and is_real(body, signature)
    return not is_formula(node) and any(is_real(child, signature) for child in children(node))


def fresh_index(stem: str, *nodes: Node) -> str:
    """A name that none of the sentences uses. No sentence binds one name inside itself."""
    below = [descendant for node in nodes for descendant in descendants(node)]
    taken = {loop.index for node in below for loop in loops_of(node)}
    taken |= {node.name for node in below if isinstance(node, Index)}
    taken = taken.union(*map(symbols_in, nodes))
    return next(name for k in count(1) if (name := f"{stem}{k if k > 1 else ''}") not in taken)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The sentence with terms in place of some of its free indices."""
    if isinstance(node, Index):
        return values.get(node.name, node)
    return rebuild(node, lambda child: substitute(child, values))
