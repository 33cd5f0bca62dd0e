"""Run the real tools on exported text, and bring their answers back as columns of cells."""

import json
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from unwritten.export import export
from unwritten.formats.dzn.names import identifiers

needs_minizinc = pytest.mark.skipif(
    shutil.which("minizinc") is None, reason="MiniZinc is not installed (Debian: minizinc)"
)


def by_minizinc(theory, instance, folder, every=True, seconds=60):
    """Every solution, or the best one."""
    (folder / "model.mzn").write_text(export(theory, "minizinc"), encoding="utf-8")
    (folder / "data.dzn").write_text(export(theory, "dzn", instance), encoding="utf-8")
    command = ["minizinc", "--solver", "gecode", "--output-mode", "json", "model.mzn", "data.dzn"]
    command += ["--time-limit", str(seconds * 1000), *["--all-solutions"] * every]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    names = identifiers(theory.signature)

    def cells(variable, answer):
        values = np.ravel(answer[names.symbol(variable.name)]).tolist()
        labels = [names.label(variable.name, text) for text in variable.labels or ()]
        return [labels.index(value["e"]) for value in values] if labels else values

    answers = map(json.loads, done.stdout.split("\n----------\n")[:-1])
    return [tuple(c for v in instance.variables for c in cells(v, answer)) for answer in answers]


def by_cpmpy(theory, instance, folder=None, every=True, seconds=60):
    text = export(theory, "cpmpy", instance)
    assert "import unwritten" not in text and "from unwritten" not in text
    module = {"__name__": "__main__"}
    exec(text[: text.rindex("\n    if model.solve():")], module)
    model, variables, found = module["model"], module["variables"], []

    def note():
        values = (np.ravel(variables[v.name].value()) for v in instance.variables)
        found.append(tuple(np.concatenate(list(values)).tolist()))

    if every:
        model.solveAll("ortools", display=note, num_workers=1)
    elif model.solve(time_limit=seconds):
        note()
    return found


def by_z3(theory, instance, folder=None, every=True, seconds=60):
    import z3

    solver = z3.Optimize() if theory.preferences else z3.Solver()
    solver.set(timeout=seconds * 1000)
    text = export(theory, "smtlib", instance)
    # The choice of tactic would outlast this call. `by_z3_command` runs the text whole.
    solver.from_string(re.sub(r"\(set-option :tactic.*|\(check-sat\)|\(get-model\)", "", text))
    declared = [line for line in text.splitlines() if line.startswith("(declare-const ")]
    cells = []
    for line in declared:
        name, sort = line.removeprefix("(declare-const ").split(")")[0].rsplit(" ", 1)
        cells.append((z3.Int if sort == "Int" else z3.Real)(name.strip("|")))
    found = []
    while (every or not found) and solver.check() == z3.sat:
        model = solver.model()
        values = [model.eval(cell, model_completion=True) for cell in cells]
        found.append(tuple(v.as_long() if v.is_int() else _float(v) for v in values))
        solver.add(z3.Or([cell != value for cell, value in zip(cells, values, strict=True)]))
    return found


def by_z3_command(theory, instance, folder, every=False, seconds=60):
    """One solution in whole numbers."""
    text = export(theory, "smtlib", instance)
    (folder / "model.smt2").write_text(text, encoding="utf-8")
    command = [Path(sysconfig.get_path("scripts"), "z3"), f"-T:{seconds}", "model.smt2"]
    answer = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout
    if not answer.startswith("sat"):
        return []
    values = dict(re.findall(r"\(define-fun (.*) \(\) Int\s+\(?(-? ?\d+)\)", answer))
    names = re.findall(r"^\(declare-const (.*?) Int\)", text, re.MULTILINE)
    return [tuple(int(values[name].replace(" ", "")) for name in names)]


def _float(value):
    import z3

    return float((value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction())


TOOLS = [pytest.param(by_minizinc, marks=needs_minizinc), by_cpmpy, by_z3]
