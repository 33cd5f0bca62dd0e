"""What becomes of the results of formulas when cells change."""

import io
import time
import zipfile

import pytest

from tests.sheets.kit import MARCH, grid, read_one, save
from unwritten import InputError
from unwritten.formats.tables import read_tables, tables_in, write_table
from unwritten.formats.tables.archives import with_parts
from unwritten.formats.tables.table import UNCALCULATED


def as_text(tmp_path, formula):
    [table] = read_tables(save(tmp_path / "a.xlsx", [["a", 1, formula]]))
    return write_table(table, {(0, 1): 2}, ".csv").decode().strip()


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("=B1/0", "#DIV/0!"),
        ("=MATCH(7,A1:B1,0)", "#N/A"),
        ('=IFERROR(B1/0,"")', ""),
        ("=B1+1", "3"),
    ],
)
def test_a_text_file_shows_an_error_as_a_spreadsheet_would(tmp_path, formula, shown):
    assert as_text(tmp_path, formula) == f"a,2,{shown}"


@pytest.mark.parametrize("formula", ["=MYMACRO(B1)", '=IFERROR(MYMACRO(B1),"")'])
def test_a_formula_that_cannot_be_worked_out_is_no_day_off(tmp_path, formula):
    with pytest.raises(InputError, match="cell C1 holds a formula that could not be worked out"):
        as_text(tmp_path, formula)


@pytest.mark.parametrize("link", ["=A{0}+1", "=SUM(A{0}:A$5000)"])
def test_a_long_chain_loses_its_results_and_others_keep_theirs(tmp_path, link):
    rows = [[link.format(r + 1), f"=C{r}"] for r in range(1, 5_000)] + [[1, 1]]
    data = save(tmp_path / "a.xlsx", rows).read_bytes()
    part = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        xml = archive.read(part).replace(b"<v></v>", b"<v>7</v>").replace(b"<v/>", b"<v>7</v>")
    [table] = tables_in(with_parts(data, {part: xml}), "a.xlsx")
    start = time.process_time()
    out = write_table(table, {(4_999, 0): 2}, ".xlsx")
    assert time.process_time() - start < 10
    assert tables_in(out, "a.xlsx")[0].rows[:-1] == [[UNCALCULATED, 7]] * 4_999


def test_days_that_were_never_worked_out_are_named_as_the_cause(tmp_path):
    days = [MARCH[0], *(f"={column}1+1" for column in "BCDEFG")]
    with pytest.raises(InputError, match="C1 holds a formula that was never calculated"):
        read_one(save(tmp_path / "a.xlsx", grid(days=days)))
