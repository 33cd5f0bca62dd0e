"""Look into the XML of a zipped workbook for what the spreadsheet libraries do not tell."""

from __future__ import annotations

import io
import posixpath
import re
import zlib
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from unwritten import limits
from unwritten.errors import TooLargeError
from unwritten.formats.tables.table import Spot, column_number, require_size

DAMAGE = (
    BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    KeyError,
    ValueError,
    EOFError,
    OSError,
    NotImplementedError,
)
"""What reading a damaged archive raises."""

_FILLED = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>(?!</)')
UNWORKED = re.compile(
    rb'<c\s(?![^<>]*t="str")(?P<attributes>[^<>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)"[^<>]*)>\s*'
    rb"(?P<formula><f\b[^<>]*(?:/>|>[^<]*</f>))\s*(?:<v\s*/>|<v></v>)?\s*</c>"
)
"""A formula with no stored result."""


def require_unpacked_size(data: bytes, file: str) -> None:
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise TooLargeError(f"{file} unpacks to more than {limits.UNPACKED_BYTES >> 20} MB.")


def links_path(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def links_of(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By their ids, the kind and the name of the parts that this one links to."""
    names, found = set(archive.namelist()), {}
    if links_path(part) in names:
        for link in ElementTree.fromstring(archive.read(links_path(part))):
            path = posixpath.join("/", posixpath.dirname(part), link.attrib["Target"])
            if (target := posixpath.normpath(path).lstrip("/")) in names:
                found[link.attrib["Id"]] = posixpath.basename(link.attrib["Type"]), target
    return found


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """For each sheet of an xlsx workbook, its file in the archive. Other formats give none."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = links_of(archive, "xl/workbook.xml")
    return {
        sheet.attrib["name"]: links[value][1]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id") and value in links
    }


def is_xlsx(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with ZipFile(io.BytesIO(data)) as archive:
        return bool(sheet_parts(archive))


def spot_of(cell: re.Match[bytes]) -> Spot:
    return int(cell["row"]) - 1, column_number(cell["column"].decode())


def survey(data: bytes, sheet: str, source: str) -> list[Spot]:
    """Refuse a sheet too large to lay out in memory, and find its formulas that lack a result."""
    with ZipFile(io.BytesIO(data)) as archive:
        part = sheet_parts(archive).get(sheet)
        xml = archive.read(part) if part else b""
    columns, height = set(), 0
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    require_size(source, height, max((column_number(c.decode()) + 1 for c in columns), default=0))
    return [spot_of(cell) for cell in UNWORKED.finditer(xml)] if b"<f" in xml else []
