"""The rules that may yet be true: a model's own doubts, and all that the grammar has to offer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from msgspec import structs

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.build import conjunction, plus
from unwritten.language.nodes import RUNS, Compare, Fold, Logic, Node
from unwritten.language.signature import Signature
from unwritten.language.trees import children, is_fixed, is_formula, is_real
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.sample import Sample
from unwritten.learning.rules.score.evidence import pile_up
from unwritten.learning.rules.score.prices import Prices
from unwritten.learning.rules.tidy import tidied
from unwritten.learning.rules.tolerance import Tolerance, exceptions_in_all

_DEAREST = 18.0
_MOST = 2500
_LOOSER = 3.5
"""The bits that it costs to move a bound so that an answer fits."""


@dataclass(frozen=True)
class Hypothesis:
    formula: Node
    price: float
    """Its prior odds are 2 ** -price."""
    ceiling: float = inf
    """The most bits that the examples at hand can add. 0 if the price has them already."""

    def moved_to(self, formula: Node) -> Hypothesis:
        return Hypothesis(formula, self.price + _LOOSER, min(self.ceiling, 0))


def from_grammar(instances: Sequence[Instance], seed: int) -> list[Hypothesis]:
    """The cheapest rules that all solutions keep, however weak the evidence."""
    survey, rng = Survey(instances), np.random.default_rng(seed)
    samples = [Sample(instance, None, rng) for instance in instances]
    bounds = Bounds(survey, samples, Tolerance(samples, 0))
    prices, found = Prices([], bounds), list[Hypothesis]()
    for measure in full_measures(survey, Additions()):
        if _counts_ties(measure.term, instances[0].signature):
            continue
        # Bounds of the same value are one rule here.
        cheapest = {c.effect: c for c in sorted(bounds.candidates(measure), key=prices)[::-1]}
        for candidate in cheapest.values():
            price = prices(candidate)
            if price <= _DEAREST and not exceptions_in_all(candidate).places:
                ceiling = inf if candidate.relation == "==" else pile_up(candidate)
                found.append(Hypothesis(tidied(candidate.formula), price, ceiling))
        bounds.forget(measure)
    return sorted(found, key=lambda hypothesis: hypothesis.price)[:_MOST]


def _counts_ties(term: Node, signature: Signature) -> bool:
    """Whether it asks if real terms are equal to each other, which they are only by accident."""
    match term:
        case Compare("==" | "!=", left, right) if not is_fixed(right):
            return is_real(left, signature)
        case Fold("alldifferent", body):
            return is_real(body, signature)
    return any(_counts_ties(child, signature) for child in children(term))


def weaker(formula: Node) -> Iterator[Node]:
    """Each side of a rule that has two, and its bounds a step further out."""
    match formula:
        case Fold("all", body):
            yield from (structs.replace(formula, body=part) for part in weaker(body))
        case Logic("and", operands):
            yield from operands
        case Compare("==", Fold() as term, bound) if _is_bound(term, bound):
            yield from (Compare("<=", term, bound), Compare(">=", term, bound))
        case Compare("<=" | ">=" as relation, term, bound) if _is_bound(term, bound):
            yield Compare(relation, term, plus(bound, 1 if relation == "<=" else -1))


def loosened(formula: Node, scope: Scope, column: Array) -> Node | None:
    """The rule with its bounds moved just far enough to accept an assignment, if that can do it."""
    values = column[:, None]
    if evaluate(formula, scope, values).all():
        return formula
    match formula:
        case Fold("all", body, loops, guard):
            inner = loosened(body, scope.enter(loops, guard).inner, column)
            return None if inner is None else structs.replace(formula, body=inner)
        case Logic("and", operands):
            return _what_is_left(operands, scope, column)
        case Compare("==", Fold() as term, bound) if _is_bound(term, bound):
            sides = (Compare(">=", term, bound), Compare("<=", term, bound))
            return _what_is_left(sides, scope, column)
        case Compare("<=" | ">=" as relation, term, bound) if _is_bound(term, bound):
            sign = 1 if relation == "<=" else -1
            gaps = evaluate(term, scope, values) * 1.0 - evaluate(bound, scope, values)
            excess = float((sign * gaps).max())
            moved = plus(bound, sign * (int(excess) if excess.is_integer() else excess))
            is_run = isinstance(term, Fold) and term.aggregate in RUNS
            if is_run and sign < 0 and scope.column(moved).max() <= 1:
                return None
            return Compare(relation, term, moved)
    return None


def _what_is_left(parts: tuple[Node, ...], scope: Scope, column: Array) -> Node | None:
    left = [part for part in (loosened(part, scope, column) for part in parts) if part is not None]
    return conjunction(left) if left else None


def _is_bound(term: Node, bound: Node) -> bool:
    return is_fixed(bound) and not is_fixed(term) and not is_formula(term)
