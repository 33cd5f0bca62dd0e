"""The command that asks: `ask`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from unwritten.cli import console, options

if TYPE_CHECKING:
    from unwritten.api.asking import Question

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None}


@click.command(cls=options.Command)
@options.model
@click.argument("file", metavar="FILE")
@options.output("Save the model here, after every answer.", "MODEL2", required=True)
@click.option("--most", type=click.IntRange(1), metavar="N", help="Ask at most N questions.")
@options.seed
@options.reading
@options.as_json
def ask(
    model_file: str,
    file: str,
    output: str,
    most: int | None,
    seed: int | None,
    as_json: bool,
    **typed: Any,
) -> None:
    """Settle doubtful rules with a few yes/no questions.

    The questions are variations of the examples in FILE. Answer y or n, s to skip, or q to stop.
    """
    from unwritten.api.model import load

    options.require_outputs([output], [model_file, file, *typed["data"]])
    interview = load(model_file).interview(
        file, seed=seed or 0, output=output, **options.given(typed)
    )
    try:
        interview.run(_at_the_terminal, most)
    except EOFError:
        pass
    except KeyboardInterrupt:
        console.note(f"\nEvery answer so far is in {output}.")
        raise
    console.report(interview.model, as_json)
    console.notes(interview.model.notes)


def _at_the_terminal(question: Question) -> bool | None:
    """Questions go to standard error, so that standard output holds the result alone."""
    console.note(f"{question}\n")
    while True:
        click.echo("Is this acceptable? [y]es, [n]o, [s]kip, [q]uit: ", nl=False, err=True)
        line = sys.stdin.readline()
        console.note("")
        if (word := line.strip().lower()) in _ANSWERS:
            return _ANSWERS[word]
        if not line or word in ("q", "quit"):
            raise EOFError
