"""The panel of one example: its grids, and each place where it breaks a rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.usual.surprises import surprises
from unwritten.evaluation.verdicts import Breach, Verdicts
from unwritten.evaluation.wording import (
    EXPECTATIONS,
    breach_in_words,
    comparison_in_words,
    counted,
    figure,
    listed_briefly,
)
from unwritten.language.english.words import plural
from unwritten.report import lighting
from unwritten.report.cards import Card
from unwritten.report.grids import Example, grids
from unwritten.report.markup import Html, tag
from unwritten.report.panels import Panel, choice, more, note
from unwritten.report.usual import comparison_markup, surprises_markup

_MOST_VIOLATIONS = 100


def example_panel(
    name: str, verdicts: Verdicts, root: Scope, column: int, cards: Sequence[Card], most: int
) -> Panel:
    instance, examples = verdicts.instance, verdicts.examples
    values = examples.values[:, column]
    unknown = np.zeros(len(values), bool) if examples.open is None else examples.open[:, column]
    strays = {cell: text for (cell, k), text in examples.strays.items() if k == column}
    drawn = list(grids(Example(instance, values, unknown, strays), most))
    firsts = np.cumsum([0, *(grid.count for grid in drawn)])
    tiles = np.concatenate([grid.tiles + first for grid, first in zip(drawn, firsts, strict=False)])
    cells = np.concatenate([grid.cells for grid in drawn])

    def showing(chosen: Sequence[int] | Array) -> Array:
        mask, found = np.zeros(instance.size, bool), np.zeros(firsts[-1], bool)
        mask[np.asarray(chosen, np.intp)] = True
        found[tiles[mask[cells]]] = True
        return found

    breaches = verdicts.breaches(column)
    count = len(breaches) + verdicts.unlisted(column)
    panel = Panel(
        name,
        _verdict(verdicts, column, count),
        bool(verdicts.valid[column] & ~verdicts.undecided[column]),
    )
    by_key: dict[str, list[Breach]] = defaultdict(list)
    for breach in breaches:
        by_key["" if breach.rule is None else str(breach.rule + 1)].append(breach)
    panel.light("", "", wrong=showing([cell for breach in breaches for cell in breach.cells]))
    for card in cards:
        if wrong := by_key.get(card.key):
            mask = showing([cell for breach in wrong for cell in breach.cells])
            words = f"Rule {card.key} is broken in {counted(len(wrong), 'place')}."
            panel.light(card.key, words, lit=mask, wrong=mask)
        elif card.applied:
            find = lighting.of_rule if card.weight is None else lighting.of_preference
            lit, marked = map(showing, find(card.sentence, root, values))
            panel.light(card.key, _note(card, lit, marked), lit=lit | marked, marked=marked)
    english = {card.key: card.english for card in cards}
    listed = []
    for k, breach in enumerate(_fairly(by_key)):
        key = "" if breach.rule is None else str(breach.rule + 1)
        heading = english.get(key, f"Rule {key}.") if key else EXPECTATIONS[breach.kind]
        mask = showing(breach.cells)
        panel.light(f"v{k}", heading, lit=mask, wrong=mask)
        listed.append(_violation(f"v{k}", key, heading, breach, instance))
    unusual = surprises(verdicts, column)[:_MOST_VIOLATIONS]
    for k, surprise in enumerate(unusual):
        mask = showing(surprise.cells)
        panel.light(f"u{k}", surprise.english, lit=mask, marked=mask)
    panel.contents = [
        [grid.markup for grid in drawn],
        note(f"Choose a rule{' or a violation' * bool(listed)} to light up its cells."),
        tag("ul", listed, class_="violations") if listed else None,
        more(count - len(listed), "violations"),
        surprises_markup(unusual) if unusual else None,
        comparison_markup(verdicts, column) if verdicts.theory.levels else None,
    ]
    return panel


def _verdict(verdicts: Verdicts, column: int, breaches: int) -> str:
    theory, score = verdicts.theory, float(verdicts.scores[column])
    facts = [counted(breaches, "violation")] if breaches else []
    if not verdicts.valid[column] and not breaches and theory.threshold is not None:
        return f"score {comparison_in_words(score, '>=', theory.threshold)}"
    facts = facts or ["undecided" if verdicts.undecided[column] else "valid"]
    facts += [f"score {figure(score)}"] if theory.preferences else []
    if skipped := int(verdicts.skipped[column]):
        facts.append(f"{counted(skipped, 'place')} skipped for open cells")
    return ", ".join(facts)


def _note(card: Card, lit: Array, marked: Array) -> str:
    if not (lit.any() or marked.any()):
        return f"No cell here counts toward {card.title}."
    return f"Lit: the cells that count toward {card.title}." + (
        " Outlined: one place where it applies." if marked.any() else ""
    )


def _fairly(by_key: dict[str, list[Breach]]) -> list[Breach]:
    """The first few of each rule, so that one rule does not crowd out the others."""
    turns = sorted((k, n) for n, own in enumerate(by_key.values()) for k in range(len(own)))
    groups = list(by_key.values())
    return [groups[n][k] for n, k in sorted((n, k) for k, n in turns[:_MOST_VIOLATIONS])]


def _violation(key: str, rule: str, heading: str, breach: Breach, instance: Instance) -> Html:
    where = "" if breach.kind == "repeat" else _where(instance, breach.cells)
    parts = (where, breach_in_words(instance, breach))
    words = tag("div", tag("p", heading), tag("p", ": ".join(filter(None, parts)), class_="detail"))
    return choice(key, tag("span", rule or "!", class_="number"), words)


def _where(instance: Instance, cells: tuple[int, ...]) -> str:
    """`Anna, Mon 1 to Sat 6` where the axes have names, and otherwise the first few cells."""
    variable = instance.variables[0]
    members = [instance.members.get(axis or "", ()) for axis in variable.symbol.axes]
    if len(instance.variables) > 1 or not (cells and members and all(members)):
        return listed_briefly([cell_name(instance, cell) for cell in cells], 4)
    parts = []
    positions = np.unravel_index(cells, variable.shape)
    for axis, names, indices in zip(variable.axes, members, positions, strict=True):
        own = [names[k] for k in np.unique(indices)]
        if len(own) < 3:
            parts.append(" and ".join(own))
        elif instance.signature.is_time(axis):
            parts.append(f"{own[0]} to {own[-1]}")
        elif len(own) < len(names):
            parts.append(f"{len(own)} {plural(axis or '')}")
    return ", ".join(parts)
