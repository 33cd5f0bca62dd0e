"""The learner of sparse programs as a scikit-learn classifier. It needs the `sklearn` extra."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from unwritten.api.learning import learn
from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.verdicts import Verdicts
from unwritten.formats.records.columns import numeric_variable

_NUDGE = 1e-9
"""scikit-learn wants a decision above 0 for a positive, and a good row may score just enough."""


class ProgramClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A short weighted program that tells two classes apart; the later of `classes_` is good.

    The parameters are the options of `unwritten.learn`. After `fit`, `model_` is the `Model`,
    which prints, saves, solves and repairs. Features are numbers, named as a DataFrame names
    them or else x0, x1, ....
    """

    def __init__(
        self,
        method: Literal["search", "two-step", "exact"] = "search",
        *,
        planes: int | None = None,
        depth: int | None = None,
        linear: bool = False,
        loss: Literal["constant", "hamming"] = "constant",
        polynomial: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.planes = planes
        self.depth = depth
        self.linear = linear
        self.loss = loss
        self.polynomial = polynomial
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        if (kind := type_of_target(y, input_name="y")) != "binary":
            raise ValueError(f"Only binary classification is supported. The target is {kind}.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Learning needs two classes, and y has only one class.")
        options = self.get_params()
        seed = options.pop("random_state")
        seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))
        variables = tuple(map(numeric_variable, self._names(), X.T))
        good, bad = (_examples(variables, X[codes == code]) for code in (1, 0))
        instance = Instance(
            variables, solutions=good, non_solutions=bad, drafts=True, source="X", kind="records"
        )
        self.model_ = learn(instance, label="y", seed=seed, **options)
        return self

    def decision_function(self, X: Any) -> Array:
        """By how much each row's score exceeds the threshold."""
        check_is_fitted(self)
        X, theory = validate_data(self, X, dtype=np.float64, reset=False), self.model_.theory
        ends = zip(self._names(), X.min(axis=0).tolist(), X.max(axis=0).tolist(), strict=True)
        variables = tuple(Variable(name, (), low, high) for name, low, high in ends)
        verdicts = Verdicts(theory, Instance(variables), _examples(variables, X))
        lead = verdicts.scores - (theory.threshold or 0)
        return np.where(verdicts.valid, np.maximum(lead, _NUDGE), lead)

    def predict(self, X: Any) -> Array:
        good = self.decision_function(X) > 0
        return np.asarray(self.classes_[good.astype(np.intp)])

    def _names(self) -> list[str]:
        numbered = (f"x{k}" for k in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _examples(variables: tuple[Variable, ...], rows: Array) -> Examples:
    return Examples(np.ascontiguousarray(rows.T, dtype=Instance(variables).dtype))
