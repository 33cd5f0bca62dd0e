"""Changes to a theory that record what the user settled, so that learning again can keep it."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

from msgspec.structs import replace

from unwritten.api.editing_levels import LevelEditor
from unwritten.errors import InputError
from unwritten.evaluation.wording import counted
from unwritten.language import build
from unwritten.language.nodes import Compare, Fold, Index, Logic, Node
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.printer import to_text
from unwritten.language.signature import Signature
from unwritten.language.trees import fresh_index, is_fixed
from unwritten.theory import Preference, Rule, Theory, Usual

Number: TypeAlias = int | str
"""As `show` prints it: 3, "P1", "U2", "D1", or a person's name."""

Bound: TypeAlias = float | str | tuple[float | str | None, float | str | None]
"""`5`, a term such as `"most[n]"`, or both ends: `(2, 5)` or `"2..5"`. `None` keeps an end."""

_NUMBER = r"([PUD]?)([0-9]{1,9})"
_LISTS = {"": "rules", "P": "preferences", "U": "usual", "D": "doubts"}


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
    signature, dropped = theory.signature, list(theory.dropped)
    lists: dict[str, list[Any]] = {name: list(getattr(theory, name)) for name in _LISTS.values()}

    editor = LevelEditor(theory) if theory.levels else None
    targets = {
        n: editor.target(n)
        for n in (*drop, *bound, *confirm)
        if editor and not _is_listed(theory, n)
    }
    for number in (number for number, target in targets.items() if not target):
        if editor and not re.fullmatch(_NUMBER, str(number).strip().upper()):
            raise InputError(
                f"{number} is no number or name that `show` prints.{editor.suggestion(number)}"
            )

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

    for number in dict.fromkeys(drop):
        if editor and (target := targets.get(number)):
            editor.drop(target)
            continue
        item = take(number, *_LISTS.values())[2]
        dropped.append(item.formula if not isinstance(item, Preference) else item.term)
    for number, value in bound.items():
        if editor and (target := targets.get(number)):
            editor.change(target, value)
            continue
        name, k, rule = take(number, "rules", "usual", "doubts")
        dropped.append(rule.formula)
        formula = _rebounded(rule.formula, value, signature, number)
        if name == "usual":
            lists[name][k] = Usual(formula, status="added", weight=rule.weight)
        else:
            settle(name, k, Rule(formula, status="added"))
    for number in dict.fromkeys(confirm):
        if editor and (target := targets.get(number)):
            lists["rules"] += [Rule(formula, status="added") for formula in editor.rules(target)]
            continue
        name, k, rule = take(number, "rules", "usual", "doubts")
        settle(
            name,
            k,
            Rule(rule.formula, rule.evidence, "added" if rule.status == "added" else "confirmed"),
        )
    for number, amount in weight.items():
        name, k, preference = take(number, "preferences")
        lists[name][k] = replace(preference, weight=_finite(amount))
    lists["rules"] += [Rule(parse_formula(text, signature), status="added") for text in add]
    lists["preferences"] += [
        Preference(_finite(amount), parse_term(text, signature)) for text, amount in prefer.items()
    ]
    rules = {rule.formula: rule for rule in lists["rules"] if rule}
    stated = (one.formula for one in (*rules.values(), *lists["usual"]) if one)
    if editor:
        for formula in (formula for formula in stated if formula not in theory.stated):
            editor.follow(formula)
    preferences = tuple(filter(None, lists["preferences"]))
    # An accuracy that was measured on another model says nothing of this one.
    training = {k: v for k, v in theory.training.items() if k != "held_out_accuracy"}
    return replace(
        theory,
        rules=tuple(rules.values()),
        preferences=preferences,
        threshold=theory.threshold if preferences or not theory.preferences else None,
        usual=tuple(r for r in lists["usual"] if r and r.formula not in rules),
        doubts=tuple(r for r in lists["doubts"] if r and r.formula not in rules),
        dropped=tuple(formula for formula in dict.fromkeys(dropped) if formula not in rules),
        training=training,
        levels=editor.result() if editor else theory.levels,
    )


def _is_listed(theory: Theory, number: Number) -> bool:
    """Whether it numbers a sentence. That comes first, should somebody be called `P1` or `7`."""
    found = re.fullmatch(_NUMBER, str(number).strip().upper())
    return found is not None and 0 < int(found[2]) <= len(getattr(theory, _LISTS[found[1]]))


def _place(theory: Theory, number: Number, allowed: tuple[str, ...]) -> tuple[str, int]:
    found = re.fullmatch(_NUMBER, str(number).strip().upper())
    if not found or _LISTS[found[1]] not in allowed:
        example = "P1" if allowed == ("preferences",) else "3"
        raise InputError(f"Expected a number that `show` prints, such as {example}, not {number}.")
    name, k = _LISTS[found[1]], int(found[2]) - 1
    count = len(getattr(theory, name))
    if not 0 <= k < count:
        noun = "usual level" if name == "usual" else name.removesuffix("s")
        count += len(theory.levels.covers + theory.levels.rhythms) * (name == "usual")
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
