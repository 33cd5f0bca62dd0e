"""Bytes from disk and to disk: limits and clear errors on the way in, all or nothing going out."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.dzn.layout import is_read_with

FilePath: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


def read_bytes(path: FilePath) -> bytes:
    """The whole of a file."""
    try:
        with open(os.fspath(path), "rb") as file:
            # A pipe has no size to ask for, so the read is bounded as well.
            size = os.fstat(file.fileno()).st_size
            if size <= limits.FILE_BYTES:
                data = file.read(-1 if size else limits.FILE_BYTES + 1)
                if len(data) <= limits.FILE_BYTES:
                    return data
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name the files in it.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise TooLargeError(f"{path} is larger than the limit of {limits.FILE_BYTES // 2**20} MB.")


def read_text(path: FilePath) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    return to_text(read_bytes(path), str(path))[0]


def to_text(data: bytes, source: str) -> tuple[str, str]:
    """The text that some bytes spell, without a byte order mark, and the name of its encoding."""
    from charset_normalizer import from_bytes

    # With the default threshold, text that is mostly punctuation passes for noise.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    # They come best first, but other text is hardly ever valid UTF-8 by accident.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{source} is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return str(match).removeprefix("\ufeff"), match.encoding


def require_writable(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse an output that cannot be written or would replace an input, before any long work."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file to write.")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise InputError(f"{path} cannot be written: there is no folder {folder}.")
    for source in inputs:
        with suppress(OSError):
            if os.path.samefile(path, source) or is_read_with(path, source):
                raise InputError(f"{path} is also an input. Choose another name for the output.")


def write_whole(path: FilePath, data: bytes, inputs: Iterable[FilePath] = ()) -> None:
    """Write a file completely or not at all, and never over one of `inputs`."""
    write_all({path: data}, inputs)


def write_all(files: Mapping[FilePath, bytes], inputs: Iterable[FilePath] = ()) -> None:
    """Like `write_whole`. No file is replaced until all are safely on disk."""
    inputs = list(inputs)
    for path in files:
        require_writable(path, inputs)
    drafts: dict[FilePath, Path] = {}
    try:
        for path, data in files.items():
            target = Path(path)
            if target.exists() and not target.is_file():
                target.write_bytes(data)  # A device or a pipe cannot be swapped for a file.
                continue
            drafts[path] = target.resolve().with_name(f".unwritten-{os.urandom(6).hex()}")
            with drafts[path].open("xb") as file:
                if target.exists():
                    drafts[path].chmod(stat.S_IMODE(target.stat().st_mode))
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(Path(path).resolve())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
