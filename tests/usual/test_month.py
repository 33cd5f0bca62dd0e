"""Holidays, start dates, clock times, requests and replanning, on small simulated teams."""

import datetime as dt
import random

import pytest

import unwritten
from tests.usual.kit import rows, write
from unwritten.errors import InputError

NAMES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Oak", "Yew"]
DAYS = [dt.date(2027, 1, 4) + dt.timedelta(k) for k in range(112)]
PAST, NEXT = DAYS[:84], DAYS[84:]


def shop(days, closed=(), codes="EELL", may=lambda name, day, code, before: True):
    """Each open day's codes go to people drawn at random."""
    rng, roster = random.Random(1), {name: [] for name in NAMES}
    for day in days:
        while True:
            drawn = dict(zip(rng.sample(NAMES, 8), "" if day in closed else codes, strict=False))
            if all(may(n, day, c, [*roster[n], ""][len(roster[n]) - 1]) for n, c in drawn.items()):
                break
        for name in NAMES:
            roster[name].append(drawn.get(name, "off"))
    return roster


def table(path, *lines):
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("way", ["region", "file", "side table"])
def test_closed_holidays_stay_closed(tmp_path, way):
    days = [dt.date(2027, 1, 1) + dt.timedelta(k) for k in range(151)]
    closed = [dt.date(2027, *day) for day in [(1, 1), (1, 6), (3, 26), (3, 29), (5, 1), (5, 6)]]
    listed = table(tmp_path / "days.csv", "date,holiday", *(f"{day},yes" for day in closed))
    given = {"region": {"holidays": "DE-BY"}, "file": {"holidays": listed}}.get(
        way, {"data": listed}
    )
    past = write(tmp_path / "past.csv", shop(days[:120], closed), days[:120])
    model = unwritten.learn(past, **given)
    assert "No nurse works on a holiday." in str(model)
    assert "Each day has exactly 2 nurses on E, holidays aside." in str(model)
    planned = rows(model.solve(past, period="2027-05", **({} if way == "region" else given)))
    at_work = [sum(row[day] in ("E", "L") for row in planned.values()) for day in range(7)]
    assert at_work == [0, 4, 4, 4, 4, 0, 4]


def test_an_unknown_region_and_a_missing_amount_are_refused(tmp_path):
    past = write(tmp_path / "past.csv", shop(PAST), PAST)
    with pytest.raises(InputError, match="knows no region XX-Y"):
        unwritten.read(past, holidays="XX-Y")
    with pytest.raises(InputError, match='no row for "Tue 5 Jan"'):
        unwritten.read(past, data=table(tmp_path / "d.csv", "date,demand", "2027-01-04,3"))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [(["2027-01-06", "26 Jan"], "A2 holds no date"), (["2027-01-06,2027-01-08"], "each holiday")],
)
def test_no_holiday_is_lost(tmp_path, lines, cause):
    past = write(tmp_path / "past.csv", shop(PAST), PAST)
    with pytest.raises(InputError, match=cause):
        unwritten.read(past, holidays=table(tmp_path / "days.csv", *lines))


def test_from_and_to_are_not_taken_for_employment(tmp_path):
    leave = table(tmp_path / "l.csv", "name,from,to", *(f"{n},{DAYS[3]},{DAYS[9]}" for n in NAMES))
    [instance] = unwritten.read(write(tmp_path / "past.csv", shop(PAST), PAST), data=leave)
    assert "employed" not in instance.parameters
    assert any("from and to" in note for note in instance.notes)


def test_nobody_is_planned_before_their_start_or_after_their_end(tmp_path):
    dates = {"Oak": (DAYS[40], ""), "Yew": (DAYS[98], ""), "Ash": ("", DAYS[90])}
    lines = ("{1},{0},{2}".format(name, *dates.get(name, ("", ""))) for name in NAMES)
    staff = table(tmp_path / "staff.csv", "start date,name,end date", *lines)
    roster = shop(PAST, may=lambda name, day, *_: day >= (dates.get(name, [""])[0] or day))
    past = write(tmp_path / "past.csv", roster, PAST)
    model = unwritten.learn(past, data=staff)
    planned = rows(model.solve(past, period=f"{NEXT[0]}..{NEXT[-1]}", data=staff))
    assert {*planned["Yew"][:14], *planned["Ash"][7:]}.isdisjoint("EL")
    assert not {*planned["Yew"][14:]}.isdisjoint("EL")
    roster["Oak"][3] = "E"
    found = model.check(write(tmp_path / "draft.csv", roster, PAST), data=staff).violations
    assert any("before their start date" in str(violation) for violation in found)


def test_rest_is_learned_in_hours_from_the_codes(tmp_path):
    codes = ["6-14", "6-14", "9-17", "14-22", "14-22"]
    roster = shop(PAST, codes=codes, may=lambda *a: (a[3], a[2]) != ("14-22", "6-14"))
    roster["Ash"][-1] = "AL"
    model = unwritten.learn(write(tmp_path / "past.csv", roster, PAST))
    assert "At least 11 hours lie between shifts." in str(model)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    roster = shop(PAST, may=lambda name, day, code, before: (before, code) != ("L", "E"))
    roster[next(name for name in NAMES if roster[name][9] == "off")][9] = "AL"
    return unwritten.learn(write(tmp_path_factory.mktemp("shop") / "past.csv", roster, PAST))


def test_requests_are_met_and_refused_wishes_are_explained(model, tmp_path):
    blank = {name: ["?"] * 28 for name in NAMES}
    blank["Ash"][:3] = "L", "wish E", "Not E or L"
    blank["Elm"][:4] = "E or L", "wish off", "wish not E", "wish L"
    answer = model.solve(write(tmp_path / "blank.csv", blank, NEXT))
    ash, elm = (rows(answer)[name] for name in ("Ash", "Elm"))
    assert ash[1] != "E" and ash[2] not in ("E", "L")
    assert elm[0] in ("E", "L") and elm[1] not in ("E", "L") and elm[2] != "E" and elm[3] == "L"
    [note] = [note for note in answer.notes if "Refused" in note]
    assert "Ash" in note and "No nurse works E the day after L." in note


@pytest.fixture
def draft(model, tmp_path):
    blank = write(tmp_path / "blank.csv", {name: ["?"] * 28 for name in NAMES}, NEXT)
    roster = rows(model.solve(blank))
    roster[next(name for name in NAMES if roster[name][20] == "E")][20:23] = ["AL"] * 3
    return roster


def changed(model, path, draft, **options):
    answer = model.repair(write(path / "draft.csv", draft, NEXT), **options)
    new = rows(answer)
    return answer, {(n, d) for n in NAMES for d in range(28) if new[n][d] != draft[n][d]}


def test_repair_starts_where_an_absence_does_and_keeps_locked_lines(model, tmp_path, draft):
    answer, cells = changed(model, tmp_path, draft)
    assert min(day for _, day in cells) == 20
    assert any("No day before" in note for note in answer.notes)
    locked = min(cells)[0]
    assert locked not in dict(changed(model, tmp_path, draft, lock=locked.upper())[1])
    with pytest.raises(InputError, match="Did you mean Hazel"):
        changed(model, tmp_path, draft, lock="Hazle")


def test_repair_fills_a_cover_that_is_only_usual(model, tmp_path, draft):
    lenient = model.edit(add="Usually, each day has exactly 2 nurses on E.")
    assert len(lenient.rules) == len(model.rules) - 1
    answer, cells = changed(lenient, tmp_path, draft)
    assert min(day for _, day in cells) == 20
    assert [row[20] for row in rows(answer).values()].count("E") == 2


def test_what_is_broken_in_the_past_stays(model, tmp_path, draft):
    draft[next(name for name in NAMES if draft[name][2] == "L")][2] = ""
    answer, cells = changed(model, tmp_path, draft, from_=NEXT[10])
    assert min(day for _, day in cells) >= 10
    assert any("days that may not change" in note for note in answer.notes)
    assert any(day == 2 for _, day in changed(model, tmp_path, draft)[1])


def test_a_new_rule_may_use_a_new_side_table(model, tmp_path):
    staff = table(tmp_path / "staff.csv", "name,most", *(f"{name},3" for name in NAMES))
    text = "Nobody works more than their most in a week."
    assert "most[n]" in str(model.edit(add=text, data=staff))


@pytest.mark.parametrize(("code", "is_leave"), [("LV", True), ("V", False)])
def test_leave_by_the_week_is_told_from_a_weekday_shift(tmp_path, code, is_leave):
    roster = shop(PAST)
    weeks = [("Ash", 1), ("Elm", 1), ("Oak", 5), ("Yew", 8), ("Fir", 8)]
    for name, week in weeks if is_leave else [(NAMES[k % 8], k) for k in range(12)]:
        roster[name][7 * week : 7 * week + 7] = [*[code] * 5, "off", "off"]
    [instance] = unwritten.read(write(tmp_path / "past.csv", roster, PAST))
    assert (code in instance.variables[0].inputs) == is_leave


def test_two_shifts_in_a_day_come_back_in_two_rows(tmp_path):
    rng = random.Random(0)
    duties = [f"{day},{rng.choice(NAMES[:4])},{shift}" for day in PAST for shift in ("AM", "PM")]
    past = table(tmp_path / "past.csv", "Date,Person,Shift", *duties)
    answer = unwritten.learn(past).solve(past, period=f"{NEXT[0]}..{NEXT[-1]}")
    assert "AM+PM" in answer[0]["shift"]
    answer.save(tmp_path / "next.csv")
    shifts = [line.split(",")[2] for line in (tmp_path / "next.csv").read_text().splitlines()[1:]]
    assert sorted(shifts) == ["AM"] * 28 + ["PM"] * 28
