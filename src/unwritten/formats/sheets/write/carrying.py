"""Point the formulas of a sheet that was laid out anew at the right period and the right person."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from unwritten.formats.sheets.layouts import Frame, Rota
from unwritten.formats.sheets.write.bearings import Bearings, NoCounterpartError
from unwritten.formats.tables import Cell, Edit, Spot, formulas_of
from unwritten.formats.tables.references import (
    Reference,
    references_in,
    rewritten,
    translated,
)
from unwritten.formats.tables.terms import Term, arguments_of, terms_of

_COUNT = re.compile(r"(?:(?:SUM|COUNTA?|COUNTIFS?)\([^()]*\)|'[^']*'![\w$]+|[\w.]+![\w$]+)")
"""A term that is 0 for somebody who was not there."""
_GATHERS = re.compile(r"\+|\b(?:SUM|AVERAGE|MEDIAN|MAX|MIN)\(")


def carried(new: Rota, old: Rota, earlier: Sequence[Rota]) -> tuple[Edit, list[Spot]]:
    """The edit to the formulas of `new`, and those that it takes out as they would be wrong.

    `new` is `old` with other people, or a copy of it for the period after.
    """
    formulas = formulas_of(new.table)
    if not formulas:
        return Edit(new.table), []
    carrier = _Carrier(new, old, [rota for rota in earlier if isinstance(rota.layout, Frame)])
    texts, values, lost = dict[Spot, str](), dict[Spot, Cell](), list[Spot]()
    for spot, formula in sorted((formulas | carrier.borrowed(formulas)).items()):
        text = None
        with suppress(NoCounterpartError):
            text = carrier.formula(formula, spot)
        if text == formulas.get(spot):
            continue
        if carrier.own.holds_name(spot):
            values[spot] = new.table.rows[spot[0]][spot[1]]  # A name must be readable at once.
        elif text is None:
            values[spot] = ""
            lost.append(spot)
        else:
            texts[spot] = text
    return Edit(new.table, values, formulas=texts), lost


class _Carrier:
    def __init__(self, new: Rota, old: Rota, earlier: Sequence[Rota]) -> None:
        self.own, self.old = Bearings(new), Bearings(old)
        self.earlier = {rota.table.sheet: Bearings(rota) for rota in earlier}
        onward = earlier and new.table.sheet != old.table.sheet
        self.before = earlier[-1].table.sheet if onward else None
        """The sheet whose part the old one now takes."""

    def periods(self, formula: str) -> set[str | None]:
        """The earlier sheets that a formula reads. One fixed cell, such as a rate, is no period."""
        read = (r for r in references_in(formula) if r.sheet == self.before or not _is_setting(r))
        return {reference.sheet for reference in read} & self.earlier.keys()

    def borrowed(self, formulas: dict[Spot, str]) -> dict[Spot, str]:
        """Who joined lately had less to carry over, and now gets the formulas of the others."""
        own, axis, found = self.own, self.own.axis, dict[Spot, str]()
        models: dict[tuple[int, int], Spot] = {}
        for spot in sorted(formulas, key=lambda spot: len(self.periods(formulas[spot]))):
            if (owner := own.owners.get(spot[axis])) and self.before in self.periods(
                formulas[spot]
            ):
                models[owner.part, spot[1 - axis]] = spot
        for (part, place), model in models.items():
            read = self.periods(formulas[model])
            for owner, line in own.lines.items():
                r, c = spot = own.frame.spot(line, place)
                late = any(owner not in self.earlier[sheet].lines for sheet in read)
                untyped = spot in formulas or own.table.rows[r][c] == ""
                short = self.periods(formulas.get(spot, "")) < read
                if owner.part == part and late and untyped and short:
                    found[spot] = translated(formulas[model], r - model[0], c - model[1])
        return found

    def formula(self, formula: str, spot: Spot) -> str:
        owner, references = self.own.owners.get(spot[self.own.axis]), references_in(formula)
        inherited = owner is not None and owner not in self.old.lines
        # An address or a sum of plain figures was about the person who had this line.
        if inherited and not references and re.search(r"HYPERLINK\(|^[^A-Za-z]*$", formula):
            raise NoCounterpartError
        if self.before and re.search(rf'INDIRECT\(.*"\'?{re.escape(self.before)}\b', formula):
            raise NoCounterpartError
        terms = terms_of(formula)
        grows = self._grows(terms)
        for term in reversed(terms):
            text = self._term(term.text, spot, True, len(terms) > 1)
            if grows and self.before in self.periods(term.text):
                text = f"({self._term(term.text, spot, False, True)}+{text})"
            formula = formula[: term.start] + text + formula[term.start + len(term.text) :]
        return formula

    def _grows(self, terms: Sequence[Term]) -> bool:
        """Whether a sum has a term for each period so far, and so needs one more."""
        reading = [(term, self.periods(term.text)) for term in terms]
        read = {sheet for _, sheets in reading for sheet in sheets}
        if self.before not in read:
            return False
        if len(read) > 1:
            signs = {tuple(t.sign for t, s in reading if sheet in s) for sheet in self.earlier}
            # Anything else may as well be over the last few periods as over all.
            if len(signs) > 1 or any(len(sheets) > 1 for _, sheets in reading):
                raise NoCounterpartError
            return True
        if len(self.earlier) > 1:
            return False
        # The first period had no running total, so the second added up the two periods' own.
        first, adds = self.earlier[self.before], []
        for term in (term for term, sheets in reading if sheets):
            topics = first.topics(_looked_up(term.text), self.before)
            if topics & self.own.topics(term.text, None) and _GATHERS.search(term.text):
                raise NoCounterpartError
            others = (t.text for t, sheets in reading if not sheets and t.sign == term.sign)
            adds.append(any(topics & self.own.topics(text, None) for text in others))
        if any(adds) != all(adds):
            raise NoCounterpartError
        return all(adds)

    def _term(self, text: str, spot: Spot, onward: bool, summed: bool) -> str:
        steps = (step for call in arguments_of(text, "INDEX|OFFSET") for step in call[1:])
        counts = any(not step.text.startswith("MATCH(") for step in steps)

        def moved(reference: Reference) -> Reference:
            new = self._reference(reference, spot, onward)
            if counts and new.area != reference.area:
                raise NoCounterpartError
            return new

        try:
            return rewritten(self._renumbered(text) if onward else text, moved)
        except _AbsentError:
            if summed and _COUNT.fullmatch(text) and len(references_in(text)) == 1:
                return "0"
            raise

    def _renumbered(self, text: str) -> str:
        """A lookup counts its way to a column, past as many days as the month has."""
        for index, area, axis in sorted(_lookups(text), reverse=True):
            if self.before is None or area.sheet != self.before or index.text.startswith("MATCH("):
                continue
            if not index.text.isdecimal() or axis == self.own.axis:
                raise NoCounterpartError
            was, start = self.earlier[self.before], area.span(axis)[0]
            first, found = (was.place_in(self.old, [start + k]) for k in (0, int(index.text) - 1))
            number = str(found[0] - first[0] + 1)
            text = text[: index.start] + number + text[index.start + len(index.text) :]
        return text

    def _reference(self, reference: Reference, spot: Spot, onward: bool) -> Reference:
        axis, sheet = self.own.axis, reference.sheet
        owner, lines = self.own.owners.get(spot[axis]), reference.ends(axis)
        newcomer = owner is not None and owner not in self.old.lines
        follows = len(set(lines)) == 1 and not reference.is_fixed(axis)
        first, _, last = (sheet or "").rpartition(":")
        if last not in self.earlier:
            # A line of a staff list, say, is that of the person who was here before.
            if newcomer and follows and sheet not in (None, self.own.table.sheet):
                raise _AbsentError
            return reference
        was = self.earlier[last]
        now = self.old if onward and last == self.before else was
        named = {was.owners.get(line) for line in lines}
        personal = len({o and o.name for o in named}) == 1 and None not in named
        if owner and personal and (newcomer or not reference.is_fixed(axis)):
            lines = [now.lines.get(owner._replace(part=was.owners[k].part), -1) for k in lines]
        elif owner and follows and owner not in was.lines:
            lines = [now.lines.get(owner, -1)] * len(lines)
        else:
            lines = was.lines_in(now, lines)
        if -1 in lines:
            raise _AbsentError
        moved = reference.at(axis, lines).at(1 - axis, was.place_in(now, reference.ends(1 - axis)))
        if not first:
            return moved._replace(sheet=now.table.sheet)
        # Across several sheets, one address must do for all.
        if moved != reference or (now is not was and first != next(iter(self.earlier))):
            raise NoCounterpartError
        return moved._replace(sheet=f"{first}:{now.table.sheet}")


class _AbsentError(NoCounterpartError):
    """The sheet that is read has no line for this person."""


def _is_setting(reference: Reference) -> bool:
    return ":" not in reference.area and reference.is_fixed(0) and reference.is_fixed(1)


def _lookups(text: str) -> list[tuple[Term, Reference, int]]:
    """The index of each lookup, the area that it counts in, and along which axis."""
    return [
        (call[2], area, axis)
        for axis, name in enumerate(("HLOOKUP", "VLOOKUP"))
        for call in arguments_of(text, name)
        if len(call) > 2
        for area in references_in(call[1].text)
    ]


def _looked_up(text: str) -> str:
    """With the area of each lookup narrowed to what it returns."""
    narrow = {
        area: area.at(axis, [area.span(axis)[0] + int(index.text) - 1] * 2)
        for index, area, axis in _lookups(text)
        if index.text.isdecimal()
    }
    return rewritten(text, lambda reference: narrow.get(reference, reference))
