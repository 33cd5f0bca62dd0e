"""Work out formulas for a text file, which cannot hold them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import formualizer

from unwritten.errors import InputError
from unwritten.formats.tables.reading import cell_of
from unwritten.formats.tables.table import Broken, Cell, Spot, Table
from unwritten.formats.tables.terms import functions_in
from unwritten.formats.tables.xlsx.editing import formulas_on

_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Num": "#NUM!", "Ref": "#REF!", "Value": "#VALUE!"}
"""What a spreadsheet would show too. Any other failure is the engine's own."""
_GUARD = re.compile(r"IFERROR|ISERR(?:OR)?|ISNUMBER")


def results_of(table: Table, spots: Sequence[Spot]) -> list[Cell]:
    """No failure comes back as an empty cell, which would be a day off."""
    data, sheet = table.workbook or b"", table.sheet or ""
    try:
        book = formualizer.Workbook.from_bytes(data)
        results = book.evaluate_cells([(sheet, r + 1, c + 1) for r, c in spots])
    except Exception as error:  # The engine's errors have no common base.
        raise InputError(
            f"The formulas in {table.source} could not be worked out ({error}). "
            "Name the output .xlsx."
        ) from None
    formulas, cells = formulas_on(data, sheet), list[Cell]()
    for spot, result in zip(spots, results, strict=True):
        kind, called = _failure(result), functions_in(formulas.get(spot, ""))
        # Inside IFERROR, a function that the engine lacks would fail unseen.
        unseen = any(map(_GUARD.fullmatch, called)) and not all(map(_is_known, called))
        if unseen or (kind and kind not in _ERRORS):
            raise InputError(
                f"{table.place(*spot)} holds a formula that could not be worked out. "
                "Name the output .xlsx."
            )
        cells.append(Broken(_ERRORS[kind]) if kind else "" if result is None else cell_of(result))
    return cells


def _failure(result: Any) -> str | None:
    return str(result.get("kind")) if isinstance(result, dict) else None


@cache
def _is_known(function: str) -> bool:
    book = formualizer.Workbook()
    book.add_sheet("trial")
    book.set_formula("trial", 1, 1, f"={function}()")
    return _failure(book.evaluate_cell("trial", 1, 1)) != "Name"
