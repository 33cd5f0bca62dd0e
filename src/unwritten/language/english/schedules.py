"""Rules on a schedule, as its planner says them: who works what, how often and after what."""

from __future__ import annotations

from dataclasses import dataclass

from unwritten.language.build import ONE, ZERO, negation
from unwritten.language.english.claims import Bound, Claim, Unsaid, bounded
from unwritten.language.english.extents import Extent, Survey, same_axis
from unwritten.language.english.words import counted, indefinite, is_time, listed, preposition
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Logic,
    Node,
    Not,
    Param,
    Size,
    Var,
)
from unwritten.language.signature import Symbol
from unwritten.language.trees import is_formula


@dataclass(frozen=True)
class _State:
    """That a cell of a schedule holds one of some labels, or with `outside` none of them."""

    symbol: Symbol
    cell: Var
    labels: tuple[str, ...]
    outside: bool = False

    @property
    def off(self) -> str | None:
        return self.symbol.off or ("off" if "off" in (self.symbol.labels or ()) else None)

    @property
    def at_work(self) -> bool:
        idle, known = {self.off, *self.symbol.inputs}, set(self.symbol.labels or ())
        wanted = idle if self.outside else known - idle
        return bool(self.off) and set(self.labels) == wanted and (self.outside or len(wanted) > 1)

    @property
    def resting(self) -> bool:
        return not self.outside and self.labels == (self.off,)

    @property
    def thing(self) -> str:
        """`N`, `work`, `anything but N`."""
        if self.at_work:
            return "work"
        return ("anything but " if self.outside else "") + listed(self.labels, "or")

    @property
    def verb(self) -> str:
        """`works N`, `is off`, `works`."""
        if self.at_work:
            return "works"
        if self.off is None:
            return f"has {self.thing}"
        shifts = [label for label in self.labels if label != self.off]
        if self.outside and self.off in self.labels and shifts and not self.symbol.inputs:
            return f"works anything but {listed(shifts, 'or')}"
        if self.outside or set(shifts) & set(self.symbol.inputs):
            return f"is {self.adjective}"
        verbs = [f"works {listed(shifts, 'or')}"] * bool(shifts)
        return " or ".join(verbs + ["is off"] * (self.off in self.labels))

    @property
    def adjective(self) -> str:
        """`on N`, `off`, `working`."""
        if self.at_work:
            return "working"
        shifts = [label for label in self.labels if label != self.off]
        words = [f"on {listed(shifts, 'or')}"] * bool(shifts) + ["off"] * (self.off in self.labels)
        if self.outside:
            return f"neither {' nor '.join(words)}" if len(words) > 1 else f"not {words[0]}"
        return " or ".join(words)


def _time_axis(symbol: Symbol) -> int:
    """Which axis of a schedule is its time. The other one has its people."""
    times = [k for k, noun in enumerate(symbol.axes) if is_time(noun)]
    plain = symbol.labels is not None and symbol.noun is None
    if not plain or len(symbol.axes) != 2 or None in symbol.axes:
        raise Unsaid
    if len(times) != 1:
        raise Unsaid
    return times[0]


def _state(formula: Node, claim: Claim) -> _State:
    match formula:
        case Not(operand):
            state = _state(operand, claim)
            return _State(state.symbol, state.cell, state.labels, not state.outside)
        case Compare("==" | "!=" as relation, Var() as cell, value):
            options, outside = (value,), relation == "!="
            values: tuple[Node, ...] = options
        case Among(Var() as cell, values):
            outside = False
        case _:
            raise Unsaid
    symbol = claim.signature[cell.name]
    _time_axis(symbol)
    if (
        len(claim.signature.variables) > 1
        and sum(other.axes == symbol.axes for other in claim.signature.variables) > 1
    ):
        raise Unsaid
    if not all(isinstance(v, Label) or claim.values_owner(v) == cell.name for v in values):
        raise Unsaid
    labels = tuple(v.text if isinstance(v, Label) else claim.term(v) for v in values)
    return _State(symbol, cell, labels, outside)


def _who_and_when(claim: Claim, cell: Var, fold: Fold | None) -> tuple[Extent, Extent]:
    time = _time_axis(claim.signature[cell.name])
    extents = Survey(claim, fold).extents(cell, "their")
    return extents[1 - time], extents[time]


def _subject(who: Extent, none: bool = False) -> str:
    if who.kind == "one" and not none:
        return who.words
    if who.kind == "each" or (none and who.kind == "all"):
        return f"{'no' if none else 'each'} {who.one}"
    raise Unsaid


def say(claim: Claim) -> str:
    match claim.body:
        case Logic("or", operands):
            words = _pattern(claim, [negation(operand) for operand in operands], "no")
        case Not(Logic("and", operands)):
            words = _pattern(claim, list(operands), "no")
        case Compare("==" | "!=", Var()) | Among() | Not(Among()):
            words = _always(claim, _state(claim.body, claim))
        case _:
            words = _bounded(claim, *bounded(claim.body))
    return claim.finish(words)


def measure(claim: Claim) -> str:
    """What a preference counts."""
    match claim.body:
        case Fold("sum", body, loops, guard) if is_formula(body):
            inner = Claim(Fold("all", body, loops, guard), claim.signature)
            steps = (
                body.operands if isinstance(body, Logic) and body.connective == "and" else [body]
            )
            words = _pattern(inner, list(steps), "a")
            if not inner.loops and not inner.conditions:
                return f"the number of times that {words}"
    raise Unsaid


def _always(claim: Claim, state: _State) -> str:
    who, when = _who_and_when(claim, state.cell, None)
    if state.outside and not state.at_work:
        return _never(_state(negation(claim.body), claim), who, when)
    return f"{_subject(who)} {state.verb} {when.place}"


def _never(state: _State, who: Extent, when: Extent) -> str:
    if when.kind == "part":
        raise Unsaid
    place = when.place if when.kind == "one" else ""
    if when.filtered:
        place = f"{preposition(when.noun)} {when.many}"
    return f"{_subject(who, none=True)} {state.verb} {place}".rstrip()


def _bounded(claim: Claim, fold: Node, bound: Bound) -> str:
    match fold:
        case Fold("sum", Param(name, (Var() as cell,))):
            who, when = _who_and_when(claim, cell, fold)
            if who.kind == "each" and not who.filtered and when.kind in ("all", "part"):
                return f"each {who.noun}'s total {name} {when.place} {claim.holds(bound)}"
        case Fold("longest_run" | "shortest_run" as run, body):
            state = _state(body, claim)
            who, when = _who_and_when(claim, state.cell, fold)
            if when.kind == "all":
                tail = "running" if run == "longest_run" else _STRETCH
                days = _days(claim, bound, when)
                link = "" if state.at_work or state.resting else "for"
                return f"{_subject(who)} {state.verb} {link} {days} {tail}"
        case Fold("sum", body):
            state = _state(body, claim)
            return _count(claim, state, *_who_and_when(claim, state.cell, fold), bound)
    raise Unsaid


_STRETCH = "at a stretch, except at the start or end"


def _days(claim: Claim, bound: Bound, when: Extent) -> str:
    amount = claim.amount(bound)
    return f"{amount} {when.many}" if when.filtered else counted(amount, when.noun)


def _count(claim: Claim, state: _State, who: Extent, when: Extent, bound: Bound) -> str:
    if bound.is_none:
        return _never(state, who, when)
    if who.kind == "all" and when.kind in ("each", "one"):
        claim.owners = {i: "its" if "'s" in word else word for i, word in claim.owners.items()}
        amount = claim.amount(bound)
        people = f"{amount} {who.many}" if who.filtered else counted(amount, who.noun)
        day = f"each {when.one}" if when.kind == "each" else when.words
        return f"{day} has {people} {state.adjective}"
    if when.kind not in ("all", "part"):
        raise Unsaid
    days, within = _days(claim, bound, when), f"in {when.words}" if when.kind == "part" else ""
    if state.resting and not when.only:
        return f"{_subject(who)} has {days} off {within}"
    link = "" if state.at_work else preposition(when.noun)
    return f"{_subject(who)} {state.verb} {link} {days} {within}"


def _pattern(claim: Claim, steps: list[Node], quantity: str) -> str:
    """That no one goes through these states, or with the quantity `a` that someone does."""
    states = [_state(step, claim) for step in steps]
    first = states[0]
    time = _time_axis(first.symbol)
    if len({(s.cell.name, s.cell.at[1 - time]) for s in states}) > 1:
        raise Unsaid
    offsets = [_offset(state.cell.at[time]) for state in states]
    if len({index for index, _ in offsets}) > 1 or len(set(offsets)) < len(offsets):
        raise Unsaid
    index, earliest = min(offsets)
    days = {k - earliest: s for (_, k), s in sorted(zip(offsets, states, strict=True))}
    survey = Survey(claim)
    who = survey.extent(first.cell.at[1 - time], Size(first.cell.name, 1 - time), "their")
    when = _starts(survey, index, earliest, max(offsets)[1], Size(first.cell.name, time))
    subject = indefinite(who.one) if quantity == "a" else _subject(who, none=True)
    if who.kind != "each":
        raise Unsaid
    start = f"{preposition(when.noun)} {indefinite(when.one)}" if when.filtered else ""
    before, after, reach = days[0], days[max(days)], max(days)
    if len(days) == 1:
        return f"{subject} {before.verb} {start}"
    if len(days) == 2:
        gap = f"the {when.noun}" if reach == 1 else counted(str(reach), when.noun)
        earlier = f"{indefinite(when.noun)} off" if before.resting else before.thing
        earlier = "working" if before.at_work else earlier
        if after.outside and not after.at_work and quantity == "no":
            allowed = _State(after.symbol, after.cell, after.labels)
            return f"{gap} after {earlier} {start}".strip() + f", each {who.one} {allowed.verb}"
        return f"{subject} {after.verb} {gap} after {earlier} {start}"
    if len(days) == 3 and reach == 2 and not start:
        middle = days[1]
        alone = (middle.labels, not middle.outside)
        if (before.labels, before.outside) == alone == (after.labels, after.outside):
            if middle.resting:
                return f"{subject} has a single {when.noun} off on its own"
            return f"{subject} {middle.verb} for a single {when.noun} on its own"
    things = (days[k].thing if k in days else "anything" for k in range(reach + 1))
    since = f", starting {start}" if start else ""
    run = counted(str(reach + 1), when.noun)
    return f"{subject} has {', then '.join(things)} on {run} running{since}"


def _offset(position: Node) -> tuple[str, int]:
    match position:
        case Index(index):
            return index, 0
        case Arithmetic("+" | "-" as sign, Index(index), Const(int(steps))):
            return index, steps if sign == "+" else -steps
    raise Unsaid


def _starts(survey: Survey, index: str, earliest: int, latest: int, size: Size) -> Extent:
    """Take the loop of a pattern, which must try it at every position where it fits."""
    claim = survey.claim
    loop = claim.take(index)
    match loop.stop:
        case Arithmetic("-", length, Const(spare)):
            pass
        case _:
            length, spare = loop.stop, 0
    everywhere = loop.start == Const(-earliest) and spare == latest and loop.step == ONE
    if not everywhere or not same_axis(length, size, claim.signature):
        raise Unsaid
    extent = Extent("each", claim.signature[size.owner].axes[size.axis] or "")
    return survey.narrowed(extent, index, claim.conditions) if loop.start == ZERO else extent
