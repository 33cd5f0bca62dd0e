"""Which regularities may fault a draft, and which are merely usual, by their record."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from unwritten.data.instance import Instance
from unwritten.evaluation.boundary import boundary_of, follows
from unwritten.evaluation.places import claims
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.usual.surprises import place_name
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.signature import Signature
from unwritten.learning.schedules.past import Past
from unwritten.learning.schedules.regularities import ENOUGH, Regularity
from unwritten.theory import Evidence, Rule, Theory, Usual

_SHOWN = 4

_CONVINCING = 3.0
"""A clean record counts once the team's own rate of exceptions would have spoilt it this often."""

_MANY = 100
"""With fewer occasions for an exception in all, a team that made none may have been lucky."""


class Record(NamedTuple):
    regularity: Regularity
    evidence: Evidence


def records(past: Past, signature: Signature, found: Sequence[Regularity]) -> list[Record]:
    """How each fared in the past, as `check` would have judged it."""
    theory = Theory(signature, tuple(Rule(one.formula) for one in found))
    places, exceptions = [0] * len(found), [list[str]() for _ in found]
    before: Instance | None = None
    for grid in {period.instance: period for period in past.periods}.values():
        instance = grid.instance
        boundary = None
        if before and past.dated and follows(instance, before):
            boundary = boundary_of(instance, before, theory.stated)
        verdicts, root = Verdicts(theory, instance, instance.solutions, boundary), Scope(instance)
        for k, one in enumerate(found):
            places[k] += sum(s.size for _, s in claims(one.formula, root)) * len(instance.solutions)
        for example in range(len(instance.solutions)):
            for breach in verdicts.breaches(example):
                if breach.rule is not None:
                    by_day = found[breach.rule].family == "cover"
                    exceptions[breach.rule].append(place_name(grid, breach.cells, by_day))
        before = instance
    return [
        Record(
            one,
            Evidence(
                max(n, len(own)), len(own), round(float(one.chance), 1), exceptions=(*own[:_SHOWN],)
            ),
        )
        for one, n, own in zip(found, places, exceptions, strict=True)
        if 3 * len(own) <= one.chance
    ]


def by_trust(found: Sequence[Record]) -> tuple[list[Rule], list[Usual]]:
    """A team that makes exceptions to some rules will make them to others (empirical Bayes)."""
    rules, usual = [], []
    for regularity, evidence in found:
        # Holidays upset the cover, and say nothing about rest.
        peers = [r for r in found if regularity.family == "cover" or r.regularity.family != "cover"]
        occasions = sum(r.regularity.chance for r in peers)
        rate = sum(r.evidence.broken for r in peers) / occasions
        if rate:
            convincing = rate * regularity.chance >= _CONVINCING
        else:
            convincing = occasions >= _MANY or regularity.chance >= 2 * ENOUGH
        if convincing and not evidence.broken:
            rules.append(Rule(regularity.formula, evidence))
        else:
            usual.append(Usual(regularity.formula, evidence, weight=_bits(evidence)))
    return rules, usual


def _bits(evidence: Evidence) -> float:
    """The surprise at one more exception, by the Krichevsky-Trofimov estimate."""
    return round(
        log2((max(evidence.places, evidence.chance or 0) + 1) / (evidence.broken + 0.5)), 1
    )
