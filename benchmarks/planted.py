"""Labelled tables with a planted program behind them, for benchmarks and tests."""

from dataclasses import dataclass

import numpy as np

from unwritten.learning.preferences.program import Column, Flag, Plane, Program, Sample, Term


@dataclass(frozen=True)
class Family:
    """Terms are strings: a digit is a flag, a letter a plane, and `!` negates what follows."""

    reals: int
    flags: int
    terms: tuple[str, ...]
    widths: tuple[int, ...] = (2,)
    shares: tuple[float, float] = (0.45, 0.75)
    need: int = 1
    weight: int = 1


FAMILIES = {
    "box": Family(2, 0, ("a b c d",), (1,), (0.75, 0.9)),
    "box_in_noise": Family(10, 0, ("a b c d e f",), (1,), (0.82, 0.9)),
    "polytope": Family(6, 0, ("a b c d e f",), (2, 3), (0.78, 0.88)),
    "xor": Family(5, 0, ("a !b", "!a b"), shares=(0.38, 0.62)),
    "parity": Family(6, 0, ("a b c", "a !b !c", "!a b !c", "!a !b c"), shares=(0.4, 0.6)),
    "switches": Family(4, 3, ("0 a b", "!0 c d", "1 e f")),
    "faults": Family(2, 6, ("0 a b", "1 c d", "2 e f"), need=0, weight=-1),
    "majority": Family(6, 2, ("0 a", "b c", "d", "!1 e"), shares=(0.4, 0.7), need=2),
    "eight_planes": Family(10, 6, ("!0 a b", "1 c d", "!2 e f", "3 g h"), (2, 3), (0.42, 0.72)),
}


@dataclass(frozen=True)
class Planted:
    """A program over columns of very different ranges."""

    program: Program
    low: np.ndarray
    span: np.ndarray
    flags: int

    def sample(self, rows, random, noise=0.0):
        reals = (self.low + self.span * random.random((rows, len(self.low)))).round(4)
        flags = random.random((rows, self.flags)) < 0.5
        good = self.program.accepts(Sample(reals, flags, np.zeros(rows, dtype=bool)))
        return Sample(reals, flags, good ^ (random.random(rows) < noise))


def plant(family, random):
    """A random member of the family in which neither label is rare."""
    while True:
        span = 10.0 ** random.integers(0, 4, family.reals)
        low = span * random.uniform(-2, 2, family.reals)
        words = [[(w[-1], w[0] != "!") for w in term.split()] for term in family.terms]
        names = sorted({name for term in words for name, _ in term})
        atoms = tuple(
            Flag((int(name),)) if name.isdigit() else _plane(family, name, low, span, random)
            for name in names
        )
        terms = tuple(
            Term(tuple((names.index(name), holds) for name, holds in term), family.weight)
            for term in words
        )
        planted = Planted(Program(atoms, terms, family.need), low, span, family.flags)
        if 0.2 < planted.sample(1000, random).good.mean() < 0.8:
            return planted


def _plane(family, name, low, span, random):
    width = random.choice(family.widths)
    if width == 1:
        column, upper = divmod(ord(name) - ord("a"), 2)
        columns, normal = np.array([column]), np.array([1.0 - 2 * upper])
    else:
        columns = np.sort(random.choice(family.reals, width, replace=False))
        normal = random.uniform(0.4, 1, width) * random.choice([-1, 1], width)
    normal = normal / span[columns]
    heights = (low[columns] + span[columns] * random.random((2000, width))) @ normal
    bound = np.quantile(heights, 1 - random.uniform(*family.shares))
    return Plane(tuple(Column(int(k)) for k in columns), tuple(normal.tolist()), float(bound))
