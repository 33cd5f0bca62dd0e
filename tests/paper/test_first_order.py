"""First-order rules by the paper's grammar: its five problems, its examples and its filters."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import unwritten
from benchmarks.problems import SUITE, nurses, sudoku
from tests.paper.kit import accepted, everything, groups_of, some, tensor, texts, where
from unwritten.cli import run
from unwritten.learning.rules.paper import first_order

ROWS = "all(alldifferent(grid[i, j] for j in columns(grid)) for i in rows(grid))"
COLUMNS = "all(alldifferent(grid[i, j] for i in rows(grid)) for j in columns(grid))"
BLOCKS = "all(alldifferent(blocks[g][k] for k in indices(blocks[g])) for g in indices(blocks))"
DAYS = "all(sum(works[i, j] for j in columns(works)) <= 5 for i in rows(works))"
STAFF = (
    "all(min_staff <= sum(works[i, j] for i in rows(works)) <= max_staff for j in columns(works))"
)


def learn(instances, **options):
    return unwritten.learn(instances, grammar="paper", **options)


def training(name, count=10):
    return [problem.instance(problem.sample(count)) for problem in SUITE[name][:2]]


@pytest.mark.parametrize("name", SUITE)
def test_the_five_problems_carry_to_a_larger_size(name):
    model, problem = learn(training(name)), SUITE[name][2]
    assert model.compare(*problem.reference(), problem.instance(), samples=3) == (1, 1)
    counts = model.theory.training["local_bounds"]
    assert counts["kept"] < 0.05 * counts["generated"]


@pytest.mark.parametrize(("sizes", "count"), [((4, 9), 1), ((4, 9), 10), ((9,), 1), ((9,), 10)])
def test_sudoku_is_three_all_different_rules(sizes, count):
    model = learn([sudoku(n).instance(sudoku(n).sample(count)) for n in sizes])
    assert texts(model) == [ROWS, COLUMNS, BLOCKS]
    assert {rule.evidence.places for rule in model.theory.rules} == {sum(sizes) * count}
    assert not any(rule.evidence.guess for rule in model.theory.rules)


def test_example_4_colours_differ_along_edges():
    edges = groups_of((0, 1), (0, 2), (1, 3), (2, 4))
    model = learn(tensor([[1, 2, 3, 1, 1], [1, 2, 2, 1, 1]], 1, 3, groups={"edges": edges}))
    assert texts(model) == [BLOCKS.replace("blocks", "edges")]


def test_example_6_staffing_follows_the_hospital():
    assert texts(learn(training("nurses"))) == [DAYS, STAFF]


def test_numeric_bounds_cannot_follow_the_hospital():
    assert texts(learn(training("nurses"), bounds="numeric")) == [DAYS]
    problem = nurses(10)
    alone = learn(problem.instance(problem.sample(30)), bounds="numeric")
    days = [text for text in texts(alone) if text.endswith("for j in columns(works))")]
    assert len(days) == 1 and "5" in days[0]
    assert not any("staff" in text for text in texts(alone))


def all_but_two(n, count=20):
    rng = np.random.default_rng(n)
    return tensor([rng.permutation([0, 0] + [1] * (n - 2)) for _ in range(count)], 0, 1)


def test_a_bound_is_a_guess_until_the_sizes_settle_it():
    guesses = []
    for sizes in ((9,), (9, 12), (9, 12, 14)):
        [rule] = (model := learn([all_but_two(n) for n in sizes])).theory.rules
        guesses.append(rule.evidence.guess)
    assert guesses == [True, True, False]
    assert texts(model) == ["sum(x[i] for i in indices(x)) == len(x) - 2"]


def test_equal_parameters_are_named_as_alternatives():
    instances = [
        unwritten.instance(
            {"x": {"shape": [n], "min": 0, "max": 1}},
            parameters={"a": k, "b": k},
            solutions=some(where(lambda x, k=k: x.sum() == k, everything((n,), 0, 1)), 12),
        )
        for n, k in ((7, 2), (8, 5))
    ]
    [rule] = learn(instances).theory.rules
    assert rule.evidence.guess
    assert rule.evidence.alternatives == ("sum(x[i] for i in indices(x)) == b",)


def test_a_bound_that_no_feature_fits_is_rejected():
    def squares(n):
        rng = np.random.default_rng(n)
        return tensor(rng.multinomial(n * n, np.ones(n) / n, 30), 0, 100)

    assert not any("sum" in text for text in texts(learn([squares(n) for n in (3, 4, 6)])))


def test_a_thin_tail_is_usual_and_no_rule():
    rows = [[1] * k + [0] * (7 - k) for k in [2] + [3] * 6 + [4] * 13 + [5] * 20]
    rng = np.random.default_rng(0)
    model = learn(tensor([rng.permutation(row) for row in rows], 0, 1))
    assert texts(model) == ["sum(x[i] for i in indices(x)) <= 5"]
    assert texts(model, model.theory.usual) == ["sum(x[i] for i in indices(x)) >= 2"]


def test_slices_of_a_cube():
    rng = np.random.default_rng(0)

    def cubes(a, b, c):
        return tensor(np.eye(c, dtype=int)[rng.integers(c, size=(30, a, b))], 0, 1)

    model = learn([cubes(2, 3, 4), cubes(3, 2, 3)])
    [text] = texts(model)
    assert text.startswith("all(sum(x[i, j, k] for k in ") and " == 1 for i in " in text


def test_several_tensors():
    rng = np.random.default_rng(0)

    def instance(n):
        cut = rng.integers(2, 9, (40, 1))
        a, b = rng.integers(0, cut, (40, n)), rng.integers(cut, 10, (40, 2))
        variables = {name: {"shape": [k], "min": 0, "max": 9} for name, k in (("a", n), ("b", 2))}
        return unwritten.instance(variables, solutions={"a": a, "b": b})

    assert "all(a[i] < b[j] for i in indices(a) for j in indices(b))" in texts(
        learn([instance(3), instance(5)])
    )


def test_groups_across_tensors():
    a = np.random.default_rng(0).integers(0, 6, (30, 4))
    variables = {name: {"shape": [4], "min": 0, "max": 5} for name in "ab"}
    groups = {"links": [[["a", k], ["b", 3 - k]] for k in range(4)]}
    solutions = {"a": a, "b": 5 - a[:, ::-1]}
    model = learn(unwritten.instance(variables, groups=groups, solutions=solutions))
    assert texts(model)[0] == (
        "all(sum(links[g][k] for k in indices(links[g])) == 5 for g in indices(links))"
    )
    assert not any("a[" in text for text in texts(model))


def test_labels_are_counted_and_told_apart():
    rng = np.random.default_rng(0)
    columns = [[rng.permutation(list("ABCD"))[:3] for _ in range(5)] for _ in range(12)]
    declared = {"x": {"shape": [5, 3], "values": list("ABCD")}}
    model = learn(unwritten.instance(declared, solutions={"x": np.array(columns)}))
    assert "all(alldifferent(x[i, j] for j in columns(x)) for i in rows(x))" in texts(model)
    assert not any("+" in text or "-" in text for text in texts(model))


def test_real_numbers():
    shares = np.random.default_rng(0).dirichlet(np.ones(4), 30)
    instance = tensor(shares, 0.0, 1.0)
    model = learn(instance)
    assert texts(model) == ["sum(x[i] for i in indices(x)) == 1"]
    assert all(model.check(instance))


def test_open_cells_are_skipped():
    problem = sudoku(9)
    instance = problem.instance(problem.sample(6))
    hidden = np.random.default_rng(0).random(instance.solutions.values.shape) < 0.2
    values = np.where(hidden, 1, instance.solutions.values).astype(instance.dtype)
    examples = replace(instance.solutions, values=values, open=hidden)
    assert texts(learn(replace(instance, solutions=examples))) == [ROWS, COLUMNS, BLOCKS]


def test_random_data_seldom_gives_a_rule():
    rng, with_rules = np.random.default_rng(0), 0
    for _ in range(60):
        high, rank = int(rng.choice([1, 4, 30])), rng.integers(1, 3)
        instances = [tensor(rng.integers(0, high + 1, (10, *[n] * rank)), 0, high) for n in (5, 8)]
        with_rules += bool(learn(instances).rules)
    assert with_rules <= 2


TRUTHS = [
    lambda x: all(len(set(row)) == len(row) for row in x.tolist()),
    lambda x: len(set(x[:, 0].tolist())) == 2 and x.max() <= 2,
    lambda x: (np.diff(x.ravel()) >= 0).all(),
    lambda x: (np.diff(x, axis=1) > 0).all(),
    lambda x: (x.sum(axis=0) == 3).all(),
    lambda x: (x.sum(axis=1) <= 2).all(),
    lambda x: x.sum() >= 15,
    lambda x: np.ptp(x) <= 1,
    lambda x: x[0, 0] + x[1, 1] <= 2 and x[0, 1] + x[1, 1] + x[0, 2] <= 2,
    lambda x: all(a + b >= 3 for a, b in combinations(x.ravel(), 2)),
]
GROUPS = {"sets": groups_of([(0, 0), (1, 1)], [(0, 1), (1, 1), (0, 2)])}


@pytest.mark.parametrize("truth", TRUTHS)
def test_leaving_out_entailed_bounds_changes_no_verdict(truth, monkeypatch):
    space = everything((2, 3), 0, 3)
    solutions = some(where(truth, space), 200)
    instance = tensor(solutions, 0, 3, groups=GROUPS)
    short = learn(instance)
    monkeypatch.setattr(first_order, "independent", lambda bounds, *_: list(bounds))
    long = learn(instance)
    assert 0 < len(short.rules) < len(long.rules)
    verdicts = [accepted(model, space, 0, 3, groups=GROUPS) for model in (short, long)]
    assert (verdicts[0] == verdicts[1]).all()
    assert accepted(short, solutions, 0, 3, groups=GROUPS).all()


def test_the_counts_add_up():
    found = learn(training("queens")).theory.training
    for counts in (found["bounds"], found["local_bounds"]):
        assert 2 * counts["generated"] == sum(counts.values())
    assert found["bounds"]["kept"] == 5


def test_keep_holds_on_to_what_was_settled():
    instances = training("nurses")
    edited = learn(instances).edit(drop=[2], confirm=[1], add=["works[0, 0] <= 1"])
    again = learn(instances, keep=edited)
    assert texts(again) == [DAYS, "works[0, 0] <= 1"]
    assert [rule.status for rule in again.theory.rules] == ["confirmed", "added"]
    assert texts(learn(instances, keep=again)) == texts(again)


def test_a_dropped_rule_uncovers_what_it_entailed():
    rng = np.random.default_rng(0)
    instance = tensor([rng.permutation(12)[:6].reshape(2, 3) for _ in range(40)], 0, 11)
    first = learn(instance)
    assert len(first.rules) == 1
    assert ROWS.replace("grid", "x") in texts(learn(instance, keep=first.drop(1)))


def test_numbers_too_large_to_add_are_reported():
    model = learn(tensor([[0, 2**52, 5], [7, 1, 2**52]], 0, 2**52))
    assert any("2**53" in note for note in model.notes)


def test_the_command(tmp_path, capsys):
    files = [
        str(p.write(tmp_path / f"{k}.json", p.sample(5))) for k, p in enumerate(SUITE["sudoku"][:2])
    ]
    assert run(["learn", *files, "--grammar", "paper", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["rules"]) == 3
    assert run(["learn", *files, "--grammar", "paper", "--tolerate", "0.1"]) == 2
    assert "tolerate needs the full grammar" in capsys.readouterr().err


def test_totals_that_follow_from_their_parts_are_left_out():
    rng = np.random.default_rng(0)
    days = np.array([[rng.permutation(list("EEN")) for _ in range(4)] for _ in range(20)])
    declared = {"x": {"shape": [4, 3], "values": ["E", "N"]}}
    model = learn(unwritten.instance(declared, solutions={"x": days}))
    assert [text.startswith("all(count(") for text in texts(model)] == [True, True]
    variables = {name: {"shape": [4], "min": 0, "max": 5} for name in "ab"}
    solutions = {name: rng.multinomial(5, [0.25] * 4, 200) for name in "ab"}
    found = texts(learn(unwritten.instance(variables, solutions=solutions)))
    assert [text for text in found if "sum" in text] == [
        f"sum({name}[i] for i in indices({name})) == 5" for name in "ab"
    ]


@pytest.mark.parametrize("grammar", ["paper", "full"])
def test_numeric_bounds_name_no_feature(grammar):
    instance = tensor(
        everything((6,), 0, 1)[[7, 11, 13, 19, 21, 26, 38, 41, 44, 52, 56]],
        0,
        1,
        parameters={"k": 3},
    )
    found = [
        texts(unwritten.learn(instance, grammar=grammar, bounds=b)) for b in ("symbolic", "numeric")
    ]
    assert found == [[f"sum(x[i] for i in indices(x)) == {bound}"] for bound in ("k", 3)]
