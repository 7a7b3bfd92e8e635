import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.metrics import average_precision_score, cohen_kappa_score

import labelaudit
from pipelines.audit.agreement import cohen_kappa, cross_table
from pipelines.audit.metrics import MCC, Scorer, one_hot, shiftable_scorer
from pipelines.models.gaussian_process import GaussianProcessClassifier

CLASSES, ROWS = 60, 600
RANDOM = np.random.default_rng(0)
TRUTH = np.arange(ROWS) % CLASSES
POINTS = RANDOM.normal(size=(CLASSES, 8))[TRUTH] + RANDOM.normal(0, 0.4, (ROWS, 8))
GIVEN = (TRUTH + (RANDOM.random(ROWS) < 0.1) * RANDOM.integers(1, CLASSES, ROWS)) % CLASSES


def test_wrong_labels_are_found():
    lines = labelaudit.flag(pd.DataFrame(POINTS).assign(kind=GIVEN), label="kind", notify=print)
    assert average_precision_score(GIVEN != TRUTH, lines["suspicion"]) > 0.9
    assert lines["flagged"].sum() < 1.5 * (GIVEN != TRUTH).sum()


def test_inducing_points_predict_as_the_exact_fit_does():
    for limit in (100, ROWS):
        model = GaussianProcessClassifier(learn_length_scales=True, max_exact_rows=limit, n_inducing=300)
        assert model.fit(POINTS[:480], GIVEN[:480]).score(POINTS[480:], TRUTH[480:]) > 0.85


def test_kappa_has_the_width_of_a_share():
    kappa = cohen_kappa(cross_table(TRUTH, GIVEN, CLASSES))
    assert kappa.value == pytest.approx(cohen_kappa_score(TRUTH, GIVEN))
    assert kappa.high - kappa.low == pytest.approx(3.92 * np.sqrt(0.09 / ROWS), rel=0.2)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.arange(1200) % 501, "the limit for a label column is 500"),
        (np.arange(100) % 60, "too few rows for that many classes"),
        (np.arange(300) % 120 / 7, "as a measurement has"),
        (np.arange(50_500) % 500, "the limit is 50,000 rows"),
    ],
)
def test_limits(labels, message):
    with pytest.raises(labelaudit.InputError, match=message):
        labelaudit.flag(pd.DataFrame({"x": np.cos(np.arange(len(labels))), "kind": labels}), label="kind")


def test_a_control_that_outweighs_its_class_counts_in_full():
    chances = softmax(-cdist(POINTS, POINTS[:CLASSES], "sqeuclidean"), axis=1)
    given, truth = one_hot(GIVEN, CLASSES), one_hot(TRUTH, CLASSES)
    scorer, wrong = shiftable_scorer(chances, given, None), np.flatnonzero(GIVEN != TRUTH)
    changes = scorer.relabelling(wrong, (truth - given)[wrong])
    assert scorer.scores(changes.sum(axis=0)) == pytest.approx(
        Scorer(chances, truth, None).scores(), abs=0.015
    )
    gains = [scorer.scores(weight * changes[0]) - scorer.scores() for weight in (1, 40)]
    assert gains[0][MCC] > 0 and gains[1] == pytest.approx(40 * gains[0])
    assert scorer.reweighting(np.zeros(ROWS, int)) == pytest.approx(0, abs=0.03)
