"""Instances from files or from Python's data, and how they were understood."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from unwritten.api.drawing import drawn
from unwritten.api.options import Reading, Sources, paths_in, to_read_options
from unwritten.api.results import Result, shortened, under
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.wording import counted, figure
from unwritten.formats import sources as readers
from unwritten.formats.files import FilePath
from unwritten.formats.options import ReadOptions
from unwritten.language.axes import Axis

_ROLES = {"trait": " (it describes, and limits nothing)", "hours": " (the length of each shift)"}


def read(sources: Sources, **reading: Unpack[Reading]) -> Instances:
    """The instances in some files, arrays or DataFrames. Print them to see what was understood."""
    options = to_read_options(reading)
    listed = readers.as_list(sources)
    return Instances(tuple(readers.read(listed, options)), options, paths_in(listed, options.data))


def instance(
    variables: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    groups: Mapping[str, Any] | None = None,
    members: Mapping[str, Sequence[str]] | None = None,
    axes: Mapping[str, Mapping[str, Any]] | None = None,
    given: Mapping[str, Any] | None = None,
    solutions: Any = None,
    non_solutions: Any = None,
    candidates: Any = None,
    name: str = "the instance",
) -> Instance:
    """One instance, from the members of an instance file: `{"x": {"shape": 8, "min": 1, ...}}`.

    Arrays may stand for lists. Examples are a list of dicts, a dict of arrays whose first axis
    runs over the examples, or one such array where there is one variable.
    """
    from unwritten.formats.instances.assembly import to_instances
    from unwritten.formats.instances.documents import to_statement

    document = {
        "variables": variables,
        "parameters": parameters,
        "groups": groups,
        "members": members,
        "axes": axes,
        "given": given,
        "solutions": solutions,
        "non_solutions": non_solutions,
        "candidates": candidates,
    }
    return to_instances([to_statement(document, name)], None)[0]


def notes_of(instances: Sequence[Instance]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note for instance in instances for note in instance.notes))


@dataclass(frozen=True, repr=False, eq=False)
class Instances(Result):
    """What `read` found. It serves as a source wherever files do."""

    instances: tuple[Instance, ...]
    options: ReadOptions
    inputs: tuple[FilePath, ...] = ()

    def __len__(self) -> int:
        return len(self.instances)

    def __iter__(self) -> Iterator[Instance]:
        return iter(self.instances)

    def __getitem__(self, position: int) -> Instance:
        return self.instances[position]

    def __str__(self) -> str:
        return "\n\n".join(under(i.source, _described(i)) for i in self.instances)

    def to_dict(self) -> dict[str, Any]:
        from unwritten.formats.instances.writing import to_document

        return {
            "instances": [
                {"source": i.source, **to_document(i), "notes": list(i.notes)} for i in self
            ]
        }


def _described(instance: Instance) -> Iterator[str]:
    for variable in instance.variables:
        yield f"{variable.name}: {_extent(variable.shape, variable.axes)}, {_values(variable)}"
        for meaning, codes in (
            ("entered beforehand", variable.inputs),
            ("nights", variable.nights),
        ):
            yield from [f"{meaning}: {', '.join(codes)}"] if codes else []
    for axis, members in instance.members.items():
        shown = members if len(members) <= 8 else (*members[:5], "...", *members[-2:])
        yield f"{axis}{_meaning(instance.signature.axis(axis))}: {'; '.join(shown)}"
    for parameter in instance.parameters.values():
        entries = parameter.values.ravel()
        texts = [parameter.labels[k] if parameter.labels else figure(k) for k in entries[:8]]
        extent = f" ({_extent(parameter.shape, parameter.axes)})" if parameter.shape else ""
        more = ", ..." if len(entries) > len(texts) else ""
        role = _ROLES.get(parameter.role, "")
        yield f"parameter {parameter.name}{extent} = {', '.join(texts)}{more}{role}"
    for name, groups in instance.groups.items():
        yield f"{name}: {counted(groups.shape[0], 'group')}"
    if (given := instance.given) is not None:
        unknown = 0 if given.open is None else int(given.open.sum())
        yield counted(instance.size - unknown, "given cell")
    for role, examples in instance.examples():
        strays = len(examples.strays)
        unknown = 0 if examples.open is None else int(examples.open.sum()) - strays
        facts = [counted(len(examples), role)]
        facts += [counted(unknown, "open cell")] if unknown else []
        facts += [f"{counted(strays, 'value')} outside the domain"] if strays else []
        yield ", ".join(facts)
    if instance.drafts and len(instance.solutions) == 1 and len(instance.variables) == 1:
        yield drawn(instance, instance.solutions.values[:, 0], instance.solutions.open, (6, 10))
    yield from (f"note: {note}" for note in instance.notes)


def _meaning(axis: Axis) -> str:
    return f" ({axis.kind})" if axis.kind != "plain" else "" if axis.ordered else " (in no order)"


def _extent(shape: tuple[int, ...], axes: tuple[str | None, ...]) -> str:
    names = axes or (None,) * len(shape)
    lengths = [f"{n} {axis}" if axis else str(n) for n, axis in zip(shape, names, strict=True)]
    return " x ".join(lengths) or "one cell"


def _values(variable: Variable) -> str:
    if variable.labels:
        return f"values {shortened(variable.labels, 30)}"
    kind = "real" if variable.real else "whole"
    return f"{kind} numbers from {figure(variable.low)} to {figure(variable.high)}"
