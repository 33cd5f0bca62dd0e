"""What a preference on a schedule counts or measures, and rules that bound such a measure."""

from __future__ import annotations

from unwritten.language.english.claims import Claim, Loops, Unsaid, bounded
from unwritten.language.english.extents import Extent, Survey
from unwritten.language.english.patterns import Pattern
from unwritten.language.english.shapes import parts_of
from unwritten.language.english.states import is_state, off_label, on_roster, state_of
from unwritten.language.english.words import indefinite, plural, preposition
from unwritten.language.nodes import Abs, Among, Arithmetic, Compare, Const, Fold, Node, Param, Var
from unwritten.language.trees import is_fixed, is_formula


def say(claim: Claim) -> str:
    if claim:
        raise Unsaid
    term, bound = bounded(claim.body)
    if each := _spread(term):
        return f"the {_per(Claim(each, claim.signature), 'a')} varies by {claim.amount(bound)}"
    return f"{measure(Claim(term, claim.signature))} {claim.holds(bound)}"


def _spread(term: Node) -> Fold | None:
    """For the greatest of some measures less the least, those measures."""
    match term:
        case Arithmetic("-", Fold("max", Fold() as each, loops, guard), least):
            return (
                Fold("all", each, loops, guard)
                if least == Fold("min", each, loops, guard)
                else None
            )
    return None


def measure(claim: Claim) -> str:
    """What a preference counts."""
    match claim.body:
        case Fold("sum", body, loops, guard) if is_formula(body):
            return _occasions(Claim(Fold("all", body, loops, guard), claim.signature))
        case Fold("max" | "min" as end, Fold() as each, loops, guard):
            words = _per(Claim(Fold("all", each, loops, guard), claim.signature), "any one")
            return f"the {'greatest' if end == 'max' else 'least'} {words}"
        case Arithmetic() if spread := _spread(claim.body):
            words = _per(Claim(spread, claim.signature), "any one")
            return f"the gap between the greatest and the least {words}"
        case Fold("sum", Param(name, (Var() as cell,))) as fold:
            who, when = on_roster(claim, cell).extents(claim, Loops(fold))
            if (who.kind, when.kind) == ("all", "all"):
                return f"the total {name} of the {who.many} {when.place}"
        case Fold("sum", body, loops, guard):
            measured, link, target = _deviation(body)
            inner = Claim(Fold("all", measured, loops, guard), claim.signature)
            words = _per(inner, "a")
            return f"how far the {words} {link} {inner.term(target)}, added up"
    raise Unsaid


def _deviation(term: Node) -> tuple[Node, str, Node]:
    match term:
        case Abs(Arithmetic("-", Fold() as each, target)):
            return each, "is from", target
        case Arithmetic("max", Const(0), excess) | Arithmetic("max", excess, Const(0)):
            match excess:
                case Arithmetic("-", Fold() as each, target):
                    return each, "goes above", target
                case Arithmetic("-", target, Fold() as each):
                    return each, "falls short of", target
    raise Unsaid


def _per(claim: Claim, article: str) -> str:
    """`number of days that a nurse works N`: a measure that is taken of each nurse or day."""

    def some(extent: Extent) -> str:
        return indefinite(extent.one) if article == "a" else f"{article} {extent.one}"

    match claim.body:
        case Fold("sum", Param(name, (Var() as cell,))) as fold:
            who, when = on_roster(claim, cell).extents(claim, Loops(fold))
            words = f"total {name} of {some(who)} {when.place}" if who.kind == "each" else None
        case Fold("sum", body) as fold:
            state = state_of(body, claim)
            who, when = state.extents(claim, Loops(fold))
            words = None
            if (who.kind, when.kind) == ("each", "all"):
                words = f"number of {when.many} that {some(who)} {state.verb}"
            elif (who.kind, when.kind) == ("all", "each"):
                words = (
                    f"number of {who.many} {state.adjective} {preposition(when.noun)} {some(when)}"
                )
        case _:
            raise Unsaid
    if not words or claim or claim.openings:
        raise Unsaid
    return words


def _occasions(claim: Claim) -> str:
    match claim.body:
        case Fold("any", body) as fold if not is_state(fold, claim):
            state = state_of(body, claim)
            who, when = state.extents(claim, Loops(fold))
            if " " in when.unit or not when.unit or when.filtered:
                raise Unsaid
            things, verb = (
                f"{plural(when.unit)} {'on' if when.unit == 'weekend' else 'in'} which",
                state.verb,
            )
        case Compare("==" | "!=" as relation, one, other) if not is_fixed(other):
            pattern, verb = _two_running(claim, one, other, relation == "==")
            things, who = "times that", Survey(claim).extent(*pattern.first.who)
        case _:
            pattern = Pattern(claim, parts_of(claim.body), claim)
            who = Survey(claim).extent(*pattern.first.who)
            things, verb = "times that", pattern.verb
    if claim or claim.openings or who.kind != "each":
        raise Unsaid
    return f"the number of {things} {indefinite(who.one)} {verb}"


def _two_running(claim: Claim, one: Node, other: Node, alike: bool) -> tuple[Pattern, str]:
    """That two times running are alike, or are not: in their shifts, or in one respect."""
    cells = [Among(side, ()) for side in (one, other) if isinstance(side, Var)]
    pattern = Pattern(claim, cells if len(cells) == 2 else (one, other), claim)
    state, unit = pattern.first, pattern.first.unit
    if not pattern.is_run or pattern.when.filtered:
        raise Unsaid
    two = f"two {plural(unit)} running"
    if not cells:
        which = "both or neither" if alike else "just one"
        return pattern, f"is {state.adjective} {preposition(unit)} {which} of {two}"
    off = off_label(state.symbol)
    shift = f"{state.symbol.name}{f' ({off} included)' if off else ''}"
    if alike:
        return pattern, f"has the same {shift} {preposition(unit)} {two}"
    return pattern, f"changes {shift} from one {unit} to the next"
