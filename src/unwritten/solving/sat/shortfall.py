"""How badly a formula is broken, as a term to minimise."""

from __future__ import annotations

from fractions import Fraction

from unwritten.solving.fractions import magnitude
from unwritten.solving.sat.encoding import Encoding, Linear, combine
from unwritten.solving.sat.terms import Bit, Global, Junction, Sign, Value

BROKEN = 16
"""What one broken place costs."""


def shortfall(encoding: Encoding, formula: Value) -> Linear:
    """Zero where a formula holds. A missed bound costs more for each cell that it is missed by."""
    terms = encoding.terms
    match formula:
        case int() | float():
            return Linear({}, 0 if formula else BROKEN)
        case Junction("and", parts):
            return combine(*((1, shortfall(encoding, part)) for part in parts))
        case Global("alldifferent", members, True) if holders := encoding.holders(members):
            counts = (terms.total([*map(Bit, literals)]) for literals in holders.values())
            return shortfall(
                encoding, terms.join("and", [terms.relate("<=", c, 1) for c in counts])
            )
        case Sign(relation, term) if relation != "!=":
            gap = encoding.linear(term)
            gap = combine((Fraction(BROKEN, 2) / (magnitude(gap.weights.values()) or 1), gap))
            variable = encoding.ranging([0, magnitude(encoding.reach(gap))])
            miss = Linear({variable: 1})
            for sign in {"==": (1, -1), "<": (1,), "<=": (1,), ">": (-1,), ">=": (-1,)}[relation]:
                covered = encoding.bound(combine((sign, gap), (-1, miss)), "<=")
                encoding.flat.define(variable, *covered)
            return combine((1, miss), (BROKEN // 2, encoding.linear(terms.negate(formula))))
    return combine((BROKEN, encoding.linear(terms.negate(formula))))
