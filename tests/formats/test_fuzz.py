"""Damaged rule text, model files and instance files are refused or used, and never crash."""

import json
import re
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from random import Random

import pytest

import unwritten
from tests.corpus import INSTANCE, SENTENCES
from unwritten.language.parser import parse_formula
from unwritten.language.printer import to_text

SEED, ROUNDS = 0, 1
MODELS = Path(__file__).with_name("format1")

WORDS = [
    *"`'\"\\#=*/%.,:()[]{}-@\n\0é²\ud800",
    "**",
    "0",
    "1e999",
    "0.5",
    "None",
    "True",
    "...",
    "1j",
]
WORDS += [
    "lambda",
    "async",
    "await",
    "yield",
    "if",
    "else",
    "not",
    "b'a'",
    "f'{x}'",
    "9" * 17,
    "``",
]
VALUES = [None, True, -1, 0, 3, 0.5, 2**53, 10**20, 1e308, "", "?", "x", "off", "nan"]
VALUES += [[], {}, [[]], [None], [0, 0], ["x"], [[1], 2], {"a": 1}, [{}], [{"a": [1]}]]


def damaged_text(random, text, words):
    tokens = re.findall(r"\w+|\S", text)
    for _ in range(random.randint(1, 2)):
        k, word = (
            random.randrange(len(tokens)),
            random.choice(random.choice([words, WORDS, tokens])),
        )
        tokens[k : k + random.choice([0, 1, 1, 1, 3])] = [word]
    return re.sub(r"([=!<>/]) ([=/])", r"\1\2", " ".join(tokens))


def paths_in(value, path=()):
    parts = value.items() if isinstance(value, dict) else ()
    for key, part in enumerate(value[:3]) if isinstance(value, list) else parts:
        yield (*path, key)
        yield from paths_in(part, (*path, key))


def damaged_json(random, text):
    document = json.loads(text)
    paths = list(paths_in(document))
    *route, key = random.choice(paths)
    parent, other = (reduce(getitem, p, document) for p in (route, random.choice(paths)))
    if random.random() < 0.2:
        del parent[key]
    else:
        parent[key] = random.choice([*VALUES, *[json.loads(json.dumps(other))] * 5])
    return json.dumps(document)


def survives(use, cases):
    """Each case is used or refused, and some are used."""
    used, faults = 0, {}
    for case in cases:
        try:
            use(case)
            used += 1
        except unwritten.InputError:
            pass
        except Exception as error:
            faults.setdefault(repr(error)[:80], case)
    assert faults == {} and used > 0


def test_rule_text():
    random, signature = Random(SEED), INSTANCE.signature
    words = sorted({word for text in SENTENCES for word in re.findall(r"\w+", text)})
    blank = unwritten.Model.blank(INSTANCE)
    lowest = INSTANCE.tensors(INSTANCE.domains[0])
    document = unwritten.read(INSTANCE).to_dict()["instances"][0]
    example = unwritten.read(document | {"candidates": [lowest]})

    def use(text):
        formula = parse_formula(text, signature)
        assert parse_formula(to_text(formula, signature), signature) == formula
        model = blank.add(text)
        assert str(model) and str(model.check(example))

    texts = (damaged_text(random, random.choice(SENTENCES), words) for _ in range(3000 * ROUNDS))
    survives(use, texts)


@pytest.mark.parametrize("kind", sorted(path.stem for path in MODELS.glob("*.json")))
def test_model_files(kind, tmp_path):
    random, text = Random(SEED), (MODELS / f"{kind}.json").read_text()
    [examples] = (MODELS / "examples").glob(f"{kind}.*")

    def use(damaged):
        (tmp_path / "model.json").write_text(damaged)
        model = unwritten.load(tmp_path / "model.json")
        assert str(model) and model.to_dict()
        checked = model.check(examples)
        assert str(checked) and checked.to_html()
        with suppress(unwritten.InputError):
            assert model.export("cpmpy")
        assert str(model.repair(examples, time_limit=1))

    survives(use, (damaged_json(random, text) for _ in range(80 * ROUNDS)))


INSTANCE_FILE = {
    "variables": {
        "shift": {"shape": [2, 2], "axes": ["nurse", "day"], "values": ["off", "E"], "off": "off"},
        "x": {"shape": [2], "min": [1, 0], "max": 9},
        "y": {"min": 0, "max": 1, "real": True},
    },
    "members": {"nurse": ["Ann", "Bo"]},
    "parameters": {
        "cap": 4,
        "most": {"values": [1, 2], "axes": ["nurse"]},
        "edges": [{"a": 0, "kind": "p"}, {"a": 1, "kind": "q"}],
    },
    "groups": {"pair": [[["x", 0], ["shift", 1, 1]]]},
    "given": {"x": [None, 3]},
    "solutions": [{"shift": [["E", "off"], ["off", "E"]], "x": [k, 3], "y": 0.5} for k in (1, 2)],
    "candidates": [{"shift": [["E", "E"], ["?", "N"]], "x": [1, 30], "y": None}],
}
CHALLENGE_FILE = {
    "size": 2,
    "inputData": {"list": [{"nodeA": 0, "nodeB": 1}]},
    "formatTemplate": {"list": [{"low": 1, "high": 2}] * 2, "objective": {"low": 1, "high": 2}},
    "solutions": [{"list": [1, 2], "objective": 2}, {"list": [2, 1], "objective": 2}],
    "tests": [{"list": [1, 1], "objective": 1}],
}


@pytest.mark.parametrize("document", [INSTANCE_FILE, CHALLENGE_FILE], ids=["instance", "challenge"])
def test_instance_files(document, tmp_path):
    random, path = Random(SEED), tmp_path / "instance.json"
    model = unwritten.Model.blank(document)

    def use(damaged):
        path.write_text(damaged)
        found = unwritten.read(path)
        assert str(found) and found.to_dict()
        assert str(model.check(path))
        if random.random() < 0.1:
            unwritten.learn(path, grammar="paper").solve(path, time_limit=1).to_dict()

    survives(use, (damaged_json(random, json.dumps(document)) for _ in range(400 * ROUNDS)))
