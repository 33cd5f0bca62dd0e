"""Write learned rules as a modeller would: the same meaning in fewer and plainer sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from unwritten.language.build import (
    ONE,
    ZERO,
    conjunction,
    disjunction,
    for_all,
    negation,
    over_values,
    plus,
)
from unwritten.language.forms import Tasks, as_tasks, during, with_no_overlap
from unwritten.language.nodes import (
    MIRRORED,
    Abs,
    Among,
    Arithmetic,
    Compare,
    Const,
    Fold,
    Index,
    Label,
    Logic,
    Loop,
    Node,
    Not,
    Size,
    Var,
)
from unwritten.language.trees import descendants, free_indices, is_fixed, is_formula
from unwritten.theory import Evidence, Rule


@lru_cache(maxsize=2**12)
def tidied(formula: Node) -> Node:
    """One rule in its plainest form."""
    if as_tasks(formula):
        return formula
    if (shorter := with_no_overlap(_as_cumulative(formula))) != formula:
        return shorter
    match formula:
        case Fold(
            "all", Compare("<=" | "==", Fold("sum", flag, inner, only), Const(0)), loops, guard
        ) if is_formula(flag) and not (guard and only):
            return Fold("all", negation(flag), _in_order(loops + inner, flag), guard or only)
        case Fold("all", body, loops, guard):
            return Fold("all", tidied(body), loops, guard)
        case Compare(relation, left, right) if is_fixed(left) and not is_fixed(right):
            return Compare(MIRRORED[relation], right, left)
        case Compare("<=" | "==", flag, Const(0)) if is_formula(flag):
            return negation(flag)
        case Compare(">=" | "==", flag, Const(1)) if is_formula(flag):
            return flag
        case Compare(">=", Abs(Arithmetic("-", b, a)), Const(1)):
            return Compare("!=", a, b)
        case Compare(relation, Arithmetic("-", b, a), Arithmetic("-", Const(0), most)):
            return Compare(MIRRORED[relation], Arithmetic("-", a, b), most)
        case Compare(relation, Arithmetic("-", b, a), Const(gap)) if not is_fixed(a):
            if isinstance(b, Fold) or (isinstance(a, Var) and not a.at):
                return Compare(relation, b, plus(a, gap))
            if (relation, gap) in ((">=", 1), ("<=", -1)) and isinstance(a, Var):
                return Compare("<" if gap > 0 else ">", a, b)
            return Compare(MIRRORED[relation], a, b) if gap == 0 else formula
    return formula


def _as_cumulative(rule: Node) -> Node:
    """A limit on what is under way at each time, without the loop over time."""
    match rule:
        case Fold("all", Compare("<=", Fold("sum", load, inner, only), most), loops, None):
            demand, active = (
                (load.left, load.right) if isinstance(load, Arithmetic) else (ONE, load)
            )
        case _:
            return rule
    match active:
        case Logic("and", (Compare("<=", Var() as start, Index() as time), Compare("<", _, end))):
            outer = tuple(loop for loop in loops if loop != over_values(time.name, start.name))
        case _:
            return rule
    if not isinstance(end, Arithmetic) or active != during(start, end.right, time):
        return rule
    tasks = Tasks((start, end.right, demand), inner, only, most)
    spelt = tasks.spelt_out()
    timeless = len(outer) < len(loops) and time.name not in free_indices(spelt)
    return for_all(spelt, outer) if timeless and is_fixed(demand) else rule


def _in_order(loops: tuple[Loop, ...], body: Node) -> tuple[Loop, ...]:
    """Loops over whole axes, in the order in which the body uses them."""
    used = [part.name for part in descendants(body) if isinstance(part, Index)]
    if all(
        loop.start == ZERO and isinstance(loop.stop, Size) and loop.index in used for loop in loops
    ):
        return tuple(sorted(loops, key=lambda loop: used.index(loop.index)))
    return loops


def merged(rules: Iterable[Rule]) -> list[Rule]:
    """Join the two sides of one measure, and patterns that differ in one label."""
    joined = list(rules)
    for combine in (_both_sides, _one_of_several):
        joined = _joined(joined, combine)
    return joined


def _joined(rules: list[Rule], combine: Callable[[Node, Node], Node | None]) -> list[Rule]:
    done: list[Rule] = []
    for rule in rules:
        loops, guard, claim = _opened(rule.formula)
        for position, earlier in enumerate(done):
            *places, other = _opened(earlier.formula)
            if places == [loops, guard] and (both := combine(other, claim)) is not None:
                evidence = _together(earlier.evidence, rule.evidence)
                done[position] = Rule(for_all(both, loops, guard), evidence)
                break
        else:
            done.append(rule)
    return done


def _opened(formula: Node) -> tuple[tuple[Loop, ...], Node | None, Node]:
    if isinstance(formula, Fold) and formula.aggregate == "all":
        return formula.loops, formula.guard, formula.body
    return (), None, formula


def _both_sides(one: Node, other: Node) -> Node | None:
    match one, other:
        case Compare("<=", term, _), Compare(">=", same, _) if term == same:
            return _both_sides(other, one)
        case Compare(">=", term, low), Compare("<=", same, high) if term == same:
            return Compare("==", term, low) if low == high else conjunction((one, other))
    return None


def _one_of_several(one: Node, other: Node) -> Node | None:
    """`a != N or b != E` and `a != N or b != L` are `a != N or b not in (E, L)`."""
    ones, others = (
        n.operands if isinstance(n, Logic) and n.connective == "or" else (n,) for n in (one, other)
    )
    first, second = _excluded(ones[-1]), _excluded(others[-1])
    if ones[:-1] == others[:-1] and first and second and first.operand == second.operand:
        both = tuple(dict.fromkeys(first.options + second.options))
        return disjunction((*ones[:-1], Not(Among(first.operand, both))))
    return None


def _excluded(test: Node) -> Among | None:
    match test:
        case Compare("!=", cell, Label() | Const() as value):
            return Among(cell, (value,))
        case Not(Among() as among):
            return among
    return None


def _together(one: Evidence | None, other: Evidence | None) -> Evidence | None:
    if one is None or other is None:
        return one or other
    return Evidence(
        one.places,
        one.broken + other.broken,
        None if one.chance is None else round(one.chance + (other.chance or 0), 1),
        None if one.bits is None else round(one.bits + (other.bits or 0), 1),
        one.guess or other.guess,
        one.alternatives + other.alternatives,
    )
