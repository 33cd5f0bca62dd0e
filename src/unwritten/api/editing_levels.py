"""Drop a usual level, change its number, or make it a rule."""

from __future__ import annotations

import difflib
import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unwritten.errors import InputError
from unwritten.evaluation.usual.grid import WEEKDAYS
from unwritten.evaluation.usual.page import DAYS, Page
from unwritten.evaluation.usual.sentences import Roster, alike
from unwritten.language.build import conjunction, for_all, negation, plus, times
from unwritten.language.nodes import Arithmetic, Compare, Const, Fold, Node
from unwritten.theory import Cover, Levels, Line, Rhythm, Theory

_DAYS_CALLED = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:]}

_FIRM = 12.0
"""The weight of a head count that the user set: that of one which the past never missed."""


class Target(NamedTuple):
    """`U7`, `U7:Sat`, `Ash` or `Ash:N`."""

    text: str
    level: Cover | Rhythm | Line
    part: str


class LevelEditor:
    def __init__(self, theory: Theory) -> None:
        self.levels, self.roster = theory.levels, Roster(theory.signature)
        page = Page(theory)
        self._entries = {e.number.casefold(): e.level for e in (*page.people(), *page.team())}
        self._now: dict[int, Cover | Rhythm | Line] = {}

    def target(self, number: object) -> Target | None:
        text = str(number).strip()
        cuts = [len(text), *(k for k, mark in enumerate(text) if mark == ":")]
        for name, part in ((text[:k].strip(), text[k + 1 :].strip()) for k in cuts):
            if level := self._entries.get(name.casefold()):
                return Target(text, level, part)
        return None

    def suggestion(self, number: object) -> str:
        names = [line.name for line in self.levels.lines]
        close = difflib.get_close_matches(str(number).partition(":")[0], names, n=1)
        return f" Did you mean {close[0]}?" if close else ""

    def result(self) -> Levels:
        def now(levels: tuple[object, ...]) -> tuple[object, ...]:
            return tuple(self._now.get(id(level), level) for level in levels)

        levels = self.levels
        changed = {name: now(getattr(levels, name)) for name in ("covers", "rhythms", "lines")}
        return replace(levels, **changed)

    def drop(self, target: Target) -> None:
        level = self._now.get(id(target.level), target.level)
        if isinstance(level, Cover):
            days = self._days(target, level)
            means = {day: mean for day, mean in level.means.items() if day not in days}
            level = replace(
                level, means=means, seen={d: s for d, s in level.seen.items() if d in means}
            )
        elif target.part:
            raise InputError(
                f"Drop all of {target.text.partition(':')[0]}, or change this part with --bound."
            )
        else:
            level = Line(level.name, {}) if isinstance(level, Line) else Rhythm(level.measure, ())
        self._now[id(target.level)] = replace(level, edited=True)

    def change(self, target: Target, value: object) -> None:
        try:
            amount = float(str(value))
        except ValueError:
            amount = math.nan
        if isinstance(target.level, Rhythm):
            raise InputError(f"{target.text} has no one number. Drop it, or add the rule you want.")
        if not 0 <= amount <= 1e6:
            raise InputError(
                f"A usual level is one number from 0 up, so {target.text} cannot be {value}."
            )
        if isinstance(target.level, Cover):
            self._set_cover(target.level, self._days(target, target.level), amount)
        else:
            line = self._now.get(id(target.level), target.level)
            assert isinstance(line, Line)
            self._now[id(target.level)] = replace(self._changed(target, line, amount), edited=True)

    def follow(self, formula: Node) -> None:
        """Where the user states an exact head count, its level moves with it."""
        if stated := self.roster.head_count_in(formula):
            codes, days, amount = stated
            for cover in (cover for cover in self.levels.covers if {*cover.codes} == codes):
                self._set_cover(cover, days, amount)

    def rules(self, target: Target) -> list[Node]:
        level, roster = self._now.get(id(target.level), target.level), self.roster
        if isinstance(level, Cover):
            wanted = {
                day: round(level.means[day])
                for day in self._days(target, level)
                if day in level.means
            }
            return [roster.cover(level.codes, days, "==", mean) for mean, days in alike({**wanted})]
        if isinstance(level, Rhythm):
            raise InputError(
                f"{target.text} is a mix, and no one rule. Add the rule you want with --add."
            )
        if target.part:
            return [self._about_as_often(target, level)]
        duties = [code for code in roster.symbol.labels or () if code not in roster.idle]
        never = [code for code in duties if code not in level.duties]
        free = [day for day, share in level.weekdays.items() if not share]
        called = roster.called(level.name)
        rules = [roster.everywhere(negation(roster.holds(never)), guard=called)] if never else []
        if free and (on := roster.on(free)):
            rules.append(
                roster.everywhere(negation(roster.works()), guard=conjunction((called, on)))
            )
        return rules or [self._about_as_often(target, level)]

    def _about_as_often(self, target: Target, line: Line) -> Node:
        """Pro rata to the days that they are available, rounded down or up."""
        roster, codes = self.roster, self._codes(target)
        flag = roster.holds(codes) if len(codes) == 1 else roster.works()
        if not (days := round(DAYS * sum(line.duties.get(code, 0) for code in codes))):
            return roster.everywhere(negation(flag), guard=roster.called(line.name))
        total, present = (Fold("sum", term, (roster.days,)) for term in (flag, roster.available()))
        low, high = (
            Arithmetic("//", plus(times(days, present), k), Const(DAYS)) for k in (0, DAYS - 1)
        )
        within = conjunction((Compare(">=", total, low), Compare("<=", total, high)))
        return for_all(within, (roster.lines,), roster.called(line.name))

    def _days(self, target: Target, cover: Cover) -> list[str]:
        if not target.part:
            return list(cover.means)
        if days := _weekdays(target.part):
            return days
        raise InputError(f"After the colon in {target.text}, name a weekday, weekdays or weekends.")

    def _codes(self, target: Target) -> list[str]:
        duties = [code for code in self.roster.symbol.labels or () if code not in self.roster.idle]
        part = target.part.casefold()
        named = [c for c in duties if c == target.part] or [
            c for c in duties if c.casefold() == part
        ]
        if not named and part not in ("", "shifts"):
            raise InputError(f"After the colon in {target.text}, name a shift or a weekday.")
        return named or duties

    def _set_cover(self, cover: Cover, days: Sequence[str], amount: float) -> None:
        """The head counts that include this one move by as much."""
        was = self._now.get(id(cover), cover)
        assert isinstance(was, Cover)
        for other in (c for c in self.levels.covers if {*cover.codes} <= {*c.codes}):
            now = self._now.get(id(other), other)
            assert isinstance(now, Cover)
            moved = {
                d: max(0, now.means[d] + amount - was.means.get(d, 0))
                for d in days
                if d in now.means
            }
            seen = {day: ends for day, ends in now.seen.items() if day not in moved}
            weight = max(now.weight, _FIRM) if other is cover else now.weight
            self._now[id(other)] = Cover(now.codes, now.means | moved, seen, weight, edited=True)

    def _changed(self, target: Target, line: Line, amount: float) -> Line:
        """The day off makes up for more or fewer shifts, and a cycle no longer holds."""
        labels, off = self.roster.symbol.labels or (), self.roster.symbol.off
        load = sum(share for code, share in line.duties.items() if code != off)
        if target.part not in labels and (days := _weekdays(target.part)):
            if amount > 4 * len(days):
                raise InputError(
                    f"{target.text} counts days in four weeks, at most {4 * len(days)}."
                )
            return Line(
                line.name,
                line.duties,
                line.weekdays | dict.fromkeys(days, amount / 4 / len(days)),
                line.hours,
            )
        if amount > DAYS:
            raise InputError(f"{target.text} counts days in four weeks, at most {DAYS}.")
        codes = self._codes(target)
        old = sum(line.duties.get(code, 0) for code in codes)
        duties = {c: s for c, s in line.duties.items() if c not in (*codes, off)}
        # The load stays as it was, as far as the other codes can make up for this one.
        rest = sum(duties.values())
        duties = {c: s * max(load - amount / DAYS, 0) / rest for c, s in duties.items()}
        duties |= {
            c: amount / DAYS * (line.duties.get(c, 0) / old if old else 1 / len(codes))
            for c in codes
        }
        total = min(sum(duties.values()), 1)
        duties |= {off: 1 - total} if off else {}
        factor = total / load if load else 0
        weekdays = {
            d: round(min(s * factor, 1) if load else total, 3) for d, s in line.weekdays.items()
        }
        hours = line.hours and round(line.hours * factor, 3)
        return Line(
            line.name, {c: round(s, 5) for c, s in duties.items() if s > 0}, weekdays, hours
        )


def _weekdays(text: str) -> list[str]:
    word = text.casefold().removesuffix("s")
    return [*_DAYS_CALLED.get(word, ())] or [day for day in WEEKDAYS if word[:3] == day.casefold()]
