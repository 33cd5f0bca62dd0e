"""Evidence, counts and numbers in words, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.theory import Evidence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 place`, `1,134 places`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """A whole number in full, any other to six digits."""
    return str(int(value)) if float(value).is_integer() else f"{value:.6g}"


def evidence_in_words(evidence: Evidence) -> str:
    """`held in 1,134 places; chance would break it in 71`."""
    places = counted(evidence.places, "place")
    if evidence.broken:
        places = f"{evidence.places - evidence.broken:,} of {places}"
    parts = [f"held in {places}"]
    if evidence.chance is not None:
        rounded = f"{evidence.chance:,.0f}" if evidence.chance >= 1 else "fewer than 1"
        parts.append(f"chance would break it in {rounded}")
    if evidence.guess:
        parts.append("the bound is a guess")
    return "; ".join(parts)


def listed_briefly(names: Sequence[str], most: int = 5) -> str:
    """`row 2, row 5, row 6 and 40 more`."""
    hidden = len(names) - most
    return ", ".join(names[:most]) + (f" and {hidden:,} more" if hidden > 0 else "")
