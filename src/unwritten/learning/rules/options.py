"""What a user can say about how rules are learned."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unwritten.errors import InputError
from unwritten.theory import Theory


@dataclass(frozen=True)
class Grammar:
    """A built-in grammar with parts of your own, each a text in the rule language.

    The texts may use the instances' parameters. A model keeps only the rules made from them.
    """

    base: Literal["full", "paper"] = "full"
    expressions: Sequence[str] = field(default=(), kw_only=True)
    """Terms in the cells `x`, `y` and `z`, in their order: `"x * y"`."""
    partitions: Sequence[str] = field(default=(), kw_only=True)
    """Keys over the indices `i`, `j` and `k`. Cells with equal keys form a group: `"i + j"`."""
    sequences: Sequence[str] = field(default=(), kw_only=True)
    """Conditions on the positions `i`, `j` and `k` in a line or group: `"j == 2 * i"`."""

    def __post_init__(self) -> None:
        if self.base not in ("full", "paper"):
            raise InputError(f"grammar must be full or paper, not {self.base}.")
        for name in ("expressions", "partitions", "sequences"):
            texts = getattr(self, name)
            texts = tuple(texts) if isinstance(texts, list | tuple) else (texts,)
            for other in (text for text in texts if not isinstance(text, str)):
                raise InputError(
                    f"A grammar's {name} are texts in the rule language, such as "
                    f'"x * y", "i + j" or "j == i + 1", not {other!r}.'
                )
            object.__setattr__(self, name, texts)


@dataclass(frozen=True)
class RuleOptions:
    """Each field is a keyword of `learn`, and where it can be typed an option of the command."""

    grammar: Literal["full", "paper"] | Grammar = "full"
    propositional: bool = False
    """Rules on particular cells, for one size only (COUNT-CP, section 3.2)."""
    bounds: Literal["symbolic", "numeric"] = "symbolic"
    tolerate: float = 0.0
    seed: int = 0
    keep: Theory | None = None
    progress: Callable[[str], None] | None = None
    side_tables_only: bool = False
    """Look only for rules that use a side table. The schedule learner sets it, not the user."""
    deadline: float = math.inf
    """When the search must stop, on the clock of `time.monotonic`."""

    def __post_init__(self) -> None:
        if self.by_the_paper and self.tolerate:
            raise InputError(
                "The paper's bounds cover every example, so tolerate needs the full grammar "
                "and first-order rules."
            )

    @property
    def parts(self) -> Grammar:
        return self.grammar if isinstance(self.grammar, Grammar) else Grammar(self.grammar)

    @property
    def by_the_paper(self) -> bool:
        """Propositional rules always use the paper's expressions."""
        return self.parts.base == "paper" or self.propositional
