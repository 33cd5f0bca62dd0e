"""What the answers so far say: which rules stand, which are refuted, and what explains each no."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from unwritten.data.arrays import Array
from unwritten.evaluation.places import claims
from unwritten.language.nodes import Node
from unwritten.language.parser import parse_formula
from unwritten.learning.breaches import Breaches
from unwritten.learning.questions.hypotheses import Hypothesis, loosened, weaker
from unwritten.theory import Evidence, Rule, Theory

_BEYOND_DOUBT = 16.0
"""A rule with this many bits to spare is not asked about, unless its bound is a guess."""

_CHEAPEST = 0.5
"""In bits. Even a likely rule is not promoted for nothing."""

_LIKELIEST = 2.0
"""The log odds of a doubtful rule at most."""

_USUAL = 6.0
"""The price of making a rule of what is usual."""


class Beliefs:
    def __init__(self, theory: Theory, breaches: Breaches) -> None:
        self.theory, self.breaches = theory, breaches
        self.rules = {rule.formula: rule for rule in theory.rules}
        self.pool: dict[Node, Hypothesis] = {}
        """All that may be true and is not beyond doubt, doubtful rules included."""
        self.odds: dict[Node, float] = {}
        """The log odds of each, with the evidence of the examples as last estimated."""
        self.promoted: set[Node] = set()
        """Rules that are there only to explain refusals."""
        self.refuted: list[Node] = []
        instance = breaches.scope.instance
        self.accepted: Array = np.zeros((instance.size, 0), instance.dtype)
        self.refused = self.accepted
        self._widened: set[Node] = set()
        self._sure = {rule.formula for rule in theory.rules if not _is_doubtful(rule, theory)}
        for rule in (rule for rule in theory.rules if rule.formula not in self._sure):
            self._doubt(rule, float(np.clip(_gain(rule, 0), 0, _LIKELIEST)))
        self.offer(Hypothesis(r.formula, _USUAL, 0) for r in theory.usual)
        self.offer(Hypothesis(r.formula, -np.clip(_gain(r, 0), -4, 0), 0) for r in theory.doubts)

    def _doubt(self, rule: Rule, gain: float) -> None:
        others = rule.evidence.alternatives if rule.evidence else ()
        rivals = [parse_formula(text, self.theory.signature) for text in others]
        self.offer([Hypothesis(rule.formula, -gain, 0)])
        self.offer(Hypothesis(rival, 2 - gain, 0) for rival in (*rivals, *weaker(rule.formula)))

    def offer(self, hypotheses: Iterable[Hypothesis]) -> None:
        """Take in those that are new, and that no answer refutes."""
        known = {*self.pool, *self._sure, *self.theory.dropped}
        new = [h for h in hypotheses if h.formula not in known and self.breaches.applies(h.formula)]
        kept = ~self.broken([h.formula for h in new], self.accepted).any(axis=1)
        for hypothesis in (new[k] for k in np.flatnonzero(kept)):
            self.pool.setdefault(hypothesis.formula, hypothesis)
            self.odds.setdefault(hypothesis.formula, -hypothesis.price)

    def broken(self, formulas: Sequence[Node], values: Array) -> Array:
        """As (formula, assignment)."""
        if not values.shape[1]:
            return np.zeros((len(formulas), 0), bool)
        return self.breaches(formulas, np.ascontiguousarray(values)) > 0

    def explained_by(self, formula: Node | None) -> Array:
        """The refused assignments that no other rule rejects."""
        others = self.broken([rule for rule in self.rules if rule != formula], self.refused)
        return self.refused[:, ~others.any(axis=0)]

    def accept(self, column: Array) -> None:
        """Loosen or give up all that this assignment breaks."""
        self.accepted = np.column_stack([self.accepted, column])
        formulas = list(self.pool)
        broken = self.broken(formulas, column[:, None])[:, 0]
        lost = [self.pool.pop(f) for f, wrong in zip(formulas, broken, strict=True) if wrong]
        for hypothesis in lost:
            formula = hypothesis.formula
            looser = loosened(formula, self.breaches.scope, column)
            self.refuted.append(formula)
            if formula in self.rules:
                self._replace(self.rules.pop(formula), looser)
            if looser is not None:
                self.offer([hypothesis.moved_to(looser)])
        self.explain()

    def _replace(self, rule: Rule, looser: Node | None) -> None:
        """A learned rule gives way to an alternative that still fits, or is loosened once."""
        if rule.formula in self.promoted | self._widened or rule.evidence is None:
            return
        others = (parse_formula(t, self.theory.signature) for t in rule.evidence.alternatives)
        heir = next((other for other in others if other in self.pool), looser)
        if heir is not None and heir not in self.rules:
            self.rules[heir] = Rule(heir, Evidence(rule.evidence.places, guess=True))
            self._widened.add(heir)
            self._doubt(self.rules[heir], 0)

    def refuse(self, column: Array) -> None:
        self.refused = np.column_stack([self.refused, column])
        self.explain()

    def explain(self) -> None:
        """Promote the likeliest set of reasons for the refusals that no learned rule explains.

        The set so far is extended, unless one chosen afresh is clearly likelier: one dear rule may
        do the work of several cheap ones.
        """
        learned = [rule for rule in self.rules if rule not in self.promoted]
        left = self.refused[:, ~self.broken(learned, self.refused).any(axis=0)]
        formulas = [formula for formula in self.pool if formula not in learned]
        broken = self.broken(formulas, left)
        prices = np.maximum([-self.odds[formula] for formula in formulas], _CHEAPEST)
        so_far = [k for k, formula in enumerate(formulas) if formula in self.rules]
        extended, afresh = (_cover(broken, prices, start) for start in (so_far, []))
        chosen = afresh if prices[afresh].sum() < prices[extended].sum() - 2 else extended
        for k in set(so_far).difference(chosen):
            del self.rules[formulas[k]]
        for k in (k for k in chosen if k not in so_far):
            self.promote(formulas[k])

    def promote(self, formula: Node) -> None:
        places = sum(scope.size for _, scope in claims(formula, self.breaches.scope))
        self.rules[formula] = Rule(formula, Evidence(places * max(self.accepted.shape[1], 1)))
        self.promoted.add(formula)
        price = -self.odds[formula]
        self.offer(Hypothesis(rival, price + 3, 0) for rival in weaker(formula))

    def withdraw(self, formulas: Iterable[Node]) -> None:
        """Give up some promoted rules, and leave their refusals unexplained."""
        for formula in formulas:
            del self.rules[formula]

    def retire(self, formula: Node) -> None:
        """Drop a rule that the others imply, if it is here only because of the answers."""
        if formula in self.promoted | self._widened or self.promoted & self.rules.keys():
            del self.rules[formula]

    def as_theory(self, confirmed: Iterable[Node]) -> Theory:
        theory, sure, refuted = self.theory, set(confirmed), set(self.refuted)
        stated = (*theory.stated, *(doubt.formula for doubt in theory.doubts))
        rules = (_confirmed(rule) if f in sure else rule for f, rule in self.rules.items())
        gone = refuted | self.rules.keys()
        return replace(
            theory,
            rules=tuple(rules),
            usual=tuple(one for one in theory.usual if one.formula not in gone),
            doubts=tuple(r for r in (*theory.doubts, *theory.rules) if r.formula not in gone),
            dropped=(*theory.dropped, *(formula for formula in stated if formula in refuted)),
        )


def _cover(broken: Array, prices: Array, start: list[int]) -> list[int]:
    """Rows that between them hit every column that any row does, chosen greedily and pruned."""
    chosen = list(start)
    while (gains := broken[:, ~broken[chosen].any(axis=0)].sum(axis=1)).any():
        chosen.append(int((gains / prices).argmax()))
    for k in sorted(chosen, key=lambda k: -prices[k]):
        others = [other for other in chosen if other != k]
        if not (broken[k] & ~broken[others].any(axis=0)).any():
            chosen = others
    return chosen


def _is_doubtful(rule: Rule, theory: Theory) -> bool:
    evidence = rule.evidence
    if rule.status != "learned" or evidence is None:
        return rule.status == "learned"
    # The places of one example may all hold for one reason, which the evidence counts many times.
    needed = _BEYOND_DOUBT * (4 if theory.training.get("examples", 1) < 3 else 1)
    return evidence.guess or evidence.broken > 0 or (evidence.bits or 0) < needed


def _gain(rule: Rule, otherwise: float) -> float:
    return otherwise if rule.evidence is None or rule.evidence.bits is None else rule.evidence.bits


def _confirmed(rule: Rule) -> Rule:
    return replace(rule, status="confirmed")
