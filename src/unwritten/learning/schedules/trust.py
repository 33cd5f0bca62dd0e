"""Which regularities may fault a draft, and which are merely usual, by their record."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log2
from typing import NamedTuple

from unwritten.data.instance import Instance
from unwritten.evaluation.boundary import boundary_of, follows
from unwritten.evaluation.places import claims
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.usual.surprises import place_name
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.signature import Signature
from unwritten.learning.schedules.past import Past
from unwritten.learning.schedules.regularities import ENOUGH, SELDOM, Regularity
from unwritten.theory import Evidence, Rule, Theory, Usual

_SHOWN = 4

_RISK = 0.06
"""A rule may fault a draft if the team's own next month is at most this likely to break it."""

_MONTH = 30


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


def by_trust(found: Sequence[Record], days: int) -> tuple[list[Rule], list[Usual]]:
    rules, usual = [], []
    for record in found:
        (formula, chance, _), evidence = record
        # One month shows many coincidences, so it has to speak twice as clearly.
        clear = chance >= ENOUGH * max(1, 2 * _MONTH / days)
        if not evidence.broken and clear and _risk(record, found, days) <= _RISK:
            rules.append(Rule(formula, evidence))
        else:
            usual.append(Usual(formula, evidence, weight=_bits(evidence)))
    return rules, usual


def _risk(record: Record, found: Sequence[Record], days: int) -> float:
    """That a rule with a clean record is broken next month, by empirical Bayes.

    It is either absolute, or one to which the team makes exceptions as often as to its others.
    """
    of_cover = record.regularity.family == "cover"
    # Holidays upset the cover, and say nothing about rest.
    peers = [r for r in found if of_cover or r.regularity.family != "cover"]
    bent = [peer for peer in peers if peer.evidence.broken]
    occasions = sum(peer.regularity.chance for peer in bent)
    rate = (sum(peer.evidence.broken for peer in bent) + ENOUGH * SELDOM) / (occasions + 2 * ENOUGH)
    expected, prior = rate * record.regularity.chance, (len(bent) + 0.5) / (len(peers) + 1)
    lucky = prior * exp(-expected)
    return lucky / (lucky + 1 - prior) * (1 - exp(-expected * _MONTH / days))


def _bits(evidence: Evidence) -> float:
    """The surprise at one more exception, by the Krichevsky-Trofimov estimate."""
    return round(
        log2((max(evidence.places, evidence.chance or 0) + 1) / (evidence.broken + 0.5)), 1
    )
