"""The panel of a table of records: the learned regions under its rows, and some of the rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import counted, figure
from unwritten.language.trees import symbols_in
from unwritten.report.cards import Card
from unwritten.report.grids import Example, table
from unwritten.report.markup import Html, tag
from unwritten.report.panels import Panel, more, note
from unwritten.report.regions import region, telling_pairs

_MOST_DOTS, _MOST_ROWS, _MOST_COLUMNS = 700, 25, 30


def records_panel(name: str, batches: Sequence[Verdicts], cards: Sequence[Card]) -> Panel:
    """The batches are those of one instance."""
    theory, instance = batches[0].theory, batches[0].instance
    values = np.concatenate([batch.examples.values for batch in batches], axis=1)
    valid = np.concatenate([batch.valid & ~batch.undecided for batch in batches])
    labelled = not len(instance.candidates) and bool(len(instance.non_solutions))
    good = np.concatenate(
        [np.full(len(b.valid), b.examples is instance.solutions) for b in batches]
    )
    surprising = valid != good if labelled else ~valid
    complete = np.concatenate([~_open(batch).any(0) for batch in batches])
    dots = _some(good if labelled else valid, complete)
    pairs = telling_pairs(theory, instance) if len(dots) else []
    colours = (good if labelled else valid)[dots]
    known = values[:, complete]
    plots = [region(theory, instance, pair, known, values[:, dots], colours) for pair in pairs]

    rows = np.argsort(~surprising, kind="stable")[:_MOST_ROWS]
    used = frozenset[str]().union(*(symbols_in(card.sentence) for card in cards))
    columns = sorted(instance.named, key=lambda name: name not in used)[:_MOST_COLUMNS]
    columns = [name for name in instance.named if name in columns]
    count = f"{int(valid.sum()):,} of {counted(len(valid), 'row')} accepted"
    if labelled:
        count += f", {int(surprising.sum()):,} against their label"
    panel = Panel(name, count, labelled or bool(valid.all()))
    for card in (card for card in cards if card.applied):
        holds = (evaluate(card.sentence, Scope(instance), values)[0] != 0) & complete
        reads = [name in symbols_in(card.sentence) for name in columns]
        mask = np.concatenate(
            [np.tile(holds[dots], len(plots)), np.outer(holds[rows], [0, 0, *reads]).ravel()]
        )
        words = f"Lit: the rows that meet {card.title}, {holds.sum():,} of {len(holds):,}."
        panel.light(card.key, words, lit=mask.astype(bool))
    order = "Rows judged against their label" if labelled else "Rejected rows"
    panel.contents = [
        tag("div", plots, class_="regions") if plots else None,
        _legend(labelled, len(dots), len(valid)) if plots else None,
        note("Choose a preference to light up the rows that meet it."),
        _rows(batches, instance, rows, columns, f"{order} come first." * bool(surprising.any())),
        more(len(valid) - len(rows), "rows"),
    ]
    return panel


def _open(batch: Verdicts) -> Array:
    unknown = batch.examples.open
    return np.zeros(batch.examples.values.shape, bool) if unknown is None else unknown


def _some(kinds: Array, usable: Array) -> Array:
    """Rows at random, with enough of the rarer kind to see where it lies, and that on top."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(usable))
    rare, common = sorted((order[kinds[order]], order[~kinds[order]]), key=len)
    rare = rare[: max(_MOST_DOTS * len(rare) // max(len(order), 1), _MOST_DOTS // 4)]
    return np.concatenate([common[: _MOST_DOTS - len(rare)], rare])


def _legend(labelled: bool, dots: int, rows: int) -> Html:
    kinds = ("labelled good", "labelled bad") if labelled else ("accepted", "rejected")
    keys = zip(("good", "bad", "shade"), (*kinds, "what the model accepts"), strict=True)
    words = "Where other columns matter, the shade is the share of rows that would be accepted "
    words += "if they were moved there." + f" {dots:,} of {rows:,} rows are drawn." * (dots < rows)
    entries = (tag("span", tag("i", class_=style), text) for style, text in keys)
    return tag("div", tag("p", entries, class_="legend"), tag("p", words, class_="caption"))


def _rows(
    batches: Sequence[Verdicts], instance: Instance, rows: Array, columns: list[str], caption: str
) -> Html:
    firsts = np.cumsum([0, *(len(batch.valid) for batch in batches)])
    names, faces = [], []
    for row in rows.tolist():
        which = int(np.searchsorted(firsts, row, "right")) - 1
        batch, k = batches[which], row - int(firsts[which])
        one = batch.examples.select([k])
        strays = {cell: text for (cell, _), text in one.strays.items()}
        unknown = np.zeros(instance.size, bool) if one.open is None else one.open[:, 0]
        example = Example(instance, one.values[:, 0], unknown, strays)
        own = [example.face(instance.named[name], instance.offsets[name]) for name in columns]
        verdict = ("accepted", "yes") if batch.valid[k] else ("rejected", "no")
        verdict = ("undecided", "plain") if batch.undecided[k] else verdict
        plain = [(text, "open" if style == "open" else "plain") for text, style in own]
        faces.append([verdict, (figure(batch.scores[k]), "plain"), *plain])
        names.append(one.names[0] if one.names else str(row + 1))
    return table(caption, names, ["verdict", "score", *columns], faces)
