"""Preferences on schedules, against costs that are counted here by hand."""

import json
from itertools import product

import numpy as np
import pytest

import unwritten
from unwritten.cli import run
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.tendencies.costs import costs_of, countable_measures
from unwritten.learning.tendencies.neighbours import neighbours

CODES = np.array(["off", "D", "N"])
COVER = (
    'all(count(shift[n, d] == "D" for n in nurse) == 2 for d in day)',
    'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)',
)


def planted_cost(rosters):
    """Two points for a single day off, and one for D the day after N."""
    on = rosters > 0
    single = on[..., :-2] & ~on[..., 1:-1] & on[..., 2:]
    early = (rosters[..., :-1] == 2) & (rosters[..., 1:] == 1)
    return 2 * single.sum(axis=(-1, -2)) + early.sum(axis=(-1, -2))


def rosters(count, care, seed, nurses=6, days=14):
    """Each day has two on D and one on N. `care` is how much a point of cost deters."""
    random, each = np.random.default_rng(seed), np.arange(count)
    day = np.array([1, 1, 2, *[0] * (nurses - 3)])
    found = random.permuted(np.tile(day[:, None], (count, 1, days)), axis=1)
    for _ in range(1500 if care else 0):
        new, d = found.copy(), random.integers(days, size=count)
        a, b = random.integers(nurses, size=(2, count))
        new[each, a, d], new[each, b, d] = found[each, b, d], found[each, a, d]
        taken = care * (planted_cost(found) - planted_cost(new)) > np.log(random.random(count))
        found[taken] = new[taken]
    return found


def document(found):
    shift = {"shape": found.shape[1:], "axes": ["nurse", "day"], "values": CODES.tolist()}
    return {
        "variables": {"shift": shift},
        "solutions": [{"shift": r} for r in CODES[found].tolist()],
    }


def instance(found):
    stated = document(found)
    return unwritten.instance(stated["variables"], solutions=stated["solutions"])


def write_sheet(path, roster):
    days = ",".join(f"2027-02-{d + 1:02}" for d in range(roster.shape[1]))
    lines = [f"N{n}x," + ",".join(row).replace("off", "") for n, row in enumerate(CODES[roster])]
    path.write_text("\n".join([f"nurse,{days}", *lines]))
    return str(path)


@pytest.fixture(scope="module")
def model():
    return unwritten.learn(instance(rosters(20, 1.2, 0)), worse=instance(rosters(20, 0, 1)))


def test_unseen_rosters_are_ranked_as_the_planted_cost_ranks_them(model):
    unseen = np.concatenate([rosters(15, 1.2, 2), rosters(15, 0, 3)])
    scores = np.array([verdict.score for verdict in model.check(instance(unseen))])
    truth, learned = (np.subtract.outer(s, s) for s in (-planted_cost(unseen), scores))
    assert np.mean((truth * learned)[truth != 0] > 0) >= 0.95
    assert len(model.preferences) == 2


def test_solve_follows_the_preferences_at_a_larger_size(model):
    larger = unwritten.instance(document(rosters(1, 0, 0, days=21))["variables"])
    terms = {preference.text: preference.weight for preference in model.preferences}
    found = unwritten.Model.blank(larger).edit(add=COVER, prefer=terms).solve(larger)[0]["shift"]
    assert planted_cost((found[..., None] == CODES).argmax(axis=-1)) == 0


def test_a_few_poor_rosters_among_the_good_bring_no_preferences_of_their_own(model):
    good = np.concatenate([rosters(16, 3, 8), rosters(4, 0, 9)])
    found = unwritten.learn(instance(good), worse=instance(rosters(20, 0, 1)))
    assert {p.text for p in found.preferences} == {p.text for p in model.preferences}


def test_an_open_cell_hides_only_its_own_places_from_the_score():
    variables = {"x": {"shape": [5], "min": 0, "max": 1}}
    draft = unwritten.instance(variables, candidates=[{"x": [1, 1, 1, None, 1]}])
    pairs = "count(x[i] == x[i + 1] for i in range(len(x) - 1))"
    (verdict,) = unwritten.Model.blank(draft).edit(prefer={pairs: -3}).check(draft)
    assert (verdict.score, verdict.skipped) == (-6, 2)


def test_examples_that_differ_by_chance_give_no_preference():
    found = unwritten.learn(instance(rosters(20, 0, 4)), worse=instance(rosters(20, 0, 5)))
    assert found.preferences == ()
    assert any("No preference" in note for note in found.notes)


def test_tendencies_become_preferences_only_when_asked_for():
    good = instance(rosters(20, 1.2, 6))
    assert unwritten.learn(good).preferences == ()
    unseen = np.concatenate([rosters(10, 1.2, 7), rosters(10, 0, 8)])
    scores = [v.score for v in unwritten.learn(good, preferences=True).check(instance(unseen))]
    assert np.corrcoef(scores, -planted_cost(unseen))[0, 1] > 0.98


def test_each_cost_computes_what_its_term_says():
    shown = instance(rosters(6, 0, 9, nurses=4, days=7))
    scope, values, compared = Scope(shown), shown.solutions.values, 0
    for measure in list(countable_measures(Survey([shown])))[::9]:
        inner = scope.enter(measure.loops, measure.guard).inner
        reading = evaluate(measure.term, inner, values)
        for cost in costs_of(measure, reading.ravel(), 6) if inner.size else ():
            assert cost.of(reading).tolist() == evaluate(cost.term, scope, values)[0].tolist()
            compared += 1
    assert compared > 100


def test_neighbours_keep_the_rules():
    shown = instance(rosters(3, 0, 10))
    rules = [rule.formula for rule in unwritten.Model.blank(shown).add(*COVER).rules]
    near = neighbours(shown, rules, 200, np.random.default_rng(0))
    grids = near.values.T.reshape(-1, 6, 14)
    assert len(grids) == 200
    assert all(((grids == code).sum(axis=1) == n).all() for code, n in ((1, 2), (2, 1)))
    assert (near.values != shown.solutions.values[:, near.example]).any(axis=0).all()


def test_the_command_learns_from_sheets_and_check_says_what_costs_most(tmp_path, capsys):
    good, worse = (
        [write_sheet(tmp_path / f"{name}{k}.csv", r) for k, r in enumerate(rosters(8, care, 11))]
        for name, care in (("good", 1.5), ("worse", 0))
    )
    saved, marked = (
        str(tmp_path / "model.json"),
        [a for p in product(["--worse"], worse) for a in p],
    )
    assert run(["learn", *good, *marked, "-o", saved]) == 0
    assert "single day off" in capsys.readouterr().out
    assert run(["check", saved, good[0], worse[0], "--json"]) == 0
    ours, theirs = json.loads(capsys.readouterr().out)["examples"]
    assert ours["score"] > theirs["score"]
    amounts = [term["amount"] for term in theirs["terms"]]
    assert amounts == sorted(amounts)
    assert sum(amounts) == pytest.approx(theirs["score"])


def test_a_file_cannot_be_good_and_worse_or_be_written_over(tmp_path, capsys):
    one, other = (write_sheet(tmp_path / f"{k}.csv", r) for k, r in enumerate(rosters(2, 0, 12)))
    assert run(["learn", one, other, "--worse", other]) == 2
    assert "1.csv is named as good and as worse" in capsys.readouterr().err
    before = (tmp_path / "1.csv").read_text()
    assert run(["learn", one, "--worse", other, "--html", other]) == 2
    assert (tmp_path / "1.csv").read_text() == before


def test_stacked_arrays_of_one_shape_stay_two_sets_of_examples():
    found = unwritten.learn(rosters(12, 1.5, 13), worse=rosters(12, 0, 14))
    good, worse = (
        np.mean([verdict.score for verdict in found.check(rosters(5, care, 15))])
        for care in (1.5, 0)
    )
    assert good > worse
