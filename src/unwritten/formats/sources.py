"""Send each source to its reader: files by suffix, Python objects by type."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.outputs import outputs
from unwritten.formats.json_text import read_object, typed
from unwritten.formats.options import ReadOptions
from unwritten.formats.tables import is_frame
from unwritten.language.signature import Signature
from unwritten.theory import Theory

_Kind = Literal["instance", "document", "array", "dzn", "table"]

# These say where to look in particular files, or name files, so they do not carry to the next.
PER_FILE = ("sheet", "range", "decimal", "start")
_NOT_REMEMBERED = ("data", "encoding", *PER_FILE)


def read(
    sources: Any, options: ReadOptions, theory: Theory | None = None, as_records: bool = False
) -> list[Instance]:
    """The instances in one source or a list of them, in order.

    With a theory, they are read as its training files were, and in its terms.
    """
    records = as_records or options.label is not None or bool(theory and theory.kind == "records")
    listed = [_from_series(s, records) if _is_series(s) else s for s in as_list(sources)]
    if not listed:
        raise InputError("No files or examples were given.")
    kinds = [_kind(source) for source in listed]
    if not {"table", "instance"} & set(kinds):
        _refuse_sheet_options(options, data_is_welcome="dzn" in kinds)
    if theory is not None:
        options = with_remembered(options, theory.reading)
    signature = _expected(theory) if theory else None
    if (options.columns or options.ignore) and not records:
        raise InputError("--columns and --ignore go with --label, for a table of records.")
    instances: list[Instance] = []
    for kind, run in groupby(zip(kinds, listed, strict=True), key=lambda pair: pair[0]):
        instances += _read(kind, [source for _, source in run], options, signature, records)
    return instances


def _expected(theory: Theory) -> Signature:
    """A file need not show what the rules work out. Any range serves until `bind` widens it."""
    free, replace = outputs(theory), msgspec.structs.replace
    symbols = [
        replace(s, seen=s.seen or (0, 0)) if s.name in free else s for s in theory.signature.symbols
    ]
    if theory.kind == "records":
        # A record may hold a new category, in a dict as in a table.
        symbols = [replace(s, noun=s.name) if s.labels else s for s in symbols]
    return theory.signature.with_symbols(symbols)


def _refuse_sheet_options(options: ReadOptions, data_is_welcome: bool) -> None:
    """An option that would have no effect is a misunderstanding."""
    if options.data and not data_is_welcome:
        raise InputError("--data goes with spreadsheets. Instance files hold their own parameters.")
    for name in (*PER_FILE, "encoding"):
        if getattr(options, name):
            raise InputError(f"--{name} goes with spreadsheets, and none was given.")


def as_list(sources: Any) -> list[Any]:
    """One source or many, as many."""
    single = isinstance(sources, str | os.PathLike | Instance | Mapping | np.ndarray)
    if single or is_frame(sources) or _is_series(sources) or not isinstance(sources, Iterable):
        return [sources]
    listed = list(sources)
    return [listed] if listed and isinstance(listed[0], int | float | np.number) else listed


def remembered(options: ReadOptions, guessed: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The options and the reader's guesses that a model keeps, so that new files are read alike."""
    forgetful = msgspec.structs.replace(with_remembered(options, guessed or {}), data=())
    kept: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(forgetful))
    if not options.region:
        kept.pop("holidays", None)
    return {k: v for k, v in {**(guessed or {}), **kept}.items() if k not in _NOT_REMEMBERED}


def with_remembered(options: ReadOptions, reading: Mapping[str, Any]) -> ReadOptions:
    known = {name: reading[name] for name in ReadOptions.__struct_fields__ if name in reading}
    known = {name: value for name, value in known.items() if name not in _NOT_REMEMBERED}
    earlier, default = typed(known, ReadOptions, "The model's reading"), ReadOptions()
    unset = [name for name in known if getattr(options, name) == getattr(default, name)]
    kept = {name: getattr(earlier, name) for name in unset}
    for name in ("off", "inputs", "shifts", "same", "colours", "namesakes"):
        kept[name] = tuple(dict.fromkeys([*getattr(earlier, name), *getattr(options, name)]))
    return msgspec.structs.replace(options, **kept)


def is_table(source: Any) -> bool:
    """Whether this is one spreadsheet or DataFrame."""
    return _kind(source) == "table"


def _is_series(source: Any) -> bool:
    return hasattr(source, "iloc") and not is_frame(source)


def _from_series(series: Any, records: bool) -> Any:
    """One row of a DataFrame, or a vector."""
    return series.to_frame().T if records else series.tolist()


def _kind(source: Any) -> _Kind:
    if isinstance(source, Instance):
        return "instance"
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.suffix.lower() == ".dzn" or os.path.isdir(path):
            return "dzn"
        return "document" if path.suffix.lower() == ".json" else "table"
    if is_frame(source):
        return "table"
    if isinstance(source, Mapping | np.ndarray | list | tuple):
        from unwritten.formats.instances.documents import is_document

        return "document" if isinstance(source, Mapping) and is_document(source) else "array"
    raise InputError(
        f"Expected a path, an Instance, an array, a dict or a DataFrame, not {source!r:.40}."
    )


def _read(
    kind: _Kind, sources: list[Any], options: ReadOptions, known: Signature | None, records: bool
) -> list[Instance]:
    """Readers are imported here, so that a command pays for the one that it uses."""
    if kind == "instance":
        from unwritten.formats.instances.parameters import with_columns

        known = known or Signature(tuple(s for i in sources for s in i.signature.symbols))
        return [with_columns(instance, known) for instance in sources]
    if kind == "dzn":
        from unwritten.formats.dzn.reading import read_dzn

        return read_dzn(sources, known, options.data)
    if kind == "table" and records:
        from unwritten.formats.records import read_records

        return read_records(sources, options, known)
    if kind == "table":
        from unwritten.formats.sheets import read_sheets

        return read_sheets(sources, options, known)
    from unwritten.formats.instances.arrays import array_statements
    from unwritten.formats.instances.assembly import to_instances
    from unwritten.formats.instances.documents import to_statement

    if kind == "array":
        return to_instances(array_statements(sources, known), known)
    statements = [
        to_statement(source, f"instance {k + 1}" if len(sources) > 1 else "the instance", known)
        if isinstance(source, Mapping)
        else to_statement(read_object(source), str(source), known)
        for k, source in enumerate(sources)
    ]
    return to_instances(statements, known)
