"""What the command says can be relied on: its exit status, its JSON and its counts."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import unwritten
from unwritten.cli import watchdog

pytestmark = pytest.mark.usefixtures("queens")
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's pipes and signals")


def write(name, **document):
    Path(name).write_text(json.dumps(document))


def started(line, prelude="", **streams):
    """The real command in a process of its own."""
    program = f"{prelude}\nfrom unwritten.cli import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-c", program, *line.split()], text=True, **streams)


@posix
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check model.json 5.json", 0),
        ("check model.json 5.json --json", 0),
        ("check model.json draft.json", 1),
        ("export model.json --to minizinc", 0),
    ],
)
def test_a_closed_pipe_changes_no_verdict(line, status):
    reader, writer = os.pipe()
    os.close(reader)
    process = started(line, stdout=writer)
    os.close(writer)
    assert (process.communicate(timeout=120)[1], process.returncode) == ("", status)


@posix
def test_json_is_all_that_is_printed_though_the_solver_talks():
    write("reals.json", variables={"x": {"shape": [2], "min": 0, "max": 1, "real": True}})
    unwritten.Model.blank("reals.json").add("x[0] > x[1]").save("order.json")
    talkative = (
        "import scipy.optimize as s; milp = s.milp\n"
        "s.milp = lambda *a, options, **k: milp(*a, options=options | {'disp': True}, **k)"
    )
    out, _ = started("solve order.json reals.json --json", talkative).communicate(timeout=120)
    assert json.loads(out)["status"] == "solved"


def test_a_draft_of_open_cells_is_undecided_and_says_so(command):
    Path("past.csv").write_text("nurse,1,2,3,4,5,6,7\nAda,E,N,,E,N,,E\nBo,N,,E,N,,E,N\n")
    Path("open.csv").write_text(f"nurse,1,2,3,4,5,6,7\nAda{',?' * 7}\nBo{',?' * 7}\n")
    cover = 'all(count(shift[n, d] == "N" for n in nurse) <= 1 for d in day)'
    unwritten.Model.blank("past.csv").add(cover).save("ward.json")
    done = command("check ward.json open.csv --json")
    assert [example["valid"] for example in done.json["examples"]] == [None]
    assert "undecided" in done.err
    said = command("check ward.json open.csv").out
    assert "undecided" in said and ": valid" not in said


def test_millions_of_violations_are_counted_and_a_thousand_of_each_rule_listed(command):
    size = 1500
    write(
        "ones.json", variables={"x": {"shape": [size], "min": 0, "max": 1}}, candidates=[[1] * size]
    )
    unwritten.Model.blank("ones.json").add(
        "all(x[i] + x[j] <= 1 for i in indices(x) for j in indices(x))",
        "all(x[i] == 0 for i in indices(x))",
    ).save("sparse.json")
    [verdict] = command("check sparse.json ones.json --json", exits=1).json["examples"]
    assert verdict["count"] == size**2 + size
    assert [*Counter(v["rule"] for v in verdict["violations"]).values()] == [1000, 1000]
    assert f"{size**2 + size:,} violations" in command("check sparse.json ones.json", exits=1).out


@pytest.mark.parametrize(
    ("line", "slow"),
    [
        ("learn 5.json", "5.json"),
        ("solve model.json 20.json", "20.json"),
        ("solve model.json 20.json", "model.json"),
        ("repair model.json draft.json", "draft.json"),
    ],
)
def test_the_time_limit_covers_reading(command, monkeypatch, line, slow):
    reached, opened = [], open

    def stalling(path, *arguments, **options):
        if str(path).endswith(slow):
            reached.append(path)
            for _ in range(6000):
                time.sleep(0.01)
            pytest.fail("Nothing ended the reading.")
        return opened(path, *arguments, **options)

    monkeypatch.setattr("builtins.open", stalling)
    monkeypatch.setattr(watchdog, "_GRACE", 1.0)
    assert "Time ran out" in command(f"{line} --time-limit 0.1 -o out.json", exits=3).err
    assert reached and not Path("out.json").exists()


ANNOUNCING = """
import signal, sys, scipy.optimize, z3
signal.signal(signal.SIGINT, signal.default_int_handler)

def announce(owner, name):
    search = getattr(owner, name)
    def announced(*arguments, **options):
        print("Searching.", file=sys.stderr, flush=True)
        return search(*arguments, **options)
    setattr(owner, name, announced)

announce(scipy.optimize, "milp"), announce(z3.Solver, "check"), announce(z3.Optimize, "check")
"""


@posix
@pytest.mark.parametrize(("real", "solver"), [(True, "highs"), (True, "z3"), (False, "z3")])
def test_ctrl_c_stops_the_other_solvers(real, solver):
    """A market split of this size takes any of them hours."""
    weights = np.random.default_rng(0).integers(0, 100, (7, 60))
    variables = {
        "x": {"shape": [60], "min": 0, "max": 1},
        "y": {"shape": [], "min": 0, "max": 1, "real": real},
    }
    parameters = {"w": weights.tolist(), "half": (weights.sum(axis=1) // 2).tolist()}
    write("market.json", variables=variables, parameters=parameters)
    rule = "all(sum(w[k, i] * x[i] for i in indices(x)) == half[k] for k in indices(half))"
    unwritten.Model.blank("market.json").add(rule).save("split.json")
    line = f"solve split.json market.json --solver {solver} --time-limit 3600"
    process = started(line, ANNOUNCING)
    try:
        assert process.stderr.readline() == "Searching.\n"
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("Interrupted.\n")
    finally:
        process.kill()
    assert process.returncode == 130
