"""Single numbers that a rule works out from the tensors, such as a cost, and their true range."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from unwritten.data.instance import Instance, Variable
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.intervals import Span, span
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Compare, Member, Node, Var
from unwritten.language.trees import descendants, symbols_in
from unwritten.theory import Theory


def outputs(theory: Theory) -> dict[str, Node]:
    """Each such variable, with the term that it equals."""
    found = {}
    for rule in theory.rules:
        if isinstance(claim := rule.formula, Compare) and claim.relation == "==":
            for cell, term in ((claim.left, claim.right), (claim.right, claim.left)):
                if not isinstance(cell, Var) or cell.at or cell.name in symbols_in(term):
                    continue
                if _reads_a_tensor(term):
                    found[cell.name] = term
    return found


def _reads_a_tensor(term: Node) -> bool:
    return any(isinstance(n, Member) or (isinstance(n, Var) and n.at) for n in descendants(term))


def with_room(theory: Theory, instance: Instance) -> Instance:
    """Where no range was stated, an output may take any value, not only those of the examples."""
    loose = {v.name for v in instance.variables if any(v.unstated)}
    terms = {name: term for name, term in outputs(theory).items() if name in loose} if loose else {}
    if not terms:
        return instance
    # One output may read another, in any order.
    for name, term in [*terms.items()] * len(terms):
        with suppress(RuleError, TooLargeError):  # Applying the rule reports it, by its number.
            wider = _covering(instance.named[name], span(term, Scope(instance)))
            variables = (wider if v.name == name else v for v in instance.variables)
            instance = replace(instance, variables=tuple(variables))
    recast: dict[str, Any] = {
        role: replace(examples, values=examples.values.astype(instance.dtype, copy=False))
        for role in ("given", "solutions", "non_solutions", "candidates")
        if (examples := getattr(instance, role))
    }
    return replace(instance, **recast)


def _covering(variable: Variable, reach: Span) -> Variable:
    low, high = variable.low, variable.high
    if variable.unstated[0] and math.isfinite(reach.low):
        low = min(low, float(reach.low) if variable.real else math.ceil(reach.low))
    if variable.unstated[1] and math.isfinite(reach.high):
        high = max(high, float(reach.high) if variable.real else math.floor(reach.high))
    return replace(variable, low=low, high=high)
