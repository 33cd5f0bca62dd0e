"""`ask`, with oracles in plain Python, and models compared on every assignment."""

import io
import json
import re
import signal
from itertools import permutations, product

import numpy as np
import pytest
from msgspec import structs
from msgspec.structs import replace

import unwritten
from unwritten.cli import run
from unwritten.theory import Evidence, Rule

GRID = {"x": {"shape": [3, 4], "min": 0, "max": 1}}
EXAMPLE = [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]]
EVERY = np.array(list(product((0, 1), repeat=12))).reshape(-1, 3, 4)
COLUMNS = "all(sum(x[i, j] for i in rows(x)) == 1 for j in columns(x))"
ROWS = "all(sum(x[i, j] for j in columns(x)) <= {} for i in rows(x))"


def grid(*solutions):
    return unwritten.instance(GRID, solutions=[{"x": x} for x in solutions] or None)


def model_of(instance, sure=(), doubtful=(), doubts=()):
    def rules(texts, **evidence):
        stated = unwritten.Model.blank(instance).add(*texts).rules
        return tuple(Rule(rule.formula, Evidence(3, **evidence)) for rule in stated)

    theory = unwritten.Model.blank(instance).add(*sure).theory
    return unwritten.Model(
        replace(theory, rules=theory.rules + rules(doubtful, bits=1), doubts=rules(doubts, bits=-1))
    )


def accepted(model):
    return [bool(v) for v in model.check(unwritten.instance(GRID, candidates={"x": EVERY}))]


def at_most(most):
    return lambda x: bool((x.sum(axis=0) == 1).all() and (x.sum(axis=1) <= most).all())


@pytest.mark.parametrize("most", [2, 3, 4])
def test_a_doubtful_bound_is_confirmed_loosened_or_dropped(most):
    before, truth = model_of(grid(EXAMPLE), [COLUMNS], [ROWS.format(2)]), at_most(most)
    after = before.ask(grid(EXAMPLE), lambda question: truth(question["x"]))
    assert accepted(after) == [truth(x) for x in EVERY]
    assert [rule.status for rule in after.rules] == ["added", "confirmed"][: 1 + (most < 4)]
    assert (before.rules[1].formula in after.theory.dropped) == (most > 2)


def test_a_question_breaks_its_rule_and_no_other_in_the_marked_cells():
    model, asked = model_of(grid(EXAMPLE), [COLUMNS], [ROWS.format(2)]), []
    model.ask(grid(EXAMPLE), asked.append, most=1)
    (question,) = asked
    assert {v.rule.number for v in model.check(question.instance).violations} == {2}
    row = question["x"].sum(axis=1).argmax()
    ones = {(row, j) for j in np.flatnonzero(question["x"][row])}
    assert {cell.index for cell in question.cells} == ones
    assert str(question).count("[1]") == len(ones)


@pytest.mark.parametrize("instance", [grid(EXAMPLE), grid()], ids=["example", "empty"])
def test_a_runner_up_is_promoted(instance):
    before, truth = model_of(instance, [COLUMNS], doubts=[ROWS.format(2)]), at_most(2)
    after = before.ask(instance, lambda question: truth(question["x"]))
    assert accepted(after) == [truth(x) for x in EVERY]


def test_one_example_and_an_oracle_give_the_queens():
    def peaceful(x):
        return all(len(set(x + slope * np.arange(6))) == 6 for slope in (-1, 0, 1))

    declared = {"x": {"shape": [6], "min": 1, "max": 6}}
    instance = unwritten.instance(declared, solutions=[{"x": [2, 4, 6, 1, 3, 5]}])
    model = unwritten.Model.blank(instance).ask(instance, lambda q: peaceful(q["x"]), most=30)
    boards = np.array([*permutations(range(1, 7)), *product((1, 3, 6), repeat=6)])
    verdicts = model.check(unwritten.instance(declared, candidates={"x": boards}))
    assert [bool(verdict) for verdict in verdicts] == [peaceful(x) for x in boards]


def test_an_oracle_that_refuses_everything_gets_no_invented_rules():
    model = model_of(grid(EXAMPLE), [COLUMNS]).ask(grid(EXAMPLE), lambda question: False)
    assert [rule.status for rule in model.rules if rule.status != "learned"] == ["added"]
    assert model.check(grid(EXAMPLE)).valid


def test_given_cells_stay_in_every_question():
    given = [[1, None, None, None], [None] * 4, [None, None, 1, None]]
    instance, seen = unwritten.instance(GRID, given={"x": given}, solutions=[{"x": EXAMPLE}]), []
    model = model_of(instance, [COLUMNS], [ROWS.format(2)])
    model.ask(instance, lambda question: seen.append(question["x"]) or True)
    assert seen
    assert all(x[0, 0] == x[2, 2] == 1 for x in seen)


def test_ctrl_c_returns_the_answers_so_far(tmp_path):
    def oracle(question):
        if question.number > 1:
            signal.raise_signal(signal.SIGINT)
        return True

    before = model_of(grid(EXAMPLE), [COLUMNS], [ROWS.format(2)])
    after = before.ask(grid(EXAMPLE), oracle, output=tmp_path / "model.json")
    assert before.rules[1].formula in after.theory.dropped
    assert unwritten.load(tmp_path / "model.json") == after


@pytest.mark.parametrize("answer", ["no", [False], (False, "too long")])
def test_a_word_or_a_list_is_no_answer(answer):
    with pytest.raises(TypeError, match="True, False or None"):
        model_of(grid(EXAMPLE), [COLUMNS], [ROWS.format(2)]).ask(grid(EXAMPLE), lambda q: answer)


class Typist(io.StringIO):
    """Presses Ctrl-C once the lines run out."""

    def readline(self):
        if line := super().readline():
            return line
        raise KeyboardInterrupt


@pytest.mark.parametrize(("typed", "status"), [("what\nN\nq\n", 0), ("no\n", 130)])
def test_the_command_saves_after_each_answer(typed, status, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.json").write_text(
        json.dumps({"variables": GRID, "solutions": [{"x": EXAMPLE}]})
    )
    model_of(grid(EXAMPLE), doubtful=[COLUMNS, ROWS.format(2)]).save("model.json")
    monkeypatch.setattr("sys.stdin", Typist(typed))
    assert run(["ask", "model.json", "grid.json", "-o", "next.json", "--json"]) == status
    assert sorted(rule.status for rule in unwritten.load("next.json").rules) == [
        "confirmed",
        "learned",
    ]
    out, err = capsys.readouterr()
    assert "Question 2" in err
    assert status or len(json.loads(out)["rules"]) == 2
    assert run(["ask", "model.json", "grid.json", "-o", "model.json"]) == 2


def test_questions_on_real_values_are_as_round_as_the_examples():
    shares = np.random.default_rng(0).dirichlet(np.ones(4), 30).round(3)
    blend = unwritten.instance(
        {"x": {"shape": [4], "min": 0.0, "max": 1.0}}, solutions={"x": shares}
    )
    asked = []

    def oracle(question):
        asked.append(question)
        return True

    unwritten.learn(blend).ask(blend, oracle, most=6)
    assert asked
    for question in asked:
        assert question["x"].tolist() == question["x"].round(3).tolist()
        assert not re.search(r"x\[[^]]*\] [=!]= x|alldifferent", question.rule.text)


def test_a_question_on_a_roster_has_its_dates_and_leaves_leave_alone(tmp_path):
    path = tmp_path / "week.csv"
    path.write_text("name,2027-02-05,2027-02-06,2027-02-07\nAnn,E,AL,E\nBo,,E,\nCy,,,\n")
    blank = unwritten.Model.blank(path, inputs="AL")
    cover = blank.add('all(count(shift[p, d] == "E" for p in person) == 1 for d in day)').theory
    doubtful = structs.replace(cover, rules=(Rule(cover.rules[0].formula),))
    asked = []
    unwritten.Model(doubtful).ask(path, asked.append, most=4, inputs="AL")
    assert re.search(r"Fr +Sa +Su\n +5 +6 +7\n", str(asked[0]))
    assert "Is this acceptable? This breaks a doubtful rule" in asked[0]._repr_html_()
    assert all(np.argwhere(q["shift"] == "AL").tolist() == [[0, 1]] for q in asked)
