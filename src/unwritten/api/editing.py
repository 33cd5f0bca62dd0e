"""Changes to a theory that record what the user settled, so that learning again can keep it."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

from msgspec.structs import replace

from unwritten.api import editing_levels
from unwritten.api.editing_levels import HeadCount, Target
from unwritten.errors import InputError
from unwritten.evaluation.wording import counted
from unwritten.formats.options import ReadOptions
from unwritten.language import build
from unwritten.language.nodes import Compare, Fold, Index, Label, Logic, Node
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.printer import to_text
from unwritten.language.rosters.reading import is_english, read_english
from unwritten.language.rosters.saying import canonical
from unwritten.language.rosters.terms import RosterTerms, time_axis, with_supplied_symbols
from unwritten.language.signature import Signature
from unwritten.language.trees import descendants, fresh_index, is_fixed
from unwritten.theory import Preference, Rule, Theory, Usual

Number: TypeAlias = int | str
"""As `show` prints it: 3, "P1", "U2", "D1", or a person's name."""

Bound: TypeAlias = float | str | tuple[float | str | None, float | str | None]
"""`5`, a term such as `"most[n]"`, or both ends: `(2, 5)` or `"2..5"`. `None` keeps an end."""

_NUMBER = re.compile(r"([PUHD]?)([0-9]{1,9})")
_LISTS = {"": "rules", "P": "preferences", "U": "usual", "H": "usual", "D": "doubts"}


def edit(
    theory: Theory,
    drop: Collection[Number],
    bound: Mapping[Number, Bound],
    add: Iterable[str],
    confirm: Collection[Number],
    weight: Mapping[Number, float],
    prefer: Mapping[str, float],
) -> Theory:
    """All changes at once, so that every number means what it did before any of them."""
    drops, confirms = ({n: _level(theory, n) for n in numbers} for numbers in (drop, confirm))
    bounds = {n: _level(theory, n, value) for n, value in bound.items()}
    sentences = [n for n, level in drops.items() if not level]
    new = _edit_sentences(
        theory,
        sentences,
        {n: value for n, value in bound.items() if not bounds[n]},
        [n for n, level in confirms.items() if not level],
        weight,
    )
    for number in (n for n in sentences if theory.levels and _place(theory, n)[0] == "usual"):
        # The level would bring back a head count that was only ever usual.
        drops[number] = editing_levels.target_of(theory, number)
    for level in filter(None, drops.values()):
        new = editing_levels.dropped(new, level)
    for number, target in bounds.items():
        new = editing_levels.changed(new, target, bound[number]) if target else new
    for level in filter(None, confirms.values()):
        added = (Rule(formula, status="added") for formula in editing_levels.as_rules(new, level))
        new = replace(new, rules=(*new.rules, *added))
    for text in add:
        new = with_rule(new, text)
    terms = (Preference(_finite(w), parse_term(text, new.signature)) for text, w in prefer.items())
    return _tidied(replace(new, preferences=(*new.preferences, *terms)), theory)


def with_rule(theory: Theory, text: str) -> Theory:
    """The theory with a rule in the rule language or in English. "Usually ..." may be broken."""
    if not is_english(text, theory.signature):
        formula, usually = parse_formula(text, theory.signature), False
    else:
        if theory.kind == "schedule" and time_axis(theory.signature) is not None:
            theory = replace(theory, signature=with_supplied_symbols(theory.signature, ()))
        known = [*theory.stated, *(doubt.formula for doubt in theory.doubts)]
        formula, usually = read_english(text, theory.signature, known)
        _refuse_misspelt(formula, theory.signature)
    if theory.levels and (stated := RosterTerms(theory.signature).head_count_in(formula)):
        theory = editing_levels.with_head_count(theory, HeadCount(*stated[:2]), stated[2])
    earlier: list[Rule | Usual] = [*theory.rules, *theory.usual, *theory.doubts]
    same = [one for one in earlier if canonical(one.formula) == canonical(formula)]
    formula, evidence = (same[0].formula, same[0].evidence) if same else (formula, None)
    if not usually:
        return replace(theory, rules=(*theory.rules, Rule(formula, evidence, "added")))
    rules = tuple(rule for rule in theory.rules if rule.formula != formula)
    usual = (one for one in theory.usual if one.formula != formula)
    return replace(theory, rules=rules, usual=(*usual, Usual(formula, evidence, "added")))


def with_columns(theory: Theory, options: ReadOptions) -> Theory:
    """The theory with the columns of side tables among the names that its rules may use."""
    if theory.kind != "schedule" or time_axis(theory.signature) is None:
        raise InputError("In edit, --data goes with the model of a roster.")
    from unwritten.formats.sheets.rosters import columns_for

    known = theory.signature
    columns = columns_for(known, [line.name for line in theory.levels.lines], options)
    new = (symbol for symbol in columns if not known.get(symbol.name))
    return replace(theory, signature=known.with_symbols((*known.symbols, *new)))


def _refuse_misspelt(formula: Node, signature: Signature) -> None:
    """A name that the model does not know may be a newcomer's, unless it is like a known one."""
    symbol = signature.having("name")
    labels = (
        n.text
        for n in descendants(formula)
        if isinstance(n, Label) and symbol and n.owner == symbol.name
    )
    known = symbol.labels or () if symbol else ()
    for name in (name for name in labels if name not in known):
        for close in difflib.get_close_matches(name, known, 1, 0.75):
            raise InputError(f"The model knows nobody called {name}. Did you mean {close}?")


def _level(theory: Theory, number: Number, bound: Bound | None = None) -> Target | None:
    """The usual level that is meant. A sentence comes first, but for a new exact head count."""
    found = _NUMBER.fullmatch(str(number).strip().upper())
    listed = found and 0 < int(found[2]) <= len(getattr(theory, _LISTS[found[1]]))
    if not theory.levels or (listed and not str(bound).strip().isdecimal()):
        return None
    target = editing_levels.target_of(theory, number)
    if target is None and not found:
        names = [line.name for line in theory.levels.lines]
        close = difflib.get_close_matches(str(number).partition(":")[0], names, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        if theory.signature.variables[0].noun:
            hint = f" Levels go by role, as in {names[0]}:NAME."
        raise InputError(f"{number} is no number or name that `show` prints.{hint}")
    return None if listed and target and not isinstance(target.what, HeadCount) else target


def _edit_sentences(
    theory: Theory,
    drop: Iterable[Number],
    bound: Mapping[Number, Bound],
    confirm: Iterable[Number],
    weight: Mapping[Number, float],
) -> Theory:
    dropped = list(theory.dropped)
    lists: dict[str, list[Any]] = {name: list(getattr(theory, name)) for name in _LISTS.values()}

    def take(number: Number, *allowed: str) -> tuple[str, int, Any]:
        name, k = _place(theory, number, allowed)
        item, lists[name][k] = lists[name][k], None
        if item is None:
            raise InputError(f"Number {number} is changed in two ways at once.")
        return name, k, item

    def settle(name: str, k: int, rule: Rule) -> None:
        if name == "rules":
            lists[name][k] = rule
        else:
            lists["rules"].append(rule)

    for number in drop:
        item = take(number)[2]
        dropped.append(item.term if isinstance(item, Preference) else item.formula)
    for number, value in bound.items():
        name, k, rule = take(number, "rules", "usual", "doubts")
        dropped.append(rule.formula)
        formula = _rebounded(rule.formula, value, theory.signature, number)
        if name == "usual":
            lists[name][k] = Usual(formula, status="added", weight=rule.weight)
        else:
            settle(name, k, Rule(formula, status="added"))
    for number in confirm:
        name, k, rule = take(number, "rules", "usual", "doubts")
        settle(
            name,
            k,
            Rule(rule.formula, rule.evidence, "added" if rule.status == "added" else "confirmed"),
        )
    for number, amount in weight.items():
        name, k, preference = take(number, "preferences")
        lists[name][k] = replace(preference, weight=_finite(amount))
    kept = {name: tuple(filter(None, items)) for name, items in lists.items()}
    return replace(theory, **kept, dropped=tuple(dropped))


def _tidied(theory: Theory, before: Theory) -> Theory:
    """Each rule once, and nowhere else."""
    rules = {rule.formula: rule for rule in theory.rules}
    # An accuracy that was measured on another model says nothing of this one.
    training = {k: v for k, v in theory.training.items() if k != "held_out_accuracy"}
    usual = {one.formula: one for one in theory.usual if one.formula not in rules}
    return replace(
        theory,
        rules=tuple(rules.values()),
        threshold=theory.threshold if theory.preferences or not before.preferences else None,
        usual=tuple(usual.values()),
        doubts=tuple(doubt for doubt in theory.doubts if doubt.formula not in rules),
        dropped=tuple(
            f for f in dict.fromkeys(theory.dropped) if f not in rules and f not in usual
        ),
        training=training,
    )


def _place(theory: Theory, number: Number, allowed: tuple[str, ...] = ()) -> tuple[str, int]:
    found = _NUMBER.fullmatch(str(number).strip().upper())
    if not found or _LISTS[found[1]] not in (allowed or _LISTS.values()):
        example = "P1" if allowed == ("preferences",) else "3"
        raise InputError(f"Expected a number that `show` prints, such as {example}, not {number}.")
    name, k = _LISTS[found[1]], int(found[2]) - 1
    count = len(getattr(theory, name))
    if name == "usual" and not 0 <= k < count:
        raise InputError(f"There is no usual level {number}. `show --all` lists them.")
    if not 0 <= k < count:
        noun = name.removesuffix("s")
        raise InputError(f"There is no {noun} {number}. The model has {counted(count, noun)}.")
    return name, k


def _finite(amount: float) -> float:
    if not math.isfinite(amount):
        raise InputError(f"A weight must be a finite number, not {amount}.")
    return float(amount)


def _rebounded(formula: Node, bound: Bound, signature: Signature, number: Number) -> Node:
    """The new ends go in as text, so that they may use the rule's own loop indices."""
    if isinstance(bound, str) and ".." in bound:
        low, _, high = bound.partition("..")
        bound = (low.strip() or None, high.strip() or None)
    ends = bound if isinstance(bound, tuple) else (bound,)
    if len(ends) > 2 or all(end is None for end in ends):
        raise InputError(f"Give rule {number} a bound such as 5, 2..5, 2.. or ..5.")
    marks = [Index(fresh_index(f"new_bound_{side}", formula)) for side in "ab"]
    holes = [None if end is None else mark for end, mark in zip(ends, marks, strict=False)]
    text = to_text(_with_holes(formula, holes, number), signature)
    for end, mark in zip(ends, marks, strict=False):
        text = text.replace(mark.name, f"({end})")
    return parse_formula(text, signature)


def _with_holes(formula: Node, holes: list[Index | None], number: Number) -> Node:
    match formula:
        case Fold("all", body):
            return replace(formula, body=_with_holes(body, holes, number))
        case Logic("or", (*conditions, last)) if sum(map(_measures, formula.operands)) == 1 and (
            _measures(last)
        ):
            return Logic("or", (*conditions, _with_holes(last, holes, number)))
        case Compare(relation, measure, end) if len(holes) == 1 and holes[0] and is_fixed(end):
            return Compare(relation, measure, holes[0])
        case Compare("==", measure, end) if len(holes) == 2:
            sides = [Compare(">=", measure, end), Compare("<=", measure, end)]
        case Compare("<=" | "<" | ">=" | ">", measure, end) if is_fixed(end):
            sides = [formula]
        case Logic("and", (Compare(">=", measure) as low, Compare("<=", same) as high)) if (
            measure == same
        ):
            sides = [low, high]
        case _:
            raise InputError(f"Rule {number} has no one bound. Drop it, and add the rule you want.")
    if len(holes) == 1:
        raise InputError(f"Rule {number} has two bounds. Write LOW..HIGH, LOW.. or ..HIGH.")
    by_side = {side.relation[0]: side for side in sides}
    if holes[0]:
        by_side[">"] = Compare(">=", measure, holes[0])
    if holes[1]:
        by_side["<"] = Compare("<=", measure, holes[1])
    return build.conjunction(by_side[side] for side in "><" if side in by_side)


def _measures(formula: Node) -> bool:
    """Whether a formula bounds an aggregate, as opposed to saying when the bound applies."""
    first = formula.operands[0] if isinstance(formula, Logic) else formula
    return isinstance(first, Compare) and isinstance(first.left, Fold)
