"""HTML in which every string is text, unless it was made here."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TypeAlias


class Html(str):
    """Markup, which is not escaped again."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def joined(*contents: Content) -> Html:
    return Html("".join(map(_written, contents)))


def _written(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else _text(content)
    return joined(*content or ())


def _text(text: str) -> str:
    # Half of a surrogate pair, as in a file name of another encoding, could not be saved.
    return escape(text).encode(errors="replace").decode()


def tag(name: str, *contents: Content, **attributes: str | float | bool | None) -> Html:
    """`class_` is the attribute `class`, and `data_key` is `data-key`."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{listed}>{joined(*contents)}</{name}>")


def _value(value: str | float) -> str:
    if isinstance(value, str):
        return _text(value)
    return "" if value is True else f"{round(value, 1):g}"
