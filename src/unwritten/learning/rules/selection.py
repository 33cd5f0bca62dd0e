"""Choose the rules that pay for themselves: pick greedily, then retest each against the others."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from math import inf, log2

from unwritten.language.nodes import Logic, Node, Not
from unwritten.learning.rules import consulting
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.evidence import pile_up
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.naming import named_well
from unwritten.learning.rules.supplied import is_within_reach, limits
from unwritten.learning.rules.tidy import tidied
from unwritten.learning.rules.tolerance import PLAIN, exceptions_in_all
from unwritten.learning.rules.trial import Trial, Weighed

_TIERS = (3.6, PLAIN)
"""Measures up to these costs get a turn first. What they explain, the others need not."""

_BEYOND_DOUBT = 3.0
"""Evidence of this many times the price needs no longer walk, and no wait for dearer rivals."""

_CLOSE = 0.3
"""Evidence of this share of the price may grow enough on a longer walk."""

_LEAVES_ROOM = 4.6
_SIMPLE = 7.0
_CELLS_ENOUGH = 4_000
"""Beyond this, a step by line changes so many cells that fewer steps give the same evidence."""

_AMPLE = 400
_MOST_RIVALS = 12
_MOST_PATTERNS = 10
_ROUNDS = 3


class Selection:
    """`trial.rules` are the rules so far. Those that it starts with are settled, and stay."""

    def __init__(
        self, trial: Trial, dropped: Sequence[Node], progress: Callable[[str], None]
    ) -> None:
        self.trial, self.dropped, self.progress = trial, set(dropped), progress
        self.kept: dict[Candidate, Weighed] = {}
        self.runners_up: dict[Measure, list[Weighed]] = {}
        self._refused: set[Node] = set()
        self._tested: set[Candidate] = set()
        weight = sum(walk.sample.weight for walk in trial.walks)
        # Few examples tell only against foils that have come a long way.
        every_move = max(len(walk.moves) for walk in trial.walks)
        cells = sum(walk.sample.instance.size if walk.by_line else 1 for walk in trial.walks)
        far = round(100 * min(1, _CELLS_ENOUGH / cells) ** 0.5)
        self._short = every_move + (0 if weight >= 8 else far)
        self._long = self._short + (24 if weight >= 8 else far)
        self._rivals: dict[Candidate, float] = {}
        self._supplied: dict[Candidate, float] = {}
        self.near_misses: list[Weighed] = []
        self.possible_limits: list[Candidate] = []
        """For the columns of side tables that no rule explains, the likeliest meaning."""

    def choose(self, measures: Sequence[Measure]) -> None:
        self._explain_columns(measures)
        for limit in _TIERS:
            self._sweep([m for m in measures if m.cost <= limit], self._short, limit)
        self._suppose_near_misses()
        for _ in range(_ROUNDS):
            while (
                self._sweep(measures, self._long) or self._second_look() or self._consult(measures)
            ):
                pass
            if not self._retest():
                break
        self._close_other_sides()

    def _suppose_near_misses(self) -> None:
        """Foils keep a plain rule that only a slip contradicts, lest contrived ones mimic it."""
        found = [one for weighed in self.runners_up.values() for one in weighed if not one.allowed]
        exact = [one for one in found if one.candidate.relation in (None, "==")]
        for one in sorted(exact, key=lambda one: -_rank(one.bits, one.candidate.length))[
            :_MOST_RIVALS
        ]:
            weighed = self.trial.weigh(one.candidate)
            if _clear(weighed, PLAIN) and not self._is_refused(one.candidate):
                self.near_misses.append(weighed)
                self.trial = self.trial.under([*self.trial.rules, one.candidate])
                self.trial.advance(self._short)

    def _close_other_sides(self) -> None:
        """A number that was supplied, is unused, and fits the open side of a rule belongs there."""
        bounds = self.trial.bounds
        for rule in [*self.kept]:
            sides = {other.relation for other in self.kept if other.measure == rule.measure}
            for candidate in bounds.candidates(rule.measure) if sides < {"<=", ">="} else ():
                side, unused = candidate.relation, candidate.given in self.trial.prices.unused
                if unused and side in {"<=", ">="} - sides and is_within_reach(candidate):
                    weighed = self.trial.weigh(candidate)
                    if (
                        weighed.allowed
                        and not self._is_refused(candidate)
                        and self._holds(candidate)
                    ):
                        self._keep(replace(weighed, price=min(weighed.price, weighed.bits)))
                        break

    def _explain_columns(self, measures: Sequence[Measure]) -> None:
        """Each column of a side table limits one thing, and each thing has one limit a side."""
        bounds, taken, unruled = self.trial.bounds, set[object](), self.trial
        for column, measure, relation, gain in limits(bounds, measures):
            sides = {(measure, side) for side in ("<=", ">=") if relation in (side, "==")}
            if column in taken or column not in self.trial.prices.unused or sides & taken:
                continue
            for candidate in bounds.candidates(measure):
                if (candidate.given, candidate.relation) == (column, relation):
                    weighed = self.trial.weigh(candidate)
                    if weighed.allowed and not self._is_refused(candidate):
                        taken |= {column, *sides}
                        telling = named_well(candidate) > 0 or unruled.weigh(candidate).chance >= 1
                        if gain > 0 and telling and self._holds(candidate):
                            self._supplied[candidate] = gain
                            self._keep(weighed)
                        else:
                            self.possible_limits.append(candidate)
                        break

    def _sweep(self, measures: Sequence[Measure], steps: int, limit: float = inf) -> bool:
        """Lazy greedy: a measure is weighed again only when it comes to the top."""
        self.trial.advance(steps)
        self.progress(f"{len(self.kept)} rules so far; weighing {len(measures):,} measures")
        before, order = len(self.kept), count()
        queue: list[tuple[float, int, Measure, int, Weighed | None]] = []

        def offer(measure: Measure) -> None:
            bits, price = self.trial.promise(measure)
            self.runners_up.pop(measure, None)
            if bits > price * (_CLOSE * 2 if limit == inf else _BEYOND_DOUBT) or (
                bits and price < 2
            ):
                heapq.heappush(
                    queue, (-_rank(bits, measure.cost), next(order), measure, len(self.kept), None)
                )

        for measure in measures:
            offer(measure)
        while queue:
            _, _, measure, rules, best = heapq.heappop(queue)
            if rules != len(self.kept):
                offer(measure)
            elif best is None:
                best = self._best(measure)
                if best and (limit == inf or _clear(best, limit)):
                    rank = _rank(best.bits, best.candidate.length)
                    heapq.heappush(queue, (-rank, next(order), measure, rules, best))
            else:
                if self._holds(best.candidate):
                    self._keep(best)
                    weak = best.bits < 10 * best.price and len(self.kept) <= _MOST_PATTERNS
                    self.trial.advance(steps if weak else self._short)
                offer(measure)
        return len(self.kept) > before

    def _best(self, measure: Measure, trial: Trial | None = None) -> Weighed | None:
        weighed = (trial or self.trial).weigh_all(measure)
        weighed = [one for one in weighed if one.bits and not self._is_refused(one.candidate)]
        self.runners_up[measure] = weighed
        best = _best_named([one for one in weighed if one.pays])
        if best:
            self._rivals[best.candidate] = _rank(best.bits, best.candidate.length)
        return best

    def _is_refused(self, candidate: Candidate) -> bool:
        if self.dropped and tidied(candidate.formula) in self.dropped:
            return True
        return candidate.formula in self._refused

    def _holds(self, candidate: Candidate) -> bool:
        """Whether all examples agree, not just the sample. If not, the measure is fitted anew."""
        bounds = self.trial.bounds
        if all(len(s.chosen) == len(s.instance.solutions) for s in bounds.samples):
            return True
        wrong = set(exceptions_in_all(candidate).units)
        if wrong:
            wrong.update(*(exceptions_in_all(rule).units for rule in self.kept))
        if len(wrong) > bounds.tolerance.budget:
            self._refused.add(candidate.formula)
            bounds.forget(candidate.measure)
        return len(wrong) <= bounds.tolerance.budget

    def _keep(self, weighed: Weighed) -> None:
        self.kept[weighed.candidate] = weighed
        self._tested = {weighed.candidate}
        self.trial = self.trial.under([*self.trial.rules, weighed.candidate])

    def _second_look(self) -> bool:
        """Walk on for the sake of the close calls."""
        close = [
            measure
            for measure, weighed in self.runners_up.items()
            if any(one.allowed and one.bits > _CLOSE * one.price for one in weighed)
        ]
        return bool(close) and self._sweep(close, 3 * self._long)

    def _consult(self, measures: Sequence[Measure]) -> bool:
        """Where the walk is stuck, see what the solver's foils have to say."""
        if not consulting.is_needed(self.trial):
            return False
        self.progress(f"{len(self.kept)} rules so far; asking the solver for foils")
        self.trial = consulting.with_solver_foils(self.trial)
        return self._sweep(measures, self._short)

    def _retest(self) -> bool:
        """Hold each rule against foils of the others, the dearest first. True if any changed."""
        changed = False
        patterns = {rule for rule in self.kept if isinstance(rule.measure.term, Logic)}
        # Patterns of different codes cannot imply one another, and each test takes a walk.
        tested = self.kept.keys() - (patterns if len(patterns) > _MOST_PATTERNS else ())
        # With no solver to fall back on, a strong rule must not be tested beside its own
        # consequences, which would hold the chains in. Those are cheaper, and so go first.
        sign = 1 if consulting.is_out_of_reach(self.trial) else -1
        for rule in sorted((r for r in self.kept if r in tested), key=lambda r: sign * r.length):
            self.progress(f"{len(self.kept)} rules so far; testing each against the others")
            trial = self.trial.under([other for other in self.trial.rules if other is not rule])
            supposed = {w.candidate for w in self.near_misses if rule.measure.cost <= PLAIN}
            rest = [other for other in trial.rules if other not in supposed]
            weighed = self._retried(rule, trial.under(rest) if supposed else trial)
            if weighed and weighed.candidate is rule:
                self.kept[rule] = weighed
                continue
            del self.kept[rule]
            self._refused.add(rule.formula)
            self.trial, changed = trial, True
            if weighed:
                self._keep(weighed)
        return changed

    def _retried(self, rule: Candidate, trial: Trial) -> Weighed | None:
        """The rule, or a better bound on the same side of its measure, if either still pays."""
        fresh = (
            rule in self._tested
            and rule not in self._supplied
            and rule.measure.cost <= _LEAVES_ROOM
        )
        if fresh and self.kept[rule].bits > _BEYOND_DOUBT * self.kept[rule].price:
            return self.kept[rule]
        if rule in self._supplied:
            trial.walk_on(self._short)
            weighed = trial.weigh(rule)
            return replace(weighed, bits=weighed.bits + self._supplied[rule], price=0)
        for steps in (self._short, self._long - self._short, self._long):
            trial.walk_on(steps)
            weighed = trial.weigh(rule)
            if weighed.bits > _BEYOND_DOUBT * max(weighed.price, rule.length / 2):
                break
        if (
            not weighed.pays
            and weighed.chance
            and rule.length <= _SIMPLE
            and _is_sure(self.kept[rule])
        ):
            # The others do not imply it, and it is the chains that are slow.
            weighed = replace(self.kept[rule], chance=weighed.chance)
        if not weighed.pays and consulting.is_possible(trial):
            weighed = max(weighed, consulting.with_solver_foils(trial).weigh(rule), key=_gain)
            if not weighed.pays and _is_sure(self.kept[rule]):
                weighed = consulting.with_solver_foils(trial, Not(rule.formula)).weigh(rule)
        elif not weighed.pays and consulting.is_out_of_reach(trial) and _is_sure(self.kept[rule]):
            # Only the rules that leave the chains room to move can show that it is needless.
            loose = trial.under([r for r in trial.rules if r.measure.cost <= _LEAVES_ROOM])
            loose.walk_on(self._short)
            weighed = self.kept[rule] if loose.weigh(rule).chance else weighed
        return self._better(weighed, trial) or (weighed if weighed.pays else None)

    def _better(self, weighed: Weighed, trial: Trial) -> Weighed | None:
        """Another bound for the same quantity, or a simpler rule that rejects as much."""
        rule = weighed.candidate
        same_side = (one for one in trial.weigh_all(rule.measure) if one.gain > weighed.gain + 1)
        found = [one for one in same_side if one.candidate.relation == rule.relation]
        simpler = [rival for rival in self._rivals if rival.length < rule.length]
        sharing = [rival for rival in self._rivals if rule.given and rival.given == rule.given]
        for rival in (*sorted(simpler, key=self._rivals.__getitem__)[-_MOST_RIVALS:], *sharing):
            if rival.measure != rule.measure and rival not in trial.rules:
                other = trial.weigh(rival)
                if other.bits - rival.length > weighed.bits - rule.length + 1:
                    found.append(other)
        found = [one for one in found if one.pays and not self._is_refused(one.candidate)]
        best = _best_named(sorted(found, key=_gain, reverse=True))
        return best if best and self._holds(best.candidate) else None


def _best_named(weighed: Sequence[Weighed]) -> Weighed | None:
    """The first or, of equal parameters, the one whose name fits the rule best."""
    tied = (one for one in weighed if one.gain >= weighed[0].gain - 1e-6)
    return max(tied, key=lambda one: named_well(one.candidate), default=None)


def _gain(weighed: Weighed) -> float:
    return weighed.gain


def _rank(bits: float, length: float) -> float:
    """Among rules that pay well, the simpler goes first: two bits count as double evidence."""
    return log2(min(bits, _AMPLE)) - length / 2


def _clear(weighed: Weighed, limit: float) -> bool:
    length = weighed.candidate.length
    return weighed.bits > _BEYOND_DOUBT * length and length <= 3 + min(limit, _LEAVES_ROOM)


def _is_sure(weighed: Weighed) -> bool:
    """Whether it is too exact and too well supported to be the shadow of another rule."""
    return min(weighed.bits, pile_up(weighed.candidate) / 4) > _BEYOND_DOUBT * weighed.price
