"""Rules and preferences as people read them: a number, English, the formula and the evidence."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from unwritten.api.results import Result, shortened, under
from unwritten.evaluation.wording import (
    NEAR_MISSES,
    STATUS,
    UNEXPLAINED,
    USUAL,
    evidence_in_words,
    headline,
    scoring,
)
from unwritten.language.nodes import Node
from unwritten.language.printer import to_text
from unwritten.language.signature import Signature
from unwritten.theory import Evidence, Rule, Theory, Usual


@dataclass(frozen=True, repr=False)
class Sentence(Result):
    """A rule, or with a `weight` a preference."""

    number: int | str
    """What `edit` calls it: 3 for a rule, "P1" a preference, "U1" a usual level, "D1" a doubt."""
    formula: Node
    signature: Signature
    evidence: Evidence | None = None
    status: str = "learned"
    weight: float | None = None

    @cached_property
    def text(self) -> str:
        return to_text(self.formula, self.signature)

    @cached_property
    def english(self) -> str:
        from unwritten.language.english import to_english

        return to_english(self.formula, self.signature)

    def __str__(self) -> str:
        weight = "" if self.weight is None else f"{self.weight:+.6g}  "
        reasons = [STATUS[self.status]] if self.status in STATUS else []
        if self.evidence and self.weight is None:
            reasons.append(evidence_in_words(self.evidence))
        lines = [self.text, *(["; ".join(reasons)] if reasons else [])]
        lines += (
            (f"as good: {text}" for text in self.evidence.alternatives) if self.evidence else ()
        )
        return "\n     ".join([f"{self.number:>3}  {weight}{self.english}", *lines])

    def briefly(self) -> str:
        """The English, and the record if there were exceptions."""
        evidence = self.evidence
        record = (
            [evidence_in_words(replace(evidence, chance=None))]
            if evidence and evidence.broken
            else []
        )
        return "\n     ".join([f"{self.number:>3}  {self.english}", *record])

    def to_dict(self) -> dict[str, Any]:
        standing = {"status": self.status} if self.weight is None else {"weight": self.weight}
        evidence = msgspec.to_builtins(self.evidence, enc_hook=lambda number: number.item())
        head = {"number": self.number, "text": self.text, "english": self.english}
        return head | standing | {"evidence": evidence}


def numbered(
    rules: tuple[Rule | Usual, ...], theory: Theory, letter: str = ""
) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(f"{letter}{k}" if letter else k, r.formula, theory.signature, r.evidence, r.status)
        for k, r in enumerate(rules, 1)
    )


def preferences_of(theory: Theory) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(f"P{k}", p.term, theory.signature, p.evidence, weight=p.weight)
        for k, p in enumerate(theory.preferences, 1)
    )


def theory_in_words(theory: Theory, most: int | None) -> str:
    """With `most`, what is usual is said without formulas, and only so much of it."""
    sections = [headline(theory), *map(str, numbered(theory.rules, theory))]
    if theory.preferences:
        sections += [scoring(theory), *map(str, preferences_of(theory))]
    if usual := numbered(theory.usual, theory, "U"):
        brief = shortened([one.briefly() for one in usual], most and 2 * most, "\n")
        sections += [
            USUAL,
            *(map(str, usual) if most is None else [brief.replace("\nand ", "\n     and ")]),
        ]
    if theory.levels:
        from unwritten.api.usual import levels_in_words

        sections += levels_in_words(theory, most is None)
    near = [d for d in numbered(theory.doubts, theory, "D") if d.evidence and d.evidence.broken]
    if near:
        sections += [NEAR_MISSES, *map(str, near)]
    if theory.unexplained:
        sections.append(under(UNEXPLAINED, theory.unexplained))
    return "\n\n".join(sections)
