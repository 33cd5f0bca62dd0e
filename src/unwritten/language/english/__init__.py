"""Say a sentence in plain English, from its tree alone.

Each idiom takes the shapes that it knows and raises `Unsaid` at anything that its words would
leave out. `literal` follows the tree word for word, so every sentence has a true reading.
"""

from __future__ import annotations

from collections.abc import Callable

from unwritten.language.english import comparisons, costs, leagues, schedules, tensors
from unwritten.language.english.claims import Claim, Unsaid
from unwritten.language.english.literal import Literal
from unwritten.language.english.shapes import in_logic, with_letters, with_windows
from unwritten.language.english.words import listed, sentence
from unwritten.language.forms import as_tasks
from unwritten.language.nodes import Node
from unwritten.language.signature import Signature
from unwritten.language.trees import descendants, is_formula

__all__ = ["to_english"]

_RULES = (schedules.say, leagues.say, tensors.say, comparisons.say, costs.say)
_MEASURES = (costs.measure, tensors.measure)


def to_english(node: Node, signature: Signature) -> str:
    """One sentence for a formula; for any other term, what it measures."""
    node, letters = with_letters(with_windows(in_logic(node)))
    said = (_said(idiom, node, signature) for idiom in (_RULES if is_formula(node) else _MEASURES))
    literal = Literal(signature, node)
    in_one_word = any(map(as_tasks, descendants(node)))
    words = (not in_one_word and next(filter(None, said), None)) or literal.whole(node)
    legend = listed(f"{letter} is {literal.term(meant)}" for meant, letter in letters.items())
    return sentence(f"{words}, where {legend}" if legend else words, signature)


def _said(idiom: Callable[[Claim], str], node: Node, signature: Signature) -> str | None:
    """The idiom's words, with as few indices as it can do with."""
    named = frozenset[str]()
    while True:
        try:
            return idiom(Claim(node, signature, named))
        except Unsaid as unsaid:
            if unsaid.index is None or unsaid.index in named:
                return None
            named |= {unsaid.index}
