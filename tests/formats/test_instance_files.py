"""Instance files and PTHG-21 files: what is read, what is refused, and what is written back."""

import json

import numpy as np
import pytest

from unwritten import limits
from unwritten.errors import InputError
from unwritten.formats.instances.writing import to_document
from unwritten.formats.options import ReadOptions
from unwritten.formats.sources import read
from unwritten.theory import Theory

X = {"x": {"shape": [3], "min": 1, "max": 3}}
FULL = {
    "variables": {
        "shift": {"shape": [2, 2], "axes": ["nurse", "day"], "values": ["off", "E", "Früh"]},
        **X,
    },
    "members": {"nurse": ["Ann", "Bo"]},
    "parameters": {"min staff": 1, "use": [[1, 2], [0, 4]], "rate": 0.5},
    "groups": {"edges": [[["x", 0], ["shift", 1, 0]]]},
    "given": {"shift": [[None, None], ["E", None]], "x": [None, 3, None]},
    "solutions": [{"shift": [["Früh", "off"], ["E", "E"]], "x": [1, 3, 2]}],
    "candidates": [{"shift": [["E", None], ["E", "E"]], "x": [1, 3, 2]}],
}
CHALLENGE = {
    "problemType": "type99",
    "size": 2,
    "inputData": {"list": [{"to": 1, "from": 0}, {"from": 1, "to": 0}], "objective": 7},
    "formatTemplate": {
        "list": [{"low": 1, "high": 2, "type": "dvar"}, {"low": 0, "high": 5, "type": "dvar"}],
        "objective": {"low": 0, "high": 9, "type": "dvar"},
    },
    "solutions": [{"list": [1, 4], "objective": 5}],
    "nonSolutions": [{"list": [4, 1], "objective": 5}],
    "tests": [{"list": [2, 2]}],
}


@pytest.fixture
def opened(tmp_path):
    def open_all(*documents, theory=None):
        paths = [tmp_path / f"{k}.json" for k in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_bytes(
                document if isinstance(document, bytes) else json.dumps(document).encode()
            )
        return read(paths, ReadOptions(), theory)

    return open_all


def test_every_member_is_read(opened):
    [instance] = opened(FULL)
    assert instance.solutions.values[:, 0].tolist() == [2, 0, 1, 1, 1, 3, 2]
    assert np.flatnonzero(~instance.given.open).tolist() == [2, 5]
    assert np.flatnonzero(instance.candidates.open).tolist() == [1]
    assert [group.tolist() for group in instance.groups["edges"]] == [[4, 2]]
    assert instance.parameters["use"].values.tolist() == [[1, 2], [0, 4]]
    assert instance.named["shift"].off == "off"


def test_an_instance_comes_back_as_its_document(opened):
    assert json.loads(json.dumps(to_document(opened(FULL)[0]))) == FULL


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends_read_alike(opened, encoding):
    text = json.dumps(FULL, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert to_document(opened(text.encode(encoding))[0]) == to_document(opened(FULL)[0])


def test_values_outside_the_domain_are_strays_and_never_wrap(opened):
    [instance] = opened(
        {"variables": X, "candidates": [{"x": [257, 2.5, "a"]}, {"x": [1, 2.0, 3]}]}
    )
    assert instance.candidates.strays == {(0, 0): "257", (1, 0): "2.5", (2, 0): "a"}
    assert instance.candidates.values[:, 1].tolist() == [1, 2, 3]


def test_inferred_labels_agree_across_files(opened):
    one, other = opened(
        {"solutions": [{"s": ["N", "off"]}]}, {"solutions": [{"s": ["E", "N", "E"]}]}
    )
    assert one.variables[0].labels == other.variables[0].labels == ("off", "E", "N")
    theory = Theory(one.signature)
    [unseen] = opened({"candidates": [{"s": ["X", "N"]}]}, theory=theory)
    assert unseen.candidates.strays == {(0, 0): "X"}


@pytest.mark.parametrize(
    ("declared", "examples", "real"),
    [
        ({"min": 0.0, "max": 1.0}, [], True),
        ({"min": 0, "max": 1, "real": True}, [], True),
        ({"min": 0, "max": 1}, [0.25, 0.5, 1], True),
        ({"min": 0, "max": 1}, [0.25, 0, 1], False),
        ({}, [0.25, 0, 1], True),
        ({}, [2.0, 0.0], False),
    ],
)
def test_which_variables_are_real(opened, declared, examples, real):
    [instance] = opened({"variables": {"x": declared}, "solutions": [{"x": x} for x in examples]})
    assert instance.variables[0].real is real


def test_listed_numbers_are_written_back_as_numbers(opened):
    [instance] = opened({"variables": {"x": {"values": [1, 2, 8]}}, "solutions": [{"x": [8, 1]}]})
    [written] = instance.origin.write(instance.solutions, ".json")
    assert json.loads(written)["solutions"] == [{"x": [8, 1]}]


def test_the_challenge_format(opened):
    [instance] = opened(CHALLENGE)
    assert {name: p.values.tolist() for name, p in instance.parameters.items()} == {
        "size": 2,
        "list.from": [0, 1],
        "list.to": [1, 0],
        "objective_data": 7,
    }
    assert [end.tolist() for end in instance.domains] == [[1, 0, 0], [2, 5, 9]]
    assert instance.non_solutions.strays == {(0, 0): "4"}
    assert instance.candidates.open[:, 0].tolist() == [False, False, True]
    [written] = instance.origin.write(instance.solutions, ".json")
    assert json.loads(written) == CHALLENGE | {"nonSolutions": [], "tests": []}


def test_an_empty_table_has_the_columns_of_other_files(opened):
    _, empty = opened(CHALLENGE, CHALLENGE | {"inputData": {"list": []}})
    assert empty.parameters["list.from"].shape == (0,)


def test_examples_past_one_batch(opened):
    rows = np.random.default_rng(0).integers(1, 4, (1300, 3))
    [instance] = opened({"variables": X, "solutions": [{"x": row} for row in rows.tolist()]})
    assert np.array_equal(instance.solutions.values, rows.T)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (b'{\n  "variables": {,}\n}', "line 2, column 17"),
        (b'{"variables": {', "ends too early"),
        (b"", "is empty"),
        (b"[1]", "one JSON object"),
        (b'{"a": ' + b"[" * 100_000, "nested too deeply"),
        ({}, "neither"),
        ({"variables": X, "solution": []}, 'Did you mean "solutions"'),
        ({"variables": {"x": {"shape": [3]}}}, 'needs "min" and "max"'),
        ({"variables": {"x": {"min": 3, "max": 1}}}, '"min" is above "max"'),
        ({"variables": {"x": {"shape": [3], "lo": 1}}}, "unknown field lo"),
        ({"variables": {"x": {"shape": [limits.INSTANCE_CELLS, 2]}}}, "more than 5,000,000"),
        ({"variables": {"x": {"min": 0, "max": 2**60}}}, "too large to be exact"),
        ({"variables": X, "solutions": [{"x": [1, 2, 10**30]}]}, r"solutions\[0\].x holds a whole"),
        (
            {"variables": X, "solutions": [{"x": [1, 2, 3]}, {"x": [1]}]},
            r"solutions\[1\].x has the",
        ),
        ({"variables": X, "solutions": [{"y": [1, 2, 3]}]}, "lacks the variable x"),
        ({"solutions": [{"x": [[1, 2], [1], [1, 2]]}]}, r"x\[1\] is a list of 1"),
        ({"variables": X, "given": {"x": [None, 9, None]}}, r"x\[1\] is given as 9"),
        ({"variables": X, "given": {"y": 1}}, "no variable y"),
        ({"variables": X, "groups": {"g": [[["x", 3]]]}}, r"g\[0\].*names no cell"),
        ({"variables": X, "groups": {"g": [[]]}}, "names no cell"),
        ({"variables": X, "parameters": {"w": [1, None]}}, "parameter w holds null"),
        ({"variables": X, "parameters": {"t": [{"a": 1}, {"b": 1}]}}, "row 0 lacks b"),
        ({"formatTemplate": {"x": [{"low": 1}]}}, '"low" and "high"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_place(opened, document, message):
    with pytest.raises(InputError, match=message) as caught:
        opened(document)
    assert "0.json" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (b'{"solutions": [[1]],\n "solutions": [[2]]}', 'line 2, column 2: the key "solutions"'),
        (b'{"solutions": [{"x": 1, "y": "}", "x" : 2}]}', 'line 1, column 35: the key "x"'),
        (rb'{"solutions": [[1]], "parameters": {"a": {"b": 1}, "\u0061": 2}}', 'the key "a"'),
    ],
)
def test_a_key_that_stands_twice_is_refused(opened, text, place):
    with pytest.raises(InputError, match=f"{place} stands twice"):
        opened(text)


def test_text_that_looks_like_keys_is_none(opened):
    labels = ['"x": {', "x", "\\", "}"]
    [instance] = opened({"solutions": [{"x": labels}, {"x": labels}], "note": {"x": "x"}})
    assert set(instance.variables[0].labels) == set(labels)


def test_a_slip_among_numbers_is_refused(opened):
    with pytest.raises(InputError, match='x holds "2x" among numbers'):
        opened({"solutions": [[1, 2, 3], [3, "2x", 1]]})
    for rows in ([[1, 2, 3, "off"]], [[1, 2, 3, "X"], ["X", "X", 1, 2]]):
        [meant] = opened({"solutions": rows})
        assert len(meant.variables[0].labels) == 4
