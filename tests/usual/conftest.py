"""Three months of a simulated ward, its model, and the fourth month as its planner made it."""

from types import SimpleNamespace

import pytest

import unwritten
from benchmarks.teams import DAYS
from benchmarks.wards import TEAMS, write_month


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    folder, roster = tmp_path_factory.mktemp("ward"), TEAMS["demo ward"](DAYS, 0)
    *past, april = (write_month(folder / f"{m}.csv", roster, DAYS, m) for m in (1, 2, 3, 4))
    blank = write_month(folder / "blank.csv", roster, DAYS, 4, blank=True)
    model = unwritten.learn(past)
    return SimpleNamespace(roster=roster, past=past, april=april, blank=blank, model=model)


@pytest.fixture(scope="session")
def planned(ward):
    return ward.model.solve(ward.blank, after=ward.past[-1])
