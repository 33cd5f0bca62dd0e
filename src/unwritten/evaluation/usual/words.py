"""Codes, days and ranges as a planner says them."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.language.english.words import listed
from unwritten.language.signature import Symbol

_MOST_LISTED = 6


def codes_in_words(codes: Sequence[str], symbol: Symbol) -> str:
    """`on N`, `on N1 or N2`, or `at work`."""
    duties = {*(symbol.labels or ())} - {symbol.off, *symbol.inputs}
    if len(codes) > _MOST_LISTED or (len(codes) > 2 and {*codes} == duties):
        return "at work"
    return f"on {listed(codes, 'or')}"


def range_in_words(low: float, high: float) -> str:
    if low == high:
        return f"{low:g}"
    return f"{low:g} {'or' if high == low + 1 else 'to'} {high:g}"


def roughly(amount: float) -> str:
    """A whole number, unless that would lose too much of a small one."""
    return f"{amount:.0f}" if amount >= 3 else f"{round(amount, 1):g}"
