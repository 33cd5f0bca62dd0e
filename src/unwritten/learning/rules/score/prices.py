"""What a rule costs in bits, beside the rules that are already kept."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import log2

from msgspec.structs import replace

from unwritten.language.build import ONE
from unwritten.language.nodes import Among, Const, Fold, Index, Label, Node, Relation, Size
from unwritten.language.trees import rebuild
from unwritten.learning.rules.bounding.bounds import Bounds
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.grammar.partitions import WEEK
from unwritten.learning.rules.grammar.parts import Measure
from unwritten.learning.rules.grammar.planners import has_a_usual_limit
from unwritten.learning.rules.score.evidence import crowding

_OTHER_SIDE = 0.5
_ELSEWHERE = 2.5
"""The form of a rule for weekends, say, beside the same for weekdays."""

_SIBLING = 3.5
"""The form of a rule that differs from a kept one only in its labels or axes."""

_REUSED = 3.0
"""A column of a side table seldom bounds two different things."""

_OFTEN, _HINTED = 2.5, 4.0
_FEW = 6
"""The costs of the grammar's parts allow for a choice among this many parameters."""

_MINED = 2.0
"""So many rules are mined that some would pay their length by luck, or by a solver's habits."""

_SHORT = 6.5
_EXPECTED, _JUST_GETS_BY = 1.9, 4.0
_ANY = Index("")


class Prices:
    def __init__(self, kept: Sequence[Candidate], bounds: Bounds) -> None:
        supplied = bounds.survey.quantities
        self._survey = bounds.survey
        self.ample = sum(sample.weight for sample in bounds.samples) >= 30
        self._supplied = set(supplied)
        self._naming = (
            0 if self._survey.first.kind == "schedule" else log2(max(1, len(supplied) / _FEW))
        )
        self._scalars = {feature.given for feature in bounds.features.simple}
        self._kept = kept
        self._measures = {rule.measure for rule in kept}
        self._guarded = {(m.loops, m.term) for m in self._measures if m.guard and m.cost <= _SHORT}
        self._forms = {_form(rule.measure.term) for rule in kept}
        self._bounds = {(_form(rule.measure.term), rule.relation, rule.bound) for rule in kept}
        self.unused = set(supplied).difference(*(rule.symbols for rule in kept))
        """What the user supplied and no rule explains. They must have had a reason."""

    def form(self, measure: Measure) -> float:
        if measure in self._measures:
            return _OTHER_SIDE
        if (
            measure.guard
            and measure.cost <= _SHORT
            and (measure.loops, measure.term) in self._guarded
        ):
            return _ELSEWHERE
        if self._forms and measure.cost > _SIBLING and _form(measure.term) in self._forms:
            return _SIBLING + (measure.cost - _SIBLING) / 2
        return measure.cost

    def turned(self, measure: Measure) -> list[tuple[Relation | None, Node | None]]:
        """The bounds of the kept rules that are the same measure along another axis of a grid."""
        if not self.ample or self._survey.first.kind == "schedule" or measure in self._measures:
            return []
        return [
            (rule.relation, rule.bound)
            for rule in self._kept
            if rule.measure.cost == measure.cost and rule.measure.loops != measure.loops
            if _on_any_axis(rule.measure.term) == _on_any_axis(measure.term)
        ]

    def is_expected(self, measure: Measure, bound: Node | None = ONE) -> bool:
        first = measure.cost <= _SHORT and measure not in self._measures
        usual = isinstance(bound, Const) and bound.value <= WEEK
        return first and usual and has_a_usual_limit(self._survey, measure)

    def least(self, measure: Measure, hinted: bool) -> float:
        """What no rule on the measure can be cheaper than."""
        form = self.form(measure)
        if self.is_expected(measure):
            return _EXPECTED
        if measure.relations and (hinted or self.unused & self._scalars):
            return max(_OTHER_SIDE, form - _HINTED)
        return steeper(form + bool(measure.relations))

    def __call__(self, candidate: Candidate) -> float:
        if candidate.measure.mined:
            # A fluke may fit one unused input, but seldom ties two of them together.
            explains = len(candidate.symbols & self.unused) > 1
            return (1 if explains else _MINED) * steeper(candidate.length)
        form, bound = self.form(candidate.measure), candidate.cost
        if self.is_expected(candidate.measure, candidate.bound):
            return _EXPECTED
        sibling = (_form(candidate.measure.term), candidate.relation, candidate.bound)
        if candidate.given in self.unused:
            if candidate.measure in self._measures:
                return form
            if crowding(candidate)[0] >= _OFTEN and not (self.ample and form > _SHORT):
                # The number was supplied, and the examples run up against it. Only which measure
                # it belongs to is left to say.
                return max(_OTHER_SIDE, form - _HINTED)
            bound -= 1
        elif sibling in self._bounds:
            bound = min(bound, 2)
        elif candidate.given and candidate.readings[0].sample.instance.kind == "schedule":
            bound += _REUSED
        read_off = candidate.relation in ("<=", ">=", "!=") and candidate.given is None
        form += self._naming * len(candidate.symbols & self._supplied - {candidate.given})
        return steeper(form + bound, read_off) + self._margin(candidate, form + bound)

    def _margin(self, candidate: Candidate, length: float) -> float:
        if self._survey.first.kind == "schedule":
            # What would do as a usual level needs a little more before it faults a draft.
            return candidate.relation is None
        # Among thousands of long limits a false one will barely pay, where a true one pays well.
        limit = candidate.relation in ("<=", ">=", "!=")
        return _JUST_GETS_BY * (self.ample and limit and length > _SHORT + 1.5)


def steeper(length: float, read_off: bool = False) -> float:
    """People write long rules even more rarely than their length says, least of all with a
    limit that merely happens to be the extreme of the examples."""
    return length + max(0.0, length - _SHORT) * (1.5 if read_off else 0.5)


@lru_cache(maxsize=2**14)
def _on_any_axis(node: Node) -> Node:
    if isinstance(node, Index | Size):
        return _ANY
    node = rebuild(node, _on_any_axis)
    if isinstance(node, Fold):
        return replace(node, loops=tuple(replace(loop, index="") for loop in node.loops))
    return node


@lru_cache(maxsize=2**14)
def _form(node: Node) -> Node:
    if isinstance(node, Index | Label | Const):
        return _ANY
    if isinstance(node, Fold) and node.aggregate == "any":
        return Fold("any", _form(node.body), ())
    return Among(_form(node.operand), ()) if isinstance(node, Among) else rebuild(node, _form)
