"""Bring the training instances into line: the same problem once, and one signature for all."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from unwritten.data.examples import NO_EXAMPLES, Examples
from unwritten.data.instance import Instance
from unwritten.language.signature import Signature


def pooled(instances: Sequence[Instance]) -> list[Instance]:
    """Instances that differ only in their examples are one, so a copy is no further evidence."""
    alike: dict[Hashable, list[Instance]] = {}
    for instance in instances:
        alike.setdefault(_statement(instance), []).append(instance)
    return [
        replace(
            first,
            solutions=_joined([i.solutions for i in (first, *others)]),
            non_solutions=_joined([i.non_solutions for i in (first, *others)]),
        )
        if others
        else first
        for first, *others in alike.values()
    ]


def signature_of(instances: Sequence[Instance]) -> Signature:
    """The symbols that all instances have, each with every label that any of them gives it."""
    symbols = []
    for symbol in instances[0].signature.symbols:
        versions = [found for i in instances if (found := i.signature.get(symbol.name))]
        if len(versions) == len(instances):
            labels = dict.fromkeys(text for version in versions for text in version.labels or ())
            real = any(version.real for version in versions)
            symbols.append(structs.replace(symbol, labels=tuple(labels) or None, real=real))
    return instances[0].signature.with_symbols(symbols)


def _statement(instance: Instance) -> Hashable:
    arrays = [*instance.domains, *(parameter.values for parameter in instance.parameters.values())]
    arrays += (
        part for groups in instance.groups.values() for part in (groups.cells, groups.starts)
    )
    if instance.given is not None:
        arrays += (
            instance.given.values,
            np.asarray(instance.given.open is None or instance.given.open),
        )
    shapes = tuple(variable.shape for variable in instance.variables)
    return instance.signature, shapes, *((array.shape, array.tobytes()) for array in arrays)


def _joined(parts: Sequence[Examples]) -> Examples:
    parts = [part for part in parts if len(part)]
    if not parts:
        return NO_EXAMPLES
    unknown = np.hstack(
        [np.zeros(p.values.shape, bool) if p.open is None else p.open for p in parts]
    )
    return Examples(np.hstack([part.values for part in parts]), unknown if unknown.any() else None)
