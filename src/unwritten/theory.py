"""What was learned, as passive data: rules, preferences and the evidence for each."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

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
    exceptions: tuple[str, ...] = ()
    """The first few places where it failed, in the user's words."""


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


Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e9)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Measure: TypeAlias = Literal["stretches", "runs", "successions", "patterns", "changes", "codes"]


class Cover(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How many hold one of some codes on a day. Keys are weekdays, or else `any`."""

    codes: tuple[str, ...]
    means: dict[str, Amount]
    seen: dict[str, tuple[int, int]] = {}
    """The fewest and the most so far."""
    weight: Amount = 1.0
    """The mean over the variance, which is 1 for a count that is left to chance."""
    edited: bool = False
    """Whether the user set it, so that learning again keeps it. One that was dropped is empty."""
    holiday: float | None = None
    """The level on public holidays, where the past had some. Otherwise they are like Sundays."""


class Line(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is usual for one person or role, as shares of the days that they are available."""

    name: str
    duties: dict[str, Share]
    """For each code, the day off included. A code that is left out they never had."""
    weekdays: dict[str, Share] = {}
    """Of each weekday, the share that they work."""
    hours: Amount | None = None
    """For each day."""
    cycle: Annotated[int, Meta(ge=0, le=1000)] = 0
    turns: dict[str, tuple[int, ...]] = {}
    """For each code, its days of the cycle: a day's number, divided by `cycle`, leaves these."""
    loyalty: Amount = 0.0
    """The bits of surprise at a day out of turn."""
    edited: bool = False


class Rhythm(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How often the team as a whole shows each outcome of one measure."""

    measure: Measure
    shares: tuple[tuple[tuple[str, ...], Share], ...]
    edited: bool = False


class Levels(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is usual in a schedule. Each number stands for one sentence about a count."""

    covers: tuple[Cover, ...] = ()
    rhythms: tuple[Rhythm, ...] = ()
    lines: tuple[Line, ...] = ()
    newcomer: Line | None = None
    horizon: Annotated[int, Meta(ge=2, le=64)] = 8
    """Runs of this many days and more count as equally long."""
    steadiness: Amount = 4.0
    """By what factor a person's load varies less between periods than chance would have it."""
    dated: bool = True
    """Whether the cycles are tied to dates, or else to the end of the past."""

    def __bool__(self) -> bool:
        return bool(self.covers or self.rhythms or self.lines)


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
    levels: Levels = Levels()

    @property
    def stated(self) -> list[Node]:
        """The formulas of the rules, and then of those that may be broken."""
        return [*(rule.formula for rule in self.rules), *(one.formula for one in self.usual)]
