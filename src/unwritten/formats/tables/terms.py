"""Take a formula apart: into the terms of its sum, or the arguments of its functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_OPAQUE = re.compile(r""""[^"]*"|'[^']*'|\{[^{}]*\}|\[[^][]*\]|(?<![\w$])[\d.]+E[+-]\d+""")
_SIGN = re.compile(r"(?:^|(?<=[\w)%]))\s*[+-]")


class Term(NamedTuple):
    start: int
    text: str
    sign: int = 1


def terms_of(formula: str, start: int = 0, sign: int = 1) -> list[Term]:
    """What a formula adds up, with `+`, `-` or `SUM`. One that is no sum is its only term."""
    outline = _outline(formula)
    if re.search(r"[&=<>,]", outline):
        return [_trimmed(formula, start, sign)]
    cuts = [found.end() for found in _SIGN.finditer(outline)]
    terms = []
    for a, b in zip([0, *cuts], [*(cut - 1 for cut in cuts), len(formula)], strict=True):
        term = _trimmed(formula[a:b], start + a, -sign if a and outline[a - 1] == "-" else sign)
        if call := re.fullmatch(r"((?:SUM)?\()_*\)", outline[a:b].strip()):
            for part in _arguments(term.text, call.end(1)):
                terms += terms_of(part.text, term.start + part.start, term.sign)
        elif term.text:
            terms.append(term)
    return terms


def arguments_of(formula: str, names: str) -> Iterator[list[Term]]:
    """For each call of a function whose name fits a pattern, its arguments."""
    for call in re.finditer(rf"\b(?:{names})\(", _masked(formula)):
        yield _arguments(formula, call.end())


def functions_in(formula: str) -> set[str]:
    return set(re.findall(r"([^\W\d][\w.]*)\(", _masked(formula)))


def _arguments(formula: str, start: int) -> list[Term]:
    outline = _outline(formula[start:])
    return [
        _trimmed(formula[start + part.start() : start + part.end()], start + part.start(), 1)
        for part in re.finditer(r"(?:^|(?<=,))[^,]*", outline)
    ]


def _trimmed(text: str, start: int, sign: int) -> Term:
    return Term(start + len(text) - len(text.lstrip()), text.strip(), sign)


def _masked(formula: str) -> str:
    """With `_` over texts, quoted names and the like, whose signs and brackets mean nothing."""
    return _OPAQUE.sub(lambda found: "_" * len(found[0]), formula)


def _outline(formula: str) -> str:
    """With `_` over all that stands in brackets, as far as one that closes and never opened."""
    depth, marks = 0, []
    for mark in _masked(formula):
        depth -= mark == ")"
        if depth < 0:
            break
        marks.append("_" if depth else mark)
        depth += mark == "("
    return "".join(marks)
