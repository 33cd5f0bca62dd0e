"""States that one person goes through on days that follow each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from unwritten.language.build import ONE, ZERO, minus
from unwritten.language.english.claims import Claim, Loops, Unsaid
from unwritten.language.english.extents import Extent, Survey
from unwritten.language.english.shapes import difference
from unwritten.language.english.states import state_of
from unwritten.language.english.words import counted, indefinite, plural, preposition
from unwritten.language.nodes import Const, Index, Node


class Pattern:
    """States that one person goes through, tried at every time where they fit."""

    def __init__(self, claim: Claim, steps: Sequence[Node], source: Loops) -> None:
        states = [state_of(step, claim) for step in steps]
        indices = [s.when[0].name for s in states if isinstance(s.when[0], Index)]
        if len({(s.symbol, s.who) for s in states}) > 1 or not indices:
            raise Unsaid
        gaps = [difference(s.when[0], Index(indices[0]), claim.signature) for s in states]
        offsets = [int(gap.pop(ONE, 0)) for gap in gaps]
        if any(gaps) or len(set(offsets)) < len(offsets):
            raise Unsaid
        earliest, self.reach = min(offsets), max(offsets) - min(offsets)
        self.states = {k - earliest: state for k, state in zip(offsets, states, strict=True)}
        self.first, self.last = self.states[0], self.states[self.reach]
        loop = claim.take(indices[0], source=source)
        if not claim.runs(loop, Const(-earliest), minus(self.first.when[1], max(offsets))):
            raise Unsaid
        self.when = Extent("each", self.first.unit)
        if loop.start == ZERO:
            self.when = Survey(claim).narrowed(self.when, loop.index, source)

    @property
    def is_run(self) -> bool:
        alike = all(state.at(self.first) == self.first for state in self.states.values())
        return alike and len(self.states) == self.reach + 1 > 1

    @property
    def start(self) -> str:
        when = self.when
        return f"{preposition(when.noun)} {indefinite(when.one)}" if when.filtered else ""

    @property
    def after(self) -> str:
        """`the day after N`."""
        gap = counted(str(self.reach), self.first.unit) if self.reach > 1 else None
        return f"{gap or f'the {self.first.unit}'} after {self.first.one} {self.start}"

    @property
    def verb(self) -> str:
        first, last, unit = self.first, self.last, self.first.unit
        run = f"{counted(str(self.reach + 1), unit)} running"
        since = f", starting {self.start}" if self.start else ""
        if not self.reach:
            return f"{first.verb} {self.start}"
        if self.is_run and first.resting:
            return f"has {run.replace(' running', ' off running')}{since}"
        if self.is_run and first.denied and not first.at_work:
            return f"goes {run} without being {first.opposite.adjective}{since}"
        if self.is_run:
            return f"{first.verb} {run}{since}"
        if len(self.states) == 2:
            return f"{last.verb} {self.after}"
        if self.reach == 2 and not since and last.at(first) == first:
            middle = self.states[1]
            if middle.at(first) == first.opposite:
                single = f"a single {unit}"
                return (
                    f"has {single} off" if middle.resting else f"{middle.verb} {single} on its own"
                )
        steps = (self.states.get(k) for k in range(self.reach + 1))
        things = []
        for state, same in groupby(step and step.at(first) for step in steps):
            if (length := len(list(same))) > 1:
                things.append(f"{length} {state.many}" if state else f"any {length} {plural(unit)}")
            else:
                things.append(state.one if state else f"any {unit}")
        return f"has {', then '.join(things)}{since}"
