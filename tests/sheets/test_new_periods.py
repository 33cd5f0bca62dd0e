"""The sheet of a new period is right: its days, its title and what it carries over."""

import datetime as dt

import openpyxl
import pytest
from babel.dates import format_date

import unwritten
from tests.sheets.kit import MARCH, WEEK, grid, read_one, roster_of, rows_in, save
from tests.sheets.office import needs_office, resaved
from unwritten import InputError
from unwritten.formats.tables import column_letters, read_tables

LANGUAGES = [
    "de",
    "fr",
    "es",
    "pt",
    "pl",
    "ru",
    "uk",
    "el",
    "tr",
    "fi",
    "cs",
    "hu",
    "ro",
    "lt",
    "ar",
    "hi",
    "th",
    "zh",
    "ja",
    "ko",
]


def month(number, year=2027):
    days = (dt.date(year, number, 1) + dt.timedelta(k) for k in range(31))
    return [day for day in days if day.month == number]


def filled(days, names=WEEK):
    return [[name, *(WEEK[name] * 6)[: len(days)]] for name in names]


def blank(tmp_path, rows, **wish):
    unwritten.template(save(tmp_path / "a.csv", rows), **wish).save(tmp_path / "out.csv")
    return rows_in(tmp_path / "out.csv")


@pytest.mark.parametrize("language", LANGUAGES)
def test_days_and_months_in_many_languages(tmp_path, language):
    def headed(days):
        title = format_date(days[0], "y年M月" if language in "zh ja ko" else "LLLL y", language)
        names = [format_date(day, "ccc", language) for day in days]
        return [[title, *[""] * len(days)], ["", *names], ["", *(str(day.day) for day in days)]]

    rows = [*headed(month(3)), *filled(month(3))]
    assert list(read_one(save(tmp_path / "a.csv", rows)).dates) == month(3)
    assert blank(tmp_path, rows, next=True)[:3] == headed(month(4))


@pytest.mark.parametrize("above", [True, False])
def test_weekdays_in_words_that_no_language_has(tmp_path, above):
    words = ["Aon", "Bà", "Cri", "Ewa", "Kiy", "Rua", "Uro"]
    heads = [["", *(words[day.weekday()] for day in month(3))], ["Name", *range(1, 32)]]
    rows = [["March 2027"], *heads[:: 1 if above else -1], *filled(month(3))]
    assert blank(tmp_path, rows, next=True)[2 - above][1:] == [words[d.weekday()] for d in month(4)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Rota May 2027", "Rota June 2027"),
        ("Staff may swap shifts", None),
        ("Ask May Lee", None),
        ("Ward 3, May 2027 (you may swap)", "Ward 3, June 2027 (you may swap)"),
        ("Printed 12 May 2027", None),
        ("Training on 12 May 2027", None),
        ("Under the agreement of 2027", None),
        ("1 May 2027 to 31 May 2027", "1 June 2027 to 30 June 2027"),
        ("01/05/2027 - 31/05/2027", "01/06/2027 - 30/06/2027"),
        ("MAY", "JUNE"),
    ],
)
def test_only_the_period_is_renamed(tmp_path, old, new):
    rows = [["Ward 3"], [old], ["Name", *month(5)], *filled(month(5))]
    assert blank(tmp_path, rows, next=True)[1][0] == (new or old)


def test_december_is_followed_by_january_of_the_next_year(tmp_path):
    rows = [["Rota 2027", "", "December"], ["Name", *range(1, 32)], *filled(month(12))]
    assert blank(tmp_path, rows, next=True)[0][:3] == ["Rota 2028", "", "January"]


def test_day_numbers_start_again_with_the_month(tmp_path):
    rows = [["Name", 29, 30, 31, *range(1, 26)], *filled(range(28))]
    with pytest.raises(InputError, match=r"start at 29 in a month .* --start"):
        blank(tmp_path, rows, next=True)
    head = blank(tmp_path, rows, next=True, start="2027-03-29")[0]
    assert head[1:] == [*map(str, [*range(26, 31), *range(1, 24)])]


def test_a_month_of_working_days_less_a_holiday_is_followed_by_a_month(tmp_path):
    days = [day for day in month(1)[1:] if day.weekday() < 5]
    head = blank(tmp_path, [["Name", *days], *filled(days)], next=True)[0]
    assert head[1:] == [str(day) for day in month(2) if day.weekday() < 5]
    days = [day for day in month(3) if day.weekday() < 5 and day.day != 26]
    head = blank(tmp_path, [["Name", *days], *filled(days)], next=True)[0]
    assert head[1:] == [str(day) for day in month(4) if day.weekday() < 5]


def test_closed_days_are_off_in_the_rules_and_absent_from_the_sheet(tmp_path):
    days = [day for day in month(3)[:12] if day.weekday() < 5]
    path = save(tmp_path / "a.csv", [["Nurse", *days], *filled(days)])
    assert roster_of(read_one(path))["Birch"][4:8] == ["", "", "", "E"]
    assert len(read_one(path, as_listed=True).dates) == 10
    model = unwritten.Model.blank(path)
    assert not model.add('shift[0, 5] == "E"').solve(path, next=True)
    model.add('shift[0, 7] == "N"').solve(path, next=True).save(tmp_path / "out.csv")
    head, first, *_ = rows_in(tmp_path / "out.csv")
    assert (len(head), head[6], first[6]) == (11, "2027-03-22", "N")


def test_several_events_on_a_date_are_not_continued_by_guess(tmp_path):
    days = [MARCH[0], MARCH[3], MARCH[3], MARCH[6]]
    rows = [
        ["Date", "Sound", "Slides"],
        *zip(days, WEEK, ["Fir", "Gum", "Oak", "Yew"], strict=True),
    ]
    with pytest.raises(InputError, match="several events on one date"):
        blank(tmp_path, rows, next=True)


def year_so_far(path, months):
    """Each month has its shifts and, but for the first, a running total. February is reordered."""
    sheets, last = {}, None
    for number in range(1, months + 1):
        days, names = month(number), list(WEEK)[:: -1 if number == 2 else 1]
        end, own, running = (column_letters(len(days) + k) for k in range(3))
        rows = [["Nurse", *days, "Shifts", *["So far"] * bool(last)]]
        for r, row in enumerate(filled(days, names), 2):
            rows.append([*row, f"=COUNTA(B{r}:{end}{r})"])
            if last:
                rows[-1].append(f"={last[0]}{last[1].index(row[0]) + 2}+{own}{r}")
        sheets[f"{days[0]:%B}"] = rows
        last = f"{days[0]:%B}!{running if last else own}", names
    return save(path, None, **sheets)


@needs_office
def test_a_running_total_reads_the_month_before(tmp_path):
    paths = [year_so_far(tmp_path / f"{months}.xlsx", months) for months in (2, 3)]
    model = unwritten.Model.blank(paths[0]).add('all(shift[n, 0] == "E" for n in nurse)')
    outs = [
        model.solve(path, next=True, people="Alder, Fir, Cedar, Elm, Gum").save(f"{path}.xlsx")[0]
        for path in paths
    ]
    assert openpyxl.load_workbook(outs[1])["April"]["AG2"].value == "=March!AH2+AF2"
    for out in resaved("xlsx", *outs):
        months = [roster_of(instance) for instance in unwritten.read(out)]
        totals = {row[0]: row[-1] for row in read_tables(out)[-1].rows[1:]}
        assert totals == {
            name: sum(bool(code) for roster in months for code in roster.get(name, ()))
            for name in months[-1]
        }


def test_blocks_that_do_not_fit_become_a_grid_beside_the_other_sheets(tmp_path):
    blocks = [*(row[:5] for row in grid()), [], *([row[0], *row[5:]] for row in grid())]
    path = save(tmp_path / "a.xlsx", None, March=blocks, Notes=[["keep"]])
    unwritten.template(path, period="2027-04").save(tmp_path / "out.xlsx")
    march, april, notes = read_tables(tmp_path / "out.xlsx")
    assert (march.rows, april.sheet, notes.rows) == (read_tables(path)[0].rows, "April", [["keep"]])
    assert list(read_one(tmp_path / "out.xlsx", sheet="April").dates) == month(4)


def sheet_after(tmp_path, rows, tab="Plan", **wish):
    template = unwritten.template(save(tmp_path / "a.xlsx", None, **{tab: rows}), **wish)
    return read_tables(template.save(tmp_path / "out.xlsx"))[-1], str(template)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Dec 26", "Jan 27"),
        ("Dec26", "Jan27"),
        ("Rota December-26", "Rota January-27"),
        ("26-12", "27-01"),
        ("12.2026", "01.2027"),
        ("December 2026-27", "January 2026-27"),
    ],
)
def test_other_ways_to_name_a_month(tmp_path, old, new):
    rows = [[old], ["Name", *month(12, 2026)], *filled(month(12))]
    table, _ = sheet_after(tmp_path, rows, old, next=True)
    assert (table.sheet, table.rows[0][0]) == (new, new)


def test_a_short_year_dates_a_month(tmp_path):
    rows = [["Rota Dec 26"], ["Name", *range(1, 32)], *filled(month(12))]
    assert list(read_one(save(tmp_path / "a.csv", rows)).dates) == month(12, 2026)
    for title in ("Rota December 1 - December 31", "Rota December 31"):
        assert not read_one(save(tmp_path / "a.csv", [[title], *rows[1:]])).dates


def test_a_title_and_a_name_that_disagree_stop_the_reading(tmp_path):
    rows = [["March 2027"], ["Name", *range(1, 32)], *filled(month(3))]
    path = save(tmp_path / "a.xlsx", None, **{"May 2027": rows})
    with pytest.raises(InputError, match="2027-03-01 by its title, but on 2027-05-01 by its name"):
        read_one(path)
    assert list(read_one(path, start="2027-05-01").dates) == month(5)


@pytest.mark.parametrize("heads", [range(1, 32), month(4) + month(5)[:1]], ids=["numbers", "dates"])
@pytest.mark.parametrize("new", [2, 5, 6])
def test_a_form_with_room_for_31_days(tmp_path, heads, new):
    rows = [["April 2027"], ["Name", *heads, "Grade"], *([*r, "", "A"] for r in filled(month(4)))]
    assert list(read_one(save(tmp_path / "a.csv", rows)).dates) == month(4)
    table, _ = sheet_after(tmp_path, rows, period=f"2027-{new:02}")
    assert table.rows[2] == ["Alder", *"?" * len(month(new)), "A"]
    assert list(read_one(tmp_path / "out.xlsx").dates) == month(new)


def test_months_and_weeks_stand_over_their_new_days(tmp_path):
    days = [dt.date(2026, 12, 21) + dt.timedelta(k) for k in range(28)]
    rows = [
        ["Plan 21.12. - 17.01.2027"],
        ["", "December", *[""] * 10, "January"],
        ["", *(f"W{day.isocalendar().week}" * (day.weekday() == 0) for day in days)],
        ["Name", *(f"{day:%d.%m.}" for day in days)],
        *filled(days),
    ]
    table, _ = sheet_after(tmp_path, rows, next=True)
    assert [{c: cell for c, cell in enumerate(row) if cell} for row in table.rows[:3]] == [
        {0: "Plan 18.01. - 14.02.2027"},
        {1: "January", 15: "February"},
        {1: "W3", 8: "W4", 15: "W5", 22: "W6"},
    ]


def test_what_was_about_the_old_days_is_left_out_and_named(tmp_path):
    remarks = ["sick 3-5 Dec", "no nights from 15 Dec", "joined 1 Dec 2019", ""]
    people = [[*row, remark] for row, remark in zip(filled(month(12)), remarks, strict=True)]
    rows = [["Ward 3"], [*[""] * 25, "Christmas"], ["Name", *month(12), "Remarks"], *people]
    table, said = sheet_after(tmp_path, rows, next=True)
    assert (table.rows[0][0], set(table.rows[1])) == ("Ward 3", {""})
    assert [row[-1] for row in table.rows[3:]] == ["", *remarks[1:]]
    assert '"Christmas", "sick 3-5 Dec"' in said


def test_the_printed_header_names_the_new_month_and_a_hidden_person_is_named(tmp_path):
    path = save(tmp_path / "a.xlsx", [["Name", *month(3)], *filled(month(3))])
    book = openpyxl.load_workbook(path)
    book.active.oddHeader.center.text = "March 2027"
    book.active.row_dimensions[3].hidden = True
    book.save(path)
    template = unwritten.template(path, next=True)
    sheet = openpyxl.load_workbook(template.save(tmp_path / "out.xlsx")).active
    assert sheet.oddHeader.center.text == "April 2027"
    assert "no shifts for Birch" in str(template)


@pytest.mark.parametrize("explained", [True, False])
def test_a_total_on_the_line_of_hours_is_not_kept(tmp_path, explained):
    hours, rows = {"E": 8, "L": 7, "N": 10, "": ""}, [["Name", "", *MARCH, "Sum"]]
    for k in range(8):
        codes = ["ELN"[(k * d + d // 3) % 3] * bool((k + d) % (3 + k % 4)) for d in range(7)]
        total = sum(hours[code] or 0 for code in codes) + (0 if explained else k**3 % 11)
        rows += [[f"Nurse {k}", "Shift", *codes], ["", "Hours", *map(hours.get, codes), total]]
    path = save(tmp_path / "a.csv", rows)
    rule = 'all(shift[n, d] == "N" for n in person for d in day)'
    unwritten.Model.blank(path).add(rule).solve(path, next=True).save(tmp_path / "out.csv")
    assert {row[-1] for row in rows_in(tmp_path / "out.csv")[2::2]} == {"70" if explained else ""}
