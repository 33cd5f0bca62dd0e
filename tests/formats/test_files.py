"""An output is whole or absent, and never takes an input's place."""

import errno
import os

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
