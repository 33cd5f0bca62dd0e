"""The rounding in examples with real values, and bounds that allow for it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from math import ceil, floor, log10

import numpy as np
from msgspec.structs import replace

from unwritten.data.instance import Instance
from unwritten.language.signature import Signature
from unwritten.learning.rules.candidates import Candidate
from unwritten.learning.rules.tolerance import always_holds

_FINEST = 9
_COARSEST = 0.02
"""Values in steps of more than this share of their spread are taken to be exact."""


def rounding_in(instances: Sequence[Instance]) -> dict[str, float]:
    """For each real variable, half of the last decimal place that the examples use."""
    found = {}
    for name in (variable.name for variable in instances[0].variables if variable.real):
        values = np.concatenate([i.solutions.values[i.cells_of(name)].ravel() for i in instances])
        exact = (d for d in range(_FINEST) if np.abs(values - values.round(d)).max() < 1e-12)
        half = float(f"5e-{next(exact, _FINEST) + 1}")
        found[name] = half if half <= _COARSEST * np.ptp(values) else 0.0
    return found


def with_rounding(
    signature: Signature, rounding: dict[str, float], rules: Iterable[Candidate], earlier: Signature
) -> Signature:
    """The signature with the rounding of the variables whose rules hold only as far as that."""
    needed = {symbol.name for symbol in earlier.variables if symbol.rounding}
    for rule in (rule for rule in rules if rule.slack):
        if not always_holds(dataclasses.replace(rule, blurs=())):
            needed |= rule.symbols
    symbols = (
        replace(s, rounding=rounding.get(s.name, 0.0)) if s.name in needed else s
        for s in signature.symbols
    )
    return signature.with_symbols(symbols)


def rounded_outward(most: float, slack: float) -> float:
    """The roundest upper bound that differs from the highest value seen by rounding alone."""
    coarsest = -floor(log10(max(abs(most), slack))) - 1
    for decimals in range(coarsest, _FINEST + 1):
        bound = round(ceil((most - slack) * 10.0**decimals - 1e-9) / 10.0**decimals, decimals)
        if bound <= most + slack:
            return int(bound) if bound.is_integer() else bound
    return most
