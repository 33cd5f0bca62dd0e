"""A copy of a sheet beside it, with all that belongs to it."""

from __future__ import annotations

import re
import uuid
from copy import deepcopy
from itertools import count

from unwritten.formats.tables.references import renamed
from unwritten.formats.tables.xlsx.book import Book, Sheet
from unwritten.formats.tables.xlsx.notes import SHAPES, free_block
from unwritten.formats.tables.xlsx.package import LINK_ID, add, drop, ensure, name_of
from unwritten.formats.tables.xlsx.stretching import rewrite_formulas

_SHARED = ("image", "pivotCacheDefinition", "hyperlink", "slicer", "timeline")
_LONGEST_NAME = 31
_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BARE = (
    '<worksheet xmlns="{}"><sheetViews><sheetView workbookViewId="0"/></sheetViews>'
    '<sheetFormatPr defaultColWidth="12" defaultRowHeight="15"/><sheetData/></worksheet>'
)


def with_copy(data: bytes, original: str, wanted: str, bare: bool) -> tuple[bytes, str]:
    """The workbook with the copy, and the copy's name: the wanted one, if that is free.

    A `bare` copy takes nothing from the original but its place.
    """
    book = Book(data)
    package, entries = book.package, book.entries
    wanted = re.sub(r"[\\*?:/\[\]]", " ", wanted)
    ends = (f" ({k})" if k > 1 else "" for k in count(1))
    names = (wanted[: _LONGEST_NAME - len(end)] + end for end in ends)
    name = next(name for name in names if name.casefold() not in map(str.casefold, entries))
    model = book.sheet(original)
    if bare:
        space = model.root.tag[1:].partition("}")[0]
        part = package.create(model.part, _BARE.format(space).encode(), _WORKSHEET)
    else:
        part = package.copy(model.part, _SHARED)
    link = package.link(book.part, "worksheet", part)
    number = max(int(entry.get("sheetId")) for entry in entries.values()) + 1
    place = list(entries).index(original) + 1
    entry = add(book.root.find("{*}sheets"), "sheet", place, name=name, sheetId=number)
    entry.set(LINK_ID, link)
    if state := entries[original].get("state"):
        entry.set("state", state)
    for defined in book.names:
        # A name that belongs to one sheet, such as its print area, says which by its place.
        if (owner := int(defined.get("localSheetId", -1))) >= place:
            defined.set("localSheetId", str(owner + 1))
    if not bare:
        _copy_names(book, place, original, name)
    sheet = book.sheet(name)
    rewrite_formulas(sheet, lambda formula: renamed(formula, original, name))
    _rename_tables(sheet)
    _renumber_shapes(sheet)
    _drop_identity(sheet)
    if state in (None, "visible"):
        _select(book, sheet, place)
    return package.saved(), name


def _copy_names(book: Book, place: int, original: str, name: str) -> None:
    for defined in book.names:
        owner = int(defined.get("localSheetId", -1))
        text = renamed(defined.text or "", original, name)
        # As in Excel, the copy gets its own version of a workbook's name for cells on the sheet.
        local = (e for e in book.names if e.get("localSheetId") == str(place - 1))
        shadowed = owner < 0 and any(e.get("name") == defined.get("name") for e in local)
        if owner == place - 1 or (owner < 0 and text != (defined.text or "") and not shadowed):
            twin = deepcopy(defined)
            twin.text = text
            twin.set("localSheetId", str(place))
            defined.addnext(twin)


def _rename_tables(sheet: Sheet) -> None:
    """No two Excel tables in a workbook may have one name or number."""
    book, package = sheet.book, sheet.book.package
    parts = filter(None, map(book.part_of, book.entries))
    tables = [package.xml(link.target) for part in parts for link in package.links(part, "table")]
    for table in sheet.linked("table"):
        old, number = table.get("displayName"), max(int(t.get("id")) for t in tables) + 1
        new = f"{old}_{number}"
        table.attrib.update({"id": str(number), "name": new, "displayName": new})
        used = re.compile(rf"(?<![\w.]){re.escape(old)}(?=\[)")
        rewrite_formulas(sheet, lambda formula: used.sub(new, formula))  # noqa: B023


def _renumber_shapes(sheet: Sheet) -> None:
    """Notes and controls are known by numbers that count through the whole workbook."""
    roots = [sheet.root, *sheet.linked("vmlDrawing", "drawing")]
    step = free_block(sheet)
    for element in (
        e
        for root in roots
        for e in root.xpath("//*[@id or @shapeId or @data or @*[local-name()='spid']]")
    ):
        for key, value in element.items():
            if found := re.fullmatch(r"(_x0000_s)(\d+)", value):
                element.set(key, f"{found[1]}{int(found[2]) + step * SHAPES}")
                for shape in element.iterancestors("{*}cNvPr"):
                    shape.set("id", str(int(found[2]) + step * SHAPES))
            elif key == "shapeId":
                element.set(key, str(int(value) + step * SHAPES))
            elif key == "data" and name_of(element) == "idmap":
                element.set(key, re.sub(r"\d+", lambda block: str(int(block[0]) + step), value))


def _drop_identity(sheet: Sheet) -> None:
    """Macros know a sheet by its code name, and a slicer or a thread belongs to one sheet."""
    package = sheet.book.package
    for element in sheet.root.xpath("/* | /*/*[@codeName]"):
        for key in [key for key in element.attrib if key.endswith(("}uid", "codeName"))]:
            del element.attrib[key]
    for link in package.links(sheet.part, "slicer", "timeline"):
        link.element.getparent().remove(link.element)
    for listed in list(sheet.root.iter("{*}slicerList", "{*}timelineRefs")):
        drop(listed)
    for drawing in sheet.linked("drawing"):
        for anchor in drawing.xpath("*[.//*[local-name()='slicer' or local-name()='timeslicer']]"):
            drawing.remove(anchor)

    def anew(found: re.Match[str]) -> str:
        return f"{{{uuid.uuid5(uuid.UUID(found[0]), sheet.name)}}}".upper()

    guid = re.compile(r"\{[0-9A-Fa-f-]{36}\}")
    for element in (e for root in sheet.linked("comments", "threadedComment") for e in root.iter()):
        if name_of(element) == "author":
            element.text = guid.sub(anew, element.text or "")
        for key in (k for k in element.attrib if k in ("id", "parentId") or k.endswith("}uid")):
            element.set(key, guid.sub(anew, element.get(key)))


def _select(book: Book, sheet: Sheet, place: int) -> None:
    """Two selected sheets would be a group, in which typing changes both."""
    for name in book.entries:
        part = book.part_of(name)
        if part and name != sheet.name and b"tabSelected" in book.package.parts[part]:
            for view in book.package.xml(part).iter("{*}sheetView"):
                view.attrib.pop("tabSelected", None)
    for view in sheet.root.iter("{*}sheetView"):
        view.set("tabSelected", "1")
    views = ensure(book.root, "bookViews", ("sheets",))
    ensure(views, "workbookView", ()).set("activeTab", str(place))
