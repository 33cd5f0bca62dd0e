"""Put a league in a model's terms: `match[round, home, away]`, which is 1 where two teams meet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.formats.sheets.layouts import League
from unwritten.formats.sheets.read.side_tables import Keyed, SideTable, parameters_from
from unwritten.formats.sheets.words import ROLES, TEAMS
from unwritten.formats.sheets.write.origins import LeagueOrigin
from unwritten.formats.tables import key_of, text_of
from unwritten.language.axes import Axis
from unwritten.language.english.words import listed
from unwritten.language.signature import Signature, Symbol

_MATCH = Symbol("match", "variable", ("round", "team", "team"))


def _repeated(rows: Sequence[int]) -> str:
    times = "twice" if len(rows) == 2 else f"{len(rows)} times"
    return f"listed {times}, in rows {listed([str(row + 1) for row in rows])}"


def league_instance(
    league: League, sides: Sequence[Sequence[SideTable]], signature: Signature | None
) -> Instance:
    symbol, table = signature.variables[0] if signature else _MATCH, league.table
    shape = len(league.rounds), len(league.teams), len(league.teams)
    variable = Variable(symbol.name, shape, 0, 1, (*symbol.axes[:2], symbol.axes[1]))
    played, unknown = np.zeros(shape, np.int8), np.zeros(shape, bool)
    rows: dict[int, list[int]] = {}
    for match in league.matches:
        if match.round is None or match.home is None or match.away is None:
            index = (match.round, match.home, match.away)
            unknown[tuple(slice(None) if k is None else k for k in index)] = True
        else:
            cell = (match.round * shape[1] + match.home) * shape[2] + match.away
            played.flat[cell] = 1
            rows.setdefault(cell, []).append(match.row)
    unknown &= (played == 0) & ~np.eye(shape[1], dtype=bool)
    strays = {(cell, 0): _repeated(found) for cell, found in rows.items() if len(found) > 1}
    unknown.flat[[cell for cell, _ in strays]] = True
    when, who = (axis or "" for axis in symbol.axes[:2])
    rounds = tuple(map(text_of, league.rounds))
    choices = [Keyed(who, league.teams, TEAMS), Keyed(when, rounds, ROLES["round"])]
    names = tuple(f"{when} {key_of(r)}" if key_of(r).isdigit() else r for r in rounds)
    return Instance(
        (variable,),
        parameters_from(sides, choices, table, [symbol.name, when, who], signature),
        members={when: names, who: league.teams},
        solutions=Examples(
            played.reshape(-1, 1), unknown.reshape(-1, 1) if unknown.any() else None, strays
        ),
        drafts=True,
        kind="schedule",
        axes=(Axis(when, "time", True), Axis(who, "people", False)),
        lists_matches=True,
        source=table.source,
        origin=LeagueOrigin(league, rows),
        notes=league.notes,
        reading=league.reading,
    )
