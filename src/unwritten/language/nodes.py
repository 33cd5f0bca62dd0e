"""The nodes of a sentence. They are frozen and passive: each meaning is a module of its own.

A formula is a term whose value is 0 or 1, so counting is summing and a rule is a term that must
be true. Indices count from 0, and a label stands for its position among its owner's labels.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

from msgspec import Struct

Operator: TypeAlias = Literal["+", "-", "*", "/", "//", "%", "min", "max"]
Relation: TypeAlias = Literal["==", "!=", "<", "<=", ">", ">="]
Aggregate: TypeAlias = Literal[
    "sum", "min", "max", "all", "any", "alldifferent", "circuit", "longest_run", "shortest_run"
]


class _Frozen(Struct, frozen=True, cache_hash=True):
    pass


class Const(_Frozen, frozen=True):
    """A number, or a truth value. 1, 1.0 and True are three nodes, lest a cache mix them up."""

    value: int | float

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Const)
            and self.value == other.value
            and isinstance(self.value, float) == isinstance(other.value, float)
            and isinstance(self.value, bool) == isinstance(other.value, bool)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = _Frozen.__hash__


class Label(_Frozen, frozen=True):
    """A named value of the variable or parameter `owner`."""

    owner: str
    text: str


class Index(_Frozen, frozen=True):
    """The current value of an enclosing loop."""

    name: str


class Size(_Frozen, frozen=True):
    """The length of an axis of a variable or parameter, or the number of groups of that name."""

    owner: str
    axis: int = 0


class Extreme(_Frozen, frozen=True):
    """An end of a variable's domain, or the least or greatest entry of a parameter."""

    owner: str
    end: Literal["lowest", "highest"]


class Param(_Frozen, frozen=True):
    """An entry of a parameter. The indices may depend on variables."""

    name: str
    at: tuple[Node, ...] = ()


class Var(_Frozen, frozen=True):
    """A cell of a variable. The indices may depend on variables."""

    name: str
    at: tuple[Node, ...] = ()


class Member(_Frozen, frozen=True):
    """The cell at `position` in group number `group` of the groups called `name`."""

    name: str
    group: Node
    position: Node


class Length(_Frozen, frozen=True):
    """How many cells group number `group` has."""

    name: str
    group: Node


class Position(_Frozen, frozen=True):
    """Where `Member(name, group, position)` stands along an axis of its own variable."""

    name: str
    group: Node
    position: Node
    axis: int


class Arithmetic(_Frozen, frozen=True):
    """Two terms combined. `//` and `%` round down, as in Python."""

    operator: Operator
    left: Node
    right: Node


class Abs(_Frozen, frozen=True):
    """The absolute value."""

    operand: Node


class Compare(_Frozen, frozen=True):
    """A relation between two terms. With a weighted sum on one side it is a hyperplane."""

    relation: Relation
    left: Node
    right: Node


class Among(_Frozen, frozen=True):
    """Whether a term equals one of some constants or labels."""

    operand: Node
    options: tuple[Node, ...]


class Not(_Frozen, frozen=True):
    """Negation."""

    operand: Node


class Logic(_Frozen, frozen=True):
    """A conjunction or a disjunction."""

    connective: Literal["and", "or"]
    operands: tuple[Node, ...]


class Loop(_Frozen, frozen=True):
    """`for index in range(start, stop, step)`. The limits do not depend on variables."""

    index: str
    start: Node
    stop: Node
    step: Node = Const(1)


class Fold(_Frozen, frozen=True):
    """An aggregate of `body` over the loops, where `guard` (free of variables) holds.

    `circuit` says that the terms, read as "the successor of position k", form one cycle through
    all positions 0, 1, .... The two runs take one plain loop, and occur only as
    `longest_run(...) <= bound` and `shortest_run(...) >= bound`; a run that touches either end
    of the loop may go on outside it, so `shortest_run` leaves it out.
    """

    aggregate: Aggregate
    body: Node
    loops: tuple[Loop, ...]
    guard: Node | None = None


class Lex(_Frozen, frozen=True):
    """The list of `left` over the loop comes no later than that of `right`, as in a dictionary."""

    left: Node
    right: Node
    loop: Loop


Node: TypeAlias = (
    Const
    | Label
    | Index
    | Size
    | Extreme
    | Param
    | Var
    | Member
    | Length
    | Position
    | Arithmetic
    | Abs
    | Compare
    | Among
    | Not
    | Logic
    | Fold
    | Lex
)

OPPOSITE: dict[Relation, Relation] = {
    "==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<",
}  # fmt: skip
"""`not (a R b)` is `a OPPOSITE[R] b`."""

MIRRORED: dict[Relation, Relation] = {
    "==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=",
}  # fmt: skip
"""`a R b` is `b MIRRORED[R] a`."""

RUNS: dict[Aggregate, Relation] = {"longest_run": "<=", "shortest_run": ">="}
"""The one way in which each kind of run may be bounded."""
