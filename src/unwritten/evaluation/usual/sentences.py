"""The sentences of the rule language that each usual level stands for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from unwritten.language.build import conjunction, for_all, negation, times
from unwritten.language.nodes import Among, Arithmetic, Compare, Const, Fold, Node
from unwritten.language.rosters import forms
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms
from unwritten.theory import Cover, Line, Rhythm


def sentences_of(level: Cover | Line | Rhythm, terms: RosterTerms, horizon: int) -> Iterator[Node]:
    if isinstance(level, Cover):
        return (forms.cover(terms, "==", mean, level.codes, on) for mean, on in alike(level.means))
    return _of_line(level, terms) if isinstance(level, Line) else _of_rhythm(level, terms, horizon)


def alike(by_day: Mapping[str, float]) -> Iterator[tuple[float, list[str]]]:
    """Each value with its days, in the order of the week."""
    order = list(by_day.values())
    ranked = sorted(by_day, key=lambda day: order.index(by_day[day]))
    return ((value, [*days]) for value, days in groupby(ranked, by_day.__getitem__))


def _of_line(line: Line, terms: RosterTerms) -> Iterator[Node]:
    def pro_rata(term: Node, share: float, days: Sequence[str] = ()) -> Node:
        total, present = (
            Fold("sum", t, (terms.days,), terms.on(days)) for t in (term, terms.available())
        )
        claim = Compare("==", total, times(share, present))
        return for_all(claim, (terms.lines,), terms.called(line.name))

    for code, share in line.duties.items():
        yield pro_rata(terms.holds([code]), share)
    for share, days in alike(line.weekdays):
        yield pro_rata(terms.works(), share, days)
    if line.hours is not None and terms.signature.having("hours"):
        yield pro_rata(terms.given("hours", terms.cell()), line.hours)
    phase = Arithmetic("%", terms.given("date", terms.day), Const(line.cycle))
    for code, turns in line.turns.items():
        when = terms.called(line.name), Among(phase, tuple(map(Const, turns))), terms.available()
        yield terms.everywhere(terms.holds([code]), 1, *when)


def _of_rhythm(rhythm: Rhythm, terms: RosterTerms, horizon: int) -> Iterator[Node]:
    for (context, *outcome), share in rhythm.shares:
        flags, judged = _pattern(terms, rhythm, outcome, horizon)
        days = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:]}.get(context, (context,))
        if len(flags) > 1 and context in WEEKDAYS:
            days = (WEEKDAYS[WEEKDAYS.index(context) - 1],)
        present = conjunction(terms.available(k) for k in range(len(flags))[-judged:])
        loops = terms.lines, terms.starts(len(flags))
        total, places = (
            Fold("sum", f, loops, terms.on(days)) for f in (conjunction(flags), present)
        )
        yield Compare("==", total, times(share, places))


def _pattern(
    terms: RosterTerms, rhythm: Rhythm, outcome: list[str], horizon: int
) -> tuple[list[Node], int]:
    """An outcome as a condition for each day, and on how many of the last it is judged."""

    def state(name: str, later: int) -> Node:
        if rhythm.measure == "runs":
            return terms.holds([name], later)
        return terms.works(later) if name == "work" else terms.rests(later)

    if rhythm.measure in ("stretches", "runs"):
        held, length, then = outcome[0], int(outcome[1]), outcome[2]
        flags = [negation(state(held, 0))] if length < horizon else []
        flags += [state(held, len(flags) + k) for k in range(length)]
        last = state(held, len(flags))
        ends = conjunction((negation(last), terms.available(len(flags))))
        return [*flags, last if then in (held, "goes on") else ends], 2
    if rhythm.measure == "changes":
        same = Compare("==" if outcome[2] == "same" else "!=", terms.cell(), terms.cell(1))
        return [state(outcome[0], 0), conjunction((state(outcome[1], 1), same))], 2
    return [terms.holds([code], k) for k, code in enumerate(outcome)], len(outcome)
