"""The cells that `solve` and `repair` are told to leave alone."""

from __future__ import annotations

import datetime as dt
import difflib
from collections.abc import Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.usual.grid import Grid, is_roster


def frozen(instance: Instance, since: str | dt.date | None, lock: str | Sequence[str]) -> Instance:
    """The instance with its filled cells given, before that day and in those lines."""
    if since is None and not lock:
        return instance
    if not (instance.drafts and is_roster(instance) and len(instance.solutions) == 1):
        raise InputError(f"--from and --lock go with a roster, which {instance.source} is not.")
    grid = Grid.of(instance, instance.solutions)
    kept = np.zeros(grid.codes.shape, bool)
    if since is not None:
        kept[: _day(instance, since)] = True
    lines = {name.casefold(): k for k, name in enumerate(grid.lines)}
    for name in [lock] if isinstance(lock, str) else lock:
        if name.strip().casefold() not in lines:
            close = difflib.get_close_matches(name, grid.lines, 1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"--lock: {instance.source} has no line for {name}.{hint}")
        kept[:, lines[name.strip().casefold()]] = True
    return instance.fixing(grid.cells[kept & ~grid.unknown])


def _day(instance: Instance, since: str | dt.date) -> int:
    from unwritten.formats.sheets.calendar.days import to_date

    date, dates = to_date(since, "--from"), instance.dates
    if not dates:
        raise InputError(f"{instance.source} has no dates for --from. Give its first with --start.")
    if date > dates[-1]:
        raise InputError(f"{instance.source} ends on {dates[-1]}, before --from {date}.")
    return sum(day < date for day in dates)
