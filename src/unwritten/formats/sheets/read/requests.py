"""What a cell asks for: `E or L`, `not N`, `wish off`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from unwritten.data.instance import Request

_REQUEST = re.compile(r"(wish:? )?(not )?(.+)", re.I)


def request_in(
    text: str, code_of: Callable[[str], int | None], choices: Collection[int]
) -> Request | None:
    """`None` unless every code in it is one of the `choices`, and it leaves some."""
    if not (found := _REQUEST.fullmatch(" ".join(text.split()))):
        return None
    named = {code_of(word) for word in re.split(r",? or |, ?", found[3], flags=re.I)}
    codes = tuple(code for code in choices if (code in named) != bool(found[2]))
    is_one = named <= {*choices} and codes and (found[1] or found[2] or " or " in text.lower())
    return Request(codes, bool(found[1]), text) if is_one else None
