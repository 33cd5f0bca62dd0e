"""Say a rule from the phrase table: find the form and the slots that build it again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.structs import replace

from unwritten.language.english import to_english
from unwritten.language.english.words import AMOUNTS, listed, plural
from unwritten.language.nodes import (
    Among,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Loop,
    Node,
    Param,
    Var,
)
from unwritten.language.rosters.forms import FORMS, Form
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms, time_axis
from unwritten.language.signature import Signature
from unwritten.language.trees import descendants, is_formula, loops_of, rebuild

DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOST_LISTED = 7


@dataclass(frozen=True)
class Mentions:
    """What a sentence or a text mentions, from which the slots of a form are filled."""

    codes: Sequence[tuple[str, ...]] = ()
    days: Sequence[tuple[str, ...]] = ()
    names: Sequence[str] = ()
    numbers: Sequence[float] = ()
    columns: Sequence[str] = ()

    def first(self, count: int) -> Mentions:
        """No more than `count` different values of each kind."""
        return Mentions(**{k: [*dict.fromkeys(v)][:count] for k, v in vars(self).items()})


def in_english(node: Node, signature: Signature) -> str:
    """In a planner's words where the table has them, and else in the general English."""
    if time_axis(signature) is not None and is_formula(node):
        terms, wanted = RosterTerms(signature), canonical(node)
        for form, slots in fillings(terms, _mentions(node, terms)):
            if form.sayings[0] and canonical(form.build(terms, **slots)) == wanted:
                return said(form.sayings[0], slots, terms)
        if isinstance(node, Fold) and (rest := terms.without_ordinary(node.guard)) != node.guard:
            return f"{to_english(replace(node, guard=rest), signature)[:-1]}, holidays aside."
    return to_english(node, signature)


def fillings(terms: RosterTerms, mentions: Mentions) -> Iterator[tuple[Form, dict[str, Any]]]:
    """Each form that suits the roster, with each way to fill its slots."""
    symbols = [symbol for name in mentions.columns if (symbol := terms.signature.get(name))]
    own = [symbol for symbol in symbols if symbol.axes == (terms.noun,) and symbol.role != "name"]
    choices: dict[str, Sequence[Any]] = {
        "codes": [*mentions.codes, ()],
        "days": mentions.days or [()],
        "who": mentions.names or [None],
        "number": mentions.numbers,
        "limit": [*mentions.numbers, *(symbol.name for symbol in own if not symbol.labels)],
        "column": [symbol.name for symbol in own if symbol.labels],
        "relation": ["==", "<=", ">="],
        **dict.fromkeys(("some", "then"), mentions.codes),
        **dict.fromkeys(("one", "other"), mentions.names),
    }
    cells = "names" if terms.symbol.noun else "codes"
    for form in FORMS:
        if form.cells == cells and (form.needs is None or terms.signature.having(form.needs)):
            for values in product(*(choices[slot] for slot in form.slots)):
                slots = dict(zip(form.slots, values, strict=True))
                if "other" not in slots or slots["one"] != slots["other"]:
                    yield form, slots


def said(saying: str, slots: Mapping[str, Any], terms: RosterTerms) -> str:
    words = " ".join(saying.format_map(_words(slots, terms)).split()).replace(" ,", ",")
    named = words.startswith(
        (*filter(None, (slots.get("who"), slots.get("one"))), *slots.get("some", ()))
    )
    return f"{words if named else words[:1].upper() + words[1:]}."


def days_in_words(days: Sequence[str]) -> str:
    """`on weekdays`, `at weekends`, `from Monday to Thursday`, `on Mondays and Fridays`."""
    numbers = sorted(WEEKDAYS.index(day) for day in days if day in WEEKDAYS)
    if len(numbers) in (0, len(WEEKDAYS)):
        return ""
    if numbers in ([0, 1, 2, 3, 4], [5, 6]):
        return "at weekends" if 5 in numbers else "on weekdays"
    if len(numbers) > 2 and numbers[-1] - numbers[0] < len(numbers):
        return f"from {DAY_NAMES[numbers[0]]} to {DAY_NAMES[numbers[-1]]}"
    return f"on {listed(f'{DAY_NAMES[k]}s' for k in numbers)}"


def _listed(codes: Sequence[str]) -> str:
    if len(codes) > _MOST_LISTED:
        return f"any of {len(codes)} shifts ({', '.join(codes[:3])} and so on)"
    return listed(codes, "or")


def _words(slots: Mapping[str, Any], terms: RosterTerms) -> dict[str, str]:
    who, codes, days = slots.get("who"), _listed(slots.get("codes", ())), slots.get("days", ())
    words = {slot: value for slot, value in slots.items() if isinstance(value, str)}
    words |= {slot: _listed(slots[slot]) for slot in ("some", "then") if slot in slots}
    for slot in slots.keys() & {"number", "limit"}:
        amount = slots[slot]
        words[slot] = f"their {amount}" if isinstance(amount, str) else f"{amount:g}"
        for key, unit in ((f"{slot}_days", terms.unit), (f"{slot}_hours", "hour")):
            unit = "" if isinstance(amount, str) else unit if amount == 1 else plural(unit)
            words[key] = f"{words[slot]} {unit}"
    return words | {
        "who": who or "",
        "each": who or f"each {terms.noun}",
        "nobody": f"{who} never" if who else f"no {terms.noun}",
        "nobody_works": f"{who} never works" if who else f"no {terms.noun} works",
        "codes": codes,
        "codes_on": codes and f"{codes} on",
        "on_codes": f"on {codes}" if codes else "working",
        "working_days": f"{plural(terms.unit)} on {codes}"
        if codes
        else f"working {plural(terms.unit)}",
        "days": days_in_words(days),
        "every_day": days_in_words(days) or f"each {terms.unit}",
        "relation": AMOUNTS[slots.get("relation", "==")],
        "noun": terms.noun,
        "nouns": plural(terms.noun),
        "unit": terms.unit,
        "units": plural(terms.unit),
    }


def _mentions(node: Node, terms: RosterTerms) -> Mentions:
    codes, days, names, nodes = [], [], list[str](), list(descendants(node))
    for part in nodes:
        match part:
            case Compare(_, subject, Label() as label):
                labels: tuple[str, ...] = (label.text,)
            case Among(subject, options):
                labels = tuple(option.text for option in options if isinstance(option, Label))
            case _:
                continue
        if isinstance(subject, Var):
            codes.append(tuple(label for label in labels if label not in terms.idle))
        elif isinstance(subject, Param) and subject.name == terms.weekday:
            days.append(labels)
        elif isinstance(subject, Param) and subject.name == terms.given("name").name:
            names += labels
    numbers = [part.value for part in nodes if isinstance(part, Const)]
    columns = [part.name for part in nodes if isinstance(part, Param)]
    # A long formula is none of the table's, and would take long to try.
    return Mentions([*filter(None, codes)], days, names, numbers, columns).first(6)


def canonical(node: Node, names: Mapping[str, str] | None = None) -> Node:
    """The sentence with its indices named by their depth."""
    names = dict(names or {})
    if isinstance(node, Index):
        return Index(names.get(node.name, node.name))
    names |= {loop.index: f"#{k}" for k, loop in enumerate(loops_of(node), len(names))}
    node = rebuild(node, lambda child: canonical(child, names))
    if isinstance(node, Fold):
        loops = tuple(Loop(names[one.index], one.start, one.stop, one.step) for one in node.loops)
        return Fold(node.aggregate, node.body, loops, node.guard)
    return node
