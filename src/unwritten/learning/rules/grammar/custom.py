"""Parts that users add to the grammar. They are written in the rule language, so models stay data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from unwritten.errors import InputError
from unwritten.language.build import minus, plus
from unwritten.language.nodes import Compare, Fold, Index, Loop, Node, Var
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.signature import Signature, Symbol
from unwritten.language.trees import descendants, rebuild, substitute
from unwritten.learning.rules.grammar.expressions import combined
from unwritten.learning.rules.grammar.parts import Cut, Family, Tuples
from unwritten.learning.rules.grammar.sequences import picked
from unwritten.learning.rules.grammar.survey import Dim, Survey

_COST = 1.0


@dataclass(frozen=True)
class _Template:
    text: str
    node: Node = field(init=False, repr=False, compare=False)
    arity: int = field(init=False, repr=False, compare=False)

    def _read(self, blanks: str, *, formula: bool = False) -> None:
        signature = Signature(tuple(Symbol(blank, "variable") for blank in blanks))
        node = (parse_formula if formula else parse_term)(self.text, signature)
        used = [blanks.index(part.name) for part in descendants(node) if isinstance(part, Var)]
        if not used:
            raise InputError(f"{self!r} must use at least one of {', '.join(blanks)}.")
        object.__setattr__(self, "node", node)
        object.__setattr__(self, "arity", max(used) + 1)

    def _filled(self, blanks: str, terms: tuple[Node, ...]) -> Node:
        return _fill(self.node, dict(zip(blanks, terms, strict=False)))


def _fill(node: Node, terms: Mapping[str, Node]) -> Node:
    return (
        terms[node.name]
        if isinstance(node, Var)
        else rebuild(node, lambda part: _fill(part, terms))
    )


class Expression(_Template):
    """A term in the cells `x`, `y` and `z`, such as `Expression("x * y")`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._read("xyz")

    def of(self, tuples: Tuples) -> Iterator[Family]:
        if len(tuples.terms) == self.arity and not tuples.plains:
            yield combined(tuples, self._filled("xyz", tuples.terms), "number", _COST)


class Partition(_Template):
    """Cells with indices `i`, `j`, `k` that agree in a key: `Partition("(i + j) % 2")`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._read("ijk")

    def of(self, survey: Survey, dims: tuple[Dim, ...]) -> Iterator[Cut]:
        if len(dims) < self.arity:
            return
        key = self._filled("ijk", tuple(Index(dim.index) for dim in dims))
        members = tuple(dim.loop for dim in dims)
        least, most = Fold("min", key, members), Fold("max", key, members)
        loop = Loop(survey.index("class", "ckwu"), least, plus(most, 1))
        same = Compare("==", key, Index(loop.index))
        used = Fold("any", same, members)
        yield Cut((loop,), members, _COST, "groups", where=(used,), only=(same,))


class Sequence(_Template):
    """Positions `i`, `j`, `k` in a line or group that meet a condition: `Sequence("j == 2 * i")`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._read("ijk", formula=True)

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
        chosen = self._filled("ijk", tuple(minus(Index(name), loop.start) for name in names))
        only = (*(substitute(condition, at) for at in places for condition in cut.only), chosen)
        inner = tuple(replace(loop, index=name) for name in names)
        yield picked(family, replace(cut, inner=inner, only=only, ordered=False), _COST, *places)


@dataclass(frozen=True)
class Grammar:
    """One of the built-in grammars, with parts of your own."""

    base: Literal["full", "paper"] = "full"
    expressions: tuple[Expression, ...] | list[Expression] = ()
    partitions: tuple[Partition, ...] | list[Partition] = ()
    sequences: tuple[Sequence, ...] | list[Sequence] = ()
