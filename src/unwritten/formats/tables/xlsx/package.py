"""The parts of a workbook, and the links between them (Open Packaging Conventions)."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

Element: TypeAlias = Any

_TYPES = "[Content_Types].xml"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NO_LINKS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
LINK_ID = f"{{{_OFFICE}}}id"


class Link(NamedTuple):
    kind: str
    target: str
    element: Element


def parsed(xml: bytes, lenient: bool = False) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, recover=lenient))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def add(parent: Element, tag: str, at: int | None = None, /, **attributes: object) -> Element:
    """A new child in its parent's namespace, at the end unless its place is given."""
    space = parent.tag.removesuffix(name_of(parent))
    child = etree.SubElement(parent, space + tag, {k: str(v) for k, v in attributes.items()})
    if at is not None:
        parent.insert(at, child)
    return child


def ensure(parent: Element, tag: str, before: Collection[str]) -> Element:
    """The child of this name. A new one stands ahead of those that the schema puts after it."""
    if (child := parent.find(f"{{*}}{tag}")) is not None:
        return child
    return add(parent, tag, next((k for k, c in enumerate(parent) if name_of(c) in before), None))


def drop(element: Element) -> None:
    """Remove an element. The schema allows no empty list, so such a parent goes too."""
    parent = element.getparent()
    if parent is None:
        return
    parent.remove(element)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if not len(parent) and name_of(parent) not in ("sheetData", "commentList"):
        drop(parent.getparent() if name_of(parent) == "sparklines" else parent)


class Package:
    def __init__(self, data: bytes) -> None:
        with ZipFile(io.BytesIO(data)) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._trees: dict[str, Element] = {}
        self._unchanged: dict[str, bytes] = {}

    def xml(self, part: str) -> Element:
        """The part as a tree. What is changed in it is saved."""
        if part not in self._trees:
            # Excel leaves <br> unclosed in the drawings of form controls.
            xml, vml = self.parts[part], part.endswith(".vml")
            self._trees[part] = parsed(xml.replace(b"<br>", b"<br/>") if vml else xml, vml)
            self.settle(part)
        return self._trees[part]

    def settle(self, part: str) -> None:
        """The changes to a tree so far are no reason to write its part anew."""
        self._unchanged[part] = etree.tostring(self._trees[part], encoding="UTF-8")

    def content(self, part: str) -> bytes:
        if part in self._trees:
            xml: bytes = etree.tostring(self._trees[part], encoding="UTF-8")
            if xml != self._unchanged[part]:
                head = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
                return xml if part.endswith(".vml") else head + xml
        return self.parts[part]

    def saved(self) -> bytes:
        out = io.BytesIO()
        with ZipFile(out, "w") as archive:
            for part in self.parts:
                archive.writestr(ZipInfo(part), self.content(part), ZIP_DEFLATED)
        return out.getvalue()

    def entries(self, part: str) -> list[Element]:
        """All that a part links to, in the package or outside it."""
        return list(self.xml(_links(part))) if _links(part) in self.parts else []

    def links(self, part: str, *kinds: str) -> Iterator[Link]:
        """The other parts that this one uses: all, or those of some kinds."""
        for link in self.entries(part):
            path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target", "")))
            kind, target = posixpath.basename(link.get("Type", "")), posixpath.normpath(path)[1:]
            if target in self.parts and (kind in kinds or not kinds):
                yield Link(kind, target, link)

    def link(self, part: str, kind: str, target: str) -> str:
        """Link a part to another, and return the link's id."""
        self.parts.setdefault(_links(part), _NO_LINKS)
        links = self.xml(_links(part))
        taken = {link.get("Id") for link in links}
        name = next(f"rId{k}" for k in count(1) if f"rId{k}" not in taken)
        relative = posixpath.relpath(target, posixpath.dirname(part))
        add(links, "Relationship", Id=name, Type=f"{_OFFICE}/{kind}", Target=relative)
        return name

    def declaration(self, part: str) -> Element:
        """The entry that gives a part its content type, unless its suffix does."""
        return next((e for e in self.xml(_TYPES) if e.get("PartName") == f"/{part}"), None)

    def create(self, like: str, content: bytes, content_type: str | None) -> str:
        """A new part, named like another but for its number."""
        stem, suffix = posixpath.splitext(like)
        names = (f"{re.sub('[0-9]+$', '', stem)}{k}{suffix}" for k in count(1))
        part = next(name for name in names if name not in self.parts)
        self.parts[part] = content
        if content_type:
            add(self.xml(_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        return part

    def copy(self, part: str, shared: Collection[str]) -> str:
        """Copy a part with all that it uses, but for the kinds that two parts may share."""
        entry = self.declaration(part)
        new = self.create(
            part, self.content(part), None if entry is None else entry.get("ContentType")
        )
        if _links(part) in self.parts:
            self.parts[_links(new)] = self.content(_links(part))
        for link in self.links(new):
            if link.kind not in shared:
                target = self.copy(link.target, shared)
                link.element.set("Target", posixpath.relpath(target, posixpath.dirname(new)))
        return new

    def remove(self, link: Link) -> None:
        """Remove a part, and the only link to it."""
        link.element.getparent().remove(link.element)
        if (entry := self.declaration(link.target)) is not None:
            drop(entry)
        del self.parts[link.target]
        self.parts.pop(_links(link.target), None)


def _links(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
