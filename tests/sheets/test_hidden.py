"""What was hidden stays hidden, and nobody is given shifts out of sight."""

import datetime as dt

import openpyxl
import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, rows_in, save
from tests.sheets.office import needs_office, resaved
from tests.sheets.test_colours import paint
from tests.sheets.test_long_tables import DUTIES, HEAD
from unwritten import InputError

BUSY = 'all(count(shift[n, d] != "off" for d in day) >= 4 for n in nurse)'


def hide(path, rows=(), columns="", sheet=None):
    book = openpyxl.load_workbook(path)
    roster = book.worksheets[-1]
    for r in rows:
        roster.row_dimensions[r].hidden = True
    for letter in columns.split():
        roster.column_dimensions[letter].hidden = True
    if sheet:
        book[sheet].sheet_state, book.active = "hidden", roster
    book.save(path)
    return path


@pytest.fixture
def path(tmp_path):
    """Birch is hidden, and so are a column and a sheet of pay."""
    head, *body = grid()
    rows = [[*head, "Pay"], *([*row, "secret"] for row in body)]
    return hide(save(tmp_path / "a.xlsx", rows, Pay=[["secret"]]), [3], "I", "Pay")


@pytest.fixture
def model(path):
    return unwritten.Model.blank(path).add(BUSY)


def test_hidden_shifts_count_and_never_change(path, model):
    assert roster_of(read_one(path)) == WEEK
    nights = model.add('all(shift[n, 0] == "N" for n in nurse)')
    assert nights.repair(path).status == "infeasible"
    assert roster_of(model.solve(path, fresh=True).answered)["Birch"] == WEEK["Birch"]


@pytest.mark.parametrize("people", [None, "Alder, Fir, Gum, Holly"])
def test_a_new_period_has_nobody_in_a_hidden_row(tmp_path, path, model, people):
    found = model.solve(path, next=True, people=people)
    found.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Roster"]
    assert [r for r, row in sheet.row_dimensions.items() if row.hidden] == [3]
    assert [cell.value for cell in sheet[3][:8]] == ["Birch", *[None] * 7]
    assert roster_of(read_one(tmp_path / "out.xlsx")) == roster_of(found.answered)
    assert "Birch" not in roster_of(found.answered)


def test_a_hidden_person_cannot_be_asked_for(path, model):
    with pytest.raises(InputError, match="hides the line of Birch"):
        model.solve(path, next=True, people="Alder, Birch")


def test_open_cells_in_a_hidden_row_are_not_filled(tmp_path, model):
    path = hide(save(tmp_path / "b.xlsx", grid(dict.fromkeys(WEEK, "?" * 7))), [3])
    assert list(roster_of(model.solve(path).answered)) == ["Alder", "Cedar", "Elm"]


def test_a_newcomer_under_a_hidden_row_is_seen(tmp_path, model):
    path = hide(save(tmp_path / "b.xlsx", grid()), [5])
    model.solve(path, people="Alder, Birch, Cedar, Fir").save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["A6"].value, sheet.row_dimensions[6].hidden) == ("Fir", False)


def test_the_hidden_days_that_february_lacks_are_no_days(tmp_path, model):
    rows = [["February 2027"], *grid({n: r * 4 for n, r in WEEK.items()}, range(1, 32))]
    path = hide(save(tmp_path / "b.xlsx", rows), columns="AD AE AF")
    assert read_one(path).dates[-1] == dt.date(2027, 2, 28)
    model.solve(path, next=True).save(tmp_path / "out.xlsx")
    assert len(read_one(tmp_path / "out.xlsx").dates) == 31


def test_days_that_were_hidden_as_past_are_seen_in_a_new_period(tmp_path, model):
    path = hide(save(tmp_path / "b.xlsx", grid()), columns="B C")
    model.solve(path, next=True).save(tmp_path / "out.xlsx")
    columns = openpyxl.load_workbook(tmp_path / "out.xlsx").active.column_dimensions
    assert not any(column.hidden for column in columns.values())


def test_filtered_rows_of_a_list_stay_as_they_are(tmp_path):
    rows = [r for r, duty in enumerate(DUTIES, 2) if duty[1] == "Birch"]
    path = hide(save(tmp_path / "b.xlsx", [HEAD, *DUTIES]), rows)
    model = unwritten.Model.blank(path).add('shift[0, 0] == "off"', 'shift[0, 6] == "N"')
    found = model.repair(path)
    found.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    hidden = [row[1].value for row in sheet if sheet.row_dimensions[row[0].row].hidden]
    assert hidden == ["Birch"] * len(rows)
    assert roster_of(read_one(tmp_path / "out.xlsx")) == roster_of(found.answered)


def test_a_csv_answer_shows_nothing_that_was_hidden(tmp_path, path, model):
    model.solve(path, fresh=True).save(tmp_path / "out.csv")
    head, *body = rows_in(tmp_path / "out.csv")
    assert (head[1:], [row[0] for row in body]) == ([*map(str, MARCH)], ["Alder", "Cedar", "Elm"])
    assert "secret" not in str(body)


@needs_office
@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_other_formats_keep_what_is_hidden_or_coloured(tmp_path, path, model, suffix):
    [other] = resaved(suffix, paint(path, "0000FF", "G2 H2 H4"))
    with pytest.raises(InputError, match="--colours 0000FF=N"):
        read_one(other)
    model.solve(other, next=True, colours="0000FF=off").save(tmp_path / "out.xlsx")
    pay, sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (pay.sheet_state, sheet.sheet_state) == ("hidden", "visible")
    assert sheet.row_dimensions[3].hidden and sheet.column_dimensions["I"].hidden
    assert not any(cell.value for cell in sheet[3][1:8])
