"""Rules in a planner's words: what is printed reads back as the same rule."""

import random
import re
from pathlib import Path

import pytest

from unwritten.errors import InputError, RuleError
from unwritten.language.rosters.reading import read_english
from unwritten.language.rosters.saying import Mentions, canonical, fillings, in_english
from unwritten.language.rosters.terms import WEEKDAYS, RosterTerms


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_rule_reads_back_as_the_same_rule(ward, seed):
    rng, signature = random.Random(seed), ward.model.theory.signature
    terms = RosterTerms(signature)

    def some(labels, most):
        chosen = rng.sample(labels, rng.randint(1, most))
        return tuple(label for label in labels if label in chosen)

    mentions = Mentions(
        [some(terms.duties, 2), some(terms.duties, 1)],
        [some(WEEKDAYS, 4)] * (seed % 2),
        rng.sample(signature.having("name").labels, 2)[: 2 * (seed > 0)],
        [rng.randint(2, 6)],
    )
    rules = [form.build(terms, **slots) for form, slots in fillings(terms, mentions)]
    for rule in rng.sample(rules, 25):
        sentence = in_english(rule, signature)
        assert canonical(read_english(sentence, signature).formula) == canonical(rule), sentence


def test_the_sentences_in_the_manual_are_understood(ward):
    page = (Path(__file__).parents[2] / "docs" / "month.md").read_text()
    sentences = re.findall(r"`([^`]+\.)`", page.split("| About |")[1].split("\n\n")[0])
    noun = RosterTerms(ward.model.theory.signature).noun
    added = ward.model.edit(add=[text.replace("nurse", noun) for text in sentences])
    assert len(sentences) > 10
    assert sum(rule.status == "added" for rule in added.rules) == len(sentences)


def test_nothing_is_guessed(ward):
    with pytest.raises(RuleError, match="nearest are"):
        ward.model.edit(add="Elm seldom works N.")
    with pytest.raises(InputError, match="Did you mean Hazel"):
        ward.model.edit(add="Hazell never works N.")
    with pytest.raises(InputError, match="no usual level U99"):
        ward.model.edit(drop="U99")


def test_usually_adds_no_rule(ward):
    edited = ward.model.edit(add="Usually, Elm never works N.")
    assert len(edited.rules) == len(ward.model.rules)
    assert "Elm never works N." in str(edited)
