"""The layout of a program: comments that stay comments, and long lines broken at their joints."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from textwrap import wrap

from unwritten.errors import InputError
from unwritten.evaluation.wording import figure
from unwritten.language.english import to_english
from unwritten.theory import Theory

WIDTH = 100
JOINT, LOGIC_JOINT, RELATION_JOINT, SUM_JOINT = "\x1c\x1d\x1e\x1f"
"""Spaces at which a line may break. Users' text is never written with control characters."""
_JOINTS = re.compile("[\x1c-\x1f]")


class Inexpressible(Exception):
    """The target has no way to say this. The message completes "..., since it"."""


@contextmanager
def refusing(target: str, what: str) -> Iterator[None]:
    try:
        yield
    except Inexpressible as reason:
        raise InputError(
            f"{target} cannot express {what}, since it {reason}. Export to smtlib instead."
        ) from None


def comment(mark: str, words: str) -> str:
    """`mark` opens each line, with its indent."""
    safe = "".join(c if c.isprintable() else " " for c in words)
    lines = wrap(safe, WIDTH - len(mark) - 1, break_on_hyphens=False)
    return "\n".join(f"{mark} {line}" for line in lines)


def rule_headings(theory: Theory) -> list[str]:
    return [
        f"{k}. {to_english(r.formula, theory.signature)}" for k, r in enumerate(theory.rules, 1)
    ]


def preference_headings(theory: Theory) -> list[str]:
    return [
        f"P{k} (weight {figure(p.weight)}). {to_english(p.term, theory.signature)}"
        for k, p in enumerate(theory.preferences, 1)
    ]


def usual_left_out(theory: Theory, mark: str) -> list[str]:
    """Without a word on them, nothing would explain why `solve` gives other answers."""
    opening = (
        "What is usual is left out, so answers keep the rules and may look nothing like the past. "
        "`unwritten edit --confirm U1` makes U1 a rule."
    )
    listed = [
        comment(mark, f"U{k}. {to_english(usual.formula, theory.signature)}")
        for k, usual in enumerate(theory.usual, 1)
    ]
    return [comment(mark, opening), *listed] if listed or theory.levels else []


def paragraphs(blocks: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in blocks))) + "\n"


def on_one_line(code: str) -> str:
    return _JOINTS.sub(" ", code.replace(f"({JOINT}", "("))


def laid_out(code: str, indent: str, step: str) -> str:
    """Broken at its outermost and loosest joints first, until each line fits."""
    joints = list(_JOINTS.finditer(code))
    if not joints or len(indent + on_one_line(code)) <= WIDTH:
        return indent + on_one_line(code)
    pieces = _JOINTS.split(code)[:-1]
    depths = accumulate(sum(map(p.count, "([{")) - sum(map(p.count, ")]}")) for p in pieces)
    ranks = [(depth, joint[0]) for depth, joint in zip(depths, joints, strict=True)]
    best = min(ranks)
    cuts = [joint.start() for joint, rank in zip(joints, ranks, strict=True) if rank == best]
    first, *rest = (code[a + 1 : b] for a, b in pairwise([-1, *cuts, len(code)]))
    inner = indent + step if best[0] > 0 else indent
    return "\n".join([laid_out(first, indent, step), *(laid_out(p, inner, step) for p in rest)])
