"""Replanning: the cells to leave alone, and the gaps that an absence leaves."""

from __future__ import annotations

import datetime as dt
import difflib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.supplied import day_numbers
from unwritten.evaluation.usual.grid import Grid, is_roster
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.build import for_all
from unwritten.language.nodes import Among, Compare, Const
from unwritten.language.rosters.terms import DAY_KINDS, RosterTerms
from unwritten.theory import Rule, Theory


def frozen(instance: Instance, since: str | dt.date | None, lock: str | Sequence[str]) -> Instance:
    """The instance with its filled cells given, before that day and in those lines."""
    if since is None and not lock:
        return instance
    if not _is_one_roster(instance):
        raise InputError(f"--from and --lock go with a roster, which {instance.source} is not.")
    grid = Grid.of(instance, instance.solutions)
    kept = np.zeros(grid.codes.shape, bool)
    kept[: 0 if since is None else _day(instance, since)] = True
    bygone = frozenset(grid.cells[kept & ~grid.unknown].tolist())
    lines = {name.casefold(): k for k, name in enumerate(grid.lines)}
    for name in [lock] if isinstance(lock, str) else lock:
        if name.strip().casefold() not in lines:
            close = difflib.get_close_matches(name, grid.lines, 1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"--lock: {instance.source} has no line for {name}.{hint}")
        kept[:, lines[name.strip().casefold()]] = True
    return replace(
        instance.fixing(grid.cells[kept & ~grid.unknown]), bygone=bygone or instance.bygone
    )


def from_the_absence(theory: Theory, instance: Instance) -> Instance:
    """If the trouble starts when somebody drops out, the days before that have been worked."""
    if not (_is_one_roster(instance) and instance.dates):
        return instance
    grid, bound = Grid.of(instance, instance.solutions), bind(theory, instance)
    cells = [k for b in Verdicts(theory, bound, bound.solutions).breaches(0) for k in b.cells]
    absent = (grid.codes == grid.void) & ~grid.unknown
    day = int(np.isin(grid.cells, cells).any(axis=1).argmax())
    if not day or not (absent[day] & ~absent[day - 1]).any():
        return instance
    note = (
        f"No day before {grid.days[day]} was changed, since an absence starts then. "
        f"To allow that, add --from {instance.dates[0]}."
    )
    return replace(frozen(instance, instance.dates[day], ()), notes=(*instance.notes, note))


def with_gaps_to_fill(theory: Theory, instance: Instance) -> Theory:
    """Where the usual cover falls short as an absence starts, it is a rule until that ends."""
    if not (_is_one_roster(instance) and instance.dates and theory.signature.having("date")):
        return theory
    grid, terms = Grid.of(instance, instance.solutions), RosterTerms(theory.signature)
    ordinary = ~grid.holidays
    ordinary &= ~(grid.unknown | np.isin(grid.cells, [*instance.bygone])).any(axis=1)
    short = {}
    for codes, days, level in filter(None, (terms.head_count_in(u.formula) for u in theory.usual)):
        heads = grid.among(codes)[grid.codes].sum(axis=1)
        meant = ordinary & np.isin(grid.kinds, [*map(DAY_KINDS.index, days)])
        short[Compare(">=", terms.heads(codes), Const(level))] = meant & (heads < level)
    absent = (grid.codes == grid.void) & ~grid.unknown
    any_short, missed = np.any([*short.values(), ordinary & False], axis=0), np.zeros_like(absent)
    for day in range(1, len(absent)):
        missed[day] = absent[day] & np.where(absent[day - 1], missed[day - 1], any_short[day])
    numbers, rules = day_numbers(instance, len(absent)), list(theory.rules)
    for claim, marks in short.items():
        if gaps := tuple(map(Const, numbers[marks & missed.any(axis=1)].tolist())):
            rules.append(
                Rule(for_all(claim, (terms.days,), Among(terms.given("date", terms.day), gaps)))
            )
    return structs.replace(theory, rules=tuple(rules))


def _is_one_roster(instance: Instance) -> bool:
    return instance.drafts and is_roster(instance) and len(instance.solutions) == 1


def _day(instance: Instance, since: str | dt.date) -> int:
    from unwritten.formats.sheets.calendar.days import to_date

    date, dates = to_date(since, "--from"), instance.dates
    if not dates:
        raise InputError(f"{instance.source} has no dates for --from. Give its first with --start.")
    if date > dates[-1]:
        raise InputError(f"{instance.source} ends on {dates[-1]}, before --from {date}.")
    return sum(day < date for day in dates)
