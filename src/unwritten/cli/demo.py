"""The command that shows the others at work."""

from __future__ import annotations

import shlex
import sys
from contextlib import chdir, redirect_stderr

import click

from unwritten.cli import console, options
from unwritten.cli.console import Exit


@click.command()
@click.argument("folder", required=False)
@options.seed
@click.pass_context
def demo(context: click.Context, folder: str | None, seed: int | None) -> Exit:
    """Learn, check and solve on a made-up ward and a puzzle, in a new folder."""
    from unwritten.demo import fresh_folder, story

    place, root = fresh_folder(folder), context.find_root()
    for step in story(place, seed or 0):
        console.say(f"\n# {step.story}\n$ unwritten {step.command}\n")
        with chdir(place), redirect_stderr(sys.stdout):
            status = root.command.main(shlex.split(step.command), standalone_mode=False)
        if (status or Exit.DONE) != step.status:
            console.note(f"Error: That should have ended with status {step.status}.")
            return Exit.FAULT
    console.say(f"\nThe files are in {place}. Open report.html, marked.xlsx and april.xlsx.")
    return Exit.DONE
