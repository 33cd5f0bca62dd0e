"""Local moves on a draft, each kept only if it shortens the description."""

from collections.abc import Iterator
from itertools import permutations
from math import log

from unwritten.learning.preferences.search.catalogue import Catalogue, catalogue_of, stock_planes
from unwritten.learning.preferences.search.draft import Draft, Side, Vote, cheapest, rows_where
from unwritten.learning.preferences.search.growing import grow_terms
from unwritten.learning.preferences.search.rows import Rows
from unwritten.learning.preferences.search.sets import best_set, telling_sets
from unwritten.learning.preferences.search.space import Cut, Space
from unwritten.learning.preferences.search.tilting import Tilt

HEAVIEST = 4
ALIKE = 0.85
"""The share of rows on which two cuts must agree before one is tried in place of the other."""


class Climber:
    """Improves drafts over one space, and remembers the fits that it has already made."""

    def __init__(self, space: Space, stock: Catalogue | None = None):
        self.space = space
        self.stock = stock or stock_planes(space)
        self.flags = [*space.flags, *telling_sets(space)]
        self.effort = 0
        """The planes fitted and stocks scanned so far: a clock that is the same on any machine."""
        self._tilted: dict[tuple[Rows, Rows, tuple[int, ...]], Cut] = {}
        self._scanned: dict[tuple[Rows, Rows], list[Side]] = {}
        self._grown: dict[tuple[Rows, Rows], list[tuple[Side, ...]]] = {}

    def climb(self, draft: Draft, signs: tuple[int, ...] = (1, -1)) -> Draft:
        """Apply every kind of move until none helps; new terms take their weights from `signs`."""
        draft = self.settle(draft)
        while True:
            better = self.settle(self.rewrite_literals(draft))
            better = cheapest([better, *self.with_new_term(better, signs)])
            if not better.beats(draft):
                return draft
            draft = self.settle(better)

    def settle(self, draft: Draft) -> Draft:
        """Refit the planes and prune, for as long as that gains much."""
        while True:
            better = prune(self.tilt(draft, draft.cuts))
            if better.cost > draft.cost - 2:
                return better
            draft = better

    def tilt(self, draft: Draft, cuts: list[Cut]) -> Draft:
        for cut in cuts:
            if cut in draft.cuts:
                fitted, same_way = self._fitted(draft, cut)
                if fitted is not cut:
                    draft = cheapest([draft, draft.with_cut(cut, fitted, same_way)])
        return draft

    def _fitted(self, draft: Draft, cut: Cut) -> Side:
        """The plane, or the set of labels, that does best in the place of this one."""
        space = self.space
        if cut.flag and cut.flag.columns[0] not in space.families:
            return cut, True
        raises, lowers = draft.swayed_by(cut)
        if (raises | lowers).bit_count() < 4:
            return cut, True
        if cut.flag:
            family = space.families[cut.flag.columns[0]]
            return best_set(space, family, raises, lowers, draft.rates())
        key = raises, lowers, cut.support
        if key not in self._tilted:
            self.effort += 2
            tilt = Tilt(space, raises, lowers, draft.rates())
            self._tilted[key] = tilt.best([cut, *space.likenesses(cut)])
        return self._tilted[key], True

    def rewrite_literals(self, draft: Draft) -> Draft:
        """Add to each term the literal that helps most, or put one in place of each it has."""
        for position in range(len(draft.votes)):
            for place in range(-1, len(draft.votes[position].sides)):
                vote = draft.votes[position]
                if place < len(vote.sides):
                    stem = vote if place < 0 else vote.without(vote.sides[place][0])
                    draft = cheapest([draft, *self._completions(draft, position, stem)])
        return draft

    def _completions(self, draft: Draft, position: int, stem: Vote) -> Iterator[Draft]:
        rows = rows_where(stem.sides, draft.swayed_by_vote(position))
        good, bad = rows & self.space.good, rows & ~self.space.good
        low, high = draft.rates()
        sign = 1 if stem.weight > 0 else -1

        def best_in(catalogue: Catalogue) -> list[Side]:
            saved = catalogue.counts(good) * log(high / low)
            saved += catalogue.counts(bad) * log((1 - high) / (1 - low))
            return [side for side, _ in catalogue.best(sign * saved, 1)]

        key = (good, bad) if sign > 0 else (bad, good)
        if key not in self._scanned:
            self.effort += 1
            self._scanned[key] = best_in(self.stock)
        for side in best_in(self._at_hand(draft)) + self._scanned[key]:
            trial = draft.with_vote(position, stem.adding(side))
            # A stock plane is rough, so one that comes close is fitted before it is judged.
            close = trial.cost < draft.cost + side[0].cost + 0.02 * rows.bit_count()
            yield self.tilt(trial, [side[0]]) if close and side[0] not in draft.cuts else trial

    def with_forced_literal(self, draft: Draft, position: int) -> Draft:
        """One term narrowed by a plane that splits its rows well, whether or not that pays yet."""
        vote = draft.votes[position]
        rows = rows_where(vote.sides, draft.swayed_by_vote(position))
        aim = self.space.good if vote.weight > 0 else ~self.space.good
        terms = grow_terms(self.space, [self.stock], rows & aim, rows & ~aim, beam=1)
        self.effort += len(terms)
        trial = draft.with_vote(position, vote.adding(terms[0][0])) if terms else draft
        return self.tilt(self.tilt(trial, trial.cuts[::-1]), trial.cuts)

    def _at_hand(self, draft: Draft) -> Catalogue:
        return catalogue_of(self.space, self.flags, draft.cuts)

    def with_new_term(self, draft: Draft, signs: tuple[int, ...]) -> Iterator[Draft]:
        """For each sign, the draft with the best term for the rows that are one vote short."""
        for sign in signs:
            key = wanted, unwanted = _one_vote_off(draft, sign)
            if key not in self._grown:
                self._grown[key] = grow_terms(
                    self.space, [self._at_hand(draft), self.stock], wanted, unwanted, beam=2
                )
                self.effort += 2 * len(self._grown[key])
            if self._grown[key]:
                trial = cheapest(
                    Draft(self.space, (*draft.votes, Vote(sides, sign)))
                    for sides in self._grown[key]
                )
                for _ in range(2):
                    trial = self.tilt(trial, [cut for cut in trial.cuts if cut not in draft.cuts])
                yield prune(trial)

    def cover(self, cuts: list[Cut], sign: int) -> Draft:
        """A disjunction built afresh from the given cuts and the flags."""
        catalogue = catalogue_of(self.space, self.flags, cuts)
        draft = best = Draft(self.space, ())
        left = self.space.everything
        aim = self.space.good if sign > 0 else ~self.space.good
        while draft.cost < best.cost + 30:
            terms = grow_terms(self.space, [catalogue], left & aim, left & ~aim, beam=6)
            self.effort += len(terms)
            if not terms:
                break
            sides = max(terms, key=lambda sides: _purity(rows_where(sides, left), aim))
            draft = Draft(self.space, (*draft.votes, Vote(sides, sign)))
            left &= ~rows_where(sides, left)
            best = cheapest([best, draft])
        return prune(best)


def _purity(rows: Rows, aim: Rows) -> int:
    """Wanted rows less twice the unwanted: a later term can add rows, but cannot take any back."""
    return 3 * (rows & aim).bit_count() - 2 * rows.bit_count()


def _one_vote_off(draft: Draft, sign: int) -> tuple[Rows, Rows]:
    """The rows that a new term would turn: those that it should, and those that it should not."""
    space, levels, need = draft.space, draft.levels, draft.need
    if not draft.votes:
        rows = space.everything
    elif sign > 0:
        rows = levels[max(need - 1, 0)] & ~levels[need]
    else:
        rows = levels[need] & ~levels[min(need + 1, len(levels) - 1)]
    aim = space.good if sign > 0 else ~space.good
    return rows & aim, rows & ~aim


def prune(draft: Draft) -> Draft:
    """Drop terms, literals and cuts, merge like cuts and reweigh, while any of it helps."""
    while True:
        before = draft
        for position in reversed(range(len(draft.votes))):
            draft = cheapest([draft, *_simpler_votes(draft, position)])
        for cut in draft.cuts:
            if sum(cut is other for vote in draft.votes for other, _ in vote.sides) > 1:
                shorn = Draft(draft.space, (vote.without(cut) for vote in draft.votes))
                draft = cheapest([draft, shorn])
        for old, new in permutations(draft.cuts, 2):
            apart = (old.rows ^ new.rows).bit_count() / draft.space.size
            if max(apart, 1 - apart) > ALIKE and old in draft.cuts:
                draft = cheapest([draft, draft.with_cut(old, new, same_way=apart < 0.5)])
        if not draft.beats(before):
            return draft


def _simpler_votes(draft: Draft, position: int) -> Iterator[Draft]:
    vote = draft.votes[position]
    yield draft.with_vote(position)
    for cut, holds in vote.sides:
        if len(vote.sides) > 1:
            yield draft.with_vote(position, vote.without(cut))
        else:
            yield draft.with_vote(position, Vote(((cut, not holds),), -vote.weight))
    for weight in (vote.weight - 1, vote.weight + 1):
        if 0 < abs(weight) <= HEAVIEST:
            yield draft.with_vote(position, Vote(vote.sides, weight))
