"""The usual levels in plain words: the team's cover and rhythm, then the people who differ."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from statistics import median
from typing import NamedTuple

from unwritten.evaluation.usual.expected import history_of
from unwritten.evaluation.usual.sentences import alike, sentences_of
from unwritten.evaluation.usual.words import codes_in_words, range_in_words, roughly
from unwritten.evaluation.wording import counted, listed_briefly
from unwritten.language.english.words import listed, plural
from unwritten.language.nodes import Node
from unwritten.language.rosters.forms import FOUR_WEEKS as DAYS
from unwritten.language.rosters.saying import days_in_words
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms
from unwritten.theory import Cover, Line, Rhythm, Theory

_RARE = 0.25
"""A code that fewer than this hold on any kind of day gets no line of its own."""

_MOST_COVERS = 9

_COMMON = 0.04
"""The share of the days from which a code is named among somebody's duties."""

_NO_ACCIDENT = 4.0
"""That somebody never had something is worth saying if the others had it this often."""

_DIFFERENT = 0.2
"""Somebody differs from the team by this share of its level, and at least two days."""


class Entry(NamedTuple):
    """One line of the page."""

    number: str
    """What `edit` calls it: `U7`, or a name."""
    english: str
    level: Cover | Rhythm | Line
    telling: bool
    """Whether a reader needs it. The others are listed on request."""


class Page:
    TEAM = "Usual for the team:"

    def __init__(self, theory: Theory) -> None:
        self.theory, self.levels, self.terms = theory, theory.levels, RosterTerms(theory.signature)
        self.symbol, self._medians = self.terms.symbol, dict[str, float]()
        self._history = history_of(theory)
        self.lines = [line for line in self.levels.lines if line.duties]
        duties = [c for c in self.symbol.labels or () if c not in self.terms.idle]
        self.shares = Counter(
            {c: sum(line.duties.get(c, 0) for line in self.lines) for c in duties}
        )
        self.common = [
            code
            for code, share in self.shares.most_common(6)
            if share > 0 and share >= _COMMON * len(self.lines)
        ]

    def team(self) -> Iterator[Entry]:
        """Numbered on from the usual sentences."""
        entries = [
            Entry(
                "",
                self._cover(cover),
                cover,
                cover in self._telling_covers or (cover.edited and bool(self._unsaid(cover))),
            )
            for cover in self.levels.covers
            if cover.means
        ]
        for rhythm in (rhythm for rhythm in self.levels.rhythms if rhythm.shares):
            english, telling = self._rhythm(rhythm)
            entries.append(Entry("", english, rhythm, telling))
        entries.sort(key=lambda entry: not entry.telling)
        first = len(self.theory.usual) + 1
        return (entry._replace(number=f"U{k}") for k, entry in enumerate(entries, first))

    def remarks(self) -> list[str]:
        """What is usual for the team, and follows from other levels."""
        return [
            words
            for words in (self._own_codes(), self._rare(), self._rotation(), self._typical())
            if words
        ]

    @property
    def people_heading(self) -> str:
        return (
            "Who holds each role:" if self.symbol.noun else "Who differs, in the same four weeks:"
        )

    def sentences(self, entry: Entry) -> Iterator[Node]:
        return sentences_of(entry.level, self.terms, self.levels.horizon)

    def _own_codes(self) -> str | None:
        """Common codes that only a few people work."""
        parts = []
        for code in () if self.symbol.noun else self.shares:
            holders = [line.name for line in self.lines if line.duties.get(code)]
            if 0 < len(holders) <= min(3, len(self.lines) / 3) and self.shares[code] >= _RARE:
                parts.append(
                    f"only {listed(holders)} {'works' if len(holders) == 1 else 'work'} {code}"
                )
        return f"So far, {'; '.join(parts[:4])}." if parts else None

    def _rare(self) -> str | None:
        single = (cover for cover in self.levels.covers if len(cover.codes) == 1 and cover.means)
        codes = [cover.codes[0] for cover in single if max(cover.means.values()) < _RARE]
        if not codes or self.symbol.noun:
            return None
        times = roughly(DAYS * sum(self.shares[code] for code in codes))
        return f"Rare codes stay rare, about {times} in four weeks: {listed_briefly(codes, 4)}."

    def _unsaid(self, cover: Cover) -> dict[str, float]:
        """Its levels on the days that no rule speaks of."""
        said = {
            day for codes, days, _ in self._stated if {*codes} == {*cover.codes} for day in days
        }
        return {day: mean for day, mean in cover.means.items() if day not in said}

    @cached_property
    def _stated(self) -> list[tuple[tuple[str, ...], list[str], float]]:
        return [*filter(None, map(self.terms.head_count_in, self.theory.stated))]

    @cached_property
    def _telling_covers(self) -> list[Cover]:
        """The busiest, less those that add nothing to the rules."""
        open_ = [c for c in self.levels.covers if max(self._unsaid(c).values(), default=0) >= _RARE]
        single = {cover.codes[0] for cover in open_ if len(cover.codes) == 1}
        open_ = [cover for cover in open_ if single & {*cover.codes}]
        return sorted(open_, key=lambda cover: -sum(cover.means.values()))[:_MOST_COVERS]

    def _cover(self, cover: Cover) -> str:
        means = self._unsaid(cover) or cover.means
        parts = []
        for halves, days in alike({day: _halves(mean) for day, mean in means.items()}):
            ends = [end for day in days for end in cover.seen.get(day, ())]
            low, high = int(halves // 2), int(-(-halves // 2))
            if not ends or min(ends) == max(ends):
                amount = f"{means[days[0]]:g}" if high else "none"
            else:
                amount = f"about {low}" if low == high else f"{low} or {high}"
                amount = amount if high else "seldom any"
            wider = high and ends and (min(ends), max(ends)) != (low, high)
            seen = f" ({range_in_words(min(ends), max(ends))})" if wider else ""
            parts.append(f"{amount} {days_in_words(days) or f'a {self.terms.unit}'}{seen}")
        parts += [] if cover.holiday is None else [f"{cover.holiday:g} on holidays"]
        what = codes_in_words(cover.codes, self.symbol)
        return f"{what[0].upper()}{what[1:]}: {'; '.join(parts)}."

    def _rhythm(self, rhythm: Rhythm) -> tuple[str, bool]:
        rows = [(key, share) for key, share in rhythm.shares]
        said = None
        if rhythm.measure == "stretches" and not self.symbol.noun:
            work, rest = (self._lengths(rows, state) for state in ("work", "rest"))
            said = work and rest and f"Work comes in stretches of {work}, and rest in {rest}."
        elif self.symbol.noun:
            said = None
        elif rhythm.measure == "runs" and len(self.common) > 1:
            runs = ((code, self._lengths(rows, code)) for code in self.common[:4])
            parts = [f"{code} for {days}" for code, days in runs if days]
            said = f"People stay on {'; on '.join(parts)}." if parts else None
        elif rhythm.measure == "successions" and len(self.common) > 1:
            said = self._successions(rows)
        elif rhythm.measure == "changes" and not self.symbol.noun:
            said = _weekends(rows)
        return said or _PLAINLY[rhythm.measure], bool(said)

    def _lengths(self, rows: list[tuple[tuple[str, ...], float]], held: str | None) -> str:
        """`2 to 4 days (at most 6)`: the middle four fifths of the runs."""
        ended, longest = defaultdict[int, float](float), 0
        for key, share in rows:
            if (
                len(key) == 4
                and key[2].isdecimal()
                and key[1] == (held or key[1]) != self.symbol.off
            ):
                goes_on = key[3] in (key[1], "goes on")
                ended[int(key[2])] += share * (not goes_on)
                longest = max(longest, int(key[2]) + goes_on)
        if not (total := sum(ended.values())):
            return ""
        below = {k: sum(s for n, s in ended.items() if n <= k) / total for k in sorted(ended)}
        low, high = (next(k for k, share in below.items() if share >= q) for q in (0.15, 0.85))
        days = f"{range_in_words(low, high)} {'day' if high == 1 else 'days'}"
        if high == self.levels.horizon:
            return f"{low} days or more" if low > 1 else "any length"
        return days + f" (at most {longest})" * (high < longest <= self.levels.horizon)

    def _successions(self, rows: list[tuple[tuple[str, ...], float]]) -> str | None:
        parts = []
        for code in self.common:
            after = {key[-1]: share for key, share in rows if key[1:-1] == (code,)}
            then = max(after, key=after.__getitem__, default=code)
            if then != code and after[then] >= 0.7 * sum(after.values()):
                parts.append(
                    f"after {code} comes {'a day off' if then == self.symbol.off else then}"
                )
        return f"Mostly, {'; '.join(parts[:4])}." if parts else None

    def _typical(self) -> str | None:
        """What most people work."""
        if not self.lines or self.symbol.noun:
            return None
        noun = self.symbol.axes[1 - self.terms.time] or "line"
        totals = [f"about {counted(round(self._median('shift')), 'shift')}"]
        for what in ("night", "weekend day", "hour"):
            totals += [counted(round(self._median(what)), what)] * (self._median(what) >= 0.5)
        words = totals[0] + (f", with {listed(totals[1:])}" if totals[1:] else "")
        return f"In four weeks without leave, most {plural(noun)} work {words}."

    def _total(self, line: Line, what: str) -> float:
        if what == "weekend day":
            return 4 * sum(line.weekdays.get(day, 0) for day in WEEKDAYS[5:])
        if what == "hour":
            return DAYS * (line.hours or 0)
        codes = self.symbol.nights if what == "night" else self.shares
        return DAYS * sum(line.duties.get(code, 0) for code in codes)

    def _median(self, what: str) -> float:
        if what not in self._medians:
            self._medians[what] = median(self._total(line, what) for line in self.lines)
        return self._medians[what]

    def people(self) -> Iterator[Entry]:
        for line in self.lines:
            parts = [*self._holders(line)] if self.symbol.noun else [*self._differences(line)]
            if self.symbol.noun:
                parts += [_cycle(line.cycle)] if line.cycle else []
            elif line.cycle and line.cycle != self._shared_cycle:
                parts.append(_cycle(line.cycle))
            elif not line.cycle and self._shared_cycle:
                parts.append("outside the rotation")
            english = "; ".join(parts) or "like the others"
            yield Entry(line.name, f"{english}.", line, bool(parts) or line.edited)

    def people_alike(self) -> Iterator[Entry]:
        """Those who differ, with one entry for all who do so in the same way."""
        groups: dict[str, list[Entry]] = defaultdict(list)
        for entry in (entry for entry in self.people() if entry.telling):
            groups[entry.english].append(entry)
        for first, *others in sorted(groups.values(), key=len):
            yield first._replace(number=listed_briefly([one.number for one in (first, *others)], 8))

    @cached_property
    def _shared_cycle(self) -> int:
        cycles = Counter(line.cycle for line in self.lines if line.cycle)
        return next((length for length, n in cycles.items() if 2 * n > len(self.lines) > 1), 0)

    def _rotation(self) -> str | None:
        length = 0 if self.symbol.noun else self._shared_cycle
        return f"Most keep {_cycle(length)}, each from their own place in it." if length else None

    def _holders(self, line: Line) -> Iterator[str]:
        held = Counter({name: s for name, s in line.duties.items() if name not in self.terms.idle})
        total = sum(held.values())
        yield listed_briefly(
            [f"{name} {share / total:.0%}" for name, share in held.most_common()], 6
        )

    def nevers(self, line: Line) -> tuple[list[str], list[str]]:
        """The codes and the weekdays that somebody never works, though the others often do."""
        codes = [
            code for code in self.shares if not line.duties.get(code) and self._is_expected(code)
        ]
        days = [day for day, share in line.weekdays.items() if not share and self._is_worked(day)]
        return codes, days

    def _differences(self, line: Line) -> Iterator[str]:
        own = Counter({code: line.duties.get(code, 0) for code in self.shares})
        load, (main, most) = sum(own.values()), (own.most_common(1) or [("", 0)])[0]
        if not load:
            yield "no shifts"
            return
        only = most > 0.85 * load and self.shares[main] < 0.7 * sum(self.shares.values())
        never, free = self.nevers(line)
        never = [code for code in self.common if code in never]
        silent = {"night"} if only or {*never} & {*self.symbol.nights} else set()
        silent |= {"weekend day"} if {*free} >= {*WEEKDAYS[5:]} else set()
        for what in ("shift", "hour", "night", "weekend day"):
            total, typical = self._total(line, what), self._median(what)
            differs = abs(total - typical) >= max(2, _DIFFERENT * typical) + (what != "shift")
            if (
                differs or (line.edited and what in ("shift", "night") and typical)
            ) and what not in silent:
                yield f"{'about ' * (what == 'shift')}{counted(round(total), what)}"
        if only:
            yield f"{'only' if most == load else 'nearly always'} {main}"
        elif never:
            yield f"never {listed(never, 'or')}"
        if free:
            yield f"never {days_in_words(free)}"

    def _is_expected(self, code: str) -> bool:
        typical = median(line.duties.get(code, 0) for line in self.lines)
        return typical * self._history >= _NO_ACCIDENT

    def _is_worked(self, day: str) -> bool:
        share = sum(line.weekdays.get(day, 0) for line in self.lines) / len(self.lines)
        return share * self._history / 7 * (2 if day in WEEKDAYS[5:] else 1) >= _NO_ACCIDENT


_PLAINLY = {
    "stretches": "Stretches of work and of rest keep their usual lengths.",
    "runs": "Runs of one code keep their usual lengths.",
    "successions": "Codes follow each other as often as they did.",
    "patterns": "Three days running follow the patterns of the past.",
    "changes": "Work starts, stops and changes on the usual weekdays.",
    "codes": "Each code keeps its share of the weekdays and of the weekends.",
}


def _halves(mean: float) -> int:
    """Twice a head count, which is odd only if it lies well between two small whole numbers."""
    return 2 * int(mean) + 1 if mean < 5 and 0.3 < mean % 1 < 0.7 else 2 * round(mean)


def _cycle(days: int) -> str:
    if days == 7:
        return "the same week every week"
    return f"a cycle of {counted(days // 7, 'week') if not days % 7 else counted(days, 'day')}"


def _weekends(rows: list[tuple[tuple[str, ...], float]]) -> str | None:
    days: dict[int, float] = defaultdict(float)
    for key, share in rows:
        days[key[1:3].count("work")] += share * (key[0] == "Sun")
    if not days[1] + days[2]:
        return None
    shares = zip((days[0], days[2], days[1]), ("free", "worked whole", "split"), strict=True)
    return f"Of weekends, {listed(f'{s:.0%} are {word}' for s, word in shares if s >= 0.005)}."
