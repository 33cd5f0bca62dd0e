"""What a source says about one instance, before anything is inferred or held against a domain."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from msgspec import Struct

from unwritten.data.arrays import Array
from unwritten.language.axes import Axis, AxisKind

Stack: TypeAlias = Mapping[str, Array]
"""For each variable, its values as they were written. The first axis runs over examples."""


class Declaration(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A variable in an instance file. What is left out is inferred from the examples."""

    shape: tuple[int, ...] | int | None = None
    axes: tuple[str | None, ...] = ()
    values: tuple[str | int | bool, ...] | None = None
    min: int | float | list[Any] | None = None
    max: int | float | list[Any] | None = None
    real: bool | None = None
    off: str | None = None


class AxisDeclaration(Struct, frozen=True, forbid_unknown_fields=True):
    """An axis in an instance file. Unless it says otherwise, people and places have no order."""

    kind: AxisKind = "plain"
    ordered: bool | None = None

    def called(self, name: str) -> Axis:
        usually = self.kind in ("time", "plain")
        return Axis(name, self.kind, usually if self.ordered is None else self.ordered)


@dataclass(frozen=True, eq=False)
class Statement:
    source: str
    variables: Mapping[str, Declaration]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    groups: Mapping[str, list[list[Any]]] = field(default_factory=dict)
    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    given: Stack = field(default_factory=dict)
    solutions: Stack = field(default_factory=dict)
    non_solutions: Stack = field(default_factory=dict)
    candidates: Stack = field(default_factory=dict)
    frame: Mapping[str, Any] | None = None
    """The file without its examples, into which answers are written."""
    notes: tuple[str, ...] = ()
    axes: tuple[Axis, ...] = ()

    def written(self, name: str) -> list[Array]:
        """Everything that was written for one variable."""
        stacks = (self.solutions, self.non_solutions, self.candidates, self.given)
        return [stack[name] for stack in stacks if name in stack]
