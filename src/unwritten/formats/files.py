"""Bytes from disk and to disk: limits and clear errors on the way in, all or nothing going out."""

from __future__ import annotations

import os
import re
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from unwritten import limits
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.dzn.layout import is_read_with

FilePath: TypeAlias = str | os.PathLike[str]

_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
CODE_PAGES = (
    *_WESTERN,
    *(f"cp{number}" for number in (874, 932, 949, 1250, 1251, 1253, 1254, 1255, 1256, 1257)),
    *("gb18030", "big5hkscs", "koi8-r"),
)
"""What spreadsheet programs save text in. With fewer to choose from, the guess is better."""

PAGE, _TEXT, _BINARY = "a web page", "a table or other text", "data that is not text"
_PROGRAM, _SCRIPT = "a Python program", "an SMT-LIB script"
_ZINC_MODEL, _ZINC_DATA = "a MiniZinc model", "MiniZinc data"
_KINDS = {
    "a workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    _BINARY: rb"%PDF|(?!\xff\xfe|\xfe\xff)[^\0]*+\0",
    PAGE: rb"(?i)\s*<(?:!doctype )?html",
    "a model": rb'(?s)\s*\{.*"unwritten"\s*:\s*\d',
    "JSON data": rb'\s*(?:\{\s*["}]|\[\s*[-\d"\[\]{])',
    _PROGRAM: rb'(?s)(?:"""|#).*\n(?:import|from) [a-z_]',
    _SCRIPT: rb"(?:;.*\n|\s)*+\((?:set|declare|define)-",
    _ZINC_MODEL: rb"(?s)%.*\nsolve\b",
    _ZINC_DATA: rb"""(?:%.*\n|\s|[\w' ]+ =\s(?:"(?:[^"\\]|\\.)*+"|[^;])*+;)*+\Z""",
    _TEXT: rb"",
}
"""What each kind of file looks like as we write it. The first that fits counts."""
_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), _TEXT),
    ".html": PAGE,
    ".htm": PAGE,
    ".py": _PROGRAM,
    ".smt2": _SCRIPT,
    ".smt": _SCRIPT,
    ".mzn": _ZINC_MODEL,
    ".dzn": _ZINC_DATA,
}
"""These say what a text is, however it begins."""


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


def to_text(
    data: bytes, source: str, encoding: str | None = None, among: Iterable[str] = _WESTERN
) -> tuple[str, str]:
    """The text that some bytes spell, without a byte order mark, and the name of its encoding."""
    if encoding is None and data.isascii() and b"\0" not in data:
        encoding = "utf-8"  # Nothing to guess, so no command waits for the detector to load.
    elif encoding is None:
        import chardet

        encoding = chardet.detect(data, max_bytes=len(data), include_encodings=among)["encoding"]
    if encoding is None:
        raise InputError(f"{source} is not a text file.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeError:
        raise InputError(f"{source} is not text in {encoding}. Save it as UTF-8.") from None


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
    # The system lets an administrator write anything, so the mode is asked as well.
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise InputError(f"{path} is read-only. Choose another name for the output.")


def require_kind(path: FilePath, kind: str) -> None:
    """Refuse to replace a file of another kind, as `--html *.csv` would the first roster."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return
    held, suffix = _kind_of(read_bytes(path)), Path(path).suffix.lower()
    if held not in ("a workbook", _BINARY):
        held = _SUFFIXES.get(suffix, held)
    spoilt_json = suffix == ".json" and held == _TEXT and kind in ("a model", "JSON data")
    if held != kind and not spoilt_json:
        raise InputError(
            f"{path} holds {held}, and would be replaced by {kind}. Choose another name for the "
            "output, or delete the file."
        )


def _kind_of(data: bytes) -> str:
    data = data.removeprefix(b"\xef\xbb\xbf")
    return next(kind for kind, start in _KINDS.items() if re.match(start, data))


def write_whole(path: FilePath, data: bytes, inputs: Iterable[FilePath] = ()) -> None:
    """Write a file completely or not at all, and never over an input or a file of another kind."""
    write_all({path: data}, inputs)


def write_all(files: Mapping[FilePath, bytes], inputs: Iterable[FilePath] = ()) -> None:
    """Like `write_whole`. No file is replaced until all are safely on disk."""
    inputs = list(inputs)
    for path, data in files.items():
        require_writable(path, inputs)
        require_kind(path, _kind_of(data))
    drafts: dict[FilePath, Path] = {}
    in_place: set[FilePath] = set()
    try:
        for path, data in files.items():
            if os.path.exists(path) and not os.path.isfile(path):
                Path(path).write_bytes(data)  # A device or a pipe cannot be swapped for a file.
            else:
                drafts[path] = Path(path).resolve().with_name(f".unwritten-{os.urandom(6).hex()}")
        with _tidied(drafts.values()):
            for path, draft in drafts.items():
                with draft.open("xb") as file:
                    if os.path.exists(path) and not _made_like(path, draft):
                        in_place.add(path)
                    file.write(files[path])
                    file.flush()
                    os.fsync(file.fileno())
            for path, draft in drafts.items():
                if path in in_place:
                    draft.unlink()  # It has shown that there is room.
                    Path(path).write_bytes(files[path])
                else:
                    draft.replace(Path(path).resolve())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _made_like(old: FilePath, draft: Path) -> bool:
    """Give the draft the old file's owner and permissions, if we may: not a colleague's."""
    was, now = os.stat(old), draft.stat()
    with suppress(PermissionError):
        shutil.copystat(old, draft)
    try:
        if (was.st_uid, was.st_gid) != (now.st_uid, now.st_gid):
            os.chown(draft, was.st_uid, was.st_gid)
    except PermissionError:
        return False
    return True


@contextmanager
def _tidied(drafts: Iterable[Path]) -> Iterator[None]:
    """Delete the drafts afterwards. A signal that would end the process at once waits for that."""
    stops = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]
    ours = threading.current_thread() is threading.main_thread()
    held = [stop for stop in stops if ours and signal.getsignal(stop) == signal.SIG_DFL]
    caught: list[int] = []
    for stop in held:
        signal.signal(stop, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()
        for stop in held:
            signal.signal(stop, signal.SIG_DFL)
        for number in caught:
            signal.raise_signal(number)
