"""What someone does at one time of a schedule: works a shift, is off, plays at home."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from unwritten.language.build import ONE, ZERO
from unwritten.language.english.claims import Claim, Loops, Unsaid
from unwritten.language.english.extents import Extent, Survey
from unwritten.language.english.shapes import values_owner
from unwritten.language.english.words import indefinite, listed, plural
from unwritten.language.nodes import Among, Compare, Fold, Index, Label, Node, Not, Size, Var
from unwritten.language.signature import Signature, Symbol


@dataclass(frozen=True)
class State(ABC):
    symbol: Symbol
    who: tuple[Node, Size]
    when: tuple[Node, Size]
    denied: bool

    @property
    def opposite(self) -> State:
        return replace(self, denied=not self.denied)

    def at(self, other: State) -> State:
        """The same state at the time of another."""
        return replace(self, when=other.when)

    def extents(self, claim: Claim, inner: Loops | None = None) -> tuple[Extent, Extent]:
        survey = Survey(claim, inner)
        found = survey.extent(*self.who, self.owner), survey.extent(*self.when)
        survey.close()
        return found

    @property
    def unit(self) -> str:
        return self.symbol.axes[self.when[1].axis] or ""

    owner = "their"
    at_work = resting = False

    @property
    @abstractmethod
    def verb(self) -> str:
        """`works N`, `is off`, `plays away`."""

    @property
    @abstractmethod
    def adjective(self) -> str:
        """`on N`, `off`, `away`."""

    @property
    def one(self) -> str:
        """One time in this state, as in `the day after N`."""
        return f"{indefinite(self.unit)} {self.adjective}"

    @property
    def many(self) -> str:
        return f"{plural(self.unit)} {self.adjective}"


@dataclass(frozen=True)
class Shift(State):
    """That a cell of a roster holds one of some labels."""

    labels: tuple[str, ...]

    @property
    def off(self) -> str | None:
        return off_label(self.symbol)

    @property
    def at_work(self) -> bool:  # type: ignore[override]
        idle, known = {self.off, *self.symbol.inputs}, set(self.symbol.labels or ())
        wanted = idle if self.denied else known - idle
        return bool(self.off) and set(self.labels) == wanted and (self.denied or len(wanted) > 1)

    @property
    def resting(self) -> bool:  # type: ignore[override]
        return not self.denied and self.labels == (self.off,)

    @property
    def _shifts(self) -> list[str]:
        return [label for label in self.labels if label != self.off]

    @property
    def verb(self) -> str:
        shifts, or_off = listed(self._shifts, "or"), self.off in self.labels
        if self.at_work:
            return "works"
        if self.off is None:
            return f"has {'anything but ' * self.denied}{shifts}"
        if self.denied and or_off and not self.symbol.inputs:
            return f"works anything but {shifts}"
        if self.denied or set(self._shifts) & set(self.symbol.inputs):
            return f"is {self.adjective}"
        return " or ".join([f"works {shifts}"] * bool(shifts) + ["is off"] * or_off)

    @property
    def adjective(self) -> str:
        if self.at_work:
            return "working"
        words = [f"on {listed(self._shifts, 'or')}"] * bool(self._shifts)
        words += ["off"] * (self.off in self.labels)
        if self.denied:
            return f"neither {' nor '.join(words)}" if len(words) > 1 else f"not {words[0]}"
        return " or ".join(words)

    @property
    def one(self) -> str:
        if self.at_work:
            return f"a working {self.unit}"
        return super().one if self.denied or self.off in self.labels else listed(self.labels, "or")

    @property
    def many(self) -> str:
        return f"working {plural(self.unit)}" if self.at_work else super().many


@dataclass(frozen=True)
class Venue(State):
    """That a team of a league plays at home, or away."""

    where: str
    owner = "its"

    @property
    def verb(self) -> str:
        return f"is {self.adjective}" if self.denied else f"plays {self.where}"

    @property
    def adjective(self) -> str:
        return f"not {self.where}" if self.denied else self.where


def off_label(symbol: Symbol) -> str | None:
    return symbol.off or ("off" if "off" in (symbol.labels or ()) else None)


def is_league(name: str, signature: Signature) -> bool:
    """Whether a variable says in which round one team hosts another."""
    symbol, is_time = signature[name], signature.is_time
    axes = symbol.axes
    twins = len(axes) == 3 and axes[1] is not None and axes[1] == axes[2]
    return (
        twins and is_time(axes[0]) and not is_time(axes[1]) and not (symbol.labels or symbol.real)
    )


def on_roster(claim: Claim, cell: Var, labels: tuple[str, ...] = (), denied: bool = False) -> Shift:
    symbol = claim.signature[cell.name]
    times = [k for k, noun in enumerate(symbol.axes) if claim.signature.is_time(noun)]
    alike = [other for other in claim.signature.variables if other.axes == symbol.axes]
    plain = symbol.labels is not None and symbol.noun is None and None not in symbol.axes
    if not plain or (len(symbol.axes), len(times), len(alike)) != (2, 1, 1):
        raise Unsaid
    who, when = ((cell.at[k], Size(cell.name, k)) for k in (1 - times[0], times[0]))
    return Shift(symbol, who, when, denied, labels)


def state_of(formula: Node, claim: Claim) -> State:
    match formula:
        case Not(operand):
            return state_of(operand, claim).opposite
        case Fold("any", Compare("==", Var(name, (time, home, away)), one), (loop,), None) if (
            one == ONE and is_league(name, claim.signature)
        ):
            hosts = away == Index(loop.index)
            team, other = (home, away) if hosts else (away, home)
            if other == Index(loop.index) != team and claim.runs(loop, ZERO, Size(name, 1)):
                who, when = (team, Size(name, 1)), (time, Size(name, 0))
                return Venue(
                    claim.signature[name], who, when, False, "at home" if hosts else "away"
                )
        case Compare("==" | "!=" as relation, Var() as cell, value):
            return on_roster(claim, cell, (_label(claim, cell, value),), relation == "!=")
        case Among(Var() as cell, values):
            return on_roster(claim, cell, tuple(_label(claim, cell, value) for value in values))
    raise Unsaid


def _label(claim: Claim, cell: Var, value: Node) -> str:
    if isinstance(value, Label):
        return value.text
    if isinstance(value, Index) and values_owner(claim.loops.get(value.name)) == cell.name:
        off = off_label(claim.signature[cell.name])
        if claim.take_values(value, cell.name, f"that {cell.name}'s"):
            claim.openings.append(f"for each {cell.name}{f' ({off} included)' if off else ''}")
            claim.aliases[value] = f"that {cell.name}"
    if value in claim.aliases:
        return claim.aliases[value]
    raise Unsaid


def is_state(formula: Node, claim: Claim) -> bool:
    try:
        return bool(state_of(formula, claim))
    except Unsaid:
        return False
