"""The outer search: many starts, then shaking the best until it stops improving."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from itertools import combinations, count

import numpy as np

from unwritten.learning.preferences.program import Caps, Mask, Program, Sample
from unwritten.learning.preferences.search.catalogue import Catalogue
from unwritten.learning.preferences.search.draft import Draft, Vote, cheapest, votes_of
from unwritten.learning.preferences.search.moves import HEAVIEST, Climber, prune
from unwritten.learning.preferences.search.rows import mask_of
from unwritten.learning.preferences.search.soft import soft_votes
from unwritten.learning.preferences.search.space import Space
from unwritten.learning.preferences.terms import weigh_terms

PATIENCE = 3
MOST_EFFORT = 8000
KICKS = 8
SEARCHED_ROWS = 8000
"""A larger sample is explored on this many rows, and the result refined on more."""
REFINED_ROWS = 50_000
PLENTY = 1000
"""With this many rows, a fifth more of them seldom changes the shape of a program."""
WORTHWHILE = 1.0
"""The nats that a round must gain to count as progress."""


def search(
    sample: Sample,
    caps: Caps,
    random: np.random.Generator,
    *,
    curves: bool,
    start: Program | None = None,
    executor: Executor | None = None,
) -> Program:
    """The program that describes the labels in the fewest nats, as far as the search can tell."""
    if start is None or len(sample) < PLENTY:
        climber, draft = _setting_out(_at_most(SEARCHED_ROWS, sample, random), caps, curves, start)
        start = explore(climber, random, draft, executor).program()
        if len(sample) <= SEARCHED_ROWS:
            return start
    climber, draft = _setting_out(_at_most(REFINED_ROWS, sample, random), caps, curves, start)
    draft = rearranged(climber, climber.climb(draft))
    # Shaking is dear on many rows, and thousands of them have already settled the shape.
    return (draft if len(sample) > SEARCHED_ROWS else shaken(climber, draft, random)).program()


def _at_most(rows: int, sample: Sample, random: np.random.Generator) -> Sample:
    """So many rows at random, but never so few of a rare label that it goes unnoticed."""
    if len(sample) <= rows:
        return sample
    sides = [random.permutation(np.flatnonzero(sample.good == label)) for label in (True, False)]
    kept = [side[: max(len(side) * rows // len(sample), rows // 40)] for side in sides]
    return sample.take(np.concatenate(kept))


def _setting_out(
    sample: Sample, caps: Caps, curves: bool, start: Program | None
) -> tuple[Climber, Draft]:
    start = start or Program((), (), 0)
    space = Space(sample, caps, curves, [f for plane in start.planes for f in plane.features])
    return Climber(space), Draft.of(space, start)


def explore(
    climber: Climber, random: np.random.Generator, start: Draft, executor: Executor | None
) -> Draft:
    """The cheapest draft found before several rounds in a row bring nothing."""
    restarts = _restarts(climber, int(random.integers(2**31)), executor)
    empty = Draft(climber.space, ())
    drafts = [climber.climb(empty, (sign,)) for sign in (1, -1)]
    best = rearranged(climber, cheapest([empty, *drafts, climber.climb(start)]))
    if len(best.cuts) == 1 and best.accepted == climber.space.good:
        return best
    failures = 0
    with closing(restarts):
        while failures < PATIENCE and climber.effort < MOST_EFFORT:
            program, effort = next(restarts)
            climber.effort += effort
            fresh = Draft.of(climber.space, program)
            rivals = [best, fresh, _crossed(climber, best, fresh)]
            better = shaken(climber, cheapest(rivals), random)
            if better.cost < best.cost - WORTHWHILE:
                best, failures = rearranged(climber, better), 0
            else:
                # A fresh start that ends in the same place is good evidence that it is the best.
                best, failures = better, failures + 1 + (fresh.cost < best.cost + 3)
    return best


def _restarts(
    climber: Climber, seed: int, executor: Executor | None
) -> Generator[tuple[Program, int], None, None]:
    """Endless fresh starts. Each depends on its seed alone, so an executor changes no result."""
    seeds = count(seed)
    while executor is None:
        yield _restart(climber.space, next(seeds), climber.stock)
    ahead = deque(executor.submit(_restart, climber.space, next(seeds)) for _ in range(PATIENCE))
    try:
        while True:
            yield ahead.popleft().result()
            ahead.append(executor.submit(_restart, climber.space, next(seeds)))
    finally:
        for future in ahead:
            future.cancel()


def _restart(space: Space, seed: int, stock: Catalogue | None = None) -> tuple[Program, int]:
    """A program from a random start, and the effort that it took."""
    climber = Climber(space, stock)
    fresh = cheapest(_soft_starts(climber, np.random.default_rng(seed)))
    return rearranged(climber, fresh).program(), climber.effort


def _soft_starts(climber: Climber, random: np.random.Generator) -> Iterator[Draft]:
    climber.effort += 150
    drafts = [climber.settle(Draft(climber.space, v)) for v in soft_votes(climber.space, random)]
    for draft, sign in zip(drafts, (1, -1), strict=True):
        if draft.cost < 1.3 * cheapest(drafts).cost + 20:
            yield climber.climb(draft, (sign,))


def _crossed(climber: Climber, one: Draft, other: Draft) -> Draft:
    """Whatever survives pruning when the terms of two drafts are pooled."""
    return climber.climb(Draft(climber.space, (*one.votes, *other.votes)))


def rearranged(climber: Climber, draft: Draft) -> Draft:
    """The best way found to combine the same cuts: as either disjunction, or by weights."""
    while True:
        rivals = [*(climber.cover(draft.cuts, sign) for sign in (1, -1)), *_reweighed(draft)]
        rivals = [rival for rival in rivals if abs(rival.cost - draft.cost) > 1e-6]
        better = cheapest([draft, *(climber.climb(r) for r in rivals if r.cost < draft.cost + 25)])
        if better.cost > draft.cost - WORTHWHILE:
            return better
        draft = better


def _reweighed(draft: Draft) -> Iterator[Draft]:
    """The ranking LP's terms over the draft's cuts, their weights made whole at a few scales."""
    space = draft.space
    if len(draft.votes) < 2:
        return
    truths: Mask = np.column_stack([mask_of(cut.rows, space.size) for cut in draft.cuts])
    own = [term.literals for term in draft.program().terms]
    parts = [part for literals in own for part in combinations(literals, 2)]
    depth = max(map(len, own))
    terms, _ = weigh_terms(
        truths,
        mask_of(draft.accepted, space.size),
        depth,
        slack=150 / space.size,
        seeds=own + parts,
        rounds=3,
    )
    terms = tuple(sorted(terms, key=lambda term: -abs(term.weight))[: 2 * len(draft.votes) + 2])
    if terms:
        yield cheapest(
            prune(Draft(space, votes_of(terms, draft.cuts, top / abs(terms[0].weight))))
            for top in range(1, HEAVIEST)
        )


def shaken(climber: Climber, draft: Draft, random: np.random.Generator) -> Draft:
    """Take a term or a plane away, or force a term in, and climb again."""
    for _ in range(min(2 * len(draft.cuts), KICKS)):
        if not draft.votes or climber.effort > MOST_EFFORT:
            break
        draft = cheapest([draft, climber.climb(_kicked(climber, draft, random))])
    return draft


def _kicked(climber: Climber, draft: Draft, random: np.random.Generator) -> Draft:
    position = int(random.integers(len(draft.votes)))
    vote = draft.votes[position]
    cut, _ = vote.sides[random.integers(len(vote.sides))]
    match int(random.integers(4)):
        case 0:
            return draft.with_vote(position)
        case 1:
            return Draft(draft.space, (vote.without(cut) for vote in draft.votes))
        case 2:
            stem = tuple(s for s in vote.sides if s[0].flag is not None or s[0] is cut)
            return draft.with_vote(position, Vote(stem, vote.weight))
        case _:
            return climber.with_forced_literal(draft, position)
