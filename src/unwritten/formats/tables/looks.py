"""What the values of a sheet do not tell: its hidden lines, and the colours of its cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from unwritten.formats.tables.table import Cell, Spot

NO_COLOUR = ("FFFFFF", "THEME0", "INDEXED9", "INDEXED64", "INDEXED65", "TRANSPARENT", "")


@dataclass
class Looks:
    hidden: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))
    fills: dict[Spot, str] = field(default_factory=dict)
    merged: list[tuple[Spot, Spot]] = field(default_factory=list)
    unworked: list[Spot] = field(default_factory=list)
    """Formulas that have no stored result."""
    strays: dict[Spot, Cell] = field(default_factory=dict)
    """Cells far from the rest. One that an answer keeps without our help is given as empty."""


class Survey(Protocol):
    """The looks of one workbook. Each format has its own way to find them."""

    def looks(self, sheet: str, source: str) -> Looks: ...

    def without_strays(self) -> bytes:
        """The workbook less the far cells found so far, for which memory would be laid out."""
