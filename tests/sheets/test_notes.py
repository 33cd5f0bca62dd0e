"""A note or a link on a cell stays with the person that it is about."""

import zipfile

import openpyxl
import pytest
from openpyxl.comments import Comment

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, save

DUTIES = [
    ["date", "person", "shift"],
    *([day, name, row[d]] for d, day in enumerate(MARCH) for name, row in WEEK.items() if row[d]),
]


def annotated(path, *names):
    book = openpyxl.load_workbook(path)
    for cell in (cell for row in book.active for cell in row if cell.value in names):
        cell.comment, cell.hyperlink = Comment(f"about {cell.value}", "me"), f"mailto:{cell.value}"
    book.save(path)
    return path


def remarks(path):
    cells = (cell for row in openpyxl.load_workbook(path).active for cell in row)
    return [
        (cell.value, cell.comment and cell.comment.text, cell.hyperlink and cell.hyperlink.target)
        for cell in cells
        if cell.comment or cell.hyperlink
    ]


@pytest.mark.parametrize("people", ["Alder, Cedar, Elm, Fir", "Alder, Elm, Fir, Gum, Oak", "Elm"])
@pytest.mark.parametrize("rows", [grid(), [*zip(*grid(), strict=True)]], ids=["across", "down"])
def test_what_was_noted_of_a_leaver_leaves_the_file(tmp_path, rows, people):
    path, out = annotated(save(tmp_path / "a.xlsx", rows), "Birch", "Elm"), tmp_path / "out.xlsx"
    unwritten.template(path, people=people if "," in people else [people, "Cedar"]).save(out)
    assert remarks(out) == [("Elm", "about Elm", "mailto:Elm")]
    with zipfile.ZipFile(out) as archive:
        parts = b"".join(map(archive.read, archive.namelist()))
    assert b"about Birch" not in parts
    assert b"mailto:Birch" not in parts


@pytest.mark.parametrize("rule", ['shift[0, 2] == "E"', 'shift[0, 0] == "off"'])
def test_in_a_list_notes_follow_their_rows(tmp_path, rule):
    path, out = annotated(save(tmp_path / "a.xlsx", DUTIES), "Elm"), tmp_path / "out.xlsx"
    model = unwritten.Model.blank(path).add(rule)
    model.repair(path).save(out)
    assert remarks(out) == remarks(path)


def test_a_new_list_has_no_old_notes(tmp_path):
    path = annotated(save(tmp_path / "a.xlsx", DUTIES), "Elm")
    unwritten.template(path, next=True).save(tmp_path / "out.xlsx")
    assert remarks(tmp_path / "out.xlsx") == []
