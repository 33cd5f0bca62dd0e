"""Take out the stored results that an edit makes untrue, so that they are worked out anew."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product

from unwritten.formats.tables.references import Reference, references_in
from unwritten.formats.tables.table import Spot
from unwritten.formats.tables.xlsx.book import Book, empty
from unwritten.formats.tables.xlsx.package import ensure

_ROUNDABOUT = re.compile(r"INDIRECT\(|OFFSET\(", re.IGNORECASE)
_AFTER_SETTINGS = (
    *("oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes"),
    *("webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst"),
)

_Area = tuple[str, range, range]


def forget_results(book: Book, changed: Mapping[str, Iterable[Spot]]) -> None:
    """Other results stay: dates and names are often formulas, and must be readable at once."""
    stale = defaultdict(set, {name: set(spots) for name, spots in changed.items()})
    names = _named(book)
    waiting: dict[tuple[str, Spot], tuple[list[Spot], list[_Area] | None]] = {}
    for sheet in book.calculating():
        for spot, formula in sheet.formulas():
            text = _spelled_out(formula.text or "", names)
            filled = Reference(None, area).spots() if (area := formula.get("ref")) else [spot]
            read = [a for r in references_in(text) for a in _areas(book, r, sheet.name)]
            unknown = _ROUNDABOUT.search(text) or spot in stale[sheet.name]
            waiting[sheet.name, spot] = filled, None if unknown else read
    before = -1
    while before != len(waiting):
        before = len(waiting)
        for (home, spot), (filled, areas) in list(waiting.items()):
            if areas is None or any(_touches(stale[name], *area) for name, *area in areas):
                del waiting[home, spot]
                stale[home].update(filled)
                for cell in filter(
                    lambda c: c is not None, map(book.sheet(home).cells.get, filled)
                ):
                    empty(cell, keep="f")
    # The chain lists the cells with formulas, and Excel calls a file damaged if it is wrong.
    for chain in book.package.links(book.part, "calcChain"):
        book.package.remove(chain)
    ensure(book.root, "calcPr", _AFTER_SETTINGS).set("fullCalcOnLoad", "1")


def _named(book: Book) -> dict[str, str]:
    """What each defined name and each Excel table stands for, on whichever sheet."""
    names: dict[str, str] = defaultdict(str)
    for defined in book.names:
        names[defined.get("name").casefold()] += f" {defined.text}"
    for name in book.entries:
        for link in book.package.links(book.part_of(name) or "", "table"):
            table = book.package.xml(link.target)
            names[table.get("displayName").casefold()] += f" {Reference(name, table.get('ref'))}"
    return names


def _spelled_out(text: str, names: Mapping[str, str]) -> str:
    seen: set[str] = set()
    while words := (set(re.findall(r"[\w.]+", text.casefold())) & names.keys()) - seen:
        seen |= words
        text += "".join(names[word] for word in words)
    return text


def _areas(book: Book, reference: Reference, home: str) -> list[_Area]:
    sheets = [reference.sheet or home]
    if ":" in sheets[0]:
        order = list(book.entries)
        ends = [order.index(end) for end in sheets[0].split(":") if end in order]
        sheets = order[min(ends, default=0) : max(ends, default=-1) + 1]
    return [(name, reference.span(0), reference.span(1)) for name in sheets]


def _touches(spots: set[Spot], rows: range, columns: range) -> bool:
    if len(rows) * len(columns) < len(spots):
        return not spots.isdisjoint(product(rows, columns))
    return any(r in rows and c in columns for r, c in spots)
