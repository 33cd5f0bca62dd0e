"""Ten things that schedulers report about other tools, each from learning to the written file."""

import datetime as dt
import json
import random
from itertools import combinations, groupby, pairwise, product

import pytest

import unwritten
from tests.sheets.kit import grid, matches_of, read_one, roster_of, rows_in, save, season
from unwritten.cli import run

NURSES = ["Alder", "Birch", "Cedar", "Elm"]
DAYS = [dt.date(2027, 3, 1) + dt.timedelta(k) for k in range(28)]
LATER = [day + dt.timedelta(30) for day in DAYS]


def runs(row):
    return [(working, len(list(days))) for working, days in groupby(map(bool, row))]


def keeps_the_rules(row):
    """No day shift follows a night, and people work 2 to 5 days running."""
    return (
        ("N", "D") not in pairwise(row)
        and all(length >= 2 for working, length in runs(row)[1:-1] if working)
        and all(length <= 5 for working, length in runs(row) if working)
    )


def is_valid(roster):
    """Each day has one nurse on D and one on N."""
    covered = (
        sorted(filter(None, day)) == ["D", "N"] for day in zip(*roster.values(), strict=True)
    )
    return all(covered) and all(map(keeps_the_rules, roster.values()))


def made_up(rng):
    """A valid roster of four, drawn day by day, in which everybody works 12 to 16 days."""
    while True:
        rows = [[] for _ in NURSES]
        while len(rows[0]) < len(DAYS):
            codes = rng.sample(["D", "N", "", ""], 4)
            longer = [[*row, code] for row, code in zip(rows, codes, strict=True)]
            if all(keeps_the_rules(row[-7:]) for row in longer):
                rows = longer
            elif rng.random() < 0.02:
                rows = [row[:-2] for row in rows]
        if all(12 <= sum(map(bool, row)) <= 16 for row in rows):
            return dict(zip(NURSES, rows, strict=True))


@pytest.fixture(scope="module")
def past():
    rng = random.Random(0)
    return [made_up(rng) for _ in range(3)]


@pytest.fixture(scope="module")
def ward(past, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    files = [save(folder / f"{k}.csv", grid(roster, DAYS)) for k, roster in enumerate(past)]
    assert unwritten_("learn", *files, "-o", folder / "model.json") == 0
    return folder / "model.json"


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("league"), random.Random(0)
    seasons = (season(rng.sample([f"Club {k}" for k in range(n)], n)) for n in (6, 8, 10))
    files = [save(folder / f"{k}.csv", rows) for k, rows in enumerate(seasons)]
    assert unwritten_("learn", *files, "-o", folder / "model.json") == 0
    return folder / "model.json"


def unwritten_(*arguments):
    return run([str(argument) for argument in arguments])


def blank(path, nurses=NURSES, **rows):
    return save(path, grid({name: ["?"] * len(LATER) for name in nurses} | rows, LATER))


def test_a_run_that_touches_the_edge_may_be_short(tmp_path, ward):
    model = unwritten.load(ward)
    [shortest] = [rule for rule in model.rules if 'shortest_run(shift[n, d] != "off"' in rule.text]
    alone = model.drop(*(rule.number for rule in model.rules if rule is not shortest))
    for row, valid in (("D-----D", True), ("-D----D", False)):
        assert alone.check(save(tmp_path / "a.csv", grid({"Fir": row}))).valid == valid


def test_too_few_nurses_for_the_cover(tmp_path, ward, capsys):
    four = 'all(count(shift[n, d] != "off" for n in nurse) >= 4 for d in day)'
    model = unwritten.Model.blank(ward.with_name("0.csv")).add(
        'all(count(shift[n, d] == "N" for n in nurse) <= 1 for d in day)',
        four,
    )
    model.save(tmp_path / "model.json")
    command = "solve", tmp_path / "model.json", blank(tmp_path / "a.csv", NURSES[:3]), "--json"
    assert unwritten_(*command, "-o", tmp_path / "out.csv") == 1
    assert [rule["text"] for rule in json.loads(capsys.readouterr().out)["conflict"]["rules"]] == [
        four
    ]
    assert not (tmp_path / "out.csv").exists()
    assert unwritten_(*command, "-o", tmp_path / "out.csv", "--relax") == 1
    assert all(map(all, roster_of(read_one(tmp_path / "out.csv", shifts="D")).values()))


def test_given_cells_that_conflict_are_named(tmp_path, ward):
    path = blank(tmp_path / "a.csv", Birch=["?", "N", "D", *"?" * 25], Elm=[*"?" * 27, "N"])
    conflict = unwritten.load(ward).solve(path).conflict
    assert [cell.address for cell in conflict.cells] == ["C3", "D3"]
    assert len(conflict.rules) == 1


def test_five_rosters_differ_clearly_and_the_same_seed_repeats_them(tmp_path, ward):
    path = blank(tmp_path / "a.csv")
    for name in ("one", "two"):
        assert (
            unwritten_("solve", ward, path, "-n", 5, "--seed", 3, "-o", tmp_path / f"{name}.csv")
            == 0
        )
    one, two = ([rows_in(tmp_path / f"{n}-{k}.csv") for k in range(1, 6)] for n in ("one", "two"))
    assert one == two
    for a, b in combinations(one, 2):
        assert sum(a[r][c] != b[r][c] for r, c in product(range(5), range(29))) >= 4 * 28 / 5


def test_learned_with_four_nurses_and_solved_for_five(tmp_path, ward):
    out = tmp_path / "out.csv"
    assert unwritten_("solve", ward, blank(tmp_path / "a.csv", [*NURSES, "Fir"]), "-o", out) == 0
    roster = roster_of(read_one(out))
    worked = [sum(map(bool, row)) for row in roster.values()]
    assert is_valid(roster)
    assert len(worked) == 5 and min(worked) > 0 and max(worked) - min(worked) <= 5


def test_day_then_night_is_allowed_but_not_night_then_day(tmp_path, ward):
    for pair, valid in (("DN", True), ("ND", False)):
        path = blank(tmp_path / "a.csv", Alder=["?", "?", *pair, *"?" * 24])
        assert unwritten.load(ward).check(path).valid is (None if valid else False)
        assert bool(unwritten.load(ward).solve(path)) == valid


@pytest.mark.parametrize("options", [(), ("--inputs", "AL"), ("--inputs", "AL", "--fresh")])
def test_leave_survives(tmp_path, ward, options):
    path, out = (
        blank(tmp_path / "a.csv", Elm=[*"?" * 9, "AL", "al", *"?" * 17]),
        tmp_path / "out.csv",
    )
    assert unwritten_("solve", ward, path, "-o", out, *options) == 0
    assert rows_in(out)[4][10:12] == ["AL", "al"]
    assert is_valid(roster_of(read_one(out, off="AL")))


def test_leave_in_the_examples_is_never_generated(tmp_path, past):
    model = unwritten.Model.blank(
        save(tmp_path / "past.csv", grid(past[0] | {"Fir": ["AL"] * 28}, DAYS)), inputs="AL"
    ).add('all(shift[n, d] != "off" for n in nurse for d in day)')
    path = blank(tmp_path / "a.csv", Elm=["AL", *"?" * 27])
    model.solve(path).save(tmp_path / "out.csv")
    assert [
        (r, c)
        for r, row in enumerate(rows_in(tmp_path / "out.csv"))
        for c, x in enumerate(row)
        if x == "AL"
    ] == [(4, 1)]


def test_a_column_before_the_names_and_a_row_under_the_header(tmp_path, ward, past):
    head, *body = grid(past[0], DAYS)
    for column, row in (("", []), ("RN", ["", "", *(f"{day:%a}" for day in DAYS)])):
        path = save(tmp_path / "a.xlsx", [["", *head], row, *([column, *line] for line in body)])
        assert roster_of(read_one(path)) == past[0]
        assert unwritten_("check", ward, path) == 0


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_what_solve_writes_check_accepts(tmp_path, ward, past, suffix):
    path, out = save(tmp_path / f"a{suffix}", grid(past[0], DAYS)), tmp_path / f"out{suffix}"
    assert unwritten_("solve", ward, path, "--next", "-o", out) == 0
    assert unwritten_("check", ward, out) == 0
    assert is_valid({name: past[0][name] + row for name, row in roster_of(read_one(out)).items()})


def test_an_odd_league_gets_byes_and_no_dummy_team(tmp_path, league):
    teams, out = list("ABCDEFG"), tmp_path / "out.csv"
    assert unwritten_("solve", league, "--teams", ",".join(teams), "-o", out) == 0
    matches = matches_of(read_one(out))
    assert sorted(m[1:] for m in matches) == [(h, a) for h in teams for a in teams if h != a]
    assert len({(r, team) for r, *pair in matches for team in pair}) == 2 * len(matches)
    assert {r for r, _, _ in matches} == set(range(1, 15))
    assert unwritten_("check", league, out) == 0


@pytest.mark.parametrize("round_", [1, 4])
def test_a_match_listed_twice_is_named(tmp_path, league, round_):
    rows = rows_in(league.with_name("0.csv"))
    path = save(tmp_path / "a.csv", [*rows, [round_, *rows[1][1:]]])
    named = [v.where() for v in unwritten.load(league).check(path).violations]
    twice = [text for text in named if "listed twice" in text or ("B2 " in text and "B32 " in text)]
    assert twice and all(team in twice[0] for team in rows[1][1:])


def test_a_match_listed_twice_hides_no_other_fault(tmp_path, league):
    header, first, _, *rest = rows_in(league.with_name("0.csv"))
    check = unwritten.load(league).check(save(tmp_path / "a.csv", [header, first, first, *rest]))
    repeat, *others = check.violations
    words = f"{first[1]} v {first[2]} (round 1) is listed twice, in rows 2 and 3"
    assert str(repeat) == f"No match is listed twice. {words}"
    assert others and not check[0].skipped and not check[0].unfinished
    assert words in check.to_html()
