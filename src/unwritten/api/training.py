"""Whether some sources can be learned from together, and what the user should know of them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from unwritten.api.results import shortened
from unwritten.data.instance import Instance, Variable
from unwritten.data.naming import cell_name
from unwritten.errors import InputError
from unwritten.evaluation.wording import counted


def each_once(sources: Sequence[Any]) -> list[Any]:
    """A file that is named twice, as overlapping patterns will, is not twice the evidence."""
    keyed: dict[object, Any] = {}
    for k, source in enumerate(sources):
        key = os.path.realpath(source) if isinstance(source, str | os.PathLike) else k
        keyed.setdefault(key, source)
    return list(keyed.values())


def told_apart(instances: Sequence[Instance]) -> list[Instance]:
    """Instances that were made in Python and not named are numbered, for messages to point at."""
    return [
        replace(i, source=f"instance {k}") if i.source == Instance.source and instances[1:] else i
        for k, i in enumerate(instances, 1)
    ]


def require_within_domains(instance: Instance) -> None:
    for (cell, example), text in instance.solutions.strays.items():
        raise InputError(
            f"{instance.source}, solution {example + 1}: {cell_name(instance, cell)} is {text}, "
            "which is outside its domain. Correct the value, or the declaration."
        )


def require_one_problem(instances: Sequence[Instance]) -> None:
    """There are solutions, and all are over the same variables."""
    solved = [instance for instance in instances if len(instance.solutions)]
    if not solved:
        where = shortened([instance.source for instance in instances], 3)
        raise InputError(f"There are no solutions to learn from in {where}.")
    first, *others = solved
    for other in others:
        ours, theirs = (sorted(map(_outline, i.variables)) for i in (first, other))
        if ours != theirs:
            raise InputError(
                f"{other.source} holds {shortened(theirs, 5, '; ')}, but {first.source} holds "
                f"{shortened(ours, 5, '; ')}. Learn from examples of one problem at a time."
            )


def _outline(variable: Variable) -> str:
    kind = "labels" if variable.labels is not None else "numbers"
    return f"{variable.name} ({kind} in {counted(len(variable.shape), 'dimension')})"


def gaps_in(instances: Sequence[Instance]) -> Iterator[str]:
    """What the rules can make no use of: open cells, and data that only some instances have."""
    solved = [instance for instance in instances if len(instance.solutions)]
    for instance in solved:
        if not instance.drafts and (unknown := instance.solutions.open) is not None:
            cells = counted(int(unknown.sum()), "open cell")
            yield f"{instance.source} has {cells}. Places that touch one are skipped."
    lacking: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for i in solved for name in (*i.parameters, *i.groups)):
        if other := next((i for i in solved if name not in (*i.parameters, *i.groups)), None):
            lacking.setdefault(other.source, []).append(name)
    for source, names in lacking.items():
        yield f"No rule uses {shortened(names, 8)}, which {source} lacks."
