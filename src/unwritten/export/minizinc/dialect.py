"""Sentences in MiniZinc. Positions count from 1, and labels are enumerations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from unwritten.errors import InputError
from unwritten.export.expressions import Code, Dialect
from unwritten.export.interface import Interface
from unwritten.export.rewriting import (
    from_one,
    last_of,
    negations_inward,
    reals_in_order,
    since_start,
    with_margins,
)
from unwritten.export.text import (
    JOINT,
    LOGIC_JOINT,
    Inexpressible,
    on_one_line,
)
from unwritten.formats.dzn.names import identifiers, written
from unwritten.formats.dzn.writing import MOST_AXES
from unwritten.language.build import ONE, negation, over_values
from unwritten.language.english.words import plural
from unwritten.language.forms import Tasks
from unwritten.language.identifiers import plain
from unwritten.language.nodes import (
    Among,
    Arithmetic,
    Compare,
    Const,
    Extreme,
    Fold,
    Index,
    Length,
    Lex,
    Logic,
    Loop,
    Member,
    Node,
    Not,
    Position,
    Size,
)
from unwritten.language.printer import Binding
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import children, is_formula, is_real
from unwritten.theory import Theory

GROUP_PARTS = ("size", "start", "cells")


class MiniZinc(Dialect):
    """Every name that a data file may meet is settled on construction."""

    spellings: ClassVar[Mapping[str, str]] = {
        "==": "=", "//": "div", "%": "mod", "and": "/\\", "or": "\\/", "all": "forall",
        "any": "exists", "True": "true", "False": "false",
    }  # fmt: skip

    def __init__(self, theory: Theory) -> None:
        super().__init__(Interface(theory, identifiers(theory.signature)))
        interface, names = self.interface, self.names
        for symbol in interface.tensors:
            if len(symbol.axes) > MOST_AXES:
                raise InputError(
                    f"MiniZinc cannot express {symbol.name}, since it has more than "
                    f"{MOST_AXES} axes. Export to cpmpy or smtlib instead."
                )
        self.sets = {
            axis: names.of(("set", axis), plain(plural(axis.noun)).upper())
            for axis in interface.lengths
            if axis.noun
        }
        self.enums = {
            s.name: names.of(("enum", s.name), plain(s.name).upper(), f"{plain(s.name)}_values")
            for s in interface.labelled
        }
        for symbol in interface.variables:
            for role in ("lowest", "highest", "entered"):
                names.part(symbol.name, role)
        for symbol in interface.groups:
            for role in (*GROUP_PARTS, "cell"):
                names.part(symbol.name, role)
        for name, k in interface.positions:
            names.part(name, f"axis{k + 1}")
        self.cells, self.score = names.of("cells", "cells"), names.of("score", "score")
        self.starts: dict[str, Node] = {}

    def sentence(self, node: Node, wanted: bool = True) -> Node:
        node = negations_inward(spell_out_runs(self.interface.recoded(node, {})))
        node = with_margins(reals_in_order(node, self.signature), self.signature, wanted)
        return from_one(node, self.signature)

    def label(self, owner: str, text: str) -> str:
        return written(super().label(owner, text))

    def rounds_down(self, node: Arithmetic) -> bool:
        return min(self._least(node.left), self._least(node.right)) >= 0

    def _least(self, node: Node) -> float:
        """A bound below a term, at any size."""
        match node:
            case Const(value):
                return value
            case Size() | Length():
                return 0
            case Index(name) if name in self.starts:
                return self._least(self.starts[name])
            case Arithmetic("-", left, Const(value)):
                return self._least(left) - value
            case Arithmetic("+", left, right):
                return self._least(left) + self._least(right)
            case Arithmetic("*" | "//" | "%" | "min" | "max") if self.rounds_down(node):
                return 0
        return -float("inf")

    def size(self, node: Size) -> str:
        symbol = self.signature[node.owner]
        if symbol.kind == "groups":
            return f"length({self.names.part(node.owner, 'size')})"
        name = self.names.symbol(node.owner)
        return f"length({name})" if len(symbol.axes) == 1 else f"card({self.positions(node)})"

    def positions(self, size: Size) -> str:
        """The index set of an axis."""
        if axis := self.interface.axes.get(size):
            return self.sets.get(axis, f"1..{axis.length}")
        symbol, name = self.signature[size.owner], self.names.symbol(size.owner)
        if symbol.kind == "groups":
            return f"index_set({self.names.part(size.owner, 'size')})"
        rank = len(symbol.axes)
        return f"index_set{f'_{size.axis + 1}of{rank}' if rank > 1 else ''}({name})"

    def extreme(self, node: Extreme) -> Code:
        symbol, name = self.signature[node.owner], self.names.symbol(node.owner)
        among = self.enums[node.owner] if symbol.kind == "variable" else name
        if symbol.kind == "parameter" and not symbol.axes:
            return name, Binding.ATOM
        return f"{'min' if node.end == 'lowest' else 'max'}({among})", Binding.ATOM

    def of_group(self, node: Member | Length | Position) -> str:
        part, group = self.names.part, self.text(node.group)
        if isinstance(node, Length):
            return f"{part(node.name, 'size')}[{group}]"
        if isinstance(node, Member):
            return f"{part(node.name, 'cell')}({group}, {self.text(node.position)})"
        place = f"{part(node.name, 'start')}[{group}] + {self.text(node.position, Binding.SUM)}"
        return f"{part(node.name, f'axis{node.axis + 1}')}[{place}]"

    def root(self, square: Node) -> str:
        return f"floor(sqrt({self.text(square)}))"

    def pick(self, node: Arithmetic) -> str:
        return f"{node.operator}({self.number(node.left)}, {self.number(node.right)})"

    def logic(self, node: Among | Not | Logic) -> Code:
        text = self.text
        match node:
            case Among(operand, options) if any(
                is_real(part, self.signature) for part in children(node)
            ):
                return self.code(Logic("or", tuple(Compare("==", operand, o) for o in options)))
            case Among(operand, options):
                values = ", ".join(map(text, options))
                return f"{text(operand, Binding.SUM)} in {{{values}}}", Binding.COMPARISON
            case Not(operand):
                return f"not {text(operand, Binding.ATOM)}", Binding.NOT
            case Logic("or", (Compare("!=") | Not(Among()) as condition, outcome)):
                sides = (text(side, Binding.NOT) for side in (negation(condition), outcome))
                return f"{LOGIC_JOINT}-> ".join(sides), Binding.OR
        link = f"{LOGIC_JOINT}{self.spelt(node.connective)} "
        binding = Binding.AND if node.connective == "and" else Binding.OR
        return link.join(text(operand, Binding.NOT) for operand in node.operands), binding

    def fold(self, node: Fold) -> str:
        loops, function = self.generators(node.loops, node.guard), self.spelt(node.aggregate)
        if node.aggregate in ("alldifferent", "circuit"):
            if is_real(node.body, self.signature):
                raise Inexpressible(f"has {function} for whole numbers only")
            self.need(function)
            function = self.need("any_circuit") if function == "circuit" else function
            return f"{function}([{self.text(node.body)}{JOINT}| {loops}])"
        function = "count" if function == "sum" and is_formula(node.body) else function
        return f"{function}({loops})({JOINT}{self.text(node.body)})"

    def tasks(self, tasks: Tasks) -> str:
        loops = self.generators(tasks.loops, tasks.guard)
        lists = [f"[{self.text(part)} | {loops}]" for part in tasks.parts]
        if tasks.capacity is not None:
            function, lists = "cumulative", [*lists, self.text(tasks.capacity)]
        elif len(lists) == 2:
            function = "disjunctive_strict"
        else:
            function, lists = "diffn", lists[::2] + lists[1::2]
        return f"{self.need(function)}({JOINT}{f',{JOINT}'.join(lists)})"

    def lex(self, node: Lex) -> str:
        loop = self.generators((node.loop,), None)
        lists = (f"[{self.text(side)} | {loop}]" for side in (node.left, node.right))
        return f"{self.need('lex_lesseq')}({JOINT}{f',{JOINT}'.join(lists)})"

    def generators(self, loops: tuple[Loop, ...], guard: Node | None) -> str:
        parts, conditions = [], []
        for loop in loops:
            parts.append(f"{self.names.index(loop.index)} in {self._domain(loop)}")
            self.starts[loop.index] = loop.start
            if loop.step != ONE:
                steps = self.text(since_start(loop), Binding.PRODUCT)
                conditions.append(f"{steps} mod {self.text(loop.step, Binding.ATOM)} = 0")
        conditions += [self.text(guard, Binding.AND)] if guard else []
        where = " where " + " /\\ ".join(conditions) if conditions else ""
        return on_one_line(", ".join(parts) + where)

    def _domain(self, loop: Loop) -> str:
        match loop.start, last_of(loop):
            case Const(1), Size() as size:
                return self.positions(size)
            case Extreme(owner), _ if loop == over_values(loop.index, owner):
                if owner in self.enums and self.signature[owner].kind == "variable":
                    return self.enums[owner]
        return "..".join(self.text(end, Binding.SUM) for end in (loop.start, last_of(loop)))
