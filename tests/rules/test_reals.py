"""Hard rules over real variables."""

import numpy as np
import pytest

import unwritten


def blend(n, decimals, seed=0):
    rng = np.random.default_rng([seed, n])
    content = rng.uniform(0, 30, (n, 3)).round(1)
    need = (content.mean(axis=0) * 0.9).round(1)
    shares = rng.dirichlet(np.ones(n), 400)
    good = shares[(shares @ content >= need).all(axis=1)][:25].round(decimals)
    variables = {"share": {"shape": [n], "min": 0.0, "max": 1.0}}
    parameters = {"content": content, "need": need}
    return unwritten.instance(variables, parameters=parameters, solutions={"share": good})


@pytest.mark.parametrize("decimals", [2, 4, 15])
def test_a_rounded_blend_carries_over_to_more_ingredients(decimals, tmp_path):
    training = [blend(n, decimals) for n in (5, 6, 8)]
    unwritten.learn(training).save(tmp_path / "model.json")
    model, larger = unwritten.load(tmp_path / "model.json"), blend(14, decimals)
    assert len(model.rules) == 2 and any(rule.text.endswith("== 1") for rule in model.rules)
    assert model.check([*training, larger]).valid
    (answer,) = model.solve(larger)
    content, need = (larger.parameters[name].values for name in ("content", "need"))
    assert answer["share"].sum() == pytest.approx(1, abs=1e-7)
    assert (answer["share"] @ content >= need - 1e-6).all()


def test_answers_do_not_use_up_the_allowance_for_rounding():
    model = unwritten.learn([blend(n, 3) for n in (5, 6, 8)])
    sums = [model.solve(blend(n, 3))[0]["share"].sum() for n in range(7, 14)]
    assert sums == pytest.approx([1] * 7, abs=1e-8)


def test_no_more_than_the_rounding_is_allowed_for():
    model, larger = unwritten.learn([blend(n, 3) for n in (5, 6, 8)]), blend(10, 3)
    shares = model.solve(larger)[0]["share"]
    variables = {"share": {"shape": [10], "min": 0.0, "max": 1.0}}
    parameters = {name: parameter.values for name, parameter in larger.parameters.items()}
    for excess, valid in ((0.004, True), (0.006, False)):
        candidate = [{"share": shares + excess / 10}]
        instance = unwritten.instance(variables, parameters=parameters, candidates=candidate)
        assert model.check(instance).valid == valid
