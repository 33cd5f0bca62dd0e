"""What stands beside a schedule is still true once the schedule has changed."""

import datetime as dt

import openpyxl
import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, rows_in, save, season
from unwritten.formats.tables import key_of, read_tables

TEAMS = ["Ash", "Bay", "Cove", "Dale", "Elm", "Fen"]
HOURS = {"E": 7, "L": 8, "N": 11}


def fixtures(venue=lambda home, row: f"{home} Park"):
    rows = [["League 2025-26"], ["Round", "Kick-off", "Home", "Score", "Away", "Venue"]]
    for number, home, away in season(TEAMS)[1:]:
        score = f"{TEAMS.index(home)}-{TEAMS.index(away)}"
        rows.append([number, "10:30", home, score, away, venue(home, len(rows) + 1)])
    return rows


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    return unwritten.learn(save(tmp_path_factory.mktemp("league") / "a.csv", season(TEAMS)))


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    return unwritten.learn(save(tmp_path_factory.mktemp("ward") / "a.csv", grid()))


def test_a_match_takes_its_venue_and_its_score_along(tmp_path, league):
    league.solve(save(tmp_path / "a.csv", fixtures()), fresh=True).save(tmp_path / "out.csv")
    written, given = rows_in(tmp_path / "out.csv")[2:], rows_in(tmp_path / "a.csv")[2:]
    assert written != given
    assert sorted(row[1:] for row in written) == sorted(row[1:] for row in given)


def test_the_next_season_has_its_own_title_and_sheet_and_no_scores(tmp_path, league):
    path = save(tmp_path / "a.xlsx", None, **{"2025-26": fixtures()})
    league.solve(path, next=True, teams=[*TEAMS[1:], "Glen"]).save(tmp_path / "out.xlsx")
    old, new = read_tables(tmp_path / "out.xlsx")
    assert old.rows == read_tables(path)[0].rows
    assert (new.sheet, new.rows[0][0], len(new.rows)) == ("2026-27", "League 2026-27", 32)
    for _, time, home, score, _, venue in new.rows[2:]:
        assert (time, score, venue) == ("10:30", "", "" if home == "Glen" else f"{home} Park")


def test_formulas_beside_a_list_stay_formulas(tmp_path, league):
    path = save(tmp_path / "a.xlsx", fixtures(lambda home, row: f'=C{row}&" Park"'))
    league.solve(path, teams=[*TEAMS, "Glen"]).save(tmp_path / "out.xlsx")
    venues = [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["F"]]
    assert venues[2:] == [f'=C{row}&" Park"' for row in range(3, 45)]


@pytest.mark.parametrize("wish", [{"next": True}, {"fresh": True}])
def test_a_duty_gets_its_weekday_and_its_hours(tmp_path, ward, wish):
    rows = [["Date", "Weekday", "Nurse", "Shift", "Hours"]]
    for k, day in enumerate(MARCH):
        rows += [[day, f"{day:%a}", n, s[k], HOURS[s[k]]] for n, s in WEEK.items() if s[k]]
    ward.solve(save(tmp_path / "a.csv", rows), **wish).save(tmp_path / "out.csv")
    written = rows_in(tmp_path / "out.csv")[1:]
    assert written
    for day, weekday, _, shift, hours in written:
        assert (weekday, hours) == (f"{dt.date.fromisoformat(day):%a}", str(HOURS[shift]))


SIX = WEEK | {"Fir": [*"EEEL", "", "", ""], "Gum": ["", "", "", *"LLNN"], "Oak": [*"NNNNNN", ""]}


def totalled(roster, days):
    """With a grade, days worked and their sum, weekend days, and a figure that nothing explains."""
    head, *body = grid(roster, days)
    rows = [[*head, "Grade", "Shifts", "Weekends", "Balance"]]
    for k, (name, *codes) in enumerate(body):
        weekend = sum(bool(c) and day.weekday() > 4 for c, day in zip(codes, days, strict=True))
        rows.append([name, *codes, 5, sum(map(bool, codes)), weekend, 3 * k - 7])
    return [*rows, ["Total", *[""] * len(days), "", sum(row[-3] for row in rows[1:]), "", ""]]


def assert_counted(path):
    instance = read_one(path)
    [table] = read_tables(path)
    days = [dt.date.fromisoformat(str(day)) for day in table.rows[0][1:-4]]
    expected = totalled(roster_of(instance), days)
    assert [[*map(key_of, r[:-1])] for r in table.rows] == [
        [*map(key_of, r[:-1])] for r in expected
    ]
    return [row[-1] for row in table.rows[1:-1]]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_no_figure_of_the_old_period_stays(tmp_path, ward, suffix):
    found = ward.solve(save(tmp_path / f"a{suffix}", totalled(SIX, MARCH)), period="2027-04")
    found.save(tmp_path / f"out{suffix}")
    assert set(assert_counted(tmp_path / f"out{suffix}")) == {""}
    assert any("AI2" in note and "left empty" in note for note in found.notes)


def test_totals_are_counted_though_one_person_is_open_and_another_was_changed(tmp_path, ward):
    rows = totalled(SIX | {"Yew": ["E", *[""] * 6], "Box": ["L", "L", *[""] * 5]}, MARCH)
    rows[1][1:8] = "?" * 7
    rows[5][4] = ""
    ward.solve(save(tmp_path / "a.csv", rows), relax=True).save(tmp_path / "out.csv")
    assert assert_counted(tmp_path / "out.csv") == [str(row[-1]) for row in rows[1:-1]]
