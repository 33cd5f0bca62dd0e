"""Tell the colours that mark single cells of a grid from the shade of its weekends and lines."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.words import OFF, says
from unwritten.formats.tables import OPEN, Spot, Table, key_of, text_of
from unwritten.formats.tables.table import MARK

_FEW = 3
"""Fewer empty cells of one colour are a slip of the brush."""
_MOSTLY = 0.8


def paints_of(rota: Rota) -> dict[str, Counter[str]]:
    """For each colour that is no shade of whole days or lines, the entries of its cells."""
    if not rota.table.fills or not isinstance(rota.layout, Frame):
        return {}
    fills = _fills(rota)
    by_line, by_day = [*map(_shade, fills)], [*map(_shade, zip(*fills, strict=True))]
    entries, shaded = defaultdict[str, Counter[str]](Counter), Counter[str]()
    weekend = [day for day, weekday in enumerate(rota.calendar.weekdays) if weekday >= 5]
    for line, row in enumerate(fills):
        on_weekends = _shade([row[day] for day in weekend]) if len(weekend) > 2 else ""
        for day, fill in enumerate(row):
            entries[fill][key_of(rota.cells[line][day])] += 1
            shaded[fill] += fill in (by_line[line], by_day[day], on_weekends * (day in weekend))
    return {f: keys for f, keys in entries.items() if f and shaded[f] < _MOSTLY * keys.total()}


def _fills(rota: Rota) -> list[list[str]]:
    fills = rota.table.fills
    return [[fills.get(spot, "") if spot else "" for spot in line] for line in rota.spots]


def _shade(fills: Sequence[str]) -> str:
    """The colour under a whole day or line. Other colours may lie on it, but no gap."""
    return "" if fills.count("") > len(fills) / 10 else Counter(fills).most_common(1)[0][0]


def palette_of(rota: Rota) -> dict[str, str]:
    """The colour of each code that has its own."""
    uses = Counter(key_of(cell) for line in rota.cells for cell in line)
    return {
        key: fill
        for fill, keys in paints_of(rota).items()
        for key, times in keys.items()
        if key != OPEN and fill != MARK and times >= max(_MOSTLY * uses[key], _FEW)
    }


def backgrounds(rota: Rota, paints: Sequence[str]) -> dict[Spot, str]:
    """For each cell in one of these colours, the colour that would be there otherwise."""
    fills = _fills(rota) if paints else []
    days = [{*day} - {*paints} for day in zip(*fills, strict=True)]
    found = {}
    for row, spots in zip(fills, rota.spots, strict=False):
        usual = Counter(fill for fill in row if fill not in paints).most_common(1) or [("", 0)]
        for fill, spot, day in zip(row, spots, days, strict=True):
            if spot and fill in paints:
                found[spot] = min(day) if len(day) == 1 else usual[0][0]
    return found


def with_colours_read(rota: Rota, options: ReadOptions, known: Sequence[str]) -> Rota:
    """An empty cell whose colour stands for a shift holds that shift.

    `known` are a model's shifts. If all of them are typed in, no colour stands for one.
    """
    table, meanings, notes = rota.table, options.codes_of_colours(), []
    if not table.fills:
        return rota
    uses = Counter(key_of(cell) for line in rota.cells for cell in line)
    for fill, keys in paints_of(rota).items():
        empty, typed = keys[""], sorted(n for key, n in keys.items() if key)
        # A highlight lies on all sorts of cells. A shift's colour lies on that shift alone.
        highlight = 2 * empty < keys.total() or empty < _MOSTLY * (empty + sum(typed[:-1]))
        if fill in (MARK, *meanings) or highlight or empty < _FEW:
            continue
        if code := _legend(rota, fill):
            meanings[fill] = code
            notes.append(
                f"{table.source}: read empty cells of colour {fill} as {code}, as its key says."
            )
        elif empty >= _MOSTLY * sum(uses[key] for key in OFF | set(map(key_of, options.off))):
            continue  # It is the colour of a day off.
        elif not known or not uses.keys() >= set(map(key_of, known)):
            pairs = (
                pair
                for line in zip(rota.spots, rota.cells, strict=True)
                for pair in zip(*line, strict=True)
            )
            spot = next(
                s for s, cell in pairs if s and table.fills.get(s) == fill and not text_of(cell)
            )
            raise InputError(
                f"{table.place(*spot)} and {empty - 1} more cells are empty, but share a colour "
                f"that may stand for a shift. Say which with --colours {fill}=N, or that it is a "
                f"day off with --colours {fill}=off."
            )
    cells = [
        [
            cell if text_of(cell) else meanings.get(fill, "")
            for cell, fill in zip(*line, strict=True)
        ]
        for line in zip(rota.cells, _fills(rota), strict=True)
    ]
    return replace(rota, cells=cells, notes=(*rota.notes, *notes))


def _legend(rota: Rota, fill: str) -> str | None:
    """What a lone cell of this colour outside the grid says, or the one after it."""
    inside = {part for line in rota.spots for s in line if s for part in rota.fold.spots(s)}
    samples = [spot for spot, f in rota.table.fills.items() if f == fill and spot not in inside]
    texts = {text for spot in samples if (text := _caption(rota.table, spot))}
    if len(samples) > 2 or len(texts) != 1 or texts & set(rota.lines):
        return None
    code = texts.pop().lstrip("=:- ").replace("=", ":").partition(": ")[0].strip()
    return "off" if says(code, OFF) else code


def _caption(table: Table, spot: Spot) -> str:
    beside = [cell for row in table.rows[spot[0] : spot[0] + 1] for cell in row[spot[1] :][:2]]
    return next(filter(None, map(text_of, beside)), "")
