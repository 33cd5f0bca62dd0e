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
_Place = tuple[str, Spot]


class _Readers:
    """The formulas that read each cell.

    An area is filed under the tiles that it overlaps. Their sides are the powers of two just above
    its own, so there are at most four, and a cell is looked up once for each size in use.
    """

    def __init__(self) -> None:
        self._sizes = defaultdict[str, set[tuple[int, int]]](set)
        self._tiles = defaultdict[tuple[str, int, int, int, int], list[tuple[_Area, _Place]]](list)

    def add(self, area: _Area, reader: _Place) -> None:
        name, rows, columns = area
        down, across = (len(rows) - 1).bit_length(), (len(columns) - 1).bit_length()
        self._sizes[name].add((down, across))
        for r, c in product(
            {rows[0] >> down, rows[-1] >> down}, {columns[0] >> across, columns[-1] >> across}
        ):
            self._tiles[name, down, across, r, c].append((area, reader))

    def take(self, place: _Place) -> list[_Place]:
        """The readers of a cell. Its tiles forget them, so that none is found over and over."""
        (name, (r, c)), found = place, []
        for down, across in self._sizes[name]:
            if tile := self._tiles.get((name, down, across, r >> down, c >> across)):
                found += [reader for area, reader in tile if r in area[1] and c in area[2]]
                tile[:] = [(a, reader) for a, reader in tile if r not in a[1] or c not in a[2]]
        return found


def forget_results(book: Book, changed: Mapping[str, Iterable[Spot]]) -> None:
    """Other results stay: dates and names are often formulas, and must be readable at once."""
    stale = [(name, spot) for name, spots in changed.items() for spot in spots]
    names, readers, edited = _named(book), _Readers(), set(stale)
    filling: dict[_Place, list[Spot]] = {}
    due: list[_Place] = []
    for sheet in book.calculating():
        for spot, formula in sheet.formulas():
            place, text = (sheet.name, spot), _spelled_out(formula.text or "", names)
            filling[place] = (
                Reference(None, area).spots() if (area := formula.get("ref")) else [spot]
            )
            if _ROUNDABOUT.search(text) or place in edited:
                due.append(place)
            for reference in references_in(text):
                for read in _areas(book, reference, sheet.name):
                    readers.add(read, place)
    due += [reader for place in stale for reader in readers.take(place)]
    while due:
        home, _ = place = due.pop()
        for spot in filling.pop(place, ()):
            due += readers.take((home, spot))
            if (cell := book.sheet(home).cells.get(spot)) is not None:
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
