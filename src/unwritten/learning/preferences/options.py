"""What a user can say about how a program is to be learned."""

from __future__ import annotations

from concurrent.futures import Executor
from typing import Literal

from msgspec import Struct

from unwritten.errors import InputError


class ProgramOptions(Struct, frozen=True, omit_defaults=True):
    """Each field is a keyword of the API and an option of the command, under the same name."""

    method: Literal["search", "two-step", "exact"] = "search"
    planes: int | None = None
    """The most hyperplanes. Without it, their number grows as the data asks."""
    depth: int | None = None
    """The most literals in a term. Without it, that too grows."""
    linear: bool = False
    """Leave out products and ratios of columns."""
    loss: Literal["constant", "hamming"] = "constant"
    """For `two-step` and `exact`: by how much a good row must outscore a bad one."""
    polynomial: bool = False
    """For `two-step`: fit the planes through products of their values, not through their sum."""
    seed: int = 0
    executor: Executor | None = None
    """Where the restarts of the search run. The program does not depend on it."""

    def __post_init__(self) -> None:
        if self.polynomial and self.method != "two-step":
            raise InputError("The polynomial variant belongs to the method two-step.")
        if self.loss == "hamming" and self.method == "search":
            raise InputError("The Hamming loss belongs to the methods two-step and exact.")
