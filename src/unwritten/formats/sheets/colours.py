"""Tell the colours that mark single cells of a grid from the shade of its weekends and lines."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.words import LEAVE, MARKS, OFF, says
from unwritten.formats.tables import OPEN, Spot, Table, key_of, text_of
from unwritten.formats.tables.profile import is_figure
from unwritten.formats.tables.table import MARK

_FEW = 3
"""Fewer empty cells of one colour are a slip of the brush."""
_MOSTLY = 0.8
"""The share of cells that must agree. Colours are put on by hand, so some are always astray."""
_GAPS = 0.1
"""The share of a shaded day or line that may have lost its colour, as pasted cells do."""
_SATURDAY = 5
_MOST_SAMPLES = 2
"""In a key, a colour lies on a swatch, on its caption, or on both."""
_DAYS = frozenset({"weekend", "saturday", "sunday", "holiday", "closed", "wochenende", "feiertag"})
"""A key that says one of these of whole days tells what the days are, and names no shift."""


def paints_of(rota: Rota) -> dict[str, Counter[str]]:
    """For each colour that is no shade of whole days or lines, the entries of its cells."""
    if not rota.table.fills or not isinstance(rota.layout, Frame):
        return {}
    fills = _fills(rota)
    by_line, by_day = [*map(_shade, fills)], [*map(_shade, zip(*fills, strict=True))]
    entries, shaded = defaultdict[str, Counter[str]](Counter), Counter[str]()
    weekend = [day for day, weekday in enumerate(rota.calendar.weekdays) if weekday >= _SATURDAY]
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
    return "" if fills.count("") > _GAPS * len(fills) else Counter(fills).most_common(1)[0][0]


def palette_of(rota: Rota) -> dict[str, str]:
    """The colour of each code that has its own."""
    if rota.palette is not None:
        return dict(rota.palette)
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


def with_colours_read(rota: Rota, options: ReadOptions) -> Rota:
    """An empty cell whose colour stands for a shift holds that shift."""
    table, meanings, notes = rota.table, options.codes_of_colours(), []
    if not table.fills:
        return rota
    fills, paints, palette = _fills(rota), paints_of(rota), palette_of(rota)
    entries = defaultdict[str, Counter[str]](Counter)
    for fill, cell in zip(chain(*fills), chain(*rota.cells), strict=True):
        entries[fill][key_of(cell)] += 1
    for fill, keys in entries.items():
        if fill in ("", MARK, *meanings) or not keys[""] or not isinstance(rota.layout, Frame):
            continue
        code = _legend(rota, rota.layout, fill)
        if code is None:
            if fill in paints:
                _require_no_shift(rota, fill, keys, options)
            continue
        days = [day for day in zip(*fills, strict=True) if fill in day]
        if says(code, _DAYS) and all(_shade(day) == fill for day in days):
            continue
        own = [key for key in keys if palette.get(key) == fill and key not in OFF]
        fitting = sum(keys[key] for key in {"", OPEN, key_of(code), *own[:1]})
        if fitting < _MOSTLY * keys.total():
            notes.append(
                f"{table.source}: colour {fill} ({code}) also lies on shifts, so its empty cells "
                f"are read as off. If they are not, say what they hold: --colours {fill}=N."
            )
            continue
        if says(code, MARKS) and not says(code, LEAVE):
            continue
        # The key may spell out what the cells abbreviate.
        typed = (text_of(cell) for cell in chain(*rota.cells) if [key_of(cell)] == own)
        meanings[fill] = next(typed, code)
        notes.append(
            f"{table.source}: read empty cells of colour {fill} as {meanings[fill]}, as its key "
            "says."
        )
    cells = [
        [
            cell if text_of(cell) else meanings.get(fill, "")
            for cell, fill in zip(*line, strict=True)
        ]
        for line in zip(rota.cells, fills, strict=True)
    ]
    read = replace(rota, cells=cells, notes=(*rota.notes, *notes))
    said = {key_of(code): fill for fill, code in meanings.items() if fill in entries}
    said = {key: fill for key, fill in said.items() if key not in OFF}
    return replace(read, palette=palette_of(read) | said) if said else read


def _require_no_shift(rota: Rota, fill: str, keys: Counter[str], options: ReadOptions) -> None:
    """Refuse a colour that nothing explains, if it lies on the cells as a shift's would."""
    empty, typed = keys[""], sorted(n for key, n in keys.items() if key)
    # A highlight lies on all sorts of cells. A shift's colour lies on that shift alone.
    highlight = 2 * empty < keys.total() or empty < _MOSTLY * (empty + sum(typed[:-1]))
    off = OFF | set(map(key_of, options.off))
    days_off = sum(key_of(cell) in off for cell in chain(*rota.cells))
    if highlight or empty < _FEW or empty >= _MOSTLY * days_off:
        return
    pairs = zip(chain(*rota.spots), chain(*rota.cells), strict=True)
    spot = next(
        s for s, cell in pairs if s and rota.table.fills.get(s) == fill and not key_of(cell)
    )
    raise InputError(
        f"{rota.table.place(*spot)} and {empty - 1} more cells are empty, but share a colour "
        f"that may stand for a shift. Say which with --colours {fill}=N, or that it is a "
        f"day off with --colours {fill}=off."
    )


def _legend(rota: Rota, frame: Frame, fill: str) -> str | None:
    """What a lone cell of this colour outside the grid says, or the one after it."""
    table, axis = rota.table, int(frame.down)
    inside = {part for line in rota.spots for s in line if s for part in rota.fold.spots(s)}
    lines, places = ({spot[k] for spot in inside} for k in (axis, 1 - axis))
    title = next((r, c) for r, row in enumerate(table.rows) for c, x in enumerate(row) if x != "")

    def belongs_to_grid(spot: Spot) -> bool:
        line, place = spot[axis], spot[1 - axis]
        return (line in lines or line in frame.headers) and (
            place in places or place in frame.names
        )

    samples = [s for s, f in table.fills.items() if f == fill and s != title]
    samples = [spot for spot in samples if not belongs_to_grid(spot)]
    texts = {text for spot in samples if (text := _caption(table, spot))}
    if len(samples) > _MOST_SAMPLES or len(texts) != 1 or texts & set(rota.lines):
        return None
    code = texts.pop().lstrip("=:- ").replace("=", ":").partition(": ")[0].strip()
    # Under a day, a figure is its total.
    if any(spot[1 - axis] in places for spot in samples) and is_figure(code):
        return None
    return "off" if says(code, OFF) else code


def _caption(table: Table, spot: Spot) -> str:
    beside = [cell for row in table.rows[spot[0] : spot[0] + 1] for cell in row[spot[1] :][:2]]
    return next(filter(None, map(text_of, beside)), "")
