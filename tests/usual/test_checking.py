"""What is unusual in a draft, and changes to what is usual."""

import pytest

import unwritten
from tests.usual.kit import APRIL, english, rows, write
from unwritten.errors import InputError


@pytest.fixture
def remarks(ward, planned, tmp_path):
    """What is unusual once some cells of a good month are changed. No rule stands in the way."""
    model = ward.model.drop(*range(1, len(ward.model.rules) + 1))

    def check(changes):
        roster = rows(planned)
        for (name, day), code in changes.items():
            roster[name][day] = code
        [verdict] = model.check(write(tmp_path / "draft.csv", roster, APRIL))
        assert verdict.valid
        return verdict.unusual

    return check


def test_a_plan_is_not_unusual_and_the_planners_own_month_hardly(ward, planned):
    assert planned.check[0].unusual == ()
    assert len(ward.model.check(ward.april)[0].unusual) <= 3


def test_nobody_on_a_shift_that_always_has_someone(remarks, planned):
    name = next(name for name, row in rows(planned).items() if row[5] == "L")
    assert "Nobody is on L on Tue 6 Apr. Such days always had 1." in map(
        str, remarks({(name, 5): ""})
    )


def test_an_open_cell_may_yet_fill_the_gap(remarks, planned):
    name = next(name for name, row in rows(planned).items() if row[5] == "L")
    assert remarks({(name, 5): "?"}) == ()


def test_a_duty_that_somebody_never_had(remarks):
    [found] = [one for one in remarks({("Cedar", 8): "N"}) if "never had N" in one.english]
    assert [cell.name for cell in found.cells] == ["Cedar, Fri 9 Apr"]


def test_a_run_far_past_the_longest_comes_first(remarks):
    found = remarks({("Oak", day): "E" for day in range(30)})
    assert "Oak works 30 days running" in found[0].english
    assert [one.bits for one in found] == sorted((one.bits for one in found), reverse=True)


def number_of(model, opening):
    listed = model.to_dict()
    return next(
        e["number"] for e in listed["usual"] + listed["levels"] if e["english"].startswith(opening)
    )


def test_a_changed_head_count_is_planned_and_stays_usual(ward):
    model = ward.model.with_bound(number_of(ward.model, "Each weekday has exactly 3"), 4)
    assert len(model.rules) == len(ward.model.rules)
    found = model.solve(ward.past[-1], period="2027-04-05..2027-04-09")
    assert (found[0]["shift"] == "E").sum(axis=0).tolist() == [4] * 5
    assert not any("on E" in one.english for one in found.check[0].unusual)


def test_a_persons_level_is_changed_and_kept_by_learning_again(ward):
    model = unwritten.learn(ward.past, keep=ward.model.edit(bound={"oak:N": 0, "Birch": 8}))
    roster = rows(model.solve(ward.blank))
    assert "N" not in roster["Oak"] and sum(code in "ELN" for code in roster["Birch"] if code) <= 11


def test_a_level_becomes_a_rule(ward, planned, tmp_path):
    ward.model.confirm("Elm", number_of(ward.model, "No nurse works E the day after L")).save(
        tmp_path / "m.json"
    )
    model, roster = unwritten.load(tmp_path / "m.json"), rows(planned)
    assert "No nurse works E the day after L." in english(model.to_dict()["rules"])
    assert model.check(write(tmp_path / "a.csv", roster, APRIL))
    roster["Elm"][6] = "E"
    broken = {v.rule.text for v in model.check(write(tmp_path / "a.csv", roster, APRIL)).violations}
    assert any('name[n] == "Elm"' in text for text in broken)
    assert "Elm" in model.export("cpmpy", tmp_path / "a.csv")


def test_a_dropped_person_is_like_a_newcomer(ward):
    assert "Cedar" not in str(ward.model.drop("Cedar"))


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ({"Cedra": 3}, "Did you mean Cedar"),
        ({"Cedar:X": 3}, "name a shift or a weekday"),
        ({"Cedar": "many"}, "one number"),
        ({"Cedar": 40}, "at most 28"),
        ({"U99": 1}, "no usual level U99"),
    ],
)
def test_a_mistaken_edit(ward, bound, message):
    with pytest.raises(InputError, match=message):
        ward.model.edit(bound=bound)


@pytest.mark.parametrize("language", ["minizinc", "cpmpy", "smtlib"])
def test_exports_say_that_it_is_left_out(ward, language):
    assert "What is usual is left out" in ward.model.export(language, ward.blank)
