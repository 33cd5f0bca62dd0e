"""Imports run one way through the rooms, and quick commands load nothing heavy."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import unwritten

PACKAGE = Path(unwritten.__file__).parent
ORDER = [
    {"errors", "limits"},
    {"language"},
    {"data"},
    {"theory"},
    {"evaluation"},
    {"formats"},
    {"solving"},
    {"learning"},
    {"export", "report"},
    {"api"},
    {"classifier", "demo", "__init__"},
    {"cli"},
    {"__main__"},
]
RANK = {room: rank for rank, rooms in enumerate(ORDER) for room in rooms}


def rooms_imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, room, *_ in (f"{name}.".split(".") for name in names):
            if package == "unwritten":
                yield room if room in RANK else "__init__"


def test_each_room_imports_only_those_before_it():
    backward = []
    for path in PACKAGE.rglob("*.py"):
        room = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        backward += [
            f"{path.relative_to(PACKAGE)} imports {other}"
            for other in rooms_imported(path)
            if other != room and RANK[other] >= RANK[room]
        ]
    assert backward == []


def loaded_by(*arguments):
    program = (
        "import sys; from unwritten.cli import run; status = run(sys.argv[1:]); "
        "print(status, *sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True
    )
    status, *modules = done.stdout.decode().splitlines()[-1].split()
    return int(status), set(modules)


def test_help_needs_no_numpy():
    status, modules = loaded_by("--help")
    assert status == 0
    assert not modules & {"numpy", "msgspec", "rich"}


def test_check_imports_no_solver(tmp_path):
    (tmp_path / "roster.csv").write_text("nurse,Mon,Tue,Wed\nAnn,E,N,E\nBo,N,,E\n")
    [roster] = unwritten.read(tmp_path / "roster.csv")
    rule = 'all(shift[n, 0] == "E" for n in indices(shift))'
    unwritten.Model.blank(roster).add(rule).save(tmp_path / "model.json")
    status, modules = loaded_by("check", tmp_path / "model.json", tmp_path / "roster.csv")
    assert status == 1
    heavy = {
        "cpmpy",
        "ortools",
        "scipy",
        "z3",
        "openpyxl",
        "pandas",
        "sklearn",
        "rich",
        "lxml",
        "chardet",
    }
    assert not modules & {*heavy, "unwritten.solving", "unwritten.learning"}


@pytest.mark.parametrize("name", unwritten.__all__)
def test_public_names_exist_and_are_declared_to_type_checkers(name):
    assert getattr(unwritten, name).__name__ == name
    assert f"import {name} as {name}\n" in (PACKAGE / "__init__.py").read_text()


def test_no_modules_of_formats_import_each_other_in_a_circle():
    """An import inside a function counts too."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in (PACKAGE / "formats").rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    needs = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                needs[name] |= {node.module, *(f"{node.module}.{a.name}" for a in node.names)}
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert set(order) >= paths.keys()
    rooms = [f"unwritten.formats.sheets.{room}" for room in ("calendar", "read", "write")]
    backward = [
        (name, other)
        for k, room in enumerate(rooms)
        for name in paths
        for other in needs[name]
        if name.startswith(f"{room}.") and other.startswith(tuple(rooms[k + 1 :]) or "-")
    ]
    assert backward == []
