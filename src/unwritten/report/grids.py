"""The variables of one example as coloured grids of tiles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.wording import figure
from unwritten.report.markup import Html, joined, tag

COLOURS, SHADES = 12, 8
_WRAP, _WIDEST, _LONGEST = 30, 400, 24


@dataclass(frozen=True)
class Grid:
    """Tile `tiles[k]`, counted row by row, stands for the cell `cells[k]`."""

    markup: Html
    count: int
    tiles: Array
    cells: Array


@dataclass(frozen=True)
class Example:
    instance: Instance
    values: Array
    open: Array
    strays: dict[int, str]

    def face(self, variable: Variable, cell: int) -> tuple[str, str]:
        """The text and the style of a cell's tile."""
        if self.open[cell]:
            return self.strays.get(cell, "?"), "open"
        if cell in self.instance.stand_ins:
            return self.instance.stand_ins[cell], "off leave"
        value = self.values[cell].item()
        if variable.labels:
            text = variable.labels[int(value)]
            return ("", "off") if text == variable.off else (text, _colour(variable, int(value)))
        width = variable.high - variable.low
        if (variable.low, variable.high, variable.real) == (0, 1, False):
            return figure(value), "c0" if value else "off"
        if not variable.real and 0 < width < COLOURS:
            return figure(value), f"c{int(value - variable.low)}"
        share = (value - variable.low) / width if 0 < width < np.inf else 0
        return figure(value), f"s{int(share * (SHADES - 1))}"


def _colour(variable: Variable, value: int) -> str:
    labels = variable.labels or ()
    return f"c{(value - (variable.off in labels[:value])) % COLOURS}"


def grids(example: Example, most: int) -> Iterator[Grid]:
    """With about `most` tiles in all. A larger variable is shown in part."""
    instance = example.instance
    scalars = [variable for variable in instance.variables if not variable.shape]
    tensors = [variable for variable in instance.variables if variable.shape]
    for variable in tensors:
        share = max(most // len(tensors), 1)
        yield (_meetings if _pairs_up(variable) else _tensor)(example, variable, share)
    if scalars:
        cells = np.array([instance.offsets[variable.name] for variable in scalars])
        faces = [example.face(*pair) for pair in zip(scalars, cells.tolist(), strict=True)]
        markup = table("", [v.name for v in scalars], [], [[face] for face in faces])
        yield Grid(markup, len(cells), np.arange(len(cells)), cells)


def _members(instance: Instance, variable: Variable, axis: int, most: int) -> list[str]:
    named = instance.members.get(variable.symbol.axes[axis] or "")
    return list(map(str, islice(named or range(variable.shape[axis]), most)))


def _tensor(example: Example, variable: Variable, most: int) -> Grid:
    instance, rank = example.instance, len(variable.shape)
    cells = instance.cells_of(variable.name).reshape(-1, variable.shape[-1])
    width = min(cells.shape[1], _WIDEST, most)
    heads = _members(instance, variable, rank - 1, width)
    if rank == 1 and cells.size > _WRAP and not instance.members.get(variable.symbol.axes[0] or ""):
        rows = [cells[0, k : k + _WRAP] for k in range(0, min(cells.size, most), _WRAP)]
        names, heads = [str(k * _WRAP) for k in range(len(rows))], heads[:_WRAP]
    else:
        rows = list(cells[: most // width, :width])
        members = [_members(instance, variable, axis, len(rows)) for axis in range(rank - 1)]
        indices = islice(np.ndindex(variable.shape[:-1]), len(rows))
        names = [", ".join(m[k] for m, k in zip(members, at, strict=True)) for at in indices]
    shown = np.concatenate(rows)
    faces = [[example.face(variable, cell) for cell in row.tolist()] for row in rows]
    caption = _caption(instance, variable, len(shown), variable.size)
    return Grid(table(caption, names, heads, faces), len(shown), np.arange(len(shown)), shown)


def _caption(instance: Instance, variable: Variable, shown: int, size: int) -> str:
    parts = [variable.name] if len(instance.variables) > 1 else []
    parts += [f"the first {shown:,} of {size:,} cells"] if shown < size else []
    return ": ".join(parts)


def _pairs_up(variable: Variable) -> bool:
    """Whether it says who meets whom, and when."""
    axes, flags = (
        variable.symbol.axes,
        (variable.low, variable.high, variable.real) == (0, 1, False),
    )
    return flags and len(axes) == 3 and axes[1] is not None and axes[0] != axes[1] == axes[2]


def _meetings(example: Example, variable: Variable, most: int) -> Grid:
    """A row for each member and a column for each time, with the other member in the tile."""
    instance, (times, size, _) = example.instance, variable.shape
    every = instance.cells_of(variable.name)
    width = min(times, _WIDEST, most)
    names = _members(instance, variable, 1, size)
    height = min(size, most // width)
    tiles, cells, faces = [], [], []
    for one in range(height):
        faces.append(row := list[tuple[str, str]]())
        for time in range(width):
            own = np.concatenate([every[time, one], every[time, :, one]])
            met = np.flatnonzero(example.values[own] * ~example.open[own]).tolist()
            text = " ".join(f"{'@' * (k >= size)}{k % size + 1}" for k in met[:3])
            unknown = not met and example.open[own].any()
            row.append(("?", "open") if unknown else (text, f"c{met[0] // size}" if met else "off"))
            cells.append(own[met] if met else own)
            tiles.append(np.full(len(cells[-1]), one * width + time))
    caption = _caption(instance, variable, height * width, size * times)
    caption = f"{caption} Each tile has the opponent's number, with @ when away.".strip()
    numbered = [f"{k}. {name}" for k, name in enumerate(names[:height], 1)]
    markup = table(caption, numbered, _members(instance, variable, 0, width), faces)
    return Grid(markup, height * width, np.concatenate(tiles), np.concatenate(cells))


def table(
    caption: str,
    names: Sequence[str],
    heads: Sequence[str],
    faces: Sequence[Sequence[tuple[str, str]]],
) -> Html:
    tiles = {
        face: tag("td", clipped(face[0]), class_=f"t {face[1]}")
        for face in {face for row in faces for face in row}
    }
    body = (
        tag(
            "tr",
            tag("th", clipped(name, 40), scope="row"),
            Html("".join(map(tiles.__getitem__, row))),
        )
        for name, row in zip(names, faces, strict=True)
    )
    head = tag("thead", tag("tr", tag("th"), _headings(heads))) if heads else None
    size = "wide" if len(heads) >= 24 else "small" if max(len(heads), len(names)) <= 12 else None
    grid = tag("div", tag("table", head, tag("tbody", body), class_=size), class_="scroll")
    return joined(tag("p", caption, class_="caption") if caption else None, grid)


def clipped(text: str, most: int = _LONGEST) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _headings(heads: Sequence[str]) -> Iterator[Html]:
    """Dates and the like stand word above word, less the words that only repeat."""
    words = [head.split() for head in heads]
    if len({len(w) for w in words}) > 1 or max(len(part) for w in words for part in (*w, "")) > 5:
        yield from (tag("th", clipped(head, 40), scope="col", class_="long") for head in heads)
        return
    shared = [len({w[k] for w in words}) == 1 < len(words) for k in range(len(words[0]))]
    opening = len(shared) > 1 and shared[0]
    for k, (head, own) in enumerate(zip(heads, words, strict=True)):
        before = words[k - 1] if k else [None] * len(own)
        lines = [tag("span", "" if a == b else a) for a, b in zip(own, before, strict=True)]
        weekend = "weekend" if {"Sat", "Sun"} & set(own) else None
        yield tag("th", lines[opening:4], scope="col", title=head, class_=weekend)
