"""Parameter learning: weights for written formulas, from examples of the best choice."""

import numpy as np
import pandas as pd
import pytest

import unwritten
from unwritten import InputError
from unwritten.cli import run

FORMULAS = ["3 * size >= load", "price * size", "abs(shift - load / 2)"]


def best_choices(rows, seed):
    """The size carries the load where that is worth its cost, and is 0 where not."""
    load, price = np.random.default_rng(seed).uniform((3, 0.5), (20, 3), (rows, 2)).round(1).T
    size = np.where(price * load / 3 < 6, load / 3, 0).round(3)
    frame = pd.DataFrame({"load": load, "price": price, "size": size, "shift": load / 2})
    return frame[np.abs(price * load / 3 - 6) > 1]


def test_indicators_and_linear_costs_from_rounded_outputs_on_an_edge():
    model = unwritten.learn_weights(best_choices(30, 0), FORMULAS, ["size", "shift"])
    carrying, cost, _ = (preference.weight for preference in model.preferences)
    assert 5 < carrying / -cost < 7
    unseen = best_choices(16, 1).query("5 < load < 14")
    found = pd.DataFrame(list(model.solve(unseen.assign(size="?", shift="?")))).astype(float)
    assert found["shift"].to_numpy() == pytest.approx(unseen["shift"], abs=0.01)
    assert found["size"].to_numpy() == pytest.approx(unseen["size"], abs=0.01)


def packing(seed):
    worth, weight = np.random.default_rng(seed).integers(1, 10, (2, 6))
    take = (worth - 1.3 * weight > 0).astype(int)
    variables = {"take": {"shape": [6], "axes": ["item"], "min": 0, "max": 1}}
    parameters = {"worth": worth, "weight": weight}
    return unwritten.instance(variables, parameters=parameters, solutions=[{"take": take}])


@pytest.mark.parametrize("solver", ["highs", "z3"])
def test_formulas_over_arrays_and_parameters(solver):
    formulas = [f"sum({name}[i] * take[i] for i in item)" for name in ("worth", "weight")]
    model = unwritten.learn_weights([packing(seed) for seed in range(8)], formulas, solver=solver)
    worth, weight = (preference.weight for preference in model.preferences)
    assert worth > 0
    assert -weight / worth == pytest.approx(1.3, abs=0.15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formulas": [], "chosen": "size"}, "at least one formula"),
        ({"formulas": FORMULAS}, "name the variables that were chosen"),
        ({"formulas": FORMULAS, "chosen": "sise"}, "no variable sise"),
        ({"formulas": FORMULAS, "chosen": "size", "rules": "load < 0"}, "row .*allow no output"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        unwritten.learn_weights(best_choices(8, 0), **arguments)


def test_the_command_saves_a_model_that_solves(tmp_path):
    table, saved = tmp_path / "choices.csv", tmp_path / "model.json"
    best_choices(12, 0).to_csv(table, index=False)
    arguments = ["--chosen", "shift", "--formula", FORMULAS[2], "-o", str(saved)]
    assert run(["weigh", str(table), *arguments]) == 0
    found = unwritten.load(saved).solve(pd.DataFrame({"load": [13.0], "shift": ["?"]}))
    assert found[0]["shift"] == pytest.approx(6.5, abs=0.01)


def test_the_notes_say_how_many_choices_the_formulas_explain():
    frame = best_choices(12, 0)
    fitting = unwritten.learn_weights(frame, FORMULAS, "size,shift")
    assert fitting.notes == (f"These weights reproduce {len(frame)} of {len(frame)} choices.",)
    idle = unwritten.learn_weights(frame, ["price"], "shift")
    assert f"reproduce 0 of {len(frame)} choices. They choose otherwise in" in idle.notes[0]
    assert "No weight for P1" in idle.notes[1]


def test_a_gap_matters_only_in_a_column_that_is_used():
    frame = best_choices(8, 0).reset_index(drop=True)
    frame.loc[1, "price"] = np.nan
    assert unwritten.learn_weights(frame, FORMULAS[2], "shift").preferences[0].weight < 0
    with pytest.raises(InputError, match="row 3: price has no value"):
        unwritten.learn_weights(frame, FORMULAS, "size")
