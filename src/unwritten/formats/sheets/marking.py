"""A copy of a spreadsheet in which the cells that break a rule are coloured, and say which."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.formats.tables import Edit, Spot, Table, write_tables

_MOST_NOTES = 12


@runtime_checkable
class _InTable(Protocol):
    @property
    def table(self) -> Table: ...

    def spots(self, cell: int, example: int) -> list[Spot]: ...


def marked(
    instances: Sequence[Instance],
    findings: Iterable[tuple[Instance, int, Sequence[int], str]],
    suffix: str,
) -> bytes:
    """Each finding is an instance, one of its examples, some cells, and what is wrong there."""
    origins: dict[str, _InTable] = {}
    for instance in instances:
        if not isinstance(instance.origin, _InTable):
            raise InputError(f"{instance.source} is no spreadsheet, so it has no cells to mark.")
        origins[instance.source] = instance.origin
    if len({origin.table.file for origin in origins.values()}) > 1:
        raise InputError("A marked copy is of one file. Check the files one at a time.")
    if suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError("Only a workbook holds colours and notes. Name the output .xlsx.")
    notes: dict[str, dict[Spot, dict[str, None]]] = {source: {} for source in origins}
    for instance, example, cells, text in findings:
        spots = [spot for cell in cells for spot in origins[instance.source].spots(cell, example)]
        # What a long table fails to list has no cell, and is noted at the top.
        for spot in spots or [(0, 0)]:
            notes[instance.source].setdefault(spot, {})[text] = None
    edits = [
        Edit(origin.table, marks={spot: _note([*texts]) for spot, texts in notes[source].items()})
        for source, origin in origins.items()
    ]
    return write_tables(edits, suffix)


def _note(texts: Sequence[str]) -> str:
    more = [f"And {len(texts) - _MOST_NOTES:,} more."] if len(texts) > _MOST_NOTES else []
    return "\n".join([*texts[:_MOST_NOTES], *more])
