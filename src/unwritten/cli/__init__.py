"""The command: a thin layer over `unwritten.api`, which each command imports as it runs."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from unwritten import __version__
from unwritten.cli import asking, console, demo, learning, models, using, weighing
from unwritten.cli.console import Exit
from unwritten.cli.watchdog import OvertimeError
from unwritten.errors import UnwrittenError


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Commands in the order in which one needs them, each with its whole first sentence."""
        with formatter.section("Commands"):
            formatter.write_dl([(n, c.get_short_help_str(200)) for n, c in self.commands.items()])


@click.group(
    cls=_Commands,
    commands=[
        learning.learn,
        models.show,
        using.check,
        using.solve,
        using.repair,
        using.template,
        asking.ask,
        models.edit,
        learning.read,
        learning.evaluate,
        weighing.weigh,
        models.export,
        demo.demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done; 1 an example is invalid, or no solution exists; "
    "2 bad input or usage; 3 time ran out with no answer.",
)
@click.version_option(__version__, prog_name="unwritten")
def unwritten() -> None:
    """Learn the unwritten rules behind past solutions, check new ones and generate more."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. No failure ends in a traceback."""
    try:
        return int(unwritten.main(arguments, "unwritten", standalone_mode=False) or Exit.DONE)
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except UnwrittenError as error:
        console.note(f"Error: {error}")
        return Exit.BAD_INPUT
    except OvertimeError:
        console.note("Time ran out with no answer. Give more with --time-limit.")
        return Exit.TIMEOUT
    except MemoryError:
        console.note("Error: There is not enough memory for this input.")
        return Exit.BAD_INPUT
    except OSError as error:
        console.note(f"Error: {error.filename or 'Input or output'}: {error.strerror or error}.")
        return Exit.BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        console.note("Interrupted.")
        return Exit.INTERRUPTED
    except Exception as error:
        if os.environ.get("UNWRITTEN_DEBUG"):
            raise
        console.note(
            f"Error: unwritten has a fault here ({type(error).__name__}: {error}). "
            "Please report it, with what it prints when UNWRITTEN_DEBUG=1 is set."
        )
        return Exit.FAULT


def main() -> NoReturn:
    # A command is short-lived, and the default would search its imports for cycles many times.
    gc.set_threshold(100_000)
    if sys.stdout and "--json" in sys.argv:
        console.keep_output_for_results()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = run()
    if status in (Exit.INTERRUPTED, Exit.TIMEOUT):
        # A solver that cannot be stopped may still be at work in a thread.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
