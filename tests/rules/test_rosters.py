"""One roster is enough to learn from, and what is learned carries to other months and wards."""

import numpy as np
import pytest

import unwritten
from tests.rules.kit import blank_month, rostered, texts
from tests.sheets.kit import save
from unwritten.learning.rules.cliques import maximal_cliques

WORK = 'shift[n, d] != "off" for d in day'
COVER = 'all(count(shift[n, d] == "{}" for n in nurse) == {} for d in day)'


def test_columns_find_their_measures_whatever_they_are_called(tmp_path):
    limits = {"a": [0, 3, 6, 9, 0, 3, 6, 9, 9, 6], "b": [3, 4, 4, 3, 4, 3, 3, 4, 4, 3]}
    people = [f"Nurse {chr(65 + k)}" for k in range(10)]
    staff = save(
        tmp_path / "staff.csv", [["nurse", *limits], *zip(people, *limits.values(), strict=True)]
    )
    true = [
        'all(count(shift[n, d] == "L" for d in day) <= a[n] for n in nurse)',
        f"all(longest_run({WORK}) <= b[n] for n in nurse)",
    ]
    rules = [
        *true,
        'count(shift[3, d] == "L" for d in day) < 8',
        COVER.format("E", 4),
        'count(shift[n, d] == "L" for n in nurse for d in day) >= 43',
    ]
    month = rostered(tmp_path / "month.csv", rules, 10, data=staff)
    assert set(true) <= set(texts(unwritten.learn(month, data=staff).rules))


def test_cover_is_learned_shift_by_shift(tmp_path):
    true = [COVER.format("E", 3), COVER.format("L", 2)]
    assert set(true) <= set(texts(unwritten.learn(rostered(tmp_path / "a.csv", true, 8)).rules))


def test_sets_of_codes_that_never_follow_each_other(tmp_path):
    true = (
        'all(shift[n, d] not in ("P", "Q", "R") or shift[n, d + 1] not in ("A", "B", "C") '
        "for n in nurse for d in range(len(day) - 1))"
    )
    rng, late, early = np.random.default_rng(0), ["P", "Q", "R"], ["A", "B", "C"]
    rows = [["nurse", *range(1, 29)]]
    for k in range(26):
        row = [f"Nurse {chr(65 + k)}"]
        while len(row) < 29:
            row.append(rng.choice(["", "", *late, *([] if row[-1] in late else early)]))
        rows.append(row)
    (rule,) = unwritten.learn(save(tmp_path / "a.csv", rows)).rules
    assert sorted(rule.text) == sorted(true)


@pytest.mark.parametrize(("days", "worked"), [(14, 8), (56, 32)])
def test_a_total_is_pro_rata_to_the_period(tmp_path, days, worked):
    month = rostered(tmp_path / "a.csv", [f"all(count({WORK}) == 16 for n in nurse)"], 12)
    model = unwritten.learn(month)
    model = model.drop(*(rule.number for rule in model.rules if f"count({WORK})" not in rule.text))
    (answer,) = model.solve(blank_month(tmp_path / "b.csv", 12, days))
    assert set((answer["shift"] != "off").sum(axis=1)) == {worked}


def test_equal_shares_of_a_fixed_cover_shrink_with_more_people(tmp_path):
    rules = [COVER.format("E", 1), COVER.format("L", 1), f"all(count({WORK}) == 14 for n in nurse)"]
    months = [rostered(tmp_path / f"{k}.csv", rules, 4, seed=k) for k in range(3)]
    (answer,) = unwritten.learn(months).solve(blank_month(tmp_path / "b.csv", 5))
    assert set((answer["shift"] != "off").sum(axis=1)) == {11, 12}


@pytest.mark.parametrize("seed", range(3))
def test_cliques_against_brute_force(seed):
    linked = np.triu(np.random.default_rng(seed).random((9, 9)) < 0.6, 1)
    linked |= linked.T
    subsets = [frozenset(np.flatnonzero(k >> np.arange(9) & 1).tolist()) for k in range(2**9)]
    cliques = [s for s in subsets if all(linked[a, b] for a in s for b in s if a != b)]
    largest = {s for s in cliques if len(s) > 1 and not any(s < other for other in cliques)}
    assert {frozenset(clique.tolist()) for clique in maximal_cliques(linked)} == largest
