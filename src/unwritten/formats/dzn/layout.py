"""Which .dzn files belong together: `instance.dzn`, `solutions/` and `non solutions/`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from unwritten.errors import InputError

if TYPE_CHECKING:
    from unwritten.data.instance import Role

_DEEPEST = 4
"""From the folder of a problem down to an instance: models/M001/instances/I001."""


@dataclass
class Bundle:
    """The files of one instance. A file that stands alone is its own `data`."""

    source: Path
    data: Path | None
    examples: dict[Role, list[Path]] = field(default_factory=dict)
    alone: bool = False


def bundles(sources: Iterable[str | os.PathLike[str]]) -> list[Bundle]:
    found: dict[Path, Bundle] = {}
    for path in map(Path, sources):
        folder = path.parent if _is_data(path) and path.is_file() else path
        if folder.is_dir():
            inside = list(_below(folder, _DEEPEST))
            if not inside:
                raise InputError(
                    f"{path} is a folder with no .dzn instances. Name the files in it."
                )
            found |= {bundle.source: bundle for bundle in inside}
        elif role := _role(path.absolute().parent):
            home = Path(os.path.normpath(path.parent / ".."))
            if home not in found:
                found[home] = Bundle(home, next(filter(_is_data, _listing(home)), None))
            found[home].examples.setdefault(role, []).append(path)
        else:
            found[path] = Bundle(path, path, alone=True)
    return list(found.values())


def is_read_with(path: str | os.PathLike[str], source: str | os.PathLike[str]) -> bool:
    """Whether naming `source` reads the file `path` as well."""
    if not (os.path.isfile(path) and _is_dzn(Path(path))):
        return False
    if not (os.path.isdir(source) or _is_dzn(Path(source))):
        return False
    files = (file for b in bundles([source]) for file in chain([b.data], *b.examples.values()))
    return any(file and os.path.samefile(file, path) for file in files)


def _below(folder: Path, depth: int) -> Iterator[Bundle]:
    entries = _listing(folder)
    if _role(folder.absolute()) and not any(map(_is_data, entries)):
        yield from bundles(entry for entry in entries if _is_dzn(entry))
        return
    bundle = Bundle(folder, next(filter(_is_data, entries), None))
    folders = [entry for entry in entries if entry.is_dir()]
    for inner in folders:
        if role := _role(inner):
            bundle.examples.setdefault(role, []).extend(filter(_is_dzn, _listing(inner)))
    if bundle.data or any(bundle.examples.values()):
        yield bundle
    elif depth == _DEEPEST and any(map(_is_dzn, entries)):
        yield from (Bundle(path, path, alone=True) for path in entries if _is_dzn(path))
    elif depth:
        yield from (bundle for inner in folders for bundle in _below(inner, depth - 1))


def _listing(folder: Path) -> list[Path]:
    """Without hidden files, and with `2.dzn` before `10.dzn`."""
    try:
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    names.sort(key=lambda name: (re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name), name))
    return [folder / name for name in names]


def _role(folder: Path) -> Role | None:
    roles: dict[str, Role] = {"solutions": "solution", "nonsolutions": "non-solution"}
    return roles.get(re.sub("[-_ ]", "", folder.name.lower()))


def _is_data(path: Path) -> bool:
    return path.name.lower() == "instance.dzn"


def _is_dzn(path: Path) -> bool:
    return path.suffix.lower() == ".dzn"
