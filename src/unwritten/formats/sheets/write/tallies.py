"""Find out what the totals that were typed around a grid count, and count them anew."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from unwritten.errors import InputError
from unwritten.formats.sheets.layouts import Frame, Rota, Tally
from unwritten.formats.sheets.words import TARGETS, TOTALS, TRAITS, says
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Table, key_of

_REACH = 40
"""Totals stand within this many cells of the grid."""
_SPARE = 3
"""Hours for each code are believed if this many more totals fit them than there are codes."""
_MOST = 0.8
"""The share of people whose totals must fit. In a draft, some were not kept up."""


def tallies_of(rota: Rota, idle: frozenset[str]) -> tuple[Tally, ...]:
    """The lines of figures that a count explains. `idle` are the codes for a day off."""
    frame = rota.layout
    if not isinstance(frame, Frame) or rota.content != "codes" or not _is_one_block(rota, frame):
        return ()
    keys = [[key_of(cell) for cell in line] for line in rota.cells]
    lines, days = _places(rota, frame)
    extents = (len(rota.table.rows), rota.table.width)[:: -1 if frame.down else 1]
    places = [Tally(True, k) for k in _around(lines, extents[0]) if k not in frame.headers]
    spans = [(False, False), (True, False), (False, True)][: 3 if rota.calendar.weekdays else 2]
    places += [Tally(False, k, *span) for span in spans for k in _around(days, extents[1])]
    parts = {part for line in rota.spots for s in line if s for part in rota.fold.spots(s)}
    places = [p for p in places if _along(frame, p, (days if p.daily else lines)[0]) not in parts]
    places = [p._replace(part=k) for p in places for k in range(_parts(rota, frame, p))]
    found: dict[tuple[bool, int, int], Tally] = {}
    for place in places:
        key = place.daily, place.number, place.part
        if key not in found and (tally := _explained(rota, frame, place, keys, idle)):
            found[key] = _footed(rota, frame, tally, extents[tally.daily])
    return tuple(found.values())


def moved(tallies: Sequence[Tally], frame: Frame, edit: Edit) -> tuple[Tally, ...]:
    found = []
    for tally in tallies:
        axis = int(tally.daily == frame.down)
        foot = None if tally.foot is None else edit.moved(1 - axis, tally.foot)
        if (number := edit.moved(axis, tally.number)) is not None:
            found.append(tally._replace(number=number, foot=foot))
    return tuple(found)


def recounted(
    rota: Rota, frame: Frame, tallies: Sequence[Tally], cells: Sequence[Sequence[Cell]]
) -> dict[Spot, Cell]:
    """The totals that differ once the grid holds these cells."""
    keys = [[key_of(cell) for cell in line] for line in cells] if tallies else []
    totals: dict[Spot, Cell] = {}
    for tally in tallies:
        line = {spot: _total(tally, codes) for spot, codes in _counted(rota, frame, tally, keys)}
        if tally.foot is not None:
            line[_along(frame, tally, tally.foot)] = round(sum(line.values()), 6)
        for spot, total in line.items():
            if total != _figure(rota.table, spot):
                totals[spot] = total if total % 1 else int(total)
    return totals


def spots_of(rota: Rota, frame: Frame, tallies: Sequence[Tally]) -> set[Spot]:
    return {
        _along(frame, tally, place)
        for tally in tallies
        for place in (*_inner(rota, frame, tally), tally.foot)
        if place is not None
    }


def outdated(rota: Rota, frame: Frame, tallies: Sequence[Tally], same_days: bool) -> set[Spot]:
    """The figures that cease to be true when every cell is decided anew, explained or not."""
    table, down = rota.table, frame.down
    parts = [part for line in rota.spots for s in line if s for part in rota.fold.spots(s)]
    people, days = {spot[down] for spot in parts}, {spot[not down] for spot in parts}
    people = {line for line in people if line < (table.width if down else len(table.rows))}
    days = {day for day in days if day < (len(table.rows) if down else table.width)}
    height, width = (len(table.rows), table.width)[:: -1 if down else 1]
    others = [k for k in _around([*people], height) if k not in frame.headers]
    places = [Tally(True, k) for k in others if k > frame.headers[0]]
    places += [Tally(False, k) for k in _around([*days], width) if k not in frame.names]
    counted = {(tally.daily, tally.number) for tally in tallies}
    found: set[Spot] = set()
    for place in places:
        titles = _titles(table, frame, place)
        # Beside a grid of names, each person's total stands in a short list.
        short = place.daily and rota.content == "names"
        if place.daily:
            lasting = (same_days or short) and any(says(t, TARGETS | TRAITS) for t in titles)
        else:
            summing = any(says(title, TOTALS) for title in titles)
            lasting = any(says(title, TARGETS | TRAITS) for title in titles)
            lasting |= place.number < min(days) and not summing
        inner = days if place.daily else people
        outer = _around([*days], width) if place.daily else others
        figures = {
            k: spot
            for k in (*inner, *(k for k in outer if k not in frame.names or not place.daily))
            if _figure(table, spot := _along(frame, place, k)) is not None
        }
        entries = len(inner) / _parts(rota, frame, place)
        full = len(inner & figures.keys()) >= (3 if short else _MOST * entries)
        if (place.daily, place.number) in counted or (full and not lasting):
            found |= {spot for k, spot in figures.items() if k > min(inner) or k in inner}
    return found


def _parts(rota: Rota, frame: Frame, tally: Tally) -> int:
    """How many cells of the tally's line are beside each person or day."""
    return len(rota.fold) if (rota.fold.axis != frame.down) == tally.daily else 1


def _inner(rota: Rota, frame: Frame, tally: Tally) -> list[int]:
    """Where along the tally's line its totals stand."""
    return [k + tally.part for k in _places(rota, frame)[tally.daily]]


def _along(frame: Frame, tally: Tally, place: int) -> Spot:
    return frame.spot(tally.number, place) if tally.daily else frame.spot(place, tally.number)


def _titles(table: Table, frame: Frame, tally: Tally) -> list[Cell]:
    spots = (_along(frame, tally, k) for k in (frame.names if tally.daily else frame.headers))
    return [table.rows[row][column] for row, column in spots]


def _total(tally: Tally, codes: Counter[str]) -> float:
    return round(sum(tally.weights.get(code, tally.other) * n for code, n in codes.items()), 6)


def _footed(rota: Rota, frame: Frame, tally: Tally, extent: int) -> Tally:
    """The tally with the place of its sum, if one was typed after it."""
    inner = _inner(rota, frame, tally)
    figures = [_figure(rota.table, _along(frame, tally, k)) for k in range(extent)]
    whole = round(sum(figures[k] or 0 for k in inner if k < extent), 6)
    feet = (k for k in _around(inner, extent) if k > max(inner) and figures[k] == whole)
    return tally._replace(foot=next(feet, None))


def _figure(table: Table, spot: Spot) -> float | None:
    """A figure in doubt, such as 1,234, is no total that we could keep."""
    if spot[0] >= len(table.rows) or spot[1] >= table.width:
        return None
    try:
        return table.number(*spot)
    except InputError:
        return None


def _is_one_block(rota: Rota, frame: Frame) -> bool:
    return bool(frame.headers) and all(
        all(line) and len({spot[frame.down] for spot in line if spot}) == 1 for line in rota.spots
    )


def _places(rota: Rota, frame: Frame) -> tuple[list[int], list[int]]:
    """The number of each person's line, and the position of each day."""
    lines = [spot[frame.down] for line in rota.spots if (spot := line[0])]
    return lines, [spot[not frame.down] for spot in rota.spots[0] if spot]


def _around(taken: Sequence[int], extent: int) -> list[int]:
    near = range(max(min(taken) - _REACH, 0), min(max(taken) + _REACH, extent))
    return sorted({*near} - {*taken})


def _counted(
    rota: Rota, frame: Frame, tally: Tally, keys: Sequence[Sequence[str]]
) -> Iterator[tuple[Spot, Counter[str]]]:
    """Where each total stands, and the codes that it is about."""
    lines, positions = _places(rota, frame)
    if tally.daily:
        for position, codes in zip(positions, zip(*keys, strict=True), strict=True):
            yield frame.spot(tally.number, position + tally.part), Counter(codes)
        return
    day_at = {position: day for day, position in enumerate(positions)}
    before = takewhile(day_at.__contains__, range(tally.number - 1, -1, -1))
    days = [day_at[position] for position in (before if tally.near else positions)]
    if tally.weekend:
        days = [day for day, weekday in enumerate(rota.calendar.weekdays) if weekday >= 5]
    for line, own in zip(lines, keys, strict=True):
        yield frame.spot(line + tally.part, tally.number), Counter(own[day] for day in days)


def _explained(
    rota: Rota, frame: Frame, place: Tally, keys: Sequence[Sequence[str]], idle: frozenset[str]
) -> Tally | None:
    table, totals, counts = rota.table, [], []
    for spot, codes in _counted(rota, frame, place, keys):
        if OPEN not in codes:
            if (total := _figure(table, spot)) is None:
                return None
            totals.append(total)
            counts.append(codes)
    titles = _titles(table, frame, place)
    if len(totals) < 2 or not any(totals) or any(says(title, TARGETS) for title in titles):
        return None
    worked = sorted(set().union(*counts) - idle)
    words = " ".join(map(key_of, titles)).split()
    # Where several codes fit, the heading tells: `N`, or `Nights`.
    worked.sort(key=lambda code: (code not in words, not any(w[0] == code for w in words)))
    guesses = [
        *(place._replace(weights={code: 1}) for code in worked),
        place._replace(weights=dict.fromkeys(idle, 0), other=1),
        place._replace(weights=dict.fromkeys(idle, 1)),
        # All but one code, which is leave.
        *(place._replace(weights=dict.fromkeys([*idle, code], 0), other=1) for code in worked),
    ]
    matrix = np.array([[codes[code] for code in worked] for codes in counts])
    if worked and np.linalg.matrix_rank(matrix) == len(worked) <= len(totals) - _SPARE:
        hours = np.linalg.lstsq(matrix, np.array(totals, float))[0].round(4).tolist()
        guesses.append(place._replace(weights=dict(zip(worked, hours, strict=True))))
    fits = [sum(_total(g, c) == t for c, t in zip(counts, totals, strict=True)) for g in guesses]
    # Figures that are nearly all the same, as those of a cover are, must all fit.
    share = _MOST if len(set(totals)) > 3 else 1
    return guesses[fits.index(max(fits))] if max(fits) >= share * len(totals) else None
