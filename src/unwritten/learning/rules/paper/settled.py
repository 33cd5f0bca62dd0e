"""What the user settled in an earlier model, one bound at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from unwritten.language.build import for_all
from unwritten.language.nodes import Compare, Node
from unwritten.learning.rules.candidates import as_measures
from unwritten.theory import Theory


class Settled:
    def __init__(self, keep: Theory | None) -> None:
        rules = keep.rules if keep else ()
        self.kept = set(_sides(rule.formula for rule in rules if rule.status != "learned"))
        self.dropped = set(_sides(keep.dropped if keep else ())) - self.kept


def _sides(formulas: Iterable[Node]) -> Iterator[Node]:
    for measure in (measure for formula in formulas for measure in as_measures(formula)):
        claim = measure.term
        claims = [claim]
        if isinstance(claim, Compare) and claim.relation == "==":
            claims += [
                Compare("<=", claim.left, claim.right),
                Compare(">=", claim.left, claim.right),
            ]
        yield from (for_all(one, measure.loops, measure.guard) for one in claims)
