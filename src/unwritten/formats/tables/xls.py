"""Find the looks of the sheets in an xls workbook."""

from __future__ import annotations

import io
from functools import cached_property

from unwritten.formats.tables.looks import NO_COLOUR, Looks


class XlsSurvey:
    """An xlsb workbook, which is an archive, shows no looks."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def looks(self, sheet: str, source: str) -> Looks:
        return Looks() if self._data.startswith(b"PK") else self._sheets.get(sheet, Looks())

    def without_strays(self) -> bytes:
        return self._data

    @cached_property
    def _sheets(self) -> dict[str, Looks]:
        import xlrd

        try:
            book = xlrd.open_workbook(
                file_contents=self._data, formatting_info=True, logfile=io.StringIO()
            )
        except Exception as error:  # A damaged file makes xlrd raise whatever it happens on.
            raise ValueError(str(error)) from None
        backs = [xf.background for xf in book.xf_list]
        rgbs = [b.fill_pattern == 1 and book.colour_map.get(b.pattern_colour_index) for b in backs]
        colours = [bytes(rgb or ()).hex().upper() for rgb in rgbs]
        found = {}
        for sheet in book.sheets():
            found[sheet.name] = looks = Looks()
            for hidden, lines in zip(
                looks.hidden, (sheet.rowinfo_map, sheet.colinfo_map), strict=True
            ):
                hidden.update(k for k, line in lines.items() if line.hidden)
            for r in sheet.rowinfo_map.keys() & range(sheet.nrows):
                for c in range(sheet.ncols):
                    if (colour := colours[sheet.cell_xf_index(r, c)]) not in NO_COLOUR:
                        looks.fills[r, c] = colour
        return found
