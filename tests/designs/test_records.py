"""The reader of records: column kinds, labels, untidy files and clear refusals."""

import gc

import numpy as np
import pandas as pd
import pytest

import unwritten
from tests.designs.conftest import beams
from unwritten import InputError

CLEAN = "width,bolts,coated,wood,good\n1.5,2,yes,oak,1\n2.25,30,no,pine,0\n1000.5,4,no,,1\n"


def contents(source, label="good", **options):
    [instance] = unwritten.read(source, label=label, **options)
    return [
        (role, {name: value.item() for name, value in instance.tensors(column).items()})
        for role, examples in instance.examples()
        for column in examples.values.T
    ]


def test_each_kind_of_column(written):
    assert contents(written(CLEAN)) == [
        ("solution", {"width": 1.5, "bolts": 2, "coated": "yes", "wood": "oak"}),
        ("solution", {"width": 1000.5, "bolts": 4, "coated": "no", "wood": ""}),
        ("non-solution", {"width": 2.25, "bolts": 30, "coated": "no", "wood": "pine"}),
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        "Beam tests, spring\n\n" + CLEAN + "\nMeasured by the lab\n",
        CLEAN.replace("\n2.25", "\n,,,,\nwidth,bolts,coated,wood,good\n2.25"),
        CLEAN.replace("1000.5", '"1,000.5"'),
        CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ", False\n").replace("good", " Good"),
        CLEAN.replace(",no,,", ",NO ,,"),
        CLEAN.replace("good\n", "good\nmm,-,,,\n"),
        CLEAN + "Total,36,,,2\nMean,12,,,0.67\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(".5,", ".5 mm,").replace(".25,", ".25 mm,"),
    ],
)
def test_untidy_files_read_like_the_clean_one(written, text):
    assert contents(written(text, "untidy.csv")) == contents(written(CLEAN))


@pytest.mark.parametrize("spelling", ["-1.5", "(1.5)", "1.5-"])
def test_negative_numbers(written, spelling):
    assert contents(written(CLEAN.replace("1.5", spelling)))[0][1]["width"] == -1.5


def test_skipped_rows_are_named(written):
    table = written(CLEAN.replace("good\n", "good\nmm,,,,\n") + "Total,36,,,2\n")
    notes = "\n".join(unwritten.read(table, label="good=1")[0].notes)
    assert "as units: row 2" in notes
    assert "as totals: row 6" in notes


def test_csv_workbook_and_frame_agree(tmp_path):
    frame = beams(30, 1)
    frame.to_csv(tmp_path / "beams.csv")
    with pd.ExcelWriter(tmp_path / "beams.xlsx") as book:
        pd.DataFrame({"about": ["These are tests"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Beams", index=False, startrow=2, startcol=1)
    assert contents(frame) == contents(tmp_path / "beams.csv") == contents(tmp_path / "beams.xlsx")


def test_identifiers_are_left_out_with_a_note_unless_asked_for():
    frame = beams(30, 1)
    frame.insert(0, "run", np.random.default_rng(0).permutation(40)[:30])
    frame["part no"] = np.arange(30)[::-1] * 977
    [instance] = unwritten.read(frame, label="good")
    assert [*instance.named] == ["width [mm]", "height", "bolts", "coated", "material"]
    assert "identifiers: run, name, part no" in instance.notes[0]
    assert [*unwritten.read(frame, label="good", columns="run,height")[0].named] == [
        "run",
        "height",
    ]
    assert "height" not in unwritten.read(frame, label="good", ignore="height")[0].named


def test_a_named_value_is_good(written):
    table = written("x,grade\n1,A\n2,b\n3,C\n4,a\n5,\n")
    roles = [(role, row["x"]) for role, row in contents(table, "grade=a")]
    assert roles == [
        ("solution", 1),
        ("solution", 4),
        ("non-solution", 2),
        ("non-solution", 3),
        ("candidate", 5),
    ]


def test_where_only_good_rows_are_marked_the_others_are_bad(written):
    roles = [role for role, _ in contents(written("x,ok\n1,x\n2,\n"), "ok=x")]
    assert roles == ["solution", "non-solution"]


NUMBERS = "x,good\n" + "".join(f"{k}.5,{k % 2}\n" for k in range(12))


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        (CLEAN, "god", 'no column "god". Did you mean "good"'),
        (CLEAN, "verdict", "It has: width, bolts, coated, wood, good"),
        (CLEAN, "wood", r'cell D2 holds oak.*--label "wood=VALUE"'),
        (CLEAN, "wood=ash", 'no row has "ash"'),
        (CLEAN.replace("2.25", "inf"), "good", "cell A3 holds inf.*finite"),
        (CLEAN.replace("2.25", "#DIV/0!"), "good", "cell A3 holds #DIV/0!"),
        (NUMBERS + "1.5.2,1\n", "good", "cell A14 holds 1.5.2"),
        (NUMBERS + "<0.5,1\n" * 20, "good", "cell A14 holds <0.5"),
        (CLEAN.replace("bolts", "Width"), "good", 'columns A and B are both called "Width"'),
        ("x,good\n", "good", "no rows under its header"),
        ("good\n1\n0\n", "good", "no column to learn from"),
        ("x;good\n1.250;1\n2.500;0\n", "good", "--decimal"),
        (NUMBERS.replace(",0\n", ",1\n"), "good", "is good. Learning needs both"),
        ("x,good\n1,\n2,?\n", "good", "No row of .* has a label"),
        ("x,y,good\n1,2,1\n3,4,1\n,,0\n", "good", "is good. Learning needs both|Too many cells"),
    ],
)
def test_what_cannot_be_learned_from_is_named(written, text, label, message):
    with pytest.raises(InputError, match=message):
        unwritten.learn(written(text), label=label)


def test_check_matches_columns_by_name_and_keeps_the_order_of_rows(model):
    frame = beams(40, 2)
    plain = [verdict.valid for verdict in model.check(frame)]
    shuffled = frame[["material", "coated", "height", "width [mm]"]].rename(columns=str.upper)
    shuffled["COATED"] = shuffled["COATED"] == "yes"
    assert [verdict.valid for verdict in model.check(shuffled)] == plain
    assert np.mean(plain == frame["good"]) >= 0.95


def test_check_is_not_bound_by_what_was_seen(model, written):
    checked = model.check(written("width [mm],height,coated,material\n-900,0.5,yes,glass\n"))
    assert checked.valid
    assert "glass" in checked.notes[0]


@pytest.mark.parametrize("running", [True, False])
def test_reading_leaves_the_garbage_collector_as_it_was(written, running):
    (gc.enable if running else gc.disable)()
    try:
        with pytest.raises(InputError, match="no column"):
            unwritten.read(written("a,b\n1,2\n"), label="good")
        assert gc.isenabled() == running
    finally:
        gc.enable()


def test_check_names_a_missing_column(model):
    with pytest.raises(InputError, match="height"):
        model.check(beams(5, 2).drop(columns="height"))


def test_check_says_when_an_empty_cell_leaves_a_term_undecided(model, written):
    checked = model.check(written("width [mm],height,coated,material\n45,,yes,oak\n20,120,yes,oak"))
    assert [verdict.skipped for verdict in checked] == [1, 0]


def typed(unit, odd=None, title="wall"):
    """Thirty walls, of which the thick ones are good. `odd` stands in cell A6."""
    cells = [unit.format(k + 0.5) for k in range(30)]
    cells[4] = odd or cells[4]
    return f"{title},good\n" + "".join(f"{cell},{int(k >= 15)}\n" for k, cell in enumerate(cells))


@pytest.mark.parametrize(
    "text",
    [
        typed("{}mm"),
        typed("{}°"),
        typed("{} m2"),
        typed("{} mm", "4.5mm"),
        typed("{} mm", "4.5"),
        typed("{}", "$4.5"),
    ],
)
def test_a_unit_changes_no_number(written, text):
    assert contents(written(text, "units.csv")) == contents(written(typed("{}")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (typed("{} mm", "0.45 cm"), "takes numbers in mm"),
        (typed("{}", "0.45 cm", "wall (mm)"), "takes numbers in mm"),
        (typed("{}", "4 million"), "takes numbers without a unit"),
        (typed("{}%", "4.5"), "add the % sign"),
    ],
)
def test_a_cell_in_another_unit_is_named(written, text, message):
    with pytest.raises(InputError, match=f"cell A6 holds .*{message}"):
        unwritten.learn(written(text), label="good")


@pytest.mark.parametrize(("ours", "theirs"), [("{} mm", "2 cm"), ("{}%", "20"), ("{}", "20%")])
def test_a_model_refuses_other_units_than_it_learned_from(written, tmp_path, ours, theirs):
    unwritten.learn(written(typed(ours)), label="good").save(tmp_path / "model.json")
    with pytest.raises(InputError, match=f"cell A2 holds {theirs}"):
        unwritten.load(tmp_path / "model.json").check(written(f"wall\n{theirs}\n", "new.csv"))


@pytest.mark.parametrize("unit", ["{} mm", "{}%", "${}"])
def test_answers_are_written_in_the_columns_unit(written, tmp_path, unit):
    model = unwritten.learn(written(typed(unit)), label="good")
    model.solve(written(f"wall\n{unit.format(20)}\n?\n", "new.csv")).save(tmp_path / "out.csv")
    answer = (tmp_path / "out.csv").read_text().splitlines()[-1]
    number = answer.strip("$% m")
    assert answer == unit.format(number)
    assert 18 < float(number) < 27


def test_grades_are_words_and_a_reynolds_number_is_a_quantity():
    random = np.random.default_rng(0)
    frame = beams(40, 1)[["height", "good"]].assign(steel=["304L", "316L"] * 20)
    frame["Reynolds number"] = random.integers(500, 90_000, 40)
    frame["serial number"] = random.integers(100_000, 999_999, 40)
    [instance] = unwritten.read(frame, label="good")
    assert [*instance.named] == ["height", "steel", "Reynolds number"]
    assert instance.named["steel"].labels == ("304L", "316L")


def test_dates_and_truth_values_read_alike_from_text_and_from_typed_cells(tmp_path):
    frame = beams(30, 1).assign(day=pd.to_datetime(["2024-01-02", "2024-02-03"] * 15))
    frame["coated"] = frame["coated"] == "yes"
    frame.to_csv(tmp_path / "beams.csv", index=False)
    assert contents(frame) == contents(tmp_path / "beams.csv")
    assert "dates or times: day" in unwritten.read(tmp_path / "beams.csv", label="good")[0].notes[1]


@pytest.mark.parametrize("codes", [("1/2", "3/2"), ("1-3", "2-3"), ("10+", "20+"), ("2x2", "4x2")])
def test_codes_that_open_with_digits_have_no_unit(codes):
    [instance] = unwritten.read(pd.DataFrame({"size": codes * 5, "good": [0, 1] * 5}), label="good")
    assert instance.named["size"].labels == codes
