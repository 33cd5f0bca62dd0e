"""Find out what the totals that were typed around a grid count, and count them anew."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from unwritten.errors import InputError
from unwritten.formats.sheets.layouts import Frame, Rota, Tally
from unwritten.formats.sheets.words import TARGETS, says
from unwritten.formats.tables import OPEN, Cell, Edit, Spot, Table, key_of

_REACH = 40
"""Totals stand within this many cells of the grid."""
_SPARE = 3
"""Hours for each code are believed if this many more totals fit them than there are codes."""


def tallies_of(rota: Rota, idle: frozenset[str]) -> tuple[Tally, ...]:
    """The lines of figures that a count explains in full. `idle` are the codes for a day off."""
    frame = rota.layout
    if not isinstance(frame, Frame) or rota.content != "codes" or not _is_one_block(rota, frame):
        return ()
    keys = [[key_of(cell) for cell in line] for line in rota.cells]
    if any(OPEN in line for line in keys):
        return ()
    lines, days = _places(rota, frame)
    extents = (len(rota.table.rows), rota.table.width)[:: -1 if frame.down else 1]
    places = [Tally(True, k) for k in _around(lines, extents[0]) if k not in frame.headers]
    places += [Tally(False, k, near) for near in (False, True) for k in _around(days, extents[1])]
    found: dict[tuple[bool, int], Tally] = {}
    for place in places:
        if (place.daily, place.number) not in found and (
            tally := _explained(rota, frame, place, keys, idle)
        ):
            found[place.daily, place.number] = tally
    return tuple(found.values())


def moved(tallies: Sequence[Tally], frame: Frame, edit: Edit) -> tuple[Tally, ...]:
    numbers = (edit.moved(int(tally.daily == frame.down), tally.number) for tally in tallies)
    pairs = zip(tallies, numbers, strict=True)
    return tuple(tally._replace(number=number) for tally, number in pairs if number is not None)


def recounted(
    rota: Rota, frame: Frame, tallies: Sequence[Tally], cells: Sequence[Sequence[Cell]]
) -> dict[Spot, Cell]:
    """The totals that differ once the grid holds these cells."""
    keys = [[key_of(cell) for cell in line] for line in cells] if tallies else []
    totals: dict[Spot, Cell] = {}
    for tally in tallies:
        for spot, codes in _counted(rota, frame, tally, keys):
            total = round(sum(tally.weights.get(k, tally.other) * n for k, n in codes.items()), 6)
            if total != _figure(rota.table, spot):
                totals[spot] = total if total % 1 else int(total)
    return totals


def _figure(table: Table, spot: Spot) -> float | None:
    """A figure in doubt, such as 1,234, is no total that we could keep."""
    try:
        return table.number(*spot)
    except InputError:
        return None


def _is_one_block(rota: Rota, frame: Frame) -> bool:
    return all(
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
            yield frame.spot(tally.number, position), Counter(codes)
        return
    day_at = {position: day for day, position in enumerate(positions)}
    before = takewhile(day_at.__contains__, range(tally.number - 1, -1, -1))
    days = [day_at[position] for position in (before if tally.near else positions)]
    for line, own in zip(lines, keys, strict=True):
        yield frame.spot(line, tally.number), Counter(own[day] for day in days)


def _explained(
    rota: Rota, frame: Frame, place: Tally, keys: Sequence[Sequence[str]], idle: frozenset[str]
) -> Tally | None:
    table, totals, counts = rota.table, [], []
    for (row, column), codes in _counted(rota, frame, place, keys):
        if (total := _figure(table, (row, column))) is None:
            return None
        totals.append(total)
        counts.append(codes)
    if place.daily:
        spots = [frame.spot(place.number, position) for position in frame.names]
    else:
        spots = [frame.spot(line, place.number) for line in frame.headers]
    titles = [table.rows[row][column] for row, column in spots]
    if not any(totals) or any(says(title, TARGETS) for title in titles):
        return None
    worked = sorted(set().union(*counts) - idle)
    words = " ".join(map(key_of, titles)).split()
    # Where several codes fit, the heading tells: `N`, or `Nights`.
    worked.sort(key=lambda code: (code not in words, not any(w[0] == code for w in words)))
    guesses = [
        *(place._replace(weights={code: 1}) for code in worked),
        place._replace(weights=dict.fromkeys(idle, 0), other=1),
        place._replace(weights=dict.fromkeys(idle, 1)),
    ]
    matrix = np.array([[codes[code] for code in worked] for codes in counts])
    if worked and np.linalg.matrix_rank(matrix) == len(worked) <= len(totals) - _SPARE:
        hours = np.linalg.lstsq(matrix, np.array(totals, float))[0].round(4).tolist()
        guesses.append(place._replace(weights=dict(zip(worked, hours, strict=True))))
    return next((guess for guess in guesses if not recounted(rota, frame, [guess], keys)), None)
