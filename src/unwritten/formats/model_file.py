"""A theory as versioned JSON, with its rules as text that people can edit."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct, structs

from unwritten.data.instance import Kind
from unwritten.errors import InputError, RuleError, TooLargeError
from unwritten.formats.files import FilePath
from unwritten.formats.instances.documents import is_document
from unwritten.formats.json_text import laid_out, plain, read_object, typed
from unwritten.formats.migrations import migrated
from unwritten.language.axes import Axis
from unwritten.language.nodes import Node
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.printer import to_text
from unwritten.language.rosters.terms import DAY_KINDS, time_axis
from unwritten.language.signature import Signature, Symbol
from unwritten.theory import CellName, Evidence, Levels, Preference, Rule, Theory, Usual

FORMAT = 2

_EXAMPLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".dzn")

_Groups: TypeAlias = dict[str, tuple[tuple[CellName, ...], ...]]


class _Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    status: Literal["learned", "added", "confirmed"] | None = None
    """Where it is left out, a rule with evidence was learned and any other was added."""
    evidence: Evidence | None = None
    stamp: str | None = None
    """A checksum of the text that the evidence is about. An edit by hand no longer matches it."""


class _Usual(_Entry, omit_defaults=True, forbid_unknown_fields=True):
    weight: Annotated[float, msgspec.Meta(gt=0)] | None = None


class _Weighted(Struct, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    weight: float
    evidence: Evidence | None = None
    stamp: str | None = None


class _File(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    unwritten: int
    """The version of the format."""
    kind: Kind = "tensors"
    rules: list[_Entry | str]
    preferences: list[_Weighted] = []
    threshold: float | None = None
    usual: list[_Usual | str] = []
    doubts: list[_Entry | str] = []
    dropped: list[str] = []
    unexplained: tuple[str, ...] = ()
    levels: Levels = Levels()
    symbols: tuple[Symbol, ...]
    axes: tuple[Axis, ...] = ()
    groups: dict[str, list[list[list[str | int]]]] = {}
    reading: dict[str, Any] = {}
    training: dict[str, Any] = {}


def to_model_file(theory: Theory) -> bytes:
    signature = theory.signature

    def entry(rule: Rule | Usual) -> _Entry:
        text = to_text(rule.formula, signature)
        implied = "learned" if rule.evidence else "added"
        status = None if rule.status == implied else rule.status
        return _Entry(text, status, rule.evidence, _stamp(text) if rule.evidence else None)

    def weighted(preference: Preference) -> _Weighted:
        text, evidence = to_text(preference.term, signature), preference.evidence
        return _Weighted(text, preference.weight, evidence, _stamp(text) if evidence else None)

    file = _File(
        unwritten=FORMAT,
        kind=theory.kind,
        rules=[*map(entry, theory.rules)],
        preferences=[*map(weighted, theory.preferences)],
        threshold=theory.threshold,
        usual=[_Usual(**structs.asdict(entry(one)), weight=one.weight) for one in theory.usual],
        doubts=[*map(entry, theory.doubts)],
        dropped=[to_text(formula, signature) for formula in theory.dropped],
        levels=theory.levels,
        unexplained=theory.unexplained,
        symbols=signature.symbols,
        axes=signature.axes,
        groups={
            name: [[[variable, *index] for variable, index in group] for group in groups]
            for name, groups in theory.groups.items()
        },
        reading=theory.reading,
        training=theory.training,
    )
    # Learners may leave NumPy's numbers in their figures.
    return laid_out(msgspec.to_builtins(file, enc_hook=lambda number: number.tolist()))


def require_model_path(path: FilePath) -> None:
    """A model never takes the place of examples, as it would after `learn -o *.json`."""
    if str(path).lower().endswith(_EXAMPLE_SUFFIXES):
        raise InputError(f"A model is JSON, and cannot be saved as {path}. Name a .json file.")
    try:
        members = read_object(path) if os.path.isfile(path) else {}
    except InputError:
        return
    if is_document(members):
        raise InputError(f"{path} is an instance file. Choose another name for the model.")


def read_model_file(path: FilePath) -> Theory:
    """The theory in a model file. Nothing in the file is ever run."""
    source = str(path)
    members = {} if source.lower().endswith(_EXAMPLE_SUFFIXES) else read_object(path)
    if "unwritten" not in members:
        raise InputError(f"{source} is not a model. Name the file that `learn -o` wrote first.")
    version = typed(members["unwritten"], int, f"{source}, the format's version")
    if version > FORMAT:
        raise InputError(
            f"{source} is a model of format {version}, and this version of unwritten reads up to "
            f"format {FORMAT}. Upgrade unwritten to open it."
        )
    document = {key: plain(value, source) for key, value in members.items()}
    return _theory(typed(migrated(document, version), _File, source, strict=True), source)


def _theory(file: _File, source: str) -> Theory:
    signature = Signature(_signature(file.symbols, source).symbols, file.axes)

    def parsed(parse: Callable[[str, Signature, bool], Node], text: str, what: str) -> Node:
        try:
            return parse(text, signature, True)
        except (RuleError, TooLargeError) as error:
            raise type(error)(f"{source}, {what}: {error}") from None

    def rules(entries: Sequence[_Entry | str], noun: str) -> tuple[Rule, ...]:
        found = []
        for number, item in enumerate(entries, 1):
            entry = _Entry(item) if isinstance(item, str) else item
            evidence = _evidence(entry)
            status = entry.status or ("learned" if evidence else "added")
            found.append(
                Rule(parsed(parse_formula, entry.text, f"{noun} {number}"), evidence, status)
            )
        return tuple(found)

    return Theory(
        signature,
        rules(file.rules, "rule"),
        tuple(
            Preference(p.weight, parsed(parse_term, p.text, f"preference {number}"), _evidence(p))
            for number, p in enumerate(file.preferences, 1)
        ),
        file.threshold,
        tuple(map(_usual, rules(file.usual, "usual level"), file.usual)),
        rules(file.doubts, "doubt"),
        tuple(rule.formula for rule in rules([*file.dropped], "dropped rule")),
        _groups(file.groups, signature, source),
        file.reading,
        file.training,
        file.kind,
        file.unexplained,
        _levels(file.levels, signature, source),
    )


def _levels(levels: Levels, signature: Signature, source: str) -> Levels:
    if levels and time_axis(signature) is None:
        raise InputError(f'{source}: only the model of a roster has "levels".')
    symbol = signature.variables[0]
    codes = [*(code for cover in levels.covers for code in cover.codes or ("",))]
    codes += (code for line in levels.lines for code in (*line.duties, *line.turns))
    for code in (code for code in codes if code not in (symbol.labels or ())):
        raise InputError(f'{source}, levels: "{code}" is no value of {symbol.name}.')
    days = [day for cover in levels.covers for day in (*cover.means, *cover.seen)]
    for day in {*days, *(day for line in levels.lines for day in line.weekdays)} - {*DAY_KINDS}:
        raise InputError(f'{source}, levels: "{day}" is none of {", ".join(DAY_KINDS)}.')
    for rhythm in levels.rhythms:
        length = {"codes": 2, "successions": 3}.get(rhythm.measure, 4)
        for key, _ in rhythm.shares:
            counted = rhythm.measure in ("stretches", "runs")
            if len(key) != length or (counted and not re.fullmatch("[0-9]{1,2}", key[2])):
                raise InputError(
                    f"{source}, levels: {list(key)} is no outcome of {rhythm.measure}."
                )
    return levels


def _usual(rule: Rule, entry: _Usual | str) -> Usual:
    usual = Usual(rule.formula, rule.evidence, rule.status)
    weight = None if isinstance(entry, str) else entry.weight
    return usual if weight is None else structs.replace(usual, weight=weight)


def _stamp(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _evidence(entry: _Entry | _Weighted) -> Evidence | None:
    return entry.evidence if entry.stamp in (None, _stamp(entry.text)) else None


def _signature(symbols: tuple[Symbol, ...], source: str) -> Signature:
    names: set[str] = set()
    for symbol in symbols:
        where = f"{source}, symbol {symbol.name}"
        if not symbol.name or symbol.name in names:
            raise InputError(f"{where}: each symbol needs a name of its own.")
        names.add(symbol.name)
        if symbol.shape is not None and len(symbol.shape) != len(symbol.axes):
            raise InputError(f'{where}: "shape" and "axes" must be equally long.')
        if symbol.kind != "variable" and symbol.shape is not None:
            raise InputError(f'{where}: only a variable has a "shape".')
        if symbol.seen and symbol.seen[0] > symbol.seen[1]:
            raise InputError(f'{where}: "seen" must run from low to high.')
        if not all(symbol.seen and symbol.seen[0] <= v <= symbol.seen[1] for v in symbol.levels):
            raise InputError(f'{where}: "levels" must lie within "seen".')
        if symbol.rounding < 0:
            raise InputError(f'{where}: "rounding" cannot be negative.')
        if symbol.labels is not None and len(set(symbol.labels)) != len(symbol.labels):
            raise InputError(f'{where}: "labels" must list each label once.')
    signature = Signature(symbols)
    if not signature.variables:
        raise InputError(f'{source} has no variable among its "symbols".')
    return signature


def _groups(
    written: Mapping[str, list[list[list[str | int]]]], signature: Signature, source: str
) -> _Groups:
    def cell(parts: list[str | int], name: str) -> CellName:
        symbol = signature.get(str(parts[0])) if parts else None
        index = tuple(k for k in parts[1:] if isinstance(k, int))
        if symbol is None or symbol.kind != "variable" or len(parts) - 1 != len(index):
            raise InputError(f"{source}, groups {name}: {parts} names no cell.")
        shape = symbol.shape
        if shape is None:
            raise InputError(f'{source}, groups {name}: the symbol {symbol.name} needs a "shape".')
        if len(index) != len(shape) or not all(
            0 <= k < n for k, n in zip(index, shape, strict=True)
        ):
            raise InputError(
                f"{source}, groups {name}: {parts} is outside the shape {list(shape)}."
            )
        return symbol.name, index

    return {
        name: tuple(tuple(cell(parts, name) for parts in group) for group in groups)
        for name, groups in written.items()
    }
