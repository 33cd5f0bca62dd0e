"""What a user can say about how rules are learned."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from unwritten.theory import Theory


@dataclass(frozen=True)
class RuleOptions:
    """Each field is a keyword of `learn`, and where it can be typed an option of the command."""

    grammar: Literal["full", "paper"] = "full"
    propositional: bool = False
    """Rules on particular cells, for one size only (COUNT-CP, section 3.2)."""
    bounds: Literal["symbolic", "numeric"] = "symbolic"
    tolerate: float = 0.0
    seed: int = 0
    keep: Theory | None = None
    progress: Callable[[str], None] | None = None
