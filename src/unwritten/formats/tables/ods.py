"""Find the looks of the sheets in an ods workbook."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import product
from zipfile import ZipFile

from lxml import etree

from unwritten import limits
from unwritten.formats.tables.archives import with_parts
from unwritten.formats.tables.looks import NO_COLOUR, Looks
from unwritten.formats.tables.table import Cell, Spot, extent_of, require_size
from unwritten.formats.tables.xlsx.package import Element, parsed

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TABLE, _STYLES, _FO = _ODF % "table", _ODF % "style", _ODF % "xsl-fo-compatible"
_MOST_REPEATED = 500
"""More equal lines than this are the unused rest of a sheet."""
_OFFICE = _ODF % "office"


class OdsSurvey:
    """All sheets are surveyed at once, as all are laid out when the file is opened."""

    def __init__(self, data: bytes, file: str) -> None:
        with ZipFile(io.BytesIO(data)) as archive:
            root = parsed(archive.read("content.xml"))
        colours = {
            style.get(f"{_STYLES}name"): e.get(f"{_FO}background-color", "").lstrip("#").upper()
            for style in root.iter(f"{_STYLES}style")
            for e in style.iter(f"{_STYLES}table-cell-properties")
        }
        self._sheets: dict[str, Looks] = {}
        for table in root.iter(f"{_TABLE}table"):
            name = table.get(f"{_TABLE}name", "")
            self._sheets[name] = _looks(table, colours)
            self._sheets[name].strays = _take_strays(table, f'{file}, sheet "{name}"')
        trimmed = any(looks.strays for looks in self._sheets.values())
        self._data = with_parts(data, {"content.xml": etree.tostring(root)} if trimmed else {})

    def looks(self, sheet: str, source: str) -> Looks:
        return self._sheets.get(sheet, Looks())

    def without_strays(self) -> bytes:
        return self._data


def _spans(elements: Iterable[Element], kind: str) -> Iterator[tuple[range, Element]]:
    """One element may stand for many equal lines, and the last for all the rest of the sheet."""
    start = 0
    for element in elements:
        times = max(int(element.get(f"{_TABLE}number-{kind}-repeated", 1)), 1)
        yield range(start, start := start + times), element


def _cells(table: Element) -> Iterator[tuple[range, range, Element]]:
    for down, row in _spans(table.iter(f"{_TABLE}table-row"), "rows"):
        for across, cell in _spans(row.iterchildren("{*}*"), "columns"):
            yield down, across, cell


def _looks(table: Element, colours: dict[str | None, str]) -> Looks:
    looks = Looks()
    rows = _spans(table.iter(f"{_TABLE}table-row"), "rows")
    columns = list(_spans(table.iter(f"{_TABLE}table-column"), "columns"))
    for hidden, lines in zip(looks.hidden, (rows, columns), strict=True):
        for span, element in lines:
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                hidden.update(span[:_MOST_REPEATED])
    default = f"{_TABLE}default-cell-style-name"
    usual = {c: e.get(default) for span, e in columns for c in span[:_MOST_REPEATED]}
    for down, across, cell in _cells(table):
        if max(len(down), len(across)) >= _MOST_REPEATED:
            continue
        for c in across:
            colour = colours.get(cell.get(f"{_TABLE}style-name", usual.get(c)), "")
            if colour not in NO_COLOUR:
                looks.fills |= {(r, c): colour for r in down}
        size = [int(cell.get(f"{_TABLE}number-{k}-spanned", 1)) for k in ("rows", "columns")]
        if max(size) > 1:
            last = down[0] + size[0] - 1, across[0] + size[1] - 1
            looks.merged.append(((down[0], across[0]), last))
    return looks


def _take_strays(table: Element, source: str) -> dict[Spot, Cell]:
    """Empty the cells that stand far from the rest, and return their texts."""
    filled = [entry for entry in _cells(table) if entry[2].get(f"{_OFFICE}value-type")]
    if sum(len(down) * len(across) for down, across, _ in filled) > limits.SHEET_CELLS:
        require_size(source, filled[-1][0].stop, max(across.stop for _, across, _ in filled))
    height, width = extent_of([s for down, across, _ in filled for s in product(down, across)])
    require_size(source, height, width)
    strays: dict[Spot, Cell] = {}
    for down, across, cell in filled:
        if down[0] >= height or across[0] >= width:
            strays |= dict.fromkeys(product(down, across), "".join(cell.itertext()))
            cell.clear()
            cell.set(f"{_TABLE}number-columns-repeated", str(len(across)))
    return strays
