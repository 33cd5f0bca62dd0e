"""One instance in SMT-LIB, with soft assertions for preferences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from unwritten.data.naming import cell_name
from unwritten.evaluation.binding import blaming
from unwritten.evaluation.scope import Scope
from unwritten.export.rewriting import least_passing
from unwritten.export.setting import Setting
from unwritten.export.text import (
    comment,
    paragraphs,
    preference_headings,
    rule_headings,
    usual_left_out,
)
from unwritten.language.identifiers import Identifiers, plain
from unwritten.language.nodes import Fold, Node, Operator, Relation
from unwritten.language.runs import spell_out_runs
from unwritten.language.trees import is_formula
from unwritten.solving.algebra import Algebra, Connective, End, Known, is_known
from unwritten.solving.fractions import exact
from unwritten.solving.unroll import unroll, unroll_rows, unroll_rule
from unwritten.theory import Theory

_RESERVED = """
BINARY DECIMAL HEXADECIMAL NUMERAL STRING abs and as assert bv const distinct div divisible echo
euler exists exit false forall iff implies is_int ite lambda let match mod not or par pi pop push
rem reset select store to_int to_real true xor
"""

_FINITE_DOMAINS = (
    "; z3 alone reads this: it tries its solver for finite domains beside its usual one.",
    '(set-option :tactic.default_tactic "(par-or smt (then qffd fail-if-undecided))")',
)

_Sort = Literal["Bool", "Int", "Real"]


class _Term(NamedTuple):
    text: str
    sort: _Sort


def _call(sort: _Sort, function: str, *arguments: _Term) -> _Term:
    return _Term(f"({function} {' '.join(argument.text for argument in arguments)})", sort)


def _as(sort: _Sort, value: _Term | Known) -> _Term:
    """A value in a sort at least as wide as its own."""
    if not isinstance(value, _Term):
        return _Term(str(bool(value)).lower() if sort == "Bool" else _numeral(value, sort), sort)
    if value.sort == sort:
        return value
    if value.sort == "Bool":
        return _call(sort, "ite", value, _as(sort, 1), _as(sort, 0))
    return _call(sort, "to_real", value)


def _numeral(value: Known, sort: _Sort) -> str:
    size = abs(value)
    text = str(int(size)) if sort == "Int" else _decimal(size)
    if sort == "Real" and len(text) > 16 and (ratio := Fraction(exact(size))).denominator <= 1000:
        text = f"(/ {ratio.numerator}.0 {ratio.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def _decimal(value: float) -> str:
    return np.format_float_positional(float(value), trim="0")


def _numbers(*values: _Term | Known) -> list[_Term]:
    real = any(isinstance(v, float) or (isinstance(v, _Term) and v.sort == "Real") for v in values)
    return [_as("Real" if real else "Int", value) for value in values]


class _SmtLib(Algebra[_Term]):
    def __init__(self, theory: Theory, setting: Setting) -> None:
        self.names = Identifiers(theory.signature, _RESERVED.split(), plain)
        self.cells: list[_Term] = []
        for variable in setting.instance.variables:
            name = self.names.symbol(variable.name)
            self.cells += (
                _Term(f"|{name}{list(at)}|" if at else name, "Real" if variable.real else "Int")
                for at in np.ndindex(variable.shape)
            )
        self.lines: list[str] = []
        self._named: dict[_Term, _Term] = {}

    def shared(self, term: _Term) -> _Term:
        """A name for a term that is written more than once, lest the text grow exponentially."""
        if term.text.startswith("(") and term not in self._named:
            self._named[term] = name = _Term(f"t!{len(self._named) + 1}", term.sort)
            self.lines.append(f"(define-fun {name.text} () {term.sort} {term.text})")
        return self._named.get(term, term)

    def state(self, formula: _Term | Known, command: str = "assert", options: str = "") -> None:
        self.lines.append(f"({command} {_as('Bool', formula).text}{options})")

    def cell(self, cell: int) -> _Term:
        return self.cells[cell]

    def linear(self, weights: Sequence[Known], terms: Sequence[_Term], constant: Known) -> _Term:
        sort = _numbers(constant, *weights, *terms)[0].sort
        if not constant and list(weights) == [1, -1]:
            return _call(sort, "-", *(_as(sort, term) for term in terms))
        parts = [
            _as(sort, term) if weight == 1 else _call(sort, "*", _as(sort, weight), _as(sort, term))
            for weight, term in zip(weights, terms, strict=True)
        ]
        parts += [_as(sort, constant)] if constant else []
        return _call(sort, "+", *parts) if len(parts) > 1 else parts[0]

    def nonlinear(self, operator: Operator, left: _Term | Known, right: _Term | Known) -> _Term:
        if operator == "/":
            return _call("Real", "/", _as("Real", left), _as("Real", right))
        a, b = _numbers(left, right)
        if operator == "*":
            for flag, other in ((left, b), (right, a)):
                if isinstance(flag, _Term) and flag.sort == "Bool":
                    return _call(a.sort, "ite", flag, other, _as(a.sort, 0))
            return _call(a.sort, "*", a, b)
        # SMT-LIB's remainder is never negative, which is Python's only for a positive divisor.
        function = "div" if operator == "//" else "mod"
        if is_known(right) and right > 0:
            return _call("Int", function, a, b)
        a, b = self.shared(a), self.shared(b)
        mirrored = _call("Int", function, _call("Int", "-", a), _call("Int", "-", b))
        mirrored = mirrored if operator == "//" else _call("Int", "-", mirrored)
        return _call("Int", "ite", self.compare(">", b, 0), _call("Int", function, a, b), mirrored)

    def extreme(self, end: End, terms: Sequence[_Term | Known]) -> _Term:
        best, *others = _numbers(*terms)
        for other in others:
            best, other = self.shared(best), self.shared(other)
            first = self.compare("<=" if end == "min" else ">=", best, other)
            best = _call(best.sort, "ite", first, best, other)
        return best

    def absolute(self, term: _Term) -> _Term | Known:
        # z3's solver for finite domains has no `abs`, and reals have none either.
        return super().absolute(self.shared(term))

    def compare(self, relation: Relation, left: _Term, right: _Term | Known) -> _Term:
        function = {"==": "=", "!=": "distinct"}.get(relation, relation)
        return _call("Bool", function, *_numbers(left, right))

    def negate(self, formula: _Term) -> _Term:
        return _call("Bool", "not", formula)

    def connect(self, connective: Connective, formulas: Sequence[_Term]) -> _Term:
        return _call("Bool", connective, *formulas)

    def element(self, options: Sequence[_Term | Known], index: _Term) -> _Term:
        index, (*others, last) = self.shared(index), _numbers(*options)
        tests = (
            f"(ite {self.compare('==', index, k).text} {o.text} " for k, o in enumerate(others)
        )
        return self.shared(_Term("".join(tests) + last.text + ")" * len(others), last.sort))

    def alldifferent(self, terms: Sequence[_Term | Known]) -> _Term:
        return _call("Bool", "distinct", *_numbers(*terms))


def to_smtlib(theory: Theory, setting: Setting) -> str:
    algebra, instance = _SmtLib(theory, setting), setting.instance
    finite = not (theory.preferences or any(variable.real for variable in instance.variables))
    blocks = [
        ["; Rules learned by unwritten, on one instance. Positions count from 0."],
        list(_FINITE_DOMAINS if finite else ()),
        ["(set-option :produce-models true)", "(set-logic ALL)"],
        *(list(_declarations(theory, algebra, setting, v.name)) for v in instance.variables),
    ]
    for k, (rule, heading) in enumerate(zip(theory.rules, rule_headings(theory), strict=True), 1):
        blocks.append(lines := [comment(";", heading)])
        algebra.lines = lines
        with blaming(instance, f"rule {k}"):
            for place in unroll_rule(rule.formula, instance, algebra):
                algebra.state(place)
    blocks.append(usual_left_out(theory, ";"))
    if theory.preferences or theory.threshold is not None:
        blocks.append(lines := [])
        algebra.lines = lines
        _goal(theory, setting, algebra)
    return paragraphs([*blocks, ["(check-sat)", "(get-model)"]])


def _declarations(theory: Theory, algebra: _SmtLib, setting: Setting, name: str) -> Iterator[str]:
    instance = setting.instance
    variable, labels = instance.named[name], instance.named[name].labels or ()
    if labels:
        yield comment(";", f"{name}: {', '.join(f'{k} is {t}' for k, t in enumerate(labels))}")
    symbol = theory.signature.get(name)
    levels = setting.levels(symbol) if symbol and symbol.levels else ()
    named = any(axis in instance.members for axis in variable.axes)
    inputs = [k for k, text in enumerate(labels) if text in variable.inputs]
    for cell in instance.cells_of(name).ravel().tolist():
        term = algebra.cell(cell)
        low, high = (_as(term.sort, end[cell].item()).text for end in (setting.low, setting.high))
        place = comment(" ;", cell_name(instance, cell)[:60]) if named else ""
        yield f"(declare-const {term.text} {term.sort}){place}"
        yield (
            f"(assert (= {term.text} {low}))"
            if low == high
            else f"(assert (<= {low} {term.text} {high}))"
        )
        if levels:
            options = [algebra.compare("==", term, level) for level in levels]
            yield f"(assert {algebra.connect('or', options).text})"
        if not setting.given[cell]:
            yield from (f"(assert (distinct {term.text} {code}))" for code in inputs)


def _counts(term: Node) -> bool:
    """Whether a term is a number of formulas that hold."""
    return is_formula(term) or (
        isinstance(term, Fold) and term.aggregate == "sum" and _counts(term.body)
    )


def _counted(term: Node, scope: Scope, algebra: _SmtLib) -> list[_Term | Known]:
    while isinstance(term, Fold) and not is_formula(term):
        scope = scope.enter(term.loops, term.guard).inner
        term = term.body
    return unroll_rows(spell_out_runs(term), scope, algebra)


def _goal(theory: Theory, setting: Setting, algebra: _SmtLib) -> None:
    instance = setting.instance
    # Soft assertions and `maximize` would be ranked one above the other, so only one kind is used.
    soft = all(_counts(preference.term) for preference in theory.preferences)
    scored = theory.threshold is not None or not soft
    parts = []
    pairs = zip(theory.preferences, preference_headings(theory), strict=True)
    for k, (preference, heading) in enumerate(pairs, 1):
        algebra.lines.append(comment(";", heading))
        weight = float(preference.weight)
        with blaming(instance, f"preference {k}"):
            if soft:
                places = _counted(preference.term, Scope(instance), algebra)
            else:
                places = [unroll(preference.term, instance, algebra)]
        places = [algebra.shared(p) if scored and isinstance(p, _Term) else p for p in places]
        for place in places if soft and weight else ():
            if isinstance(place, _Term):
                wanted = place if weight > 0 else algebra.negate(place)
                algebra.state(wanted, "assert-soft", f" :weight {_decimal(abs(weight))}")
        parts.append(algebra.apply("*", weight, algebra.total(places)))
    if scored:
        score = _Term(algebra.names.of("score", "score"), "Real")
        total = _as("Real", algebra.total(parts)).text
        algebra.lines.append(f"(define-fun {score.text} () Real {total})")
        if (threshold := theory.threshold) is not None:
            algebra.state(algebra.compare(">=", score, least_passing(threshold)))
        algebra.lines += [] if soft else [f"(maximize {score.text})"]
