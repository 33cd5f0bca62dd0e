"""Months that a planner would put on the wall."""

import datetime as dt
from itertools import pairwise

import numpy as np
import openpyxl
import pytest

import unwritten
from benchmarks.teams import DAYS, SPLIT, trial
from benchmarks.wards import RULES, TEAMS, write_month
from tests.usual.kit import APRIL, dates, rows, write


@pytest.mark.parametrize("team", ["long shifts", "clinic", "short of staff"])
def test_a_plan_is_as_like_the_past_as_the_planners_own_month(tmp_path, team):
    short, *_ = trial(tmp_path, team, seed=0)
    assert short == []


def test_rules_with_exceptions_are_kept_and_leave_stays_as_it_was(ward, planned):
    roster = rows(planned)
    for day, codes in zip(APRIL, zip(*roster.values(), strict=True), strict=True):
        assert codes.count("E") == (3 if day.weekday() < 5 else 1)
    for name, row in roster.items():
        assert ("L", "E") not in pairwise(ward.roster[name][SPLIT - 1 : SPLIT] + row)
        assert [c == "AL" for c in row] == [c == "AL" for c in ward.roster[name][SPLIT:]]
    assert "N" not in roster["Cedar"] + roster["Maple"]


def test_an_answer_comes_beside_the_past(planned):
    figures = planned.to_dict()["comparisons"][0]
    assert figures["cover"]["E"]["weekdays"] == {"found": 3, "usual": 3}
    assert figures["people"]["Oak"]["nights"]["found"] == rows(planned)["Oak"].count("N")
    assert "weekend days" in planned.summary() and "weekend days" in planned.to_html()


def test_a_seed_repeats_itself_and_several_answers_differ(ward):
    asked = {"period": "2027-04-01..2027-04-10", "seed": 3}
    one, other = ward.model.solve(ward.past[-1], n=2, **asked)
    assert (one["shift"] == ward.model.solve(ward.past[-1], **asked)[0]["shift"]).all()
    assert (one["shift"] != other["shift"]).sum() >= (one["shift"] != "off").sum() / 2


def test_a_rotation_goes_on_from_the_model_alone(tmp_path):
    roster = TEAMS["rolling rota"](DAYS, 1)
    model = unwritten.learn(
        [write_month(tmp_path / f"{m}.csv", roster, DAYS, m) for m in (1, 2, 3)]
    )
    found = model.solve(write_month(tmp_path / "blank.csv", roster, DAYS, 4, blank=True))
    real = np.array([*roster.values()])[:, SPLIT:]
    assert (np.array([*rows(found).values()]) == real)[real != ""].mean() > 0.85


def test_a_new_code_in_a_template_is_absence_and_the_weekend_inside_leave_is_free(ward, tmp_path):
    roster = {name: ["?"] * 14 for name in ward.roster}
    roster["Oak"] = [*["Course"] * 5, "?", "?", *["Course"] * 5, "?", "?"]
    found = ward.model.solve(write(tmp_path / "a.csv", roster, dates(14, dt.date(2027, 4, 5))))
    assert found and rows(found)["Oak"][:12] == [""] * 12
    assert any("Course" in note for note in found.notes)


def test_a_newcomer_is_like_the_others_of_their_grade(ward, tmp_path):
    grades = {name: "day" if name in ("Cedar", "Maple") else "any" for name in ward.roster}
    staff = write(
        tmp_path / "staff.csv", {n: [g] for n, g in (grades | {"Yew": "day"}).items()}, ["grade"]
    )
    model = unwritten.learn(ward.past, data=staff)
    found = model.solve(ward.past[-1], next=True, people=staff, data=staff)
    assert "E" in rows(found)["Yew"] and "N" not in rows(found)["Yew"]


def test_hours_count_where_a_table_gives_them(ward, tmp_path):
    shifts = tmp_path / "shifts.csv"
    shifts.write_text("code,hours\nE,7.5\nL,7.5\nN,12\n")
    found = unwritten.learn(ward.past, data=shifts).solve(ward.blank, data=shifts)
    hours = [row["hours"] for row in found.to_dict()["comparisons"][0]["people"].values()]
    assert all(abs(one["found"] - one["usual"]) < 24 for one in hours)


def test_turns_of_a_week_stay_whole_in_a_grid_of_names(tmp_path):
    people, days = ["Ash", "Elm", "Fir", "Oak", "Yew"], dates(84)
    lines = [[day, people[k // 7 % 5], people[(k // 7 + 2) % 5]] for k, day in enumerate(days)]
    for k in (9, 30, 51):
        lines[k][2] = lines[k][1]
    path = tmp_path / "a.csv"
    path.write_text(
        "\n".join(",".join(map(str, row)) for row in [["Date", "First", "Backup"], *lines])
    )
    first, backup = (
        unwritten.learn(path).solve(path, period="2027-05-24..2027-06-20")[0]["person"].T
    )
    assert (first != backup).all() and (first[1:] != first[:-1]).sum() == 3


def test_cp_sat_proves_what_annealing_cannot_find(ward, tmp_path):
    roster = {name: ["?", "AL" if k else "?", "?"] for k, name in enumerate(ward.roster)}
    found = ward.model.solve(write(tmp_path / "a.csv", roster, APRIL[:3]))
    assert found.status == "infeasible" and found.conflict.rules


def test_repair_chooses_the_usual_one_among_the_fewest_changes(ward, planned, tmp_path):
    roster = rows(planned)
    name, day = next(
        (name, day)
        for name, row in roster.items()
        for day in range(3, 27)
        if row[day - 2 : day + 2] == ["N", "N", "", ""] and row[day + 2] == ""
    )
    roster[name][day] = "E"
    for seed in range(3):
        found = ward.model.repair(write(tmp_path / "a.csv", roster, APRIL), seed=seed)
        assert rows(found) == rows(planned)


def workbook(path, first, second):
    book = openpyxl.Workbook()
    for title, days, row in (("March", dates(31), first), ("April", APRIL, second)):
        sheet = book.create_sheet(title)
        sheet.append(["nurse", *days])
        sheet.append(["Ash", *row])
        sheet.append(["Elm", *["N", None] * 16][: len(days) + 1])
    book.remove(book.active)
    book.save(path)
    return path


@pytest.mark.parametrize("sheet", [None, "April"])
def test_the_months_of_one_workbook_follow_on(tmp_path, sheet):
    path = workbook(tmp_path / "a.xlsx", [None] * 30 + ["N"], ["E"] + [None] * 29)
    rule = RULES[4].replace('not in ("E", "L")', '!= "E"')
    model = unwritten.Model.blank(path).add(rule)
    assert not model.check(path, sheet=sheet) and model.check(path, sheet=sheet, alone=True)
    workbook(path, [None] * 30 + ["N"], ["?"] + [None] * 29)
    assert not model.add('shift[0, 0] == "E"').solve(path, sheet=sheet)


def test_a_week_across_two_months_is_one_week(tmp_path):
    # The week runs from Monday 29 March to Sunday 4 April.
    path = workbook(tmp_path / "a.xlsx", [None] * 28 + [*"EEE"], [None, *"EE"] + [None] * 27)
    weekly = (
        'all(count(shift[n, d] == "E" for d in day if week[d] == w) <= {} '
        "for n in nurse for w in values(week))"
    )
    blank = unwritten.Model.blank(path)
    assert blank.add(weekly.format(5)).check(path) and not blank.add(weekly.format(4)).check(path)


def test_nothing_carries_over_days_that_are_missing(tmp_path):
    before = write(tmp_path / "a.csv", {"Ash": [*"EEEEEEN"], "Elm": [""] * 7}, dates(7))
    later = write(tmp_path / "b.csv", {"Ash": [*"EEEEEEE"], "Elm": [""] * 7}, APRIL[:7])
    model = unwritten.Model.blank(before).add(
        'all(longest_run(shift[n, d] != "off" for d in day) <= 7 for n in nurse)'
    )
    checked = model.check(later, after=before)
    assert checked and "no run or succession carries over" in checked.notes[-1]
