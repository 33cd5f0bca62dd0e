"""Propositional rules are the hull of the examples (section 3.2)."""

from itertools import combinations

import numpy as np
import pytest

import unwritten
from tests.paper.kit import accepted, everything, groups_of, some, tensor, texts, where
from unwritten.cli import run


def learn(instances, **options):
    return unwritten.learn(instances, propositional=True, **options)


def expressions(xs, groups=()):
    """Every expression of the paper, as (expression, assignment)."""
    cells = xs.reshape(len(xs), -1).T
    found = [*cells, cells.sum(axis=0), *(cells[list(group)].sum(axis=0) for group in groups)]
    for x, y in combinations(cells, 2):
        found += [x + y, x - y, abs(x - y)]
    if xs.ndim == 3:
        found += [*xs.sum(axis=1).T, *xs.sum(axis=2).T]
    return np.array(found)


def hull(solutions, space, groups=()):
    seen, values = expressions(solutions, groups), expressions(space, groups)
    return ((seen.min(axis=1) <= values.T) & (seen.max(axis=1) >= values.T)).all(axis=1)


def test_example_3():
    solutions, space = np.array([[1, 2, 3, 1, 1], [1, 2, 2, 1, 1]]), everything((5,), 1, 3)
    valid = space[accepted(learn(tensor(solutions, 1, 3)), space, 1, 3)]
    distances = {(a, b): abs(valid[:, a] - valid[:, b]) for a, b in combinations(range(5), 2)}
    assert [(d.min(), d.max()) for d in distances.values()] == [
        *[(1, 1), (1, 2), (0, 0), (0, 0), (0, 1)],
        *[(1, 1), (1, 1), (1, 2), (1, 2), (0, 0)],
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_rules_allow_exactly_the_hull(seed):
    shape, groups = ((2, 3), ()) if seed % 2 else ((5,), [(0, 2, 4), (1, 3)])
    space, more = everything(shape, -1, 2), {"groups": {"g": groups_of(*groups)}} if groups else {}
    solutions = some(space, 3 + 2 * seed, seed)
    model = learn(tensor(solutions, -1, 2, **more))
    assert (accepted(model, space, -1, 2, **more) == hull(solutions, space, groups)).all()


def test_edges_are_found_without_being_given():
    edges = [(0, 1), (0, 2), (1, 3), (2, 4)]
    colourings = where(lambda x: all(x[a] != x[b] for a, b in edges), everything((5,), 1, 3))
    model = learn(tensor(colourings, 1, 3))
    assert {f"x[{a}] != x[{b}]" for a, b in edges} == {t for t in texts(model) if "!=" in t}
    assert {rule.evidence.places for rule in model.theory.rules} == {len(colourings)}


def test_a_local_bound_can_follow_a_parameter():
    space = everything((3,), 0, 4)
    instances = [tensor(space[space[:, 1] <= k], 0, 4, parameters={"most": k}) for k in (1, 3)]
    assert texts(learn(instances)) == ["x[1] <= most"]
    assert texts(learn(instances, bounds="numeric")) == ["x[1] <= 3"]


def test_labels_are_only_the_same_or_different():
    declared = {"x": {"shape": [3], "values": ["a", "b", "c"]}}
    solutions = np.array([list("aca"), list("cac"), list("bab"), list("cbc"), list("aba")])
    rules = texts(learn(unwritten.instance(declared, solutions={"x": solutions})))
    assert rules[:3] == ["x[0] != x[1]", "x[0] == x[2]", "x[1] != x[2]"]


def test_keep_leaves_a_dropped_rule_out():
    space = everything((3,), 0, 2)
    instance = tensor(space[space[:, 0] != space[:, 2]], 0, 2)
    first = learn(instance)
    number = texts(first).index("x[0] != x[2]") + 1
    assert "x[0] != x[2]" not in texts(learn(instance, keep=first.drop(number)))


def test_other_sizes_are_refused(tmp_path, capsys):
    small, large = tensor([[1, 2]], 1, 3), tensor([[1, 2, 3]], 1, 3)
    with pytest.raises(unwritten.InputError, match=r"one size.*\[2\].*\[3\]"):
        learn([small, large])
    with pytest.raises(unwritten.TooLargeError, match="limit is 400 cells"):
        learn(tensor(np.zeros((1, 401), int), 0, 1))
    (tmp_path / "2.json").write_text('{"solutions": [{"x": [1, 2]}, {"x": [2, 3]}]}')
    (tmp_path / "3.json").write_text('{"candidates": [{"x": [1, 2, 3]}]}')
    two, three, model = (str(tmp_path / name) for name in ("2.json", "3.json", "model.json"))
    assert run(["learn", two, "--propositional", "-o", model]) == 0
    assert run(["check", model, two]) == 0
    assert run(["check", model, three]) == 2
    assert "hold for [2] only" in capsys.readouterr().err
