"""Read a rule in English, by saying every rule that its names and numbers could make.

Nothing is guessed: a text is understood only if it is one of those sayings, but for letter case,
small words and synonyms.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from unwritten.errors import RuleError
from unwritten.language.english import to_english
from unwritten.language.english.words import plural
from unwritten.language.nodes import Compare, Const, Node
from unwritten.language.rosters.forms import FORMS, cover
from unwritten.language.rosters.saying import DAY_NAMES, Mentions, fillings, in_english, said
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms, time_axis
from unwritten.language.signature import Signature
from unwritten.language.trees import descendants, rebuild

_NUMBERS = re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve")
_DAY = "|".join(f"{name.lower()}s?|{name[:3].lower()}" for name in DAY_NAMES)
_DAYS = re.compile(
    rf"\b(?:{_DAY}|weekdays?|weekends?)\b(?:(?:,| or| and| to)* \b(?:{_DAY})\b)*", re.I
)
_SYNONYMS = (
    (r"\b(nobody|no one|no-one)\b", "no person"),
    (r"\b(everybody|everyone)\b", "each person"),
    (r"\b(people|persons|staff)\b", "person"),
    (r"\b(every|all|per)\b", "each"),
    (r", holidays aside", ""),
    (r"\bperson never\b", "no person"),
    (r"\b(no more than|up to|a maximum of|max)\b", "at most"),
    (r"\b(no fewer than|no less than|a minimum of|min)\b", "at least"),
    (r"\b(in a row|on end)\b", "running"),
    (r"\bconsecutive (\S+)", r"\1 running"),
    (r"\b(cannot|can't|must not|may not|must never|should never|doesn't|does not)\b", "never"),
    (r"\b(\d+) shifts?\b", r"\1 day"),
    (r"\beach (week|month)\b", r"\1"),
    (r"\b(the )?day after\b|\bstraight after\b", "after"),
    (r"\b(a|an|the|on|at|in|from|or|and|of|must|should|month|there (is|are))\b", " "),
    (r"'s\b|[.,;:!]( |$)", " "),
    (r"(?<=[a-z]{3})s\b", ""),
    (r"\b(have|are)\b", "has"),
    (r"\bis\b", "has"),
    (r"\beach (?=<)", ""),
)
_USUALLY = re.compile(r"\s*(usually|normally|mostly|as a rule|if possible)\b[,:]?", re.I)
_LONGEST_TEXT, _MOST_MENTIONS = 400, 4


class Understood(NamedTuple):
    formula: Node
    usual: bool
    """Whether the text opens with "usually"."""


def is_english(text: str, signature: Signature) -> bool:
    """Whether it is a sentence in words, which ends in a full stop or is about a schedule."""
    in_words = " " in text.strip() and not re.search(r"[\[<>=]|\w\(.* for ", text)
    return text.rstrip().endswith(".") or (in_words and time_axis(signature) is not None)


def read_english(text: str, signature: Signature, known: Sequence[Node] = ()) -> Understood:
    """`known` are the model's own sentences, which may come back with another number."""
    if len(text) > _LONGEST_TEXT:
        raise RuleError(f"A rule in English has at most {_LONGEST_TEXT} characters.")
    usually = _USUALLY.match(text)
    claim = text[usually.end() :].strip() if usually else text.strip()
    reader = _Reader(signature)
    wanted, offered = reader.plain(claim), dict[str, Node]()
    for sentence, formula in reader.sayings(claim, known):
        if reader.plain(sentence) == wanted:
            return Understood(formula, usually is not None)
        offered.setdefault(reader.plain(sentence), formula)
    nearest = difflib.get_close_matches(wanted, offered, n=8, cutoff=0.3)
    sentences = [*dict.fromkeys(in_english(offered[words], signature) for words in nearest)][:3]
    hint = "".join(f"\n  {sentence}" for sentence in sentences)
    raise RuleError(
        f'"{text.strip()}" is no sentence that this model knows. '
        + (f"The nearest are:{hint}" if hint else "Write it in the rule language.")
    )


class _Reader:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.terms = None if time_axis(signature) is None else RosterTerms(signature)
        symbol, named = signature.variables[0], signature.having("name")
        self.names = named.labels or () if named else ()
        self.codes: dict[str, tuple[str, ...]] = {
            code: (code,) for code in (self.terms.duties if self.terms else ())
        }
        for code in list(self.codes):
            if code.casefold() not in _vocabulary():
                self.codes.setdefault(code.casefold(), (code,))
        if symbol.nights:
            self.codes = dict.fromkeys(("night", "nights"), symbol.nights) | self.codes
        words = "|".join(map(re.escape, sorted(self.codes, key=len, reverse=True))) or "(?!)"
        self._code = re.compile(rf"(?<![\w/+'])(?:{words})(?![\w/+])")
        self._codes = re.compile(
            rf"{self._code.pattern}(?:(?:,| or| and|, or)+ {self._code.pattern})*"
        )

    def _set(self, text: str) -> tuple[str, ...]:
        found = {code for word in self._code.findall(text) for code in self.codes[word]}
        return tuple(code for code in self.signature.variables[0].labels or () if code in found)

    def plain(self, text: str) -> str:
        """The text with one spelling for each meaning. Lists of codes and days become marks."""
        labels = self.signature.variables[0].labels or ()

        def mark(found: re.Match[str]) -> str:
            if found[0].isdigit():
                return found[0]  # It may be a number.
            return f"<{'_'.join(str(labels.index(code)) for code in self._set(found[0]))}>"

        text = self._codes.sub(mark, " ".join(text.split()))
        text = _DAYS.sub(lambda found: f"<{'_'.join(_days(found[0]))}_>", text).casefold()
        if self.terms:
            nouns = map(re.escape, (plural(self.terms.noun), self.terms.noun))
            text = re.sub(rf"\b({'|'.join(nouns)})\b", "person", text)
        text = re.sub(
            rf"\b({'|'.join(_NUMBERS)})\b(?<!no one)", lambda n: str(_NUMBERS.index(n[0])), text
        )
        for pattern, replacement in _SYNONYMS:
            text = " ".join(re.sub(pattern, replacement, text).split())
        return text

    def sayings(self, text: str, known: Sequence[Node]) -> Iterator[tuple[str, Node]]:
        mentions = self._mentions(text)
        for formula in known:
            yield in_english(formula, self.signature), formula
        for form, slots in fillings(self.terms, mentions) if self.terms else ():
            assert self.terms is not None
            if slots.get("days") and not self.terms.weekday:
                continue
            formula = form.build(self.terms, **slots)
            for saying in form.sayings:
                # A saying with no place for a slot says nothing about it.
                if (
                    all(not slots.get(s) or re.search(_PLACES[s], saying) for s in _PLACES)
                    and saying
                ):
                    yield said(saying, slots, self.terms), formula
            sentence = in_english if form.build is cover else to_english
            yield sentence(formula, self.signature), formula
        for formula in known:
            for changed in _with_other_numbers(formula, mentions.numbers):
                yield in_english(changed, self.signature), changed

    def _mentions(self, text: str) -> Mentions:
        def occurring(names: Sequence[str]) -> list[str]:
            places = {n: re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text, re.I) for n in names}
            found = {name: place.span() for name, place in places.items() if place}
            inside = {
                a
                for a, (i, j) in found.items()
                for k, m in found.values()
                if k <= i and j <= m and m - k > j - i
            }
            return sorted(found.keys() - inside, key=found.__getitem__)

        names = occurring(self.names)
        rest = self._codes.sub(
            ".", re.sub("|".join(map(re.escape, names)) or "(?!)", ".", text, flags=re.I)
        )
        strangers = re.findall(
            r"\b[^\W\d_a-z][\w-]*(?: (?:[^\W\d_a-z][\w-]*|\d+\b))*", _DAYS.sub(".", rest)
        )
        names += (name for name in strangers if name.split()[0].casefold() not in _vocabulary())
        spelt = [
            _NUMBERS.index(word) for word in re.findall(r"\w+", text.casefold()) if word in _NUMBERS
        ]
        numbers = [*map(float, re.findall(r"(?<![\w:.])\d{1,6}(?:\.\d+)?(?![\w:])", text)), *spelt]
        return Mentions(
            [self._set(listed[0]) for listed in self._codes.finditer(text)],
            [_days(listed[0]) for listed in _DAYS.finditer(text)],
            names,
            numbers,
            occurring([s.name for s in self.signature.symbols if s.kind == "parameter"]),
        ).first(_MOST_MENTIONS)


_PLACES = {
    "who": r"{(who|each|nobody\w*)}",
    "codes": r"{(\w*codes\w*|working_days)}",
    "days": r"{(days|every_day)}",
}


def _days(text: str) -> tuple[str, ...]:
    words = [
        word[:3].title() if "week" not in word else word[:7]
        for word in re.findall(r"\w+", text.lower())
    ]
    if "To" in words and (ends := [WEEKDAYS.index(word) for word in words if word in WEEKDAYS]):
        return WEEKDAYS[ends[0] : ends[-1] + 1]
    named = {*words, *WEEKDAYS[:5] * ("weekday" in words), *WEEKDAYS[5:] * ("weekend" in words)}
    return tuple(day for day in WEEKDAYS if day in named)


@cache
def _vocabulary() -> frozenset[str]:
    """The words that cannot be somebody's name, though they open a sentence."""
    texts = [
        *(s for form in FORMS for s in form.sayings),
        *(pair[0] for pair in _SYNONYMS),
        *_NUMBERS,
    ]
    return frozenset(re.findall(r"[a-z]+", re.sub(r"{\w+}|\\.|\[.*?]", " ", " ".join(texts)))) | {
        "exactly"
    }


def _with_other_numbers(formula: Node, numbers: Sequence[float]) -> Iterator[Node]:
    def swapped(node: Node, old: Node, new: Node) -> Node:
        return new if node == old else rebuild(node, lambda child: swapped(child, old, new))

    for part in descendants(formula):
        if isinstance(part, Compare) and isinstance(part.right, Const):
            for number in numbers:
                bound = Const(number if number % 1 else int(number))
                yield swapped(formula, part, Compare(part.relation, part.left, bound))
