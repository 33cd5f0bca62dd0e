"""The examples in the README and the manual run, and print what the pages say that they print.

A page's blocks run in order, in a folder with `examples/` and, if the page says `unwritten demo`,
the demo's files. A block marked `name=FILE` is written to that file. A command must exit with 0,
or with the N of a trailing `# exits N`.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_line(command, line):
    """What one line of shell prints, or None if it is not for a test to run."""
    exits = int(found[1]) if (found := re.search(r"# exits (\d+)", line)) else 0
    if line.startswith("unwritten ") and line.split()[1] != "demo":
        done = command(line.removeprefix("unwritten "), exits)
        return done.out + done.err
    if line.startswith("python examples/"):
        arguments = shlex.split(line, comments=True)[1:]
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        assert done.returncode == exits, done.stderr
        return done.stdout
    return None


def run_console(command, block):
    for session in re.split(r"^\$ ", block, flags=re.M)[1:]:
        line, *shown = session.splitlines()
        printed = run_line(command, line)
        for piece in (part.strip() for row in shown for part in row.split("...")):
            assert printed is None or piece in printed, f"{line}\n{printed}"


@each_page
def test_the_examples(page, command, tmp_path, monkeypatch, request):
    text, namespace = text_of(page), {"__name__": "page"}
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if "`unwritten demo`" in text or "\nunwritten demo" in text:
        shutil.copytree(request.getfixturevalue("demo")[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for block in re.finditer(r"^```(\w*)(?: name=(\S+))?\n(.*?)^```", text, re.S | re.M):
        language, name, body = block.groups()
        if name:
            Path(name).write_text(body, encoding="utf-8")
        elif language == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(3))
            exec(compile(lines_before + body, str(page), "exec"), namespace)
        elif language == "console":
            run_console(command, body.replace("\\\n", " "))
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                run_line(command, line)
