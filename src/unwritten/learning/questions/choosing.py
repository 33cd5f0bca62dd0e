"""Of many assignments, the one whose answer is expected to tell most, preferring small changes."""

from __future__ import annotations

import numpy as np
from scipy.special import entr

from unwritten.data.arrays import Array

_ABOUT_A_RULE, _ABOUT_THE_REST = 0.35, 0.05
"""A question must be expected to tell this many bits."""

_AT_MOST = 0.3
"""The probability of a hypothesis that the learner passed over."""

_CELLS_A_HALVING = 60
"""A question with this many changed cells must tell twice as much."""


def most_telling(
    broken: Array, odds: Array, changed: Array, rivals: Array, own: int | None, certain: bool
) -> tuple[int, int] | None:
    """The assignment worth asking about, if one is, and the hypothesis that it tests.

    `broken` is by (hypothesis, assignment), and `changed` counts each assignment's changed cells.
    `own` is the rule in question. If `certain`, one of its `rivals` is known to be true.
    """
    odds = _without_twins(odds, np.column_stack([broken, rivals]))
    chances = np.where(rivals, 0, np.minimum(odds, _AT_MOST))
    other_reason = -np.expm1(np.log1p(-chances) @ broken)
    shares = odds * rivals / (odds @ rivals + (not certain))
    reason = np.minimum(shares @ broken, 1)
    told = _entropy(1 - (1 - reason) * (1 - other_reason))
    if own is not None:
        told -= (1 - reason) * _entropy(other_reason)
    else:
        # Where a no is nearly certain, it still says that a rule is missing.
        told = np.maximum(told, other_reason / 2)
    worth = told / (1 + changed / _CELLS_A_HALVING)
    if own is None:
        worthy = worth > _ABOUT_THE_REST
    else:
        worthy = told > _ABOUT_A_RULE if certain else broken[own]
    if not worthy.any():
        return None
    k = int(np.where(worthy, worth, -1).argmax())
    about = (
        own if own is not None and broken[own, k] else ((shares + chances) * broken[:, k]).argmax()
    )
    return k, int(about)


def _without_twins(odds: Array, behaviour: Array) -> Array:
    """Of hypotheses that reject the same assignments, only the likeliest keeps its odds."""
    order = np.argsort(-odds, kind="stable")
    firsts = order[np.unique(np.packbits(behaviour[order], axis=1), axis=0, return_index=True)[1]]
    kept = np.zeros_like(odds)
    kept[firsts] = odds[firsts]
    return kept


def _entropy(chance: Array) -> Array:
    return np.asarray((entr(chance) + entr(1 - chance)) / np.log(2))
