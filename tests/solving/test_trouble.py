"""Conflicts, relaxing and repair, against brute force."""

from dataclasses import replace

import numpy as np
import pytest

from tests.solving.kit import (
    LATIN,
    QUEENS,
    everything,
    judged,
    model_of,
    numbers,
    partly,
    rows_of,
    solutions_of,
    ward,
)
from unwritten.data.examples import Examples

LINE = numbers((5,), 0, 3)
RULES = [
    "all(x[i] != x[i + 1] for i in range(4))",
    "sum(x[i] for i in indices(x)) >= 9",
    "count(x[i] == 3 for i in indices(x)) <= 1",
    "x[0] + x[4] <= 3",
    "x[x[0]] != 2",
    "abs(x[1] - x[3]) <= 1",
]
COVER = 'all(count(shift[n, d] != "off" for n in nurse) >= 4 for d in day)'
REST = 'all(shift[n, d] != "N" or shift[n, d + 1] != "D" for n in nurse for d in range(6))'


@pytest.mark.parametrize("seed", range(20))
def test_a_conflict_has_no_solution_and_nothing_to_spare(seed):
    rng, values, model = np.random.default_rng(seed), everything(LINE), model_of(LINE, *RULES)
    holds = judged(model, LINE, values).broken == 0
    cells = [int(rng.integers(4)) if rng.random() < 0.5 else None for _ in range(5)]

    def possible(rules, kept):
        return (holds[rules].all(0) & np.all([values[k] == cells[k] for k in kept], axis=0)).any()

    found = model.solve(replace(LINE, given=partly(cells)))
    assert bool(found) == possible(..., [k for k in range(5) if cells[k] is not None])
    if conflict := found.outcome.conflict:
        rules, kept = set(conflict.rules), set(conflict.cells)
        assert conflict.minimal and not possible([*rules], kept)
        assert all(possible([*rules - {rule}], kept) for rule in rules)
        assert all(possible([*rules], kept - {cell}) for cell in kept)


def test_too_few_nurses():
    sheet = ward(Ash="N??????", Bay="???????", Elm="??????D")
    model = model_of(sheet, REST, COVER)
    found = model.solve(sheet)
    assert (found.status, len(found)) == ("infeasible", 0)
    assert ([rule.number for rule in found.conflict.rules], found.conflict.cells) == ([2], ())
    relaxed = model.solve(sheet, relax=True)
    rows = rows_of(relaxed[0])
    assert relaxed.status == "infeasible" and len(relaxed.breaches) == 7
    assert rows[0] == "N" * 7 and rows[2] == "D" * 7 and "-" not in rows[1]


def test_more_work_than_hands_is_seen_in_a_large_ward():
    sheet = ward(**{f"Nurse {k}": "?" * 28 for k in range(20)})
    model = model_of(
        sheet,
        REST,
        'all(count(shift[n, d] == "D" for n in nurse) >= 10 for d in day)',
        'all(longest_run(shift[n, d] != "off" for d in day) <= 5 for n in nurse)',
        'all(count(shift[n, d] == "N" for n in nurse) >= 5 for d in day)',
        'all(count(shift[n, d] != "off" for d in day) <= 20 for n in nurse)',
    )
    conflict = model.solve(sheet).conflict
    assert [rule.number for rule in conflict.rules] == [2, 4, 5] and conflict.minimal


def test_relaxing_breaks_the_fewest_places():
    instance = numbers((5,), 0, 1)
    model = model_of(instance, "all(x[i] != x[j] for i in indices(x) for j in range(i))")
    fewest = judged(model, instance, everything(instance)).broken.sum(0).min()
    found = model.solve(instance, relax=True)
    assert len(found.breaches) == fewest == 4 and not found.notes


def test_relaxing_changes_nothing_where_there_is_a_solution():
    found = model_of(LINE, *RULES).solve(LINE, relax=True)
    assert found.status == "solved" and found.check.valid


@pytest.mark.parametrize(
    ("instance", "rules"),
    [(LINE, RULES), (numbers((6,), 1, 6), QUEENS), (numbers((3, 3), 1, 3), LATIN)],
)
def test_repair_changes_the_fewest_cells(instance, rules):
    model, values = model_of(instance, *rules), everything(instance)
    valid = solutions_of(model, instance)
    drafts = np.hstack([np.random.default_rng(0).choice(values, 8, axis=1), valid[:, :1]])
    found = model.repair(replace(instance, candidates=Examples(drafts)))
    assert found.check.valid and not found.notes
    for k, (draft, answer) in enumerate(zip(drafts.T, found.outcome.answers.values.T, strict=True)):
        changed = [change.cell for change in found.outcome.changes if change.example == k]
        assert changed == np.flatnonzero(draft != answer).tolist()
        assert len(changed) == (valid != draft[:, None]).sum(0).min()


def test_repair_keeps_given_cells_and_fills_open_ones_for_nothing():
    instance = numbers((6,), 1, 6)
    model, draft = model_of(instance, *QUEENS), partly([2, 4, 6, 1, 3, None])
    [change] = model.repair(replace(instance, candidates=draft)).outcome.changes
    assert (change.cell, change.before, change.after) == (5, "?", 5)
    for first, status in ((3, "solved"), (1, "infeasible")):
        found = model.repair(
            replace(instance, candidates=draft, given=partly([first, *[None] * 5]))
        )
        assert found.status == status
        assert all(answer["x"][0] == first for answer in found)
