"""Put rotas in a model's terms: `shift[person, day]`, or `person[day, role]` for names in cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from msgspec import structs

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Request, Variable
from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.calendar.days import Calendar
from unwritten.formats.sheets.layouts import Frame, Rota, require_cells, require_sound
from unwritten.formats.sheets.names import (
    Spellings,
    annotated,
    closest,
    look_alikes,
    misspelt,
    natural,
)
from unwritten.formats.sheets.read.codes import (
    Guess,
    clock_times,
    guess_codes,
    is_absence_word,
    is_night,
)
from unwritten.formats.sheets.read.employment import employed
from unwritten.formats.sheets.read.holidays import holidays_among
from unwritten.formats.sheets.read.requests import request_in
from unwritten.formats.sheets.read.side_tables import (
    Keyed,
    SideTable,
    left_out,
    parameters_from,
    people_in,
    read_side_tables,
)
from unwritten.formats.sheets.words import OFF, PROFESSIONS, ROLES, words_in
from unwritten.formats.sheets.write.origins import RotaOrigin
from unwritten.formats.tables import OPEN, Broken, Cell, Table, key_of, text_of
from unwritten.language.axes import Axis
from unwritten.language.english.states import off_label
from unwritten.language.english.words import listed as listed_words
from unwritten.language.rosters.terms import RosterTerms
from unwritten.language.signature import Signature, Symbol

_OPEN, _STRAY, _PINNED = -1, -2, -3


def roster_instances(
    rotas: Sequence[Rota],
    options: ReadOptions,
    sides: Sequence[Sequence[SideTable]],
    signature: Signature | None,
) -> list[Instance]:
    for rota in rotas:
        _require_sound(rota)
    guess = Guess()
    if signature is None and rotas[0].content == "codes":
        guess = guess_codes(rotas, _spellings(rotas, options), options)
    off, inputs = (*options.off, *guess.off), (*options.inputs, *guess.absences)
    options = structs.replace(options, off=off, inputs=inputs)
    known = signature.variables[0] if signature else None
    terms = _Terms(known or _symbol(rotas, options), options, sides, signature, guess)
    instances, earlier = [], dict[str, None]()
    for rota in rotas:
        instances.append(terms.instance(rota, list(earlier)))
        earlier |= dict.fromkeys(rota.lines)
    return instances


def columns_for(signature: Signature, known: Sequence[str], options: ReadOptions) -> list[Symbol]:
    """The parameters that side tables of people and shifts would give the rosters of a model."""
    terms, files = RosterTerms(signature), read_side_tables(options)
    files = [f for f in files if not any(side.lists_dates(side.first_column) for side in f)]
    people, choices = people_in(files, known), list[Keyed]()
    if terms.symbol.noun:
        choices.append(Keyed(terms.symbol.name, people, ROLES["person"]))
    else:
        idle, codes = frozenset(terms.idle), terms.symbol.labels or ()
        choices.append(Keyed(terms.noun, people, ROLES["person"]))
        choices.append(Keyed(terms.symbol.name, codes, ROLES["shift"], idle, shifts=True))
    taken = [terms.symbol.name, terms.noun, terms.unit]
    found = parameters_from(files, choices, Table("the model", []), taken, None, options.limits)
    return [parameter.symbol for parameter in found.values()]


def _spellings(rotas: Sequence[Rota], options: ReadOptions) -> Spellings:
    cells = chain.from_iterable(line for rota in rotas for line in rota.cells)
    return Spellings(cells, options.aliases(), codes=rotas[0].content == "codes")


def _calendar(rota: Rota, options: ReadOptions) -> Calendar:
    return rota.calendar if options.as_listed else rota.calendar.with_closed_days()


def _require_sound(rota: Rota) -> None:
    require_cells(rota.table, lines=len(rota.lines), days=len(rota.calendar))
    codes = rota.content == "codes"
    remedy = "Enter a shift, or leave it empty for a day off." if codes else "Enter a name."
    for cells, spots in zip(rota.cells, rota.spots, strict=True):
        if Broken in set(map(type, cells)):
            for spot in filter(None, spots):
                require_sound(rota.table, spot, remedy)


def _symbol(rotas: Sequence[Rota], options: ReadOptions) -> Symbol:
    """The variable that all these rotas share."""
    first = rotas[0]
    words = (word.removesuffix("s") for rota in rotas for word in words_in(rota.heading))
    noun = next((word for word in words if word in PROFESSIONS), "person")
    spellings = _spellings(rotas, options)
    inputs = tuple(dict.fromkeys(spellings[code] for code in options.inputs))
    idle = (OFF | set(map(key_of, options.off))) - set(map(key_of, inputs))
    used = {name for name in (*spellings.names, *inputs) if key_of(name) not in idle | {OPEN}}
    labels = ("off", *sorted(sorted(used - {"off"}), key=natural))
    unit = first.calendar.unit
    if first.content == "codes":
        nights = tuple(code for code in labels if is_night(code) and code not in inputs)
        axes = noun, unit
        return Symbol("shift", "variable", axes, labels, off="off", inputs=inputs, nights=nights)
    closed = any(_calendar(rota, options) != rota.calendar for rota in rotas)
    gaps = closed or not used or any(key_of(name) in idle for name in spellings.names)
    off = "off" if gaps else None
    return Symbol(noun, "variable", (unit, "role"), labels[not gaps :], False, noun, off, inputs)


def _on_all_days(parameter: Parameter, day: str, listed: Array) -> Parameter:
    """A side table says nothing of closed days, so they get 0, or the first class."""
    if parameter.axes != (day,):
        return parameter
    values = np.zeros(len(listed), parameter.values.dtype)
    values[listed] = parameter.values
    return replace(parameter, values=values)


def _clock_times(shift: Variable) -> dict[str, Parameter]:
    """When each shift starts and ends, if all their codes tell."""
    labels, idle = shift.labels or (), (shift.off, *shift.inputs)
    times = [(0.0, 0.0) if code in idle else clock_times(code) for code in labels]
    if None in times or len(labels) <= len(idle) + 1:
        return {}
    starts, ends = np.array(times).T
    return {
        "starts": Parameter("starts", starts, (shift.name,), role="starts"),
        "ends": Parameter("ends", ends, (shift.name,), role="ends"),
    }


@dataclass(frozen=True)
class _Terms:
    symbol: Symbol
    options: ReadOptions
    sides: Sequence[Sequence[SideTable]]
    signature: Signature | None
    guess: Guess

    @property
    def off(self) -> str | None:
        return off_label(self.symbol)

    def instance(self, rota: Rota, earlier: Sequence[str]) -> Instance:
        symbol, table, by_role = self.symbol, rota.table, rota.content == "names"
        lines, cells, spots = rota.lines, rota.cells, rota.spots
        if any(table.hidden):
            cells = [
                [
                    "" if key_of(c) == OPEN and rota.is_hidden(s) else c
                    for c, s in zip(*line, strict=True)
                ]
                for line in zip(cells, spots, strict=True)
            ]
        uses = Counter(chain.from_iterable(cells))
        spellings = Spellings(uses.elements(), self.options.aliases(), symbol.labels or ())
        lines = tuple(map(Spellings((), self.options.aliases()).__getitem__, lines))
        labels = self._people(spellings, rota.people) if by_role else symbol.labels or ()
        places = {label: k for k, label in enumerate(labels)}
        meaning = {cell: self._meaning(spellings[cell], places) for cell in uses}
        asked = self._requests(meaning, spellings, places) if not by_role else {}
        meaning |= dict.fromkeys(asked, _OPEN)
        typed = self._typed_absences(rota, spellings, meaning)
        meaning |= {cell: _PINNED for cell in uses if spellings[cell] in typed}
        calendar = _calendar(rota, self.options) if self.off else rota.calendar
        listed = np.isin(calendar.offsets, rota.calendar.offsets)
        read = np.full((len(lines), len(calendar)), places.get(self.off or "", 0))
        numbers = np.full(read.shape, -1)
        read[:, listed] = [[meaning[cell] for cell in line] for line in cells]
        numbers[:, listed] = np.arange(len(lines) * listed.sum()).reshape(len(lines), -1)
        if by_role:
            read, numbers = read.T, numbers.T
        axes = tuple(axis or "" for axis in symbol.axes)
        day, line = axes if by_role else axes[::-1]
        entered = (*symbol.inputs, *(spellings[code] for code in self.options.inputs))
        inputs = tuple(code for code in dict.fromkeys(entered) if code in places)
        shape, top = read.shape, len(labels) - 1
        facts = symbol.axes, labels, symbol.noun, self.off, inputs
        variable = Variable(symbol.name, shape, 0, top, *facts, nights=symbol.nights)
        column, origins = read.reshape(-1, 1), numbers.ravel()
        written = list(chain.from_iterable(cells))
        off = places.get(self.off or "", 0)
        values = np.where(column < 0, off, column).astype(Instance((variable,)).dtype)
        unknown = (column == _OPEN) | (column == _STRAY)

        def texts(kind: int) -> dict[int, str]:
            found = np.flatnonzero(column == kind).tolist()
            return {k: text_of(written[origins[k]]) or "empty" for k in found}

        strays = {(k, 0): text for k, text in texts(_STRAY).items()}
        pinned = (column == _PINNED) | (origins[:, None] < 0)
        if isinstance(rota.layout, Frame):
            pinned |= np.array([s is None for row in spots for s in row])[origins, None]
        if any(table.hidden):
            # Nobody is given a shift, or loses one, where it would not be seen.
            hidden = np.array([rota.is_hidden(s) for row in spots for s in row])[origins, None]
            pinned |= hidden & ~unknown
        optional = frozenset([self.off or "", *symbol.inputs])
        kinds = [ROLES["person"], ROLES["shift"] | ROLES["role"]][:: -1 if by_role else 1]
        choices = [
            Keyed(line, lines, kinds[0]),
            Keyed(symbol.name, labels, kinds[1], optional, shifts=not by_role),
            Keyed(day, rota.calendar.names, ROLES["date"], calendar=rota.calendar),
        ]
        own = calendar.parameters(day) | (self._titles(lines, line) if by_role else {})
        own |= self._holidays(calendar, day, table.source)
        staff = (
            None
            if by_role
            else employed(self.sides, choices[0], calendar.dates, self.options.dates)
        )
        if staff is not None:
            own["employed"] = Parameter("employed", staff, axes, role="employed")
        taken = [symbol.name, *axes, "weekday", "week", *own]
        blanks = Counter({c: n for c, n in uses.items() if self.off and meaning[c] == off})
        blank = blanks.most_common(1)[0][0] if blanks else self.options.write_off or ""
        supplied = parameters_from(
            self.sides, choices, table, taken, self.signature, self.options.limits
        )
        if not by_role and not any(p.role in ("starts", "ends") for p in supplied.values()):
            own |= _clock_times(variable)
        unused = [] if earlier or self.signature else left_out(self.sides, supplied)
        notes = self._notes(rota, spellings, earlier, typed)
        notes += [f"Of the side tables, no rule can use {listed_words(unused)}."] if unused else []
        guessed = {
            "off": self.guess.off,
            "inputs": self.guess.absences,
            "write_off": text_of(blank),
        }
        return Instance(
            (variable,),
            own | {name: _on_all_days(p, day, listed) for name, p in supplied.items()},
            members={line: lines, day: calendar.names},
            given=Examples(values, ~pinned) if pinned.any() else None,
            solutions=Examples(values, unknown if unknown.any() else None, strays),
            drafts=True,
            source=table.source,
            origin=RotaOrigin(rota, variable, origins, values[:, 0], unknown[:, 0], blank),
            notes=(*rota.notes, *notes),
            reading={name: value for name, value in guessed.items() if value},
            stand_ins=texts(_PINNED),
            requests={
                k: asked[written[at]]
                for k, at in enumerate(origins.tolist())
                if asked and at >= 0 and written[at] in asked
            },
            kind="schedule",
            axes=(Axis(line, "places" if by_role else "people", False), Axis(day, "time", True)),
            dates=tuple(calendar.dates),
        )

    def _requests(
        self, meaning: Mapping[Cell, int], spellings: Spellings, places: dict[str, int]
    ) -> dict[Cell, Request]:
        choices = [k for label, k in places.items() if label not in self.symbol.inputs]
        strays = [cell for cell, meant in meaning.items() if meant == _STRAY]
        found = (
            (
                cell,
                request_in(text_of(cell), lambda w: self._meaning(spellings[w], places), choices),
            )
            for cell in strays
        )
        return {cell: request for cell, request in found if request}

    def _holidays(self, calendar: Calendar, day: str, source: str) -> dict[str, Parameter]:
        if not self.options.holidays:
            return {}
        if not (dates := calendar.dates):
            raise InputError(f"{source} has no dates for --holidays. Give its first with --start.")
        days = holidays_among(dates, self.options)
        known = self.signature and self.signature.having("holiday")
        marks, name = (
            np.array([d in days for d in dates], np.int64),
            known.name if known else "holiday",
        )
        return {name: Parameter(name, marks, (day,), role="holiday")}

    def _typed_absences(
        self, rota: Rota, spellings: Spellings, meaning: Mapping[Cell, int]
    ) -> list[str]:
        """Codes that the model never saw, and that are words for leave or stand in a template."""
        if rota.content != "codes" or not self.off:
            return []
        unknown = {spellings[cell] for cell, meant in meaning.items() if meant == _STRAY}
        undecided = sum(meaning[cell] == _OPEN for line in rota.cells for cell in line)
        is_template = 2 * undecided > len(rota.lines) * len(rota.calendar)
        shifts = set(map(key_of, self.options.shifts))
        duties = [code for code in self.symbol.labels or () if code not in self.symbol.inputs]
        typos = {c for c in unknown if closest(c, duties) or re.search(r"(?i)\b(wish|not|or) ", c)}
        found = (c for c in unknown if (is_template and c not in typos) or is_absence_word(c))
        return sorted((code for code in found if key_of(code) not in shifts), key=natural)

    def _titles(self, roles: Sequence[str], axis: str) -> dict[str, Parameter]:
        """The name of each role, by which a rule finds it in whichever column it stands."""
        known = self.signature and self.signature.get("title")
        if len(roles) < 2 and not (known and known.axes == (axis,)):
            return {}
        spellings = Spellings(roles, {}, (known and known.labels) or ())
        labels = tuple(sorted(spellings.names, key=natural))
        values = np.array([labels.index(spellings[role]) for role in roles], np.int64)
        return {"title": Parameter("title", values, (axis,), labels)}

    def _people(self, spellings: Spellings, asked: Sequence[str]) -> tuple[str, ...]:
        """Those in the file and, where cells are open, those in a side table or the model."""
        symbol = self.symbol
        people = [name for name in spellings.names if self._meaning(name, {}) == _STRAY and name]
        if OPEN in map(key_of, spellings.names):
            known = symbol.labels or ()
            listed = asked or people_in(self.sides, [*people, *known]) or known
            people += [spellings[name] for name in listed]
        idle = OFF | set(map(key_of, self.options.off))
        named = {name for name in (*people, *symbol.inputs) if key_of(name) not in idle}
        labels = (*([self.off] if self.off else []), *sorted(sorted(named), key=natural))
        return labels or symbol.labels or ()

    def _meaning(self, name: str, places: dict[str, int]) -> int:
        key = key_of(name)
        if key == OPEN:
            return _OPEN
        if name in places and key not in map(key_of, self.options.off):
            return places[name]
        if self.off and key in map(key_of, self.options.inputs):
            # Leave that the model never saw counts as a day off, and stays where it is.
            return _PINNED
        if self.off and (key in OFF or key in map(key_of, self.options.off)):
            return places.get(self.off, 0)
        return _STRAY

    def _notes(
        self, rota: Rota, spellings: Spellings, earlier: Sequence[str], typed: Sequence[str]
    ) -> list[str]:
        source, notes = rota.table.source, list[str]()
        if not earlier:
            notes += [note for sheets in self.sides for s in sheets for note in s.table.notes]
        if self.guess != Guess() and not earlier:
            notes.append(self.guess.note)
        if typed:
            notes.append(
                f"{source}: read {listed_words(typed)}, which the model never saw, as absence. "
                "If that is a misspelt shift, correct it or add --same."
            )
        if rota.content == "names":
            notes += look_alikes(spellings.uses, source)
            notes += [
                f'{source}: "{name}" is read as a name of its own. If it is not, add --same '
                f'"{name}={name.partition("(")[0].strip()}".'
                for name in annotated(spellings.names)[:5]
            ]
        elif self.signature is None and not any(
            self._meaning(name, {}) != _STRAY for name in spellings.names
        ):
            notes.append(f"{source} has no day off. If a code means one, name it with --off.")
        gone = [name for name in earlier if name not in rota.lines][:100]
        for name in [name for name in rota.lines if name not in earlier][:100]:
            if (other := closest(name, gone)) and key_of(other) != key_of(name):
                notes.append(misspelt(name, other, source))
        if self.signature is None and rota.calendar.weekday is None and rota.calendar.unit == "day":
            notes.append(
                f"{source} does not say on which weekday it starts. For rules about weekdays, "
                "give the date of its first day with --start."
            )
        return notes
