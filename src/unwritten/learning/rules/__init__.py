"""Learn hard rules from solutions: generate measures, bound them, and keep what is no accident."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from unwritten.data.instance import Instance
from unwritten.language.trees import symbols_in
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.pooling import pooled
from unwritten.theory import Theory


def learn_rules(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    from unwritten.learning.rules.grammar.custom import read_additions

    instances = pooled(instances)
    additions = read_additions(options.parts, instances[0].signature)
    if options.by_the_paper:
        from unwritten.learning.rules.paper import learn_by_the_paper

        theory = learn_by_the_paper(instances, additions, options)
    else:
        from unwritten.learning.rules.learn import learn

        theory = learn(instances, additions, options)
    return theory if options.keep is None else _with_settled(theory, options.keep)


def _with_settled(theory: Theory, earlier: Theory) -> Theory:
    """The user's own rules stay, and so does the list of dropped ones, for the next time."""
    settled = {rule.formula: rule for rule in earlier.rules if rule.status != "learned"}
    names = frozenset[str]().union(*map(symbols_in, (*settled, *earlier.dropped)))
    symbols = theory.signature.symbols
    missing = names - {symbol.name for symbol in symbols}
    # A dropped rule about something that is gone cannot come back, and needs no mention.
    needed = missing.intersection(name for formula in settled for name in symbols_in(formula))
    groups = {name: g for name, g in earlier.groups.items() if name in needed}
    # Groups that were discovered name particular cells, and so hold for one shape.
    shapes = {s.name: s.shape for s in earlier.signature.variables if groups}
    symbols = tuple(replace(s, shape=s.shape or shapes.get(s.name)) for s in symbols)
    return replace(
        theory,
        signature=theory.signature.with_symbols(
            (*symbols, *(s for s in earlier.signature.symbols if s.name in needed))
        ),
        rules=(*settled.values(), *(rule for rule in theory.rules if rule.formula not in settled)),
        dropped=tuple(f for f in earlier.dropped if not symbols_in(f) & (missing - needed)),
        groups=groups | theory.groups,
    )
