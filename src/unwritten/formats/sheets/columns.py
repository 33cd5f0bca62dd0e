"""Find a long table, and what each of its columns holds: by their headings, or by their cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.headings import heading
from unwritten.formats.sheets.layouts import Columns, column_called, within
from unwritten.formats.sheets.lines import is_figure
from unwritten.formats.sheets.words import (
    ASIDES,
    ROLES,
    SHIFTS,
    TEAMS,
    is_split_name,
    says,
    says_only,
)
from unwritten.formats.tables import OPEN, Cell, Table, area_of, column_letters, key_of, text_of

Rows = Sequence[Sequence[Cell]]

_TOP, _SAMPLE, _WIDEST = 30, 2000, 40
_CLOCK = re.compile(r"(\d\d?:\d\d.{0,6})?")
_VERSUS = re.compile(r"\S (v|vs\.?) \S")
_SIDES = {"home", "away"}
_HEADINGS = frozenset[str]().union(*ROLES.values())


def find_columns(table: Table, options: ReadOptions) -> Columns | None:
    rows = within(table, *area_of(options.range, table)) if options.range else table.rows
    filled = [r for r, row in enumerate(rows) if any(text_of(cell) for cell in row if cell != "")]
    named = options.role_columns()
    if not filled or (named.keys() <= {"person", "role"} and _heads_days(rows, filled)):
        return None
    headed = {r: _by_heading(rows[r]) for r in filled[:_TOP]}
    given = {
        role: column_called(name, [rows[r] for r in headed], table.source)
        for role, name in named.items()
    }
    typed = {key_of(name) for name in named.values() if len(name) > 1}
    first = _header(rows, filled, headed, typed)
    below = [r for r in filled if r > first]
    roles = {k: c for k, c in headed[first].items() if c not in given.values()} | given
    header: int | None = first
    if not roles.keys() - given.keys() and any(_is_when(cell) for cell in rows[first]):
        header, below = None, [first, *below]
    keys = [key_of(cell) for cell in rows[first]]
    below = [r for r in below if header is None or [key_of(c) for c in rows[r]] != keys]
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
    found = _league(roles, sample)
    if not found and exact and "round" in roles and len(lacking := _SIDES - roles.keys()) == 1:
        raise InputError(f'{table.source} has no column "{lacking.pop()}". Name it with --roles.')
    found = found or _duties(roles, sample, table, bool(given))
    if not found:
        return None
    person, titles = found.get("person"), rows[first]
    beside = (c for c in sample if person is not None and abs(c - person) == 1)
    rest = next((c for c in beside if is_split_name(titles[c], titles[person or 0])), None)
    return Columns(header, tuple(below), found, rest)


def _heads_days(rows: Rows, filled: Sequence[int]) -> bool:
    """Whether days run across the top, as in a grid."""
    for r in filled[:_TOP]:
        days = {found for cell in rows[r] if cell != "" and (found := heading(cell))}
        kinds = Counter(day.kind for day in days)
        if max(kinds["date"], kinds["day"], kinds["weekday"] - 2) > 2:
            return True
    return False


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


def _header(
    rows: Rows, filled: Sequence[int], headed: dict[int, dict[str, int]], typed: set[str]
) -> int:
    """The first row that names several roles or, failing that, is as wide as the table."""
    widths = {r: sum(text_of(cell) != "" for cell in rows[r]) for r in filled[: 2 * _TOP]}
    usual = Counter(widths.values()).most_common(1)[0][0]
    wide = [r for r in headed if widths[r] >= max(usual, 2)]
    naming = [
        r
        for r in headed
        if not any(map(_is_when, rows[r]))
        and len(headed[r]) + len(typed & set(map(key_of, rows[r]))) > 1
    ]
    return next(iter([r for r in naming if r in wide] or naming or wide), filled[0])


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
    roles: dict[str, int], sample: dict[int, list[Cell]], table: Table, asked: bool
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
    for c in (c for c, cells in free.items() if all(_CLOCK.fullmatch(text_of(x)) for x in cells)):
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
