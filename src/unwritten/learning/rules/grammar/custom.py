"""Parts that users add to a grammar. They are written in the rule language, so models stay data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from unwritten.errors import InputError, UnwrittenError
from unwritten.language.build import ZERO, minus, over_values, plus
from unwritten.language.nodes import (
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Loop,
    Node,
    Param,
    Size,
    Var,
)
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.signature import Signature, Symbol
from unwritten.language.trees import is_fixed, is_formula, rebuild, substitute, symbols_in
from unwritten.learning.rules.grammar.expressions import combined
from unwritten.learning.rules.grammar.parts import Family, Partition, Tuples
from unwritten.learning.rules.grammar.sequences import picked
from unwritten.learning.rules.grammar.survey import Dim, Survey
from unwritten.learning.rules.options import Grammar

_COST = 1.0


class _Template:
    """A text with blanks. They hide the instance's own names, where those are the same."""

    blanks: ClassVar[tuple[str, ...]] = ("i", "j", "k")

    def __init__(self, text: str, signature: Signature) -> None:
        kind = type(self).__name__.lower()
        others = (symbol for symbol in signature.symbols if symbol.name not in self.blanks)
        names = Signature((*(Symbol(blank, "variable") for blank in self.blanks), *others))
        try:
            self.node = (parse_formula if isinstance(self, Sequence) else parse_term)(text, names)
        except UnwrittenError as error:
            raise InputError(f'The {kind} "{text}": {error}') from None
        used = [k for k, blank in enumerate(self.blanks) if blank in symbols_in(self.node)]
        if not used:
            raise InputError(f'The {kind} "{text}" must use {" or ".join(self.blanks)}.')
        self.arity = max(used) + 1
        if not isinstance(self, Expression) and not is_fixed(self.filled((ZERO,) * self.arity)):
            raise InputError(f'The {kind} "{text}" reads a variable, and may read only parameters.')

    def filled(self, terms: tuple[Node, ...]) -> Node:
        values = dict(zip(self.blanks, terms, strict=False))

        def fill(node: Node) -> Node:
            blank = isinstance(node, Var) and values.get(node.name)
            return blank or rebuild(node, fill)

        return fill(self.node)


class Expression(_Template):
    """A term in one, two or three cells."""

    blanks = ("x", "y", "z")

    def of(self, tuples: Tuples) -> Iterator[Family]:
        if len(tuples.terms) == self.arity and not tuples.plains:
            term = self.filled(tuples.terms)
            yield combined(tuples, term, "flag" if is_formula(term) else "number", _COST)


class KeyedPartition(_Template):
    """Cells whose indices give the same key."""

    def of(self, survey: Survey, dims: tuple[Dim, ...]) -> Iterator[Partition]:
        if len(dims) < self.arity:
            return
        # The classes are found with indices of their own, as a sentence binds no name twice.
        others = tuple(replace(d.loop, index=survey.index(("any", d.index), "abpq")) for d in dims)
        members = tuple(dim.loop for dim in dims)
        key, any_key = (
            self.filled(tuple(Index(loop.index) for loop in loops)) for loops in (members, others)
        )
        loop = _through(survey.index("class", "ckwu"), any_key, others)
        used = Fold("any", Compare("==", any_key, Index(loop.index)), others)
        same = Compare("==", key, Index(loop.index))
        yield Partition((loop,), members, _COST, "groups", where=(used,), only=(same,))


def _through(index: str, key: Node, cells: tuple[Loop, ...]) -> Loop:
    """A loop that reaches every value of the key, as plainly as its form allows."""
    match key:
        case Param(name):
            return over_values(index, name)
        case Arithmetic("%", _, modulus) if isinstance(modulus, Size) or (
            isinstance(modulus, Const) and modulus.value > 0
        ):
            return Loop(index, ZERO, modulus)
    return Loop(index, Fold("min", key, cells), plus(Fold("max", key, cells), 1))


class Sequence(_Template):
    """The positions in a line or group that meet a condition."""

    def of(self, survey: Survey, family: Family) -> Iterator[Tuples]:
        cut = family.cut
        if len(cut.inner) != 1:
            return
        (loop,) = cut.inner
        names = [
            loop.index,
            *(survey.index((k, loop.index), loop.index) for k in range(1, self.arity)),
        ]
        places = [{loop.index: Index(name)} for name in names]
        chosen = self.filled(tuple(minus(Index(name), loop.start) for name in names))
        only = (*(substitute(condition, at) for at in places for condition in cut.only), chosen)
        inner = tuple(replace(loop, index=name) for name in names)
        yield picked(family, replace(cut, inner=inner, only=only, ordered=False), _COST, *places)


class Additions(NamedTuple):
    """The parts that a user added to a grammar."""

    expressions: tuple[Expression, ...] = ()
    partitions: tuple[KeyedPartition, ...] = ()
    sequences: tuple[Sequence, ...] = ()


def read_additions(grammar: Grammar, signature: Signature) -> Additions:
    expressions = tuple(Expression(text, signature) for text in grammar.expressions)
    partitions = tuple(KeyedPartition(text, signature) for text in grammar.partitions)
    sequences = tuple(Sequence(text, signature) for text in grammar.sequences)
    if any(e.arity == 3 for e in expressions) and not any(s.arity == 3 for s in sequences):
        sequences += (Sequence("i < j and j < k", signature),)
    return Additions(expressions, partitions, sequences)
