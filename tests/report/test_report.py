import html
import json
import os
import re
import shutil
import subprocess
import zlib
from base64 import b64decode, b64encode
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

import unwritten
from tests.corpus import INSTANCE, SENTENCES, random_examples
from unwritten.cli import run
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.parser import parse_formula
from unwritten.report import measures
from unwritten.theory import Rule, Theory

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

MARKUP = "</script><img src=x onerror=document.title=1>"
WARD = {
    "variables": {
        "shift": {"shape": [3, 4], "axes": ["nurse", "day"], "values": ["off", "<b>E", "N"]}
    },
    "members": {"nurse": ["Ann & 'Al'", MARKUP, "Cy"], "day": ["Fri", "Sat", "Sun", "Mon"]},
    "candidates": [
        {
            "shift": [
                ["N", "<b>E", "off", "off"],
                ["off", "N", "N", "off"],
                ["<b>E", *["off"] * 2, "N"],
            ]
        },
        {"shift": [["N", "N", "N", "N"], ["<b>E"] * 4, ["off"] * 4]},
    ],
}
RULES = (
    'all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)',
    'all(shift[n, d] != "N" or shift[n, d + 1] != "<b>E" for n in nurse for d in range(3))',
)

PROBE = """
const tiles = (state) => [...document.querySelectorAll(".panel:not([hidden]) .t")]
  .flatMap((tile, k) => (tile.classList.contains(state) ? [k] : []));
const seen = {states: []};
for (const step of %s) {
  if (step === "Escape") document.querySelector(".choice").dispatchEvent(
    new KeyboardEvent("keydown", {key: step, bubbles: true}));
  else if (step) document.querySelector(step).click();
  seen.states.push({lit: tiles("lit"), wrong: tiles("wrong"), marked: tiles("marked")});
}
seen.names = [...document.querySelectorAll("tbody th")].map((name) => name.textContent);
seen.foreign = document.querySelectorAll("img, td b").length;
seen.requests = performance.getEntriesByType("resource").length;
seen.colours = new Set([...document.querySelectorAll("td")].map(
  (tile) => getComputedStyle(tile).backgroundColor)).size;
seen.overflow = document.documentElement.scrollWidth > innerWidth;
document.body.textContent = JSON.stringify(seen);
"""


def in_chromium(page, steps, folder):
    """What the page shows after each step. Its policy is kept, and admits the probe as well."""
    probe = PROBE % json.dumps(steps)
    digest = b64encode(sha256(probe.encode()).digest()).decode()
    page = page.replace("script-src ", f"script-src 'sha256-{digest}' ")
    (folder / "page.html").write_text(f"{page}<script>{probe}</script>", encoding="utf-8")
    command = [CHROMIUM, "--headless", "--disable-gpu", "--disable-background-networking"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    command += [
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        (folder / "page.html").as_uri(),
    ]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    return json.loads(html.unescape(re.search("<body[^>]*>(.*)</body>", dump, re.DOTALL)[1]))


def key(name):
    return f'.choice[data-key="{name}"]'


@needs_chromium
def test_choosing_lights_up_cells_and_names_stay_text(tmp_path):
    page = unwritten.Model.blank(WARD).add(*RULES).check(WARD).to_html()
    steps = ["", key(1), key(2), key("v0"), "Escape", "nav button + button", key(1)]
    seen = in_chromium(page, steps, tmp_path)
    at_first, nights, rest, violation, cleared, second, its_nights = seen["states"]
    assert at_first == cleared == {"lit": [], "wrong": [0, 1], "marked": []}
    assert nights["marked"] == [0, 4, 8] and nights["lit"] == [0, 4, 5, 6, 8, 11]
    assert rest == violation == {"lit": [0, 1], "wrong": [0, 1], "marked": []}
    assert second["wrong"] == [] and its_nights["lit"] == [0, 1, 2, 3, 4, 8]
    assert seen["names"][0] == "Ann & 'Al'" and MARKUP.startswith(seen["names"][1][:-1])
    assert (
        seen["foreign"],
        seen["requests"],
    ) == (0, 0)
    assert seen["colours"] == len(["off", "off and lit", "E", "N"])
    assert not seen["overflow"]


def designs(folder):
    rows = np.random.default_rng(0).uniform(0, 10, (60, 2)).round(2)
    lines = [f"{a},{b},{int(a + b >= 10)}" for a, b in rows]
    (folder / "d.csv").write_text("\n".join(["<i>,b,good", *lines]))
    model = unwritten.learn(folder / "d.csv", label="good")
    return model, model.check(folder / "d.csv")


@needs_chromium
def test_two_pieces_work_side_by_side_in_a_notebook(tmp_path):
    model, checked = designs(tmp_path)
    ward = unwritten.Model.blank(WARD).add(*RULES)
    notebook = f"<!doctype html><body>{checked._repr_html_()}{ward._repr_html_()}"
    seen = in_chromium(notebook, [key("P1"), key(1)], tmp_path)
    dots = [k for k in seen["states"][0]["lit"] if k < 60]
    assert len(dots) == sum(bool(verdict.terms) for verdict in checked) > 0
    assert seen["states"][0] == seen["states"][1]
    assert len(model.preferences) == 1


def test_the_shaded_region_is_what_the_model_accepts(tmp_path):
    page = designs(tmp_path)[1].to_html()
    png = b64decode(re.search('href="data:image/png;base64,([^"]*)"', page)[1])
    pixels = np.frombuffer(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :]), np.uint8)
    shade = pixels.reshape(240, 241)[:, 1:] > 0
    assert shade[:100, 140:].all() and not shade[140:, :100].any()
    assert page.count('class="t good"') + page.count('class="t bad"') == 60
    assert "<i>" not in page and "&lt;i&gt;" in page


def test_every_kind_of_sentence_is_drawn_with_open_and_stray_cells():
    values = random_examples(5)
    unknown = np.zeros(values.shape, bool)
    unknown[[1, 11], 0] = True
    instance = replace(INSTANCE, candidates=Examples(values, unknown, {(1, 0): "<X>"}))
    page = unwritten.Model.blank(instance).add(*SENTENCES).check(instance).to_html()
    assert page.count('class="english"') == len(SENTENCES)
    assert page.count('class="panel"') == 5
    assert "&lt;X&gt;" in page and "must be one of off, E, N" in page
    assert not re.search(r"https?:|\bsrc=|@import|url\(|\bnan\b", page)


def test_a_measure_is_plotted_against_its_bounds():
    values = random_examples(30)
    worked = (values[:10].reshape(2, 5, 30) != 0).sum(axis=1)
    formula = parse_formula(SENTENCES[1], INSTANCE.signature)
    verdicts = Verdicts(Theory(INSTANCE.signature, (Rule(formula),)), INSTANCE, Examples(values))
    least, most = measures.of_rule(formula, [(verdicts, Scope(INSTANCE))])
    assert (least.bounds, least.relative) == ([(">=", 1)], False)
    assert sorted(least.values) == sorted(worked.ravel())
    assert (most.bounds, most.relative) == ([("<=", 0)], True)
    assert sorted(most.values) == sorted((worked - [[3], [5]]).ravel())


def test_a_league_shows_each_team_round_by_round():
    match = np.zeros((1, 4, 4), np.int8)
    match[0, 0, 3] = match[0, 2, 1] = 1
    variable = Variable("match", match.shape, 0, 1, ("round", "team", "team"))
    league = Instance((variable,), candidates=Examples(match.reshape(-1, 1)))
    page = unwritten.Model.blank(league).check(league).to_html()
    assert re.findall("<td[^>]*>([^<]*)", page) == ["4", "@3", "2", "@1"]


def test_a_page_stays_small_on_large_input():
    values = np.random.default_rng(0).integers(0, 3, (400 * 500, 3), np.int8)
    instance = Instance((Variable("x", (400, 500), 0, 2),), candidates=Examples(values))
    rule = "all(sum(x[i, j] for j in range(4)) <= 4 for i in rows(x))"
    page = unwritten.Model.blank(instance).add(rule).check(instance).to_html()
    assert len(page) < 2_000_000
    assert "the first 60,000 of 200,000 cells" in page
    assert "2 more examples" in page and "more violations" in page


def test_learn_check_and_solve_write_a_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders = [np.random.default_rng(k).permutation(6).tolist() for k in range(8)]
    (tmp_path / "a.json").write_text(json.dumps({"solutions": [{"x": x} for x in orders]}))
    for command, title in (
        ("learn a.json -o m.json", "Learned rules"),
        ("check m.json a.json", "Check"),
        ("solve m.json a.json", "Solutions"),
    ):
        assert run([*command.split(), "--html", "page.html"]) == 0
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert f"<h1>{title}</h1>" in page and "alldifferent" in page and "<td" in page


def test_leave_that_the_model_never_saw_is_shown_as_written(tmp_path):
    past, draft = tmp_path / "past.csv", tmp_path / "draft.csv"
    past.write_text("name,2027-02-01,2027-02-02,2027-02-03\nAnn,E,,N\nBo,N,E,\nCy,,N,E\n")
    draft.write_text("name,2027-02-01,2027-02-02,2027-02-03\nAnn,E,AL,N\nBo,N,?,\nCy,,N,E\n")
    model = unwritten.Model.blank(past)
    solved = model.solve(draft, inputs="AL")
    for page in (model.check(draft, inputs="AL").to_html(), solved.to_html()):
        assert page.count(">AL</td>") == 1
    assert re.search("Ann +E +AL +N", str(solved))
    assert "draft.csv, answer 1<" in solved.to_html()


def test_a_sum_that_is_off_by_rounding_alone_is_plotted_on_its_bound():
    shares = Examples(np.array([[0.333, 0.3], [0.333, 0.3], [0.333, 0.3]]))
    instance = Instance((Variable("x", (3,), 0.0, 1.0, rounding=0.0005),), solutions=shares)
    formula = parse_formula("sum(x[i] for i in indices(x)) == 1", instance.signature)
    verdicts = Verdicts(Theory(instance.signature, (Rule(formula),)), instance, shares)
    (spread,) = measures.of_rule(formula, [(verdicts, Scope(instance))])
    assert sorted(spread.values) == pytest.approx([0.9, 1])
