"""Instances from .dzn files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import NO_EXAMPLES
from unwritten.data.instance import Instance, Role
from unwritten.errors import InputError
from unwritten.formats.dzn.answers import DznOrigin
from unwritten.formats.dzn.layout import Bundle, bundles
from unwritten.formats.dzn.names import identifiers
from unwritten.formats.dzn.syntax import Assignment, Assignments, parse
from unwritten.formats.dzn.tensors import Form, stacked
from unwritten.formats.files import FilePath, read_text
from unwritten.formats.instances.assembly import to_instances
from unwritten.formats.instances.statement import Declaration, Statement
from unwritten.language.signature import Signature

_ROLES: tuple[Role, ...] = ("solution", "non-solution", "candidate")

_OBJECTIVE = re.compile(r"^%[ \t]*(_objective[ \t]*=[ \t]*[-+.0-9eE]+[ \t]*;)", re.MULTILINE)


def read_dzn(
    sources: Sequence[FilePath], signature: Signature | None, data: Sequence[FilePath] = ()
) -> list[Instance]:
    """Files, folders of one instance each, or folders of those. `data` adds parameters to all."""
    shared: Assignments = {}
    for path in data:
        if Path(path).suffix.lower() != ".dzn":
            raise InputError(f"{path} is not a .dzn file, as --data must be beside .dzn files.")
        shared |= _only(path)
    found = list(bundles(sources))
    with_objective = bool(signature.get("objective")) if signature else _all_state_it(found)
    readings = [_Reading(bundle, signature, shared, with_objective) for bundle in found]
    instances = to_instances([reading.statement() for reading in readings], signature)
    return [r.finished(instance) for r, instance in zip(readings, instances, strict=True)]


def _all_state_it(found: Sequence[Bundle]) -> bool:
    paths = (
        path for b in found for path in ([b.source] if b.alone else b.examples.get("solution", ()))
    )
    texts = (text for text in map(read_text, paths) if not text.startswith("% ERROR:"))
    stated = (_OBJECTIVE.search(text) is not None for text in texts)
    return next(stated, False) and all(stated)


def _only(path: FilePath) -> Assignments:
    parts = parse(read_text(path), os.fspath(path))
    if len(parts) > 1:
        raise InputError(f"{path} holds {len(parts)} solutions, and data is expected there.")
    return parts[0] if parts else {}


class _Reading:
    def __init__(
        self, bundle: Bundle, signature: Signature | None, shared: Assignments, with_objective: bool
    ) -> None:
        self.with_objective = with_objective
        self.bundle, self.known = bundle, signature or Signature()
        self.names = identifiers(self.known)
        self.meant = {self.names.symbol(symbol.name): symbol.name for symbol in self.known.symbols}
        self.meant |= {symbol.name: symbol.name for symbol in self.known.symbols}
        self.meant.setdefault("_objective", "objective")
        self.spelt: dict[str, str] = {}
        self.forms: dict[str, Form] = {}
        self.notes: list[str] = []
        self.examples: dict[Role, list[tuple[str, Assignments]]] = {role: [] for role in _ROLES}
        self.data = self.renamed(shared)
        self.own: Assignments = {}
        if bundle.alone:
            self.read_alone(signature is not None)
        elif bundle.data:
            self.data |= self.renamed(_only(bundle.data))
        for role, paths in bundle.examples.items():
            for path in paths:
                self.read_examples(role, path)

    def renamed(self, assignments: Assignments) -> Assignments:
        self.spelt |= {self.meant.get(name, name): name for name in assignments}
        return {self.meant.get(name, name): value for name, value in assignments.items()}

    def read_examples(self, role: Role, path: Path) -> None:
        text = read_text(path)
        # This is how a published collection withdraws an example.
        if text.startswith("% ERROR:"):
            self.notes.append(f"{path} is marked as an error, and was left out.")
            return
        # That collection also gives each solution's objective, in a comment.
        parts = parse(_OBJECTIVE.sub(r"\1", text) if self.with_objective else text, str(path))
        for part in parts if self.with_objective and role != "solution" else ():
            if not {*map(self.meant.get, part)} & {"objective"} and "objective" not in part:
                part |= parse("_objective = _;", str(path))[0]
        if not parts:
            raise InputError(f"{path} holds no assignment.")
        name = "" if self.bundle.alone else f"{path.parent.name}/{path.name}"
        for k, part in enumerate(parts, 1):
            numbered = f"{name} solution {k}".strip() if len(parts) > 1 or not name else name
            self.examples[role].append((numbered, self.renamed(part)))

    def read_alone(self, modelled: bool) -> None:
        """With a model, one file may hold data beside an example, or beside cells to fill in."""
        role: Role = "candidate" if modelled else "solution"
        self.read_examples(role, self.bundle.source)
        if modelled and self.examples[role]:
            first, variables = self.examples[role][0][1], {v.name for v in self.known.variables}
            self.own = {name: value for name, value in first.items() if name not in variables}
            values = [first[name].value.entries if name in first else [None] for name in variables]
            if len(self.examples[role]) == 1 and any(None in entries for entries in values):
                self.data |= self.examples[role].pop()[1]
            self.data |= self.own

    def variable_names(self) -> list[str]:
        examples = [example for role in _ROLES for _, example in self.examples[role]]
        found = dict.fromkeys(name for example in examples for name in example)
        open_in_data = [name for name, given in self.data.items() if None in given.value.entries]
        shown = [name for name in found if name not in self.data] + open_in_data
        names = [variable.name for variable in self.known.variables] or shown
        for name in names:
            if name not in found and name not in self.data and self.known[name].axes:
                raise InputError(
                    f"{self.bundle.source} does not say what shape {name} has. Add an example, or "
                    f"its cells with _ for each open one: {self.names.symbol(name)} = [_, _, _];"
                )
            for example in examples:
                if name not in example:
                    place = next(iter(example.values())).place.rpartition(", line")[0]
                    raise InputError(f"{place} lacks the variable {name}.")
        if not names:
            raise InputError(f"{self.bundle.source} has no solutions, and so shows no variables.")
        return names

    def statement(self) -> Statement:
        data = dict(self.data)
        enumerations: list[tuple[str, ...]] = []
        for name, given in self.data.items():
            members = None if given.value.shape else given.value.entries[0]
            names = (
                tuple(m for m in members if isinstance(m, str)) if type(members) is tuple else ()
            )
            if names and not any(names[0] in earlier for earlier in enumerations):
                enumerations.append(names)
                del data[name]
        variables: dict[str, Declaration] = {}
        givens: dict[str, Array] = {}
        stacks: dict[Role, dict[str, Array]] = {role: {} for role in _ROLES}
        for name in self.variable_names():
            parts = [[e[name] for _, e in self.examples[role] if name in e] for role in _ROLES]
            parts.append([data.pop(name)] if name in data else [])
            ends = [data.pop(self.names.part(name, end), None) for end in ("lowest", "highest")]
            low, high = (None if end is None else self.bound(end) for end in ends)
            variables[name] = Declaration(min=low, max=high)
            if assignments := [one for part in parts for one in part]:
                array, self.forms[name] = stacked(
                    name, assignments, enumerations, self.labels(name)
                )
                variables[name] = self.declaration(name, low, high)
                pieces = np.split(array, np.cumsum([len(part) for part in parts])[:-1])
                for stack, piece in zip([*stacks.values(), givens], pieces, strict=True):
                    stack |= {name: piece} if len(piece) else {}
        parameters = {}
        for name, given in data.items():
            if not self.known.variables or self.known.get(name):
                parameters[name] = self.parameter(name, given, enumerations)
        source = str(self.bundle.source)
        solutions, non_solutions, candidates = stacks.values()
        return Statement(
            source, variables, parameters, {}, {}, givens, solutions, non_solutions, candidates,
            notes=tuple(self.notes),
        )  # fmt: skip

    @staticmethod
    def bound(end: Assignment) -> float:
        if end.value.shape or not isinstance(number := end.value.entries[0], int | float):
            raise InputError(f"{end.place}: The end of a domain must be one number.")
        return number

    def labels(self, name: str) -> dict[str, str]:
        """The model's labels, by the identifiers that an export gives them."""
        symbol = self.known.get(name)
        texts = (symbol and symbol.labels) or ()
        return {self.names.label(name, text): text for text in texts} | {t: t for t in texts}

    def declaration(self, name: str, low: float | None, high: float | None) -> Declaration:
        form = self.forms[name]
        if form.universe is not None or bool in form.kinds:
            return Declaration(min=0, max=1)
        if form.enumeration:
            labels = self.labels(name)
            return Declaration(values=tuple(labels.get(text, text) for text in form.enumeration))
        real = True if float in form.kinds and not self.known.variables else None
        return Declaration(min=low, max=high, real=real)

    def parameter(self, name: str, given: Assignment, enumerations: list[tuple[str, ...]]) -> Any:
        entries = given.value.entries
        if None in entries:
            raise InputError(f"{given.place}: The parameter {name} must be known in full.")
        if not given.value.shape and isinstance(entries[0], tuple | range):
            return sorted(entries[0])
        return stacked(name, [given], enumerations, self.labels(name))[0][0, ...]

    def finished(self, instance: Instance) -> Instance:
        examples = instance.solutions, instance.non_solutions, instance.candidates
        solutions, non_solutions, candidates = (
            replace(some, names=tuple(name for name, _ in self.examples[role]))
            if len(some)
            else some
            for some, role in zip(examples, _ROLES, strict=True)
        )
        bare = replace(
            instance, solutions=NO_EXAMPLES, non_solutions=NO_EXAMPLES, candidates=NO_EXAMPLES
        )
        data = "".join(f"{given.text};\n" for given in self.own.values())
        origin = DznOrigin(bare, data, self.spelt, self.forms)
        return replace(
            bare,
            solutions=solutions,
            non_solutions=non_solutions,
            candidates=candidates,
            origin=origin,
        )
