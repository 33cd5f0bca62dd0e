"""Point the running totals of a new period's sheet at the sheet that it was copied from."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.tables import Spot, formulas_of, key_of
from unwritten.formats.tables.references import Reference, references_in, rewritten


class _Map:
    """Where the lines and places of one period's sheet stand, and what each is called."""

    def __init__(self, rota: Rota, frame: Frame) -> None:
        self.axis, rows = int(frame.down), rota.table.rows
        grid = list(zip(*rows, strict=True)) if frame.down else rows
        spots = [spot for line in rota.spots for spot in line if spot]
        self.people = sorted({spot[self.axis] for spot in spots})
        self.days = sorted({spot[1 - self.axis] for spot in spots})
        self.names = {k: key_of(line[frame.names[0]]) for k, line in enumerate(grid)}
        headers = [grid[k] for k in frame.headers]
        margins = (p for p in range(len(grid[0])) if p not in self.days)
        self.titles = {p: " ".join(key_of(h[p]) for h in headers).strip() for p in margins}


def _called(name: str | None, names: dict[int, str]) -> int | None:
    return next((k for k, other in names.items() if name and other == name), None)


def _alike(k: int, before: Sequence[int], after: Sequence[int]) -> int:
    """The line or day that stands as far from the nearer end of the grid."""
    return k + (after[-1] - before[-1] if 2 * k > before[0] + before[-1] else after[0] - before[0])


def carried(new: Rota, old: Rota, earlier: Sequence[Rota]) -> dict[Spot, str]:
    """The formulas of `new`, a copy of `old`, that read the sheet before that one."""
    rotas = [(r, r.layout) for r in (*earlier[-1:], old, new) if isinstance(r.layout, Frame)]
    if len(rotas) < 3:
        return {}
    was, now, own = (_Map(*pair) for pair in rotas)
    axis, before, sheet = own.axis, earlier[-1].table.sheet, old.table.sheet
    older = {rota.table.sheet for rota in earlier[:-1]}

    def place(p: int, spot: Spot, formula: str) -> int:
        title, mine = was.titles.get(p), own.titles.get(spot[1 - axis])
        # The first period had no running total, so the second added up the two periods' own.
        local = [r for r in references_in(formula) if r.sheet is None]
        adds = any(own.titles.get(end) == title for r in local for end in r.ends(1 - axis))
        listing = any(r.sheet in older for r in references_in(formula))
        title = mine if title and adds and not listing else title
        found = _called(title, now.titles)
        return _alike(p, was.days, now.days) if found is None else found

    def onward(reference: Reference, spot: Spot, formula: str) -> Reference | str:
        first, _, last = (reference.sheet or "").rpartition(":")
        if last != before:
            return reference
        if first:
            return reference._replace(sheet=f"{first}:{sheet}")
        lines = reference.ends(axis)
        fixed = reference.at(axis, [0] * len(lines), fixed_too=False) == reference
        if len(set(lines)) == 1 and spot[axis] in own.people and not fixed:
            line = _called(own.names[spot[axis]], now.names)
            if line is None:
                return "0"  # A newcomer brings nothing along.
            lines = [line] * len(lines)
        else:
            lines = [_alike(k, was.people, now.people) for k in lines]
        places = [place(p, spot, formula) for p in reference.ends(1 - axis)]
        moved = reference._replace(sheet=sheet).at(axis, lines).at(1 - axis, places)
        # Where the periods are listed one by one, the list grows.
        if any(r.sheet in older for r in references_in(formula)) and ":" not in reference.area:
            return f"({reference}+{moved})"
        return moved

    formulas = formulas_of(new.table)
    changed = {s: rewritten(f, lambda r: onward(r, s, f)) for s, f in formulas.items()}  # noqa: B023
    return {spot: text for spot, text in changed.items() if text != formulas[spot]}
