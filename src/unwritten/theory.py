"""What was learned, as passive data: rules, preferences and the evidence for each."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

from unwritten.data.instance import Kind
from unwritten.language.nodes import Node
from unwritten.language.signature import Signature

CellName = tuple[str, tuple[int, ...]]
"""A variable and an index into it."""


class Evidence(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Why a rule or a preference is believed."""

    places: int
    """How often the examples put it to the test."""
    broken: int = 0
    """In how many of those places it failed."""
    chance: float | None = None
    """In how many places chance would break it, among assignments that meet the other rules."""
    bits: float | None = None
    """How much more surprising the examples are without it, less the cost of stating it."""
    guess: bool = False
    """Whether the sizes seen leave its bound open."""
    alternatives: tuple[str, ...] = ()
    """Whole rules, as text, that fit the examples as well."""


class Rule(Struct, frozen=True):
    """A formula that every valid example meets."""

    formula: Node
    evidence: Evidence | None = None
    status: Literal["learned", "added", "confirmed"] = "learned"


class Preference(Struct, frozen=True):
    """An example scores `weight` times the value of `term`; a formula counts as 0 or 1."""

    weight: float
    term: Node
    evidence: Evidence | None = None


class Usual(Struct, frozen=True):
    """A rule that may be broken. Each unit of a miss is `weight` bits of surprise."""

    formula: Node
    evidence: Evidence | None = None
    status: Literal["learned", "added", "confirmed"] = "learned"
    weight: float = 8.0


class Theory(Struct, frozen=True):
    """Everything in a model. It holds no training example."""

    signature: Signature
    rules: tuple[Rule, ...] = ()
    preferences: tuple[Preference, ...] = ()
    threshold: float | None = None
    """If set, a valid example also scores at least this."""
    usual: tuple[Usual, ...] = ()
    """Rules with exceptions, or with too little evidence to fault a draft. `solve` keeps them."""
    doubts: tuple[Rule, ...] = ()
    """Runners-up, and near misses (`evidence.broken` > 0). Only `ask` uses them."""
    dropped: tuple[Node, ...] = ()
    """Rules that the user rejected, which learning with `keep` leaves out."""
    groups: dict[str, tuple[tuple[CellName, ...], ...]] = {}
    """Groups that were discovered, not given. They fix the shape of their variables."""
    reading: dict[str, Any] = {}
    """How the training files were read, as JSON data, so that new files are read alike."""
    training: dict[str, Any] = {}
    """Figures about the fit, as JSON data: `examples`, `instances`, `held_out_accuracy`, ...."""
    kind: Kind = "tensors"
    unexplained: tuple[str, ...] = ()
    """Signs that a rule is missing, each a sentence."""

    @property
    def stated(self) -> list[Node]:
        """The formulas of the rules, and then of those that may be broken."""
        return [*(rule.formula for rule in self.rules), *(one.formula for one in self.usual)]
