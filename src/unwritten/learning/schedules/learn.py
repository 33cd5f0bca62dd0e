"""From past rosters to a theory. The general learner joins in where it has something to find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.language.rosters.saying import canonical
from unwritten.language.rosters.terms import RosterTerms, with_supplied_symbols
from unwritten.language.signature import Signature
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.options import Grammar, RuleOptions
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.schedules.levels import levels_of, with_edits
from unwritten.learning.schedules.past import Past
from unwritten.learning.schedules.regularities import regularities
from unwritten.learning.schedules.trust import Record, by_trust, records
from unwritten.theory import Levels, Rule, Theory


def learn_roster(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    """Estimate the levels, mine the planner's kinds of rule, and ask the grammar for more."""
    signature, earlier = signature_of(instances), options.keep
    past = Past(instances, signature.variables[0].labels or ())
    levels, days = levels_of(past), int(past.real.sum())
    names = [line.name for line in levels.lines]
    signature = with_supplied_symbols(signature, names)
    found = records(past, signature, regularities(past, RosterTerms(signature), levels))
    given = _groundwork(found, days, signature, earlier)
    by_default = options.parts == Grammar() and not (options.by_the_paper or options.tolerate)
    if by_default and _made_by_hand(past, levels, found):
        general = _from_side_tables(instances, options, given) or Theory(signature)
    else:
        general = _general(instances, options, given if by_default else [])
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


def _groundwork(
    found: Sequence[Record], days: int, signature: Signature, earlier: Theory | None
) -> list[Rule]:
    """Head counts and successions of codes, which are mined more surely than the grammar would."""
    terms, dropped = RosterTerms(signature), {*map(canonical, earlier.dropped if earlier else ())}
    successions = {one.regularity.formula for one in found if one.regularity.family == "sequence"}
    return [
        rule
        for rule in by_trust(found, days)[0]
        if terms.head_count_in(rule.formula)
        or (rule.formula in successions and not terms.symbol.noun)
        if canonical(rule.formula) not in dropped
    ]


def _general(instances: Sequence[Instance], options: RuleOptions, given: Sequence[Rule]) -> Theory:
    """What the grammar has to add to the `given` rules, which it takes as settled."""
    from unwritten.learning.rules import learn_rules

    earlier = options.keep or Theory(signature_of(instances))
    own = {canonical(rule.formula) for rule in earlier.rules if rule.status != "learned"}
    mined = {rule.formula: rule for rule in given if canonical(rule.formula) not in own}
    settled = (Rule(formula, status="confirmed") for formula in mined)
    keep = structs.replace(earlier, rules=(*earlier.rules, *settled))
    theory = learn_rules(instances, replace(options, keep=keep) if mined else options)
    return structs.replace(theory, rules=tuple(mined.get(r.formula, r) for r in theory.rules))


def _from_side_tables(
    instances: Sequence[Instance], options: RuleOptions, given: Sequence[Rule]
) -> Theory | None:
    """The rules that use a side table, and those that the user has settled."""
    supplied = any(p.role in ("amount", "hours") for p in instances[0].parameters.values())
    if not (supplied or options.keep):
        return None
    theory = _general(instances, replace(options, side_tables_only=True), given)
    return structs.replace(theory, usual=(), doubts=(), unexplained=())
