"""The commands that start from examples: `learn`, `read` and `evaluate`."""

from __future__ import annotations

from typing import Any

import click

from unwritten.cli import console, options
from unwritten.cli.watchdog import limited
from unwritten.errors import InputError


@click.command(cls=options.Command)
@options.files
@options.output("Save the model here.", "MODEL")
@options.many("--worse", "FILE", "A valid but worse schedule, to learn preferences from.")
@click.option("--preferences", is_flag=True, help="Also take strong tendencies for preferences.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=300.0,
    metavar="SECONDS",
    help="For the whole command (300). The simpler rules come first.",
)
@options.learning
@options.html
@options.as_json
def learn(
    files: tuple[str, ...],
    worse: tuple[str, ...],
    preferences: bool,
    output: str | None,
    html: str | None,
    as_json: bool,
    **typed: Any,
) -> None:
    """Learn the rules behind past solutions, and print them with their evidence."""
    from unwritten.api.learning import lesson
    from unwritten.formats.files import write_whole
    from unwritten.formats.model_file import require_model_path

    inputs = options.require_outputs(
        [output, html], [*files, *worse, *typed["data"], typed["keep"]]
    )
    if output:
        require_model_path(output)
    with console.progress("Learning") as progress, limited(typed["time_limit"]):
        learned = lesson(files, options.given(typed) | {"progress": progress}, worse, preferences)
    if output:
        learned.model.save(output)
    if html:
        write_whole(html, learned.to_html().encode(), inputs)
    console.report(learned, as_json)
    console.notes(learned.model.notes)


@click.command(cls=options.Command)
@options.files
@options.label
@options.reading
@options.as_json
def read(files: tuple[str, ...], as_json: bool, **typed: Any) -> None:
    """Show how files are understood."""
    from unwritten.api import reading

    console.report(reading.read(files, **options.given(typed)), as_json)


@click.command(cls=options.Command)
@options.files
@click.option(
    "--against",
    metavar="FILE.py[:NAME]",
    help="Run this Python file, whose function NAME (by default `reference`) returns the true "
    "CPMpy model of an instance and its variables, and report precision and recall against it.",
)
@click.option("--samples", type=int, metavar="N", help="Solutions to draw for --against (100).")
@click.option("--folds", type=int, metavar="K", help="Parts to split a lone instance into (5).")
@options.learning
@options.as_json
def evaluate(files: tuple[str, ...], against: str | None, as_json: bool, **typed: Any) -> None:
    """Learn on some instances, and report recall and rejection on the others."""
    from unwritten.api import evaluating
    from unwritten.cli.workers import WherePays

    reference = None if against is None else _function_in(against)
    with console.progress("Evaluating") as progress:
        # The user's function cannot be sent to another process.
        keywords = options.given(typed) | {"executor": None if against else WherePays()}
        evaluation = evaluating.evaluate(files, against=reference, progress=progress, **keywords)
    console.report(evaluation, as_json)
    console.notes(evaluation.notes)


def _function_in(place: str) -> Any:
    """A function in the user's own Python file, whose failures are reported as theirs."""
    import runpy

    path, name = place.rsplit(":", 1) if ".py:" in place else (place, "reference")

    def guarded(call: Any, argument: Any) -> Any:
        try:
            return call(argument)
        except Exception as error:
            raise InputError(f"{path} failed with {type(error).__name__}: {error}") from None

    function = guarded(runpy.run_path, path).get(name)
    if not callable(function):
        raise InputError(f"{path} has no function {name}(instance).")

    def reference(instance: Any) -> tuple[Any, Any]:
        model, variables = function(instance)
        return model, variables

    return lambda instance: guarded(reference, instance)
