"""From past rosters to a theory. The general learner joins in where it has something to find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.evaluation.usual.sentences import Roster, with_supplied_symbols
from unwritten.learning.rules.options import Grammar, RuleOptions
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.schedules.levels import levels_of, with_edits
from unwritten.learning.schedules.past import Past
from unwritten.learning.schedules.regularities import regularities
from unwritten.learning.schedules.trust import Record, by_trust, records
from unwritten.theory import Levels, Theory


def learn_roster(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    signature = signature_of(instances)
    past = Past(instances, signature.variables[0].labels or ())
    levels = levels_of(past)
    found = records(past, signature, regularities(past, Roster(signature), levels.covers))
    if options.keep:
        levels = with_edits(levels, options.keep.levels)
        found = [one for one in found if one.regularity.formula not in options.keep.dropped]
    rules, usual = by_trust(found, int(past.real.sum()))
    by_default = options.parts == Grammar() and not (options.by_the_paper or options.tolerate)
    if by_default and _made_by_hand(past, levels, found):
        theory = _from_side_tables(instances, options) or Theory(signature)
    else:
        theory, rules = _general(instances, options), []
        usual = [one for one in usual if one.evidence and one.evidence.broken]
    usual += (one for one in (options.keep or theory).usual if one.status != "learned")
    stated = set(theory.stated)
    usual = [one for one in usual if one.formula not in stated]
    return structs.replace(
        theory,
        signature=with_supplied_symbols(theory.signature, [line.name for line in levels.lines]),
        rules=(*theory.rules, *(rule for rule in rules if rule.formula not in stated)),
        usual=(*usual, *theory.usual),
        doubts=tuple(d for d in theory.doubts if d.formula not in {u.formula for u in usual}),
        levels=levels,
        training=theory.training | {"days": int(past.real.sum())},
    )


def _made_by_hand(past: Past, levels: Levels, found: Sequence[Record]) -> bool:
    """Whether life shows in it: absences, or exceptions to a clear rule of succession; and over
    real months also holidays, people who come and go, a rotation, or a code that was used once.

    A search through thousands of measures then finds coincidences, and takes minutes over them.
    """
    absences = any(((grid.codes == grid.void) & ~grid.unknown).any() for grid in past.periods)
    bent = {one.regularity.family for one in found if one.evidence.broken}
    signs = [
        "cover" in bent,
        len({frozenset(columns) for columns in past.columns}) > 1,
        any(line.cycle not in (0, 7) for line in levels.lines),
        1 in past.heads.sum(axis=0)[past.duties],
    ]
    months = past.dated and past.real.sum() > 6 * 7
    return bool(absences or "sequence" in bent or (months and any(signs)))


def _general(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    from unwritten.learning.rules import learn_rules

    return learn_rules(instances, options)


def _from_side_tables(instances: Sequence[Instance], options: RuleOptions) -> Theory | None:
    """The rules that use a side table, and those that the user has settled."""
    supplied = any(p.role in ("amount", "hours") for p in instances[0].parameters.values())
    if not (supplied or options.keep):
        return None
    theory = _general(instances, replace(options, side_tables_only=True))
    return structs.replace(theory, doubts=(), unexplained=())
