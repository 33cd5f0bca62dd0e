"""Which wishes an answer refuses, and why."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.rosters.saying import in_english
from unwritten.language.rosters.terms import RosterTerms
from unwritten.theory import Rule, Theory

_MOST_EXPLAINED = 50


def refused_wishes(theory: Theory, instance: Instance, answer: Array) -> Iterator[str]:
    """The reason is a sentence that the answer would break with only that cell changed."""
    refused = [(c, r) for c, r in instance.requests.items() if answer[c] not in r.codes]
    stated = Theory(theory.signature, tuple(map(Rule, theory.stated)))
    terms = RosterTerms(theory.signature)
    for cell, request in refused[:_MOST_EXPLAINED]:
        values = np.repeat(answer[:, None], 2, axis=1)
        values[cell, 1] = request.codes[0]
        verdicts = Verdicts(stated, instance, Examples(values))
        before, after = ({(b.rule, *b.cells) for b in verdicts.breaches(k)} for k in (0, 1))
        # Any one change upsets a head count, which somebody else could make up for.
        numbers = sorted(rule for rule, *_ in after - before if rule is not None)
        broken = [k for k in numbers if not terms.head_count_in(theory.stated[k])]
        reason = "It would upset the cover or the others' share."
        if broken:
            reason = f"It goes against: {in_english(theory.stated[broken[0]], theory.signature)}"
        yield f'Refused "{request.text}" for {cell_name(instance, cell)}. {reason}'
    if len(refused) > _MOST_EXPLAINED:
        yield f"{len(refused) - _MOST_EXPLAINED} more wishes were refused."
