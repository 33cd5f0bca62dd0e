"""What an earlier release let a user add still opens."""

import json

import unwritten


def test_a_saved_rule_may_index_by_a_comparison(tmp_path):
    symbols = [
        {"name": "x", "kind": "variable", "axes": [None]},
        {"name": "w", "kind": "parameter", "axes": [None]},
    ]
    path = tmp_path / "model.json"
    rules = [{"text": "w[x[0] > 1] >= 2"}]
    path.write_text(json.dumps({"unwritten": 1, "rules": rules, "symbols": symbols}))
    instance = tmp_path / "instance.json"
    variables, examples = {"x": {"shape": [1], "min": 0, "max": 3}}, [{"x": [0]}, {"x": [2]}]
    stated = {"variables": variables, "parameters": {"w": [1, 5]}, "candidates": examples}
    instance.write_text(json.dumps(stated))
    assert [verdict.valid for verdict in unwritten.load(path).check(instance)] == [False, True]
