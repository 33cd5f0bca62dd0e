"""From past rosters to a theory. The general learner joins in where it has something to find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.language.rosters.saying import canonical
from unwritten.language.rosters.terms import RosterTerms, with_supplied_symbols
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.options import Grammar, RuleOptions
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.schedules.levels import levels_of, with_edits
from unwritten.learning.schedules.past import Past
from unwritten.learning.schedules.regularities import regularities
from unwritten.learning.schedules.trust import Record, by_trust, records
from unwritten.theory import Levels, Theory


def learn_roster(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    """Estimate the levels, mine the planner's kinds of rule, and ask the grammar for more."""
    signature, earlier = signature_of(instances), options.keep
    past = Past(instances, signature.variables[0].labels or ())
    levels, days = levels_of(past), int(past.real.sum())
    names = [line.name for line in levels.lines]
    signature = with_supplied_symbols(signature, names)
    found = records(past, signature, regularities(past, RosterTerms(signature), levels))
    by_default = options.parts == Grammar() and not (options.by_the_paper or options.tolerate)
    if by_default and _made_by_hand(past, levels, found):
        general = _from_side_tables(instances, options) or Theory(signature)
    else:
        general = _general(instances, options)
        found = [
            record for record in found if by_default and _is_beyond_the_grammar(record, general)
        ]
    taken = {*map(canonical, (*general.stated, *(earlier.dropped if earlier else ())))}
    rules, usual = by_trust(found, days)
    usual += (one for one in (earlier.usual if earlier else ()) if one.status != "learned")
    usual = [one for one in usual if canonical(one.formula) not in taken]
    bent = {canonical(one.formula) for one in usual}
    return structs.replace(
        general,
        signature=with_supplied_symbols(general.signature, names),
        rules=(*general.rules, *(rule for rule in rules if canonical(rule.formula) not in taken)),
        usual=(*usual, *general.usual),
        doubts=tuple(doubt for doubt in general.doubts if canonical(doubt.formula) not in bent),
        levels=with_edits(levels, earlier.levels) if earlier else levels,
        training=general.training | {"days": days},
    )


def _made_by_hand(past: Past, levels: Levels, found: Sequence[Record]) -> bool:
    """Whether life shows in it: absences, holidays, or exceptions to a clear rule of succession;
    and over real months also gaps in the cover, people who come and go, a rotation, or a code that
    was used once.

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
    return bool(absences or past.holidays.any() or "sequence" in bent or (months and any(signs)))


def _is_beyond_the_grammar(record: Record, general: Theory) -> bool:
    """The general learner admits no exception, names nobody, and knows little of weekends."""
    symbol, formula = general.signature.variables[0], record.regularity.formula
    terms = RosterTerms(general.signature)
    weekends = record.regularity.family == "week" and terms.week not in symbols_in(formula)
    of_roles = (
        symbol.noun and record.regularity.family == "sequence" and len(symbols_in(formula)) > 1
    )
    return bool(
        record.evidence.broken
        or record.regularity.family in ("person", "rest")
        or weekends
        or of_roles
    )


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
