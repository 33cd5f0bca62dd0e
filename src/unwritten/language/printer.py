"""Write a sentence as text, in the subset of Python that the parser reads back."""

from __future__ import annotations

import json
import keyword
import unicodedata
from enum import IntEnum
from typing import assert_never

from unwritten.language.build import ONE, ZERO, isqrt, over_values
from unwritten.language.forms import as_choice, as_power, as_tasks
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
from unwritten.language.trees import is_formula


class Binding(IntEnum):
    """How tightly an expression holds together, from the loosest up."""

    CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)


def to_text(node: Node, signature: Signature) -> str:
    """The written form of a sentence."""
    return _Printer(signature).text(node, Binding.CHOICE)


def quoted(name: str) -> str:
    """A name as sentences spell it: in backticks unless Python would read it as it stands."""
    parts = name.split(".")
    plain = all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)
    if plain and unicodedata.is_normalized("NFKC", name):
        return name
    return "`" + name.replace("`", "``") + "`"


class _Printer:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    def text(self, node: Node, at_least: int = Binding.OR) -> str:
        text, binding = self.bare(node)
        return text if binding >= at_least else f"({text})"

    def bare(self, node: Node) -> tuple[str, Binding]:
        text, atom, operand_of_comparison = self.text, Binding.ATOM, Binding.SUM
        if form := self.form(node):
            return form
        match node:
            case Const(value):
                return repr(value), Binding.SIGN if value < 0 else atom
            case Label(_, label):
                return json.dumps(label, ensure_ascii=False), atom
            case Index(name):
                return quoted(name), atom
            case Size(owner, axis):
                indices = self.axis(node)
                whole = axis == 0 and indices.startswith("indices(")
                return f"len({quoted(owner) if whole else indices})", atom
            case Extreme(owner, end):
                return f"{end}({quoted(owner)})", atom
            case Param(name, at) | Var(name, at):
                return quoted(name) + (f"[{', '.join(map(text, at))}]" if at else ""), atom
            case Member(name, group, position):
                return f"{quoted(name)}[{text(group)}][{text(position)}]", atom
            case Length(name, group):
                return f"len({quoted(name)}[{text(group)}])", atom
            case Position(name, group, position, axis):
                return f"index({text(Member(name, group, position))}, {axis})", atom
            case Fold(_, Compare(_, _, square)) if node == isqrt(square):
                return f"isqrt({text(square)})", atom
            case Arithmetic("min" | "max" as function, left, right):
                return f"{function}({text(left)}, {text(right)})", atom
            case Arithmetic("-", Const(0), right) if not isinstance(right, Const):
                return f"-{text(right, atom)}", Binding.SIGN
            case Arithmetic(operator, left, right):
                binding = Binding.SUM if operator in "+-" else Binding.PRODUCT
                return f"{text(left, binding)} {operator} {text(right, binding + 1)}", binding
            case Abs(operand):
                return f"abs({text(operand)})", atom
            case Compare(relation, left, right):
                sides = (text(side, operand_of_comparison) for side in (left, right))
                return f" {relation} ".join(sides), Binding.COMPARISON
            case Among(operand, options) | Not(Among(operand, options)):
                listed = ", ".join(map(text, options)) + "," * (len(options) == 1)
                word = "not in" if isinstance(node, Not) else "in"
                subject = text(operand, operand_of_comparison)
                return f"{subject} {word} ({listed})", Binding.COMPARISON
            case Not(operand):
                return f"not {text(operand, Binding.SUM)}", Binding.NOT
            case Logic("and", (Compare(">=", middle, low), Compare("<=", same, high))) if (
                middle == same
            ):
                chain = (text(part, operand_of_comparison) for part in (low, middle, high))
                return " <= ".join(chain), Binding.COMPARISON
            case Logic(connective, operands):
                binding = Binding.AND if connective == "and" else Binding.OR
                return f" {connective} ".join(text(o, Binding.NOT) for o in operands), binding
            case Fold(aggregate, body, loops, guard):
                name = "count" if aggregate == "sum" and is_formula(body) else aggregate
                return f"{name}({text(body)} {self.clauses(loops, guard)})", atom
            case Lex(left, right, loop):
                lists = (f"[{text(side)} {self.loop(loop)}]" for side in (left, right))
                return " <= ".join(lists), Binding.COMPARISON
            case _:
                assert_never(node)

    def form(self, node: Node) -> tuple[str, Binding] | None:
        text = self.text
        if raised := as_power(node):
            return f"{text(raised[0], Binding.ATOM)} ** {raised[1]}", Binding.POWER
        if chosen := as_choice(node):
            return "{1} if {0} else {2}".format(*map(text, chosen)), Binding.CHOICE
        if tasks := as_tasks(node):
            each = f"({', '.join(map(text, tasks.parts))}) {self.clauses(tasks.loops, tasks.guard)}"
            if tasks.capacity is None:
                return f"no_overlap({each})", Binding.ATOM
            return f"cumulative({each}) <= {text(tasks.capacity, Binding.SUM)}", Binding.COMPARISON
        return None

    def clauses(self, loops: tuple[Loop, ...], guard: Node | None) -> str:
        return " ".join(map(self.loop, loops)) + (
            "" if guard is None else f" if {self.text(guard)}"
        )

    def loop(self, loop: Loop) -> str:
        match loop:
            case Loop(_, Const(0), Size() as size, Const(1)):
                domain = self.axis(size)
            case Loop(_, Const(0), Length(name, group), Const(1)):
                domain = f"indices({quoted(name)}[{self.text(group)}])"
            case Loop(index, Extreme(owner)) if loop == over_values(index, owner):
                domain = f"values({quoted(owner)})"
            case _:
                limits = [loop.start, loop.stop, loop.step]
                if loop.step == ONE:
                    limits = limits[loop.start == ZERO : 2]
                domain = f"range({', '.join(map(self.text, limits))})"
        return f"for {quoted(loop.index)} in {domain}"

    def axis(self, size: Size) -> str:
        symbol, name = self.signature[size.owner], quoted(size.owner)
        noun = symbol.axes[size.axis] if symbol.axes else None
        if noun and self.signature.axis_called(noun) == (size.owner, size.axis):
            return quoted(noun)
        if len(symbol.axes) == 2 and not noun:
            return f"{('rows', 'columns')[size.axis]}({name})"
        return f"indices({name}, {size.axis})" if size.axis else f"indices({name})"
