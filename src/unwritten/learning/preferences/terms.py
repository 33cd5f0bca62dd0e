"""Weigh all conjunctions of given atoms with the ranking LP, without ever listing them all."""

from collections.abc import Iterable

import numpy as np

from unwritten.learning.preferences.program import Literal, Mask, Reals, Term
from unwritten.learning.preferences.ranking import rank

Conjunction = tuple[Literal, ...]

LITERAL_PRICE = 0.1
"""What each literal adds to a term's share of the L1 norm: of two equal terms, the shorter wins."""
BEAM = 24
NEW_TERMS = 24


def weigh_terms(
    truths: Mask,
    good: Mask,
    depth: int,
    *,
    slack: float,
    margins: Reals | None = None,
    seeds: Iterable[Conjunction] = (),
    rounds: int = 25,
) -> tuple[tuple[Term, ...], float]:
    """The terms of up to `depth` literals that get a weight, and the threshold.

    This is column generation: a beam search on the duals finds the terms that the LP lacks.
    `margins` has a line for each good row and a column for each bad one.
    """
    counts = np.ones(len(good))
    if margins is None:
        truths, good, counts = _merged(truths, good)
    if good.all() or not good.any():
        return (), -0.5 if good.any() else 0.5
    order = np.argsort(~good, kind="stable")
    truths, good, counts = truths[order], good[order], counts[order]
    known = list(dict.fromkeys([*(((k, True),) for k in range(truths.shape[1])), *seeds]))
    for _ in range(rounds):
        weighed = known
        features = np.zeros((len(good), len(weighed)))
        for position, literals in enumerate(weighed):
            features[:, position] = Term(literals, 1).holds(truths)
        costs = np.array([_price(literals) for literals in weighed])
        ranking = rank(
            features[good], features[~good], slack=slack * counts, costs=costs, margins=margins
        )
        new = [term for term in _wanted(truths, ranking.pressure, depth) if term not in weighed]
        if not new:
            break
        known = weighed + new[:NEW_TERMS]
    terms = zip(weighed, ranking.weights.tolist(), strict=True)
    return tuple(Term(literals, weight) for literals, weight in terms if weight), ranking.threshold


def _price(literals: Conjunction) -> float:
    return 1 + LITERAL_PRICE * len(literals)


def _merged(truths: Mask, good: Mask) -> tuple[Mask, Mask, Reals]:
    """Rows with equal atom values as one, with the majority's label and the majority's lead."""
    packed = np.packbits(np.column_stack([truths, np.ones(len(good), dtype=bool)]), axis=1)
    keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    lead = np.bincount(group, np.where(good, 1.0, -1.0)).astype(np.float64)
    decided = lead != 0
    return truths[first[decided]], lead[decided] > 0, np.abs(lead[decided])


def _wanted(truths: Mask, pressure: Reals, depth: int) -> list[Conjunction]:
    """Terms on which the pressure exceeds their price, the most wanted first."""
    truths, pressure = truths[pressure != 0], pressure[pressure != 0]
    atoms = truths.shape[1]
    literals = np.hstack([truths, ~truths]).astype(np.float64)
    beam: dict[Conjunction, Reals] = {(): pressure}
    excess: dict[Conjunction, float] = {}
    for _ in range(min(depth, atoms)):
        stems = list(beam)
        pulls = np.abs(np.array(list(beam.values())) @ literals)
        for line, stem in zip(pulls, stems, strict=True):
            line[[atom + turn for atom, _ in stem for turn in (0, atoms)]] = -1
        grown: dict[Conjunction, Reals] = {}
        for place in np.argsort(-pulls, axis=None, kind="stable")[: 3 * BEAM].tolist():
            parent, literal = divmod(place, 2 * atoms)
            term = tuple(sorted((*stems[parent], (literal % atoms, literal < atoms))))
            if pulls[parent, literal] >= 0 and len(grown) < BEAM:
                grown[term] = beam[stems[parent]] * literals[:, literal]
                excess[term] = pulls[parent, literal] - _price(term)
        beam = grown
    return sorted((term for term in excess if excess[term] > 1e-6), key=lambda t: -excess[t])
