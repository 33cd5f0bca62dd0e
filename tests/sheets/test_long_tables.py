"""Long tables of duties and of matches."""

import datetime as dt
import random

import pytest

import unwritten
from tests.sheets.kit import (
    MARCH,
    WEEK,
    grid,
    matches_of,
    read_one,
    roster_of,
    rows_in,
    save,
    season,
)
from unwritten import InputError

DUTIES = [[d, name, row[k]] for k, d in enumerate(MARCH) for name, row in WEEK.items() if row[k]]
HEAD = ["date", "person", "shift"]
TEAMS = ["Ashby", "Brill", "Colne", "Deal", "Eye", "Frome"]
_, *MATCHES = SEASON = season(TEAMS)


def first_only(rows):
    """With the first column filled in only where it changes."""
    return [
        [r[0] if r[0] != p[0] else "", *r[1:]] for p, r in zip([[None], *rows], rows, strict=False)
    ]


TABLES = {
    "clean": [HEAD, *DUTIES],
    "no headings": DUTIES,
    "unknown headings": [["päivä", "vuoro", "nimi"], *([d, s, p] for d, p, s in DUTIES)],
    "shuffled": [HEAD, *random.Random(0).sample(DUTIES, len(DUTIES))],
    "title and total": [["Shift list", "by date"], [], HEAD, *DUTIES, ["Total", "", 18]],
    "days off listed": [
        HEAD,
        *([d, n, r[k]] for n, r in WEEK.items() for k, d in enumerate(MARCH)),
    ],
    "each date once": [HEAD, *first_only(DUTIES)],
    "heading repeated": [HEAD, *DUTIES[:5], [], HEAD, *DUTIES[5:]],
    "numbered days": [["Day", "Nurse", "Shift"], *([d.day, p, s] for d, p, s in DUTIES)],
    "weekdays": [["Day", "Nurse", "Shift"], *([f"{d:%a}", p, s] for d, p, s in DUTIES[::-1])],
    "more columns": [
        ["Day", "Date", "Shift start", "Staff name", "Shift", "Notes"],
        *([f"{d:%a}", f"{d:%d/%m/%Y}", "07:00", p, s, ""] for d, p, s in DUTIES),
    ],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("layout", TABLES)
def test_duties_read_like_the_grid(tmp_path, layout, suffix):
    assert roster_of(read_one(save(tmp_path / f"a{suffix}", TABLES[layout]))) == WEEK


def test_a_day_with_no_row_is_a_day_off_for_all(tmp_path):
    path = save(tmp_path / "a.csv", [HEAD, *(row for row in DUTIES if row[0] != MARCH[2])])
    assert [row[2] for row in roster_of(read_one(path)).values()] == [""] * 4


def test_two_shifts_on_one_day_are_a_violation(tmp_path):
    model = unwritten.Model.blank(save(tmp_path / "a.csv", grid()))
    checked = model.check(save(tmp_path / "b.csv", [HEAD, *DUTIES, [MARCH[0], "Alder", "N"]]))
    assert [v.cells[0].value for v in checked.violations] == ["E+N"]
    assert "rows 2 and 20" in checked.notes[0]


def test_roles_put_names_in_the_cells(tmp_path):
    rows = [["Date", "Role", "Name"], *([d, s, p] for d, p, s in DUTIES)]
    assert roster_of(read_one(save(tmp_path / "a.csv", rows)))["N"][:3] == ["Cedar", "Cedar", ""]


def test_a_list_of_who_is_on_duty(tmp_path):
    roster = roster_of(read_one(save(tmp_path / "a.csv", [r[:2] for r in [HEAD, *DUTIES]])))
    assert roster == {name: [code and "on" for code in row] for name, row in WEEK.items()}


def test_starting_times_stand_in_for_codes(tmp_path):
    starts = {"E": "07:00", "L": "14:00", "N": "21:00", "": ""}
    rows = [["Date", "Employee", "Start"], *([d, p, starts[s]] for d, p, s in DUTIES)]
    expected = {name: [starts[code] for code in row] for name, row in WEEK.items()}
    assert roster_of(read_one(save(tmp_path / "a.csv", rows))) == expected


def test_weekdays_alone_cannot_tell_two_weeks_apart(tmp_path):
    rows = [[f"{d:%a}", p, code] for d, p, _ in DUTIES for code in "EL"]
    with pytest.raises(InputError, match="Add a column of dates"):
        read_one(save(tmp_path / "a.csv", [["day", "person", "shift"], *rows]))


def test_columns_in_doubt_need_an_option(tmp_path):
    rows = [["a", "b", "c", "d"], *([*row, f"room {k % 3}"] for k, row in enumerate(DUTIES))]
    path = save(tmp_path / "a.csv", rows)
    with pytest.raises(InputError, match=r"columns B, C, D .* --roles date=A"):
        read_one(path)
    assert roster_of(read_one(path, roles="person=b,shift=C")) == WEEK
    with pytest.raises(InputError, match=r'no column "nobody"'):
        read_one(path, roles="person=nobody")
    with pytest.raises(InputError, match=r"not nurse"):
        read_one(path, roles="nurse=B")


def test_dates_in_doubt_need_an_option(tmp_path):
    rows = [HEAD, *(["03/04/2027", name, "E"] for name in WEEK)]
    path = save(tmp_path / "a.csv", rows)
    with pytest.raises(InputError, match=r"A2 holds 03/04/2027.*--dates dmy or --dates mdy"):
        read_one(path)
    assert read_one(path, dates="mdy").members["day"] == ("Thu 4 Mar",)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["soon", "Elm", "E"], "A20 holds soon, which is not a day"),
        ([dt.date(2072, 3, 1), "Elm", "E"], "A20 holds 2072-03-01, which is far"),
        ([MARCH[1], "", "E"], "B20 needs a name"),
        ([MARCH[1], "Elm", "#N/A"], "C20 holds #N/A"),
    ],
)
def test_faulty_duties_are_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_one(save(tmp_path / "a.csv", [HEAD, *DUTIES, row]))


def weekend(k, number):
    return dt.date(2027, 8, 7) + dt.timedelta(7 * number + k % 2)


LEAGUES = {
    "clean": SEASON,
    "no headings": MATCHES,
    "unknown headings": [["kierros", "koti", "vieras"], *MATCHES],
    "columns in another order": [[a, r, h] for r, h, a in SEASON],
    "named rounds": [
        ["Matchday", "Home Team", "Away Team"],
        *([f"MD {r}", *m] for r, *m in MATCHES),
    ],
    "each round once": [SEASON[0], *first_only(MATCHES)],
    "scores": [
        ["Home goals", "Away goals", "Week", "Home team", "Away team"],
        *([k % 3, k % 2, *match] for k, match in enumerate(MATCHES)),
    ],
    "dates out of order": [
        [*SEASON[0], "date"],
        *([*match, weekend(k, k * 7 % 10)] for k, match in enumerate(MATCHES)),
    ],
    "dates alone": [
        ["Date", "Home", "Away"],
        *([weekend(k, r), *match] for k, (r, *match) in enumerate(MATCHES)),
    ],
    "title and any case": [["League"], [], *SEASON[:-1], [10, *map(str.upper, SEASON[-1][1:])]],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("layout", LEAGUES)
def test_leagues(tmp_path, layout, suffix):
    instance = read_one(save(tmp_path / f"a{suffix}", LEAGUES[layout]))
    assert matches_of(instance) == set(map(tuple, MATCHES))
    assert instance.notes == ()


def test_a_bye_is_no_team(tmp_path):
    rows = [[r, h.replace("Frome", "BYE"), a.replace("Frome", "bye")] for r, h, a in SEASON]
    assert read_one(save(tmp_path / "a.csv", rows)).variables[0].shape == (10, 5, 5)


@pytest.mark.parametrize(
    ("teams", "legs", "rounds"), [(6, 2, 10), (5, 2, 10), (6, 1, 5), (5, 1, 5)]
)
def test_open_rounds_are_as_few_as_can_be(tmp_path, teams, legs, rounds):
    head, *matches = season(TEAMS[:teams])
    rows = [head, *(["?", *match[1:]] for match in matches[: len(matches) * legs // 2])]
    instance = read_one(save(tmp_path / "a.csv", rows))
    assert instance.variables[0].shape == (rounds, teams, teams)
    assert instance.solutions.open.sum() == rounds * (len(rows) - 1)


def test_a_club_with_two_names_is_one_club(tmp_path):
    rows = [[r, *(t.replace("Deal", "Deal Town") if r < 4 else t for t in m)] for r, *m in MATCHES]
    instance = read_one(save(tmp_path / "a.csv", [SEASON[0], *rows]))
    assert matches_of(instance) == set(map(tuple, MATCHES))
    assert '"Deal Town" and "Deal"' in instance.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row[1:] for row in SEASON], "no column of rounds"),
        ([*SEASON, ["", "Eye", "Deal"]], "A32 is empty"),
        ([*SEASON, ["n/a", "Eye", "Deal"]], "A32 holds n/a"),
        ([*SEASON, [3, "Eye", ""]], "C32 is empty"),
        ([*SEASON, [3, "#REF!", "Deal"]], "B32 holds #REF!"),
        ([*SEASON, [9999, "Eye", "Deal"]], "rounds 1 and 9999"),
        ([["round", "match"], *([r, f"{h} v {a}"] for r, h, a in MATCHES)], "two columns"),
        (SEASON[:1], "one row, and nothing under it"),
        ([[r, a] for r, _, a in SEASON], 'no column "home"'),
    ],
)
def test_faulty_leagues_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_one(save(tmp_path / "a.csv", rows))


def test_a_league_is_no_roster(tmp_path):
    league, roster = save(tmp_path / "a.csv", SEASON), save(tmp_path / "b.csv", grid())
    with pytest.raises(InputError, match=r"b.csv holds a roster .* but .*a.csv holds a league"):
        unwritten.read([league, roster])
    with pytest.raises(InputError, match=r"holds a league, but the model is of a roster"):
        unwritten.Model.blank(roster).check(league)


def test_first_names_and_surnames_are_read_and_written_apart(tmp_path):
    parts = {"Alder": ("Ann", "de Wit"), "Birch": ("Ann", "Lee"), "Cedar": ("Bo", "Lee")}
    duties = [[day, *parts[name], code] for day, name, code in DUTIES if name in parts]
    path = save(tmp_path / "a.csv", [["Date", "First name", "Last name", "Shift"], *duties])
    assert roster_of(read_one(path)) == {" ".join(parts[name]): WEEK[name] for name in parts}
    model = unwritten.Model.blank(path).add('all(shift[p, 0] == "E" for p in person)')
    model.solve(path, next=True, people=["Ann de Wit", "Cy Fox"]).save(tmp_path / "out.csv")
    assert rows_in(tmp_path / "out.csv")[1:3] == [
        ["2027-03-08", "Ann", "de Wit", "E"],
        ["2027-03-08", "Cy", "Fox", "E"],
    ]
