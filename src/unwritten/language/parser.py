"""Read a sentence from its text, holding every name and subscript against a signature."""

from __future__ import annotations

import ast
import difflib
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import chain, count, islice, pairwise, zip_longest
from typing import cast, get_args

from unwritten import limits
from unwritten.language import build, forms
from unwritten.language.nodes import (
    MIRRORED,
    RUNS,
    Abs,
    Aggregate,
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
    Operator,
    Param,
    Position,
    Relation,
    Size,
    Var,
)
from unwritten.language.signature import Signature, Symbol
from unwritten.language.slices import Slice, Sweep, from_the_end
from unwritten.language.source import Source
from unwritten.language.trees import descendants, is_fixed, is_formula

_OPERATORS: dict[type, Operator] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip
_RELATIONS: dict[type, Relation] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_FOLDS = ("count", *get_args(Aggregate))
_FUNCTIONS = (*_FOLDS, "abs", "isqrt", "len", "lowest", "highest", "no_overlap", "cumulative")
_HIGHEST_POWER = 8
_NO_OVERLAP = (
    "Write no_overlap((START, LENGTH) for ...), or (X, WIDTH, Y, HEIGHT) in two dimensions."
)
_CUMULATIVE = "Write cumulative((START, LENGTH, DEMAND) for ...) <= CAPACITY."


def parse_formula(text: str, signature: Signature, saved: bool = False) -> Node:
    """A rule: a sentence that is true or false. One that was `saved` may index by a comparison."""
    source = Source(text)
    return _Parser(source, signature, saved).formula(source.tree)


def parse_term(text: str, signature: Signature, saved: bool = False) -> Node:
    """A sentence with a number for its value. A formula counts as 0 or 1."""
    source = Source(text)
    return _Parser(source, signature, saved).term(source.tree)


def _suggestion(word: str, known: Iterable[str]) -> str:
    folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), folded, n=1)
    if close:
        return f" Did you mean {folded[close[0]]}?"
    return f" Known: {', '.join(list(folded.values())[:12])}." if folded else ""


def _instead(syntax: ast.expr) -> str:
    """How to say what NumPy and CPMpy spell otherwise."""
    match syntax:
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert()):
            return " Write and, or and not."
        case ast.BinOp(op=ast.Pow()):
            return f" An exponent is a whole number from 1 to {_HIGHEST_POWER}."
        case ast.Call(ast.Attribute(attr="implies")):
            return " Write: not CONDITION or CONSEQUENCE."
        case ast.Call(ast.Attribute(attr=name)) if name.lower() in _FUNCTIONS:
            return f" Write {name.lower()}(...)."
    return ""


def _unused_names(source: Source, signature: Signature) -> Iterator[str]:
    taken = {*re.findall(r"\w+", source.text)}
    taken.update(name for s in signature.symbols for name in (s.name, *s.axes) if name)
    yield from (n for n in chain("ijk", (f"i{k}" for k in count(2))) if n not in taken)


class _Parser:
    def __init__(self, source: Source, signature: Signature, saved: bool) -> None:
        self.saved = saved
        self.source, self.signature, self.error = source, signature, source.error
        self.indices: dict[str, Loop] = {}
        self.sweep: Sweep | None = None
        self.unused_names = _unused_names(source, signature)

    def formula(self, syntax: ast.expr) -> Node:
        node = self.term(syntax)
        if is_formula(node):
            return node
        if isinstance(node, Var | Param | Member):
            return Compare("!=", node, build.ZERO)
        raise self.error(syntax, "This is a number. Compare it with something.")

    def term(self, syntax: ast.expr, beside: Node | None = None) -> Node:
        match syntax:
            case ast.Constant(str()):
                return self.label(syntax, beside)
            case ast.Constant(int() | float() as value):
                whole = isinstance(value, int)
                if abs(value) > limits.EXACT_INTEGER if whole else not math.isfinite(value):
                    raise self.error(syntax, "This number is too large to be exact.")
                return Const(value)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self.reference(syntax)
            case ast.UnaryOp(ast.USub(), operand):
                return build.times(-1, self.term(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return Not(self.formula(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return Arithmetic(_OPERATORS[type(operator)], self.term(left), self.term(right))
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(n))) if 1 <= n <= _HIGHEST_POWER:
                return self.repeated(syntax, forms.power(self.term(base), n))
            case ast.IfExp(condition, then, otherwise):
                branches = (self.term(branch, beside) for branch in (then, otherwise))
                return self.repeated(syntax, forms.choice(self.formula(condition), *branches))
            case ast.Compare(ast.Call(ast.Name("cumulative"), tasks, []), [ast.LtE()], [most]):
                return self.tasks(syntax, tasks, self.term(most))
            case ast.BoolOp(operator, operands):
                both = isinstance(operator, ast.And)
                return Logic("and" if both else "or", tuple(map(self.formula, operands)))
            case ast.Compare(first, [ast.LtE(), ast.LtE()], [middle, last]):
                low = self.comparison(syntax, middle, ast.GtE(), first)
                return Logic("and", (low, self.comparison(syntax, middle, ast.LtE(), last)))
            case ast.Compare(first, relations, others):
                links = zip(relations, pairwise([first, *others]), strict=True)
                return build.conjunction(self.comparison(syntax, a, r, b) for r, (a, b) in links)
            case ast.Call(ast.Name(function), arguments, []):
                return self.call(syntax, function, arguments)
        raise self.error(syntax, f"This is not part of the rule language.{_instead(syntax)}")

    def repeated(self, syntax: ast.expr, node: Node) -> Node:
        """A form that repeats its parts. Nested, these would grow beyond all bounds."""
        if next(islice(descendants(node), limits.RULE_CHARACTERS, None), None):
            raise self.error(syntax, "Written out, this is too long.")
        return node

    def tasks(self, whole: ast.expr, arguments: list[ast.expr], capacity: Node | None) -> Node:
        match arguments:
            case [ast.GeneratorExp(ast.Tuple(parts), clauses)] if len(parts) in (
                (2, 4) if capacity is None else (3,)
            ):
                with self.sweeping(None), self.inside(clauses) as (loops, guard):
                    tasks = forms.Tasks(tuple(map(self.term, parts)), loops, guard, capacity)
            case _:
                raise self.error(whole, _NO_OVERLAP if capacity is None else _CUMULATIVE)
        if guard is not None and not is_fixed(guard):
            raise self.error(whole, f"The condition of {tasks.name} cannot depend on a variable.")
        return self.repeated(whole, tasks.spelt_out())

    def label(self, syntax: ast.expr, beside: Node | None) -> Node:
        text = self.source.string(syntax)
        owners = [symbol for symbol in self.signature.symbols if symbol.labels is not None]
        match beside:
            case Var(name) | Param(name) | Label(name):
                owners = [symbol for symbol in owners if symbol.name == name]
            case Index(index) if isinstance(start := self.indices[index].start, Extreme):
                owners = [symbol for symbol in owners if symbol.name == start.owner]
        for symbol in owners:
            if text in (symbol.labels or ()) or (symbol.noun and len(owners) == 1):
                return Label(symbol.name, text)
        known = [label for symbol in owners for label in symbol.labels or ()]
        raise self.error(syntax, f'There is no value "{text}" here.{_suggestion(text, known)}')

    def symbol(self, syntax: ast.expr) -> Symbol:
        name = self.source.name(syntax)
        if name is None:
            raise self.error(syntax, "Expected the name of a variable or a parameter.")
        if symbol := self.signature.get(name):
            return symbol
        known = [*self.indices, *(symbol.name for symbol in self.signature.symbols)]
        raise self.error(syntax, f"Nothing is called {name}.{_suggestion(name, known)}")

    def reference(self, syntax: ast.expr) -> Node:
        base, subscripts = syntax, list[ast.expr]()
        while isinstance(base, ast.Subscript):
            subscripts[:0] = base.slice.elts if isinstance(base.slice, ast.Tuple) else [base.slice]
            base = base.value
        if not subscripts and (name := self.source.name(base)) in self.indices:
            return Index(name)
        symbol = self.symbol(base)
        rank = 2 if symbol.kind == "groups" else len(symbol.axes)
        ranged = len(subscripts) < rank or any(isinstance(s, ast.Slice) for s in subscripts)
        if len(subscripts) > rank or (ranged and self.sweep is None):
            wanted = {0: "no index", 1: "1 index"}.get(rank, f"{rank} indices")
            hint = " A whole tensor or a slice goes in an aggregate with no loop: sum(x[i, :])."
            given = sum(not isinstance(s, ast.Slice) for s in subscripts)
            cause = f"{symbol.name} takes {wanted}, not {given if ranged else len(subscripts)}."
            raise self.error(syntax, cause + hint * ranged)
        with self.sweeping(None):
            if symbol.kind == "groups":
                if not subscripts:
                    raise self.error(syntax, f"Choose one group: {symbol.name}[g].")
                group = self.fixed(subscripts.pop(0))
                lengths: list[Node] = [Length(symbol.name, group)]
            else:
                lengths = [Size(symbol.name, axis) for axis in range(rank)]
            for subscript, axis in zip(subscripts, symbol.axes, strict=False):
                self.refuse_member(subscript, symbol, axis)
            parse = self.fixed if symbol.kind == "groups" else self.term
            parts = [self.subscript(s, n, parse) for s, n in zip_longest(subscripts, lengths)]
        at = self.swept(syntax, parts)
        if symbol.kind == "groups":
            return Member(symbol.name, group, at[0])
        return (Var if symbol.kind == "variable" else Param)(symbol.name, at)

    def refuse_member(self, syntax: ast.expr, symbol: Symbol, axis: str | None) -> None:
        """A nurse called "E" must not be taken for the number of the shift E."""
        text = isinstance(syntax, ast.Constant) and isinstance(syntax.value, str)
        valued = {name for s in self.signature.symbols if s.labels for name in (s.name, s.noun)}
        if text and symbol.kind == "variable" and axis and axis not in valued:
            raise self.error(
                syntax,
                f"A rule cannot name one {axis}. Give a parameter, such as a column of a side "
                "table, that sets it apart, and loop with a condition on that.",
            )

    def subscript(
        self, syntax: ast.expr | None, length: Node, parse: Callable[[ast.expr], Node]
    ) -> Node | Slice:
        if syntax is None:
            return Slice(length)
        if not isinstance(syntax, ast.Slice):
            if is_formula(index := parse(syntax)) and not self.saved:
                raise self.error(
                    syntax,
                    "This is true or false, and an index is a number. Write "
                    "1 if CONDITION else 0, or to pick cells, a loop with if CONDITION.",
                )
            return from_the_end(index, length)
        if syntax.step:
            raise self.error(syntax, "A slice takes no step. Write a loop over range(...).")
        start = self.fixed(syntax.lower) if syntax.lower else build.ZERO
        return Slice(length, start, self.fixed(syntax.upper) if syntax.upper else None)

    def swept(self, syntax: ast.expr, parts: list[Node | Slice]) -> tuple[Node, ...]:
        slices = [part for part in parts if isinstance(part, Slice)]
        indices = self.sweep.indices(slices) if slices and self.sweep else []
        if indices is None:
            raise self.error(syntax, "This has not the shape of the first tensor. Write a loop.")
        return tuple(indices.pop(0) if isinstance(part, Slice) else part for part in parts)

    @contextmanager
    def sweeping(self, sweep: Sweep | None) -> Iterator[None]:
        outside, self.sweep = self.sweep, sweep
        yield
        self.sweep = outside

    def fixed(self, syntax: ast.expr) -> Node:
        with self.sweeping(None):
            node = self.term(syntax)
        if not is_fixed(node):
            raise self.error(syntax, "This cannot depend on a variable.")
        return node

    def comparison(self, whole: ast.expr, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Node:
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.Tuple | ast.List | ast.Set) or not right.elts:
                raise self.error(right, 'Expected a list of values, such as ("E", "L").')
            operand = self.term(left)
            options = tuple(self.term(option, operand) for option in right.elts)
            if not all(isinstance(option, Const | Label) for option in options):
                raise self.error(right, "Only numbers and labels can be listed here.")
            among = Among(operand, options)
            return among if isinstance(op, ast.In) else Not(among)
        if type(op) not in _RELATIONS:
            raise self.error(whole, "Write == or != to compare.")
        relation = _RELATIONS[type(op)]
        if _run_in(right) or (isinstance(left, ast.Constant) and isinstance(left.value, str)):
            left, relation, right = right, MIRRORED[relation], left
        if run := _run_in(left):
            return self.bounded_run(cast(ast.Call, left), run, relation, right)
        if isinstance(left, ast.ListComp) and isinstance(right, ast.ListComp):
            return self.lex(whole, left, relation, right)
        first = self.term(left)
        return Compare(relation, first, self.term(right, first))

    def bounded_run(
        self, call: ast.Call, run: Aggregate, relation: Relation, bound: ast.expr
    ) -> Node:
        limit = self.fixed(bound)
        if relation in ("<", ">"):
            limit = build.plus(limit, -1 if relation == "<" else 1)
            relation = "<=" if relation == "<" else ">="
        fold = self.fold(call, run, call.args)
        if relation != RUNS[run]:
            raise self.error(call, f"Write {run}(...) {RUNS[run]} a bound.")
        if len(fold.loops) > 1 or fold.guard is not None or fold.loops[0].step != build.ONE:
            raise self.error(call, f"{run} takes one loop, with no step and no condition.")
        return Compare(relation, fold, limit)

    def lex(self, whole: ast.expr, one: ast.ListComp, order: Relation, other: ast.ListComp) -> Node:
        sides = []
        for side in (one, other):
            with self.sweeping(None), self.inside(side.generators) as (loops, guard):
                sides.append((self.term(side.elt), loops, guard))
        (left, loops, guard), (right, *rest) = sides
        if order not in ("<=", ">=") or rest != [loops, None] or len(loops) > 1 or guard:
            raise self.error(whole, "Compare two lists with <= or >=, over the same single loop.")
        return Lex(left, right, loops[0]) if order == "<=" else Lex(right, left, loops[0])

    def call(self, whole: ast.expr, function: str, arguments: list[ast.expr]) -> Node:
        match function, arguments:
            case "abs", [operand]:
                return Abs(self.term(operand))
            case "isqrt", [operand]:
                return build.isqrt(self.fixed(operand))
            case "index", [cell, ast.Constant(int(axis))]:
                if not isinstance(member := self.term(cell), Member):
                    raise self.error(cell, "Expected a cell of a group, such as edges[g][0].")
                return Position(member.name, member.group, member.position, axis)
            case "len", [operand]:
                loop = self.loop("", operand)
                if isinstance(loop.start, Extreme):
                    return build.minus(loop.stop, loop.start)
                if (loop.start, loop.step) == (build.ZERO, build.ONE):
                    return loop.stop
                raise self.error(whole, "len takes an axis, a variable, a parameter or a group.")
            case "lowest" | "highest", [owner]:
                return Extreme(self.valued(owner), function)
            case "min" | "max", [_, _, *_]:
                pick = cast(Operator, function)
                return reduce(lambda a, b: Arithmetic(pick, a, b), map(self.term, arguments))
            case "longest_run" | "shortest_run", _:
                relation = RUNS[cast(Aggregate, function)]
                raise self.error(whole, f"Write {function}(...) {relation} a bound.")
            case "no_overlap", _:
                return self.tasks(whole, arguments, None)
            case "cumulative", _:
                raise self.error(whole, _CUMULATIVE)
            case _ if function in _FOLDS:
                return self.fold(whole, function, arguments)
            case _ if function in _FUNCTIONS:
                raise self.error(whole, f"{function} takes one argument.")
        hint = _suggestion(function, _FUNCTIONS)
        raise self.error(whole, f"There is no function {function}.{hint}")

    def fold(self, whole: ast.expr, function: str, arguments: list[ast.expr]) -> Fold:
        usage = f"Write {function}(... for ... in ...), or give it one tensor or slice."
        if len(arguments) != 1:
            raise self.error(whole, usage)
        numeric = function in ("sum", "min", "max", "alldifferent", "circuit")
        aggregate = cast(Aggregate, "sum" if function == "count" else function)
        parse = self.term if numeric else self.formula
        if not isinstance(arguments[0], ast.GeneratorExp | ast.ListComp):
            with self.sweeping(sweep := Sweep(self.unused_names)):
                body = parse(arguments[0])
            if not sweep.loops:
                raise self.error(whole, usage)
            return Fold(aggregate, body, tuple(sweep.loops))
        with self.sweeping(None), self.inside(arguments[0].generators) as (loops, guard):
            body = parse(arguments[0].elt)
        if guard is None or is_fixed(guard):
            return Fold(aggregate, body, loops, guard)
        # A condition on variables belongs to the body; the fixed ones still keep indices in range.
        parts = (
            guard.operands if isinstance(guard, Logic) and guard.connective == "and" else [guard]
        )
        fixed = [part for part in parts if is_fixed(part)]
        condition = build.conjunction(part for part in parts if not is_fixed(part))
        match function:
            case "all":
                body = Logic("or", (Not(condition), body))
            case "any" | "count":
                body = Logic("and", (condition, body))
            case "sum":
                body = Arithmetic("*", condition, body)
            case _:
                raise self.error(whole, f"The condition of {function} cannot depend on a variable.")
        return Fold(aggregate, body, loops, build.conjunction(fixed) if fixed else None)

    @contextmanager
    def inside(
        self, clauses: list[ast.comprehension]
    ) -> Iterator[tuple[tuple[Loop, ...], Node | None]]:
        outside, loops, conditions = dict(self.indices), [], list[Node]()
        for clause in clauses:
            index = self.source.name(clause.target)
            if index is None or index in self.indices:
                raise self.error(clause.target, "A loop needs one name that is not in use here.")
            loops.append(self.loop(index, clause.iter))
            self.indices[index] = loops[-1]
            conditions += map(self.formula, clause.ifs)
        yield tuple(loops), build.conjunction(conditions) if conditions else None
        self.indices = outside

    def loop(self, index: str, domain: ast.expr) -> Loop:
        match domain:
            case ast.Call(ast.Name("range"), [_, *others] as arguments, []) if len(others) < 3:
                ends = [self.fixed(argument) for argument in arguments]
                return Loop(index, *ends) if others else Loop(index, build.ZERO, ends[0])
            case ast.Call(ast.Name("values"), [owner], []):
                return build.over_values(index, self.valued(owner))
            case ast.Call(ast.Name("rows" | "columns" as word), [owner], []):
                return self.along(index, owner, int(word == "columns"))
            case ast.Call(ast.Name("indices"), [owner, ast.Constant(int(axis))], []):
                return self.along(index, owner, axis)
            case ast.Call(ast.Name("indices"), [owner], []):
                return self.along(index, owner, 0)
        name = self.source.name(domain)
        if name and (axis_of := self.signature.axis_called(name)):
            return build.along(index, *axis_of)
        # `for v in x` would run over values in Python, so only `len` takes a bare tensor.
        if not index:
            return self.along(index, domain, 0)
        axes = {noun for symbol in self.signature.symbols for noun in symbol.axes if noun}
        known = ", ".join([*sorted(axes), "range(...)", "indices(...)", "values(...)"])
        raise self.error(domain, f"A loop runs over one of: {known}.")

    def along(self, index: str, owner: ast.expr, axis: int) -> Loop:
        if isinstance(owner, ast.Subscript) and self.symbol(owner.value).kind == "groups":
            length = Length(self.symbol(owner.value).name, self.fixed(owner.slice))
            return Loop(index, build.ZERO, length)
        symbol = self.symbol(owner)
        if not 0 <= axis < (1 if symbol.kind == "groups" else len(symbol.axes)):
            raise self.error(owner, f"{symbol.name} has no axis number {axis}.")
        return build.along(index, symbol.name, axis)

    def valued(self, owner: ast.expr) -> str:
        symbol = self.symbol(owner)
        if symbol.kind == "groups":
            raise self.error(owner, "Groups have no values of their own. Name a variable.")
        return symbol.name


def _run_in(syntax: ast.expr) -> Aggregate | None:
    match syntax:
        case ast.Call(ast.Name("longest_run" | "shortest_run" as run)):
            return cast(Aggregate, run)
    return None
