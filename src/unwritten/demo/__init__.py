"""A made-up ward and a puzzle, and the commands that tell their story."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from unwritten.demo import puzzle, ward
from unwritten.errors import InputError


@dataclass(frozen=True)
class Step:
    """A sentence, the command that it leads to, and the exit status that this should give."""

    story: str
    command: str
    status: int = 0


def fresh_folder(name: str | None) -> Path:
    """The folder named, which must be new or empty, or else a new one here."""
    if name is None:
        names = (f"unwritten-demo{f'-{k}' if k > 1 else ''}" for k in count(1))
        name = next(name for name in names if not Path(name).exists())
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Name a folder that is new or empty.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def story(folder: Path, seed: int = 0) -> Iterator[Step]:
    """The steps, to be run in `folder`. Each file is made just before it is needed."""
    months = [dt.date(2027, month, 1) for month in (1, 2, 3)]
    ward.write_staff(folder / "staff.csv", ward.STAFF + ward.NEWCOMERS)
    ward.write_rosters(folder / "rosters.xlsx", months, seed)
    yield Step(
        f"A made-up ward of {len(ward.STAFF)} nurses keeps its rosters in a workbook, a month to "
        "a sheet, with leave, holidays and part-timers. Nobody wrote the rules down.",
        "learn rosters.xlsx --data staff.csv -o ward.json",
    )
    ward.write_spoiled(folder / "draft.xlsx", folder / "rosters.xlsx")
    yield Step(
        "In a draft, one nurse took over another's early shift. What did that upset?",
        "check ward.json draft.xlsx --data staff.csv -o marked.xlsx --html report.html",
        status=1,
    )
    yield Step(
        f"In April {len(ward.NEWCOMERS)} more nurses join. It gets its own sheet, and follows on "
        "from March.",
        "solve ward.json rosters.xlsx --next --people staff.csv --data staff.csv -o april.xlsx",
    )
    yield Step(
        "The new roster keeps every rule, also where it follows on from March.",
        "check ward.json april.xlsx --sheet April --data staff.csv",
    )
    files = puzzle.write_puzzles(folder, seed)
    yield Step(
        "Now a puzzle, with no spreadsheet: a few solutions of three small sizes.",
        f"learn {' '.join(files)} -o queens.json",
    )
    yield Step("One of two new examples is wrong.", "check queens.json tries.json", status=1)
    yield Step(
        f"The rules carry to a size of {puzzle.LARGE}, which no example had.",
        "solve queens.json large.json",
    )
