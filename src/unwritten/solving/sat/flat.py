"""A model as plain data, in the few kinds of constraint that CP-SAT takes, and its parts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Literal, TypeAlias

from msgspec import Struct

from unwritten.solving.clock import watch

Kind: TypeAlias = Literal[
    "bool_or", "at_most_one", "exactly_one", "linear", "all_diff", "lin_max", "int_prod", "circuit",
    "no_overlap", "no_overlap_2d", "cumulative",
]  # fmt: skip
OF_TASKS = ("no_overlap", "no_overlap_2d", "cumulative")
Domain: TypeAlias = tuple[int, ...]
"""The two ends of each interval, rising."""
Assignment: TypeAlias = dict[int, int]
Objective: TypeAlias = Mapping[int, int]
"""A weight for each variable. Less is better."""

_SMALLEST_PART = 200


class Constraint(Struct, frozen=True, eq=False, gc=False):
    """Variables are numbers, and `~k` is the negation of the Boolean `k`.

    In "lin_max" and "int_prod" the first variable is the result.
    """

    kind: Kind
    refs: Sequence[int]
    weights: Sequence[int] = ()
    """For "linear", a factor for each variable. For "circuit", the tail and head of each arc.
    For tasks, the length that goes with each start."""
    domain: Domain = ()
    """For "cumulative", the capacity and then the demands."""
    when: tuple[int, ...] = ()
    """A "linear" constraint applies only where these literals hold."""


@dataclass(eq=False)
class Part:
    """Constraints that share no variable with any other part."""

    domains: dict[int, Domain] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    objective: dict[int, int] = field(default_factory=dict)

    @property
    def least_cost(self) -> int:
        """What the domains alone allow."""
        weights = self.objective.items()
        return sum(weight * self.domains[k][0 if weight > 0 else -1] for k, weight in weights)

    def cost(self, values: Assignment) -> int:
        return sum(weight * values[variable] for variable, weight in self.objective.items())


class _Group(list[int]):
    """Variables that constraints link. It is hashed by identity."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class Flat:
    """Variables, each with the constraints that give it its meaning.

    A definition can always be met, so it matters only in a model that uses its variable.
    """

    def __init__(self) -> None:
        self.domains: list[Domain] = []
        self.definitions: dict[int, list[Constraint]] = {}

    def variable(self, domain: Domain = (0, 1)) -> int:
        self.domains.append(domain)
        return len(self.domains) - 1

    def booleans(self, count: int) -> tuple[int, ...]:
        self.domains += [(0, 1)] * count
        return tuple(range(len(self.domains) - count, len(self.domains)))

    def define(self, variable: int, *constraints: Constraint) -> None:
        self.definitions.setdefault(variable, []).extend(constraints)

    def parts(
        self, constraints: Iterable[Constraint], objective: Objective | None, deadline: float
    ) -> list[Part]:
        """The model of these constraints, split into parts that can be solved one by one."""
        objective = objective or {}
        pending = list(constraints)
        group_of: dict[int, _Group] = {}
        definitions, listed = self.definitions, set[int]()

        def meet(variable: int, group: _Group) -> None:
            group.append(variable)
            group_of[variable] = group_of[~variable] = group
            # The Booleans of one cell share a single list.
            if (meaning := definitions.get(variable)) and id(meaning) not in listed:
                listed.add(id(meaning))
                pending.extend(meaning)

        for variable in objective:
            meet(variable, _Group())
        for number, constraint in enumerate(pending):
            if not number % 1024:
                watch(deadline)
            refs = (*constraint.refs, *constraint.when) if constraint.when else constraint.refs
            groups = set(map(group_of.get, refs))
            if len(groups) == 1 and None not in groups:
                continue
            group = max(filter(None, groups), key=len, default=_Group())
            for other in filter(None, groups - {group}):
                group += other
                for variable in other:
                    group_of[variable] = group_of[~variable] = group
            for ref in filterfalse(group_of.__contains__, refs):
                meet(ref if ref >= 0 else ~ref, group)
        return self._gathered(group_of, pending, objective)

    def _gathered(
        self, group_of: dict[int, _Group], constraints: list[Constraint], objective: Objective
    ) -> list[Part]:
        # Small groups go together, as a call of the solver costs more than they do.
        parts = [Part()]
        part_of: dict[_Group, Part] = {}
        for group in sorted(set(group_of.values()), key=min):
            if len(parts[-1].domains) >= _SMALLEST_PART:
                parts.append(Part())
            parts[-1].domains.update((k, self.domains[k]) for k in sorted(group))
            part_of[group] = parts[-1]
        for constraint in constraints:
            refs = constraint.refs or constraint.when
            (part_of[group_of[refs[0]]] if refs else parts[0]).constraints.append(constraint)
        for variable, weight in objective.items():
            part_of[group_of[variable]].objective[variable] = weight
        return [part for part in parts if part.domains or part.constraints]


def intervals(values: Sequence[int]) -> Domain:
    """Rising values as a domain."""
    if values[-1] - values[0] + 1 == len(values):
        return values[0], values[-1]
    ends: list[int] = []
    for value in values:
        if ends and ends[-1] == value - 1:
            ends[-1] = value
        else:
            ends += [value, value]
    return tuple(ends)
