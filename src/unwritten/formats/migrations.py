"""Bring the members of an older model file up to the present format, one step for each version."""

from __future__ import annotations

from typing import Any

from unwritten.language.axes import guessed_axis


def migrated(document: dict[str, Any], version: int) -> dict[str, Any]:
    for step in (_to_format_2,)[max(version, 1) - 1 :]:
        try:
            document = step(document)
        except (AttributeError, KeyError, TypeError, ValueError):
            break  # The file is damaged, and validation will say where.
    return document


def _to_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had habits, and left the kind of model and the meaning of its names unsaid."""
    reading, symbols = dict(old.get("reading", {})), [dict(symbol) for symbol in old["symbols"]]
    records = reading.pop("layout", None) == "records"
    axes = _axes_of_schedule([s for s in symbols if s["kind"] == "variable"])
    new = {("usual" if key == "habits" else key): value for key, value in old.items()}
    if records or not axes:
        return new | {"kind": "records" if records else "tensors", "reading": reading}
    times = [[axis["name"]] for axis in axes if axis["kind"] == "time"]
    for symbol in symbols:
        if symbol["name"] in ("weekday", "week") and symbol.get("axes") in times:
            symbol["role"] = "calendar"
    # Its rules were learned on the days that the sheets listed, with no closed days between.
    reading["as_listed"] = True
    return new | {"kind": "schedule", "reading": reading, "symbols": symbols, "axes": axes}


def _axes_of_schedule(variables: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of a roster, a rota of names or a league. Any other model has none to declare."""
    match variables:
        case [{"name": "shift", "axes": [str(other), str(time)], "labels": _}]:
            kind = "people"
        case [{"noun": _, "axes": [str(time), "role" as other]}]:
            kind = "places"
        case [{"name": "match", "axes": ["round" as time, "team" as other, "team"]}]:
            kind = "people"
        case _:
            return []
    if guessed_axis(time).kind != "time":
        return []
    return [
        {"name": other, "kind": kind, "ordered": False},
        {"name": time, "kind": "time", "ordered": True},
    ]
