"""Results go to standard output; notes and progress go to standard error."""

from __future__ import annotations

import re
import sys
import time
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
    (r"^ {0,2}[PHD]?\d+  \S.*", {"bold": True}),
    (r"^ {5}(held in|as good:|added by|confirmed by) .*", {"dim": True}),
    (r"(?<=: )valid\b", {"fg": "green"}),
    (r"(?<=: )(not valid|[\d,]+ violations?)\b|^Error:", {"fg": "red"}),
]
_QUIET_SECONDS = 2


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
    click.echo(text, err=err)


def note(text: str) -> None:
    say(text, err=True)


def notes(texts: Iterable[str]) -> None:
    for text in texts:
        note(f"Note: {text}")


def say_json(document: Any) -> None:
    import msgspec

    click.echo(msgspec.json.encode(document, enc_hook=lambda number: number.tolist()))


def report(result: Result, as_json: bool) -> None:
    if as_json:
        say_json(result.to_dict())
    else:
        say(str(result))


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal, and an occasional line elsewhere. Quick work shows neither."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(doing) as status:
            yield lambda message: status.update(Text(_CONTROLS.sub("", message)))
        return
    last = time.monotonic()

    def now_and_then(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _QUIET_SECONDS:
            last = time.monotonic()
            note(message)

    yield now_and_then
