"""The command `weigh`, which learns weights for formulas that the user writes."""

from __future__ import annotations

from typing import Any

import click

from unwritten.cli import console, options


@click.command(cls=options.Command)
@options.files
@options.output("Save the model here.", "MODEL")
@options.many("--formula", "TERM", "A condition or a numeric cost to find a weight for.")
@options.many("--chosen", "NAME", "A variable that was chosen as the best for the others.")
@options.many("--rule", "RULE", "A rule that every choice must keep.")
@click.option("-c", type=float, help="Lower it to forgive choices that were not the best (10000).")
@click.option("--solver", metavar="NAME", help="highs (the default) or z3.")
@options.reading
@options.as_json
def weigh(
    files: tuple[str, ...],
    formula: tuple[str, ...],
    chosen: tuple[str, ...],
    rule: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **typed: Any,
) -> None:
    """Find the weights under which your own formulas make the examples' choices."""
    from unwritten.api.weighing import learn_weights
    from unwritten.formats.model_file import require_model_path

    options.require_outputs([output], [*files, *typed["data"]])
    if output:
        require_model_path(output)
    with console.progress("Weighing"):
        model = learn_weights(files, formula, chosen, rules=rule, **options.given(typed))
    if output:
        model.save(output)
    console.report(model, as_json)
    console.notes(model.notes)
