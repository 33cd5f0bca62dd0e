"""Labels of two symbols compare as text, though each symbol numbers its own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from unwritten.language.build import over_values
from unwritten.language.forms import as_choice
from unwritten.language.nodes import Compare, Extreme, Fold, Index, Loop, Node, Param, Var


def valued_by(loops: Iterable[Loop]) -> dict[str, str]:
    """For each index that runs over the values of a symbol, that symbol."""
    return {
        loop.index: loop.start.owner
        for loop in loops
        if isinstance(loop.start, Extreme) and loop == over_values(loop.index, loop.start.owner)
    }


def compared_symbols(node: Compare, valued: Mapping[str, str]) -> tuple[str, str] | None:
    """The two symbols whose values stand on the two sides, if they are two."""

    def owner(side: Node) -> str | None:
        if isinstance(side, Index):
            return valued.get(side.name)
        if (parts := as_choice(side)) and owner(parts[1]) == owner(parts[2]):
            return owner(parts[1])
        if isinstance(side, Fold) and side.aggregate in ("min", "max"):
            return owner(side.body)
        return side.name if isinstance(side, Var | Param) else None

    left, right = owner(node.left), owner(node.right)
    return (left, right) if left and right and left != right else None


def places_among(labels: Sequence[str], others: Sequence[str]) -> list[int]:
    """Where each of the others stands among the labels, or -1."""
    places = {text: k for k, text in enumerate(labels)}
    return [places.get(text, -1) for text in others]
