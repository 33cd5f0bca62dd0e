import random
import subprocess

import numpy as np
import pytest

import unwritten
from tests.export.tools import needs_minizinc
from unwritten import limits
from unwritten.cli import run
from unwritten.data.examples import Examples
from unwritten.errors import InputError, TooLargeError
from unwritten.formats.dzn.reading import read_dzn
from unwritten.formats.dzn.syntax import parse

DATA = """% A party.
n = 3; COLOUR = {red, 'sea green', blue};
capacity = [6, 8, 12,];  /* seats */
rate = 2.5e-1;
distance = array2d(1..2, 1..n, [1, -2, 0x3, 4, 5, 6]);
friends = [{1, 3}, {}, 2..3];
"""
SOLUTION = """hosts = 1..2;
visit =
[| 1, 2
 | 3, 1
 |];
paint = array1d(0..1, [blue, 'sea green']);
used = [true, false];
_objective = 7;
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def party(tmp_path):
    files = {
        "instance.dzn": DATA,
        "solutions/S10 sol.dzn": SOLUTION.replace("1..2", "{3}"),
        "solutions/S2 sol.dzn": SOLUTION,
        "solutions/S3 sol.dzn": "% ERROR: withdrawn\n" + SOLUTION,
        "non solutions/N1 non_sol.dzn": SOLUTION.replace("3, 1", "1, 1"),
    }
    return write(tmp_path / "models" / "M1" / "instances" / "I1 small", files)


def test_a_folder_is_one_instance(party):
    [instance] = read_dzn([party], None)
    assert {name: p.values.tolist() for name, p in instance.parameters.items()} == {
        "n": 3,
        "capacity": [6, 8, 12],
        "rate": 0.25,
        "distance": [[1, -2, 3], [4, 5, 6]],
        "friends": [[1, 0, 1], [0, 0, 0], [0, 1, 1]],
    }
    first = instance.tensors(instance.solutions.values[:, 0])
    assert {name: values.tolist() for name, values in first.items()} == {
        "hosts": [1, 1, 0],
        "visit": [[1, 2], [3, 1]],
        "paint": ["blue", "sea green"],
        "used": [1, 0],
        "objective": 7,
    }
    assert instance.named["paint"].labels == ("red", "sea green", "blue")
    assert instance.solutions.names == ("solutions/S2 sol.dzn", "solutions/S10 sol.dzn")
    assert len(instance.non_solutions) == 1
    assert "S3 sol.dzn is marked as an error" in instance.notes[0]


def test_every_way_to_name_the_instance_reads_its_data(party, tmp_path):
    files = sorted((party / "solutions").iterdir())
    for sources in ([tmp_path], [party / "instance.dzn"], [party / "solutions"], files):
        [instance] = read_dzn(sources, None)
        assert len(instance.solutions) == 2 and instance.parameters["n"].values == 3


def test_answers_are_written_as_the_examples_were(party):
    [instance] = read_dzn([party], None)
    [text] = instance.origin.write(Examples(instance.solutions.values[:, :1]), ".dzn")
    [ours], [theirs] = parse(text.decode(), "out"), parse(SOLUTION.replace("1..2", "{1,2}"), "in")
    assert {n: a.value for n, a in ours.items()} == {n: a.value for n, a in theirs.items()}


def test_check_names_the_file_and_no_output_replaces_one(party, tmp_path, capsys):
    model = unwritten.Model.blank(party).add("alldifferent(visit[1, j] for j in columns(visit))")
    verdicts = model.check(party)
    assert [v.valid for v in verdicts] == [True, True, False]
    assert verdicts[2].name.endswith("non solutions/N1 non_sol.dzn")
    model.save(tmp_path / "model.json")
    command = ["export", tmp_path / "model.json", "--to", "dzn", "--instance", party, "-o"]
    assert run([*map(str, command), str(party / "instance.dzn")]) == 2
    assert "is also an input" in capsys.readouterr().err
    assert (party / "instance.dzn").read_text() == DATA


def test_a_lone_file_holds_an_example_or_cells_to_fill_in(tmp_path):
    blank = unwritten.Model.blank({"parameters": {"most": 3}, "solutions": [{"x": [1, 2]}]})
    model = blank.add("sum(x[i] for i in indices(x)) == most")
    draft = "most = 9; x_lowest = 0; x_highest = 4;\nx = [_, 1, _];"
    write(tmp_path, {"full.dzn": "most = 4; x = [1, 3]", "draft.dzn": draft})
    assert model.check(tmp_path / "full.dzn").valid
    model.solve(tmp_path / "draft.dzn").save(tmp_path / "out.dzn")
    assert (tmp_path / "out.dzn").read_text().endswith("x_highest = 4;\nx = [4, 1, 4];\n")
    assert model.check(tmp_path / "out.dzn").valid
    write(tmp_path, {"bare.dzn": "most = 4;"})
    with pytest.raises(InputError, match=r"does not say what shape x has.*x = \[_, _, _\]"):
        model.solve(tmp_path / "bare.dzn")


@needs_minizinc
def test_what_minizinc_prints_for_an_export_can_be_checked(tmp_path):
    shift = {"shape": [2, 2], "axes": ["nurse", "day"], "values": ["off", "in", "N 1"]}
    ward = {"variables": {"the shift": shift}, "parameters": {"most.days": [1, 0]}}
    rule = 'all(count(`the shift`[n, d] != "off" for d in day) <= most.days[n] for n in nurse)'
    model = unwritten.Model.blank(ward).add(rule)
    write(tmp_path, {"m.mzn": model.export("minizinc"), "d.dzn": model.export("dzn", ward)})
    command = ["minizinc", "--solver", "gecode", "-a", "m.mzn", "d.dzn", "-o", "out.dzn"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert [v.valid for v in model.check(tmp_path / "out.dzn", data=tmp_path / "d.dzn")] == [
        True
    ] * 5


@pytest.mark.parametrize(
    ("text", "entries", "shape", "firsts"),
    [
        ("[0: 5, 1: 6]", [5, 6], (2,), (0,)),
        ("[| A: B:\n | 2: 1, 2\n | 3: 3, 4\n |]", [1, 2, 3, 4], (2, 2), (2, 1)),
        ("[|1,2,|3,4,|]", [1, 2, 3, 4], (2, 2), (1, 1)),
        ("[||]", [], (0, 0), (1, 1)),
        ("array3d(1..1, ROWS, 0..1, [1, 2, 3, 4])", [1, 2, 3, 4], (1, 2, 2), (1, 1, 0)),
        ('["a \\"b\\" %c", <>, Node(3), 007]', ['a "b" %c', None, "Node(3)", 7], (4,), (1,)),
        ("1..2 union {5}", [(1, 2, 5)], (), ()),
    ],
)
def test_the_forms_that_minizinc_writes(text, entries, shape, firsts):
    assert parse(f"x = {text};", "f")[0]["x"].value == (entries, shape, firsts)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n = 3\nm = 4;", "line 2: Expected ';' after the value of n, and found 'm'"),
        ("n = 3;\r\n\r\nn = 4;", "line 3: n is given a value for the second time"),
        ("x =\n[| 1, 2\n | 3 |];", "line 3: This row has 1 values, and those above 2"),
        ("x = array2d(1..2, 1..2, [1]);", "line 1: The index sets are 2 x 2, for 1 values"),
        ("x = array2d(A, B, [1]);", "line 1: The index set A is not in this file"),
        ("\nx = [1, 2", "line 2: Expected ',' or ']', and found the end of the file"),
        ("x = 2 * 3;", "line 1: .* write the result of a calculation"),
        ("int: n = 3;", "line 1: 'int' belongs in a model"),
        ("n = 1; /* open\n\n", r"line 1: The /\* here is never closed"),
        ("x = 99999999999999999999;", "line 1: 9+ is too large to be exact"),
        ("=====UNSATISFIABLE=====", "line 1: The solver gave no solution: UNSATISFIABLE"),
        (
            "x = [1];\n----------\nx = [1, 2];",
            r"line 3: x has the shape \[2\], but \[1\] in .*line 1",
        ),
        ("x = [{1}, 2];", "line 1: x mixes sets with other kinds of value"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(text, message, tmp_path):
    (tmp_path / "bad.dzn").write_bytes(text.encode())
    with pytest.raises(InputError, match=rf"bad\.dzn, {message}"):
        read_dzn([tmp_path / "bad.dzn"], None)


def test_an_example_that_lacks_a_variable_is_named(party):
    write(party, {"solutions/S4.dzn": SOLUTION.replace("used", "% used")})
    with pytest.raises(InputError, match=r"S4\.dzn lacks the variable used"):
        read_dzn([party], None)


@pytest.mark.parametrize("text", ["s = 1..9000000000000;", "s = [{1}, {9000000000000}];"])
def test_a_short_file_cannot_ask_for_much_memory(text, tmp_path):
    with pytest.raises(TooLargeError, match="line 1"):
        read_dzn([write(tmp_path, {"big.dzn": text}) / "big.dzn"], None)


def test_values_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "DZN_VALUES", 100)
    with pytest.raises(TooLargeError, match="more than 100 values"):
        parse(f"x = {list(range(200))};", "f")


def test_damaged_files_are_read_or_refused_clearly(party):
    pieces = [*"[]|{}(),;:=_'\"%-.\n\0é", "..", "[|", "|]", "<>", "array2d", "1e999", "true", "n"]
    pieces += ["union", "COLOUR", "0.5", "----------", "visit_lowest = ", "[]", "[[[[" * 500]
    generator, outcomes = random.Random(0), set()
    signature = read_dzn([party], None)[0].signature
    for _ in range(400):
        name, whole = generator.choice([("instance.dzn", DATA), ("solutions/S2 sol.dzn", SOLUTION)])
        text = whole
        for _ in range(generator.randint(1, 2)):
            at = generator.randrange(len(text))
            text = (
                text[:at] + generator.choice([*pieces, ""]) + text[at + generator.randint(0, 3) :]
            )
        write(party, {name: text})
        try:
            [instance] = read_dzn([party], generator.choice([None, signature]))
            low, high = instance.domains
            assert np.all(
                (low <= instance.solutions.values.T) & (high >= instance.solutions.values.T)
            )
            outcomes.add("read")
        except InputError as error:
            assert str(party) in str(error)
            outcomes.add("refused")
        write(party, {name: whole})
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("in_all", [True, False])
def test_the_objective_in_a_comment(tmp_path, in_all):
    files = {
        "instance.dzn": "n = 2;",
        "solutions/1.dzn": "x = [1, 2];\n% _objective = 5;\n",
        "solutions/2.dzn": "x = [2, 2];\n" + "% _objective = -6;\n" * in_all,
        "non solutions/1.dzn": "x = [1, 1];\n",
    }
    [instance] = read_dzn([write(tmp_path, files)], None)
    assert instance.solutions.values[2:].tolist() == [[5, -6]] * in_all
    assert (instance.non_solutions.open is not None) == in_all
