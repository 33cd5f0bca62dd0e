"""The rules kept so far, and the greedy picking of more that pay for themselves."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import inf, log2
from typing import TypeAlias

from unwritten.evaluation.program import Batch
from unwritten.language.nodes import Node
from unwritten.learning.rules.bounding.naming import named_well
from unwritten.learning.rules.budget import Budget
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.sampling import solver
from unwritten.learning.rules.score.trial import Trial, Weighed
from unwritten.learning.rules.tidy import tidied
from unwritten.learning.rules.tolerance import PLAIN, exceptions_in_all

BASIC = 4.6
"""Sums and distinct values along lines cost no more than this. They leave the chains room."""

BEYOND_DOUBT = 3.0
"""Evidence of this many times the price needs no longer walk, and no wait for dearer rivals."""

MANY = 10
"""With more rules than this, a long walk for each would take too long."""

SIMPLEST = 3.6
"""Rules up to this cost are never mere consequences of a mined one."""

_TIERS = (SIMPLEST, PLAIN)
"""Measures up to these costs get a turn first. What they explain, the others need not."""

_CLEAR = 8.5
"""The library's measures up to this cost get a turn before mining. Dearer ones wait for it."""

_CLOSE = 0.3
"""Evidence of this share of the price may grow enough on a longer walk."""

_CELLS_ENOUGH = 4_000
"""Beyond this, a step by line changes so many cells that fewer steps give the same evidence."""

_AMPLE = 400

Mine: TypeAlias = Callable[[Sequence[Batch], bool], list[Measure]]


class Selection:
    """`trial.rules` are the rules so far. Those that it starts with are settled, and stay."""

    def __init__(
        self, trial: Trial, dropped: Sequence[Node], progress: Callable[[str], None], budget: Budget
    ) -> None:
        self.budget = budget
        self.trial, self._dropped, self._progress = trial, set(dropped), progress
        self.kept: dict[Candidate, Weighed] = {}
        self.picked: dict[Candidate, Weighed] = {}
        """Each rule as it was weighed when it was picked, in that order."""
        self.runners_up: dict[Measure, list[Weighed]] = {}
        self.rivals: dict[Candidate, float] = {}
        """Every candidate that has paid at some point, with its rank then."""
        self.near_misses: list[Weighed] = []
        """No rules, but the null samples keep them."""
        self._refused: set[Node] = set()
        # Few examples tell only against null samples that have come a long way.
        few = sum(walk.sample.weight for walk in trial.walks) < 8
        cells = sum(walk.sample.instance.size if walk.by_line else 1 for walk in trial.walks)
        far = round(100 * min(1, _CELLS_ENOUGH / cells) ** 0.5)
        self.short_walk = max(len(walk.moves) for walk in trial.walks) + (far if few else 0)
        self.long_walk = self.short_walk + (far if few else 24)

    def pick_plain(self, measures: Sequence[Measure]) -> None:
        """Keep the simple rules that are beyond doubt."""
        for limit in _TIERS:
            self._sweep([m for m in measures if m.cost <= limit], self.short_walk, limit)
        self._suppose_near_misses()

    def pick(self, measures: Sequence[Measure]) -> None:
        """Keep rules until no other pays."""
        while not self.budget.spent and (
            self._sweep(measures, self.long_walk)
            or self._second_look(measures)
            or self._consult(measures)
        ):
            pass

    def pick_clear(self, measures: Sequence[Measure]) -> None:
        """Keep the rules of any kind that are short and beyond doubt."""
        self._sweep([m for m in measures if m.cost <= _CLEAR], self.long_walk, _CLEAR)

    def pick_mined(self, mine: Mine, earlier: Sequence[Candidate]) -> bool:
        """Keep the rule that gives most for its length, and mine again, until none is clear.

        The `earlier` rules are taken back, and compete. True if a mined rule is kept.
        """
        before, earlier = (self.trial, self.kept, self.picked), list(earlier)
        self.trial = self.without(*earlier)
        self.kept = {rule: one for rule, one in self.kept.items() if rule not in earlier}
        self.picked, known = dict(self.picked), {*self.kept, *earlier}
        self.trial.walk_on(self.long_walk if earlier else 0)
        mined: list[Weighed] | None = None
        while not self.budget.spent:
            fresh = mined is None
            mined = (
                self._mined(mine)
                if mined is None
                else self._clear(m.candidate.measure for m in mined)
            )
            clear = [*(one for one in map(self.trial.weigh, earlier) if one.pays), *mined]
            best = max(clear, key=_worth, default=None)
            if best is None and fresh:
                break
            if best is None or not (fresh or best.candidate in earlier):
                mined = None  # What is left may be mere shadows of a rule that is yet to be mined.
                continue
            earlier = [rule for rule in earlier if rule is not best.candidate]
            if self.admits(best):
                self.keep(best)
                self.trial.advance(self.long_walk)
        if known.issuperset(self.kept):
            self.trial, self.kept, self.picked = before
            return False
        for rule in earlier if self.budget.spent else ():
            self.keep(self.trial.weigh(rule))
        return True

    def _mined(self, mine: Mine) -> list[Weighed]:
        self.report("mining relations")
        self.trial.advance(self.long_walk)
        if solver.is_needed(self.trial):
            self.trial = solver.resampled(self.trial)
        nulls = [walk.nulls for walk in self.trial.walks]
        return self._clear(mine(nulls, False)) or self._clear(mine(nulls, True))

    def _clear(self, measures: Iterable[Measure]) -> list[Weighed]:
        paying = (one for one in map(self._best, measures) if one)
        return [one for one in paying if not self.trial.bites_at_one_end(one.candidate)]

    def keep(self, weighed: Weighed) -> None:
        self.kept[weighed.candidate] = self.picked[weighed.candidate] = weighed
        self.trial = self.trial.under([*self.trial.rules, weighed.candidate])

    def drop(self, rule: Candidate, walked: Trial | None = None) -> None:
        """For good. `walked` is a trial under the other rules, if there is one already."""
        del self.kept[rule]
        self._refused.add(rule.formula)
        self.trial = walked or self.without(rule)

    def without(self, *rules: Candidate) -> Trial:
        return self.trial.under([other for other in self.trial.rules if other not in rules])

    def reconsider(self, rule: Candidate) -> None:
        """Let a rule that was dropped for want of evidence be kept after all."""
        self._refused.discard(rule.formula)

    def is_refused(self, candidate: Candidate) -> bool:
        if self._dropped and tidied(candidate.formula) in self._dropped:
            return True
        return candidate.formula in self._refused

    def admits(self, weighed: Weighed) -> bool:
        """Whether all examples agree, not just the sample. If not, the measure is fitted anew."""
        bounds, candidate = self.trial.bounds, weighed.candidate
        if not weighed.allowed or self.is_refused(candidate):
            return False
        if all(len(s.chosen) == len(s.instance.solutions) for s in bounds.samples):
            return True
        wrong = set(exceptions_in_all(candidate).units)
        if wrong:
            wrong.update(*(exceptions_in_all(rule).units for rule in self.kept))
        if len(wrong) > bounds.tolerance.budget:
            self._refused.add(candidate.formula)
            bounds.forget(candidate.measure)
        return len(wrong) <= bounds.tolerance.budget

    def report(self, doing: str) -> None:
        self._progress(f"{len(self.kept)} rules so far; {doing}")

    def _sweep(self, measures: Sequence[Measure], steps: int, limit: float = inf) -> bool:
        """Lazy greedy: a measure is weighed again only when it comes to the top."""
        self.trial.advance(steps)
        self.report(f"weighing {len(measures):,} measures")
        before, order = len(self.kept), count()
        worth_a_look = _CLOSE * 2 if limit == inf else BEYOND_DOUBT
        queue: list[tuple[float, int, Measure, int, Weighed | None]] = []

        def enqueue(rank: float, measure: Measure, best: Weighed | None) -> None:
            heapq.heappush(queue, (-rank, next(order), measure, len(self.kept), best))

        def offer(measure: Measure) -> None:
            bits, price = self.trial.promise(measure)
            self.runners_up.pop(measure, None)
            if bits > price * worth_a_look or (bits and price < 2):
                enqueue(_rank(bits, measure.cost), measure, None)

        for measure in self.budget.within(measures):
            offer(measure)
        while queue and not self.budget.overdrawn:
            _, _, measure, rules_then, best = heapq.heappop(queue)
            if rules_then != len(self.kept):
                offer(measure)
            elif best is None:
                best = self._best(measure)
                if best and (limit == inf or _is_clear(best, limit)):
                    enqueue(self.rivals[best.candidate], measure, best)
            else:
                if self.admits(best):
                    self.keep(best)
                    weak = best.bits < 10 * best.price and len(self.kept) <= MANY
                    self.trial.advance(steps if weak else self.short_walk)
                offer(measure)
        return len(self.kept) > before

    def _best(self, measure: Measure) -> Weighed | None:
        weighed = self.trial.weigh_all(measure)
        weighed = [one for one in weighed if one.bits and not self.is_refused(one.candidate)]
        self.runners_up[measure] = weighed
        if best := best_named([one for one in weighed if one.pays]):
            self.rivals[best.candidate] = _rank(best.bits, best.candidate.length)
        return best

    def _suppose_near_misses(self) -> None:
        """Suppose a plain rule that only a slip contradicts, lest contrived ones mimic it."""
        found = [one for weighed in self.runners_up.values() for one in weighed if not one.allowed]
        exact = [one for one in found if one.candidate.relation in (None, "==")]
        for one in heapq.nlargest(MANY, exact, lambda one: _rank(one.bits, one.candidate.length)):
            if _is_clear(weighed := self.trial.weigh(one.candidate), PLAIN):
                self.near_misses.append(weighed)
                self.trial = self.trial.under([*self.trial.rules, one.candidate])
                self.trial.advance(self.short_walk)

    def _second_look(self, measures: Sequence[Measure]) -> bool:
        """Walk on for the sake of the close calls. The plain measures gain by it too."""
        close = {
            measure
            for measure, weighed in self.runners_up.items()
            if any(one.allowed and one.bits > _CLOSE * one.price for one in weighed)
        }
        again = [measure for measure in measures if measure in close or measure.cost <= PLAIN]
        return bool(close) and self._sweep(again, 3 * self.long_walk)

    def _consult(self, measures: Sequence[Measure]) -> bool:
        """Where the walk is stuck, see what the solver's null samples have to say."""
        if not solver.is_needed(self.trial):
            return False
        self.report("asking the solver for null samples")
        self.trial = solver.resampled(self.trial)
        return self._sweep(measures, self.short_walk)


def best_named(weighed: Sequence[Weighed]) -> Weighed | None:
    """The first or, of equal parameters, the one whose name fits the rule best."""
    tied = (one for one in weighed if one.gain >= weighed[0].gain - 1e-6)
    return max(tied, key=lambda one: named_well(one.candidate), default=None)


def _worth(weighed: Weighed) -> float:
    """Evidence is known only roughly, so much more of it is needed to make up for more length."""
    return min(weighed.bits, _AMPLE) / weighed.candidate.length**2


def _rank(bits: float, length: float) -> float:
    """Among rules that pay well, the simpler goes first: two bits count as double evidence."""
    return log2(min(bits, _AMPLE)) - length / 2


def _is_clear(weighed: Weighed, limit: float) -> bool:
    candidate, length = weighed.candidate, weighed.candidate.length
    if weighed.exceptions.places and candidate.relation in ("<=", ">=") and not candidate.given:
        return False  # It may be a mere tendency, and use up what is tolerated.
    if limit > PLAIN:
        return weighed.bits > BEYOND_DOUBT * weighed.price and length <= limit + 1
    return weighed.bits > BEYOND_DOUBT * length and length <= 3 + min(limit, BASIC)
