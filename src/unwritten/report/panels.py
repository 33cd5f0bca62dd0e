"""A panel: something to look at, what is wrong in it, and which tiles each choice lights up."""

from __future__ import annotations

import json
from base64 import b64encode
from dataclasses import dataclass, field

import numpy as np

from unwritten.data.arrays import Array
from unwritten.report.markup import Content, Html, tag


@dataclass
class Panel:
    name: str
    verdict: str = ""
    valid: bool = True
    contents: list[Content] = field(default_factory=list)
    lights: dict[str, dict[str, str | list[int]]] = field(default_factory=dict)
    """For the key of a choice: `lit`, `marked` and `wrong` tiles, and a `note` on them."""

    def light(self, key: str, note: str, **masks: Array) -> None:
        self.lights[key] = {"note": note, **{k: _packed(m) for k, m in masks.items() if m.any()}}

    def markup(self, hidden: bool) -> Html:
        lights = json.dumps(self.lights, separators=(",", ":"))
        return tag("section", self.contents, class_="panel", hidden=hidden, data_lights=lights)


def _packed(mask: Array) -> str | list[int]:
    """A few tiles by their numbers, and many as one bit each."""
    if np.count_nonzero(mask) * 30 < len(mask):
        return list(np.flatnonzero(mask).tolist())
    return b64encode(np.packbits(mask, bitorder="little").tobytes()).decode()


def choice(key: str, *contents: Content, style: str = "") -> Html:
    """What a reader can choose, by pointer or by keyboard."""
    return tag(
        "li",
        *contents,
        class_=f"choice {style}".strip(),
        data_key=key,
        tabindex=0,
        role="button",
        aria_pressed="false",
    )


def note(hint: str) -> Html:
    """Where the script explains what is lit. Without a script there is nothing to hint at."""
    return tag("p", class_="note", aria_live="polite", data_hint=hint)


def more(count: int, noun: str) -> Html | None:
    return tag("p", f"Not shown: {count:,} more {noun}.", class_="caption") if count > 0 else None
