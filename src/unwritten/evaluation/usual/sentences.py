"""Sentences about a roster in the rule language, and the one that each usual level stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from unwritten.evaluation.usual.grid import DAY_KINDS, WEEKDAYS
from unwritten.language.build import ONE, along, conjunction, for_all, minus, negation, plus, times
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Loop,
    Node,
    Not,
    Param,
    Relation,
    Size,
    Var,
)
from unwritten.language.signature import Role, Signature, Symbol
from unwritten.theory import Cover, Line, Rhythm


def with_supplied_symbols(signature: Signature, names: Sequence[str]) -> Signature:
    """The signature with the parameters that sentences about particular people need."""
    roster = Roster(signature)
    line, day = (roster.symbol.axes[k] for k in (1 - roster.time, roster.time))
    taken = {s.name for s in signature.symbols} | set(roster.symbol.axes)
    wanted: list[tuple[str, tuple[str | None, ...], Role]] = [
        ("name", (line,), "name"),
        ("day_number", (day,), "date"),
        ("available", roster.symbol.axes, "available"),
    ]
    symbols = list(signature.symbols)
    for name, axes, role in wanted:
        while name in taken:
            name += "_"
        labels, noun = (tuple(names), line) if role == "name" else (None, None)
        if not signature.having(role):
            symbols.append(Symbol(name, "parameter", axes, labels, noun=noun, role=role))
    return signature.with_symbols(symbols)


class Roster:
    """Builds sentences over a roster's variable, whichever way round its axes are."""

    def __init__(self, signature: Signature) -> None:
        self.signature, self.symbol = signature, signature.variables[0]
        self.time = int(signature.is_time(self.symbol.axes[1]))
        taken = {s.name for s in signature.symbols} | set(self.symbol.axes)
        loops = []
        for axis, noun in enumerate(self.symbol.axes):
            initial = (noun or "i")[0].lower()
            wishes = (initial if initial.isascii() and initial.isalpha() else "", *"ijklmuvw")
            taken.add(index := next(name for name in wishes if name and name not in taken))
            loops.append(along(index, self.symbol.name, axis))
        self.days, self.lines = loops[self.time], loops[1 - self.time]
        self.day, self.line = Index(self.days.index), Index(self.lines.index)
        self.spare = next(name for name in ("w", "v", "u", "k", "w2") if name not in taken)
        """An index that is free for one more loop."""
        self.idle = tuple(code for code in (self.symbol.off, *self.symbol.inputs) if code)

    def cell(self, later: int = 0) -> Var:
        return Var(self.symbol.name, self._at(later))

    def _at(self, later: int) -> tuple[Node, ...]:
        return (self.line, plus(self.day, later))[:: 1 if self.time else -1]

    def holds(self, codes: Sequence[str], later: int = 0) -> Node:
        return _one_of(self.cell(later), self.symbol.name, codes)

    def works(self, later: int = 0) -> Node:
        return negation(self.holds(self.idle, later)) if self.idle else Const(True)

    def on(self, days: Sequence[str]) -> Node | None:
        """The condition that a day is one of these, unless all are."""
        weekday = next((s for s in self.signature.symbols if s.labels == WEEKDAYS), None)
        if weekday is None or "any" in days or len(days) == len(WEEKDAYS):
            return None
        return _one_of(Param(weekday.name, (self.day,)), weekday.name, days)

    def called(self, name: str) -> Node:
        return _one_of(self.given("name", self.line), self.given("name").name, [name])

    def given(self, role: Role, *at: Node) -> Param:
        symbol = self.signature.having(role)
        return Param(symbol.name if symbol else role, at)

    def available(self, later: int = 0) -> Node:
        return Compare("==", self.given("available", *self._at(later)), ONE)

    def starts(self, days: int) -> Loop:
        """The first days of all stretches of that length."""
        return Loop(self.days.index, Const(0), minus(Size(self.symbol.name, self.time), days - 1))

    def everywhere(self, claim: Node, days: int = 1, guard: Node | None = None) -> Node:
        loops = (self.lines, self.starts(days))[:: 1 if self.time else -1]
        return for_all(claim, loops, guard)

    def heads(self, codes: Sequence[str]) -> Fold:
        duties = {*(self.symbol.labels or ())} - {*self.idle}
        everybody = len(codes) > 2 and {*codes} == duties
        return Fold("sum", self.works() if everybody else self.holds(codes), (self.lines,))

    def cover(
        self, codes: Sequence[str], days: Sequence[str], relation: Relation, level: float
    ) -> Node:
        claim = Compare(relation, self.heads(codes), Const(level if level % 1 else int(level)))
        return for_all(claim, (self.days,), self.on(days))

    def head_count_in(self, formula: Node) -> tuple[frozenset[str], list[str], float] | None:
        """The codes, days and number of a rule that states an exact head count."""
        match formula:
            case Fold(
                "all", Compare("==", Fold("sum", flag, (_,), None), Const(level)), (_,), when
            ):
                codes = _admitted(flag, Var, self.symbol.labels or ())
                days = list(DAY_KINDS) if when is None else _admitted(when, Param, WEEKDAYS)
                if codes and days and formula.loops[0].stop == self.days.stop:
                    return frozenset(codes), days, level
        return None

    def pro_rata(self, name: str, term: Node, share: float, days: Sequence[str] = ("any",)) -> Node:
        """That a term adds up, for one line, to a share of the days that it is available."""
        total, present = (
            Fold("sum", t, (self.days,), self.on(days)) for t in (term, self.available())
        )
        return for_all(
            Compare("==", total, times(share, present)), (self.lines,), self.called(name)
        )

    def of_cover(self, cover: Cover) -> Iterator[Node]:
        for mean, days in alike(cover.means):
            yield self.cover(cover.codes, days, "==", mean)

    def of_line(self, line: Line) -> Iterator[Node]:
        for code, share in line.duties.items():
            yield self.pro_rata(line.name, self.holds([code]), share)
        for share, days in alike(line.weekdays):
            yield self.pro_rata(line.name, self.works(), share, days)
        if line.hours is not None and self.signature.having("hours"):
            yield self.pro_rata(line.name, self.given("hours", self.cell()), line.hours)
        phase = Arithmetic("%", self.given("date", self.day), Const(line.cycle))
        for code, turns in line.turns.items():
            when = self.called(line.name), Among(phase, tuple(map(Const, turns))), self.available()
            yield self.everywhere(self.holds([code]), guard=conjunction(when))

    def of_rhythm(self, rhythm: Rhythm, horizon: int) -> Iterator[Node]:
        for (context, *outcome), share in rhythm.shares:
            flags, read = self._pattern(rhythm, outcome, horizon)
            days = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:]}.get(context, (context,))
            if len(flags) > 1 and context in WEEKDAYS:
                days = (WEEKDAYS[WEEKDAYS.index(context) - 1],)
            present = conjunction(self.available(k) for k in range(len(flags))[-read:])
            loops = self.lines, self.starts(len(flags))
            total, places = (
                Fold("sum", flag, loops, self.on(days)) for flag in (conjunction(flags), present)
            )
            yield Compare("==", total, times(share, places))

    def _pattern(self, rhythm: Rhythm, outcome: list[str], horizon: int) -> tuple[list[Node], int]:
        """An outcome as a condition for each day, and on how many of the last it is judged."""

        def state(name: str, later: int) -> Node:
            if name == "work" and rhythm.measure != "runs":
                return self.works(later)
            resting = name == "rest" and rhythm.measure != "runs"
            return self.holds(self.idle[:1] if resting else [name], later)

        if rhythm.measure in ("stretches", "runs"):
            held, length, then = outcome[0], int(outcome[1]), outcome[2]
            flags = [negation(state(held, 0))] if length < horizon else []
            flags += [state(held, len(flags) + k) for k in range(length)]
            last = state(held, len(flags))
            ends = conjunction((negation(last), self.available(len(flags))))
            return [*flags, last if then in (held, "goes on") else ends], 2
        if rhythm.measure == "changes":
            same = Compare("==" if outcome[2] == "same" else "!=", self.cell(), self.cell(1))
            return [state(outcome[0], 0), conjunction((state(outcome[1], 1), same))], 2
        return [self.holds([code], k) for k, code in enumerate(outcome)], len(outcome)


def alike(by_day: dict[str, float]) -> Iterator[tuple[float, list[str]]]:
    """Each value with its days, in the order of the week."""
    order = list(by_day.values())
    ranked = sorted(by_day, key=lambda day: order.index(by_day[day]))
    return ((value, [*days]) for value, days in groupby(ranked, by_day.__getitem__))


def _admitted(test: Node, subject: type, labels: Sequence[str]) -> list[str]:
    """The labels that pass a test of one cell or entry against labels."""
    match test:
        case Not(operand):
            failing = _admitted(operand, subject, labels)
            return [label for label in labels if label not in failing] if failing else []
        case Compare("==" | "!=" as relation, term, Label(_, text)) if isinstance(term, subject):
            return [label for label in labels if (label == text) == (relation == "==")]
        case Among(term, options) if isinstance(term, subject):
            named = {option.text for option in options if isinstance(option, Label)}
            return [label for label in labels if label in named]
    return []


def _one_of(term: Node, owner: str, labels: Sequence[str]) -> Node:
    options = tuple(Label(owner, label) for label in labels)
    return Among(term, options) if len(options) > 1 else Compare("==", term, options[0])
