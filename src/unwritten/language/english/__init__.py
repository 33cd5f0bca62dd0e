"""Say a sentence in plain English, from its tree alone.

Each idiom takes the shapes that it knows and raises `Unsaid` at anything that its words would
leave out. `literal` follows the tree word for word, so every sentence has a true reading.
"""

from __future__ import annotations

from contextlib import suppress

from unwritten.language.english import schedules, tensors
from unwritten.language.english.claims import Claim, Unsaid
from unwritten.language.english.literal import Literal
from unwritten.language.english.words import sentence
from unwritten.language.nodes import Node
from unwritten.language.signature import Signature
from unwritten.language.trees import is_formula

__all__ = ["to_english"]

_IDIOMS = (schedules.say, tensors.say)


def to_english(node: Node, signature: Signature) -> str:
    """One sentence for a formula; for any other term, what it measures."""
    return sentence(_words(node, signature), signature)


def _words(node: Node, signature: Signature) -> str:
    for idiom in _IDIOMS if is_formula(node) else (schedules.measure, tensors.measure):
        with suppress(Unsaid):
            return idiom(Claim(node, signature))
    return Literal(signature, node).whole(node)
