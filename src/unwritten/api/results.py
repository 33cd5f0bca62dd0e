"""What every result can do: print itself, and turn into JSON data."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import Any


class Result(ABC):
    """At the prompt, a result looks as it does in the command's output."""

    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""

    def __repr__(self) -> str:
        return str(self)


def shortened(items: Sequence[str], most: int | None, separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    if most is None or len(items) <= most + 1:
        return separator.join(items)
    return separator.join([*items[:most], f"and {len(items) - most:,} more"])


def under(heading: str, lines: Iterable[str]) -> str:
    """A heading with lines indented below it."""
    return "\n".join([heading, *(indent(line, "  ") for line in lines)])


def aligned(rows: Sequence[Sequence[str]], gap: str = "  ") -> str:
    """A table whose first column is set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        gap.join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
