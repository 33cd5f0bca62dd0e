"""The zip archive that an xlsx or an ods file is."""

from __future__ import annotations

import io
import zlib
from collections.abc import Mapping
from zipfile import BadZipFile, ZipFile

from unwritten import limits
from unwritten.errors import TooLargeError

DAMAGE = (
    *(BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, EOFError, OSError),
    NotImplementedError,
)
"""What reading a damaged archive raises."""


def parts_in(data: bytes, file: str) -> list[str]:
    """The names of an archive's parts, once it is sure that they can be unpacked."""
    if not data.startswith(b"PK"):
        return []
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise TooLargeError(f"{file} unpacks to more than {limits.UNPACKED_BYTES >> 20} MB.")
        return archive.namelist()


def is_xlsx(data: bytes) -> bool:
    return "xl/workbook.xml" in parts_in(data, "The workbook")


def with_parts(data: bytes, parts: Mapping[str, bytes]) -> bytes:
    """The archive with another content for some of its parts."""
    if not parts:
        return data
    out = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, parts.get(name) or old.read(name))
    return out.getvalue()
