"""The notes on cells: their text in one part, and the box that shows each in another."""

from __future__ import annotations

import re
from collections.abc import Mapping

from unwritten.formats.tables.table import Spot, Table, spot_at
from unwritten.formats.tables.xlsx.book import Sheet, set_text
from unwritten.formats.tables.xlsx.package import LINK_ID, Element, add, drop, ensure, parsed

_OFFICE = "application/vnd.openxmlformats-officedocument"
_SPACES = (
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:x="urn:schemas-microsoft-com:office:excel"'
)
_AFTER_BOXES = (
    *("legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls", "AlternateContent"),
    *("webPublishItems", "tableParts", "extLst"),
)
_BOX_TYPE = (
    f'<v:shapetype {_SPACES} id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe"><v:path o:connecttype="rect"/></v:shapetype>'
)
_BOX = (
    f'<v:shape {_SPACES} id="_x0000_s{{number}}" type="#_x0000_t202" fillcolor="#ffffe1" '
    'style="position:absolute;width:255pt;height:{height}pt;visibility:hidden"><v:textbox/>'
    '<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/><x:Row>{row}</x:Row>'
    "<x:Column>{column}</x:Column></x:ClientData></v:shape>"
)
SHAPES = 1024
"""Each sheet numbers its shapes in blocks of this size that no other sheet uses."""


def free_block(sheet: Sheet) -> int:
    package = sheet.book.package
    drawings = b"".join(package.content(part) for part in package.parts if part.endswith(".vml"))
    return max(map(int, re.findall(rb"_x0000_s(\d+)", drawings)), default=0) // SHAPES + 1


def move_notes(sheet: Sheet, homes: Mapping[Spot, Spot | None]) -> None:
    """The notes and links on these cells go to others, or with `None` out of the file."""
    if not homes:
        return
    for root in (sheet.root, *sheet.linked("comments", "threadedComment")):
        for note in list(root.iter("{*}comment", "{*}threadedComment", "{*}hyperlink")):
            if (spot := spot_at(note.get("ref").partition(":")[0])) not in homes:
                continue
            if (home := homes[spot]) is None:
                drop(note)
            else:
                note.set("ref", Table.address(*home))
    for root in sheet.linked("vmlDrawing"):
        for box in root.findall("{*}shape/{*}ClientData[@ObjectType='Note']"):
            spot = int(box.findtext("{*}Row", -1)), int(box.findtext("{*}Column", -1))
            if spot not in homes:
                continue
            if (home := homes[spot]) is None:
                drop(box.getparent())
            else:
                box.find("{*}Row").text, box.find("{*}Column").text = map(str, home)
                for anchor in box.findall("{*}Anchor"):
                    box.remove(anchor)  # Without one, the box stands beside its cell.


def drop_unused_addresses(sheet: Sheet) -> None:
    """The address of a link is kept apart from its cell, and would outlast it in the file."""
    used = {value for link in sheet.root.iter("{*}hyperlink") for value in link.values()}
    for entry in sheet.book.package.entries(sheet.part):
        if entry.get("Type", "").endswith("/hyperlink") and entry.get("Id") not in used:
            entry.getparent().remove(entry)


def add_notes(sheet: Sheet, notes: Mapping[Spot, str]) -> None:
    """A note that is there already keeps its text, and gets ours below it."""
    comments, boxes = _comments(sheet), _boxes(sheet)
    authors, listed = comments.find("{*}authors"), comments.find("{*}commentList")
    add(authors, "author").text = "unwritten"
    known = {spot_at(note.get("ref")): note.find("{*}text") for note in listed}
    first = free_block(sheet) * SHAPES + 1
    for number, ((r, c), note) in enumerate(notes.items(), first):
        if (r, c) in known:
            if (plain := known[r, c].find("{*}t")) is not None:
                add(known[r, c], "r", 0).append(plain)
            set_text(add(known[r, c], "r"), f"\n\n{note}")
            continue
        entry = add(listed, "comment", ref=Table.address(r, c), authorId=len(authors) - 1)
        set_text(add(entry, "text"), note)
        height = 24 + 15 * sum(len(line) // 45 + 1 for line in note.splitlines())
        boxes.append(parsed(_BOX.format(number=number, height=height, row=r, column=c).encode()))
    if (blocks := boxes.find("{*}shapelayout/{*}idmap")) is not None:
        used = range(first // SHAPES, (first + len(notes)) // SHAPES + 1)
        blocks.set("data", ",".join(filter(None, [blocks.get("data"), *map(str, used)])))


def _comments(sheet: Sheet) -> Element:
    if not sheet.linked("comments"):
        package, space = sheet.book.package, sheet.root.tag[1:].partition("}")[0]
        xml = f'<comments xmlns="{space}"><authors/><commentList/></comments>'.encode()
        part = package.create("xl/comments.xml", xml, f"{_OFFICE}.spreadsheetml.comments+xml")
        package.link(sheet.part, "comments", part)
    return sheet.linked("comments")[0]


def _boxes(sheet: Sheet) -> Element:
    package, entry = sheet.book.package, ensure(sheet.root, "legacyDrawing", _AFTER_BOXES)
    links = package.links(sheet.part, "vmlDrawing")
    part = next((link.target for link in links if link.element.get("Id") in entry.values()), None)
    if part is None:
        layout = '<o:shapelayout v:ext="edit"><o:idmap v:ext="edit"/></o:shapelayout>'
        xml = f"<xml {_SPACES}>{layout}</xml>".encode()
        part = package.create("xl/drawings/vmlDrawing.vml", xml, f"{_OFFICE}.vmlDrawing")
        entry.set(LINK_ID, package.link(sheet.part, "vmlDrawing", part))
    boxes = package.xml(part)
    if boxes.find("{*}shapetype[@id='_x0000_t202']") is None:
        boxes.append(parsed(_BOX_TYPE.encode()))
    return boxes
