"""What a model for any size asks of its user: lengths, parameters, labels and groups."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.language.english.words import plural
from unwritten.language.identifiers import Identifiers, plain
from unwritten.language.labels import compared_symbols, valued_by
from unwritten.language.nodes import Compare, Label, Node, Param, Position, Size
from unwritten.language.signature import Symbol
from unwritten.language.trees import descendants, loops_of, rebuild, symbols_in
from unwritten.theory import Theory


@dataclass(frozen=True)
class Axis:
    """One length, which all axes of the same name share."""

    length: str
    """The identifier of the length."""
    noun: str | None
    fixed: int | None
    """The length itself, where the rules hold for no other."""


class Interface:
    def __init__(self, theory: Theory, names: Identifiers) -> None:
        self.signature, self.names = theory.signature, names
        sentences = [*(r.formula for r in theory.rules), *(p.term for p in theory.preferences)]
        nodes = dict.fromkeys(node for sentence in sentences for node in descendants(sentence))
        used = frozenset[str]().union(*map(symbols_in, sentences))
        self.variables = self.signature.variables
        self.parameters, self.groups = (
            tuple(s for s in self.signature.symbols if s.kind == kind and s.name in used)
            for kind in ("parameter", "groups")
        )
        self.labelled = tuple(s for s in self.tensors if s.labels is not None)
        self.mentioned = tuple(node for node in nodes if isinstance(node, Label))
        self.positions = sorted({(n.name, n.axis) for n in nodes if isinstance(n, Position)})
        """For which groups, and along which axes, the rules ask where a cell stands."""
        for label in self.mentioned:
            names.label(label.owner, label.text)
        self.axes: dict[Size, Axis] = {}
        """The axes of the variables, and those of parameters that bear the same names."""
        by_noun: dict[str | None, Axis] = {}
        for symbol in self.tensors:
            for k, noun in enumerate(symbol.axes):
                if noun and noun in by_noun:
                    self.axes[Size(symbol.name, k)] = by_noun[noun]
                elif symbol.kind == "variable":
                    self.axes[Size(symbol.name, k)] = by_noun[noun] = self._axis(symbol, k)
        self.recodings: dict[tuple[str, str], str] = {}
        """For two symbols whose labels are compared, a table of the first's number for each label
        of the second."""
        for sentence in sentences:
            self.recoded(sentence, {})

    def recoded(self, node: Node, valued: Mapping[str, str]) -> Node:
        """The sentence with a table wherever it compares the labels of two symbols."""
        valued = {**valued, **valued_by(loops_of(node))}
        node = rebuild(node, lambda child: self.recoded(child, valued))
        if not isinstance(node, Compare) or not (pair := compared_symbols(node, valued)):
            return node
        if any(self.signature[name].labels is None for name in pair):
            return node
        if pair not in self.recodings:
            name = f"{pair[1]} as {pair[0]}"
            while self.signature.get(name):
                name += "_"
            self.names.symbol(name)
            self.recodings[pair] = name
            table = Symbol(name, "parameter", (None,))
            self.signature = self.signature.with_symbols((*self.signature.symbols, table))
        return Compare(node.relation, node.left, Param(self.recodings[pair], (node.right,)))

    @property
    def tensors(self) -> tuple[Symbol, ...]:
        return (*self.variables, *self.parameters)

    @property
    def lengths(self) -> list[Axis]:
        return list(dict.fromkeys(self.axes.values()))

    def _axis(self, symbol: Symbol, k: int) -> Axis:
        noun, rank = symbol.axes[k], len(symbol.axes)
        if noun:
            length = self.names.of(("length", noun), f"n_{plain(plural(noun)).lower()}")
        else:
            role = {1: ["length"], 2: ["rows", "columns"]}.get(rank)
            length = self.names.part(symbol.name, role[k] if role else f"size{k + 1}")
        return Axis(length, noun, symbol.shape[k] if symbol.shape else None)

    def lengths_in(self, instance: Instance) -> dict[str, int]:
        """The lengths that the user has to give, for one instance."""
        if missing := [s.name for s in self.variables if s.name not in instance.named]:
            raise InputError(f"{instance.source} lacks the variable {missing[0]}.")
        found: dict[str, int] = {}
        for size, axis in self.axes.items():
            tensor = instance.named.get(size.owner) or instance.parameters[size.owner]
            if found.setdefault(axis.length, tensor.shape[size.axis]) != tensor.shape[size.axis]:
                raise InputError(
                    f"{instance.source}: the axis {axis.noun} has the length {found[axis.length]}, "
                    f"but {tensor.shape[size.axis]} in {size.owner}."
                )
        return {axis.length: found[axis.length] for axis in self.lengths if axis.fixed is None}

    def labels_in(self, instance: Instance, symbol: Symbol) -> tuple[str, ...]:
        """A symbol's labels in one instance, and after them any others that the rules name."""
        own = instance.signature[symbol.name].labels or ()
        named = [label.text for label in self.mentioned if label.owner == symbol.name]
        missing = [text for text in (*named, *symbol.inputs) if text not in own]
        if missing and symbol.kind == "variable":
            raise InputError(
                f'{instance.source}: {symbol.name} lacks the value "{missing[0]}", '
                "which the model names."
            )
        return (*own, *missing)
