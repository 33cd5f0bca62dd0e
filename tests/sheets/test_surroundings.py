"""What stands beside a schedule is still true once the schedule has changed."""

import datetime as dt

import openpyxl
import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, rows_in, save, season
from unwritten.formats.tables import read_tables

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
