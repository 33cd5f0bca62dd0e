"""The commands that work on a model alone: `show`, `edit` and `export`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import click

from unwritten.cli import console, options

_NUMBERS = re.compile(r"(?i)(\s*[PUD]?\d+\s*,?)+")
"""A list of numbers. A name may have a comma of its own."""


@click.command(cls=options.Command)
@options.model
@options.in_full
@options.html
@options.as_json
def show(model_file: str, in_full: bool, html: str | None, as_json: bool) -> None:
    """Print a saved model."""
    from unwritten.api.model import load
    from unwritten.formats.files import write_whole

    model = load(model_file)
    if html:
        write_whole(html, model.to_html().encode(), [model_file])
    if in_full and not as_json:
        console.say(model.describe(None))
    else:
        console.report(model, as_json)


def _pairs(convert: Callable[[str], Any]) -> Callable[..., dict[str, Any]]:
    def parse(_: click.Context, option: click.Option, texts: tuple[str, ...]) -> dict[str, Any]:
        try:
            return {key: convert(value) for key, value in (text.split("=", 1) for text in texts)}
        except ValueError:
            raise click.BadParameter(f"write {option.metavar}.") from None

    return parse


@click.command(cls=options.Command)
@options.model
@options.output("Save the changed model here.", "MODEL2", required=True)
@options.many(
    "--drop", "N", "Drop this rule, preference (P1), usual level (U1) or person's levels."
)
@click.option(
    "--bound",
    metavar="N=BOUND",
    multiple=True,
    callback=_pairs(str),
    help="Change a bound: 3=5, 3=2..5, 3=..5 or '3=most[n]'; or a usual level: U4=3, "
    "U4:Sat=2, Ash=12 or Ash:N=4. Repeatable.",
)
@options.many("--add", "RULE", "Add a rule, written in the rule language.")
@options.many(
    "--confirm", "N", "Settle a rule, or make one of a usual level (U1, Ash) or a near miss (D1)."
)
@click.option(
    "--weight",
    metavar="PN=WEIGHT",
    multiple=True,
    callback=_pairs(float),
    help="Change the weight of a preference. Repeatable.",
)
@click.option(
    "--prefer",
    type=(str, float),
    metavar="TERM WEIGHT",
    multiple=True,
    help="Add a preference. Repeatable.",
)
@options.as_json
def edit(model_file: str, output: str, as_json: bool, **typed: Any) -> None:
    """Drop, change, add or confirm rules.

    Numbers are those that `show` prints for MODEL. `learn --keep MODEL2` respects the changes
    to a model that was learned from solutions, without --label.
    """
    from unwritten.api.model import load

    if not any(typed.values()):
        raise click.UsageError("Say what to change, such as --drop 3.")
    options.require_outputs([output], [model_file])
    typed["drop"], typed["confirm"] = (
        [
            number
            for text in typed[name]
            for number in (text.split(",") if _NUMBERS.fullmatch(text) else [text])
        ]
        for name in ("drop", "confirm")
    )
    model = load(model_file).edit(**typed | {"prefer": dict(typed["prefer"])})
    model.save(output)
    console.report(model, as_json)


@click.command(cls=options.Command)
@options.model
@click.option(
    "--to",
    type=click.Choice(["minizinc", "dzn", "cpmpy", "smtlib"]),
    required=True,
    help="The language to write.",
)
@click.option("--instance", metavar="FILE", help="The instance, which dzn and smtlib need.")
@options.output("Write here, and not to standard output.")
@options.reading
def export(
    model_file: str, to: Any, instance: str | None, output: str | None, **typed: Any
) -> None:
    """Write a model that stands without this package."""
    from unwritten.api.model import load
    from unwritten.formats.files import write_whole

    inputs = options.require_outputs([output], [model_file, instance, *typed["data"]])
    data = load(model_file).export(to, instance, **options.given(typed)).encode()
    if output:
        write_whole(output, data, inputs)
    else:
        console.emit(data, nl=False)
