"""Whole tensors and slices in an aggregate, as the loops that they stand for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unwritten.language import build
from unwritten.language.nodes import Const, Index, Loop, Node


def from_the_end(index: Node, length: Node) -> Node:
    return build.plus(length, index) if isinstance(index, Const) and index.value < 0 else index


class Slice(NamedTuple):
    """`start:stop` along an axis of this length."""

    length: Node
    start: Node = build.ZERO
    stop: Node | None = None

    @property
    def ends(self) -> tuple[Node, Node]:
        stop = self.length if self.stop is None else from_the_end(self.stop, self.length)
        return from_the_end(self.start, self.length), stop

    @property
    def extent(self) -> object:
        """The same for slices that have equally many entries on axes of one length."""
        start, stop = self.start, self.stop or build.ZERO
        if not (isinstance(start, Const) and isinstance(stop, Const)):
            return self.start, self.stop
        return (self.stop is None or stop.value < 0) - (start.value < 0), stop.value - start.value


@dataclass
class Sweep:
    """The loops of one aggregate. The first tensor sets them, and the others go in step with it."""

    names: Iterator[str]
    loops: list[Loop] = field(default_factory=list)
    extents: list[object] = field(default_factory=list)

    def indices(self, slices: Sequence[Slice]) -> list[Node] | None:
        """An index for each slice, unless they differ in number or length from the first."""
        if not self.loops:
            self.loops = [Loop(next(self.names), *part.ends) for part in slices]
            self.extents = [part.extent for part in slices]
        if [part.extent for part in slices] != self.extents:
            return None
        return [
            Index(loop.index)
            if part.ends[0] == loop.start
            else build.minus(build.plus(Index(loop.index), part.ends[0]), loop.start)
            for part, loop in zip(slices, self.loops, strict=True)
        ]
