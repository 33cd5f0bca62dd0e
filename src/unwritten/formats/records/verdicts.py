"""Read the label column: which records are good, which bad, and which say neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.arrays import Array
from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.records.cells import TRUTHS, Cells
from unwritten.formats.records.layout import MISSING, Layout
from unwritten.formats.tables import OPEN, key_of, text_of

GOOD, BAD, UNSAID = 1, 0, -1
_VERDICTS = TRUTHS | {"good": True, "bad": False, "pass": True, "fail": False, "-1": False}


@dataclass(frozen=True)
class LabelOption:
    """`COLUMN` or `COLUMN=GOOD`. A column's own name may have an equals sign too."""

    text: str

    @property
    def keys(self) -> list[str]:
        return [key_of(name) for name, _ in self._readings()]

    def _readings(self) -> list[tuple[str, str | None]]:
        cuts = [k for k, character in enumerate(self.text) if character == "="]
        return [(self.text, None), *((self.text[:k], self.text[k + 1 :]) for k in cuts)]

    def found_in(self, layout: Layout) -> tuple[str, str | None] | None:
        """The column's key, and the value that means good if one was named."""
        readings = ((key_of(name), good) for name, good in self._readings())
        return next((reading for reading in readings if reading[0] in layout.columns), None)


def verdicts_of(parts: Sequence[Cells], good: str | None) -> list[Array]:
    """`GOOD`, `BAD` or `UNSAID` for each record of each sheet."""
    for part in parts:
        part.require_sound()
    found = {key: text_of(cell) for p in parts for key, cell in zip(p.keys, p.raw, strict=True)}
    meanings = _by_convention(parts, found) if good is None else _by_name(parts, found, good)
    return [np.array([meanings[key] for key in part.keys], dtype=np.int8) for part in parts]


def _by_convention(parts: Sequence[Cells], found: dict[str, str]) -> dict[str, int]:
    for part in parts:
        for record, key in enumerate(part.keys):
            if key not in _VERDICTS and key not in MISSING:
                name = part.layout.name(part.key)
                values = listed_briefly([text for text in found.values() if text], 8)
                raise part.error(
                    record,
                    "A label is 1, yes or true for good, and 0, no or false for bad. Correct it, "
                    f'or say which of {values} means good: --label "{name}=VALUE"',
                )
    return {key: int(_VERDICTS.get(key, UNSAID)) for key in found}


def _by_name(parts: Sequence[Cells], found: dict[str, str], good: str) -> dict[str, int]:
    wanted = key_of(good)
    alike = {k for k in found if k == wanted or TRUTHS.get(k, k) is TRUTHS.get(wanted)}
    if not alike:
        layout = parts[0].layout
        values = listed_briefly([text or "(empty)" for text in found.values()], 8)
        raise InputError(
            f'{layout.table.source}: no row has "{good}" in the column '
            f'"{layout.name(parts[0].key)}". It holds: {values}.'
        )
    # Where only the good rows are marked, the empty cells are the bad ones.
    unsaid = {OPEN} if found.keys() <= {*alike, "", OPEN} else MISSING - {"none", "-"}
    return {key: GOOD if key in alike else UNSAID if key in unsaid else BAD for key in found}
