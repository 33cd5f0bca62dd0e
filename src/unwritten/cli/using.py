"""The commands that apply a model to files: `check`, `solve` and `repair`."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unwritten.cli import console, options
from unwritten.cli.console import Exit
from unwritten.cli.watchdog import limited

if TYPE_CHECKING:
    from unwritten.api.solutions import Solutions

_EXITS = {"solved": Exit.DONE, "infeasible": Exit.INVALID, "timeout": Exit.TIMEOUT}

# Of the time limit, what is held back for starting Python and for writing the answers.
_RESERVE_SHARE, _RESERVE_SECONDS = 0.1, 1.5

_after = options.together(
    click.option("--after", metavar="FILE", help="The period before, whose runs carry over."),
    options.flag("--alone", "Carry nothing over from the sheet before in the same workbook."),
)


@click.command(cls=options.Command)
@options.model
@options.files
@options.output("Write a copy of the spreadsheet with the offending cells marked.", "FILE.xlsx")
@options.in_full
@_after
@options.reading
@options.html
@options.as_json
def check(
    model_file: str,
    files: tuple[str, ...],
    output: str | None,
    in_full: bool,
    html: str | None,
    as_json: bool,
    **typed: Any,
) -> Exit:
    """Say of each example whether it is valid, which rules it breaks and in which cells."""
    from unwritten.api.model import load
    from unwritten.formats.files import write_whole

    sources = [model_file, *files, typed["after"], *typed["data"]]
    inputs = options.require_outputs([output, html], sources)
    result = load(model_file).check(files, **options.given(typed))
    if output:
        console.note(f"Wrote {result.save(output)}.")
    if html:
        write_whole(html, result.to_html().encode(), inputs)
    if in_full and not as_json:
        console.say(result.describe(None))
    else:
        console.report(result, as_json)
    console.notes(result.notes)
    if result.undecided:
        console.notes(["Open cells leave the verdict undecided. Fill them in, and check again."])
    return Exit.INVALID if result.valid is False else Exit.DONE


_searching = options.together(
    options.seed,
    click.option(
        "--time-limit",
        type=click.FloatRange(0, min_open=True),
        default=60.0,
        metavar="SECONDS",
        help="For the whole command (60). What was found by then is written.",
    ),
    _after,
    click.option("--from", "from_", metavar="DATE", help="Change no cell before this day."),
    options.many("--lock", "NAME", "Change no cell of this person or column."),
    click.option("--solver", metavar="NAME", help="Another solver, such as z3."),
    options.reading,
    options.html,
    options.as_json,
)


_period = options.section(
    "A new schedule in FILE's layout",
    options.flag("--next", "Plan the period after FILE's, in its layout."),
    click.option("--period", metavar="WHEN", help="Plan 2027-04, or 2027-04-05..2027-05-02."),
    click.option("--people", metavar="A,B,C|FILE", help="Plan for these people."),
)


@click.command(cls=options.Command)
@click.argument("file")
@options.output("Write the blank roster here.", "OUT", required=True)
@_period
@options.reading
@options.as_json
def template(file: str, output: str, as_json: bool, **typed: Any) -> None:
    """Lay out a roster for another period, with ? in every cell, to enter leave in."""
    from unwritten.api import planning

    options.require_outputs([output], [file, typed["people"], *typed["data"]])
    blank = planning.template(file, **options.given(typed))
    written = blank.save(output)
    console.report(blank, as_json)
    console.note(f"Wrote {written}.")


@click.command(cls=options.Command)
@options.model
@click.argument("file", required=False)
@options.output("Write the answers here, in FILE's layout. Without it they are printed.", "OUT")
@click.option(
    "-n",
    type=click.IntRange(1),
    metavar="K",
    help="K clearly different solutions. Spreadsheets are numbered: out-1.csv, out-2.csv.",
)
@options.flag("--relax", "Where no solution exists, write the one that breaks least.")
@options.flag("--fresh", "Keep FILE's layout and names, and decide every cell anew.")
@_period
@click.option("--teams", metavar="A,B,C|FILE", help="Plan a league of these. FILE may be left out.")
@click.option("--minimize", metavar="NAME", help="Make this variable as small as possible.")
@click.option("--maximize", metavar="NAME", help="Make this variable as large as possible.")
@_searching
def solve(**typed: Any) -> Exit:
    """Fill in what a file leaves open, at any size."""
    return _answer("solve", **typed)


@click.command(cls=options.Command)
@options.model
@click.argument("file")
@options.output("Write the repaired file here. Without it the changes are only listed.", "OUT")
@_searching
def repair(**typed: Any) -> Exit:
    """Make an example valid by changing as few cells as possible, and list them."""
    return _answer("repair", **typed)


def _answer(
    method: str,
    model_file: str,
    file: str | None,
    output: str | None,
    html: str | None,
    as_json: bool,
    time_limit: float,
    **typed: Any,
) -> Exit:
    deadline = time.monotonic() + time_limit - min(_RESERVE_SHARE * time_limit, _RESERVE_SECONDS)
    from dataclasses import replace

    from unwritten.api.model import load
    from unwritten.formats.files import write_whole
    from unwritten.formats.instances.writing import require_json

    sources = [model_file, file, *map(typed.get, ("after", "people", "teams")), *typed["data"]]
    inputs = options.require_outputs([output, html], sources)
    if output and file and file.lower().endswith(".json"):
        require_json(file, Path(output).suffix)
    with console.progress("Searching"), limited(time_limit):
        search = getattr(load(model_file), method)
        left = max(deadline - time.monotonic(), 1e-3)
        found: Solutions = search(file, time_limit=left, **options.given(typed))
    written = replace(found, inputs=tuple(inputs)).save(output) if output and len(found) else []
    if html and len(found):
        write_whole(html, found.to_html().encode(), inputs)
    if as_json:
        console.say_json(found.to_dict() | {"files": list(map(str, written))})
    else:
        console.say(found.summary() if output or found.repaired else str(found))
    console.notes(found.notes)
    if written:
        console.note(f"Wrote {', '.join(map(str, written))}.")
    return _EXITS[found.status]
