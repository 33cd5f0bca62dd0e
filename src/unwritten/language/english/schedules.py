"""Rules on a schedule, as its planner says them: who works what, how often and after what."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.language.build import negation
from unwritten.language.english.claims import Bound, Claim, Loops, Unsaid, bounded
from unwritten.language.english.extents import Extent, Survey
from unwritten.language.english.patterns import Pattern
from unwritten.language.english.shapes import values_owner
from unwritten.language.english.states import State, Venue, is_state, off_label, on_roster, state_of
from unwritten.language.english.words import WEEKEND, indefinite, plural, preposition
from unwritten.language.nodes import (
    Among,
    Compare,
    Fold,
    Index,
    Logic,
    Node,
    Not,
    Param,
    Var,
)
from unwritten.language.trees import is_fixed, is_formula

_EDGES = ", except at the start or end"


def say(claim: Claim) -> str:
    match claim.body:
        case Logic("or", operands):
            words = _forbidden(claim, Pattern(claim, list(map(negation, operands)), claim))
        case Compare("==" | "!=", Var()) | Among() | Not(Among()):
            words = _always(claim, state_of(claim.body, claim))
        case _:
            words = _bounded(claim, *bounded(claim.body))
    return claim.finish(words)


def _subject(who: Extent, none: bool = False) -> str:
    if who.kind == "one" and not none:
        return who.words
    if who.kind == "each" or (none and who.kind == "all"):
        return f"{'no' if none else 'each'} {who.one}"
    raise Unsaid


def _always(claim: Claim, state: State) -> str:
    who, when = state.extents(claim)
    if state.denied and not state.at_work:
        return _never(state.opposite, who, when)
    return f"{_subject(who)} {state.verb} {when.place}"


def _never(state: State, who: Extent, when: Extent) -> str:
    if when.kind == "part":
        raise Unsaid
    place = when.place if when.kind == "one" else ""
    if when.filtered:
        place = f"{preposition(when.noun)} {indefinite(when.one)}"
    return f"{_subject(who, none=True)} {state.verb} {place}"


def _limited(who: Extent, bound: Bound) -> tuple[str, Bound]:
    """`no nurse` and `more than`, which reads better than `each nurse` and `at most`."""
    if bound.high is None and bound.relation == "<=" and who.kind == "each":
        return _subject(who, none=True), bound.opposite
    return _subject(who), bound


def _bounded(claim: Claim, fold: Node, bound: Bound) -> str:
    match fold:
        case Fold("sum", Param(name, (Var() as cell,))):
            who, when = on_roster(claim, cell).extents(claim, Loops(fold))
            amount = claim.amount(bound)
            if who.kind == "each" and not who.filtered and when.kind in ("all", "part"):
                total = f"{name} add" if plural(name) == name else f"{name} adds"
                return f"each {who.noun}'s {total} up to {amount} {when.place}"
            if who.kind == "all" and when.kind in ("each", "one"):
                return f"{when.place}, the total {name} of the {who.many} {claim.holds(bound)}"
        case Fold("longest_run" | "shortest_run" as run, body):
            state = state_of(body, claim)
            who, when = state.extents(claim, Loops(fold))
            if when.kind == "all" and run == "longest_run":
                subject, bound = _limited(who, bound)
                return f"{subject} {_spends(claim, state, bound, when, 'running')}"
            if when.kind == "all" and not who.filtered:
                return (
                    f"{_subject(who)}'s {state.many} come in runs of {claim.amount(bound)}{_EDGES}"
                )
        case Fold("sum", Fold("any") as inner, (loop,), None) if not is_state(inner, claim):
            return _reached(claim, inner, fold, loop.index, bound)
        case Fold("sum", Logic("and", steps)):
            subject, bound, pattern = _repeated(claim, steps, Loops(fold), bound)
            return f"{subject} {pattern.verb} {claim.times(bound)}"
        case Fold("sum", Compare("==", one, other)) if is_formula(one):
            subject, bound, pattern = _repeated(claim, (one, other), Loops(fold), bound)
            state = pattern.first
            if pattern.is_run and not pattern.when.filtered:
                two = f"two {plural(state.unit)} running"
                if isinstance(state, Venue):
                    meaning = f"{two} that are both {state.where}, or both not"
                    return f"{subject} has {claim.quantity(bound, 'break')} ({meaning})"
                both = f"{state.adjective} {preposition(state.unit)} both or neither of {two}"
                return f"{subject} is {both} {claim.times(bound)}"
        case Fold("sum", body):
            state = state_of(body, claim)
            return _count(claim, state, *state.extents(claim, Loops(fold)), bound)
        case _ if is_formula(fold) and bound.high is None and is_fixed(bound.limit):
            state = state_of(fold, claim)
            who, when = state.extents(claim)
            if bound.relation == "<=" and when.kind == "each" and not when.filtered:
                limit = claim.term(bound.limit)
                return f"{_subject(who, none=True)} {state.verb} unless {limit} is at least 1"
    raise Unsaid


def _repeated(
    claim: Claim, steps: Sequence[Node], inner: Loops, bound: Bound
) -> tuple[str, Bound, Pattern]:
    pattern = Pattern(claim, steps, inner)
    if inner:
        raise Unsaid
    return *_limited(Survey(claim).extent(*pattern.first.who, pattern.first.owner), bound), pattern


def _spends(claim: Claim, state: State, bound: Bound, when: Extent, tail: str = "") -> str:
    """`works N on at most 3 days`, `has at least 2 days off`."""
    noun, only = when.noun, when.only
    if len(when.days) == 1 or when.days == WEEKEND:
        noun = "weekend day" if when.days == WEEKEND else when.days[0]
    elif when.days:
        only = f"among the {when.many}"
    if state.resting:
        return f"has {claim.quantity(bound, noun, f'off {only} {tail}')}"
    link = "" if state.at_work or (tail and isinstance(state, Venue)) else preposition(when.noun)
    return f"{state.verb} {link} {claim.quantity(bound, noun, f'{only} {tail}')}"


def _count(claim: Claim, state: State, who: Extent, when: Extent, bound: Bound) -> str:
    if bound.is_none:
        return _never(state, who, when)
    if who.kind == "all" and when.kind in ("each", "one"):
        people = claim.quantity(bound, who.noun, f"{state.adjective} {who.only}")
        return f"{when.each if when.kind == 'each' else when.words} has {people}"
    if when.kind not in ("all", "part"):
        raise Unsaid
    if who.kind == "all":
        cells = claim.quantity(bound, f"{who.noun}-{when.noun}", state.adjective)
        return f"there are {cells} {who.place} {when.place or 'in all'}"
    subject, bound = _limited(who, bound)
    if when.kind == "part" and not bound.is_number:
        return f"in {when.words}, {subject} {_spends(claim, state, bound, when)}"
    within = f"in {when.words}" if when.kind == "part" else ""
    return f"{subject} {_spends(claim, state, bound, when)} {within}"


def _reached(claim: Claim, inner: Fold, fold: Fold, index: str, bound: Bound) -> str:
    """In how many weekends, weeks or shifts someone appears at all."""
    match inner.body:
        case Compare("==", Var(name) as cell, Index(value)) if (value, name) == (
            index,
            values_owner(fold.loops[0]),
        ):
            who, when = on_roster(claim, cell).extents(claim, Loops(inner))
            if who.kind == "all" and when.kind == "each" and not who.filtered:
                subject, place = when.each, ""
            else:
                (subject, bound), place = _limited(who, bound), when.place
            off = off_label(claim.signature[name])
            kinds = claim.quantity(bound, f"different {name}")
            return f"{subject} has {kinds} {place}{f', {off} included' if off else ''}"
    claim.loops[index] = fold.loops[0]
    state = state_of(inner.body, claim)
    who, when = state.extents(claim, Loops(inner))
    if index in claim.loops or not when.unit or when.only or claim.openings:
        raise Unsaid
    subject, bound = _limited(who, bound)
    noun, _, rest = when.unit.partition(" ")
    link = "on" if noun == "weekend" else "in"
    days = f"on {indefinite(when.one)}" if when.days else ""
    return f"{subject} {state.verb} {days} {link} {claim.quantity(bound, noun, rest)}"


def _forbidden(claim: Claim, pattern: Pattern) -> str:
    who = Survey(claim).extent(*pattern.first.who, pattern.first.owner)
    last = pattern.last
    if len(pattern.states) == 2 and last.denied and not (last.at_work or pattern.is_run):
        return f"{pattern.after}, {_subject(who)} {last.opposite.verb}"
    if who.kind != "each":
        raise Unsaid
    return f"{_subject(who, none=True)} {pattern.verb}"
