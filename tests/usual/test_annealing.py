"""The annealer's quick arithmetic, against counting afresh and against the evaluator."""

import numpy as np
import pytest

import unwritten
from unwritten.data.examples import Examples
from unwritten.evaluation.binding import bind
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.supplied import with_supplied
from unwritten.evaluation.usual.expected import Expected, deviance
from unwritten.evaluation.usual.grid import Grid
from unwritten.evaluation.usual.page import Page
from unwritten.evaluation.usual.rhythms import Outcomes, run_lengths
from unwritten.evaluation.usual.sentences import Roster
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.parser import parse_formula
from unwritten.language.printer import to_text
from unwritten.solving.annealing.annealer import Annealer
from unwritten.solving.annealing.moves import Moves, proposals
from unwritten.solving.annealing.penalties import RULE
from unwritten.theory import Theory


def month(ward, path):
    instance = bind(ward.model.theory, unwritten.read(path, inputs="AL")[0])
    return Grid.of(instance, instance.solutions), instance.solutions.values[:, 0]


def annealer_of(theory, grid, column):
    annealer = Annealer(theory, grid, grid.codes != grid.void, None)
    annealer._start(column)
    return annealer


@pytest.mark.parametrize("seed", range(3))
def test_the_price_of_a_move_is_the_change_in_the_whole_cost(ward, seed):
    rng, (grid, column) = np.random.default_rng(seed), month(ward, ward.april)
    annealer = annealer_of(ward.model.theory, grid, column)
    lines = rng.permutation(10).reshape(-1, 2)
    days = np.repeat(np.arange(len(annealer.codes))[:, None], 5, axis=1)
    where, tallies = (days[:, :, None], lines), annealer.tallies
    likely = annealer.likely[lines[:, 0]]
    slabs = proposals(annealer.codes[where], annealer.free[where], likely, annealer.library, 3, rng)
    rises, _ = annealer._priced(Moves(slabs, days, lines), 1.0)
    before = tallies.total(1.0)
    assert np.isfinite(rises).sum() > 30
    for pair, k in np.argwhere(np.isfinite(rises)):
        codes = annealer.codes.copy()
        codes[:, lines[pair]] = slabs[:, pair, :, k]
        tallies.recount(codes)
        assert tallies.total(1.0) - before == pytest.approx(rises[pair, k], abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_rules_cost_something_exactly_where_the_evaluator_finds_them_broken(ward, seed):
    rng, (grid, column) = np.random.default_rng(seed), month(ward, ward.april)
    column = column.copy()
    column[rng.choice(grid.cells[grid.codes != grid.void], seed)] = grid.labels.index("N")
    examples = Examples(column[:, None])
    for rule in ward.model.theory.rules:
        theory = Theory(ward.model.theory.signature, (rule,))
        valid = Verdicts(theory, grid.instance, examples).valid[0]
        assert (
            annealer_of(theory, Grid.of(grid.instance, examples), column).cost() < RULE
        ) == valid


def test_each_level_is_a_sentence_that_parses(ward):
    page, signature = Page(ward.model.theory), ward.model.theory.signature
    for entry in (*page.team(), *page.people()):
        for sentence in page.sentences(entry):
            text = to_text(sentence, signature)
            assert to_text(parse_formula(text, signature), signature) == text


def test_the_sentences_of_a_rhythm_count_what_its_kernel_counts(ward, tmp_path):
    (tmp_path / "a.csv").write_text(ward.april.read_text().replace("AL", ""))
    grid, column = month(ward, tmp_path / "a.csv")
    theory, roster = ward.model.theory, Roster(ward.model.theory.signature)
    for rhythm in theory.levels.rhythms:
        outcomes = Outcomes(rhythm.measure, grid, theory.levels.horizon)
        found = outcomes.in_grid(grid)
        # A run that is there from the first day has no day before it for a sentence to read.
        begun = run_lengths(grid.works[grid.codes] if rhythm.measure == "stretches" else grid.codes)
        inside = np.roll(begun <= np.arange(30)[:, None], 1, axis=0) | (len(outcomes.parts) != 3)
        inside |= rhythm.measure not in ("stretches", "runs")
        keys = [outcomes.key(outcomes.context[d], found[d, n]) for d, n in np.argwhere(inside)]
        sentences = list(roster.of_rhythm(rhythm, theory.levels.horizon))
        scope = Scope(with_supplied(theory.signature, grid.instance, sentences))
        for (key, _), sentence in zip(rhythm.shares, sentences, strict=True):
            if str(theory.levels.horizon) not in key:
                assert evaluate(sentence.left, scope, column[:, None]).item() == keys.count(key), (
                    key
                )


def test_a_persons_sentence_has_the_level_that_planning_uses(ward):
    (grid, _), theory = month(ward, ward.april), ward.model.theory
    line, expected = theory.levels.lines[0], Expected(theory.levels, grid)
    sentence = Roster(theory.signature).pro_rata(
        line.name, Roster(theory.signature).holds(["E"]), line.duties["E"]
    )
    scope = Scope(with_supplied(theory.signature, grid.instance, [sentence]))
    level = scope.enter(sentence.loops, sentence.guard).inner.value(sentence.body.right)
    assert level.item() == pytest.approx(expected.duties[0, grid.labels.index("E")])


def test_deviance_is_the_poisson_log_likelihood_ratio():
    from scipy.stats import poisson

    counts = np.arange(1, 9)
    bits = (poisson.logpmf(counts, counts) - poisson.logpmf(counts, 2.5)) / np.log(2)
    assert deviance(counts, 2.5) == pytest.approx(bits)
