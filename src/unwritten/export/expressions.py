"""The one walk that writes a sentence, loops and all, in an infix language.

Operators are spelt as in the rule language. A dialect supplies only what it spells otherwise.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, TypeAlias, assert_never

from unwritten.export.interface import Interface
from unwritten.export.rewriting import is_root
from unwritten.export.text import RELATION_JOINT, SUM_JOINT
from unwritten.language.forms import Tasks, as_tasks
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
    Member,
    Node,
    Not,
    Param,
    Position,
    Size,
    Var,
)
from unwritten.language.printer import Binding
from unwritten.language.trees import is_fixed, is_formula, is_real

Code: TypeAlias = tuple[str, Binding]


class Dialect(ABC):
    spellings: ClassVar[Mapping[str, str]] = {}

    def __init__(self, interface: Interface) -> None:
        self.interface, self.names = interface, interface.names
        self.signature = interface.signature
        self.needs: dict[str, None] = {}
        """The globals and helpers that the sentences so far have called, in order."""

    def text(self, node: Node, at_least: int = Binding.OR) -> str:
        text, binding = self.code(node)
        return text if binding >= at_least else f"({text})"

    def code(self, node: Node) -> Code:
        text, atom = self.text, Binding.ATOM
        if (tasks := as_tasks(node)) and self.has_global(tasks):
            return self.tasks(tasks), atom
        match node:
            case Const(value):
                return self.spelt(repr(value)), Binding.SIGN if value < 0 else atom
            case Label(owner, label):
                return self.label(owner, label), atom
            case Index(name):
                return self.names.index(name), atom
            case Size():
                axis = self.interface.axes.get(node)
                return axis.length if axis else self.size(node), atom
            case Extreme(owner, end):
                symbol = self.signature[owner]
                if symbol.kind == "variable" and symbol.labels is None:
                    return self.names.part(owner, end), atom
                return self.extreme(node)
            case Param() | Var():
                subscripts = f"[{', '.join(map(text, node.at))}]" if node.at else ""
                return self.tensor(node) + subscripts, atom
            case Member() | Length() | Position():
                return self.of_group(node), atom
            case Fold(_, Compare(_, _, square)) if is_root(node):
                return self.root(square), atom
            case Arithmetic("min" | "max"):
                return self.pick(node), atom
            case Arithmetic("//" | "%" as operator, left, right) if not self.rounds_down(node):
                helper = self.need("floor_div" if operator == "//" else "floor_mod")
                return f"{helper}({text(left)}, {text(right)})", atom
            case Arithmetic("-", Const(0), right):
                return f"-{self.number(right, atom)}", Binding.SIGN
            case Arithmetic(operator, left, right):
                binding = Binding.SUM if operator in "+-" else Binding.PRODUCT
                first, second = self.number(left, binding), self.number(right, binding + 1)
                joint = SUM_JOINT if binding == Binding.SUM and not is_fixed(right) else " "
                return f"{first}{joint}{self.spelt(operator)} {second}", binding
            case Abs(operand):
                return f"abs({self.number(operand)})", atom
            case Compare(relation, left, right):
                first, second = text(left, Binding.SUM), text(right, Binding.SUM)
                return f"{first}{RELATION_JOINT}{self.spelt(relation)} {second}", Binding.COMPARISON
            case Among() | Not() | Logic():
                return self.logic(node)
            case Fold():
                return self.fold(node), atom
            case Lex():
                return self.lex(node), atom
            case _:
                assert_never(node)

    def has_global(self, tasks: Tasks) -> bool:
        """The globals take whole numbers, and lengths and demands that are data."""
        data = (tasks.parts[1], *tasks.parts[3:], *tasks.parts[2:3] * (len(tasks.parts) == 3))
        parts = (*tasks.parts, tasks.capacity or Const(0))
        whole = not any(is_real(part, self.signature) or is_formula(part) for part in parts)
        return whole and all(map(is_fixed, data)) and not is_fixed(tasks.parts[0])

    def spelt(self, word: str) -> str:
        return self.spellings.get(word, word)

    def need(self, name: str) -> str:
        self.needs[name] = None
        return name

    def number(self, node: Node, at_least: int = Binding.OR) -> str:
        """An operand of arithmetic, where a formula counts as 0 or 1."""
        return self.text(node, at_least)

    def label(self, owner: str, text: str) -> str:
        return self.names.label(owner, text)

    def tensor(self, node: Param | Var) -> str:
        return self.names.symbol(node.name)

    @abstractmethod
    def rounds_down(self, node: Arithmetic) -> bool:
        """Whether the language's own `//` or `%` is right here. Solvers round toward zero."""

    @abstractmethod
    def size(self, node: Size) -> str:
        """A length that follows from the data."""

    @abstractmethod
    def extreme(self, node: Extreme) -> Code:
        """An end of a parameter, or of a variable's labels."""

    @abstractmethod
    def of_group(self, node: Member | Length | Position) -> str: ...

    @abstractmethod
    def root(self, square: Node) -> str: ...

    @abstractmethod
    def pick(self, node: Arithmetic) -> str:
        """The smaller or the larger of two."""

    @abstractmethod
    def logic(self, node: Among | Not | Logic) -> Code: ...

    @abstractmethod
    def fold(self, node: Fold) -> str: ...

    @abstractmethod
    def tasks(self, tasks: Tasks) -> str: ...

    @abstractmethod
    def lex(self, node: Lex) -> str: ...
