"""The terms that sentences about a roster are made of, whichever way round its axes are."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.language.build import ONE, along, conjunction, for_all, minus, negation, plus
from unwritten.language.nodes import (
    Among,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Logic,
    Loop,
    Node,
    Not,
    Param,
    Size,
    Var,
)
from unwritten.language.signature import Role, Signature, Symbol

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
DAY_KINDS = (*WEEKDAYS, "any")
"""A day whose weekday is unknown is of the last kind."""


def time_axis(signature: Signature) -> int | None:
    """Which axis of a roster is time. Other models, and leagues, have none."""
    match signature.variables:
        case [Symbol(axes=(str(one), str(other)), labels=(_, *_))]:
            times = [signature.is_time(one), signature.is_time(other)]
            return times.index(True) if sum(times) == 1 else None
    return None


def with_supplied_symbols(signature: Signature, names: Sequence[str]) -> Signature:
    """The signature with the parameters that sentences about particular people need."""
    terms = RosterTerms(signature)
    taken = {s.name for s in signature.symbols} | set(terms.symbol.axes)
    wanted: list[tuple[str, tuple[str | None, ...], Role]] = [
        ("name", (terms.noun,), "name"),
        ("day_number", (terms.unit,), "date"),
        ("available", terms.symbol.axes, "available"),
    ]
    symbols = list(signature.symbols)
    for name, axes, role in wanted:
        while name in taken:
            name += "_"
        labels, noun = (tuple(names), terms.noun) if role == "name" else (None, None)
        if not signature.having(role):
            symbols.append(Symbol(name, "parameter", axes, labels, noun=noun, role=role))
    return signature.with_symbols(symbols)


class RosterTerms:
    """A line is a person, whose cells hold codes, or a role, whose cells hold names."""

    def __init__(self, signature: Signature) -> None:
        self.signature, self.symbol = signature, signature.variables[0]
        self.time = time_axis(signature) or 0
        self.unit, self.noun = (str(self.symbol.axes[k]) for k in (self.time, 1 - self.time))
        taken = {s.name for s in signature.symbols} | set(self.symbol.axes)

        def index(wishes: str) -> str:
            letters = (c for c in wishes.lower() + "ijklmuvwxyz" if c.isascii() and c.isalpha())
            taken.add(name := next(letter for letter in letters if letter not in taken))
            return name

        loops = [
            along(index(str(a)[0]), self.symbol.name, k) for k, a in enumerate(self.symbol.axes)
        ]
        self.days, self.lines = loops[self.time], loops[1 - self.time]
        self.day, self.line = Index(self.days.index), Index(self.lines.index)
        self.spare = Index(index("w"))
        self.others = along(index("m"), self.symbol.name, 1 - self.time)
        """A second loop over the lines."""
        self.idle = tuple(code for code in (self.symbol.off, *self.symbol.inputs) if code)
        self.duties = tuple(code for code in self.symbol.labels or () if code not in self.idle)
        calendar = [s for s in signature.symbols if s.role == "calendar"]
        self.weekday = next((symbol.name for symbol in calendar if symbol.labels), None)
        self.week = next((symbol.name for symbol in calendar if not symbol.labels), None)

    def cell(self, later: int = 0, other: bool = False) -> Var:
        line = Index(self.others.index) if other else self.line
        return Var(self.symbol.name, (line, plus(self.day, later))[:: 1 if self.time else -1])

    def holds(self, codes: Sequence[str], later: int = 0, other: bool = False) -> Node:
        """With no codes, that the cell holds any duty."""
        if not codes:
            return self.works(later, other)
        return one_of(self.cell(later, other), self.symbol.name, codes)

    def works(self, later: int = 0, other: bool = False) -> Node:
        return negation(self.holds(self.idle, later, other)) if self.idle else Const(True)

    def rests(self, later: int = 0, other: bool = False) -> Node:
        """A day off, as opposed to an absence."""
        return self.holds([self.symbol.off or ""], later, other)

    def on(self, days: Sequence[str]) -> Node | None:
        """The condition that a day is one of these, unless all or none are named."""
        if "any" in days or len(days) in (0, len(WEEKDAYS)):
            return None
        name = self.weekday or "weekday"
        return one_of(Param(name, (self.day,)), name, days)

    @property
    def ordinary(self) -> Node | None:
        """The condition that a day is no holiday, where holidays are known."""
        known = self.signature.having("holiday")
        return Compare("==", self.given("holiday", self.day), Const(0)) if known else None

    def without_ordinary(self, guard: Node | None) -> Node | None:
        match guard:
            case Logic("and", parts) if self.ordinary in parts:
                return all_of(*(part for part in parts if part != self.ordinary))
        return None if guard == self.ordinary else guard

    def called(self, name: str | None, other: bool = False) -> Node | None:
        own = self.given("name", Index(self.others.index) if other else self.line)
        return None if name is None else one_of(own, own.name, [name])

    def given(self, role: Role, *at: Node) -> Param:
        symbol = self.signature.having(role)
        return Param(symbol.name if symbol else role, at)

    def available(self, later: int = 0) -> Node:
        return Compare("==", self.given("available", *self.cell(later).at), ONE)

    def starts(self, days: int) -> Loop:
        """The first days of all stretches of that length."""
        return Loop(self.days.index, Const(0), minus(Size(self.symbol.name, self.time), days - 1))

    def everywhere(self, claim: Node, days: int = 1, *guards: Node | None) -> Node:
        """The claim for each line, and each stretch of so many days."""
        loops = (self.lines, self.starts(days))[:: 1 if self.time else -1]
        return for_all(claim, loops, all_of(*guards))

    def heads(self, codes: Sequence[str]) -> Fold:
        everybody = len(codes) > 2 and {*codes} == {*self.duties}
        return Fold("sum", self.holds(() if everybody else codes), (self.lines,))

    def head_count_in(self, formula: Node) -> tuple[tuple[str, ...], list[str], float] | None:
        """The codes, days and number of a rule that states an exact head count."""
        match formula:
            case Fold(
                "all", Compare("==", Fold("sum", flag, (_,), None), Const(level)), (day,), on
            ):
                codes = admitted(flag, Var, self.symbol.labels or ())
                on = self.without_ordinary(on)
                days = list(DAY_KINDS) if on is None else admitted(on, Param, WEEKDAYS)
                if codes and days and day.stop == self.days.stop:
                    return tuple(codes), days, level
        return None


def all_of(*guards: Node | None) -> Node | None:
    present = [guard for guard in guards if guard is not None]
    return conjunction(present) if present else None


def admitted(test: Node, subject: type, labels: Sequence[str]) -> list[str]:
    """The labels that pass a test of one cell or entry against labels."""
    match test:
        case Not(operand):
            failing = admitted(operand, subject, labels)
            return [label for label in labels if label not in failing] if failing else []
        case Compare("==" | "!=" as relation, term, Label(_, text)) if isinstance(term, subject):
            return [label for label in labels if (label == text) == (relation == "==")]
        case Among(term, options) if isinstance(term, subject):
            named = {option.text for option in options if isinstance(option, Label)}
            return [label for label in labels if label in named]
    return []


def one_of(term: Node, owner: str, labels: Sequence[str]) -> Node:
    options = tuple(Label(owner, label) for label in labels)
    return Among(term, options) if len(options) > 1 else Compare("==", term, options[0])
