"""Rules and preferences as cards: the English, the evidence, a plot, and the formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import (
    NEAR_MISSES,
    STATUS,
    USUAL,
    counted,
    evidence_in_words,
    scoring,
)
from unwritten.language.nodes import Node
from unwritten.language.printer import to_text
from unwritten.language.rosters.saying import in_english
from unwritten.language.trees import is_formula
from unwritten.report import measures
from unwritten.report.markup import Html, joined, tag
from unwritten.report.panels import choice, more
from unwritten.report.plots import against_chance, histogram
from unwritten.theory import Evidence, Rule, Theory, Usual

_MOST_CARDS = 120


@dataclass(frozen=True)
class Card:
    key: str
    """What `edit` calls it: 3, P1, U1 or D1."""
    sentence: Node
    english: str
    evidence: Evidence | None
    status: str = "learned"
    weight: float | None = None
    broken: int = 0
    """In how many places the examples at hand break it."""

    @property
    def title(self) -> str:
        return f"rule {self.key}" if self.key.isdigit() else self.key

    @property
    def applied(self) -> bool:
        """`check` has applied the rules and preferences, but nothing else."""
        return self.key.isdigit() or self.weight is not None


class Deck(NamedTuple):
    heading: str
    cards: list[Card]
    hidden: int


def decks(theory: Theory, batches: Sequence[Verdicts]) -> Iterator[Deck]:
    """Where there are too many rules to show, the broken ones are kept."""

    def card(key: str, rule: Rule | Usual, broken: int = 0) -> Card:
        english = in_english(rule.formula, theory.signature)
        return Card(key, rule.formula, english, rule.evidence, rule.status, None, broken)

    broken = sum((batch.broken.sum(axis=1) for batch in batches), np.zeros(len(theory.rules), int))
    kept = sorted(np.argsort(broken == 0, kind="stable")[:_MOST_CARDS].tolist())
    rules = [card(str(k + 1), theory.rules[k], int(broken[k])) for k in kept]
    yield Deck("Rules", rules, len(theory.rules) - len(rules))
    preferences = [
        Card(f"P{k}", p.term, in_english(p.term, theory.signature), p.evidence, weight=p.weight)
        for k, p in enumerate(theory.preferences[:_MOST_CARDS], 1)
    ]
    yield Deck(scoring(theory), preferences, len(theory.preferences) - len(preferences))
    near = [(k, r) for k, r in enumerate(theory.doubts, 1) if r.evidence and r.evidence.broken]
    for heading, letter, numbered in (
        (USUAL, "U", list(enumerate(theory.usual, 1))),
        (NEAR_MISSES, "D", near),
    ):
        cards = [card(f"{letter}{k}", rule) for k, rule in numbered[: _MOST_CARDS // 4]]
        yield Deck(heading, cards, len(numbered) - len(cards))


def deck_markup(deck: Deck, theory: Theory, batches: Sequence[tuple[Verdicts, Scope]]) -> Html:
    cards = (_card(card, theory, batches) for card in deck.cards)
    heading = tag("h2", deck.heading.rstrip(":"))
    return joined(heading, tag("ul", cards, class_="cards"), more(deck.hidden, "of these"))


def _card(card: Card, theory: Theory, batches: Sequence[tuple[Verdicts, Scope]]) -> Html:
    evidence = card.evidence
    reasons = [STATUS[card.status]] if card.status in STATUS else []
    if evidence and card.weight is None:
        reasons.append("when learned, " * bool(card.broken) + evidence_in_words(evidence))
    weight = None if card.weight is None else f"{card.weight:+.6g}"
    words = tag(
        "div",
        tag("p", weight and tag("b", weight, class_="weight"), card.english, class_="english"),
        tag("p", f"broken in {counted(card.broken, 'place')}", class_="alarm")
        if card.broken
        else None,
        tag("p", "; ".join(reasons), class_="detail") if reasons else None,
    )
    others = (f"as good: {text}" for text in evidence.alternatives) if evidence else ()
    formulas = (tag("code", text) for text in (to_text(card.sentence, theory.signature), *others))
    return choice(
        card.key,
        tag("span", card.key, class_="number"),
        words,
        tag("div", _plots(card, batches), class_="plots"),
        tag("div", formulas, class_="formula"),
        style="broken" if card.broken else "costly" * ((card.weight or 0) < 0),
    )


def _plots(card: Card, batches: Sequence[tuple[Verdicts, Scope]]) -> list[Html | None]:
    spreads = []
    if card.applied and is_formula(card.sentence):
        spreads = measures.of_rule(card.sentence, batches)
    elif card.applied and batches:
        number = int(card.key[1:]) - 1
        values = np.concatenate([verdicts.terms[number] for verdicts, _ in batches])
        known = values[np.isfinite(values)]
        spreads = [measures.Spread(known)] if len(known) > 1 else []
    plots: list[Html | None] = [histogram(s, card.weight is None) for s in spreads[:3]]
    return plots or [against_chance(card.evidence) if card.evidence else None]
