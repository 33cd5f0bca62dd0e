"""English that follows a tree node by node and names its indices: plain, and true of any tree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import assert_never

from unwritten.language.build import (
    ONE,
    ZERO,
    along,
    conjunction,
    isqrt,
    minus,
    negation,
)
from unwritten.language.english.shapes import between, parts_of, share_of, summands, values_owner
from unwritten.language.english.words import AMOUNTS, VERBS, counted, listed, plural
from unwritten.language.forms import Tasks, as_choice, as_neighbours, as_power, as_tasks
from unwritten.language.nodes import (
    Abs,
    Among,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Label,
    Length,
    Lex,
    Logic,
    Loop,
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.signature import Signature
from unwritten.language.trees import children, descendants, is_fixed, is_formula, loops_of

_SUM, _PRODUCT, _ATOM = range(3)
_DIGITS = 6


def noun_of(size: Size, signature: Signature) -> str:
    """What one position along an axis is called."""
    symbol = signature[size.owner]
    if symbol.kind == "groups":
        return "group"
    noun = symbol.axes[size.axis]
    if noun and (keyed := signature.get(noun)) and keyed.kind == "variable" and keyed.noun:
        return keyed.noun
    return noun or (("row", "column")[size.axis] if len(symbol.axes) == 2 else "position")


class Literal:
    """`alias` lets an idiom put its own words for a node, or refuse it."""

    def __init__(
        self, signature: Signature, root: Node, alias: Callable[[Node], str | None] = lambda _: None
    ) -> None:
        self.signature, self.alias = signature, alias
        nodes = list(descendants(root))
        entries = [node for node in nodes if isinstance(node, Var | Param)]
        self.subscripts = {(e.name, k, at) for e in entries for k, at in enumerate(e.at)}
        self.tables: dict[str, str] = {}
        """The indices that only pick a row of a table, and so need no mention."""
        for loop in (loop for node in nodes for loop in loops_of(node)):
            if isinstance(loop.stop, Size) and loop == along(loop.index, loop.stop.owner):
                table, row = loop.stop.owner.rpartition(".")[0], (Index(loop.index),)
                columns = [e for e in entries if e.at == row and e.name.startswith(f"{table}.")]
                if table and len(columns) == nodes.count(row[0]):
                    self.tables[loop.index] = table

    def whole(self, node: Node) -> str:
        return self.statement(node) if is_formula(node) else self.term(node)

    def statement(self, node: Node) -> str:
        term = self.term
        if tally := self._tally(node):
            return tally
        if tasks := as_tasks(node):
            return self._tasks(tasks)
        if chosen := as_choice(node) if is_formula(node) else None:
            return "if {}, then {}, and otherwise {}".format(*map(self.part, chosen))
        if parts := between(node):
            return "{1} is between {0} and {2}".format(*map(term, parts))
        match node:
            case Const(value):
                return "this always holds" if value else "this never holds"
            case Compare("<=", Fold("longest_run", body, (loop,)), most):
                steps = counted(f"at most {term(most)}", self.unit(loop))
                return f"going through {self.each(loop)}, {self.part(body)} for {steps} running"
            case Compare(">=", Fold("shortest_run", body, (loop,)), least):
                steps = counted(f"at least {term(least)}", self.unit(loop))
                return (
                    f"going through {self.each(loop)}, {self.part(body)} for {steps} at a "
                    "stretch, except at the start or end"
                )
            case Compare("==" | "!=" as relation, left, right) if all(
                map(is_formula, (left, right))
            ):
                if relation == "==":
                    return f"{self.part(left)} exactly when {self.part(right)}"
                return f"either {self.part(left)} or {self.part(right)}, but not both"
            case Compare(relation, left, right):
                about = "about " if any(map(_is_rounded, descendants(node))) else ""
                verb = VERBS[relation]
                if isinstance(left, Var | Member) and isinstance(right, Var | Member):
                    verb = {"==": "equals", "!=": "differs from"}.get(relation, verb)
                return f"{term(left)} {verb} {about}{term(right)}"
            case Among(operand, options):
                return f"{term(operand)} is {listed(map(term, options), 'or')}"
            case Not(Among(operand, options)):
                words = {1: "not {}", 2: "neither {} nor {}"}.get(len(options))
                values = [term(option) for option in options]
                excluded = words.format(*values) if words else f"none of {listed(values)}"
                return f"{term(operand)} is {excluded}"
            case Not(Compare(_, left) as operand) if not isinstance(left, Fold):
                return self.statement(negation(operand))
            case Not(Logic("or", (first, second))):
                return f"neither of these holds: {self.part(first)}; {self.part(second)}"
            case Not(Fold("alldifferent", body, loops, guard)):
                return f"{term(body)} repeats a value over the {self.ranges(loops, guard, '')}"
            case Not(operand):
                return f"it is not true that {self.part(operand)}"
            case Logic("or", (Compare("!=", a, c), Compare("!=", b, same))) if (
                c == same and not is_fixed(c)
            ):
                return f"{listed([term(a), term(b), term(c)])} are not all equal"
            case Logic("or", operands) if conditions := _conditions(operands):
                given = listed(self.part(negation(condition)) for condition in conditions)
                outcomes = (self.part(one) for one in operands if one not in conditions)
                return f"if {given}, then {listed(outcomes, 'or')}"
            case Logic("and", operands) if len(operands) > 2 and (alike := self._alike(operands)):
                return f"{alike[0]} are all {alike[1]}"
            case Logic(connective, operands):
                return listed(map(self.part, operands), connective)
            case Fold("all", body, loops, guard):
                return f"for {self.ranges(loops, guard)}, {self.statement(body)}"
            case Fold("any", body, loops, guard):
                return f"for {self.ranges(loops, guard, 'some')}, {self.statement(body)}"
            case Fold("alldifferent", body, loops, guard):
                return f"{term(body)} is different for {self.ranges(loops, guard)}"
            case Fold("circuit", body, loops, guard):
                return (
                    f"with {term(body)} as the successor of {self.ranges(loops, guard)}, "
                    "there is one round trip through them all"
                )
            case Lex(left, right, loop):
                return (
                    f"read over {self.each(loop)}, {term(left)} comes no later than "
                    f"{term(right)} in dictionary order"
                )
        return f"{term(node)} is not 0"

    def _tasks(self, tasks: Tasks) -> str:
        start, length, *more = (self.term(part, _SUM) for part in tasks.parts)
        things = self.ranges(tasks.loops, tasks.guard)
        if tasks.capacity is not None:
            return (
                f"with {things} taking up {more[0]} from {start} for {length}, "
                f"at most {self.term(tasks.capacity)} is taken up at any time"
            )
        if more:
            box = f"a rectangle of {length} by {more[1]} at ({start}, {more[0]})"
            return f"with {things} as {box}, no two overlap"
        return f"with {things} beginning at {start} and lasting for {length}, no two overlap"

    def _tally(self, node: Node) -> str | None:
        """A bound on how many of some conditions hold."""
        if parts := between(node):
            total, amount = parts[1], f"between {self.term(parts[0])} and {self.term(parts[2])}"
        elif isinstance(node, Compare) and is_fixed(node.right):
            total, amount = node.left, f"{AMOUNTS[node.relation]} {self.term(node.right)}"
        else:
            return None
        tests = [test for sign, test in summands(total) if sign > 0 and is_formula(test)]
        if len(tests) < max(2, len(list(summands(total)))):
            return None
        if not all(isinstance(end, Const) for end in (parts[::2] if parts else children(node)[1:])):
            return f"of these, the number that hold is {amount}: {'; '.join(map(self.part, tests))}"
        one = amount.endswith(" 1") and not parts
        if same := self._alike(tests):
            return f"{amount} of {same[0]} {'is' if one else 'are'} {same[1]}"
        return f"{amount} of these hold{'s' * one}: {'; '.join(map(self.part, tests))}"

    def _alike(self, tests: Sequence[Node]) -> tuple[str, str] | None:
        """Where each test is for the same value: what is tested, and that value."""
        equal = [test for test in tests if isinstance(test, Compare) and test.relation == "=="]
        values = {self.term(test.right) for test in equal}
        if len(equal) < len(tests) or len(values) > 1:
            return None
        return listed(self.term(test.left) for test in equal), values.pop()

    def part(self, node: Node) -> str:
        """A statement inside another, in brackets where its end would be unclear."""
        inner = node.operand if isinstance(node, Not) else node
        simple = isinstance(inner, Among | Compare | Const) or between(node)
        folds = (below for below in descendants(node) if isinstance(below, Fold))
        wide = any(not (is_fixed(fold) or as_neighbours(fold)) for fold in folds)
        words = self.statement(node)
        return words if simple and not wide and not self._tally(node) else f"({words})"

    def term(self, node: Node, at_least: int | None = None) -> str:
        words, binding = self._term(node)
        return words if at_least is None or binding >= at_least else f"({words})"

    def _term(self, node: Node) -> tuple[str, int]:
        term, phrase = self.term, _SUM - 1
        if (alias := self.alias(node)) is not None:
            return alias, _ATOM
        if share := share_of(node):
            return f"about {share[0]} of {term(share[1])}", phrase
        if raised := as_power(node):
            base = term(raised[0], _SUM - 1 if isinstance(raised[0], Fold) else _ATOM)
            words = (
                f"the square of {base}" if raised[1] == 2 else f"{base} to the power {raised[1]}"
            )
            return words, _SUM if isinstance(raised[0], Var | Param) else phrase
        if (chosen := as_choice(node)) and not is_formula(node):
            return f"({term(chosen[1])} if {self.part(chosen[0])}, else {term(chosen[2])})", _ATOM
        if around := as_neighbours(node):
            return f"the sum of the {around[1]} cells around {term(around[0])}", _SUM
        match node:
            case Const(value):
                return f"{value:.{_DIGITS}g}" if isinstance(value, float) else f"{value:d}", _ATOM
            case Label(_, text):
                return text.strip() or "blank", _ATOM
            case Index(name):
                return name, _ATOM
            case Size(owner):
                noun = noun_of(node, self.signature)
                if noun == "position" and len(self.signature[owner].axes) == 1:
                    return f"the length of {owner}", _ATOM
                return f"the number of {plural(noun)}{self.whose(node)}", _ATOM
            case Extreme(owner, end):
                possible = "possible value of " * (self.signature[owner].kind == "variable")
                return f"the {end} {possible}{owner}", _ATOM
            case Param(name, (Index(index),)) if index in self.tables:
                return name.removeprefix(f"{self.tables[index]}."), _ATOM
            case Param(name, at) | Var(name, at):
                return name + (f"[{', '.join(map(self.subscript, at))}]" if at else ""), _ATOM
            case Member(name, group, position):
                return f"{name}[{self.subscript(group)}][{self.subscript(position)}]", _ATOM
            case Position(name, group, position, axis):
                cell = term(Member(name, group, position))
                ranks = {len(symbol.axes) for symbol in self.signature.variables} - {0}
                along = "" if ranks == {1} else f" along axis {axis}"
                return f"the position of {cell}{along}", _SUM
            case Fold(_, Compare(_, _, square)) if node == isqrt(square):
                return f"the square root of {term(square, _SUM)}", _SUM
            case Length(name, group):
                return f"the size of {name}[{term(group)}]", _SUM
            case Arithmetic("min" | "max" as pick, left, right):
                which = "smaller" if pick == "min" else "larger"
                return f"the {which} of {term(left, _SUM)} and {term(right, _ATOM)}", phrase
            case Arithmetic("-", Const(0), right):
                return f"-{term(right, _ATOM)}", _PRODUCT
            case Arithmetic("//", Size() as size, Const(2)):
                return f"half {term(size)} (rounded down)", phrase
            case Arithmetic("//", left, right):
                return f"{term(left, _PRODUCT)} / {term(right, _ATOM)} (rounded down)", phrase
            case Arithmetic("%", left, right):
                return f"{term(left, _ATOM)} mod {term(right, _ATOM)}", phrase
            case Arithmetic(operator, left, right):
                binding = _SUM if operator in "+-" else _PRODUCT
                return f"{term(left, binding)} {operator} {term(right, binding + 1)}", binding
            case Abs(Arithmetic("-", left, right)):
                return f"the gap between {term(left, _SUM)} and {term(right, _PRODUCT)}", phrase
            case Abs(operand):
                return f"the absolute value of {term(operand, _ATOM)}", phrase
            case Fold("sum", body, loops, guard) if is_formula(body):
                things = self.ranges(loops, guard, "")
                link = "and" if " where " in things else "for which"
                return f"the number of {things} {link} {self.part(body)}", phrase
            case Fold("sum", Arithmetic("*", weight, test), loops, guard) if is_formula(test):
                things = self.ranges(loops, conjunction((*parts_of(guard), test)))
                return f"the sum of {term(weight, _SUM)} over {things}", phrase
            case Fold("sum" | "min" | "max" as aggregate, body, loops, guard):
                measure = {"sum": "sum of", "min": "smallest", "max": "largest"}[aggregate]
                return f"the {measure} {term(body, _SUM)} over {self.ranges(loops, guard)}", phrase
            case Fold("longest_run" | "shortest_run" as run, body, (loop, *_)):
                return f"the {run.replace('_', ' ')} of {self.part(body)} over {self.each(loop)}", 0
            case Compare() | Among() | Not() | Logic() | Lex() | Fold():
                return f"(1 if {self.part(node)}, else 0)", _ATOM
            case _:
                assert_never(node)

    def subscript(self, node: Node) -> str:
        match node:
            case Arithmetic("-", Size() | Length(), Const(1)):
                return "last"
        return self.term(node)

    def whose(self, size: Size) -> str:
        """` of grid`, where the noun alone would not say which axis is meant."""
        symbol = self.signature[size.owner]
        if symbol.kind == "groups":
            return f" in {size.owner}"
        if symbol.axes[size.axis]:
            return ""
        if len(symbol.axes) > 2:
            return f" along axis {size.axis} of {size.owner}"
        return "" if self.signature.variables == (symbol,) else f" of {size.owner}"

    def unit(self, loop: Loop) -> str:
        return noun_of(loop.stop, self.signature) if isinstance(loop.stop, Size) else "step"

    def ranges(self, loops: Sequence[Loop], guard: Node | None, which: str = "each") -> str:
        first, *others = (self.each(loop, which) for loop in loops)
        words = listed([first, *(other.removeprefix(f"{which} ") for other in others)])
        # That a subscript lies in range goes without saying.
        conditions = [c for c in parts_of(guard) if not self._keeps_in_range(c)]
        return f"{words} where {listed(map(self.part, conditions))}" if conditions else words

    def _keeps_in_range(self, condition: Node) -> bool:
        match condition:
            case Compare("<", Arithmetic() as position, Size(owner, axis)):
                return (owner, axis, position) in self.subscripts
        return False

    def each(self, loop: Loop, which: str = "each") -> str:
        """`each day d but the last`; with no `which`, in the plural."""
        index, term = loop.index, self.term

        def named(noun: str) -> str:
            return f"{which} {noun} {index}" if which else f"{plural(noun)} {index}"

        if table := self.tables.get(index):
            return f"{f'{which} row' if which else 'rows'} of the table {table}"
        if owner := values_owner(loop):
            noun = self.signature[owner].noun or (owner if self.signature.is_time(owner) else None)
            return named(noun) if noun else f"{named('value')} of {owner}"
        placing = any(at == Index(index) for _, _, at in self.subscripts)
        match loop:
            case Loop(_, Const(0), Length(name, group), Const(1)):
                return f"{named('position')} in {name}[{term(group)}]"
            case Loop(_, start, Size() as size, Const(1)) if placing or start == ZERO:
                axis = named(noun_of(size, self.signature)) + self.whose(size)
                match start:
                    case Const(0):
                        return axis
                    case Const(1):
                        return f"{axis} but the first"
                    case Arithmetic("+", Index(earlier), Const(1)):
                        return f"{axis} after {earlier}"
                return f"{axis} from {term(start)} on"
            case Loop(_, Const(0), Arithmetic("-", Size() as size, Const(spare)), Const(1)) if (
                spare > 0
            ):
                axis = named(noun_of(size, self.signature)) + self.whose(size)
                return f"{axis} but the last{f' {spare}' if spare > 1 else ''}"
            case Loop(_, Const(0), Size() as size, step) if step != ONE:
                noun = noun_of(size, self.signature)
                return f"{named(noun)}{self.whose(size)} in steps of {term(step)} from the first"
        steps = "" if loop.step == ONE else f" in steps of {term(loop.step)}"
        last = minus(loop.stop, 1)
        return f"{which or 'values'} {index} from {term(loop.start)} to {term(last)}{steps}"


def _conditions(clause: Sequence[Node]) -> Sequence[Node]:
    """The parts of an "or" that read better as the "if" of the others."""
    found = [one for one in clause if _is_negative(one)]
    if not found and not all(map(_is_zero, clause)) and not all(map(is_fixed, clause)):
        found = [one for one in clause if _is_zero(one)]
    return found[: len(clause) - 1]


def _is_zero(test: Node) -> bool:
    return isinstance(test, Compare) and test == Compare("==", test.left, ZERO)


def _is_negative(formula: Node) -> bool:
    return isinstance(formula, Not) or (isinstance(formula, Compare) and formula.relation == "!=")


def _is_rounded(node: Node) -> bool:
    match node:
        case Const(float(value)):
            return float(f"{value:.{_DIGITS}g}") != value
    return False
