"""Sentences and data as Python source."""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Iterator
from typing import Any

from unwritten.export.expressions import Code, Dialect
from unwritten.export.interface import Interface
from unwritten.export.rewriting import in_whole_numbers, negations_inward
from unwritten.export.text import (
    JOINT,
    LOGIC_JOINT,
    Inexpressible,
    laid_out,
    on_one_line,
)
from unwritten.language.build import ONE, ZERO, conjunction, disjunction, over_values
from unwritten.language.forms import Tasks, as_tasks
from unwritten.language.identifiers import Identifiers, plain
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Extreme,
    Fold,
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
from unwritten.language.printer import Binding
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import children, descendants, is_fixed, is_formula, is_real
from unwritten.theory import Theory

_IN_USE = """
abs all any build cp floor_div floor_mod int isqrt len max min model np range score set sum tuple
variables INSTANCE flatlist get_bounds any_circuit lex_less_eq
"""
INDENT = "    "


class Python(Dialect):
    """What reads no variable is plain Python, and the rest is CPMpy."""

    def __init__(self, theory: Theory) -> None:
        reserved = [*keyword.kwlist, *_IN_USE.split()]
        names = Identifiers(theory.signature, reserved, lambda label: plain(label).upper())
        super().__init__(Interface(theory, names))

    def sentence(self, node: Node) -> Node:
        node = in_whole_numbers(negations_inward(spell_out_runs(self.interface.recoded(node, {}))))
        for below in descendants(node):
            parts = (below, *children(below))
            if not is_fixed(below) and any(is_real(part, self.signature) for part in parts):
                raise Inexpressible("has no real numbers")
        return node

    def number(self, node: Node, at_least: int = Binding.OR) -> str:
        # NumPy adds two truth values up to a truth value.
        known = is_formula(node) and is_fixed(node)
        return f"int({self.text(node)})" if known else self.text(node, at_least)

    def tensor(self, node: Param | Var) -> str:
        chosen = isinstance(node, Param) and not is_fixed(node)
        return f"cp.cpm_array({super().tensor(node)})" if chosen else super().tensor(node)

    def rounds_down(self, node: Arithmetic) -> bool:
        return is_fixed(node)

    def size(self, node: Size) -> str:
        name = self.names.symbol(node.owner)
        return f"{name}.shape[{node.axis}]" if node.axis else f"len({name})"

    def extreme(self, node: Extreme) -> Code:
        if self.signature[node.owner].kind == "parameter":
            function = "min" if node.end == "lowest" else "max"
            return f"np.{function}({self.names.symbol(node.owner)})", Binding.ATOM
        if node.end == "lowest":
            return "0", Binding.ATOM
        return f"len({self.names.part(node.owner, 'values')}) - 1", Binding.SUM

    def of_group(self, node: Member | Length | Position) -> str:
        name, group = self.names.symbol(node.name), self.text(node.group)
        if isinstance(node, Length):
            return f"len({name}[{group}])"
        place = f"[{group}][{self.text(node.position)}]"
        if isinstance(node, Member):
            return self.names.part(node.name, "cells") + place
        return f"{name}{place}[{node.axis + 1}]"

    def root(self, square: Node) -> str:
        return f"{self.need('isqrt')}({self.text(square)})"

    def pick(self, node: Arithmetic) -> str:
        both = f"{self.number(node.left)}, {self.number(node.right)}"
        return f"{node.operator}({both})" if is_fixed(node) else f"cp.{node.operator}([{both}])"

    def logic(self, node: Among | Not | Logic) -> Code:
        text, known = self.text, is_fixed(node)
        match node:
            case Among(operand, options):
                return self.code(disjunction(Compare("==", operand, o) for o in options))
            case Not(Among(operand, options)):
                return self.code(conjunction(Compare("!=", operand, o) for o in options))
            case Not(operand) if known:
                return f"not {text(operand, Binding.ATOM)}", Binding.NOT
            case Not(operand):
                return f"~{text(operand, Binding.ATOM)}", Binding.SIGN
        link = node.connective if known else "&" if node.connective == "and" else "|"
        operands = (text(o, Binding.NOT if known else Binding.SIGN) for o in node.operands)
        return f"{LOGIC_JOINT}{link} ".join(operands), Binding.OR

    def fold(self, node: Fold) -> str:
        terms = JOINT.join([self.text(node.body), *self.clauses(node.loops, node.guard)])
        if node.aggregate == "alldifferent":
            return f"cp.AllDifferent({JOINT}{terms})"
        if node.aggregate == "circuit":
            return f"{self.need('any_circuit')}({JOINT}[{terms}])"
        return f"{'' if is_fixed(node) else 'cp.'}{node.aggregate}({JOINT}{terms})"

    def has_global(self, tasks: Tasks) -> bool:
        return len(tasks.parts) < 4 and super().has_global(tasks)

    def tasks(self, tasks: Tasks) -> str:
        start, length, *demand = tasks.parts
        clauses = " ".join(self.clauses(tasks.loops, tasks.guard))
        parts = (start, length, Arithmetic("+", start, length), *demand)
        lists = [f"[{self.text(part)} {clauses}]" for part in parts]
        lists += [] if tasks.capacity is None else [self.text(tasks.capacity)]
        call = f"cp.{'Cumulative' if demand else 'NoOverlap'}({JOINT}{f',{JOINT}'.join(lists)})"
        # CPMpy refuses a global with no task.
        return f"({call}{JOINT}if {lists[1]} else cp.BoolVal(True))" if tasks.guard else call

    def clauses(self, loops: tuple[Loop, ...], guard: Node | None) -> list[str]:
        return [f"for {self.loop(loop)}" for loop in loops] + (
            [f"if {self.text(guard)}"] if guard else []
        )

    def lex(self, node: Lex) -> str:
        lists = [
            f"[{self.text(side)} for {self.loop(node.loop)}]" for side in (node.left, node.right)
        ]
        if is_fixed(node):
            return f"({lists[0]}{JOINT}<= {lists[1]})"
        return f"{self.need('lex_less_eq')}({JOINT}{lists[0]},{JOINT}{lists[1]})"

    def loop(self, loop: Loop) -> str:
        index = self.names.index(loop.index)
        match loop.start:
            case Extreme(owner) if self.signature[owner] in self.interface.labelled:
                if self.signature[owner].kind == "variable" and loop == over_values(
                    loop.index, owner
                ):
                    return f"{index} in range(len({self.names.part(owner, 'values')}))"
        limits = [loop.start, loop.stop, loop.step]
        limits = limits[loop.start == ZERO : 2] if loop.step == ONE else limits
        return f"{index} in range({', '.join(map(self.text, limits))})"

    def statements(self, formula: Node, indent: str) -> Iterator[str]:
        """A rule as loops around what is added to the model."""
        match formula:
            case Fold("all", body, loops, guard) if not as_tasks(formula):
                for head in self.clauses(loops, guard):
                    yield indent + on_one_line(f"{head}:")
                    indent += INDENT
                yield from self.statements(body, indent)
            case Logic("and", operands):
                for operand in operands:
                    yield from self.statements(operand, indent)
            case _:
                yield laid_out(f"model.add({JOINT}{self.text(formula)})", indent, INDENT)


def literal(value: Any) -> str:
    """Python data, with a joint between items."""
    if not isinstance(value, list | tuple):
        return repr(value)
    nested = any(isinstance(item, list | tuple) for item in value)
    step = 1 if nested else 12
    runs = (", ".join(map(literal, value[k : k + step])) for k in range(0, len(value), step))
    items = f",{JOINT}".join(runs)
    return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"


def indented(lines: Iterable[str]) -> list[str]:
    return [laid_out(line, INDENT, INDENT) for line in lines]
