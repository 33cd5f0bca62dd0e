"""Given cells, variety, seeds, time, limits and where the searches run."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import cpmpy as cp
import numpy as np
import pytest

from tests.solving.kit import (
    LATIN,
    QUEENS,
    as_set,
    model_of,
    numbers,
    partly,
    rows_of,
    solutions_of,
    ward,
)
from unwritten import InputError, TooLargeError, UnwrittenError, limits
from unwritten.data.instance import Instance, Variable
from unwritten.solving.sampling import sample
from unwritten.solving.sat.engine import CpSat
from unwritten.solving.sat.formulation import Formulation

SQUARE = numbers((7, 7), 1, 7)


def answers(solutions):
    return solutions.outcome.answers.values


def beyond_reach():
    """The factors of a large prime: there are none, and no search can show it."""
    instance = numbers((2,), 2, 2**26)
    bits = [f"(x[0] * x[1]) // {2**k} % 2 == {(2**50 + 55) >> k & 1}" for k in range(52)]
    return model_of(instance, *bits), instance


def test_given_cells_stay():
    instance = replace(numbers((6,), 1, 6), given=partly([None, 6, *[None] * 4]))
    [answer] = model_of(instance, *QUEENS).solve(instance)
    assert answer["x"].tolist() == [3, 6, 2, 5, 1, 4]


def test_fresh_decides_the_filled_cells_of_a_sheet_anew():
    sheet = ward(Ash="DD?")
    model = model_of(sheet, 'all(shift[0, d] == "N" for d in day)')
    assert model.solve(sheet).status == "infeasible"
    assert rows_of(model.solve(sheet, fresh=True)[0]) == ["NNN"]


def test_asking_for_more_than_there_are_gives_all():
    instance = numbers((5,), 1, 5)
    model = model_of(instance, *QUEENS)
    found = model.solve(instance, n=20)
    assert len(found) == 10
    assert as_set(answers(found)) == as_set(solutions_of(model, instance))
    assert "There are only 10 solutions." in found.notes


@pytest.mark.parametrize("prefer", [None, {"x[0, 0]": 1}])
def test_solutions_differ_clearly(prefer):
    found = model_of(SQUARE, *LATIN, prefer=prefer).solve(SQUARE, n=5)
    assert len(found) == 5 and found.check.valid and not found.notes
    assert all((a != b).sum() >= 21 for a, b in combinations(answers(found).T, 2))


def test_solutions_that_must_be_alike_are_said_to_be():
    instance = numbers((20,), 0, 19)
    model = model_of(instance, "all(x[i] == i for i in range(19))")
    found = model.solve(instance, n=3)
    assert len(as_set(answers(found))) == 3
    assert any("much alike" in note for note in found.notes)


def test_the_seed_alone_decides_the_answers():
    model = model_of(SQUARE, *LATIN, prefer={"sum(x[i, i] * i for i in indices(x))": -0.5})
    first = answers(model.solve(SQUARE, n=2, seed=1))
    assert (answers(model.solve(SQUARE, n=2, seed=1)) == first).all()
    assert (answers(model.solve(SQUARE, n=2, seed=2)) != first).any()


@pytest.mark.parametrize("kind", ["thread", "process"])
def test_an_executor_does_not_change_the_answers(kind):
    model, spawn = model_of(SQUARE, *LATIN), multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(1) if kind == "thread" else ProcessPoolExecutor(1, spawn) as executor:
        found = model.solve(SQUARE, n=2, seed=1, executor=executor)
    assert (answers(found) == answers(model.solve(SQUARE, n=2, seed=1))).all()


def test_another_solver_can_be_named():
    instance = numbers((5,), 1, 5)
    model = model_of(instance, *QUEENS)
    assert model.solve(instance, solver="z3", maximize="x").check.valid
    with pytest.raises(InputError, match=r"The solver abacus is not installed.*z3"):
        model.solve(instance, solver="abacus")


def test_more_pigeons_than_holes_is_no_solution():
    instance = numbers((26,), 1, 25)
    pairs = "all(x[i] != x[j] for i in indices(x) for j in range(i))"
    for rule in (QUEENS[0], pairs):
        found = model_of(instance, rule).solve(instance)
        assert (found.status, len(found)) == ("infeasible", 0)


@pytest.mark.parametrize("seconds", [1e-6, 0.3])
def test_out_of_time_is_not_no_solution(seconds):
    model, instance = beyond_reach()
    found = model.solve(instance, time_limit=seconds)
    assert (found.status, len(found), found.conflict) == ("timeout", 0, None)


def test_ctrl_c_stops_the_search(monkeypatch):
    model, instance = beyond_reach()
    run, once, threads = CpSat.run, threading.Lock(), set(threading.enumerate())

    def interrupted(engine, attempt, seed, seconds, halt):
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        return run(engine, attempt._replace(effort=1e6), seed, seconds, halt)

    monkeypatch.setattr(CpSat, "run", interrupted)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # CPMpy, in other tests, unsets it.
    with pytest.raises(KeyboardInterrupt):
        model.solve(instance, time_limit=1e6)
    for thread in set(threading.enumerate()) - threads:
        thread.join()  # A search that was not stopped would go on for days.


def test_an_answer_that_the_evaluator_rejects_is_never_returned(monkeypatch):
    monkeypatch.setattr(Formulation, "require", lambda problem, places: [])
    with pytest.raises(UnwrittenError, match="breaks a rule"):
        model_of(SQUARE, *LATIN).solve(SQUARE)


def test_a_model_past_the_limit_is_refused_before_it_is_written_out(monkeypatch):
    monkeypatch.setattr(limits, "SOLVER_TERMS", 50_000)
    instance = numbers((30, 30), 0, 1)
    products = "all(sum(x[i, k] * x[j, k] for k in indices(x)) >= 1 "
    model = model_of(
        instance, "x[0, 0] == 1", f"{products} for i in indices(x) for j in indices(x))"
    )
    monkeypatch.delattr(Formulation, "places")
    for method in (model.solve, model.to_cpmpy):
        with pytest.raises(TooLargeError, match=f"rule 2: .* {limits.SOLVER_TERMS:,} terms"):
            method(instance)


def test_numbers_too_large_for_the_solver_are_refused():
    instance = numbers((2000,), -(2**52), 2**52)
    with pytest.raises(TooLargeError, match="Narrow the domains"):
        model_of(instance, "all(x[i] < x[i + 1] for i in range(1999))").solve(instance)


@pytest.mark.parametrize("fixed", [0, 6])
def test_a_league_with_few_breaks(fixed):
    teams, half = 12, 11
    match = Variable("x", (2 * half, teams, teams), 0, 1, ("round", "team", "team"))
    opening, given = (0, range(fixed), range(6, 6 + fixed)), np.full(match.shape, None)
    given[opening] = 1
    instance = Instance((match,), given=partly(given))
    at_home = "any(x[{}, t, u] for u in team)".format
    model = model_of(
        instance,
        "all(sum(x[r, t, u] for r in round) == (t != u) for t in team for u in team)",
        "all(sum(x[r, t, u] + x[r, u, t] for u in team) == 1 for r in round for t in team)",
        f"all(x[r, t, u] == x[r + {half}, u, t] for r in range({half}) "
        "for t in team for u in team)",
        f"all(count({at_home('r')} == {at_home('r + 1')} for r in range(len(round) - 1)) <= 3 "
        "for t in team)",
    )
    [answer] = model.solve(instance)
    assert answer["x"][opening].all()
    assert (answer["x"].sum(0) == 1 - np.eye(teams)).all()
    assert (np.diff(answer["x"].sum(2), axis=0) == 0).sum(0).max() <= 3


def test_samples_are_solutions_and_reach_all():
    instance = numbers((3, 3), 1, 3)
    model = model_of(instance, *LATIN)
    drawn = sample([rule.formula for rule in model.theory.rules], instance, 20)
    assert as_set(drawn) == as_set(solutions_of(model, instance))


def test_precision_and_recall_against_a_known_model():
    instance, x = numbers((5,), 1, 5), cp.intvar(1, 5, shape=5)
    known = cp.Model(cp.AllDifferent(x), x[0] < x[1])

    def agreement(*rules):
        return model_of(instance, *rules).compare(known, {"x": x}, instance, samples=60)

    assert agreement(QUEENS[0], "x[0] < x[1]") == (1, 1)
    assert agreement(QUEENS[0]) == (pytest.approx(0.5, abs=0.2), 1)
    assert agreement(QUEENS[0], "x[0] < x[1]", "x[2] < x[3]") == (1, pytest.approx(0.5, abs=0.2))
    with pytest.raises(InputError, match=r"shape \[4\]"):
        model_of(instance).compare(known, {"x": x[:4]}, instance)
