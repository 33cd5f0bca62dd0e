"""Codes, days and ranges as a planner says them."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.evaluation.usual.grid import WEEKDAYS
from unwritten.language.english.words import listed
from unwritten.language.signature import Symbol

_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOST_LISTED = 6


def codes_in_words(codes: Sequence[str], symbol: Symbol) -> str:
    """`on N`, `on N1 or N2`, or `at work`."""
    duties = {*(symbol.labels or ())} - {symbol.off, *symbol.inputs}
    if len(codes) > _MOST_LISTED or (len(codes) > 2 and {*codes} == duties):
        return "at work"
    return f"on {listed(codes, 'or')}"


def days_in_words(days: Sequence[str]) -> str:
    """`on weekdays`, `on Fridays and at weekends`, `from Monday to Thursday`, `a day`."""
    numbers = sorted(WEEKDAYS.index(day) for day in days if day in WEEKDAYS)
    if len(numbers) in (0, len(WEEKDAYS)):
        return "a day"
    if numbers == [0, 1, 2, 3, 4]:
        return "on weekdays"
    if numbers == [5, 6]:
        return "at weekends"
    if len(numbers) > 2 and numbers[-1] - numbers[0] < len(numbers):
        return f"from {_NAMES[numbers[0]]} to {_NAMES[numbers[-1]]}"
    return f"on {listed(f'{_NAMES[k]}s' for k in numbers)}"


def range_in_words(low: float, high: float) -> str:
    if low == high:
        return f"{low:g}"
    return f"{low:g} {'or' if high == low + 1 else 'to'} {high:g}"


def roughly(amount: float) -> str:
    """A whole number, unless that would lose too much of a small one."""
    return f"{amount:.0f}" if amount >= 3 else f"{round(amount, 1):g}"
