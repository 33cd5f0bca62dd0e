"""Grids as people lay them out read as the clean one does, or stop with the cause."""

import datetime as dt
from itertools import combinations

import openpyxl
import pandas as pd
import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, save, weekdays_of
from unwritten import InputError

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
HEAD, *BODY = grid()
NUMBERS = ["Nurse", *range(1, 8)]
COUNTS = [3, 3, 2, 3, 3, 2, 2]

LAYOUTS = {
    "clean": grid(),
    "title": [["Ward 3"], ["printed", dt.date(2027, 2, 20)], [], *grid()],
    "month in the title": [["Roster for March 2027"], NUMBERS, *BODY],
    "month in figures": [["Plan 03/2027"], NUMBERS, *BODY],
    "month in the corner": [[dt.date(2027, 3, 1), *MARCH], *BODY],
    "weekdays above numbers": [["", *DAYS], NUMBERS, *BODY],
    "initials below numbers": [NUMBERS, ["", *"MTWTFSS"], *BODY],
    "weekdays below dates": [HEAD, ["", *DAYS], *BODY],
    "weeks above": [["", "Week 9"], *grid()],
    "spacer rows": [HEAD, [], *(row for line in BODY for row in (line, []))],
    "spacer columns": [[row[0], "", *row[1:6], "", *row[6:]] for row in grid()],
    "totals beside": [[*HEAD, "Total"], *([*row, 4] for row in BODY)],
    "totals between": [[*HEAD[:6], "Sum", *HEAD[6:]], *([*r[:6], 4, *r[6:]] for r in BODY)],
    "totals below": [*grid(), ["Total", *COUNTS], ["N", 1, 1, 0, 1, 1, 0, 1], ["", *COUNTS]],
    "figures above": [HEAD, ["Beds", *[18] * 7], *BODY],
    "heading at the foot": [*grid(), HEAD],
    "heading in the middle": [HEAD, *BODY[:2], HEAD, *BODY[2:]],
    "sections": [HEAD, ["Team A"], *BODY[:2], [], ["Agency"], *BODY[2:]],
    "ranks": [HEAD, ["Registered nurses"], *BODY[:2], ["JUNIORS"], *BODY[2:]],
    "a verdict under the totals": [*grid(), ["On duty", *COUNTS], ["Enough?", *["OK"] * 7]],
    "a dated footer": [*grid(), ["Printed 28/02/2027"]],
    "dots for days off": [HEAD, *([cell or "." for cell in row] for row in BODY)],
    "notes under the heading": [HEAD, ["Notes", "", "audit", "", "", "", "fair"], *BODY],
    "unnamed notes": [HEAD, ["", "", "audit"], *BODY],
    "legend": [*grid(), [], ["E", "Early"], ["L", "Late"], ["Night", "N"], ["", "E", "7-15"]],
    "footer": [*grid(), ["Approved by: the ward manager"]],
    "numbers before the names": [["No.", *HEAD], *([k, *r] for k, r in enumerate(BODY, 1))],
    "codes before the names": [["ID", *HEAD], *([f"X{k}", *r] for k, r in enumerate(BODY))],
    "grades after the names": [
        ["", "Grade", *MARCH],
        *([row[0], "AB"[k % 2], *row[1:]] for k, row in enumerate(BODY)),
    ],
    "names at the right": [[*row[1:], row[0]] for row in grid()],
    "days down": list(zip(*grid(corner="Date"), strict=True)),
    "days down, with weekdays": list(zip(["", *DAYS], *grid(corner="Date"), strict=True)),
    "days down the middle": [(r[1], r[0], *r[2:]) for r in zip(*grid(corner="Date"), strict=True)],
    "days backwards": [[row[0], *row[:0:-1]] for row in grid()],
    "two blocks": [*(r[:5] for r in grid()), [], *([r[0], *r[5:]] for r in grid())],
    "padded and in any case": [
        HEAD,
        ["Alder ", " e", "E\xa0", " ", "n", "N", "OFF", "-"],
        *BODY[1:],
    ],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout, suffix):
    instance = read_one(save(tmp_path / f"a{suffix}", LAYOUTS[layout]))
    assert roster_of(instance) == WEEK
    assert weekdays_of(instance) == DAYS


@pytest.mark.parametrize("suffix", [".tsv", ".ods"])
def test_other_formats(tmp_path, suffix):
    assert roster_of(read_one(save(tmp_path / f"a{suffix}", grid()))) == WEEK


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "end"), [(";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_dialects(tmp_path, encoding, separator, end):
    roster = {f"Müller, {name}": codes for name, codes in WEEK.items()}
    text = "".join(separator.join(map(str, row)) + end for row in grid(roster))
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert roster_of(read_one(tmp_path / "a.csv")) == roster


@pytest.mark.parametrize(
    "spelling",
    [
        *[
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%y",
            "%Y%m%d",
            "%y-%m-%d",
            "%d-%b-%y",
            "%Y-%m-%dT00:00:00Z",
            "%Y/%m/%d",
        ],
        *["%B %d, %Y", "%A %d %B %Y", "%a %d/%m", "%a\n%d", "%d %a", "%A", "%m/%d/%Y 12:00 AM"],
    ],
)
def test_spellings_of_days(tmp_path, spelling):
    instance = read_one(save(tmp_path / "a.csv", grid(days=[f"{d:{spelling}}" for d in MARCH])))
    assert (roster_of(instance), weekdays_of(instance)) == (WEEK, DAYS)


@pytest.mark.parametrize(
    "days",
    [
        "Mo Di Mi Do Fr Sa So",
        "L M M J V S D",
        "lun.1 mar.2 mer.3 jeu.4 ven.5 sam.6 dim.7",
        "L1 M2 X3 J4 V5 S6 D7",
        "M1 T2 W3 T4 F5 S6 S7",
        "Mon1 Tue1 Wed1 Thu1 Fri1 Sat1 Sun1",
        "W1-Mon W1-Tue W1-Wed W1-Thu W1-Fri W1-Sat W1-Sun",
        "Mon Tue Wed Thu Fri.1 Sat.1 Sun.1",
        "Mon1 Tue2* Wed3(holiday) Thu4 Fri5 Sat6 Sun7",
        "pn wt śr cz pt sb nd",
        "46447 46448 46449 46450 46451 46452 46453",
    ],
)
def test_other_ways_to_name_weekdays(tmp_path, days):
    assert weekdays_of(read_one(save(tmp_path / "a.csv", grid(days=days.split())))) == DAYS


def test_a_calendar_turns_its_weeks_on_mondays(tmp_path):
    rows = [["Dienstplan Januar 2027"], *grid(days=[30, 31, 1, 2, 3, 4, 5])]
    instance = read_one(save(tmp_path / "a.csv", rows))
    assert instance.members["day"][0] == "Wed 30 Dec"
    assert instance.parameters["week"].values.tolist() == [0, 0, 0, 0, 0, 1, 1]


def test_numbered_days_have_no_weekdays_unless_the_start_is_given(tmp_path):
    path = save(tmp_path / "a.csv", [NUMBERS, *BODY])
    assert weekdays_of(read_one(path)) is None
    assert "--start" in read_one(path).notes[0]
    assert weekdays_of(read_one(path, start=MARCH[0])) == DAYS


def test_codes_stay_as_typed(tmp_path):
    roster = {"Alder": ["NA", "None", "01", "1", "nan", "", "NA"], "NA": WEEK["Birch"]}
    assert roster_of(read_one(save(tmp_path / "a.csv", grid(roster)))) == roster


def test_codes_that_are_numbers_are_told_from_totals(tmp_path):
    roster = {name: [str(" ELN".index(code or " ")) for code in row] for name, row in WEEK.items()}
    rows = [*grid(roster), ["Sigma", 6, 6, 3, 6, 6, 3, 4]]
    expected = {name: [code.strip("0") for code in row] for name, row in roster.items()}
    assert roster_of(read_one(save(tmp_path / "a.csv", rows))) == expected


@pytest.mark.parametrize("place", range(5))
def test_somebody_with_no_shift_is_still_there(tmp_path, place):
    rows = [HEAD, *BODY[:place], ["Fir"], *BODY[place:]]
    assert roster_of(read_one(save(tmp_path / "a.csv", rows))) == WEEK | {"Fir": [""] * 7}


def test_people_may_be_called_like_headings(tmp_path):
    roster = dict(zip(["Holiday", "Key", "Day", "Ward"], WEEK.values(), strict=True))
    assert roster_of(read_one(save(tmp_path / "a.csv", grid(roster)))) == roster


def test_first_name_and_surname(tmp_path):
    rows = [["First name", "Surname", *MARCH], *(["Red", *row] for row in BODY)]
    assert list(roster_of(read_one(save(tmp_path / "a.csv", rows))))[:2] == [
        "Red Alder",
        "Red Birch",
    ]


def test_a_name_that_stands_twice_needs_an_option(tmp_path):
    path = save(tmp_path / "a.csv", [*grid(), ["ALDER", *WEEK["Elm"]]])
    with pytest.raises(InputError, match=r'ALDER stands again in row 6.*--namesakes "ALDER"'):
        read_one(path)
    assert read_one(path, namesakes="Alder").members["nurse"][-2:] == ("Elm", "ALDER (2)")


def test_merged_cells_hold_their_value_throughout(tmp_path):
    path = save(tmp_path / "a.xlsx", grid(WEEK | {"Fir": ["AL", "", "", "E", "", "", ""]}))
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B6:D6")
    book.save(path)
    assert roster_of(read_one(path))["Fir"] == ["AL", "AL", "AL", "E", "", "", ""]


def test_each_month_on_a_sheet_is_an_example(tmp_path):
    later = grid({"Fir": ["X"] * 7, **WEEK}, [day + dt.timedelta(9) for day in MARCH])
    hours = grid({name: [8] * 7 for name in WEEK})
    staff = [["No.", "Name", "Hours"], *([k, name, 38] for k, name in enumerate(WEEK, 1))]
    path = save(tmp_path / "a.xlsx", later, Staff=staff, Hours=hours, First=grid())
    first, second = unwritten.read(path)
    assert (roster_of(first), weekdays_of(second)[0]) == (WEEK, "Wed")
    assert first.variables[0].labels == second.variables[0].labels == ("off", "E", "L", "N", "X")
    assert roster_of(read_one(path, sheet="first")) == roster_of(read_one(path, sheet="3")) == WEEK
    with pytest.raises(InputError, match=r'no sheet "May". It has: Staff, Hours'):
        unwritten.read(path, sheet="May")


@pytest.mark.parametrize("area", ["A1:F3", "B2:F3", "$a$1:$f$3"])
def test_a_range_may_leave_out_the_headings(tmp_path, area):
    instance = read_one(save(tmp_path / "a.csv", grid()), range=area)
    assert roster_of(instance) == {name: WEEK[name][:5] for name in ("Alder", "Birch")}


def test_headings_that_are_no_days_need_a_range(tmp_path):
    path = save(tmp_path / "a.csv", grid(days=list("qwertyu")))
    with pytest.raises(InputError, match=r"--range.*--roles.*--label"):
        read_one(path)
    assert roster_of(read_one(path, range="A1:H5")) == WEEK


def test_the_column_of_names_can_be_chosen(tmp_path):
    rows = [["Badge", *HEAD], *([f"X{k}", *row] for k, row in enumerate(BODY))]
    instance = read_one(save(tmp_path / "a.csv", rows), roles={"person": "badge"})
    assert list(roster_of(instance)) == ["X0", "X1", "X2", "X3"]


def test_off_codes_input_codes_and_other_spellings(tmp_path):
    roster = {"Alder": ["E", "(/)", "al", "Early", "?", "", "E"], "Birch": WEEK["Birch"]}
    path = save(tmp_path / "a.csv", grid(roster))
    instance = read_one(path, off="(/)", inputs=["AL", "Sick"], same={"early": "E"})
    assert roster_of(instance)["Alder"] == ["E", "", "al", "E", "?", "", "E"]
    assert instance.variables[0].inputs == ("al", "Sick")


ROTA = {
    "Ward": ["Alder", "Birch", "Alder", "Cedar", "Alder", "Elm", "Alder"],
    "Clinic": ["Birch", "Cedar", "Elm", "Birch", "Cedar", "Birch", "Elm"],
}


@pytest.mark.parametrize("down", [False, True])
def test_names_in_the_cells(tmp_path, down):
    rows = grid(ROTA, corner="")
    rows[1][3] = "ALDER"
    instance = read_one(save(tmp_path / "a.csv", list(zip(*rows, strict=True)) if down else rows))
    assert roster_of(instance) == ROTA
    assert instance.variables[0].symbol.axes == ("day", "role")


@pytest.mark.parametrize("roles", [("Duty doctor", "Night nurse"), ("Home visits", "Away day")])
def test_roles_may_sound_like_the_columns_of_a_long_table(tmp_path, roles):
    rota = dict(zip(roles, ROTA.values(), strict=True))
    path = save(tmp_path / "a.csv", list(zip(*grid(rota, corner="Date"), strict=True)))
    assert roster_of(read_one(path)) == rota


def test_records_are_no_grid(tmp_path):
    rows = [["a", "b", "good"], *([f"{k * 7 % 12 + 1}.{k % 9 + 1}", k, k % 2] for k in range(30))]
    with pytest.raises(InputError, match="--label"):
        read_one(save(tmp_path / "a.csv", rows))


def test_a_misspelt_name_is_pointed_out(tmp_path):
    rota = ROTA | {"Ward": [*ROTA["Ward"][:6], "Adler"]}
    path = save(tmp_path / "a.csv", list(zip(*grid(rota, corner="Date"), strict=True)))
    assert '"Adler" looks like a misspelling of "Alder"' in read_one(path).notes[0]
    assert roster_of(read_one(path, same="Adler=Alder")) == ROTA


def test_a_name_misspelt_in_a_later_file_is_pointed_out(tmp_path):
    renamed = {name.replace("Cedar", "Ceddar"): codes for name, codes in WEEK.items()}
    numbered = [{f"Nurse {k + j}": row for k, row in enumerate(WEEK.values())} for j in (0, 1)]
    paths = [save(tmp_path / f"{k}.csv", grid(r)) for k, r in enumerate([WEEK, renamed, *numbered])]
    notes = [instance.notes for instance in unwritten.read(paths)]
    assert "Ceddar" in notes[1][0]
    assert [len(some) for some in notes] == [0, 1, 0, 0]


def test_cells_that_may_be_names_or_codes_need_an_option(tmp_path):
    rota = {"North": ["Red", "Blue"] * 3 + ["Red"], "South": ["Blue", "Red"] * 3 + ["Blue"]}
    path = save(tmp_path / "a.csv", grid(rota, corner=""))
    with pytest.raises(InputError, match=r"--cells codes or --cells names"):
        read_one(path)
    names = [read_one(path, cells=cells).variables[0].name for cells in ("codes", "names")]
    assert names == ["shift", "person"]


def test_several_names_in_a_cell_are_not_taken_for_one(tmp_path):
    pairs = [" & ".join(pair) for pair in combinations(WEEK, 2)]
    path = save(tmp_path / "a.csv", [["Date", "Night"], *zip(MARCH, pairs, strict=False)])
    assert list(zip(*roster_of(read_one(path)).values(), strict=True)) == [*combinations(WEEK, 2)]
    names = ["Lee, Ann", "Lee, Bo", "Roy, Ann", "Fox, Cy"] * 2
    path = save(tmp_path / "a.csv", [["Date", "Night"], *zip(MARCH, names, strict=False)])
    assert roster_of(read_one(path)) == {"Night": names[:7]}


def test_a_name_with_a_remark_is_pointed_out_and_never_generated(tmp_path):
    names = ["Alder", "Birch", "Alder (till noon)", "Cedar", "Birch", "Cedar", "Alder"]
    path = save(tmp_path / "a.csv", [["Date", "Night"], *zip(MARCH, names, strict=True)])
    assert '--same "Alder (till noon)=Alder"' in read_one(path).notes[0]
    found = unwritten.Model.blank(path).solve(path, period="2027-04")
    assert set(roster_of(found.answered)["Night"]) <= {"Alder", "Birch", "Cedar"}


def test_an_empty_line_and_a_sheet_with_no_day_off_are_pointed_out(tmp_path):
    [note] = read_one(save(tmp_path / "a.csv", [*grid(), ["Fir"]])).notes
    assert "nothing is entered for Fir" in note
    path = save(tmp_path / "a.csv", [HEAD, *([cell or "X" for cell in row] for row in BODY)])
    assert "--off" in read_one(path).notes[0] and not read_one(path, off="X").notes


def changed(row, column, value):
    rows = grid()
    rows[row][column] = value
    return rows


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (changed(2, 3, "#REF!"), "cell D3 holds #REF!. Enter a shift, or leave it empty"),
        (changed(2, 0, "#N/A"), "cell A3 holds #N/A"),
        ([*grid(), ["Fir", *["#REF!"] * 7]], "cell B6 holds #REF!"),
        (changed(0, 3, "#VALUE!"), "cell D1 holds #VALUE!"),
        (changed(0, 7, "#VALUE!"), "cell H1 holds #VALUE!"),
        (changed(0, 3, ""), "cell D1 is empty. Enter the day"),
        (changed(0, 7, ""), "cell H1 is empty. Enter the day"),
        (changed(0, 3, "2027-03-33"), "cell D1 holds 2027-03-33"),
        (changed(0, 3, dt.date(2026, 3, 3)), "cell D1 holds 2026-03-03, which is far"),
        (changed(0, 3, MARCH[1]), "holds 2027-03-02 a second time"),
        (changed(2, 0, ""), "cell A3 is empty, though row 3 is filled in"),
        (grid(days=["Mon 1", "Tue 2", "Wed 3", "Fri 4", "Fri 5", "Sat 6", "Sun 7"]), "cell E1"),
        (grid(days=[1, 2, 3, 44, 5, 6, 7]), "cell [EF]1"),
    ],
)
def test_faults_are_named(tmp_path, rows, message, suffix):
    with pytest.raises(InputError, match=message):
        read_one(save(tmp_path / f"a{suffix}", rows))


def test_a_formula_with_no_result_is_not_a_day_off(tmp_path):
    with pytest.raises(InputError, match=r"D3 holds a formula that was never calculated"):
        read_one(save(tmp_path / "a.xlsx", changed(2, 3, "=C3")))


def test_data_frames():
    frame = pd.DataFrame(WEEK, index=pd.to_datetime(MARCH)).replace("", None)
    long = frame.rename_axis("date").reset_index().melt("date", var_name="nurse").dropna()
    for source in (frame, frame.T, frame.T.reset_index(), long):
        assert roster_of(read_one(source)) == WEEK


def test_with_a_model_new_people_are_welcome_and_new_codes_are_not(tmp_path):
    model = unwritten.Model.blank(save(tmp_path / "a.csv", grid()))
    path = save(tmp_path / "b.csv", grid({"Fir": ["e", "", "", "", "", "Z", "?"]}, corner="Name"))
    [violation] = model.check(path).violations
    assert str(violation.cells[0]) == "G2 (Fir, Sat 6 Mar) = Z"


def test_with_a_model_new_names_in_cells_are_welcome_and_gaps_are_not(tmp_path):
    model = unwritten.Model.blank(save(tmp_path / "a.csv", grid(ROTA, corner="Role")))
    path = save(tmp_path / "b.csv", grid(ROTA | {"Ward": ["Fir"] * 6 + [""]}))
    [violation] = model.check(path).violations
    assert violation.cells[0].address == "H2"
