"""Numbers that are typed with a unit: `12 mm`, `3.5kg`, `($5)`, `40%`."""

from __future__ import annotations

import re
from typing import NamedTuple

from unwritten.formats.tables import text_of

PERCENT = "%"
_OWED = re.compile(r"^\((.*\d.*)\)$|^(.*\d)-$")
"""A negative number as accounts write it."""
_MEASURE = re.compile(
    r"([+-]?)([$€£¥]?) ?([+-]?\d(?:[\d.,' ]*\d)?)"
    r"((?: [^\d\s]|[%°\"$€£¥]|[^\W\d_])\D{0,7}(?:(?<=[ms])[23])?)?"
)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")


class Unit(NamedTuple):
    """What stands on either side of the digits, with the space between if there is one."""

    before: str = ""
    after: str = ""

    @property
    def name(self) -> str:
        return self.before + self.after.strip()

    @property
    def may_be_code(self) -> bool:
        """Whether letters follow the digits at once, as in 316L."""
        return self.after[:1].isalpha()

    def spelt(self, value: float, decimal_mark: str) -> str:
        digits = text_of(abs(value) * (100 if self.name == PERCENT else 1))
        return f"{'-' * (value < 0)}{self.before}{digits.replace('.', decimal_mark)}{self.after}"


def measure_in(text: str) -> tuple[str, Unit] | None:
    """The signed digits and the unit."""
    match = _MEASURE.fullmatch(_OWED.sub(r"-\1\2", text))
    return match and (match[1] + match[3], Unit(match[2], match[4] or ""))


def unit_in_title(title: str) -> str | None:
    """The `mm` of `Wall (mm)`."""
    match = _BRACKETED.search(title)
    return match and match[1].strip()
