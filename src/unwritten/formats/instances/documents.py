"""Read the members of an instance file or of a PTHG-21 file, as JSON text or as Python data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import Raw, to_builtins

from unwritten.errors import InputError
from unwritten.formats.instances.stacks import listed, names_in, to_array, to_stack
from unwritten.formats.instances.statement import AxisDeclaration, Declaration, Stack, Statement
from unwritten.formats.instances.variables import declared_shape
from unwritten.formats.json_text import plain, refuse_misspelt, typed
from unwritten.language.signature import Signature

_EXAMPLES = ("solutions", "non_solutions", "candidates")
_PTHG_EXAMPLES = ("solutions", "nonSolutions", "tests")
_KEYS = ("variables", "parameters", "groups", "members", "axes", "given", *_EXAMPLES)


def is_document(content: Mapping[str, Any]) -> bool:
    return any(key in content for key in ("variables", "formatTemplate", *_EXAMPLES))


def to_statement(
    document: Mapping[str, Any], source: str, known: Signature | None = None
) -> Statement:
    if "unwritten" in document and not is_document(document):
        raise InputError(f"{source} is a model, and examples are expected here.")
    if "formatTemplate" in document:
        return _challenge(document, source, known or Signature())
    refuse_misspelt(document, _KEYS, source)

    def member(key: str, kind: Any) -> Any:
        content = _builtin(document.get(key), f"{source}, {key}")
        parts = typed({} if content is None else content, dict[str, Any], f"{source}, {key}")
        return {name: typed(part, kind, f"{source}, {key}.{name}") for name, part in parts.items()}

    variables = member("variables", Declaration)
    shapes = {
        name: declared_shape(declared, f"{source}, variable {name}")
        for name, declared in variables.items()
    }
    stacks: list[Stack] = []
    ignored: dict[str, None] = {}
    for key in _EXAMPLES:
        examples = listed(document.get(key), where := f"{source}, {key}")
        stacks.append(to_stack(examples, shapes, where))
        ignored |= dict.fromkeys(n for n in names_in(examples, where) if shapes and n not in shapes)
        shapes = {name: array.shape[1:] for name, array in stacks[-1].items()} or shapes
    given = {
        name: to_array(values, f"{source}, given.{name}")[None]
        for name, values in member("given", Any).items()
    }
    if unknown := [name for name in given if shapes and name not in shapes]:
        raise InputError(f"{source}, given: there is no variable {unknown[0]}.")
    members = member("members", tuple[str | int, ...])
    return Statement(
        source,
        variables or dict.fromkeys(shapes or given, Declaration()),
        member("parameters", Any),
        member("groups", list[list[Any]]),
        {axis: tuple(map(str, names)) for axis, names in members.items()},
        given,
        stacks[0],
        stacks[1],
        stacks[2],
        _frame(document, _EXAMPLES, source),
        tuple(
            f'{source}: {name} is not among the "variables", and is left out.' for name in ignored
        ),
        tuple(axis.called(name) for name, axis in member("axes", AxisDeclaration).items()),
    )


def _challenge(document: Mapping[str, Any], source: str, known: Signature) -> Statement:
    template = typed(document["formatTemplate"], dict[str, Any], f"{source}, formatTemplate")
    variables = {
        name: _templated(cells, f"{source}, formatTemplate.{name}")
        for name, cells in template.items()
    }
    shapes = {name: declared_shape(declared, source) for name, declared in variables.items()}
    # Some files of the challenge have an objective in their examples alone.
    stacks = [
        to_stack(document.get(key), shapes | {"objective": ()}, f"{source}, {key}", {"objective"})
        for key in _PTHG_EXAMPLES
    ]
    shown = any(np.not_equal(stack["objective"], np.array(None)).any() for stack in stacks if stack)
    if shown or any(symbol.name == "objective" and symbol.seen for symbol in known.variables):
        variables.setdefault("objective", Declaration())
    data = plain(document.get("inputData"), source) or {}
    size = plain(document.get("size"), source)
    parameters = typed(data, dict[str, Any], f"{source}, inputData")
    return Statement(
        source,
        variables,
        parameters if size is None else {"size": size, **parameters},
        solutions=stacks[0],
        non_solutions=stacks[1],
        candidates=stacks[2],
        frame=_frame(document, _PTHG_EXAMPLES, source),
    )


def _templated(cells: Any, where: str) -> Declaration:
    def end(part: Any, key: str) -> Any:
        if isinstance(part, list):
            return [end(item, key) for item in part]
        if not isinstance(part, dict) or not isinstance(part.get(key), int | float):
            raise InputError(f'{where}: each cell needs the numbers "low" and "high".')
        return part[key]

    low, high = end(cells, "low"), end(cells, "high")
    return Declaration(to_array(low, where).shape, min=low, max=high)


def _frame(
    document: Mapping[str, Any], examples: tuple[str, ...], source: str
) -> dict[str, Any] | None:
    if not all(isinstance(value, Raw) for value in document.values()):
        return None
    return {key: [] if key in examples else plain(v, source) for key, v in document.items()}


def _builtin(value: Any, where: str) -> Any:
    """JSON text, or Python data with arrays, ranges and DataFrames, as the types that JSON has."""

    def converted(other: Any) -> Any:
        if hasattr(other, "itertuples"):
            return other.to_dict("list")
        if hasattr(other, "tolist"):
            return other.tolist()
        if isinstance(other, Mapping | range):
            return dict(other) if isinstance(other, Mapping) else list(other)
        raise InputError(f"{where} holds {other!r:.40}, which is no number, text or array.")

    return plain(value, where) if isinstance(value, Raw) else to_builtins(value, enc_hook=converted)
