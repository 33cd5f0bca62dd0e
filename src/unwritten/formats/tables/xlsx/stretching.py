"""Add or remove rows and columns as a spreadsheet would: all that points at a cell follows it."""

from __future__ import annotations

import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import groupby

from unwritten.errors import InputError
from unwritten.formats.tables.edits import Stretch
from unwritten.formats.tables.references import LOST, Reference, moved, translated
from unwritten.formats.tables.table import EXTENT, Spot, Table
from unwritten.formats.tables.xlsx.book import Sheet, empty
from unwritten.formats.tables.xlsx.package import Element, add, drop, name_of

_FORMULAS = [
    f"{{*}}{name}"
    for name in (
        *("f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula"),
        *("FmlaLink", "FmlaRange"),
    )
]
_FORMULA_ATTRIBUTES = ("location", "fmlaLink", "fmlaRange")
_SPREADING = ("conditionalFormatting", "dataValidation", "protectedRange", "table", "autoFilter")
"""On a single line, these spread to the lines that are added after it."""
_NOTES = ("comments", "threadedComment")


def rewrite_formulas(sheet: Sheet, change: Callable[[str], str]) -> None:
    """Those of its cells, formats, drop-downs, links, tables, controls and charts."""
    package = sheet.book.package
    drawings = package.links(sheet.part, "drawing")
    charts = [c for link in drawings for c in package.links(link.target, "chart", "chartEx")]
    others = sheet.linked("table", "vmlDrawing", "ctrlProp")
    for root in (sheet.root, *others, *(package.xml(chart.target) for chart in charts)):
        # The `f` of a shape's outline has no text.
        for element in root.iter(*_FORMULAS):
            element.text = element.text and change(element.text)
        for element in root.iter("{*}hyperlink", "{*}formControlPr"):
            for name in set(element.attrib) & set(_FORMULA_ATTRIBUTES):
                element.set(name, change(element.get(name)))


def stretch_sheet(sheet: Sheet, stretch: Stretch) -> None:
    book, name = sheet.book, sheet.name
    _rebase_rules(sheet, stretch)
    for other in book.calculating():
        rewrite_formulas(other, partial(moved, home=other.name, sheet=name, stretch=stretch))
    for defined in book.names:
        defined.text = moved(defined.text or "", "", name, stretch)
    for cache in book.package.links(book.part, "pivotCacheDefinition"):
        for source in book.package.xml(cache.target).iter("{*}worksheetSource"):
            if source.get("sheet") == name and source.get("ref"):
                source.set("ref", moved(source.get("ref"), name, name, stretch))
    for table in sheet.linked("table", "pivotTable"):
        _stretch_table(table, stretch)
    _stretch_filters([sheet.root, *sheet.linked("table")], stretch)
    repeated = _repeated(sheet, stretch)
    for root in (sheet.root, *sheet.linked("table", "pivotTable", *_NOTES)):
        _move_areas(root, stretch)
    for model, twin in repeated:
        model.addnext(twin)
        if model.getparent().get("count"):
            model.getparent().set("count", str(len(model.getparent())))
    _move_cells(sheet, stretch)
    if stretch.axis:
        _move_widths(sheet, stretch)
    _move_anchors(sheet, stretch)


def _areas(text: str, stretch: Stretch, grow: bool = False) -> str:
    return " ".join(moved(text, "", "", stretch, grow).replace(LOST, "").split())


def _move_areas(root: Element, stretch: Stretch) -> None:
    """What is left with no cells goes."""
    for element in root.xpath("descendant-or-self::*[@ref or @sqref] | //*[local-name()='sqref']"):
        own = name_of(element) == "sqref"
        holder = element.getparent() if own else element
        key = "ref" if element.get("ref") else "sqref"
        old, kind = element.text if own else element.get(key), name_of(holder)
        if kind in ("selection", "dimension"):
            continue
        new = _areas(old, stretch, kind in _SPREADING)
        if not new or (kind == "mergeCell" and len(set(new.split(":"))) == 1):
            drop(holder)
        elif own:
            element.text = new
        else:
            element.set(key, new)


def _rebase_rules(sheet: Sheet, stretch: Stretch) -> None:
    """A format or a drop-down is written for its first cell. If that goes, the next takes over."""
    for rule in sheet.root.iter("{*}conditionalFormatting", "{*}dataValidation"):
        areas = (rule.get("sqref") or rule.findtext("{*}sqref") or "A1").split()
        first = Reference(None, areas[0]).span(stretch.axis)[0]
        if stretch.moved(first) is None:
            step = stretch.at + 1 - first
            for formula in rule.iter(*_FORMULAS):
                shift = (0, step) if stretch.axis else (step, 0)
                formula.text = formula.text and translated(formula.text, *shift)


def _repeated(sheet: Sheet, stretch: Stretch) -> list[tuple[Element, Element]]:
    """A new line gets the merged cells and sparklines of the line that it is modelled on."""
    found = []
    for element in sheet.root.iter("{*}mergeCell", "{*}sparkline"):
        area = element.get("ref") or element.findtext("{*}sqref")
        span = Reference(None, area).span(stretch.axis)
        if stretch.at - stretch.group < span[0] and span[-1] <= stretch.at:
            for step in range(stretch.group, stretch.by + 1, stretch.group):
                twin, shift = deepcopy(element), (0, step) if stretch.axis else (step, 0)
                for child in twin:
                    child.text = translated(child.text or "", *shift)
                if twin.get("ref"):
                    twin.set("ref", translated(area, *shift))
                found.append((element, twin))
    return found


def _move_cells(sheet: Sheet, stretch: Stretch) -> None:
    axis = stretch.axis

    def at(spot: Spot, line: int) -> Spot:
        return (spot[0], line) if axis else (line, spot[1])

    models = [
        (s, cell) for s, cell in sheet.cells.items() if 0 <= stretch.at - s[axis] < stretch.group
    ]
    heights = {} if axis else {r: dict(row.attrib) for r, row in sheet.rows.items()}
    for spot in [spot for spot in sheet.cells if stretch.moved(spot[axis]) is None]:
        sheet.remove(spot)
    sheet.cells = {at(s, stretch.moved(s[axis]) or 0): cell for s, cell in sheet.cells.items()}
    for spot, cell in sheet.cells.items():
        if spot[axis] >= EXTENT[axis]:
            raise InputError(f'Sheet "{sheet.name}" has no room to grow. Delete its last cells.')
        cell.set("r", Table.address(*spot))
    if not axis:
        rows, sheet.rows = sheet.rows, {}
        for r, row in rows.items():
            if (place := stretch.moved(r)) is None or place >= EXTENT[0]:
                drop(row)
            else:
                sheet.rows[place] = row
                row.set("r", str(place + 1))
    for line, model in stretch.added():
        if model in heights:
            kept = {
                k: v for k, v in heights[model].items() if k not in ("r", "hidden", "collapsed")
            }
            sheet.row(line).attrib.update(kept)
        for spot, old in (pair for pair in models if pair[0][axis] == model):
            cell, shift = sheet.cell(at(spot, line)), at((0, 0), line - model)
            cell.attrib.update({k: v for k, v in old.items() if k in ("s", "cm")})
            formula = old.find("{*}f")
            if formula is not None and formula.text and ":" not in formula.get("ref", ""):
                cell.append(deepcopy(formula))
                cell[-1].text = translated(formula.text, *shift)
                if formula.get("ref"):
                    cell[-1].set("ref", cell.get("r"))
            else:
                empty(cell)


def set_widths(sheet: Sheet, widths: dict[int, dict[str, str]]) -> None:
    """Write the list of columns anew, with equal neighbours in one entry."""
    for old in sheet.root.findall("{*}cols"):
        sheet.root.remove(old)
    columns = [(c, look) for c, look in sorted(widths.items()) if c < EXTENT[1]]
    entries = add(sheet.root, "cols", sheet.root.index(sheet.data)) if columns else None
    for (_, look), run in groupby(enumerate(columns), lambda e: (e[1][0] - e[0], e[1][1])):
        numbers = [c + 1 for _, (c, _) in run]
        add(entries, "col", min=numbers[0], max=numbers[-1], **look)


def widths_of(sheet: Sheet) -> dict[int, dict[str, str]]:
    return {
        c: {key: value for key, value in entry.items() if key not in ("min", "max")}
        for entry in sheet.root.iterfind("{*}cols/{*}col")
        for c in range(int(entry.get("min")) - 1, min(int(entry.get("max")), EXTENT[1]))
    }


def _move_widths(sheet: Sheet, stretch: Stretch) -> None:
    old = widths_of(sheet)
    new = {place: look for c, look in old.items() if (place := stretch.moved(c)) is not None}
    for line, model in stretch.added():
        if model in old:
            new[line] = {k: v for k, v in old[model].items() if k not in ("hidden", "collapsed")}
    set_widths(sheet, new)


def _stretch_table(table: Element, stretch: Stretch) -> None:
    """An Excel table lists its columns. They get their names once the cells are filled in."""
    columns = table.find("{*}tableColumns")
    if columns is None or not stretch.axis:
        return
    span = Reference(None, table.get("ref")).span(1)
    for c, column in zip(span, list(columns), strict=False):
        if stretch.moved(c) is None:
            columns.remove(column)
    added = [line for line, _ in stretch.added() if stretch.at in span]
    for line in added:
        number = max(int(column.get("id")) for column in columns) + 1
        add(columns, "tableColumn", line - span[0], id=number, name=f"Column{number}")
    columns.set("count", str(len(columns)))


def _stretch_filters(roots: list[Element], stretch: Stretch) -> None:
    """A filter counts its columns from its own first."""
    for sieve in (e for root in roots for e in root.iter("{*}autoFilter") if stretch.axis):
        left = Reference(None, sieve.get("ref", "A1")).span(1)[0]
        for column in sieve.findall("{*}filterColumn"):
            if (place := stretch.moved(left + int(column.get("colId")))) is None:
                sieve.remove(column)
            else:
                column.set("colId", str(place - stretch.nearest(left)))


def _move_anchors(sheet: Sheet, stretch: Stretch) -> None:
    """Pictures, shapes, controls, the boxes of notes and page breaks."""
    axis = stretch.axis
    for root in (sheet.root, *sheet.linked("drawing")):
        for corner in root.iter("{*}from", "{*}to"):
            for number in corner.iterfind("{*}col" if axis else "{*}row"):
                number.text = str(stretch.nearest(int(number.text)))
    for shape in (e for root in sheet.linked("vmlDrawing") for e in root.iter("{*}ClientData")):
        for number in shape.iterfind("{*}Column" if axis else "{*}Row"):
            if (place := stretch.moved(int(number.text))) is None:
                drop(shape.getparent())
            number.text = str(place)
        for anchor in shape.iterfind("{*}Anchor"):
            figures = re.findall(r"-?\d+", anchor.text)
            for k in range(0 if axis else 2, len(figures), 4):
                figures[k] = str(stretch.nearest(int(figures[k])))
            anchor.text = ", ".join(figures)
    for mark in sheet.root.iterfind("{*}colBreaks/{*}brk" if axis else "{*}rowBreaks/{*}brk"):
        mark.set("id", str(stretch.nearest(int(mark.get("id", 0)))))
