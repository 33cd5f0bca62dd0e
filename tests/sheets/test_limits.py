"""Files past a limit, or damaged, are refused with the cause. Below the limits, they are read."""

import datetime as dt
import zipfile

import openpyxl
import pytest

import unwritten
from tests.sheets.kit import WEEK, grid, read_one, roster_of, rows_in, save
from unwritten import InputError, TooLargeError, limits
from unwritten.formats.tables import Table


@pytest.mark.parametrize("address", ["XFD1048576", "A500000", "ZZ2"])
def test_a_stray_cell_far_away_is_left_out_and_kept(tmp_path, address):
    path = save(tmp_path / "a.xlsx", grid())
    book = openpyxl.load_workbook(path)
    book.active[address] = "x"
    book.save(path)
    instance = read_one(path)
    assert roster_of(instance) == WEEK
    assert f"left out {address}" in instance.notes[0]
    unwritten.Model.blank(path).solve(path, fresh=True).save(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active[address].value == "x"


def test_a_stray_line_far_down_a_text_file_is_left_out_and_kept(tmp_path):
    path = save(tmp_path / "a.csv", [*grid(), *[[]] * 5_000, ["", "x"]])
    assert roster_of(read_one(path)) == WEEK
    unwritten.Model.blank(path).solve(path, fresh=True).save(tmp_path / "out.csv")
    assert rows_in(tmp_path / "out.csv")[5_005] == ["", "x"]


def test_many_cells_far_outside_are_refused_before_the_sheet_is_laid_out(tmp_path):
    path = save(tmp_path / "a.xlsx", grid())
    book = openpyxl.load_workbook(path)
    for k in range(30):
        book.active.cell(2**20 - k, 2**14, "x")
    book.save(path)
    with pytest.raises(TooLargeError, match="reaches to cell XFD1048576"):
        read_one(path)


def test_one_long_row_over_many_short_ones_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("a," * 30_000 + "\n" + "a\n" * 1_000)
    with pytest.raises(TooLargeError, match="more than 20,000,000 cells"):
        read_one(tmp_path / "a.csv")


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    path = save(tmp_path / "a.xlsx", grid())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2**21))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    with pytest.raises(TooLargeError, match="unpacks to more than 1 MB"):
        read_one(path)


def test_short_lists_that_would_make_huge_tensors_are_refused(tmp_path):
    league = [["round", "home", "away"], *([k, f"H{k}", f"A{k}"] for k in range(1, 400))]
    days = (dt.date(2000, 1, 1) + dt.timedelta(k) for k in range(5_000))
    duties = [["date", "person", "shift"], *([d, f"P{k}", "E"] for k, d in enumerate(days))]
    for rows in (league, duties):
        with pytest.raises(TooLargeError, match="5,000,000 cells"):
            read_one(save(tmp_path / "a.csv", rows))


def test_a_year_of_a_large_ward_is_read(tmp_path):
    days = [dt.date(2027, 1, 1) + dt.timedelta(k) for k in range(365)]
    roster = {f"Nurse {n}": ["ELN  "[(n + d) % 5] for d in range(365)] for n in range(200)}
    instance = read_one(save(tmp_path / "a.csv", grid(roster, days)))
    assert instance.variables[0].shape == (200, 365)
    assert (instance.solutions.values == 0).mean() == 0.4


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("a.xlsx", lambda data: data[:500], "damaged"),
        ("a.xlsx", lambda data: b"nurse,Mon\n", "not a workbook"),
        ("a.xlsx", lambda data: b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.csv", lambda data: b"", "is empty"),
        ("a.csv", lambda data: b" , \n ,\n", "no schedule|is empty"),
        ("a.csv", lambda data: data.replace(b"Birch", b'"Birch'), "row 3: a quotation mark"),
    ],
)
def test_damaged_files(tmp_path, name, spoil, message):
    path = save(tmp_path / name, grid())
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_one(path)


def test_hidden_sheets_are_read_only_when_named(tmp_path):
    path = save(tmp_path / "a.xlsx", grid(), Old=grid()[:3])
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state, book.active = "hidden", 1
    book.save(path)
    assert [read_one(path, sheet=sheet).size for sheet in (None, "Old")] == [28, 14]


@pytest.mark.parametrize(("rows", "columns"), [(60_000, 250), (1_000_000, 1_000)])
def test_a_stray_cell_in_ods_is_left_out_and_kept(tmp_path, rows, columns):
    path = save(tmp_path / "a.ods", [*grid(), ["gap"], ["", "x"]])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    head, gap, stray = parts["content.xml"].rsplit("<table:table-row>", 2)
    gap = f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell/>'
    stray = stray.replace("/>", f' table:number-columns-repeated="{columns}"/>', 1)
    parts["content.xml"] = f"{head}{gap}</table:table-row><table:table-row>{stray}"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    instance, address = read_one(path), Table.address(rows + 5, columns)
    assert roster_of(instance) == WEEK
    assert f"left out {address}" in instance.notes[0]
    unwritten.template(path).save(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active[address].value == "x"
