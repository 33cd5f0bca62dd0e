"""Grow conjunctions that pick out wanted rows, by beam search over catalogues of cuts."""

from collections.abc import Sequence

import numpy as np

from unwritten.learning.preferences.program import Indices, Reals
from unwritten.learning.preferences.search.catalogue import Catalogue, x_log_x
from unwritten.learning.preferences.search.draft import LITERAL_COST, Side, rows_where
from unwritten.learning.preferences.search.rows import Rows, surprise
from unwritten.learning.preferences.search.space import Space

LONGEST_TERM = 12


def grow_terms(
    space: Space, catalogues: Sequence[Catalogue], wanted: Rows, unwanted: Rows, beam: int
) -> list[tuple[Side, ...]]:
    """Conjunctions that hold on wanted rows and fail on unwanted ones: the best of each length."""
    totals = wanted.bit_count(), unwanted.bit_count()
    front: list[tuple[float, float, tuple[Side, ...]]] = [(0.0, 0.0, ())]
    found: list[tuple[Side, ...]] = []
    record, stalls = -np.inf, 0
    while stalls < 2 and len(found) < LONGEST_TERM and space.caps.allow(depth=len(found) + 1):
        grown: dict[Rows, tuple[float, float, tuple[Side, ...]]] = {}
        for _, spent, sides in front:
            hits, slips = rows_where(sides, wanted), rows_where(sides, unwanted)
            for catalogue in catalogues if slips else ():
                merits = _merits(catalogue.counts(hits), catalogue.counts(slips), slips, totals)
                for side, net in catalogue.best(merits, beam):
                    rows = rows_where([side], hits | slips)
                    paid = spent + LITERAL_COST + _merit(rows, wanted, totals) - net
                    entry = net - spent - LITERAL_COST, paid, (*sides, side)
                    if rows not in grown or entry[0] > grown[rows][0]:
                        grown[rows] = entry
        front = sorted(grown.values(), key=lambda entry: -entry[0])[:beam]
        if not front:
            break
        found.append(front[0][2])
        stalls = 0 if front[0][0] > record else stalls + 1
        record = max(record, front[0][0])
    return found


def _merits(hits: Indices, slips: Indices, before: Rows, totals: tuple[int, int]) -> Reals:
    """The information that each narrowed term gives on which rows are wanted."""
    wanted, unwanted = totals
    table = x_log_x(1 << (wanted + unwanted).bit_length())
    kept = hits + slips
    inside = table[kept] - table[hits] - table[slips]
    outside = table[wanted + unwanted - kept] - table[wanted - hits] - table[unwanted - slips]
    useful = (hits * unwanted > slips * wanted) & (slips < before.bit_count())
    return np.where(useful, surprise(wanted, unwanted) - inside - outside, -np.inf)


def _merit(rows: Rows, wanted: Rows, totals: tuple[int, int]) -> float:
    hits = (rows & wanted).bit_count()
    slips = rows.bit_count() - hits
    return surprise(*totals) - surprise(hits, slips) - surprise(totals[0] - hits, totals[1] - slips)
