"""The files that speed.py works on: python -m benchmarks.speed_inputs FOLDER SCALE SEED."""

import csv
import datetime as dt
import re
import sys
from pathlib import Path

import numpy as np
import openpyxl

import unwritten
from benchmarks import planted, problems
from benchmarks.wards import RULES
from examples.preferences import generate as planner
from unwritten.demo import ward

SUDOKU_RULES = (
    "all(alldifferent(grid[i, j] for j in columns(grid)) for i in rows(grid))",
    "all(alldifferent(grid[i, j] for i in rows(grid)) for j in columns(grid))",
    "all(alldifferent(blocks[g][k] for k in indices(blocks[g])) for g in indices(blocks))",
)


def sudokus(count, random):
    """A few that a solver found, with their digits, bands and lines shuffled."""

    def shuffled(*shape):
        return random.random((count, *shape)).argsort()

    rows, columns = ((3 * shuffled(3)[..., None] + shuffled(3, 3)).reshape(-1, 9) for _ in "12")
    found = problems.sudoku(9).sample(30, int(random.integers(2**31))).astype(np.int8)
    each = np.arange(count)[:, None, None]
    grids = found[each % len(found), rows[:, :, None], columns[:, None, :]]
    return 1 + shuffled(9).astype(np.int8)[each, grids - 1]


def write_sudokus(folder, count, random):
    problem, grids = problems.sudoku(9), sudokus(count, random)
    path = problem.write(folder / "sudokus.json", grids)
    unwritten.Model.blank(path).add(*SUDOKU_RULES).save(folder / "sudoku.json")
    grids[:, 0, 0] = grids[:, 0, 0] % 9 + 1
    problem.write(folder / "wrong.json", grids)


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_ward(folder, scale, random):
    """The demo's ward for four weeks, with `scale` times its staff and its cover."""
    staff = [n._replace(name=f"{n.name} {k + 1}") for k in range(scale) for n in ward.STAFF]
    days = [dt.date(2027, 2, 1) + dt.timedelta(k) for k in range(28)]
    data = folder / "staff.csv"
    ward.write_staff(data, staff)

    def write(name, grid):
        rows = [["nurse", *days], *([n.name, *row] for n, row in zip(staff, grid, strict=True))]
        write_rows(folder / name, rows)
        return rows

    write("roster.csv", random.choice(["", *ward.SHIFTS], (len(staff), len(days))).tolist())
    write("blank.csv", [["?"] * len(days)] * len(staff))
    rules = [re.sub(r"(?<=nurse\) == )\d+", lambda n: str(int(n[0]) * scale), r) for r in RULES]
    model = unwritten.Model.blank(folder / "roster.csv", data=data).add(*rules)
    model.save(folder / "ward.json")
    grid = model.solve(folder / "blank.csv", data=data, seed=int(random.integers(2**31)))[0][
        "shift"
    ]
    grid[grid == "off"] = ""
    book = openpyxl.Workbook()
    for row in write("roster.csv", grid.tolist()):
        book.active.append(row)
    book.save(folder / "roster.xlsx")
    grid.flat[random.choice(grid.size, 3, replace=False)] = "N"
    write("draft.csv", grid.tolist())


def write_liked(folder, count, random):
    for name, attempts in (("good.json", 80), ("worse.json", 0)):
        rosters = [planner.roster(random, attempts) for _ in range(count)]
        planner.write(folder / name, planner.DAYS, rosters)


def write_designs(folder, scale, seed):
    """The same program at every scale, with 5% of the labels wrong."""
    random = np.random.default_rng(seed)
    sample = planted.plant(planted.FAMILIES["switches"], random).sample(2000 * scale, random, 0.05)
    rows = np.hstack([sample.reals.astype(object), sample.flags * 1, sample.good[:, None] * 1])
    names = [f"c{k}" for k in range(rows.shape[1] - 1)]
    write_rows(folder / "designs.csv", [[*names, "good"], *rows])
    unfinished = rows[: 20 * scale, :-1].copy()
    unfinished[:, ::2] = "?"
    write_rows(folder / "unfinished.csv", [names, *unfinished])
    write_rows(folder / "few.csv", [[*names, "good"], *rows[:500]])
    unwritten.learn(folder / "few.csv", label="good").save(folder / "program.json")


if __name__ == "__main__":
    folder, scale, seed = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(exist_ok=True)
    write_sudokus(folder, 1000 * scale, np.random.default_rng([seed, scale]))
    if scale <= 10:
        write_ward(folder, scale, np.random.default_rng([seed, scale]))
        write_liked(folder, 12 * scale, np.random.default_rng([seed, scale]))
        write_designs(folder, scale, seed)
