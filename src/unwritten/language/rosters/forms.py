"""The phrase table: each kind of rule that planners state, with the ways to say it.

A form builds its sentence from named slots. Its first saying is the one that is printed, and all of
them are understood. Where the first is empty, the general English has the words.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from unwritten.language.build import (
    ONE,
    conjunction,
    disjunction,
    for_all,
    minus,
    negation,
    over_values,
    plus,
    times,
)
from unwritten.language.nodes import Arithmetic, Compare, Const, Fold, Label, Node, Param, Relation
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms, all_of, one_of
from unwritten.language.signature import Role

Codes: TypeAlias = Sequence[str]
"""Some duties. None at all stands for any duty."""

Days: TypeAlias = Sequence[str]
"""Some weekdays. None at all stands for every day."""

Who: TypeAlias = str | None
"""A name, or everybody."""

Limit: TypeAlias = float | str
"""A number, or a column with one for each person."""

FOUR_WEEKS = 28


@dataclass(frozen=True)
class Form:
    build: Callable[..., Node]
    slots: tuple[str, ...]
    sayings: tuple[str, ...]
    cells: Literal["codes", "names", "either"]
    needs: Role | None


FORMS: list[Form] = []
F = TypeVar("F", bound=Callable[..., Node])


def form(
    *sayings: str, cells: Literal["codes", "names", "either"] = "codes", needs: Role | None = None
) -> Callable[[F], F]:
    def register(build: F) -> F:
        slots = tuple(inspect.signature(build).parameters)[1:]
        FORMS.append(Form(build, slots, sayings, cells, needs))
        return build

    return register


def _limit(terms: RosterTerms, limit: Limit) -> Node:
    if isinstance(limit, str):
        return Param(limit, (terms.line,))
    return Const(limit if limit % 1 else int(limit))


def _each(terms: RosterTerms, who: Who, term: Node, relation: Relation, limit: Limit) -> Node:
    return for_all(Compare(relation, term, _limit(terms, limit)), (terms.lines,), terms.called(who))


def _weekly(terms: RosterTerms, who: Who, term: Node, limit: Limit) -> Node:
    week = terms.week or "week"
    total = Fold("sum", term, (terms.days,), Compare("==", Param(week, (terms.day,)), terms.spare))
    loops = terms.lines, over_values(terms.spare.name, week)
    return for_all(Compare("<=", total, _limit(terms, limit)), loops, terms.called(who))


def _never(*flags: Node) -> Node:
    return disjunction(map(negation, flags))


@form(
    "{nobody_works} {codes} {days}",
    "{who} is off {days} {codes}",
    "{who} does not work {codes} {days}",
)
def never(terms: RosterTerms, who: Who, codes: Codes, days: Days) -> Node:
    return terms.everywhere(negation(terms.holds(codes)), 1, terms.called(who), terms.on(days))


@form("{each} works only {some}", "{each} only works {some}")
def only(terms: RosterTerms, who: Who, some: Codes) -> Node:
    return terms.everywhere(terms.holds([*terms.idle, *some]), 1, terms.called(who))


@form("{one} works {codes} {every_day}, unless away", "{one} always works {codes} {days}")
def always(terms: RosterTerms, one: str, codes: Codes, days: Days) -> Node:
    guards = terms.called(one), terms.on(days), terms.available()
    return terms.everywhere(terms.holds(codes), 1, *guards)


@form(
    "",
    "{relation} {number} {nouns} {on_codes} {every_day}",
    "{relation} {number} {on_codes} {every_day}",
    "{relation} {number} {nouns} work {codes} {every_day}",
    "{every_day} has {relation} {number} {nouns} {on_codes}",
    "{every_day} has {relation} {number} {on_codes}",
)
def cover(terms: RosterTerms, relation: Relation, number: float, codes: Codes, days: Days) -> Node:
    claim = Compare(relation, terms.heads(codes), _limit(terms, number))
    return for_all(claim, (terms.days,), all_of(terms.on(days), terms.ordinary))


@form(
    "{nobody_works} {codes} the {unit} after {some}",
    "no {codes} after {some}",
    "{some} is never followed by {codes}",
)
def never_after(terms: RosterTerms, who: Who, some: Codes, codes: Codes) -> Node:
    return terms.everywhere(_never(terms.holds(some), terms.holds(codes, 1)), 2, terms.called(who))


@form("the {unit} after {some}, {each} is off", "{some} is followed by a day off")
def rest_after(terms: RosterTerms, who: Who, some: Codes) -> Node:
    return never_after(terms, who, some, ())


@form("the {unit} after {some}, {each} works {then}, unless away", "{some} is followed by {then}")
def always_after(terms: RosterTerms, who: Who, some: Codes, then: Codes) -> Node:
    follows = terms.holds([*then, *terms.symbol.inputs], 1)
    return terms.everywhere(
        disjunction((negation(terms.holds(some)), follows)), 2, terms.called(who)
    )


@form("rest after {some} lasts at least 2 days", "2 days off after {some}")
def long_rest_after(terms: RosterTerms, some: Codes) -> Node:
    return terms.everywhere(_never(terms.holds(some), terms.rests(1), terms.works(2)), 3)


@form(
    "{nobody_works} {codes_on} more than {limit_days} running",
    "{each} works {codes_on} at most {limit_days} running",
    "at most {limit} {codes} running {who}",
    "at most {limit_days} running {who} {codes}",
    "{nobody_works} more than {limit} {codes} running",
)
def longest_run(terms: RosterTerms, who: Who, codes: Codes, limit: Limit) -> Node:
    return _each(terms, who, Fold("longest_run", terms.holds(codes), (terms.days,)), "<=", limit)


@form(
    "{each}'s {working_days} come in runs of at least {limit}, except at the start or end",
    "{each} works {codes_on} at least {limit_days} running",
)
def shortest_run(terms: RosterTerms, who: Who, codes: Codes, limit: Limit) -> Node:
    return _each(terms, who, Fold("shortest_run", terms.holds(codes), (terms.days,)), ">=", limit)


@form(
    "{each}'s {units} off come in runs of at least {limit}, except at the start or end",
    "{each} has at least {limit_days} off running",
    "at least {limit_days} off running {who}",
)
def shortest_rest(terms: RosterTerms, who: Who, limit: Limit) -> Node:
    run = Fold("shortest_run", negation(terms.works()), (terms.days,))
    return _each(terms, who, run, ">=", limit)


@form(
    "{nobody_works} {codes_on} more than {limit_days} in a week",
    "{each} works {codes_on} at most {limit_days} in a week",
    "{each} works at most {limit} {codes} in a week",
    "at most {limit_days} in a week {who} {codes}",
    needs="calendar",
)
def most_a_week(terms: RosterTerms, who: Who, codes: Codes, limit: Limit) -> Node:
    return _weekly(terms, who, terms.holds(codes), limit)


@form(
    "{each} has at most {limit_days} off in a week",
    "{nobody} has more than {limit_days} off in a week",
    needs="calendar",
)
def most_off_a_week(terms: RosterTerms, who: Who, limit: Limit) -> Node:
    return _weekly(terms, who, terms.rests(), limit)


@form(
    "{nobody_works} more than {limit_hours} in a week",
    "{each} works at most {limit_hours} in a week",
    "at most {limit_hours} in a week {who}",
    needs="hours",
)
def most_hours_a_week(terms: RosterTerms, who: Who, limit: Limit) -> Node:
    return _weekly(terms, who, terms.given("hours", terms.cell()), limit)


@form("{one} works {codes_on} {relation} {limit_days}", "{one} works {relation} {limit} {codes}")
def own_total(terms: RosterTerms, one: str, codes: Codes, relation: Relation, limit: Limit) -> Node:
    return _each(terms, one, Fold("sum", terms.holds(codes), (terms.days,)), relation, limit)


@form(
    "",
    "each {noun} works {codes_on} {relation} {limit_days}",
    "each {noun} works {relation} {limit} {codes}",
)
def total(terms: RosterTerms, codes: Codes, relation: Relation, limit: Limit) -> Node:
    return _each(terms, None, Fold("sum", terms.holds(codes), (terms.days,)), relation, limit)


@form("{one} works {codes_on} about {number_days} in four weeks without leave")
def about(terms: RosterTerms, one: str, codes: Codes, number: float) -> Node:
    """Pro rata to the days that they are available, rounded down or up."""
    worked, present = (
        Fold("sum", t, (terms.days,)) for t in (terms.holds(codes), terms.available())
    )
    low, high = (
        Arithmetic("//", plus(times(int(number), present), k), Const(FOUR_WEEKS))
        for k in (0, FOUR_WEEKS - 1)
    )
    within = conjunction((Compare(">=", worked, low), Compare("<=", worked, high)))
    return for_all(within, (terms.lines,), terms.called(one))


@form(
    "{each} works both days of a weekend or neither",
    "weekends are worked whole {who}",
    "{each} works whole weekends",
    "no split weekends {who}",
    needs="calendar",
)
def whole_weekends(terms: RosterTerms, who: Who) -> Node:
    halves = _never(terms.works(), terms.rests(1)), _never(terms.rests(), terms.works(1))
    return terms.everywhere(conjunction(halves), 2, terms.called(who), terms.on(["Sat"]))


@form("{nobody_works} 2 weekends running", "never 2 weekends running {who}", needs="calendar")
def alternate_weekends(terms: RosterTerms, who: Who) -> Node:
    this, next_ = (disjunction((terms.works(k), terms.works(k + 1))) for k in (0, 7))
    return terms.everywhere(_never(this, next_), 9, terms.called(who), terms.on(["Sat"]))


@form("{nobody_works} on the weekday that is their {column}", needs="calendar")
def free_weekday(terms: RosterTerms, column: str) -> Node:
    own = Param(column, (terms.line,))
    named = [(label, label[:3].title()) for label in terms.signature[column].labels or ()]
    days = (
        all_of(one_of(own, column, [c]), terms.on([day])) for c, day in named if day in WEEKDAYS
    )
    return terms.everywhere(negation(terms.works()), 1, disjunction(filter(None, days)))


@form("{nobody_works} on a holiday", "closed on holidays {who}", needs="holiday")
def closed_on_holidays(terms: RosterTerms, who: Who) -> Node:
    holiday = Compare("==", terms.given("holiday", terms.day), ONE)
    return terms.everywhere(negation(terms.works()), 1, terms.called(who), holiday)


@form("nobody works before their start date or after their end date", needs="employed")
def only_while_employed(terms: RosterTerms) -> Node:
    outside = Compare("==", terms.given("employed", *terms.cell().at), Const(0))
    return terms.everywhere(negation(terms.works()), 1, outside)


@form(
    "at least {number} hours lie between shifts",
    "at least {number} hours between shifts",
    "at least {number} hours of rest between shifts",
    "at least {number} hours of rest",
    needs="ends",
)
def hours_of_rest(terms: RosterTerms, number: float) -> Node:
    """A shift that ends before it starts runs past midnight."""
    start, end = (terms.given(role, terms.cell()) for role in ("starts", "ends"))
    midnight = times(24, Compare(">", end, start))
    rest = minus(plus(terms.given("starts", terms.cell(1)), midnight), end)
    short = Compare("<", rest, _limit(terms, number))
    return terms.everywhere(_never(terms.works(), terms.works(1), short), 2)


def _pair(
    terms: RosterTerms, one: str, other: str, claim: Node, days: int = 1, on: Node | None = None
) -> Node:
    both = all_of(terms.called(one), terms.called(other, other=True))
    daily = for_all(claim, (terms.starts(days),), on)
    return for_all(daily, (terms.lines, terms.others), both)


@form("{one} and {other} never work the same shift", "{one} never works the same shift as {other}")
def apart(terms: RosterTerms, one: str, other: str) -> Node:
    return _pair(
        terms, one, other, _never(terms.works(), Compare("==", terms.cell(), terms.cell(0, True)))
    )


@form("{one} and {other} never work on the same day", "{one} and {other} never work together")
def never_both(terms: RosterTerms, one: str, other: str) -> Node:
    return _pair(terms, one, other, _never(terms.works(), terms.works(0, True)))


@form("{one} and {other} are never both off", "{one} and {other} are never off on the same day")
def never_neither(terms: RosterTerms, one: str, other: str) -> Node:
    return _pair(terms, one, other, _never(terms.rests(), terms.rests(0, True)))


@form("{one} and {other} always work the same shift", "{one} and {other} always work together")
def together(terms: RosterTerms, one: str, other: str) -> Node:
    away = [terms.holds(terms.symbol.inputs, 0, k) for k in (False, True) if terms.symbol.inputs]
    return _pair(
        terms, one, other, disjunction((Compare("==", terms.cell(), terms.cell(0, True)), *away))
    )


@form("nobody has two {nouns} on one {unit}", cells="names")
def one_role_a_day(terms: RosterTerms) -> Node:
    if not terms.idle:
        return for_all(Fold("alldifferent", terms.cell(), (terms.lines,)), (terms.days,))
    roles = Fold("sum", Compare("==", terms.cell(), terms.spare), (terms.lines,))
    somebody = Compare("!=", terms.spare, Label(terms.symbol.name, terms.idle[0]))
    loops = terms.days, over_values(terms.spare.name, terms.symbol.name)
    return for_all(Compare("<=", roles, ONE), loops, somebody)


@form("nobody has the same {noun} two {units} running", cells="names")
def never_twice_running(terms: RosterTerms) -> Node:
    same = Compare("==", terms.cell(), terms.cell(1))
    return terms.everywhere(_never(*[terms.works()][: bool(terms.idle)], same), 2)


def _passed_on(terms: RosterTerms, other: bool) -> Node:
    filled = [terms.works(), terms.works(1, other)] if terms.idle else []
    return _never(*filled, Compare("!=", terms.cell(), terms.cell(1, other)))


@form("whoever has {one} {days} has it the next {unit} too", cells="names")
def stays(terms: RosterTerms, one: str, days: Days) -> Node:
    return terms.everywhere(_passed_on(terms, False), 2, terms.called(one), terms.on(days))


@form("whoever has {one} {days} has {other} the next {unit}", cells="names")
def hands_over(terms: RosterTerms, one: str, other: str, days: Days) -> Node:
    return _pair(terms, one, other, _passed_on(terms, True), 2, terms.on(days))


@form("somebody has {one} {every_day}", cells="names")
def filled(terms: RosterTerms, one: str, days: Days) -> Node:
    return terms.everywhere(terms.works(), 1, terms.called(one), terms.on(days))


@form("nobody has {one} {days}", cells="names")
def unfilled(terms: RosterTerms, one: str, days: Days) -> Node:
    return never(terms, one, (), days)


@form("{some} never has {one} {days}", cells="names")
def barred(terms: RosterTerms, some: Codes, one: str, days: Days) -> Node:
    return never(terms, one, some, days)


@form("{some} is never on duty {days}", "{some} never works {days}", cells="names")
def never_on_duty(terms: RosterTerms, some: Codes, days: Days) -> Node:
    return never(terms, None, some, days)
