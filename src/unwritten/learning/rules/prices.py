"""What a rule costs in bits, beside the rules that are already kept."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from unwritten.language.nodes import Among, Const, Index, Label, Node
from unwritten.language.trees import rebuild
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.parts import Measure

_OTHER_SIDE = 0.5
_SIBLING = 3.5
"""The form of a rule that differs from a kept one only in its labels or axes."""

_ANY = Index("")


class Prices:
    def __init__(self, kept: Sequence[Candidate], supplied: Collection[str]) -> None:
        self._measures = {rule.measure for rule in kept}
        self._forms = {_form(rule.measure.term) for rule in kept}
        self._bounds = {(_form(rule.measure.term), rule.relation, rule.bound) for rule in kept}
        self.unused = set(supplied).difference(*(rule.symbols for rule in kept))
        """What the user supplied and no rule explains. They must have had a reason."""

    def form(self, measure: Measure) -> float:
        if measure in self._measures:
            return _OTHER_SIDE
        if self._forms and measure.cost > _SIBLING and _form(measure.term) in self._forms:
            return _SIBLING + (measure.cost - _SIBLING) / 2
        return measure.cost

    def __call__(self, candidate: Candidate) -> float:
        form, bound = self.form(candidate.measure), candidate.cost
        sibling = (_form(candidate.measure.term), candidate.relation, candidate.bound)
        if candidate.given in self.unused:
            bound = 0 if candidate.measure in self._measures else bound - 1
        elif sibling in self._bounds:
            bound = min(bound, 2)
        return form + bound


@lru_cache(maxsize=2**14)
def _form(node: Node) -> Node:
    if isinstance(node, Index | Label | Const):
        return _ANY
    return Among(_form(node.operand), ()) if isinstance(node, Among) else rebuild(node, _form)
