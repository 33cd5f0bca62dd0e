"""The cells that `solve` and `repair` are told to leave alone."""

from __future__ import annotations

import datetime as dt
import difflib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.evaluation.usual.grid import Grid, is_roster
from unwritten.evaluation.verdicts import Verdicts
from unwritten.theory import Theory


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
