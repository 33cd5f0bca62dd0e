"""What stands beside a schedule is still true once the schedule has changed."""

import datetime as dt
import re
import warnings
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, rows_in, save, season
from unwritten.formats.tables import key_of, read_tables

TEAMS = ["Ash", "Bay", "Cove", "Dale", "Elm", "Fen"]
STAFF = WEEK | {"Fir": [*"EEEL", "", "", ""], "Gum": ["", "", "", *"LLNN"], "Oak": [*"NNNNNN", ""]}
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
    return unwritten.learn(save(tmp_path_factory.mktemp("ward") / "a.csv", grid(STAFF)))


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
    found = ward.solve(save(tmp_path / f"a{suffix}", totalled(STAFF, MARCH)), period="2027-04")
    found.save(tmp_path / f"out{suffix}")
    assert set(assert_counted(tmp_path / f"out{suffix}")) == {""}
    assert any("AI2" in note and "left empty" in note for note in found.notes)


def test_totals_are_counted_though_one_person_is_open_and_another_was_changed(tmp_path, ward):
    rows = totalled(STAFF | {"Yew": ["E", *[""] * 6], "Box": ["L", "L", *[""] * 5]}, MARCH)
    rows[1][1:8] = "?" * 7
    rows[5][4] = ""
    ward.solve(save(tmp_path / "a.csv", rows), relax=True).save(tmp_path / "out.csv")
    assert assert_counted(tmp_path / "out.csv") == [str(row[-1]) for row in rows[1:-1]]


SHAPE = (
    "<twoCellAnchor><from><col>10</col><colOff>0</colOff><row>0</row><rowOff>0</rowOff></from>"
    "<to><col>12</col><colOff>0</colOff><row>2</row><rowOff>0</rowOff></to><sp><txBody>"
    '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><r><t>Ask first</t></r></p>'
    "</txBody></sp><clientData/></twoCellAnchor></wsDr>"
)


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def test_shapes_and_charts_are_kept_and_follow_the_sheet(tmp_path, ward):
    path = save(tmp_path / "a.xlsx", None, **{"March 2027": grid()})
    book = openpyxl.load_workbook(path)
    sheet, chart = book.active, BarChart()
    chart.add_data(Reference(sheet, range_string="'March 2027'!B2:H2"), from_rows=True)
    sheet.add_chart(chart, "A9")
    sheet["B2"].comment, sheet.print_area = Comment("swapped", "Jo"), "A1:H5"
    book.save(path)
    parts = parts_of(path)
    drawing = "xl/drawings/drawing1.xml"
    parts[drawing] = parts[drawing].replace(b"</wsDr>", SHAPE.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)

    ward.solve(path, period="2027-04").save(tmp_path / "out.xlsx")
    out = parts_of(tmp_path / "out.xlsx")
    assert out[drawing] == parts[drawing]
    assert b"Ask first" in out["xl/drawings/drawing2.xml"]
    assert b"<col>33</col>" in out["xl/drawings/drawing2.xml"]
    series = {f for xml in out.values() for f in re.findall(rb"<f>([^<]*)", xml)}
    assert series == {b"'March 2027'!$B$2:$H$2", b"'April 2027'!$B$2:$AE$2"}
    declared = re.findall(r'PartName="/([^"]+)', out["[Content_Types].xml"].decode())
    linked = [t for xml in out.values() for t in re.findall(rb'Target="/([^"]+)', xml)]
    assert {*declared, *map(bytes.decode, linked)} <= out.keys()
    with warnings.catch_warnings(action="ignore"):
        march, april = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (march["B2"].comment.text, april["B2"].comment) == ("swapped", None)
    assert april.print_area == "'April 2027'!$A$1:$AE$5"


def test_an_excel_table_grows_with_the_grid(tmp_path, ward):
    path = save(tmp_path / "a.xlsx", grid(days=map(str, MARCH)))
    book = openpyxl.load_workbook(path)
    book.active.add_table(Table(displayName="Rota", ref="A1:H5"))
    book.save(path)
    ward.solve(path, period="2027-04", people=list(STAFF)).save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    table = sheet.tables["Rota"]
    assert table.ref == table.autoFilter.ref == "A1:AE8"
    assert table.column_names == [cell.value for cell in sheet[1]]


@pytest.mark.parametrize("spell", [str, "{:%d/%m/%Y}".format, lambda day: day.toordinal() - 693594])
def test_dates_in_a_side_table_are_no_amounts(tmp_path, spell):
    rows = [[name, spell(MARCH[k // 2]), 40_000 + k] for k, name in enumerate(WEEK)]
    staff = save(tmp_path / "staff.csv", [["Name", "Start date", "Salary"], *rows])
    instance = read_one(save(tmp_path / "a.csv", grid()), data=staff, dates="dmy")
    assert set(instance.parameters) == {"weekday", "week", "employed", "Salary"}


def test_leave_is_recognised_and_said_so(tmp_path):
    path = save(tmp_path / "a.csv", grid(WEEK | {"Fir": ["AL", "AL", *"EEL", "", ""]}))
    assert read_one(path).variables[0].inputs == ("AL",)
    assert any('--shifts "AL"' in note for note in read_one(path).notes)
    assert read_one(path, shifts="AL").variables[0].inputs == ()
    assert not read_one(path, inputs="AL").notes


def test_a_list_of_totals_beside_a_grid_of_names_is_no_role(tmp_path):
    names = list(STAFF)[:5]
    rows = [["Date", "First", "Second", "", "Name", "Calls"]]
    for k in range(31):
        side = [names[k], 12 + k % 2] if k < 5 else ["", ""]
        rows.append([dt.date(2027, 3, k + 1), names[k % 5], names[(k + 2) % 5], "", *side])
    path = save(tmp_path / "a.csv", rows)
    assert list(roster_of(read_one(path))) == ["First", "Second"]
    unwritten.learn(path).solve(path, next=True).save(tmp_path / "out.csv")
    assert [row[4:] for row in rows_in(tmp_path / "out.csv")[1:6]] == [[n, ""] for n in names]
