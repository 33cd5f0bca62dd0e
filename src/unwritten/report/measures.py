"""The values that a sentence's measure takes in the examples, beside its bounds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.kernels import ENDLESS, compare
from unwritten.evaluation.places import claims, touching
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.nodes import MIRRORED, Compare, Label, Node, Relation
from unwritten.language.trees import is_fixed

_MOST_VALUES = 200_000
_MOST_EXAMPLES = 5_000


@dataclass
class Spread:
    values: Array
    bounds: list[tuple[Relation, float]] = field(default_factory=list)
    relative: bool = False
    """Whether the bound differs from place to place, so that each value is less its own."""

    def within(self, values: Array) -> Array:
        held = [compare(relation, values, np.asarray(bound)) for relation, bound in self.bounds]
        return np.asarray(np.all([np.ones(values.shape, bool), *held], axis=0))


def of_rule(formula: Node, batches: Sequence[tuple[Verdicts, Scope]]) -> list[Spread]:
    """One for each measure. Two bounds share one where both are the same everywhere."""
    found: dict[tuple[Node, Relation, Node], list[Array]] = defaultdict(list)
    for verdicts, root in batches:
        for claim, scope in claims(formula, root):
            if not isinstance(claim, Compare) or is_fixed(claim) or isinstance(claim.right, Label):
                continue
            measure, relation, bound = claim.left, claim.relation, claim.right
            if is_fixed(measure):
                measure, relation, bound = bound, MIRRORED[relation], measure
            share = _MOST_VALUES // len(batches)
            turned = Compare(relation, measure, bound)
            found[measure, relation, bound] += _taken(turned, scope, verdicts, share)
    spreads: dict[object, Spread] = {}
    for key, parts in found.items():
        values, bounds = np.concatenate([np.zeros((2, 0)), *parts], axis=1)
        if not len(values):
            continue
        if bounds.min() == bounds.max():
            spreads.setdefault(key[0], Spread(values)).bounds.append((key[1], float(bounds[0])))
        else:
            spreads[key] = Spread(values - bounds, [(key[1], 0.0)], relative=True)
    return list(spreads.values())


def _taken(claim: Compare, scope: Scope, verdicts: Verdicts, most: int) -> Iterator[Array]:
    """Both sides in each place that can be judged. Invalid examples are looked at first."""
    if not scope.size:
        return
    count = min(max(most // scope.size, 1), _MOST_EXAMPLES)
    examples = verdicts.examples.select(np.argsort(verdicts.valid, kind="stable")[:count])
    sides = claim.left, claim.right
    pair = np.array([evaluate(side, scope, examples.values) for side in sides], float)
    # What misses its bound by the examples' rounding alone is on it, as it is for `check`.
    forgiven = evaluate(claim, scope, examples.values) & ~compare(claim.relation, *pair)
    pair[0, forgiven] = pair[1, forgiven]
    known = np.isfinite(pair).all(0) & (pair[0] != ENDLESS)
    if examples.open is not None:
        for k in np.flatnonzero(examples.open.any(0)):
            for side in sides:
                known[:, k] &= ~touching(side, scope, examples.values[:, k], examples.open[:, k])
    yield pair[:, known]
