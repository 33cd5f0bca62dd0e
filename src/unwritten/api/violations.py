"""One place where an example goes wrong, and its cells, in the user's words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, structs

from unwritten.api.results import Result, shortened
from unwritten.api.sentences import Sentence
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.evaluation.wording import EXPECTATIONS


class Cell(Struct, frozen=True, gc=False):
    """One cell of one example."""

    name: str
    """`grid[0, 3]`, or `Anna, Tue 2`."""
    address: str | None
    """Where it stands in a spreadsheet: `F12`."""
    value: str | int | float
    variable: str
    index: tuple[int, ...]

    @property
    def place(self) -> str:
        return f"{self.address} ({self.name})" if self.address else self.name

    def __str__(self) -> str:
        return f"{self.place} = {self.value}"

    def to_dict(self) -> dict[str, Any]:
        return structs.asdict(self) | {"index": list(self.index)}


def cell_of(instance: Instance, cell: int, example: int | None, value: str | int | float) -> Cell:
    """`example` counts through all of the file's examples. An answer, which has none, is `None`."""
    variable, index = instance.position(cell)
    address = address_of(instance, cell, example)
    return Cell(cell_name(instance, cell), address, value, variable.name, index)


def address_of(instance: Instance, cell: int, example: int | None) -> str | None:
    origin = instance.origin
    return origin.locate(cell, example) if origin and example is not None else None


def in_common(cells: Sequence[Cell]) -> str:
    """The names that all these cells have: `round 3, Ajax`."""
    first, *others = (cell.name.split(", ") for cell in cells)
    return ", ".join(part for part in dict.fromkeys(first) if all(part in o for o in others))


@dataclass(frozen=True, repr=False)
class Unusual(Result):
    """Something that breaks no rule, but would surprise whoever knows the past."""

    english: str
    cells: tuple[Cell, ...]
    bits: float
    """How surprising it is."""

    def __str__(self) -> str:
        return self.english

    def to_dict(self) -> dict[str, Any]:
        cells = [cell.to_dict() for cell in self.cells]
        return {"english": self.english, "cells": cells, "bits": round(self.bits, 1)}


@dataclass(frozen=True, repr=False)
class Violation(Result):
    """One place where an example goes wrong."""

    example: str
    kind: Literal["rule", "domain", "given", "repeat", "score"]
    rule: Sentence | None
    cells: tuple[Cell, ...]
    detail: str = ""
    """What was found there and what is wanted."""

    @property
    def heading(self) -> str:
        if self.rule:
            return f"Rule {self.rule.number}: {self.rule.english}"
        return EXPECTATIONS[self.kind]

    def where(self, most: int | None = 8) -> str:
        """The place in words. Cells in one line of a sheet name that line once."""
        if self.kind == "repeat":
            return self.detail
        cells, line = self.cells, ""
        if len(cells) > 1 and all(cell.address and len(cell.index) == 2 for cell in cells):
            line = in_common(cells)
        if line:
            names = (c.name.removeprefix(f"{line}, ").removesuffix(f", {line}") for c in cells)
            cells = tuple(structs.replace(c, name=n) for c, n in zip(cells, names, strict=True))
        listed = shortened([str(cell) for cell in cells], most, "; ")
        return ": ".join(part for part in (line, self.detail, listed) if part)

    def __str__(self) -> str:
        return f"{self.heading} {self.where()}".strip()

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "number": self.rule and self.rule.number,
            "rule": self.rule.text if self.rule else self.heading,
            "english": self.rule.english if self.rule else self.heading,
            "detail": self.detail,
            "cells": [cell.to_dict() for cell in self.cells],
        }
