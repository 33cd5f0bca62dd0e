"""What tests of several rooms share: the command, the shipped examples and the demo's files."""

import io
import json
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

import unwritten
from unwritten.cli import run

EXAMPLES = Path(__file__).parents[1] / "examples"
QUEENS = [f"alldifferent(queen[r]{step} for r in row)" for step in ("", " + r", " - r")]


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def command():
    """Run `unwritten LINE` in this process, and make sure of its exit status."""

    def call(line, exits=0):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
        with redirect_stdout(out), redirect_stderr(err):
            status = run(shlex.split(line, comments=True))
        done = Done(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
        assert exits in (status, None), f"unwritten {line}\n{done.out}{done.err}"
        return done

    return call


@pytest.fixture
def queens(tmp_path, monkeypatch):
    """Work among copies of the queens files. Their true model is returned, and is model.json."""
    shutil.copytree(EXAMPLES / "queens", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    model = unwritten.Model.blank("5.json").add(*QUEENS)
    model.save("model.json")
    return model


@pytest.fixture(scope="session")
def demo(tmp_path_factory, command):
    """The demo's folder, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, command(f"demo {shlex.quote(str(folder))}").out
