"""An answer is the user's own workbook with some cells changed, and nothing else."""

import datetime as dt
import io
import posixpath
import re
import warnings
import zipfile

import openpyxl
import pytest
import xlsxwriter
from lxml import etree
from PIL import Image

import unwritten
from tests.sheets.kit import WEEK, read_one, roster_of, rows_in
from tests.sheets.office import needs_office, resaved
from tests.sheets.test_surroundings import parts_of
from unwritten import InputError
from unwritten.formats.tables import Stretch, read_tables
from unwritten.formats.tables.references import moved, translated

SHEET, COPY = "xl/worksheets/sheet1.xml", "xl/worksheets/sheet3.xml"
ONE_NIGHT = 'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)'
MORE = [*WEEK, "Fir", "Gum"]


def picture():
    data = io.BytesIO()
    Image.new("RGB", (2, 2)).save(data, "png")
    return data


def furnished(path):
    """February 2027 in B3:AC6, with one of everything that Excel can put around it."""
    with xlsxwriter.Workbook(path) as book:
        sheet, sums = book.add_worksheet("February"), book.add_worksheet("Sums")
        sheet.merge_range("A1:AC1", "Ward 3, February 2027")
        sheet.write_row("A2", ["Nurse"])
        days = [dt.date(2027, 2, k) for k in range(1, 29)]
        sheet.write_row("B2", days, book.add_format({"num_format": "d"}))
        sheet.write_row("AD2", ["Shifts", "Nights"])
        for r, (name, codes) in enumerate(WEEK.items(), 3):
            sheet.write_row(f"A{r}", [name, *codes * 4])
            sheet.write_formula(f"AD{r}", f"=COUNTA(B{r}:AC{r})", None, 99)
            sheet.write_array_formula(f"AE{r}", f'{{=SUM(IF(B{r}:AC{r}="N",1,0))}}', None, 99)
            sheet.add_sparkline(f"AF{r}", {"range": f"February!AD{r}:AE{r}"})
            sheet.set_row(r - 1, 24, None, {"level": 1})
        sheet.set_column("B:AC", 4, None, {"level": 1})
        sheet.data_validation("B3:AC6", {"validate": "list", "source": "=Sums!$C$1:$C$3"})
        sheet.conditional_format("AD3:AD6", {"type": "data_bar", "data_bar_2010": True})
        sheet.write_url("A9", "https://example.org/policy", string="Policy: leave")
        sheet.write_comment("AD2", "counted")
        sheet.write_comment("A9", "read it")
        sheet.insert_image("AH9", "logo.png", {"image_data": picture()})
        sheet.insert_button("AH1", {"macro": "print_it"})
        sheet.set_header("&L&G", {"image_left": "logo.png", "image_data_left": picture()})
        sheet.set_h_pagebreaks([7])
        book.define_name("Worked", "=February!$AD$3:$AD$6")
        sums.write_column("C1", "ELN")
        sums.write_formula("A1", "=SUM(Worked)", None, 99)
        sums.write_formula("A2", "=C1&C2", None, "EL")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=February!$AD$3:$AD$6"})
        sums.insert_chart("E1", chart)
        if path.suffix == ".xlsm":
            book.add_vba_project(io.BytesIO(b"macros"), is_stream=True)
    return path


@pytest.fixture
def path(tmp_path):
    return furnished(tmp_path / "a.xlsx")


@pytest.fixture
def model(path):
    return unwritten.Model.blank(path).add(ONE_NIGHT)


def sound_parts(path):
    """The parts, each of them well formed, declared and linked to nothing that is missing."""
    parts = parts_of(path)
    types = parts["[Content_Types].xml"].decode()
    assert set(re.findall(r'PartName="/([^"]+)', types)) <= parts.keys()
    for name, content in parts.items():
        assert f'"/{name}"' in types or f'Extension="{name.rpartition(".")[2]}"' in types
        root = etree.fromstring(content) if name.endswith((".xml", ".rels", ".vml")) else ()
        for link in root if name.endswith(".rels") else ():
            target = posixpath.join("/", posixpath.dirname(name), "..", link.get("Target"))
            assert link.get("TargetMode") or posixpath.normpath(target)[1:] in parts
    shapes = re.findall(rb' id="(_x0000_s\d+)', b"".join(parts.values()))
    assert len(set(shapes)) == len(shapes)
    return parts


def opened(path, **options):
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(path, **options)


def test_a_repair_changes_cells_and_nothing_else(tmp_path, path, model):
    model.repair(path).save(tmp_path / "out.xlsx")
    old, new = parts_of(path), sound_parts(tmp_path / "out.xlsx")
    assert old.keys() == new.keys()
    assert {name for name in old if old[name] != new[name]} == {SHEET, "xl/worksheets/sheet2.xml"}
    assert old[SHEET].partition(b"</sheetData>")[2] == new[SHEET].partition(b"</sheetData>")[2]
    sums = opened(tmp_path / "out.xlsx", data_only=True)["Sums"]
    assert (sums["A1"].value, sums["A2"].value) == (None, "EL")


def test_everything_follows_when_rows_are_added(tmp_path, path, model):
    model.solve(path, people=MORE).save(tmp_path / "out.xlsx")
    parts, book = sound_parts(tmp_path / "out.xlsx"), opened(tmp_path / "out.xlsx")
    sheet, xml = book["February"], parts[SHEET].decode()
    assert (sheet["AE8"].value.ref, sheet["AE8"].value.text) == ("AE8", '=SUM(IF(B8:AC8="N",1,0))')
    assert (sheet.row_dimensions[8].height, sheet.row_dimensions[8].outline_level) == (24, 1)
    assert (sheet["A11"].hyperlink.target, sheet["A11"].comment.text) == (
        "https://example.org/policy",
        "read it",
    )
    assert book.defined_names["Worked"].attr_text == "February!$AD$3:$AD$8"
    for piece in (
        'sqref="B3:AC8"',
        "<xm:sqref>AD3:AD8<",
        "<xm:f>February!AD8:AE8</xm:f><xm:sqref>AF8<",
        '<brk id="9"',
    ):
        assert piece in xml
    assert b"February!$AD$3:$AD$8" in parts["xl/charts/chart1.xml"]
    assert b"<xdr:row>10<" in parts["xl/drawings/drawing1.xml"]
    assert b"<x:Row>10<" in parts["xl/drawings/vmlDrawing1.vml"]


def test_a_new_sheet_has_all_that_the_last_one_has(tmp_path, path, model):
    model.solve(path, next=True, people=MORE[1:]).save(tmp_path / "out.xlsx")
    old, new = parts_of(path), sound_parts(tmp_path / "out.xlsx")
    assert new[SHEET].partition(b"</sheetData>")[2] == old[SHEET].partition(b"</sheetData>")[2]
    assert [name for name in (SHEET, COPY) if b"tabSelected" in new[name]] == [COPY]
    for piece in (b'sqref="B3:AF7"', b"March!AG7:AH7", b'ref="A1:AF1"', b"<legacyDrawingHF"):
        assert piece in new[COPY]
    book = opened(tmp_path / "out.xlsx")
    assert book.sheetnames == ["February", "March", "Sums"]
    assert (book["March"]["AG2"].comment.text, len(book["March"]._images)) == ("counted", 1)
    assert book["March"].column_dimensions["B"].max == 32


def test_a_marked_copy_keeps_the_notes_and_buttons_that_were_there(tmp_path, path, model):
    model.check(path).save(tmp_path / "out.xlsx")
    boxes = sound_parts(tmp_path / "out.xlsx")["xl/drawings/vmlDrawing1.vml"]
    notes = [
        c.comment.text for row in opened(tmp_path / "out.xlsx").active for c in row if c.comment
    ]
    assert {"counted", "read it"} < set(notes)
    assert (boxes.count(b'"Note"'), boxes.count(b'"Button"')) == (len(notes), 1)


def test_macros_stay_or_the_output_is_refused(tmp_path, model):
    found = model.solve(furnished(tmp_path / "a.xlsm"), next=True)
    found.save(tmp_path / "out.xlsm")
    parts = sound_parts(tmp_path / "out.xlsm")
    assert parts["xl/vbaProject.bin"] == b"macros"
    assert b"codeName" in parts[SHEET] and b"codeName" not in parts[COPY]
    with pytest.raises(InputError, match=r"has macros.*Name the output .xlsm"):
        found.save(tmp_path / "out.xlsx")


def rewrite(path, part, change):
    parts = parts_of(path)
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_shared_formulas_and_a_workbook_without_settings(tmp_path, path, model):
    def shared(xml):
        xml = xml.replace(b"<f>COUNTA(B3", b'<f t="shared" ref="AD3:AD6" si="0">COUNTA(B3')
        return re.sub(rb"<f>COUNTA[^<]*</f>", b'<f t="shared" si="0"/>', xml)

    rewrite(path, SHEET, shared)
    rewrite(path, "xl/workbook.xml", lambda xml: re.sub(rb"<calcPr[^>]*>", b"", xml))
    model.solve(path, people=MORE[1:4]).save(tmp_path / "out.xlsx")
    totals = [cell.value for cell in opened(tmp_path / "out.xlsx").active["AD"][2:6]]
    assert totals == [*(f"=COUNTA(B{r}:AC{r})" for r in (3, 4, 5)), None]


def totals_of(roster):
    return [[name, sum(map(bool, row)), row.count("N")] for name, row in roster.items()]


@needs_office
def test_libreoffice_works_out_the_right_totals(tmp_path, path, model):
    wishes = [{"fresh": True}, {"people": MORE}, {"people": MORE[1:3]}]
    wishes += [{"next": True, "people": MORE}, {"period": "2027-04-05..2027-04-18"}]
    answers = [model.solve(path, **wish) for wish in wishes]
    files = [found.save(tmp_path / f"{k}.xlsx")[0] for k, found in enumerate(answers)]
    model.check(path).save(tmp_path / "marked.xlsx")
    *files, marked = resaved("xlsx", *files, tmp_path / "marked.xlsx")
    for found, file in zip(answers, files, strict=True):
        roster, (*months, sums) = roster_of(found.answered), read_tables(file)
        assert roster_of(unwritten.read(file)[-1]) == roster
        end = months[-1].rows[1].index("Shifts")
        rows = months[-1].rows[2 : 2 + len(roster)]
        assert [[row[0], *row[end : end + 2]] for row in rows] == totals_of(roster)
        if len(months) == 1:
            assert sums.rows[0][0] == sum(total for _, total, _ in totals_of(roster))
    assert any(
        c.comment and "Rule 1" in c.comment.text for row in opened(marked).active for c in row
    )


def test_a_csv_answer_has_the_totals_of_the_answer(tmp_path, path, model):
    found = model.solve(path, next=True, people=MORE)
    found.save(tmp_path / "out.csv")
    rows = rows_in(tmp_path / "out.csv")[2:8]
    assert [[row[0], *map(int, row[32:34])] for row in rows] == totals_of(roster_of(found.answered))
    assert roster_of(read_one(tmp_path / "out.csv")) == roster_of(found.answered)


@pytest.mark.parametrize(
    ("formula", "stretch", "expected"),
    [
        ("SUM(B2:B5)+B5+$B$6", Stretch(0, 4, 2), "SUM(B2:B7)+B5+$B$8"),
        ("SUM(B2:B5)+B5", Stretch(0, 4, -2), "SUM(B2:B3)+#REF!"),
        ("SUM(B4:F5)", Stretch(0, 4, 2, group=2), "SUM(B4:F5)"),
        ('IF(C1="C1",LOG10(C1),Other!C1)', Stretch(1, 0, 1), 'IF(D1="C1",LOG10(D1),Other!C1)'),
        ("SUM('My rota'!C:D,2:2)", Stretch(1, 0, 1), "SUM('My rota'!D:E,2:2)"),
        ("Rota[[#All],[N1]]+[1]Sheet!C1", Stretch(1, 0, 1), "Rota[[#All],[N1]]+[1]Sheet!C1"),
        ("SUM(A1:A1048576)", Stretch(0, 4, 2), "SUM(A1:A1048576)"),
    ],
)
def test_references_move_as_in_a_spreadsheet(formula, stretch, expected):
    assert moved(formula, "My rota", "My rota", stretch) == expected


def test_a_copied_formula_keeps_what_is_fixed():
    assert translated("$A1+A$1+SUM(Jan!B2:$C$3)", 2, 1) == "$A3+B$1+SUM(Jan!C4:$C$3)"
