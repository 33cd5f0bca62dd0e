"""Make sure that an instance is one that a theory speaks about, and give it the theory's groups."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from unwritten.data.instance import Groups, Instance
from unwritten.errors import InputError, RuleError, TooLargeError
from unwritten.evaluation.outputs import with_room
from unwritten.evaluation.supplied import with_supplied
from unwritten.language.signature import Symbol
from unwritten.language.trees import symbols_in
from unwritten.theory import Theory


def bind(theory: Theory, instance: Instance) -> Instance:
    """The instance, ready for every rule and preference of the theory."""
    instance = with_supplied(
        theory.signature, instance, [*theory.stated, *(p.term for p in theory.preferences)]
    )
    sentences = [*(r.formula for r in theory.rules), *(p.term for p in theory.preferences)]
    needed = frozenset[str]().union(*map(symbols_in, sentences)) - theory.groups.keys()
    for symbol in theory.signature.symbols:
        if symbol.name in needed or (symbol.kind == "variable" and symbol.seen is None):
            _require(symbol, instance)
    if rounded := {s.name: s.rounding for s in theory.signature.variables if s.rounding}:
        variables = (replace(v, rounding=rounded.get(v.name, 0)) for v in instance.variables)
        instance = replace(instance, variables=tuple(variables))
    return with_room(theory, _with_groups(theory, instance) if theory.groups else instance)


def _with_groups(theory: Theory, instance: Instance) -> Instance:
    cells = {v.name: instance.cells_of(v.name) for v in instance.variables}
    discovered = {
        name: Groups.of([[cells[variable][index] for variable, index in group] for group in groups])
        for name, groups in theory.groups.items()
    }
    return replace(instance, groups={**instance.groups, **discovered})


def _require(symbol: Symbol, instance: Instance) -> None:
    found = instance.signature.get(symbol.name)
    what = f"the {symbol.kind} {symbol.name}"
    if found is None or found.kind != symbol.kind:
        others = [s.name for s in instance.signature.symbols if s.kind == symbol.kind]
        hint = f" It has: {', '.join(others)}." if others else ""
        if symbol.kind == "parameter" and instance.kind == "schedule":
            hint += (
                " Give the date of the first day with --start."
                if symbol.role == "calendar"
                else " Give the holidays with --holidays, or their table with --data."
                if symbol.role == "holiday"
                else " If it comes from a side table, give that with --data."
            )
        raise InputError(f"{instance.source} lacks {what}, which the model needs.{hint}")
    if len(found.axes) != len(symbol.axes):
        raise InputError(
            f"{instance.source}: {what} has {len(found.axes)} dimensions, "
            f"but the model expects {len(symbol.axes)}."
        )
    for axis, (ours, theirs) in enumerate(zip(symbol.axes, found.axes, strict=True)):
        if ours != theirs and theirs and theirs in symbol.axes:
            raise InputError(
                f"{instance.source}: axis {axis} of {what} is {theirs}, "
                f"but the model has {ours} there."
            )
    if symbol.kind == "variable" and (found.labels is None) != (symbol.labels is None):
        wanted = "numbers" if symbol.labels is None else "labels"
        raise InputError(f"{instance.source}: the model expects {wanted} in {what}.")
    if symbol.shape is not None and (shape := instance.named[symbol.name].shape) != symbol.shape:
        raise InputError(
            f"{instance.source}: {what} has the shape {list(shape)}, but the model's rules name "
            f"particular cells and hold for {list(symbol.shape)} only."
        )


@contextmanager
def blaming(instance: Instance, what: str) -> Iterator[None]:
    """Add the file and the rule to an error met while applying that rule."""
    try:
        yield
    except (RuleError, TooLargeError) as error:
        raise type(error)(f"{instance.source}, {what}: {error}") from None


def learned_range(theory: Theory, name: str) -> tuple[float, float] | None:
    """The range that a column of records had in training, which bounds what is filled in."""
    symbol = theory.signature.get(name)
    return symbol.seen if symbol and theory.kind == "records" else None
