"""Models that were saved in format 1 go on opening and meaning the same. Never rewrite them."""

from pathlib import Path

import pytest

import unwritten

SAVED = Path(__file__).with_name("format1")

# For each example, the rules that it breaks. None stands for a score below the threshold.
BROKEN = {
    "rules": [set(), {1, 3}],
    "groups": [set(), {1}],
    "roster": [{2}],
    "league": [{1}],
    "program": [set(), {None}, {None}],
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_saved_model(kind, tmp_path):
    model = unwritten.load(SAVED / f"{kind}.json")
    [examples] = (SAVED / "examples").glob(f"{kind}.*")
    found = [{v.rule and v.rule.number for v in e.violations} for e in model.check(examples)]
    assert found == BROKEN[kind]
    model.save(tmp_path / "again.json")
    assert unwritten.load(tmp_path / "again.json") == model
