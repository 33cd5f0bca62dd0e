"""From tables to instances: a variable for each column and an example for each row."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.data.memory import uncollected
from unwritten.errors import InputError
from unwritten.evaluation.wording import listed_briefly
from unwritten.formats.options import ReadOptions
from unwritten.formats.records.cells import Cells
from unwritten.formats.records.columns import Column, known_column, new_column, why_left_out
from unwritten.formats.records.layout import Layout, layout_of
from unwritten.formats.records.origin import RecordsOrigin
from unwritten.formats.records.units import Unit
from unwritten.formats.records.verdicts import BAD, GOOD, UNSAID, LabelOption, verdicts_of
from unwritten.formats.tables import is_frame, key_of, read_tables
from unwritten.language.signature import Signature


@uncollected()
def read_records(
    sources: Sequence[Any], options: ReadOptions, known: Signature | None = None
) -> list[Instance]:
    """An instance for each sheet.

    For a model's signature all rows are candidates, in order. Otherwise the label sorts them
    into solutions and non-solutions, and without a label all are solutions.
    """
    if options.data:
        raise InputError("--data goes with schedules. Give records a column for each fact.")
    label = None if options.label is None else LabelOption(str(options.label))
    if known is not None:
        wanted = [key_of(symbol.name) for symbol in known.variables]
    else:
        wanted = label.keys if label else []
    layouts = [layout for source in sources for layout in _layouts(source, options, wanted)]
    if known is not None:
        return [_for_model(layout, known) for layout in layouts]
    return _for_learning(layouts, label, options)


def _layouts(source: Any, options: ReadOptions, wanted: list[str]) -> list[Layout]:
    """The sheets that hold records. A workbook's other sheets are passed over with a note."""
    tables = [
        replace(t, decimal=options.decimal)
        for t in read_tables(source, options.sheet, options.encoding)
    ]
    found, failures = [], []
    for table in tables:
        try:
            found.append(layout_of(table, wanted, options.range))
        except InputError as error:
            keys = {key_of(cell) for row in table.rows for cell in row}
            if keys & {*wanted}:
                raise
            failures.append(error)
    if not found:
        raise failures[0]
    useful = [layout for layout in found if layout.columns.keys() & wanted] or found
    for layout in useful:
        if not layout.rows:
            raise InputError(f"{layout.table.source} has no rows under its header.")
    if others := [t.source for t in tables if all(t is not layout.table for layout in useful)]:
        note = f"Passed over, as holding no records: {listed_briefly(others)}."
        useful[0] = replace(useful[0], notes=(*useful[0].notes, note))
    return [replace(layout, frame=source) for layout in useful] if is_frame(source) else useful


def _for_model(layout: Layout, known: Signature) -> Instance:
    keys = {key_of(symbol.name): symbol for symbol in known.variables}
    columns = {
        key: known_column(symbol, Cells(layout, key))
        for key, symbol in keys.items()
        if key in layout.columns
    }
    if not columns:
        raise InputError(
            f"{layout.table.source} has none of the model's columns: "
            f"{listed_briefly([symbol.name for symbol in known.variables], 20)}."
        )
    notes = [
        f'{layout.table.source}: the column "{column.variable.name}" holds values that the model '
        f"never saw, and they count as none of the known ones: {listed_briefly(column.new_labels)}."
        for column in columns.values()
        if column.new_labels
    ]
    return _instance(layout, 0, columns, np.full(len(layout.rows), UNSAID), notes)


def _for_learning(
    layouts: list[Layout], label: LabelOption | None, options: ReadOptions
) -> list[Instance]:
    first, keys = layouts[0], list(layouts[0].columns)
    verdicts = [np.full(len(layout.rows), GOOD) for layout in layouts]
    if label is not None:
        key, good = _label_in(first, label)
        verdicts = verdicts_of(_parts(layouts, key), good)
        keys.remove(key)
    chosen, ignored = (_keys_in(first, names) for names in (options.columns, options.ignore))
    columns: dict[str, Column] = {}
    left_out: dict[str, list[str]] = {}
    for key in keys:
        if key in ignored or (chosen and key not in chosen):
            continue
        name, parts = first.name(key), _parts(layouts, key)
        if not chosen and (reason := why_left_out(name, parts)):
            left_out.setdefault(reason, []).append(name)
        else:
            columns[key] = new_column(name, parts)
    notes = [
        f"Left out, as holding {reason}: {listed_briefly(names, 20)}. "
        "--columns names the columns to learn from."
        for reason, names in left_out.items()
    ]
    if not columns:
        raise InputError(" ".join([f"{first.table.source} has no column to learn from.", *notes]))
    return [
        _instance(layout, k, columns, verdicts[k], [*notes, *_strangers(layout, first, options)])
        for k, layout in enumerate(layouts)
    ]


def _label_in(layout: Layout, label: LabelOption) -> tuple[str, str | None]:
    found = label.found_in(layout)
    if found is None:
        raise _no_column(layout, label.text.partition("=")[0])
    return found


def _keys_in(layout: Layout, names: Sequence[str]) -> set[str]:
    """The keys of the named columns. Commas part names, unless one column is called just that."""
    listed = [p for n in names for p in ([n] if key_of(n) in layout.columns else n.split(","))]
    for name in listed:
        if key_of(name) not in layout.columns:
            raise _no_column(layout, name)
    return set(map(key_of, listed))


def _parts(layouts: list[Layout], key: str) -> list[Cells]:
    for layout in layouts:
        if key not in layout.columns:
            raise _no_column(layout, layouts[0].name(key))
    return [Cells(layout, key) for layout in layouts]


def _no_column(layout: Layout, name: str) -> InputError:
    close = difflib.get_close_matches(key_of(name), layout.columns, n=1)
    hint = f'Did you mean "{layout.name(close[0])}"?' if close else f"It has: {layout.listing()}."
    return InputError(f'{layout.table.source} has no column "{name}". {hint}')


def _strangers(layout: Layout, first: Layout, options: ReadOptions) -> Iterator[str]:
    names = [layout.name(key) for key in layout.columns if key not in first.columns]
    if names and not options.columns:
        yield f"Left out, since {first.table.source} lacks them: {listed_briefly(names)}."


def _instance(
    layout: Layout, sheet: int, columns: dict[str, Column], verdicts: Array, notes: list[str]
) -> Instance:
    variables = tuple(column.variable for column in columns.values())
    stated = np.array([column.values[sheet] for column in columns.values()])
    unknown = np.isnan(stated)
    bare = Instance(variables, drafts=True, source=layout.table.source, kind="records")
    values = np.where(unknown, bare.domains[0][:, None], stated).astype(bare.dtype)
    everything = Examples(values, unknown if unknown.any() else None, names=layout.row_names)
    good, bad, unsaid = (np.flatnonzero(verdicts == kind) for kind in (GOOD, BAD, UNSAID))
    order = np.concatenate([good, bad, unsaid])
    places = [layout.columns[key] for key in columns]
    units = [column.units[sheet] if column.units else Unit() for column in columns.values()]
    rows = [layout.rows[record] for record in order.tolist()]
    return replace(
        bare,
        solutions=everything.select(good),
        non_solutions=everything.select(bad),
        candidates=everything.select(unsaid),
        origin=RecordsOrigin(layout, variables, places, units, rows, stated[:, order]),
        notes=(*layout.table.notes, *layout.notes, *notes),
    )
