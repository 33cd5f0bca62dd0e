"""A workbook's sheets, and the cells in the XML of each."""

from __future__ import annotations

import datetime as dt
import re
from bisect import bisect
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property

from unwritten.formats.tables.references import translated
from unwritten.formats.tables.table import Broken, Cell, Spot, Table, spot_at
from unwritten.formats.tables.xlsx.package import Element, Package, add, drop, name_of

_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_POINTING = re.compile(rb"[<:](?:f|formula\d?|hyperlink|drawing|legacyDrawing)[ >]")
_DATE_FORMAT, _TIME_FORMAT = "14", "20"


def set_text(parent: Element, text: str) -> None:
    element = add(parent, "t", **{_SPACE: "preserve"})
    element.text = _ILLEGAL.sub("", text)


class Book:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.part = next(
            (link.target for link in self.package.links("", "officeDocument")), "xl/workbook.xml"
        )
        self.root = self.package.xml(self.part)
        self._sheets: dict[str, Sheet] = {}
        self._variants: dict[tuple[int, str, str], int] = {}

    @property
    def entries(self) -> dict[str, Element]:
        """The line of each sheet in the workbook's list, by name."""
        return {e.get("name"): e for e in self.root.iterfind("{*}sheets/{*}sheet")}

    def part_of(self, name: str) -> str | None:
        ids = [value for key, value in self.entries[name].items() if key.endswith("}id")]
        links = self.package.links(self.part)
        return next((link.target for link in links if link.element.get("Id") in ids), None)

    def sheet(self, name: str) -> Sheet:
        if name not in self._sheets:
            self._sheets[name] = Sheet(self, name, self.part_of(name) or "")
        return self._sheets[name]

    def calculating(self) -> Iterator[Sheet]:
        """The sheets that may hold a formula or a chart. The others are never parsed."""
        for name in self.entries:
            xml = self.package.parts.get(self.part_of(name) or "", b"")
            if name in self._sheets or _POINTING.search(xml):
                yield self.sheet(name)

    @property
    def names(self) -> list[Element]:
        return list(self.root.iterfind("{*}definedNames/{*}definedName"))

    @cached_property
    def styles(self) -> Element:
        links = self.package.links(self.part, "styles")
        if (part := next((link.target for link in links), None)) is None:
            space = self.root.tag[1:].partition("}")[0]
            plain = (
                f'<styleSheet xmlns="{space}"><fonts><font/></fonts><fills><fill><patternFill/>'
                '</fill><fill><patternFill patternType="gray125"/></fill></fills><borders><border/>'
                "</borders><cellXfs><xf/></cellXfs></styleSheet>"
            )
            kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"
            part = self.package.create("xl/styles.xml", plain.encode(), kind)
            self.package.link(self.part, "styles", part)
        return self.package.xml(part)

    def trait(self, cell: Element, name: str) -> str:
        """The `fillId` or `numFmtId` of a cell."""
        return str(self.styles.find("{*}cellXfs")[int(cell.get("s", 0))].get(name, "0"))

    def restyle(self, cell: Element, name: str, value: str) -> None:
        """Give a cell another fill or number format, and keep the rest of its look."""
        if self.trait(cell, name) == value:
            return
        formats, key = self.styles.find("{*}cellXfs"), (int(cell.get("s", 0)), name, value)
        if key not in self._variants:
            self._variants[key] = len(formats)
            formats.append(deepcopy(formats[key[0]]))
            formats[-1].set(name, value)
            formats[-1].set("applyFill" if name == "fillId" else "applyNumberFormat", "1")
            formats.set("count", str(len(formats)))
        cell.set("s", str(self._variants[key]))

    def new_fill(self, colour: str) -> str:
        fills = self.styles.find("{*}fills")
        add(add(add(fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=colour)
        fills.set("count", str(len(fills)))
        return str(len(fills) - 1)

    def serial(self, value: dt.date | dt.time | dt.timedelta) -> float:
        """Days, counted as this workbook counts them."""
        late = any(e.get("date1904") in ("1", "true") for e in self.root.iter("{*}workbookPr"))
        epoch = dt.datetime(1904, 1, 1) if late else dt.datetime(1899, 12, 30)
        if isinstance(value, dt.time):
            value = dt.datetime.combine(epoch, value)
        if isinstance(value, dt.date):
            value = dt.datetime(*value.timetuple()[:6]) - epoch
        return value / dt.timedelta(1)


class Sheet:
    """Every row and cell has its address here, and every formula its own text."""

    def __init__(self, book: Book, name: str, part: str) -> None:
        self.book, self.name, self.part = book, name, part
        self.root = book.package.xml(part)
        self.data = self.root.find("{*}sheetData")
        self.rows: dict[int, Element] = {}
        self.cells: dict[Spot, Element] = {}
        r = -1
        for row in self.root.iterfind("{*}sheetData/{*}row"):
            r, c = int(row.get("r", r + 2)) - 1, -1
            self.rows[r] = row
            row.set("r", str(r + 1))
            row.attrib.pop("spans", None)
            for cell in row.iterfind("{*}c"):
                c = spot_at(cell.get("r"))[1] if cell.get("r") else c + 1
                self.cells[r, c] = cell
                cell.set("r", Table.address(r, c))
        shared = [(spot, f) for spot, f in self.formulas() if f.get("t") == "shared"]
        masters = {f.get("si"): (spot, f.text) for spot, f in shared if f.text}
        for (r, c), formula in shared:
            (top, left), text = masters[formula.get("si")]
            formula.text = formula.text or translated(text, r - top, c - left)
            for attribute in ("t", "si", "ref"):
                formula.attrib.pop(attribute, None)
        book.package.settle(part)

    def formulas(self) -> list[tuple[Spot, Element]]:
        found = self.root.iterfind("{*}sheetData/{*}row/{*}c/{*}f")
        return [(spot_at(formula.getparent().get("r")), formula) for formula in found]

    def linked(self, *kinds: str) -> list[Element]:
        """The trees of the parts that belong to the sheet: its tables, drawings or comments."""
        package = self.book.package
        return [package.xml(link.target) for link in package.links(self.part, *kinds)]

    def row(self, r: int) -> Element:
        if r not in self.rows:
            self.rows[r] = add(self.data, "row", bisect(sorted(self.rows), r), r=r + 1)
        return self.rows[r]

    def column(self, c: int) -> Element:
        """The entry that gives a column its width and style, if it has one."""
        entries = self.root.iterfind("{*}cols/{*}col")
        return next((e for e in entries if int(e.get("min")) <= c + 1 <= int(e.get("max"))), None)

    def cell(self, spot: Spot) -> Element:
        """The cell. One that the XML leaves out is made, with the look that it showed."""
        if spot not in self.cells:
            (r, c), row = spot, self.row(spot[0])
            before = next((k for k in range(c - 1, -1, -1) if (r, k) in self.cells), None)
            at = 0 if before is None else row.index(self.cells[r, before]) + 1
            self.cells[spot] = add(row, "c", at, r=Table.address(r, c))
            column = self.column(c)
            own = row.get("s") if row.get("customFormat") in ("1", "true") else None
            if style := own or (column is not None and column.get("style")):
                self.cells[spot].set("s", style)
        return self.cells[spot]

    def calculates(self, spot: Spot) -> bool:
        return spot in self.cells and self.cells[spot].find("{*}f") is not None

    def put(self, spot: Spot, value: Cell) -> None:
        """Text is stored as text, so nothing that starts with = becomes a formula."""
        if value == "" and spot not in self.cells:
            return
        cell = self.cell(spot)
        empty(cell)
        if isinstance(value, dt.date | dt.time | dt.timedelta):
            if self.book.trait(cell, "numFmtId") in ("0", "49"):
                dated = isinstance(value, dt.date)
                self.book.restyle(cell, "numFmtId", _DATE_FORMAT if dated else _TIME_FORMAT)
            value = self.book.serial(value)
        if isinstance(value, int | float):
            add(cell, "v", 0).text = f"{value:.17g}"
            cell.set("t", "b" if isinstance(value, bool) else "n")
        elif value != "":
            cell.set("t", "inlineStr")
            set_text(add(cell, "is", 0), value.text if isinstance(value, Broken) else value)

    def remove(self, spot: Spot) -> None:
        cell = self.cells.pop(spot)
        cell.getparent().remove(cell)

    def unmerge(self, area: Element, spots: list[Spot]) -> None:
        """Each cell of a merged range gets what the range showed."""
        first = self.cell(spots[0])
        for spot in spots[1:]:
            old, new = self.cell(spot), deepcopy(first)
            new.set("r", old.get("r"))
            old.getparent().replace(old, new)
            self.cells[spot] = new
        drop(area)


def empty(cell: Element, keep: str = "") -> None:
    """Take out a cell's value and, unless that is to be kept, its formula `f`."""
    for child in list(cell):
        if name_of(child) in ("f", "v", "is") and name_of(child) != keep:
            cell.remove(child)
    for attribute in ("t", "vm") if keep else ("t", "vm", "cm"):
        cell.attrib.pop(attribute, None)
