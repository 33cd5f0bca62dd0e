"""The module, with its function `build` from sizes and data to a model."""

from __future__ import annotations

import math
from collections.abc import Iterator

from unwritten.errors import InputError
from unwritten.export.cpmpy.dialect import INDENT, Python, indented, literal
from unwritten.export.cpmpy.script import to_script
from unwritten.export.rewriting import least_passing
from unwritten.export.setting import Setting
from unwritten.export.text import (
    JOINT,
    comment,
    laid_out,
    paragraphs,
    preference_headings,
    refusing,
    rule_headings,
    usual_left_out,
)
from unwritten.language.english.words import listed
from unwritten.language.nodes import Extreme, Size
from unwritten.language.printer import Binding
from unwritten.language.signature import Symbol
from unwritten.language.trees import is_fixed
from unwritten.solving.fractions import exact, whole_multiples
from unwritten.theory import Theory

_HELPERS = {
    "floor_mod": [
        "def floor_mod(a, b):",
        '    """The remainder with the sign of b. CPMpy\'s own has the sign of a."""',
        "    return a % b if min(get_bounds([a, b])[0]) >= 0 else (a % b + b) % b",
    ],
    "floor_div": [
        "def floor_div(a, b):",
        '    """Division that rounds down. CPMpy\'s own rounds toward zero."""',
        "    return a // b if min(get_bounds([a, b])[0]) >= 0 else (a - (a % b + b) % b) // b",
    ],
    "any_circuit": [
        "def any_circuit(following):",
        '    """A circuit of any length. CPMpy\'s own needs two places."""',
        "    if len(following) > 1:",
        "        return cp.Circuit(following)",
        "    return cp.BoolVal(True) & (following[0] == 0 if following else True)",
    ],
    "lex_less_eq": [
        "def lex_less_eq(left, right):",
        '    """Two empty lists are in order. CPMpy\'s own denies it."""',
        "    return cp.LexLessEq(left, right) if left else cp.BoolVal(True)",
    ],
}


def to_cpmpy_module(theory: Theory, setting: Setting | None) -> str:
    if real := [symbol.name for symbol in theory.signature.variables if symbol.real]:
        raise InputError(
            f"CPMpy cannot express the variable {real[0]}, since it has no real numbers. "
            "Export to minizinc or smtlib instead."
        )
    python = Python(theory)
    head = [_signature(python, theory), *_preparation(python)]
    rules = []
    for k, (rule, heading) in enumerate(zip(theory.rules, rule_headings(theory), strict=True), 1):
        with refusing("CPMpy", f"rule {k}"):
            statements = python.statements(python.sentence(rule.formula), INDENT)
            rules.append([comment(f"{INDENT}#", heading), *statements])
    tail = [usual_left_out(theory, f"{INDENT}#"), list(_goal(theory, python))]
    function = paragraphs([*head, *rules, *tail, ["    return model, variables"]])
    helpers = ["\n".join(_HELPERS[name]) + "\n" for name in python.needs if name in _HELPERS]
    bounded = any("get_bounds" in helper for helper in helpers)
    script = [] if setting is None else [to_script(python, setting)]
    imports = [
        ['"""Rules learned by unwritten, as a CPMpy model. Positions count from 0."""'],
        ["from math import isqrt"] * ("isqrt" in python.needs),
        [
            "import cpmpy as cp",
            *["import numpy as np"] * ("np." in function or setting is not None),
            f"from cpmpy.expressions.utils import flatlist{', get_bounds' * bounded}",
        ],
    ]
    return "\n\n".join([paragraphs(imports), *helpers, function, *script])


def _signature(python: Python, theory: Theory) -> list[str]:
    interface, names = python.interface, python.names
    arguments = [a.length + ("" if a.fixed is None else f"={a.fixed}") for a in interface.lengths]
    arguments += [names.symbol(symbol.name) for symbol in interface.parameters]
    for symbol in interface.groups:
        found = theory.groups.get(symbol.name, ())
        cells = tuple(tuple((name, *at) for name, at in group) for group in found)
        arguments.append(names.symbol(symbol.name) + (f"={literal(cells)}" if cells else ""))
    for symbol in interface.labelled:
        arguments.append(f"{names.part(symbol.name, 'values')}={literal(symbol.labels)}")
    for symbol in interface.variables:
        for k, end in enumerate(("lowest", "highest") if symbol.labels is None else ()):
            default = f"={int(symbol.seen[k])}" if symbol.seen else ""
            arguments.append(names.part(symbol.name, end) + default)
        if symbol.levels:
            levels = literal(tuple(map(int, symbol.levels)))
            arguments.append(f"{names.part(symbol.name, 'levels')}={levels}")
        arguments += [f"{names.part(symbol.name, 'entered')}=()"] if symbol.inputs else []
    notes = ["The model, and its variables by name."]
    if interface.labelled:
        notes.append("A variable with labels holds positions in its list of values.")
    if interface.groups:
        notes.append("A group is a list of cells, each (variable, index, ...).")
    listing = f",{JOINT}".join(["*", *arguments] if arguments else [])
    docstring = notes[0] if len(notes) == 1 else "\n    ".join([f"{notes[0]}\n", *notes[1:], ""])
    return [laid_out(f"def build({JOINT}{listing}):", "", INDENT), f'    """{docstring}"""']


def _preparation(python: Python) -> Iterator[list[str]]:
    interface, names = python.interface, python.names
    lines = []
    for symbol in interface.parameters:
        name = names.symbol(symbol.name)
        if symbol.labels is not None:
            position = f"np.vectorize({names.part(symbol.name, 'values')}.index, otypes=[int])"
            lines.append(f"{name} = {position}({name}){'' if symbol.axes else '.item()'}")
        elif symbol.axes:
            lines.append(f"{name} = np.asarray({name})")
    for pair, table in interface.recodings.items():
        ours, theirs = (names.part(name, "values") for name in pair)
        text = names.index("text")
        place = f"{ours}.index({text}) if {text} in {ours} else -1"
        lines.append(f"{names.symbol(table)} = np.array([{place}{JOINT}for {text} in {theirs}])")
    named = [(label.owner, label.text) for label in interface.mentioned]
    named += [(symbol.name, text) for symbol in interface.variables for text in symbol.inputs]
    for owner, text in dict.fromkeys(named):
        lines.append(f"{names.label(owner, text)} = {names.part(owner, 'values')}.index({text!r})")
    yield indented(lines)
    lines = [_variable(python, symbol) for symbol in interface.variables]
    entries = (f"{s.name!r}: {names.symbol(s.name)}" for s in interface.variables)
    lines.append(f"variables = {{{f',{JOINT}'.join(entries)}}}")
    cell, group, at, name = map(names.index, ("cell", "group", "at", "name"))
    for symbol in interface.groups:
        one = f"variables[{name}][tuple({at})] if {at} else variables[{name}]"
        if all(variable.axes for variable in interface.variables):
            one = f"variables[{name}][tuple({at})]"
        lines.append(
            f"{names.part(symbol.name, 'cells')} = [[{one} for {name}, *{at} in {group}]"
            f"{JOINT}for {group} in {names.symbol(symbol.name)}]"
        )
    lines += [
        "# A cell that no constraint mentions would get no value.",
        f"model = cp.Model([{cell} >= {cell}.lb for {cell} in flatlist(variables.values())])",
    ]
    lines += (
        f"model.add(cp.InDomain({names.symbol(s.name)}, {names.part(s.name, 'levels')}))"
        for s in interface.variables
        if s.levels
    )
    yield indented(lines)
    for symbol in (symbol for symbol in interface.variables if symbol.inputs):
        name, entered = names.symbol(symbol.name), names.part(symbol.name, "entered")
        codes = (names.label(symbol.name, text) for text in symbol.inputs)
        yield [
            comment("    #", f"{listed(symbol.inputs)} can only be entered beforehand."),
            f"    for {at} in set(np.ndindex({name}.shape)) - set({entered}):",
            *(f"        model.add({name}[{at}] != {code})" for code in codes),
        ]


def _variable(python: Python, symbol: Symbol) -> str:
    name = python.names.symbol(symbol.name)
    arguments = [python.text(Extreme(symbol.name, end)) for end in ("lowest", "highest")]
    if symbol.axes:
        lengths = [python.text(Size(symbol.name, k)) for k in range(len(symbol.axes))]
        arguments.append(f"shape=({', '.join(lengths)}{',' * (len(lengths) == 1)})")
    # CPMpy keeps names that start so for itself.
    arguments.append(f"name={'_' * name.startswith(('IV', 'BV')) + name!r}")
    return f"{name} = cp.intvar({JOINT}{', '.join(arguments)})"


def _goal(theory: Theory, python: Python) -> Iterator[str]:
    if not theory.preferences and theory.threshold is None:
        return
    weights, factor = whole_multiples([exact(p.weight) for p in theory.preferences])
    if factor != 1:
        yield f"    # In whole numbers: each weight is multiplied by {float(factor):.12g}."
    yield "    score = 0"
    rows = zip(theory.preferences, weights, preference_headings(theory), strict=True)
    for k, (preference, weight, heading) in enumerate(rows, 1):
        with refusing("CPMpy", f"preference {k}"):
            term = python.number(python.sentence(preference.term), Binding.ATOM)
        yield comment(f"{INDENT}#", heading)
        times = "" if abs(weight) == 1 else f"{abs(weight)} * "
        yield laid_out(f"score {'-' if weight < 0 else '+'}= {times}{term}", INDENT, INDENT)
    if (threshold := theory.threshold) is not None:
        yield f"    model.add(score >= {math.ceil(least_passing(threshold) * factor)})"
    if not all(is_fixed(preference.term) for preference in theory.preferences):
        yield "    model.maximize(score)"
