"""The generators make true solutions, and each mode of the benchmark reports what it measured."""

import json
import shlex
import sys
from itertools import permutations

import numpy as np

from benchmarks import count_cp, problems


def test_generated_solutions_meet_the_rules():
    for grid in problems.sudoku(9).sample(2):
        blocks = grid.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
        assert (np.sort([*grid, *grid.T, *blocks]) == np.arange(1, 10)).all()
    for board in problems.queens(6).sample(3):
        rows, columns = np.nonzero(board)
        assert [len(set(v)) for v in (rows, columns, rows + columns, rows - columns)] == [6] * 4
    works = problems.nurses(12, 6, 8).sample(5)
    assert works.sum(axis=2).max() <= 5 and np.isin(works.sum(axis=1), [6, 7, 8]).all()
    assert (
        problems.colouring(9).sample(4, seed=1) == problems.colouring(9).sample(4, seed=1)
    ).all()


def rows_printed(capsys, *arguments):
    count_cp.main([*map(str, arguments), "--grammar", "paper"])
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_tables(capsys, monkeypatch):
    monkeypatch.setattr(count_cp, "SUITE", {"nurses": problems.SUITE["nurses"]})
    rows = rows_printed(capsys, "tables", "--samples", 5)
    assert "symbolic 10 100.0% / 100.0% 100.0% / 100.0%" in rows
    assert "numeric 10 0.0% / 100.0% 0.0% / 100.0%" in rows
    assert "published 96.7%" in rows


def test_a_peer_gets_the_files_and_may_report_its_time(tmp_path, capsys):
    problem = problems.latin_square(4)
    for k in (0, 1):
        problem.write(tmp_path / "squares" / "train" / f"{k}.json", problem.sample(2))
    peer = shlex.join(
        [sys.executable, "-c", "import sys; print('seconds:', 21 * len(sys.argv[1:]))"]
    )
    rows = rows_printed(capsys, "speed", "--files", tmp_path, "--peer", peer, "--repeats", 1)
    assert [row.split()[2] for row in rows if row.startswith("squares")] == ["42.0000"]


def test_challenge_files(tmp_path, capsys):
    (tmp_path / "orders").mkdir()
    for n in (3, 4, 5):
        orders = [{"list": list(order)} for order in permutations(range(n))]
        document = {
            "formatTemplate": {"list": [{"type": "dvar", "low": 0, "high": n - 1}] * n},
            "solutions": orders,
            "nonSolutions": [{"list": [0] * n}],
            "tests": [orders[0], {"list": [1] * n}],
        }
        (tmp_path / "orders" / f"instance{n}.json").write_text(json.dumps(document))
    row = rows_printed(capsys, "pthg", tmp_path)[-1]
    assert row.startswith("orders 2 of 3 1 ") and row.endswith(" 120 of 120 1 of 1 1 of 2")
