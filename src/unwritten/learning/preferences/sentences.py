"""Write a program's terms in the rule language, in the user's columns, as a person would."""

from collections.abc import Iterator
from functools import reduce
from math import ceil, floor
from typing import assert_never

import numpy as np

from unwritten.language import build
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Label,
    Logic,
    Node,
    Not,
    Relation,
    Var,
)
from unwritten.learning.preferences.encoding import Encoding
from unwritten.learning.preferences.program import (
    Column,
    Feature,
    Flag,
    Plane,
    Product,
    Program,
    Ratio,
    Sample,
    Tally,
    Term,
)
from unwritten.theory import Preference


def preferences_of(program: Program, encoding: Encoding, sample: Sample) -> tuple[Preference, ...]:
    """The heaviest terms first, and of equal ones the shortest."""
    writer = _Writer(program, encoding, sample)
    terms = sorted(program.terms, key=lambda term: (-abs(term.weight), len(term.literals)))
    return tuple(Preference(float(term.weight), writer.term(term)) for term in terms)


class _Writer:
    def __init__(self, program: Program, encoding: Encoding, sample: Sample) -> None:
        self.atoms, self.encoding, self.sample = program.atoms, encoding, sample
        self.literals = {literal for term in program.terms for literal in term.literals}

    def term(self, term: Term) -> Node:
        ordered = sorted(term.literals, key=lambda literal: self._rank(literal[0]))
        by_subject: dict[Node, list[Compare]] = {}
        sets: list[Node] = []
        for position, holds in ordered:
            atom = self.atoms[position]
            if isinstance(atom, Flag):
                parts = [self._flag(flag, holds) for flag in atom.columns]
            else:
                parts = [self._plane(atom, holds, (position, not holds) in self.literals)]
            if holds and parts[1:]:
                sets.append(Among(parts[0].left, tuple(part.right for part in parts)))
            else:
                by_subject.setdefault(parts[0].left, []).extend(parts)
        joined = (part for same in by_subject.values() for part in _joined(same))
        return build.conjunction([*sets, *joined])

    def _rank(self, position: int) -> tuple[int, ...]:
        """Booleans come first, then planes by their number of features and their columns."""
        atom = self.atoms[position]
        if isinstance(atom, Flag):
            return 0, *atom.columns
        return len(atom.features), *(f.column for f in atom.features if isinstance(f, Column))

    def _flag(self, flag: int, holds: bool) -> Compare:
        equality = self.encoding.flags[flag]
        variable = self.encoding.variables[equality.column]
        value = equality.value if holds else equality.other
        relation: Relation = "!=" if value is None else "=="
        value = equality.value if value is None else value
        written = Label(variable.name, variable.labels[value]) if variable.labels else Const(value)
        return Compare(relation, Var(variable.name), written)

    def _plane(self, plane: Plane, holds: bool, both_ways: bool) -> Compare:
        leading = min(plane.coefficients, key=lambda value: abs(abs(value) - 1))
        sign = 1 if leading > 0 else -1
        parts = [(sign * c, f) for c, f in zip(plane.coefficients, plane.features, strict=True)]
        bound, above = sign * plane.bound, holds == (sign > 0)
        relation: Relation = ">=" if above else "<="
        if all(weight % 1 == 0 and self._is_whole(feature) for weight, feature in parts):
            first_above = ceil(bound) if sign > 0 else floor(bound) + 1
            bound = first_above if above else first_above - 1
        elif not holds and (both_ways or self._touches_a_row(plane)):
            # Only here does it matter to which side the plane itself belongs.
            relation = ">" if above else "<"
        gains = [self._scaled(weight, feature) for weight, feature in parts if weight > 0]
        losses = [self._scaled(-weight, feature) for weight, feature in parts if weight < 0]
        left = reduce(build.plus, gains)
        if losses and bound == 0:
            return Compare(relation, left, reduce(build.plus, losses))
        return Compare(relation, reduce(build.minus, losses, left), _number(bound))

    def _touches_a_row(self, plane: Plane) -> bool:
        heights = plane.inputs(self.sample) @ plane.coefficients
        return bool(np.isclose(heights, plane.bound, rtol=1e-8, atol=0).any())

    def _is_whole(self, feature: Feature) -> bool:
        if isinstance(feature, Column):
            return not self.encoding.variables[self.encoding.reals[feature.column]].real
        return isinstance(feature, Tally)

    def _scaled(self, weight: float, feature: Feature) -> Node:
        def column(real: int) -> Node:
            return Var(self.encoding.variables[self.encoding.reals[real]].name)

        factor = _number(weight)
        match feature:
            case Column(real):
                return build.times(factor, column(real))
            case Product(left, right):
                return Arithmetic("*", build.times(factor, column(left)), column(right))
            case Ratio(above, below):
                return Arithmetic("/", build.times(factor, column(above)), column(below))
            case Tally(literals):
                flags: list[Node] = [self._flag(*literal) for literal in literals]
                return build.times(factor, reduce(build.plus, flags))
            case _:
                assert_never(feature)


def _number(value: float) -> Const:
    return Const(int(value) if value % 1 == 0 and abs(value) < 10**9 else float(value))


def _joined(comparisons: list[Compare]) -> Iterator[Node]:
    """Comparisons of one subject, with two bounds as a range and exclusions as a list."""
    subject = comparisons[0].left
    excluded = tuple(dict.fromkeys(c.right for c in comparisons if c.relation == "!="))
    rest = sorted((c for c in comparisons if c.relation != "!="), key=lambda c: "<" in c.relation)
    match rest:
        case [Compare(">=", _, low), Compare("<=", _, high)]:
            yield Compare("==", subject, low) if low == high else Logic("and", tuple(rest))
        case _:
            yield from rest
    if excluded:
        yield Not(Among(subject, excluded)) if excluded[1:] else Compare("!=", subject, excluded[0])
