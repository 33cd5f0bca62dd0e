"""Carry shapes, pictures and charts into a saved workbook as they were. openpyxl loses some."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl.chart import BarChart

from unwritten.formats.tables.formulas import moved_formula, renamed_formula
from unwritten.formats.tables.parts import links_of, links_path, sheet_parts
from unwritten.formats.tables.writing import Stretch

_TYPES = "[Content_Types].xml"
_ANCHOR = re.compile(rb"<((?:\w+:)?(?:twoCell|oneCell|absolute)Anchor)\b.*?</\1>", re.DOTALL)
_CONTROL = re.compile(rb"compatExt|drawing/20\d\d/(?:time)?slicer")
"""Form controls and slicers need parts of the workbook that are not written back."""
_CORNER = re.compile(rb"(<(?:\w+:)?(row|col)>)(\d+)")
_SERIES = re.compile(rb"(<(?:\w+:)?f>)([^<]+)")


class Source(NamedTuple):
    """The sheet whose drawing another gets, and how each sheet was stretched meanwhile."""

    sheet: str
    stretches: Mapping[str, Sequence[Stretch]]


def reserve_drawings(book: Any, original: bytes, sources: Mapping[str, Source]) -> None:
    """Have openpyxl link a drawing to each sheet that had one, for `restore_drawings` to fill."""
    with ZipFile(io.BytesIO(original)) as archive:
        drawn = _drawings(archive)
    for name, source in sources.items():
        if source.sheet in drawn:
            book[name]._images, book[name]._charts = [], [BarChart()]


def restore_drawings(
    saved: bytes, original: bytes, sources: Mapping[str, Source]
) -> dict[str, bytes]:
    """The parts of the saved workbook, with the original drawings and all that they link to."""
    with ZipFile(io.BytesIO(saved)) as new, ZipFile(io.BytesIO(original)) as old:
        graft = _Graft(old, {name: new.read(name) for name in new.namelist()})
        drawn = _drawings(old)
        for name, part in _drawings(new).items():
            if name in sources and sources[name].sheet in drawn:
                for _, placeholder in links_of(new, part).values():
                    graft.remove(placeholder)
                graft.drawing(drawn[sources[name].sheet], part, name, sources[name])
    return graft.parts


def _drawings(archive: ZipFile) -> dict[str, str]:
    return {
        name: target
        for name, part in sheet_parts(archive).items()
        for kind, target in links_of(archive, part).values()
        if kind == "drawing"
    }


class _Graft:
    def __init__(self, old: ZipFile, parts: dict[str, bytes]) -> None:
        self.old, self.parts = old, parts
        self.types = {
            entry.get("PartName") or entry.get("Extension", "").lower(): entry.attrib["ContentType"]
            for entry in ElementTree.fromstring(old.read(_TYPES))
        }

    def remove(self, part: str) -> None:
        del self.parts[part]
        entry = rb'<Override[^>]*PartName="/%s"[^>]*>' % re.escape(part.encode())
        self.parts[_TYPES] = re.sub(entry, b"", self.parts[_TYPES])

    def drawing(self, part: str, place: str, sheet: str, source: Source) -> None:
        def corner(found: re.Match[bytes]) -> bytes:
            line = int(found[3])
            for stretch in source.stretches.get(sheet, ()):
                if stretch.axis == (found[2] == b"col"):
                    moved = stretch.moved(line)
                    line = max(stretch.at + stretch.by, 0) if moved is None else moved
            return b"%s%d" % (found[1], line)

        def series(found: re.Match[bytes]) -> bytes:
            formula = renamed_formula(unescape(found[2].decode()), source.sheet, sheet)
            for name, stretches in source.stretches.items():
                for stretch in stretches:
                    formula = moved_formula(formula, "", name, stretch)
            return found[1] + escape(formula, quote=False).encode()

        copies = {part: place}
        self._copy(part, copies)
        xml = _ANCHOR.sub(lambda a: b"" if _CONTROL.search(a[0]) else a[0], self.parts[place])
        self.parts[place] = _CORNER.sub(corner, xml)
        for chart in (copy for copy in copies.values() if "/charts/" in copy):
            self.parts[chart] = _SERIES.sub(series, self.parts[chart])

    def _copy(self, part: str, copies: dict[str, str]) -> None:
        """Each sheet gets parts of its own, under names that openpyxl does not use."""
        place, links = copies[part], links_of(self.old, part)
        self.parts[place] = self.old.read(part)
        self.parts.pop(links_path(place), None)
        if links_path(part) not in self.old.namelist():
            return
        root = ElementTree.fromstring(self.old.read(links_path(part)))
        for link in (link for link in root if link.get("Id") in links):
            _, target = links[link.attrib["Id"]]
            if target not in copies:
                copies[target] = self._declared(target)
                self._copy(target, copies)
            link.set("Target", f"/{copies[target]}")
        space = root.tag[1:].partition("}")[0]
        for element in root.iter():
            element.tag = element.tag.partition("}")[2]
        root.set("xmlns", space)
        self.parts[links_path(place)] = ElementTree.tostring(root)

    def _declared(self, part: str) -> str:
        """A new name for a part, entered in the list of content types."""
        suffix = posixpath.splitext(part)[1]
        number = self.parts[_TYPES].count(b"/kept") + 1
        name = f"{posixpath.dirname(part)}/kept{number}{suffix}"
        kind = self.types.get(f"/{part}") or self.types.get(suffix[1:].lower(), "application/xml")
        entry = f'<Override PartName="/{escape(name)}" ContentType="{escape(kind)}"/></Types>'
        self.parts[_TYPES] = self.parts[_TYPES].replace(b"</Types>", entry.encode())
        return name
