"""Choose the labels of one column on which an atom should hold."""

from math import log

import numpy as np

from unwritten.learning.preferences.program import Flag
from unwritten.learning.preferences.search.rows import Rows
from unwritten.learning.preferences.search.space import Cut, Space


def best_set(
    space: Space, family: tuple[int, ...], raises: Rows, lowers: Rows, rates: tuple[float, float]
) -> tuple[Cut, bool]:
    """The set of a family's flags that saves most nats, and whether it should hold or fail.

    Holding lets in the rows that it `raises`, and keeps out those that it `lowers`.
    """
    low, high = rates

    def worth(rows: Rows) -> float:
        good = (rows & space.good).bit_count()
        return good * log(high / low) + (rows.bit_count() - good) * log((1 - high) / (1 - low))

    members = (space.flags[flag].rows for flag in family)
    gains = np.array([worth(rows & raises) - worth(rows & lowers) for rows in members])
    order = np.argsort(-gains, kind="stable")
    sizes = np.arange(1, len(family) // 2 + 1)
    costs = np.array([space.set_cost(size, len(family)) for size in sizes.tolist()])
    holding = np.cumsum(gains[order])[sizes - 1] - costs
    failing = worth(raises) - worth(lowers) - np.cumsum(gains[order[::-1]])[sizes - 1] - costs
    holds = bool(holding.max() >= failing.max())
    chosen = order[: holding.argmax() + 1] if holds else order[::-1][: failing.argmax() + 1]
    return space.cut_of(Flag(tuple(sorted(family[k] for k in chosen)))), holds


def telling_sets(space: Space) -> list[Cut]:
    """For each family, the set that says most about the label by itself."""
    share = space.goods / space.size
    rates = 0.7 * share, 1 - 0.7 * (1 - share)
    families = dict.fromkeys(space.families.values())
    return [best_set(space, family, space.everything, 0, rates)[0] for family in families]
