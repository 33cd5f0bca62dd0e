"""The model file holds a whole theory, and forgives or explains edits by hand."""

import json

import pytest
from msgspec import structs

from tests.corpus import INSTANCE, SENTENCES
from unwritten.errors import InputError
from unwritten.formats.model_file import read_model_file, to_model_file
from unwritten.language.parser import parse_formula, parse_term
from unwritten.language.signature import Signature, Symbol
from unwritten.theory import Evidence, Preference, Rule, Theory, Usual

SIGNATURE = Signature(
    (
        *(
            structs.replace(s, shape=(4,)) if s.name == "x" else s
            for s in INSTANCE.signature.symbols
        ),
        *(Symbol(name, "parameter") for name in ("lambda", "sum", "min staff")),
    )
)
FORMULAS = [parse_formula(text, SIGNATURE) for text in [*SENTENCES, "lambda + sum >= `min staff`"]]
EVIDENCE = Evidence(40, 1, 7.5, 12.25, True, ("y >= 0",))
THEORY = Theory(
    SIGNATURE,
    rules=tuple(
        Rule(formula, EVIDENCE if k % 2 == 0 else None, ("learned", "added", "confirmed")[k % 3])
        for k, formula in enumerate(FORMULAS)
    ),
    preferences=(Preference(-0.1, parse_term("x[0] * 0.3 + y", SIGNATURE), EVIDENCE),),
    threshold=0.0,
    usual=(Usual(FORMULAS[0], weight=3.5),),
    doubts=(Rule(FORMULAS[1], EVIDENCE),),
    dropped=(FORMULAS[2],),
    groups={"teams": ((("x", (0,)), ("x", (3,))),)},
    reading={"off": ["/"]},
    training={"examples": 3},
)


@pytest.fixture
def edited(tmp_path):
    def edit(change):
        document = json.loads(to_model_file(THEORY))
        change(document)
        (tmp_path / "model.json").write_text(json.dumps(document))
        return read_model_file(tmp_path / "model.json")

    return edit


def test_the_whole_theory_comes_back(edited):
    assert edited(lambda document: None) == THEORY


def test_a_bare_string_is_a_rule(edited):
    theory = edited(lambda document: document["rules"].append("shift[0, 0] != 'N'"))
    assert theory.rules[-1] == Rule(parse_formula('shift[0, 0] != "N"', SIGNATURE), None, "added")


def test_a_changed_rule_loses_evidence_that_was_about_another(edited):
    rule = edited(lambda document: document["rules"][0].update(text="y > 0")).rules[0]
    assert (rule.evidence, rule.status) == (None, "added")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(unwritten=3, rules=7), "format 3.*Upgrade"),
        (lambda d: d.pop("unwritten"), "is not a model"),
        (lambda d: d["rules"].insert(1, "y <= limt"), r"rule 2: .*mean limit\?\n.*\n +\^{4}"),
        (lambda d: d["rules"].insert(0, "__import__('os')"), "rule 1: There is no function"),
        (lambda d: d["rules"][3].update(txet="y"), r"rules\[3\].*txet"),
        (lambda d: d["preferences"][0].update(text="z"), "preference 1"),
        (lambda d: d["preferences"][0].update(weight="nan"), "weight: Expected float"),
        (lambda d: d["symbols"][0].update(rounding=-0.5), "cannot be negative"),
        (lambda d: d["groups"]["teams"][0].append(["x", 4]), "outside the shape"),
        (lambda d: d["symbols"].append(d["symbols"][0]), "a name of its own"),
    ],
)
def test_a_mistake_is_pointed_at(edited, change, message):
    with pytest.raises(InputError, match=message):
        edited(change)
