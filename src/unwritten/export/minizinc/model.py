"""A MiniZinc model for any size: declarations, constraints and a goal."""

from __future__ import annotations

from collections.abc import Iterator

from unwritten.export.minizinc.dialect import GROUP_PARTS, MiniZinc
from unwritten.export.rewriting import least_passing
from unwritten.export.text import (
    JOINT,
    LOGIC_JOINT,
    Inexpressible,
    comment,
    laid_out,
    paragraphs,
    preference_headings,
    refusing,
    rule_headings,
    usual_left_out,
)
from unwritten.language.build import times
from unwritten.language.english.words import listed
from unwritten.language.nodes import Fold, Index, Logic, Node, Size, Var
from unwritten.language.printer import Binding
from unwritten.language.signature import Symbol
from unwritten.language.trees import children, descendants, is_real
from unwritten.theory import Theory

_FLOOR_MOD = """\
% The remainder with the sign of b. MiniZinc's own has the sign of a.
function int: floor_mod(int: a, int: b) = (a mod b + b) mod b;
function var int: floor_mod(var int: a, var int: b) =
  if lb(a) >= 0 /\\ lb(b) > 0 then a mod b else (a mod b + b) mod b endif;"""
_FLOOR_DIV = """\
% Division that rounds down. MiniZinc's own rounds toward zero.
function int: floor_div(int: a, int: b) = (a - (a mod b + b) mod b) div b;
function var int: floor_div(var int: a, var int: b) =
  if lb(a) >= 0 /\\ lb(b) > 0 then a div b else (a - (a mod b + b) mod b) div b endif;"""
_ANY_CIRCUIT = """\
% A circuit of any length. MiniZinc's own needs two places.
predicate any_circuit(array[int] of var int: next) =
  if length(next) > 1 then circuit(next) else forall(place in next)(place = 1) endif;"""
_HELPERS = {"floor_mod": _FLOOR_MOD, "floor_div": _FLOOR_DIV, "any_circuit": _ANY_CIRCUIT}
_MOSTLY = 0.75
_SMALL = 100
"""Up to this many cells there are no restarts, with which a search for all solutions never ends."""


def to_minizinc(theory: Theory) -> str:
    dialect = MiniZinc(theory)
    rules = []
    for k, (rule, heading) in enumerate(zip(theory.rules, rule_headings(theory), strict=True), 1):
        with refusing("MiniZinc", f"rule {k}"):
            _require_plain_circuits(rule.formula, True)
            code = dialect.text(dialect.sentence(rule.formula))
        rules.append([comment("%", heading), _statement(f"constraint {code};")])
    goal = list(_goal(theory, dialect))
    # globals.mzn as a whole clashes with the library of some versions of Gecode.
    includes = [f'include "{name}.mzn";' for name in dialect.needs if name not in _HELPERS]
    return paragraphs(
        [
            ["% Rules learned by unwritten. Positions count from 1, but from 0 in comments."],
            includes,
            *_declarations(dialect),
            *([_HELPERS[name]] for name in dialect.needs if name in _HELPERS),
            *rules,
            usual_left_out(theory, "%"),
            goal,
        ]
    )


def _statement(code: str) -> str:
    first, *rest = laid_out(code, "", "  ").split("\n")
    return "\n".join([first, *(line if line[0] == " " else f"  {line}" for line in rest)])


def _require_plain_circuits(node: Node, required: bool) -> None:
    if isinstance(node, Fold) and node.aggregate == "circuit" and not required:
        raise Inexpressible("can only require a circuit, not negate one or make it a condition")
    passes_on = isinstance(node, Fold) and node.aggregate == "all"
    passes_on |= isinstance(node, Logic) and node.connective == "and"
    for child in children(node):
        _require_plain_circuits(child, required and passes_on)


def _goal(theory: Theory, dialect: MiniZinc) -> Iterator[str]:
    if not theory.preferences and theory.threshold is None:
        yield from _solve(dialect, "satisfy", _row_by_row(theory))
        return
    whole = [
        p.weight % 1 == 0 and not is_real(p.term, theory.signature) for p in theory.preferences
    ]
    yield f"var {'int' if all(whole) else 'float'}: {dialect.score} ::add_to_output = 0"
    pairs = zip(theory.preferences, preference_headings(theory), strict=True)
    for k, (preference, heading) in enumerate(pairs, 1):
        size = abs(int(preference.weight) if all(whole) else float(preference.weight))
        with refusing("MiniZinc", f"preference {k}"):
            _require_plain_circuits(preference.term, False)
            term = dialect.sentence(preference.term, wanted=preference.weight > 0)
            code = dialect.text(times(size, term), Binding.PRODUCT)
        yield comment("  %", heading)
        yield laid_out(f"{'-' if preference.weight < 0 else '+'} {code}", "  ", "  ")
    yield ";"
    if (threshold := theory.threshold) is not None:
        least = float(f"{least_passing(threshold):.12g}")
        yield f"constraint {dialect.score} >= {threshold if all(whole) else least!r};"
    yield from _solve(dialect, f"maximize {dialect.score}")


def _row_by_row(theory: Theory) -> bool:
    """Whether the model has one matrix, and nearly every rule looks at one row at a time."""
    if [len(symbol.axes) for symbol in theory.signature.variables] != [2]:
        return False
    return sum(_within_rows(rule.formula) for rule in theory.rules) > _MOSTLY * len(theory.rules)


def _within_rows(formula: Node) -> bool:
    rows = {node.at[0] for node in descendants(formula) if isinstance(node, Var)}
    loops = formula.loops if isinstance(formula, Fold) and formula.aggregate == "all" else ()
    return any(rows == {Index(loop.index)} for loop in loops)


def _solve(dialect: MiniZinc, goal: str, in_order: bool = False) -> Iterator[str]:
    """With the solver's own order of search, many a small roster is never finished."""
    names, tensors = dialect.names, [s for s in dialect.interface.variables if s.axes]
    whole, real = (
        f"{JOINT}++ ".join(f"array1d({names.symbol(s.name)})" for s in tensors if s.real == kind)
        for kind in (False, True)
    )
    searches, annotations = [], []
    if whole:
        cells, restarts = (names.of(name, name) for name in ("searched", "restarts"))
        yield "% Restarts help on large instances. To list all solutions of one, use restart_none."
        yield _statement(f"array[int] of var int: {cells} = {whole};")
        large, order = f"length({cells}) > {_SMALL}", "dom_w_deg"
        if in_order:
            blank, cell = names.of("mostly_open", "mostly_open"), names.index("cell")
            given = f"sum({cell} in {cells})(bool2int(is_fixed({cell})))"
            yield "% Most rules are about one row, and a restart would lose the finished rows."
            yield f"bool: {blank} = 2 * {given} < length({cells});"
            large += f" /\\ not {blank}"
            order = f"if {blank} then input_order else {order} endif"
        choice = f"if {large} then restart_luby(100) else restart_none endif"
        yield f"ann: {restarts} = {choice};"
        searches.append(f"int_search({cells}, {order}, indomain_random)")
        annotations.append(restarts)
    if real:
        # Halving the widest range narrows all cells together, and so finds dead ends early.
        searches.append(f"float_search({real}, 1e-12, anti_first_fail, indomain_split)")
    if len(searches) > 1:
        searches = [f"seq_search([{f',{JOINT}'.join(searches)}])"]
    notes = "".join(f":: {note} " for note in (*searches, *annotations))
    yield _statement(f"solve {notes}{goal};")


def _declarations(dialect: MiniZinc) -> Iterator[list[str]]:
    interface, names = dialect.interface, dialect.names
    sizes = []
    for axis in interface.lengths:
        sizes.append(f"int: {axis.length}{'' if axis.fixed is None else f' = {axis.fixed}'};")
        sizes += [f"set of int: {dialect.sets[axis]} = 1..{axis.length};"] if axis.noun else []
    yield sizes
    for symbol in interface.labelled:
        seen = [dialect.label(symbol.name, text) for text in symbol.labels or ()]
        example = comment(
            "%", f"In the examples: {', '.join(seen[:20] + ['...'] * (len(seen) > 20))}"
        )
        yield [example, f"enum {dialect.enums[symbol.name]};"]
    yield [_declared(dialect, s, _type(dialect, s)) + ";" for s in interface.parameters]
    for (ours, theirs), table in interface.recodings.items():
        first, second = dialect.enums[ours], dialect.enums[theirs]
        yield [
            comment("%", f"The place in {first} of each of {second}, from 0, or -1 for none."),
            f"array[int] of int: {names.symbol(table)};",
        ]
    for symbol in interface.variables:
        domain, lines = _type(dialect, symbol), []
        if symbol.labels is None:
            low, high = (names.part(symbol.name, end) for end in ("lowest", "highest"))
            lines, domain = [f"{domain}: {low};", f"{domain}: {high};"], f"{low}..{high}"
        lines.append(_declared(dialect, symbol, f"var {domain}") + " ::add_to_output;")
        lines += _levels(dialect, symbol) if symbol.levels else []
        yield lines + (_inputs(dialect, symbol) if symbol.inputs else [])
    if interface.groups:
        yield from _groups(dialect)


def _type(dialect: MiniZinc, symbol: Symbol) -> str:
    return dialect.enums.get(symbol.name, "float" if symbol.real else "int")


def _declared(dialect: MiniZinc, symbol: Symbol, kind: str, name: str | None = None) -> str:
    sets = (
        dialect.positions(size)
        if (size := Size(symbol.name, k)) in dialect.interface.axes
        else "int"
        for k in range(len(symbol.axes))
    )
    array = f"array[{', '.join(sets)}] of " if symbol.axes else ""
    return f"{array}{kind}: {name or dialect.names.symbol(symbol.name)}"


def _levels(dialect: MiniZinc, symbol: Symbol) -> list[str]:
    name, level = dialect.names.symbol(symbol.name), dialect.names.index("level")
    values = f",{JOINT}".join(repr((float if symbol.real else int)(v)) for v in symbol.levels)
    one_of = f"exists({level} in [{values}])({name} = {level})"
    return [
        "% The examples had only these values. The data may give another.",
        _statement(f"constraint is_fixed({name}){LOGIC_JOINT}\\/ {one_of};"),
    ]


def _inputs(dialect: MiniZinc, symbol: Symbol) -> list[str]:
    name, entered = dialect.names.symbol(symbol.name), dialect.names.part(symbol.name, "entered")
    codes = ", ".join(dialect.label(symbol.name, text) for text in symbol.inputs)
    k = dialect.names.index("k")
    return [
        comment("%", f"{listed(symbol.inputs)} can only be entered beforehand."),
        _declared(dialect, symbol, "bool", entered) + ";",
        f"constraint forall({k} in 1..length({name}) where not array1d({entered})[{k}])(",
        f"  not (array1d({name})[{k}] in {{{codes}}}));",
    ]


def _groups(dialect: MiniZinc) -> Iterator[list[str]]:
    interface, names = dialect.interface, dialect.names
    kind = "var float" if any(v.real for v in interface.variables) else "var int"
    g, k = names.index("g"), names.index("k")
    flat = []
    for symbol in interface.variables:
        name = names.symbol(symbol.name)
        cells = f"array1d({name})" if symbol.axes else f"[{name}]"
        flat.append(cells if symbol.labels is None else f"[{k} - 1 | {k} in {cells}]")
    yield [
        "% Groups name cells by their places in this list.",
        _statement(f"array[int] of {kind}: {dialect.cells} = {f'{JOINT}++ '.join(flat)};"),
    ]
    for symbol in interface.groups:
        size, start, cells = (names.part(symbol.name, role) for role in GROUP_PARTS)
        axes = [f"axis{axis + 1}" for name, axis in interface.positions if name == symbol.name]
        yield [
            comment("%", f"{symbol.name}: group {g} is the {size}[{g}] cells after {start}[{g}]."),
            *(f"array[int] of int: {names.part(symbol.name, p)};" for p in (*GROUP_PARTS, *axes)),
            f"function {kind}: {names.part(symbol.name, 'cell')}(int: {g}, int: {k}) =",
            f"  {dialect.cells}[{cells}[{start}[{g}] + {k}]];",
        ]
