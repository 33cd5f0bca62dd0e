"""LMT parameter learning: weights under which each demonstrated output is the best for its input.

This is the structured-output SVM with margin rescaling and one slack, solved by cutting planes.
The rivals that the solver finds are kept, so most planes are cut without calling it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from scipy.optimize import minimize

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.intervals import span
from unwritten.evaluation.scope import Scope
from unwritten.evaluation.verdicts import Verdicts
from unwritten.evaluation.wording import counted, listed_briefly
from unwritten.learning.preferences.program import Mask, Reals
from unwritten.solving.linear.formulation import Domains, Formulation
from unwritten.solving.linear.optimising import Solver
from unwritten.theory import Preference, Theory

TOLERANCE = 1e-3
"""Learning ends when no output violates its margin by this much more than a known one does."""
MOST_ROUNDS, MOST_CUTS = 60, 300
BLUR = 1e-3
"""A best output lies on the edge of some formula, so rounding it by this share of a range may
have pushed it across. It is credited with the best of some points that near."""
BLURRED_POINTS = 64
ALIKE = 0.02
"""Two outputs are the same choice if no quantity differs by more than this share of its range."""


@dataclass(frozen=True)
class Demonstration:
    """A complete object, in which the `outputs` were chosen as best for the other cells."""

    name: str
    instance: Instance
    values: Reals
    outputs: Mask


def fit_weights(
    theory: Theory, demonstrations: Sequence[Demonstration], c: float, solver: Solver
) -> Theory:
    """The theory with new weights. `c` is the price of a violated margin against their size."""
    scales = _scales(theory, demonstrations[0].instance)
    cases = [_Case(theory, demonstration, scales) for demonstration in demonstrations]
    given = np.array([preference.weight for preference in theory.preferences]) * scales
    weights, settled = given, False
    for _ in range(MOST_ROUNDS):
        gains = [case.seek_rival(weights, solver) for case in cases]
        if settled := weights is not given and bool(np.mean(gains) <= TOLERANCE):
            break
        # Which side of an edge an output was meant to be on depends on the weights, and so the
        # problem is convex only once that is chosen. A few guesses at it are tried.
        guesses = (weights, given, 0 * given)
        fits = (_fitted(cases, [case.credit(guess) for case in cases], c) for guess in guesses)
        weights = min(fits, key=lambda fit: _objective(cases, fit, c))
    weights = np.where(np.abs(weights) > 1e-6 * np.abs(weights).max(), weights, 0) / scales
    missed = [case.shown.name for case in cases if not case.reproduced(weights * scales, solver)]
    training = {
        "examples": len(cases),
        "margin_loss": round(float(np.mean([case.loss(weights * scales) for case in cases])), 6),
        "reproduced": len(cases) - len(missed),
        "notes": list(_remarks(weights, missed, len(cases), settled)),
    }
    rounded = np.array([float(f"{weight:.5g}") for weight in weights])
    return structs.replace(_weighted(theory, rounded), training=training)


def _remarks(weights: Reals, missed: list[str], examples: int, settled: bool) -> Iterator[str]:
    others = f" They choose otherwise in {listed_briefly(missed, 3)}." if missed else ""
    yield (
        f"These weights reproduce {examples - len(missed):,} of "
        f"{counted(examples, 'choice')}.{others}"
    )
    if idle := [f"P{k + 1}" for k in np.flatnonzero(weights == 0)]:
        yield f"No weight for {listed_briefly(idle)} helps to explain the choices."
    if not settled:
        yield f"The weights had not settled after {MOST_ROUNDS} rounds."


def _scales(theory: Theory, instance: Instance) -> Reals:
    """The range of each term, in which it is measured so that its unit does not matter."""
    spans = [span(preference.term, Scope(instance)) for preference in theory.preferences]
    return np.array([high - low if 0 < high - low < math.inf else 1.0 for low, high in spans])


def _weighted(theory: Theory, weights: Reals) -> Theory:
    pairs = zip(weights.tolist(), theory.preferences, strict=True)
    return structs.replace(theory, preferences=tuple(Preference(w, p.term) for w, p in pairs))


class _Case:
    """One demonstration, with the features and the losses of the rival outputs found so far."""

    def __init__(self, theory: Theory, demonstration: Demonstration, scales: Reals) -> None:
        self.theory, self.shown, self.scales = theory, demonstration, scales
        self.domains = Domains.of(theory, demonstration.instance)
        self.widths = np.where(self.domains.quantity, self.domains.high - self.domains.low, 1)
        blur = BLUR * self.widths * (demonstration.outputs & ~self.domains.whole)
        shifts = np.random.default_rng(0).choice([-1, 0, 1], (BLURRED_POINTS, len(blur)))
        shifts[0] = 0
        self.near = self._features(demonstration.values + shifts * blur)
        # Only jumps are forgiven. A linear cost would improve with every step towards an edge.
        self.near = np.where(np.abs(self.near - self.near[0]) > 20 * BLUR, self.near, self.near[0])
        self.rivals, self.distances = self.near[:0], np.zeros(0)

    def _features(self, rows: Reals) -> Reals:
        instance = self.shown.instance
        examples = Examples(np.ascontiguousarray(rows.T, dtype=instance.dtype))
        terms = Verdicts(structs.replace(self.theory, rules=()), instance, examples).terms
        return np.asarray(np.nan_to_num(terms).T / self.scales)

    def credit(self, weights: Reals) -> Reals:
        """The features of the demonstrated output."""
        return np.asarray(self.near[(self.near @ weights).argmax()])

    def worst(self, weights: Reals, own: Reals) -> tuple[Reals, float]:
        """The lead in features over the rival that most violates its margin, and that margin."""
        violations = self.distances + (self.rivals - own) @ weights
        if violations.max(initial=0) <= 0:
            return 0 * own, 0.0
        return own - self.rivals[violations.argmax()], self.distances[violations.argmax()]

    def loss(self, weights: Reals) -> float:
        lead, margin = self.worst(weights, self.credit(weights))
        return float(margin - lead @ weights)

    def seek_rival(self, weights: Reals, solver: Solver) -> float:
        """Add the output of greatest score plus distance, and say how much that raises the loss."""
        before, (rival, apart) = self.loss(weights), self._best_output(weights, 1, solver)
        self.rivals = np.vstack([self.rivals, self._features(rival[None])])
        self.distances = np.append(self.distances, apart.mean())
        return self.loss(weights) - before

    def reproduced(self, weights: Reals, solver: Solver) -> bool:
        """Whether the demonstrated output is the best, with no other that scores as much."""
        _, apart = self._best_output(weights, TOLERANCE, solver)
        return bool(apart.max() <= ALIKE)

    def _best_output(self, weights: Reals, reward: float, solver: Solver) -> tuple[Reals, Reals]:
        """The best object if distance from the shown one earns this, and each output's distance."""
        shown, theory = self.shown, _weighted(self.theory, weights / self.scales)
        form = Formulation(theory, shown.instance, self.domains, shown.values, shown.outputs)
        form.require(form.rule_places())
        aim = form.score + form.distance(shown.values) * (reward / len(form.unknowns))
        found = solver(form.problem, aim, math.inf)
        if not found:
            raise InputError(f"{shown.name}: the rules allow no output for these inputs.")
        rival = form.answer(found)
        apart = np.abs(rival - shown.values) / self.widths
        return rival, np.where(self.domains.quantity, apart, apart > 0)[shown.outputs]


def _objective(cases: list[_Case], weights: Reals, c: float) -> float:
    return float(weights @ weights / 2 + c * np.mean([case.loss(weights) for case in cases]))


def _fitted(cases: list[_Case], credits: list[Reals], c: float) -> Reals:
    """The best weights against the known rivals. Each cut is the mean of the worst ones."""
    weights, slack = 0 * credits[0], 0.0
    cuts, margins = [np.append(weights, 1)], [0.0]
    for _ in range(MOST_CUTS):
        worst = [case.worst(weights, own) for case, own in zip(cases, credits, strict=True)]
        lead, margin = (np.mean(part, axis=0) for part in zip(*worst, strict=True))
        if margin - lead @ weights <= slack + TOLERANCE / 10:
            break
        cuts, margins = [*cuts, np.append(lead, 1)], [*margins, margin]
        weights, slack = _least(np.array(cuts), np.array(margins), weights, c)
    return weights


def _least(cuts: Reals, margins: Reals, start: Reals, c: float) -> tuple[Reals, float]:
    """Minimise |w|^2 / 2c + slack, where `cuts . (w, slack) >= margins`."""
    found = minimize(
        lambda x: (x[:-1] @ x[:-1] / (2 * c) + x[-1], np.append(x[:-1] / c, 1)),
        np.append(start, (margins - cuts[:, :-1] @ start).max()),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda x: cuts @ x - margins, "jac": lambda _: cuts},
        options={"ftol": 1e-12, "maxiter": 300},
    )
    return found.x[:-1], float(found.x[-1])
