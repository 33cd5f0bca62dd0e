"""Several names in one cell of a grid: the role then has a line for each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from unwritten.formats.sheets.layouts import Rota
from unwritten.formats.sheets.names import numbered
from unwritten.formats.tables import OPEN, Cell, key_of, text_of

_SURE = r"[&;]|(?<!\d)\+(?!\d)| and | und "
_DOUBTFUL = (",", "/", "\n")
"""These also stand within one name or code: `Lee, Ann`, `N/A`, a name that wraps."""
_MOST = 0.8
_CHANCE = 3
"""Spaces part names if most cells show it, and more than the few that a name like Lee explains."""


def _parting(marks: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\s*(?:{'|'.join(marks)})\s*(?![^(]*\))")


def _names(cell: Cell, parting: re.Pattern[str]) -> list[Cell]:
    names = [text_of(name) for name in parting.split(cell)] if isinstance(cell, str) else []
    return [*filter(None, names)] if sum(map(bool, names)) > 1 else [cell]


def parting_in(cells: Iterable[Cell]) -> re.Pattern[str]:
    """What stands between names in these cells."""
    texts = set(cells)
    marks = [_SURE]
    for mark in _DOUBTFUL:
        whole = [name for text in texts for name in _names(text, _parting(marks))]
        split = {(*map(key_of, _names(name, _parting([mark]))),) for name in whole}
        lists = [names for names in split if len(names) > 1]
        firsts, lasts = ({names[k] for names in split} for k in (0, -1))
        # A surname never turns up as a first name, or alone. A person in a list does.
        mixing = sum(
            OPEN in names or not (firsts & lasts).isdisjoint(names) or all(" " in n for n in names)
            for names in lists
        )
        # Or the same few people are paired in more ways than there are people.
        if 2 * mixing > len(lists) or len(set(chain(*lists))) < len(lists) - 1:
            marks.append(mark)
    # Spaces part names only if each word turns up both first and last, as no surname does.
    words = [key_of(text).split() for text in texts if " " in key_of(text)]
    both = {each[0] for each in words} & {each[-1] for each in words}
    if sum({*each} <= both for each in words) > max(_MOST * len(words), _CHANCE):
        marks.append(" ")
    return _parting(marks)


def several_in(cell: Cell, parting: re.Pattern[str]) -> bool:
    return len(_names(cell, parting)) > 1


def with_a_line_for_each(rota: Rota) -> Rota:
    parting = parting_in(chain(*rota.cells))
    shared = [cell for cell in chain(*rota.cells) if several_in(cell, parting)]
    if not shared:
        return rota
    lines, cells, spots = [], [], []
    for title, line, places in zip(rota.lines, rota.cells, rota.spots, strict=True):
        days = [_names(cell, parting) for cell in line]
        for k in range(max(map(len, days))):
            lines.append(title)
            cells.append([n[k] if k < len(n) else OPEN if n == [OPEN] else "" for n in days])
            spots.append(places)
    between = Counter(parting.findall(str(cell))[0] for cell in shared).most_common(1)[0][0]
    return replace(rota, lines=numbered(lines), cells=cells, spots=spots, between=between)
