"""Drop a usual level, change its number, or make it a rule."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from unwritten.errors import InputError
from unwritten.evaluation.usual.page import Page
from unwritten.evaluation.usual.sentences import alike
from unwritten.language.nodes import Node
from unwritten.language.rosters import forms
from unwritten.language.rosters.forms import FOUR_WEEKS
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms
from unwritten.theory import Cover, Line, Rhythm, Rule, Theory, Usual

S = TypeVar("S", Rule, Usual)

_DAYS_CALLED = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:]}

_FIRM = 12.0
"""The weight of a head count that the user set: that of one which the past never missed."""


class HeadCount(NamedTuple):
    """Some codes on some days, as a rule or a level speaks of them."""

    codes: tuple[str, ...]
    days: Sequence[str]


class Target(NamedTuple):
    """`U7`, `U7:Sat`, `Ash` or `Ash:N`."""

    text: str
    what: HeadCount | Rhythm | Line
    part: str


def target_of(theory: Theory, number: object) -> Target | None:
    """The level that a text names, or the head count that a sentence with this number states."""
    page, text = Page(theory), str(number).strip()
    named: dict[str, HeadCount | Rhythm | Line] = {}
    for entry in (*page.people(), *page.team()):
        level = entry.level
        named[entry.number.casefold()] = (
            HeadCount(level.codes, [*level.means]) if isinstance(level, Cover) else level
        )
    numbers = [
        *(f"{k + 1}" for k in range(len(theory.rules))),
        *(f"u{k + 1}" for k in range(len(theory.usual))),
    ]
    for key, formula in zip(numbers, theory.stated, strict=True):
        named.pop(key, None)
        if stated := page.terms.head_count_in(formula):
            named[key] = HeadCount(*stated[:2])
    for cut in (len(text), *(k for k, mark in enumerate(text) if mark == ":")):
        if what := named.get(text[:cut].strip().casefold()):
            part = text[cut + 1 :].strip()
            if isinstance(what, HeadCount) and part:
                if not (days := _weekdays(part)) or not page.terms.weekday:
                    raise InputError(
                        f"After the colon in {text}, name a weekday, weekdays or weekends."
                    )
                what = what._replace(days=days)
            return Target(text, what, part)
    return None


def dropped(theory: Theory, target: Target) -> Theory:
    if isinstance(what := target.what, HeadCount):
        return with_head_count(theory, what, None)
    if target.part:
        raise InputError(
            f"Drop {target.text.partition(':')[0]} whole, or change this part with --bound."
        )
    if isinstance(what, Line):
        return _with_line(theory, Line(what.name, {}))
    rhythms = (Rhythm(r.measure, (), True) if r == what else r for r in theory.levels.rhythms)
    return replace(theory, levels=replace(theory.levels, rhythms=tuple(rhythms)))


def changed(theory: Theory, target: Target, value: object) -> Theory:
    try:
        amount = float(str(value))
    except ValueError:
        amount = math.nan
    if isinstance(target.what, Rhythm):
        raise InputError(f"{target.text} has no one number. Drop it, or add the rule you want.")
    if not 0 <= amount <= 1e6:
        raise InputError(f"A level is one number from 0 up, so {target.text} cannot be {value}.")
    if isinstance(target.what, HeadCount):
        return with_head_count(theory, target.what, amount)
    line = next(line for line in theory.levels.lines if line.name == target.what.name)
    return _with_line(theory, _changed_line(RosterTerms(theory.signature), target, line, amount))


def as_rules(theory: Theory, target: Target) -> list[Node]:
    page, what = Page(theory), target.what
    terms = page.terms
    if isinstance(what, Rhythm):
        raise InputError(f"{target.text} is a mix, and no one rule. Add the rule you want.")
    if isinstance(what, HeadCount):
        cover = _cover(theory, what.codes)
        means = {day: round(mean) for day, mean in cover.means.items() if day in what.days}
        return [forms.cover(terms, "==", mean, cover.codes, days) for mean, days in alike(means)]
    if target.part not in terms.duties and (days := _weekdays(target.part)):
        if any(what.weekdays.get(day) for day in days):
            raise InputError(f"{what.name} works on such days. To rule that out, use --add.")
        return [forms.never(terms, what.name, (), days)]
    codes, days = ([], []) if target.part else page.nevers(what)
    rules = [forms.never(terms, what.name, codes, ())] if codes else []
    rules += [forms.never(terms, what.name, (), days)] if days else []
    codes = _codes(terms, target)
    times = round(FOUR_WEEKS * sum(what.duties.get(code, 0) for code in codes))
    codes = codes if len(codes) == 1 else []
    return rules or [
        forms.about(terms, what.name, codes, times)
        if times
        else forms.never(terms, what.name, codes, ())
    ]


def with_head_count(theory: Theory, count: HeadCount, amount: float | None) -> Theory:
    """The level and any sentence that states it move together, and so do the totals they are in."""
    terms, was = RosterTerms(theory.signature), _cover(theory, count.codes).means
    gone: list[Node] = []

    def moved(codes: Sequence[str], day: str, old: float) -> float | None:
        if day not in count.days or not {*count.codes} <= {*codes}:
            return old
        if {*codes} == {*count.codes}:
            return amount
        return old if amount is None else max(0, old + amount - was.get(day, 0))

    def restated(sentences: Sequence[S]) -> tuple[S, ...]:
        found: list[S] = []
        for sentence in sentences:
            codes, days, old = terms.head_count_in(sentence.formula) or ((), [], 0)
            days = [day for day in days if (day == "any") != bool(terms.weekday)]
            heads: dict[str, float | None] = {day: moved(codes, day, old) for day in days}
            if {*heads.values()} <= {old}:
                found.append(sentence)
                continue
            gone.append(sentence.formula)
            for level, on in alike({day: round(n) for day, n in heads.items() if n is not None}):
                formula = forms.cover(terms, "==", level, codes, on)
                found.append(replace(sentence, formula=formula, evidence=None, status="added"))
        return tuple(found)

    covers, before = [], theory.levels
    for cover in before.covers:
        own = {*cover.codes} == {*count.codes}
        days = [
            day
            for day in (*WEEKDAYS, "any")
            if day in cover.means
            or (own and day in count.days and (day == "any") != bool(terms.weekday))
        ]
        levels = {day: moved(cover.codes, day, cover.means.get(day, 0)) for day in days}
        means = {day: level for day, level in levels.items() if level is not None}
        seen = {
            day: ends for day, ends in cover.seen.items() if means.get(day) == cover.means.get(day)
        }
        weight = max(cover.weight, _FIRM) if own and amount is not None else cover.weight
        covers.append(
            cover
            if means == cover.means
            else Cover(cover.codes, means, seen, weight, True, cover.holiday)
        )
    rules, usual = restated(theory.rules), restated(theory.usual)
    after, dropped = replace(before, covers=tuple(covers)), (*theory.dropped, *gone)
    return replace(theory, rules=rules, usual=usual, levels=after, dropped=dropped)


def _cover(theory: Theory, codes: Sequence[str]) -> Cover:
    return next((c for c in theory.levels.covers if {*c.codes} == {*codes}), Cover((*codes,), {}))


def _with_line(theory: Theory, new: Line) -> Theory:
    lines = (
        replace(new, edited=True) if old.name == new.name else old for old in theory.levels.lines
    )
    return replace(theory, levels=replace(theory.levels, lines=tuple(lines)))


def _codes(terms: RosterTerms, target: Target) -> list[str]:
    part = target.part.casefold()
    named = [c for c in terms.duties if c == target.part] or [
        c for c in terms.duties if c.casefold() == part
    ]
    if not named and part not in ("", "shifts"):
        raise InputError(f"After the colon in {target.text}, name a shift or a weekday.")
    return named or list(terms.duties)


def _changed_line(terms: RosterTerms, target: Target, line: Line, amount: float) -> Line:
    """The day off makes up for more or fewer shifts, and a cycle no longer holds."""
    days = [] if target.part in terms.duties else _weekdays(target.part)
    if amount > (most := 4 * len(days) or FOUR_WEEKS):
        raise InputError(f"{target.text} counts days in four weeks, at most {most}.")
    if days:
        return Line(
            line.name, line.duties, line.weekdays | dict.fromkeys(days, amount / most), line.hours
        )
    codes, share = _codes(terms, target), amount / FOUR_WEEKS
    others = {c: s for c, s in line.duties.items() if c in terms.duties and c not in codes}
    old, rest = sum(line.duties.get(code, 0) for code in codes), sum(others.values())
    # The load stays as it was, as far as the other codes can make up for this one.
    duties = {c: s * max(old + rest - share, 0) / rest for c, s in others.items()}
    duties |= {c: share * (line.duties.get(c, 0) / old if old else 1 / len(codes)) for c in codes}
    load = min(sum(duties.values()), 1)
    duties |= {terms.symbol.off: 1 - load} if terms.symbol.off else {}
    factor = load / (old + rest) if old + rest else 0
    weekdays = {
        d: round(min(s * factor, 1) if factor else load, 3) for d, s in line.weekdays.items()
    }
    hours = line.hours and round(line.hours * factor, 3)
    return Line(line.name, {c: round(s, 5) for c, s in duties.items() if s > 0}, weekdays, hours)


def _weekdays(text: str) -> list[str]:
    word = text.casefold().removesuffix("s")
    return [*_DAYS_CALLED.get(word, ())] or [day for day in WEEKDAYS if word[:3] == day.casefold()]
