"""Parts that a user adds, with either grammar."""

import pickle

import numpy as np
import pytest

import unwritten
from tests.paper.kit import accepted, everything, some, tensor, texts, where
from unwritten import Grammar


def _alike(x, period):
    return all(np.ptp(x[k::period]) <= 1 for k in range(period))


CASES = {
    "expression": ({"expressions": ["x * y"]}, lambda x: np.prod(np.sort(x)[-2:]) <= 4),
    "unary": ({"expressions": ["x * x"]}, lambda x: (x * x).sum() == 14),
    "ternary": ({"expressions": ["x * y * z"]}, lambda x: np.prod(np.sort(x)[-3:]) <= 6),
    "partition": ({"partitions": ["min(i, 2)"]}, lambda x: x[2:].sum() <= 4),
    "pairs in a partition": ({"partitions": ["i % 3"]}, lambda x: _alike(x, 3)),
    "sequence": (
        {"sequences": ["j == 2 * i + 1"]},
        lambda x: all(x[i] != x[2 * i + 1] for i in range(len(x) // 2)),
    ),
}


@pytest.mark.parametrize("base", ["paper", "full"])
@pytest.mark.parametrize("case", CASES)
def test_a_part_gives_a_rule_that_stands_without_it(base, case, tmp_path):
    parts, truth = CASES[case]
    spaces = [everything((n,), 0, 4) for n in (4, 5, 6)]
    spaces[2] = some(spaces[2], 3000)
    instances = [tensor(some(where(truth, space), 150), 0, 4) for space in spaces[:2]]
    unwritten.learn(instances, grammar=Grammar(base, **parts)).save(tmp_path / "model.json")
    model = unwritten.load(tmp_path / "model.json")
    wanted = np.array([truth(x) for x in spaces[2]])
    assert (accepted(model, spaces[2], 0, 4) == wanted).all(), texts(model)
    [answer] = model.solve(unwritten.instance({"x": {"shape": [7], "min": 0, "max": 4}}))
    assert truth(answer["x"])


def test_a_part_may_use_parameters():
    def instance(team):
        space = everything((len(team),), 1, 3)
        apart = where(lambda x: len(set(zip(x, team, strict=True))) == len(team), space)
        return tensor(some(apart, 30), 1, 3, parameters={"team": team})

    grammar = Grammar("paper", partitions="team[i]")
    model = unwritten.learn([instance([0, 1, 0, 1]), instance([2, 0, 0, 2, 0])], grammar=grammar)
    [text] = texts(model)
    assert "alldifferent(x[i] for i in indices(x) if team[i] == c)" in text


def test_parts_serve_propositional_rules():
    space = everything((3,), 0, 3)
    instance = tensor(space[space[:, 0] * space[:, 2] <= 2], 0, 3)
    model = unwritten.learn(instance, grammar=Grammar(expressions=["x * y"]), propositional=True)
    assert "x[0] * x[2] <= 2" in texts(model)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"expressions": ["x *"]}, r'The expression "x \*"'),
        ({"expressions": ["x * w"]}, r'The expression "x \* w"'),
        ({"expressions": ["3"]}, "must use x or y or z"),
        ({"expressions": [lambda x, y: x * y]}, "texts in the rule language"),
        ({"partitions": ["x[i]"]}, "reads a variable"),
        ({"sequences": ["i + j"]}, r'The sequence "i \+ j"'),
        ({"base": "wide"}, "full or paper, not wide"),
    ],
)
def test_a_mistake_is_named(parts, message):
    with pytest.raises(unwritten.InputError, match=message):
        unwritten.learn(tensor([[1, 2]], 1, 2), grammar=Grammar(**parts))


def test_a_part_that_cannot_be_measured_is_reported():
    model = unwritten.learn(tensor([[1, 2]], 0, 2), grammar=Grammar("paper", expressions="x // y"))
    assert any("can be zero" in note for note in model.notes)


def test_a_grammar_can_go_to_another_process():
    grammar = Grammar("paper", expressions=["x * y"])
    assert pickle.loads(pickle.dumps(grammar)) == grammar
