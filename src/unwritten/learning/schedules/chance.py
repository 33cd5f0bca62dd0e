"""The model of chance that regularities are held against: each person's own rates, day by day."""

from __future__ import annotations

from math import comb
from typing import Literal, NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.language.nodes import Node
from unwritten.language.rosters.terms import DAY_KINDS
from unwritten.learning.schedules.past import Past

SELDOM = 0.12
"""What happens at most this share of the times that chance would have it is an exception."""

ENOUGH = 8.0
"""Chance must break a rule this often. It would then miss it in one past out of 3,000."""


class Regularity(NamedTuple):
    formula: Node
    chance: float
    """In how many places chance would break it."""
    family: Literal["cover", "sequence", "rest", "run", "week", "person"]


def is_seldom(seen: float, chance: float) -> bool:
    return bool(chance >= ENOUGH and seen <= SELDOM * chance)


def rates(past: Past, marks: Array) -> Array:
    """By (day, line), how often the line is marked on such a weekday. Void cells have 0."""
    marks, kinds = marks & past.present, np.arange(len(DAY_KINDS))[:, None] == past.kinds
    table = (kinds @ marks.astype(float)) / np.maximum(kinds @ past.present.astype(float), 1)
    return np.asarray(table[past.kinds] * past.present)


def binomial(trials: int, chance: float) -> Array:
    chance = min(chance, 1.0)
    terms = (comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1))
    return np.fromiter(terms, float)
