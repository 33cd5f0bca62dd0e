"""What `learn` makes of rosters that people made."""

import json
import random

import pytest

import unwritten
from benchmarks.teams import DAYS
from benchmarks.wards import TEAMS, write_month
from tests.usual.kit import dates, english, write


def test_holidays_are_exceptions_to_the_cover_and_are_named(ward):
    usual = {one["english"]: one["evidence"] for one in ward.model.to_dict()["usual"]}
    evidence = usual["Each weekday has exactly 3 nurses on E."]
    assert evidence["broken"] == 5 and evidence["exceptions"][:2] == ("Fri 1 Jan", "Wed 6 Jan")


def test_a_rule_that_was_never_bent_is_hard_beside_one_that_was(ward):
    learned = ward.model.to_dict()
    assert "No nurse works E or L the day after N." in english(learned["rules"])
    assert "No nurse works E the day after L." in english(learned["usual"])


def test_the_page_names_who_differs(ward):
    page = " ".join(str(ward.model).split())
    assert "Cedar never N." in page and "never on Wednesdays" in page
    assert "Birch" not in page.partition("Who differs")[2]


def test_a_model_holds_nobodys_absences(ward, tmp_path):
    away = ward.roster | {"Poplar": ["AL"] * len(DAYS)}
    months = [write_month(tmp_path / f"{m}.csv", away, DAYS, m) for m in (1, 2, 3)]
    unwritten.learn(months).save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())
    assert "Poplar" not in json.dumps(saved) and '"AL"' not in json.dumps(saved["levels"])


def test_a_model_opens_as_it_was_saved(ward, tmp_path):
    ward.model.save(tmp_path / "model.json")
    assert unwritten.load(tmp_path / "model.json").theory.levels == ward.model.theory.levels


def test_codes_that_share_a_cover(tmp_path):
    rng, days = random.Random(0), dates(56)
    columns = [
        rng.sample([rng.choice("AB"), rng.choice("AB"), *"E" * rng.randint(1, 3), *[""] * 4][:7], 7)
        for _ in days
    ]
    roster = {f"Nurse {k}": row for k, row in enumerate(zip(*columns, strict=True))}
    model = unwritten.learn(write(tmp_path / "a.csv", roster | {"Ash": ["AL"] * 56}, days))
    assert "Each day has exactly 2 nurses on A or B." in [rule.english for rule in model.rules]


def test_shares_are_of_the_days_that_somebody_is_available(tmp_path):
    week, leave = [*"EEEEE", "", ""], [*["AL"] * 5, "", ""]
    roster = {"Ash": week * 8, "Elm": week * 3 + leave * 4 + week}
    ash, elm = unwritten.learn(write(tmp_path / "a.csv", roster, dates(56))).theory.levels.lines
    assert elm.duties["E"] == pytest.approx(ash.duties["E"], abs=0.06)


def test_recent_months_say_more(tmp_path):
    roster = {"Ash": ["E", "E", ""] * 30 + ["L", "L", ""] * 30, "Elm": ["AL", *"EL", ""] * 45}
    ash, _ = unwritten.learn(write(tmp_path / "a.csv", roster, dates(180))).theory.levels.lines
    assert 1.5 < ash.duties["L"] / ash.duties["E"] < 3


def test_a_rolling_rota_is_found_and_a_planner_without_one_has_none(ward, tmp_path):
    roster = TEAMS["rolling rota"](DAYS, 0)
    model = unwritten.learn(
        [write_month(tmp_path / f"{m}.csv", roster, DAYS, m) for m in (1, 2, 3)]
    )
    assert {line.cycle for line in model.theory.levels.lines} == {42}
    assert {line.cycle for line in ward.model.theory.levels.lines} == {0}


@pytest.mark.parametrize("seed", range(5))
def test_a_roster_of_chance_has_no_rules(tmp_path, seed):
    rng = random.Random(seed)
    roster = {f"Nurse {k}": rng.choices(["E", "L", "N", "", ""], k=84) for k in range(12)}
    model = unwritten.learn(write(tmp_path / "a.csv", roster | {"Ash": ["AL"] * 84}, dates(84)))
    assert not model.rules and not model.theory.usual


def test_friday_is_not_next_to_monday(tmp_path):
    rng, days = random.Random(0), [day for day in dates(84) if day.weekday() < 5]
    roster = {f"Nurse {k}": [] for k in range(8)}
    for row in roster.values():
        for day in days:
            tired = row[-1:] == ["N"] and day.weekday()
            row.append("" if tired else rng.choice("ELN"))
    path = write(tmp_path / "a.csv", roster | {"Ash": ["AL"] * len(days)}, days)
    assert "No nurse works the day after N." in [r.english for r in unwritten.learn(path).rules]
