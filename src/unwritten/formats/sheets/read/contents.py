"""Tell whether the cells of a grid hold the codes of shifts or the names of people."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Content, Rota
from unwritten.formats.sheets.words import OFF, ROLES, SHIFTS, says, says_only
from unwritten.formats.tables import OPEN, Cell, key_of


def content_of(rota: Rota, corner: Cell, down: bool, options: ReadOptions) -> Content:
    """`corner` heads the names, and with `down` the days run down the side."""
    lines, cells = rota.lines, rota.cells
    if says(corner, ROLES["person"]) and not down:
        return "codes"
    idle = OFF | {OPEN, *map(key_of, (*options.off, *options.inputs))}
    days = [[k for c in day if (k := key_of(c)) not in idle] for day in zip(*cells, strict=True)]
    keys = [key for day in days for key in day]
    values = set(keys)
    if _most([says(name, SHIFTS | ROLES["role"] | ROLES["person"]) for name in lines]) and (
        len(lines) == 1 or _most([says(name, SHIFTS) for name in lines])
    ):
        return "names"
    if says_only(corner, ROLES["role"] | ROLES["shift"]):
        return "names"
    if not keys:
        return "names" if down else "codes"
    if _most([len(k) == 1 or says(k, SHIFTS) or k[:1].isdigit() for k in keys]):
        return "codes"
    # A person is seldom in two places on one day, whereas several people share a shift.
    if sum(len(day) - len(set(day)) for day in days) > 0.15 * len(keys):
        return "codes"
    short = _most([len(key) <= 3 for key in keys])
    if len(values) > len(lines) and (down or not short):
        return "names"
    if short and not down:
        return "codes"
    raise InputError(
        f"{rota.table.source}: the cells hold {', '.join(sorted(values)[:3])}, which may be "
        "shifts or people. Say which with --cells codes or --cells names."
    )


def _most(facts: Sequence[bool]) -> bool:
    return sum(facts) > len(facts) / 2
