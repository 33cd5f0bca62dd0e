"""JSON text in and out: errors that give the line, and a layout that people can read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec

from unwritten.errors import InputError
from unwritten.formats.files import FilePath, read_text

T = TypeVar("T")

_WIDTH = 100

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# Numbers and other strings are passed over inside the one match, so they cost no Python.
_BRACE_OR_KEY = re.compile(rb'(?:[^"{}]++|%b(?!\s*+:))*+([{}]|%b|\Z)' % (_STRING, _STRING))


def read_object(path: FilePath) -> dict[str, msgspec.Raw]:
    """The members of a file's one JSON object. Each stays text until it is needed."""
    data = read_text(path).encode()
    if not data.strip():
        raise InputError(f"{path} is empty.")
    try:
        members = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        raise InputError(f"{path} must hold one JSON object, in braces.") from None
    except msgspec.DecodeError as error:
        found = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", str(error))
        cause, at = (found[1], int(found[2])) if found else ("it ends too early", len(data))
        if cause == "invalid character" and (rest := data[at : at + 12].split()):
            cause = f"{rest[0].decode(errors='ignore')} cannot stand here"
        raise InputError(f"{path}, {_place(data, at)} is not JSON: {cause}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    _refuse_repeated_keys(data, path)
    return members


def _refuse_repeated_keys(data: bytes, path: FilePath) -> None:
    """The decoder would keep the last of them, and lose the others in silence."""
    objects: list[set[bytes]] = []
    for found in _BRACE_OR_KEY.finditer(data):
        token = found[1]
        if token == b"{":
            objects.append(set())
        elif token == b"}":
            objects.pop()
        elif token:
            key = (
                msgspec.json.encode(typed(msgspec.Raw(token), str, str(path)))
                if b"\\" in token
                else token
            )
            if key in objects[-1]:
                raise InputError(
                    f"{path}, {_place(data, found.start(1))}: the key {key.decode()} stands twice "
                    "in one object. Keep one, or merge them."
                )
            objects[-1].add(key)


def _place(data: bytes, at: int) -> str:
    before = data[:at].decode(errors="ignore")
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    return f"line {line}, column {column}"


def typed(value: Any, kind: type[T], where: str, strict: bool = False) -> T:
    """JSON text, or plain data, as a value of the given type. Unless strict, 8.0 serves for 8."""
    try:
        if isinstance(value, msgspec.Raw):
            return msgspec.json.decode(value, type=kind, strict=strict)
        return msgspec.convert(value, kind, strict=strict)
    except msgspec.DecodeError as error:
        cause, _, path = str(error).replace("`", "").partition(" - at $")
        place = f"{where}, {path.lstrip('.')}" if path else where
        raise InputError(f"{place}: {cause}.") from None
    except RecursionError:
        raise InputError(f"{where} is nested too deeply.") from None


def plain(value: Any, where: str) -> Any:
    """JSON text as plain data. Anything else stays as it is."""
    return typed(value, object, where) if isinstance(value, msgspec.Raw) else value


def refuse_misspelt(keys: Iterable[str], known: Iterable[str], where: str) -> None:
    """Other keys are welcome, unless they look like one whose content would be missed."""
    keys, known = list(keys), list(known)
    for key in (key for key in keys if key not in known):
        import difflib

        absent = [name for name in known if name not in keys]
        if close := difflib.get_close_matches(str(key).lower(), absent, n=1, cutoff=0.8):
            raise InputError(f'{where} has the key "{key}". Did you mean "{close[0]}"?')


def laid_out(document: Mapping[str, Any]) -> bytes:
    """JSON in which what is short stays on one line, as does each row of a matrix."""
    return (_layout(document, 0) + "\n").encode()


def _layout(value: Any, depth: int) -> str:
    compact = msgspec.json.encode(value)
    line = msgspec.json.format(compact, indent=0).decode()
    if depth and len(line) + 2 * depth <= _WIDTH:
        return line
    if isinstance(value, Mapping) and value:
        ends = "{}"
        parts = [f"{_layout(key, 1)}: {_layout(item, depth + 1)}" for key, item in value.items()]
    elif isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple | dict):
        ends, parts = "[]", [_layout(item, depth + 1) for item in value]
    else:
        return line
    indent = "\n" + "  " * depth
    return f"{ends[0]}{indent}  " + f",{indent}  ".join(parts) + f"{indent}{ends[1]}"
