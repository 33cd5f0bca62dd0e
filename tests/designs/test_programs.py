"""Structure learning, held against planted programs and against the evaluator."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import pytest

import unwritten
from benchmarks.planted import FAMILIES, plant
from tests.designs.conftest import beams, is_good
from unwritten import InputError, TooLargeError
from unwritten.learning.preferences.options import ProgramOptions
from unwritten.learning.preferences.structure import fit_program


def planted(family, rows, noise=0.0):
    random = np.random.default_rng(1)
    truth = plant(FAMILIES[family], random)
    return truth.sample(rows, random, noise), truth.sample(4000, random)


def uniform(rows, seed=0):
    values = np.random.default_rng(seed).uniform(1, 9, (rows, 3)).round(3)
    return pd.DataFrame(values, columns=["a", "b", "c"])


def accuracy(model, frame, truth):
    return np.mean([verdict.valid for verdict in model.check(frame)] == np.asarray(truth))


@pytest.mark.parametrize("family", ["box", "xor", "parity", "faults"])
def test_the_search_finds_planes_that_matter_only_together(family):
    training, unseen = planted(family, 1200, noise=0.05)
    program = fit_program(training, ProgramOptions())
    assert program.errors(unseen) < 0.02 * len(unseen)
    assert len(program.terms) <= len(FAMILIES[family].terms)


def test_the_program_reads_in_the_users_columns_and_survives_saving(model, tmp_path):
    unseen = beams(2000, 5)
    assert accuracy(model, unseen, is_good(unseen)) > 0.99
    assert "held out" in str(model)
    assert not any("bolts" in preference.text for preference in model.preferences)
    model.save(tmp_path / "model.json")
    assert unwritten.load(tmp_path / "model.json").theory.preferences == model.theory.preferences


@pytest.mark.parametrize(
    ("formula", "text"),
    [("a * b >= 20", "a * b >= 20"), ("(2 <= a <= 6)", "2 <= a <= 6"), ("a >= b", "a >= b")],
)
def test_coefficients_are_as_round_as_the_rows_allow(formula, text):
    frame = uniform(400)
    model = unwritten.learn(frame.assign(good=frame.eval(formula)), label="good")
    assert [preference.text for preference in model.preferences] == [text]


def test_curves_enter_only_when_they_pay_and_are_allowed():
    frame = uniform(400)
    flat = unwritten.learn(frame.assign(good=frame.eval("a + 2 * b > 15")), label="good")
    assert not any(curve in flat.preferences[0].text for curve in ("/", "a * b", "a * a", "b * b"))
    curved = frame.assign(good=frame.eval("a * b > 20"))
    assert "a * b" not in str(unwritten.learn(curved, label="good", linear=True))


def test_whole_numbers_get_whole_bounds_that_agree_with_the_fit():
    frame = pd.DataFrame(product(range(12), range(12), range(2)), columns=["a", "b", "c"])
    truth = frame.eval("(b - a > 2 and c == 1) or (a >= 9 and c == 0)")
    model = unwritten.learn(frame.assign(good=truth), label="good")
    assert accuracy(model, frame, truth) == model.theory.training["accuracy"] == 1
    assert "c == 0 and a >= 9" in [preference.text for preference in model.preferences]


def test_random_labels_give_no_program():
    frame = uniform(300).assign(good=np.random.default_rng(3).random(300) < 0.7)
    model = unwritten.learn(frame, label="good")
    assert not model.preferences
    assert model.check(frame).valid
    assert "all rows count as good" in model.notes[-1]


@pytest.mark.parametrize("method", ["search", "two-step"])
def test_caps_hold(method):
    training, _ = planted("box", 300)
    program = fit_program(training, ProgramOptions(method, planes=3, depth=2))
    assert 0 < len(program.planes) <= 3
    assert max(len(term.literals) for term in program.terms) <= 2


def test_an_executor_changes_nothing():
    training, _ = planted("switches", 200, noise=0.05)
    with ThreadPoolExecutor(1) as executor:
        spread = fit_program(training, ProgramOptions(executor=executor))
    assert spread == fit_program(training, ProgramOptions())


@pytest.mark.parametrize(
    ("family", "options"),
    [("box", {}), ("box", {"loss": "hamming"}), ("xor", {"polynomial": True})],
)
def test_two_step(family, options):
    training, unseen = planted(family, 400)
    program = fit_program(training, ProgramOptions("two-step", **options))
    assert program.errors(unseen) < 0.08 * len(unseen)


@pytest.mark.parametrize("loss", ["constant", "hamming"])
def test_the_exact_method_takes_the_fewest_planes(loss):
    frame = pd.DataFrame({"x": np.arange(8) + 0.5, "good": [0, 0, 0, 1, 1, 1, 0, 0]})
    model = unwritten.learn(frame, label="good", method="exact", loss=loss)
    assert accuracy(model, frame, frame["good"]) == 1
    with pytest.raises(InputError, match="No program of up to 1 hyperplane"):
        unwritten.learn(frame, label="good", method="exact", loss=loss, planes=1)


def test_the_exact_method_refuses_large_input():
    with pytest.raises(TooLargeError, match="at most 40 rows"):
        unwritten.learn(beams(200, 0), label="good", method="exact")


def test_no_row_or_column_is_dropped_in_silence():
    frame = uniform(200).assign(site=4)
    frame["good"] = (frame["a"] > 5).astype(object)
    frame.loc[200] = [*frame.iloc[0, :4], not frame["good"][0]]
    frame.loc[1:30, "a"], frame.loc[50:, "c"], frame.loc[40, "good"] = np.nan, np.nan, None
    model = unwritten.learn(frame, label="good")
    notes = "\n".join(model.notes)
    assert "1 row without a label: row 42" in notes
    assert "no bearing on the label: c" in notes
    assert "30 rows with an empty or open cell in a" in notes
    assert "so of no use: site" in notes
    assert "2 rows have a twin with the opposite label" in notes
    assert model.theory.training["examples"] == 201 - 31


@pytest.mark.parametrize("scale", [1e-12, 1e15])
def test_units_do_not_matter(scale):
    frame = uniform(300)
    truth = frame.eval("a + b > 9")
    model = unwritten.learn((frame * scale).assign(good=truth), label="good")
    assert accuracy(model, frame * scale, truth) > 0.99


def test_many_labels_that_act_alike_make_one_set():
    frame = uniform(600).assign(alloy=np.random.default_rng(1).choice([*"ABCDEFGHIJKL"], 600))
    truth = frame["alloy"].isin([*"BEFK"]) != (frame["a"] >= 5)
    model = unwritten.learn(frame.assign(good=truth), label="good")
    assert accuracy(model, frame, truth) == 1
    assert len(model.preferences) == 2
    assert all('in ("B", "E", "F", "K")' in preference.text for preference in model.preferences)
    assert model.solve(frame[:5].assign(alloy="?")).check.valid


@pytest.mark.parametrize("method", ["search", "two-step"])
def test_constant_columns_alone_give_no_program(method):
    frame = pd.DataFrame({"a": 1.5, "b": "oak", "good": [0, 1, 1] * 10})
    model = unwritten.learn(frame, label="good", method=method)
    assert not model.preferences
    assert "of no use: a, b" in "".join(model.notes)
    assert dict(model.solve(frame[:1].assign(a="?", b="?"))[0]) == {"a": 1.5, "b": "oak"}


def test_a_stand_in_for_infinity_is_named():
    frame = uniform(20).assign(good=[0, 1] * 10)
    frame.loc[3, "b"] = 1e99
    with pytest.raises(TooLargeError, match=r"row 5: b is 1e\+99"):
        unwritten.learn(frame, label="good")


def test_a_rare_label_gets_an_accuracy_of_its_own():
    frame = uniform(1000)
    bad = frame.eval("a > 8.6").to_numpy() | (np.arange(1000) % 20 == 0)
    model = unwritten.learn(frame.assign(good=~bad), label="good")
    assert f"Only {bad.sum()} of 1,000 rows are bad" in model.notes[-1]
    caught, held = map(int, re.findall(r"right on (\d+) of the (\d+)", model.notes[-1])[0])
    assert held == round(bad.sum() / 5)
    assert 0.2 < caught / held < 0.8


def test_check_names_the_gain_that_a_row_misses_even_with_open_cells():
    frame = uniform(400)
    model = unwritten.learn(frame.assign(good=frame.eval("a > 5 and b > 5")), label="good")
    hopeless, hopeful = model.check(pd.DataFrame({"a": [2, 8], "b": "?"}))
    assert (hopeless.valid, hopeful.valid) == (False, None)
    assert "misses +1  P1: a is at least 5" in str(hopeless)
