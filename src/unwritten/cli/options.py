"""Options that several commands share. Each has the name of its keyword in the API."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

import click

from unwritten.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
Decorator: TypeAlias = Callable[[Any], Any]


def together(*decorators: Decorator) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def section(title: str, *decorators: Decorator) -> Callable[[F], F]:
    """Options that `--help` lists under a heading of their own."""

    def decorate(function: Any) -> Any:
        before = len(getattr(function, "__click_params__", ()))
        for option in together(*decorators)(function).__click_params__[before:]:
            vars(option).setdefault("section", title)
        return function

    return decorate


class Command(click.Command):
    """A command whose `--help` lists its options by section."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(getattr(option, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def many(name: str, metavar: str, text: str) -> Decorator:
    """An option that may be given several times."""
    return click.option(name, metavar=metavar, multiple=True, help=f"{text} Repeatable.")


def flag(name: str, text: str) -> Decorator:
    """A switch that the API hears of only when it is on."""
    return click.option(name, is_flag=True, default=None, help=text)


def output(text: str, metavar: str = "FILE", required: bool = False) -> Decorator:
    return click.option("-o", "--output", metavar=metavar, required=required, help=text)


def given(options: dict[str, Any]) -> Any:
    """The options that were typed, so that defaults stand in the API alone."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def require_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> list[str]:
    """Refuse outputs that cannot be written, before any work. Returns the inputs."""
    from os.path import realpath

    from unwritten.formats.files import PAGE, require_kind, require_writable

    sources, targets = list(filter(None, inputs)), list(filter(None, outputs))
    if len({realpath(target) for target in targets}) < len(targets):
        raise InputError(f"{targets[0]} is named for two outputs.")
    for target in targets:
        require_writable(target, sources)
    if page := click.get_current_context().params.get("html"):
        require_kind(page, PAGE)
    return sources


files = click.argument("files", metavar="FILE...", nargs=-1, required=True)
model = click.argument("model_file", metavar="MODEL")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
in_full = click.option("--all", "in_full", is_flag=True, help="List everything, however long.")
html = click.option("--html", metavar="FILE", help="Also write a report, as one web page.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    metavar="S",
    help="The same seed gives the same result.",
)

reading = section(
    "Reading spreadsheets",
    many("--data", "FILE", "A side table, whose first column names people or codes."),
    many("--sheet", "NAME", "The sheet to read."),
    click.option("--range", metavar="B3:AG22", help="The cells to read."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if 1,234 is in doubt."
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, such as cp1251."),
    click.option("--holidays", metavar="REGION|FILE", help="Public holidays: DE-BY, or dates."),
    many("--off", "CODE", "A code that means the same as an empty cell."),
    many("--inputs", "CODE", "A code that is entered beforehand and never generated (leave)."),
    many("--shifts", "CODE", "A code that is a shift, though it looks like a day off or leave."),
    flag("--as-listed", "Days follow each other as listed: Monday is the day after Friday."),
    many("--limits", "COLUMN", "A column that rules may use, though headed like an age or a room."),
    many(
        "--roles",
        "ROLE=COLUMN",
        "The column of the date, person, shift, role, round, home or away.",
    ),
    click.option(
        "--cells", type=click.Choice(["codes", "names"]), help="What the cells of a grid hold."
    ),
    click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/03."),
    click.option("--start", metavar="DATE", help="The first day, if the sheet does not tell."),
    many("--same", "NAME=OTHER", "Read one spelling of a name or code as another."),
    many("--colours", "FILL=CODE", "What an empty cell of this colour means: FFFF00=N."),
    many("--namesakes", "NAME", "A name that several people in one sheet share."),
    click.option("--write-off", metavar="CODE", help="How to write a day off."),
    click.option("--first-round", metavar="TEXT", help="How to write rounds: 'Matchday 1'."),
)

_RECORDS = "Labelled rows"

label = section(
    _RECORDS,
    click.option(
        "--label",
        metavar="COLUMN[=GOOD]",
        help="Each row is an example, and this column says whether it is good.",
    ),
    many("--columns", "A,B,C", "The columns to learn from (all but identifiers)."),
    many("--ignore", "A,B,C", "Columns to leave out."),
)

_programs = section(
    _RECORDS,
    click.option(
        "--method",
        type=click.Choice(["search", "two-step", "exact"]),
        help="A search (the default), or one of the LMT paper's two methods.",
    ),
    click.option("--planes", type=click.IntRange(0), metavar="N", help="The most hyperplanes."),
    click.option("--depth", type=click.IntRange(1), metavar="D", help="The most literals a term."),
    flag("--linear", "Leave out products and ratios of columns."),
    click.option(
        "--loss",
        type=click.Choice(["constant", "hamming"]),
        help="For two-step and exact: by how much a good row must outscore a bad one.",
    ),
    flag("--polynomial", "For two-step: fit the planes through products of their values."),
)

learning = together(
    click.option(
        "--grammar",
        type=click.Choice(["full", "paper"]),
        help="The full grammar (the default), or that of the COUNT-CP paper alone.",
    ),
    click.option(
        "--tolerate",
        type=click.FloatRange(0, 1, max_open=True),
        metavar="SHARE",
        help="At most this share of the examples may be wrong. By default none is.",
    ),
    click.option("--keep", metavar="MODEL", help="Start from what was settled in this model."),
    flag("--propositional", "Learn rules on particular cells, for one size only."),
    click.option(
        "--bounds",
        type=click.Choice(["symbolic", "numeric"]),
        help="Bounds as formulas over sizes and parameters (the default), or as plain numbers.",
    ),
    label,
    _programs,
    seed,
    reading,
)
