"""What an axis runs over. A reader declares it, and an axis that none declared goes by its noun."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

AxisKind: TypeAlias = Literal["time", "people", "places", "plain"]

_TIMES = frozenset(
    [
        "day",
        "weekday",
        "date",
        "night",
        "week",
        "weekend",
        "month",
        "year",
        "round",
        "matchday",
        "period",
        "slot",
        "timeslot",
        "hour",
    ]
)


class Axis(Struct, frozen=True, forbid_unknown_fields=True):
    """One axis, whatever its length."""

    name: str
    kind: AxisKind
    ordered: bool
    """Whether its positions follow each other, as days do and people do not."""


def guessed_axis(noun: str, members: Sequence[str] = ()) -> Axis:
    """Time if the noun's last word says so. Members with names of their own have no order."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", noun)
    if words and words[-1].lower().removesuffix("s") in _TIMES:
        return Axis(noun, "time", True)
    return Axis(noun, "plain", all(name.split()[-1].isdigit() for name in members if name.strip()))
