"""Answers come back in the user's own layout, and read back as what was found."""

import datetime as dt
import io
import random

import openpyxl
import pytest
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from PIL import Image as Picture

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
    weekdays_of,
)
from tests.sheets.test_grids import LAYOUTS, ROTA
from tests.sheets.test_long_tables import DUTIES, HEAD, LEAGUES, MATCHES, SEASON, TABLES, TEAMS
from unwritten import InputError
from unwritten.formats.tables import key_of, read_tables

ONE_NIGHT = 'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)'
LEAGUE_RULES = [
    "all(sum(match[r, h, a] for r in round) == 1 for h in team for a in team if h != a)",
    "all(sum(match[r, t, o] + match[r, o, t] for o in team) <= 1 for r in round for t in team)",
]
SHADE = PatternFill("solid", fgColor="FFDDDDDD")


@pytest.fixture
def model(tmp_path):
    return unwritten.Model.blank(save(tmp_path / "past.csv", grid())).add(ONE_NIGHT)


@pytest.fixture
def league(tmp_path):
    return unwritten.Model.blank(save(tmp_path / "past.csv", SEASON)).add(*LEAGUE_RULES)


def answer_of(found):
    return roster_of(found.answered)


@pytest.mark.parametrize("layout", [*LAYOUTS, *(f"long: {name}" for name in TABLES)])
def test_every_layout_can_be_filled_in_and_continued(tmp_path, model, layout):
    rows = LAYOUTS.get(layout) or TABLES[layout.removeprefix("long: ")]
    path, out = save(tmp_path / "a.csv", rows), tmp_path / "out.csv"
    people = ["Fir", "Alder", "Elm", "Gum", "Holly"]
    busy = model.add(*(f'all(shift[{k}, d] != "off" for d in day)' for k in (0, 3)))
    found = busy.solve(path, fresh=True)
    found.save(out)
    assert roster_of(read_one(out)).items() <= answer_of(found).items()
    assert busy.check(out).violations == [] or layout.startswith("long")
    found = model.solve(path, next=True, people=people)
    found.save(out)
    working = {name: row for name, row in answer_of(found).items() if any(row)}
    assert working.items() <= roster_of(read_one(out)).items()
    assert sorted(answer_of(found)) == sorted(people)
    assert model.check(out)


def test_a_csv_file_keeps_its_dialect_and_every_other_cell(tmp_path, model):
    text = "Plan März\r\n;Mo;Di;Mi;Std.\r\nMüller; n ;frei;?;7,5\r\nÖz;FREI;?;frei;8\r\n"
    (tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    busy = model.add('shift[1, 1] == "N"', 'shift[0, 2] == "N"')
    busy.solve(tmp_path / "a.csv").save(tmp_path / "out.csv")
    expected = text.replace("März", "März;;;;").replace(" n ", "n ").replace("?", "N")
    assert (tmp_path / "out.csv").read_bytes() == expected.encode("cp1252")


def test_days_off_are_written_as_the_examples_wrote_them(tmp_path):
    past = {name: [code or "(/)" for code in row] for name, row in WEEK.items()}
    model = unwritten.Model.blank(save(tmp_path / "past.csv", grid(past)), off="(/)")
    blank = save(tmp_path / "a.csv", grid({"Fir": ["?"] * 7}))
    model.add('all(shift[0, d] == "off" for d in day)').solve(blank).save(tmp_path / "out.csv")
    assert rows_in(tmp_path / "out.csv")[1] == ["Fir", *["(/)"] * 7]


def test_codes_that_are_numbers_stay_numbers(tmp_path):
    path = save(tmp_path / "a.xlsx", grid({"Alder": [8, 0, 8, 0, 12, "?", "?"]}))
    model = unwritten.Model.blank(path).add('shift[0, 5] == "12"', 'shift[0, 6] == "off"')
    model.solve(path).save(tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in row[5:]] == [12, 12, 0]


def test_codes_named_later_add_to_those_that_the_model_remembers(tmp_path):
    model = unwritten.Model.blank(save(tmp_path / "past.csv", grid()), off="X")
    path = save(tmp_path / "a.csv", grid({"Fir": ["X", "Y", "N", *"????"]}))
    busy = model.add('all(shift[0, d] != "off" for d in range(2, 7))')
    found = busy.solve(path, off="Y", inputs=["e", "N"])
    assert answer_of(found) == {"Fir": ["", "", "N", *"LLLL"]}


def test_a_long_table_of_roles_is_continued(tmp_path):
    duties = [[day, role, ROTA[role][k]] for k, day in enumerate(MARCH) for role in ROTA]
    path = save(tmp_path / "a.csv", [["Date", "Role", "Name"], *duties])
    model = unwritten.Model.blank(path).add("all(person[d, 0] != person[d, 1] for d in day)")
    found = model.solve(path, next=True)
    found.save(tmp_path / "out.csv")
    assert roster_of(read_one(tmp_path / "out.csv")) == answer_of(found)
    assert rows_in(tmp_path / "out.csv")[2][:2] == ["2027-03-08", "Clinic"]


@pytest.fixture
def workbook(tmp_path):
    """February 2027, with a title, formulas for dates and totals, shading and a picture."""
    days = range(28)
    rows = [
        ["Ward 3, February 2027"],
        ["", *(f"{dt.date(2027, 2, 1 + k):%a}" for k in days)],
        ["Nurse", *(k + 1 for k in days), "Shifts"],
        *(
            [name, *row * 4, f"=COUNTA(B{r}:AC{r})"]
            for r, (name, row) in enumerate(WEEK.items(), 4)
        ),
        [
            "Total",
            *(f"=COUNTA({c}4:{c}7)" for c in map(openpyxl.utils.get_column_letter, range(2, 30))),
        ],
    ]
    path = save(tmp_path / "feb.xlsx", None, Sums=[["=SUM(Feb!AD4:AD7)"]], Feb=rows)
    book = openpyxl.load_workbook(path)
    sheet = book["Feb"]
    for k in (k for k in days if k % 7 >= 5):
        sheet.cell(4, k + 2).fill = SHADE
    sheet["A1"].font, sheet.freeze_panes = Font(bold=True), "B4"
    sheet.conditional_formatting.add("B4:AC7", CellIsRule("equal", ['"N"'], fill=SHADE))
    picture = io.BytesIO()
    Picture.new("RGB", (2, 2)).save(picture, "png")
    sheet.add_image(Image(picture), "AF1")
    book.save(path)
    return path


def test_a_workbook_keeps_its_formatting_and_formulas(tmp_path, model, workbook):
    found = model.repair(workbook)
    found.save(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = book["Feb"]
    assert (book["Sums"]["A1"].value, sheet["AD4"].value) == (
        "=SUM(Feb!AD4:AD7)",
        "=COUNTA(B4:AC4)",
    )
    assert sheet["A1"].font.b and sheet["G4"].fill.fgColor == SHADE.fgColor
    assert (sheet.freeze_panes, len(sheet._images)) == ("B4", 1)
    assert len(found.changes) == 8
    assert model.check(tmp_path / "out.xlsx")


def test_next_month_gets_a_sheet_like_the_last(tmp_path, model, workbook):
    model.solve(workbook, next=True, people="Alder, Cedar, Elm, =Fir, Gum").save(
        tmp_path / "o.xlsx"
    )
    book = openpyxl.load_workbook(tmp_path / "o.xlsx")
    sheet = book["Mar"]
    assert book.sheetnames == ["Sums", "Feb", "Mar"]
    assert sheet["A1"].value == "Ward 3, March 2027"
    assert [cell.value for cell in sheet["A"][3:]] == [
        "Alder",
        "=Fir",
        "Cedar",
        "Elm",
        "Gum",
        "Total",
    ]
    assert sheet["A5"].data_type == "s"
    assert (sheet["AG8"].value, sheet["AF9"].value) == ("=COUNTA(B8:AF8)", "=COUNTA(AF4:AF8)")
    assert [str(block.sqref) for block in sheet.conditional_formatting] == ["B4:AF8"]
    february, march = unwritten.read(tmp_path / "o.xlsx")
    assert roster_of(february) == {name: row * 4 for name, row in WEEK.items()}
    assert march.members["day"][::30] == ("Mon 1 Mar", "Wed 31 Mar")


def test_weekends_keep_their_shade_in_another_month(tmp_path, workbook):
    unwritten.template(workbook, period="2028-04", people=["Alder"]).save(tmp_path / "o.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "o.xlsx")["Apr"]
    shaded = [k for k, cell in enumerate(sheet[4]) if cell.fill.fill_type]
    assert shaded == [day for day in range(1, 31) if dt.date(2028, 4, day).weekday() >= 5]
    assert [cell.value for cell in sheet[4]] == ["Alder", *"?" * 30, "=COUNTA(B4:AE4)"]
    assert (sheet["A1"].value, sheet["B5"].value) == ("Ward 3, April 2028", "=COUNTA(B4:B4)")


def test_the_sheet_with_open_cells_is_solved_after_the_one_before_it(tmp_path, model):
    rested = (
        'all(shift[n, d] != "N" or shift[n, d + 1] == "off" '
        "for n in nurse for d in range(len(day) - 1))"
    )
    days = [[day + dt.timedelta(7 * k) for day in MARCH] for k in range(3)]
    last = {name: [""] * 7 for name in WEEK}
    blank = {name: ["?"] * 7 for name in WEEK}
    path = save(tmp_path / "a.xlsx", grid(last, days[2]), A=grid(), B=grid(blank, days[1]))
    keen = model.add(rested, 'shift[3, 0] != "off"')
    assert keen.solve(path).instance.source.endswith('"B"')
    assert keen.solve(path, after=path).status == keen.solve(path).status == "infeasible"
    assert keen.solve(path, sheet="B", alone=True)
    with pytest.raises(InputError, match=r"not before 2027-03-01"):
        keen.solve(path, sheet="A", after=path)
    assert keen.solve(save(tmp_path / "b.csv", grid()), next=True).status == "infeasible"


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("%Y-%m-%d", "2027-12-09"),
        ("%d/%m/%Y", "09/12/2027"),
        ("%m/%d/%y", "12/09/27"),
        ("%A, %d %B %Y", "Thursday, 09 December 2027"),
        ("%d-%b-%y", "09-Dec-27"),
        ("%Y%m%d", "20271209"),
        ("%a %d", "Thu 09"),
        ("%a", "Thu"),
    ],
)
def test_new_days_are_spelled_like_the_old(tmp_path, spelling, expected):
    path = save(tmp_path / "a.csv", grid(days=[f"{day:{spelling}}" for day in MARCH]))
    unwritten.template(path, period="2027-12-09..2027-12-20").save(tmp_path / "out.csv")
    head = rows_in(tmp_path / "out.csv")[0]
    assert (head[1], len(head)) == (expected, 13)


def test_titles_and_weekdays_keep_their_language(tmp_path):
    days = [f"{word} {k}" for k, word in enumerate(["MO", "DI", "MI", "DO", "FR", "SA", "SO"], 1)]
    path = save(tmp_path / "a.csv", [["Plan MÄRZ 2027", "03/2027"], *grid(days=days)])
    unwritten.template(path, period="2028-10").save(tmp_path / "out.csv")
    title, head, *_ = rows_in(tmp_path / "out.csv")
    assert (title[:2], head[1:3]) == (["Plan OKTOBER 2028", "10/2028"], ["SO 1", "MO 2"])


def test_a_shorter_period_keeps_the_whole_title(tmp_path):
    path = save(tmp_path / "a.csv", [["Ward 3", *[""] * 6, "page 1"], *grid()])
    unwritten.template(path, period="2027-04-05..2027-04-08").save(tmp_path / "out.csv")
    assert rows_in(tmp_path / "out.csv")[0] == ["Ward 3", "", "", "", "page 1"]


def test_a_sheet_without_weekends_gets_none(tmp_path):
    path = save(tmp_path / "a.csv", [row[:6] for row in grid()])
    unwritten.template(path, period="2027-05").save(tmp_path / "out.csv")
    assert weekdays_of(read_one(tmp_path / "out.csv", as_listed=True)) == [
        "Mon",
        "Tue",
        "Wed",
        "Thu",
        "Fri",
    ] * 4 + ["Mon"]


def test_blocks_that_do_not_fit_become_one_grid(tmp_path, model):
    found = model.solve(save(tmp_path / "a.csv", LAYOUTS["two blocks"]), period="2027-04")
    found.save(tmp_path / "out.csv")
    assert "one grid now" in found.notes[0]
    assert len(rows_in(tmp_path / "out.csv")[0]) == 31


def test_names_in_cells_are_drawn_from_the_people_given(tmp_path):
    path = save(tmp_path / "a.csv", list(zip(*grid(ROTA, corner="Date"), strict=True)))
    model = unwritten.Model.blank(path).add("all(person[d, 0] != person[d, 1] for d in day)")
    staff = save(tmp_path / "staff.csv", [["Name"], ["=1+1"], ["@Fir"]])
    model.solve(path, period="2027-04", people=staff).save(tmp_path / "out.csv")
    _, *rows = rows_in(tmp_path / "out.csv")
    assert [sorted(row[1:]) for row in rows] == [["'=1+1", "'@Fir"]] * 30
    assert read_one(tmp_path / "out.csv", cells="names").variables[0].labels == ("=1+1", "@Fir")


def test_a_long_table_gains_and_loses_rows(tmp_path, model):
    path = save(tmp_path / "a.csv", [HEAD, *DUTIES, ["Total", "", 18]])
    rules = ['shift[0, 0] == "off"', 'shift[0, 2] == "N"', 'shift[0, 5] == "N"']
    model.add(*rules).repair(path).save(tmp_path / "out.csv")
    kept = [*DUTIES[1:8], [MARCH[2], "Alder", "N"], *DUTIES[8:16], [MARCH[5], "Alder", "N"]]
    expected = [HEAD, *kept, *DUTIES[16:], ["Total", "", 18]]
    assert rows_in(tmp_path / "out.csv") == [list(map(str, row)) for row in expected]


def test_other_workbooks_come_back_as_xlsx(tmp_path, model):
    found = model.repair(save(tmp_path / "a.ods", grid()))
    assert found.save(tmp_path / "out.ods") == [tmp_path / "out.xlsx"]
    assert model.check(tmp_path / "out.xlsx")
    with pytest.raises(InputError, match=r"out.xlsx, which exists"):
        found.save(tmp_path / "out.ods")
    with pytest.raises(InputError, match=r"cannot be written as .pdf"):
        found.save(tmp_path / "out.pdf")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_marked_copy_colours_the_cells_and_names_the_rule(tmp_path, model, suffix):
    roster = WEEK | {"Birch": ["N", "L", "N", "E", "", "N", "Z"]}
    path = save(tmp_path / f"a{suffix}", grid(roster))
    model.check(path).save(tmp_path / "marked.xlsx")
    cells = [c for row in openpyxl.load_workbook(tmp_path / "marked.xlsx").active for c in row]
    notes = {cell.coordinate: cell.comment.text for cell in cells if cell.comment}
    assert (
        {cell.coordinate for cell in cells if cell.fill.fill_type} == {*notes} == {"B3", "B4", "H3"}
    )
    assert notes["B3"].startswith("Rule 1: ")
    assert roster_of(read_one(tmp_path / "marked.xlsx")) == roster
    with pytest.raises(InputError, match=r"Name the output .xlsx"):
        model.check(path).save(tmp_path / "marked.csv")
    with pytest.raises(InputError, match=r"one file"):
        model.check([path, tmp_path / "past.csv"]).save(tmp_path / "marked.xlsx")


def test_open_rounds_are_filled_in_where_they_stand(tmp_path):
    past = save(tmp_path / "past.csv", LEAGUES["named rounds"])
    league = unwritten.Model.blank(past).add(*LEAGUE_RULES)
    rows = [[*SEASON[0], "note"], *(["?", h, a, h + a] for _, h, a in season(TEAMS[:5])[1:])]
    league.solve(save(tmp_path / "a.csv", rows)).save(tmp_path / "out.csv")
    written = rows_in(tmp_path / "out.csv")
    assert [row[1:] for row in written] == [row[1:] for row in rows]
    assert sorted(row[0] for row in written[1:]) == sorted([f"MD {k}" for k in range(1, 11)] * 2)
    assert league.check(tmp_path / "out.csv")


@pytest.mark.parametrize("layout", [None, *LEAGUES])
def test_a_league_of_given_teams(tmp_path, league, layout):
    path = layout and save(tmp_path / "a.xlsx", LEAGUES[layout])
    league.solve(path, teams=["Rye", "Tring", "Usk", "Ware", "Yate"]).save(tmp_path / "out.xlsx")
    matches = matches_of(read_one(tmp_path / "out.xlsx"))
    assert sorted(r for r, _, _ in matches) == sorted([*range(1, 11)] * 2)
    assert {team for _, team, _ in matches} == {"Rye", "Tring", "Usk", "Ware", "Yate"}
    assert league.check(tmp_path / "out.xlsx")


def test_repair_drops_a_match_listed_twice_and_adds_one_that_is_missing(tmp_path, league):
    for rows in ([*SEASON, SEASON[3]], [*SEASON[:4], *SEASON[5:]], [*SEASON[:-1], SEASON[3]]):
        league.repair(save(tmp_path / "a.csv", rows)).save(tmp_path / "out.csv")
        assert sorted(rows_in(tmp_path / "out.csv")[1:]) == sorted([*map(str, m)] for m in MATCHES)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"next": True, "period": "2027-04"}, "not both"),
        ({"period": "soon"}, "takes a date"),
        ({"period": "03/04/2027"}, "takes a date"),
        ({"period": "2027-04-09..2027-04-01"}, "no day"),
        ({"period": "2027-04-09..2127-04-01"}, "longer than"),
        ({"people": "Fir,fir"}, "Fir twice"),
        ({"people": []}, "nobody"),
        ({"teams": "A,B"}, "It takes --people"),
    ],
)
def test_bad_wishes_are_named(tmp_path, model, options, message):
    with pytest.raises(InputError, match=message):
        model.solve(tmp_path / "past.csv", **options)


def test_people_keep_to_their_roles_wherever_the_columns_stand(tmp_path):
    leads, helpers, rng = ["Alder", "Birch", "Cedar"], ["Elm", "Fir", "Gum"], random.Random(0)
    days = [MARCH[0] + dt.timedelta(k) for k in range(28)]
    rows = [
        ["Date", "Lead", "Helper"],
        *([d, rng.choice(leads), rng.choice(helpers)] for d in days),
    ]
    model = unwritten.learn(save(tmp_path / "a.csv", rows))
    swapped = save(tmp_path / "b.csv", [[date, b, a] for date, a, b in rows])
    rota = answer_of(model.solve(swapped, period="2027-05"))
    assert set(rota["Lead"]) <= set(leads) and set(rota["Helper"]) <= set(helpers)


def with_totals(roster, days):
    hours = {"E": 7.5, "L": 8, "N": 10, "": 0}
    head, *body = grid(roster, days)
    rows = [[*head, "Shifts", "Hours", "Grade"]]
    rows += [[*row, sum(map(bool, row[1:])), sum(map(hours.get, row[1:])), 5] for row in body]
    nights = [day.count("N") for day in zip(*roster.values(), strict=True)]
    return [*rows, ["Nights", *nights, "", "", ""], ["Required", *nights, "", "", ""]]


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("wish", [{"fresh": True}, {"period": "2027-04", "people": "Elm,Fir,Oak"}])
def test_typed_totals_are_counted_anew(tmp_path, model, wish, suffix, down):
    roster = WEEK | {"Gum": [*"EEEL", "", "", ""], "Holly": ["", "", "", *"LLNN"]}
    rows = with_totals(roster, MARCH)
    path = save(tmp_path / f"a{suffix}", list(zip(*rows, strict=True)) if down else rows)
    found = model.solve(path, **wish)
    found.save(tmp_path / f"out{suffix}")
    [table] = read_tables(tmp_path / f"out{suffix}")
    written = list(zip(*table.rows, strict=True)) if down else table.rows
    expected = with_totals(answer_of(found), written[0][1:-3])
    assert [[*map(key_of, row[:-1])] for row in written[:-1]] == [
        [*map(key_of, row[:-1])] for row in expected[:-1]
    ]
    if "fresh" in wish:
        assert [*map(key_of, written[-1])] == [*map(key_of, rows[-1])]
