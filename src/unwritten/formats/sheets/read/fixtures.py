"""Read a long table with a row for each match, such as `round, home, away`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import calendar_of
from unwritten.formats.sheets.calendar.headings import heading
from unwritten.formats.sheets.layouts import Columns, League, Match, require_cells, require_sound
from unwritten.formats.sheets.names import Spellings, alike, look_alikes, natural
from unwritten.formats.sheets.read.columns import filled_down
from unwritten.formats.sheets.words import ASIDES, BYES, says, says_only
from unwritten.formats.tables import OPEN, Cell, Table, key_of, text_of

_NUMBERED = re.compile(r"(\D*)([0-9]{1,4})(\D*)")

Sides = tuple[str | None, str | None]


def read_fixtures(
    table: Table, layout: Columns, options: ReadOptions, more_teams: Sequence[str] = ()
) -> League:
    if (when := layout.round) < 0:
        raise InputError(
            f'{table.source} has no column of rounds. Add one headed "round", with {OPEN} where '
            "the round is to be found, or name it: --roles round=A."
        )
    rows, written, cells, resting = _entries(table, layout, when)
    listed = [cell for pair in cells for cell in pair if key_of(cell) != OPEN]
    spellings = Spellings([*listed, *resting], options.aliases())
    sides = [
        (None if key_of(h) == OPEN else spellings[h], None if key_of(a) == OPEN else spellings[a])
        for h, a in cells
    ]
    if all((found := heading(c)) and found.kind == "date" for c in written if key_of(c) != OPEN):
        rounds, numbers = _dated_rounds(table, rows, when, written, sides, options)
    else:
        rounds, numbers = _numbered_rounds(table, rows, when, written)
    renamed = _renamed(sides, numbers)
    notes = [
        f'{table.source}: "{name}" and "{other}" never meet and together play one season, so '
        f'they are read as one team, "{other}".'
        for name, other in renamed.items()
    ]
    uses = {name: times for name, times in spellings.uses.items() if name not in renamed}
    notes += look_alikes(uses, table.source)
    teams = sorted({*uses, *(spellings[team] for team in more_teams)}, key=natural)
    if len(teams) < 2:
        raise InputError(f"{table.source} names fewer than two teams. Name them with --teams.")
    place: dict[str | None, int] = {team: k for k, team in enumerate(teams)}
    place |= {name: place[other] for name, other in renamed.items()}
    matches = tuple(
        Match(row, number, place.get(home), place.get(away))
        for row, number, (home, away) in zip(rows, numbers, sides, strict=True)
    )
    if None in numbers:
        rounds = continued(rounds, fewest_rounds(matches, len(teams)), options.first_round, table)
    require_cells(table, rounds=len(rounds), hosts=len(teams), guests=len(teams))
    pairs = len(teams) * (len(teams) - 1) // 2
    reading: dict[str, str | int] = {"meetings": max(round(len(matches) / pairs), 1)}
    if "round" in layout.roles and key_of(rounds[0]) != "1":
        reading["first_round"] = text_of(rounds[0])
    layout = replace(layout, rows=tuple(rows))
    return League(table, layout, (*teams,), (*rounds,), matches, (*notes,), reading)


def _entries(
    table: Table, layout: Columns, when: int
) -> tuple[list[int], list[Cell], list[tuple[Cell, Cell]], list[Cell]]:
    """The rows that hold a match, the round and the sides of each, and the teams with a bye."""
    columns = layout.roles["home"], layout.roles["away"]
    rounds = filled_down(table, layout.rows, when)
    undecided = not any(map(text_of, rounds))
    rows, written, sides, resting, lone = [], [], [], [], []
    for r, cell in zip(layout.rows, rounds, strict=True):
        home, away = (table.rows[r][c] for c in columns)
        playing = [side for side in (home, away) if key_of(side) not in BYES]
        if not playing or says_only(cell, ASIDES) or (len(playing) < 2 and says(home, ASIDES)):
            continue
        for column in (when, *columns):
            require_sound(table, (r, column), "Enter what belongs there.")
        if len(playing) < 2:
            # With one side empty it may be a bye, a footnote, or a match that lacks its opponent.
            named = text_of(home) and text_of(away)
            resting += playing if named else []
            lone += [] if named or not text_of(table.rows[r][when]) else [r]
            continue
        if not (text_of(cell) or undecided):
            raise InputError(f"{table.place(r, when)} is empty. Enter the round, or {OPEN}.")
        rows.append(r)
        written.append(OPEN if undecided else cell)
        sides.append((home, away))
    if not rows:
        raise InputError(f"{table.source} has no matches under its headings.")
    if lone and len({key_of(team) for pair in sides for team in pair}) % 2 == 0:
        empty = next(c for c in columns if not text_of(table.rows[lone[0]][c]))
        raise InputError(f"{table.place(lone[0], empty)} is empty. Enter a team, {OPEN} or bye.")
    return rows, written, sides, resting


def _numbered_rounds(
    table: Table, rows: Sequence[int], column: int, written: Sequence[Cell]
) -> tuple[list[Cell], list[int | None]]:
    """The rounds, and that of each match. A number that is skipped is a round with no match."""
    cells = {key_of(cell): cell for cell in written if key_of(cell) != OPEN}
    parsed = {key: _NUMBERED.fullmatch(key) for key in cells}
    numbers = {key: int(found[2]) for key, found in parsed.items() if found}
    if len(numbers) < len(cells) < 2 * len(numbers):
        row, cell = next(
            (r, c) for r, c in zip(rows, written, strict=True) if key_of(c) not in (*numbers, OPEN)
        )
        raise InputError(
            f"{table.place(row, column)} holds {text_of(cell)}. Enter the round, or {OPEN}."
        )
    if len(numbers) < len(cells):
        places = {key: k for k, key in enumerate(cells)}
        return list(cells.values()), [places.get(key_of(cell)) for cell in written]
    first, last = min(numbers.values()), max(numbers.values())
    if last - first > 2 * len(written) + 50:
        raise InputError(f"{table.source} has rounds {first} and {last}, and few between them.")
    if len(written) > sum(key_of(cell) != OPEN for cell in written):
        first = min(first, 1)
    known = {number: cells[key] for key, number in numbers.items()}
    model = next(iter(known.values()))
    rounds = [known.get(number, _renumbered(model, number)) for number in range(first, last + 1)]
    places = {key: number - first for key, number in numbers.items()}
    return rounds, [places.get(key_of(cell)) for cell in written]


def _dated_rounds(
    table: Table,
    rows: Sequence[int],
    column: int,
    written: Sequence[Cell],
    sides: Sequence[Sides],
    options: ReadOptions,
) -> tuple[list[Cell], list[int | None]]:
    """Where only dates are given, a round is a run of days on which no team plays again."""
    first_rows = {c: r for r, c in zip(rows, written, strict=True) if key_of(c) != OPEN}
    cells = list(first_rows)
    if not cells:
        return [], [None] * len(written)
    calendar = calendar_of(
        [found for cell in cells if (found := heading(cell))],
        [text_of(cell) for cell in cells],
        (),
        options,
        lambda k: table.place(first_rows[cells[k]], column),
    )
    playing: dict[Cell, set[str | None]] = {cell: set() for cell in written}
    for cell, pair in zip(written, sides, strict=True):
        playing[cell] |= {*pair} - {None}
    rounds: list[Cell] = []
    places, busy, before = {}, set[str | None](), -2
    for offset, k in sorted(zip(calendar.offsets, range(len(cells)), strict=True)):
        if offset > before + 1 or (offset > before and busy & playing[cells[k]]):
            rounds.append(cells[k])
            busy = set()
        places[cells[k]], busy, before = len(rounds) - 1, busy | playing[cells[k]], offset
    return rounds, [places.get(cell) for cell in written]


def _renumbered(model: Cell, number: int) -> Cell:
    found = _NUMBERED.fullmatch(text_of(model))
    if found is None or not (found[1] or found[3] or found[2].startswith("0")):
        return number
    return f"{found[1]}{number:0{len(found[2]) if found[2][0] == '0' else 1}}{found[3]}"


def continued(rounds: Sequence[Cell], count: int, first: str | None, table: Table) -> list[Cell]:
    """At least `count` rounds: these, and more that are written like them or like `first`."""
    model = rounds[-1] if rounds else first or 1
    found = _NUMBERED.fullmatch(key_of(model))
    if rounds and not found and count > len(rounds):
        raise InputError(
            f"{table.source} needs {count} rounds and names {len(rounds)}. Number the rounds, in "
            'a column headed "round".'
        )
    start = (int(found[2]) if found else 1) + bool(rounds)
    like = rounds[0] if rounds else model
    return [*rounds, *(_renumbered(like, start + k) for k in range(count - len(rounds)))]


def fewest_rounds(matches: Sequence[Match], teams: int) -> int:
    """No team plays twice in a round, so with an odd number one of them has a bye."""
    games = Counter(team for m in matches for team in (m.home, m.away) if team is not None)
    return max(-(-len(matches) // (teams // 2)), *games.values(), 1)


def _renamed(sides: Sequence[Sides], numbers: Sequence[int | None]) -> dict[str, str]:
    """The clubs that appear under two names: for the rarer name, the other."""
    games = Counter(team for pair in sides for team in pair if team)
    usual = Counter(games.values()).most_common(1)[0][0] if games else 0
    short = [team for team, _ in games.most_common() if games[team] < usual][:50]
    rounds = {
        team: {k for pair, k in zip(sides, numbers, strict=True) if team in pair} - {None}
        for team in short
    }
    met = set(map(frozenset, sides))
    renamed: dict[str, str] = {}
    for name, other in combinations(short, 2):
        apart = not rounds[name] & rounds[other] and frozenset((name, other)) not in met
        whole = apart and games[name] + games[other] == usual
        if whole and (len(short) == 2 or alike(name, other)) and not {name, other} & {*renamed}:
            renamed[other] = name
    return renamed
