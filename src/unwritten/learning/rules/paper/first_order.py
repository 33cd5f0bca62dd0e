"""First-order rules, for any size: generate, aggregate, fit and filter (sections 3.3 to 3.5)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf

from unwritten.errors import RuleError, TooLargeError
from unwritten.language.build import conjunction
from unwritten.language.printer import to_text
from unwritten.learning.rules.bounding.features import Feature
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.paper import quantities
from unwritten.learning.rules.paper.entailment import independent
from unwritten.learning.rules.paper.extremes import LOWER, UPPER, Observer
from unwritten.learning.rules.paper.fitting import Bound, Fitter, Side
from unwritten.learning.rules.paper.settled import Settled
from unwritten.learning.rules.paper.tally import Fate, Tally
from unwritten.learning.rules.pooling import signature_of
from unwritten.learning.rules.tidy import merged
from unwritten.theory import Evidence, Rule, Theory, Usual

_MOST_THIN = 8


def learn_first_order(
    survey: Survey, extra: Additions, features: Sequence[Feature], settled: Settled
) -> Theory:
    signature = signature_of(survey.instances)
    observers, tally = [Observer(instance) for instance in survey.instances], Tally(signature)

    def count(fate: Fate, sides: Iterable[Side]) -> None:
        for side in sides:
            tally.count(fate, 1, sum(o.local_rules(side.quantity) for o in observers))

    def passing(fate: Fate, bounds: list[Bound], passed: list[Bound]) -> list[Bound]:
        count(fate, (bound.side for bound in set(bounds).difference(passed)))
        return passed

    def rules(bounds: Iterable[Bound]) -> tuple[Rule, ...]:
        together = groupby(bounds, key=lambda bound: (bound.side.quantity, bound.is_global))
        return tuple(rule for _, both in together for rule in _rules(list(both), observers))

    sides = list(_sides(survey, extra, observers, tally))
    count("trivial", (side for side in sides if not any(side.telling)))
    fitter = Fitter(observers, features, len(sides))
    fitted = list(fitter.with_given_numbers([fitter.bound(s) for s in sides if any(s.telling)]))
    bounds = passing("trivial", fitted, [bound for bound in fitted if bound.binds])
    if settled.dropped:
        bounds = passing("dropped", bounds, [b for b in bounds if b.formula not in settled.dropped])
    known = [bound for bound in bounds if settled.kept and bound.formula in settled.kept]
    bounds = [bound for bound in bounds if bound not in known]
    thin = _likeliest([bound for bound in bounds if bound.verdict == "thin"], 3 * _MOST_THIN)
    sound = passing("badly_fitting", bounds, [b for b in bounds if b.verdict == "sound"])
    kept = passing("entailed", sound, independent(sound, observers, known))
    count("kept", (bound.side for bound in (*kept, *known)))
    thin = _likeliest(independent(thin, observers, [*sound, *known]), _MOST_THIN)
    usual = tuple(Usual(rule.formula, rule.evidence) for rule in rules(thin))
    return Theory(signature, rules(kept), usual=usual, training=tally.training())


def _likeliest(bounds: Sequence[Bound], count: int) -> list[Bound]:
    best = set(sorted(bounds, key=lambda bound: -bound.bits)[:count])
    return [bound for bound in bounds if bound in best]


def _sides(
    survey: Survey, extra: Additions, observers: Sequence[Observer], tally: Tally
) -> Iterator[Side]:
    for quantity in quantities.first_order(survey, extra):
        try:
            found = [observer.extremes(quantity) for observer in observers]
            real = any(isinstance(o.span(quantity)[0], float) for o in observers)
        except (RuleError, TooLargeError) as error:
            tally.skip(quantity.measure, error)
            continue
        if any(both[UPPER].top > -inf for both in found):
            ranges = [both[UPPER].possible + both[LOWER].possible for both in found]
            for sign in (LOWER, UPPER):
                yield Side(quantity, sign, [both[sign] for both in found], ranges, real)


def _rules(bounds: Sequence[Bound], observers: Sequence[Observer]) -> list[Rule]:
    """The bounds of one quantity, in one sentence where they fit in one."""
    quantity, signature = bounds[0].side.quantity, observers[0].instance.signature
    if bounds[0].is_global:
        places = sum(len(o.layout(quantity).counts) * len(o.examples) for o in observers)
    else:
        places = sum(observer.tests(quantity) for observer in observers)
    joined = merged(Rule(bound.formula) for bound in bounds)
    if len(joined) > 1:
        return [rule for bound in bounds for rule in _rules([bound], observers)]
    alternatives = []
    for feature in dict.fromkeys(fit.feature for bound in bounds for fit in bound.alternatives):
        fits = [next((f for f in b.alternatives if f.feature == feature), b.fit) for b in bounds]
        others = merged(Rule(replace(b, fit=f).formula) for b, f in zip(bounds, fits, strict=True))
        alternatives.append(to_text(conjunction(other.formula for other in others), signature))
    guess = any(bound.guess for bound in bounds)
    return [Rule(joined[0].formula, Evidence(places, guess=guess, alternatives=(*alternatives,)))]
