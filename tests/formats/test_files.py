"""An output is whole or absent, and never takes an input's place."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.files import read_bytes, to_text, write_all, write_whole


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_leaves_the_old_files_whole(tmp_path, monkeypatch, failure, seen):
    old, new, calls = tmp_path / "old", tmp_path / "new", []
    old.write_text("before")

    def fail_on_the_second(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    with pytest.raises(seen):
        write_all({old: b"after", new: b"after"})
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "before"


def test_an_input_is_safe_under_any_name(tmp_path):
    source, alias = tmp_path / "source", tmp_path / "alias"
    source.write_text("mine")
    alias.symlink_to(source)
    with pytest.raises(InputError, match="also an input"):
        write_whole(alias, b"lost", [source])
    assert source.read_text() == "mine"


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "roster"
    path.touch(0o600)
    write_whole(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(TooLargeError, match="512 MB"):
        read_bytes(tmp_path / "huge")


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "utf_16_le", "cp1252"])
@pytest.mark.parametrize("text", ['{"x":"°C ±€"}', "nurse,Mon\nAnn,E\n", "Zoë;Müller\n"])
def test_text_comes_back_as_it_was_written(text, encoding):
    assert to_text(text.encode(encoding), "a.csv")[0] == text


@pytest.mark.parametrize(
    ("stop", "left"), [(signal.SIGTERM, b"after"), (signal.SIGINT, b"before")], ids=["term", "int"]
)
def test_a_signal_during_a_write_leaves_no_scrap(tmp_path, stop, left):
    (tmp_path / "old").write_bytes(b"before")
    program = (
        "import os, signal, sys; from unwritten.formats.files import write_whole; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"os.fsync = lambda _: signal.raise_signal({int(stop)}); write_whole(sys.argv[1], b'after')"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "old"], capture_output=True)
    assert done.returncode == -stop
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old": left}


def test_a_read_only_file_is_never_replaced(tmp_path):
    (tmp_path / "old").write_text("before")
    (tmp_path / "old").chmod(0o444)
    with pytest.raises(InputError, match="old is read-only"):
        write_whole(tmp_path / "old", b"after")
    assert (tmp_path / "old").read_text() == "before"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_replaced_file_keeps_its_owner(tmp_path, monkeypatch, may_give_away):
    def refuse(*arguments):
        raise PermissionError

    path = tmp_path / "old"
    path.write_text("before, and longer")
    os.chown(path, 1234, 4321)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    write_whole(path, b"after")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_text()) == (1234, 4321, "after")
    assert list(tmp_path.iterdir()) == [path]


def test_an_output_replaces_only_a_file_of_its_own_kind(queens, tmp_path, command):
    (tmp_path / "march.csv").write_text(";Mon;Tue\nAnn;E;N\n")
    lines = {
        "page": "show model.json --html",
        "model.mzn": "export model.json --to minizinc -o",
        "data.dzn": "export model.json --to dzn --instance 5.json -o",
        "program": "export model.json --to cpmpy -o",
        "script": "export model.json --to smtlib --instance 5.json -o",
        "other.json": "edit model.json --drop 1 -o",
        "answer.json": "solve model.json 5.json -o",
    }
    for _ in range(2):
        for name, line in lines.items():
            command(f"{line} {name}")
    before = {name: (tmp_path / name).read_bytes() for name in (*lines, "march.csv")}
    for own, line in lines.items():
        for name in before.keys() - {own}:
            assert name in command(f"{line} {name}", exits=2).err or own == "answer.json"
    assert before == {name: (tmp_path / name).read_bytes() for name in before}


def test_a_report_over_a_roster_is_refused_before_any_learning(tmp_path, command):
    (tmp_path / "a.csv").write_text("nurse,Mon\nAnn,E\n")
    done = command(f"learn --html {tmp_path / 'a.csv'} {tmp_path / 'missing.csv'}", exits=2)
    assert "a.csv holds a table or other text, and would be replaced by a web page" in done.err


@pytest.mark.parametrize(
    ("name", "old", "new", "replaced"),
    [
        ("a.csv", b"sep=;\nnurse;Mon\n", b"n = 3;\n", False),
        ("a.txt", b"sep=;\nnurse;Mon\n", b"n = 3;\n", False),
        ("a.csv", b"E = early;\n", b"n = 3;\n", False),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", b"nurse,Mon\n", False),
        ("a.csv", b"%PDF-1.7\n", b"nurse,Mon\n", False),
        ("a.csv", b"nurse;Mon\n", b"sep=;\nnurse;Mon\n", True),
        ("a.csv", b"nurse;Mon\n", b"E = early;;\nnurse;Mon;Tue\n", True),
        ("a.txt", "nurse\tMon\n".encode("utf-16"), b"nurse\tMon\n", True),
        ("a.dzn", b"/* mine */ n=2", b'% ours\nn = 3;\ns = ["a;b"];\n', True),
    ],
)
def test_a_file_is_known_by_its_suffix_before_its_start(tmp_path, name, old, new, replaced):
    (path := tmp_path / name).write_bytes(old)
    with nullcontext() if replaced else pytest.raises(InputError, match="would be replaced"):
        write_whole(path, new)
    assert path.read_bytes() == (new if replaced else old)
