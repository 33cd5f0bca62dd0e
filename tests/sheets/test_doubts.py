"""What the reader guesses, and what it refuses to believe."""

import datetime as dt
import random

import pytest

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, rows_in, save
from unwritten import InputError

DAYS = [MARCH[0] + dt.timedelta(k) for k in range(28)]
NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Gum"]
HEAD, *BODY = grid()


def cycling(*cycle):
    return {n: [cycle[(k + d) % len(cycle)] for d in range(28)] for k, n in enumerate(NAMES)}


def variable_of(tmp_path, roster, **options):
    return read_one(save(tmp_path / "a.csv", grid(roster, DAYS)), **options).variables[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            grid(WEEK | {"Fir": [dt.date(2027, 8, 4), *"EEELL"]}),
            "B6 holds a date, 2027-08-04.*--range",
        ),
        (
            [["", *MARCH], *([7.5 * k, *r[1:]] for k, r in enumerate(BODY))],
            "figures.*--roles person",
        ),
        (
            grid(dict(zip("ELNX", WEEK.values(), strict=True)), corner=""),
            "among the shifts.*--cells",
        ),
        (
            [["Date", "Shift", "Name"], *([day, "E", "Alder & Birch"] for day in MARCH)],
            "C2 holds several names",
        ),
        (
            [
                ["Date", "Name", "From", "To"],
                *([d, n, 8, 16 * (d.day < 7) or ""] for d in MARCH for n in WEEK),
            ],
            "C26: this shift has one time",
        ),
    ],
)
def test_a_reading_that_no_roster_has_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_one(save(tmp_path / "a.xlsx", rows))


def test_two_lines_cannot_be_made_one_person(tmp_path):
    with pytest.raises(InputError, match="Alder and Elm have a line each"):
        read_one(save(tmp_path / "a.csv", grid()), same="Elm=Alder")


def test_people_may_be_numbered_and_names_may_follow_the_days(tmp_path):
    numbered = [["", *MARCH], *([k, *row[1:]] for k, row in enumerate(BODY, 101))]
    assert "101" in roster_of(read_one(save(tmp_path / "a.csv", numbered)))
    named = [[*row, name] for row, name in zip(numbered, ["", *WEEK], strict=True)]
    assert roster_of(read_one(save(tmp_path / "a.csv", named))) == WEEK


def test_a_sheet_of_shifts_with_no_headings_is_never_passed_over(tmp_path):
    path = save(tmp_path / "a.xlsx", BODY, First=grid())
    model = unwritten.Model.blank(path, sheet="First")
    for read in (unwritten.read, model.check):
        with pytest.raises(
            InputError, match=r'"Roster" holds shifts, but no line of days.*--range'
        ):
            read(path)
    instance = read_one(path, sheet="Roster", range="A1:H4", start="2027-03-01")
    assert (roster_of(instance), list(instance.dates)) == (WEEK, MARCH)
    found = model.solve(path, sheet="Roster", range="A1:H4", start="2027-03-01", next=True)
    assert found.instance.dates[0] == dt.date(2027, 3, 8)


@pytest.mark.parametrize("title", ["January 2027", "Dec 2026", "Dec - Jan 2027", "Rota 2026/2027"])
@pytest.mark.parametrize("form", ["%d %b", "%d/%m", "%a %d/%m"])
def test_a_period_across_new_year(tmp_path, title, form):
    days = [dt.date(2026, 12, 28) + dt.timedelta(k) for k in range(7)]
    rows = [[title], *grid(days=[f"{day:{form}}" for day in days])]
    assert list(read_one(save(tmp_path / "a.csv", rows)).dates) == days


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Ольха Иванова", "Берёза Петрова", "Кедр Смирнов", "Вяз Кузнецов"]),
        ("cp1250", ["Łucja Wiśniewska", "Paweł Dąbrowski", "Żaneta Woźniak", "Michał Król"]),
        ("cp932", ["佐藤さくら", "鈴木ひろし", "高橋まこと", "田中ゆうこ"]),
    ],
)
def test_other_code_pages_are_named_and_written_back(tmp_path, encoding, names):
    roster = dict(zip(names, WEEK.values(), strict=True))
    path = save(tmp_path / "a.csv", grid(roster))
    path.write_bytes(path.read_text(encoding="utf-8").encode(encoding))
    instance = read_one(path)
    assert roster_of(instance) == roster and "--encoding" in instance.notes[0]
    unwritten.Model.blank(path).solve(path, fresh=True).save(tmp_path / "out.csv")
    assert names[0].encode(encoding) in (tmp_path / "out.csv").read_bytes()


def test_an_encoding_can_be_named(tmp_path):
    path = save(tmp_path / "a.csv", grid({"Zoë": WEEK["Elm"]}))
    path.write_bytes(path.read_text(encoding="utf-8").encode("mac_roman"))
    instance = read_one(path, encoding="mac_roman")
    assert (list(roster_of(instance)), instance.notes) == (["Zoë"], ())
    assert "encoding" not in unwritten.Model.blank(path, encoding="mac_roman").theory.reading
    for name, message in (("utf-8", "is not text in utf-8"), ("klingon", "--encoding takes")):
        with pytest.raises(InputError, match=message):
            read_one(path, encoding=name)


def test_two_codes_may_differ_only_in_case(tmp_path):
    roster = cycling("M", "m", "N", "", "")
    roster["Elm"][4] = "n"
    assert variable_of(tmp_path, roster).labels == ("off", "M", "m", "N")
    path = tmp_path / "a.csv"
    model = unwritten.Model.blank(path).add('shift[0, 0] == "m"', 'shift[0, 1] == "M"')
    model.repair(path).save(tmp_path / "out.csv")
    assert rows_in(tmp_path / "out.csv")[1][1:3] == ["m", "M"]


def test_case_that_varies_in_every_code_means_nothing(tmp_path):
    rng, roster = random.Random(0), cycling("E", "L", "N", "", "")
    typed = {n: [c.lower() if rng.random() < 0.35 else c for c in row] for n, row in roster.items()}
    assert roster_of(read_one(save(tmp_path / "a.csv", grid(typed, DAYS)))) == roster


@pytest.mark.parametrize("code", ["D/O", "выходной", "X"])
def test_a_day_off_is_known_by_its_word_or_by_coming_every_week(tmp_path, code):
    roster = cycling("E", "E", "L", "L", "N", code, code)
    for name, shift in zip(NAMES, "ELNELN", strict=True):
        roster[name] = [cell if cell == code else shift for cell in roster[name]]
    assert variable_of(tmp_path, roster).labels == ("off", "E", "L", "N")
    assert code in variable_of(tmp_path, roster, shifts=code).labels


def test_an_absence_is_known_by_its_long_uneven_runs(tmp_path):
    roster = cycling("E", "L", "N", "", "")
    roster["Alder"][3:13] = roster["Elm"][8:18] = ["Q"] * 10
    assert variable_of(tmp_path, roster).inputs == ("Q",)
    assert variable_of(tmp_path, roster | {"Alder": ["Q"] * 28, "Elm": [""] * 28}).inputs == ()


def test_nights_are_known_by_their_name_or_their_times(tmp_path):
    roster = cycling("Nacht", "22:00-06:00", "14-22", "E", "")
    assert set(variable_of(tmp_path, roster).nights) == {"Nacht", "22:00-06:00"}


def test_a_column_that_describes_people_is_a_trait_unless_named_as_a_limit(tmp_path):
    rows = [[name, 30 + k, k, 2 * k] for k, name in enumerate(WEEK)]
    staff = save(tmp_path / "staff.csv", [["Name", "Age", "Room", "Number of nights"], *rows])
    found = read_one(save(tmp_path / "a.csv", grid()), data=staff, limits="room").parameters
    roles = [found[name].role for name in ("Age", "Room", "Number of nights")]
    assert roles == ["trait", "amount", "amount"]


def under(title, cells):
    return [*grid(ROSTER, DAYS), [title, *cells]]


def counted(heads, roster, codes):
    return [*heads, *([name, *row, *map(row.count, codes)] for name, row in roster.items())]


ROSTER, NUMBERED = cycling("M", "T", "N", "", ""), cycling("1", "2", "3", "", "")


@pytest.mark.parametrize(
    ("rows", "roster"),
    [
        (under("Staffing", ["2/3", "3/3"] * 14), ROSTER),
        (under("Check", ["OK", "OK", "OK", "LOW"] * 7), ROSTER),
        (under("Codes", ["M", "Morning", "T", "Teatime", "N", "Night"]), ROSTER),
        (counted([["", *"LMXJVSD" * 4, *"MTN"]], ROSTER, "MTN"), ROSTER),
        (counted([["", *range(1, 29), 1, 2, 3]], NUMBERED, "123"), NUMBERED),
        (counted([["", *range(4, 32), 1, 2, 3]], NUMBERED, "123"), NUMBERED),
        (counted([["", *range(4, 32), 1, 2, 3]], ROSTER, "MTN"), ROSTER),
        (counted([["", *"MTWTFSS" * 4, *"MT"]], ROSTER, "MT"), ROSTER),
    ],
    ids=[
        "ratios",
        "verdicts",
        "a legend in a line",
        "totals like weekdays",
        "totals like days",
        "numbers after the 31st",
        "totals after the 31st",
        "M after a Sunday",
    ],
)
def test_what_only_looks_like_a_person_or_a_day_is_left_out(tmp_path, rows, roster):
    assert roster_of(read_one(save(tmp_path / "a.csv", rows))) == roster


def test_somebody_on_leave_throughout_is_no_verdict(tmp_path):
    rows = under("Yew", ["sick"] * 14 + ["AL"] * 14)
    assert "Yew" in roster_of(read_one(save(tmp_path / "a.csv", rows)))


def test_numbered_codes_with_no_headings_are_not_taken_for_days(tmp_path):
    rows = [[name, *row[:-3], 1, 2, 3] for name, row in cycling("1", "1", "", "3", "").items()]
    with pytest.raises(InputError, match="--range"):
        read_one(save(tmp_path / "a.csv", rows))


def test_a_morning_and_an_afternoon_line_keep_their_places(tmp_path):
    halves = [
        ["Ward", "", "Ward", "Lab", "", "Lab", ""],
        ["", "Ward", "Ward", "Ward", "", "", "Lab"],
    ]
    rows = [HEAD, *(line for name in WEEK for line in ([name, *halves[0]], ["", *halves[1]]))]
    expected = ["Ward", "off+Ward", "Ward+Ward", "Lab+Ward", "", "Lab", "off+Lab"]
    assert roster_of(read_one(save(tmp_path / "a.csv", rows)))["Elm"] == expected


def test_hours_that_are_formulas_stay_formulas(tmp_path):
    rows = [["Nurse", "", *MARCH]]
    for r, (name, codes) in zip(range(2, 14, 3), WEEK.items(), strict=True):
        starts = [{"E": 6, "L": 14, "N": 16}.get(code, "") for code in codes]
        rows += [[name, "from", *starts], ["", "to", *(k and k + 8 for k in starts)]]
        rows.append(["", "hours", *(f"={c}{r + 1}-{c}{r}" for c in "CDEFGHI")])
    path = save(tmp_path / "a.xlsx", rows)
    model = unwritten.Model.blank(path).add('all(shift[n, 0] == "14-22" for n in nurse)')
    model.solve(path, next=True, people=[*WEEK, "Fir"]).save(tmp_path / "out.csv")
    assert [row[:3] for row in rows_in(tmp_path / "out.csv")[-3:]] == [
        ["Fir", "from", "14"],
        ["", "to", "22"],
        ["", "hours", "8"],
    ]


def test_a_full_stop_makes_no_other_name(tmp_path):
    rows = [["Date", "Night"], *zip(MARCH, ["Alder", "Birch", "Alder.", "Alder"], strict=False)]
    assert read_one(save(tmp_path / "a.csv", rows)).variables[0].labels == ("Alder", "Birch")


@pytest.mark.parametrize(
    "days",
    [
        [*range(1, 32)],
        [*range(2, 32), 1],
        [day for day in range(1, 30) if day % 7 not in (6, 0)],
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
        [*"MTWTFSS" * 2],
    ],
    ids=["a month", "into the next", "working days", "a week", "initials"],
)
@pytest.mark.parametrize("codes", ["EN", "12"])
@pytest.mark.parametrize("end", [0, -1])
def test_a_day_at_either_end_may_hold_only_figures(tmp_path, days, codes, end):
    roster = {name: (row * 2)[: len(days)] for name, row in cycling(*codes, "").items()}
    for k, row in enumerate(roster.values()):
        row[end] = "12" if k < 3 else ""
    assert (
        roster_of(read_one(save(tmp_path / "a.csv", grid(roster, days)), as_listed=True)) == roster
    )
