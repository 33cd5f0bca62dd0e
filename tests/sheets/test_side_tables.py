"""Side tables attach to what their first column names."""

import pandas as pd
import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, save
from unwritten import InputError

STAFF = [["Name", "most"], ["Elm", 2], ["cedar ", 3], ["Gone", 9], ["Birch", 5], ["Alder", 4]]


def parameters(tmp_path, *tables, roster=WEEK):
    data = [save(tmp_path / f"side{k}.csv", rows) for k, rows in enumerate(tables)]
    found = read_one(save(tmp_path / "a.csv", grid(roster)), data=data).parameters.values()
    return {
        p.name: (*p.axes, [p.labels[k] for k in p.values] if p.labels else p.values.tolist())
        for p in found
        if p.role != "calendar"
    }


@pytest.mark.parametrize(
    "rows",
    [
        STAFF,
        [["Staff list"], [], *STAFF, [], ["Total", 23]],
        [["Staff list", "2027"], *STAFF],
        [["", *row] for row in STAFF],
        [[k or "No.", *row] for k, row in enumerate(STAFF)],
        [["", "most"], *STAFF[1:]],
        [*STAFF, STAFF[1]],
        [row[::-1] for row in STAFF],
        [[*STAFF[0], "Remarks"], [*STAFF[1], "new"], *STAFF[2:]],
    ],
)
def test_rows_match_by_name(tmp_path, rows):
    assert parameters(tmp_path, rows) == {"most": ("nurse", [4, 5, 3, 2])}


def test_kinds_of_column(tmp_path):
    rows = [
        ["nurse", "share", "nights", "grade", "hours", "phone", "week"],
        ["Alder", "0,8", "yes", "RN", "7:30", "ext. a", 1],
        ["Birch", "1", "", "rn", "8:00", "ext. b", 1],
        ["Cedar", "50%", "x", "HCA", "8:00", "ext. c", 2],
        ["Elm", "1", "no", "RN", "6:15", "ext. d", 2],
    ]
    assert parameters(tmp_path, rows) == {
        "share": ("nurse", [0.8, 1, 0.5, 1]),
        "nights": ("nurse", [1, 0, 1, 0]),
        "grade": ("nurse", ["RN", "RN", "HCA", "RN"]),
        "hours": ("nurse", [7.5, 8, 8, 6.25]),
        "nurse.week": ("nurse", [1, 1, 2, 2]),
    }


def test_tables_of_codes_dates_and_weekdays(tmp_path):
    codes = [["code", "minutes"], ["N", 600], ["E", 480], ["L", 450]]
    dates = [["date", "beds"], *([f"{day:%m/%d/%Y}", day.day] for day in MARCH[::-1])]
    weekdays = [["day", "need"], *([f"{day:%A}", day.day // 6] for day in MARCH)]
    assert parameters(tmp_path, codes, dates, weekdays) == {
        "minutes": ("shift", [0, 480, 450, 600]),
        "beds": ("day", [1, 2, 3, 4, 5, 6, 7]),
        "need": ("day", [0, 0, 0, 0, 0, 1, 1]),
    }


def test_the_heading_breaks_a_tie(tmp_path):
    roster = dict(zip("ELN", WEEK.values(), strict=False))
    body = [["E", 1], ["L", 2], ["N", 3]]
    assert parameters(tmp_path, [["nurse", "x"], *body], roster=roster)["x"][0] == "nurse"
    assert parameters(tmp_path, [["shift", "x"], *body], roster=roster)["x"][0] == "shift"
    with pytest.raises(InputError, match=r'Head the column "nurse" or "shift"'):
        parameters(tmp_path, [["", "x"], *body], roster=roster)
    with pytest.raises(InputError, match=r'no row for "Fir"'):
        parameters(tmp_path, [["nurse", "x"], *body], roster=roster | {"Fir": WEEK["Elm"]})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (STAFF[:-1], 'no row for "Alder"'),
        ([*STAFF[:-1], ["Adler", 4]], 'It has "Adler"'),
        ([*STAFF, ["Elm", 7]], 'rows 2 and 7 both name "Elm"'),
        ([*STAFF[:-1], ["Alder", ""]], "B6 is empty. Enter a number"),
        ([*STAFF[:-1], ["Alder", "four"]], "B6 holds four"),
        ([*STAFF[:-1], ["Alder", "#DIV/0!"]], "B6 holds #DIV/0!"),
        ([["thing", "x"], ["pen", 1]], "names nothing in"),
        (STAFF[1:], "no headings"),
    ],
)
def test_faults_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        parameters(tmp_path, rows)


def test_a_model_needs_its_columns_again_and_no_others(tmp_path):
    roster = save(tmp_path / "a.csv", grid())
    rule = 'all(count(shift[n, d] != "off" for d in day) <= most[n] for n in nurse)'
    model = unwritten.Model.blank(roster, data=save(tmp_path / "s.csv", STAFF)).add(rule)
    frame = pd.DataFrame({"who": list(WEEK), "MOST": [4, 5, 4, 5], "spare": [1, None, 2, 3]})
    assert model.check(roster, data=frame)
    with pytest.raises(InputError, match=r"lacks the parameter most.*--data"):
        model.check(roster)


def test_a_column_is_found_again_whether_with_spaces_or_underscores(tmp_path):
    roster, most = save(tmp_path / "a.csv", grid()), [4, 5, 4, 5]
    rule = 'all(count(shift[n, d] != "off" for d in day) <= most_days[n] for n in nurse)'
    model = unwritten.Model.blank(roster, data=pd.DataFrame({"who": [*WEEK], "most_days": most}))
    assert model.add(rule).check(roster, data=pd.DataFrame({"who": [*WEEK], "Most Days": most}))


def test_a_side_table_may_be_a_sheet_of_the_roster_itself(tmp_path):
    path = save(tmp_path / "a.xlsx", grid(), Staff=STAFF, Earlier=grid())
    for instance in unwritten.read(path, data=path):
        assert set(instance.parameters) == {"weekday", "week", "most"}
