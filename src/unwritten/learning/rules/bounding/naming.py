"""Choose between bounds that the examples cannot tell apart, and name the others."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from unwritten.language.nodes import Compare, Fold, Label, Node, Param, Relation
from unwritten.language.trees import descendants
from unwritten.learning.rules.candidates import Candidate

_AS_GOOD = 2.5
"""A bound with the same values that costs at most this much more is a real alternative."""

_SIDES = {"<=": {"max", "maximum", "most", "upper"}, ">=": {"min", "minimum", "least", "lower"}}


def agreement(name: str, term: Node, relation: Relation | None) -> int:
    """How far a parameter's name fits one side of a term: by its side, and by what it is about."""
    words = _words(name)
    sides = {side for side, said in _SIDES.items() if words & said}
    fits = 0 if not sides else 1 if relation in sides else -2
    return fits + bool(words & _about(term))


@lru_cache(maxsize=2**12)
def _about(term: Node) -> frozenset[str]:
    """The user's words in a term. "Not off" is not about being off."""
    parts = list(descendants(term))
    denied = {p.right for p in parts if isinstance(p, Compare) and p.relation == "!="}
    said = [part.text for part in parts if isinstance(part, Label) and part not in denied]
    said += (part.name for part in parts if isinstance(part, Param))
    said += ("run" for p in parts if isinstance(p, Fold) and p.aggregate.endswith("_run"))
    said += ["weekend weekends"] if {"Sat", "Sun"} <= set(said) else []
    said += ["rest free"] if "off" in said else []
    return _words(" ".join(said))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def named_well(candidate: Candidate) -> int:
    given = candidate.given
    return 0 if given is None else agreement(given, candidate.measure.term, candidate.relation)


def alternatives(rule: Candidate, others: Sequence[Candidate]) -> list[Candidate]:
    """Other bounds that fit the training instances just as well, and may differ at a new size."""
    return [
        other
        for other in sorted(others, key=lambda other: other.cost)
        if other.bound != rule.bound
        and other.effect == rule.effect
        and other.cost <= rule.cost + _AS_GOOD
        and named_well(other) >= named_well(rule)
    ][:3]
