"""The names that sentences may use, and what is known of each whatever the size."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct

from unwritten.language.axes import Axis, guessed_axis

Role: TypeAlias = Literal[
    "amount",
    "trait",
    "hours",
    "starts",
    "ends",
    "holiday",
    "employed",
    "calendar",
    "name",
    "date",
    "available",
]
"""What a parameter stands for. One with labels is a class, whatever its role.

An `amount` may bound or weigh cells. A `trait`, such as an age, only describes. Each shift has its
`hours`, and the times at which it `starts` and `ends`. `holiday` marks days, and `employed` all
from somebody's start to their end. The reader works out the `calendar` (weekdays and weeks). The
last three are supplied when a sentence needs them: each line's `name`, each day's `date` as a
number, and whether somebody is `available`, which is not to be on leave.
"""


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
    nights: tuple[str, ...] = ()
    """Labels of the shifts that run through the night."""
    role: Role = "amount"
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
    """The symbols of a model, and what their axes run over."""

    symbols: tuple[Symbol, ...] = ()
    axes: tuple[Axis, ...] = ()

    def with_symbols(self, symbols: Iterable[Symbol]) -> Signature:
        return Signature(tuple(symbols), self.axes)

    def axis(self, noun: str) -> Axis:
        return next((axis for axis in self.axes if axis.name == noun), None) or guessed_axis(noun)

    def is_time(self, noun: str | None) -> bool:
        return noun is not None and self.axis(noun).kind == "time"

    def having(self, role: Role) -> Symbol | None:
        """The first parameter in this role."""
        return next((symbol for symbol in self.symbols if symbol.role == role), None)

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
