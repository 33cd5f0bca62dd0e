"""The scikit-learn face of the learner."""

import pytest

from tests.designs.conftest import beams

checks = pytest.importorskip("sklearn.utils.estimator_checks")

from unwritten.classifier import ProgramClassifier  # noqa: E402


@checks.parametrize_with_checks([ProgramClassifier()])
def test_the_estimator_checks(estimator, check):
    check(estimator)


def test_the_fitted_model_speaks_of_the_frames_columns():
    frame = beams(200, 0)[["width [mm]", "height", "bolts"]]
    classes = frame["height"].ge(200).map({True: "tall", False: "short"})
    classifier = ProgramClassifier().fit(frame, classes)
    assert classifier.score(frame, classes) == 1
    assert [p.text for p in classifier.model_.preferences] == ["height >= 200"]
    assert classifier.model_.solve(frame[:1].assign(height="?"))[0]["height"] > 220
