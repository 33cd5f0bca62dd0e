"""Values as the assignments of a .dzn file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from textwrap import fill

from unwritten.data.arrays import Array
from unwritten.errors import InputError

MOST_AXES = 6


def assignment(name: str, entries: Array, firsts: Sequence[int] = ()) -> str:
    """`entries` are numbers or ready text. Each axis counts from 1, or from its `firsts`."""
    texts = list(map(str, entries.ravel().tolist()))
    if not entries.ndim:
        return f"{name} = {texts[0]};"
    if entries.ndim > MOST_AXES:
        raise InputError(f"{name} has {entries.ndim} axes, and MiniZinc allows {MOST_AXES}.")
    firsts = firsts or [1] * entries.ndim
    if entries.ndim == 1 and firsts[0] == 1:
        return listing(name, "[]", texts)
    width, step = min(max(map(len, texts), default=0), 12), entries.shape[-1] or 1
    rows = [
        ", ".join(text.rjust(width) for text in texts[start : start + step])
        for start in range(0, len(texts), step)
    ]
    if entries.ndim == 2 and texts and set(firsts) == {1}:
        return f"{name} =\n  [| " + "\n   | ".join(rows) + " |];"
    ranges = (f"{k}..{k + n - 1}" for k, n in zip(firsts, entries.shape, strict=True))
    body = ",\n  ".join(rows)
    return f"{name} = array{entries.ndim}d({', '.join(ranges)}, [\n  {body}]);"


def listing(name: str, brackets: str, texts: Iterable[str]) -> str:
    # No line may break inside a quoted name.
    items = ", ".join(text.replace(" ", "\0") for text in texts)
    line = f"{name} = {brackets[0]}{items}{brackets[1]};"
    filled = fill(line, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return filled.replace("\0", " ")
