"""Runs and successions carry over from the period before. Totals do not."""

from dataclasses import replace
from itertools import product

import pytest

from tests.solving.kit import model_of, numbers, partly, rows_of, ward
from unwritten import InputError, Model
from unwritten.cli import run

REST = (
    'all(shift[n, d] != "N" or shift[n, d + 1] != "D" for n in nurse for d in range(len(day) - 1))'
)
SLIDING = [
    REST,
    'all(longest_run(shift[n, d] != "off" for d in day) <= 3 for n in nurse)',
    'all(shortest_run(shift[n, d] == "off" for d in day) >= 2 for n in nurse)',
    'all(count(shift[n, d + k] == "N" for k in range(3)) <= 2 '
    "for n in nurse for d in range(len(day) - 2))",
]


@pytest.mark.parametrize("past", ["--DN", "-DDD", "DDD-", "--NN"])
def test_the_answers_are_those_that_are_valid_end_to_end(past):
    sheet = ward(Ash="???")
    model = model_of(sheet, *SLIDING)
    rows = map("".join, product("-DN", repeat=3))
    expected = {row for row in rows if model.check(ward(Ash=past + row)).valid}
    found = model.solve(sheet, after=ward(Ash=past), n=27)
    assert {rows_of(answer)[0] for answer in found} == expected
    rows = map("".join, product("-DN", repeat=3))
    assert {row for row in rows if model.check(ward(Ash=row), after=ward(Ash=past))} == expected


def test_check_reports_a_run_over_the_boundary_once():
    sheet = ward(Ash="DDDD-DDDD")
    check = model_of(sheet, SLIDING[1]).check(sheet, after=ward(Ash="-NN"))
    across, within = check.violations
    assert [cell.index[1] for cell in across.cells] == [0, 1, 2, 3]
    assert across.detail.startswith("after N, N in ") and not within.detail
    assert [cell.index[1] for cell in within.cells] == [5, 6, 7, 8]
    assert "after N, N" in check.to_html()


def test_check_skips_open_cells_and_newcomers_at_the_boundary():
    sheet = ward(Ash="?D", Fir="DD")
    check = model_of(sheet, REST).check(sheet, after=ward(Ash="-N", Elm="NN"))
    assert check.valid is None and check[0].skipped == 2
    assert "Nothing carries over for Fir" in check.notes[0]


def test_the_check_command_takes_the_period_before(tmp_path, capsys):
    before, now, model = (tmp_path / name for name in ("a.csv", "b.csv", "model.json"))
    before.write_text("nurse,2027-03-01,2027-03-02,2027-03-03\nAnn,D,,N\nBo,N,,D\n")
    now.write_text("nurse,2027-03-04,2027-03-05,2027-03-06\nAnn,D,N,\nBo,N,,D\n")
    Model.blank(now).add(REST).save(model)
    assert run(["check", str(model), str(now)]) == 0
    assert run(["check", str(model), str(now), "--after", str(before)]) == 1
    assert f"after N in {before}: B2 (Ann" in " ".join(capsys.readouterr().out.split())


def test_totals_start_anew():
    sheet = ward(Ash="???")
    model = model_of(sheet, 'all(count(shift[n, d] == "N" for d in day) == 3 for n in nurse)')
    found = model.solve(sheet, after=ward(Ash="NNN"))
    assert rows_of(found[0]) == ["NNN"] and "changes nothing" in found.notes[0]


def test_people_are_matched_by_name():
    sheet, before = ward(Fir="??", Bay="??", Ash="??"), ward(ASH="-N", Elm="NN", Bay="N-")
    days = 'count(shift[n, d] == "D" for n in nurse for d in day)'
    found = model_of(sheet, REST, prefer={days: 1}).solve(sheet, after=before)
    assert rows_of(found[0]) == ["DD", "DD", "-D"]
    assert "Nothing carries over for Fir" in found.notes[0]


def test_a_breach_over_the_boundary_is_explained_and_repaired():
    sheet, before = ward(Ash="D-D"), ward(Ash="--N")
    model = model_of(sheet, REST)
    found = model.solve(sheet, after=before)
    assert found.outcome.conflict.cells == (0,) and "reach over" in found.notes[0]
    assert [change.cell for change in model.repair(sheet, after=before).outcome.changes] == [0]


def test_a_period_of_another_shape_is_refused():
    instance = numbers((2, 2), 0, 1)
    before = replace(numbers((3, 3), 0, 1), solutions=partly([0] * 9))
    with pytest.raises(InputError, match="cannot follow"):
        model_of(instance).solve(instance, after=before)
