"""Results go to standard output; notes and progress go to standard error."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from unwritten.api.results import Result

# Names come from users' files, and must not steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLES: list[tuple[str, dict[str, Any]]] = [
    (r"^ {0,2}[PUD]?\d+  \S.*", {"bold": True}),
    (r"^ {5}(held in|as good:|added by|confirmed by) .*", {"dim": True}),
    (r"(?<=: )valid\b", {"fg": "green"}),
    (r"(?<=: )(not valid|[\d,]+ violations?)\b|^Error:", {"fg": "red"}),
]
_SPIN_AFTER_SECONDS, _LOG_EVERY_SECONDS = 1.0, 30.0


class Exit(IntEnum):
    DONE = 0
    INVALID = 1
    BAD_INPUT = 2
    TIMEOUT = 3
    FAULT = 70
    INTERRUPTED = 130


def say(text: str, err: bool = False) -> None:
    text = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
    if (sys.stderr if err else sys.stdout).isatty():
        for pattern, style in _STYLES:
            text = re.sub(pattern, click.style(r"\g<0>", **style), text, flags=re.MULTILINE)
    emit(text, err=err)


def emit(content: str | bytes, err: bool = False, nl: bool = True) -> None:
    """A reader who has seen enough, as `head` has, changes neither the work nor its verdict."""
    try:
        click.echo(content, err=err, nl=nl)
    except BrokenPipeError:
        _silence((sys.stderr if err else sys.stdout).fileno())


def keep_output_for_results() -> None:
    """Solvers print straight to standard output, so the results get a descriptor of their own."""
    results, encoding = os.dup(sys.stdout.fileno()), sys.stdout.encoding
    _silence(sys.stdout.fileno())
    sys.stdout = os.fdopen(results, "w", encoding=encoding)


def _silence(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def note(text: str) -> None:
    say(text, err=True)


def notes(texts: Iterable[str]) -> None:
    for text in texts:
        note(f"Note: {text}")


def say_json(document: Any) -> None:
    import msgspec

    emit(msgspec.json.encode(document, enc_hook=lambda number: number.tolist()))


def report(result: Result, as_json: bool) -> None:
    if as_json:
        say_json(result.to_dict())
    else:
        say(str(result))


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal, and a rare line in a log. Quick work shows neither."""
    latest, done = doing, threading.Event()

    def update(message: str) -> None:
        nonlocal latest
        latest = f"{doing}: {_CONTROLS.sub('', message)}"

    def spin() -> None:
        if done.wait(_SPIN_AFTER_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(latest)) as status:
            while not done.wait(0.1):
                status.update(Text(latest))

    def log() -> None:
        while not done.wait(_LOG_EVERY_SECONDS):
            note(latest)

    shower = threading.Thread(target=spin if sys.stderr.isatty() else log, daemon=True)
    shower.start()
    try:
        yield update
    finally:
        done.set()
        shower.join()
