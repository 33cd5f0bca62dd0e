"""The demo tells its story."""

import re
from contextlib import chdir
from itertools import groupby, pairwise

import unwritten
from tests.sheets.kit import roster_of, weekdays_of
from unwritten.cli import run
from unwritten.demo import fresh_folder, ward


def test_the_story(demo):
    _, printed = demo
    learned, checked = printed.split("$ unwritten check")[:2]
    assert "the day after N" in learned and "the day after N" in checked
    assert len(re.search(r"queen = ([\d ]+)", printed)[1].split()) == 24


def test_the_new_month_keeps_the_true_rules_and_has_no_leave(demo):
    *_, march, april = months = unwritten.read(demo[0] / "april.xlsx")
    assert [len(roster_of(month)) for month in months] == [10, 10, 10, 12]
    assert any("AL" in row for month in months[:3] for row in roster_of(month).values())
    limits = {nurse.name: nurse for nurse in ward.STAFF + ward.NEWCOMERS}
    roster, weekdays = roster_of(april), weekdays_of(april)
    for weekday, *codes in zip(weekdays, *roster.values(), strict=True):
        assert "".join(sorted(codes)) == ("ELN" if weekday[0] == "S" else "EEELN")
    assert not any(code for code, day in zip(roster["Elm"], weekdays, strict=True) if day == "Wed")
    for name, row in roster.items():
        assert 0 < sum(map(bool, row)) <= limits[name].most_shifts
        assert row.count("N") <= limits[name].most_nights
        row = [code.replace("AL", "") for code in roster_of(march).get(name, [])[-1:]] + row
        assert not {*pairwise(row)} & {("N", "E"), ("N", "L"), ("L", "E")}
        assert max(len(list(days)) * working for working, days in groupby(map(bool, row))) <= 5


def test_the_demo_takes_no_folder_that_is_in_use(tmp_path):
    with chdir(tmp_path):
        assert [fresh_folder(None).name for _ in "12"] == ["unwritten-demo", "unwritten-demo-2"]
    assert run(["demo", str(tmp_path)]) == 2
