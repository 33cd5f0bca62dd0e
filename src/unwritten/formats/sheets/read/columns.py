"""Find a long table, and what each of its columns holds: by their headings, or by their cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.headings import heading, run_in
from unwritten.formats.sheets.folds import is_clock
from unwritten.formats.sheets.layouts import Columns, column_called
from unwritten.formats.sheets.words import (
    ASIDES,
    FROM,
    HOURS,
    OFF,
    ROLES,
    SHIFTS,
    TEAMS,
    UNTIL,
    is_split_name,
    says,
    says_only,
)
from unwritten.formats.tables import OPEN, Cell, Table, column_letters, key_of, text_of
from unwritten.formats.tables.profile import Profile, is_figure

_SAMPLE, _WIDEST = 2000, 40
_VERSUS = re.compile(r"\S (v|vs\.?) \S")
_SIDES = {"home", "away"}
_HEADINGS = frozenset[str]().union(*ROLES.values())


def find_columns(table: Table, options: ReadOptions) -> Columns | None:
    profile, named = Profile(table, options.range), options.role_columns()
    rows = profile.rows
    top = [rows[r] for r in profile.top]
    if not top or (named.keys() <= {"person", "role"} and any(map(_heads_days, top))):
        return None
    given = {role: column_called(name, top, table.source) for role, name in named.items()}
    typed = {key_of(name) for name in named.values() if len(name) > 1}

    def names_roles(row: Sequence[Cell]) -> bool:
        several = len(_by_heading(row)) + len(typed & set(map(key_of, row))) > 1
        return several and not any(map(_is_when, row))

    first = profile.header(names_roles)
    roles = {k: c for k, c in _by_heading(rows[first]).items() if c not in given.values()} | given
    header: int | None = first
    below = profile.below(first)
    if not roles.keys() - given.keys() and any(_is_when(cell) for cell in rows[first]):
        header, below = None, [r for r in profile.filled if r >= first]
    if not below:
        return None
    sample = {
        c: [rows[r][c] for r in below[:_SAMPLE]]
        for c in range(len(rows[first]))
        if header is None or c in roles.values() or not says_only(rows[first][c], ASIDES)
    }
    sample = dict([(c, cells) for c, cells in sample.items() if any(map(text_of, cells))][:_WIDEST])
    # Over one row a date, `Duty doctor` and `Home visits` are the roles of a grid.
    exact = all(says_only(rows[first][c], ROLES[role] | TEAMS) for role, c in roles.items())
    dates = sample.get(roles.get("date", -1), [])
    if not (exact or given) and dates and len(set(dates)) == len(dates):
        return None
    if not given and _lists_events(sample, roles, rows[first]):
        return None
    found = _league(roles, sample)
    if not found and exact and "round" in roles and len(lacking := _SIDES - roles.keys()) == 1:
        raise InputError(f'{table.source} has no column "{lacking.pop()}". Name it with --roles.')
    found = found or _duties(roles, sample, rows[first], table, bool(given))
    if not found:
        return None
    person, titles = found.get("person"), rows[first]
    beside = (c for c in sample if person is not None and abs(c - person) == 1)
    rest = next((c for c in beside if is_split_name(titles[c], titles[person or 0])), None)
    return Columns(header, tuple(below), found, rest, _until(found, sample, titles))


def _timed(cells: Sequence[Cell], title: Cell, words: frozenset[str]) -> bool:
    """Whether a column holds times of day. Bare hours such as `8` need a heading that says so."""
    known = [cell for cell in cells if key_of(cell) not in OFF | {OPEN}]
    clocks = [cell for cell in known if is_clock(cell) and (says(title, words) or ":" in str(cell))]
    return 2 * len(clocks) > len(known) or (says(title, words) and not known)


def _until(
    roles: dict[str, int], sample: dict[int, list[Cell]], titles: Sequence[Cell]
) -> int | None:
    """Where a shift is known by its start, the column of its end: so headed, or else the next."""
    start = roles.get("shift", -2)
    if start not in sample or not _timed(sample[start], titles[start], FROM):
        return None
    free = [c for c in sample if c not in roles.values() and not says(titles[c], HOURS)]
    ends = [c for c in free if says(titles[c], UNTIL)] or [c for c in free if c == start + 1]
    return next((c for c in ends if _timed(sample[c], titles[c], UNTIL)), None)


def _lists_events(
    sample: dict[int, list[Cell]], roles: dict[str, int], titles: Sequence[Cell]
) -> bool:
    """Whether each row is an event with its roles, and a time or a word tells those of one date."""
    dates = next((cells for cells in sample.values() if _share(cells, ["date"]) > 0.9), None)
    worded = {c: keys for c, cells in sample.items() if (keys := _worded(cells))}
    if dates is None or len(worded) < 2 or roles.keys() & {"person", "round", *_SIDES}:
        return False
    shared = any(a & b for a, b in combinations(worded.values(), 2))
    marks = [c for c, keys in worded.items() if shared and len(worded) > 2 and len(keys) <= 3]
    if shared or not roles.keys() & {"shift", "role"}:
        marks += [c for c, cells in sample.items() if _timed(cells, titles[c], FROM)]
    return any(len({*zip(dates, sample[c], strict=True)}) == len(dates) for c in marks)


def _heads_days(row: Sequence[Cell]) -> bool:
    """Whether days run across, as in a grid."""
    kinds = Counter(day.kind for day in {heading(cell) for cell in row if cell != ""} if day)
    counting = kinds["number"] >= 7 and len(run_in(enumerate(row))) >= 7
    return counting or max(kinds["date"], kinds["day"], kinds["weekday"] - 2) > 2


def _by_heading(row: Sequence[Cell]) -> dict[str, int]:
    """A heading that says nothing else wins: `Shift` before `Shift start`."""
    roles: dict[str, int] = {}
    texts = {c: cell for c, cell in enumerate(row[:_WIDEST]) if isinstance(cell, str)}
    known = {c: cell for c, cell in texts.items() if len(cell) < 30 and says(cell, _HEADINGS)}
    for strict in (True, False):
        for role in ("home", "away", "round", "date", "shift", "role", "person"):
            for c, cell in known.items():
                fits = says(cell, ROLES[role]) and (
                    not strict or says_only(cell, ROLES[role] | TEAMS)
                )
                if fits and c not in roles.values():
                    roles.setdefault(role, c)
    return roles


def _is_when(cell: Cell) -> bool:
    found = heading(cell)
    return key_of(cell) == OPEN or (found is not None and found.kind != "weekday")


def _share(cells: Sequence[Cell], kinds: Sequence[str]) -> float:
    """The share of the filled cells that are headings of these kinds."""
    known = [cell for cell in cells if key_of(cell) not in ("", OPEN)]
    found = [heading(cell) for cell in known]
    return sum(h is not None and h.kind in kinds for h in found) / max(len(known), 1)


def _repeats(cells: Sequence[Cell]) -> bool:
    keys = [key for cell in cells if (key := key_of(cell))]
    return len(set(keys)) < 0.75 * len(cells) and len(cells) > 3


def _worded(cells: Sequence[Cell]) -> set[str]:
    """The distinct texts of a column of names or codes. Other columns give none."""
    keys = {key_of(cell) for cell in cells} - {"", OPEN}
    dated = _share(cells, ("date", "day")) > 0.9 or (
        len(keys) > 4 and _share(cells, ["weekday"]) == 1
    )
    return set() if dated or sum(map(is_figure, keys)) > len(keys) / 2 else keys


def _league(roles: dict[str, int], sample: dict[int, list[Cell]]) -> dict[str, int] | None:
    found = {role: c for role, c in roles.items() if role in ("round", "date", "home", "away")}
    sides = found.keys() >= _SIDES
    free = {c: cells for c, cells in sample.items() if c not in found.values()}
    if "round" not in found:
        numbered = (c for c, cells in free.items() if _counts_rounds(cells))
        dated = (c for c, cells in free.items() if _share(cells, ["date"]) > 0.9)
        for role, columns in (("round", numbered), ("date", dated)):
            if (column := next(columns, None)) is not None:
                found.setdefault(role, column)
    when = found.get("round", found.get("date"))
    if sides:
        return found
    if when is None or not _repeats(sample.get(when, [])):
        return None
    texts = {c: _worded(cells) for c, cells in sample.items() if c not in found.values()}
    texts = {c: keys for c, keys in texts.items() if len(keys) > 2}
    for a, b in combinations(texts, 2):
        same = sum(key_of(x) == key_of(y) != "" for x, y in zip(sample[a], sample[b], strict=True))
        shared = len(texts[a] & texts[b]) / len(texts[a] | texts[b])
        if shared >= 0.5 and same < 0.05 * len(sample[a]) and len(texts) <= 5:
            return found | {"home": a, "away": b}
    return None


def _counts_rounds(cells: Sequence[Cell]) -> bool:
    """Rounds are all open, or numbered with about as many matches in each. Scores are not."""
    times = Counter(key for cell in cells if (key := key_of(cell)))
    if OPEN in times and len(times) == 1:
        return True
    if 2 * times.total() <= len(cells):
        return False
    times.pop(OPEN, None)
    even = len(times) > 1 and 1 < max(times.values()) <= 2 * sorted(times.values())[len(times) // 4]
    return even and _share(cells, ["number"]) > 0.9


def _duties(
    roles: dict[str, int],
    sample: dict[int, list[Cell]],
    titles: Sequence[Cell],
    table: Table,
    asked: bool,
) -> dict[str, int] | None:
    """The columns of a table with a row for each duty."""
    found = {role: c for role, c in roles.items() if role in ("person", "shift", "role")}
    if "shift" in found:
        found.pop("role", None)
    free = {c: cells for c, cells in sample.items() if c not in found.values()}
    dated = [c for c, cells in free.items() if _share(cells, ("date", "day")) > 0.8]
    titled = [roles[role] for role in ("date", "round") if roles.get(role) in free]
    titled = [c for c in titled if _share(free[c], ("date", "day", "number", "weekday")) > 0.8]
    date = next(iter([c for c in titled if asked or c in dated] or dated or titled), None)
    if date is None and asked and "date" in roles:
        date = roles["date"]
    if date is None or not (len(found) == 2 or asked or _repeats(sample.get(date, []))):
        return None
    texts = {c: keys for c, cells in free.items() if c != date and (keys := _worded(cells))}
    for c in (c for c, cells in free.items() if set(map(key_of, cells)) - {""} == {OPEN}):
        found = found if "role" in found else {"shift": c} | found
    if len(found) + len(texts) > 2:
        texts = {c: keys for c, keys in texts.items() if len(keys) > 1}
    if len(found) + len(texts) > 2 and len(found) < 2:
        letters = ", ".join(map(column_letters, texts))
        raise InputError(
            f"{table.source}: any of the columns {letters} may hold the people or the shifts. "
            f"Say which, as in --roles date={column_letters(date)},person=B,shift=C."
        )

    def personal(c: int) -> tuple[bool, bool, int]:
        coded = sum(len(key) <= 2 or says(key, SHIFTS) for key in texts[c]) > len(texts[c]) / 2
        pairs = set(zip(map(key_of, sample[date]), map(key_of, sample[c]), strict=True))
        return len(pairs) >= 0.95 * len(sample[c]), not coded, len(texts[c])

    ranked = sorted(texts, key=personal, reverse=True)
    if "person" not in found and ranked:
        found["person"] = ranked.pop(0)
    if len(found) == 1 and ranked:
        found["shift"] = ranked[0]
    # With no code, the time at which a shift starts tells it from the others.
    timed = [c for c, cells in free.items() if c != date and _timed(cells, titles[c], FROM)]
    for c in sorted(timed, key=lambda c: not says(titles[c], FROM)):
        found = found if len(found) == 2 else found | {"shift": c}
    if (
        sum(_VERSUS.search(text_of(c)) is not None for c in sample.get(found.get("person", -1), ()))
        > 1
    ):
        raise InputError(
            f"{table.source}: column {column_letters(found['person'])} holds both teams. "
            'Put them in two columns, headed "home" and "away".'
        )
    return found | {"date": date} if "person" in found else None


def filled_down(table: Table, rows: Sequence[int], column: int) -> list[Cell]:
    """A column's cells. Where it names a group on its first row alone, each takes the one above."""
    cells = [table.rows[r][column] for r in rows]
    if sum(not text_of(cell) for cell in cells) >= 0.3 * len(cells):
        for k in range(1, len(cells)):
            cells[k] = cells[k] if text_of(cells[k]) else cells[k - 1]
    return cells
