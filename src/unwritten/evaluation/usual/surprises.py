"""What in a roster breaks no rule, but would surprise whoever knows the past."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.usual.expected import NEVER, Expected, deviance, history_of
from unwritten.evaluation.usual.grid import Grid, is_roster
from unwritten.evaluation.usual.rhythms import Outcomes, run_lengths
from unwritten.evaluation.usual.words import codes_in_words, range_in_words
from unwritten.evaluation.verdicts import Breach, Verdicts
from unwritten.evaluation.wording import counted, figure, listed_briefly
from unwritten.language.english.words import plural
from unwritten.language.nodes import RUNS, Fold, Node
from unwritten.language.rosters.saying import days_in_words, in_english
from unwritten.language.rosters.terms import DAY_KINDS, RosterTerms
from unwritten.language.trees import descendants
from unwritten.theory import Cover, Rule, Theory

_STRIKING = 8.0
"""The bits from which a count is named. Of a month's few hundred counts, chance takes one there."""

_TELLING = 3.0
"""That the past never showed something counts if chance would have shown it this often."""


class Surprise(NamedTuple):
    english: str
    cells: tuple[int, ...]
    bits: float


def surprises(verdicts: Verdicts, column: int) -> list[Surprise]:
    """The most surprising first. What a broken rule already says is left out."""
    theory, instance = verdicts.theory, verdicts.instance
    if theory.kind != "schedule" or not is_roster(instance):
        return []
    grid = Grid.of(instance, verdicts.examples, column).after(verdicts.before)
    said = [
        (theory.rules[b.rule].formula, b) for b in verdicts.breaches(column) if b.rule is not None
    ]
    found = []
    for usual in theory.usual:
        if breaches := _breaches(verdicts, usual.formula, column):
            said += ((usual.formula, breach) for breach in breaches)
            found.append(_exception(theory, grid, usual.formula, breaches, usual.weight))
    if theory.levels:
        strays = [cell for cell, example in verdicts.examples.strays if example == column]
        found += _Inspection(theory, grid, said, strays).all()
    return sorted(found, key=lambda surprise: -surprise.bits)


def place_name(grid: Grid, cells: Sequence[int], formula: Node) -> str:
    """`Ash, Mon 3 Mar to Sat 8 Mar`, or the days alone where the rule is about the whole team."""
    days, lines = np.nonzero(np.isin(grid.cells, cells))
    if not len(days):
        return "the whole period"
    folds = [node for node in descendants(formula) if isinstance(node, Fold)]
    first, last = days.min(), days.max()
    if any(fold.aggregate == "shortest_run" for fold in folds):
        # The cells on either side only show that the run ends.
        first, last = min(first + (len(days) > 2), last), max(last - 1, first)
    when = grid.days[last] if last - first < 2 else f"{grid.days[first]} to {grid.days[last]}"
    of_team = first == last and any(fold.aggregate != "all" for fold in folds)
    of_team &= not any(fold.aggregate in RUNS for fold in folds)
    people = list(dict.fromkeys(grid.lines[line] for line in lines))
    return when if of_team or len(people) > 2 else f"{' and '.join(people)}, {when}"


def _breaches(verdicts: Verdicts, formula: Node, column: int) -> list[Breach]:
    alone = Theory(verdicts.theory.signature, (Rule(formula),))
    try:
        judged = Verdicts(alone, verdicts.instance, verdicts.examples, verdicts.boundary)
    except (RuleError, TooLargeError):
        return []
    return [breach for breach in judged.breaches(column) if breach.rule is not None]


def _exception(
    theory: Theory, grid: Grid, formula: Node, breaches: list[Breach], bits: float
) -> Surprise:
    def place(breach: Breach) -> str:
        name = place_name(grid, breach.cells, formula)
        return f"{name} has {figure(breach.comparison[0])}" if breach.comparison else name

    places = _first_few([place(breach) for breach in breaches[:5]], len(breaches))
    english = f"Usually: {in_english(formula, theory.signature)} Not here: {places}."
    cells = sorted({cell for breach in breaches for cell in breach.cells})
    return Surprise(english, tuple(cells), _STRIKING + bits + np.log2(len(breaches)))


def _first_few(places: Sequence[str], total: int | None = None) -> str:
    hidden = (total or len(places)) - min(len(places), 4)
    return "; ".join(places[:4]) + (f"; and {hidden:,} more" if hidden else "")


class _Inspection:
    def __init__(
        self,
        theory: Theory,
        grid: Grid,
        said: Sequence[tuple[Node, Breach]],
        strays: Sequence[int],
    ) -> None:
        self.theory, self.levels, self.grid, self.said = theory, theory.levels, grid, said
        self.expected, self.terms = Expected(theory.levels, grid), RosterTerms(theory.signature)
        given = grid.instance.given
        self.closed: Array = np.zeros(len(grid.days), bool)
        if given is not None and given.open is not None:
            self.closed = given.open[:, 0][grid.cells].sum(axis=1) == 0
        self.spare = (grid.unknown & ~np.isin(grid.cells, strays)).sum(axis=1)
        """How many cells of each day are still to be filled in."""
        self.working = grid.works[grid.codes]
        self.history = history_of(theory)

    def all(self) -> Iterator[Surprise]:
        known = [line for line, own in enumerate(self.expected.own) if own]
        for cover in self.levels.covers:
            yield from self._cover(cover)
        for line in known:
            yield from self._new_duties(line)
        yield from self._long_runs()
        if self.grid.variable.noun:
            yield from self._shares_of_duties()
            return
        for line in known:
            yield from self._load(line)
        yield from self._new_successions()

    def _shares_of_duties(self) -> Iterator[Surprise]:
        """In a grid of names, whoever has far more or far fewer duties than usual."""
        grid, levels = self.grid, self.expected.duties.sum(axis=0)
        for code in np.flatnonzero(grid.works):
            count, level = int((grid.codes == code).sum()), levels[code]
            if (bits := deviance(count, level)) >= _STRIKING and level > NEVER:
                has = f"{grid.labels[code]} has {counted(count, 'duty', 'duties')}"
                english = f"{has}, where about {level:.0f} would be usual."
                yield self._surprise(english, grid.codes == code, bits)

    def _surprise(self, english: str, marks: Array, bits: Array | float) -> Surprise:
        return Surprise(english, tuple(sorted(self.grid.cells[marks].tolist())), float(bits))

    def _is_said(self, marks: Array) -> bool:
        """Whether a broken sentence names these cells, or some of them and no others."""
        cells = set(self.grid.cells[marks].tolist())
        return any(len(b.cells) > 1 and cells.issuperset(b.cells) for _, b in self.said)

    def _cover(self, cover: Cover) -> Iterator[Surprise]:
        grid, level = self.grid, self.expected.cover(cover)
        holding = grid.among(cover.codes)[grid.codes]
        heads, spare = holding.sum(axis=1), self.spare
        nearest = np.clip(np.nan_to_num(level), heads, heads + spare)
        bits = cover.weight * deviance(nearest, np.nan_to_num(level))
        ends = [cover.seen.get(day) or cover.seen.get("any") or (0, 10**9) for day in DAY_KINDS]
        low, high = np.array(ends)[grid.kinds].T
        nobody = (heads + spare == 0) & (low > 0)
        outside = (heads + spare < low) | (heads > high)
        odd = nobody | (outside & (bits >= _STRIKING)) | (bits >= 2 * _STRIKING)
        term = self.terms.heads(cover.codes)
        cells = [c for formula, b in self.said if term in descendants(formula) for c in b.cells]
        odd &= ~np.isnan(level) & ~self.closed & ~grid.holidays
        odd &= ~np.isin(grid.cells, cells).any(axis=1)
        what, people = codes_in_words(cover.codes, grid.variable.symbol), plural(self.terms.noun)
        for days in (np.flatnonzero(odd & nobody), np.flatnonzero(odd & ~nobody)):
            if not len(days):
                continue
            usual = range_in_words(low[days].min(), high[days].max())
            if nobody[days[0]]:
                places = listed_briefly([grid.days[day] for day in days], 4)
                english = f"Nobody is {what} on {places}. Such days always had {usual}."
            else:
                places = _first_few([f"{grid.days[day]} has {heads[day]}" for day in days])
                english = f"The number of {people} {what} was {usual} on such days: {places}."
            marks = np.zeros(holding.shape, bool)
            marks[days] = (holding | (heads < level)[:, None])[days]
            yield self._surprise(
                english, marks, max(bits[days].max(), _STRIKING + 4 * nobody[days[0]])
            )

    def _in_line(self, line: int, days: Array) -> Array:
        marks = np.zeros(self.grid.codes.shape, bool)
        marks[:, line] = days
        return marks

    def _new_duties(self, line: int) -> Iterator[Surprise]:
        grid, shares, name = self.grid, self.expected.shares, self.grid.lines[line]
        common = shares.mean(axis=0) * self.history >= _TELLING
        never = np.append((shares[line] == 0) & common, False) & grid.works
        if (days := never[grid.codes[:, line]]).any():
            codes = [grid.labels[code] for code in np.unique(grid.codes[days, line])]
            places = listed_briefly([grid.days[day] for day in np.flatnonzero(days)], 3)
            what = listed_briefly(codes, 4)
            who, duty = (what, name) if grid.variable.noun else (name, what)
            english = f"{who} never had {duty} before, and has it on {places}."
            yield self._surprise(
                english, self._in_line(line, days), deviance(1, NEVER) + np.log2(days.sum())
            )
        chance = self.expected.working
        others = np.nan_to_num(chance).mean(axis=1) * self.history / 7 >= _TELLING / 2
        if (days := (chance[:, line] == 0) & others & self.working[:, line]).any():
            weekdays = days_in_words([DAY_KINDS[kind] for kind in np.unique(grid.kinds[days])])
            places = listed_briefly([grid.days[day] for day in np.flatnonzero(days)], 3)
            english = f"{name} never worked {weekdays} before, and does on {places}."
            yield self._surprise(
                english, self._in_line(line, days), deviance(1, NEVER) + np.log2(days.sum())
            )

    def _load(self, line: int) -> Iterator[Surprise]:
        """The most striking of a person's totals, if any is."""
        grid, expected = self.grid, self.expected
        present, codes = expected.present[:, line], grid.codes[:, line]
        nights = grid.among(grid.variable.nights)
        weekend = present & grid.weekend
        totals = [
            ("shift", self.working[:, line], present, expected.duties[line] @ grid.works[:-1]),
            ("night", nights[codes], present, expected.duties[line] @ nights[:-1]),
            ("weekend day", self.working[:, line], weekend, expected.working[weekend, line].sum()),
        ]
        found = []
        for noun, marks, among, level in totals:
            count, days = (marks & among).sum(), among.sum()
            bits = deviance(count, level) + deviance(days - count, days - level)
            if level > NEVER and bits >= _STRIKING and abs(count - level) > 2:
                english = (
                    f"{grid.lines[line]} works {counted(int(count), noun)}, "
                    f"where about {level:.0f} would be usual."
                )
                marked = among & (marks if count > level else ~marks)
                found.append(self._surprise(english, self._in_line(line, marked), bits))
        yield from sorted(found, key=lambda surprise: -surprise.bits)[:1]

    def _longest(self, measure: str) -> dict[str, int]:
        longest: dict[str, int] = defaultdict(int)
        for rhythm in self.levels.rhythms:
            for key, _ in rhythm.shares if rhythm.measure == measure else ():
                if len(key) == 4 and key[2].isdecimal():
                    goes_on = key[3] in (key[1], "goes on")
                    longest[key[1]] = max(longest[key[1]], int(key[2]) + goes_on)
        return longest

    def _long_runs(self) -> Iterator[Surprise]:
        """Runs of work, and else of one code, that outlast the longest so far by two days."""
        grid, lead, horizon = self.grid, 2 * self.levels.horizon, self.levels.horizon
        codes, named = grid.with_lead(lead), np.zeros(grid.codes.shape, bool)
        of_codes = self._longest("runs")
        kinds = [(grid.works, self._longest("stretches")["work"], "")] * (not grid.variable.noun)
        # The longest of a few runs says little.
        often = self.expected.shares.sum(axis=0) * self.history >= 10 * _TELLING
        duties = (grid.labels[code] for code in np.flatnonzero(often & grid.works[:-1]))
        kinds += [(grid.among([code]), of_codes[code], code) for code in duties]
        for among, longest, code in kinds:
            if not 0 < longest <= horizon or not among[grid.codes].any():
                continue
            lengths = (run_lengths(among[codes]) * among[codes])[lead:]
            ends = (lengths >= longest + 2) & (np.diff(lengths, axis=0, append=0) < 0) & ~named
            for day, line in np.argwhere(ends).tolist():
                length, days = int(lengths[day, line]), np.arange(len(grid.days))
                marks = self._in_line(line, (days <= day) & (days > day - length))
                named |= marks
                who, what = (
                    (code, grid.lines[line]) if grid.variable.noun else (grid.lines[line], code)
                )
                english = (
                    f"{who} works {f'{what} on ' * bool(what)}{length} days running, up to "
                    f"{grid.days[day]}. The longest run so far was {longest}."
                )
                if not self._is_said(marks):
                    yield self._surprise(english, marks, deviance(length - longest, NEVER))

    def _new_successions(self) -> Iterator[Surprise]:
        grid, width = self.grid, self.grid.void + 1
        for rhythm in (r for r in self.levels.rhythms if r.measure == "successions" and r.shares):
            outcomes = Outcomes("successions", grid, self.levels.horizon)
            shares = outcomes.table(rhythm).reshape(width, width)
            chance = (
                np.outer(shares.sum(axis=1), shares.sum(axis=0)) * self.history * len(grid.lines)
            )
            never, found = ((shares == 0) & (chance >= _TELLING)).ravel(), outcomes.in_grid(grid)
            for outcome in np.unique(found[never[found]]).tolist():
                marks, places = np.zeros(found.shape, bool), []
                for day, line in np.argwhere(found == outcome).tolist():
                    pair = self._in_line(line, np.isin(np.arange(len(found)), (day - 1, day)))
                    if not self._is_said(pair) and (day or not self._starts_badly(line)):
                        marks |= pair
                        places.append(f"{grid.lines[line]}, {grid.days[day]}")
                _, first, then = outcomes.key(0, outcome)
                first, then = ("a day off" if c == grid.variable.off else c for c in (first, then))
                english = f"Nobody ever had {then} the day after {first}: {_first_few(places)}."
                bits = np.log2(chance.flat[outcome]) + _STRIKING / 2
                yield from [self._surprise(english, marks, bits)] if places else ()

    def _starts_badly(self, line: int) -> bool:
        return any(b.remark and self.grid.cells[0, line] in b.cells for _, b in self.said)
