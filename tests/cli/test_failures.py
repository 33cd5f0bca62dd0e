"""Bad input, outputs that cannot be written and Ctrl-C: a clear message, and nothing lost."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import unwritten
from unwritten import limits
from unwritten.cli import console

pytestmark = pytest.mark.usefixtures("queens")
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")

X = {"variables": {"x": {"shape": [2, 2], "min": 1, "max": 4}}}
GOOD = [[1, 2], [3, 4]]


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{\n"solutions": [1 2]}', "line 2, column 17 is not JSON"),
        ("", "is empty"),
        ("[1]", "one JSON object"),
        (X | {"solutions": [GOOD, [[1, 2], [3]]]}, "solutions[1].x[1] is a list of 1"),
        ({"solutions": [[["a", "b"], ["a", "b"], ["c"]]]}, "solutions[0].x[2] is a list of 1"),
        (X | {"solutions": [GOOD, [1, 2]]}, "solutions[1].x has the shape [2], but [2, 2]"),
        (X | {"solutions": [{"y": GOOD}]}, "solutions[0] lacks the variable x"),
        (X | {"solutions": [GOOD, [[1, 2], [3, 9]]]}, "solution 2: x[1, 1] is 9"),
        (X | {"solutions": [GOOD], "groups": {"g": [[["x", 0, 2]]]}}, "g[0]: ['x', 0, 2] names no"),
        (X | {"solutions": [GOOD], "groups": {"g": [[]]}}, "names no cell"),
        (X | {"solution": [GOOD]}, 'Did you mean "solutions"?'),
        (X, "no solutions to learn from"),
        ({"solutions": [[1, 2**53 + 1]]}, "too large to be exact"),
        ({"solutions": [[1, 10**30]]}, "too large to be exact"),
        ({"solutions": [{"": 1}]}, "needs a name"),
    ],
)
def test_a_bad_instance_file(command, document, message):
    Path("bad.json").write_text(document if isinstance(document, str) else json.dumps(document))
    done = command("learn bad.json -o out.json --json", exits=2)
    assert "bad.json" in done.err and message in done.err
    assert not done.out and not Path("out.json").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn absent.json", "absent.json does not exist"),
        ("learn .", "is a folder"),
        ("learn model.json", "is a model, and examples are expected"),
        ("learn 5.json other.json", "one problem at a time"),
        ("learn 5.json --planes 2", "with a label"),
        ("learn 5.json --sheet 2", "--sheet goes with spreadsheets"),
        ("learn 5.json --data 7.json", "--data goes with spreadsheets"),
        ("learn 5.json --ignore a", "go with --label"),
        ("learn 5.json --tolerate nan", "a share from 0"),
        ("learn 5.json -o nowhere/a.json", "no folder nowhere"),
        ("learn 5.json -o march.csv", "A model is JSON"),
        ("learn -o 5.json 7.json 8.json", "5.json is an instance file"),
        ("learn 5.json -o a.json --html a.json", "two outputs"),
        ("check 5.json model.json", "5.json is not a model"),
        ("check model.json other.json", "other.json lacks the variable queen"),
        ("check capped.json 5.json", "5.json lacks the parameter cap"),
        ("check model.json 20.json", "no example to check"),
        ("show newer.json", "Upgrade unwritten"),
        ("solve model.json", "Name the file to fill in"),
        ("solve model.json 20.json -o out.csv", "Name a .json file"),
        ("solve model.json 20.json --minimize cost", "no variable cost"),
        ("solve model.json 20.json --solver none", "not installed"),
        ("solve model.json 20.json --time-limit nan", "more than 0 seconds"),
        ("repair model.json 20.json", "no example to repair"),
        ("evaluate draft.json", "no solutions"),
        ("edit model.json -o a.json", "Say what to change"),
        ("edit model.json --drop 9 -o a.json", "The model has 3 rules"),
        ("edit model.json --bound 1=3 -o a.json", "no one bound"),
        ("edit model.json --bound 3 -o a.json", "N=BOUND"),
        ("edit model.json --add 'queen[0] = 1' -o a.json", "queen[0] = 1\n             ^"),
    ],
)
def test_a_mistaken_command(command, line, message):
    Path("other.json").write_text(json.dumps(X | {"solutions": [GOOD], "parameters": {"cap": 1}}))
    Path("newer.json").write_text('{"unwritten": 3}')
    capped = unwritten.instance(solutions={"queen": [[1, 2]]}, parameters={"cap": 1})
    unwritten.Model.blank(capped).add("queen[0] <= cap").save("capped.json")
    before = contents()
    assert message in command(line, exits=2).err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "learn 5.json 7.json -o ./7.json",
        "learn 5.json --html 5.json",
        "learn 5.json --keep model.json -o model.json",
        "show model.json --html model.json",
        "check model.json 5.json --html model.json",
        "solve model.json 20.json -o 20.json",
        "solve model.json 20.json -o model.json",
        "solve model.json 20.json --after 5.json -o 5.json",
        "repair model.json draft.json -o draft.json",
        "edit model.json --drop 1 -o model.json",
        "export model.json --to dzn --instance 5.json -o 5.json",
    ],
)
def test_an_output_never_replaces_an_input(command, line):
    before = contents()
    assert "also an input" in command(line, exits=2).err
    assert contents() == before


def test_ctrl_c_while_writing_leaves_the_old_file(command, monkeypatch):
    command("solve model.json 5.json -o out.json")
    before = contents()
    monkeypatch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
    assert "Interrupted" in command("solve model.json 20.json -o out.json", exits=130).err
    assert contents() == before


def limited(line, resource_name, limit):
    """The real command in a process of its own, under one of the system's limits."""
    program = (
        f"import resource; resource.setrlimit(resource.{resource_name}, ({limit}, {limit})); "
        "from unwritten.cli import main; main()"
    )
    return subprocess.run(
        [sys.executable, "-B", "-c", program, *line.split()],
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )


@posix
def test_a_disk_that_fills_leaves_the_old_file():
    Path("out.json").write_text("before")
    before = contents()
    done = limited("edit model.json --drop 1 -o out.json", "RLIMIT_FSIZE", 64)
    assert done.returncode == 2 and "out.json cannot be written" in done.stderr
    assert contents() == before


def with_rule(rule):
    model = json.loads(Path("model.json").read_text())
    return json.dumps(model | {"rules": [rule]})


def sized(size):
    return json.dumps({"variables": {"queen": {"shape": [size], "min": 1, "max": size}}})


PAST_LIMITS = {
    "cells": (
        "solve model.json big.json",
        lambda: sized(10**9),
        f"{limits.INSTANCE_CELLS:,} cells",
    ),
    "nesting": ("read big.json", lambda: '{"solutions": ' + "[" * 10**6, "nested too deeply"),
    "rule length": (
        "show big.json",
        lambda: with_rule("1 + " * 10**6),
        f"{limits.RULE_CHARACTERS:,} char",
    ),
    "rule depth": ("show big.json", lambda: with_rule("-" * 9000 + "1"), "nested more than"),
    "loop": (
        "check big.json 5.json",
        lambda: with_rule("all(queen[0] + a != b for a in range(99999) for b in range(99999))"),
        f"{limits.GROUND_TERMS:,}",
    ),
    "domain": (
        "solve big.json wide.json",
        lambda: with_rule("all(count(queen[r] == v for r in row) < 2 for v in values(queen))"),
        f"{limits.GROUND_TERMS:,}",
    ),
    "solver terms": (
        "solve big.json long.json",
        lambda: with_rule("all(queen[a] + queen[b] != a for a in row for b in row)"),
        f"{limits.SOLVER_TERMS:,}",
    ),
}


@posix
@pytest.mark.parametrize(("line", "content", "message"), PAST_LIMITS.values(), ids=PAST_LIMITS)
def test_input_past_a_limit_is_refused_within_a_gigabyte(line, content, message):
    Path("big.json").write_text(content())
    Path("long.json").write_text(sized(4000))
    Path("wide.json").write_text(sized(5).replace('"max": 5', f'"max": {10**12}'))
    done = limited(line, "RLIMIT_AS", 2**30)
    assert done.returncode == 2 and message in done.stderr, done.stderr


@posix
def test_a_file_past_the_limit_is_refused_unread():
    with open("big.json", "wb") as file:
        file.truncate(2**33)
    assert "limit of 512 MB" in limited("learn big.json", "RLIMIT_AS", 2**30).stderr


@posix
def test_ctrl_c_stops_the_solver():
    """A Golomb ruler of 16 marks and length 176 does not exist, and no solver proves that soon."""
    ruler = {"variables": {"x": {"shape": 16, "min": 0, "max": 176}}}
    Path("ruler.json").write_text(json.dumps(ruler))
    unwritten.Model.blank("ruler.json").add(
        "all(x[i] < x[i + 1] for i in range(15))",
        "alldifferent(x[j] - x[i] for i in range(16) for j in range(i + 1, 16))",
    ).save("golomb.json")
    line = "solve golomb.json ruler.json -o out.json --time-limit 3600"
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from unwritten.cli import main; main()"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", program, *line.split()], stderr=subprocess.PIPE, text=True
    )
    try:
        while (
            process.poll() is None
            and "ortools" not in Path(f"/proc/{process.pid}/maps").read_text()
        ):
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1].strip() == "Interrupted."
    finally:
        process.kill()
    assert process.returncode == 130 and not Path("out.json").exists()


def test_a_fault_is_not_passed_off_as_bad_input(command, monkeypatch):
    monkeypatch.delenv("UNWRITTEN_DEBUG", raising=False)
    monkeypatch.setattr(unwritten.Model, "check", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in command("check model.json 5.json", exits=70).err


def test_a_long_run_leaves_a_line_in_a_log(monkeypatch):
    lines, logged = [], threading.Event()
    monkeypatch.setattr(console, "_LOG_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(console, "note", lambda text: (lines.append(text), logged.set()))
    with console.progress("Learning") as progress:
        progress("3 rules")
        while "Learning: 3 rules" not in lines:
            assert logged.wait(60)
    assert set(lines) <= {"Learning", "Learning: 3 rules"}
