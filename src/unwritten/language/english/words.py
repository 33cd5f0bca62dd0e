"""The small grammar of English that every sentence needs: plurals, lists and capitals."""

from __future__ import annotations

import re
from collections.abc import Iterable

from unwritten.language.axes import guessed_axis
from unwritten.language.nodes import Relation
from unwritten.language.signature import Signature

AMOUNTS: dict[Relation, str] = {
    "==": "exactly", "!=": "other than", "<": "fewer than", "<=": "at most",
    ">": "more than", ">=": "at least",
}  # fmt: skip
"""What stands before a number of things."""

VERBS: dict[Relation, str] = {
    "==": "is", "!=": "is not", "<": "is less than", "<=": "is at most",
    ">": "is more than", ">=": "is at least",
}  # fmt: skip

COMPARATIVES: dict[Relation, tuple[str, str]] = {
    "==": ("exactly as many", "as"), "<": ("fewer", "than"), "<=": ("no more", "than"),
    ">": ("more", "than"), ">=": ("at least as many", "as"),
}  # fmt: skip
"""What stands before and after some things, where their number is a phrase."""

_WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKEND = _WEEK[5:]
_IRREGULAR = {
    "person": "people", "child": "children", "man": "men", "woman": "women", "staff": "staff",
    "index": "indices", "vertex": "vertices",
}  # fmt: skip
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")


def plural(noun: str) -> str:
    last = noun.rpartition(" ")[2]
    if last.lower() in _IRREGULAR:
        return noun.removesuffix(last[1:]) + _IRREGULAR[last.lower()][1:]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search("(ss|us|x|ch|sh)$", noun):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def counted(amount: str, noun: str) -> str:
    """`at least 1 day`, `at most 3 days`."""
    one = re.fullmatch(r"[a-z ]*(than|most|least|exactly) 1|1", amount)
    return f"{amount} {noun if one else plural(noun)}"


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('[aeio]|hour', noun.lower()) else 'a'} {noun}"


def listed(parts: Iterable[str], word: str = "and") -> str:
    """`a, b and c`. Where the parts have an `and` of their own, a comma sets the last one off."""
    *others, last = [*parts] or [""]
    comma = "," * any(re.search(" (and|or) ", part) is not None for part in (*others, last))
    return f"{', '.join(others)}{comma} {word} {last}" if others else last


def placed(where: str, words: str) -> str:
    return f"{where}, {words}" if where else words


def days_called(labels: list[str], excluded: bool) -> tuple[str, ...]:
    """The days that some labels name, or all other days. Nothing, unless each label is a day."""
    named = [day for day in _WEEK if {day, day[:3]} & set(labels)]
    days = tuple(day for day in _WEEK if (day in named) != excluded)
    return () if len(named) < len(labels) else ("weekday",) if days == _WEEK[:5] else days


def ordinal(position: int) -> str:
    """The word for a position that is counted from 0."""
    if position < len(_ORDINALS):
        return _ORDINALS[position]
    return f"{position + 1}{ordinal_ending(position + 1)}"


def ordinal_ending(number: int) -> str:
    teen = number % 100 in (11, 12, 13)
    return "th" if teen else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def preposition(noun: str) -> str:
    """`on` each day, `in` each row, `for` each nurse. The noun may have an index after it."""
    noun = re.sub(r" \w\d?$", "", noun)
    time = guessed_axis(noun).kind == "time"
    if time and noun.lower().endswith(("day", "date", "night")):
        return "on"
    return "in" if time or noun in ("row", "column", "group", "role") else "for"


def sentence(words: str, signature: Signature) -> str:
    """On one line, with a full stop, and with a capital unless it opens with a user's name."""
    words = " ".join(words.split()).replace(" ,", ",").replace(", ,", ",")
    names = "|".join(re.escape(symbol.name) for symbol in signature.symbols)
    named = names and re.match(rf"(?:{names})(?!\w)", words)
    return f"{words if named else words[:1].upper() + words[1:]}."
