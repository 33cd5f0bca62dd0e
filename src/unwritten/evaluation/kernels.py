"""What each operator and aggregate does to arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from unwritten import limits
from unwritten.data.arrays import Array, dtype_for
from unwritten.errors import RuleError, TooLargeError
from unwritten.language.nodes import Operator, Relation

OPERATORS: dict[Operator, np.ufunc] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide,
    "//": np.floor_divide, "%": np.mod, "min": np.minimum, "max": np.maximum,
}  # fmt: skip
RELATIONS: dict[Relation, np.ufunc] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal,
    ">": np.greater, ">=": np.greater_equal,
}  # fmt: skip

ROUNDING = 1e-9
"""Reals this close, relative to their size, are equal: 0.1 + 0.2 meets a bound of 0.3."""

ENDLESS = 2**31 - 1
"""The shortest run of a line that has no run inside it."""


def too_large() -> TooLargeError:
    return TooLargeError("The rule reaches whole numbers beyond 2**53, too large to be exact.")


def exactly(operator: Operator, left: Array, right: Array) -> Any:
    """Arithmetic on known numbers, refused where it would wrap or divide by zero."""
    if operator in ("/", "//", "%") and not right.all():
        raise RuleError("The rule divides by zero.")
    result = OPERATORS[operator](left * 1, right)
    may_wrap = operator == "*" and result.dtype.kind == "i" and result.size
    if may_wrap and np.abs(np.multiply(left, right, dtype=float)).max() > limits.EXACT_INTEGER:
        raise too_large()
    return result


def compare(relation: Relation, left: Array, right: Array, blur: Array | float = 0) -> Any:
    if left.dtype.kind == "f" or right.dtype.kind == "f":
        gap = np.subtract(left, right, dtype=float)
        slack = ROUNDING * np.maximum(np.abs(left), np.abs(right)) + blur
        return RELATIONS[relation](np.where(np.abs(gap) <= slack, 0, gap), 0)
    return RELATIONS[relation](left, right)


def connect(connective: str, *operands: Array) -> Any:
    return reduce(np.logical_and if connective == "and" else np.logical_or, operands)


def has_bit(word: np.unsignedinteger[Any], positions: Array) -> Any:
    return np.right_shift(word, positions, dtype=word.dtype, casting="unsafe") & 1 != 0


class Block(NamedTuple):
    """The terms of a fold as (member, place, example)."""

    terms: Array
    present: Array | None
    """Which members exist, where places differ in how many they have."""
    span: tuple[float, float] | None
    """The range of the terms, if known."""

    def filled(self, neutral: Any) -> Array:
        return self.terms if self.present is None else np.where(self.present, self.terms, neutral)


def _sum(block: Block) -> Any:
    terms = block.filled(False)
    if block.span is None:
        if (
            terms.dtype.kind == "i"
            and np.abs(terms).sum(0, float).max(initial=0) > limits.EXACT_INTEGER
        ):
            raise too_large()
        return terms.sum(axis=0)
    low, high = (end * len(terms) for end in block.span)
    terms = terms.view(np.int8) if terms.dtype == bool else terms
    return np.add.reduce(terms, axis=0, dtype=dtype_for(low, high))


def _extreme(pick: np.ufunc) -> Callable[[Block], Any]:
    def fold(block: Block) -> Any:
        if not len(block.terms):
            return np.zeros(block.terms.shape[1:], block.terms.dtype)
        return pick.reduce(block.filled(block.terms[0]), axis=0)

    return fold


def _alldifferent(block: Block) -> Any:
    terms, present, span = block
    if span and terms.dtype.kind == "i" and (width := span[1] - span[0]) < 64:
        # One bit for each value: the terms differ if they set as many bits as there are terms.
        word = np.uint16 if width < 16 else np.uint32 if width < 32 else np.uint64
        shifts = np.subtract(
            terms, int(span[0]), dtype=np.promote_types(terms.dtype, dtype_for(*span))
        )
        bits = Block(np.left_shift(word(1), shifts, dtype=word, casting="unsafe"), present, None)
        wanted = len(terms) if present is None else present.sum(axis=0)
        return np.bitwise_count(np.bitwise_or.reduce(bits.filled(word(0)), axis=0)) == wanted
    # Absent members are NaN, which equals nothing.
    filled = terms if present is None else np.where(present, terms.astype(float), np.nan)
    wide = np.promote_types(filled.dtype, np.int32)
    ordered = np.array(filled.transpose(1, 2, 0), dtype=wide, order="C")
    ordered.sort()
    return (ordered[..., 1:] != ordered[..., :-1]).all(axis=-1)


def _circuit(block: Block) -> Any:
    terms, present, _ = block
    length = np.asarray(len(terms) if present is None else present.sum(axis=0))
    here = np.zeros(terms.shape[1:], np.intp)
    holds = np.ones(terms.shape[1:], bool)
    places, examples = np.arange(terms.shape[1])[:, None], np.arange(terms.shape[2])
    for step in range(1, len(terms) + 1):
        following = terms[here, places, examples]
        inside = (following >= 0) & (following < length)
        holds &= (step > length) | (inside & ((following == 0) == (step == length)))
        here = np.where(inside, following, 0).astype(np.intp)
    return holds


def _run_lengths(terms: Array) -> Array:
    """At each member, how long the run of true terms that ends there is."""
    lengths = terms.astype(dtype_for(0, 2 * len(terms)), order="C")
    reach = 1
    while reach < len(terms):
        # A run that fills all that was looked at so far goes on into the stretch before.
        full = lengths[reach:] == reach
        if not full.any():
            break
        lengths[reach:] += lengths[:-reach] * full
        reach *= 2
    return lengths


def _longest_run(block: Block) -> Any:
    return _run_lengths(block.filled(False)).max(axis=0, initial=0)


def _shortest_run(block: Block) -> Any:
    terms = block.filled(True)
    lengths = _run_lengths(terms)[:-1]
    from_the_start = np.arange(1, len(terms), dtype=lengths.dtype)[:, None, None]
    inner = terms[:-1] & ~terms[1:] & (lengths < from_the_start)
    # Where no inner run ends, the length is pushed past any real one.
    shortest = np.maximum(lengths, ~inner * lengths.dtype.type(len(terms))).min(
        0, initial=len(terms)
    )
    return np.where(shortest < len(terms), shortest, np.int32(ENDLESS))


FOLDS: dict[str, Callable[[Block], Any]] = {
    "sum": _sum,
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    "all": lambda block: block.filled(True).all(axis=0),
    "any": lambda block: block.filled(False).any(axis=0),
    "alldifferent": _alldifferent,
    "circuit": _circuit,
    "longest_run": _longest_run,
    "shortest_run": _shortest_run,
}


def lex(left: Array, right: Array, present: Array | None) -> Any:
    """Whether, where two lists first differ, the left one is smaller."""
    left, right = np.broadcast_arrays(left, right)
    if not len(left):
        return np.ones(left.shape[1:], bool)
    differ = Block(left != right, present, None).filled(False)
    first = differ.argmax(axis=0)[None]
    return ~np.take_along_axis(differ & (left > right), first, axis=0)[0]
