"""Examples as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unwritten.api.results import aligned, shortened, under
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.wording import figure

if TYPE_CHECKING:
    from unwritten.formats.records.origin import RecordsOrigin


def is_listing(instance: Instance, name: str) -> bool:
    """Whether a variable stands for a list of entries, such as matches: 1 for each, else 0."""
    variable = instance.named[name]
    named = all(axis in instance.members for axis in variable.symbol.axes)
    return len(variable.shape) > 2 and named and (variable.low, variable.high) == (0, 1)


def tabulated(origin: RecordsOrigin, answers: Examples) -> str:
    """One round of answers to a table of records, as its file would hold them."""
    from unwritten.formats.tables import text_of

    layout = origin.layout
    lines = [
        [name, *(text_of(row[column]) for column in layout.columns.values())]
        for name, row in zip(answers.names, origin.filled(answers), strict=True)
    ]
    return aligned([["", *map(layout.name, layout.columns)], *lines])


def _dates(days: Sequence[str]) -> list[list[str]]:
    """Headings as narrow as the cells, `Mo` above `4`, so that a reader can find a marked day."""
    words = [day.split()[:2] for day in days]
    if not words or not all(len(w) == 2 and w[0].isalpha() and len(w[1]) <= 2 for w in words):
        return []
    lines = [["", *(w[0][:2] for w in words)], ["", *(w[1] for w in words)]]
    return [line for line in lines if len(set(line[1:])) > 1]


def drawn(
    instance: Instance,
    column: Any,
    unknown: Any = None,
    most: tuple[int, int] | None = None,
    marked: Sequence[int] = (),
) -> str:
    """One example as text: a matrix as a grid, of which `most` rows and columns are shown."""
    blocks = []
    for name, values in instance.tensors(column).items():
        variable = instance.named[name]
        show = (lambda v, off=variable.off: "." if v == off else v) if variable.labels else figure
        texts = np.asarray(np.frompyfunc(show, 1, 1)(values), dtype=object)
        for cell, text in instance.stand_ins.items():
            texts.flat[cell - instance.offsets[name]] = text
        if unknown is not None:
            texts[unknown.ravel()[instance.cells_of(name)]] = "?"
        if not is_listing(instance, name):
            chosen = np.isin(instance.cells_of(name), marked)
            texts[chosen] = [f"[{text}]" for text in texts[chosen]]
        members = [instance.members.get(axis or "") for axis in variable.symbol.axes]
        if texts.ndim < 2:
            blocks.append(f"{name} = {shortened(texts.ravel().tolist(), most and most[1], ' ')}")
        elif is_listing(instance, name):
            ones = [zip(members, index, strict=True) for index in np.argwhere(texts == "1")]
            lines = [", ".join(names[k] for names, k in one if names) for one in ones]
            blocks.append(under(f"{name} =", [shortened(lines, most and most[0], "\n")]))
        else:
            rows, columns = most or (None, None)
            grid = texts.reshape(-1, texts.shape[-1])[:rows, :columns].tolist()
            names = members[0] if texts.ndim == 2 and members[0] else [""] * len(grid)
            body = [[title, *row] for title, row in zip(names, grid, strict=False)]
            table = aligned([*(_dates(members[-1] or ()) if marked else ()), *body], " ")
            cut = ", top left" if len(grid) * len(grid[0]) < texts.size else ""
            blocks.append(under(f"{name}{cut} =", [table]))
    return "\n".join(blocks)
