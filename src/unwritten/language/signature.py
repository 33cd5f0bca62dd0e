"""The names that sentences may use, and what is known of each whatever the size."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct


class Symbol(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A variable, a parameter or a family of groups."""

    name: str
    kind: Literal["variable", "parameter", "groups"]
    axes: tuple[str | None, ...] = ()
    """One entry for each dimension: the user's noun for it, if there is one."""
    labels: tuple[str, ...] | None = None
    real: bool = False
    noun: str | None = None
    """Set where the labels name things (people, teams), so that new ones are welcome."""
    off: str | None = None
    """The label that means "nothing here"."""
    inputs: tuple[str, ...] = ()
    """Labels that people enter beforehand (leave), and that `solve` never generates."""
    shape: tuple[int, ...] | None = None
    """Set where rules name particular cells, and so hold for this shape alone."""
    seen: tuple[int | float, int | float] | None = None
    """The range in the examples. It bounds `solve` where a file declares no domain."""
    levels: tuple[int | float, ...] = ()
    """Set where records hold a few numbers only (stock sizes, grades). `solve` takes no other."""
    unit: str | None = None
    """What records had typed beside their numbers. Other records must use the same, or none."""
    rounding: float = 0.0
    """How far the examples' real values were off by rounding. `check` allows for as much."""


class Signature(Struct, frozen=True):
    """The symbols of a model."""

    symbols: tuple[Symbol, ...] = ()

    def get(self, name: str) -> Symbol | None:
        return next((symbol for symbol in self.symbols if symbol.name == name), None)

    def __getitem__(self, name: str) -> Symbol:
        symbol = self.get(name)
        if symbol is None:
            raise KeyError(name)
        return symbol

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol in self.symbols if symbol.kind == "variable")

    def axis_called(self, noun: str) -> tuple[str, int] | None:
        """The first symbol that has this axis, variables first, and the axis's position there."""
        for symbol in (*self.variables, *self.symbols):
            if noun in symbol.axes:
                return symbol.name, symbol.axes.index(noun)
        return None
