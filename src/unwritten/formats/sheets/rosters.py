"""Put rotas in a model's terms: `shift[person, day]`, or `person[day, role]` for names in cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Parameter, Variable
from unwritten.formats.options import ReadOptions
from unwritten.formats.sheets.layouts import Frame, Rota, require_cells, require_sound
from unwritten.formats.sheets.names import (
    Spellings,
    annotated,
    closest,
    look_alikes,
    misspelt,
    natural,
)
from unwritten.formats.sheets.origins import RotaOrigin
from unwritten.formats.sheets.side_tables import Keyed, SideTable, parameters_from, people_in
from unwritten.formats.sheets.words import LEAVE, OFF, PROFESSIONS, ROLES, plain, words_in
from unwritten.formats.tables import OPEN, Broken, key_of, text_of
from unwritten.language.english.states import off_label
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
    known = signature.variables[0] if signature else None
    terms = _Terms(known or _symbol(rotas, options), options, sides, signature)
    instances, earlier = [], dict[str, None]()
    for rota in rotas:
        instances.append(terms.instance(rota, list(earlier)))
        earlier |= dict.fromkeys(rota.lines)
    return instances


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
    spellings = Spellings(
        chain.from_iterable(line for rota in rotas for line in rota.cells), options.aliases()
    )
    inputs = tuple(dict.fromkeys(spellings[code] for code in options.inputs))
    idle = (OFF | set(map(key_of, options.off))) - set(map(key_of, inputs))
    used = {name for name in (*spellings.names, *inputs) if key_of(name) not in idle | {OPEN}}
    labels = ("off", *sorted(used - {"off"}, key=natural))
    unit = first.calendar.unit
    if first.content == "codes":
        return Symbol("shift", "variable", (noun, unit), labels, off="off", inputs=inputs)
    gaps = not used or any(key_of(name) in idle for name in spellings.names)
    off = "off" if gaps else None
    return Symbol(noun, "variable", (unit, "role"), labels[not gaps :], False, noun, off, inputs)


@dataclass(frozen=True)
class _Terms:
    symbol: Symbol
    options: ReadOptions
    sides: Sequence[Sequence[SideTable]]
    signature: Signature | None

    @property
    def off(self) -> str | None:
        return off_label(self.symbol)

    def instance(self, rota: Rota, earlier: Sequence[str]) -> Instance:
        symbol, table, by_role = self.symbol, rota.table, rota.content == "names"
        lines, cells, spots = rota.lines, rota.cells, rota.spots
        uses = Counter(chain.from_iterable(cells))
        spellings = Spellings(uses.elements(), self.options.aliases(), symbol.labels or ())
        lines = tuple(map(Spellings((), self.options.aliases()).__getitem__, lines))
        labels = self._people(spellings, rota.people) if by_role else symbol.labels or ()
        places = {label: k for k, label in enumerate(labels)}
        meaning = {cell: self._meaning(spellings[cell], places) for cell in uses}
        read = np.array([[meaning[cell] for cell in line] for line in cells])
        numbers = np.arange(read.size).reshape(read.shape)
        if by_role:
            read, numbers = read.T, numbers.T
        axes = tuple(axis or "" for axis in symbol.axes)
        day, line = axes if by_role else axes[::-1]
        entered = (*symbol.inputs, *(spellings[code] for code in self.options.inputs))
        inputs = tuple(code for code in dict.fromkeys(entered) if code in places)
        shape, top = read.shape, len(labels) - 1
        variable = Variable(
            symbol.name, shape, 0, top, symbol.axes, labels, symbol.noun, self.off, inputs
        )
        column, origins = read.reshape(-1, 1), numbers.ravel()
        written = list(chain.from_iterable(cells))
        off = places.get(self.off or "", 0)
        values = np.where(column < 0, off, column).astype(Instance((variable,)).dtype)
        unknown = (column == _OPEN) | (column == _STRAY)

        def texts(kind: int) -> dict[int, str]:
            found = np.flatnonzero(column == kind).tolist()
            return {k: text_of(written[origins[k]]) or "empty" for k in found}

        strays = {(k, 0): text for k, text in texts(_STRAY).items()}
        pinned = column == _PINNED
        if isinstance(rota.layout, Frame):
            pinned |= np.array([s is None for row in spots for s in row])[origins, None]
        optional = frozenset([self.off or "", *symbol.inputs])
        kinds = [ROLES["person"], ROLES["shift"] | ROLES["role"]][:: -1 if by_role else 1]
        choices = [
            Keyed(line, lines, kinds[0]),
            Keyed(symbol.name, labels, kinds[1], optional),
            Keyed(day, rota.calendar.names, ROLES["date"], calendar=rota.calendar),
        ]
        own = rota.calendar.parameters(day) | (self._titles(lines, line) if by_role else {})
        taken = [symbol.name, *axes, "weekday", "week", *own]
        blanks = Counter({c: n for c, n in uses.items() if self.off and meaning[c] == off})
        blank = blanks.most_common(1)[0][0] if blanks else self.options.write_off or ""
        return Instance(
            (variable,),
            own | parameters_from(self.sides, choices, table, taken, self.signature),
            members={line: lines, day: rota.calendar.names},
            given=Examples(values, ~pinned) if pinned.any() else None,
            solutions=Examples(values, unknown if unknown.any() else None, strays),
            drafts=True,
            source=table.source,
            origin=RotaOrigin(rota, variable, origins, values[:, 0], unknown[:, 0], blank),
            notes=(*rota.notes, *self._notes(rota, spellings, earlier)),
            reading={"write_off": text_of(blank)} if text_of(blank) else {},
            stand_ins=texts(_PINNED),
        )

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
        labels = (*([self.off] if self.off else []), *sorted(named, key=natural))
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

    def _notes(self, rota: Rota, spellings: Spellings, earlier: Sequence[str]) -> list[str]:
        source, notes = rota.table.source, []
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
        decided = (n for n in self.symbol.labels or () if n not in self.symbol.inputs)
        if self.signature is None and rota.content == "codes":
            notes += [
                f"{code} is read as a shift, which solve may hand out. If it is leave, learn with "
                f"--inputs {code}."
                for code in decided
                if plain(code) in LEAVE
            ]
        gone = [name for name in earlier if name not in rota.lines][:100]
        for name in [name for name in rota.lines if name not in earlier][:100] if gone else ():
            if (other := closest(name, gone)) and key_of(other) != key_of(name):
                notes.append(misspelt(name, other, source))
        if self.signature is None and rota.calendar.weekday is None and rota.calendar.unit == "day":
            notes.append(
                f"{source} does not say on which weekday it starts. For rules about weekdays, "
                "give the date of its first day with --start."
            )
        return notes
