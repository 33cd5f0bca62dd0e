"""A frame's terms as one matrix: a row for each term, a column for each place and example."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import RuleError, TooLargeError
from unwritten.evaluation.program import Batch, Step, ground
from unwritten.evaluation.rounding import blur
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Compare, Node
from unwritten.learning.rules.grammar.parts import guard_of
from unwritten.learning.rules.sample import Sample
from unwritten.learning.rules.terms.frames import Frame
from unwritten.learning.rules.terms.productions import Term

COLUMNS = 2_048
"""A relation that fails in none of so many columns is worth holding against all the examples."""

_MOST_EXAMPLES, _MOST_PLACES, _MOST_ROWS = 24, 64, 8_000


class Probe(NamedTuple):
    """An instance to mine in, with its examples and as many assignments that meet no rule."""

    sample: Sample
    examples: Array
    chance: Array

    @classmethod
    def of(cls, sample: Sample, chance: Array) -> Probe:
        return cls(sample, sample.values[:, :_MOST_EXAMPLES], chance[:, : _MOST_EXAMPLES // 2])


class Table:
    """With twin indices, the second half of the columns is the first with the twins exchanged."""

    def __init__(self, frame: Frame, probes: Sequence[Probe], rng: np.random.Generator) -> None:
        self.frame, self._rng = frame, rng
        self.guard = guard_of(tuple(Compare("!=", a.index, b.index) for a, b in frame.twins))
        self.mirrored = len(frame.twins) == 1
        self._scopes = [self._some_places(probe.sample) for probe in probes]
        self.places = [scope.size for scope in self._scopes]
        self._batches = [Batch(np.hstack([p.examples, p.chance])) for p in probes]
        self._examples = [probe.examples.shape[1] for probe in probes]
        self._chosen = self._columns(self._examples)
        self._chosen_by_chance = self._columns([probe.chance.shape[1] for probe in probes])
        self.terms: list[Term] = []
        self._steps: list[list[Step]] = []
        self._seen: list[Array] = []
        self._by_chance: list[Array] = []
        self._known: set[int] = set()

    def _some_places(self, sample: Sample) -> Scope:
        scope = Scope(sample.instance, most_rows=sample.scope.most_rows)
        scope = scope.enter(self.frame.loops, self.guard).inner
        scope.most_rows = max(_MOST_ROWS, 2 * sample.instance.size)
        if not self.mirrored:
            return scope.select(self._rng.permutation(scope.size)[:_MOST_PLACES])
        a, b = (position.index.name for position in self.frame.twins[0])
        rising = np.flatnonzero(scope.indices[a] < scope.indices[b])
        half = scope.select(self._rng.permutation(rising)[: _MOST_PLACES // 2])
        other = {**half.indices, a: half.indices[b], b: half.indices[a]}
        both = {name: np.concatenate([half.indices[name], other[name]]) for name in other}
        return Scope(sample.instance, 2 * half.size, both, scope.most_rows)

    def _columns(self, widths: Sequence[int]) -> Array:
        """Some of all pairs of a place and an assignment. Each half fills whole 64-bit words."""
        halves = 1 + self.mirrored
        ends = np.cumsum([0, *(n * width for n, width in zip(self.places, widths, strict=True))])
        every = np.hstack(
            [np.arange(*span).reshape(halves, -1) for span in itertools.pairwise(ends)]
        )
        chosen = self._rng.permutation(every.shape[1])[: COLUMNS // halves]
        return every[:, np.resize(chosen, -(-len(chosen) // 64) * 64)].ravel()

    def add(self, term: Term) -> None:
        """Unless it cannot be read, or always has the same value as a smaller term."""
        try:
            steps = [ground(term.node, scope) for scope in self._scopes]
        except (RuleError, TooLargeError):
            return
        parts = self._run(steps, self._batches)
        split = list(zip(parts, self._examples, strict=True))
        seen = np.concatenate([part[:, :n].ravel() for part, n in split])[self._chosen]
        chance = np.concatenate([part[:, n:].ravel() for part, n in split])[self._chosen_by_chance]
        both = np.concatenate([seen, chance], dtype=float)
        key = hash((both.tobytes(), term.form == "index"))
        constant = both.min() == both.max() and not (
            term.size == 1 and term.fixed and not term.indices
        )
        if key not in self._known and not constant and np.isfinite(both).all():
            self._known.add(key)
            self.terms.append(term)
            self._steps.append(steps)
            self._seen.append(seen)
            self._by_chance.append(chance)

    def _run(self, steps: Sequence[Step], batches: Sequence[Batch]) -> list[Array]:
        parts = []
        for step, batch, places in zip(steps, batches, self.places, strict=True):
            part, shape = batch(step), (places, batch.values.shape[1])
            parts.append(part if part.shape == shape else np.broadcast_to(part, shape))
        return parts

    @property
    def seen(self) -> Array:
        return np.array(self._seen)

    @property
    def by_chance(self) -> Array:
        return np.array(self._by_chance)

    def read(self, batches: Sequence[Batch]) -> Array:
        """The terms in other assignments."""
        chosen = self._columns([batch.values.shape[1] for batch in batches])
        parts = (self._run(steps, batches) for steps in self._steps)
        return np.array([np.concatenate(each, axis=None)[chosen] for each in parts])

    def blur(self, node: Node, rounding: dict[str, float]) -> float:
        """How far the rounding of real values may have moved a term."""
        return max(float(blur(node, scope, rounding).max(initial=0)) for scope in self._scopes)
