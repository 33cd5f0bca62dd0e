"""Choose the next question: first about each doubtful rule, then about rules that may be missing.

Each hypothesis has odds from its length and from the examples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.language.build import disjunction
from unwritten.language.nodes import Node, Not
from unwritten.learning.breaches import Breaches
from unwritten.learning.questions.beliefs import Beliefs
from unwritten.learning.questions.choosing import most_telling
from unwritten.learning.questions.hypotheses import from_grammar
from unwritten.learning.questions.preparing import frame_of, starting_examples, valid_in
from unwritten.learning.questions.proposals import Proposals
from unwritten.theory import Theory

_PATIENCE, _RELIEF = 14, 3
"""Each no adds one to the unease, and each yes takes some away. If nearly all is refused, the
reason is out of reach, and promoted rules would only imitate it."""

_MOST_CELLS = 1500
"""Past this, the solver is asked only for what no edit reaches and a doubtful rule needs."""

_EFFORT, _QUICK = 2.0, 0.1
_RIVALS, _RUNNERS_UP, _AT_ONCE = 4, 36, 6


@dataclass(frozen=True, eq=False)
class Probe:
    """An assignment that breaks `formula`, and no rule of the model but perhaps that."""

    values: Array
    formula: Node
    base: Array
    """The example that it is most like."""


class Inquiry:
    """Questions are about the last instance. No new rule will reject a valid example of any.

    All must have been through `bind`.
    """

    def __init__(self, theory: Theory, instances: Sequence[Instance], seed: int) -> None:
        self.solved = [valid for i in instances if len((valid := valid_in(theory, i)).solutions)]
        instance = instances[-1]
        self.instance, self.seed, breaches = instance, seed, Breaches(instance)
        self.beliefs = Beliefs(theory, breaches)
        self.asked: set[bytes] = set()
        self._closed: dict[Node, bytes] = {}
        """Rules with nothing left to ask, each with the refusals that it alone explained then."""
        self._confirmed: set[Node] = set()
        self._skipped: set[Node] = set()
        self._rechecked = set(self.beliefs.rules)
        self._vouched: set[Node] = set()
        """The rules at the last yes that left little unease."""
        self._unease = 0
        self._small = instance.size <= _MOST_CELLS
        self._implied: dict[Node, frozenset[Node]] = {}
        self.proposals = Proposals(instance, frame_of(instance), breaches, seed)
        self.examples = starting_examples(self.beliefs, self.proposals, _EFFORT)
        self._surveyed = False
        self._at_hand = sum(len(solved.solutions) for solved in self.solved)
        self._trained_on = int(theory.training.get("examples", 0))

    @property
    def theory(self) -> Theory:
        # A learned rule needs one refusal. A promoted one must also have outlasted its rivals,
        # and have let something acceptable through.
        beliefs = self.beliefs
        learned = (beliefs.rules.keys() & beliefs.pool.keys()) - beliefs.promoted
        needed = {formula for formula in learned if self._refusals(formula).size}
        return beliefs.as_theory(needed | (self._confirmed & self._vouched))

    @property
    def unexplained(self) -> int:
        """How many refused assignments the rules still accept."""
        return int(self.beliefs.explained_by(None).shape[1])

    def answer(self, probe: Probe, acceptable: bool) -> None:
        beliefs = self.beliefs
        if acceptable:
            beliefs.accept(probe.values)
            self._unease = max(0, self._unease - _RELIEF)
            if self._unease <= _RELIEF:
                self._vouched = set(beliefs.rules)
        else:
            learned = probe.formula in beliefs.rules and probe.formula not in beliefs.promoted
            self._unease += not learned
            beliefs.refuse(probe.values)
        if self._unease >= _PATIENCE:
            beliefs.withdraw((beliefs.promoted & beliefs.rules.keys()) - self._vouched)

    def skip(self, probe: Probe) -> None:
        """Ask no more about what this was meant to test."""
        if probe.formula in self.beliefs.rules:
            self._closed[probe.formula] = self._refusals(probe.formula).tobytes()
            self._skipped.add(probe.formula)
        else:
            del self.beliefs.pool[probe.formula]

    def next(self) -> Probe | None:
        """None once nothing worth a question is left."""
        if self._unease >= _PATIENCE:
            return None
        self._survey()
        probe = self._about_a_rule() or self._about_the_rest()
        if probe is None and self._rechecked != set(self.beliefs.rules):
            # Beside other rules, a rule may have rivals or breaches that were out of reach before.
            self._rechecked = set(self.beliefs.rules)
            self._closed = {f: no for f, no in self._closed.items() if f in self._skipped}
            probe = self._about_a_rule() or self._about_the_rest()
        if probe is not None:
            self.asked.add(probe.values.tobytes())
        return probe

    def _about_a_rule(self) -> Probe | None:
        while (rule := next(self._open_rules(), None)) is not None:
            if (probe := self._about(rule)) is not None:
                return probe
        return None

    def _survey(self) -> None:
        """Widen the pool to the whole grammar, as soon as there is a solution to hold it to."""
        accepted = Examples(self.beliefs.accepted)
        known = self.solved or [replace(self.instance, solutions=accepted)][: len(accepted)]
        if known and not self._surveyed:
            self.beliefs.offer(from_grammar(known, self.seed))
            self.beliefs.explain()
            self._surveyed = True

    def _open_rules(self) -> Iterator[Node]:
        beliefs = self.beliefs
        doubtful = [formula for formula in beliefs.rules if formula in beliefs.pool]
        for formula in sorted(doubtful, key=lambda f: (f not in beliefs.promoted, beliefs.odds[f])):
            if self._closed.get(formula) != self._refusals(formula).tobytes():
                self._confirmed.discard(formula)
                yield formula

    def _refusals(self, rule: Node) -> Array:
        left = self.beliefs.explained_by(rule)
        return left[:, self.beliefs.broken([rule], left)[0]]

    def _about(self, rule: Node) -> Probe | None:
        """A question that tests the rule against its rivals. Without one, the rule is closed."""
        beliefs, refusals = self.beliefs, self._refusals(rule)
        others = [other for other in beliefs.rules if other != rule]
        formulas = [f for f in beliefs.pool if f not in others]
        values, own = self._drawn(others, formulas), formulas.index(rule)
        odds = np.array([beliefs.odds[formula] for formula in formulas])
        rivals = np.arange(len(formulas)) == own
        if refusals.shape[1]:
            rivals = beliefs.broken(formulas, refusals).all(axis=1)
            leader = formulas[np.where(rivals, odds, -np.inf).argmax()]
            if beliefs.odds[leader] > odds[own] + 1:
                beliefs.promote(leader)
                beliefs.explain()
                self._closed[rule] = self._refusals(rule).tobytes()
                return None
        needed = beliefs.broken([rule], values).any() or refusals.shape[1]
        if not needed:
            found = self.proposals.solved([*others, Not(rule)], self._base(values), _EFFORT)
            if found.column is None:
                self._closed[rule] = b""
                if found.verdict == "infeasible":
                    beliefs.retire(rule)
                return None
            values = np.column_stack([values, np.array(found.column, values.dtype)])
        probe = self._best(formulas, values, rivals, own, certain=bool(refusals.shape[1]))
        if probe is None and refusals.shape[1] and self._small:
            near = [k for k in np.argsort(-odds).tolist() if rivals[k] and odds[k] > odds[own] - 5]
            cases = [[*others, Not(rule), formulas[k]] for k in near if k != own][:_RIVALS]
            found_ = (self.proposals.solved(case, refusals[:, 0], _QUICK).column for case in cases)
            if columns := [column for column in found_ if column is not None]:
                values = np.column_stack([values, np.array(columns, values.dtype).T])
                probe = self._best(formulas, values, rivals, own, certain=True)
        if probe is None:
            self._closed[rule] = refusals.tobytes()
            if refusals.shape[1]:
                self._confirmed.add(rule)
        return probe

    def _about_the_rest(self) -> Probe | None:
        """A valid assignment that the likeliest runners-up would reject."""
        beliefs, rules = self.beliefs, list(self.beliefs.rules)
        formulas = [f for f in beliefs.pool if f not in beliefs.rules]
        values, nobody = self._drawn(rules, formulas), np.zeros(len(formulas), bool)
        if (probe := self._best(formulas, values, nobody)) is not None or not self._small:
            return probe
        unbroken = np.flatnonzero(~beliefs.broken(formulas, values).any(axis=1))
        implied = {formula for formula, reasons in self._implied.items() if reasons <= {*rules}}
        hidden = [formulas[k] for k in unbroken if formulas[k] not in implied]
        hidden = sorted(hidden, key=lambda formula: -beliefs.odds[formula])[:_RUNNERS_UP]
        for first in range(0, len(hidden), _AT_ONCE):
            some = hidden[first : first + _AT_ONCE]
            any_broken = disjunction(map(Not, some))
            found = self.proposals.solved([*rules, any_broken], self._base(values), _QUICK)
            if found.column is None:
                self._implied |= dict.fromkeys(some, frozenset(rules))
            elif probe := self._best(formulas, np.array([found.column], values.dtype).T, nobody):
                return probe
        return None

    def _drawn(self, rules: Sequence[Node], formulas: Sequence[Node]) -> Array:
        """Assignments that meet the rules. The furthest also serve to weigh the hypotheses."""
        beliefs, proposals = self.beliefs, self.proposals
        known = np.hstack([self.examples, beliefs.accepted])
        known = known[:, ~beliefs.broken(rules, known).any(axis=0)]
        efforts = [_QUICK] * 3 * self._small if known.shape[1] else [_EFFORT * 10]
        found = [proposals.solved(rules, None, effort).column for effort in efforts]
        far = np.array([column for column in found if column], known.dtype)
        far = far.reshape(-1, self.instance.size).T
        if not known.shape[1] and not far.shape[1]:
            return known
        rungs = proposals.ladder(rules, known if known.shape[1] else far)
        self._weigh(formulas, np.hstack([rungs[-1], far]))
        return np.unique(np.hstack([*rungs, far]), axis=1)

    def _weigh(self, formulas: Sequence[Node], nulls: Array) -> None:
        beliefs, examples = self.beliefs, min(self._at_hand, 8)
        passing = np.count_nonzero(~beliefs.broken(formulas, nulls), axis=1)
        for formula, bits in zip(
            formulas, np.log2((nulls.shape[1] + 1) / (passing + 1)), strict=True
        ):
            hypothesis = beliefs.pool[formula]
            odds = min(examples * bits, hypothesis.ceiling) - hypothesis.price
            if hypothesis.ceiling and self._trained_on > self._at_hand:
                # Had the examples that are not at hand kept it too, it would have been learned.
                odds -= max(0, self._trained_on * bits - hypothesis.price - 3)
            beliefs.odds[formula] = odds

    def _best(
        self,
        formulas: Sequence[Node],
        values: Array,
        rivals: Array,
        own: int | None = None,
        certain: bool = False,
    ) -> Probe | None:
        """The most telling of the assignments that have not been asked about."""
        values = values[:, [column.tobytes() not in self.asked for column in values.T]]
        if not values.shape[1] or not formulas:
            return None
        broken = self.beliefs.broken(formulas, values)
        odds = np.exp2([self.beliefs.odds[formula] for formula in formulas])
        bases = [self._base(column[:, None]) for column in values.T]
        changed = np.count_nonzero(values != np.array(bases).T, axis=0)
        if (choice := most_telling(broken, odds, changed, rivals, own, certain)) is None:
            return None
        k, about = choice
        return Probe(values[:, k].copy(), formulas[about], bases[k])

    def _base(self, values: Array) -> Array:
        """The example that is most like the first of these assignments."""
        known = self.examples if self.examples.shape[1] else self.beliefs.accepted
        if not known.shape[1] or not values.shape[1]:
            return np.hstack([known, values, self.proposals.frame.values[:, None]])[:, 0]
        return known[:, np.count_nonzero(known != values[:, :1], axis=0).argmin()]
