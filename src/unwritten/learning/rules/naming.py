"""Choose between bounds that the examples cannot tell apart, and name the others."""

from __future__ import annotations

import re
from collections.abc import Sequence

from unwritten.language.nodes import Fold, Label
from unwritten.language.trees import descendants
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.trial import Weighed

_TIE = 1e-6
_AS_GOOD = 2.5
"""A bound with the same values that costs at most this much more is a real alternative."""


def best_named(weighed: Sequence[Weighed]) -> Weighed | None:
    """The first, or of equal columns the one whose name shares most words with the rule."""
    if not weighed:
        return None
    tied = [one for one in weighed if one.gain >= weighed[0].gain - _TIE]
    return max(tied, key=lambda one: _words_shared(one.candidate))


def _words_shared(candidate: Candidate) -> int:
    if candidate.given is None:
        return 0
    parts = list(descendants(candidate.measure.term))
    said = [part.text for part in parts if isinstance(part, Label)]
    said += (part.aggregate for part in parts if isinstance(part, Fold))
    said += {"<=": ["max", "most"], ">=": ["min", "least"]}.get(candidate.relation or "", [])
    said += candidate.symbols - {candidate.given}
    return len(_words(" ".join(said)) & _words(candidate.given))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def alternatives(rule: Candidate, others: Sequence[Candidate]) -> list[Candidate]:
    """Other bounds that fit the training instances just as well, and may differ at a new size."""
    return [
        other
        for other in sorted(others, key=lambda other: other.cost)
        if other.bound != rule.bound
        and other.effect == rule.effect
        and other.cost <= rule.cost + _AS_GOOD
    ][:3]
