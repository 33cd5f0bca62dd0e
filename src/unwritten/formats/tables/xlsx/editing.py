"""Carry out edits in a workbook."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from unwritten.errors import InputError
from unwritten.formats.tables.edits import Edit
from unwritten.formats.tables.references import Reference
from unwritten.formats.tables.table import MARK, OPEN, Cell, Spot, Table, text_of
from unwritten.formats.tables.xlsx.book import Book, Sheet, empty
from unwritten.formats.tables.xlsx.notes import add_notes, drop_unused_addresses, move_notes
from unwritten.formats.tables.xlsx.package import Element, ensure
from unwritten.formats.tables.xlsx.results import forget_results
from unwritten.formats.tables.xlsx.stretching import set_widths, stretch_sheet, widths_of
from unwritten.formats.tables.xlsx.survey import fill_names

_PLAIN = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_PAGE_CODE = re.compile(r'(&(?:"[^"]*"|K[\w+-]{6}|\d+|.))')
"""In a header or a footer, these set the place, the font or the colour, or stand for a field."""
_WITH_MACROS = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"


def with_edits(data: bytes, edits: Sequence[tuple[str, Edit]], suffix: str | None) -> bytes:
    """Each edit comes with the name of its sheet. Without a suffix the file keeps its type."""
    book = Book(data)
    if suffix == ".xlsx" and any(book.package.links(book.part, "vbaProject")):
        raise InputError(
            f"{edits[0][1].table.file} has macros, which .xlsx cannot hold. Name the output .xlsm."
        )
    if suffix and (entry := book.package.declaration(book.part)) is not None:
        entry.set("ContentType", _WITH_MACROS if suffix == ".xlsm" else _PLAIN)
    changed = {name: _apply(edit, book.sheet(name)) for name, edit in edits}
    if any(changed.values()):
        forget_results(book, changed)
    return book.package.saved()


def typed(cell: Cell) -> Cell:
    """A text file's number as a number, if it then still shows as it was written."""
    if isinstance(cell, str) and re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?", cell):
        return float(cell) if "." in cell else int(cell)
    return cell


def _apply(edit: Edit, sheet: Sheet) -> set[Spot]:
    """Returns the cells whose values are no longer what they were."""
    book = sheet.book
    looks = {spot: sheet.cell(like).get("s", "0") for spot, like in edit.styles.items()}
    texts = {formula: formula.text for _, formula in sheet.formulas()}
    _stretch(sheet, edit)
    _show(sheet, edit)
    if edit.margins:
        _rewrite_margins(sheet, edit.margins)
    merged = _merged(sheet)
    covered = {spot: spots[0] for _, spots in merged for spot in spots[1:]}
    derived = {**dict.fromkeys(edit.cleared, ""), **edit.derived}
    arrays = _arrays(sheet)
    values = {
        spot: value
        for spot, value in derived.items()
        if not (sheet.calculates(spot) or spot in covered or spot in arrays)
    }
    for spot, look in looks.items():
        sheet.cell(spot).set("s", look)
    colours = fill_names(book.styles) if edit.fills else []
    for spot, fill in edit.fills.items():
        book.restyle(sheet.cell(spot), "fillId", str(colours.index(fill) if fill in colours else 0))
    for area, spots in merged:
        if not edit.changes.keys().isdisjoint(spots[1:]):
            sheet.unmerge(area, spots)
    for spot in edit.changes.keys() & arrays.keys():
        # Part of an array cannot change, so the rest of it becomes plain values.
        for formula in sheet.cell(arrays[spot]).findall("{*}f"):
            formula.getparent().attrib.pop("cm", None)
            formula.getparent().remove(formula)
    values |= edit.changes
    for spot, value in sorted(values.items(), key=lambda pair: pair[0]):
        sheet.put(spot, typed(value) if edit.table.dialect else value)
    for spot, text in edit.formulas.items():
        empty(sheet.cell(spot), keep="f")
        ensure(sheet.cell(spot), "f", ("extLst",)).text = text
    # A note such as "swapped with Jo" was about what stood here.
    move_notes(sheet, {spot: None for spot, value in edit.changes.items() if value == OPEN})
    drop_unused_addresses(sheet)
    _name_table_columns(sheet, edit)
    if marks := {covered.get(spot, spot): note for spot, note in edit.marks.items()}:
        fill = book.new_fill(f"FF{MARK}")
        for spot in marks:
            book.restyle(sheet.cell(spot), "fillId", fill)
        add_notes(sheet, marks)
    if values and sheet.cells and (extent := sheet.root.find("{*}dimension")) is not None:
        extent.set("ref", f"A1:{Table.address(*map(max, zip(*sheet.cells, strict=True)))}")
    # A total over lines that are gone reads no changed cell, and is still out of date.
    shrunk = any(stretch.by < 0 for stretch in edit.stretches)
    resized = {
        spot
        for spot, formula in sheet.formulas()
        if shrunk and ":" in (formula.text or "") and texts.get(formula) != formula.text
    }
    beside = {
        s for s in sheet.cells for t in edit.stretches if t.by < 0 and s[t.axis] == t.at + t.by
    }
    return {*values, *edit.formulas, *resized, *(s for s in beside if not sheet.calculates(s))}


def _stretch(sheet: Sheet, edit: Edit) -> None:
    """Notes leave their lines before those are removed, and enter new ones once they are there."""
    grows = any(stretch.by > 0 for stretch in edit.stretches)
    move_notes(sheet, {s: home for s, home in edit.rehomed.items() if home is None or not grows})
    for stretch in edit.stretches:
        stretch_sheet(sheet, stretch)
    if grows:
        moved = ((edit.moved_spot(spot), home) for spot, home in edit.rehomed.items() if home)
        move_notes(sheet, {spot: home for spot, home in moved if spot})


def _merged(sheet: Sheet) -> list[tuple[Element, list[Spot]]]:
    return [
        (area, Reference(None, area.get("ref")).spots()) for area in sheet.root.iter("{*}mergeCell")
    ]


def _arrays(sheet: Sheet) -> dict[Spot, Spot]:
    """For each cell that an array formula fills, the cell that holds the formula."""
    areas = ((spot, formula.get("ref")) for spot, formula in sheet.formulas())
    return {spot: first for first, area in areas if area for spot in Reference(None, area).spots()}


def _show(sheet: Sheet, edit: Edit) -> None:
    rows, columns = edit.shown
    for r in rows:
        sheet.row(r).attrib.pop("hidden", None)
    if columns:
        widths = widths_of(sheet)
        for look in (widths[c] for c in columns if c in widths):
            look.pop("hidden", None)
            if not float(look.get("width", 1)):
                look["width"] = "5"
        set_widths(sheet, widths)


def _rewrite_margins(sheet: Sheet, change: Callable[[str], str]) -> None:
    for margin in sheet.root.iterfind("{*}headerFooter/*"):
        parts = _PAGE_CODE.split(margin.text or "")
        margin.text = "".join(part if k % 2 else change(part) for k, part in enumerate(parts))


def _name_table_columns(sheet: Sheet, edit: Edit) -> None:
    """Excel calls a file damaged if a table's columns are not named as its headings are."""
    for table in sheet.linked("table"):
        if table.get("headerRowCount") == "0":
            continue
        area, taken = Reference(None, table.get("ref")), set[str]()
        top, rows = area.span(0)[0], edit.rows()
        for c, column in zip(area.span(1), table.iter("{*}tableColumn"), strict=False):
            if (top, c) in edit.changes or not len(sheet.cell((top, c))):
                name = text_of(rows[top][c]) or column.get("name")
                while name.casefold() in taken:
                    name += " "
                column.set("name", name)
                sheet.put((top, c), name)
            taken.add(column.get("name").casefold())


def formulas_on(data: bytes, name: str) -> dict[Spot, str]:
    return {spot: f.text for spot, f in Book(data).sheet(name).formulas() if f.text}
