"""What the values of a sheet do not tell: its hidden lines, and the colours of its cells."""

from __future__ import annotations

import io
import posixpath
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from unwritten import limits
from unwritten.errors import TooLargeError
from unwritten.formats.tables.table import Spot, extent_of, require_size, spot_at

DAMAGE = (
    *(BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, EOFError, OSError),
    NotImplementedError,
)
"""What reading a damaged archive raises."""

_CELL = re.compile(
    rb'<(?:\w+:)?c\s(?=[^<>]*?\br="(?P<address>[A-Z]{1,3}\d+)")(?P<attributes>[^<>]*?)'
    rb"(?:/>|>(?P<body>.*?)</(?:\w+:)?c>)",
    re.DOTALL,
)
_UNWORKED = re.compile(rb"\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)\s*(<v\s*/>|<v></v>)?\s*")
_STYLE = re.compile(rb'\bs="(\d+)"')
_LINE = re.compile(rb"<(?:\w+:)?(row|col)\s([^<>]*)>")
_HIDDEN = re.compile(rb'\b(?:hidden="(?:1|true)"|(?:ht|width)="0(?:\.0*)?")')
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TABLE, _STYLES, _FO = _ODF % "table", _ODF % "style", _ODF % "xsl-fo-compatible"
_MOST_REPEATED = 500
"""More equal lines than this are the unused rest of a sheet."""
_NO_COLOUR = ("FFFFFF", "THEME0", "INDEXED9", "INDEXED64", "INDEXED65", "TRANSPARENT", "")


@dataclass
class Looks:
    hidden: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))
    fills: dict[Spot, str] = field(default_factory=dict)
    merged: list[tuple[Spot, Spot]] = field(default_factory=list)
    unworked: list[Spot] = field(default_factory=list)
    """Formulas that have no stored result."""
    strays: list[Spot] = field(default_factory=list)


def is_xlsx(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with ZipFile(io.BytesIO(data)) as archive:
        return "xl/workbook.xml" in archive.namelist()


def fill_names(styles: ElementTree.Element) -> list[str]:
    """The colour of each fill in a workbook's styles: `FFFF00`, or `THEME4` with its tint."""
    names = []
    for fill in styles.iterfind("{*}fills/{*}fill"):
        colour = fill.find("{*}patternFill[@patternType='solid']/{*}fgColor")
        said = {} if colour is None else colour.attrib
        name = "".join(f"{k.upper()}{said[k]}" for k in ("theme", "indexed") if k in said)
        tint = round(100 * float(said.get("tint", 0)))
        names.append((said.get("rgb", "")[-6:].upper() or name) + f"{tint:+}" * bool(tint))
    return names


class Survey:
    """One workbook, in any format."""

    def __init__(self, data: bytes, file: str) -> None:
        self._data = data
        self._zip = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if self._zip and sum(p.file_size for p in self._zip.infolist()) > limits.UNPACKED_BYTES:
            raise TooLargeError(f"{file} unpacks to more than {limits.UNPACKED_BYTES >> 20} MB.")
        self._names = self._zip.namelist() if self._zip else []
        self._trimmed: dict[str, bytes] = {}

    def looks(self, sheet: str, source: str) -> Looks:
        if "xl/workbook.xml" in self._names:
            return self._xlsx(sheet, source)
        if "content.xml" in self._names:
            return self._ods.get(sheet, Looks())
        return Looks() if self._zip else self._xls.get(sheet, Looks())

    def without_strays(self) -> bytes:
        """The workbook less the far cells found so far, for which memory would be laid out."""
        if not self._trimmed:
            return self._data
        out = io.BytesIO()
        with ZipFile(out, "w") as archive:
            for name in self._names:
                archive.writestr(name, self._trimmed.get(name) or self._read(name))
        return out.getvalue()

    def _read(self, part: str) -> bytes:
        return self._zip.read(part) if self._zip else b""

    @cached_property
    def _parts(self) -> dict[str, str]:
        """The part of each sheet by its name, and of the styles by the empty name."""
        links = ElementTree.fromstring(self._read("xl/_rels/workbook.xml.rels"))
        paths = {e.get("Id"): posixpath.join("/xl", e.attrib["Target"]) for e in links}
        sheets = ElementTree.fromstring(self._read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = {s.attrib["name"]: v for s in sheets for k, v in s.items() if k.endswith("}id")}
        ids.update(("", e.attrib["Id"]) for e in links if e.attrib["Type"].endswith("/styles"))
        return {name: posixpath.normpath(paths[link])[1:] for name, link in ids.items()}

    @cached_property
    def _colours(self) -> dict[bytes, str]:
        """For each style that has one, its fill."""
        if self._parts.get("") not in self._names:
            return {}
        styles = ElementTree.fromstring(self._read(self._parts[""]))
        fills = fill_names(styles)
        used = (int(e.get("fillId", 0)) for e in styles.iterfind("{*}cellXfs/{*}xf"))
        named = {b"%d" % k: fills[n] for k, n in enumerate(used) if n < len(fills)}
        return {style: fill for style, fill in named.items() if fill not in _NO_COLOUR}

    def _xlsx(self, sheet: str, source: str) -> Looks:
        looks, xml, filled = Looks(), self._read(self._parts[sheet]), []
        for cell in _CELL.finditer(xml):
            spot, (_, attributes, body) = spot_at(cell[1].decode()), cell.groups()
            if self._colours and (s := _STYLE.search(attributes)) and s[1] in self._colours:
                looks.fills[spot] = self._colours[s[1]]
            if body:
                filled.append(spot)
                bare = _UNWORKED.fullmatch(body)
                if bare and not (bare[1] and b't="str"' in attributes):
                    looks.unworked.append(spot)
        height, width = extent_of(filled)
        require_size(source, height, width)
        if strays := {(r, c) for r, c in filled if r >= height or c >= width}:
            looks.strays, looks.unworked = sorted(strays), sorted({*looks.unworked} - strays)
            self._trimmed[self._parts[sheet]] = _CELL.sub(
                lambda cell: b"" if spot_at(cell[1].decode()) in strays else cell[0], xml
            )
        for kind, attributes in _LINE.findall(xml):
            if _HIDDEN.search(attributes):
                ends = [*map(int, re.findall(rb'\b(?:r|min|max)="(\d+)"', attributes))]
                lines = range(
                    min(ends, default=1) - 1, min(max(ends, default=0), max(height, width))
                )
                looks.hidden[kind == b"col"].update(lines)
        return looks

    @cached_property
    def _ods(self) -> dict[str, Looks]:
        root = ElementTree.fromstring(self._read("content.xml"))
        colours = {
            style.get(f"{_STYLES}name"): e.get(f"{_FO}background-color", "").lstrip("#").upper()
            for style in root.iter(f"{_STYLES}style")
            for e in style.iter(f"{_STYLES}table-cell-properties")
        }
        tables = root.iter(f"{_TABLE}table")
        return {table.get(f"{_TABLE}name", ""): _ods_looks(table, colours) for table in tables}

    @cached_property
    def _xls(self) -> dict[str, Looks]:
        import xlrd

        try:
            book = xlrd.open_workbook(
                file_contents=self._data, formatting_info=True, logfile=io.StringIO()
            )
        except Exception as error:  # A damaged file makes xlrd raise whatever it happens on.
            raise ValueError(str(error)) from None
        backs = [xf.background for xf in book.xf_list]
        rgbs = [b.fill_pattern == 1 and book.colour_map.get(b.pattern_colour_index) for b in backs]
        colours = [bytes(rgb or ()).hex().upper() for rgb in rgbs]
        found = {}
        for sheet in book.sheets():
            found[sheet.name] = looks = Looks()
            for hidden, lines in zip(
                looks.hidden, (sheet.rowinfo_map, sheet.colinfo_map), strict=True
            ):
                hidden.update(k for k, line in lines.items() if line.hidden)
            for r in sheet.rowinfo_map.keys() & range(sheet.nrows):
                for c in range(sheet.ncols):
                    if (colour := colours[sheet.cell_xf_index(r, c)]) not in _NO_COLOUR:
                        looks.fills[r, c] = colour
        return found


def _ods_looks(table: ElementTree.Element, colours: dict[str | None, str]) -> Looks:
    """One element may stand for many equal lines, and the last for all the rest of the sheet."""

    def spans(
        elements: list[ElementTree.Element], kind: str
    ) -> list[tuple[range, ElementTree.Element]]:
        found, start = [], 0
        for element in elements:
            times = int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
            found.append((range(start, start + min(times, _MOST_REPEATED)), element))
            start += times
        return found

    looks = Looks()
    rows = spans([*table.iter(f"{_TABLE}table-row")], "rows")
    columns = spans([*table.iter(f"{_TABLE}table-column")], "columns")
    for hidden, lines in zip(looks.hidden, (rows, columns), strict=True):
        for span, element in lines:
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                hidden.update(span)
    usual = {c: e.get(f"{_TABLE}default-cell-style-name") for span, e in columns for c in span}
    for down, row in (pair for pair in rows if len(pair[0]) < _MOST_REPEATED):
        for across, cell in spans([*row], "columns"):
            for c in across if len(across) < _MOST_REPEATED else ():
                colour = colours.get(cell.get(f"{_TABLE}style-name", usual.get(c)), "")
                if colour not in _NO_COLOUR:
                    looks.fills |= {(r, c): colour for r in down}
            size = [int(cell.get(f"{_TABLE}number-{k}-spanned", 1)) for k in ("rows", "columns")]
            if max(size) > 1:
                last = down[0] + size[0] - 1, across[0] + size[1] - 1
                looks.merged.append(((down[0], across[0]), last))
    return looks
