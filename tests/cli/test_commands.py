"""Each command and option, as a user types it."""

import json
import shutil
from pathlib import Path

import pytest

import unwritten
from tests.conftest import QUEENS
from unwritten.cli import unwritten as group

pytestmark = pytest.mark.usefixtures("queens")


def write(name, **document):
    Path(name).write_text(json.dumps(document))


def board(size, name="board.json", **more):
    write(name, variables={"queen": {"shape": [size], "min": 1, "max": size}}, **more)


def answers(name):
    return [solution["queen"] for solution in json.loads(Path(name).read_text())["solutions"]]


def peaceful(queens):
    return all(len({q + s * r for r, q in enumerate(queens)}) == len(queens) for s in (-1, 0, 1))


def texts(done):
    return [rule["text"] for rule in done.json["rules"]]


@pytest.mark.parametrize("name", group.commands)
def test_each_command_has_its_own_help(command, name):
    summary = group.commands[name].callback.__doc__.split()[:4]
    assert " ".join(summary) in command(f"{name} --help").out
    assert f"\n  {name} " in command("-h").out


def test_version(command):
    assert command("--version").out == f"unwritten, version {unwritten.__version__}\n"


@pytest.mark.parametrize("line", ["", "lern", "learn", "learn 5.json --grammar mine", "show"])
def test_wrong_usage(command, line):
    done = command(line, exits=2)
    assert "Usage:" in done.err and not done.out


def test_learn_prints_what_show_prints_and_nothing_else(command):
    learned = command("learn 5.json 7.json 8.json -o learned.json")
    assert "held in" in learned.out and "from 30 examples in 3 instances" in learned.out
    assert learned.err == ""
    assert command("show learned.json").out == learned.out
    command("solve learned.json 20.json -o out.json")
    assert peaceful(*answers("out.json"))


def test_the_same_input_gives_the_same_model_however_often_it_is_named(command):
    command("learn 5.json 7.json --seed 3 -o a.json")
    command("learn 5.json 7.json ./5.json --seed 3 -o b.json")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_an_instance_without_solutions_among_others(command):
    assert command("learn 5.json 20.json 7.json").out == command("learn 5.json 7.json").out
    assert "20.json holds no example" in command("check model.json 5.json 20.json").err


def test_the_papers_grammar_has_no_diagonals(command):
    assert texts(command("learn 5.json 7.json 8.json --grammar paper --json")) == QUEENS[:1]


def test_tolerate_learns_past_a_wrong_example_and_names_it(command):
    document = json.loads(Path("8.json").read_text())
    document["solutions"].append({"queen": [1, 1, 1, 2, 2, 2, 3, 3]})
    write("8.json", **document)
    command("learn 5.json 7.json 8.json -o strict.json")
    command("check strict.json 8.json")
    done = command("learn 5.json 7.json 8.json --tolerate 0.1 --json")
    assert [verdict["name"] for verdict in done.json["wrong"]] == ["8.json, solution 11"]
    assert "queen[0] = 1" in done.err


def test_learn_says_what_it_could_not_use(command):
    board(4, solutions=[{"queen": [2, 4, None, 3], "cost": 1}], parameters={"cap": 3})
    notes = command("learn 5.json board.json").err
    assert "board.json has 1 open cell" in notes and "cap, which 5.json lacks" in notes
    assert 'cost is not among the "variables"' in notes


def test_learn_names_a_non_solution_that_it_accepts(command):
    board(5, solutions=answers("5.json"), non_solutions=answers("5.json")[:1])
    assert "board.json, non-solution 1" in command("learn board.json").err


def test_show_json(command):
    done = command("show model.json --json")
    assert (texts(done), done.json["preferences"]) == (QUEENS, [])


def test_usual_sentences_take_a_line_each_unless_all_is_asked_for(command):
    usual = [f"queen[0] <= {k}" for k in range(30, 50)]
    write("a.json", **json.loads(Path("model.json").read_text()), usual=usual)
    brief = command("show a.json").out
    assert "U16  " in brief and "and 4 more" in brief and usual[0] not in brief
    assert usual[-1] in command("show a.json --all").out


def test_check_goes_through_files_and_roles_in_order(command):
    good, bad = [2, 4, 1, 3], [1, 3, 1, 4]
    board(4, candidates=[good], non_solutions=[bad], solutions=[good, good])
    examples = command("check model.json board.json draft.json --json", exits=1).json["examples"]
    assert [example["valid"] for example in examples] == [True, True, False, True, True, False]
    first = examples[2]["violations"][0]
    assert (first["rule"], [cell["index"] for cell in first["cells"]]) == (QUEENS[0], [[0], [2]])
    assert (examples[0]["violations"], examples[0]["score"]) == ([], 0)


def test_check_names_the_rule_the_cells_and_the_values(command):
    out = command("check model.json draft.json", exits=1).out
    assert "Rule 1: " in out and "queen[1] = 4; queen[5] = 4" in out and "1 of 2 are valid" in out


def test_a_stray_value_and_a_changed_given_are_violations(command):
    board(4, given={"queen": [2, None, None, None]}, candidates=[[2, 4, 1, 9], [3, 1, 4, 2]])
    examples = command("check model.json board.json --json", exits=1).json["examples"]
    assert [[v["kind"] for v in e["violations"]] for e in examples] == [["domain"], ["given"]]


def test_a_long_check_is_cut_short_unless_all_is_asked_for(command):
    board(4, candidates=[[1, 1, 1, 1]] * 100)
    assert "60 are not listed" in command("check model.json board.json", exits=1).out
    assert "candidate 100:" in command("check model.json board.json --all", exits=1).out


def test_solve_keeps_the_file_and_its_given_cells(command):
    board(8, given={"queen": [None, None, 5, *[None] * 5]}, candidates=[[1] * 8], author="me")
    done = command("solve model.json board.json -o out.json --json")
    [queens], written = answers("out.json"), json.loads(Path("out.json").read_text())
    assert peaceful(queens) and queens[2] == 5
    assert (written["author"], written["candidates"]) == ("me", [])
    assert (done.json["solutions"], done.json["files"]) == ([{"queen": queens}], ["out.json"])


def test_solutions_differ_and_a_seed_repeats_them(command):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        command(f"solve model.json 20.json -n 3 --seed {seed} -o {name}.json")
    found = answers("a.json")
    assert found == answers("b.json") != answers("c.json")
    assert all(map(peaceful, found))
    assert all(sum(map(int.__ne__, found[k], found[k - 1])) >= 10 for k in range(3))


def test_no_solution_is_not_a_timeout(command):
    board(3)
    assert "There is no solution" in command("solve model.json board.json -o a.json", exits=1).out
    late = command("solve model.json 20.json --time-limit 1e-6 -o a.json --json", exits=3)
    assert late.json["status"] == "timeout"
    assert not Path("a.json").exists()


def test_relax_writes_what_breaks_least_and_still_fails(command):
    board(3)
    done = command("solve model.json board.json --relax -o out.json --json", exits=1)
    assert len(done.json["breaches"]) == 1 and len(answers("out.json")) == 1


@pytest.mark.parametrize(("aim", "best"), [("minimize", 3), ("maximize", 9)])
def test_an_objective(command, aim, best):
    write("a.json", variables={"x": {"shape": 2, "min": 1, "max": 5}, "t": {"min": 0, "max": 99}})
    unwritten.Model.blank("a.json").add("t == x[0] + x[1]", "x[0] != x[1]").save("m.json")
    assert command(f"solve m.json a.json --{aim} t --json").json["solutions"][0]["t"] == best


def test_repair_changes_as_little_as_it_can(command):
    done = command("repair model.json draft.json -o out.json --json")
    assert [(c["before"], c["after"]) for c in done.json["changes"]] == [(4, 5)]
    assert answers("out.json") == [[2, 4, 6, 1, 3, 5]] * 2


def test_read(command):
    assert "10 solutions" in command("read 5.json").out
    [instance] = command("read 5.json --json").json["instances"]
    assert [s["queen"] for s in instance["solutions"]] == answers("5.json")


def test_whole_numbers_may_be_written_with_a_point(command):
    board(4, solutions=[[2, 4, 1, 3]], groups={"ends": [[["queen", 0], ["queen", 3]]]})
    clean = command("read board.json --json").out
    write("board.json", **json.loads(Path("board.json").read_text(), parse_int=float))
    assert command("read board.json --json").out == clean


def test_evaluate_by_instance_and_by_fold(command):
    board(4, solutions=[[2, 4, 1, 3]], non_solutions=[[1, 2, 3, 4], [2, 2, 4, 1]])
    result = command("evaluate 7.json 8.json 5.json board.json --json").json
    assert (result["recall"], result["rejection"], len(result["trials"])) == (1, 1, 4)
    assert "part 2 of 2" in command("evaluate 8.json --folds 2").out


def test_slow_trials_go_to_other_processes_with_the_same_result(command, monkeypatch):
    here = command("evaluate 5.json --folds 3").out
    monkeypatch.setattr("unwritten.cli.workers._WORTH_SECONDS", 0)
    assert command("evaluate 5.json --folds 3").out == here


def test_evaluate_against_a_model_of_the_users(command):
    Path("true.py").write_text(
        "import cpmpy as cp\n"
        "def rooks(instance):\n"
        "    x = cp.intvar(1, instance.size, shape=instance.size)\n"
        "    return cp.Model(cp.AllDifferent(x)), {'queen': x}\n"
    )
    result = command("evaluate 7.json 8.json --against true.py:rooks --samples 10 --json").json
    assert result["sampled_precision"] == 1 and result["sampled_recall"] < 0.5
    assert "no function" in command("evaluate 7.json 8.json --against true.py", exits=2).err


@pytest.mark.parametrize("target", ["minizinc", "cpmpy", "dzn", "smtlib"])
def test_export_prints_what_it_would_write(command, target):
    line = f"export model.json --to {target}"
    if target in ("dzn", "smtlib"):
        assert "--instance" in command(line, exits=2).err
        line += " --instance 20.json"
    command(f"{line} -o out")
    assert command(line).out == Path("out").read_text() != ""


@pytest.mark.parametrize(
    "line",
    ["learn 5.json", "show model.json", "check model.json 5.json", "solve model.json 5.json"],
)
def test_html(command, line):
    command(f"{line} --html page.html")
    assert "queen" in Path("page.html").read_text(encoding="utf-8")


def test_edit_counts_rules_as_they_stood_before_it(command):
    done = command("edit model.json --drop 1,3 --add 'queen[0] <= 2' -o a.json --json")
    assert texts(done) == [QUEENS[1], "queen[0] <= 2"]
    assert texts(command("edit a.json --bound 2=4 -o b.json --json"))[1] == "queen[0] <= 4"
    command("edit b.json --prefer 'queen[1]' 2 -o c.json")
    [preference] = command("edit c.json --weight P1=-3 -o d.json --json").json["preferences"]
    assert (preference["text"], preference["weight"]) == ("queen[1]", -3)


def test_keep_holds_on_to_what_the_user_settled(command):
    learned = texts(command("learn 5.json 7.json 8.json -o a.json --json"))
    command("edit a.json --drop 2 --confirm 3 --add 'queen[0] + queen[1] <= 40' -o b.json")
    rules = command("learn 5.json 7.json 8.json --keep b.json --json").json["rules"]
    status = {rule["text"]: rule["status"] for rule in rules}
    assert learned[1] not in status
    assert (status[learned[2]], status["queen[0] + queen[1] <= 40"]) == ("confirmed", "added")


def test_names_that_python_would_not_take(command):
    rows = [[a, b, a * b % 7] for a in range(1, 6) for b in range(1, 6)]
    solutions = [{"lambda": row, "sum": sum(row), "min staff": min(row)} for row in rows]
    write("odd.json", solutions=solutions, parameters={"in": 30})
    command("learn odd.json -o a.json")
    command("edit a.json --add '`min staff` + lambda[0] + sum <= `in`' -o b.json")
    command("solve b.json odd.json -o out.json")
    [found] = json.loads(Path("out.json").read_text())["solutions"]
    assert (found["sum"], found["min staff"]) == (sum(found["lambda"]), min(found["lambda"]))


def test_a_name_cannot_steer_the_terminal(command):
    write("a.json", solutions=[{"x\x1b[2J": 1}])
    assert "x\\x1b[2J" in command("read a.json").out


@pytest.fixture
def ward():
    Path("ward.csv").write_text("nurse,Mon,Tue,Wed\nAnn,E,?,E\nBo,N,?,\nCy,,E,N\n")
    Path("staff.csv").write_text("nurse,nights\nCy,3\nAnn,0\nBo,1\n")
    unwritten.Model.blank("ward.csv", data="staff.csv").add(
        "all(count(shift[n, d] == v for n in nurse) == 1 for d in day for v in values(shift))",
        'all(count(shift[n, d] == "N" for d in day) <= nights[n] for n in nurse)',
    ).save("ward.json")


def test_a_side_table_is_needed_again_and_matched_by_name(command, ward):
    assert "--data" in command("check ward.json ward.csv", exits=2).err
    assert "skipped" in command("check ward.json ward.csv --data staff.csv").out
    assert "Given: " in command("solve ward.json ward.csv --data staff.csv", exits=1).out


def test_fresh_sheets_are_numbered_and_read_back(command, ward):
    command("solve ward.json ward.csv --data staff.csv --fresh -n 2 -o out.csv")
    assert Path("out-1.csv").read_text() != Path("out-2.csv").read_text()
    assert "2 of 2" in command("check ward.json out-1.csv out-2.csv --data staff.csv").out


def test_a_numbered_output_does_not_replace_an_input(command, ward):
    before = Path(shutil.copy("ward.csv", "out-2.csv")).read_text()
    command("solve ward.json out-2.csv --data staff.csv --fresh -n 2 -o out.csv", exits=2)
    assert Path("out-2.csv").read_text() == before and not Path("out-1.csv").exists()


def test_a_label_makes_each_row_an_example(command):
    rows = [f"{w},{'pass' if w > 20 else 'fail'}" for w in range(41)]
    Path("parts.csv").write_text("\n".join(["width,result", *rows]).replace("\n1,", "\n1.5,"))
    Path("new.csv").write_text("width\n3\n90\n")
    learned = command("learn parts.csv --label result=pass -o parts.json --json").json
    assert {"text", "weight"} <= learned["preferences"][0].keys()
    examples = command("check parts.json new.csv --json", exits=1).json["examples"]
    assert [example["valid"] for example in examples] == [False, True]
