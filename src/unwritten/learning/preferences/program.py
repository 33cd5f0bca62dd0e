"""Labelled rows and sparse programs as plain numbers, the currency of every structure learner."""

from dataclasses import dataclass, replace
from typing import Self, assert_never

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Literal = tuple[int, bool]
"""The position of an atom, and whether the atom must hold or fail."""


@dataclass(frozen=True)
class Sample:
    """Objects of real and Boolean variables, one a row, each good or bad."""

    reals: Reals
    flags: Mask
    good: Mask
    families: tuple[tuple[int, ...], ...] = ()
    """The flags that stand for the values of one column, and so exclude each other."""

    def __len__(self) -> int:
        return len(self.good)

    def take(self, rows: Indices | Mask) -> "Sample":
        return Sample(self.reals[rows], self.flags[rows], self.good[rows], self.families)


@dataclass(frozen=True)
class Caps:
    """The most hyperplanes, and literals in a term (the paper's n and d); None lets them grow."""

    planes: int | None = None
    depth: int | None = None

    def allow(self, planes: int = 0, depth: int = 0) -> bool:
        return not self.excess(planes, [depth])

    def excess(self, planes: int, depths: list[int]) -> int:
        """How many planes and literals are too many."""
        over = 0 if self.planes is None else max(planes - self.planes, 0)
        return over if self.depth is None else over + sum(max(d - self.depth, 0) for d in depths)


@dataclass(frozen=True)
class Column:
    column: int


@dataclass(frozen=True)
class Product:
    left: int
    right: int


@dataclass(frozen=True)
class Ratio:
    above: int
    below: int


@dataclass(frozen=True)
class Tally:
    """How many of some literals over the Boolean variables hold."""

    literals: tuple[Literal, ...]


Feature = Column | Product | Ratio | Tally


def feature_values(feature: Feature, sample: Sample) -> Reals:
    match feature:
        case Column(column):
            return sample.reals[:, column]
        case Product(left, right):
            return sample.reals[:, left] * sample.reals[:, right]
        case Ratio(above, below):
            with np.errstate(divide="ignore", invalid="ignore"):
                return sample.reals[:, above] / sample.reals[:, below]
        case Tally(literals):
            flags, sides = zip(*literals, strict=True)
            return np.asarray((sample.flags[:, flags] == sides).sum(axis=1), dtype=np.float64)
        case _:
            assert_never(feature)


@dataclass(frozen=True)
class Flag:
    """The atom that is a Boolean variable, or that one of several from one family holds."""

    columns: tuple[int, ...]

    def holds(self, sample: Sample) -> Mask:
        return np.asarray(sample.flags[:, self.columns].any(axis=1))


@dataclass(frozen=True)
class Plane:
    """The atom `coefficients . features >= bound`."""

    features: tuple[Feature, ...]
    coefficients: tuple[float, ...]
    bound: float

    def inputs(self, sample: Sample) -> Reals:
        return np.column_stack([feature_values(feature, sample) for feature in self.features])

    def holds(self, sample: Sample) -> Mask:
        return np.asarray(self.inputs(sample) @ np.array(self.coefficients) >= self.bound)


Atom = Flag | Plane


@dataclass(frozen=True)
class Term:
    """A conjunction of literals, and what it adds to the score."""

    literals: tuple[Literal, ...]
    weight: float

    def holds(self, truths: Mask) -> Mask:
        atoms = [atom for atom, _ in self.literals]
        return np.asarray((truths[:, atoms] == [side for _, side in self.literals]).all(axis=1))


def truths_of(atoms: tuple[Atom, ...], sample: Sample) -> Mask:
    """Which atom (column) holds in which row."""
    truths = np.empty((len(sample), len(atoms)), dtype=bool)
    for position, atom in enumerate(atoms):
        truths[:, position] = atom.holds(sample)
    return truths


@dataclass(frozen=True)
class Program:
    """Weighted terms over atoms; a row is good when its score reaches the threshold."""

    atoms: tuple[Atom, ...]
    terms: tuple[Term, ...]
    threshold: float

    @property
    def planes(self) -> list[Plane]:
        return [atom for atom in self.atoms if isinstance(atom, Plane)]

    def scores_from(self, truths: Mask) -> Reals:
        scores = np.zeros(len(truths))
        for term in self.terms:
            scores += term.weight * term.holds(truths)
        return scores

    def scores(self, sample: Sample) -> Reals:
        return self.scores_from(truths_of(self.atoms, sample))

    def accepts(self, sample: Sample) -> Mask:
        return self.scores(sample) >= self.threshold

    def errors(self, sample: Sample) -> int:
        return int((self.accepts(sample) != sample.good).sum())

    def with_atom(self, position: int, atom: Atom) -> Self:
        return replace(self, atoms=(*self.atoms[:position], atom, *self.atoms[position + 1 :]))

    def turned(self, position: int) -> Self:
        """The same program with one plane facing the other way. Only its own points change side."""
        plane = self.atoms[position]
        assert isinstance(plane, Plane)
        other = Plane(plane.features, tuple(-c for c in plane.coefficients), -plane.bound)
        terms = tuple(
            Term(tuple((k, side != (k == position)) for k, side in term.literals), term.weight)
            for term in self.terms
        )
        return replace(self.with_atom(position, other), terms=terms)

    def trimmed(self) -> Self:
        """The same program without the atoms that no term uses."""
        used = sorted({atom for term in self.terms for atom, _ in term.literals})
        terms = tuple(
            Term(tuple((used.index(atom), side) for atom, side in term.literals), term.weight)
            for term in self.terms
        )
        return replace(self, atoms=tuple(self.atoms[atom] for atom in used), terms=terms)


def standardised(values: Reals) -> tuple[Reals, Reals, Reals]:
    """Columns with mean 0 and deviation 1, then the means and deviations that undo it."""
    centre, spread = values.mean(axis=0), values.std(axis=0)
    spread = np.where(spread > 1e-12 * np.abs(centre), spread, 1.0)
    return (values - centre) / spread, centre, spread


def plane_in_units(
    features: list[Feature], normal: Reals, offset: float, centre: Reals, spread: Reals
) -> Plane:
    """The plane `normal . z + offset >= 0` over standardised features, in their own units."""
    used = np.flatnonzero(normal)
    coefficients = normal[used] / spread[used]
    bound = float(coefficients @ centre[used] - offset)
    return Plane(tuple(features[k] for k in used), tuple(coefficients.tolist()), bound)
