"""Find the looks of an xlsx sheet. Its XML is only scanned, as a tree would take far longer."""

from __future__ import annotations

import re

from unwritten.formats.tables.archives import with_parts
from unwritten.formats.tables.looks import NO_COLOUR, Looks
from unwritten.formats.tables.table import extent_of, require_size, spot_at
from unwritten.formats.tables.xlsx.book import Book
from unwritten.formats.tables.xlsx.package import Element

_CELL = re.compile(
    rb'<(?:\w+:)?c\s(?=[^<>]*?\br="(?P<address>[A-Z]{1,3}\d+)")(?P<attributes>[^<>]*?)'
    rb"(?:/>|>(?P<body>.*?)</(?:\w+:)?c>)",
    re.DOTALL,
)
_UNWORKED = re.compile(rb"\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)\s*(<v\s*/>|<v></v>)?\s*")
_STYLE = re.compile(rb'\bs="(\d+)"')
_LINE = re.compile(rb"<(?:\w+:)?(row|col)\s([^<>]*)>")
_HIDDEN = re.compile(rb'\b(?:hidden="(?:1|true)"|(?:ht|width)="0(?:\.0*)?")')


def fill_names(styles: Element) -> list[str]:
    """The colour of each fill in a workbook's styles: `FFFF00`, or `THEME4` with its tint."""
    names = []
    for fill in styles.iterfind("{*}fills/{*}fill"):
        colour = fill.find("{*}patternFill[@patternType='solid']/{*}fgColor")
        said = {} if colour is None else colour.attrib
        name = "".join(f"{k.upper()}{said[k]}" for k in ("theme", "indexed") if k in said)
        tint = round(100 * float(said.get("tint", 0)))
        names.append((said.get("rgb", "")[-6:].upper() or name) + f"{tint:+}" * bool(tint))
    return names


class XlsxSurvey:
    def __init__(self, data: bytes) -> None:
        self._data, self._book, self._trimmed = data, Book(data), dict[str, bytes]()
        styles = self._book.styles
        fills = fill_names(styles)
        used = (int(e.get("fillId", 0)) for e in styles.iterfind("{*}cellXfs/{*}xf"))
        named = {b"%d" % k: fills[n] for k, n in enumerate(used) if n < len(fills)}
        self._colours = {style: fill for style, fill in named.items() if fill not in NO_COLOUR}

    def without_strays(self) -> bytes:
        return with_parts(self._data, self._trimmed)

    def looks(self, sheet: str, source: str) -> Looks:
        part = self._book.part_of(sheet) or ""
        looks, xml, filled = Looks(), self._book.package.parts[part], []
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
            looks.strays = dict.fromkeys(sorted(strays), "")
            looks.unworked = sorted({*looks.unworked} - strays)
            self._trimmed[part] = _CELL.sub(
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
