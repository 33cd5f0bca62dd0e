"""Frames: the indices that a rule runs over, and the terms that it may relate there."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from unwritten.language.build import minus
from unwritten.language.nodes import Loop
from unwritten.learning.rules.terms.productions import Term, Terms, in_order
from unwritten.learning.rules.terms.sorts import Pointer, Position, Sort, Vocabulary

_SHARED_SIZE = 2
"""A term that leaves out one of a frame's indices joins it only up to this size."""


class Frame(NamedTuple):
    positions: tuple[Position, ...]

    @property
    def loops(self) -> tuple[Loop, ...]:
        return tuple(position.loop for position in self.positions)

    @property
    def twins(self) -> list[tuple[Position, Position]]:
        """Indices into one sort. They are taken to stand at different positions."""
        return [(a, b) for a, b in combinations(self.positions, 2) if a.sort == b.sort]

    def terms(self, terms: Terms, size: int) -> Iterator[Term]:
        indices = frozenset(self.positions)
        if size == 1:
            yield from self._positions()
        found = terms.within(indices, size) if size <= _SHARED_SIZE else terms.over(indices, size)
        yield from (term for term in found if term.form != "test")

    def _positions(self) -> Iterator[Term]:
        """Each index itself, and the last position that it takes."""
        for position in self.positions:
            pointers, sort = (Pointer(position.sort),), position.sort
            yield Term(position.index, frozenset({position}), 1, "amount", "index", None, pointers)
            if sort.ordered:
                yield Term(minus(sort.stop, 1), frozenset(), 1, "key", "index", None, pointers)


def frames(vocabulary: Vocabulary) -> list[Frame]:
    """No index, any one or two, and a variable's own: also in pairs, and from the second on."""
    found: list[tuple[Sort, ...]] = [()]
    found += ((sort,) for sort in vocabulary.sorts)
    found += (
        pair
        for pair in combinations_with_replacement(vocabulary.sorts, 2)
        if not all(sort.values_of for sort in pair)
    )
    own = dict.fromkeys(tensor.sorts for tensor in vocabulary.tensors if tensor.decided)
    found += (*own, *((*sorts, twice) for sorts in own if len(sorts) == 2 for twice in sorts))
    every = [_numbered(sorts) for sorts in found]
    for positions in map(_numbered, own):
        for here in (position for position in positions if position.sort.ordered):
            later = Position(here.sort, here.turn, later=True)
            every.append(tuple(later if position == here else position for position in positions))
    return [Frame(positions) for positions in dict.fromkeys(every)]


def _numbered(sorts: tuple[Sort, ...]) -> tuple[Position, ...]:
    positions = (Position(sort, sorts[:k].count(sort)) for k, sort in enumerate(sorts))
    return tuple(in_order(frozenset(positions)))
