"""A theory and some examples as one page to look at, which needs no network."""

from __future__ import annotations

import os
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import groupby, takewhile

import numpy as np

from unwritten.data.instance import Instance
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import counted, example_name, headline
from unwritten.report.cards import Card, deck_markup, decks
from unwritten.report.markup import Html, joined, tag
from unwritten.report.panels import Panel, more
from unwritten.report.records import records_panel
from unwritten.report.schedules import example_panel
from unwritten.report.usual import levels_markup
from unwritten.theory import Theory

__all__ = ["fragment", "page"]

_MOST_PANELS, _MOST_TABLES, _MOST_BATCHES = 12, 3, 24
_PAGE_TILES, _NOTEBOOK_TILES = 60_000, 10_000


def page(theory: Theory, batches: Sequence[Verdicts], title: str) -> str:
    """A whole document. Its policy lets it load nothing, and run no script but its own."""
    script = b64encode(sha256(_asset("report.js").encode()).digest()).decode()
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    policy += f"script-src 'sha256-{script}'"
    head = Html(
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    body = tag("body", _report(theory, batches, title, _PAGE_TILES), style="margin: 0")
    return (
        f"<!doctype html>\n{tag('html', tag('head', head, tag('title', title)), body, lang='en')}\n"
    )


def fragment(theory: Theory, batches: Sequence[Verdicts], opening: str | None = None) -> str:
    """The same pieces for a notebook. Styles and script touch nothing outside them."""
    return str(_report(theory, batches, None, _NOTEBOOK_TILES, opening))


def _asset(name: str) -> Html:
    return Html(files(__name__).joinpath(name).read_text(encoding="utf-8"))


def _report(
    theory: Theory,
    batches: Sequence[Verdicts],
    title: str | None,
    tiles: int,
    opening: str | None = None,
) -> Html:
    records = theory.kind == "records"
    # Non-solutions are meant to break rules, and would drown what the solutions show.
    meant = [b for b in batches if records or b.examples is not b.instance.non_solutions] or batches
    listed = [deck for deck in decks(theory, meant) if deck.cards]
    cards = [card for deck in listed for card in deck.cards]
    roots = {batch.instance: Scope(batch.instance) for batch in batches}
    if records:
        tables = [list(own) for _, own in groupby(batches, key=lambda batch: batch.instance)]
        panels = [records_panel(t[0].instance.source, t, cards) for t in tables[:_MOST_TABLES]]
        hidden = more(len(tables) - len(panels), "tables")
    else:
        panels = list(_examples(batches, roots, cards, tiles))
        hidden = more(sum(len(batch.valid) for batch in batches) - len(panels), "examples")
    flawed_first = sorted(meant, key=lambda batch: bool(batch.valid.all()))
    measured = [(batch, roots[batch.instance]) for batch in flawed_first[:_MOST_BATCHES]]
    summary = [opening or headline(theory), *([] if records else _tally(batches, meant))]
    header = tag("header", title and tag("h1", title), tag("p", " ".join(summary)))
    stage = (_tabs(panels), [p.markup(hidden=k > 0) for k, p in enumerate(panels)], hidden)
    columns = tag(
        "div",
        tag("div", stage, class_="stage") if panels else None,
        tag(
            "div",
            [deck_markup(deck, theory, measured) for deck in listed],
            levels_markup(theory) if theory.levels else None,
            class_="decks",
        ),
        class_="columns",
    )
    report = tag("div", header, columns, class_=f"unwritten {'whole' if title else 'part'}")
    return joined(tag("style", _asset("report.css")), report, tag("script", _asset("report.js")))


def _tally(batches: Sequence[Verdicts], meant: Sequence[Verdicts]) -> Iterator[str]:
    count = sum(len(batch.valid) for batch in meant)
    if count > 1:
        valid_so_far = sum(int((batch.valid & ~batch.undecided).sum()) for batch in meant)
        yield f"{valid_so_far:,} of {count:,} examples are valid."
    if others := [batch.valid for batch in batches if batch not in meant]:
        valid = np.concatenate(others)
        yield f"{np.count_nonzero(~valid):,} of {counted(len(valid), 'non-solution')} rejected."


def _examples(
    batches: Sequence[Verdicts], roots: dict[Instance, Scope], cards: list[Card], tiles: int
) -> Iterator[Panel]:
    """Those that go wrong unexpectedly come first, and then some from each batch in turn."""
    ranked = []
    for number, batch in enumerate(batches):
        bad = batch.examples is batch.instance.non_solutions
        columns = np.argsort(batch.valid != bad, kind="stable")[:_MOST_PANELS].tolist()
        ranked += [(batch.valid[k] != bad, turn, bad, number, k) for turn, k in enumerate(columns)]
    left = tiles
    for *_, number, column in sorted(ranked)[:_MOST_PANELS]:
        batch, instance = batches[number], batches[number].instance
        if left < tiles and instance.size > left:
            return
        left -= instance.size
        role = next(role for role, own in instance.examples() if own is batch.examples)
        name = example_name(instance, role, batch.examples, column)
        yield example_panel(name, batch, roots[instance], column, cards, tiles)


def _tabs(panels: list[Panel]) -> Html:
    """Names lose the folders or the file that they share. Folders are not for passing on."""
    paths = (panel.name.partition(", ")[0].split(os.sep)[:-1] for panel in panels)
    shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    folder = sum(len(parts[0]) + 1 for parts in shared)
    sources = {panel.name.rpartition(", ")[0] for panel in panels}
    if len(panels) > 1 and len(sources) == 1 and (source := sources.pop()):
        folder = len(f"{source}, ")
    tabs = (
        tag(
            "button",
            tag("span", panel.name[folder:]),
            tag("em", panel.verdict, class_="yes" if panel.valid else "no"),
            type="button",
            aria_pressed="false" if k else "true",
        )
        for k, panel in enumerate(panels)
    )
    return tag("nav", tabs, aria_label="Examples")
