"""A colour may be a shift, a shade or a highlight. Only the first is read."""

import openpyxl
import pytest
from openpyxl.styles import PatternFill

import unwritten
from tests.sheets.kit import WEEK, grid, read_one, roster_of, save
from unwritten import InputError

NIGHTS, BLUE, GREY = "E2 F2 B4 C4 H5", "000080", "DDDDDD"
UNTYPED = grid({name: [code.replace("N", "") for code in row] for name, row in WEEK.items()})


def paint(path, colour, addresses):
    book = openpyxl.load_workbook(path)
    for address in addresses.split():
        book.worksheets[-1][address].fill = PatternFill("solid", fgColor=f"FF{colour}")
    book.save(path)
    return path


def painted(path, colour):
    sheet = openpyxl.load_workbook(path).worksheets[-1]
    return {c.coordinate: c.value for row in sheet for c in row if c.fill.fgColor.rgb[2:] == colour}


def test_a_colour_with_no_key_needs_an_option_that_the_model_remembers(tmp_path):
    path = paint(save(tmp_path / "a.xlsx", UNTYPED), BLUE, NIGHTS)
    with pytest.raises(InputError, match=f"cell E2 and 4 more .* --colours {BLUE}=N"):
        read_one(path)
    assert roster_of(read_one(path, colours={BLUE: "N"})) == WEEK
    model = unwritten.Model.blank(path, colours=f"{BLUE}=N").add('shift[0, 3] == "N"')
    assert model.check(path).valid


@pytest.mark.parametrize("key", [["N"], ["", "N"], ["N = night shift"]])
def test_a_key_says_what_a_colour_means(tmp_path, key):
    path = paint(save(tmp_path / "a.xlsx", [*UNTYPED, [], [], key]), BLUE, f"{NIGHTS} A8")
    assert roster_of(read_one(path)) == WEEK


@pytest.mark.parametrize(
    "cells",
    [
        "G2 H2 G3 H3 G4 H4 G5 H5",
        "B4 C4 D4 E4 F4 G4 H4",
        "D2 G2 H2 B3 F3 D4 E4 H4 C5 G5",
        "B2 D2 C3 F3 B4 D4",
        "D2 F3",
    ],
    ids=["weekends", "a line", "days off", "highlights", "slips"],
)
def test_other_colours_change_nothing(tmp_path, cells):
    assert roster_of(read_one(paint(save(tmp_path / "a.xlsx", grid()), GREY, cells))) == WEEK


def test_check_refuses_what_read_refuses(tmp_path):
    model = unwritten.Model.blank(save(tmp_path / "a.csv", grid()))
    with pytest.raises(InputError, match=f"--colours {GREY}=off"):
        model.check(paint(save(tmp_path / "a.xlsx", grid()), GREY, "D2 F3 D4"))


def keyed(tmp_path, caption, cells, roster=WEEK):
    rows = [*grid(roster), [], [], ["", caption]]
    return paint(save(tmp_path / "a.xlsx", rows), BLUE, f"{cells} A{len(rows)}")


@pytest.mark.parametrize(
    "cells", ["D2", "D2 F3", "B6 C6 D6 E6 F6 G6 H6"], ids=["one", "two", "a line"]
)
def test_a_key_explains_few_cells_and_whole_lines(tmp_path, cells):
    path = keyed(tmp_path, "Standby", cells, WEEK | {"Fir": [""] * 7})
    found = roster_of(read_one(path)).values()
    assert sum(row.count("Standby") for row in found) == len(cells.split())
    unwritten.template(path, next=True).save(tmp_path / "out.xlsx")
    assert list(painted(tmp_path / "out.xlsx", BLUE)) == ["A9"]


def test_a_key_that_spells_out_a_code_means_that_code(tmp_path):
    found = roster_of(read_one(keyed(tmp_path, "Night", f"{NIGHTS} D2")))
    assert found["Alder"] == ["E", "E", "N", "N", "N", "", ""]


def test_a_key_to_days_or_highlights_names_no_shift(tmp_path):
    closed = {name: [*row[:5], "", ""] for name, row in WEEK.items()}
    path = keyed(tmp_path, "Weekend", "G1 H1 G2 H2 G3 H3 G4 H4 G5 H5", closed)
    assert roster_of(read_one(path)) == closed
    instance = read_one(keyed(tmp_path, "Changed", "B2 D2 C3"))
    assert roster_of(instance) == WEEK
    assert "(Changed) also lies on shifts" in " ".join(instance.notes)


@pytest.mark.parametrize("rows", [grid(), UNTYPED], ids=["typed", "untyped"])
@pytest.mark.parametrize("wish", [{"fresh": True}, {"next": True}], ids=str)
def test_in_an_answer_the_colour_goes_with_its_shift(tmp_path, rows, wish):
    path = paint(save(tmp_path / "a.xlsx", rows), GREY, "G2 H2 G3 H3 G4 H4 G5")
    model = unwritten.Model.blank(paint(path, BLUE, NIGHTS), colours=f"{BLUE}=N")
    nights = 'all((shift[n, d] == "N") == (n == 0 and d > 2) for n in nurse for d in day)'
    model.add(nights).solve(path, **wish).save(tmp_path / "out.xlsx")
    assert painted(tmp_path / "out.xlsx", BLUE) == dict.fromkeys(["E2", "F2", "G2", "H2"], "N")
    assert "H5" in painted(tmp_path / "out.xlsx", GREY)


def test_a_roster_may_be_nothing_but_colours(tmp_path):
    rows = [*grid({name: [""] * 7 for name in WEEK}), [], [], ["", "", "N"]]
    instance = read_one(paint(save(tmp_path / "a.xlsx", rows), BLUE, f"{NIGHTS} B8"))
    assert roster_of(instance) == {n: [c * (c == "N") for c in row] for n, row in WEEK.items()}
    assert "nothing is entered for Birch. " in " ".join(instance.notes)


def test_a_key_that_marks_requests_names_no_shift(tmp_path):
    assert roster_of(read_one(keyed(tmp_path, "Requested", "D2 F3"))) == WEEK
