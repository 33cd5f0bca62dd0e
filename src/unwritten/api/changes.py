"""What an edit did, in words: how each text was understood, and how the past stood to it."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.api.results import under
from unwritten.api.sentences import Sentence, numbered, preferences_of
from unwritten.data.instance import Instance
from unwritten.evaluation.binding import bind
from unwritten.evaluation.places import claims
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.usual.page import Page
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import evidence_in_words
from unwritten.language.runs import spell_out_runs
from unwritten.theory import Evidence, Rule, Theory


def changes_in_words(before: Theory, after: Theory, past: Sequence[Instance]) -> str:
    old, new = _lines(before), _lines(after)
    gone = [words for words in old if words not in new]
    added = []
    for words, sentence in new.items():
        if words not in old:
            added.append(under(words, [_record(after, sentence, past)] if sentence else []))
    parts = [
        under(heading, lines) for heading, lines in (("No longer:", gone), ("Now:", added)) if lines
    ]
    return "\n".join(parts) or "Nothing changed."


def _lines(theory: Theory) -> dict[str, Sentence | None]:
    lines: dict[str, Sentence | None] = {}
    lines |= {f"Rule: {rule.english}": rule for rule in numbered(theory.rules, theory)}
    lines |= {f"Usually: {one.english}": one for one in numbered(theory.usual, theory, "U")}
    lines |= {f"Preference {p.weight:+g}: {p.english}": None for p in preferences_of(theory)}
    if theory.levels:
        page = Page(theory)
        lines |= {f"Usual: {entry.english}": None for entry in page.team() if entry.telling}
        own = (entry for entry in page.people() if getattr(entry.level, "edited", False))
        lines |= {f"Usual for {entry.number}: {entry.english}": None for entry in own}
        lines |= {f"Levels of {line.name}'s own.": None for line in page.lines}
    return lines


def _record(theory: Theory, sentence: Sentence, past: Sequence[Instance]) -> str:
    alone, places, broken = Theory(theory.signature, (Rule(sentence.formula),)), 0, 0
    for instance in (bind(alone, instance) for instance in past if len(instance.solutions)):
        verdicts = Verdicts(alone, instance, instance.solutions)
        scopes = claims(spell_out_runs(sentence.formula), Scope(instance))
        places += sum(scope.size for _, scope in scopes) * len(instance.solutions)
        found = (b for k in range(len(instance.solutions)) for b in verdicts.breaches(k))
        broken += sum(breach.rule is not None for breach in found)
    if evidence := Evidence(places, broken) if past else sentence.evidence:
        return f"In the past it {evidence_in_words(evidence)}."
    return "To see how often the past kept it, give the examples with --past."
