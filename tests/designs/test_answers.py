"""What is said and handed back about a table of designs, above all where some rows fail."""

import openpyxl
import pandas as pd
import pytest

ROWS = "name,width [mm],height,bolts,coated,material\n"


@pytest.fixture
def strict(model):
    return model.add("bolts * 20 >= height")


def test_a_cell_that_stays_open_shows_no_value(strict, written):
    found = strict.solve(written(f"{ROWS}A,?,900,?,yes,oak\nB,20,120,?,yes,oak\n"), n=2)
    assert (found[0]["bolts"].item(), found[0]["height"].item()) == (None, 900)
    assert found[1]["bolts"] >= 6
    document = found.to_dict()
    assert document["solutions"][0]["bolts"] is None and document["scores"][0] is None
    assert "row 2 A ? 900 ? yes oak" in " ".join(str(found).split())
    assert found.summary().count("row 2: left open") == 1
    assert found.to_frame(1)["bolts"].isna().tolist() == [True, False]


def test_a_repair_that_partly_succeeds_lists_its_changes(model, written):
    rows = written(f"{ROWS}A,20,120,30,no,oak\nB,20,120,4,yes,oak\n")
    lines = model.add("bolts >= 25").repair(rows).summary().splitlines()
    assert lines[0] == "Changed 1 cell:" and "->" in lines[1]
    assert lines[2] == "1 of 2 answers is valid." and "row 3" in lines[4]


def test_a_dataframe_comes_back_with_its_index_and_other_columns(model):
    drafts = pd.DataFrame(
        {"name": ["007", "B"], "width [mm]": ["?", 20], "height": 150.0, "coated": ["?", "no"]},
        index=[40, 3],
    ).assign(material=["oak", "?"], seen=pd.to_datetime(["2027-01-02", None]))
    for source in (drafts, drafts.set_index("name")):
        frame = model.solve(source).to_frame()
        pd.testing.assert_frame_equal(frame[["height", "seen"]], source[["height", "seen"]])
        assert frame[["coated", "material"]].values.tolist() == [["yes", "oak"], ["no", "steel"]]
        assert frame["width [mm]"].dtype == float and model.check(frame)
        assert source["coated"].tolist() == ["?", "no"]


def test_a_file_comes_back_as_a_dataframe(model, written):
    frame = model.solve(written(f"{ROWS}007,20,120.5,4,?,oak\n")).to_frame()
    assert frame.iloc[0][["name", "height", "coated"]].tolist() == ["007", 120.5, "yes"]


def test_a_marked_copy_marks_the_cells_that_cost_a_row_its_score(model, written, tmp_path):
    rows = f"{ROWS}A,20,120,4,yes,oak\nB,48,290,4,yes,oak\nC,20,120,4,no,oak\n"
    checked = model.check(written(rows))
    sheet = openpyxl.load_workbook(checked.save(tmp_path / "marked.xlsx")).active
    notes = {c.coordinate: c.comment.text for row in sheet.rows for c in row if c.comment}
    assert notes.keys() == {"B3", "C3", "E4", "F4"}
    assert {cell.address for v in checked.violations for cell in v.cells} == notes.keys()
    assert "height" in notes["B3"] and "steel" in notes["E4"] and "steel" not in notes["B3"]


def test_a_record_gets_one_verdict_as_a_dict_a_series_or_a_table(model):
    row = {"width [mm]": 20, "height": 120, "bolts": 4, "coated": "yes", "material": "bamboo"}
    for source in (row, pd.Series(row), pd.DataFrame([row])):
        assert [verdict.valid for verdict in model.check(source)] == [True]
    assert model.solve(row | {"coated": None})[0]["coated"] == "yes"
    [change] = model.repair(row | {"coated": "no"}).changes
    assert change.after in ("yes", "steel")
