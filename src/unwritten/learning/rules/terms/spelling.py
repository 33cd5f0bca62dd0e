"""Give a mined rule the user's own axes and letters in place of the grammar's sorts."""

from __future__ import annotations

from itertools import chain, count

from unwritten.language.nodes import Fold, Index, Loop, Node, Param, Size, Var
from unwritten.language.trees import descendants, free_indices, rebuild
from unwritten.learning.rules.grammar.survey import Dim, Survey


def spelled(node: Node, survey: Survey, names: dict[str, str] | None = None) -> Node:
    """Each loop runs over an axis that its index reads, so it stays inside on any instance."""
    names = names or {}
    if isinstance(node, Index):
        return Index(names[node.name])
    if not isinstance(node, Fold):
        return rebuild(node, lambda child: spelled(child, survey, names))
    inner, loops = dict(names), []
    for loop in node.loops:
        dim = _axis_read(loop.index, node, survey)
        start, stop = (
            spelled(_measured(end, dim, survey), survey, inner) for end in (loop.start, loop.stop)
        )
        taken = {*names.values(), *inner.values(), *survey.names}
        letters = chain(dim.index[0] + "ijklmpq" if dim else "vwu", (f"i{k}" for k in count(2)))
        inner[loop.index] = next(letter for letter in letters if letter not in taken)
        loops.append(Loop(inner[loop.index], start, stop, loop.step))
    guard = None if node.guard is None else spelled(node.guard, survey, inner)
    return Fold(node.aggregate, spelled(node.body, survey, inner), tuple(loops), guard)


def _axis_read(index: str, fold: Fold, survey: Survey) -> Dim | None:
    reads = (part for part in descendants(fold) if isinstance(part, Var | Param))
    for read in sorted(reads, key=lambda read: isinstance(read, Param)):
        for at, dim in zip(read.at, survey.dims[read.name], strict=True):
            looked_up = any(isinstance(part, Var | Param) for part in descendants(at))
            if index in free_indices(at) and not looked_up:
                return dim
    return None


def _measured(end: Node, dim: Dim | None, survey: Survey) -> Node:
    if dim and isinstance(end, Size) and survey.dims[end.owner][end.axis].lengths == dim.lengths:
        return dim.size
    return rebuild(end, lambda child: _measured(child, dim, survey))
