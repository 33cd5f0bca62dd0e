"""Seeded random layouts read as what they were made from, and damaged ones fail cleanly."""

import datetime as dt
import random
from contextlib import suppress

import pandas as pd
import pytest

import unwritten
from tests.sheets.kit import read_one, roster_of, save, weekdays_of
from tests.sheets.test_grids import LAYOUTS
from tests.sheets.test_long_tables import LEAGUES, TABLES
from tests.sheets.test_side_tables import STAFF
from unwritten import InputError

CODES = [
    "E L N",
    "D N",
    "F S N M",
    "d1 d2 d3 n1",
    "Early Late Night",
    "1 2 3",
    "7-15 15-23",
    "M T W",
]
NAMES = ["Nurse {}", "N{}", "{0}{0}7", "Oak-{} Ash", "D{}"]
HEADINGS = [["%Y-%m-%d"], ["%d/%m/%Y"], ["%m/%d/%y"], ["%a %d"], ["%a", "%d"], ["%d.%m.", "%a"]]


def untidy(rng):
    """A random roster, its weekdays, and rows that hold it amid a random choice of clutter."""
    start = dt.date(2027, 1, 1) + dt.timedelta(rng.randrange(700))
    days = [start + dt.timedelta(k) for k in range(rng.choice([7, 14, 28, 31, 42]))]
    codes, naming = rng.choice(CODES).split(), rng.choice(NAMES)
    roster = {
        naming.format(k + 1): rng.choices([*codes, "", ""], k=len(days))
        for k in range(rng.randint(3, 12))
    }

    def chance():
        return rng.random() < 0.35

    heads = [["", *(f"{day:{form}}" for day in days)] for form in rng.choice(HEADINGS)]
    heads[-1][0] = rng.choice(["Name", "Nurse", "Staff"])
    body = [[name, *(f" {c} " if chance() else c for c in row)] for name, row in roster.items()]
    if chance():
        heads[-1].append("Hours")
        for row in body:
            row.append(f"{7.5 * sum(map(bool, roster[row[0]]))}")
    if chance():
        body = [part for row in body for part in (row, [])]
    elif chance():
        body.insert(rng.randrange(len(body)), [])
    rows = [*heads, *[[]] * chance(), *body]
    if chance():
        rows += [
            *[[]] * chance(),
            ["Total", *(sum(map(bool, d)) for d in zip(*roster.values(), strict=True))],
        ]
    if chance():
        rows += heads
    if chance():
        rows += [[], ["Key"], *([code, f"starts at {k + 6}"] for k, code in enumerate(codes))]
    if chance():
        rows = [["Ward 7", "", "draft 2"], *[[]] * chance(), *rows]
    if chance():
        rows = [["", *row] for row in rows]
    return roster, [f"{day:%a}" for day in days], rows


@pytest.mark.parametrize("seeds", [range(k, k + 100) for k in range(0, 300, 100)], ids=str)
def test_clutter_changes_nothing(tmp_path, seeds):
    for seed in seeds:
        roster, weekdays, rows = untidy(random.Random(seed))
        instance = read_one(save(tmp_path / "a.csv", rows))
        assert (roster_of(instance), weekdays_of(instance)) == (roster, weekdays), seed


JUNK = [
    *["", "?", "#REF!", "Total", "home", "date", "0", "-1", "1e999", "9" * 40, "²", "٣", "Mon"],
    *["31/02/2027", "29 Feb", "0000-01-01", "Week 0", "\x00", "=1", "bye", "99999", "1 2 3 4"],
    *[dt.date(1, 1, 1), dt.date(9999, 12, 31), dt.time(7), 2.5, True, 10**20],
]


def damaged(rows, rng):
    width = max(map(len, rows))
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    for _ in range(rng.randint(1, 4)):
        r, c = rng.randrange(len(rows)), rng.randrange(len(rows[0]))
        match rng.randrange(7):
            case 0:
                rows = rows[: r + 1]
            case 1:
                rows = [row[: c + 1] for row in rows]
            case 2:
                rows.insert(r, list(rng.choice(rows)))
            case 3:
                rows = [list(row) for row in zip(*rows, strict=True)]
            case 4:
                rows[r] = [rng.choice(JUNK)] * len(rows[r])
            case _:
                rows[r][c] = rng.choice(JUNK)
    return rows


@pytest.mark.parametrize("seeds", [range(k, k + 300) for k in range(0, 900, 300)], ids=str)
def test_damage_gives_a_reading_or_a_message(tmp_path, seeds):
    samples = [*LAYOUTS.values(), *TABLES.values(), *LEAGUES.values()]
    for seed in seeds:
        rng = random.Random(seed)
        rows, data = damaged(rng.choice(samples), rng), []
        if seed % 5 == 0:
            rows, data = LAYOUTS["clean"], [pd.DataFrame(damaged(STAFF, rng), dtype=object)]
        source = pd.DataFrame(rows, dtype=object) if seed % 2 else save(tmp_path / "a.csv", rows)
        with suppress(InputError):
            [instance] = unwritten.read(source, data=data)
            assert instance.size == len(instance.solutions.values) > 0, seed
            assert instance.origin.write(instance.solutions, ".csv")
            assert unwritten.template(source, next=True).template.instance.solutions.open.any()
