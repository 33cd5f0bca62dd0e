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


def test_the_past_months_and_the_new_one_keep_the_true_rules(demo):
    months = unwritten.read(demo[0] / "april.xlsx")
    assert [len(roster_of(month)) for month in months] == [10, 10, 10, 12]
    limits = {nurse.name: nurse for nurse in ward.STAFF + ward.NEWCOMERS}
    rows = {name: [] for name in limits}
    for month in months:
        roster = roster_of(month)
        for weekday, *codes in zip(weekdays_of(month), *roster.values(), strict=True):
            assert "".join(sorted(codes)) == ("EELLN" if weekday[0] == "S" else "EEELLN")
        for name, row in roster.items():
            assert 0 < sum(map(bool, row)) <= limits[name].most_shifts
            assert row.count("N") <= limits[name].most_nights
            rows[name] += row
    for row in rows.values():
        assert not {*pairwise(row)} & {("N", "E"), ("N", "L"), ("L", "E")}
        runs = [len(list(days)) * working for working, days in groupby(map(bool, row))]
        assert max(runs) <= 5 and 1 not in runs[1:-1]


def test_the_demo_takes_no_folder_that_is_in_use(tmp_path):
    with chdir(tmp_path):
        assert [fresh_folder(None).name for _ in "12"] == ["unwritten-demo", "unwritten-demo-2"]
    assert run(["demo", str(tmp_path)]) == 2
