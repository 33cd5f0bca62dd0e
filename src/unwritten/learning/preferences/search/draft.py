"""A program under search: terms that vote, scored by the length of program and labels together."""

from collections.abc import Iterable
from math import inf, log
from typing import NamedTuple

from unwritten.learning.preferences.program import Program, Term
from unwritten.learning.preferences.search.rows import Rows, surprise
from unwritten.learning.preferences.search.space import Cut, Space

Side = tuple[Cut, bool]
LITERAL_COST = 1.5
TERM_COST = 1.0
ODD_WEIGHT_COST = 2.0
"""For each unit of weight past the first, and each term of the rarer sign."""
FAULT_COST = 0.01
"""Of two ways to say the same, the one that says what is good wins."""
PAST_A_CAP = 1e6
"""More than any labels cost, and finite, so that pruning finds its way back under the caps."""


class Vote(NamedTuple):
    """A conjunction with a small whole weight."""

    sides: tuple[Side, ...]
    weight: int

    def without(self, cut: Cut) -> "Vote":
        return Vote(tuple(side for side in self.sides if side[0] is not cut), self.weight)

    def adding(self, side: Side) -> "Vote":
        return Vote((*self.without(side[0]).sides, side), self.weight)


def rows_where(sides: Iterable[Side], among: Rows) -> Rows:
    for cut, holds in sides:
        among = among & cut.rows if holds else among & ~cut.rows
    return among


class Draft:
    """Votes, the number of them that a good row needs, and the cost of it all in nats.

    A term of negative weight gives its votes to the rows where it fails, so that one count
    serves for a disjunction, a list of faults and a majority alike.
    """

    __slots__ = ("accepted", "cost", "cuts", "levels", "need", "space", "votes")

    def __init__(self, space: Space, votes: Iterable[Vote]):
        self.space = space
        self.votes = tuple(vote for vote in votes if vote.sides and vote.weight)
        self.cuts = list({cut: None for vote in self.votes for cut, _ in vote.sides})
        self.levels = self.levels_of(self.votes)
        label_cost, self.need = min(
            (self._label_cost(rows), need) for need, rows in enumerate(self.levels)
        )
        self.accepted = self.levels[self.need]
        self.cost = label_cost + self._own_cost()

    @classmethod
    def of(cls, space: Space, program: Program) -> "Draft":
        return cls(space, votes_of(program.terms, [space.cut_of(a) for a in program.atoms]))

    def levels_of(self, votes: Iterable[Vote], forced: Side | None = None) -> list[Rows]:
        """For each k, the rows with k votes or more; `forced` fixes the value of one cut."""
        everything = self.space.everything
        levels = [everything, 0]
        for sides, weight in votes:
            if forced is None:
                rows = rows_where(sides, everything)
            elif (forced[0], not forced[1]) in sides:
                rows = 0
            else:
                rows = rows_where((side for side in sides if side != forced), everything)
            if weight < 0:
                rows ^= everything
            for _ in range(abs(weight)):
                for k in range(len(levels) - 1, 0, -1):
                    levels[k] |= levels[k - 1] & rows
                levels.append(0)
        return levels

    def counts(self, accepted: Rows) -> tuple[int, int, int, int]:
        """Good and bad rows among those accepted, then among those refused."""
        space = self.space
        hits = (accepted & space.good).bit_count()
        slips = accepted.bit_count() - hits
        return hits, slips, space.goods - hits, space.size - space.goods - slips

    def _label_cost(self, accepted: Rows) -> float:
        """The mean of two codes: one noise rate rewards accuracy, two reward a partial lead."""
        hits, slips, misses, stops = self.counts(accepted)
        if hits * stops < slips * misses:
            return inf
        wrong = min(slips + misses, self.space.size // 2)
        one_rate = surprise(wrong, self.space.size - wrong)
        return (one_rate + surprise(hits, slips) + surprise(misses, stops)) / 2

    def _own_cost(self) -> float:
        space, planes = self.space, [cut for cut in self.cuts if cut.flag is None]
        depths = [len(vote.sides) for vote in self.votes]
        cost = sum(cut.cost for cut in self.cuts) + LITERAL_COST * sum(depths)
        cost += PAST_A_CAP * space.caps.excess(len(planes), depths)
        # A product or a tally is spelt out once, however many planes use it.
        derived = [k for cut in planes for k in cut.support if k >= space.columns]
        for feature in set(derived):
            cost -= (derived.count(feature) - 1) * (space.naming[feature] - log(space.columns + 2))
        weights = [vote.weight for vote in self.votes]
        against = sum(weight < 0 for weight in weights)
        odd = sum(map(abs, weights)) - len(weights) + min(against, len(weights) - against)
        return cost + TERM_COST * len(weights) + ODD_WEIGHT_COST * odd + FAULT_COST * against

    def rates(self) -> tuple[float, float]:
        """The chance that a refused row is good, and that an accepted one is."""
        hits, slips, misses, stops = self.counts(self.accepted)
        wrong = min((slips + misses + 1) / (self.space.size + 2), 0.4)
        low, high = (misses + 1) / (misses + stops + 2), (hits + 1) / (hits + slips + 2)
        return (wrong + min(low, 0.5)) / 2, (1 - wrong + max(high, 0.5)) / 2

    def swayed_by(self, cut: Cut) -> tuple[Rows, Rows]:
        """The rows accepted only if the cut holds, and those accepted only if it fails."""
        on = self.levels_of(self.votes, (cut, True))[self.need]
        off = self.levels_of(self.votes, (cut, False))[self.need]
        return on & ~off, off & ~on

    def swayed_by_vote(self, position: int) -> Rows:
        """The rows whose verdict turns on one term."""
        others = self.levels_of(self.replacing(position))
        weight = abs(self.votes[position].weight)
        return others[max(self.need - weight, 0)] & ~others[min(self.need, len(others) - 1)]

    def replacing(self, position: int, *votes: Vote) -> tuple[Vote, ...]:
        return (*self.votes[:position], *votes, *self.votes[position + 1 :])

    def with_vote(self, position: int, *votes: Vote) -> "Draft":
        return Draft(self.space, self.replacing(position, *votes))

    def with_cut(self, old: Cut, new: Cut, same_way: bool = True) -> "Draft":
        def swapped(vote: Vote) -> Vote:
            for cut, holds in vote.sides:
                if cut is old:
                    return vote.without(old).adding((new, holds == same_way))
            return vote

        return Draft(self.space, map(swapped, self.votes))

    def beats(self, other: "Draft") -> bool:
        return self.cost < other.cost - 1e-6

    def program(self) -> Program:
        terms = tuple(
            Term(tuple(sorted((self.cuts.index(cut), holds) for cut, holds in sides)), weight)
            for sides, weight in self.votes
        )
        threshold = self.need + sum(min(vote.weight, 0) for vote in self.votes)
        return Program(tuple(map(self.space.atom_of, self.cuts)), terms, threshold)


def votes_of(terms: Iterable[Term], cuts: list[Cut], scale: float = 1) -> list[Vote]:
    return [
        Vote(
            tuple((cuts[atom], holds) for atom, holds in term.literals), round(term.weight * scale)
        )
        for term in terms
    ]


def cheapest(drafts: Iterable[Draft]) -> Draft:
    return min(drafts, key=lambda draft: draft.cost)
